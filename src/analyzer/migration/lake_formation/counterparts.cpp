#include "analyzer/migration/lake_formation/counterparts.h"

#include "analyzer/migration/lake_formation/federation.h"

namespace viewshed::analyzer::migration {

Counterparts::Counterparts(const catalog::Estate& estate, const catalog::Warehouse& warehouse) : estate_(estate) {
  for (const auto& each : warehouse.estates()) {
    for (const auto& [name, database] : each->facts().databases) {
      std::string source = federated_from(name, *each);
      if (source.empty()) continue;
      in_glue_.insert(name);
      by_source_.try_emplace(std::move(source), name);
    }
    for (const auto& permission : each->facts().access.lake_permissions) in_glue_.insert(permission.object.database);
  }
}

Counterpart Counterparts::of(const std::string& database) const {
  if (!federated_from(database, estate_).empty()) return {database, true};
  if (const auto mapped = by_source_.find(database); mapped != by_source_.end()) return {mapped->second, true};
  std::string name = database;
  while (in_glue_.contains(name) || (name != database && estate_.facts().databases.contains(name))) {
    name.insert(0, "hive_");
  }
  return {name};
}

}  // namespace viewshed::analyzer::migration
