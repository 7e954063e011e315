#pragma once

#include <string>
#include <vector>

#include "base/known_secrets.h"
#include "resolver/view_graph.h"
#include "viewshed/viewshed.h"

namespace viewshed::api {

/// A view or a statement with its views expanded: SQL or a plan, or else why there is neither.
struct Printed {
  std::string sql;
  std::string plan;
  std::vector<Problem> problems;
  std::vector<std::string> notes;
};

/// A secret shows in a text, but no longer in its plan. So with `known`, there is no plan of a text that it finds one
/// in.
Printed print(resolver::ViewGraph& graph, const catalog::View& view, ExpansionStyle style, ExpansionLanguage to,
              const KnownSecrets* known = nullptr);
Printed print(resolver::ViewGraph& graph, const resolver::Statement& statement, ExpansionStyle style,
              ExpansionLanguage to, const KnownSecrets* known = nullptr);

}  // namespace viewshed::api
