#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <utility>

#include "base/overloaded.h"
#include "catalog/metric_view.h"
#include "resolver/columns/column_resolver.h"
#include "resolver/constants.h"

namespace viewshed::resolver {
namespace {

bool is_named(const ast::Call& call, std::string_view name) {
  return call.name.size() == 1 && absl::EqualsIgnoreCase(call.name[0].text, name);
}

/// `count(*)` counts rows, and `grouping(a)` tells which grouping set made a row: neither shows a column's values.
bool has_no_sources(const ast::Call& call) {
  if (is_named(call, "grouping") || is_named(call, "grouping_id")) return true;
  const auto* star = call.arguments.size() == 1 ? call.arguments[0]->as<ast::Star>() : nullptr;
  return star != nullptr && star->qualifier.empty() && !call.distinct && is_named(call, "count");
}

}  // namespace

Type ColumnResolver::evaluate(const ast::Expr& expr, const Scope& scope, OriginSet& origins, Role role) {
  const Role computed = std::max(role, Role::kTransformation);
  const auto operand = [&](const ast::Expr* value) {
    return Operand{evaluate(*value, scope, origins, computed), value};
  };
  Type type = std::visit(
      Overloaded{
          [&](const ast::Literal& literal) { return literal_type(literal, syntax_); },
          [&](const ast::Interval& interval) {
            for (const ast::Expr* value : interval.values) operand(value);
            return interval_type(interval, syntax_);
          },
          [&](const ast::ColumnRef& column) { return resolve_name(column.parts, scope, origins, role).type; },
          [&](const ast::Star& star) {
            origins.add(expand_star(star, expr.span, scope).all_origins(), computed);
            return Type();
          },
          [&](const ast::FieldAccess& access) { return select_fields(operand(access.base).type, {&access.field, 1}); },
          [&](const ast::Chain& chain) { return evaluate_chain(chain, scope, origins, computed); },
          [&](const ast::Operation& operation) {
            absl::InlinedVector<Operand, 4> operands;
            for (const ast::Expr* value : operation.operands) operands.push_back(operand(value));
            return operation_type(operation.kind, operands, syntax_);
          },
          [&](const ast::Named& named) { return evaluate(*named.value, scope, origins, role); },
          [&](const ast::Call& call) { return evaluate_call(call, scope, origins, computed); },
          [&](const ast::Case& choice) { return evaluate_case(choice, scope, origins, computed); },
          [&](const ast::Cast& cast) {
            operand(cast.value);
            return cast_type(*cast.type, syntax_);
          },
          [&](const ast::Subquery& subquery) { return evaluate_subquery(subquery, scope, origins, role); },
          [&](const ast::Lambda& lambda) { return evaluate_lambda(lambda, {}, scope, origins); },
          [&](const ast::DynamicName& name) {
            if (name.call != nullptr) return evaluate_call(*name.call, scope, origins, computed);
            std::vector<ast::Name> parts;
            for (std::string& part : name_parts({.dynamic = name.text}, syntax_)) {
              parts.push_back({keep(std::move(part)), expr.span, true});
            }
            if (!parts.empty()) return resolve_name(parts, scope, origins, role).type;
            // It may be any column, but names no further table.
            if (scope.from != nullptr) origins.add(scope.from->all_origins(), computed);
            return Type();
          },
          [](const ast::Parameter&) { return Type(); },
      },
      expr.node);
  if (references_ != nullptr && references_->types != nullptr) (*references_->types)[&expr] = type;
  return type;
}

Type ColumnResolver::evaluate_chain(const ast::Chain& chain, const Scope& scope, OriginSet& origins, Role role) {
  Operand left{evaluate(*chain.operands[0], scope, origins, role), chain.operands[0]};
  for (std::size_t i = 0; i < chain.operators.size(); ++i) {
    const Operand right{evaluate(*chain.operands[i + 1], scope, origins, role), chain.operands[i + 1]};
    left = {binary_type(chain.operators[i], left, right, syntax_)};
  }
  return std::move(left.type);
}

Type ColumnResolver::evaluate_case(const ast::Case& choice, const Scope& scope, OriginSet& origins, Role role) {
  const Role condition = std::max(role, Role::kConditional);
  if (choice.operand != nullptr) evaluate(*choice.operand, scope, origins, condition);
  std::optional<Type> type;
  const auto add_result = [&](const ast::Expr& result) {
    Type next = evaluate(result, scope, origins, role);
    type = type ? common_type(*type, next, syntax_) : std::move(next);
  };
  for (const ast::Case::Branch& branch : choice.branches) {
    evaluate(*branch.when, scope, origins, condition);
    add_result(*branch.then);
  }
  if (choice.otherwise != nullptr) add_result(*choice.otherwise);
  return type.value_or(Type());
}

Type ColumnResolver::evaluate_subquery(const ast::Subquery& subquery, const Scope& scope, OriginSet& origins,
                                       Role role) {
  if (!subqueries_.contains(&subquery)) {
    const bool in_aggregate = std::exchange(in_aggregate_, false);
    const std::size_t aggregates = aggregates_seen_;
    const Rows rows = resolve_query(*subquery.query, &scope);
    in_aggregate_ = in_aggregate;
    aggregates_seen_ = aggregates;

    SubqueryValue value{Type(Type::Kind::kBoolean), rows.row_origins};
    if (subquery.kind != ast::Subquery::Kind::kExists) {
      value.origins.add(rows.all_origins());
      value.type = rows.columns().size() == 1 && !rows.is_open() ? rows.columns()[0].type : Type();
    }
    subqueries_.emplace(&subquery, std::move(value));
  }
  const SubqueryValue& value = subqueries_.at(&subquery);
  origins.add(value.origins, role);
  return value.type;
}

CallBinding ColumnResolver::binding_of(const ast::Call& call) const {
  const auto entry = text_.calls.find(&call);
  return entry == text_.calls.end() ? CallBinding() : entry->second;
}

Type ColumnResolver::evaluate_call(const ast::Call& call, const Scope& scope, OriginSet& origins, Role role) {
  const CallBinding binding = binding_of(call);
  const bool aggregates = binding.builtin != nullptr && is_aggregate(*binding.builtin);
  if (aggregates && call.over == nullptr) ++aggregates_seen_;
  const bool in_aggregate = std::exchange(in_aggregate_, in_aggregate_ || (aggregates && call.over == nullptr));
  const bool in_window = std::exchange(in_window_, in_window_ || call.over != nullptr);

  // Inside a metric view, MEASURE names an earlier measure, even where a table has a column of that name.
  const bool names_measure = is_named(call, "measure") && scope.outputs != nullptr && summary_.view != nullptr &&
                             catalog::is_metric_view(*summary_.view);
  Arguments arguments = evaluate_arguments(call, binding.builtin, names_measure ? Scope{scope.outputs, &scope} : scope);
  for (const ast::SortKey& key : call.order_by) {
    arguments.operands.push_back({evaluate(*key.value, scope, arguments.origins, role), key.value});
  }
  if (!has_no_sources(call)) origins.add(arguments.origins, aggregates ? std::max(role, Role::kAggregation) : role);
  if (call.filter != nullptr) evaluate(*call.filter, scope, origins, std::max(role, Role::kConditional));
  if (call.over != nullptr) evaluate_window(*call.over, scope, origins, std::max(role, Role::kWindow));
  in_aggregate_ = in_aggregate;
  in_window_ = in_window;

  Type type = binding.function != nullptr ? binding.function->returns : Type();
  if (binding.external != nullptr) type = cast_type(*binding.external->returns, syntax_);
  if (binding.input != Origin::kNoInput) {
    const Rows rows = scan({.input = binding.input}, binding.name);
    origins.add(rows.all_origins(), role);
    origins.add(rows.row_origins, role);
    if (!type.known() && rows.columns().size() == 1) type = rows.columns()[0].type;
  }
  return binding.builtin != nullptr ? call_type(*binding.builtin, arguments.operands, syntax_) : type;
}

ColumnResolver::Arguments ColumnResolver::evaluate_arguments(const ast::Call& call, const Builtin* builtin,
                                                             const Scope& scope) {
  Arguments arguments;
  for (const ast::Expr* argument : call.arguments) {
    if (const auto* star = argument->as<ast::Star>()) {
      if (has_no_sources(call)) continue;
      const Rows rows = expand_star(*star, argument->span, scope);
      arguments.origins.add(rows.all_origins());
      for (const Column& column : rows.columns()) {
        // `struct(*)` names its fields after the columns.
        auto& [name, expr] = star_arguments_.emplace_front(ast::Name{column.name, argument->span}, ast::Expr());
        expr = {ast::ColumnRef{{&name, 1}}, argument->span};
        arguments.operands.push_back({column.type, &expr});
      }
      if (rows.is_open()) arguments.operands.emplace_back();
    } else if (const auto* lambda = argument->as<ast::Lambda>(); lambda != nullptr && builtin != nullptr) {
      const std::vector<Type> types = lambda_parameter_types(*builtin, arguments.operands, lambda->parameters.size());
      arguments.operands.push_back({evaluate_lambda(*lambda, types, scope, arguments.origins), argument});
    } else {
      arguments.operands.push_back({evaluate(*argument, scope, arguments.origins, Role::kIdentity), argument});
    }
  }
  return arguments;
}

Type ColumnResolver::evaluate_lambda(const ast::Lambda& lambda, std::span<const Type> types, const Scope& scope,
                                     OriginSet& origins) {
  // The parameters need no origins: those of the arguments that feed them are the call's already.
  for (std::size_t i = 0; i < lambda.parameters.size(); ++i) {
    lambda_parameters_.emplace_back(lambda.parameters[i].text, i < types.size() ? types[i] : Type());
  }
  Type type = evaluate(*lambda.body, scope, origins, Role::kTransformation);
  lambda_parameters_.resize(lambda_parameters_.size() - lambda.parameters.size());
  return type;
}

void ColumnResolver::evaluate_window(const ast::Window& window, const Scope& scope, OriginSet& origins, Role role) {
  // With no windows in scope, a definition that names itself cannot loop.
  Scope inner = scope;
  inner.windows = {};
  const ast::Window* current = &window;
  for (std::size_t step = 0; step <= scope.windows.size(); ++step) {
    for (const ast::Expr* key : current->partition_by) evaluate(*key, inner, origins, role);
    for (const ast::SortKey& key : current->order_by) evaluate(*key.value, inner, origins, role);
    for (const ast::Expr* bound : current->frame_bounds) evaluate(*bound, inner, origins, role);
    if (!current->base.present()) return;
    const auto base = std::ranges::find_if(scope.windows, [&](const ast::NamedWindow& named) {
      return absl::EqualsIgnoreCase(named.name.text, current->base.text);
    });
    if (base == scope.windows.end()) break;
    current = &base->window;
  }
  summary_.report(ProblemCode::kInvalidQuery, current->base.span,
                  absl::StrCat("window ", current->base.text, " is not defined"));
}

Rows ColumnResolver::generate(const ast::Call& call, std::size_t names, const Scope& scope) {
  const CallBinding binding = binding_of(call);
  const Arguments arguments = evaluate_arguments(call, binding.builtin, scope);
  OriginSet origins;
  origins.add(arguments.origins, Role::kTransformation);
  origins.normalize();

  Rows rows;
  if (binding.input != Origin::kNoInput) {
    rows = scan({.input = binding.input}, binding.name);
    for (Column& column : rows.edit()) column.origins.add(origins);
    // `RETURNS TABLE (…)` names and types the columns.
    const auto declared = binding.function != nullptr ? binding.function->returns.children() : std::span<const Field>();
    for (std::size_t i = 0; i < declared.size() && declared.size() == rows.columns().size(); ++i) {
      rows.edit()[i].name = declared[i].name;
      rows.edit()[i].type = declared[i].type;
    }
    return rows;
  }
  std::vector<Field> fields;
  if (binding.builtin != nullptr) fields = generator_columns(*binding.builtin, arguments.operands, syntax_);
  if (fields.empty() && names == 0) return unknown_rows(std::move(origins));
  // Where a type is unknown, the names say more of the shape than the function does.
  if (names > fields.size()) fields.assign(names, {});
  for (Field& field : fields) rows.add(new_column(keep(std::move(field.name)), std::move(field.type), origins));
  return rows;
}

}  // namespace viewshed::resolver
