#pragma once

#include <string>
#include <vector>

#include "base/known_secrets.h"
#include "resolver/view_graph.h"

/// Prints resolved trees as one plan of Substrait that gives the same rows. Only what has a rule is printed.
namespace viewshed::resolver::substrait {

/// A plan that names no view, in Substrait's JSON form and all in ASCII; or, with `json` empty, why there is none.
struct Plan {
  std::string json;
  std::vector<Problem> problems;
  std::vector<std::string> notes;
};

/// No view that holds a secret is printed. With `known`, neither is any text, a statement's too, in which it finds one.
Plan plan(ViewGraph& graph, const catalog::View& view, const KnownSecrets* known);
Plan plan(ViewGraph& graph, const Statement& statement, const KnownSecrets* known);

}  // namespace viewshed::resolver::substrait
