// The FROM clause.

#include <utility>

#include "parser/tree/builder.h"

namespace viewshed::parser {
namespace {

/// Hive's `t('key'='value')`, which the grammar takes for a call.
bool is_option_list(Cursor list) {
  const std::uint32_t size = list.tokens_left();
  if (size < 5 || size % 4 != 1) return false;
  for (std::uint32_t i = 1; i < size; i += 4) {
    if (list.peek(i).kind != Tok::kString || list.peek(i + 1).kind != Tok::kEqual ||
        list.peek(i + 2).kind != Tok::kString) {
      return false;
    }
    if (i + 4 < size && list.peek(i + 3).kind != Tok::kComma) return false;
  }
  return true;
}

ast::Alias no_alias(std::uint32_t offset) { return {.span = {offset, offset}}; }

}  // namespace

const ast::Relation* Builder::from(Cursor from) {
  if (from.skip().at(Tok::kUniquejoinClause)) return unique_join(from);
  Cursor list = from.enter();
  return with_steps(relation(list.enter()), list);
}

// A full join of all the tables, on the keys that each lists.
const ast::Relation* Builder::unique_join(Cursor& at) {
  const ast::Relation* first = nullptr;
  Steps steps(arena_);
  Growing<const ast::Expr*> keys(arena_);
  while (at.to_rule()) {
    Cursor source = at.enter();
    ast::Relation* table = table_relation({.name = table_name(source.next_rule())});
    const Span span = std::get<ast::TableRef>(table->node).name.span;
    table->alias = source.at(Tok::kWord) ? ast::Alias{.name = name(source.peek()), .span = source.take().span}
                                         : no_alias(span.end);
    table->span = source.since(span.begin);
    keys.add_all(expressions(source.next_rule()));
    if (first == nullptr) {
      first = table;
    } else {
      steps.add(ast::Join{.kind = ast::Join::Kind::kFull, .right = table});
    }
  }
  const Span span = at.since(first->span.begin);
  std::get<ast::Join>(steps.back()).on = make(ast::Operation{ast::Operation::Kind::kRow, false, keys.list()}, span);
  return arena_.make(ast::Relation{ast::Joined{first, steps.list()}, no_alias(span.end), span});
}

const ast::Relation* Builder::with_steps(const ast::Relation* first, Cursor& at) {
  if (!at.at(Rule::kJoinStep) && !at.at(Rule::kLateralView)) return first;
  const int height_of_siblings = std::exchange(height_, 0);
  Steps steps(arena_);
  Growing<std::size_t> open_joins(arena_);
  while (at.at(Rule::kJoinStep) || at.at(Rule::kLateralView)) {
    Cursor step = at.enter();
    if (step.own_rule() == Rule::kJoinStep && step.rule() != Rule::kNoRule) step = step.enter();
    if (step.own_rule() == Rule::kLateralView) {
      steps.add(lateral_view(step));
    } else if (step.own_rule() == Rule::kPivot) {
      steps.add(pivot(step));
    } else if (step.own_rule() == Rule::kUnpivot) {
      steps.add(unpivot(step));
    } else if (step.at(Tok::kOn) || step.at(Tok::kUsing)) {
      join_condition(step, steps, open_joins);
    } else {
      // A comma ends any nesting of joins.
      if (step.at(Tok::kComma)) open_joins.truncate(0);
      open_joins.add(steps.size());
      steps.add(join(step));
    }
  }
  height_ = std::max(height_, height_of_siblings);
  const Span span = at.since(first->span.begin);
  return arena_.make(ast::Relation{ast::Joined{first, steps.list()}, no_alias(span.end), span});
}

// A condition belongs to the last join that has none. In `a JOIN b JOIN c ON x ON y`, that join's right side is all
// that came since.
void Builder::join_condition(Cursor step, Steps& steps, Growing<std::size_t>& open_joins) {
  if (open_joins.empty()) expected("JOIN", step.peek());
  const std::size_t index = open_joins.back();
  open_joins.truncate(open_joins.size() - 1);
  auto& join = std::get<ast::Join>(steps[index]);
  if (index + 1 < steps.size()) {
    deepen(step.peek().span);
    Steps inner(arena_);
    inner.add_all(steps.list().subspan(index + 1));
    steps.truncate(index + 1);
    const Span span = step.since(join.right->span.begin);
    join.right = arena_.make(ast::Relation{ast::Joined{join.right, inner.list()}, no_alias(span.end), span});
  }
  if (step.take().kind == Tok::kOn) {
    join.on = expression(step.enter());
  } else {
    join.using_columns = names(step.enter());
  }
}

ast::Join Builder::join(Cursor step) {
  using Kind = ast::Join::Kind;
  const auto word = [&](Tok spelled) { return step.peek().spelled == spelled && step.accept(Tok::kJoinWord); };
  ast::Join result{.is_comma = step.at(Tok::kComma), .natural = word(Tok::kNatural)};
  const bool left = word(Tok::kLeft);
  if (word(Tok::kSemi)) {
    result.kind = Kind::kSemi;
  } else if (word(Tok::kAnti)) {
    result.kind = Kind::kAnti;
  } else if (left || word(Tok::kRight) || word(Tok::kFull)) {
    result.kind = step.previous().spelled == Tok::kFull ? Kind::kFull : Kind::kRight;
    if (left) result.kind = Kind::kLeft;
    word(Tok::kOuter);
  } else if (result.is_comma || word(Tok::kCross)) {
    result.kind = Kind::kCross;
  } else {
    word(Tok::kInner);
  }
  if (step.at(Tok::kJoinWord)) expected("JOIN", step.peek());
  result.right = relation(step.next_rule());
  return result;
}

ast::Relation* Builder::table_relation(const ast::TableRef& table) {
  ast::Relation* result = arena_.make(ast::Relation{table});
  table_refs_.add(&std::get<ast::TableRef>(result->node));
  return result;
}

ast::Relation* Builder::function_relation(const ast::TableFunction& function) {
  ast::Relation* result = arena_.make(ast::Relation{function});
  calls_.add(&std::get<ast::TableFunction>(result->node).call);
  return result;
}

ast::Relation* Builder::relation(Cursor relation) {
  const bool lateral = relation.accept(Tok::kLateralRelation);
  const bool stream = relation.accept(Tok::kStreamRelation);
  const bool after_table_word = relation.accept(Tok::kTable);
  const bool in_parentheses = relation.accept(Tok::kLeftParen);
  ast::Relation* result = nullptr;
  if (relation.at(Rule::kTableName)) {
    result = named_relation(relation);
  } else if (relation.at(Rule::kSubquery)) {
    result = arena_.make(ast::Relation{ast::DerivedTable{inner_query(relation.enter()), lateral || after_table_word}});
  } else if (relation.at(Rule::kJsonTable)) {
    result = function_relation(json_table(relation.enter()));
  } else if (relation.at(Rule::kValues)) {
    result = arena_.make(ast::Relation{values(relation.enter())});
  } else {
    Cursor list = relation.enter();
    ast::Relation* first = this->relation(list.enter());
    // `STREAM(t)` is the table itself.
    const bool is_table = stream && list.done() && !first->alias.name.present();
    result = is_table ? first : arena_.make(ast::Relation{ast::Parenthesized{with_steps(first, list)}});
  }
  if (in_parentheses) relation.take();
  result->is_stream |= stream;
  if (relation.at(Tok::kWith)) stream_options(relation, *result);

  // Trino alone wants the alias before the sample.
  const ast::Alias before_sample = no_alias(relation.previous().span.end);
  const bool sampled = relation.at(Rule::kSample);
  if (sampled) sample(relation, *result);
  if (const auto clause = relation.accept(Rule::kWatermark)) add_watermark(*clause, *result);
  result->alias = alias(relation);
  if (syntax_.dialect == Dialect::kTrino && !result->alias.name.present()) result->alias = before_sample;
  if (relation.at(Rule::kSample)) {
    if (sampled) expected("one TABLESAMPLE", relation.peek());
    sample(relation, *result);
  }
  if (const auto clause = relation.accept(Rule::kWatermark)) add_watermark(*clause, *result);
  result->span = relation.span();
  return result;
}

// The options of `STREAM(t) WITH (…)`.
void Builder::stream_options(Cursor& at, ast::Relation& relation) {
  auto* table = std::get_if<ast::TableRef>(&relation.node);
  if (table == nullptr) expected("an alias", at.peek());
  table->options = joined(table->options, properties(at.next_rule()));
}

ast::Relation* Builder::named_relation(Cursor& at) {
  ast::TableRef table{.name = table_name(at.enter())};
  if (at.at(Rule::kArguments) || at.at(Rule::kPartitionedInput)) {
    const Cursor list = at.enter();
    if (!is_option_list(list)) {
      ast::TableFunction function = table_function(table.name, list);
      function.with_ordinality = at.accept(Tok::kWith) && at.accept(Tok::kOrdinality);
      return function_relation(function);
    }
    if (at.at(Tok::kWith)) expected("an alias", at.peek());
    Growing<ast::Property> options(arena_);
    for (std::uint32_t i = 1; i < list.tokens_left(); i += 4) {
      const ast::StringValue key = text_value(list.peek(i));
      const ast::StringValue value = text_value(list.peek(i + 2));
      options.add({key.value, value.value, true, key.span, value.span});
    }
    table.options = options.list();
  }
  if (auto travel = at.accept(Rule::kTimeTravel)) {
    if (travel->accept(Tok::kAtSign)) {
      table.as_of = make(ast::Literal{ast::Literal::Kind::kString, written(travel->peek())}, travel->peek().span);
    } else {
      table.as_of = expression(travel->next_rule());
    }
  }
  if (at.accept(Tok::kWith)) table.options = properties(at.enter());
  return table_relation(table);
}

ast::Alias Builder::alias(Cursor& at) {
  auto words = at.accept(Rule::kAlias);
  if (!words) return no_alias(at.previous().span.end);
  words->accept(Tok::kAs);
  ast::Alias result{.name = name(words->take()), .span = words->span()};
  if (!words->done()) result.columns = names(words->enter());
  return result;
}

void Builder::sample(Cursor& at, ast::Relation& relation) {
  Cursor clause = at.enter();
  relation.is_sampled = true;
  const Mark before = mark();
  ast::Exprs arguments;
  if (clause.to_rule()) {
    const Cursor amount = clause.enter();
    // A size such as `100M` is a word to the scanner.
    const bool is_size = amount.tokens_left() == 1 && clause.at(Tok::kRightParen);
    if (amount.own_rule() == Rule::kExpressions) {
      arguments = expressions(amount);
    } else if (!is_size) {
      arguments = arena_.list({expression(amount)});
    }
  }
  if (auto* table = std::get_if<ast::TableRef>(&relation.node)) {
    table->sample = clause.span();
    table->sample_arguments = arguments;
  } else {
    discard_since(before, clause.span());
  }
}

ast::LateralView Builder::lateral_view(Cursor view) {
  const bool is_outer = view.has(Tok::kOuterView);
  const ast::TableName function = table_name(view.next_rule());
  const ast::TableFunction generator = table_function(function, view.enter());
  if (!generator.input_keys.empty()) throw Refusal{"a generator takes no ORDER BY", generator.input_keys[0]->span};
  ast::LateralView result{.generator = make(generator.call, view.since(function.span.begin)), .is_outer = is_outer};
  calls_.add(result.generator->as<ast::Call>());
  if (view.at(Tok::kWord)) result.alias = name(view.take());
  if (view.to_rule()) {
    Cursor list = view.enter();
    while (list.has_rule()) list = list.next_rule();
    result.columns = names(list);
  }
  return result;
}

ast::Pivot Builder::pivot(Cursor pivot) {
  ast::Pivot result{.aggregates = named_items(pivot.next_rule())};
  Growing<const ast::Expr*> columns(arena_);
  Cursor list = pivot.next_rule();
  if (list.own_rule() == Rule::kPath) columns.add(column_ref(list));
  while (list.to_rule()) columns.add(column_ref(list.enter()));
  result.for_columns = columns.list();
  result.values = named_items(pivot.next_rule());
  result.alias = alias(pivot.skip().skip());
  return result;
}

ast::Unpivot Builder::unpivot(Cursor unpivot) {
  unpivot.to(Tok::kLeftParen);
  ast::Unpivot result;
  result.value_columns =
      unpivot.skip().at(Rule::kNameList) ? names(unpivot.enter()) : arena_.list({name(unpivot.take())});
  result.name_column = name(unpivot.skip().take());
  Growing<ast::Unpivot::Group> groups(arena_);
  for (const ast::SelectItem& item : select_items(unpivot.next_rule())) {
    const auto* row = item.value->as<ast::Operation>();
    const bool several = row != nullptr && row->kind == ast::Operation::Kind::kRow;
    groups.add(
        {several ? row->operands : arena_.list({item.value}), item.aliases.empty() ? ast::Name{} : item.aliases[0]});
  }
  result.groups = groups.list();
  result.alias = alias(unpivot.skip().skip());
  return result;
}

}  // namespace viewshed::parser
