// Substrait leaves it to the engine which strings a cast takes. So a string is first matched against what the source
// takes, and then brought to a form that every engine reads.

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "resolver/substrait/rules.h"

namespace viewshed::resolver::substrait {
namespace {

using enum Builder::OnFailure;

constexpr std::string_view kBlanks = " \t\n\v\f\r";

/// The pattern must match at most once: engines differ on whether later matches are replaced.
Value replaced(Builder& builder, const Value& text, std::string_view pattern, std::string_view replacement) {
  return builder.call({"string", "regexp_replace"}, {text, builder.string(pattern), builder.string(replacement)},
                      Type(Kind::kString));
}

/// The pattern must not match the empty string.
Value matches(Builder& builder, const Value& text, std::string_view pattern) {
  const Value empty = builder.string("");
  const Value rest = replaced(builder, text, absl::StrCat("^(?:", pattern, ")$"), "");
  return builder.connect("and", {builder.compare("equal", rest, empty), builder.compare("not_equal", text, empty)});
}

Value without(Builder& builder, std::string_view trim, const Value& text, std::string_view characters) {
  return builder.call({"string", trim}, {text, builder.string(characters)}, Type(Kind::kString));
}

/// The fraction is dropped, and an exponent is not taken. Hive 2.3 takes no blanks, and Spark takes a point alone for
/// 0.
Value text_to_integer(Builder& builder, const Value& text, const Type& type) {
  const Value number = builder.is_from(kHive2) ? text : without(builder, "trim", text, kBlanks);
  return builder.choose({matches(builder, number, "[-+]?[0-9]+(?:[.][0-9]*)?"),
                         builder.plain_cast(replaced(builder, number, "[.][0-9]*$", ""), type, kNull),
                         matches(builder, number, builder.is_from(kFromSpark) ? "[-+]?[.][0-9]*" : "[-+]?[.][0-9]+"),
                         builder.number(0, type)});
}

Value text_to_floating(Builder& builder, const Value& text, const Type& type) {
  const Value number = without(builder, "trim", text, kBlanks);
  Values branches = {
      matches(builder, number, "[-+]?(?:(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:[eE][-+]?[0-9]+)?[dDfF]?|Infinity)|NaN"),
      builder.plain_cast(without(builder, "rtrim", number, "dDfF"), type, kNull)};
  if (builder.is_from(kFromSpark)) {
    for (const auto& [pattern, value] : {std::pair("(?i)nan", "NaN"), std::pair("(?i)[+]?inf(?:inity)?", "Infinity"),
                                         std::pair("(?i)-inf(?:inity)?", "-Infinity")}) {
      branches.push_back(matches(builder, number, pattern));
      branches.push_back(builder.number(value, type));
    }
  }
  return builder.choose(branches);
}

/// Spark takes a year alone, or a year and a month, for its first day, and ignores what follows a whole date.
Value text_to_sparks_date(Builder& builder, const Value& text) {
  const Value date = without(builder, "trim", text, kBlanks);
  Value full = builder.call({"string", "concat:str"},
                            {replaced(builder, date, "(?s)[ T].*$", ""), builder.string("-01-01")}, date.type);
  full = replaced(builder, full, "^([0-9]{4})-([0-9])-", "$1-0$2-");
  full = replaced(builder, full, "^([0-9]{4}-[0-9]{2})-([0-9])-", "$1-0$2-");
  full = builder.call({"string", "substring"}, {full, builder.number(1), builder.number(10)}, date.type);
  return builder.choose({matches(builder, date, "(?s)[0-9]{4}(?:-[0-9]{1,2}(?:-[0-9]{1,2}(?:[ T].*)?)?)?"),
                         builder.plain_cast(full, Type(Kind::kDate), kNull)});
}

/// A constant that every engine reads alike.
std::optional<absl::CivilSecond> moment_in(std::string_view text) {
  constexpr int kFirstGregorianYear = 1583;
  const std::string iso = absl::StrReplaceAll(absl::StrCat(text, text.size() == 10 ? " 00:00:00" : ""), {{" ", "T"}});
  absl::CivilSecond moment;
  const bool is_plain = text.find('T') == std::string_view::npos && absl::ParseCivilTime(iso, &moment) &&
                        absl::FormatCivilTime(moment) == iso && iso[4] == '-';
  return is_plain && moment.year() >= kFirstGregorianYear ? std::optional(moment) : std::nullopt;
}

}  // namespace

Value text_to_number(Builder& builder, const Value& text, const Type& type) {
  const std::string digits = text.text().value_or("");
  std::int64_t whole = 0;
  if (absl::SimpleAtoi(digits, &whole) && digits == absl::StrCat(whole) && whole >= INT8_MIN && whole <= INT8_MAX)
    return convert(builder, builder.number(whole), type);
  if (is_integral(type)) return text_to_integer(builder, text, type);
  if (!is_floating(type)) builder.decline(absl::StrCat("a cast from ", text.type.str(), " to ", type.str()));
  double real = 0;
  if (digits.find_first_not_of("-0123456789.") == std::string::npos && absl::SimpleAtod(digits, &real))
    return builder.number(digits, type);
  return text_to_floating(builder, text, type);
}

std::optional<Value> text_to_datetime(Builder& builder, const Value& text, const Type& type) {
  const std::optional<absl::CivilSecond> moment = moment_in(text.text().value_or(""));
  if (type.kind() == Kind::kDate) {
    if (moment) return Builder::date(absl::CivilDay(*moment));
    return builder.is_from(kFromSpark) ? std::optional(text_to_sparks_date(builder, text)) : std::nullopt;
  }
  if (!moment || type.kind() != (builder.is_from(kFromHive) ? Kind::kTimestamp : Kind::kTimestampNtz))
    return std::nullopt;
  constexpr std::int64_t kMicroseconds = 1'000'000;
  return builder.expression(absl::StrCat(R"({"literal":{"precisionTimestamp":{"precision":6,"value":")",
                                         (*moment - absl::CivilSecond()) * kMicroseconds, R"("},"nullable":true}})"),
                            type);
}

std::optional<Value> to_text(Builder& builder, const Value& value, bool is_explicit) {
  const Type text(Kind::kString);
  if (is_text(value.type)) return value;
  if (const std::optional<std::int64_t> whole = value.integer()) return builder.string(absl::StrCat(*whole));
  if (is_integral(value.type) || value.type.kind() == Kind::kDate) return builder.plain_cast(value, text);
  if (value.type.kind() == Kind::kBoolean) {
    const bool is_upper = is_explicit && builder.is_from(kFromHive);
    return builder.choose({value, builder.string(is_upper ? "TRUE" : "true"), builder.negated_if(true, value),
                           builder.string(is_upper ? "FALSE" : "false")});
  }
  // With more, an engine may print an exponent.
  constexpr int kMostPlainPlaces = 6;
  if (!is_decimal(value.type) || value.type.scale() > kMostPlainPlaces) return std::nullopt;
  Value digits = builder.plain_cast(value, text);
  if (value.type.scale() == 0 || !builder.is_from(kHive2 | kHive3)) return digits;
  return without(builder, "rtrim", without(builder, "rtrim", digits, "0"), ".");
}

}  // namespace viewshed::resolver::substrait
