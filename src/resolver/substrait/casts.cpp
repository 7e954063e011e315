#include "resolver/translation/casts.h"

#include <absl/strings/str_cat.h>

#include "resolver/substrait/rules.h"
#include "resolver/typing/decimal.h"
#include "resolver/typing/kinds.h"

namespace viewshed::resolver::substrait {
namespace {

using enum Builder::OnFailure;

std::int64_t greatest_of(const Type& integer) { return INT64_MAX >> (64 - bits_of(integer)); }

/// A whole number cut to the bits of a narrower type, as Java does it.
Value wrapped(Builder& builder, const Value& value, const Type& type) {
  if (value.type.kind() == type.kind()) return value;
  if (value.type.kind() < type.kind()) return builder.plain_cast(value, type);
  const std::int64_t half = greatest_of(type) + 1;
  const Value sign = builder.number(half, value.type);
  const Value low = calculate(builder, "bitwise_and", {value, builder.number((2 * half) - 1, value.type)});
  return builder.plain_cast(calculate(builder, "subtract", {calculate(builder, "bitwise_xor", {low, sign}), sign}),
                            type);
}

/// Java drops the fraction, stops at the ends of an int or a long, and takes NaN for 0.
Value floating_to_integer(Builder& builder, const Value& value, const Type& type) {
  const Type real(Kind::kDouble);
  const Type wide(type.kind() == Kind::kBigInt ? Kind::kBigInt : Kind::kInt);
  const Value number = convert(builder, value, real);
  const std::int64_t most = greatest_of(wide);
  const auto is = [&](std::string_view name, std::int64_t bound) {
    return builder.compare(name, number, builder.number(bound, real));
  };
  const auto whole = [&](std::string_view name) {
    return builder.plain_cast(builder.call({"rounding", name}, {number}, real), wide, kNull);
  };
  return wrapped(
      builder,
      builder.choose({builder.call({"comparison", "is_nan"}, {number}, Type(Kind::kBoolean)), builder.number(0, wide),
                      is("gte", most), builder.number(most, wide), is("lte", -most - 1),
                      builder.number(-most - 1, wide), is("lt", 0), whole("ceil"), whole("floor")}),
      type);
}

std::optional<Value> decimal_to_integer(Builder& builder, const Value& value, const Type& type) {
  Value whole = value;
  if (value.type.scale() > 0) {
    const Value one = builder.number(1, bounded_decimal(1, 0));
    whole = binary(builder, ast::BinaryOp::kSubtract, value, binary(builder, ast::BinaryOp::kModulo, value, one));
    if (whole.type.scale() < value.type.scale()) return std::nullopt;
  }
  if (builder.is_from(kFromHive)) return builder.plain_cast(whole, type, kNull);
  // Spark wraps a decimal that is too large.
  constexpr int kDigitsThatFitALong = 18;
  if (whole_digits(value.type) > kDigitsThatFitALong) return std::nullopt;
  return wrapped(builder, builder.plain_cast(whole, Type(Kind::kBigInt)), type);
}

/// A literal that the type holds as it is, or to the nearest floating-point number.
bool holds_literal(const Value& value, const Type& type) {
  if (!value.literal || is_floating(value.type)) return false;
  const std::optional<std::int64_t> whole = value.integer();
  if (is_integral(type)) return whole && *whole <= greatest_of(type) && *whole >= -greatest_of(type) - 1;
  if (is_floating(type)) return true;
  const std::string_view digits = std::string_view(*value.literal).substr(value.literal->starts_with('-') ? 1 : 0);
  const std::string_view before_point = digits.substr(0, digits.find('.'));
  return value.type.scale() <= type.scale() && (before_point == "0" || std::ssize(before_point) <= whole_digits(type));
}

std::optional<Value> to_number(Builder& builder, const Value& value, const Type& type) {
  if (is_text(value.type)) return text_to_number(builder, value, type);
  if (value.type.kind() == Kind::kBoolean && (!is_decimal(type) || whole_digits(type) > 0)) {
    return builder.choose({value, builder.number(1, type), builder.negated_if(true, value), builder.number(0, type)});
  }
  if (!is_numeric(value.type)) return std::nullopt;
  if (value.literal && holds_literal(value, type)) return builder.number(*value.literal, type);
  if (is_floating(type)) return builder.plain_cast(value, type);
  if (is_integral(type)) {
    if (is_decimal(value.type)) return decimal_to_integer(builder, value, type);
    return is_integral(value.type) ? wrapped(builder, value, type) : floating_to_integer(builder, value, type);
  }
  // The source goes by the digits that a floating-point number is printed with.
  if (is_floating(value.type)) return std::nullopt;
  return builder.plain_cast(rounded(builder, value, type.scale()), type, kNull);
}

std::optional<Value> to_bounded_text(Builder& builder, const Value& value, const Type& type, bool is_explicit) {
  std::optional<Value> text = to_text(builder, value, is_explicit);
  if (!text || type.kind() == Kind::kChar) return std::nullopt;
  if (is_explicit && type.kind() == Kind::kVarchar)
    return builder.call({"string", "substring"}, {*text, builder.number(1), builder.number(type.precision())}, type);
  text->type = type;
  return text;
}

std::optional<Value> changed(Builder& builder, const Value& value, const Type& type, bool is_explicit) {
  if (is_void(value.type)) return builder.null(type);
  if (is_text(type)) return to_bounded_text(builder, value, type, is_explicit);
  if (is_numeric(type)) return to_number(builder, value, type);
  if (type.kind() == Kind::kBoolean) {
    if (is_numeric(value.type)) return builder.compare("not_equal", value, builder.number(0, value.type));
    // Every string but the empty one is true, `false` too.
    if (is_text(value.type) && builder.is_from(kHive2)) return builder.compare("not_equal", value, builder.string(""));
  }
  if (is_datetime(type) && is_text(value.type)) return text_to_datetime(builder, value, type);
  // Spark's timestamps are instants, whose day depends on the session's zone.
  const auto is_local = [](const Type& each) { return each.kind() == Kind::kDate || each.kind() == Kind::kTimestamp; };
  if (is_local(type) && is_local(value.type) && builder.is_from(kFromHive)) return builder.plain_cast(value, type);
  return std::nullopt;
}

Value change_type(Builder& builder, const Value& value, const Type& type, bool is_explicit) {
  std::optional<Value> result = changed(builder, value, type, is_explicit);
  if (!result)
    builder.decline(
        absl::StrCat(is_explicit ? "a cast" : "an implicit cast", " from ", value.type.str(), " to ", type.str()));
  result->written = nullptr;
  result->is_column = false;
  return *std::move(result);
}

}  // namespace

Value rounded(Builder& builder, const Value& decimal, int places) {
  if (decimal.type.scale() <= places) return decimal;
  return builder.call({"rounding_decimal", "round", "rounding", "TIE_AWAY_FROM_ZERO"},
                      {decimal, builder.number(places)},
                      bounded_decimal(decimal.type.precision() + 1, decimal.type.scale()));
}

Value cast(Builder& builder, const Value& value, const Type& type) {
  return value.type == type ? value : change_type(builder, value, type, true);
}

Value convert(Builder& builder, const Value& value, const Type& type) {
  if (!translation::is_alike(value.type, type)) return change_type(builder, value, type, false);
  Value same = value;
  same.type = type;
  return same;
}

}  // namespace viewshed::resolver::substrait
