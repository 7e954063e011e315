// The flows and streams of Databricks' pipelines.

#include "parser/tree/builder.h"

namespace viewshed::parser {

ast::Insert Builder::flow(Cursor flow) {
  const bool applies_changes = !flow.has(Tok::kInsert);
  flow.to(Tok::kInto);
  ast::Insert::Target target{.table = table_name(flow.next_rule()), .by_name = true};
  target.query = query(flow.next_rule());
  const auto* select = std::get_if<ast::Select>(&target.query->body);
  if (applies_changes && (select == nullptr || !select->applies_changes)) {
    throw Refusal{"expected FROM, KEYS and SEQUENCE BY", target.query->span};
  }
  return {.targets = arena_.list({target}), .is_flow = true};
}

void Builder::change_feed(Cursor feed, ast::Select& into) {
  const Span nowhere{feed.peek().span.begin, feed.peek().span.begin};
  Growing<const ast::Expr*> picks(arena_);
  for (Cursor keys = feed.next_rule(); keys.to_rule();) picks.add(column_ref(keys.enter()));
  ast::Exprs kept;
  ast::Exprs sequence;
  bool keeps_history = false;
  while (feed.to_rule()) {
    Cursor clause = feed.enter();
    switch (clause.kind()) {
      case Tok::kColumns:
        if (!kept.empty()) expected("one COLUMNS", clause.peek());
        kept = changed_columns(clause.next_rule());
        break;
      case Tok::kStored: keeps_history = written(feed.previous()) != "1"; break;
      case Tok::kSystem:
      case Tok::kSequence:
        sequence = expressions(clause.next_rule());
        picks.add_all(sequence);
        break;
      case Tok::kWhere:
      case Tok::kApply: picks.add(expression(clause.next_rule())); break;
      default: break;
    }
  }
  Growing<ast::SelectItem> items(arena_);
  if (kept.empty()) items.add({.value = make(ast::Star{}, nowhere), .span = nowhere});
  for (const ast::Expr* column : kept) items.add({.value = column, .span = column->span});
  if (keeps_history && !sequence.empty()) {
    // Each version of a row says from when to when it held.
    const Span span{sequence.front()->span.begin, sequence.back()->span.end};
    const ast::Expr* time =
        sequence.size() == 1 ? sequence[0] : make(ast::Operation{ast::Operation::Kind::kRow, false, sequence}, span);
    for (const std::string_view column : {"__START_AT", "__END_AT"}) {
      items.add({time, arena_.list({ast::Name{column, span}}), span});
    }
  }
  into.items = items.list();
  into.group_by = picks.list();
  into.applies_changes = true;
}

ast::Exprs Builder::changed_columns(Cursor list) {
  Growing<const ast::Expr*> columns(arena_);
  if (const auto all = list.accept(Rule::kStar)) columns.add(star(*all, {}, all->span()));
  if (list.at(Rule::kPathList)) list = list.enter();
  while (list.to_rule()) columns.add(column_ref(list.enter()));
  return columns.list();
}

void Builder::add_watermark(Cursor clause, ast::Relation& relation) {
  if (relation.watermark != nullptr) expected("one WATERMARK", clause.peek());
  const ast::Expr* time = expression(clause.next_rule());
  if (clause.accept(Tok::kAs)) {
    const ast::Name column = name(clause.take());
    time = make(ast::Named{column, time}, clause.since(time->span.begin));
  }
  discard_expressions(clause);
  relation.watermark = time;
}

}  // namespace viewshed::parser
