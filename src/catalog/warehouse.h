#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "base/known_secrets.h"
#include "catalog/catalog.h"
#include "catalog/warehouse_builder.h"

namespace viewshed::catalog {

class Estate;
class LocationIndex;

/// A partition that lies outside its table's location. One with no values is a directory that a property names.
struct StrayPartition {
  const Partition* partition = nullptr;
  /// False if the two may yet be one place, such as equal paths on two HDFS hosts.
  bool certain = true;
};

/// A directory that holds the files of two or more tables.
struct SharedLocation {
  struct Member {
    const Table* table = nullptr;
    const Estate* estate = nullptr;
    /// Set if the table has files here only through this partition, which lies outside its location.
    const Partition* partition = nullptr;
    /// How its files lie to the shared location: `kSame`, `kInside` or `kPossible`.
    Overlap relation = Overlap::kSame;
  };
  Location location;
  /// Each table once, in name order.
  std::vector<Member> members;
};

/// One metastore with its file systems and grants: the complete, in-memory `Catalog`. Names bind within an estate.
class Estate final : public Catalog {
 public:
  /// Made by `Warehouse`, which fills `index` once all estates exist.
  Estate(EstateFacts facts, const LocationIndex& index, const KnownSecrets& secrets);

  [[nodiscard]] const EstateFacts& facts() const { return facts_; }

  /// In name order.
  [[nodiscard]] std::span<const Table* const> tables() const { return tables_; }
  [[nodiscard]] std::span<const View* const> views() const { return views_; }

  /// Glue's resource links, which are not among `tables`: their names find their targets. In name order.
  [[nodiscard]] std::span<const Table* const> links() const { return links_; }
  /// Partitioned tables whose partitions no source lists, so that one could lie anywhere. In name order.
  [[nodiscard]] std::span<const Table* const> tables_lacking_partitions() const { return lacking_partitions_; }

  /// The resolved location of one of this estate's tables. It has no targets if the table has no files.
  [[nodiscard]] const ResolvedPath& location_of(const Table& table) const;

  /// In the order of `table.partitions`.
  [[nodiscard]] std::span<const StrayPartition> partitions_outside(const Table& table) const;

  [[nodiscard]] std::string_view estate_name() const override;
  [[nodiscard]] std::span<const std::string> aliases() const override { return aliases_; }
  [[nodiscard]] std::string_view hive_version() const override;
  [[nodiscard]] RelationLookup find_relation(const ObjectName& name) const override;
  [[nodiscard]] const Function* find_function(const ObjectName& name) const override;
  [[nodiscard]] std::vector<ObjectName> similar_relations(const ObjectName& name) const override;
  [[nodiscard]] const FileSystems& file_systems() const override;

  /// Cannot tell if no table is found, yet one of `Warehouse::tables_on_unknown_mounts` could lie there.
  [[nodiscard]] std::optional<std::vector<TableOverlap>> tables_overlapping(const ResolvedPath& path) const override;

  [[nodiscard]] const KnownSecrets& secrets() const override { return secrets_; }

 private:
  const KnownSecrets& secrets_;
  EstateFacts facts_;
  std::vector<std::string> aliases_;
  FileSystems file_systems_;
  const LocationIndex& index_;
  std::vector<const Table*> tables_;
  std::vector<const View*> views_;
  std::vector<const Table*> links_;
  std::vector<const Table*> lacking_partitions_;
  /// Tables and views, sorted by the name alone when first needed.
  mutable std::vector<const ObjectName*> by_bare_name_;
  mutable std::once_flag sorted_by_bare_name_;
  absl::flat_hash_map<const Table*, ResolvedPath> locations_;
};

/// Every estate of a run. Locations compare across all of them. Immutable, so threads may share it.
class Warehouse {
 public:
  Warehouse(std::vector<EstateFacts> estates, LoadReport report, std::shared_ptr<const KnownSecrets> secrets);
  Warehouse(const Warehouse&) = delete;
  Warehouse& operator=(const Warehouse&) = delete;
  ~Warehouse();

  /// In name order; at least one.
  [[nodiscard]] std::span<const std::unique_ptr<Estate>> estates() const { return estates_; }
  [[nodiscard]] const LoadReport& report() const { return report_; }
  [[nodiscard]] const KnownSecrets& secrets() const { return secrets_ ? *secrets_ : KnownSecrets::none(); }

  /// One entry for each location of a table or partition that also holds another table's files, in location order.
  /// No two entries have the same tables. Computed on each call.
  [[nodiscard]] std::vector<SharedLocation> shared_locations() const;

  /// Tables whose files could be anywhere, because they lie under a mount point or viewfs link that no source defines.
  [[nodiscard]] std::span<const Table* const> tables_on_unknown_mounts() const;

 private:
  std::shared_ptr<const KnownSecrets> secrets_;
  std::unique_ptr<LocationIndex> index_;
  std::vector<std::unique_ptr<Estate>> estates_;
  LoadReport report_;
};

}  // namespace viewshed::catalog
