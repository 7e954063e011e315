#include "resolver/translation/arithmetic.h"

#include <absl/strings/str_cat.h>

#include "resolver/translation/casts.h"
#include "resolver/translation/operators.h"
#include "resolver/typing/decimal.h"

namespace viewshed::resolver::translation {
namespace {

using ast::BinaryOp;

Operand operand_of(const Sql& value) {
  return {value.type, value.constant != nullptr ? value.constant->written : nullptr};
}

Sql apply(BinaryOp op, Sql left, const Sql& right, Type type) {
  const bool is_sum = op == BinaryOp::kAdd || op == BinaryOp::kSubtract;
  return infix(std::move(left), symbol_of(op), right, is_sum ? Precedence::kSum : Precedence::kProduct,
               std::move(type));
}

bool may_be_zero(const Sql& value) {
  const auto* constant = value.constant != nullptr ? value.constant->as<tree::Expr::Constant>() : nullptr;
  if (constant == nullptr || !is_numeric(value.constant->type)) return true;
  const std::string_view digits = constant->literal->value;
  return digits.substr(0, digits.find_first_of("eE")).find_first_of("123456789") == std::string_view::npos;
}

/// Hive, and Spark outside its ANSI mode, give NULL for a divisor of zero.
Sql without_zero(Writer& writer, const Sql& divisor, bool is_possible) {
  if (!is_possible || !writer.is_from(kFromHive | kLenientSpark)) return divisor;
  return writer.write({"?nullif($1, 0)", "nullif($1, 0)", "NULLIF($1, 0)"}, {divisor}, divisor.type);
}

Sql divide(Writer& writer, BinaryOp op, Sql left, const Sql& right, const Type& type, bool by_zero) {
  const Sql divisor = without_zero(writer, right, by_zero);
  if (op == BinaryOp::kDivide || !writer.to_standard()) return apply(op, std::move(left), divisor, type);
  if (is_floating(type)) return writer.decline("the standard has no remainder of floating-point numbers");
  return writer.fill(right.type == type ? "MOD($1, $2)" : "CAST(MOD($1, $2) AS $T)", {left, divisor}, type);
}

/// The target has its own rules for the digits of a result.
Sql decimal_result(Writer& writer, BinaryOp op, Sql left, Sql right, const Type& type) {
  const bool by_zero = may_be_zero(right);
  const Syntax target = syntax_of(writer.language());
  if (op == BinaryOp::kDivide) {
    if (loses_digits_of_quotient(writer, type))
      return long_quotient(writer, left, without_zero(writer, right, by_zero), type);
    // Trino keeps only the digits that the dividend has. Spark keeps more of them for a bigint.
    const Type dividend = as_decimal(left.type, Dialect::kHive);
    if (!writer.to_spark() && dividend.scale() < type.scale()) {
      left = writer.write({"-", "CAST($1 AS $T)", "CAST($1 AS $T)"}, {left},
                          bounded_decimal(whole_digits(dividend) + type.scale(), type.scale()));
    }
    if (writer.to_spark() && !is_decimal(right.type) && right.constant == nullptr)
      right = convert(writer, right, as_decimal(right.type, writer.source().dialect));
    if (writer.is_from(kFromTrino) && writer.to_spark())
      return writer.decline("Spark keeps more digits of the quotient");
  }
  if (op == BinaryOp::kMultiply && !writer.to_spark() && left.type.scale() + right.type.scale() > kMaxPrecision) {
    return writer.decline("the product has more than 38 digits after the point");
  }
  const bool divides = op == BinaryOp::kDivide || op == BinaryOp::kModulo;
  const bool keeps_constant = !divides || !by_zero;
  const Type natural =
      binary_type(op, operand_of(left), keeps_constant ? operand_of(right) : Operand{right.type}, target);
  Sql result =
      divides ? divide(writer, op, std::move(left), right, type, by_zero) : apply(op, std::move(left), right, type);
  if (natural == type && !writer.to_standard()) return result;
  return writer.write({"~CAST($1 AS $T)", "~CAST($1 AS $T)", "~CAST($1 AS $T)"}, {result}, type);
}

Sql shift_date(Writer& writer, BinaryOp op, Sql left, Sql right, const Type& type) {
  if (op != BinaryOp::kAdd && op != BinaryOp::kSubtract) return writer.decline_for({{left, right}});
  if (op == BinaryOp::kAdd && is_datetime(right.type)) std::swap(left, right);
  const bool is_moved = is_datetime(left.type) && is_datetime(type) && left.type.kind() != Kind::kTimestampLocalZone;
  if (is_moved && is_integral(right.type) && writer.is_from(kFromSpark)) {
    return writer.fill(op == BinaryOp::kAdd ? "$1 + INTERVAL '1' DAY * $2" : "$1 - INTERVAL '1' DAY * $2",
                       {left, right}, type);
  }
  if (!is_moved || !is_interval(right.type))
    return writer.decline_for({{left, right}}, "the engines have other intervals");
  return apply(op, convert(writer, left, type), right, type);
}

Sql write_bits(Writer& writer, BinaryOp op, const Sql& left, const Sql& right, const Type& type) {
  const Sqls both = {left, right};
  if (!is_integral(left.type) || !is_integral(right.type)) return writer.decline_for(both);
  writer.subject.would_run = writer.to_spark();
  switch (op) {
    case BinaryOp::kBitAnd: return writer.write({"=", "CAST(bitwise_and($1, $2) AS $T)"}, both, type, "$1 & $2");
    case BinaryOp::kBitOr: return writer.write({"=", "CAST(bitwise_or($1, $2) AS $T)"}, both, type, "$1 | $2");
    // Hive applies it before `*`, and Spark after `+`.
    case BinaryOp::kBitXor: return writer.write({"~$1 ^ $2", "CAST(bitwise_xor($1, $2) AS $T)"}, both, type);
    case BinaryOp::kIntegerDivide:
      return writer.write({"=", "CAST($1 AS BIGINT) / $2", "CAST($1 AS BIGINT) / $2"},
                          {left, without_zero(writer, right, may_be_zero(right))}, type, "$1 DIV $2");
    default: return writer.decline();
  }
}

}  // namespace

bool loses_digits_of_quotient(const Writer& writer, const Type& quotient) {
  constexpr int kMostDigitsOfCalcite = 16;
  return writer.language() == Language::kAnsi && quotient.precision() > kMostDigitsOfCalcite;
}

Sql long_quotient(Writer& writer, const Sql& dividend, const Sql& divisor, const Type& type) {
  const Sql near = writer.fill("CAST($1 / $2 AS $T)", {dividend, divisor}, type);
  return writer.write({"-", "-", "CAST($3 + ($1 - $3 * $2) / $2 AS $T)"}, {dividend, divisor, near}, type);
}

Sql infix(Sql left, std::string_view symbol, const Sql& right, Precedence precedence, Type type) {
  // Comparisons do not chain.
  const bool chains = left.precedence == precedence && precedence != Precedence::kComparison;
  const auto tighter = static_cast<Precedence>(static_cast<int>(precedence) + 1);
  if (!chains && left.precedence < tighter) left.text = absl::StrCat("(", left.text, ")");
  absl::StrAppend(&left.text, " ", symbol, " ", right.operand(tighter));
  left.include(right);
  left.type = std::move(type);
  left.precedence = precedence;
  left.constant = nullptr;
  left.is_column = left.is_never_null = false;
  return left;
}

Sql write_arithmetic(Writer& writer, BinaryOp op, Sql left, Sql right) {
  const Type type = binary_type(op, operand_of(left), operand_of(right), writer.source());
  if (left.is_declined || right.is_declined) return writer.decline_for({{left, right}});
  if (op >= BinaryOp::kIntegerDivide) return write_bits(writer, op, left, right, type);
  if (is_datetime(left.type) || is_datetime(right.type))
    return shift_date(writer, op, std::move(left), std::move(right), type);
  const bool has_text = is_text(left.type) || is_text(right.type);
  if (!is_numeric(type) || (has_text && !writer.is_from(kFromHive | kLenientSpark)))
    return writer.decline_for({{left, right}});
  const bool by_zero = may_be_zero(right);
  const bool divides = op == BinaryOp::kDivide || op == BinaryOp::kModulo;
  if (is_void(left.type) || is_void(right.type)) {
    left = convert(writer, left, type);
    right = convert(writer, right, type);
  }
  if (is_decimal(type)) return decimal_result(writer, op, std::move(left), std::move(right), type);
  if (op == BinaryOp::kDivide && is_integral(type) && writer.to_spark())
    return writer.write({"CAST($1 DIV $2 AS $T)"}, {left, right}, type);
  if (type.kind() < Kind::kInt && !divides && writer.is_from(kFromHive | kLenientSpark)) {
    // These overflow at values that tables often hold.
    return wrapped(writer, apply(op, writer.plain_cast(left, Type(Kind::kInt)), right, Type(Kind::kInt)), type);
  }
  right = widen(writer, right, type);
  if (left.type != type) left = widen(writer, left, type);
  const bool is_double_anyway =
      writer.to_spark() && op == BinaryOp::kDivide && !is_decimal(left.type) && !is_decimal(right.type);
  if (left.type != type && right.type != type && !is_double_anyway) {
    left = writer.write({"CAST($1 AS $T)", "CAST($1 AS $T)", "CAST($1 AS $T)"}, {left}, type);
  }
  if (writer.to_spark() && op == BinaryOp::kDivide && type.kind() == Kind::kFloat)
    return writer.decline("Spark divides floats as doubles");
  return divides ? divide(writer, op, std::move(left), right, type, by_zero) : apply(op, std::move(left), right, type);
}

Sql write_sign(Writer& writer, ast::Operation::Kind kind, const Sql& value, const Type& type) {
  if (!is_numeric(type) || (is_text(value.type) && !writer.is_from(kFromHive))) return writer.decline_for({&value, 1});
  Sql number = convert(writer, value, type);
  if (kind == ast::Operation::Kind::kPlus) return number;
  if (kind == ast::Operation::Kind::kBitNot) {
    writer.subject.would_run = writer.to_spark();
    return writer.write({"=", "CAST(bitwise_not($1) AS $T)"}, {number}, type, "~$1");
  }
  if (type.kind() < Kind::kInt && writer.is_from(kFromHive | kLenientSpark)) {
    return wrapped(writer, writer.fill("-CAST($1 AS INTEGER)", {number}, Type(Kind::kInt)), type);
  }
  // Two minus signs would start a comment.
  return writer.fill(number.text.starts_with('-') ? "-($1)" : "-$1", {number}, type);
}

}  // namespace viewshed::resolver::translation
