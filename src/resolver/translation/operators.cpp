#include "resolver/translation/operators.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "resolver/translation/arithmetic.h"
#include "resolver/translation/casts.h"
#include "resolver/translation/comparisons.h"
#include "resolver/translation/functions.h"
#include "resolver/translation/regex.h"

namespace viewshed::resolver::translation {
namespace {

using OperationKind = ast::Operation::Kind;
const Type kTruth(Kind::kBoolean);

Sql write_number(Writer& writer, std::string_view written, const Type& type) {
  std::string digits(written.substr(0, written.find_last_of("0123456789.") + 1));
  const bool has_suffix = digits.size() < written.size();
  if (has_suffix && !writer.to_spark())
    writer.differs(Difference::Kind::kSyntax, "a number with a suffix", writer.subject.span);
  const bool has_exponent = digits.find_first_of("eE") != std::string::npos;
  if (type.kind() == Kind::kDouble) return {has_exponent ? digits : digits + "E0", type};
  if (!is_decimal(type)) {
    std::int64_t value = 0;
    if (absl::SimpleAtoi(digits, &value)) digits = absl::StrCat(value);
    const bool is_implied = is_integral(type) && Writer::number(value).type == type;
    if (is_implied || (writer.to_spark() && has_suffix)) return {is_implied ? digits : std::string(written), type};
    return writer.plain_cast({digits}, type);
  }
  if (has_exponent) return writer.plain_cast(writer.string(digits), type);
  // Hive holds 1.50 as 1.5.
  const std::size_t point = std::min(digits.find('.'), digits.size());
  const std::size_t size = type.scale() == 0 ? point : point + 1 + static_cast<std::size_t>(type.scale());
  if (size < digits.size())
    writer.differs(Difference::Kind::kSpelling, "a decimal that ends in zeros", writer.subject.span);
  digits.resize(size);
  if (digits.find_first_of("0123456789") == std::string::npos) digits += '0';
  if (type.scale() > 0 || writer.to_spark()) return {type.scale() > 0 ? digits : digits + "BD", type};
  return writer.to_trino() ? Sql{absl::StrCat("DECIMAL '", digits, "'"), type} : writer.plain_cast({digits}, type);
}

Sql write_typed_literal(Writer& writer, const tree::Expr& expr, std::string_view value) {
  const bool has_time = value.size() >= 19 && value[10] == ' ';
  const bool is_plain = value.size() >= 10 && value[4] == '-' && value[7] == '-' &&
                        value.find_first_not_of("0123456789-: .") == std::string_view::npos &&
                        (expr.type.kind() == Kind::kDate ? value.size() == 10 : has_time || value.size() == 10);
  if (!is_plain || (expr.type.kind() != Kind::kDate && expr.type.kind() != Kind::kTimestamp)) {
    return writer.decline(absl::StrCat("this literal of type ", expr.type.str()), expr.span);
  }
  if (expr.type.kind() == Kind::kDate)
    return {.text = absl::StrCat("DATE '", value, "'"), .type = expr.type, .is_never_null = true};
  // Trino would take the precision from the text.
  return {.text = absl::StrCat("TIMESTAMP '", value, has_time ? "" : " 00:00:00",
                               writer.to_trino() && value.size() <= 19 ? ".000'" : "'"),
          .type = expr.type,
          .is_never_null = true};
}

Sql condition(Writer& writer, const Sql& value) {
  return value.type.kind() == Kind::kBoolean || is_void(value.type) ? convert(writer, value, kTruth)
                                                                    : writer.decline_for({&value, 1});
}

/// The pattern with a backslash before each character that stands for itself. Nothing if it is not valid.
std::optional<std::string> escaped_pattern(Writer& writer, std::string_view pattern, char escape) {
  std::string result;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const char next = i + 1 < pattern.size() ? pattern[i + 1] : '\0';
    // In Hive a backslash escapes nothing but the two wildcards.
    const bool escapes =
        pattern[i] == escape && (next == '%' || next == '_' || (next == escape && !writer.is_from(kFromHive)));
    if (pattern[i] == escape && !escapes && !writer.is_from(kFromHive)) return std::nullopt;
    const char c = pattern[escapes ? ++i : i];
    absl::StrAppend(&result, c == '\\' || (escapes && (c == '%' || c == '_')) ? "\\" : "", std::string(1, c));
  }
  return result;
}

Sql write_like(Writer& writer, bool negated, const Sqls& operands) {
  const Sql text = convert(writer, operands[0], Type(Kind::kString));
  Sql pattern = convert(writer, operands[1], text.type);
  const bool has_default_escape = writer.is_from(kHiveOrSpark);
  const std::string escape = operands.size() > 2  ? operands[2].string_value().value_or("")
                             : has_default_escape ? "\\"
                                                  : "";
  if (operands.size() > 2 && escape.size() != 1) return writer.decline();
  bool needs_escape = false;
  if (const std::optional<std::string> constant = pattern.string_value()) {
    const std::optional<std::string> escaped = escaped_pattern(writer, *constant, escape.empty() ? '\0' : escape[0]);
    if (!escaped) return writer.decline("the pattern has an escape that the engines take differently");
    needs_escape = absl::StrContains(*escaped, '\\');
    if (writer.to_spark() ? *escaped != *constant : needs_escape)
      writer.differs(Difference::Kind::kMeaning, "a backslash in a pattern", writer.subject.span);
    pattern = writer.string(*escaped);
  } else if (operands.size() > 2) {
    return writer.decline();
  } else if (writer.is_from(kFromHive)) {
    needs_escape = true;
    pattern = writer.write({"regexp_replace($1, $2, $3)", "regexp_replace($1, $2, $3)"},
                           {pattern, writer.string(R"(\\(?![%_]))"), writer.string(R"(\\\\)")}, pattern.type);
  } else if (has_default_escape) {
    needs_escape = true;
    writer.differs(Difference::Kind::kMeaning);
  } else if (writer.to_spark()) {
    pattern =
        writer.write({"replace($1, $2, $3)"}, {pattern, writer.string("\\"), writer.string("\\\\")}, pattern.type);
  }
  const std::string form =
      absl::StrCat(negated ? "$1 NOT LIKE $2" : "$1 LIKE $2", needs_escape && !writer.to_spark() ? " ESCAPE '\\'" : "");
  return write_test(writer, form, {text, pattern});
}

Sql write_truth_test(Writer& writer, const tree::Expr::Operation& operation, const Sql& value) {
  const std::string_view word = operation.kind == OperationKind::kIsTrue ? "TRUE" : "FALSE";
  if (writer.to_trino()) writer.differs(Difference::Kind::kSpelling);
  const std::string_view verb = writer.to_trino() ? (operation.negated ? "IS DISTINCT FROM " : "IS NOT DISTINCT FROM ")
                                : operation.negated ? "IS NOT "
                                                    : "IS ";
  return write_test(writer, absl::StrCat("$1 ", verb, word), {condition(writer, value)});
}

std::string_view name_of(OperationKind kind) {
  switch (kind) {
    case OperationKind::kNot: return "NOT";
    case OperationKind::kNegate: return "the operator -";
    case OperationKind::kPlus: return "the operator +";
    case OperationKind::kBitNot: return "the operator ~";
    case OperationKind::kIsNull:
    case OperationKind::kIsUnknown: return "IS NULL";
    case OperationKind::kIsTrue: return "IS TRUE";
    case OperationKind::kIsFalse: return "IS FALSE";
    case OperationKind::kIsDistinctFrom: return "IS DISTINCT FROM";
    case OperationKind::kBetween: return "BETWEEN";
    case OperationKind::kIn: return "IN";
    case OperationKind::kLike: return "LIKE";
    case OperationKind::kIlike: return "ILIKE";
    case OperationKind::kRlike: return "RLIKE";
    case OperationKind::kLikeAny: return "LIKE ANY";
    case OperationKind::kLikeAll: return "LIKE ALL";
    case OperationKind::kSubscript: return "a subscript";
    case OperationKind::kJsonPath: return "a JSON path";
    case OperationKind::kCollate: return "COLLATE";
    case OperationKind::kAtTimeZone: return "AT TIME ZONE";
    case OperationKind::kRow: return "a row in parentheses";
    case OperationKind::kArray: break;
  }
  return "ARRAY[…]";
}

}  // namespace

std::string_view symbol_of(ast::BinaryOp op) {
  static constexpr std::string_view kSymbols[] = {"OR", "AND", "=", "<>",  "<=>", "<", "<=", ">", ">=", "+",  "-",
                                                  "*",  "/",   "%", "DIV", "||",  "&", "|",  "^", "<<", ">>", ">>>"};
  static_assert(std::size(kSymbols) == static_cast<std::size_t>(ast::BinaryOp::kShiftRightUnsigned) + 1);
  return kSymbols[static_cast<std::size_t>(op)];
}

Sql write_constant(Writer& writer, const tree::Expr& expr) {
  const ast::Literal& literal = *expr.as<tree::Expr::Constant>()->literal;
  const About about(writer, "a constant", expr.span);
  Sql result{.type = expr.type};
  switch (literal.kind) {
    case ast::Literal::Kind::kNull: result.text = "NULL"; break;
    case ast::Literal::Kind::kBoolean: result.text = absl::AsciiStrToUpper(literal.value); break;
    case ast::Literal::Kind::kNumber:
      result =
          expr.type.known() ? write_number(writer, literal.value, expr.type) : writer.decline("it has too many digits");
      break;
    case ast::Literal::Kind::kString: result.text = spell_string(literal.value, writer.language()); break;
    case ast::Literal::Kind::kBinary: result.text = "X" + spell_string(literal.value, writer.language()); break;
    case ast::Literal::Kind::kTyped: return write_typed_literal(writer, expr, literal.value);
  }
  result.constant = &expr;
  result.is_never_null = literal.kind != ast::Literal::Kind::kNull;
  return result;
}

Sql write_binary(Writer& writer, ast::BinaryOp op, Sql left, Sql right) {
  using ast::BinaryOp;
  const About about(writer, absl::StrCat("the operator ", symbol_of(op)), writer.subject.span);
  if (op == BinaryOp::kOr || op == BinaryOp::kAnd) {
    if (left.type.kind() != Kind::kBoolean) left = condition(writer, left);
    return infix(std::move(left), symbol_of(op), condition(writer, right),
                 op == BinaryOp::kOr ? Precedence::kOr : Precedence::kAnd, kTruth);
  }
  if (op <= BinaryOp::kGreaterEqual) return write_comparison(writer, op, std::move(left), std::move(right));
  if (op != BinaryOp::kConcat) return write_arithmetic(writer, op, std::move(left), std::move(right));
  const Type type = binary_type(op, {left.type}, {right.type}, writer.source());
  if (type.kind() != Kind::kString && type.kind() != Kind::kVarchar) return writer.decline_for({{left, right}});
  // Spark applies it together with `+`, and the others after.
  if (left.precedence == Precedence::kSum || right.precedence == Precedence::kSum)
    writer.differs(Difference::Kind::kSpelling);
  if (!is_alike(left.type, type)) left = convert(writer, left, type);
  return infix(std::move(left), "||", convert(writer, right, type), Precedence::kConcat, type);
}

Sql write_operation(Writer& writer, const tree::Expr::Operation& operation, Sqls operands, const Type& type) {
  const About about(writer, std::string(name_of(operation.kind)), writer.subject.span);
  const bool negated = operation.negated;
  if (std::ranges::any_of(operands, &Sql::is_declined)) return writer.decline_for(operands);
  switch (operation.kind) {
    case OperationKind::kNot: return negated_if(true, condition(writer, operands[0]));
    case OperationKind::kNegate:
    case OperationKind::kPlus:
    case OperationKind::kBitNot: return write_sign(writer, operation.kind, operands[0], type);
    case OperationKind::kIsNull:
    case OperationKind::kIsUnknown:
      if (writer.to_standard() && is_nested(operands[0].type)) return writer.decline_for(operands);
      return write_test(writer, negated ? "$1 IS NOT NULL" : "$1 IS NULL", operands);
    case OperationKind::kIsTrue:
    case OperationKind::kIsFalse: return write_truth_test(writer, operation, operands[0]);
    case OperationKind::kIsDistinctFrom:
      if (!make_comparable(writer, operands[0], operands[1])) return {.text = "NULL", .is_declined = true};
      return write_test(writer, negated ? "$1 IS NOT DISTINCT FROM $2" : "$1 IS DISTINCT FROM $2", operands);
    case OperationKind::kBetween: return write_between(writer, negated, operands, false);
    case OperationKind::kIn: return write_in(writer, negated, std::move(operands));
    case OperationKind::kLike: return write_like(writer, negated, operands);
    case OperationKind::kRlike: return negated_if(negated, write_match(writer, operands));
    case OperationKind::kSubscript: return write_subscript(writer, operands[0], operands[1], type);
    case OperationKind::kArray:
      if (writer.to_spark()) writer.differs(Difference::Kind::kSyntax);
      return write_array(writer, operands, type);
    case OperationKind::kIlike:
    case OperationKind::kLikeAny:
    case OperationKind::kLikeAll:
    case OperationKind::kJsonPath:
    case OperationKind::kCollate:
    case OperationKind::kAtTimeZone:
    case OperationKind::kRow: break;
  }
  return writer.decline();
}

Sql write_interval(Writer& writer, const ast::Interval& interval, const Sqls& values, const Type& type) {
  const About about(writer, "this interval", writer.subject.span);
  if (values.size() != 1 || interval.units.empty()) return writer.decline();
  const std::string unit = absl::AsciiStrToUpper(interval.units[0]);
  const std::optional<std::string> text = values[0].string_value();
  if (interval.is_range) {
    const bool is_plain =
        text && text->find_first_not_of("0123456789-: .") == std::string::npos && (unit == "YEAR" || unit == "DAY");
    if (!is_plain) return writer.decline();
    return {absl::StrCat("INTERVAL '", *text, "' ", unit, " TO ", absl::AsciiStrToUpper(interval.units[1])), type};
  }
  static constexpr std::array kUnits = {"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"};
  if (std::ranges::find(kUnits, unit) == kUnits.end()) return writer.decline();
  std::int64_t count = values[0].integer_value().value_or(0);
  const bool is_constant = values[0].integer_value() || (text && absl::SimpleAtoi(*text, &count));
  if (!is_constant && !is_integral(values[0].type)) return writer.decline_for(values);
  if (!text) writer.differs(Difference::Kind::kSyntax, "an interval with no quotes", writer.subject.span);
  // The standard gives an interval two digits, unless it says otherwise.
  constexpr std::int64_t kMostByDefault = 99;
  if (is_constant && (!writer.to_standard() || std::abs(count) <= kMostByDefault))
    return {absl::StrCat("INTERVAL '", count, "' ", unit), type};
  return writer.fill(absl::StrCat("INTERVAL '1' ", unit, " * $1"), {is_constant ? Writer::number(count) : values[0]},
                     type);
}

Sql write_field(Writer& writer, const Sql& base, std::string_view name, const Type& type) {
  const About about(writer, "a field", writer.subject.span, writer.to_spark());
  const Sqls parts = {base, {spell_name(name, writer.language())}};
  if (base.type.kind() == Kind::kStruct) return writer.fill("$1.$2", parts, type);
  if (element_of(base.type).kind() != Kind::kStruct) return writer.decline_for({&base, 1});
  return writer.write({"=", "transform($1, _e -> _e.$2)"}, parts, type, "$1.$2");
}

Sql write_subscript(Writer& writer, const Sql& base, const Sql& index, const Type& type) {
  const bool is_lenient = writer.is_from(kFromHive | kLenientSpark);
  if (base.type.kind() == Kind::kMap) {
    const Type key = key_of(base.type);
    if (is_nested(key) || !is_alike(common_type(key, index.type, writer.source()), key))
      return writer.decline_for({{base, index}});
    return writer.write({"=", "element_at($1, $2)", "="}, {base, convert(writer, index, key)}, type, "$1[$2]");
  }
  if (base.type.kind() != Kind::kArray || !is_integral(index.type) || index.type.kind() == Kind::kBigInt)
    return writer.decline_for({{base, index}});
  if (writer.is_from(kFromTrino)) return writer.write({"element_at($1, $2)", "=", "="}, {base, index}, type, "$1[$2]");
  if (!is_lenient && !writer.is_from(kStrictSpark)) return writer.decline();
  // Arrays count from 0, and an index outside one gives NULL.
  if (const std::int64_t position = index.integer_value().value_or(-1); position >= 0) {
    return writer.write({"?get($1, $2)", "element_at($1, $3)", "$1[$3]"}, {base, index, Writer::number(position + 1)},
                        type);
  }
  return writer.write(
      {"?get($1, $2)", "element_at($1, CASE WHEN $2 >= 0 THEN CAST($2 AS BIGINT) + 1 END)", "$1[$2 + 1]"},
      {base, index}, type);
}

}  // namespace viewshed::resolver::translation
