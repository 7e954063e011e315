#include "sources/script/views.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <utility>

#include "resolver/view_graph.h"
#include "sources/script/tables.h"
#include "sources/script/words.h"

namespace viewshed::sources::script {
namespace {

ObjectName view_name(std::span<const std::string> parts, bool temporary, bool global, const Step& step) {
  if (!temporary) return step.object_name(parts);
  return ObjectName::of(global ? "global_temp" : catalog::kTemporaryDatabase, parts.back());
}

/// Whether SHOW CREATE TABLE printed it: Hive may quote `d.v` as one name, and Spark adds a property.
bool is_printed(const ast::CreateView& statement, std::size_t name_parts, const Step& step) {
  return step.context->script->is_printed || (statement.name.parts.size() == 1 && name_parts > 1) ||
         find_written(statement.properties, "transient_lastDdlTime") != nullptr;
}

/// Reads the words of a statement that did not parse.
class Words {
 public:
  explicit Words(const Step& step) : step_(step), lexemes_(parser::lex(step.text, step.syntax())) {}

  [[nodiscard]] bool at(std::string_view word) const {
    return next_ < lexemes_.size() && absl::EqualsIgnoreCase(step_.text.at(lexemes_[next_].span).text(), word);
  }
  [[nodiscard]] bool at_end() const { return next_ >= lexemes_.size(); }
  void skip() { ++next_; }

  bool take(std::string_view word) {
    if (!at(word)) return false;
    skip();
    return true;
  }

  /// Tokens with no space between them, so that `${db}.v` is one name.
  Span take_name() {
    if (at_end() || at("as")) return {};
    Span name{lexemes_[next_].span.begin, lexemes_[next_].span.begin};
    for (; !at_end() && lexemes_[next_].span.begin == name.end && !at("("); skip()) name.end = lexemes_[next_].span.end;
    return name;
  }

 private:
  const Step& step_;
  std::vector<parser::Lexeme> lexemes_;
  std::size_t next_ = 0;
};

/// Why the query at `body` may read more than its text shows. Empty if it cannot.
std::string doubt_about(const catalog::View& view, Span body, const Step& step) {
  if (step.is_templated) return std::string(kTemplated);
  // A metric view's YAML is one string, in which a placeholder may stand for anything.
  std::optional<Span> reference = view.body.text().starts_with("$$") ? step.unset_in(body) : step.unknown_in(body);
  if (!reference && step.unset_in(body)) {
    // What seemed to stand for a value does not, if the query then fails to parse.
    const parser::Parsed parsed = parser::parse_query_or_expression(view.body, view.syntax);
    if (parsed.error) reference = step.cause_of(parsed.error->place.span);
  }
  if (reference) return step.describe_unset(*reference);
  const auto& [catalog, database] = step.context->unknown;
  if (!catalog && !database) return {};
  const std::string current = step.context->in_catalog(step.context->database);
  for (const ObjectName& relation : resolver::relations_named_by(view)) {
    if (catalog && relation.database.starts_with(step.context->in_catalog(""))) return catalog->message;
    if (database && relation.database == current) return database->message;
  }
  return {};
}

/// A pipeline runs the query of a streaming or live table again and again, as it does a materialized view's.
bool is_refreshed(const ast::CreateTable& statement, const Step& step) {
  if (statement.query == nullptr) return false;
  const Place head = step.text.at({step.text.span.begin, statement.name.span.begin});
  return std::ranges::any_of(parser::lex(head, step.syntax()), [&head](const parser::Lexeme& lexeme) {
    return is_one_of(head.at(lexeme.span).text(), {"streaming", "live"});
  });
}

/// Places the view in the text of its query, unless a variable has changed that.
void move_into(const Place& query, catalog::View& view) {
  const std::string_view body = view.body.text();
  const std::size_t at = body.empty() ? std::string_view::npos : query.text().rfind(body);
  if (at == std::string_view::npos) return;
  const auto begin = static_cast<std::uint32_t>(query.span.begin + at);
  view.body = query.at({begin, begin + view.body.span.size()});
  view.place = query.at({begin, std::min(view.body.span.end, query.source->line_at(begin).end)});
}

}  // namespace

catalog::View view_of(const ObjectName& name, Span name_span, Span body, const Step& step) {
  catalog::View view{.name = name,
                     .body = step.text.at(body),
                     .syntax = step.syntax(),
                     .default_database = step.context->database,
                     .default_catalog = step.context->catalog,
                     .owner = step.context->owner(),
                     .place = step.text.at(name_span)};
  view.declined = doubt_about(view, body, step);
  if (const std::optional<Place>& query = step.context->script->bare_query) move_into(*query, view);
  return view;
}

catalog::View view_from(const ast::Alter::SetQuery& action, const ObjectName& name, Span name_span, const Step& step) {
  catalog::View view = view_of(name, name_span, action.body.span, step);
  for (const ast::Name& column : action.columns) view.columns.push_back({std::string(column.text)});
  return view;
}

bool defines_view(const Step& step) {
  const auto& node = step.parsed.statement->node;
  if (const auto* table = std::get_if<ast::CreateTable>(&node)) return is_refreshed(*table, step);
  if (const auto* insert = std::get_if<ast::Insert>(&node)) return insert->is_flow;
  const auto* alter = std::get_if<ast::Alter>(&node);
  return std::holds_alternative<ast::CreateView>(node) ||
         (alter != nullptr && std::holds_alternative<ast::Alter::SetQuery>(alter->action));
}

catalog::View data_source_view(const ObjectName& name, Span name_span, const ast::Storage& storage, const Step& step) {
  catalog::View view = view_of(name, name_span, {name_span.end, step.text.span.end}, step);
  view.temporary = true;
  view.data_source = {absl::AsciiStrToLower(storage.provider.value), step.properties(storage.options)};
  if (storage.location.present()) {
    view.data_source->options.push_back(
        {"path", std::string(storage.location.value), step.text.at(storage.location.span)});
  }
  for (const std::string_view key : {"path", "paths"}) {
    const ast::Property* path = find_written(storage.options, key);
    if (path != nullptr && !path->is_constant) view.declined = "its path is not a constant";
  }
  return view;
}

catalog::View view_from(const ast::CreateView& statement, const Step& step) {
  catalog::LoadReport about_name;
  const Step naming = step.reporting_to(about_name);
  const std::vector<std::string> parts = naming.parts(statement.name);
  const bool temporary = statement.temporary || statement.global;
  const ObjectName name = view_name(parts, temporary, statement.global, naming);
  naming.check_names({statement.name.span.end, statement.body.span.begin});
  catalog::View view = statement.body.span.empty() && statement.storage.provider.present()
                           ? data_source_view(name, statement.name.span, statement.storage, step)
                           : view_of(name, statement.name.span, statement.body.span, step);
  if (!about_name.errors.empty()) view.declined = about_name.errors.front().message;
  view.temporary = temporary;
  view.materialized = statement.materialized;
  view.properties = step.properties(statement.properties);
  view.columns.reserve(statement.columns.size());
  for (const ast::Name& column : statement.columns) view.columns.push_back({std::string(column.text)});
  if (!std::ranges::all_of(statement.column_comments, &std::string_view::empty)) {
    view.column_comments.assign(statement.column_comments.begin(), statement.column_comments.end());
  }
  if (!temporary && !step.context->database_is_chosen && step.context->database == "default" &&
      is_printed(statement, parts.size(), step)) {
    const std::size_t dot = name.database.rfind('.');
    view.default_catalog = dot == std::string::npos ? "" : name.database.substr(0, dot);
    view.default_database = name.database.substr(dot + 1);
  }
  return view;
}

catalog::View view_from(const ast::CreateTable& statement, const Step& step) {
  catalog::LoadReport about_name;
  const Step naming = step.reporting_to(about_name);
  const ObjectName name = view_name(naming.parts(statement.name), statement.temporary, false, naming);
  catalog::View view = view_of(name, statement.name.span, statement.query->span, step);
  if (!about_name.errors.empty()) view.declined = about_name.errors.front().message;
  view.materialized = true;
  view.temporary = statement.temporary;
  view.properties = step.properties(statement.properties);
  return view;
}

catalog::Function function_from(const ast::CreateFunction& statement, const ObjectName& name, const Step& step) {
  catalog::Function function{.name = name,
                             .implementation = std::string(statement.class_name.value),
                             .parameters = step.fields(statement.parameters),
                             .returns = step.type(statement.returns),
                             .owner = step.context->owner(),
                             .place = step.text.at(statement.name.span)};
  for (const ast::StringValue& resource : statement.resources) {
    function.resources.push_back({std::string(resource.value), step.text.at(resource.span)});
  }
  if (!statement.sql_body.empty()) {
    function.definition = view_of(name, statement.name.span, statement.sql_body, step);
    function.definition->temporary = statement.temporary;
  } else if (function.implementation.empty()) {
    function.implementation = statement.language.present() ? absl::AsciiStrToLower(statement.language.text) : "unknown";
  }
  return function;
}

std::optional<SalvagedView> salvage_view(const Step& step, std::string_view reason) {
  // Room for the clauses that other databases put before VIEW.
  constexpr int kMostModifiers = 16;
  Words words(step);
  const bool alters = words.take("alter");
  if (!alters && !words.take("create")) return std::nullopt;
  bool replace = alters;
  bool temporary = false;
  bool global = false;
  for (int i = 0; !words.take("view"); ++i, words.skip()) {
    if (i == kMostModifiers || words.at("table") || words.at("function") || words.at("as")) return std::nullopt;
    replace |= words.at("replace");
    temporary |= words.at("temporary") || words.at("temp");
    global |= words.at("global");
  }
  for (const std::string_view word : {"if", "not", "exists"}) words.take(word);
  const Span name = words.take_name();
  const std::vector<std::string> parts = split_name(step.text.at(name).text());
  if (parts.empty() || (alters && !words.at("as") && !words.at("("))) return std::nullopt;
  catalog::LoadReport about_name;
  catalog::View view = view_of(view_name(parts, temporary, global, step.reporting_to(about_name)), name,
                               {name.end, step.text.span.end}, step);
  view.temporary = temporary;
  view.declined = reason;
  return SalvagedView{std::move(view), replace};
}

}  // namespace viewshed::sources::script
