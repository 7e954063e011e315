#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "resolver/substrait/rules.h"
#include "resolver/typing/decimal.h"

namespace viewshed::resolver::substrait {
namespace {

using ast::BinaryOp;

std::string_view function_of(BinaryOp op) {
  switch (op) {
    case BinaryOp::kEqual: return "equal";
    case BinaryOp::kNotEqual: return "not_equal";
    case BinaryOp::kLess: return "lt";
    case BinaryOp::kLessEqual: return "lte";
    case BinaryOp::kGreater: return "gt";
    case BinaryOp::kGreaterEqual: return "gte";
    default: return "is_not_distinct_from";
  }
}

/// Hive gives a constant the type of the column that it is compared with.
void narrow_constant(Builder& builder, BinaryOp op, const Value& column, Value& constant) {
  const bool is_number = is_integral(column.type) || is_floating(column.type);
  if (!column.is_column || !is_number || constant.written == nullptr || !builder.is_from(kFromHive)) return;
  const std::string text = constant.text().value_or("");
  std::int64_t whole = 0;
  double real = 0;
  const bool is_plain = text.find_first_not_of("-0123456789.") == std::string::npos && absl::SimpleAtod(text, &real);
  if (is_plain && is_integral(column.type) && absl::SimpleAtoi(text, &whole)) {
    constant = builder.number(whole, Type(Kind::kBigInt));
  } else if (column.type.kind() == Kind::kFloat && (is_plain || constant.type.kind() == Kind::kDouble)) {
    constant = convert(builder, constant, column.type);
  } else if (constant.text() && !is_plain && (op == BinaryOp::kEqual || op == BinaryOp::kNullSafeEqual)) {
    builder.decline("a comparison of a column of numbers with a string that is no plain number");
  }
}

Value compared(Builder& builder, BinaryOp op, const Value& left, const Value& right) {
  const Type type = compared_as(builder, left, right);
  const Value a = convert(builder, left, type);
  const Value b = convert(builder, right, type);
  const auto may_turn_null = [](const Value& from, const Value& to) {
    return is_text(from.type) && !is_text(to.type) && !to.literal;
  };
  if (op != BinaryOp::kNullSafeEqual || !builder.is_from(kFromHive) ||
      (!may_turn_null(left, a) && !may_turn_null(right, b))) {
    return builder.compare(function_of(op), a, b);
  }
  // Hive looks for NULL before it converts.
  return builder.choose({builder.is_null(left), builder.is_null(right), builder.is_null(right), Builder::boolean(false),
                         builder.compare("equal", a, b)});
}

}  // namespace

Type compared_as(Builder& builder, const Value& a, const Value& b) {
  Type type = builder.comparison_type(a.type, b.type);
  if (is_void(type)) return Type(Kind::kBoolean);
  if (is_decimal(type) && is_numeric(a.type) && is_numeric(b.type)) {
    const auto digits_of = [](const Value& value) {
      const std::optional<std::int64_t> whole = value.integer();
      return whole ? static_cast<int>(absl::StrCat(*whole).size())
                   : whole_digits(as_decimal(value.type, Dialect::kHive));
    };
    const int scale = std::max(a.type.scale(), b.type.scale());
    const int whole = std::max(digits_of(a), digits_of(b));
    // Where no decimal holds both, Spark rounds them, and Hive does not.
    if (whole + scale <= kMaxPrecision) return bounded_decimal(whole + scale, scale);
    type = builder.is_from(kFromSpark) && whole <= kMaxPrecision ? bounded_decimal(kMaxPrecision, kMaxPrecision - whole)
                                                                 : Type();
  }
  if (!type.known()) builder.decline_for("a comparison", Values{a, b});
  return type;
}

Value comparison(Builder& builder, BinaryOp op, Value left, Value right) {
  narrow_constant(builder, op, left, right);
  narrow_constant(builder, op, right, left);
  return compared(builder, op, left, right);
}

Value between(Builder& builder, const Values& operands) {
  Value within = builder.connect("and", {compared(builder, BinaryOp::kGreaterEqual, operands[0], operands[1]),
                                         compared(builder, BinaryOp::kLessEqual, operands[0], operands[2])});
  const Value low = convert(builder, operands[1], compared_as(builder, operands[0], operands[1]));
  if (low.literal || !builder.is_from(kFromHive)) return within;
  if (builder.is_from(kHive4)) builder.decline("BETWEEN with a lower bound that may be NULL", "Hive's versions differ");
  // Hive gives NULL for a lower bound that is NULL, whatever the upper one says.
  return builder.unless_null({low}, within);
}

Value in_list(Builder& builder, Values operands) {
  Value widest{.type = operands[0].type};
  for (const Value& item : operands) {
    if (!is_void(item.type)) widest.type = compared_as(builder, widest, item);
  }
  if (is_void(widest.type)) return builder.null(Type(Kind::kBoolean));
  if (std::ranges::any_of(operands, is_text, &Value::type) && !is_text(widest.type)) {
    const auto is_a_date = [&](const Value& item) {
      return item.type.kind() == Kind::kDate ||
             (item.text().value_or("").size() == 10 && convert(builder, item, widest.type).literal);
    };
    if (widest.type.kind() != Kind::kDate || !std::ranges::all_of(operands, is_a_date)) {
      // Hive 2.3 converts them as it does the branches of a CASE, so a number beside a string is a string.
      if (!builder.is_from(kHive2)) builder.decline("IN over strings and other values");
      widest.type = Type(Kind::kString);
    }
  }
  for (Value& item : operands) item = convert(builder, item, widest.type);
  return builder.expression(absl::StrCat(R"({"singularOrList":{"value":)", operands[0].json, R"(,"options":)",
                                         array_of(std::span(operands).subspan(1)), "}}"),
                            Type(Kind::kBoolean));
}

}  // namespace viewshed::resolver::substrait
