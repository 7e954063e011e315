#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "base/limits.h"
#include "base/overloaded.h"
#include "resolver/substrait/printer.h"
#include "resolver/substrait/rules.h"

namespace viewshed::resolver::substrait {
namespace {

/// What sets the node apart from others with the same operands.
std::string description_of(const tree::Expr& expr) {
  using Expr = tree::Expr;
  const std::string unique = absl::StrCat("@", absl::Hex(&expr));
  return std::visit(
      Overloaded{
          [](const Expr::Column& column) { return absl::StrCat(column.id); },
          [](const Expr::Constant& constant) { return std::string(constant.literal->value); },
          [](const Expr::Operation& operation) {
            return absl::StrCat(static_cast<int>(operation.kind), operation.negated ? "!" : "");
          },
          [&](const Expr::Call& call) { return call.clauses != nullptr ? unique : absl::AsciiStrToLower(call.name); },
          [&](const Expr::Interval& written) {
            return written.interval->units.size() == 1 ? absl::AsciiStrToLower(written.interval->units[0]) : unique;
          },
          [](const Expr::Case& choice) { return std::string(choice.compares ? "=" : ""); },
          [](const Expr::Cast& cast) { return std::string(cast.cast->is_try ? "try" : ""); },
          [&](const auto&) { return std::string(unique); },
      },
      expr.node);
}

}  // namespace

std::size_t Meanings::number(const std::string& description) {
  return numbers_.try_emplace(description, numbers_.size()).first->second;
}

std::size_t Meanings::of(const tree::Expr& expr, const Aliases& aliases, std::optional<std::size_t> operands) {
  if (!known_.contains(&expr)) {
    std::vector<std::size_t> numbers;
    const auto* column = expr.as<tree::Expr::Column>();
    if (const auto* chain = expr.as<tree::Expr::Chain>()) {
      numbers.push_back(of(*expr.operands[0], aliases));
      for (std::size_t i = 0; i < chain->operators.size(); ++i) {
        const std::size_t right = of(*expr.operands[i + 1], aliases);
        numbers.push_back(
            number(absl::StrCat("(", numbers.back(), " ", static_cast<int>(chain->operators[i]), " ", right)));
      }
    } else if (column != nullptr && aliases.contains(column->id)) {
      numbers.push_back(of(*aliases.at(column->id), aliases));
    } else {
      std::string description = absl::StrCat(expr.node.index(), " ", expr.type.str());
      for (const tree::Expr* operand : expr.operands) absl::StrAppend(&description, " ", of(*operand, aliases));
      numbers.push_back(number(absl::StrCat(description, ":", description_of(expr))));
    }
    known_[&expr] = std::move(numbers);
  }
  const std::vector<std::size_t>& numbers = known_.at(&expr);
  return numbers[operands.value_or(numbers.size()) - 1];
}

std::optional<Value> Printer::as_key(const Expr& expr, std::optional<std::size_t> operands) {
  if (scope().keys.empty() || expr.as<Expr::Constant>() != nullptr) return std::nullopt;
  const auto key = scope().keys.find(scope().meanings.of(expr, scope().aliases, operands));
  return key != scope().keys.end() ? std::optional(key->second) : std::nullopt;
}

Value Printer::value(const Expr& expr) {
  if (const auto known = scope().computed.find(&expr); known != scope().computed.end()) return known->second;
  if (std::optional<Value> key = as_key(expr)) return *std::move(key);
  const Span outer = std::exchange(builder_.span, expr.span);
  if (++depth_ > limits::kMaxQueryDepth)
    throw Declined(ProblemCode::kLimitExceeded, "has too long a chain of outputs that name each other", expr.span);
  Value result = value_of_node(expr);
  --depth_;
  result.written = expr.as<Expr::Constant>() != nullptr ? expr.written : nullptr;
  result.is_column &= expr.as<Expr::Column>() != nullptr;
  builder_.span = outer;
  return result;
}

Values Printer::values(const tree::Exprs& exprs) {
  Values all;
  all.reserve(exprs.size());
  for (const Expr* expr : exprs) all.push_back(value(*expr));
  return all;
}

Value Printer::value_of_node(const Expr& expr) {
  return std::visit(
      Overloaded{
          [&](const Expr::Column& named) { return column(named.id); },
          [&](const Expr::Constant&) { return constant(builder_, expr); },
          [&](const Expr::Chain& written) { return chain(expr, written); },
          [&](const Expr::Operation& written) {
            const auto* list =
                written.kind == ast::Operation::Kind::kIn ? expr.operands[1]->as<Expr::Subquery>() : nullptr;
            if (list != nullptr && list->kind == ast::Subquery::Kind::kSet)
              return builder_.negated_if(written.negated, in_subquery(expr));
            return operation(builder_, written, values(expr.operands), expr.type);
          },
          [&](const Expr::Call& written) { return call(expr, written); },
          [&](const Expr::Case& written) { return case_of(expr, written); },
          [&](const Expr::Cast& written) {
            if (written.cast->is_try) builder_.decline("TRY_CAST");
            if (written.cast->has_options) builder_.decline("a cast with a format");
            return cast(builder_, value(*expr.operands[0]), expr.type);
          },
          [&](const Expr::Subquery& written) {
            const bool exists = written.kind == ast::Subquery::Kind::kExists;
            if (!exists && written.kind != ast::Subquery::Kind::kScalar) builder_.decline("ANY or ALL with a subquery");
            const Rel rows = subquery(expr);
            if (!exists && rows.types.size() != 1) builder_.decline("a subquery of several columns");
            const std::string_view start =
                exists ? R"("setPredicate":{"predicateOp":"PREDICATE_OP_EXISTS","tuples":)" : R"("scalar":{"input":)";
            return builder_.expression(absl::StrCat(R"({"subquery":{)", start, rows.json, "}}}"),
                                       exists ? Type(Kind::kBoolean) : rows.types[0]);
          },
          [&](const Expr::Interval&) -> Value { builder_.decline("an interval, other than days added to a date"); },
          [&](const Expr::Field&) -> Value { builder_.decline("a field of a nested value"); },
          [&](const Expr::Opaque& opaque) -> Value { builder_.decline(opaque.what); },
          [&](const auto&) -> Value { builder_.decline("a lambda"); },
      },
      expr.node);
}

Value Printer::column(tree::ColumnId id) {
  for (auto each = scopes_.rbegin(); each != scopes_.rend(); ++each) {
    const auto found = each->source.positions.find(id);
    if (found == each->source.positions.end()) continue;
    if (each != scopes_.rbegin() && each->level == level_) break;
    const Type& type = each->source.rel.types[found->second];
    if (type.kind() == Kind::kChar) builder_.decline("a column of type char", "the engines pad it differently");
    if (each->level != level_ && !scope().is_filtering)
      builder_.decline("a column of an outer query outside WHERE and HAVING");
    outer_references_ += each->level != level_ ? 1 : 0;
    Value result = Builder::field(found->second, type, level_ - each->level);
    result.is_column = true;
    return result;
  }
  const auto alias = scope().aliases.find(id);
  if (alias == scope().aliases.end())
    builder_.decline("a column that is neither grouped nor among those of a known table");
  if (const auto known = scope().printed_aliases.find(id); known != scope().printed_aliases.end()) return known->second;
  Value result = value(*alias->second);
  return scope().printed_aliases[id] = std::move(result);
}

Value Printer::chain(const Expr& expr, const Expr::Chain& written) {
  // Its beginning may be a key.
  std::size_t done = scope().keys.empty() ? 1 : expr.operands.size();
  std::optional<Value> key;
  for (; done > 1; --done) {
    key = as_key(expr, done);
    if (key) break;
  }
  Value result = key ? *std::move(key) : value(*expr.operands[0]);
  const ast::BinaryOp first = written.operators[0];
  if (first <= ast::BinaryOp::kAnd && std::ranges::count(written.operators, first) == std::ssize(written.operators)) {
    Values conditions = {condition(builder_, result)};
    for (std::size_t i = done; i < expr.operands.size(); ++i)
      conditions.push_back(condition(builder_, value(*expr.operands[i])));
    return builder_.connect(first == ast::BinaryOp::kOr ? "or" : "and", conditions);
  }
  for (std::size_t i = done; i < expr.operands.size(); ++i) {
    const Expr& right = *expr.operands[i];
    const ast::BinaryOp op = written.operators[i - 1];
    result = right.as<Expr::Interval>() != nullptr ? moved_date(result, op, right)
                                                   : binary(builder_, op, result, value(right));
  }
  return result;
}

Value Printer::moved_date(const Value& date, ast::BinaryOp op, const Expr& interval) {
  const ast::Interval& written = *interval.as<Expr::Interval>()->interval;
  const Type type = binary_type(op, {date.type}, {interval.type}, builder_.source());
  std::int32_t days = 0;
  const bool counts_days = !written.is_range && written.units.size() == 1 && interval.operands.size() == 1 &&
                           absl::EqualsIgnoreCase(written.units[0], "day") &&
                           absl::SimpleAtoi(value(*interval.operands[0]).literal.value_or(""), &days);
  if (!counts_days || date.type.kind() != Kind::kDate || (op != ast::BinaryOp::kAdd && op != ast::BinaryOp::kSubtract))
    builder_.decline("an interval, other than days added to a date");
  return convert(builder_, add_days(builder_, date, op == ast::BinaryOp::kAdd ? days : -std::int64_t{days}), type);
}

Value Printer::case_of(const Expr& expr, const Expr::Case& written) {
  Values branches = values(expr.operands);
  std::optional<Value> subject;
  if (written.compares) {
    Type type = branches[0].type;
    for (std::size_t i = 1; i + 1 < branches.size(); i += 2) {
      const Type& next = branches[i].type;
      if (!is_void(type) && !is_void(next) && is_text(type) != is_text(next))
        builder_.decline("a CASE that compares strings with other values");
      type = common_type(type, next, builder_.source());
    }
    subject = comparable(convert(builder_, branches[0], type), "CASE");
    branches.erase(branches.begin());
  }
  for (std::size_t i = 0; i < branches.size(); ++i) {
    if (i % 2 == 1 || i + 1 == branches.size()) {
      branches[i] = convert(builder_, branches[i], expr.type);
    } else {
      branches[i] = subject ? builder_.compare("equal", *subject, convert(builder_, branches[i], subject->type))
                            : condition(builder_, branches[i]);
    }
  }
  return builder_.choose(branches);
}

Value Printer::call(const Expr& expr, const Expr::Call& written) {
  const std::string name = absl::AsciiStrToLower(written.name);
  if (written.builtin == nullptr) builder_.decline("the function " + name, "it is not built in");
  if (written.clauses != nullptr || is_aggregate(*written.builtin) ||
      (written.call != nullptr && written.call->distinct))
    builder_.decline(absl::StrCat("the function ", name, " in this place"));
  // A function that has no rule is named before what its arguments hold.
  if (!has_scalar_rule(name)) builder_.decline("the function " + name);
  return scalar_call(builder_, name, values(expr.operands), expr.type);
}

Rel Printer::subquery(const Expr& expr) {
  ++level_;
  Rel rows = query(*expr.as<Expr::Subquery>()->query);
  --level_;
  builder_.span = expr.span;
  return rows;
}

Value Printer::in_subquery(const Expr& expr) {
  const Value needle = value(*expr.operands[0]);
  Rel rows = subquery(*expr.operands[1]);
  if (rows.types.size() != 1) builder_.decline("a subquery of several columns");
  const Type type = compared_as(builder_, needle, {.type = rows.types[0]});
  return builder_.expression(
      absl::StrCat(R"({"subquery":{"inPredicate":{"needles":[)", convert(builder_, needle, type).json,
                   R"(],"haystack":)", renamed(converted(std::move(rows), {type})).json, "}}}"),
      Type(Kind::kBoolean));
}

Value Printer::comparable(Value key, std::string_view clause) {
  if (is_nested(key.type)) builder_.decline(absl::StrCat(clause, " over a nested value"));
  return key;
}

}  // namespace viewshed::resolver::substrait
