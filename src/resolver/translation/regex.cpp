#include "resolver/translation/regex.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "resolver/translation/casts.h"

namespace viewshed::resolver::translation {
namespace {

/// What is known of a regular expression without running it.
struct Regex {
  /// As Trino must be given it: there, `\w` and its like also match outside ASCII.
  std::string for_trino;
  bool may_match_nothing = true;
  /// For each group, whether a match can leave it out.
  std::vector<bool> is_optional;
};

/// Takes only the syntax that Java and Trino's engine share.
class RegexReader {
 public:
  explicit RegexReader(std::string_view text) : rest_(text) {}

  std::optional<Regex> read() && {
    regex_.may_match_nothing = alternatives(0);
    return is_known_ && rest_.empty() ? std::optional(std::move(regex_)) : std::nullopt;
  }

 private:
  bool take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    absl::StrAppend(&regex_.for_trino, text);
    rest_.remove_prefix(text.size());
    return true;
  }

  void make_optional_from(std::size_t group) {
    std::fill(regex_.is_optional.begin() + static_cast<std::ptrdiff_t>(group), regex_.is_optional.end(), true);
  }

  // Each of these returns whether what it read can match nothing.

  bool alternatives(int depth) {
    constexpr int kDeepest = 100;
    is_known_ &= depth < kDeepest;
    const std::size_t first_group = regex_.is_optional.size();
    bool may_be_empty = false;
    std::size_t count = 0;
    do {
      bool all_empty = true;
      while (is_known_ && !rest_.empty() && rest_[0] != '|' && rest_[0] != ')') all_empty &= repeated(depth);
      may_be_empty |= all_empty;
      ++count;
    } while (is_known_ && take("|"));
    if (count > 1) make_optional_from(first_group);
    return may_be_empty;
  }

  bool repeated(int depth) {
    const std::size_t first_group = regex_.is_optional.size();
    const bool may_be_empty = atom(depth);
    const bool may_be_absent = rest_.starts_with('?') || rest_.starts_with('*') || rest_.starts_with("{0");
    if (rest_.starts_with('{')) {
      const std::size_t end = rest_.find_first_not_of("0123456789,", 1);
      is_known_ &= end != std::string_view::npos && rest_[end] == '}' && absl::ascii_isdigit(rest_[1]) &&
                   take(rest_.substr(0, end + 1)) && !rest_.starts_with('+');
      take("?");
    } else if (take("?") || take("*") || take("+")) {
      if (!take("?")) take("+");
    }
    if (may_be_absent) make_optional_from(first_group);
    return may_be_empty || may_be_absent;
  }

  bool atom(int depth) {
    if (take("^") || take("$") || take("\\b") || take("\\A") || take("\\z") || take("(?i)") || take("(?s)"))
      return true;
    if (rest_.starts_with('(')) {
      const std::size_t first_group = regex_.is_optional.size();
      const bool looks = take("(?=") || take("(?!");
      const bool looks_behind = !looks && (take("(?<=") || take("(?<!"));
      if (!looks && !looks_behind && !take("(?:") && take("(")) regex_.is_optional.push_back(false);
      const std::string_view start = rest_;
      const bool may_be_empty = alternatives(depth + 1);
      // Trino looks behind only for a fixed number of characters.
      is_known_ &= !looks_behind ||
                   start.substr(0, start.size() - rest_.size()).find_first_of("?*+{(") == std::string_view::npos;
      is_known_ &= take(")");
      if (looks || looks_behind) make_optional_from(first_group);
      return may_be_empty || looks || looks_behind;
    }
    if (take("[")) {
      take("^");
      is_known_ &= !rest_.starts_with(']');
      while (is_known_ && !take("]")) {
        is_known_ &= !rest_.empty() && !rest_.starts_with('[') && !rest_.starts_with("&&");
        if (is_known_) character(true);
      }
      return false;
    }
    is_known_ &= !absl::StrContains("?*+{", rest_[0]);
    character(false);
    return false;
  }

  void character(bool in_class) {
    if (!rest_.starts_with('\\') || rest_.size() < 2) {
      is_known_ &= rest_[0] != '\\';
      take(rest_.substr(0, 1));
      return;
    }
    const char letter = rest_[1];
    const char lower = absl::ascii_tolower(letter);
    if (!absl::StrContains("dws", lower)) {
      is_known_ &= absl::ascii_ispunct(letter) || absl::StrContains(" tnrf", letter) ||
                   (letter == 'u' && rest_.size() >= 6) ||
                   (letter == 'x' && rest_.size() >= 4 && rest_[2] >= '0' && rest_[2] < '8');
      take(rest_.substr(0, 2));
      return;
    }
    const std::string_view members = lower == 'd' ? "0-9" : lower == 'w' ? "a-zA-Z0-9_" : " \\t-\\r";
    const bool stands_alone = !in_class || letter != lower;
    // A dash after it would make a range.
    is_known_ &= !in_class || !rest_.substr(2).starts_with('-') || rest_.substr(2).starts_with("-]");
    absl::StrAppend(&regex_.for_trino, stands_alone ? "[" : "", letter == lower ? "" : "^", members,
                    stands_alone ? "]" : "");
    rest_.remove_prefix(2);
  }

  std::string_view rest_;
  Regex regex_;
  bool is_known_ = true;
};

constexpr std::string_view kOtherEngine =
    "Trino's regular expressions differ from Java's, so the pattern must be a constant in the syntax that they share";

/// Puts the target's form of a constant pattern in its place. Nothing for any other.
std::optional<Regex> port(Writer& writer, Sql& pattern) {
  const std::optional<std::string> text = pattern.string_value();
  std::optional<Regex> regex = text ? RegexReader(*text).read() : std::nullopt;
  if (!regex || regex->for_trino == *text) return regex;
  if (writer.is_from(kFromTrino)) return std::nullopt;
  if (writer.to_trino()) {
    pattern = writer.string(regex->for_trino);
    writer.differs(Difference::Kind::kMeaning, "a class such as \\w in a regular expression", writer.subject.span);
  }
  return regex;
}

}  // namespace

Sql write_match(Writer& writer, const Sqls& arguments) {
  const Type text(Kind::kString);
  Sqls both = {convert(writer, arguments[0], text), convert(writer, arguments[1], text)};
  if (writer.to_standard()) return writer.decline();
  if (!port(writer, both[1]) && (writer.to_trino() || writer.is_from(kFromTrino)))
    return writer.decline(std::string(kOtherEngine));
  // In Hive an empty pattern matches nothing.
  if (writer.is_from(kFromHive) && arguments[1].string_value().value_or("").empty()) {
    return writer.write({"$1 RLIKE coalesce(nullif($2, ''), concat('(?!)', $2))", "$1 <> $1"}, both,
                        Type(Kind::kBoolean));
  }
  return writer.write({"=", "~regexp_like($1, $2)"}, both, Type(Kind::kBoolean), "$1 RLIKE $2");
}

Sql write_regexp_extract(Writer& writer, Sqls& arguments, const Type& type) {
  const bool is_from_trino = writer.is_from(kFromTrino);
  if (arguments.size() == 2) arguments.push_back(Writer::number(is_from_trino ? 0 : 1));
  const std::int64_t group = arguments[2].integer_value().value_or(is_from_trino ? 0 : 1);
  const std::optional<Regex> regex = port(writer, arguments[1]);
  if (!regex || group < 0 || group > std::ssize(regex->is_optional)) return writer.decline(std::string(kOtherEngine));
  // With no match, Hive and Spark give an empty string, and Trino NULL. For a group that is left out, only Spark does.
  const bool is_optional = group > 0 && regex->is_optional[static_cast<std::size_t>(group - 1)];
  if (is_optional && writer.to_spark())
    return writer.decline("where the group takes no part in the match, Spark gives an empty string for NULL");
  if (is_from_trino)
    return writer.write({"CASE WHEN $1 RLIKE $2 THEN regexp_extract($1, $2, $3) END"}, arguments, type);
  const std::string_view trino = is_optional && writer.is_from(kFromHive)
                                     ? "CASE WHEN NOT regexp_like($1, $2) THEN '' ELSE regexp_extract($1, $2, $3) END"
                                     : "coalesce(regexp_extract($1, $2, $3), substr($1, 1, 0))";
  return writer.write({"=", trino}, arguments, type, "regexp_extract($*)");
}

Sql write_regexp_replace(Writer& writer, Sqls& arguments, const Type& type) {
  const bool needs_port = writer.to_trino() || writer.is_from(kFromTrino);
  if (!port(writer, arguments[1]) && needs_port) return writer.decline(std::string(kOtherEngine));
  return writer.write({"=", "="}, arguments, type, "regexp_replace($*)");
}

Sql write_split(Writer& writer, Sqls& arguments, const Type& type) {
  const std::string written = arguments[1].string_value().value_or("");
  const std::optional<Regex> regex = port(writer, arguments[1]);
  if (!regex) return writer.decline(std::string(kOtherEngine));
  if (regex->may_match_nothing)
    return writer.decline("the engines differ on the ends where the pattern can match nothing");
  const bool is_plain = written.find_first_of("\\^$.|?*+()[]{}") == std::string::npos;
  return writer.write({"=", is_plain ? "=" : "regexp_split($1, $2)"}, arguments, type, "split($*)");
}

Sql write_str_to_map(Writer& writer, Sqls& arguments, const Type& type) {
  for (const std::string_view fallback : {",", ":"}) {
    const std::size_t position = fallback == "," ? 1 : 2;
    if (arguments.size() <= position) {
      arguments.push_back(writer.string(fallback));
    } else if (const std::optional<Regex> regex = port(writer, arguments[position]);
               !regex || regex->may_match_nothing) {
      return writer.decline(std::string(kOtherEngine));
    }
  }
  // Hive gives an empty map for NULL, a NULL value where there is none, and the last value of a key.
  return writer.write(
      {"aggregate(coalesce(split($1, $2), array()), CAST(map() AS MAP<STRING, STRING>), (_m, _e) -> "
       "map_concat(map_filter(_m, (_k, _v) -> _k <> split(_e, $3, 2)[0]), map(split(_e, $3, 2)[0], get(split(_e, $3, "
       "2), 1))))",
       "reduce(coalesce(regexp_split($1, $2), ARRAY[]), CAST(MAP() AS MAP(VARCHAR, VARCHAR)), (_m, _e) -> "
       "map_concat(_m, "
       "MAP(ARRAY[regexp_split(_e, $3)[1]], ARRAY[regexp_extract(_e, concat('(?s)(?:', $3, ')(.*)'), $4)])), _m -> "
       "_m)"},
      {arguments[0], arguments[1], arguments[2],
       Writer::number(
           std::ssize(RegexReader(arguments[2].string_value().value_or("")).read().value_or(Regex()).is_optional) + 1)},
      type);
}

}  // namespace viewshed::resolver::translation
