#include "analyzer/access/applied/policy_text.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>

#include "resolver/expansion/rewrite.h"
#include "resolver/graph_walk.h"
#include "resolver/tree/tree.h"

namespace viewshed::analyzer::access {
namespace {

using catalog::Field;
using catalog::Type;

constexpr std::string_view kSelect = "SELECT ";

bool can_be_cast_to(const Type& type) {
  return type.known() && type.kind() != Type::Kind::kVoid && type.children().empty();
}

std::string cast_to(std::string_view sql, const Type& type) {
  return absl::StrCat("CAST(", sql, " AS ", type.str(), ")");
}

/// Null unless the statement is SELECT and one expression, with nothing after it.
const ast::Expr* sole_expression(const parser::Parsed& parsed) {
  const ast::Query* query = parsed.statement != nullptr ? resolver::query_of(*parsed.statement) : nullptr;
  const auto* select = query != nullptr ? std::get_if<ast::Select>(&query->body) : nullptr;
  if (select == nullptr || select->items.size() != 1 || select->from != nullptr || !query->ctes.empty()) return nullptr;
  const ast::Expr* value = select->items[0].value;
  return value->span.end == query->span.end && value->as<ast::Star>() == nullptr ? value : nullptr;
}

bool is_name(const parser::Lexeme& token) {
  using enum parser::Lexeme::Kind;
  return token.kind == kName || token.kind == kQuotedName || token.kind == kKeyword;
}

std::string_view name_in(const parser::Lexeme& token, const Place& text) {
  return token.kind == parser::Lexeme::Kind::kQuotedName ? std::string_view(token.value) : text.at(token.span).text();
}

/// The part of a reference that names the parameter, with any qualifier. Empty if the reference holds more.
Span name_of_parameter(const Place& reference, const Syntax& syntax, std::string_view parameter) {
  std::vector<parser::Lexeme> names = parser::lex(reference, syntax);
  std::erase_if(names, [](const parser::Lexeme& token) { return !is_name(token); });
  if (names.empty() || names.size() > 2 || !absl::EqualsIgnoreCase(name_in(names.back(), reference), parameter))
    return {};
  return {names.front().span.begin, names.back().span.end};
}

/// The first name of an expression that is only a name, if it could mean something else where the text is put: it is a
/// built-in with no parentheses, or a column that no schema confirms. Else empty.
std::string word_in_doubt(const resolver::tree::Expr& expr, const resolver::tree::Tree& tree,
                          const catalog::View& code) {
  using resolver::tree::Column;
  using resolver::tree::Expr;
  const auto* call = expr.as<Expr::Call>();
  const auto* column = expr.as<Expr::Column>();
  const auto is_unconfirmed = [&tree](resolver::tree::ColumnId id) {
    return std::holds_alternative<Column::Assumed>(tree.columns[id].source);
  };
  bool is_in_doubt = (call != nullptr && call->call == nullptr) || is_file_column(expr);
  if (column != nullptr) {
    const auto* merged = std::get_if<Column::Merged>(&tree.columns[column->id].source);
    is_in_doubt = merged != nullptr ? std::ranges::any_of(merged->columns, is_unconfirmed) : is_unconfirmed(column->id);
  }
  if (!is_in_doubt) return {};
  const Place written = code.body.at(expr.span);
  const std::vector<parser::Lexeme> tokens = parser::lex(written, code.syntax);
  const auto first = std::ranges::find_if(tokens, is_name);
  return first == tokens.end() ? std::string() : std::string(name_in(*first, written));
}

}  // namespace

bool is_file_column(const resolver::tree::Expr& expr) {
  using resolver::tree::Expr;
  if (const auto* call = expr.as<Expr::Call>()) return absl::StartsWithIgnoreCase(call->name, "input_file_");
  const auto* opaque = expr.as<Expr::Opaque>();
  return opaque != nullptr && opaque->is_of_files;
}

std::string spelled(std::string_view name, const Syntax& syntax) {
  return parser::is_plain_name(name) ? std::string(name) : quote_name(name, syntax);
}

std::string spelled(const ObjectName& name, const Syntax& syntax) {
  std::vector<std::string> parts = absl::StrSplit(name.database, '.');
  parts.push_back(name.name);
  return absl::StrJoin(parts, ".", [&](std::string* out, const std::string& part) { *out += spelled(part, syntax); });
}

std::string null_for(const Field& column, const Syntax& syntax) {
  if (can_be_cast_to(column.type) && syntax.dialect != Dialect::kTrino) return cast_to("NULL", column.type);
  return absl::StrCat("CASE WHEN FALSE THEN ", spelled(column.name, syntax), " END");
}

PolicyWriter::PolicyWriter(const Object& object, resolver::ViewGraph& graph, AccessControl& control, const Asker& asker,
                           bool is_for_asker)
    : object_(object), graph_(graph), control_(control), asker_(asker), is_for_asker_(is_for_asker) {
  if (object.table != nullptr) {
    if (object.table->columns.size() > object.table->partition_column_count) columns_ = object.table->columns;
  } else if (object.view->unknown_columns.empty()) {
    for (const resolver::OutputColumn& column : object.view->columns) columns_.push_back({column.name, column.type});
  }
}

const Field* PolicyWriter::column_named(std::string_view name) const {
  const auto is_it = [name](const Field& column) { return absl::EqualsIgnoreCase(column.name, name); };
  const auto found = std::ranges::find_if(columns_, is_it);
  return found == columns_.end() ? nullptr : &*found;
}

PolicyText PolicyWriter::write(const Treatment& treatment) const {
  if (!treatment.obstacle.empty()) return {.obstacle = treatment.obstacle};
  const Field* masked = column_named(treatment.column);
  if (!treatment.column.empty() && masked == nullptr)
    return {.obstacle = absl::StrCat("the columns of ", object_.str(), " are not known")};
  PolicyText text = treatment.function != nullptr ? inlined(treatment) : PolicyText{treatment.sql, {treatment.dialect}};
  if (text.obstacle.empty()) settle(text, masked);
  if (!text.obstacle.empty()) text.sql.clear();
  return text;
}

std::optional<std::string> PolicyWriter::argument_for(const Field& parameter, const std::string& written,
                                                      const Syntax& syntax, bool qualifies) const {
  const Place place = Place::whole("", absl::StrCat(kSelect, written));
  const parser::Parsed parsed = parser::parse_statement(place, {Dialect::kSpark});
  const ast::Expr* value = sole_expression(parsed);
  if (value == nullptr) return std::nullopt;
  std::string sql;
  Type type;
  if (const auto* literal = value->as<ast::Literal>()) {
    const bool is_string = literal->kind == ast::Literal::Kind::kString;
    sql = is_string ? quote_string(literal->value, syntax) : absl::StrCat("(", place.at(value->span).text(), ")");
    if (is_string) type = Type(Type::Kind::kString);
  } else {
    const auto* reference = value->as<ast::ColumnRef>();
    const Field* column =
        reference != nullptr && reference->parts.size() == 1 ? column_named(reference->parts[0].text) : nullptr;
    if (column == nullptr) return std::nullopt;
    sql = absl::StrCat(qualifies ? spelled(object_.name.name, syntax) + "." : "", spelled(column->name, syntax));
    type = column->type;
  }
  if (type.str() == parameter.type.str()) return sql;
  return can_be_cast_to(parameter.type) ? std::optional(cast_to(sql, parameter.type)) : std::nullopt;
}

PolicyText PolicyWriter::inlined(const Treatment& treatment) const {
  const catalog::Function& function = *treatment.function;
  const std::string name = function.name.str();
  if (!function.definition) return {.obstacle = name + " is not written in SQL"};
  if (treatment.arguments.size() != function.parameters.size())
    return {.obstacle = absl::StrCat("the sources do not give each argument of ", name)};
  const catalog::View& code = *function.definition;
  if (const resolver::Summary& summary = graph_.resolve(code); !summary.complete)
    return {.obstacle = summary.problems.empty() ? name + " reads a broken view" : summary.problems[0].message};

  // Within a subquery or a lambda, another column could capture a bare name.
  const std::vector<parser::Lexeme> tokens = parser::lex(code.body, code.syntax);
  const auto has_word = [&](std::string_view word) {
    return std::ranges::any_of(
        tokens, [&](const parser::Lexeme& token) { return absl::EqualsIgnoreCase(name_in(token, code.body), word); });
  };
  const bool qualifies = has_word("select") || has_word("from") || has_word("->");
  if (qualifies && has_word(object_.name.name))
    return {.obstacle = absl::StrCat(name, " uses the name ", object_.name.name, " for something else")};

  resolver::BoundText bound = resolver::bind(code, graph_.catalog());
  resolver::tree::Tree tree;
  graph_.finish(bound, nullptr, &tree);
  resolver::Rewrite rewrite(resolver::bind(code, graph_.catalog()), graph_, code.syntax);
  for (const resolver::tree::Expr& expr : tree.exprs) {
    if (const std::string word = word_in_doubt(expr, tree, code); !word.empty()) {
      const auto is_it = [&word](const Field& parameter) { return absl::EqualsIgnoreCase(parameter.name, word); };
      if (std::ranges::any_of(function.parameters, is_it))
        return {.obstacle = absl::StrCat("in ", name, ", the name ", word, " may or may not mean the parameter")};
      if (expr.as<resolver::tree::Expr::Column>() == nullptr && column_named(word) != nullptr)
        return {.obstacle = absl::StrCat(name, " uses ", word, ", and the table has a column of that name")};
    }
    // The parameters have the first numbers.
    const auto* column = expr.as<resolver::tree::Expr::Column>();
    if (column == nullptr || column->id >= function.parameters.size()) continue;
    const Field& parameter = function.parameters[column->id];
    const Span span = name_of_parameter(code.body.at(expr.span), code.syntax, parameter.name);
    const auto argument = argument_for(parameter, treatment.arguments[column->id], code.syntax, qualifies);
    if (span.empty() || !argument)
      return {.obstacle = absl::StrCat("the argument ", parameter.name, " of ", name, " is not understood")};
    rewrite.edits().replace(span, *argument);
  }
  rewrite.make_self_contained();
  const ast::Expr* value = sole_expression(bound.parsed);
  const Span span = value != nullptr ? value->span : resolver::query_of(*bound.parsed.statement)->span;
  std::string sql = resolver::text_of(rewrite.edits().apply(span));
  if (value == nullptr) sql = absl::StrCat("(", sql, ")");
  const Field* masked = column_named(treatment.column);
  if (masked != nullptr && can_be_cast_to(function.returns) && function.returns.str() != masked->type.str())
    sql = cast_to(sql, function.returns);
  return {std::move(sql), code.syntax};
}

// Engines differ on which policies hold within a policy, so it may read only what has none.
std::string PolicyWriter::obstacle_in_reads(const resolver::BoundText& probe, std::vector<ObjectName>& reads) const {
  resolver::Summary others{.code = probe.summary.code, .unknown_functions = probe.summary.unknown_functions};
  for (std::uint32_t i = 0; i < probe.summary.inputs.size(); ++i) {
    const resolver::Input& input = probe.summary.inputs[i];
    const auto mentions = std::ranges::count(probe.relations, i, [](const auto& each) { return each.second.input; });
    if (input.table != object_.table || input.view != object_.view || mentions > 1) others.inputs.push_back(input);
  }
  for (const auto& [relation, binding] : probe.relations) {
    const auto* table = std::get_if<ast::TableRef>(&relation->node);
    if (table != nullptr && binding.cte == nullptr && table->name.parts.size() < 2)
      return "it names a table without its database";
  }
  for (const resolver::Summary* text : resolver::lowest_first(std::array<const resolver::Summary*, 1>{&others})) {
    if (!text->code.empty())
      return absl::StrCat("it runs ", text->code[0].name, ", and viewshed cannot see what that code reads");
    if (!text->unknown_functions.empty()) return "nothing defines the function " + text->unknown_functions[0];
    if (text->view != nullptr && may_ask_who_reads(text->text.text()))
      return absl::StrCat("it uses ", text->view->name.str(), ", which may depend on the current user");
    for (const resolver::Input& input : text->inputs) {
      if (input.path) return "it reads files by path";
      const Object read = Object::of(input);
      if (read.function == nullptr && !control_.restrictions_on(read).empty())
        return absl::StrCat("it reads ", read.str(), ", which has policies of its own");
      if (input.table != nullptr) reads.push_back(input.table->name);
    }
  }
  return {};
}

void PolicyWriter::settle(PolicyText& text, const Field* masked) const {
  const auto refuse = [&text](std::string why) { text.obstacle = std::move(why); };
  // On its own it must be one expression, so that it cannot reach into the query around it.
  const Place alone = Place::whole("", absl::StrCat(kSelect, text.sql));
  const parser::Parsed parsed = parser::parse_statement(alone, text.syntax);
  const ast::Expr* value = sole_expression(parsed);
  if (value == nullptr || parser::lex(alone.at({0, value->span.begin}), text.syntax).size() != 1)
    return refuse(parsed.error ? parsed.error->message : "it is not one expression");

  const std::string query =
      absl::StrCat(alone.at({0, value->span.end}).text(), " FROM ", spelled(object_.name, text.syntax));
  resolver::BoundText probe = graph_.prepare({Place::whole("", query), text.syntax, object_.name.database});
  if (probe.parsed.statement == nullptr) return refuse(probe.summary.problems[0].message);
  resolver::TextEdits edits(query);
  IdentityAnswers answers = answer_identity_calls(probe, graph_, asker_, edits);
  if (!probe.summary.complete)
    return refuse(probe.summary.problems.empty() ? "it reads a broken view" : probe.summary.problems[0].message);
  if (answers.any && !is_for_asker_)
    return refuse("it depends on the current user, and is read through a view that runs as another user");
  if (!answers.obstacle.empty()) return refuse(std::move(answers.obstacle));
  text.obstacle = obstacle_in_reads(probe, text.reads);
  text.sql = resolver::text_of(edits.apply(value->span));

  if (probe.summary.columns.size() != 1) return refuse("it is not one value");
  const Type& type = probe.summary.columns[0].type;
  if (masked == nullptr) {
    if (type.known() && type.kind() != Type::Kind::kBoolean && type.kind() != Type::Kind::kVoid)
      refuse("it is not a condition");
  } else if (type.kind() == Type::Kind::kVoid && value->as<ast::Literal>() != nullptr) {
    text.sql = null_for(*masked, text.syntax);
  } else if (masked->type.known() && type.str() != masked->type.str()) {
    if (!can_be_cast_to(masked->type))
      return refuse(absl::StrCat("it gives ", type.str(), ", not ", masked->type.str()));
    text.sql = cast_to(text.sql, masked->type);
  }
}

}  // namespace viewshed::analyzer::access
