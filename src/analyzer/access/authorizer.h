#pragma once

#include <memory>
#include <set>
#include <span>
#include <string>

#include "analyzer/access/access_control.h"
#include "analyzer/access/load_gaps.h"
#include "resolver/view_graph.h"
#include "viewshed/access.h"

namespace viewshed::analyzer::access {

struct Enforcement;

struct AuthorizerOptions {
  Model model{};
  bool filter_listings = false;
  std::string compute;
  LoadGaps gaps;
};

/// Decides statements under one model. It sees tables and views only through the graph's catalog, which may look them
/// up lazily; `facts` gives the grants, databases, settings and exports. Both must outlive it.
/// Not for sharing between threads. Needs a deep stack.
class Authorizer {
 public:
  Authorizer(resolver::ViewGraph& graph, const catalog::EstateFacts& facts, AuthorizerOptions options);

  /// Why the options do not fit the estate. Empty if they do.
  [[nodiscard]] std::string fault() const;

  /// Grants are indexed anew for each identity that neither the facts nor this call has named.
  void expect(std::span<const Identity> identities);

  /// Its reasons may hold secrets. `enforcement`, if given, gets the statement with the user's policies applied.
  /// `resolved` is as for `request_of`.
  Decision decide(const Identity& written, const resolver::Statement& statement, Enforcement* enforcement = nullptr,
                  const resolver::BoundText* resolved = nullptr);

 private:
  [[nodiscard]] Identity normalized(Identity identity) const;

  resolver::ViewGraph& graph_;
  const catalog::EstateFacts& facts_;
  AuthorizerOptions options_;
  std::set<Identity> identities_;
  /// The rows that the model's name stands for. A question goes to the first that knows its user.
  std::vector<const ModelInfo*> rows_;
  const ModelInfo& model_;
  /// One for each row; or none, when they have to be made again.
  std::vector<std::unique_ptr<AccessControl>> controls_;
};

}  // namespace viewshed::analyzer::access
