#include "api/engine/lookups.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <set>
#include <utility>

#include "api/engine/host_objects.h"
#include "base/sorting.h"

namespace viewshed::engine {
namespace {

constexpr std::string_view kCannotTell = "the catalog cannot tell";

/// A bare name is first tried as a temporary one, and `parquet`.`s3://…` as a table. Neither is the host's business,
/// and a URI may hold a secret.
bool may_be_hosts(const ObjectName& name) {
  return name.database != catalog::kTemporaryDatabase && name.name.find_first_of("/:") == std::string::npos;
}

std::string path_key(const catalog::ResolvedPath& path) {
  std::string key = key_prefix(KeyKind::kPath);
  for (const auto& [location, is_pattern, is_guess, mount, is_beneath, authority] : path.targets) {
    append_key_part(key, location.store);
    for (const std::string& segment : location.segments) append_key_part(key, segment);
    absl::StrAppend(&key, "/", is_pattern, is_guess, is_beneath, static_cast<int>(authority));
    append_key_address(key, mount);
  }
  absl::StrAppend(&key, path.has_unknown_mount, path.is_cloud_uri, path.scheme, " ", path.unknown);
  return key;
}

}  // namespace

struct Lookups::RelationEntry : Entry {
  using Entry::Entry;
  catalog::RelationLookup found;
  std::optional<sources::metastore::Relation> owned;
};

struct Lookups::FunctionEntry : Entry {
  using Entry::Entry;
  const catalog::Function* found = nullptr;
  catalog::Function owned;
  std::string failure;
};

struct Lookups::PathEntry : Entry {
  using Entry::Entry;
  std::optional<std::vector<catalog::TableOverlap>> found;
  /// Holds the tables of `found`, if they come from an index.
  std::shared_ptr<const catalog::Warehouse> indexed;
  std::string failure;
};

const Entry& Lookups::keep(const EntryPtr& entry) const {
  if (recorded_ != nullptr) recorded_->needs.push_back(entry);
  return *seen_.try_emplace(entry->key, entry).first->second;
}

const Entry* Lookups::find(std::string_view key) const {
  if (const auto seen = seen_.find(key); seen != seen_.end()) {
    if (recorded_ != nullptr) recorded_->needs.push_back(seen->second);
    return seen->second.get();
  }
  const EntryPtr cached = shares_ ? backend_.cache.find(key) : nullptr;
  return cached ? &keep(cached) : nullptr;
}

const Entry& Lookups::add(const EntryPtr& entry, absl::FunctionRef<bool()> fill) const {
  if (shares_) return keep(backend_.cache.add(entry, fill));
  fill();
  return keep(entry);
}

void Lookups::record(Entry& entry, absl::FunctionRef<void()> work) const {
  const absl::Cleanup restore = [this, outer = std::exchange(recorded_, &entry)] { recorded_ = outer; };
  work();
  sort_unique(entry.needs);
}

bool Lookups::adopt_needs() {
  std::vector<const Entry*> pending;
  for (const auto& [key, entry] : seen_) pending.push_back(entry.get());
  while (!pending.empty()) {
    const Entry& entry = *pending.back();
    pending.pop_back();
    for (const EntryPtr& need : entry.needs) {
      const auto [seen, is_new] = seen_.try_emplace(need->key, need);
      if (seen->second != need) return false;
      if (is_new) pending.push_back(need.get());
    }
  }
  return true;
}

template <typename Made>
const Made& Lookups::find_or_add(std::string key, absl::FunctionRef<bool(Made&)> fill) const {
  if (const Entry* known = find(key)) return static_cast<const Made&>(*known);
  const auto made = std::make_shared<Made>(std::move(key));
  made->bytes += made->key.size();
  return static_cast<const Made&>(add(made, [&] { return fill(*made); }));
}

void Lookups::doubt(std::string_view about, std::string_view why) const {
  std::string message = absl::StrCat("cannot look up ", about, ": ", why);
  if (std::ranges::find(doubts_, message, &Problem::message) != doubts_.end()) return;
  doubts_.push_back({ProblemCode::kLookupFailed, std::move(message)});
}

catalog::RelationLookup Lookups::find_relation(const ObjectName& name) const {
  if (backend_.host != nullptr && !may_be_hosts(name)) return {};
  const auto fill = [&](RelationEntry& entry) { return fetch(name, entry); };
  return find_or_add<RelationEntry>(key_of(KeyKind::kRelation, name), fill).found;
}

bool Lookups::fetch(const ObjectName& name, RelationEntry& entry) const {
  if (backend_.estate != nullptr) {
    entry.found = backend_.estate->find_relation(name);
    return true;
  }
  const auto answer = ask_host<CatalogObject>([&](auto& host) { return host.find({name.database, name.name}); });
  switch (answer.status) {
    case LookupStatus::kFound:
      entry.owned = decode(name, answer.value);
      entry.found = {std::get_if<catalog::Table>(&*entry.owned), std::get_if<catalog::View>(&*entry.owned)};
      entry.bytes += bytes_of(answer.value);
      break;
    case LookupStatus::kNotFound: break;
    case LookupStatus::kUnknown: entry.found.failure = kCannotTell; break;
    case LookupStatus::kFailed: entry.found.failure = answer.failure; break;
  }
  return answer.status != LookupStatus::kFailed;
}

const catalog::Function* Lookups::find_function(const ObjectName& name) const {
  if (backend_.host != nullptr && !may_be_hosts(name)) return nullptr;
  if (backend_.estate != nullptr && backend_.facts.functions.empty()) return nullptr;
  const auto fill = [&](FunctionEntry& entry) { return fetch(name, entry); };
  const auto& entry = find_or_add<FunctionEntry>(key_of(KeyKind::kFunction, name), fill);
  if (!entry.failure.empty()) doubt("the function " + name.str(), entry.failure);
  return entry.found;
}

bool Lookups::fetch(const ObjectName& name, FunctionEntry& entry) const {
  if (backend_.estate != nullptr) {
    entry.found = backend_.estate->find_function(name);
    return true;
  }
  const auto answer =
      ask_host<CatalogFunction>([&](auto& host) { return host.find_function({name.database, name.name}); });
  switch (answer.status) {
    case LookupStatus::kFound:
      entry.owned = decode(name, answer.value);
      entry.found = &entry.owned;
      break;
    case LookupStatus::kNotFound: break;
    case LookupStatus::kUnknown: entry.failure = kCannotTell; break;
    case LookupStatus::kFailed: entry.failure = answer.failure; break;
  }
  // The doubt is not in the summary of a view that calls it, so no such view may be cached.
  return entry.failure.empty();
}

std::vector<ObjectName> Lookups::similar_relations(const ObjectName& name) const {
  return backend_.estate != nullptr ? backend_.estate->similar_relations(name) : std::vector<ObjectName>();
}

std::optional<std::vector<catalog::TableOverlap>> Lookups::tables_overlapping(const catalog::ResolvedPath& path) const {
  if (backend_.estate != nullptr) return backend_.estate->tables_overlapping(path);
  const auto& entry = find_or_add<PathEntry>(path_key(path), [&](PathEntry& made) { return fetch(path, made); });
  if (!entry.failure.empty()) doubt("the tables near a path", entry.failure);
  auto overlaps = entry.found;
  if (overlaps) {
    for (catalog::TableOverlap& overlap : *overlaps) overlap.catalog = this;
  }
  return overlaps;
}

bool Lookups::fetch_from_index(const catalog::ResolvedPath& path, PathEntry& entry) const {
  const auto contents = backend_.index->contents(backend_.facts);
  entry.failure = contents.ok() ? contents->gap : std::string(contents.status().message());
  if (!contents.ok()) return false;
  entry.indexed = contents->tables;
  entry.found = entry.indexed->estates().front()->tables_overlapping(path);
  if (entry.found && entry.found->empty() && !entry.failure.empty()) entry.found.reset();
  return entry.failure.empty();
}

bool Lookups::fetch(const catalog::ResolvedPath& path, PathEntry& entry) const {
  if (backend_.index != nullptr) return fetch_from_index(path, entry);
  bool is_whole = true;
  std::set<ObjectName> names;
  for (const catalog::ResolvedPath::Target& target : path.targets) {
    const std::string location = target.location.str();
    const auto answer = ask_host<std::vector<Name>>([&](auto& host) { return host.tables_near(location); });
    is_whole &= answer.status == LookupStatus::kFound || answer.status == LookupStatus::kNotFound;
    if (answer.status == LookupStatus::kFailed) entry.failure = answer.failure;
    for (const Name& name : answer.value) names.insert(ObjectName::of(name.database, name.name));
  }

  // Any invalidation drops this entry, so it needs only the tables that it points to, not all that were tried.
  std::vector<const catalog::Table*> candidates;
  Entry tried("");
  record(tried, [&] {
    for (const ObjectName& name : names) {
      const catalog::RelationLookup found = find_relation(name);
      if (found.table != nullptr) candidates.push_back(found.table);
      if (!found.failure.empty()) entry.failure = absl::StrCat(name.str(), ": ", found.failure);
    }
  });
  entry.found = overlaps_among(candidates, path, backend_.facts);
  if (entry.found && entry.found->empty() && (!is_whole || !entry.failure.empty())) entry.found.reset();
  if (entry.found) {
    record(entry, [&] {
      for (const catalog::TableOverlap& overlap : *entry.found) std::ignore = find_relation(overlap.table->name);
    });
  }
  return entry.failure.empty();
}

}  // namespace viewshed::engine
