// Scalar functions of Hive and Spark.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "resolver/substrait/rules.h"
#include "resolver/typing/decimal.h"

namespace viewshed::resolver::substrait {
namespace {

/// One call, whose arguments have been converted as its rule says.
struct Call {
  Builder& builder;
  /// The standard function that the rule names.
  std::string_view standard;
  Values arguments;
  Type type;

  [[nodiscard]] Value real(std::string_view digits) const { return builder.number(digits, Type(Kind::kDouble)); }
  [[nodiscard]] Value on_text(std::string_view name, const Values& values) const {
    return builder.call({"string", name}, values, type);
  }
};

struct ScalarRule {
  Engines from = 0;
  /// In lower case, with a space between.
  std::string_view names;
  /// A letter for each argument. A final `+` repeats the one before it.
  ///
  /// Taken as they are: `.` anything, `l` an integer, `i` one of up to 32 bits, `m` a decimal, `D` a date
  /// Converted as the source does it: `s` to a string, `d` to a double, `b` to a boolean, `=` to the type of the
  /// result, `n` a number to that type Constants: `k` an integer of up to 32 bits, `z` one that is not below zero, `C`
  /// a string that is not empty
  std::string_view arguments;
  Value (*write)(const Call&) = nullptr;
  /// If empty, the function's own name.
  std::string_view standard;
};

Value write_first(const Call& call) { return call.arguments[0]; }
Value write_cast(const Call& call) { return cast(call.builder, call.arguments[0], call.type); }
Value write_if(const Call& call) { return call.builder.choose(call.arguments); }
Value write_constant(const Call& call) { return call.real(call.standard); }
Value write_math(const Call& call) { return calculate(call.builder, call.standard, call.arguments); }
Value write_text(const Call& call) { return call.on_text(call.standard, call.arguments); }
Value write_trim(const Call& call) {
  return call.on_text(call.standard, {call.arguments[0], call.builder.string(" ")});
}

Value write_coalesce(const Call& call) {
  return call.builder.call({"comparison", "coalesce:any"}, call.arguments, call.type);
}

Value write_nullif(const Call& call) {
  const Value& value = call.arguments[0];
  return call.builder.choose(
      {comparison(call.builder, ast::BinaryOp::kEqual, {value.json, value.type, value.literal}, call.arguments[1]),
       call.builder.null(value.type), value});
}

template <ast::Operation::Kind kKind, bool kNegated = false>
Value write_operation(const Call& call) {
  return operation(call.builder, {kKind, kNegated}, call.arguments, call.type);
}

Value write_modulus(const Call& call) {
  return binary(call.builder, ast::BinaryOp::kModulo, call.arguments[0], call.arguments[1]);
}

/// Some engines skip NULL in these, and in `concat`.
Value write_extreme(const Call& call) {
  return call.builder.unless_null(call.arguments,
                                  call.builder.call({"comparison", call.standard}, call.arguments, call.type));
}

Value write_concat(const Call& call) {
  if (!is_text(call.type)) call.builder.decline_for("the function concat", call.arguments);
  return call.builder.unless_null(call.arguments, call.on_text("concat:str", call.arguments));
}

Value write_abs(const Call& call) {
  if (!is_numeric(call.type)) call.builder.decline_for("the function abs", call.arguments);
  return is_decimal(call.type) ? call.builder.call({"arithmetic_decimal", "abs"}, call.arguments, call.type)
                               : write_math(call);
}

/// Outside their domain these give NaN, as in Java.
Value write_partial(const Call& call) {
  return call.builder.call({"arithmetic", call.standard, "on_domain_error", "NAN"}, call.arguments, call.type);
}

/// Some engines fail on a negative power of zero.
Value write_power(const Call& call) {
  Builder& builder = call.builder;
  const Value zero = call.real("0");
  const Value is_pole = builder.connect(
      "and", {builder.compare("equal", call.arguments[0], zero), builder.compare("lt", call.arguments[1], zero)});
  return builder.choose({is_pole, call.real("Infinity"), write_math(call)});
}

Value write_root(const Call& call) {
  Builder& builder = call.builder;
  const Value outside = builder.is_from(kFromHive) ? builder.null(call.type) : call.real("NaN");
  return builder.choose({builder.compare("lt", call.arguments[0], call.real("0")), outside, write_math(call)});
}

Value write_logarithm(const Call& call) {
  return call.builder.choose({call.builder.compare("gt", call.arguments[0], call.real("0")),
                              call.builder.call({"logarithmic", call.standard}, call.arguments, call.type)});
}

Value write_whole(const Call& call) {
  Value number = call.arguments[0];
  const bool is_exact = is_decimal(number.type);
  // Some engines give the result the digits of the argument.
  if (is_exact)
    number = convert(call.builder, number, bounded_decimal(number.type.precision() + 1, number.type.scale()));
  const Type whole = is_exact ? bounded_decimal(whole_digits(number.type) + 1, 0) : number.type;
  const Value result = call.builder.call({is_exact ? "rounding_decimal" : "rounding", call.standard}, {number}, whole);
  return is_exact ? call.builder.plain_cast(result, call.type) : cast(call.builder, result, call.type);
}

int places_of(const Call& call) {
  const std::int64_t places = call.arguments.size() > 1 ? call.arguments[1].integer().value_or(0) : 0;
  if (std::abs(places) > kMaxPrecision) call.builder.decline("the function round to so many places");
  return static_cast<int>(places);
}

Value write_exact_round(const Call& call) {
  return call.builder.plain_cast(rounded(call.builder, call.arguments[0], places_of(call)), call.type,
                                 Builder::OnFailure::kNull);
}

/// The source rounds the digits that a double is printed with, so 1.005 goes up, though its binary value is less. That
/// is so for whatever is no less than the double nearest to the half.
Value write_real_round(const Call& call) {
  constexpr int kMostPlaces = 15;
  Builder& builder = call.builder;
  const int places = places_of(call);
  if (places > kMostPlaces || call.type.kind() != Kind::kDouble)
    builder.decline_for("the function round", call.arguments);
  const auto apply = [&](std::string_view name, const Values& operands) { return calculate(builder, name, operands); };
  const Value& number = call.arguments[0];
  const Value unit = call.real(absl::StrCat("1E", places));
  const Value size = apply("abs", {number});
  const Value below = builder.call({"rounding", "floor"}, {apply("multiply", {size, unit})}, call.type);
  const Value half = apply("divide", {apply("add", {below, call.real("0.5")}), unit});
  const Value step = builder.choose({builder.compare("gte", size, half), call.real("1"), call.real("0")});
  const Value sign = builder.choose({builder.compare("lt", number, call.real("0")), call.real("-1"), call.real("1")});
  // From 2^52 on, a double has no fraction.
  return builder.choose({builder.compare("lt", below, call.real("4503599627370496")),
                         apply("multiply", {sign, apply("divide", {apply("add", {below, step}), unit})}), number});
}

Value write_count_of(const Call& call) {
  return call.builder.plain_cast(call.builder.call({"string", call.standard}, call.arguments, Type(Kind::kBigInt)),
                                 call.type);
}

Value write_locate(const Call& call) {
  return write_count_of({call.builder, call.standard, {call.arguments[1], call.arguments[0]}, call.type});
}

/// The source counts from 1, and takes 0 for 1.
Value write_substring(const Call& call) {
  Values arguments = {call.arguments[0],
                      call.builder.number(std::max<std::int64_t>(call.arguments[1].integer().value_or(1), 1))};
  if (call.arguments.size() > 2) arguments.push_back(convert(call.builder, call.arguments[2], Type(Kind::kInt)));
  return call.on_text("substring", arguments);
}

/// A count below zero gives the empty string.
Value write_repeat(const Call& call) {
  Builder& builder = call.builder;
  const Value count = convert(builder, call.arguments.back(), Type(Kind::kBigInt));
  const Value zero = builder.number(0, count.type);
  return call.on_text("repeat", {call.arguments.size() > 1 ? call.arguments[0] : builder.string(" "),
                                 builder.choose({builder.compare("lt", count, zero), zero, count})});
}

template <int kSign>
Value write_days_later(const Call& call) {
  return add_days(call.builder, call.arguments[0], kSign * call.arguments[1].integer().value_or(0));
}

constexpr Engines kBoth = translation::kHiveOrSpark;
using enum ast::Operation::Kind;

constexpr ScalarRule kScalarRules[] = {
    {kBoth, "coalesce", "=", write_first},
    {kBoth, "coalesce nvl ifnull", "==+", write_coalesce},
    {kBoth, "if", "b==", write_if},
    {kBoth, "nullif", "..", write_nullif},
    {kBoth, "isnull", ".", write_operation<kIsNull>},
    {kBoth, "isnotnull", ".", write_operation<kIsNull, true>},
    {kBoth, "boolean tinyint smallint int bigint float double string date timestamp", ".", write_cast},
    {kFromHive, "greatest", "nn+", write_extreme, "greatest:any"},
    {kFromHive, "least", "nn+", write_extreme, "least:any"},

    {kBoth, "negative", ".", write_operation<kNegate>},
    {kBoth, "positive", ".", write_operation<kPlus>},
    {kBoth, "mod", "..", write_modulus},
    {kBoth, "abs", "=", write_abs},
    {kBoth, "atan cos degrees exp radians sin tan", "d", write_math},
    {kBoth, "acos asin", "d", write_partial},
    {kBoth, "pow power", "dd", write_power, "power"},
    {kBoth, "sqrt", "d", write_root},
    {kBoth, "ln log", "d", write_logarithm, "ln"},
    {kBoth, "log10 log2", "d", write_logarithm},
    {kBoth, "pi", "", write_constant, "3.141592653589793"},
    {kBoth, "e", "", write_constant, "2.718281828459045"},
    {kBoth, "ceil ceiling floor round", "l", write_cast},
    {kBoth, "ceil ceiling", "m", write_whole, "ceil"},
    {kBoth, "ceil ceiling", "d", write_whole, "ceil"},
    {kBoth, "floor", "m", write_whole},
    {kBoth, "floor", "d", write_whole},
    {kBoth, "round", "lz", write_cast},
    {kBoth, "round", "m", write_exact_round},
    {kBoth, "round", "mk", write_exact_round},
    {kBoth, "round", "d", write_real_round},
    {kBoth, "round", "dz", write_real_round},

    {kBoth, "concat", "s+", write_concat},
    {kBoth, "lower lcase", "s", write_text, "lower"},
    {kBoth, "upper ucase", "s", write_text, "upper"},
    {kBoth, "reverse", "s", write_text},
    {kBoth, "replace", "sCs", write_text},
    {kBoth, "trim ltrim rtrim", "s", write_trim},
    {kBoth, "length char_length character_length", "s", write_count_of, "char_length"},
    {kBoth, "instr", "ss", write_count_of, "strpos"},
    {kBoth, "locate", "ss", write_locate, "strpos"},
    {kBoth, "substr substring", "sz", write_substring},
    {kBoth, "substr substring", "szz", write_substring},
    {kBoth, "repeat", "si", write_repeat},
    {kBoth, "space", "i", write_repeat},
    {kBoth, "like", "ss", write_operation<kLike>},

    {kBoth, "date_add", "Dk", write_days_later<1>},
    {kBoth, "date_sub", "Dk", write_days_later<-1>},
};

bool takes(char letter, const Value& value) {
  const bool is_small = is_integral(value.type) && value.type.kind() <= Kind::kInt;
  switch (letter) {
    case 'l': return is_integral(value.type);
    case 'i': return is_small;
    case 'm': return is_decimal(value.type);
    case 'n': return is_numeric(value.type) || is_void(value.type);
    case 'D': return value.type.kind() == Kind::kDate;
    case 'd': return is_numeric(value.type) || is_text(value.type) || is_void(value.type);
    case 'b': return value.type.kind() == Kind::kBoolean || is_void(value.type);
    case 'k': return is_small && value.integer();
    case 'z': return is_small && value.integer().value_or(-1) >= 0;
    case 'C': return !value.text().value_or("").empty();
    default: return true;
  }
}

/// A letter for each argument. Nothing if the rule does not take them.
std::optional<std::string> letters_for(const ScalarRule& rule, const Values& arguments) {
  std::string letters(rule.arguments);
  if (letters.ends_with('+')) {
    letters.pop_back();
    letters.resize(std::max(letters.size(), arguments.size()), letters.back());
  }
  return std::ranges::equal(letters, arguments, takes) ? std::optional(letters) : std::nullopt;
}

bool is_for(const ScalarRule& rule, std::string_view name) {
  const std::vector<std::string_view> names = absl::StrSplit(rule.names, ' ');
  return std::ranges::find(names, name) != names.end();
}

}  // namespace

bool has_scalar_rule(std::string_view name) {
  return std::ranges::any_of(kScalarRules, [name](const ScalarRule& rule) { return is_for(rule, name); });
}

Value scalar_call(Builder& builder, std::string_view name, Values arguments, const Type& type) {
  for (const ScalarRule& rule : kScalarRules) {
    if (!is_for(rule, name) || !builder.is_from(rule.from)) continue;
    const std::optional<std::string> letters = letters_for(rule, arguments);
    if (!letters || !type.known()) continue;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const char letter = (*letters)[i];
      if (letter == '=' || letter == 'n') arguments[i] = convert(builder, arguments[i], type);
      if (letter == 's') arguments[i] = convert(builder, arguments[i], Type(Kind::kString));
      if (letter == 'd') arguments[i] = convert(builder, arguments[i], Type(Kind::kDouble));
      if (letter == 'b') arguments[i] = condition(builder, arguments[i]);
    }
    return convert(builder, rule.write({builder, rule.standard.empty() ? name : rule.standard, arguments, type}), type);
  }
  builder.decline_for(absl::StrCat("the function ", name), arguments);
}

}  // namespace viewshed::resolver::substrait
