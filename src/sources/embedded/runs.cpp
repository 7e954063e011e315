#include "sources/embedded/runs.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <utility>

#include "parser/parser.h"
#include "sources/embedded/words.h"

namespace viewshed::sources::embedded {
namespace {

/// A statement, with the comments after it.
struct RunStatement {
  Place place;
  std::size_t run = 0;
  /// In lower case, with single spaces.
  std::string text;
  std::string verb;
  /// The table, view or database that it creates, alters or drops, with its database.
  std::string object;
  bool is_view = false;

  [[nodiscard]] bool defines() const {
    return !object.empty() && (verb == "create" || (verb == "alter" && mentions(text, {" as ", "set location"})));
  }
  [[nodiscard]] bool decides_what_is_read() const { return is_view || mentions(text, {"location", "path"}); }
};

/// `database` is the current one, which a USE changes.
RunStatement describe_statement(std::string_view statement, std::string& database) {
  const std::string lower = absl::AsciiStrToLower(statement);
  RunStatement described{.text =
                             absl::StrJoin(absl::StrSplit(lower, absl::ByAnyChar(" \t\n"), absl::SkipEmpty()), " ")};
  std::string head = described.text.substr(0, described.text.find('('));
  std::erase_if(head, [](char byte) { return byte == '`' || byte == '"'; });
  const std::vector<std::string_view> words = absl::StrSplit(head, ' ');
  described.verb = words[0];
  if (described.verb == "use") database = words.back();
  if (!is_one_of(described.verb, {"create", "alter", "drop"})) return described;
  const auto kind = std::ranges::find_if(words, [](std::string_view word) {
    return is_one_of(word, {"table", "view", "database", "schema", "function"});
  });
  if (kind == words.end()) return described;
  const auto name = std::find_if(kind + 1, words.end(),
                                 [](std::string_view word) { return !is_one_of(word, {"if", "not", "exists"}); });
  if (name == words.end()) return described;
  const bool is_whole = absl::StrContains(*name, '.') || is_one_of(*kind, {"database", "schema"});
  described.object = is_whole ? std::string(*name) : absl::StrCat(database, ".", *name);
  described.is_view = *kind == "view";
  return described;
}

/// Each statement gets a place of its own, since they may come from different lines of the script.
void add_statements(const SqlRun& run, std::size_t number, const Place& text, const InputFile& file,
                    std::vector<RunStatement>& statements) {
  const Place whole = Place::whole(text.source->name(), std::string(run.sql.text()));
  std::vector<Span> spans;
  parser::StatementSplitter splitter(whole);
  while (const auto piece = splitter.next({run.session.dialect})) {
    spans.push_back(piece->span);
    // The replay finds the damage again, and reports it.
    if (piece->error) break;
  }
  std::string database = absl::AsciiStrToLower(run.session.database.empty() ? file.database : run.session.database);
  for (std::size_t i = 0; i < spans.size(); ++i) {
    const std::size_t begin = i == 0 ? 0 : spans[i].begin;
    const std::size_t end = i + 1 < spans.size() ? spans[i + 1].begin : whole.span.end;
    RunStatement& statement = statements.emplace_back(describe_statement(spans[i].in(whole.text()), database));
    statement.place = run.sql.slice(begin, end).place_in(text);
    statement.run = number;
  }
}

/// Whether it is nothing but a placeholder, to which the user gave no value.
bool is_all_unknown(const RunStatement& statement, const InputFile& file) {
  const std::string_view text = statement.text;
  if (!text.starts_with("${") || leading_name(text.substr(2)).size() + 3 != text.size()) return false;
  const std::string_view name = leading_name(text.substr(2));
  return std::ranges::none_of(file.settings,
                              [name](const auto& setting) { return absl::EqualsIgnoreCase(setting.first, name); });
}

Script script_of(const SqlRun& run, const Place& text, const InputFile& file) {
  // Beeline is also the client of Spark's Thrift server.
  const bool is_spark = run.session.dialect == Dialect::kHive && file.dialect == Dialect::kSpark;
  return {.text = text,
          .dialect = is_spark ? Dialect::kSpark : run.session.dialect,
          .database = file.database,
          .pieces = std::vector<Place>(),
          .settings = run.session.settings};
}

/// Decides which statements are replayed, given that only some branches run.
class BranchReferee {
 public:
  BranchReferee(std::span<const SqlRun> runs, std::span<const RunStatement> statements, Reading& reading)
      : runs_(runs), reading_(reading) {
    for (const RunStatement& statement : statements) {
      if (statement.verb == "create") last_creation_[statement.object] = &statement;
    }
  }

  bool admits(const RunStatement& statement) {
    const std::size_t branch = runs_[statement.run].branch;
    const RunStatement*& defined = definitions_[statement.object];
    const bool is_certain = branch == 0 || (defined != nullptr && runs_[defined->run].branch == branch);
    if (statement.verb == "revoke") return branch == 0;
    if (statement.verb == "drop" && !statement.object.empty()) {
      if (is_certain) defined = nullptr;
      const auto creation = last_creation_.find(statement.object);
      return is_certain || (creation != last_creation_.end() && creation->second > &statement);
    }
    if (!statement.defines()) return true;
    if (!is_certain && defined != nullptr) compare(*defined, statement);
    defined = &statement;
    return true;
  }

 private:
  void compare(const RunStatement& earlier, const RunStatement& later) {
    if (earlier.text == later.text || (!earlier.decides_what_is_read() && !later.decides_what_is_read())) return;
    reading_.add_error(absl::StrCat("the script defines ", later.object,
                                    " in another way too, and which definition holds depends on the branch that runs; "
                                    "audit an export of the warehouse, or accept this gap in viewshed.toml"),
                       later.place, ProblemCode::kConflictingDefinition);
  }

  std::span<const SqlRun> runs_;
  Reading& reading_;
  absl::flat_hash_map<std::string_view, const RunStatement*> last_creation_;
  absl::flat_hash_map<std::string_view, const RunStatement*> definitions_;
};

}  // namespace

void add_runs(std::span<const SqlRun> runs, const Place& text, const InputFile& file, Reading& reading) {
  std::vector<RunStatement> statements;
  std::vector<Script> scripts;
  for (const SqlRun& run : runs) {
    add_statements(run, scripts.size(), text, file, statements);
    scripts.push_back(script_of(run, text, file));
  }
  BranchReferee referee(runs, statements, reading);
  std::vector<bool> needs_database(runs.size());
  bool has_unknown_sql = false;
  for (const RunStatement& statement : statements) {
    if (!is_all_unknown(statement, file)) {
      if (referee.admits(statement)) scripts[statement.run].pieces->push_back(statement.place);
      if (!is_one_of(statement.verb, {"select", "show", "describe", "set"})) needs_database[statement.run] = true;
    } else if (const std::uint32_t origin = runs[statement.run].origin; !std::exchange(has_unknown_sql, true)) {
      reading.leave_unread(
          "this command runs SQL that is only known when the script runs; audit an export of the warehouse, or "
          "accept the file with [[skip]] in viewshed.toml",
          text.at({origin, origin + 1}));
    }
  }
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (scripts[i].pieces->empty()) continue;
    if (needs_database[i])
      start_in_database(runs[i].session.database, text.at({runs[i].origin, runs[i].origin}), scripts[i]);
    reading.scripts.push_back(std::move(scripts[i]));
  }
}

void start_in_database(std::string_view database, const Place& named_at, Script& script) {
  if (database.empty()) return;
  if (!mentions(database, {"${", "."})) {
    script.database = absl::AsciiStrToLower(database);
    return;
  }
  script.pieces->insert(script.pieces->begin(), text_at(named_at, named_at.span.begin, absl::StrCat("USE ", database)));
}

}  // namespace viewshed::sources::embedded
