#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>

#include "analyzer/exposure/exposure.h"
#include "analyzer/path_findings.h"
#include "analyzer/rule.h"
#include "base/wording.h"

namespace viewshed::analyzer {
namespace {
namespace table_readable_via_mount {

constexpr RuleInfo kInfo{
    .id = "table-readable-via-mount",
    .severity = Severity::kMedium,
    .summary = "A table with an ACL is stored under a mount or in the DBFS root.",
    .why =
        "Every user of a Databricks workspace can use its mounts and its DBFS root. A user can therefore read the "
        "table's files on a cluster that does not enforce table ACLs, or with the ANY FILE privilege. Each mount is "
        "one finding, however many tables are under it. A table that is granted to everyone is not counted. Nothing is "
        "reported if the exports show that every cluster enforces table ACLs and that only admins hold ANY FILE.",
    .remedy = "Move the table to storage that no mount covers, or remove the mount.",
    .mounts = "mountPoint,source\n/mnt/hr,s3a://lake/hr",
    .bad =
        "CREATE TABLE hr.pay (salary INT) USING delta LOCATION '/mnt/hr/pay';\n"
        "GRANT SELECT ON TABLE hr.pay TO `payroll`;",
    .good =
        "CREATE TABLE hr.pay (salary INT) USING delta LOCATION 's3a://vault/pay';\n"
        "GRANT SELECT ON TABLE hr.pay TO `payroll`;",
};

struct Exposed {
  const catalog::Table* table = nullptr;
  const catalog::Estate* estate = nullptr;
  const catalog::StoredPath* stored = nullptr;
};

/// The guarded tables that one workspace opens, by mount. The DBFS root's are under null.
using Exposures = absl::flat_hash_map<const catalog::Mount*, std::vector<Exposed>>;

void note_path(const catalog::Estate& workspace, const Exposed& exposed, const catalog::ResolvedPath& path,
               std::span<access::AccessControl* const> guards, Exposures& exposures) {
  const auto note = [&](const catalog::Mount* mount) {
    if (!access::is_guarded(*exposed.table, guards)) return;
    std::vector<Exposed>& tables = exposures[mount];
    if (tables.empty() || tables.back().table != exposed.table) tables.push_back(exposed);
  };
  if (exposed.estate == &workspace && workspace.file_systems().in_dbfs_root(path)) note(nullptr);
  for (const catalog::MountOverlap& overlap : workspace.file_systems().mounts_overlapping(path)) {
    if (overlap.relation != catalog::Overlap::kPossible) note(overlap.mount);
  }
}

void note_tables(const catalog::Estate& workspace, const catalog::Estate& estate,
                 std::span<access::AccessControl* const> guards, Exposures& exposures) {
  for (const catalog::Table* table : estate.tables()) {
    note_path(workspace, {table, &estate, &table->location}, estate.location_of(*table), guards, exposures);
    for (const catalog::StrayPartition& stray : estate.partitions_outside(*table)) {
      const catalog::StoredPath& stored = stray.partition->location;
      note_path(workspace, {table, &estate, &stored},
                estate.file_systems().resolve(stored.uri, catalog::FileSystems::Globs::kLiteral), guards, exposures);
    }
  }
}

void add_finding(const WarehouseFacts& facts, const catalog::Estate& workspace, const catalog::Mount* mount,
                 const std::vector<Exposed>& tables, Findings& findings) {
  const Gains gains = facts.exposure->gains_by_mount(workspace, mount != nullptr ? mount->mount_point : "dbfs:/");
  if (gains.empty() && facts.exposure->mounts_are_closed(workspace)) return;
  const Exposed& first = tables.front();
  const std::string name = first.table->name.str();
  std::vector<std::string> names;
  names.reserve(tables.size());
  for (const Exposed& exposed : tables) names.push_back(exposed.table->name.str());

  Draft& draft =
      findings.add(kInfo, mount != nullptr ? mount->mount_point : "dbfs:/", workspace.estate_name(),
                   absl::StrCat(mount != nullptr ? "the mount " + mount->mount_point : "the DBFS root",
                                " opens the files of ", list_of(names, names.size(), 2), " to every workspace user"));
  draft.set_tables(std::move(names));
  if (tables.size() == 1) {
    draft.target = name;
    draft.target_estate = first.estate->estate_name();
  }
  draft.marks.push_back({first.stored->place, first.stored->derived ? "stored by default at " + first.stored->uri
                                                                    : name + " has an ACL, and is stored here"});
  if (mount != nullptr) {
    draft.mount = mount->mount_point;
    draft.notes.push_back(describe(*mount));
  }
  draft.cause = mount != nullptr ? "the mount " + mount->mount_point : "the DBFS root";
  for (const Exposed& exposed : tables) draft.data.push_back({exposed.table, exposed.estate});
  gains.write_to(draft);
  if (gains.empty()) draft.wide_audience = "every user of the workspace";
  gains.open_at({.cause = draft.cause}, draft);
  draft.help = mount != nullptr ? "move the data out of the mount, or remove the mount"
                                : "move the data out of the DBFS root, and give its schema a LOCATION";
}

void check(const WarehouseFacts& facts, Findings& findings) {
  for (const auto& workspace : facts.warehouse.estates()) {
    Exposures exposures;
    for (const auto& estate : facts.warehouse.estates()) {
      note_tables(*workspace, *estate, facts.exposure->guards_of(*estate), exposures);
    }
    // Findings are sorted later, so the map's order does not show.
    for (const auto& [mount, tables] : exposures) add_finding(facts, *workspace, mount, tables, findings);
  }
}

}  // namespace table_readable_via_mount
}  // namespace

constexpr Rule kTableReadableViaMount{.info = table_readable_via_mount::kInfo,
                                      .check_warehouse = table_readable_via_mount::check};

}  // namespace viewshed::analyzer
