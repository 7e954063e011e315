#include <utility>

#include "resolver/columns/column_resolver.h"

namespace viewshed::resolver {

const tree::Expr* ColumnResolver::use(tree::ColumnId column, Type type, Span span) {
  return add_expr({Expr::Column{column}, std::move(type), span});
}

const tree::Expr* ColumnResolver::use_any(const tree::ColumnIds& columns, std::string_view what, Span span, Role role) {
  return add_expr({Expr::Opaque{what, role}, {}, span, {use(merged(columns), {}, span)}});
}

tree::ColumnId ColumnResolver::number(tree::Column column) {
  tree_.columns.push_back(std::move(column));
  return static_cast<tree::ColumnId>(tree_.columns.size() - 1);
}

tree::ColumnId ColumnResolver::merged(tree::ColumnIds columns, Role role) {
  return number({tree::Column::Merged{std::move(columns), role}});
}

Column ColumnResolver::new_column(std::string_view name, Type type, tree::ColumnId id) {
  return {.name = name, .type = std::move(type), .id = id, .identity = next_identity_++};
}

Column ColumnResolver::computed_column(std::string_view name, const Expr* value) {
  return new_column(name, value->type, number({tree::Column::Computed{value}}));
}

void ColumnResolver::add_relation(Rows& rows, Relation::Node node, Span span) {
  rows.relation =
      &tree_.relations.emplace_back(Relation{.node = std::move(node),
                                             .span = span,
                                             .index = static_cast<std::uint32_t>(tree_.relations.size()),
                                             .columns_before = static_cast<tree::ColumnId>(tree_.columns.size())});
}

void ColumnResolver::add_query(Rows& rows, Relation::Node node, Span span) {
  add_relation(rows, std::move(node), span);
  tree_.relations.back().outputs = rows.outputs();
}

void ColumnResolver::add_opaque(Rows& rows, std::string_view what, Span span, Conditions conditions) {
  add_query(rows, Relation::Opaque{what, {rows.relation}, std::move(conditions)}, span);
}

Rows ColumnResolver::unknown_rows(Span span, tree::ColumnIds sources, Role role) {
  Rows rows;
  rows.unknown.push_back({.id = merged(std::move(sources), role)});
  add_opaque(rows, "a relation whose columns are not known", span);
  return rows;
}

}  // namespace viewshed::resolver
