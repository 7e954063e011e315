#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "catalog/aliases.h"
#include "catalog/catalog.h"
#include "catalog/warehouse_builder.h"
#include "resolver/view_graph.h"

namespace viewshed::sources::script {

/// The columns of relations over the course of a replay: what a query gives now, and what each view's `*` stood for.
///
/// To the resolver it is the catalog of the facts so far, for one thread. A view whose columns were once worked out is
/// shown as a table, so that no later question resolves what lies beneath it again.
class Schemas final : private catalog::Catalog {
 public:
  struct Answer {
    /// Empty if they cannot be known.
    std::vector<catalog::Field> columns;
    /// The names that were missing or had no columns.
    std::vector<ObjectName> lacking;
  };

  explicit Schemas(catalog::EstateFacts& estate) : estate_(estate) {}

  Answer columns_of(const resolver::Statement& statement);
  Answer columns_of(const ObjectName& relation);

  /// Call before a relation is altered, replaced, renamed or dropped.
  void before_change(const ObjectName& relation);
  /// Call once a relation has a new definition. The `*` of a view that `evolves` is never frozen.
  void defined(const ObjectName& relation, bool evolves = false);
  /// Call once a relation has its new name.
  void renamed(const ObjectName& from, const ObjectName& to);

  /// Fills `View::frozen`.
  void finish();

 private:
  struct Times {
    /// Since when the name has had its present columns.
    std::size_t since = 0;
    /// When a view's `*` was frozen; 0 if never.
    std::size_t frozen_at = 0;
  };
  struct Version {
    std::size_t since = 0;
    std::size_t until = 0;
    std::vector<std::string> columns;
  };
  struct StandIn {
    catalog::Table table;
    /// The view was broken, and may be mended by a later definition.
    bool is_doubtful = false;
  };

  void freeze(catalog::View& view) const;
  [[nodiscard]] bool may_name_changed_relation(std::string_view text) const;
  std::vector<catalog::Field> current_columns(const ObjectName& relation);
  /// Ends a question: remembers the views that it resolved, and returns the names that it lacked.
  std::vector<ObjectName> conclude(resolver::ViewGraph& graph);

  [[nodiscard]] std::string_view estate_name() const override { return estate_.name; }
  [[nodiscard]] std::span<const std::string> aliases() const override { return aliases_; }
  [[nodiscard]] catalog::RelationLookup find_relation(const ObjectName& name) const override;
  [[nodiscard]] const catalog::Function* find_function(const ObjectName& name) const override;
  [[nodiscard]] std::vector<ObjectName> similar_relations(const ObjectName& /*name*/) const override { return {}; }
  [[nodiscard]] const catalog::FileSystems& file_systems() const override { return file_systems_; }
  [[nodiscard]] std::optional<std::vector<catalog::TableOverlap>> tables_overlapping(
      const catalog::ResolvedPath& /*path*/) const override {
    return std::vector<catalog::TableOverlap>();
  }

  catalog::EstateFacts& estate_;
  std::vector<std::string> aliases_ = catalog::aliases_in(estate_.settings);
  catalog::FileSystems file_systems_;
  std::size_t now_ = 0;
  std::size_t last_frozen_at_ = 0;
  std::size_t last_version_until_ = 0;
  absl::flat_hash_map<ObjectName, Times> times_;
  /// Former columns, oldest first; only those that a view may have seen.
  absl::flat_hash_map<ObjectName, std::vector<Version>> versions_;
  /// The first word of each name in `versions_`, so that most views need no parsing.
  absl::flat_hash_set<std::string> changed_words_;
  absl::node_hash_map<ObjectName, StandIn> stand_ins_;
  bool accepts_doubt_ = false;
  mutable absl::flat_hash_set<const catalog::View*> views_met_;
  mutable std::vector<ObjectName> lacking_;
};

}  // namespace viewshed::sources::script
