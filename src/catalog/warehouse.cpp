#include "catalog/warehouse.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <utility>

#include "base/spelling.h"
#include "base/wording.h"
#include "catalog/aliases.h"
#include "catalog/location_index.h"
#include "catalog/resource_links.h"
#include "catalog/storage.h"
#include "catalog/table_directories.h"

namespace viewshed::catalog {
namespace {

constexpr std::size_t kMaxSuggestions = 3;
constexpr std::size_t kMaxTypos = 2;
/// How far to each side of a missing name, in name order, a misspelling is looked for.
constexpr std::ptrdiff_t kSuggestionWindow = 32;

template <typename Object>
const Object* find_in(const absl::node_hash_map<ObjectName, Object>& objects, const ObjectName& name) {
  const auto found = objects.find(name);
  return found == objects.end() ? nullptr : &found->second;
}

/// The first 16 bytes of `name`, as numbers that sort as they do.
std::array<std::uint64_t, 2> start_of(std::string_view name) {
  std::array<std::uint64_t, 2> start{};
  for (std::size_t i = 0; i < std::min(name.size(), sizeof start); ++i) {
    start[i / 8] |= std::uint64_t{static_cast<unsigned char>(name[i])} << (56 - (i % 8 * 8));
  }
  return start;
}

/// Each look at an object misses the cache, so most comparisons use a copy of the start of its name.
template <typename Object>
std::vector<const Object*> in_name_order(const absl::node_hash_map<ObjectName, Object>& objects) {
  using Entry = std::pair<std::array<std::uint64_t, 2>, const Object*>;
  std::map<std::string_view, std::vector<Entry>> by_database;
  for (const auto& [name, object] : objects) by_database[name.database].emplace_back(start_of(name.name), &object);
  std::vector<const Object*> sorted;
  sorted.reserve(objects.size());
  for (auto& [database, entries] : by_database) {
    std::ranges::sort(entries, {}, [](const Entry& entry) { return std::tie(entry.first, entry.second->name.name); });
    for (const Entry& entry : entries) sorted.push_back(entry.second);
  }
  return sorted;
}

/// The same facts then give the same answers, in whatever order the sources stated them.
EstateFacts in_settled_order(EstateFacts facts) {
  for (auto& [name, table] : facts.tables) {
    if (std::ranges::is_sorted(table.partitions, {}, &Partition::values)) continue;
    std::ranges::stable_sort(table.partitions, {}, &Partition::values);
  }
  const auto grant_order = [](const Grant& grant) {
    return std::tie(grant.on, grant.principal, grant.privilege, grant.denied, grant.grant_option, grant.grantor);
  };
  if (!std::ranges::is_sorted(facts.grants, {}, grant_order)) std::ranges::stable_sort(facts.grants, {}, grant_order);
  std::ranges::sort(facts.role_members, {},
                    [](const RoleMembership& m) { return std::tie(m.role, m.member, m.admin_option); });
  std::ranges::stable_sort(facts.mounts, {},
                           [](const Mount& mount) { return std::tie(mount.mount_point, mount.source); });
  std::ranges::stable_sort(facts.drill_workspaces, {}, &DrillWorkspace::schema);
  return facts;
}

/// Spark expands a glob in the location of a table of plain files, but not in that of a table with a log of its own.
FileSystems::Globs globs_in_location(const Storage& storage) {
  const bool has_log = storage.format == "delta" || storage.format == "iceberg";
  return storage.is_data_source && !has_log ? FileSystems::Globs::kExpand : FileSystems::Globs::kLiteral;
}

template <typename Object>
void add_misspellings(const std::vector<const Object*>& sorted, const ObjectName& name,
                      std::vector<std::pair<std::size_t, ObjectName>>& found) {
  const std::size_t allowed = std::min(kMaxTypos, name.name.size() / 3);
  const auto at = std::ranges::lower_bound(sorted, name, {}, &Object::name);
  const auto end = at + std::min(kSuggestionWindow, sorted.end() - at);
  for (auto near = at - std::min(kSuggestionWindow, at - sorted.begin()); near != end; ++near) {
    const ObjectName& other = (*near)->name;
    const auto [shorter, longer] = std::minmax({other.name.size(), name.name.size()});
    if (other.database != name.database || longer - shorter > allowed) continue;
    const std::size_t distance = edit_distance(other.name, name.name);
    if (distance > 0 && distance <= allowed) found.emplace_back(distance, other);
  }
}

/// A snapshot already holds the warnings of the warehouse that it was made from.
void warn_once(LoadReport& report, Problem warning) {
  if (std::ranges::find(report.warnings, warning.message, &Problem::message) != report.warnings.end()) return;
  report.warnings.push_back(std::move(warning));
}

Problem partitions_unlisted(std::span<const Table* const> tables) {
  std::vector<std::string> names;
  names.reserve(tables.size());
  for (const Table* table : tables) names.push_back(table->name.str());
  return {ProblemCode::kIncompleteExport,
          absl::StrCat("no source lists the partitions of ", list_of(names, names.size()),
                       ", so any that lie outside their table go unseen; add the output of get-partitions, or a "
                       "snapshot of the metastore"),
          tables.front()->place};
}

}  // namespace

Estate::Estate(EstateFacts facts, const LocationIndex& index, const KnownSecrets& secrets)
    : secrets_(secrets),
      facts_(in_settled_order(std::move(facts))),
      aliases_(aliases_in(facts_.settings)),
      file_systems_(facts_),
      index_(index),
      tables_(in_name_order(facts_.tables)),
      views_(in_name_order(facts_.views)) {
  const auto is_link = [](const Table* table) { return is_resource_link(*table); };
  std::ranges::copy_if(tables_, std::back_inserter(links_), is_link);
  if (!links_.empty()) std::erase_if(tables_, is_link);
  locations_.reserve(tables_.size());
  for (const Table* table : tables_) {
    if (lacks_partitions(*table)) lacking_partitions_.push_back(table);
    ResolvedPath& location = locations_[table];
    // The path of a Delta Sharing table, for one, names its credentials and not its data.
    if (table->location.uri.empty() || (table->storage.is_data_source && !has_files(table->storage))) continue;
    location = file_systems_.resolve(table->location.uri, globs_in_location(table->storage));
  }
}

const ResolvedPath& Estate::location_of(const Table& table) const { return locations_.at(&table); }

std::span<const StrayPartition> Estate::partitions_outside(const Table& table) const {
  return index_.partitions_outside(table);
}

std::string_view Estate::estate_name() const { return facts_.name; }

RelationLookup Estate::find_relation(const ObjectName& name) const { return find_through_links(facts_, name); }

const Function* Estate::find_function(const ObjectName& name) const { return find_in(facts_.functions, name); }

std::vector<ObjectName> Estate::similar_relations(const ObjectName& name) const {
  std::call_once(sorted_by_bare_name_, [this] {
    for (const Table* table : tables_) by_bare_name_.push_back(&table->name);
    for (const View* view : views_) by_bare_name_.push_back(&view->name);
    std::ranges::sort(by_bare_name_, {},
                      [](const ObjectName* other) { return std::tie(other->name, other->database); });
  });
  std::vector<std::pair<std::size_t, ObjectName>> found;
  for (auto same = std::ranges::lower_bound(by_bare_name_, name.name, {}, &ObjectName::name);
       same != by_bare_name_.end() && (*same)->name == name.name && found.size() < kMaxSuggestions; ++same) {
    if (**same != name) found.emplace_back(0, **same);
  }
  add_misspellings(tables_, name, found);
  add_misspellings(views_, name, found);
  std::ranges::sort(found);
  std::vector<ObjectName> names;
  for (auto& [distance, other] : found) {
    if (names.size() < kMaxSuggestions) names.push_back(std::move(other));
  }
  return names;
}

std::string_view Estate::hive_version() const {
  for (const std::string_view key : {kHiveVersion, kMetastoreVersion}) {
    for (const Properties* settings : {&facts_.settings, &facts_.script_settings}) {
      if (const Property* version = find_property(*settings, key)) return version->value;
    }
  }
  return {};
}

const FileSystems& Estate::file_systems() const { return file_systems_; }

std::optional<std::vector<TableOverlap>> Estate::tables_overlapping(const ResolvedPath& path) const {
  return index_.tables_overlapping(path, *this);
}

Warehouse::Warehouse(std::vector<EstateFacts> estates, LoadReport report, std::shared_ptr<const KnownSecrets> secrets)
    : secrets_(std::move(secrets)), index_(std::make_unique<LocationIndex>()), report_(std::move(report)) {
  for (EstateFacts& facts : estates) {
    const Estate& estate = *estates_.emplace_back(std::make_unique<Estate>(std::move(facts), *index_, this->secrets()));
    index_->add(estate);
    if (const auto tables = estate.tables_lacking_partitions(); !tables.empty()) {
      warn_once(report_, partitions_unlisted(tables));
    }
    const std::vector<Mount>& mounts = estate.facts().mounts;
    if (const auto twice = std::ranges::adjacent_find(mounts, {}, &Mount::mount_point); twice != mounts.end()) {
      warn_once(report_, {ProblemCode::kConflictingDefinition,
                          absl::StrCat("the sources disagree on mounts, first on ", twice->mount_point,
                                       "; each source of a mount is tried"),
                          twice->place});
    }
    if (const auto stores = estate.file_systems().default_stores(); stores.size() > 1) {
      warn_once(report_, {ProblemCode::kConflictingDefinition,
                          absl::StrCat("the sources give several default file systems (", absl::StrJoin(stores, ", "),
                                       "), so a path with no scheme is tried against each; use --estate to keep "
                                       "separate warehouses apart")});
    }
  }
  if (const auto tables = tables_on_unknown_mounts(); !tables.empty()) {
    const std::string subject = tables.size() == 1 ? " has" : absl::StrCat(" and ", tables.size() - 1, " more have");
    warn_once(report_, {ProblemCode::kUnknownLocation,
                        absl::StrCat("table ", tables.front()->name.str(), subject,
                                     " files behind a mount that no source defines; add the mount table or "
                                     "core-site.xml to match them with URIs"),
                        tables.front()->location.place});
  }
}

Warehouse::~Warehouse() = default;

std::vector<SharedLocation> Warehouse::shared_locations() const { return index_->shared_locations(); }

std::span<const Table* const> Warehouse::tables_on_unknown_mounts() const { return index_->tables_on_unknown_mounts(); }

}  // namespace viewshed::catalog
