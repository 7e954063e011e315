#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include <utility>

#include "base/limits.h"
#include "catalog/type.h"

namespace viewshed::catalog {
namespace {

/// Reads the type strings of Hive (`struct<a:int>`), Spark (`STRUCT<a INT NOT NULL>`) and Trino (`row(a integer)`).
/// An unknown name is an unknown part of the type; broken syntax makes the whole unknown.
class TypeReader {
 public:
  explicit TypeReader(std::string_view text) : rest_(text) {}

  Type whole_type() { return finish(type(0)); }
  Type whole_column_list() { return finish(fields(0, /*names_optional=*/false)); }

 private:
  Type finish(Type result) {
    skip_space();
    return failed_ || !rest_.empty() ? Type() : std::move(result);
  }

  void fail() {
    failed_ = true;
    rest_ = {};
  }

  void skip_space() { rest_ = absl::StripLeadingAsciiWhitespace(rest_); }

  bool next_is_one_of(std::string_view characters) {
    skip_space();
    return !rest_.empty() && absl::StrContains(characters, rest_.front());
  }

  bool accept(char character) {
    if (!next_is_one_of({&character, 1})) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(char character) {
    if (!accept(character)) fail();
  }

  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view peek_word() {
    skip_space();
    return rest_.substr(0, rest_.find_first_of(" \t\r\n:,<>()'\"`"));
  }

  std::string_view word() { return take(peek_word().size()); }

  bool accept_word(std::string_view expected) {
    if (!absl::EqualsIgnoreCase(peek_word(), expected)) return false;
    word();
    return true;
  }

  std::string quoted() {
    const char quote = take(1).front();
    std::string text;
    while (!rest_.empty()) {
      const char character = take(1).front();
      if (character == quote && !rest_.starts_with(quote)) return text;
      const bool escapes = character == quote || (character == '\\' && quote == '\'');
      text += escapes ? take(1) : std::string_view(&character, 1);
    }
    fail();
    return text;
  }

  /// Adds the words up to the next symbol or option, as in `timestamp with time zone`.
  void append_name_words(std::string& name) {
    while (true) {
      const std::string next = absl::AsciiStrToLower(peek_word());
      if (next.empty() || next == "not" || next == "comment" || next == "collate") return;
      word();
      absl::StrAppend(&name, name.empty() ? "" : " ", next);
    }
  }

  void skip_options() {
    while (true) {
      if (accept_word("not")) {
        if (!accept_word("null")) fail();
      } else if (accept_word("collate")) {
        next_is_one_of("`") ? static_cast<void>(quoted()) : static_cast<void>(word());
      } else if (accept_word("comment")) {
        next_is_one_of("'\"") ? static_cast<void>(quoted()) : fail();
      } else {
        return;
      }
    }
  }

  /// Adds the numbers in parentheses. False if anything else stands there, as in `geometry(OGC:CRS84)`.
  bool read_parameters(std::vector<int>& values) {
    if (!accept('(')) return true;
    bool are_numbers = true;
    // Hive 3 stores the zone of a `timestamp with local time zone` here.
    if (next_is_one_of("'")) {
      quoted();
    } else {
      do {
        are_numbers &= absl::SimpleAtoi(take(rest_.find_first_of(",()<>")), &values.emplace_back());
      } while (accept(','));
    }
    expect(')');
    return are_numbers;
  }

  /// Words and parameters may take turns, as in `interval day(2) to second(6)`.
  Type simple(std::string name) {
    std::vector<int> values;
    bool is_understood = true;
    while (next_is_one_of("(")) {
      is_understood &= read_parameters(values);
      append_name_words(name);
    }
    return is_understood ? Type::named(name, values) : Type();
  }

  Type type(int depth) {
    std::string name;
    append_name_words(name);
    if (name.empty() || depth > limits::kMaxNesting) {
      fail();
      return {};
    }
    const bool is_nested = name == "array" || name == "map" || name == "struct" || name == "row" || next_is_one_of("<");
    Type result = is_nested ? nested(name, depth + 1) : simple(std::move(name));
    skip_options();
    return result;
  }

  Type nested(std::string_view name, int depth) {
    const char closer = accept('(') ? ')' : '>';
    if (closer == '>') expect('<');
    if (name == "struct" || name == "row") {
      if (accept(closer)) return Type::structure({});
      Type members = fields(depth, /*names_optional=*/name == "row");
      expect(closer);
      return members;
    }
    std::vector<Field> children;
    do {
      children.push_back({"", type(depth)});
    } while (accept(','));
    expect(closer);
    if (name == "uniontype") return Type::union_of(std::move(children));
    // Glue gives `set` for DynamoDB's sets, and Iceberg calls an array `list`.
    if ((name == "array" || name == "set" || name == "list") && children.size() == 1)
      return Type::array(children[0].type);
    if (name == "map" && children.size() == 2) return Type::map(children[0].type, children[1].type);
    if (name == "array" || name == "map") fail();
    return {};
  }

  /// Hive and Glue do not quote a field's name, so it may hold spaces, colons and commas: `xmlns:xsi:string`. It ends
  /// at the last colon before its type does. Returns that place, or `npos` if only a space stands before the type.
  [[nodiscard]] std::size_t colon_after_name() const {
    std::size_t colon = std::string_view::npos;
    bool has_space = false;
    for (std::size_t at = 0; at < rest_.size(); ++at) {
      const char character = rest_[at];
      const bool has_colon = colon != std::string_view::npos;
      const bool opens_comment =
          (character == '\'' || character == '"') && at > 0 && absl::ascii_isspace(rest_[at - 1]);
      if (character == '<' || character == '>' || opens_comment) break;
      if ((character == ',' && (has_colon || has_space)) || (character == '(' && has_colon)) break;
      if (character == ':') colon = at;
      has_space |= absl::ascii_isspace(character);
    }
    return colon;
  }

  std::string field_name() {
    if (next_is_one_of("`\"")) return quoted();
    const std::size_t colon = colon_after_name();
    const std::string_view name =
        colon == std::string_view::npos ? word() : absl::StripTrailingAsciiWhitespace(take(colon));
    if (name.empty()) fail();
    return std::string(name);
  }

  /// Spark cuts a long struct short with `... 3 more fields`.
  bool accept_omission() {
    TypeReader ahead = *this;
    if (!ahead.accept_word("...") || ahead.word().empty() || !ahead.accept_word("more")) return false;
    ahead.word();
    *this = ahead;
    return true;
  }

  bool at_unnamed_field() const {
    TypeReader ahead = *this;
    if (ahead.next_is_one_of("`\"")) return false;
    ahead.word();
    return ahead.next_is_one_of(",()") || ahead.accept_word("with") || ahead.accept_word("precision");
  }

  /// Unknown if some are left out, since a struct that lacked them would refuse their names.
  Type fields(int depth, bool names_optional) {
    std::vector<Field> result;
    do {
      if (accept_omission()) return {};
      std::string name = names_optional && at_unnamed_field() ? absl::StrCat("field", result.size()) : field_name();
      accept(':');
      result.push_back({std::move(name), type(depth)});
    } while (accept(','));
    return Type::structure(std::move(result));
  }

  std::string_view rest_;
  bool failed_ = false;
};

}  // namespace

Type parse_hive_type(std::string_view text) { return TypeReader(text).whole_type(); }

Type parse_column_list(std::string_view text) { return TypeReader(text).whole_column_list(); }

}  // namespace viewshed::catalog
