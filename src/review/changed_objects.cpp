#include "review/changed_objects.h"

#include <absl/container/flat_hash_map.h>
#include <absl/hash/hash.h>

#include <algorithm>
#include <array>
#include <type_traits>

#include "sources/snapshot/records.h"

namespace viewshed::review {
namespace {

/// Hashes facts by the snapshot's description of them, so a new member cannot be missed.
class FactHash {
 public:
  [[nodiscard]] std::size_t value() const { return value_; }

  template <typename Fact>
  void operator()(std::string_view /*key*/, const Fact& fact) {
    if constexpr (std::is_scalar_v<Fact> || std::is_same_v<Fact, std::string>) {
      add(fact);
    } else if constexpr (std::is_same_v<Fact, catalog::Type>) {
      add(fact.kind(), fact.precision(), fact.scale(), fact.children().size());
      for (const catalog::Field& child : fact.children()) (*this)({}, child);
    } else if constexpr (!std::is_same_v<Fact, Place>) {
      sources::snapshot::describe(*this, fact);
    }
  }
  template <typename Item>
  void operator()(std::string_view key, const std::vector<Item>& items) {
    add(items.size());
    for (const Item& item : items) (*this)(key, item);
  }
  template <typename Fact>
  void operator()(std::string_view key, const std::optional<Fact>& fact) {
    add(fact.has_value());
    if (fact) (*this)(key, *fact);
  }

  void query(std::string_view /*key*/, const Place& body) { add(body.text()); }
  void setting(std::string_view /*key*/, std::string_view /*name*/, std::string_view value) { add(value); }
  static void setting_place(const auto&... /*place*/) {}

  void add(const auto&... values) { value_ = absl::HashOf(value_, values...); }

 private:
  std::size_t value_ = 0;
};

bool is_plain_relation(const catalog::Estate& estate, const ObjectName& name) {
  const catalog::EstateFacts& facts = estate.facts();
  const auto table = facts.tables.find(name);
  if (table == facts.tables.end()) return facts.views.contains(name);
  return std::ranges::count(estate.links(), &table->second) == 0;
}

/// The one table or view that the record is about, if it has no effect on others. Else null.
const ObjectName* object_of_record(std::string_view kind, const catalog::Estate& estate, const auto& fact,
                                   const auto&... /*more*/) {
  using Fact = std::remove_cvref_t<decltype(fact)>;
  const ObjectName* name = nullptr;
  if constexpr (std::is_same_v<Fact, catalog::Table> || std::is_same_v<Fact, catalog::View>) {
    if (kind != "copy") name = &fact.name;
  } else if constexpr (std::is_same_v<Fact, ObjectName>) {
    name = &fact;
  } else if constexpr (std::is_same_v<Fact, catalog::Grant>) {
    constexpr auto kOnRows = std::to_array<std::string_view>({"SELECT", "INSERT", "UPDATE", "DELETE", "MODIFY", "ALL"});
    if (fact.on.kind == catalog::Securable::Kind::kTable && std::ranges::count(kOnRows, fact.privilege) > 0)
      name = &fact.on.object;
  }
  return name != nullptr && is_plain_relation(estate, *name) ? name : nullptr;
}

struct EstateHashes {
  absl::flat_hash_map<ObjectName, FactHash> objects;
  FactHash rest;
};

EstateHashes hashes_of(const catalog::Estate& estate) {
  EstateHashes hashes;
  hashes.rest.add(estate.facts().as_of);
  sources::snapshot::for_each_record(estate, [&](std::string_view kind, const auto&... facts) {
    const ObjectName* object = object_of_record(kind, estate, facts...);
    FactHash& hash = object != nullptr ? hashes.objects[*object] : hashes.rest;
    hash.add(kind);
    (hash(kind, facts), ...);
  });
  return hashes;
}

}  // namespace

std::optional<absl::flat_hash_set<ObjectName>> changed_objects(const catalog::Estate& before,
                                                               const catalog::Estate& after) {
  EstateHashes old = hashes_of(before);
  const EstateHashes now = hashes_of(after);
  if (old.rest.value() != now.rest.value()) return std::nullopt;
  absl::flat_hash_set<ObjectName> changed;
  for (const auto& [name, hash] : now.objects) {
    const auto earlier = old.objects.extract(name);
    if (!earlier || earlier.mapped().value() != hash.value()) changed.insert(name);
  }
  for (const auto& [name, hash] : old.objects) changed.insert(name);
  return changed;
}

}  // namespace viewshed::review
