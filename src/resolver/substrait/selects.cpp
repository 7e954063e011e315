#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "resolver/substrait/printer.h"
#include "resolver/substrait/rules.h"
#include "resolver/tree/origins.h"

namespace viewshed::resolver::substrait {
namespace {

/// The calls of one SELECT that are computed before its outputs.
struct Calls {
  std::vector<const tree::Expr*> aggregates;
  std::vector<const tree::Expr*> windows;

  void find_in(const tree::Expr& expr) {
    const auto* call = expr.as<tree::Expr::Call>();
    const bool is_builtin = call != nullptr && call->builtin != nullptr;
    const bool has_window = is_builtin && call->clauses != nullptr && call->clauses->has_window;
    if (is_builtin && !has_window &&
        (is_aggregate(*call->builtin) || absl::StartsWithIgnoreCase(call->name, "grouping")))
      return aggregates.push_back(&expr);
    for (const tree::Expr* operand : expr.operands) find_in(*operand);
    if (!has_window) return;
    for (const tree::Expr* key : call->clauses->window.partition_by) find_in(*key);
    for (const tree::SortKey& key : call->clauses->window.order_by) find_in(*key.value);
    windows.push_back(&expr);
  }
};

bool is_limited(const tree::Relation::Order& order) { return order.limit != nullptr || order.offset != nullptr; }

}  // namespace

Rel Printer::select(const Relation& relation, const Relation* order) {
  const auto& node = *relation.as<Relation::Select>();
  if (!node.unmodelled.empty()) builder_.decline(node.unmodelled);
  if (node.qualify != nullptr) builder_.decline("QUALIFY");
  if (!node.generators.empty()) from(*node.generators[0]);
  enter(node.from != nullptr ? from(*node.from) : Source{inline_table({{builder_.number(0)}})});
  builder_.span = relation.span;
  Calls calls;
  for (const tree::Output& output : relation.outputs) {
    const auto* computed = std::get_if<tree::Column::Computed>(&tree_.columns[output.id].source);
    if (computed == nullptr || scope().source.positions.contains(output.id)) continue;
    scope().aliases[output.id] = computed->value;
    // In order, so that an output that names the one before it does not recurse through them all.
    if (!node.group_by.empty()) scope().meanings.of(*computed->value, scope().aliases);
    calls.find_in(*computed->value);
  }
  if (node.having != nullptr) calls.find_in(*node.having);
  if (order != nullptr) {
    for (const tree::SortKey& key : order->as<Relation::Order>()->keys) calls.find_in(*key.value);
  }
  filter(node.where);
  if (!node.group_by.empty() || !calls.aggregates.empty() || node.having != nullptr ||
      node.written->grouping != ast::Select::Grouping::kPlain) {
    group(node, calls.aggregates);
  }
  filter(node.having);
  add_windows(calls.windows);
  builder_.span = relation.span;
  return finish(relation.outputs, node.written->distinct, order);
}

void Printer::filter(const Expr* test) {
  if (test == nullptr) return;
  builder_.span = test->span;
  const std::size_t outer_before = outer_references_;
  scope().is_filtering = true;
  const Value passes = condition(builder_, value(*test));
  scope().is_filtering = false;
  Rel& rows = scope().source.rel;
  if (level_ > 0 && outer_references_ > outer_before) rows = renamed(std::move(rows));
  rows = rel("filter", absl::StrCat(R"("input":)", rows.json, R"(,"condition":)", passes.json), rows.types);
}

Rel Printer::finish(const tree::Outputs& outputs, bool is_distinct, const Relation* order) {
  Values columns;
  for (const tree::Output& output : outputs) {
    if (output.is_rest) builder_.decline("* over columns that are not known", "give a source that has them");
    columns.push_back(convert(builder_, column(output.id), output.type));
    if (is_distinct) columns.back() = comparable(columns.back(), "DISTINCT");
  }
  const Relation::Order none;
  const Relation::Order& ordering = order != nullptr ? *order->as<Relation::Order>() : none;
  std::vector<std::string> sorts;
  for (const auto& [expr, written] : ordering.keys) {
    using Clause = ast::SortKey::Clause;
    if (written == nullptr) builder_.decline("ORDER BY ALL");
    // Only with a LIMIT does an order within each reducer decide which rows there are.
    if (written->clause == Clause::kDistribute || (written->clause != Clause::kOrder && !is_limited(ordering)))
      continue;
    Value key = comparable(value(*expr), "ORDER BY");
    if (key.literal) continue;
    const auto position =
        static_cast<std::size_t>(std::ranges::find(columns, key.json, &Value::json) - columns.begin());
    if (position == columns.size() && is_distinct) builder_.decline("an order by what DISTINCT does not return");
    sorts.push_back(sort_field(Builder::field(position, key.type), *written));
    if (position == columns.size()) columns.push_back(std::move(key));
  }
  if (is_limited(ordering) && sorts.empty() && is_ordered(*ordering.input, text_.summary))
    builder_.decline("a LIMIT over the order of a subquery or view", "repeat the ORDER BY beside the LIMIT");

  Rel rows = project(std::move(scope().source.rel), columns);
  if (is_distinct) rows = aggregate(rows, fields_of(rows), {});
  if (!sorts.empty())
    rows = rel("sort", absl::StrCat(R"("input":)", rows.json, R"(,"sorts":[)", absl::StrJoin(sorts, ","), "]"),
               rows.types);
  rows = limited(std::move(rows), ordering);
  scopes_.pop_back();
  Values kept = fields_of(rows);
  kept.resize(outputs.size());
  return project(std::move(rows), kept);
}

Rel Printer::limited(Rel rows, const Relation::Order& order) {
  if (order.with_ties) builder_.decline("WITH TIES");
  if (!is_limited(order)) return rows;
  std::string members = absl::StrCat(R"("input":)", rows.json);
  for (const auto& [name, count] : {std::pair("offsetExpr", order.offset), std::pair("countExpr", order.limit)}) {
    if (count == nullptr) continue;
    const std::int64_t number = value(*count).integer().value_or(-1);
    if (number < 0) builder_.decline("a LIMIT or OFFSET that is no constant");
    absl::StrAppend(&members, R"(,")", name, R"(":)", builder_.number(number, Type(Kind::kBigInt)).json);
  }
  return rel("fetch", members, std::move(rows.types));
}

std::string Printer::sort_field(const Value& key, const ast::SortKey& written) {
  using Nulls = ast::SortKey::Nulls;
  const bool nulls_first = written.nulls == Nulls::kDefault ? written.descending == builder_.is_from(kHive4)
                                                            : written.nulls == Nulls::kFirst;
  return absl::StrCat(R"({"expr":)", key.json, R"(,"direction":"SORT_DIRECTION_)", written.descending ? "DESC" : "ASC",
                      nulls_first ? "_NULLS_FIRST" : "_NULLS_LAST", R"("})");
}

}  // namespace viewshed::resolver::substrait
