// Trino's JSON_TABLE.

#include "parser/tree/builder.h"

namespace viewshed::parser {

ast::TableFunction Builder::json_table(Cursor table) {
  const ast::Name function = name(table.peek());
  Growing<const ast::Expr*> arguments(arena_);
  Growing<ast::ColumnDefinition> columns(arena_);
  while (table.to_rule()) {
    Cursor part = table.enter();
    if (part.own_rule() == Rule::kJsonColumns) json_columns(part, columns, arguments);
    if (part.own_rule() != Rule::kArgument) continue;
    arguments.add(argument(part));
    if (!part.done()) expected("`,` or COLUMNS", part.peek());
  }
  return {.call = {.name = arena_.list({function}), .arguments = arguments.list()}, .columns = columns.list()};
}

// A column's default counts as one more argument.
void Builder::json_columns(Cursor list, Growing<ast::ColumnDefinition>& columns, Growing<const ast::Expr*>& arguments) {
  while (list.to_rule()) {
    Cursor entry = list.enter();
    if (entry.at(Tok::kJsonNested)) {
      json_columns(entry.next_rule(), columns, arguments);
      continue;
    }
    ast::ColumnDefinition column{name(entry.take())};
    if (entry.at(Rule::kType)) column.type = arena_.make(type(entry.enter()));
    columns.add(column);
    while (entry.to_rule()) arguments.add(expression(entry.enter()));
  }
}

}  // namespace viewshed::parser
