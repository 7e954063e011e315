// The functions on numbers, and those that choose among values.

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>

#include "resolver/translation/arithmetic.h"
#include "resolver/translation/casts.h"
#include "resolver/translation/comparisons.h"
#include "resolver/translation/functions.h"
#include "resolver/translation/operators.h"
#include "resolver/typing/decimal.h"

namespace viewshed::resolver::translation {
namespace {

Sql write_cast_call(Writer& writer, Sqls& arguments, const Type& type) {
  if (!writer.to_spark()) writer.differs(Difference::Kind::kSpelling);
  return cast(writer, arguments[0], type);
}

template <ast::BinaryOp kOperator>
Sql write_as_operator(Writer& writer, Sqls& arguments, const Type& /*type*/) {
  return write_binary(writer, kOperator, arguments[0], arguments[1]);
}

template <ast::Operation::Kind kOperation, bool kNegated = false>
Sql write_as_operation(Writer& writer, Sqls& arguments, const Type& type) {
  if (!writer.to_spark()) writer.differs(Difference::Kind::kSpelling);
  return write_operation(writer, {kOperation, kNegated}, arguments, type);
}

Sql write_nullif(Writer& writer, Sqls& arguments, const Type& type) {
  Sqls compared = arguments;
  if (!make_comparable(writer, compared[0], compared[1])) return writer.decline_for(compared);
  if (compared[0].text == arguments[0].text)
    return writer.write(kSame, compared, type, writer.to_standard() ? "NULLIF($*)" : "nullif($*)");
  return writer.fill("CASE WHEN $1 = $2 THEN NULL ELSE $3 END", {compared[0], compared[1], arguments[0]}, type);
}

/// The result is a bigint, which stops at its ends.
template <bool kUpwards>
Sql write_whole(Writer& writer, Sqls& arguments, const Type& type) {
  const std::string name = kUpwards ? "CEIL" : "FLOOR";
  const Sql number = convert(writer, arguments[0], Type(Kind::kDouble));
  if (writer.to_spark()) return writer.fill(kUpwards ? "ceil($1)" : "floor($1)", {number}, type);
  return cast(writer, writer.fill(name + "($1)", {number}, number.type), type);
}

/// Hive and Spark round the digits that a double is printed with, so 1.005 goes up. Trino rounds its binary value.
template <bool kToEven>
Sql write_round(Writer& writer, Sqls& arguments, const Type& type) {
  constexpr std::int64_t kMostPlaces = 17;
  const std::int64_t places = arguments.size() > 1 ? *arguments[1].integer_value() : 0;
  if (!is_numeric(type) || std::abs(places) > kMaxPrecision) return writer.decline_for(arguments);
  const Sql number = is_decimal(type) ? arguments[0] : convert(writer, arguments[0], type);
  const Sqls both = {number, Writer::number(places)};
  if (is_integral(type) && places >= 0)
    return writer.write({"=", "~$1", "~$1"}, both, type, kToEven ? "bround($*)" : "round($*)");
  if (is_integral(type) && type.kind() < Kind::kInt)
    return writer.decline_for(arguments, "the result may not fit its type");
  if (writer.to_spark()) {
    const Sql rounded =
        writer.fill(kToEven ? "bround($*)" : "round($*)", std::span(both).first(arguments.size()), type);
    const std::array typed = {Operand{number.type},
                              arguments.size() > 1 ? Operand{both[1].type, arguments[1].constant->written} : Operand()};
    const Type natural =
        call_type(*find_builtin("round", Dialect::kSpark), std::span(typed).first(arguments.size()), {Dialect::kSpark});
    return natural == type ? rounded : writer.write({"~CAST($1 AS $T)"}, {rounded}, type);
  }
  const auto round_exact = [&](const Sql& exact) {
    if (!kToEven)
      return writer.fill(writer.to_trino() ? "round($1, $2)" : "ROUND($1, $2)", {exact, both[1]}, exact.type);
    // Half way between two results, half of the number is nearer to one.
    return writer.fill(
        "CASE WHEN 2 * abs($1 - round($1, $2)) = CAST($3 AS DECIMAL(30, 18)) THEN 2 * round($1 * 0.5, $2) ELSE "
        "round($1, $2) END",
        {exact, both[1], writer.string(absl::StrCat("1E", -places))}, exact.type);
  };
  if (kToEven && (writer.to_standard() || std::abs(places) > kMostPlaces / 2 || !is_decimal(type) ||
                  type.precision() > kMostPlaces)) {
    return writer.decline_for(arguments, "it has no rounding to the even digit");
  }
  if (!is_floating(type)) return writer.write({"-", "~CAST($1 AS $T)", "~CAST($1 AS $T)"}, {round_exact(number)}, type);
  if (places == 0 && writer.to_trino()) return writer.fill("round($1)", both, type);
  if (std::abs(places) > kMostPlaces) return writer.decline_for(arguments);
  if (writer.to_standard()) return type.kind() == Kind::kDouble ? round_exact(number) : writer.decline_for(arguments);
  return writer.write({"-", "coalesce(CAST(round(TRY_CAST(CAST($1 AS DOUBLE) AS DECIMAL(37, 18)), $2) AS $T), $1)"},
                      both, type);
}

/// Spark skips NULL, where Hive and Trino return it.
template <bool kGreatest>
Sql write_extreme(Writer& writer, Sqls& arguments, const Type& type) {
  if (!type.known() || type.kind() == Kind::kChar) return writer.decline_for(arguments);
  const bool converts_first = is_text(arguments[0].type) && !is_text(type);
  unify(writer, arguments, type);
  if (converts_first && !arguments[0].is_never_null)
    return writer.decline("Hive skips a first string that it cannot convert, but no later one");
  const std::string call = kGreatest ? "greatest($*)" : "least($*)";
  const bool skips_null = writer.is_from(kFromSpark);
  if (writer.to_standard()) {
    constexpr std::size_t kMostCompared = 6;
    if (arguments.size() > kMostCompared || skips_null) return writer.decline_for(arguments);
    std::string form = "CASE";
    for (std::size_t i = 1; i <= arguments.size(); ++i) {
      std::string tests;
      for (std::size_t other = 1; other <= arguments.size(); ++other) {
        if (other != i)
          absl::StrAppend(&tests, tests.empty() ? "$" : " AND $", i, kGreatest ? " >= $" : " <= $", other);
      }
      absl::StrAppend(&form, " WHEN ", tests, " THEN $", i);
    }
    return writer.fill(form + " END", arguments, type);
  }
  if (skips_null == writer.to_spark()) return writer.fill(call, arguments, type);
  if (skips_null) {
    return writer.write({"-", kGreatest ? "array_max(filter(ARRAY[$*], _e -> _e IS NOT NULL))"
                                        : "array_min(filter(ARRAY[$*], _e -> _e IS NOT NULL))"},
                        arguments, type);
  }
  Sqls tests;
  for (const Sql& argument : arguments) {
    if (!argument.is_never_null) tests.push_back(writer.fill("isnotnull($1)", {argument}, Type(Kind::kBoolean)));
  }
  const Sql extreme = writer.fill(call, arguments, type);
  return tests.empty() ? extreme : writer.write({"CASE WHEN $1 THEN $2 END"}, {joined(tests, " AND "), extreme}, type);
}

enum class Shift : std::uint8_t { kLeft, kRight, kRightUnsigned };

/// Java shifts by the low bits of the count.
template <Shift kShift>
Sql write_shift(Writer& writer, Sqls& arguments, const Type& type) {
  static constexpr std::array<Forms, 3> kForms = {{{"shiftleft($*)", "bitwise_left_shift($*)"},
                                                   {"shiftright($*)", "bitwise_right_shift_arithmetic($*)"},
                                                   {"shiftrightunsigned($*)", "bitwise_right_shift($*)"}}};
  if (writer.to_trino()) {
    const std::int64_t mask = type.kind() == Kind::kBigInt ? 63 : 31;
    const std::optional<std::int64_t> count = arguments[1].integer_value();
    arguments = {
        convert(writer, arguments[0], type),
        count ? Writer::number(*count & mask)
              : writer.fill("CAST(bitwise_and($1, $2) AS $T)", {arguments[1], Writer::number(mask)}, Type(Kind::kInt))};
    // Trino would give a negative int without its sign.
    if (kShift == Shift::kRightUnsigned && mask == 31)
      return writer.fill("CASE $2 WHEN 0 THEN $1 ELSE bitwise_right_shift($1, $2) END", arguments, type);
  }
  return writer.fill(writer.pick(kForms[static_cast<std::size_t>(kShift)]), arguments, type);
}

/// Hive reads digits up to the first that is none, into 64 bits without a sign.
Sql write_base_change(Writer& writer, Sqls& arguments, const Type& type) {
  if (writer.to_spark()) {
    const std::string constant = arguments[0].string_value().value_or(" ");
    const bool is_plain = !constant.empty() && constant[0] != ' ';
    return writer.write({is_plain ? "=" : "conv(regexp_replace($1, '^(?= |$)', '0'), $2, $3)"}, arguments, type,
                        "conv($*)");
  }
  if (arguments[1].integer_value() != 16 || arguments[2].integer_value() != 10)
    return writer.decline("only the change from base 16 to base 10 has a rule");
  const Sql value = writer.fill(
      "reduce(regexp_extract_all(regexp_extract($1, '^-?([0-9a-fA-F]*)', 1), '.'), CAST(0 AS $T), "
      "(_n, _c) -> CAST(least(_n * 16 + from_base(_c, 16), DECIMAL '18446744073709551615') AS $T), _n -> _n)",
      {arguments[0]}, bounded_decimal(20, 0));
  return writer.fill(
      "CAST(CASE WHEN $1 NOT LIKE '-%' THEN $2 WHEN $2 > 9223372036854775807 THEN DECIMAL '18446744073709551615' ELSE "
      "(DECIMAL '18446744073709551616' - $2) % DECIMAL '18446744073709551616' END AS $T)",
      {arguments[0], value}, type);
}

Sql write_grouped_digits(Writer& writer, Sqls& arguments, const Type& type) {
  if (writer.to_spark()) return writer.fill("format_number($*)", arguments, type);
  const std::int64_t places = *arguments[1].integer_value();
  if (is_floating(arguments[0].type) || arguments[0].type.scale() > places)
    return writer.decline("it rounds half up, where Hive rounds to the even digit");
  const Sql exact = convert(writer, arguments[0], as_decimal(arguments[0].type, Dialect::kHive));
  return writer.write({"-", "CASE WHEN $1 IS NOT NULL THEN format($2, $1) END"},
                      {exact, writer.string(absl::StrCat("%,.", places, "f"))}, type);
}

/// One argument's part of Hive's hash, before it is cut to 32 bits.
Sql hash_of(Writer& writer, const Sql& value) {
  const auto write = [&](const Forms& forms, const Sql& argument) {
    return writer.write(forms, {argument}, Type(Kind::kBigInt));
  };
  constexpr Forms kOfInteger{"coalesce(CAST($1 AS BIGINT), 0)", "coalesce(CAST($1 AS BIGINT), 0)"};
  constexpr Forms kOfLong{"coalesce(($1 ^ shiftrightunsigned($1, 32)) & 4294967295, 0)",
                          "coalesce(bitwise_and(bitwise_xor($1, bitwise_right_shift($1, 32)), 4294967295), 0)"};
  switch (value.type.kind()) {
    case Kind::kVoid:
    case Kind::kBoolean:
    case Kind::kTinyInt:
    case Kind::kSmallInt:
    case Kind::kInt: return write(kOfInteger, value);
    case Kind::kBigInt: return write(kOfLong, value);
    case Kind::kFloat:
      return write(
          {"-it cannot give the bits of a float", "coalesce(CAST(from_big_endian_32(to_ieee754_32($1)) AS BIGINT), 0)"},
          value);
    case Kind::kDouble:
      return write(kOfLong,
                   write({"-it cannot give the bits of a double", "from_big_endian_64(to_ieee754_64($1))"}, value));
    case Kind::kString:
      return write({"coalesce(aggregate(regexp_extract_all(hex($1), '..', 0), 0L, (_h, _c) -> (_h * 31 + "
                    "(CAST(conv(_c, 16, 10) AS INT) ^ 128) - 128) % 4294967296), 0)",
                    "coalesce(reduce(regexp_extract_all(to_hex(to_utf8($1)), '..'), BIGINT '0', (_h, _c) -> (_h * 31 + "
                    "bitwise_xor(from_base(_c, 16), 128) - 128) % 4294967296, _h -> _h), 0)"},
                   value);
    default: return writer.decline_for({&value, 1}, "each engine has its own algorithm");
  }
}

constexpr std::string_view kCastToResult = "~CAST($N($*) AS $T)";

constexpr Rule kNumberRules[] = {
    // Choices.
    {kAnyEngine, "coalesce", "==+", kSame},
    {kAnyEngine, "coalesce", "=", {"=", "~$1", "~$1"}},
    {kHiveOrSpark, "nvl ifnull", "==", {"=", "coalesce($*)", "COALESCE($*)"}},
    {kFromSpark,
     "nvl2",
     ".==",
     {"=", "CASE WHEN $1 IS NOT NULL THEN $2 ELSE $3 END", "CASE WHEN $1 IS NOT NULL THEN $2 ELSE $3 END"}},
    {kNotDrill, "if iff", "b==", {"=", "=", "CASE WHEN $1 THEN $2 ELSE $3 END"}},
    {kFromTrino, "if", "b=", {"CASE WHEN $1 THEN $2 END", "=", "CASE WHEN $1 THEN $2 END"}},
    {kAnyEngine, "nullif", "oo", kSame, write_nullif},
    {kHiveOrSpark, "isnull", ".", kSame, write_as_operation<ast::Operation::Kind::kIsNull>},
    {kHiveOrSpark, "isnotnull", ".", kSame, write_as_operation<ast::Operation::Kind::kIsNull, true>},
    {kNotDrill, "greatest", "oo+", kSame, write_extreme<true>},
    {kNotDrill, "least", "oo+", kSame, write_extreme<false>},
    {kNotDrill, "boolean tinyint smallint int bigint float double string binary date timestamp", "o", kSame,
     write_cast_call},

    // Operators that are written as calls.
    {kAnyEngine, "mod", "..", kSame, write_as_operator<ast::BinaryOp::kModulo>},
    {kHiveOrSpark, "negative", ".", kSame, write_as_operation<ast::Operation::Kind::kNegate>},
    {kHiveOrSpark, "positive", "n", kSame, write_as_operation<ast::Operation::Kind::kPlus>},
    {kHiveOrSpark, "like", "ss", kSame, write_as_operation<ast::Operation::Kind::kLike>},
    {kHiveOrSpark, "rlike regexp", "ss", kNotStandard, write_as_operation<ast::Operation::Kind::kRlike>},
    {kHiveOrSpark, "pmod", "ip", {"=", "CAST(($1 % $2 + $2) % $2 AS $T)", "CAST(MOD(MOD($1, $2) + $2, $2) AS $T)"}},
    {kFromHive,
     "pmod",
     "ll",
     {"CAST((CAST($1 AS BIGINT) % nullif($2, 0) + $2) % nullif($2, 0) AS $T)",
      "CAST((CAST($1 AS BIGINT) % nullif($2, 0) + $2) % nullif($2, 0) AS $T)"}},
    {kFromHive,
     "pmod",
     "fl",
     {"CAST(($1 % nullif($2, 0) + $2) % nullif($2, 0) AS $T)", "($1 % nullif($2, 0) + $2) % nullif($2, 0)"}},

    // Mathematics. Where a function is not defined, Hive gives NULL.
    {kAnyEngine, "abs", "=", kSame},
    {kAnyEngine, "atan cbrt cos degrees exp radians sin tan", "d", kSame},
    {kNotDrill, "acos asin", "d", kSame},
    {kFromSpark | kFromTrino, "sqrt", "d", kSame},
    {kFromHive,
     "sqrt",
     "d",
     {"sqrt(CASE WHEN $1 >= 0 THEN $1 END)", "sqrt(CASE WHEN $1 >= 0 THEN $1 END)",
      "SQRT(CASE WHEN $1 >= 0 THEN $1 END)"}},
    {kHiveOrSpark, "ln log10", "d", {"=", "$N(CASE WHEN $1 > 0 THEN $1 END)", "$N(CASE WHEN $1 > 0 THEN $1 END)"}},
    {kHiveOrSpark, "log", "d", {"=", "ln(CASE WHEN $1 > 0 THEN $1 END)", "LN(CASE WHEN $1 > 0 THEN $1 END)"}},
    {kHiveOrSpark,
     "log2",
     "d",
     {"=", "log2(CASE WHEN $1 > 0 THEN $1 END)", "LN(CASE WHEN $1 > 0 THEN $1 END) / LN(2E0)"}},
    {kFromHive,
     "log",
     "dd",
     {"CASE WHEN $1 > 1 THEN log($1, $2) END", "CASE WHEN $1 > 1 AND $2 > 0 THEN log($1, $2) END",
      "CASE WHEN $1 > 1 AND $2 > 0 THEN LN($2) / LN($1) END"}},
    {kFromTrino,
     "ln log10",
     "d",
     {"CASE WHEN $1 = 0 THEN double('-inf') WHEN $1 < 0 THEN double('nan') ELSE $N($1) END", "=",
      "-Calcite fails on a number that is not above zero"}},
    {kAnyEngine, "pow power", "dd", {"=", "=", "POWER($*)"}},
    {kFromSpark | kFromTrino, "atan2", "dd", kSame},
    {kAnyEngine, "pi", "", {"=", "=", "PI"}},
    {kAnyEngine, "e", "", {"=", "=", "EXP(1E0)"}},
    {kAnyEngine, "rand", "", kSame},
    {kFromHive | kFromTrino, "sign", "m", {kCastToResult, kCastToResult, kCastToResult}},
    {kHiveOrSpark, "sign", "d", kSame},
    {kHiveOrSpark,
     "factorial",
     "i",
     {"=",
      "CASE WHEN $1 BETWEEN 0 AND 20 THEN reduce(sequence(1, greatest($1, 1)), BIGINT '1', (_p, _n) -> _p * _n, _p -> "
      "_p) END"}},

    // Rounding.
    {kNotDrill, "ceil floor", "m", {kCastToResult, kCastToResult, kCastToResult}},
    {kNotDrill, "ceiling", "m", {kCastToResult, kCastToResult, "CAST(CEIL($1) AS $T)"}},
    {kHiveOrSpark, "ceil ceiling floor", "l", {"=", "~CAST($1 AS $T)", "~CAST($1 AS $T)"}},
    {kHiveOrSpark, "ceil ceiling", "d", kSame, write_whole<true>},
    {kHiveOrSpark, "floor", "d", kSame, write_whole<false>},
    {kFromTrino, "ceil floor", "n", {kCastToResult, "=", "="}},
    {kHiveOrSpark, "round", "o|k", kSame, write_round<false>},
    {kHiveOrSpark, "bround", "o|k", kNotStandard, write_round<true>},
    {kFromTrino, "round", "n", {kCastToResult, "=", "CAST(ROUND($1, 0) AS $T)"}},
    {kFromTrino, "round", "mz", {kCastToResult, "=", kCastToResult}},
    {kFromHive,
     "trunc",
     "m",
     {"CAST(CASE WHEN $1 < 0 THEN ceil($1) ELSE floor($1) END AS $T)", "CAST(truncate($1) AS $T)"}},
    {kFromHive,
     "trunc",
     "mk",
     {"CAST(CASE WHEN $1 < 0 THEN ceil($1, $2) ELSE floor($1, $2) END AS $T)", "CAST(truncate($1, $2) AS $T)"}},

    // Bits and bases.
    {kHiveOrSpark, "shiftleft", "li", kNotStandard, write_shift<Shift::kLeft>},
    {kHiveOrSpark, "shiftright", "li", kNotStandard, write_shift<Shift::kRight>},
    {kHiveOrSpark, "shiftrightunsigned", "li", kNotStandard, write_shift<Shift::kRightUnsigned>},
    {kHiveOrSpark,
     "bin",
     "l",
     {"=",
      "CASE WHEN $1 < 0 THEN '1' || lpad(to_base(bitwise_and($1, 9223372036854775807), 2), 63, '0') ELSE to_base($1, "
      "2) END"}},
    {kHiveOrSpark, "hex", "l", {"=", "regexp_replace(to_hex(to_big_endian_64($1)), '^0+(?=.)')"}},
    {kFromHive, "conv", "sii", kNotStandard, write_base_change},
    {kFromHive, "format_number", "nz", kNotStandard, write_grouped_digits},
    {kFromHive, "hash", "o+", kNotStandard, write_hash},
};

}  // namespace

std::span<const Rule> number_rules() { return kNumberRules; }

Sql write_hash(Writer& writer, Sqls& arguments, const Type& type) {
  Sql sum = hash_of(writer, arguments[0]);
  for (const Sql& argument : std::span(arguments).subspan(1)) {
    sum = writer.fill("($1 * 31 + $2) % 4294967296", {sum, hash_of(writer, argument)}, sum.type);
  }
  return wrapped(writer, sum, type);
}

}  // namespace viewshed::resolver::translation
