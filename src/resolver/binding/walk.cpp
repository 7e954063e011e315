#include "resolver/binding/walk.h"

#include "base/overloaded.h"

namespace viewshed::resolver {

void Walker::visit_query(const ast::Query& query) {
  for (const ast::Cte& cte : query.ctes) visit_query(*cte.query);
  visit_query_body(query);
}

void Walker::visit_query_body(const ast::Query& query) {
  std::visit(Overloaded{
                 [&](const ast::Select& select) { visit_select(select); },
                 [&](const ast::SetOperation& operation) {
                   for (const ast::Query* operand : operation.operands) visit_query(*operand);
                 },
                 [&](const ast::InlineTable& table) {
                   for (const ast::Exprs row : table.rows) visit_exprs(row);
                 },
                 [&](const ast::Nested& nested) { visit_query(*nested.query); },
                 [&](const ast::Pipeline& pipeline) {
                   visit_query(*pipeline.input);
                   for (const ast::Pipeline::Step& step : pipeline.steps) visit_query(*step.query);
                 },
             },
             query.body);
  visit_keys(query.order_by);
  visit_optional(query.offset);
  visit_optional(query.limit);
}

void Walker::visit_select(const ast::Select& select) {
  for (const ast::SelectItem& item : select.items) visit_expr(*item.value);
  if (select.from != nullptr) visit_relation(*select.from);
  visit_optional(select.where);
  visit_exprs(select.group_by);
  visit_optional(select.having);
  for (const ast::NamedWindow& named : select.windows) visit_window(named.window);
  visit_optional(select.qualify);
}

void Walker::visit_relation(const ast::Relation& relation) {
  std::visit(Overloaded{
                 [&](const ast::TableRef& table) {
                   visit_optional(table.name.dynamic);
                   visit_optional(table.as_of);
                   visit_exprs(table.sample_arguments);
                 },
                 [&](const ast::DerivedTable& derived) { visit_query(*derived.query); },
                 [&](const ast::TableFunction& function) {
                   visit_call(function.call);
                   visit_exprs(function.input_keys);
                 },
                 [&](const ast::InlineTable& table) {
                   for (const ast::Exprs row : table.rows) visit_exprs(row);
                 },
                 [&](const ast::Parenthesized& parenthesized) { visit_relation(*parenthesized.inner); },
                 [](const ast::PipeInput&) {},
                 [&](const ast::Joined& joined) {
                   visit_relation(*joined.first);
                   for (const ast::Joined::Step& step : joined.steps) visit_step(step);
                 },
             },
             relation.node);
  visit_optional(relation.watermark);
}

void Walker::visit_step(const ast::Joined::Step& step) {
  std::visit(Overloaded{
                 [&](const ast::Join& join) {
                   visit_relation(*join.right);
                   visit_optional(join.on);
                 },
                 [&](const ast::LateralView& view) { visit_expr(*view.generator); },
                 [&](const ast::Pivot& pivot) {
                   visit_exprs(pivot.aggregates);
                   visit_exprs(pivot.for_columns);
                   visit_exprs(pivot.values);
                 },
                 [&](const ast::Unpivot& unpivot) {
                   for (const ast::Unpivot::Group& group : unpivot.groups) visit_exprs(group.columns);
                 },
             },
             step);
}

void Walker::visit_expr(const ast::Expr& expr) {
  std::visit(Overloaded{
                 [](const ast::Literal&) {},
                 [](const ast::ColumnRef&) {},
                 [](const ast::Star&) {},
                 [](const ast::Parameter&) {},
                 [&](const ast::Interval& interval) { visit_exprs(interval.values); },
                 [&](const ast::FieldAccess& access) { visit_expr(*access.base); },
                 [&](const ast::Chain& chain) { visit_exprs(chain.operands); },
                 [&](const ast::Operation& operation) { visit_exprs(operation.operands); },
                 [&](const ast::Named& named) { visit_expr(*named.value); },
                 [&](const ast::Call& call) { visit_call(call); },
                 [&](const ast::Case& choice) {
                   visit_optional(choice.operand);
                   for (const ast::Case::Branch& branch : choice.branches) {
                     visit_expr(*branch.when);
                     visit_expr(*branch.then);
                   }
                   visit_optional(choice.otherwise);
                 },
                 [&](const ast::Cast& cast) { visit_expr(*cast.value); },
                 [&](const ast::Subquery& subquery) { visit_query(*subquery.query); },
                 [&](const ast::Lambda& lambda) { visit_expr(*lambda.body); },
                 [&](const ast::DynamicName& name) {
                   visit_expr(*name.text);
                   if (name.call != nullptr) visit_call(*name.call);
                 },
             },
             expr.node);
}

void Walker::visit_call(const ast::Call& call) {
  visit_exprs(call.arguments);
  visit_optional(call.filter);
  visit_keys(call.order_by);
  if (call.over != nullptr) visit_window(*call.over);
}

void Walker::visit_window(const ast::Window& window) {
  visit_exprs(window.partition_by);
  visit_keys(window.order_by);
  visit_exprs(window.frame.distances);
}

void Walker::visit_keys(ast::List<ast::SortKey> keys) {
  for (const ast::SortKey& key : keys) visit_expr(*key.value);
}

void Walker::visit_exprs(ast::Exprs exprs) {
  for (const ast::Expr* expr : exprs) visit_expr(*expr);
}

void Walker::visit_optional(const ast::Expr* expr) {
  if (expr != nullptr) visit_expr(*expr);
}

}  // namespace viewshed::resolver
