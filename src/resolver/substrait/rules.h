#pragma once

#include <absl/functional/function_ref.h>

#include "resolver/substrait/builder.h"

/// What the source's casts, operators and functions mean, in Substrait's standard functions. Where engines are known to
/// ignore an option of a function, the rule does not rely on it.
namespace viewshed::resolver::substrait {

// casts.cpp
/// As the source's CAST does.
Value cast(Builder& builder, const Value& value, const Type& type);
/// As the source does where the text has no CAST. Text of any length counts as one type.
Value convert(Builder& builder, const Value& value, const Type& type);
/// A decimal with `places` digits after the point, a half going away from zero.
Value rounded(Builder& builder, const Value& decimal, int places);

// text_casts.cpp
Value text_to_number(Builder& builder, const Value& text, const Type& type);
/// Nothing if there is no rule for it.
std::optional<Value> text_to_datetime(Builder& builder, const Value& text, const Type& type);
std::optional<Value> to_text(Builder& builder, const Value& value, bool is_explicit);

// operators.cpp
Value constant(Builder& builder, const tree::Expr& expr);
Value condition(Builder& builder, const Value& value);
/// `add`, `negate` and the like, on integers or floating-point numbers of one type.
Value calculate(Builder& builder, std::string_view name, const Values& operands);
Value binary(Builder& builder, ast::BinaryOp op, const Value& left, const Value& right);
Value operation(Builder& builder, const tree::Expr::Operation& written, Values operands, const Type& type);
/// Of two decimals; NULL for a divisor of zero.
Value quotient(Builder& builder, const Value& dividend, const Value& divisor, const Type& type);
Value add_days(Builder& builder, const Value& date, std::int64_t days);

// comparisons.cpp
/// The one type in which the source compares the two.
Type compared_as(Builder& builder, const Value& a, const Value& b);
Value comparison(Builder& builder, ast::BinaryOp op, Value left, Value right);
Value between(Builder& builder, const Values& operands);
Value in_list(Builder& builder, Values operands);

// functions.cpp
bool has_scalar_rule(std::string_view name);
Value scalar_call(Builder& builder, std::string_view name, Values arguments, const Type& type);

// aggregates.cpp
/// Has a function computed over a group or a window, and gives the column that holds the result.
using Measure = absl::FunctionRef<Value(const Function&, const Values&, const Type&)>;
Value aggregate_call(Builder& builder, std::string_view name, Values arguments, const Type& type, bool is_distinct,
                     Measure measure);
/// Nothing for a function that is also an aggregate.
std::optional<Value> window_call(Builder& builder, std::string_view name, Values arguments, const Type& type,
                                 Measure measure);

}  // namespace viewshed::resolver::substrait
