#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analyzer/access/access_control.h"
#include "catalog/warehouse.h"
#include "resolver/graph_walk.h"
#include "resolver/view_graph.h"

namespace viewshed::analyzer::access {

/// A statement that somebody ran.
struct LoggedQuery {
  std::string user;
  /// An index into the warehouse's estates.
  std::size_t estate = 0;
  resolver::Statement statement;
  /// `query 17 of the log`, by its id, or else by its place among the queries.
  std::string title;
};

struct AccessOptions {
  /// Empty means, in each estate, those that it has evidence for.
  std::vector<Model> models;
  /// If set, `models` speak for this estate only, and the others go by their evidence.
  const catalog::Estate* estate = nullptr;
  /// Only this user or group is listed as a reader.
  std::optional<std::string> user;
  /// As in `ControlOptions`.
  bool assume_usage = false;
  /// Those that write make copies. They must outlive whatever is given these options.
  std::span<const LoggedQuery> log;
};

/// One estate, within which names and grants bind, with its access models.
struct AccessDomain {
  const catalog::Estate* estate = nullptr;
  const resolver::ViewGraph* graph = nullptr;
  /// Those that give tables by name.
  std::vector<std::unique_ptr<AccessControl>> controls;
  /// Its views, then its SQL functions, in name order.
  std::vector<const resolver::Summary*> views;

  /// The models that can tell who selects.
  std::vector<AccessControl*> informed;
  /// The clouds beneath them, which know only files.
  std::vector<std::unique_ptr<AccessControl>> clouds;
  /// `controls`, then `clouds`.
  std::vector<AccessControl*> all;

  /// Resolves a statement against its views.
  [[nodiscard]] resolver::Summary resolve(const resolver::Statement& statement) const;

  /// The views whose own text names the view.
  [[nodiscard]] resolver::Views above(const resolver::Summary& view) const {
    return {graph->readers(view).begin(), graph->readers(view).end()};
  }
};

/// The access models of every estate, and what leads to each table. Not for sharing between threads.
class WarehouseAccess {
 public:
  struct PathReader {
    const AccessDomain* domain = nullptr;
    const resolver::Summary* view = nullptr;
    const resolver::Input* input = nullptr;
    const catalog::TableOverlap* overlap = nullptr;
  };

  /// `graphs` holds one graph for each estate, in order. Every view is resolved, unless that has been done.
  WarehouseAccess(const catalog::Warehouse& warehouse, std::span<const std::unique_ptr<resolver::ViewGraph>> graphs,
                  const AccessOptions& options);

  [[nodiscard]] const catalog::Warehouse& warehouse() const { return warehouse_; }
  [[nodiscard]] std::span<const AccessDomain> domains() const { return domains_; }
  [[nodiscard]] const AccessDomain& domain_of(const catalog::Catalog& estate) const;

  /// The views whose own text names the table, and those whose own text reads its files by path.
  [[nodiscard]] std::span<const resolver::Summary* const> naming(const catalog::Table& table) const;
  [[nodiscard]] std::span<const PathReader> reading_files_of(const catalog::Table& table) const;

  /// Who reads the view `root`, or any view above it.
  const Audience& through(AccessControl& control, const AccessDomain& domain, const resolver::Summary& root);
  /// Who reads the table by name, or any view above it.
  Audience through(AccessControl& control, const AccessDomain& domain, const catalog::Table& table);

  /// A warning if no source names the user or group of `AccessOptions`. Else empty.
  [[nodiscard]] std::string doubt_about(const std::string& user) const;

  /// The routes that could not be examined, each as `what: why`.
  [[nodiscard]] std::vector<std::string> gaps() const;

 private:
  const catalog::Warehouse& warehouse_;
  std::vector<AccessDomain> domains_;
  absl::flat_hash_map<const catalog::Table*, std::vector<const resolver::Summary*>> naming_;
  absl::flat_hash_map<const catalog::Table*, std::vector<PathReader>> by_path_;
  absl::node_hash_map<std::pair<const AccessControl*, const resolver::Summary*>, Audience> through_;
};

}  // namespace viewshed::analyzer::access
