#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analyzer/access/gate.h"
#include "catalog/warehouse.h"
#include "resolver/view_graph.h"

namespace viewshed::analyzer::access {

struct AccessOptions {
  /// Empty means, in each estate, those that it has evidence for.
  std::vector<Model> models;
  /// If set, `models` speak for this estate only, and the others go by their evidence.
  const catalog::Estate* estate = nullptr;
  /// Stands in for the grants of `estate`, to see what a change would do. In any order; must outlive its user.
  std::optional<std::span<const catalog::Grant>> grants;
  /// Only this user or group is listed as a reader.
  std::optional<std::string> user;
  /// As in `GateOptions`.
  bool assume_usage = false;
};

/// The access models of every estate, and what leads to each table. Not for sharing between threads.
class Gates {
 public:
  struct Site {
    const catalog::Estate* estate = nullptr;
    const resolver::ViewGraph* graph = nullptr;
    std::vector<std::unique_ptr<Gate>> gates;
    /// Its views, then its SQL functions, in name order.
    std::vector<const resolver::Summary*> views;

    /// The gates that can tell who selects.
    [[nodiscard]] std::vector<Gate*> informed() const;
  };
  struct PathReader {
    const Site* site = nullptr;
    const resolver::Summary* view = nullptr;
    const resolver::Input* input = nullptr;
    catalog::Overlap relation = catalog::Overlap::kSame;
  };

  /// `graphs` holds one graph for each estate, in order. Every view is resolved, unless that has been done.
  Gates(const catalog::Warehouse& warehouse, std::span<const std::unique_ptr<resolver::ViewGraph>> graphs,
        const AccessOptions& options);

  [[nodiscard]] const catalog::Warehouse& warehouse() const { return warehouse_; }
  [[nodiscard]] std::span<const Site> sites() const { return sites_; }
  [[nodiscard]] const Site& site_of(const catalog::Catalog& estate) const;

  /// The views whose own text names the table, and those whose own text reads its files by path.
  [[nodiscard]] std::span<const resolver::Summary* const> naming(const catalog::Table& table) const;
  [[nodiscard]] std::span<const PathReader> reading_files_of(const catalog::Table& table) const;

  /// Who reads the view `root`, or any view above it.
  const Audience& through(Gate& gate, const Site& site, const resolver::Summary& root);
  /// Who reads the table by name, or any view above it.
  Audience through(Gate& gate, const Site& site, const catalog::Table& table);

  /// The routes that could not be examined, each as `what: why`.
  [[nodiscard]] std::vector<std::string> gaps() const;

 private:
  const catalog::Warehouse& warehouse_;
  std::vector<Site> sites_;
  absl::flat_hash_map<const catalog::Table*, std::vector<const resolver::Summary*>> naming_;
  absl::flat_hash_map<const catalog::Table*, std::vector<PathReader>> by_path_;
  absl::node_hash_map<std::pair<const Gate*, const resolver::Summary*>, Audience> through_;
};

/// Those for whom a policy may mask any column of the table, or filter its rows.
Crowd restricted_readers(Gate& gate, const catalog::Table& table);

/// Those who surely read these columns of the table by name, and are not restricted. No columns means all.
Crowd entitled_readers(Gate& gate, const catalog::Table& table, std::span<const std::string> columns = {});

}  // namespace viewshed::analyzer::access
