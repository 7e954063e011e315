#include <absl/strings/str_cat.h>

#include "analyzer/exposure/exposure.h"
#include "analyzer/rule.h"

namespace viewshed::analyzer {
namespace {

constexpr RuleInfo kComputeSkipsAclInfo{
    .id = "compute-skips-acl",
    .severity = Severity::kMedium,
    .summary = "A cluster that does not enforce table ACLs can read the files of a table that has an ACL.",
    .why =
        "Databricks enforces table ACLs only on SQL warehouses and on clusters in standard (shared) access mode. "
        "Anyone who may attach to another kind of cluster can read every table whose files that cluster can open. It "
        "opens files through a mount, the DBFS root or its own credential. Each cluster is one finding. A dedicated "
        "(single-user) cluster is reported only for tables that its user may not select.",
    .remedy =
        "Switch the cluster to standard access mode, or remove the mount or credential that lets it read the files.",
    .clusters =
        R"({"clusters": [{"cluster_name": "etl", "data_security_mode": "SINGLE_USER", "single_user_name": "etl@example.com",
               "spark_conf": {"fs.azure.account.key.lake.dfs.core.windows.net": "{{secrets/lake/key}}"}}]})",
    .given = "CREATE TABLE hr.pay (salary INT) USING parquet LOCATION 'abfss://hr@lake.dfs.core.windows.net/pay';",
    .bad = "GRANT USAGE, SELECT ON SCHEMA hr TO `payroll`;",
    .good = "GRANT USAGE, SELECT ON SCHEMA hr TO `payroll`, `etl@example.com`;",
};

void check_open_compute(const WarehouseFacts& facts, Findings& findings) {
  for (const OpenFiles* open : facts.exposure->open_files(access::StorageRoute::Kind::kCompute)) {
    const bool surely_reaches = !open->means.empty();
    Draft& draft = add_open_files_finding(
        findings, kComputeSkipsAclInfo, *open,
        absl::StrCat(open->first.cause, open->first.may_enforce ? " may enforce" : " enforces", " no table ACL, and ",
                     surely_reaches ? "reaches " : "may reach ", tables_of(*open)));
    if (surely_reaches && !open->first.may_enforce) draft.confidence = Confidence::kHigh;
    draft.help =
        "switch the cluster to standard access mode, or remove the mount or credential that lets it read the files";
  }
}

}  // namespace

constexpr Rule kComputeSkipsAcl{.info = kComputeSkipsAclInfo, .check_warehouse = check_open_compute};

}  // namespace viewshed::analyzer
