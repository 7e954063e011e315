// WITH, set operations, SELECT and VALUES.

#include <absl/strings/match.h>

#include <utility>

#include "parser/tree/builder.h"

namespace viewshed::parser {
namespace {

bool is_table_query(const ast::Query& query) {
  const auto* select = std::get_if<ast::Select>(&query.body);
  const auto* table =
      select != nullptr && select->from != nullptr ? std::get_if<ast::TableRef>(&select->from->node) : nullptr;
  return table != nullptr && table->is_table_query;
}

}  // namespace

ast::Query* Builder::query(Cursor query) {
  declare_functions(query);
  if (!query.at(Rule::kWith)) return query_body(query.enter());
  const ast::Query ctes = with(query.enter());
  ast::Query* result = under(ctes, query_body(query.enter()));
  result->span = query.span();
  return result;
}

// Returns a query of which only the WITH clause is filled in.
ast::Query Builder::with(Cursor with) {
  const bool recursive = with.skip().at(Tok::kRecursiveCtes);
  Growing<ast::Cte> ctes(arena_);
  while (with.to_rule()) {
    Cursor definition = with.enter();
    ast::Cte cte{.name = name(definition.take()), .span = definition.span()};
    if (const auto list = definition.accept(Rule::kNameList)) cte.columns = names(*list);
    cte.query = inner_query(definition.next_rule());
    ctes.add(cte);
  }
  return {.ctes = ctes.list(), .recursive = recursive, .with = with.span()};
}

ast::Query* Builder::under(const ast::Query& with, ast::Query* query) {
  if (with.ctes.empty()) return query;
  if (!query->ctes.empty() || is_table_query(*query))
    query = arena_.make(ast::Query{.body = ast::Nested{query}, .span = query->span});
  query->ctes = with.ctes;
  query->recursive = with.recursive;
  query->with = with.with;
  return query;
}

ast::Query* Builder::query_body(Cursor body) {
  ast::Query* input = Cursor(body).skip().at(Rule::kSetOperator) ? set_operation(body) : term(body.enter());
  if (body.done()) return input;
  Growing<ast::Pipeline::Step> steps(arena_);
  while (!body.done()) steps.add(pipe_step(body.enter()));
  return arena_.make(ast::Query{.body = ast::Pipeline{input, steps.list()}, .span = body.span()});
}

ast::SetOperation::Op Builder::set_operator(const Cursor& words) {
  using enum ast::SetOperation::Op::Kind;
  const bool all = words.has(Tok::kAllRows);
  if (words.at(Tok::kUnion)) return {kUnion, all};
  return {words.at(Tok::kIntersect) ? kIntersect : kExcept, all};
}

ast::Query* Builder::set_operation(Cursor& at) {
  using Op = ast::SetOperation::Op;
  const std::uint32_t begin = at.peek().span.begin;
  ast::Query* whole = arena_.make(ast::Query{});
  Growing<const ast::Query*> terms(arena_);
  Growing<Op> words(arena_);
  terms.add(term(at.enter()));
  const bool by_name = Cursor(at).enter().has(Tok::kName);
  while (const auto word = at.accept(Rule::kSetOperator)) {
    if (word->has(Tok::kName) != by_name || (by_name && !word->at(Tok::kUnion))) {
      throw Refusal{"BY NAME is supported only where every operator is a UNION that has it", word->span(),
                    ProblemCode::kUnsupported};
    }
    words.add(set_operator(*word));
    const Cursor operand = at.enter();
    terms.add(term(operand, at.at(Rule::kSetOperator) ? nullptr : whole));
  }
  whole->span = at.since(begin);
  whole->body = ast::SetOperation{terms.list(), words.list(), by_name};
  const auto intersections = static_cast<std::size_t>(std::ranges::count(words, Op::Kind::kIntersect, &Op::kind));
  if (syntax_.dialect == Dialect::kHive || intersections == 0 || intersections == words.size()) return whole;

  // Outside Hive, INTERSECT binds tighter than the others.
  Growing<const ast::Query*> operands(arena_);
  Growing<Op> loose(arena_);
  for (std::size_t first = 0, last = 0; first < terms.size(); first = ++last) {
    while (last < words.size() && words[last].kind == Op::Kind::kIntersect) ++last;
    const ast::SetOperation run{terms.list().subspan(first, last - first + 1),
                                words.list().subspan(first, last - first)};
    const Span span{terms[first]->span.begin, terms[last]->span.end};
    operands.add(first == last ? terms[first] : arena_.make(ast::Query{.body = run, .span = span}));
    if (last < words.size()) loose.add(words[last]);
  }
  whole->body = ast::SetOperation{operands.list(), loose.list()};
  return whole;
}

// The ORDER BY and LIMIT of a set operation's last term belong to `whole`.
ast::Query* Builder::term(Cursor term, ast::Query* whole) {
  const Token& first = term.peek();
  ast::Query* result = nullptr;
  if (term.at(Rule::kSelect) || term.at(Rule::kFrom)) {
    result = select_term(term, std::exchange(shared_from_, nullptr));
    auto& body = std::get<ast::Select>(result->body);
    clauses(term, body.applies_changes ? nullptr : &body, *result, whole != nullptr ? *whole : *result);
    return result;
  }
  if (shared_from_ != nullptr) expected("SELECT", first);
  if (const auto inner = term.accept(Rule::kSubquery)) {
    result = arena_.make(ast::Query{.body = ast::Nested{inner_query(*inner)}, .span = inner->span()});
  } else if (const auto rows = term.accept(Rule::kValues)) {
    const ast::InlineTable table = values(*rows);
    const ast::Alias named = alias(term);
    const Span span = term.since(first.span.begin);
    result = named.name.present() ? select_all(arena_.make(ast::Relation{table, named, span}), span)
                                  : arena_.make(ast::Query{.body = table, .span = span});
  } else {
    const Cursor table = term.next_rule();
    result = table_query(table, term.since(first.span.begin));
    // Its span must stay on those two words.
    if (!term.done() && whole == nullptr)
      result = arena_.make(ast::Query{.body = ast::Nested{result}, .span = result->span});
  }
  clauses(term, nullptr, *result, whole != nullptr ? *whole : *result);
  return result;
}

// `input` stands for the FROM clause in a multi-insert or a pipe.
ast::Query* Builder::select_term(Cursor& at, const ast::Relation* input) {
  const std::uint32_t begin = at.peek().span.begin;
  ast::Query* result = arena_.make(ast::Query{});
  auto& body = std::get<ast::Select>(result->body);
  body.from = input;
  while (at.at(Rule::kSelect) || at.at(Rule::kFrom)) {
    if (at.at(Rule::kSelect)) {
      select(at.enter(), body);
    } else {
      if (input != nullptr) expected("no second FROM", at.peek());
      body.from = from(at.enter());
    }
  }
  if (const auto feed = at.accept(Rule::kChangeFeed)) change_feed(*feed, body);
  result->span = at.since(begin);
  if (at.at(Rule::kLateralView)) {
    const Span nowhere{result->span.end, result->span.end};
    if (body.from == nullptr) {
      body.from = arena_.make(ast::Relation{ast::InlineTable{arena_.list({ast::Exprs()})}, {.span = nowhere}, nowhere});
    }
    body.from = with_steps(body.from, at);
    result->span = at.since(begin);
  }
  if (body.items.empty() && body.transform == nullptr) *result = *select_all(body.from, result->span);
  return result;
}

ast::Query* Builder::select_all(const ast::Relation* from, Span span) {
  const Span nowhere{span.begin, span.begin};
  const ast::SelectItem all{.value = make(ast::Star{}, nowhere), .span = nowhere};
  return arena_.make(ast::Query{.body = ast::Select{.items = arena_.list({all}), .from = from}, .span = span});
}

ast::Query* Builder::table_query(Cursor name, Span span) {
  ast::Relation* table = table_relation({.name = table_name(name), .is_table_query = true});
  table->span = name.span();
  table->alias.span = {table->span.end, table->span.end};
  return select_all(table, span);
}

void Builder::select(Cursor select, ast::Select& into) {
  into.distinct = select.accept(Tok::kSelect) && select.at(Tok::kDistinct);
  const Cursor list = select.next_rule();
  if (list.own_rule() == Rule::kTransform) {
    transform(list, into);
  } else {
    into.items = select_items(list);
  }
}

ast::SelectItem Builder::select_item(Cursor item) {
  ast::SelectItem result{.value = item_expression(item.enter()), .span = item.span()};
  if (result.value->as<ast::Star>() == nullptr) {
    value(result.value);
  } else if (!item.done()) {
    expected("`,` or FROM after `*`", item.peek());
  }
  if (item.done()) return result;
  item.accept(Tok::kAs);
  result.aliases = item.at(Rule::kNameList) ? names(item.enter()) : arena_.list({name(item.take())});
  return result;
}

ast::List<ast::SelectItem> Builder::select_items(Cursor list) {
  Growing<ast::SelectItem> items(arena_);
  while (list.to_rule()) items.add(select_item(list.enter()));
  return items.list();
}

void Builder::transform(Cursor transform, ast::Select& into) {
  ast::Transform result{.span = transform.span()};
  Growing<ast::SelectItem> inputs(arena_);
  Growing<ast::ColumnDefinition> outputs(arena_);
  while (transform.to_rule()) {
    Cursor part = transform.enter();
    if (part.own_rule() == Rule::kExpressions) {
      for (const ast::Expr* input : item_expressions(part)) inputs.add({.value = input, .span = input->span});
    } else if (part.own_rule() == Rule::kString) {
      result.script = string(part).value;
    } else if (part.own_rule() == Rule::kScriptColumn) {
      outputs.add(column(part));
    } else {
      discard_expressions(part);
    }
  }
  result.outputs = outputs.list();
  into.items = inputs.list();
  into.transform = arena_.make(result);
}

ast::InlineTable Builder::values(Cursor values) {
  Growing<ast::Exprs> rows(arena_);
  while (values.to_rule()) {
    const ast::Expr* row = expression(values.enter());
    const auto* several = row->as<ast::Operation>();
    const auto* call = row->as<ast::Call>();
    if (several != nullptr && several->kind == ast::Operation::Kind::kRow) {
      rows.add(several->operands);
    } else if (call != nullptr && call == calls_.list().back() && call->name.size() == 1 && call->over == nullptr &&
               call->filter == nullptr && call->order_by.empty() && !call->arguments.empty() &&
               absl::EqualsIgnoreCase(call->name[0].text, "row")) {
      // Trino prints each row as `ROW (1, 2)`, which is then no call.
      calls_.truncate(calls_.size() - 1);
      rows.add(call->arguments);
    } else {
      rows.add(arena_.list({row}));
    }
  }
  return {rows.list()};
}

}  // namespace viewshed::parser
