#include "catalog/location_index.h"

#include <absl/container/flat_hash_set.h>
#include <absl/hash/hash.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <set>

#include "catalog/glob.h"
#include "catalog/stores.h"
#include "catalog/table_directories.h"

namespace viewshed::catalog {
namespace {

using Target = ResolvedPath::Target;
using Member = SharedLocation::Member;

std::size_t hash_of_path(std::string_view path) { return absl::HashOf(path); }

/// The rest of `partition` if it plainly continues the text `table`, which spares resolving most partitions.
std::optional<std::string_view> plain_rest(std::string_view partition, std::string_view table) {
  if (!absl::ConsumePrefix(&partition, absl::StripSuffix(table, "/")) || !partition.starts_with('/')) return {};
  if (absl::StrContains(partition, "/.") || absl::StrContains(partition, "//")) return {};
  return absl::StripSuffix(partition.substr(1), "/");
}

std::vector<std::string> segments_before_wildcard(const Target& pattern) {
  std::vector<std::string> segments;
  for (const std::string& segment : pattern.location.segments) {
    if (!glob::is_literal(segment)) break;
    segments.push_back(glob::literal_prefix(segment));
  }
  return segments;
}

/// The directory that holds all that a pattern matches.
Target before_wildcard(Target pattern) {
  pattern.location.segments = segments_before_wildcard(pattern);
  pattern.is_pattern = false;
  return pattern;
}

bool lies_within(ResolvedPath path, const ResolvedPath& directory) {
  for (Target& target : path.targets) {
    if (target.is_pattern) target = before_wildcard(std::move(target));
  }
  return relate(path, directory) >= Overlap::kInside;
}

ResolvedPath resolve(const ProjectedPartitions& partitions, const Estate& estate) {
  return estate.file_systems().resolve(partitions.partition.location.uri,
                                       partitions.is_glob ? FileSystems::Globs::kExpand : FileSystems::Globs::kLiteral);
}

/// Sorts by table name, and keeps each table's closest entry: the table's own location before a partition's.
template <typename Entry>
void keep_closest_per_table(std::vector<Entry>& entries, auto estate_name) {
  std::ranges::sort(entries, [&](const Entry& a, const Entry& b) {
    if (a.table != b.table) {
      return a.table->name != b.table->name ? a.table->name < b.table->name : estate_name(a) < estate_name(b);
    }
    return a.relation != b.relation ? a.relation > b.relation : std::less()(a.partition, b.partition);
  });
  const auto repeats = std::ranges::unique(entries, {}, &Entry::table);
  entries.erase(repeats.begin(), repeats.end());
}

std::ptrdiff_t certain_members(const SharedLocation& shared) {
  return std::ranges::count_if(shared.members, [](const Member& m) { return m.relation != Overlap::kPossible; });
}

}  // namespace

Overlap LocationIndex::Claim::relation_of(const Target& path, std::size_t depth) const {
  const std::size_t path_depth = path.location.segments.size();
  if (!target->is_pattern) return qualify(overlap_by_depth(path_depth, depth), path, *target);
  // Whatever values a projection takes, its partitions are beneath the part before its first wildcard.
  if (partition != nullptr && path_depth <= depth) return qualify(Overlap::kContains, path, before_wildcard(*target));
  return relate(path, *target);
}

void LocationIndex::add(const Estate& estate) {
  for (const Table* table : estate.tables()) add_table(*table, estate);
}

void LocationIndex::add_table(const Table& table, const Estate& estate) {
  const ResolvedPath& location = estate.location_of(table);
  for (const Target& target : location.targets) {
    claims_.insert(store_family(target.location.store),
                   target.is_pattern ? segments_before_wildcard(target) : target.location.segments,
                   {&table, &estate, nullptr, &target});
  }
  note_unknown_mount(table, location);
  std::vector<ProjectedPartitions> further = projected_partitions(table);
  for (StoredPath& directory : further_directories(table)) further.push_back({{.location = std::move(directory)}});
  std::erase_if(further, [&](const ProjectedPartitions& each) { return lies_within(resolve(each, estate), location); });
  if (table.partitions.empty() && further.empty()) return;

  Partitions& partitions = partitions_[&table];
  partitions.further = std::move(further);
  for (const ProjectedPartitions& each : partitions.further) {
    add_partition(each.partition, resolve(each, estate), table, estate);
  }
  partitions.inside.reserve(table.partitions.size());
  const bool is_one_directory = location.targets.size() == 1 && !location.targets.front().is_pattern;
  for (const Partition& partition : table.partitions) {
    if (partition.location.uri.empty()) continue;
    if (const auto rest = is_one_directory ? plain_rest(partition.location.uri, table.location.uri) : std::nullopt) {
      partitions.inside.emplace_back(hash_of_path(*rest), &partition);
    } else {
      add_partition(partition, estate.file_systems().resolve(partition.location.uri, FileSystems::Globs::kLiteral),
                    table, estate);
    }
  }
  std::ranges::sort(partitions.inside);
}

void LocationIndex::add_partition(const Partition& partition, const ResolvedPath& location, const Table& table,
                                  const Estate& estate) {
  Partitions& partitions = partitions_.at(&table);
  const ResolvedPath& home = estate.location_of(table);
  note_unknown_mount(table, location);
  for (const Target& target : location.targets) {
    if (absl::StrContains(target.location.store, '*')) projected_stores_.insert(target.location.store);
    const auto holder = std::ranges::find_if(
        home.targets, [&](const Target& candidate) { return relate(target, candidate) >= Overlap::kInside; });
    if (holder != home.targets.end()) {
      const auto below = std::span(target.location.segments).subspan(holder->location.segments.size());
      partitions.inside.emplace_back(hash_of_path(absl::StrJoin(below, "/")), &partition);
    } else if (!target.is_pattern) {
      Target& store = stores_[{target.location.store, target.authority, target.is_guess, target.is_beneath}];
      store = {{target.location.store, {}}, false, target.is_guess, nullptr, target.is_beneath, target.authority};
      claims_.insert(store_family(target.location.store), target.location.segments,
                     {&table, &estate, &partition, &store});
    } else if (!target.is_guess) {
      claims_.insert(store_family(target.location.store), segments_before_wildcard(target),
                     {&table, &estate, &partition, &projections_.emplace_back(target)});
    }
  }
  const Overlap relation = relate(location, home);
  if (!home.targets.empty() && relation < Overlap::kInside) {
    partitions.outside.push_back({&partition, relation != Overlap::kPossible});
  }
}

void LocationIndex::note_unknown_mount(const Table& table, const ResolvedPath& location) {
  if (!location.has_unknown_mount) return;
  if (on_unknown_mounts_.empty() || on_unknown_mounts_.back() != &table) on_unknown_mounts_.push_back(&table);
  has_unknown_viewfs_link_ |= std::ranges::any_of(location.targets, [](const Target& target) {
    return is_viewfs_store(target.location.store) || is_hdfs_store(target.location.store) || target.mount != nullptr;
  });
}

bool LocationIndex::may_hide_table(const ResolvedPath& path) const {
  for (const Target& target : path.targets) {
    const auto matches = [&](const std::string& pattern) { return glob::matches(pattern, target.location.store); };
    if (std::ranges::any_of(projected_stores_, matches)) return true;
  }
  return !on_unknown_mounts_.empty() && std::ranges::any_of(path.targets, [this](const Target& target) {
    return is_cloud_store(target.location.store) || (has_unknown_viewfs_link_ && is_hdfs_store(target.location.store));
  });
}

std::span<const StrayPartition> LocationIndex::partitions_outside(const Table& table) const {
  const auto found = partitions_.find(&table);
  if (found == partitions_.end()) return {};
  return found->second.outside;
}

const Partition* LocationIndex::partition_holding(const Table& table, std::span<const std::string> below) const {
  const auto partitions = partitions_.find(&table);
  if (partitions == partitions_.end()) return nullptr;
  const auto& inside = partitions->second.inside;
  const Partition* deepest = nullptr;
  std::string path;
  for (const std::string& segment : below) {
    path += segment;
    const std::size_t hash = hash_of_path(path);
    const auto found = std::ranges::lower_bound(inside, hash, {}, [](const auto& entry) { return entry.first; });
    if (found != inside.end() && found->first == hash) deepest = found->second;
    path += '/';
  }
  return deepest;
}

void LocationIndex::visit_claims(const Target& path, const Estate& reader,
                                 absl::FunctionRef<void(const Claim&, Overlap, std::size_t)> visit) const {
  const Location& location = path.location;
  claims_.visit_overlapping(
      store_family(location.store), location.segments, path.is_pattern, [&](const Claim& claim, std::size_t depth) {
        const Overlap relation = claim.relation_of(path, depth);
        if (relation == Overlap::kDisjoint) return;
        visit(claim, claim.estate != &reader && is_local_to_estate(location.store) ? Overlap::kPossible : relation,
              depth);
      });
}

std::optional<std::vector<TableOverlap>> LocationIndex::tables_overlapping(const ResolvedPath& path,
                                                                           const Estate& reader) const {
  if (has_crowded_paths_) {
    const std::scoped_lock lock(crowded_mutex_);
    if (const auto known = crowded_paths_.find(key_of(path, reader)); known != crowded_paths_.end())
      return known->second;
  }
  std::vector<TableOverlap> found;
  for (const Target& target : path.targets) {
    visit_claims(target, reader, [&](const Claim& claim, Overlap relation, std::size_t depth) {
      TableOverlap& overlap = found.emplace_back(claim.table, claim.estate, relation, claim.partition);
      if (relation != Overlap::kInside) return;
      overlap.below.assign(target.location.segments.begin() + static_cast<std::ptrdiff_t>(depth),
                           target.location.segments.end());
      if (claim.partition == nullptr) overlap.partition = partition_holding(*claim.table, overlap.below);
    });
  }
  if (found.empty() && may_hide_table(path)) return std::nullopt;
  constexpr std::size_t kManyPartitions = 64;
  const std::size_t claims = found.size();
  keep_closest_per_table(found, [](const TableOverlap& overlap) { return overlap.catalog->estate_name(); });
  found.shrink_to_fit();
  if (claims > kManyPartitions * found.size()) {
    const std::scoped_lock lock(crowded_mutex_);
    crowded_paths_.try_emplace(key_of(path, reader), found);
    has_crowded_paths_ = true;
  }
  return found;
}

LocationIndex::PathKey LocationIndex::key_of(const ResolvedPath& path, const Estate& reader) {
  PathKey key{&reader, {}};
  for (const auto& [location, is_pattern, is_guess, mount, is_beneath, authority] : path.targets)
    key.second.emplace_back(location, is_pattern, is_guess, mount, is_beneath, authority);
  return key;
}

std::vector<Member> LocationIndex::members_at(const Target& path, const Claim& anchor) const {
  std::vector<Member> members;
  const std::size_t own_depth = path.location.segments.size();
  visit_claims(path, *anchor.estate, [&](const Claim& claim, Overlap relation, std::size_t depth) {
    // What lies above is reported at its own location; a glob has none but this one.
    if (!path.is_pattern && depth < own_depth) return;
    if (claim.target->is_pattern && path.is_pattern && claim.target->location == path.location) {
      relation = Overlap::kSame;
    } else if (relation != Overlap::kPossible) {
      relation = depth == own_depth ? Overlap::kSame : Overlap::kInside;
    }
    members.push_back({claim.table, claim.estate, claim.partition, relation});
  });
  keep_closest_per_table(members, [](const Member& member) { return member.estate->estate_name(); });
  return members;
}

std::vector<SharedLocation> LocationIndex::shared_locations() const {
  std::vector<SharedLocation> all;
  claims_.visit_all([&](std::span<const std::string> segments, std::span<const Claim* const> claims) {
    std::set<std::pair<Location, const Estate*>> seen;
    for (const Claim* claim : claims) {
      const Target& own = *claim->target;
      if (own.is_pattern && own.is_guess) continue;
      Target path{own.location, own.is_pattern, false, nullptr, false, own.authority};
      if (!own.is_pattern) path.location.segments.assign(segments.begin(), segments.end());
      if (!seen.emplace(path.location, is_local_to_estate(own.location.store) ? claim->estate : nullptr).second)
        continue;
      SharedLocation shared{.members = members_at(path, *claim)};
      if (shared.members.size() < 2 || certain_members(shared) == 0) continue;
      shared.location = std::move(path.location);
      all.push_back(std::move(shared));
    }
  });

  // The same tables can meet at many places, such as each of their partitions: the most certain place speaks for all.
  std::ranges::stable_sort(all, {}, &SharedLocation::location);
  std::ranges::stable_sort(all, std::greater(), certain_members);
  absl::flat_hash_set<std::vector<const Table*>> seen;
  std::erase_if(all, [&](const SharedLocation& shared) {
    std::vector<const Table*> tables;
    tables.reserve(shared.members.size());
    for (const Member& member : shared.members) tables.push_back(member.table);
    return !seen.insert(std::move(tables)).second;
  });
  std::ranges::stable_sort(all, {}, &SharedLocation::location);
  return all;
}

}  // namespace viewshed::catalog
