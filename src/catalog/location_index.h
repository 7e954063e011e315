#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include <atomic>
#include <cstddef>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "catalog/projection.h"
#include "catalog/segment_trie.h"
#include "catalog/warehouse.h"

namespace viewshed::catalog {

/// Answers "whose files are these?" across all estates. Never touches storage. Threads may share it once it is filled.
///
/// The trie holds tables, and only those partitions that lie outside their table. Any other partition costs 16 bytes.
class LocationIndex {
 public:
  /// The estate must outlive the index.
  void add(const Estate& estate);

  /// As `Catalog::tables_overlapping`, for a path that is read in the estate `reader`.
  [[nodiscard]] std::optional<std::vector<TableOverlap>> tables_overlapping(const ResolvedPath& path,
                                                                            const Estate& reader) const;
  [[nodiscard]] std::vector<SharedLocation> shared_locations() const;
  [[nodiscard]] std::span<const StrayPartition> partitions_outside(const Table& table) const;
  [[nodiscard]] std::span<const Table* const> tables_on_unknown_mounts() const { return on_unknown_mounts_; }

 private:
  using Target = ResolvedPath::Target;

  /// A table has files at the claim's place in the trie. A glob stands at the part before its first wildcard.
  struct Claim {
    const Table* table;
    const Estate* estate;
    const Partition* partition;
    /// Its segments count only if it is a glob.
    const Target* target;

    /// How `path` lies to the claim, which stands at `depth` on the way to it or beneath it.
    [[nodiscard]] Overlap relation_of(const Target& path, std::size_t depth) const;
  };
  struct Partitions {
    /// Sorted by the hash of the path below the table.
    std::vector<std::pair<std::size_t, const Partition*>> inside;
    std::vector<StrayPartition> outside;
    /// What the table's properties put outside its location. A plain directory is a partition with no values.
    std::vector<ProjectedPartitions> further;
  };

  using PathKey = std::pair<const Estate*,
                            std::vector<std::tuple<Location, bool, bool, const Mount*, bool, ResolvedPath::Authority>>>;

  static PathKey key_of(const ResolvedPath& path, const Estate& reader);
  void add_table(const Table& table, const Estate& estate);
  void add_partition(const Partition& partition, const ResolvedPath& location, const Table& table,
                     const Estate& estate);
  void note_unknown_mount(const Table& table, const ResolvedPath& location);
  [[nodiscard]] const Partition* partition_holding(const Table& table, std::span<const std::string> below) const;
  [[nodiscard]] bool may_hide_table(const ResolvedPath& path) const;

  /// Visits each claim that `path` is not disjoint from, with how `path` lies to it and the claim's depth.
  void visit_claims(const Target& path, const Estate& reader,
                    absl::FunctionRef<void(const Claim&, Overlap, std::size_t)> visit) const;
  [[nodiscard]] std::vector<SharedLocation::Member> members_at(const Target& path, const Claim& anchor) const;

  SegmentTrie<Claim> claims_;
  absl::flat_hash_map<const Table*, Partitions> partitions_;
  /// Targets without segments, which the claims of stray partitions share.
  std::map<std::tuple<std::string, ResolvedPath::Authority, bool, bool>, Target> stores_;
  /// The globs of projected partitions.
  std::deque<Target> projections_;
  /// Stores of projected partitions whose very name has a wildcard.
  std::set<std::string> projected_stores_;
  std::vector<const Table*> on_unknown_mounts_;
  bool has_unknown_viewfs_link_ = false;
  /// The answers for paths that hold many partitions of few tables. Each view of such a path would walk them all.
  mutable std::map<PathKey, std::vector<TableOverlap>> crowded_paths_;
  mutable std::mutex crowded_mutex_;
  mutable std::atomic<bool> has_crowded_paths_ = false;
};

}  // namespace viewshed::catalog
