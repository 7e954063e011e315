#pragma once

#include <memory>
#include <set>
#include <span>
#include <string>

#include "analyzer/access/gate.h"
#include "analyzer/access/load_gaps.h"
#include "resolver/view_graph.h"
#include "viewshed/access.h"

namespace viewshed::analyzer::access {

struct CheckerOptions {
  Model model = Model::kSqlStandard;
  bool filter_listings = false;
  std::string compute;
  LoadGaps gaps;
};

/// Decides statements under one model. It sees tables and views only through the graph's catalog, which may look them
/// up lazily; `facts` gives the grants, databases, settings and exports. Both must outlive it.
/// Not for sharing between threads. Needs a deep stack.
class Checker {
 public:
  Checker(resolver::ViewGraph& graph, const catalog::EstateFacts& facts, CheckerOptions options);

  /// Why the options do not fit the estate. Empty if they do.
  [[nodiscard]] std::string fault() const;

  /// Grants are indexed anew for each asker whom neither the facts nor this call has named.
  void expect(std::span<const Asker> askers);

  /// Its reasons may hold secrets.
  Decision decide(const Asker& written, const resolver::Statement& statement);

 private:
  [[nodiscard]] Asker normalized(Asker asker) const;

  resolver::ViewGraph& graph_;
  const catalog::EstateFacts& facts_;
  CheckerOptions options_;
  std::set<Asker> askers_;
  /// Null when it has to be made again.
  std::unique_ptr<Gate> gate_;
};

}  // namespace viewshed::analyzer::access
