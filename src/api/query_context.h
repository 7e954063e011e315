#pragma once

#include <map>
#include <optional>
#include <string>

#include "resolver/view_graph.h"
#include "sources/script/session.h"
#include "viewshed/viewshed.h"

namespace viewshed::api {

/// Reads each query as the first statement of a script would be read: settings give its syntax and its `${variables}`.
/// A setting's secret is masked before it is put in. Threads may share it.
class QueryContext {
 public:
  QueryContext(const catalog::EstateFacts& estate, const std::string& database);

  [[nodiscard]] resolver::Statement statement_of(const Query& query) const;

 private:
  struct Start {
    sources::Script script;
    sources::script::Session session;
  };
  std::map<Dialect, Start> starts_;
};

/// The first unset variable that lies in `span`, or starts where it ends.
std::optional<Problem> unset_variable_in(const sources::script::Substituted& statement, Span span);

}  // namespace viewshed::api
