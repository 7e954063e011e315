// What stands between operators.

#include <absl/strings/escaping.h>

#include "parser/tokens/literals.h"
#include "parser/tree/builder.h"

namespace viewshed::parser {
namespace {

using Kind = ast::Operation::Kind;
using Literal = ast::Literal;

constexpr std::string_view kLiteralTypes[] = {
    "date",    "time",     "timestamp", "timestamp_ltz", "timestamp_ntz", "timestamplocaltz", "bigint",
    "boolean", "char",     "decimal",   "double",        "integer",       "ipaddress",        "json",
    "real",    "smallint", "tinyint",   "uuid",          "varbinary",     "varchar"};

bool at_dot(const Cursor& at) { return at.at(Rule::kPostfix) && at.peek().kind == Tok::kDot; }

/// Whether the next postfix is `.key`, `[0]`, `['key']` or `[*]`.
bool continues_json_path(Cursor at) {
  if (!at.at(Rule::kPostfix)) return false;
  const Cursor step = at.enter();
  if (step.at(Tok::kDot)) return step.tokens_left() == 2;
  const Tok index = step.peek(1).kind;
  return step.at(Tok::kLeftBracket) && step.tokens_left() == 3 &&
         (index == Tok::kNumber || index == Tok::kString || index == Tok::kStar);
}

}  // namespace

ast::Expr* Builder::operand(Cursor& at) {
  const Cursor first = at.enter();
  ast::Expr* result = first.at(Tok::kWord) ? reference(at, first) : primary(first);
  while (at.at(Rule::kPostfix)) result = postfix(at, result);
  return result;
}

// Reads all that starts with a name: a column, `t.*`, a call, a typed literal or `ARRAY[…]`.
ast::Expr* Builder::reference(Cursor& at, Cursor primary) {
  const Token& first = primary.take();
  if (primary.at(Tok::kString)) return typed_literal(first, primary.take());
  if (first.spelled == Tok::kArray && primary.done() && at.at(Rule::kPostfix) && at.peek().kind == Tok::kLeftBracket) {
    Cursor list = at.enter();
    const ast::Exprs items = list.to_rule() ? expressions(list.enter()) : ast::Exprs();
    return make(ast::Operation{Kind::kArray, false, items}, at.since(first.span.begin));
  }
  if (primary.done() && !at_dot(at)) return make(ast::ColumnRef{arena_.list({name(first)})}, first.span);

  Growing<ast::Name> parts(arena_);
  parts.add(name(first));
  Cursor part = primary;
  while (part.done() && at_dot(at)) {
    part = at.enter().skip();
    if (part.at(Rule::kStar)) return star(part.enter(), parts.list(), at.since(first.span.begin));
    parts.add(name(part.take()));
  }
  const Span span = at.since(first.span.begin);
  return part.done() ? make(ast::ColumnRef{parts.list()}, span) : call(parts.list(), part.enter(), span);
}

ast::Expr* Builder::column_ref(Cursor path) { return make(ast::ColumnRef{names(path)}, path.span()); }

ast::Expr* Builder::primary(Cursor primary) {
  const Span span = primary.span();
  switch (primary.kind()) {
    case Tok::kNumber: return number(primary.peek(), nullptr);
    case Tok::kString: return make(Literal{Literal::Kind::kString, strings(primary).value}, span);
    case Tok::kCharsetLiteral: {
      const Token& last = primary.peek(primary.tokens_left() - 1);
      std::string_view text = text_value(last).value;
      if (last.spelled != Tok::kString) {
        if (!absl::HexStringToBytes(text.substr(2), &buffer_)) expected("hexadecimal digits", last);
        text = keep(buffer_);
      }
      return make(Literal{Literal::Kind::kString, text}, span);
    }
    case Tok::kNull: return make(Literal{}, span);
    case Tok::kTrue: return make(Literal{Literal::Kind::kBoolean, "true"}, span);
    case Tok::kFalse: return make(Literal{Literal::Kind::kBoolean, "false"}, span);
    case Tok::kQuestion:
    case Tok::kColon: return make(ast::Parameter{}, span);
    case Tok::kExistsOperator: return subquery(primary.next_rule(), ast::Subquery::Kind::kExists, span);
    case Tok::kQuantifier:
      if (!primary.skip().at(Rule::kSubquery)) expected("a query in parentheses", primary.peek());
      return subquery(primary.enter(), ast::Subquery::Kind::kSet, span);
    default: break;
  }
  Cursor inner = primary.enter();
  switch (inner.own_rule()) {
    case Rule::kStar: return star(inner, {}, span);
    case Rule::kParenthesized: return parenthesized(inner);
    case Rule::kSubquery: return subquery(inner, ast::Subquery::Kind::kScalar, span);
    case Rule::kCaseExpression: return case_expression(inner);
    case Rule::kCast: return cast(inner);
    case Rule::kInterval: return interval(inner);
    default: {
      const ast::Expr* text = expression(inner.next_rule());
      const ast::Call* arguments = primary.done() ? nullptr : call({}, primary.enter(), span)->as<ast::Call>();
      return make(ast::DynamicName{text, arguments}, span);
    }
  }
}

ast::Expr* Builder::postfix(Cursor& at, ast::Expr* base) {
  Cursor step = at.enter();
  const Token& symbol = step.take();
  const std::uint32_t begin = value(base)->span.begin;
  const auto wrap = [&](const auto& node) {
    deepen(symbol.span);
    return make(node, at.since(begin));
  };
  const auto itself = [&] { return arena_.list<const ast::Expr*>({base}); };
  switch (symbol.kind) {
    case Tok::kDot: {
      if (step.at(Rule::kStar)) expected("a name", step.peek());
      const ast::Name field = name(step.take());
      if (!step.done()) expected("an operator", step.peek());
      return wrap(ast::FieldAccess{base, field});
    }
    case Tok::kLeftBracket: {
      if (!step.at(Rule::kExpressions)) expected("an expression", step.peek());
      Cursor list = step.enter();
      const ast::Expr* index = expression(list.enter());
      if (!list.done()) expected("`]`", list.peek());
      return wrap(ast::Operation{Kind::kSubscript, false, arena_.list<const ast::Expr*>({base, index})});
    }
    case Tok::kQuestion: return wrap(ast::Cast{base, arena_.make(type(step.next_rule())), true});
    case Tok::kDoubleColon: return wrap(ast::Cast{base, arena_.make(type(step.enter()))});
    case Tok::kColon:
      if (step.accept(Tok::kLeftBracket) && (step.tokens_left() != 2 || kNames.has(step.peek().kind))) {
        expected("a key or an index", step.peek());
      }
      while (continues_json_path(at)) at.skip();
      return wrap(ast::Operation{Kind::kJsonPath, false, itself()});
    case Tok::kCollateOperator:
      while (at_dot(at) && continues_json_path(at)) at.skip();
      return wrap(ast::Operation{Kind::kCollate, false, itself()});
    default: {
      const bool is_range = step.accept(Tok::kUnitTo);
      const std::string_view unit = interval_unit(written(symbol));
      const auto units = is_range ? arena_.list({unit, interval_unit(written(step.take()))}) : arena_.list({unit});
      return wrap(ast::Interval{itself(), units, is_range});
    }
  }
}

ast::Expr* Builder::number(const Token& digits, const Token* minus) {
  const Span span{(minus != nullptr ? *minus : digits).span.begin, digits.span.end};
  const bool apart = minus != nullptr && minus->span.end != digits.span.begin;
  return make(Literal{Literal::Kind::kNumber, apart ? arena_.copy(absl::StrCat("-", written(digits))) : span.in(text_)},
              span);
}

ast::Expr* Builder::typed_literal(const Token& type, const Token& value) {
  const std::string_view word = lower(written(type));
  const Span span{type.span.begin, value.span.end};
  const std::string_view text = text_value(value).value;
  if (word == "x") return make(Literal{Literal::Kind::kBinary, text}, span);
  if (std::ranges::find(kLiteralTypes, word) == std::end(kLiteralTypes)) expected("an operator", value);
  return make(Literal{Literal::Kind::kTyped, text, word}, span);
}

ast::Expr* Builder::star(Cursor star, ast::Names qualifier, Span span) {
  return make(ast::Star{qualifier, star.to_rule() ? paths(star.enter()) : ast::List<ast::Names>()}, span);
}

ast::Expr* Builder::parenthesized(Cursor list) {
  Cursor rest = list;
  if (rest.to_rule()) {
    Cursor item = rest.enter();
    if (!rest.to_rule()) {
      const Cursor inside = item.enter();
      if (!item.done()) expected("`)`", item.peek());
      ast::Expr* inner = item_expression(inside);
      inner->span = list.span();
      return inner;
    }
  }
  return make(ast::Operation{Kind::kRow, false, named_items(list)}, list.span());
}

ast::Exprs Builder::named_items(Cursor list) {
  Growing<const ast::Expr*> found(arena_);
  while (list.to_rule()) {
    const ast::SelectItem item = select_item(list.enter());
    if (item.aliases.size() > 1) throw Refusal{"expected one name, found a list", item.aliases[1].span};
    found.add(item.aliases.empty() ? item.value : make(ast::Named{item.aliases[0], item.value}, item.span));
  }
  return found.list();
}

ast::Exprs Builder::listed_values(Cursor list) {
  if (list.tokens_left() == 2) expected("an expression", list.peek(1));
  Growing<const ast::Expr*> found(arena_);
  while (list.to_rule()) {
    Cursor item = list.enter();
    const ast::Expr* listed = item_expression(item.enter());
    found.add(listed->as<ast::Star>() != nullptr ? listed : value(listed));
    if (!item.done()) expected("`,` or `)`", item.peek());
  }
  return found.list();
}

ast::Expr* Builder::subquery(Cursor subquery, ast::Subquery::Kind kind, Span span) {
  ++subqueries_;
  return make(ast::Subquery{kind, inner_query(subquery)}, span);
}

ast::Expr* Builder::case_expression(Cursor expression) {
  ast::Case result;
  if (expression.skip().at(Rule::kExpression)) result.operand = this->expression(expression.enter());
  Growing<ast::Case::Branch> branches(arena_);
  while (expression.accept(Tok::kWhen)) {
    branches.add({this->expression(expression.enter()), this->expression(expression.next_rule())});
  }
  result.branches = branches.list();
  if (expression.accept(Tok::kElse)) result.otherwise = this->expression(expression.enter());
  return make(result, expression.span());
}

ast::Expr* Builder::cast(Cursor cast) {
  const bool is_try = cast.peek().spelled == Tok::kTryCast;
  const ast::Cast result{expression(cast.next_rule()), arena_.make(type(cast.next_rule())), is_try,
                         !cast.at(Tok::kRightParen)};
  return make(result, cast.span());
}

ast::Expr* Builder::interval(Cursor interval) {
  Growing<const ast::Expr*> values(arena_);
  Growing<std::string_view> units(arena_);
  const bool is_range = interval.has(Tok::kUnitTo);
  for (interval.skip(); !interval.done();) {
    if (interval.at(Rule::kIntervalValue)) {
      values.add(interval_value(interval.enter()));
    } else if (const Token& word = interval.take(); word.kind == Tok::kUnit) {
      units.add(interval_unit(written(word)));
    }
  }
  return make(ast::Interval{values.list(), units.list(), is_range}, interval.span());
}

const ast::Expr* Builder::interval_value(Cursor value) {
  if (value.at(Tok::kIntervalOpen)) return expression(value.next_rule());
  const Token* sign = value.at(Tok::kIntervalSign) ? &value.take() : nullptr;
  const bool negative = sign != nullptr && sign->spelled == Tok::kDash;
  const Token& amount = value.take();
  const ast::Expr* result = nullptr;
  switch (amount.spelled) {
    case Tok::kNumber: return number(amount, negative ? sign : nullptr);
    case Tok::kString: result = make(Literal{Literal::Kind::kString, text_value(amount).value}, amount.span); break;
    case Tok::kQuestion: result = make(ast::Parameter{}, amount.span); break;
    default: result = make(ast::ColumnRef{arena_.list({name(amount)})}, amount.span);
  }
  return negative ? make(ast::Operation{Kind::kNegate, false, arena_.list({result})}, value.span()) : result;
}

}  // namespace viewshed::parser
