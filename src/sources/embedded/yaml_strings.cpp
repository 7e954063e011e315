#include "sources/embedded/yaml_strings.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <utility>

#include "base/parallel.h"
#include "sources/definitions.h"
#include "sources/embedded/cloudformation.h"
#include "sources/embedded/runs.h"
#include "sources/embedded/shell.h"
#include "sources/embedded/words.h"
#include "sources/engines.h"
#include "sources/formats/yaml.h"

namespace viewshed::sources {
namespace embedded {
namespace {

/// The part of a string's span that holds its words: without its anchor, its tag, and its quotes or the line of its
/// `|`.
Place words_of(const Place& scalar) {
  std::string_view text = scalar.text();
  while (text.starts_with('&') || text.starts_with('!')) {
    text = absl::StripLeadingAsciiWhitespace(text.substr(std::min(text.find_first_of(" \t\r\n"), text.size())));
  }
  if (text.starts_with('|') || text.starts_with('>')) {
    text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
  } else if (text.size() > 1 && (text.starts_with('"') || text.starts_with('\''))) {
    text = text.substr(1, text.size() - 2);
  }
  text = absl::StripAsciiWhitespace(text);
  const auto begin = static_cast<std::uint32_t>(text.data() - scalar.source->text().data());
  return scalar.at({begin, begin + static_cast<std::uint32_t>(text.size())});
}

/// Whether they differ only in white space. Where lines were folded, a `--` comment ends elsewhere.
bool read_alike(std::string_view written, std::string_view value) {
  const auto reduced = [keeps_lines = absl::StrContains(value, "--")](std::string_view text) {
    std::string result = absl::StrReplaceAll(absl::StripAsciiWhitespace(text), {{"\r\n", "\n"}, {"\r", "\n"}});
    std::erase_if(result, [&](char byte) { return absl::ascii_isspace(byte) && (byte != '\n' || !keeps_lines); });
    return result;
  };
  return reduced(written) == reduced(value);
}

bool holds_statements(std::string_view text) { return starts_like_sql(text) && find_definition(text).has_value(); }

bool is_prose_key(std::string_view key) {
  return is_one_of(key, {"description", "comment", "summary", "title", "doc", "doc_md", "documentation"});
}

/// Finds the statements in the strings of one file.
class StringFinder {
 public:
  StringFinder(const InputFile& file, Reading& reading) : file_(file), reading_(reading) {}

  void read_document(const Value& document) {
    const Template stack(file_.text, document);
    stack_ = &stack;
    visit(document, {});
    stack_ = nullptr;
  }

  [[nodiscard]] bool found_named_query() const { return found_named_query_; }

 private:
  /// What the mappings around a string say of it.
  struct Surroundings {
    const Value* database = nullptr;
    bool is_for_athena = false;
  };

  void visit(const Value& value, Surroundings around) {
    if (is_prose_key(value.key) && value.children.empty()) return;
    if (find_definition(value.key)) leave_unread(value);
    // If a function gives no statement, one of its arguments still may hold one.
    if (const std::optional<std::string> text = stack_->text_of(value); text && find_definition(*text)) {
      return read_string(value, *text, around);
    }
    if (value.children.empty() && find_path_query(value.text)) {
      if (!starts_like_sql(value.text)) return read_string(value, value.text, around);
      if (seen_.emplace(value.span.begin, nullptr).second) {
        reading_.leave_unread(std::string(kUnreadPathQuery), words_of(file_.place_of(value)));
      }
      return;
    }
    if (value.is_array() && read_list(value, around)) return;
    around.is_for_athena |= value["Type"].text.starts_with("AWS::Athena::");
    for (const std::string_view key : {"schema", "database_name", "database"}) {
      if (const std::optional<std::string> name = stack_->text_of(value[key]); name && is_database_name(*name)) {
        around.database = &value[key];
      }
    }
    for (const Value& child : value.children) visit(child, around);
  }

  static bool is_database_name(std::string_view name) {
    constexpr std::size_t kLongestName = 255;
    return !name.empty() && name.size() <= kLongestName && !mentions(name, {"/", "\n", ";", ","});
  }

  void read_string(const Value& value, const std::string& text, const Surroundings& around) {
    // An alias repeats the place of its anchor.
    if (!seen_.emplace(value.span.begin, around.database).second) return;
    if (!starts_like_sql(text)) {
      const Place start = words_of(file_.place_of(value));
      return read_commands(text_at(start, start.span.begin, text), file_, reading_);
    }
    const Place sql = place_of(value, text);
    const std::string_view engine = around.is_for_athena ? "" : other_engine_of_script(sql);
    engine.empty() ? add_script({sql}, around) : skip_as_other_engine(engine, reading_);
  }

  /// False unless it is a list of statements, which run in one session, or the words of another database's client.
  bool read_list(const Value& list, const Surroundings& around) {
    if (list.children.empty()) return false;
    if (program_named(list.children[0].text) == Program::kOtherDatabase && list.children.size() > 1 &&
        list.children[1].text.starts_with('-')) {
      return true;
    }
    if (!std::ranges::all_of(list.children, starts_like_sql, &Value::text) ||
        std::ranges::none_of(list.children, holds_statements, &Value::text) || stack_->is_call(list)) {
      return false;
    }
    if (!seen_.emplace(list.span.begin, around.database).second) return true;
    std::vector<Place> pieces;
    pieces.reserve(list.children.size());
    for (const Value& item : list.children) pieces.push_back(place_of(item, stack_->text_of(item).value_or("")));
    add_script(std::move(pieces), around);
    return true;
  }

  [[nodiscard]] Place place_of(const Value& value, const std::string& text) const {
    const Place written = words_of(file_.place_of(value));
    // As it is written, every line and column is right.
    const bool is_as_written = value.children.empty() && read_alike(written.text(), text);
    const std::string_view sql = is_as_written ? written.text() : absl::StripAsciiWhitespace(text);
    return text_at(written, written.span.begin, std::string(sql));
  }

  void add_script(std::vector<Place> pieces, const Surroundings& around) {
    Script script{.text = file_.text,
                  .dialect = around.is_for_athena ? Dialect::kTrino : file_.dialect,
                  .database = file_.database,
                  .pieces = std::move(pieces)};
    if (around.database != nullptr) {
      start_in_database(stack_->text_of(*around.database).value_or(""), file_.place_of(*around.database), script);
    }
    // Nothing says which strings run, or in which order, so one must not hide another's definition. A DENY or a REVOKE
    // would not count at all that way.
    const auto limits_access = [](const Place& piece) { return mentions(piece.text(), {"deny ", "revoke "}); };
    if (std::ranges::none_of(*script.pieces, limits_access)) make_conditional(script);
    found_named_query_ |= around.is_for_athena;
    reading_.scripts.push_back(std::move(script));
  }

  void leave_unread(const Value& value) {
    reading_.leave_unread(
        "a statement stands as a key here, and was not read; put it in quotes or under a `|`, or accept the file "
        "with [[skip]] in viewshed.toml",
        file_.place_of(value));
  }

  const InputFile& file_;
  Reading& reading_;
  const Template* stack_ = nullptr;
  absl::flat_hash_set<std::pair<std::uint32_t, const Value*>> seen_;
  bool found_named_query_ = false;
};

}  // namespace
}  // namespace embedded

bool is_yaml_with_sql(const InputFile& file) {
  // The words of a named query may be spread over the items of a !Join.
  return is_one_of(file.extension, {".yml", ".yaml"}) &&
         (find_definition(file.text.text()) || find_path_query(file.text.text()) ||
          absl::StrContains(file.text.text(), "AWS::Athena::NamedQuery"));
}

void read_yaml_strings(const InputFile& file, Reading& reading) {
  embedded::StringFinder finder(file, reading);
  std::optional<Problem> fault;
  run_on_deep_stack(
      [&] { fault = read_yaml(file.text, [&](const Value& document) { finder.read_document(document); }); });
  if (fault) {
    reading.leave_unread(absl::StrCat(fault->message,
                                      "; the statements in it were not read. If it is a template, audit "
                                      "what it is rendered to"),
                         fault->place);
  }
  reading.leaves_dialect_open =
      !finder.found_named_query() &&
      std::ranges::all_of(reading.scripts, [&](const Script& script) { return script.dialect == file.dialect; });
  embedded::skip_if_empty(file, reading);
}

}  // namespace viewshed::sources
