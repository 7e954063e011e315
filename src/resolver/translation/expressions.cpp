#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "base/overloaded.h"
#include "resolver/translation/arithmetic.h"
#include "resolver/translation/casts.h"
#include "resolver/translation/comparisons.h"
#include "resolver/translation/operators.h"
#include "resolver/translation/translator.h"

namespace viewshed::resolver::translation {

Sql Translator::write(const Expr& expr) {
  const std::size_t unedited = writer_.differences_met() - edited_;
  const About about(writer_, "an expression", expr.span);
  Sql result = as_key(write_node(expr));
  if (writer_.differences_met() - edited_ > unedited && expr.written != nullptr) {
    edited_ = writer_.differences_met() - unedited;
    edits_.push_back({expr.span, result.operand(Precedence::kAtom)});
  }
  return result;
}

Sql Translator::as_key(Sql value) {
  if (blocks_.empty() || blocks_.back().in_aggregate || blocks_.back().named_keys.empty()) return value;
  const auto key = blocks_.back().named_keys.find(value.text);
  return key == blocks_.back().named_keys.end() ? value : key->second;
}

Sqls Translator::write_all(const tree::Exprs& exprs) {
  Sqls all;
  all.reserve(exprs.size());
  for (const Expr* expr : exprs) all.push_back(write(*expr));
  return all;
}

void Translator::mark_as_tested(const Expr& condition) {
  only_tested_.insert(&condition);
  const auto* chain = condition.as<Expr::Chain>();
  if (chain == nullptr || chain->operators[0] > ast::BinaryOp::kAnd) return;
  for (const Expr* operand : condition.operands) mark_as_tested(*operand);
}

Sql Translator::write_condition(const Expr& expr) {
  mark_as_tested(expr);
  const About about(writer_, "a condition", expr.span);
  const Sql value = write(expr);
  if (value.type.kind() != Kind::kBoolean && !is_void(value.type)) return writer_.decline_for({&value, 1});
  return convert(writer_, value, Type(Kind::kBoolean));
}

Sql Translator::write_node(const Expr& expr) {
  return std::visit(
      Overloaded{
          [&](const Expr::Column& column) { return write_column(column.id, expr.type, expr.span); },
          [&](const Expr::Constant&) { return write_constant(writer_, expr); },
          [&](const Expr::Interval& interval) {
            return write_interval(writer_, *interval.interval, write_all(expr.operands), expr.type);
          },
          [&](const Expr::Field& field) {
            return write_field(writer_, write(*expr.operands[0]), field.name, expr.type);
          },
          [&](const Expr::Chain& chain) { return write_chain(expr, chain); },
          [&](const Expr::Operation& operation) {
            const auto* list =
                operation.kind == ast::Operation::Kind::kIn ? expr.operands[1]->as<Expr::Subquery>() : nullptr;
            if (list != nullptr && list->kind == ast::Subquery::Kind::kSet)
              return write_in_subquery(expr, operation.negated);
            if (operation.kind == ast::Operation::Kind::kBetween)
              return write_between(writer_, operation.negated, write_all(expr.operands), only_tested_.contains(&expr));
            return write_operation(writer_, operation, write_all(expr.operands), expr.type);
          },
          [&](const Expr::Call& call) { return write_call(expr, call); },
          [&](const Expr::Case& choice) { return write_case(expr, choice); },
          [&](const Expr::Cast& cast) { return write_cast(expr, *cast.cast); },
          [&](const Expr::Subquery& subquery) {
            if (subquery.kind == ast::Subquery::Kind::kScalar) return write_subquery(expr, {});
            if (subquery.kind != ast::Subquery::Kind::kExists)
              return writer_.decline("ANY or ALL with a subquery", expr.span);
            Sql exists = write_subquery(expr, {});
            exists.text.insert(0, "EXISTS ");
            return exists;
          },
          [&](const Expr::Lambda&) { return writer_.decline("a lambda", expr.span); },
          [&](const Expr::LambdaParameter&) { return writer_.decline("a lambda", expr.span); },
          [&](const Expr::Opaque& opaque) { return writer_.decline(std::string(opaque.what), expr.span); },
      },
      expr.node);
}

Sql Translator::write_column(tree::ColumnId column, const Type& type, Span span) {
  const auto& source = tree_.columns[column].source;
  const auto* assumed = std::get_if<tree::Column::Assumed>(&source);
  const auto found = reaches_.find(assumed != nullptr && !reaches_.contains(column) ? assumed->rest : column);
  if (found == reaches_.end()) {
    has_own_names_ |= !blocks_.empty() && blocks_.back().in_having;
    if (const auto known = computed_.find(column); known != computed_.end()) return known->second;
    const auto* computed = std::get_if<tree::Column::Computed>(&source);
    if (computed != nullptr) return computed_[column] = write(*computed->value);
    // What has it was declined, or its columns are not known.
    return writer_.has_declined() ? Sql{.text = "NULL", .is_declined = true}
                                  : writer_.decline("a column whose table is not known", span);
  }
  const Reach& reach = found->second;
  const std::string name = found->first == column ? reach.name : std::string(assumed->name);
  const Block& block = blocks_.back();
  // The engines differ on whether such a name is the column or the output.
  has_own_names_ |= block.in_having && block.shadowed.contains(absl::AsciiStrToLower(name));
  // Names with `_` are those of lambdas. The standard finds a field only beneath a qualified column.
  const bool qualifies = block.qualifies || reach.block + 1 != blocks_.size() || name.starts_with('_') ||
                         block.shadowed.contains(absl::AsciiStrToLower(name)) ||
                         (writer_.to_standard() && type.kind() == Kind::kStruct);
  const Sql plain{.text = absl::StrCat(qualifies ? spell(reach.qualifier) + "." : "", spell(name)),
                  .type = type,
                  .is_column = true};
  outermost_reached_ = std::min(outermost_reached_, reach.block);
  if (reach.form.starts_with('-'))
    return writer_.decline("the column " + name, span, std::string(reach.form.substr(1)));
  return reach.form.empty() ? plain : writer_.fill(reach.form, {plain}, type);
}

Sql Translator::write_chain(const Expr& expr, const Expr::Chain& chain) {
  Sql result = write(*expr.operands[0]);
  for (std::size_t i = 0; i < chain.operators.size(); ++i) {
    const Expr& right = *expr.operands[i + 1];
    Sql operand = write(right);
    writer_.subject.span = {i == 0 ? expr.operands[0]->span.begin : expr.operands[i]->span.end, right.span.end};
    result = as_key(write_binary(writer_, chain.operators[i], std::move(result), std::move(operand)));
  }
  return result;
}

Sql Translator::write_case(const Expr& expr, const Expr::Case& choice) {
  for (std::size_t i = 0; i + 1 < expr.operands.size() && !choice.compares; i += 2) mark_as_tested(*expr.operands[i]);
  const Sqls operands = write_all(expr.operands);
  writer_.subject.what = "CASE";
  Sqls tests(operands.begin(), operands.begin() + (choice.compares ? 1 : 0));
  Sqls results;
  for (std::size_t i = tests.size(); i < operands.size(); i += 2) {
    if (i + 1 < operands.size()) tests.push_back(operands[i]);
    results.push_back(operands[std::min(i + 1, operands.size() - 1)]);
  }
  Type tested(choice.compares ? Kind::kVoid : Kind::kBoolean);
  for (const Sql& test : tests) tested = common_type(tested, test.type, writer_.source());
  const bool mixes = std::ranges::any_of(
      tests, [&](const Sql& test) { return !is_void(test.type) && is_text(test.type) != is_text(tested); });
  if (!tested.known() || is_nested(tested) || mixes) return writer_.decline_for(tests);
  if (!expr.type.known()) return writer_.decline_for(results);
  unify(writer_, tests, tested);
  unify(writer_, results, expr.type);
  Sql result{.text = choice.compares ? "CASE " + tests[0].text : "CASE", .type = expr.type};
  const std::span<const Sql> whens = std::span(tests).subspan(choice.compares ? 1 : 0);
  for (std::size_t i = 0; i < whens.size(); ++i)
    absl::StrAppend(&result.text, " WHEN ", whens[i].text, " THEN ", results[i].text);
  absl::StrAppend(&result.text, choice.has_else ? " ELSE " + results.back().text : "", " END");
  for (const Sqls* parts : {&tests, &results}) {
    for (const Sql& part : *parts) result.include(part);
  }
  return result;
}

Sql Translator::write_cast(const Expr& expr, const ast::Cast& written) {
  const Sql value = write(*expr.operands[0]);
  if (written.has_options) return writer_.decline("a cast with a format", expr.span);
  if (written.is_try) return writer_.decline("TRY_CAST", expr.span, "the engines refuse other values");
  const std::string name = absl::AsciiStrToUpper(written.type->name);
  if (!writer_.to_spark() && name != "INT" && !type_name(expr.type, target_.language).starts_with(name)) {
    writer_.differs(Difference::Kind::kSyntax, "the type name " + name, written.type->span);
  }
  if (written.type->parameters.empty() && is_decimal(expr.type) && !writer_.to_spark())
    writer_.differs(Difference::Kind::kMeaning, "DECIMAL with no digits", expr.span);
  return cast(writer_, value, expr.type);
}

Sql Translator::write_subquery(const Expr& expr, const Shape& shape) {
  return {.text = enclosed(write_query(*expr.as<Expr::Subquery>()->query, shape).text),
          .type = expr.type,
          .has_subquery = true};
}

Sql Translator::write_in_subquery(const Expr& expr, bool negated) {
  const Expr& list = *expr.operands[1];
  Sql value = write(*expr.operands[0]);
  writer_.subject.what = "IN with a subquery";
  const Sql member{.type = list.type};
  Type type = comparison_type(writer_, value, member);
  if (!type.known()) return writer_.decline_for({{value, member}});
  if (is_decimal(type)) type = common_type(value.type, member.type, writer_.source());
  if (is_text(value.type) != is_text(member.type) && writer_.to_spark()) writer_.differs(Difference::Kind::kMeaning);
  const Relation* query = list.as<Expr::Subquery>()->query;
  const std::size_t outermost = std::exchange(outermost_reached_, blocks_.size());
  only_searched_ = writer_.to_trino() ? query : nullptr;
  const Sql rows = write_subquery(list, {.types = {type}});
  const bool is_correlated = outermost_reached_ < blocks_.size();
  outermost_reached_ = std::min(outermost_reached_, outermost);
  if (is_correlated && writer_.to_trino()) {
    const auto* select = query->as<Relation::Select>();
    const bool is_simple = select != nullptr && select->group_by.empty() &&
                           !write_column(query->outputs[0].id, list.type, list.span).has_aggregate;
    if (!is_simple)
      return writer_.decline("a correlated subquery after IN", list.span,
                             "it takes one only if that has no aggregate, window, order or set operation");
    if (select->written->distinct) writer_.differs(Difference::Kind::kSpelling);
  }
  return infix(convert(writer_, value, type), negated ? "NOT IN" : "IN", rows, Precedence::kComparison, expr.type);
}

}  // namespace viewshed::resolver::translation
