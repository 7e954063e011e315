// The functions on dates and timestamps.

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>

#include "resolver/translation/casts.h"
#include "resolver/translation/dates.h"
#include "resolver/translation/functions.h"

namespace viewshed::resolver::translation {
namespace {

constexpr std::string_view kUsualPattern = "yyyy-MM-dd HH:mm:ss";

/// Hive gives some dates as text.
Sql as_result(Writer& writer, const Sql& date, const Type& type) {
  if (!is_text(type)) return date;
  writer.differs(Difference::Kind::kSpelling);
  return writer.plain_cast(date, type);
}

Sql write_add_months(Writer& writer, Sqls& arguments, const Type& type) {
  const Type date(Kind::kDate);
  if (!writer.is_from(kFromHive))
    return writer.write({"=", "date_add('month', $2, $1)"}, arguments, type, "add_months($*)");
  // From the last day of a month, Hive goes to the last day of the other.
  return as_result(
      writer,
      writer.write({"CASE WHEN $1 = last_day($1) THEN last_day(add_months($1, $2)) ELSE add_months($1, $2) END",
                    "CASE WHEN $1 = last_day_of_month($1) THEN last_day_of_month(date_add('month', $2, $1)) ELSE "
                    "date_add('month', $2, $1) END"},
                   arguments, date),
      type);
}

Sql write_last_day(Writer& writer, Sqls& arguments, const Type& type) {
  return as_result(
      writer, writer.write({"=", "last_day_of_month($1)", "="}, arguments, Type(Kind::kDate), "last_day($1)"), type);
}

Sql write_next_day(Writer& writer, Sqls& arguments, const Type& type) {
  static constexpr std::array<std::string_view, 7> kDays = {"MONDAY", "TUESDAY",  "WEDNESDAY", "THURSDAY",
                                                            "FRIDAY", "SATURDAY", "SUNDAY"};
  const std::string name = absl::AsciiStrToUpper(*arguments[1].string_value());
  const auto* day = std::ranges::find_if(kDays, [&](std::string_view each) {
    return name == each || name == each.substr(0, 2) || name == each.substr(0, 3);
  });
  if (day == kDays.end())
    return writer.write({"?CAST(NULL AS $T)", "CAST(NULL AS $T)", "CAST(NULL AS $T)"}, arguments, type);
  arguments.push_back(Writer::number(day - kDays.begin() + 7));
  return as_result(writer,
                   writer.write({"=", "date_add('day', ($3 - day_of_week($1)) % 7 + 1, $1)",
                                 "$1 + INTERVAL '1' DAY * (MOD($3 + 1 - DAYOFWEEK($1), 7) + 1)"},
                                arguments, Type(Kind::kDate), "next_day($1, $2)"),
                   type);
}

Sql write_trunc(Writer& writer, Sqls& arguments, const Type& type) {
  const std::string written = *arguments[1].string_value();
  const auto is_any = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, written) != names.end();
  };
  const std::string_view unit = is_any({"MONTH", "MON", "MM"})   ? "MONTH"
                                : is_any({"YEAR", "YYYY", "YY"}) ? "YEAR"
                                : is_any({"QUARTER", "Q"})       ? "QUARTER"
                                                                 : "";
  if (unit.empty()) return writer.decline("the engines know other units, and Hive only those in capitals");
  const std::string standard = absl::StrCat("FLOOR($1 TO ", unit, ")");
  const Sql start = writer.write({written == "Q" ? "trunc($1, $3)" : "=", "date_trunc($3, $1)", standard},
                                 {arguments[0], arguments[1], writer.string(absl::AsciiStrToLower(unit))},
                                 Type(Kind::kDate), "trunc($1, $2)");
  return as_result(writer, start, type);
}

Sql write_date_format(Writer& writer, Sqls& arguments, const Type& /*type*/) {
  return format_timestamp(writer, arguments[0], *arguments[1].string_value());
}

Sql write_from_unixtime(Writer& writer, Sqls& arguments, const Type& /*type*/) {
  const Sql moment = writer.fill(writer.to_spark() ? "timestamp_seconds($1)" : "from_unixtime($1)", {arguments[0]},
                                 Type(Kind::kTimestamp));
  if (writer.to_trino()) writer.differs(Difference::Kind::kMeaning);
  return format_timestamp(writer, moment, arguments.size() > 1 ? *arguments[1].string_value() : kUsualPattern);
}

Sql write_unix_timestamp(Writer& writer, Sqls& arguments, const Type& type) {
  const Sql& value = arguments[0];
  const Sql moment =
      is_text(value.type)
          ? parse_timestamp(writer, value, arguments.size() > 1 ? *arguments[1].string_value() : kUsualPattern)
          : as_timestamp(writer, value);
  // Hive drops a fraction towards zero.
  return writer.write({"=", "CAST(truncate(to_unixtime($1)) AS $T)"}, {moment}, type, "unix_timestamp($1)");
}

template <bool kFromUtc>
Sql write_zone_shift(Writer& writer, Sqls& arguments, const Type& type) {
  // Hive takes a name that it does not know for UTC. Trino lacks Java's short ones.
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kShortNames = {
      {{"PST", "America/Los_Angeles"},
       {"MST", "-07:00"},
       {"CST", "America/Chicago"},
       {"EST", "-05:00"},
       {"IST", "Asia/Kolkata"},
       {"JST", "Asia/Tokyo"}}};
  const std::string zone = arguments[1].string_value().value_or("");
  const auto* known = std::ranges::find(kShortNames, zone, &std::pair<std::string_view, std::string_view>::first);
  if (known != kShortNames.end()) {
    if (writer.to_trino()) arguments[1] = writer.string(known->second);
  } else if (zone != "UTC" && zone != "GMT" && (!absl::StrContains(zone, '/') || !absl::ascii_isupper(zone[0]))) {
    return writer.decline("the engines agree only on zones such as Europe/Paris");
  }
  const bool is_in_milliseconds = arguments[0].type.kind() == Kind::kBigInt && writer.is_from(kHive2);
  if (!is_text(arguments[0].type) && !is_datetime(arguments[0].type) && !is_in_milliseconds)
    return writer.decline_for(arguments);
  arguments[0] = cast(writer, arguments[0], type);
  return writer.write({"=", kFromUtc ? "CAST(at_timezone(with_timezone($1, 'UTC'), $2) AS $T)"
                                     : "CAST(at_timezone(with_timezone($1, $2), 'UTC') AS $T)"},
                      arguments, type, kFromUtc ? "from_utc_timestamp($*)" : "to_utc_timestamp($*)");
}

Sql write_extract(Writer& writer, Sqls& arguments, const Type& type) {
  static constexpr std::array kUnits = {"year", "quarter", "month", "day",   "dayofweek",
                                        "hour", "minute",  "week",  "second"};
  const std::string unit = absl::AsciiStrToLower(*arguments[0].string_value());
  const bool is_whole =
      is_integral(type) && (!writer.is_from(kFromTrino | kFromDrill) || (unit != "dayofweek" && unit != "week"));
  if (std::ranges::find(kUnits, unit) == kUnits.end() || !is_whole) return writer.decline("this unit has no rule");
  if (unit == "second" || !writer.to_spark()) writer.differs(Difference::Kind::kSpelling);
  return write_function(writer, unit == "week" ? "weekofyear" : unit, {arguments[1]}, type);
}

/// Of a date or a timestamp alike.
constexpr Forms kPartOfDate{"=", "~CAST($N($1) AS $T)", "CAST(EXTRACT($N FROM $1) AS $T)"};

constexpr Rule kDateRules[] = {
    {kAnyEngine, "current_date", "", {"=", "~current_date", "CURRENT_DATE"}},
    {kHiveOrSpark, "current_timestamp now", "", {"=", "localtimestamp", "LOCALTIMESTAMP"}},
    {kHiveOrSpark, "unix_timestamp", "", {"=", "CAST(floor(to_unixtime(now())) AS $T)"}},
    {kHiveOrSpark, "year quarter month day", "Z", kPartOfDate},
    {kHiveOrSpark, "year quarter month day", "D", kPartOfDate},
    {kHiveOrSpark, "hour minute second", "H", kPartOfDate},
    {kFromTrino | kFromDrill,
     "year quarter month day hour minute second",
     "T",
     {"~CAST($N($1) AS $T)", "=", "EXTRACT($N FROM $1)"}},
    {kHiveOrSpark, "dayofmonth", "D", {"=", "CAST(day($1) AS $T)", "CAST(EXTRACT(DAY FROM $1) AS $T)"}},
    {kHiveOrSpark, "dayofweek", "D", {"=", "CAST(day_of_week($1) % 7 + 1 AS $T)", "CAST(DAYOFWEEK($1) AS $T)"}},
    {kHiveOrSpark, "weekofyear", "D", {"=", "CAST(week($1) AS $T)", "CAST(WEEK($1) AS $T)"}},
    {kAnyEngine, "extract", "co", kSame, write_extract},
    {kHiveOrSpark, "to_date", "D", {"=", "$1", "$1"}},
    {kHiveOrSpark, "date_add", "Di", {"=", "date_add('day', $2, $1)", "$1 + INTERVAL '1' DAY * $2"}},
    {kHiveOrSpark, "date_sub", "Di", {"=", "date_add('day', 0 - $2, $1)", "$1 - INTERVAL '1' DAY * $2"}},
    {kHiveOrSpark,
     "datediff",
     "DD",
     {"=", "CAST(date_diff('day', $2, $1) AS $T)", "CAST(TIMESTAMPDIFF(DAY, $2, $1) AS $T)"}},
    {kHiveOrSpark, "add_months", "Di", kNotStandard, write_add_months},
    {kHiveOrSpark, "last_day", "D", kSame, write_last_day},
    {kFromHive, "next_day", "Dc", kSame, write_next_day},
    {kFromHive,
     "next_day",
     "Do",
     {"?CAST(next_day($1, CASE WHEN upper($2) RLIKE "
      "'^(MO(N(DAY)?)?|TU(E(SDAY)?)?|WE(D(NESDAY)?)?|TH(U(RSDAY)?)?|FR(I(DAY)?)?|SA(T(URDAY)?)?|SU(N(DAY)?)?)$' THEN "
      "$2 END) AS $T)"}},
    {kHiveOrSpark, "trunc", "Dc", kSame, write_trunc},
    // Months have 31 days, and the time does not count between equal days or two last days.
    {kHiveOrSpark,
     "months_between",
     "TT",
     {"=",
      "round((year($1) - year($2)) * 12 + month($1) - month($2) + CASE WHEN day($1) = day($2) OR (day($1) = "
      "day(last_day_of_month($1)) AND "
      "day($2) = day(last_day_of_month($2))) THEN 0E0 ELSE (date_diff('second', date_trunc('month', $1), $1) - "
      "date_diff('second', date_trunc('month', $2), $2)) / 2678400E0 END, 8)"}},
    {kHiveOrSpark, "date_format", "Tc", kNotStandard, write_date_format},
    {kHive2 | kFromSpark, "from_unixtime", "l|c", kNotStandard, write_from_unixtime},
    {kHive2 | kFromSpark, "unix_timestamp to_unix_timestamp", "o|c", kNotStandard, write_unix_timestamp},
    {kHiveOrSpark, "from_utc_timestamp", "oc", kNotStandard, write_zone_shift<true>},
    {kHiveOrSpark, "to_utc_timestamp", "oc", kNotStandard, write_zone_shift<false>},
    {kFromHive, "floor_year", "Z", {"date_trunc('year', $1)", "date_trunc('year', $1)", "FLOOR($1 TO YEAR)"}},
    {kFromHive,
     "floor_quarter",
     "Z",
     {"date_trunc('quarter', $1)", "date_trunc('quarter', $1)", "FLOOR($1 TO QUARTER)"}},
    {kFromHive, "floor_month", "Z", {"date_trunc('month', $1)", "date_trunc('month', $1)", "FLOOR($1 TO MONTH)"}},
    {kFromHive, "floor_week", "Z", {"date_trunc('week', $1)", "date_trunc('week', $1)"}},
    {kFromHive, "floor_day", "Z", {"date_trunc('day', $1)", "date_trunc('day', $1)", "FLOOR($1 TO DAY)"}},
    {kFromHive, "floor_hour", "Z", {"date_trunc('hour', $1)", "date_trunc('hour', $1)", "FLOOR($1 TO HOUR)"}},
    {kFromHive, "floor_minute", "Z", {"date_trunc('minute', $1)", "date_trunc('minute', $1)", "FLOOR($1 TO MINUTE)"}},
    {kFromHive, "floor_second", "Z", {"date_trunc('second', $1)", "date_trunc('second', $1)", "FLOOR($1 TO SECOND)"}},
};

}  // namespace

std::span<const Rule> date_rules() { return kDateRules; }

}  // namespace viewshed::resolver::translation
