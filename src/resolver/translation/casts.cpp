#include "resolver/translation/casts.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "resolver/translation/dates.h"
#include "resolver/typing/decimal.h"
#include "resolver/typing/kinds.h"

namespace viewshed::resolver::translation {
namespace {

constexpr std::string_view kCast = "CAST($1 AS $T)";
constexpr Forms kSameCast{"=", "=", "="};
const Type kText(Kind::kString);
/// With more, Spark may print a decimal with an exponent.
constexpr int kMostPlainPlaces = 6;

bool fits(std::int64_t value, const Type& integer) {
  const int bits = bits_of(integer);
  return bits == 64 || (value >= -(std::int64_t{1} << (bits - 1)) && value < std::int64_t{1} << (bits - 1));
}

/// The digits before the point that a value can have.
int digits_of(const Sql& number) {
  const std::optional<std::int64_t> value = number.integer_value();
  if (value) return static_cast<int>(absl::StrCat(*value).size()) - (*value < 0 ? 1 : 0);
  return whole_digits(as_decimal(number.type, Dialect::kHive));
}

bool is_lossless(const Sql& value, const Type& type) {
  if (is_integral(value.type) && is_integral(type)) return value.type.kind() <= type.kind();
  if (type.kind() == Kind::kDouble) return is_numeric(value.type);
  return is_decimal(type) && (is_integral(value.type) || is_decimal(value.type)) &&
         digits_of(value) <= whole_digits(type) && value.type.scale() <= type.scale();
}

/// In Trino, and in Spark's ANSI mode, a bad value fails the query. Only the rows of good values need be equal.
bool fails_on_bad_values(Writer& writer) { return writer.is_from(kStrictSpark | kFromTrino | kFromDrill); }

Sql text_to_integer(Writer& writer, const Sql& text, const Type& type) {
  std::int64_t value = 0;
  const std::string constant = text.string_value().value_or("");
  if (absl::SimpleAtoi(constant, &value) && constant == absl::StrCat(value) && fits(value, type)) {
    return writer.write(kSameCast, {text}, type, kCast);
  }
  if (fails_on_bad_values(writer))
    return writer.write({"=", "CAST(trim($1) AS $T)", "CAST(TRIM($1) AS $T)"}, {text}, type, kCast);
  // Hive 2.3 takes no spaces. Neither Hive nor Spark takes an exponent. Both drop a fraction, and Spark takes a point
  // alone for 0.
  Sql number =
      writer.is_from(kHive2) ? text : writer.fill(writer.to_trino() ? "trim($1, ' ')" : "TRIM($1)", {text}, kText);
  if (writer.is_from(kLenientSpark)) number = writer.fill("REPLACE($1, '.', '.0')", {number}, kText);
  return writer.write(
      {"try_cast(try_cast(regexp_extract($1, '^[-+]?[0-9]*[.]?[0-9]*$', 0) AS DECIMAL(38, 18)) AS $T)",
       "TRY_CAST(truncate(TRY_CAST(regexp_extract($1, '^[-+]?[0-9]*[.]?[0-9]*$') AS DECIMAL(38, 18))) AS $T)",
       "CASE WHEN $1 SIMILAR TO '(!+|!-)?([0-9]{1,19}([.][0-9]*)?|[.][0-9]+)' ESCAPE '!' THEN CASE WHEN CAST($1 AS "
       "DECIMAL(38, 18)) > $2 AND "
       "CAST($1 AS DECIMAL(38, 18)) < $3 THEN CAST(TRUNCATE(CAST($1 AS DECIMAL(38, 18)), 0) AS $T) END END"},
      {number,
       {bits_of(type) == 64 ? "-9223372036854775809" : absl::StrCat(-(std::int64_t{1} << (bits_of(type) - 1)) - 1)},
       {absl::StrCat(std::uint64_t{1} << (bits_of(type) - 1))}},
      type);
}

Sql text_to_number(Writer& writer, const Sql& text, const Type& type) {
  if (is_integral(type)) return text_to_integer(writer, text, type);
  const std::string constant = text.string_value().value_or("x");
  double value = 0;
  const bool is_plain =
      constant.find_first_not_of("-0123456789.") == std::string::npos && absl::SimpleAtod(constant, &value);
  if (fails_on_bad_values(writer) || (is_plain && is_floating(type)))
    return writer.write(kSameCast, {text}, type, kCast);
  if (is_decimal(type)) return writer.write({"?try_cast($1 AS $T)", "TRY_CAST(trim($1) AS $T)"}, {text}, type);
  // Spark also takes `nan` and `inf`, in any case.
  if (writer.is_from(kLenientSpark)) {
    return writer.write({"-",
                         "CASE lower(trim($1)) WHEN 'nan' THEN CAST(nan() AS $T) WHEN 'inf' THEN CAST(infinity() AS "
                         "$T) WHEN '-inf' THEN "
                         "CAST(-infinity() AS $T) ELSE TRY_CAST($1 AS $T) END"},
                        {text}, type);
  }
  return writer.write({"CASE WHEN $1 RLIKE '[0-9]|NaN|Infinity' THEN try_cast($1 AS $T) END", "TRY_CAST($1 AS $T)",
                       "CAST(CASE WHEN $1 SIMILAR TO ' "
                       "*(!+|!-)?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE](!+|!-)?[0-9]+)?[dDfF]? *' ESCAPE '!' THEN "
                       "$1 END AS $T)"},
                      {text}, type);
}

Sql number_to_integer(Writer& writer, const Sql& number, const Type& type) {
  if (is_lossless(number, type) || (number.integer_value() && fits(*number.integer_value(), type))) {
    return writer.write(kSameCast, {number}, type, kCast);
  }
  if (writer.is_from(kFromTrino | kFromDrill)) {
    return writer.write(
        is_integral(number.type) ? kSameCast : Forms{"CAST(round($1) AS $T)", "=", "CAST(ROUND($1, 0) AS $T)"},
        {number}, type, kCast);
  }
  const Forms cut{"=", "CAST(truncate($1) AS $T)", "CAST(TRUNCATE($1, 0) AS $T)"};
  if (writer.is_from(kStrictSpark))
    return writer.write(is_integral(number.type) ? kSameCast : cut, {number}, type, kCast);
  if (is_integral(number.type)) return wrapped(writer, number, type);
  if (is_decimal(number.type)) {
    if (digits_of(number) < digits_of({.type = type})) return writer.write(cut, {number}, type, kCast);
    if (!writer.is_from(kFromHive)) {
      return digits_of(number) < digits_of({.type = Type(Kind::kBigInt)})
                 ? wrapped(writer, writer.write(cut, {number}, Type(Kind::kBigInt), kCast), type)
                 : writer.decline("Spark wraps a decimal that is too large");
    }
    const std::uint64_t bound = std::uint64_t{1} << (bits_of(type) - 1);
    return writer.write({"try_cast($1 AS $T)", "TRY_CAST(truncate($1) AS $T)",
                         "CASE WHEN $1 > -$2 - 1.0 AND $1 < $2 THEN CAST(TRUNCATE($1, 0) AS $T) END"},
                        {number, {absl::StrCat(bound)}}, type);
  }
  // Java stops at the ends of an int or a long, and takes NaN for 0.
  const Type wide(type.kind() == Kind::kBigInt ? Kind::kBigInt : Kind::kInt);
  const std::int64_t most = wide.kind() == Kind::kInt ? INT32_MAX : INT64_MAX;
  Sql whole = writer.write(
      {"?coalesce(try_cast($1 AS $T), CASE WHEN isnan($1) THEN 0 WHEN $1 > 0 THEN $2 WHEN $1 < 0 THEN -$2 - 1 END)",
       "CASE WHEN $1 >= $2 THEN $2 WHEN $1 < -$2 THEN -$2 - 1 WHEN is_nan($1) THEN 0 ELSE CAST(truncate($1) AS $T) END",
       "CASE WHEN $1 >= $2 THEN $2 WHEN $1 <= -$2 - 1 THEN -$2 - 1 ELSE CAST(TRUNCATE($1, 0) AS $T) END"},
      {number.type.kind() == Kind::kFloat ? writer.plain_cast(number, Type(Kind::kDouble)) : number,
       Writer::number(most)},
      wide);
  return wide == type ? whole : wrapped(writer, whole, type);
}

Sql number_to_decimal(Writer& writer, const Sql& number, const Type& type) {
  const bool may_carry = number.type.scale() > type.scale();
  const bool is_safe = !is_floating(number.type) && digits_of(number) + (may_carry ? 1 : 0) <= whole_digits(type);
  if (is_safe || fails_on_bad_values(writer)) return writer.write(kSameCast, {number}, type, kCast);
  if (number.type.kind() == Kind::kFloat && writer.is_from(kFromHive)) {
    // Hive goes by the digits that the float is printed with.
    return writer.write({"try_cast(CAST($1 AS STRING) AS $T)", "TRY_CAST(format('%s', $1) AS $T)"}, {number}, type);
  }
  const std::string bound =
      absl::StrCat(std::string(whole_digits(type), '9'), ".", std::string(type.scale(), '9'), "5");
  const std::string_view standard = is_floating(number.type) || type.precision() == kMaxPrecision
                                        ? "-"
                                        : "CASE WHEN ABS($1) < $2 THEN CAST($1 AS $T) END";
  return writer.write({"?try_cast($1 AS $T)", "TRY_CAST($1 AS $T)", standard}, {number, {bound}}, type);
}

Sql to_text(Writer& writer, const Sql& value, bool is_explicit) {
  const Type& from = value.type;
  const auto write = [&](const Forms& forms) { return writer.write(forms, {value}, kText, kCast); };
  if (is_text(from)) {
    if (from.kind() != Kind::kChar) return value;
    return writer.is_from(kFromHive) ? write({"rtrim($1)", "CAST(rtrim(CAST($1 AS VARCHAR), ' ') AS VARCHAR)",
                                              "TRIM(TRAILING ' ' FROM CAST($1 AS VARCHAR))"})
                                     : writer.decline("the engines pad a char differently");
  }
  if (const std::optional<std::int64_t> whole = value.integer_value(); whole && !is_explicit)
    return writer.string(absl::StrCat(*whole));
  if (is_integral(from) || from.kind() == Kind::kDate) return write(kSameCast);
  if (is_decimal(from)) {
    if (from.scale() > kMostPlainPlaces && writer.is_from(kLenientSpark | kHive4))
      return writer.decline("Spark prints a small decimal with an exponent, unless it is in ANSI mode");
    if (from.scale() == 0 || !writer.is_from(kHive2 | kHive3)) return write({"=", "=", from.scale() == 0 ? "=" : "-"});
    if (writer.to_spark() && from.scale() > kMostPlainPlaces) {
      const Sql pattern = writer.string("0." + std::string(from.scale(), '#'));
      return writer.write({"format_number($1, $2)"}, {value, pattern}, kText);
    }
    return write(
        {"regexp_replace(CAST($1 AS STRING), '[.]?0*$', '')", "regexp_replace(CAST($1 AS VARCHAR), '[.]?0*$')"});
  }
  if (writer.is_from(kFromTrino | kFromDrill)) {
    return from.kind() == Kind::kBoolean ? write({"=", "=", "LOWER(CAST($1 AS $T))"})
                                         : writer.decline("the engines print it differently");
  }
  switch (from.kind()) {
    case Kind::kBoolean:
      if (is_explicit && writer.is_from(kFromHive))
        return write({"upper(CAST($1 AS $T))", "upper(CAST($1 AS $T))", "="});
      return write({"=", "=", "LOWER(CAST($1 AS $T))"});
    case Kind::kFloat:
    case Kind::kDouble: return write({"=", "nullif(format('%s', $1), 'null')", "-each engine has its own digits"});
    case Kind::kTimestamp:
      return write({"=", "regexp_replace(CAST(CAST($1 AS TIMESTAMP(6)) AS VARCHAR), '[.]?0*$')",
                    "-each engine has its own digits"});
    case Kind::kBinary: return write({"=", "~from_utf8($1)"});
    default: return writer.decline();
  }
}

Sql to_bounded_text(Writer& writer, const Sql& value, const Type& type) {
  Sql text = to_text(writer, value, true);
  if (type.kind() == Kind::kString || type.precision() == 0) {
    // Of a varchar, only the length goes.
    if (text.type.kind() == Kind::kVarchar && !writer.to_spark()) return writer.write(kSameCast, {text}, type, kCast);
    text.type = type;
    return text;
  }
  const Forms forms{type.kind() == Kind::kChar ? "rpad($1, $2, ' ')" : "substr($1, 1, $2)", "=", "="};
  return writer.write(forms, {text, Writer::number(type.precision())}, type, kCast);
}

Sql to_boolean(Writer& writer, const Sql& value, const Type& type) {
  if (is_numeric(value.type)) return writer.write({"=", "=", "$1 <> 0"}, {value}, type, kCast);
  if (!is_text(value.type) || !writer.is_from(kFromHive)) return writer.decline();
  // Every string but the empty one is true, `false` too.
  return writer.is_from(kHive2) ? writer.write({"$1 <> ''", "$1 <> ''", "$1 <> ''"}, {value}, type)
                                : writer.decline_for_version();
}

Sql to_number(Writer& writer, const Sql& value, const Type& type) {
  if (is_text(value.type)) return text_to_number(writer, value, type);
  if (value.type.kind() == Kind::kBoolean) {
    if (is_decimal(type) && whole_digits(type) == 0) return writer.decline();
    return writer.write({"=", "=", "CAST(CASE WHEN $1 THEN 1 WHEN NOT $1 THEN 0 END AS $T)"}, {value}, type, kCast);
  }
  if (value.type.kind() == Kind::kTimestamp) return timestamp_to_number(writer, value, type);
  if (!is_numeric(value.type)) return writer.decline();
  if (is_integral(type)) return number_to_integer(writer, value, type);
  return is_decimal(type) ? number_to_decimal(writer, value, type) : writer.write(kSameCast, {value}, type, kCast);
}

/// Only NULLs, and numbers that widen, are converted inside an array, a map or a struct.
bool widens_inside(const Type& from, const Type& to) {
  if (is_void(from) || is_alike(from, to)) return true;
  if (!is_nested(from)) return is_lossless({.type = from}, to);
  return from.kind() == to.kind() &&
         std::ranges::equal(from.children(), to.children(), widens_inside, &Field::type, &Field::type);
}

Sql change_type(Writer& writer, const Sql& value, const Type& type, bool is_explicit) {
  if (value.is_declined || (!value.type.known() && writer.has_declined())) return {.text = "NULL", .is_declined = true};
  const About about(
      writer, absl::StrCat(is_explicit ? "a cast" : "an implicit cast", " from ", value.type.str(), " to ", type.str()),
      writer.subject.span, is_explicit || writer.to_spark());
  if (!value.type.known() || !type.known())
    return writer.decline("the engines convert by type; give a source that has the table's columns");
  if (is_void(value.type)) return writer.plain_cast(value.has_aggregate ? value : Sql{"NULL"}, type);
  if (is_text(type)) return is_explicit ? to_bounded_text(writer, value, type) : to_text(writer, value, false);
  if (value.type.kind() == Kind::kChar) return change_type(writer, to_text(writer, value, false), type, is_explicit);
  if (is_numeric(type)) return to_number(writer, value, type);
  if (is_datetime(type)) return to_datetime(writer, value, type);
  if (type.kind() == Kind::kBoolean) return to_boolean(writer, value, type);
  if (type.kind() == Kind::kBinary && is_text(value.type))
    return writer.write({"=", "~to_utf8($1)", "="}, {value}, type, kCast);
  return is_nested(type) && widens_inside(value.type, type) ? writer.plain_cast(value, type) : writer.decline();
}

}  // namespace

bool is_alike(const Type& a, const Type& b) {
  const auto is_varying = [](const Type& type) {
    return type.kind() == Kind::kString || type.kind() == Kind::kVarchar;
  };
  if (!is_nested(a)) return a == b || (is_varying(a) && is_varying(b));
  return a.kind() == b.kind() && std::ranges::equal(a.children(), b.children(), is_alike, &Field::type, &Field::type);
}

Sql wrapped(Writer& writer, const Sql& value, const Type& type) {
  const std::int64_t half = std::int64_t{1} << (bits_of(type) - 1);
  return writer.write({"?CAST((($1 & $2) ^ $3) - $3 AS $T)", "CAST(bitwise_xor(bitwise_and($1, $2), $3) - $3 AS $T)",
                       "CAST(MOD(MOD($1, $4) + $4 + $3, $4) - $3 AS $T)"},
                      {value, Writer::number((2 * half) - 1), Writer::number(half), Writer::number(2 * half)}, type);
}

Sql cast(Writer& writer, const Sql& value, const Type& type) {
  return value.type == type && type.known() ? value : change_type(writer, value, type, true);
}

Sql convert(Writer& writer, const Sql& value, const Type& type) {
  if (is_alike(value.type, type) || is_void(type)) return value;
  const std::size_t before = writer.differences_met();
  Sql result = change_type(writer, value, type, false);
  // The cast is the target's own, but the target might not make it unasked.
  const bool is_midnight = value.type.kind() == Kind::kDate && type.kind() == Kind::kTimestamp;
  const bool is_usual = is_void(value.type) || is_midnight || (is_lossless(value, type) && !is_decimal(type));
  if (writer.differences_met() == before && !is_usual) {
    writer.differs(Difference::Kind::kSpelling,
                   absl::StrCat("an implicit cast from ", value.type.str(), " to ", type.str()), writer.subject.span);
  }
  return result;
}

Sql widen(Writer& writer, const Sql& value, const Type& type) {
  // Calcite compares a decimal with a double as it sees fit.
  const bool is_exact = !writer.to_standard() || !is_floating(type) || is_integral(value.type);
  return is_lossless(value, type) && is_exact ? value : convert(writer, value, type);
}

void unify(Writer& writer, std::span<Sql> values, const Type& type) {
  const auto is_kept = [&](const Sql& value) {
    return is_lossless(value, type) && !is_decimal(type) && !writer.to_standard();
  };
  const auto is_null = [&](const Sql& value) {
    return is_void(value.type) && value.constant != nullptr && !writer.to_standard();
  };
  const bool has_type = std::ranges::any_of(
      values, [&](const Sql& value) { return is_alike(value.type, type) || (!is_kept(value) && !is_null(value)); });
  for (Sql& value : values) {
    if (!has_type || (!is_kept(value) && !is_null(value))) value = convert(writer, value, type);
  }
}

Type comparison_type(Writer& writer, const Sql& a, const Sql& b) {
  const Type& x = a.type;
  const Type& y = b.type;
  if (is_nested(x) || is_nested(y) || !x.known() || !y.known()) return {};
  if (is_void(x) || is_void(y)) return is_void(x) ? y : x;
  if (is_text(x) && is_text(y)) return kText;
  if (x == y || (is_datetime(x) && is_datetime(y))) return common_type(x, y, writer.source());
  if (is_numeric(x) && is_numeric(y)) {
    Type both = common_type(x, y, writer.source());
    // Every engine compares exact numbers exactly.
    return is_decimal(both) ? (is_decimal(x) ? x : y) : both;
  }
  if (is_text(y)) return comparison_type(writer, b, a);
  if (is_text(x) && is_datetime(y) && writer.is_from(kHiveOrSpark)) return y;
  if (!writer.is_from(kFromHive)) return {};
  if (is_text(x) && is_decimal(y) && !writer.is_from(kHive2)) return {};
  const auto is_number = [](const Type& type) { return is_numeric(type) || is_text(type); };
  const bool is_timestamp_and_number =
      (x.kind() == Kind::kTimestamp && is_numeric(y)) || (y.kind() == Kind::kTimestamp && is_numeric(x));
  const bool is_boolean_and_number =
      (x.kind() == Kind::kBoolean && is_numeric(y)) || (y.kind() == Kind::kBoolean && is_numeric(x));
  return (is_number(x) && is_number(y)) ||
                 ((is_timestamp_and_number || is_boolean_and_number) && writer.is_from(kHive2))
             ? Type(Kind::kDouble)
             : Type();
}

}  // namespace viewshed::resolver::translation
