#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <ranges>
#include <utility>

#include "base/overloaded.h"
#include "resolver/typing/kinds.h"
#include "resolver/typing/literals.h"
#include "resolver/typing/spark_calls.h"
#include "resolver/typing/typing.h"

namespace viewshed::resolver {
namespace {

using ast::BinaryOp;

/// What stands before, between and after two operands.
struct Infix {
  std::string_view between;
  std::string_view open = "(";
  std::string_view close = ")";
};

Infix infix(BinaryOp op) {
  switch (op) {
    case BinaryOp::kOr: return {" OR "};
    case BinaryOp::kAnd: return {" AND "};
    case BinaryOp::kEqual: return {" = "};
    case BinaryOp::kNotEqual: return {" = ", "(NOT (", "))"};
    case BinaryOp::kNullSafeEqual: return {" <=> "};
    case BinaryOp::kLess: return {" < "};
    case BinaryOp::kLessEqual: return {" <= "};
    case BinaryOp::kGreater: return {" > "};
    case BinaryOp::kGreaterEqual: return {" >= "};
    case BinaryOp::kAdd: return {" + "};
    case BinaryOp::kSubtract: return {" - "};
    case BinaryOp::kMultiply: return {" * "};
    case BinaryOp::kDivide: return {" / "};
    case BinaryOp::kModulo: return {" % "};
    case BinaryOp::kIntegerDivide: return {" div "};
    case BinaryOp::kConcat: return {", ", "concat("};
    case BinaryOp::kBitAnd: return {" & "};
    case BinaryOp::kBitOr: return {" | "};
    case BinaryOp::kBitXor: return {" ^ "};
    case BinaryOp::kShiftLeft: return {" << "};
    case BinaryOp::kShiftRight: return {" >> "};
    case BinaryOp::kShiftRightUnsigned: return {" >>> "};
  }
  return {};
}

/// Whether the call is a cast, as `int(x)` is.
bool is_cast(const ast::Call& call) {
  if (call.name.size() != 1 || call.arguments.size() != 1) return false;
  const std::string name = absl::AsciiStrToLower(call.name[0].text);
  return name != "char" && find_builtin(name, Dialect::kSpark) != nullptr && Type::named(name).known();
}

/// Prints an expression as Spark does to name a column.
class SparkPrinter {
 public:
  SparkPrinter(std::string_view text, const Syntax& syntax, Qualifiers qualifiers)
      : text_(text), syntax_(syntax), qualifiers_(qualifiers) {}

  /// Spark repeats the operand of BETWEEN and of CASE, so nesting them doubles the name at each level. A name that
  /// outgrows its expression by far is the author's text instead.
  std::string name(const ast::Expr& expr) && {
    budget_ = 1024 + 32 * std::size_t{expr.span.size()};
    put(&expr);
    return out_.size() > budget_ ? std::string(expr.span.in(text_)) : std::move(out_);
  }

 private:
  void put(std::string_view text) { out_ += text; }

  void put(const ast::Expr* expr) {
    if (out_.size() > budget_) return;
    std::visit(Overloaded{
                   [&](const ast::Literal& node) { literal(node); },
                   [&](const ast::Interval& node) { interval(node); },
                   [&](const ast::ColumnRef& node) { column(node); },
                   [&](const ast::FieldAccess& node) { print(node.base, ".", node.field.text); },
                   [&](const ast::Chain& node) { chain(node); },
                   [&](const ast::Operation& node) { operation(node, expr->span); },
                   [&](const ast::Named& node) { print(node.value, " AS ", node.name.text); },
                   [&](const ast::Call& node) { call(node); },
                   [&](const ast::Case& node) { choice(node); },
                   [&](const ast::Cast& node) { cast(node); },
                   [&](const ast::Subquery& node) { subquery(node); },
                   [&](const ast::Lambda& node) { lambda(node); },
                   [&](const ast::Star&) { put(expr->span.in(text_)); },
                   [&](const ast::DynamicName&) { put(expr->span.in(text_)); },
                   [&](const ast::Parameter&) { put(expr->span.in(text_)); },
               },
               expr->node);
  }

  void put(ast::Exprs list) {
    std::string_view separator;
    for (const ast::Expr* item : list) print(std::exchange(separator, ", "), item);
  }

  template <typename... Pieces>
  void print(const Pieces&... pieces) {
    (put(pieces), ...);
  }

  void number(std::string_view written, Kind kind) {
    std::string_view digits = written.substr(0, written.find_last_of("0123456789") + 1);
    if (digits.starts_with('-')) put(std::exchange(digits, digits.substr(1)).substr(0, 1));
    while (digits.size() > 1 && digits[0] == '0' && absl::ascii_isdigit(digits[1])) digits.remove_prefix(1);
    print(digits.starts_with('.') ? "0" : "", digits);
    if (is_floating(Type(kind)) && digits.find_first_of(".eE") == std::string_view::npos) put(".0");
  }

  void literal(const ast::Literal& node) {
    switch (node.kind) {
      case ast::Literal::Kind::kNull: return put("NULL");
      case ast::Literal::Kind::kBoolean:
      case ast::Literal::Kind::kString: return put(node.value);
      case ast::Literal::Kind::kNumber: return number(node.value, literal_type(node, syntax_).kind());
      case ast::Literal::Kind::kBinary: return print("X'", absl::AsciiStrToUpper(node.value), "'");
      case ast::Literal::Kind::kTyped: return print(absl::AsciiStrToUpper(node.type), " '", node.value, "'");
    }
  }

  void interval(const ast::Interval& node) {
    put("INTERVAL");
    for (std::size_t i = 0; i < node.values.size(); ++i) {
      const auto* sign = node.values[i]->as<ast::Operation>();
      const bool negative = sign != nullptr && sign->kind == ast::Operation::Kind::kNegate;
      print(negative ? " '-" : " '", negative ? sign->operands[0] : node.values[i], "'");
      if (i < node.units.size()) print(" ", absl::AsciiStrToUpper(node.units[i]));
    }
    if (node.is_range) print(" TO ", absl::AsciiStrToUpper(node.units.back()));
  }

  void column(const ast::ColumnRef& node) {
    const std::string_view last = node.parts.back().text;
    if (node.parts.size() == 1) {
      const bool bound = bound_.contains(absl::AsciiStrToLower(last));
      if (bound) return put("namedlambdavariable()");
      if (absl::StartsWithIgnoreCase(last, "current_") && !node.parts[0].quoted) {
        const Builtin* function = find_builtin(last, Dialect::kSpark);
        if (function != nullptr && is_niladic(*function)) return print(absl::AsciiStrToLower(last), "()");
      }
    }
    std::string_view separator;
    for (const ast::Name& part : node.parts.subspan(qualifiers_(node))) print(std::exchange(separator, "."), part.text);
  }

  /// Spark makes a balanced tree of a run of ANDs or ORs.
  void balanced(ast::Exprs operands, std::string_view between) {
    if (operands.size() == 1) return put(operands[0]);
    const std::size_t left = (operands.size() + 1) / 2;
    put("(");
    balanced(operands.first(left), between);
    put(between);
    balanced(operands.subspan(left), between);
    put(")");
  }

  void chain(const ast::Chain& node) {
    const BinaryOp first = node.operators.front();
    if (first == BinaryOp::kAnd || first == BinaryOp::kOr) return balanced(node.operands, infix(first).between);
    for (const BinaryOp op : node.operators | std::views::reverse) put(infix(op).open);
    put(node.operands[0]);
    for (std::size_t i = 0; i < node.operators.size(); ++i) {
      print(infix(node.operators[i]).between, node.operands[i + 1], infix(node.operators[i]).close);
    }
  }

  void operation(const ast::Operation& node, Span span) {
    using enum ast::Operation::Kind;
    const ast::Expr* value = node.operands.empty() ? nullptr : node.operands[0];
    const ast::Exprs rest = node.operands.subspan(value == nullptr ? 0 : 1);
    const bool tests_null = node.kind == kIsNull || node.kind == kIsUnknown;
    const bool wrapped = !tests_null && node.negated != (node.kind == kIsDistinctFrom);
    if (wrapped) put("(NOT ");
    switch (node.kind) {
      case kNot: print("(NOT ", value, ")"); break;
      case kNegate: print("(- ", value, ")"); break;
      case kPlus: print("(+ ", value, ")"); break;
      case kBitNot: print("~", value); break;
      case kIsNull:
      case kIsUnknown: print("(", value, node.negated ? " IS NOT NULL)" : " IS NULL)"); break;
      case kIsTrue: print("(", value, " <=> true)"); break;
      case kIsFalse: print("(", value, " <=> false)"); break;
      case kIsDistinctFrom: print("(", value, " <=> ", rest, ")"); break;
      case kBetween: print("((", value, " >= ", rest[0], ") AND (", value, " <= ", rest[1], "))"); break;
      case kIn: print("(", value, " IN (", rest, "))"); break;
      case kLike: print(value, " LIKE ", rest[0]); break;
      case kIlike: print("ilike(", value, ", ", rest[0], ")"); break;
      case kRlike: print("RLIKE(", node.operands, ")"); break;
      case kLikeAny: print("likeany(", value, ")"); break;
      case kLikeAll: print("likeall(", value, ")"); break;
      case kSubscript: print(value, "[", rest, "]"); break;
      case kRow: row(node.operands); break;
      case kArray: print("array(", node.operands, ")"); break;
      case kJsonPath:
      case kCollate:
      case kAtTimeZone: put(span.in(text_)); break;
    }
    if (wrapped) put(")");
  }

  void row(ast::Exprs fields) {
    put("named_struct(");
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const std::string name = field_name({.expr = fields[i]});
      print(i == 0 ? "" : ", ", name.empty() ? absl::StrCat("col", i + 1) : name, ", ", fields[i]);
    }
    put(")");
  }

  void choice(const ast::Case& node) {
    put("CASE");
    for (const ast::Case::Branch& branch : node.branches) {
      if (node.operand == nullptr) {
        print(" WHEN ", branch.when);
      } else {
        print(" WHEN (", node.operand, " = ", branch.when, ")");
      }
      print(" THEN ", branch.then);
    }
    if (node.otherwise != nullptr) print(" ELSE ", node.otherwise);
    put(" END");
  }

  void type(const Type& node) {
    if (!is_nested(node)) return put(absl::AsciiStrToUpper(node.str()));
    put(node.kind() == Kind::kArray ? "ARRAY<" : (node.kind() == Kind::kMap ? "MAP<" : "STRUCT<"));
    std::string_view separator;
    for (const Field& child : node.children()) {
      put(std::exchange(separator, ", "));
      if (node.kind() == Kind::kStruct) print(child.name, ": ");
      type(child.type);
    }
    put(">");
  }

  void cast(const ast::Cast& node) {
    print(node.is_try ? "TRY_CAST(" : "CAST(", node.value, " AS ");
    type(cast_type(*node.type, syntax_));
    put(")");
  }

  void subquery(const ast::Subquery& node) {
    switch (node.kind) {
      case ast::Subquery::Kind::kScalar: return put("scalarsubquery()");
      case ast::Subquery::Kind::kExists: return put("exists()");
      case ast::Subquery::Kind::kSet: return put("listquery()");
      case ast::Subquery::Kind::kTable: return put("functiontablesubqueryargumentexpression()");
    }
  }

  void lambda(const ast::Lambda& node) {
    for (const ast::Name& parameter : node.parameters) ++bound_[absl::AsciiStrToLower(parameter.text)];
    print("lambdafunction(", node.body);
    for (const ast::Name& parameter : node.parameters) {
      put(", namedlambdavariable()");
      const auto binding = bound_.find(absl::AsciiStrToLower(parameter.text));
      if (--binding->second == 0) bound_.erase(binding);
    }
    put(")");
  }

  void call(const ast::Call& node) {
    if (is_cast(node)) return put(node.arguments[0]);
    const auto append_text = [](std::string* out, const ast::Name& part) { *out += part.text; };
    const std::string name = absl::AsciiStrToLower(absl::StrJoin(node.name, ".", append_text));
    const bool counts_rows =
        name == "count" && node.arguments.size() == 1 && node.arguments[0]->as<ast::Star>() != nullptr;
    if (counts_rows && !node.distinct) {
      put("count(1)");
    } else if (const std::string_view form = spark_call_form(name, node.arguments.size()); !form.empty()) {
      fill(form, node);
    } else {
      print(spark_function_name(name), node.distinct ? "(DISTINCT " : "(", node.arguments, ")");
    }
    if (!node.order_by.empty()) {
      put(" WITHIN GROUP (ORDER BY ");
      for (const ast::SortKey& key : node.order_by) {
        print(&key == node.order_by.data() ? "" : ", ", key.value, key.descending ? " DESC" : "");
      }
      put(")");
    }
    if (node.filter != nullptr) print(" FILTER (WHERE ", node.filter, ")");
    if (node.over != nullptr) window(*node.over, name, node.arguments);
  }

  void fill(std::string_view form, const ast::Call& node) {
    for (std::size_t hole = form.find('$'); hole != std::string_view::npos; hole = form.find('$')) {
      put(form.substr(0, hole));
      if (form[hole + 1] == '*') {
        print(node.distinct ? "DISTINCT " : "", node.arguments);
      } else {
        put(node.arguments[form[hole + 1] - '0']);
      }
      form.remove_prefix(hole + 2);
    }
    put(form);
  }

  void window(const ast::Window& node, std::string_view function, ast::Exprs arguments) {
    put(" OVER (");
    if (node.base.present()) print(node.base.text, " ");
    if (!node.partition_by.empty()) print("PARTITION BY ", node.partition_by, " ");
    for (const ast::SortKey& key : node.order_by) {
      const bool nulls_first =
          key.nulls == ast::SortKey::Nulls::kDefault ? !key.descending : key.nulls == ast::SortKey::Nulls::kFirst;
      print(&key == node.order_by.data() ? "ORDER BY " : ", ", key.value, key.descending ? " DESC" : " ASC",
            nulls_first ? " NULLS FIRST" : " NULLS LAST");
    }
    if (!node.order_by.empty()) put(" ");
    if (node.frame.span.empty()) {
      default_frame(node, function, arguments);
    } else {
      written_frame(node.frame.span.in(text_));
    }
    put(")");
  }

  void written_frame(std::string_view frame) {
    std::vector<std::string_view> words = absl::StrSplit(frame, absl::ByAsciiWhitespace(), absl::SkipEmpty());
    if (words.size() > 1 && !absl::EqualsIgnoreCase(words[1], "between")) {
      words.insert(words.begin() + 1, "BETWEEN");
      words.emplace_back("AND CURRENT ROW");
    }
    put(absl::AsciiStrToUpper(absl::StrJoin(words, " ")));
  }

  void default_frame(const ast::Window& node, std::string_view function, ast::Exprs arguments) {
    if (function == "lag" || function == "lead") {
      for (const std::string_view word : {"ROWS BETWEEN ", " AND "}) {
        print(word, function == "lag" ? "-" : "");
        arguments.size() > 1 ? put(arguments[1]) : put("1");
        put(" FOLLOWING");
      }
    } else if (node.order_by.empty()) {
      put("ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING");
    } else {
      const bool counts_rows = function.ends_with("rank") || function == "row_number" || function == "ntile";
      print(counts_rows ? "ROWS" : "RANGE", " BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW");
    }
  }

  std::string_view text_;
  Syntax syntax_;
  Qualifiers qualifiers_;
  std::size_t budget_ = 0;
  std::string out_;
  /// The lambda parameters in scope, each with the number of lambdas that bind it.
  absl::flat_hash_map<std::string, int> bound_;
};

/// The column that `value` casts, if it does no more than that.
const ast::ColumnRef* cast_column(const ast::Expr& value) {
  if (const auto* cast = value.as<ast::Cast>()) return cast->value->as<ast::ColumnRef>();
  const auto* call = value.as<ast::Call>();
  return call != nullptr && is_cast(*call) ? call->arguments[0]->as<ast::ColumnRef>() : nullptr;
}

}  // namespace

std::string generated_name(const ast::Expr& value, std::size_t position, std::string_view text, const Syntax& syntax,
                           Qualifiers qualifiers) {
  const auto* access = value.as<ast::FieldAccess>();
  if (access != nullptr && syntax.dialect != Dialect::kSpark) return std::string(access->field.text);
  switch (syntax.dialect) {
    case Dialect::kHive: return absl::StrCat("_c", position);
    case Dialect::kTrino: return absl::StrCat("_col", position);
    case Dialect::kDrill: return absl::StrCat("EXPR$", position);
    case Dialect::kSpark: break;
  }
  if (const ast::ColumnRef* column = cast_column(value)) return std::string(column->parts.back().text);
  return SparkPrinter(text, syntax, qualifiers).name(value);
}

}  // namespace viewshed::resolver
