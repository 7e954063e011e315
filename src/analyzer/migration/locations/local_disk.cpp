#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "analyzer/migration/destination.h"
#include "catalog/stores.h"

namespace viewshed::analyzer::migration {
namespace {

constexpr RuleInfo kOnLocalDisk{
    .id = "location-on-local-disk",
    .severity = Severity::kMedium,
    .summary = "A schema, table or partition is stored on one machine's local disk.",
    .why =
        "Other machines cannot read those files. If `spark.sql.warehouse.dir` is not set, Spark puts a new schema in "
        "`spark-warehouse` under the directory where Spark was started. The metastore then keeps that path "
        "permanently.",
    .remedy = "Copy the files to shared storage, set the location, and set `spark.sql.warehouse.dir`.",
    .bad = "CREATE SCHEMA hr;",
    .good = "CREATE SCHEMA hr LOCATION 's3://lake/hr';",
};

bool is_on_local_disk(const catalog::StoredPath& stored, const catalog::Estate& estate) {
  const catalog::ResolvedPath path = estate.file_systems().resolve(stored.uri, catalog::FileSystems::Globs::kLiteral);
  return !path.targets.empty() && path.targets.front().location.store == catalog::kLocalStore;
}

void explain_local_disk(Fault& fault, const catalog::StoredPath& stored) {
  fault.uri = stored.uri;
  if (absl::StrContains(stored.uri, "spark-warehouse")) {
    fault.notes.emplace_back(
        "spark.sql.warehouse.dir was not set when the schema was made, so Spark took its default: spark-warehouse, in "
        "the working directory of whoever ran it");
  } else if (!absl::StartsWithIgnoreCase(stored.uri, "file:") ||
             absl::StrContains(stored.uri, "/user/hive/warehouse")) {
    fault.notes.emplace_back("a path with no scheme is resolved against fs.defaultFS, whose default is the local disk");
  }
  fault.help = "copy the files to shared storage, and set the location to match";
}

void check_table_disk(const EstateTable& sited, const Inventory& /*inventory*/, Faults& faults) {
  const catalog::StoredPath* local = sited.store() == catalog::kLocalStore ? &sited.table.location : nullptr;
  for (const catalog::StrayPartition& stray : sited.estate.partitions_outside(sited.table)) {
    if (local == nullptr && is_on_local_disk(stray.partition->location, sited.estate))
      local = &stray.partition->location;
  }
  if (local == nullptr) return;
  Fault& fault = faults.add(kOnLocalDisk, sited,
                            local == &sited.table.location ? "lies on a local disk" : "has a partition on a local disk",
                            &local->place);
  fault.common_cause = sited.table.name.database;
  explain_local_disk(fault, *local);
}

void check_schema_disks(const Inventory& inventory, Faults& faults) {
  for (const auto& estate : inventory.warehouse().estates()) {
    for (const auto& [name, database] : estate->facts().databases) {
      if (database.assumed || !is_on_local_disk(database.location, *estate)) continue;
      explain_local_disk(
          faults.add(kOnLocalDisk, database, *estate, "lies on a local disk, at " + database.location.uri),
          database.location);
    }
  }
}

}  // namespace

constexpr Checks kLocalDiskChecks{
    .rules = {&kOnLocalDisk, 1}, .check_table = check_table_disk, .check_warehouse = check_schema_disks};

}  // namespace viewshed::analyzer::migration
