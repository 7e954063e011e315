// What follows FROM, and the steps of a pipe.

#include "parser/tree/builder.h"

namespace viewshed::parser {
namespace {

/// A clause may not follow one of a higher rank.
enum class Rank : std::uint8_t { kWhere, kGroup, kHaving, kQualify, kSort, kLimit };

Rank rank_of(Tok clause) {
  switch (clause) {
    case Tok::kWhere: return Rank::kWhere;
    case Tok::kGroupClause: return Rank::kGroup;
    case Tok::kHaving: return Rank::kHaving;
    case Tok::kQualifyClause: return Rank::kQualify;
    case Tok::kSortClause: return Rank::kSort;
    default: return Rank::kLimit;
  }
}

/// Engines disagree on where WINDOW stands, but all put it after HAVING.
bool may_follow(const Token& earlier, const Token& later) {
  if (earlier.spelled == later.spelled) return false;
  if (later.kind == Tok::kWindowClause) return true;
  if (earlier.kind == Tok::kWindowClause) return rank_of(later.kind) > Rank::kHaving;
  return rank_of(earlier.kind) <= rank_of(later.kind);
}

}  // namespace

void Builder::clauses(Cursor& at, ast::Select* select, ast::Query& term, ast::Query& whole) {
  Growing<ast::SortKey> keys(arena_);
  Growing<const Token*> seen(arena_);
  while (auto clause = at.accept(Rule::kClause)) {
    const Token& word = clause->peek();
    const bool is_window = word.kind == Tok::kWindowClause;
    for (const Token* earlier : seen) {
      if (!may_follow(*earlier, word)) {
        throw Refusal{absl::StrCat(describe(word, text_), " cannot follow ", describe(*earlier, text_)), word.span};
      }
    }
    seen.add(&word);
    if (is_window || rank_of(word.kind) < Rank::kSort) {
      if (select == nullptr) expected("the end of the query", word);
      select_clause(*clause, *select);
      if (keys.empty() && whole.limit == nullptr && whole.offset == nullptr) term.span.end = clause->span().end;
    } else if (word.kind == Tok::kSortClause) {
      sort_keys(clause->enter(), keys);
    } else if (word.kind == Tok::kFetchClause) {
      if (whole.limit != nullptr) expected("one limit", word);
      whole.with_ties = clause->has(Tok::kTies);
      whole.limit = clause->has(Tok::kQuestion) ? make(ast::Parameter{}, clause->span())
                                                : make(ast::Literal{ast::Literal::Kind::kNumber, "1"}, clause->span());
      if (clause->to(Tok::kNumber)) whole.limit = number(clause->peek(), nullptr);
    } else {
      const ast::Exprs counts = expressions(*clause);
      if (word.kind == Tok::kOffsetClause || counts.size() == 2) {
        if (whole.offset != nullptr) expected("one offset", word);
        whole.offset = counts.front();
      }
      if (word.kind == Tok::kLimitClause && !is_word(*counts.back(), "all")) whole.limit = counts.back();
    }
    whole.span.end = clause->span().end;
  }
  // ORDER BY ALL names no column beyond the select list.
  whole.order_by_all = keys.size() == 1 && is_word(*keys[0].value, "all");
  if (!whole.order_by_all) whole.order_by = keys.list();
}

void Builder::select_clause(Cursor clause, ast::Select& into) {
  switch (clause.kind()) {
    case Tok::kWhere: into.where = expression(clause.next_rule()); break;
    case Tok::kHaving: into.having = expression(clause.next_rule()); break;
    case Tok::kQualifyClause: into.qualify = expression(clause.next_rule()); break;
    case Tok::kGroupClause: group_by(clause, into); break;
    default: {
      Growing<ast::NamedWindow> windows(arena_);
      while (clause.to_rule()) {
        Cursor definition = clause.enter();
        windows.add({name(definition.take()), window(definition.next_rule())});
      }
      into.windows = windows.list();
    }
  }
}

ast::Pipeline::Step Builder::pipe_step(Cursor step) {
  using Kind = ast::Pipeline::Step::Kind;
  const Span span{step.skip().peek().span.begin, step.span().end};
  const Span nowhere{span.begin, span.begin};
  ast::Relation* input = arena_.make(ast::Relation{ast::PipeInput{}, {.span = nowhere}, nowhere});
  ast::Query* result = step.at(Rule::kSelect) ? select_term(step, input) : select_all(input, span);
  auto& body = std::get<ast::Select>(result->body);
  if (step.peek().span.begin != span.begin || step.at(Rule::kClause)) {
    const Kind kind = step.peek().span.begin == span.begin ? Kind::kKeepScope : Kind::kQuery;
    if (kind == Kind::kKeepScope && step.peek().kind == Tok::kGroupClause) expected("AGGREGATE", step.peek());
    clauses(step, &body, *result, *result);
    return {kind, result};
  }
  if (step.at(Rule::kJoinStep)) {
    body.from = with_steps(input, step);
    return {Kind::kKeepScope, result};
  }
  if (step.at(Rule::kSample)) {
    sample(step, *input);
    return {Kind::kKeepScope, result};
  }
  if (const auto word = step.accept(Rule::kSetOperator)) {
    if (word->has(Tok::kName))
      throw Refusal{"BY NAME is not supported in a pipe", word->span(), ProblemCode::kUnsupported};
    result->span = nowhere;
    const ast::SetOperation operation{arena_.list<const ast::Query*>({result, term(step.enter())}),
                                      arena_.list({set_operator(*word)})};
    return {Kind::kQuery, arena_.make(ast::Query{.body = operation, .span = span})};
  }
  const Tok verb = step.take().kind;
  if (verb == Tok::kAs) {
    input->alias = {.name = name(step.take()), .span = span};
    return {Kind::kKeepScope, result};
  }
  if (verb != Tok::kAggregate) {
    body.items = pipe_items(step);
    return {verb == Tok::kExtend ? Kind::kExtend : verb == Tok::kSet ? Kind::kSet : Kind::kDrop, result};
  }

  if (step.done()) expected("an expression", step.peek());
  const auto aggregates = step.at(Rule::kSelectItems) ? select_items(step.enter()) : ast::List<ast::SelectItem>();
  Growing<ast::SelectItem> items(arena_);
  Growing<const ast::Expr*> keys(arena_);
  if (step.to_rule()) items.add_all(select_items(step.enter()));
  for (const ast::SelectItem& key : items) keys.add(key.value);
  items.add_all(aggregates);
  body.items = items.list();
  body.group_by = keys.list();
  return {Kind::kAggregate, result};
}

ast::List<ast::SelectItem> Builder::pipe_items(Cursor step) {
  if (step.at(Rule::kSelectItems)) return select_items(step.enter());
  Growing<ast::SelectItem> items(arena_);
  while (step.to_rule()) {
    Cursor item = step.enter();
    if (item.own_rule() == Rule::kPath) {
      items.add({.value = column_ref(item), .span = item.span()});
    } else {
      const ast::Names column = names(item.enter());
      items.add({expression(item.next_rule()), column.last(1), item.span()});
    }
  }
  return items.list();
}

}  // namespace viewshed::parser
