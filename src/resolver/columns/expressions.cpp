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

/// `count(*)` names no column.
bool counts_rows(const ast::Call& call) {
  const auto* star = call.arguments.size() == 1 ? call.arguments[0]->as<ast::Star>() : nullptr;
  return star != nullptr && star->qualifier.empty() && !call.distinct && is_named(call, "count");
}

}  // namespace

const tree::Expr* ColumnResolver::resolve(const ast::Expr& expr, const Scope& scope) {
  const auto add = [&](Expr::Node node, Type type, tree::Exprs operands = {}) {
    return add_expr({node, std::move(type), expr.span, std::move(operands), &expr});
  };
  return std::visit(
      Overloaded{
          [&](const ast::Literal& literal) { return add(Expr::Constant{&literal}, literal_type(literal, syntax_)); },
          [&](const ast::Interval& interval) {
            return add(Expr::Interval{&interval}, interval_type(interval, syntax_),
                       resolve_all(interval.values, scope));
          },
          [&](const ast::ColumnRef& column) { return resolve_name(column.parts, scope); },
          [&](const ast::Star& star) {
            return use_any(expand_star(star, expr.span, scope).ids(), "* in an expression", expr.span,
                           Role::kTransformation);
          },
          [&](const ast::FieldAccess& access) {
            return select_field(resolve(*access.base, scope), access.field, expr.span);
          },
          [&](const ast::Chain& chain) { return resolve_chain(expr, chain, scope); },
          [&](const ast::Operation& operation) {
            tree::Exprs operands = resolve_all(operation.operands, scope);
            Arguments typed;
            for (std::size_t i = 0; i < operands.size(); ++i)
              typed.push_back({operands[i]->type, operation.operands[i]});
            return add(Expr::Operation{operation.kind, operation.negated},
                       operation_type(operation.kind, typed, syntax_), std::move(operands));
          },
          [&](const ast::Named& named) {
            const Expr* value = resolve(*named.value, scope);
            return add(Expr::Opaque{"a named argument or field", Role::kIdentity}, value->type, {value});
          },
          [&](const ast::Call& call) { return resolve_call(expr, call, scope); },
          [&](const ast::Case& choice) { return resolve_case(expr, choice, scope); },
          [&](const ast::Cast& cast) {
            return add(Expr::Cast{&cast}, cast_type(*cast.type, syntax_), {resolve(*cast.value, scope)});
          },
          [&](const ast::Subquery& subquery) { return resolve_subquery(expr, subquery, scope); },
          [&](const ast::Lambda&) { return resolve_lambda(expr, {}, scope); },
          [&](const ast::DynamicName& name) { return resolve_dynamic_name(expr, name, scope); },
          [&](const ast::Parameter&) { return add(Expr::Opaque{"a parameter"}, {}); },
      },
      expr.node);
}

const tree::Expr* ColumnResolver::resolve_optional(const ast::Expr* expr, const Scope& scope) {
  return expr == nullptr ? nullptr : resolve(*expr, scope);
}

tree::Exprs ColumnResolver::resolve_all(ast::Exprs exprs, const Scope& scope) {
  tree::Exprs all;
  all.reserve(exprs.size());
  for (const ast::Expr* expr : exprs) all.push_back(resolve(*expr, scope));
  return all;
}

const tree::Expr* ColumnResolver::resolve_dynamic_name(const ast::Expr& expr, const ast::DynamicName& name,
                                                       const Scope& scope) {
  if (name.call != nullptr) return resolve_call(expr, *name.call, scope);
  std::vector<ast::Name> parts;
  for (std::string& part : name_parts({.dynamic = name.text}, syntax_)) {
    parts.push_back({keep(std::move(part)), expr.span, true});
  }
  if (!parts.empty()) return resolve_name(parts, scope);
  // It may be any column, but names no further table.
  return use_any(scope.from != nullptr ? scope.from->ids() : tree::ColumnIds(), "IDENTIFIER", expr.span,
                 Role::kTransformation);
}

const tree::Expr* ColumnResolver::resolve_chain(const ast::Expr& expr, const ast::Chain& chain, const Scope& scope) {
  tree::Exprs operands = resolve_all(chain.operands, scope);
  Operand left{operands[0]->type, chain.operands[0]};
  for (std::size_t i = 0; i < chain.operators.size(); ++i) {
    left = {binary_type(chain.operators[i], left, {operands[i + 1]->type, chain.operands[i + 1]}, syntax_)};
  }
  return add_expr({Expr::Chain{chain.operators}, std::move(left.type), expr.span, std::move(operands), &expr});
}

const tree::Expr* ColumnResolver::resolve_case(const ast::Expr& expr, const ast::Case& choice, const Scope& scope) {
  tree::Exprs operands;
  if (choice.operand != nullptr) operands.push_back(resolve(*choice.operand, scope));
  std::optional<Type> type;
  const auto add_result = [&](const ast::Expr& result) {
    operands.push_back(resolve(result, scope));
    type = type ? common_type(*type, operands.back()->type, syntax_) : operands.back()->type;
  };
  for (const ast::Case::Branch& branch : choice.branches) {
    operands.push_back(resolve(*branch.when, scope));
    add_result(*branch.then);
  }
  if (choice.otherwise != nullptr) add_result(*choice.otherwise);
  const Expr::Case node{choice.operand != nullptr, choice.otherwise != nullptr};
  return add_expr({node, type.value_or(Type()), expr.span, std::move(operands), &expr});
}

const tree::Expr* ColumnResolver::resolve_subquery(const ast::Expr& expr, const ast::Subquery& subquery,
                                                   const Scope& scope) {
  if (const auto known = subqueries_.find(&subquery); known != subqueries_.end()) return known->second;
  const bool in_aggregate = std::exchange(in_aggregate_, false);
  const std::size_t aggregates = aggregates_seen_;
  const Rows rows = resolve_query(*subquery.query, &scope);
  in_aggregate_ = in_aggregate;
  aggregates_seen_ = aggregates;

  Type type(Type::Kind::kBoolean);
  if (subquery.kind != ast::Subquery::Kind::kExists) {
    type = rows.columns().size() == 1 && !rows.is_open() ? rows.columns()[0].type : Type();
  }
  return subqueries_[&subquery] = add_expr({Expr::Subquery{subquery.kind, rows.relation}, type, expr.span, {}, &expr});
}

CallBinding ColumnResolver::binding_of(const ast::Call& call) const {
  const auto entry = text_.calls.find(&call);
  return entry == text_.calls.end() ? CallBinding() : entry->second;
}

const tree::Expr* ColumnResolver::resolve_call(const ast::Expr& expr, const ast::Call& call, const Scope& scope) {
  const CallBinding binding = binding_of(call);
  const bool aggregates = binding.builtin != nullptr && is_aggregate(*binding.builtin);
  if (aggregates && call.over == nullptr) ++aggregates_seen_;
  const bool in_aggregate = std::exchange(in_aggregate_, in_aggregate_ || (aggregates && call.over == nullptr));
  const bool in_window = std::exchange(in_window_, in_window_ || call.over != nullptr);

  // Inside a metric view, MEASURE names an earlier measure, even where a table has a column of that name.
  const bool names_measure = is_named(call, "measure") && scope.outputs != nullptr && summary_.view != nullptr &&
                             catalog::is_metric_view(*summary_.view);
  Arguments typed;
  tree::Exprs arguments =
      resolve_arguments(call, binding.builtin, names_measure ? Scope{scope.outputs, &scope} : scope, typed);
  tree::CallClauses* clauses = nullptr;
  if (!call.order_by.empty() || call.filter != nullptr || call.over != nullptr || binding.input != Origin::kNoInput) {
    clauses = &tree_.clauses.emplace_front();
    for (const ast::SortKey& key : call.order_by) {
      clauses->order_by.push_back({resolve(*key.value, scope), &key});
      typed.push_back({clauses->order_by.back().value->type, key.value});
    }
    clauses->filter = resolve_optional(call.filter, scope);
    clauses->has_window = call.over != nullptr;
    if (clauses->has_window) clauses->window = resolve_window(*call.over, scope);
  }
  in_aggregate_ = in_aggregate;
  in_window_ = in_window;

  Type type = binding.function != nullptr ? binding.function->returns : Type();
  if (binding.external != nullptr) type = cast_type(*binding.external->returns, syntax_);
  if (binding.input != Origin::kNoInput) {
    Rows rows = scan({.input = binding.input}, binding.name);
    add_opaque(rows, "a function's definition", binding.name);
    clauses->definition = rows.relation;
    if (!type.known() && rows.columns().size() == 1) type = rows.columns()[0].type;
  }
  if (binding.builtin != nullptr) type = call_type(*binding.builtin, typed, syntax_);
  const Expr::Call node{call.name.empty() ? "IDENTIFIER" : call.name.back().text, binding.builtin, &call, clauses};
  return add_expr({node, std::move(type), expr.span, std::move(arguments), &expr});
}

tree::Exprs ColumnResolver::resolve_arguments(const ast::Call& call, const Builtin* builtin, const Scope& scope,
                                              Arguments& typed) {
  tree::Exprs arguments;
  if (counts_rows(call)) return arguments;
  for (const ast::Expr* argument : call.arguments) {
    if (const auto* star = argument->as<ast::Star>()) {
      const Rows rows = expand_star(*star, argument->span, scope);
      for (const Column& column : rows.columns()) {
        // `struct(*)` names its fields after the columns.
        auto& [name, expr] = star_arguments_.emplace_front(ast::Name{column.name, argument->span}, ast::Expr());
        expr = {ast::ColumnRef{{&name, 1}}, argument->span};
        typed.push_back({column.type, &expr});
        arguments.push_back(use(column.id, column.type, argument->span));
      }
      if (!rows.is_open()) continue;
      typed.emplace_back();
      arguments.push_back(use_any(rows.ids(), "* over columns that are not known", argument->span));
      continue;
    }
    if (const auto* lambda = argument->as<ast::Lambda>(); lambda != nullptr && builtin != nullptr) {
      arguments.push_back(
          resolve_lambda(*argument, lambda_parameter_types(*builtin, typed, lambda->parameters.size()), scope));
    } else {
      arguments.push_back(resolve(*argument, scope));
    }
    typed.push_back({arguments.back()->type, argument});
  }
  return arguments;
}

const tree::Expr* ColumnResolver::resolve_lambda(const ast::Expr& expr, std::span<const Type> types,
                                                 const Scope& scope) {
  const ast::Lambda& lambda = *expr.as<ast::Lambda>();
  for (std::size_t i = 0; i < lambda.parameters.size(); ++i) {
    lambda_parameters_.emplace_back(lambda.parameters[i].text, i < types.size() ? types[i] : Type());
  }
  const Expr* body = resolve(*lambda.body, scope);
  lambda_parameters_.resize(lambda_parameters_.size() - lambda.parameters.size());
  return add_expr({Expr::Lambda{lambda.parameters}, body->type, expr.span, {body}, &expr});
}

tree::Window ColumnResolver::resolve_window(const ast::Window& window, const Scope& scope) {
  // With no windows in scope, a definition that names itself cannot loop.
  Scope inner = scope;
  inner.windows = {};
  tree::Window result;
  const ast::Window* current = &window;
  for (std::size_t step = 0; step <= scope.windows.size(); ++step) {
    // What a window states stands in the place of what the one that it extends does.
    tree::Exprs partition_by = resolve_all(current->partition_by, inner);
    if (result.partition_by.empty()) result.partition_by = std::move(partition_by);
    const bool is_ordered = !result.order_by.empty();
    for (const ast::SortKey& key : current->order_by) {
      const Expr* value = resolve(*key.value, inner);
      if (!is_ordered) result.order_by.push_back({value, &key});
    }
    if (result.frame == nullptr && !current->frame.span.empty()) {
      result.frame = &current->frame;
      result.distances = resolve_all(current->frame.distances, inner);
    }
    if (!current->base.present()) return result;
    const auto base = std::ranges::find_if(scope.windows, [&](const ast::NamedWindow& named) {
      return absl::EqualsIgnoreCase(named.name.text, current->base.text);
    });
    if (base == scope.windows.end()) break;
    current = &base->window;
  }
  summary_.report(ProblemCode::kInvalidQuery, current->base.span,
                  absl::StrCat("window ", current->base.text, " is not defined"));
  return result;
}

Rows ColumnResolver::generate(const ast::Call& call, Span span, std::size_t names, const Scope& scope,
                              Relation::Generate how) {
  const CallBinding binding = binding_of(call);
  Arguments typed;
  const tree::Exprs arguments = resolve_arguments(call, binding.builtin, scope, typed);
  Expr::Call node{call.name.empty() ? "IDENTIFIER" : call.name.back().text, binding.builtin, &call};
  const tree::ColumnId source = number({tree::Column::Computed{add_expr({Expr::Opaque{}, {}, span, arguments})}});

  Rows rows;
  if (binding.input != Origin::kNoInput) {
    rows = scan({.input = binding.input}, binding.name);
    node.clauses = &tree_.clauses.emplace_front(tree::CallClauses{.definition = rows.relation});
    for (Column& column : rows.edit()) column.id = merged({column.id, source});
    // `RETURNS TABLE (…)` names and types the columns.
    const auto declared = binding.function != nullptr ? binding.function->returns.children() : std::span<const Field>();
    for (std::size_t i = 0; i < declared.size() && declared.size() == rows.columns().size(); ++i) {
      rows.edit()[i].name = declared[i].name;
      rows.edit()[i].type = declared[i].type;
    }
  } else {
    std::vector<Field> fields;
    if (binding.builtin != nullptr) fields = generator_columns(*binding.builtin, typed, syntax_);
    if (fields.empty() && names == 0) rows.unknown.push_back({.id = merged({source})});
    // Where a type is unknown, the names say more of the shape than the function does.
    if (names > fields.size()) fields.assign(names, {});
    for (Field& field : fields)
      rows.add(new_column(keep(std::move(field.name)), std::move(field.type), merged({source})));
  }
  if (how.with_ordinality) rows.add(new_column("ordinality", Type(Type::Kind::kBigInt), merged({})));
  how.call = add_expr({node, {}, span, arguments});
  add_query(rows, how, span);
  return rows;
}

}  // namespace viewshed::resolver
