#include "resolver/translation/comparisons.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "resolver/translation/arithmetic.h"
#include "resolver/translation/casts.h"
#include "resolver/translation/operators.h"

namespace viewshed::resolver::translation {
namespace {

bool is_equality(ast::BinaryOp op) { return op == ast::BinaryOp::kEqual || op == ast::BinaryOp::kNullSafeEqual; }

/// Hive gives a constant the type of the column that it is compared with. Returns the whole comparison if that decides
/// it.
std::optional<Sql> narrow_constant(Writer& writer, ast::BinaryOp op, const Sql& column, Sql& constant) {
  const bool is_number = is_integral(column.type) || is_floating(column.type);
  if (!column.is_column || !is_number || constant.constant == nullptr || !writer.is_from(kFromHive))
    return std::nullopt;
  const std::optional<std::string> text = constant.string_value();
  const bool is_plain = text && text->find_first_not_of("-0123456789.") == std::string::npos;
  std::int64_t whole = 0;
  double real = 0;
  if (is_plain && is_integral(column.type) && absl::SimpleAtoi(*text, &whole)) {
    if (!writer.to_spark()) writer.differs(Difference::Kind::kSpelling, "a number in quotes", writer.subject.span);
    constant = Writer::number(whole);
  } else if (column.type.kind() == Kind::kFloat &&
             (constant.type.kind() == Kind::kDouble || (is_plain && absl::SimpleAtod(*text, &real)))) {
    constant = writer.write({"CAST($1 AS $T)", "CAST($1 AS $T)", "CAST($1 AS $T)"}, {constant}, column.type);
  } else if (text && is_equality(op) && !(is_plain && absl::SimpleAtod(*text, &real))) {
    if (!writer.is_from(kHive2)) return writer.decline_for_version();
    if (text->find_first_of("0123456789NI") != std::string::npos && absl::SimpleAtod(*text, &real))
      return writer.decline("Hive reads some such constants as numbers, and others not");
    return writer.write({"FALSE", "FALSE", "FALSE"}, {column}, Type(Kind::kBoolean));
  }
  return std::nullopt;
}

/// Hive 2.3 converts the value and the list as it does the branches of a CASE, so a number beside a string is a string.
Type type_of_list(Writer& writer, const Sqls& operands) {
  Sql widest{.type = operands[0].type};
  for (const Sql& item : operands) widest.type = comparison_type(writer, widest, item);
  const bool is_mixed =
      std::ranges::any_of(operands, is_text, &Sql::type) && widest.type.known() && !is_text(widest.type);
  if (!is_mixed || !writer.is_from(kFromHive)) return widest.type;
  Writer trial = writer;
  const auto is_a_date = [&](const Sql& item) {
    return item.type.kind() == Kind::kDate ||
           (item.string_value().value_or("").size() == 10 && convert(trial, item, widest.type).is_never_null);
  };
  if (widest.type.kind() == Kind::kDate && std::ranges::all_of(operands, is_a_date)) return widest.type;
  if (!writer.is_from(kHive2)) return writer.decline_for_version().type;
  writer.differs(Difference::Kind::kMeaning, "IN over strings and other values", writer.subject.span);
  return Type(Kind::kString);
}

}  // namespace

Sql negated_if(bool negated, Sql value) {
  if (!negated) return value;
  value.text = "NOT " + value.operand(Precedence::kAtom);
  value.precedence = Precedence::kNot;
  value.constant = nullptr;
  value.is_column = false;
  return value;
}

Sql write_test(Writer& writer, std::string_view form, const Sqls& operands) {
  Sqls parts = operands;
  for (Sql& part : parts)
    part.precedence = part.precedence > Precedence::kComparison ? Precedence::kAtom : Precedence::kUnknown;
  Sql result = writer.fill(form, parts, Type(Kind::kBoolean));
  result.precedence = std::max(result.precedence, Precedence::kComparison);
  return result;
}

bool make_comparable(Writer& writer, Sql& a, Sql& b) {
  const Type type = comparison_type(writer, a, b);
  if (!type.known() || is_interval(type)) return !writer.decline_for({{a, b}}).is_declined;
  for (Sql* side : {&a, &b}) {
    if (is_void(type)) {
      *side = convert(writer, *side, Type(Kind::kBoolean));
    } else if (!is_decimal(type) || is_void(side->type)) {
      *side = widen(writer, *side, type);
    }
  }
  return !a.is_declined && !b.is_declined;
}

Sql write_comparison(Writer& writer, ast::BinaryOp op, Sql left, Sql right) {
  const Type truth(Kind::kBoolean);
  if (std::optional<Sql> decided = narrow_constant(writer, op, left, right)) return *std::move(decided);
  if (std::optional<Sql> decided = narrow_constant(writer, op, right, left)) return *std::move(decided);
  const bool is_null_safe = op == ast::BinaryOp::kNullSafeEqual;
  const Sqls before = is_null_safe ? Sqls{left, right} : Sqls();
  if (!make_comparable(writer, left, right)) return {.text = "NULL", .is_declined = true};
  const auto may_turn_null = [](const Sql& from, const Sql& to) {
    return is_text(from.type) && !is_text(to.type) && !to.is_never_null;
  };
  if (is_null_safe && (may_turn_null(before[0], left) || may_turn_null(before[1], right)) &&
      writer.is_from(kFromHive)) {
    // Hive looks for NULL before it converts.
    return writer.fill("CASE WHEN $1 IS NULL THEN $2 IS NULL WHEN $2 IS NULL THEN FALSE ELSE $3 = $4 END",
                       {before[0], before[1], left, right}, truth);
  }
  return infix(std::move(left), is_null_safe && !writer.to_spark() ? "IS NOT DISTINCT FROM" : symbol_of(op), right,
               Precedence::kComparison, truth);
}

Sql write_between(Writer& writer, bool negated, const Sqls& operands, bool is_only_tested) {
  const About about(writer, "BETWEEN", writer.subject.span);
  const Type truth(Kind::kBoolean);
  Sqls low = {operands[0], operands[1]};
  Sqls high = {operands[0], operands[2]};
  if (!make_comparable(writer, low[0], low[1]) || !make_comparable(writer, high[0], high[1]))
    return {.text = "NULL", .is_declined = true};
  Sql result =
      low[0].text == high[0].text
          ? write_test(writer, negated ? "$1 NOT BETWEEN $2 AND $3" : "$1 BETWEEN $2 AND $3", {low[0], low[1], high[1]})
          : negated_if(negated, infix(write_test(writer, "$1 >= $2", low), "AND", write_test(writer, "$1 <= $2", high),
                                      Precedence::kAnd, truth));
  // Hive gives NULL for a lower bound that is NULL, whatever the upper one says.
  if (low[1].is_never_null || (is_only_tested && !negated) || !writer.is_from(kFromHive)) return result;
  if (writer.is_from(kHive4)) return writer.decline_for_version();
  constexpr std::string_view kGuarded = "CASE WHEN $1 THEN $2 END";
  return writer.write({kGuarded, kGuarded, kGuarded}, {write_test(writer, "$1 IS NOT NULL", {low[1]}), result}, truth);
}

Sql write_in(Writer& writer, bool negated, Sqls operands) {
  const Type type = type_of_list(writer, operands);
  if (!type.known())
    return writer.has_declined() ? Sql{.text = "NULL", .is_declined = true} : writer.decline_for(operands);
  for (Sql& item : operands) {
    if (!is_decimal(type) || is_void(item.type)) item = widen(writer, item, type);
  }
  return write_test(writer, negated ? "$1 NOT IN ($2)" : "$1 IN ($2)",
                    {operands[0], joined(std::span(operands).subspan(1))});
}

}  // namespace viewshed::resolver::translation
