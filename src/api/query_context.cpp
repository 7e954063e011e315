#include "api/query_context.h"

#include "base/secrets.h"
#include "sources/script/step.h"

namespace viewshed::api {

QueryContext::QueryContext(const catalog::EstateFacts& estate, const std::string& database) {
  catalog::EstateFacts masked;
  masked.is_databricks = estate.is_databricks;
  for (const catalog::Property& setting : estate.settings) {
    masked.settings.push_back({setting.key, mask_setting(setting.key, setting.value)});
  }
  for (const Dialect dialect : {Dialect::kHive, Dialect::kSpark, Dialect::kTrino, Dialect::kDrill}) {
    Start& start =
        starts_.emplace(dialect, Start{{.dialect = dialect, .database = database}, sources::script::Session(masked)})
            .first->second;
    start.session.start(start.script);
  }
}

resolver::Statement QueryContext::statement_of(const Query& query) const {
  const auto& [script, session] = starts_.at(query.dialect);
  const sources::script::Substituted substituted = session.substitute(Place::whole("", query.sql));
  resolver::Statement statement{substituted.text, session.context()->syntax, script.database};
  if (substituted.unset.empty()) return statement;
  if (const std::optional<Problem> error = parser::parse_statement(statement.text, statement.syntax).error) {
    statement.unset_variable = unset_variable_in(substituted, error->place.span);
  } else if (query.dialect == Dialect::kHive || query.dialect == Dialect::kSpark) {
    // These replace it before they parse, so even in a string it may stand for any SQL.
    statement.unset_variable = unset_variable_in(substituted, statement.text.span);
  }
  return statement;
}

std::optional<Problem> unset_variable_in(const sources::script::Substituted& statement, Span span) {
  const sources::script::Step step{.text = statement.text, .unset = statement.unset};
  const std::optional<Span> reference = step.unset_in({span.begin, span.end + 1});
  if (!reference) return std::nullopt;
  return Problem{ProblemCode::kUndefinedVariable, step.describe_unset(*reference), step.text.at(*reference)};
}

}  // namespace viewshed::api
