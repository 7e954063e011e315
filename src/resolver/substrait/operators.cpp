#include "resolver/translation/operators.h"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "resolver/substrait/rules.h"
#include "resolver/typing/decimal.h"

namespace viewshed::resolver::substrait {
namespace {

using ast::BinaryOp;
using OperationKind = ast::Operation::Kind;

Value number_as_written(Builder& builder, std::string_view written, const Type& type) {
  std::string digits(written.substr(0, written.find_last_of("0123456789.") + 1));
  if (digits.starts_with('+')) digits.erase(0, 1);
  std::int64_t whole = 0;
  if (is_integral(type) && absl::SimpleAtoi(digits, &whole)) return builder.number(whole, type);
  if (!is_floating(type) && (!is_decimal(type) || digits.find_first_of("eE") != std::string::npos))
    builder.decline(absl::StrCat("the number ", written));
  return builder.number(digits, type);
}

std::string_view arithmetic_name(BinaryOp op) {
  switch (op) {
    case BinaryOp::kAdd: return "add";
    case BinaryOp::kSubtract: return "subtract";
    case BinaryOp::kMultiply: return "multiply";
    case BinaryOp::kDivide:
    case BinaryOp::kIntegerDivide: return "divide";
    case BinaryOp::kModulo: return "modulus";
    case BinaryOp::kBitAnd: return "bitwise_and";
    case BinaryOp::kBitOr: return "bitwise_or";
    case BinaryOp::kBitXor: return "bitwise_xor";
    default: return {};
  }
}

/// Hive, and Spark outside its ANSI mode, give NULL for a divisor of zero.
Value nonzero(Builder& builder, const Value& divisor) {
  double value = 0;
  if (divisor.literal && absl::SimpleAtod(*divisor.literal, &value) && value != 0) return divisor;
  const Value zero = builder.number(0, divisor.type);
  // Some engines tell -0 from 0, and the sum of the two is 0.
  return builder.call({"comparison", "nullif:any_any"},
                      {is_floating(divisor.type) ? calculate(builder, "add", {divisor, zero}) : divisor, zero},
                      divisor.type);
}

/// An integer literal has only the digits that it needs.
Value decimal_of(Builder& builder, const Value& number) {
  const std::optional<std::int64_t> whole = number.integer();
  if (!whole) return convert(builder, number, as_decimal(number.type, Dialect::kHive));
  return builder.number(*whole,
                        bounded_decimal(static_cast<int>(absl::StrCat(*whole).size()) - (*whole < 0 ? 1 : 0), 0));
}

Value decimal_result(Builder& builder, BinaryOp op, const Value& left, const Value& right, const Type& type) {
  const Value a = decimal_of(builder, left);
  const Value b = decimal_of(builder, right);
  if (op == BinaryOp::kDivide) return quotient(builder, a, b, type);
  // Substrait derives the digits of these as Hive does.
  const Type derived = decimal_arithmetic(op, a.type, b.type, Dialect::kHive);
  Value result = builder.call({"arithmetic_decimal", arithmetic_name(op)},
                              {a, op == BinaryOp::kModulo ? nonzero(builder, b) : b}, derived);
  if (derived == type && type.precision() < kMaxPrecision) return result;
  // An engine may keep more digits than it is asked for.
  const int exact =
      op == BinaryOp::kMultiply ? a.type.scale() + b.type.scale() : std::max(a.type.scale(), b.type.scale());
  if (exact > kMaxPrecision) builder.decline("a product with more than 38 digits after the point");
  return builder.plain_cast(result, type, Builder::OnFailure::kNull);
}

Value arithmetic(Builder& builder, BinaryOp op, const Value& left, const Value& right) {
  const Type type = binary_type(op, {left.type, left.written}, {right.type, right.written}, builder.source());
  const std::string what = absl::StrCat("the operator ", translation::symbol_of(op));
  const bool takes_integers = op >= BinaryOp::kIntegerDivide;
  const auto is_taken = [&](const Value& value) {
    if (takes_integers) return is_integral(value.type);
    return is_numeric(value.type) || is_void(value.type) || (is_text(value.type) && !builder.is_from(kStrictSpark));
  };
  if (!is_numeric(type) || !is_taken(left) || !is_taken(right) || arithmetic_name(op).empty() ||
      (op == BinaryOp::kModulo && is_floating(type))) {
    builder.decline_for(what, Values{left, right});
  }
  if (is_void(left.type) || is_void(right.type)) return builder.null(type);
  if (is_decimal(type)) return decimal_result(builder, op, left, right, type);
  const Value a = convert(builder, left, type);
  const Value b = convert(builder, right, type);
  const bool divides = op == BinaryOp::kDivide || op == BinaryOp::kModulo || op == BinaryOp::kIntegerDivide;
  return calculate(builder, arithmetic_name(op), {a, divides ? nonzero(builder, b) : b});
}

Value negative(Builder& builder, const Value& number) {
  if (number.literal && !number.literal->starts_with('-') && number.integer() != 0)
    return builder.number("-" + *number.literal, number.type);
  if (!is_decimal(number.type)) return calculate(builder, "negate", {number});
  return builder.call({"arithmetic_decimal", "negate"}, {number}, number.type);
}

Value like(Builder& builder, const Values& operands) {
  const Type text(Kind::kString);
  const Value pattern = convert(builder, operands[1], text);
  if (operands.size() > 2 || absl::StrContains(pattern.text().value_or("\\"), '\\'))
    builder.decline("LIKE with an escape, or with a pattern that is no constant", "its patterns have no escapes");
  return builder.call({"string", "like"}, {convert(builder, operands[0], text), pattern}, Type(Kind::kBoolean));
}

std::string_view name_of_declined(OperationKind kind) {
  switch (kind) {
    case OperationKind::kIlike: return "ILIKE";
    case OperationKind::kRlike: return "RLIKE";
    case OperationKind::kLikeAny: return "LIKE ANY";
    case OperationKind::kLikeAll: return "LIKE ALL";
    case OperationKind::kSubscript: return "a subscript";
    case OperationKind::kJsonPath: return "a JSON path";
    case OperationKind::kCollate: return "COLLATE";
    case OperationKind::kAtTimeZone: return "AT TIME ZONE";
    case OperationKind::kRow: return "a row in parentheses";
    case OperationKind::kArray: return "ARRAY[…]";
    default: return "a sign";
  }
}

}  // namespace

Value constant(Builder& builder, const tree::Expr& expr) {
  const ast::Literal& literal = *expr.as<tree::Expr::Constant>()->literal;
  switch (literal.kind) {
    case ast::Literal::Kind::kNull: return builder.null(expr.type);
    case ast::Literal::Kind::kBoolean: return Builder::boolean(absl::EqualsIgnoreCase(literal.value, "true"));
    case ast::Literal::Kind::kNumber: return number_as_written(builder, literal.value, expr.type);
    case ast::Literal::Kind::kString: return builder.string(literal.value);
    case ast::Literal::Kind::kTyped:
      if (!is_datetime(expr.type)) break;
      if (std::optional<Value> moment = text_to_datetime(builder, builder.string(literal.value), expr.type))
        return *std::move(moment);
      break;
    case ast::Literal::Kind::kBinary: break;
  }
  builder.decline("this literal of type " + expr.type.str());
}

Value condition(Builder& builder, const Value& value) {
  if (value.type.kind() != Kind::kBoolean && !is_void(value.type)) builder.decline_for("a condition", {&value, 1});
  return convert(builder, value, Type(Kind::kBoolean));
}

Value calculate(Builder& builder, std::string_view name, const Values& operands) {
  Function function{"arithmetic", name};
  if (name == "modulus") {
    function.option = "division_type";
    function.choice = "TRUNCATE";
  } else if (is_integral(operands[0].type) && !name.starts_with("bitwise")) {
    function.option = "overflow";
    function.choice = builder.is_from(kStrictSpark) ? "ERROR" : "SILENT";
  }
  return builder.call(function, operands, operands[0].type);
}

/// Substrait does not say how a quotient is rounded. So it is asked for with one digit more, and rounded here.
Value quotient(Builder& builder, const Value& dividend, const Value& divisor, const Type& type) {
  const int places = std::max(type.scale() + 1, dividend.type.scale());
  if (places >= kMaxPrecision) builder.decline("a quotient with so many digits after the point");
  const Value longer = builder.plain_cast(dividend, bounded_decimal(whole_digits(dividend.type) + places, places));
  const Value exact = builder.call({"arithmetic_decimal", "divide"}, {longer, nonzero(builder, divisor)},
                                   bounded_decimal(whole_digits(type) + places, places));
  return builder.plain_cast(rounded(builder, exact, type.scale()), type, Builder::OnFailure::kNull);
}

Value add_days(Builder& builder, const Value& date, std::int64_t days) {
  constexpr std::int64_t kMostDays = 3'650'000;
  if (days > kMostDays || days < -kMostDays) builder.decline("an interval of more than 10,000 years");
  absl::CivilDay day;
  if (date.literal && absl::ParseCivilTime(*date.literal, &day)) return Builder::date(day + days);
  const Value interval{
      absl::StrCat(R"({"literal":{"intervalDayToSecond":{"days":)", days, R"(,"precision":6},"nullable":true}})")};
  return builder.plain_cast(builder.call({"datetime", "add:date_iday"}, {date, interval}, Type(Kind::kTimestampNtz)),
                            date.type);
}

Value binary(Builder& builder, BinaryOp op, const Value& left, const Value& right) {
  if (op == BinaryOp::kOr || op == BinaryOp::kAnd)
    return builder.connect(op == BinaryOp::kOr ? "or" : "and", {condition(builder, left), condition(builder, right)});
  if (op <= BinaryOp::kGreaterEqual) return comparison(builder, op, left, right);
  if (op != BinaryOp::kConcat) return arithmetic(builder, op, left, right);
  return scalar_call(builder, "concat", {left, right}, binary_type(op, {left.type}, {right.type}, builder.source()));
}

Value operation(Builder& builder, const tree::Expr::Operation& written, Values operands, const Type& type) {
  const bool negated = written.negated;
  switch (written.kind) {
    case OperationKind::kNot: return builder.negated_if(true, condition(builder, operands[0]));
    case OperationKind::kNegate:
    case OperationKind::kPlus: {
      if (!is_numeric(type) || (is_text(operands[0].type) && !builder.is_from(kFromHive))) break;
      const Value number = convert(builder, operands[0], type);
      return written.kind == OperationKind::kPlus ? number : negative(builder, number);
    }
    case OperationKind::kBitNot:
      if (!is_integral(operands[0].type)) break;
      return calculate(builder, "bitwise_xor", {operands[0], builder.number(-1, operands[0].type)});
    case OperationKind::kIsNull:
    case OperationKind::kIsUnknown: return builder.is_null(operands[0], negated);
    case OperationKind::kIsTrue:
    case OperationKind::kIsFalse:
      return builder.compare(negated ? "is_distinct_from" : "is_not_distinct_from", condition(builder, operands[0]),
                             Builder::boolean(written.kind == OperationKind::kIsTrue));
    case OperationKind::kIsDistinctFrom:
      return builder.negated_if(!negated, comparison(builder, BinaryOp::kNullSafeEqual, operands[0], operands[1]));
    case OperationKind::kBetween: return builder.negated_if(negated, between(builder, operands));
    case OperationKind::kIn: return builder.negated_if(negated, in_list(builder, std::move(operands)));
    case OperationKind::kLike: return builder.negated_if(negated, like(builder, operands));
    default: builder.decline(name_of_declined(written.kind));
  }
  builder.decline_for(name_of_declined(written.kind), operands);
}

}  // namespace viewshed::resolver::substrait
