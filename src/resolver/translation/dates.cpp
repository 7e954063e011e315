#include "resolver/translation/dates.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/substitute.h>
#include <absl/time/civil_time.h>

#include <algorithm>

#include "resolver/translation/casts.h"
#include "resolver/typing/decimal.h"

namespace viewshed::resolver::translation {
namespace {

constexpr std::string_view kPlainCast = "CAST($1 AS $T)";
const Type kDay(Kind::kDate);
const Type kMoment(Kind::kTimestamp);

/// A run of one letter in a pattern, or text that stands for itself.
struct PatternPart {
  char letter = 0;
  std::string text;
};

/// Nothing if a quote is left open.
std::optional<std::vector<PatternPart>> parts_of(std::string_view pattern) {
  std::vector<PatternPart> parts;
  bool is_quoted = false;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const char c = pattern[i];
    if (c == '\'' && !pattern.substr(i).starts_with("''")) {
      is_quoted = !is_quoted;
      continue;
    }
    i += c == '\'' ? 1 : 0;
    const char letter = !is_quoted && absl::ascii_isalpha(c) ? c : '\0';
    if (parts.empty() || parts.back().letter != letter) parts.push_back({letter});
    parts.back().text += c;
  }
  return is_quoted ? std::nullopt : std::optional(std::move(parts));
}

/// A constant that every engine reads alike, as a literal of `type`.
std::optional<Sql> as_literal(Writer& writer, const Sql& value, const Type& type) {
  std::string text = value.string_value().value_or("");
  // A month and a day may have one digit.
  if (text.size() > 6 && text[4] == '-' && text[6] == '-') text.insert(5, "0");
  if (text.size() == 9 && text[7] == '-') text.insert(8, "0");
  constexpr int kFirstGregorianYear = 1583;
  absl::CivilSecond moment;
  const std::string iso = absl::StrReplaceAll(text.size() == 10 ? text + " 00:00:00" : text, {{" ", "T"}});
  if (absl::StrContains(text, 'T') || !absl::ParseCivilTime(iso, &moment) || absl::FormatCivilTime(moment) != iso ||
      moment.year() < kFirstGregorianYear) {
    return std::nullopt;
  }
  if (!writer.to_spark() && !writer.subject.would_run) writer.differs(Difference::Kind::kSpelling);
  if (type.kind() == Kind::kDate)
    return Sql{.text = absl::StrCat("DATE '", text.substr(0, 10), "'"), .type = type, .is_never_null = true};
  return Sql{
      .text = absl::StrCat("TIMESTAMP '", absl::StrReplaceAll(iso, {{"T", " "}}), writer.to_trino() ? ".000'" : "'"),
      .type = type,
      .is_never_null = true};
}

/// The timestamp of the numbers that `regex` finds at the start of `text`. `fields` lists its groups from the year to
/// the millisecond. A number that is too large carries over, as in Java: February 30 is in March.
Sql timestamp_of_groups(Writer& writer, const Sql& text, std::string_view regex, std::string_view fields) {
  return writer.write(
      {"transform(array(transform(split(regexp_replace($1, $2, $3), ','), _n -> try_cast(_n AS DECIMAL(18, 6)))), _t "
       "-> "
       "CAST(TIMESTAMP_NTZ '0000-01-01' + make_interval(_t[0], _t[1] - 1, 0, _t[2] - 1, _t[3], _t[4], _t[5] + _t[6] / "
       "1000) AS TIMESTAMP))[0]",
       "transform(ARRAY[transform(split(regexp_replace($1, $2, $3), ','), _n -> TRY_CAST(_n AS DOUBLE))], _t -> "
       "date_add('month', CAST(_t[1] * 12 + _t[2] - 1 AS BIGINT), TIMESTAMP '0000-01-01 00:00:00.000') + "
       "INTERVAL '0.001' SECOND * round((((_t[3] - 1) * 24 + _t[4]) * 60 + _t[5]) * 60000 + _t[6] * 1000 + _t[7]))[1]",
       "-the standard has no way to read a date that may be bad"},
      {text, writer.string(absl::StrCat("(?s)^(?:", regex, ")?.*")), writer.string(fields)}, kMoment);
}

Sql text_to_timestamp(Writer& writer, const Sql& text) {
  return timestamp_of_groups(
      writer, text,
      " *([0-9]{4})-(0?[1-9]|1[0-2])-(0?[1-9]|[12][0-9]|3[01])(?: ([0-9]+):([0-9]+):([0-9]+(?:[.][0-9]+)?))? *$",
      "$1,$2,$3,0$4,0$5,0$6,0");
}

/// The date at the start of a text, whatever follows it.
Sql leading_date(Writer& writer, const Sql& text) {
  return writer.write(
      {"date_add(add_months(DATE '0000-01-01', try_cast(regexp_extract($1, $2, 1) AS INT) * 12 + "
       "try_cast(regexp_extract($1, $2, 2) AS INT) - 1), try_cast(regexp_extract($1, $2, 3) AS INT) - 1)",
       "date_add('day', CAST(regexp_extract($1, $2, 3) AS INTEGER) - 1, date_add('month', CAST(regexp_extract($1, $2, "
       "1) AS "
       "INTEGER) * 12 + CAST(regexp_extract($1, $2, 2) AS INTEGER) - 1, DATE '0000-01-01'))",
       "-the standard has no way to read a date that may be bad"},
      {text, writer.string("^ *([0-9]{1,4})-([0-9]{1,4})-([0-9]{1,4})")}, kDay);
}

/// Spark and Hive 4 give NULL for a day that the month lacks. Nothing if the text is for another engine.
std::optional<Sql> checked_date(Writer& writer, const Sql& text) {
  if (writer.to_standard()) return std::nullopt;
  constexpr Forms kOfMatch{"try_cast(regexp_extract($1, $2, 1) AS $T)", "TRY_CAST(regexp_extract($1, $2, 1) AS $T)"};
  if (writer.is_from(kHive4))
    return writer.write(kOfMatch, {text, writer.string("^ *([0-9]{4}-[0-9]{1,2}-[0-9]{1,2})(?![0-9])")}, kDay);
  if (!writer.is_from(kFromSpark)) return std::nullopt;
  // Spark takes a year alone, or a year and a month, for its first day.
  const Sql completed = writer.fill("regexp_replace(trim($1), '^[0-9]+(-[0-9]+)?$', '$0-1-1 ')", {text}, text.type);
  return writer.write(kOfMatch, {completed, writer.string("^([0-9]{4,7}-[0-9]{1,2}-[0-9]{1,2})(?:$|[ T]|-1 $)")}, kDay);
}

/// Any other string that is no constant is read only as Hive 2.3 does. Nothing if the text is for it.
std::optional<Sql> refusal_of_text(Writer& writer) {
  if (writer.is_from(kHive2)) return std::nullopt;
  return writer.is_from(kFromHive) ? writer.decline_for_version()
                                   : writer.decline("the engines read other forms of a date");
}

/// One letter of SimpleDateFormat that the targets' patterns lack. Weeks start on Sunday, as in the United States.
std::optional<Sql> computed_part(Writer& writer, const Sql& timestamp, const PatternPart& part) {
  const Type number(Kind::kInt);
  const Sql saturday = writer.fill(writer.to_spark() ? "date_add(CAST($1 AS DATE), 7 - dayofweek($1))"
                                                     : "date_add('day', 6 - day_of_week($1) % 7, $1)",
                                   {timestamp}, kDay);
  Sql value;
  if (part.letter == 'u') {
    value = writer.fill(writer.to_spark() ? "weekday($1) + 1" : "day_of_week($1)", {timestamp}, number);
  } else if (part.letter == 'w') {
    value =
        writer.fill(writer.to_spark() ? "(dayofyear($1) + 6) DIV 7" : "(day_of_year($1) + 6) / 7", {saturday}, number);
  } else if (part.letter == 'Y' && part.text.size() <= 4) {
    value = writer.fill(part.text.size() == 2 ? "year($1) % 100" : "year($1)", {saturday}, number);
  } else {
    return std::nullopt;
  }
  value = writer.plain_cast(value, Type(Kind::kString));
  if (part.text.size() == 1) return value;
  return writer.fill("lpad($1, $2, '0')", {value, Writer::number(std::ssize(part.text))}, value.type);
}

/// The part in the letters of Spark and of Joda, which Trino uses. Empty if they have none with its meaning.
std::string portable_part(const PatternPart& part) {
  const std::size_t size = part.text.size();
  switch (part.letter) {
    case '\0':
      if (part.text.find_first_not_of(" -:/.,_") == std::string::npos) return part.text;
      return absl::StrContains(part.text, '\'') ? "" : absl::StrCat("'", part.text, "'");
    case 'y': return size <= 4 ? part.text : "";
    case 'M':
    case 'E': return part.text.substr(0, 4);
    case 'a': return "a";
    case 'D': return size == 1 || size == 3 ? part.text : "";
    // With fewer letters, the others print a fraction where Hive prints milliseconds.
    case 'S': return size == 3 ? part.text : "";
    default: return absl::StrContains("dHhkKms", part.letter) && size <= 2 ? part.text : "";
  }
}

}  // namespace

Sql to_datetime(Writer& writer, const Sql& value, const Type& type) {
  const auto is_local = [](const Type& each) { return each.kind() == Kind::kDate || each.kind() == Kind::kTimestamp; };
  if (!is_local(type)) return writer.decline();
  if (is_local(value.type)) return writer.write({"=", "=", "="}, {value}, type, kPlainCast);
  if (is_text(value.type)) {
    if (std::optional<Sql> literal = as_literal(writer, value, type)) return *std::move(literal);
    if (std::optional<Sql> date = type == kDay ? checked_date(writer, value) : std::nullopt) return *std::move(date);
    // Drill fails on a string that is no date.
    if (writer.is_from(kFromTrino) || writer.language() == Language::kDrill ||
        (value.constant != nullptr && writer.to_standard() && !writer.is_from(kHive2))) {
      return writer.write({"=", "=", "="}, {value}, type, kPlainCast);
    }
    if (std::optional<Sql> refusal = refusal_of_text(writer)) return *std::move(refusal);
    const Sql timestamp = text_to_timestamp(writer, value);
    return type.kind() == Kind::kDate ? writer.plain_cast(timestamp, type) : timestamp;
  }
  if (!is_numeric(value.type) || type.kind() == Kind::kDate || !writer.is_from(kHiveOrSpark)) return writer.decline();
  if (is_integral(value.type) && writer.is_from(kFromHive)) {
    // Hive takes a whole number for milliseconds, and a fraction for seconds.
    if (!writer.is_from(kHive2)) return writer.decline_for_version();
    return writer.write(
        {"timestamp_millis($1)", "CAST(from_unixtime_nanos(CAST($1 AS DECIMAL(19, 0)) * 1000000) AS TIMESTAMP)"},
        {value}, type);
  }
  if (value.type.kind() == Kind::kDouble && writer.is_from(kHive2)) {
    // Hive goes by the digits that the double is printed with.
    return to_datetime(writer, convert(writer, value, bounded_decimal(27, 9)), type);
  }
  if (is_floating(value.type)) return writer.decline("the engines round its fraction differently");
  return writer.write({"=", "CAST(from_unixtime_nanos(CAST($1 AS DECIMAL(27, 9)) * 1000000000) AS TIMESTAMP)"}, {value},
                      type, kPlainCast);
}

Sql timestamp_to_number(Writer& writer, const Sql& timestamp, const Type& type) {
  if (!writer.is_from(kHive2 | kFromSpark))
    return writer.is_from(kFromHive) ? writer.decline_for_version() : writer.decline();
  if (type.kind() == Kind::kDouble) return writer.write({"=", "~to_unixtime($1)"}, {timestamp}, type, kPlainCast);
  if (!is_integral(type)) return writer.decline();
  Sql seconds =
      writer.write({"=", "~CAST(floor(to_unixtime($1)) AS $T)"}, {timestamp}, Type(Kind::kBigInt), kPlainCast);
  if (type == seconds.type) return seconds;
  return writer.is_from(kFromHive) ? wrapped(writer, seconds, type) : writer.decline();
}

Sql as_date(Writer& writer, const Sql& value) {
  // The functions of Spark make this cast themselves.
  if (value.type.kind() == Kind::kTimestamp) return writer.plain_cast(value, kDay);
  if (!is_text(value.type)) return convert(writer, value, kDay);
  const About about(writer, "a string that is read as a date", writer.subject.span, writer.to_spark());
  if (std::optional<Sql> literal = as_literal(writer, value, kDay)) return *std::move(literal);
  if (std::optional<Sql> date = checked_date(writer, value)) return *std::move(date);
  if (std::optional<Sql> refusal = refusal_of_text(writer)) return *std::move(refusal);
  return leading_date(writer, convert(writer, value, Type(Kind::kString)));
}

Sql as_timestamp(Writer& writer, const Sql& value) {
  if (value.type.kind() == Kind::kDate) return writer.plain_cast(value, kMoment);
  if (!is_text(value.type)) return convert(writer, value, kMoment);
  const About about(writer, "a string that is read as a timestamp", writer.subject.span, writer.to_spark());
  if (std::optional<Sql> literal = as_literal(writer, value, kMoment)) return *std::move(literal);
  if (std::optional<Sql> refusal = refusal_of_text(writer)) return *std::move(refusal);
  // The time counts only if the whole is a timestamp as a cast reads it.
  return timestamp_of_groups(
      writer, convert(writer, value, Type(Kind::kString)),
      " *([0-9]{1,4})-([0-9]{1,4})-([0-9]{1,4})(?: ([0-9]+):([0-9]+):([0-9]+(?:[.][0-9]+)?) *$)?",
      "$1,$2,$3,0$4,0$5,0$6,0");
}

Sql as_time_of_day(Writer& writer, const Sql& value) {
  if (value.type.kind() == Kind::kTimestamp || is_void(value.type)) return convert(writer, value, kMoment);
  // Hive reads a date as its text, which has no time.
  if (!is_text(value.type) && !writer.is_from(kFromHive)) return as_timestamp(writer, value);
  const About about(writer, "a string or date that is read as a time", writer.subject.span, writer.to_spark());
  if (value.string_value().value_or("").size() > 10) {
    if (std::optional<Sql> literal = as_literal(writer, value, kMoment)) return *std::move(literal);
  }
  if (std::optional<Sql> refusal = refusal_of_text(writer)) return *std::move(refusal);
  return timestamp_of_groups(writer, convert(writer, value, Type(Kind::kString)),
                             " *(?:[0-9]+-[0-9]+-[0-9]+ +)?([0-9]+):([0-9]+):([0-9]+)", "2000,1,1,$1,$2,$3,0");
}

Sql format_timestamp(Writer& writer, const Sql& timestamp, std::string_view pattern) {
  const std::optional<std::vector<PatternPart>> parts = parts_of(pattern);
  if (!parts || parts->empty() || writer.to_standard()) return writer.decline();
  const Type text(Kind::kString);
  Sqls pieces;
  std::string letters;
  const auto flush = [&] {
    if (letters.empty()) return;
    pieces.push_back(writer.fill(writer.to_spark() ? "date_format($1, $2)" : "format_datetime($1, $2)",
                                 {timestamp, writer.string(letters)}, text));
    letters.clear();
  };
  bool is_as_written = writer.to_spark();
  for (const PatternPart& part : *parts) {
    const std::string portable = portable_part(part);
    letters += portable;
    is_as_written &= !portable.empty() && (part.letter == '\0' ? part.text.find_first_of("[]#{}") == std::string::npos
                                                               : portable == part.text);
    if (!portable.empty()) continue;
    flush();
    std::optional<Sql> computed =
        writer.is_from(kHive2 | kHive3) ? computed_part(writer, timestamp, part) : std::nullopt;
    if (!computed) return writer.decline(absl::StrCat("the engines print `", part.text, "` differently"));
    pieces.push_back(*std::move(computed));
  }
  flush();
  if (!is_as_written)
    writer.differs(writer.subject.would_run ? Difference::Kind::kMeaning : Difference::Kind::kSpelling);
  return pieces.size() == 1 ? pieces[0] : writer.fill("concat($*)", pieces, text);
}

Sql parse_timestamp(Writer& writer, const Sql& text, std::string_view pattern) {
  constexpr std::string_view kLetters = "yMdHmsS";
  if (std::optional<Sql> refusal = refusal_of_text(writer)) return *std::move(refusal);
  const std::vector<PatternPart> parts = parts_of(pattern).value_or(std::vector<PatternPart>());
  std::vector<std::string> fields = {"1970", "1", "1", "0", "0", "0", "0"};
  std::string regex;
  std::size_t groups = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto& [letter, written] = parts[i];
    if (letter == '\0') {
      for (const char c : written)
        absl::StrAppend(&regex, absl::ascii_ispunct(c) && c != '-' && c != ':' ? "\\" : "", std::string(1, c));
      continue;
    }
    const std::size_t field = kLetters.find(letter);
    const bool is_word = letter == 'M' && written.size() > 2;
    if (field == std::string_view::npos || is_word || (letter == 'y' && written.size() <= 2) ||
        fields[field].starts_with('$')) {
      return writer.decline(absl::StrCat("the engines read `", written, "` differently"));
    }
    // A number that another follows at once has at most as many characters as its letters, a minus or a space among
    // them.
    const bool abuts = i + 1 < parts.size() && parts[i + 1].letter != '\0';
    absl::StrAppend(&regex, abuts ? absl::Substitute("(?=.{$0})((?>[- ][0-9]{0,$1}|[0-9]{1,$0}))", written.size(),
                                                     written.size() - 1)
                                  : " *(-?[0-9]{1,6})");
    fields[field] = absl::StrCat("$", ++groups);
  }
  if (groups == 0) return writer.decline();
  return timestamp_of_groups(writer, text, regex, absl::StrJoin(fields, ","));
}

}  // namespace viewshed::resolver::translation
