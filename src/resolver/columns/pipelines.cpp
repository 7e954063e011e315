#include <absl/strings/match.h>

#include <utility>

#include "resolver/columns/column_resolver.h"

namespace viewshed::resolver {

ColumnResolver::QueryRows ColumnResolver::resolve_pipeline(const ast::Pipeline& pipeline, Span span,
                                                           const Scope* outer) {
  using Kind = ast::Pipeline::Step::Kind;
  // Keeps the FROM clause's aliases, where the query is only `SELECT * FROM …`.
  const auto with_scope = [](QueryRows rows) {
    rows.from.relation = rows.output.relation;
    return std::move(rows.from);
  };
  const auto* first = std::get_if<ast::Select>(&pipeline.input->body);
  const bool is_bare = first != nullptr && first->items.size() == 1 &&
                       first->items[0].value->as<ast::Star>() != nullptr &&
                       first->items[0].value->as<ast::Star>()->qualifier.empty() &&
                       first->items[0].value->as<ast::Star>()->except.empty() && first->transform == nullptr;
  QueryRows input = resolve_query_rows(*pipeline.input, outer);
  Rows rows = is_bare ? with_scope(std::move(input)) : std::move(input.output);

  const Rows* enclosing = std::exchange(pipe_input_, &rows);
  for (const ast::Pipeline::Step& step : pipeline.steps) {
    switch (step.kind) {
      case Kind::kQuery:
      case Kind::kAggregate: rows = resolve_query(*step.query, outer); break;
      case Kind::kKeepScope: rows = with_scope(resolve_query_rows(*step.query, outer)); break;
      case Kind::kExtend: {
        Rows added = resolve_query(*step.query, outer);
        rows.relation = added.relation;
        rows.append(std::move(added));
        break;
      }
      case Kind::kSet:
      case Kind::kDrop: set_or_drop(rows, step, outer); break;
    }
  }
  pipe_input_ = enclosing;

  QueryRows result{.output = expand_star({}, {}, {.from = &rows})};
  result.output.relation = rows.relation;
  add_opaque(result.output, "the pipe operator |>", span);
  result.from = std::move(rows);
  return result;
}

void ColumnResolver::set_or_drop(Rows& rows, const ast::Pipeline::Step& step, const Scope* outer) {
  for (const ast::SelectItem& item : std::get<ast::Select>(step.query->body).items) {
    const Expr* resolved = resolve(*item.value, {&rows, outer});
    const bool drops = step.kind == ast::Pipeline::Step::Kind::kDrop;
    Column value = drops ? Column() : computed_column({}, resolved);
    const std::string_view name = item.aliases.empty() ? implicit_name(*item.value) : item.aliases[0].text;
    const std::size_t count = rows.columns().size();
    bool found = false;
    for (std::size_t i = 0; i < count; ++i) {
      Column& column = rows.edit()[i];
      if (column.visibility != Column::Visibility::kVisible || !absl::EqualsIgnoreCase(column.name, name)) continue;
      found = true;
      // The old value can still be reached through its table's alias.
      Column old = drops ? Column() : std::exchange(column, value);
      column.name = name;
      if (drops) {
        column.visibility = Column::Visibility::kQualifiedOnly;
      } else {
        old.visibility = Column::Visibility::kQualifiedOnly;
        rows.add(std::move(old));
      }
    }
    if (!found && !drops && !item.aliases.empty()) {
      // Reports the name, unless the schema is unknown.
      resolve_name(item.aliases.first(1), {&rows, outer});
      value.name = name;
      rows.add(std::move(value));
    }
  }
}

}  // namespace viewshed::resolver
