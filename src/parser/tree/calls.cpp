// Functions, table functions and windows.

#include <absl/strings/match.h>

#include "base/words.h"
#include "parser/tokens/literals.h"
#include "parser/tree/builder.h"

namespace viewshed::parser {
namespace {

std::string_view bare_word(const ast::Expr& expr) {
  const auto* column = expr.as<ast::ColumnRef>();
  return column != nullptr && column->parts.size() == 1 && !column->parts[0].quoted ? column->parts[0].text : "";
}

/// Evaluates strings joined by `||`.
bool append_constant(const ast::Expr& expr, std::string& text) {
  if (const auto* literal = expr.as<ast::Literal>()) {
    text += literal->value;
    return literal->kind == ast::Literal::Kind::kString;
  }
  const auto* chain = expr.as<ast::Chain>();
  return chain != nullptr &&
         std::ranges::all_of(chain->operators, [](auto op) { return op == ast::BinaryOp::kConcat; }) &&
         std::ranges::all_of(chain->operands, [&](const ast::Expr* part) { return append_constant(*part, text); });
}

ast::SortKey ordered(const ast::Expr* value, Cursor& at) {
  ast::SortKey key{value};
  if (const auto order = at.accept(Rule::kSortOrder)) {
    key.descending = order->at(Tok::kDesc);
    if (order->has(Tok::kFirst)) key.nulls = ast::SortKey::Nulls::kFirst;
    if (order->has(Tok::kLast)) key.nulls = ast::SortKey::Nulls::kLast;
  }
  return key;
}

}  // namespace

struct Builder::Arguments {
  explicit Arguments(Arena& arena) : values(arena), keys(arena), words(arena) {}

  Growing<const ast::Expr*> values;
  /// Those after ORDER BY or PARTITION BY.
  Growing<ast::SortKey> keys;
  /// FROM, FOR and the other words that stood in place of commas.
  Growing<const Token*> words;
  const Token* trim_side = nullptr;
  const Token* partition_by = nullptr;
  const ast::Type* returning = nullptr;
  bool has_comma = false;
  bool distinct = false;
  bool ignore_nulls = false;
};

ast::Expr* Builder::call(ast::Names name, Cursor call, Span span) {
  Arguments given(arena_);
  Cursor list = call.enter();
  arguments(list, given);
  if (given.partition_by != nullptr) expected("`)`", *given.partition_by);
  ast::Call result{.name = name, .distinct = given.distinct, .ignore_nulls = given.ignore_nulls};
  apply_special_form(result, given);
  // Only a grouping set may be `()`.
  if (name.size() != 1 || !is_one_of(name[0].text, {"rollup", "cube"})) {
    for (const ast::Expr* argument : given.values) {
      if (argument->as<ast::Star>() == nullptr) value(argument);
    }
  }
  while (!call.done()) {
    Cursor suffix = call.enter();
    const Token& word = suffix.peek();
    if (result.over != nullptr && suffix.own_rule() != Rule::kNullTreatment) expected("an operator", word);
    switch (suffix.own_rule()) {
      case Rule::kWithinGroup: sort_keys(suffix.next_rule(), given.keys); break;
      case Rule::kNullTreatment: result.ignore_nulls = word.spelled == Tok::kIgnore; break;
      case Rule::kOver: result.over = arena_.make(window(suffix.next_rule())); break;
      default:
        if (result.filter != nullptr) expected("an operator", word);
        result.filter = expression(suffix.next_rule());
    }
  }
  result.arguments = given.values.list();
  result.order_by = given.keys.list();
  ast::Expr* made = make(result, span);
  calls_.add(made->as<ast::Call>());
  return given.returning != nullptr ? make(ast::Cast{made, given.returning}, span) : made;
}

void Builder::arguments(Cursor& at, Arguments& into) {
  bool in_keys = false;
  while (!at.done()) {
    if (auto item = at.accept(Rule::kArgument)) {
      const ast::Expr* given = argument(*item);
      in_keys = in_keys && given->as<ast::Named>() == nullptr;
      if (in_keys) {
        into.keys.add(ordered(value(given), *item));
      } else {
        into.values.add(given);
      }
      if (item->accept(Tok::kReturningClause)) into.returning = arena_.make(type(item->enter()));
      if (!item->done()) expected("`,` or `)`", item->peek());
      continue;
    }
    const Token& word = at.peek();
    at.skip();
    switch (word.kind) {
      case Tok::kComma: into.has_comma = true; break;
      case Tok::kDistinct: into.distinct = true; break;
      case Tok::kTrimSide: into.trim_side = &word; break;
      case Tok::kArgumentNulls: into.ignore_nulls = word.spelled == Tok::kIgnore; break;
      case Tok::kPartitionClause: into.partition_by = &word; [[fallthrough]];
      case Tok::kSortClause: in_keys = true; break;
      case Tok::kInputArgument: in_keys = false; break;
      case Tok::kFrom:
      case Tok::kFor:
      case Tok::kPlacing:
      case Tok::kPositionIn:
      case Tok::kTo: into.words.add(&word); break;
      default: break;
    }
  }
  if (into.distinct && into.values.empty()) expected("an expression", at.previous());
}

const ast::Expr* Builder::argument(Cursor& at) {
  const auto read = [&] {
    return at.at(Rule::kTableArgument) ? table_argument(at.enter()) : item_expression(at.enter());
  };
  const ast::Expr* result = read();
  const std::uint32_t begin = result->span.begin;
  if (at.accept(Tok::kFatArrow)) {
    const auto* key = result->as<ast::ColumnRef>();
    if (key == nullptr || key->parts.size() != 1)
      throw Refusal{"expected a parameter's name before `=>`", result->span};
    const ast::Expr* given = read();
    result = make(ast::Named{key->parts[0], given}, at.since(begin));
  }
  if (at.accept(Tok::kAs)) {
    const ast::Name field = name(at.take());
    result = make(ast::Named{field, result}, at.since(begin));
  }
  return result;
}

const ast::Expr* Builder::table_argument(Cursor argument) {
  const std::uint32_t begin = argument.take().span.begin;
  if (const auto inner = argument.accept(Rule::kSubquery))
    return subquery(*inner, ast::Subquery::Kind::kTable, argument.since(begin));
  ++subqueries_;
  const Cursor table = argument.next_rule();
  argument.accept(Tok::kRightParen);
  return make(ast::Subquery{ast::Subquery::Kind::kTable, table_query(table, argument.since(begin))},
              argument.since(begin));
}

void Builder::apply_special_form(ast::Call& call, Arguments& given) {
  const std::string_view function = call.name.size() == 1 ? call.name[0].text : "";
  const auto rename = [&](std::string_view text) { call.name = arena_.list({ast::Name{text, call.name[0].span}}); };
  const auto make_first_a_string = [&](std::string_view text) {
    given.values[0] = make(ast::Literal{ast::Literal::Kind::kString, text}, given.values[0]->span);
  };
  if (given.trim_side != nullptr && given.trim_side->spelled != Tok::kBoth) {
    rename(given.trim_side->spelled == Tok::kLeading ? "ltrim" : "rtrim");
  }
  if (given.words.empty()) {
    if (given.values.size() != 3) return;
    const std::string_view unit = bare_word(*given.values[0]);
    if (is_one_of(function,
                  {"timestampadd", "timestampdiff", "dateadd", "datediff", "date_add", "date_diff", "timediff"}) &&
        (!interval_unit(unit).empty() || is_one_of(unit, {"dayofyear"}))) {
      make_first_a_string(unit);
    }
    return;
  }

  const auto has_words = [&](std::initializer_list<Tok> words) {
    return std::ranges::equal(given.words.list(), words, {}, &Token::spelled);
  };
  const bool complete = !given.has_comma && given.values.size() == given.words.size() + 1;
  if (is_one_of(function, {"trim"}) && has_words({Tok::kFrom})) return;
  if (is_one_of(function, {"substring", "substr"}) && given.values.size() > given.words.size() &&
      (has_words({Tok::kFrom}) || has_words({Tok::kFor}) || has_words({Tok::kFrom, Tok::kFor}))) {
    if (has_words({Tok::kFor})) {
      const ast::Expr* length = given.values.back();
      given.values.add(length);
      given.values[given.values.size() - 2] =
          make(ast::Literal{ast::Literal::Kind::kNumber, "1"}, given.words[0]->span);
    }
    return;
  }
  if (complete && is_one_of(function, {"position"}) && (has_words({Tok::kIn}) || has_words({Tok::kIn, Tok::kFrom})))
    return;
  if (complete && is_one_of(function, {"overlay"}) &&
      (has_words({Tok::kPlacing, Tok::kFrom}) || has_words({Tok::kPlacing, Tok::kFrom, Tok::kFor}))) {
    return;
  }
  if (complete && is_one_of(function, {"extract"}) && has_words({Tok::kFrom})) {
    if (const auto* unit = given.values[0]->as<ast::ColumnRef>()) make_first_a_string(unit->parts.back().text);
    return;
  }
  if (complete && is_one_of(function, {"floor"}) && has_words({Tok::kTo})) {
    if (const std::string_view unit = interval_unit(bare_word(*given.values[1])); !unit.empty()) {
      rename(arena_.copy(absl::StrCat("floor_", unit)));
      given.values.truncate(1);
      return;
    }
  }
  expected("`,` or `)`", *given.words[0]);
}

// `list` is `arguments`, or a `partitionedInput`.
ast::TableFunction Builder::table_function(const ast::TableName& name, Cursor list) {
  ast::TableFunction result{.call = {.name = name.parts}};
  if (name.dynamic != nullptr) {
    std::string text;
    if (!append_constant(*name.dynamic, text) || text.find_first_of(".` ") != std::string::npos) {
      throw Refusal{"IDENTIFIER() can name a table function only with one constant word", name.span,
                    ProblemCode::kUnsupported};
    }
    result.call.name = arena_.list({ast::Name{arena_.copy(text), name.span}});
  }
  Arguments given(arena_);
  if (list.own_rule() == Rule::kPartitionedInput) {
    const ast::Relation* input = relation(list.next_rule());
    given.values.add(make(ast::Subquery{ast::Subquery::Kind::kTable, select_all(input, input->span)}, input->span));
  }
  arguments(list, given);
  if (!given.words.empty()) expected("`,` or `)`", *given.words[0]);
  Growing<const ast::Expr*> keys(arena_);
  for (const ast::SortKey& key : given.keys) keys.add(key.value);
  result.call.arguments = given.values.list();
  result.input_keys = keys.list();
  return result;
}

void Builder::declare_functions(Cursor& at) {
  auto list = at.accept(Rule::kExternalFunctions);
  while (list && list->to_rule()) {
    Cursor function = list->enter();
    const ast::Name named = name(function.skip().skip().take());
    columns(function.enter());
    const ast::Type* returns = arena_.make(type(function.next_rule()));
    if (!is_one_of(written(function.peek()), {"lambda", "sagemaker"})) expected("LAMBDA or SAGEMAKER", function.peek());
    external_functions_.add({named, returns, text_value(function.skip().take()).value});
  }
}

ast::Window Builder::window(Cursor window) {
  ast::Window result;
  window.accept(Tok::kLeftParen);
  if (window.at(Tok::kWord)) result.base = name(window.take());
  if (window.at(Tok::kPartitionClause)) result.partition_by = expressions(window.next_rule());
  Growing<ast::SortKey> keys(arena_);
  while (const auto clause = window.accept(Rule::kSortClause)) {
    const Tok verb = clause->peek().spelled;
    if (!keys.empty()) expected("`)`", clause->peek());
    sort_keys(*clause, keys);
    if ((verb == Tok::kDistribute || verb == Tok::kCluster) && result.partition_by.empty()) {
      Growing<const ast::Expr*> partition(arena_);
      for (const ast::SortKey& key : keys) partition.add(key.value);
      result.partition_by = partition.list();
      keys.truncate(0);
    }
  }
  result.order_by = keys.list();
  if (const auto bounds = window.accept(Rule::kFrame)) result.frame = frame(*bounds);
  return result;
}

ast::Frame Builder::frame(Cursor frame) {
  using enum ast::Frame::Bound;
  ast::Frame result{.excludes_rows = frame.has(Tok::kExclude), .span = frame.span()};
  if (frame.peek().spelled == Tok::kRows) result.unit = ast::Frame::Unit::kRows;
  if (frame.peek().spelled == Tok::kGroups) result.unit = ast::Frame::Unit::kGroups;
  Growing<const ast::Expr*> distances(arena_);
  for (ast::Frame::Bound* side = &result.start; frame.to_rule(); side = &result.end) {
    Cursor bound = frame.enter();
    const ast::Expr* distance = expression(bound.enter());
    const bool precedes = bound.at(Tok::kPreceding);
    if (bound.at(Tok::kRow)) {
      if (!is_word(*distance, "current")) expected("PRECEDING or FOLLOWING", bound.peek());
      *side = kCurrentRow;
    } else if (is_word(*distance, "unbounded")) {
      *side = precedes ? kUnboundedPreceding : kUnboundedFollowing;
    } else {
      *side = precedes ? kPreceding : kFollowing;
      distances.add(distance);
    }
  }
  result.distances = distances.list();
  return result;
}

void Builder::sort_keys(Cursor clause, Growing<ast::SortKey>& keys) {
  using enum ast::SortKey::Clause;
  const Tok verb = clause.peek().spelled;
  const auto spreads = verb == Tok::kCluster ? kCluster : kDistribute;
  const auto kind = verb == Tok::kOrder ? kOrder : verb == Tok::kSort ? kSort : spreads;
  while (clause.to_rule()) {
    Cursor key = clause.enter();
    keys.add(ordered(expression(key.enter()), key)).clause = kind;
  }
}

}  // namespace viewshed::parser
