#include <absl/strings/str_cat.h>

#include "analyzer/exposure/exposure.h"
#include "analyzer/rule.h"

namespace viewshed::analyzer {
namespace {

constexpr RuleInfo kStorageWiderInfo{
    .id = "storage-wider-than-grants",
    .severity = Severity::kHigh,
    .summary = "A storage permission lets someone read a table that the grants do not let them read.",
    .why =
        "Spark, `hdfs dfs` and native readers get a table's location from the metastore and open its files directly. "
        "No grant, mask or row filter is checked. Each permission is one finding, however many tables it exposes. It "
        "can be a file mode, an ACL entry, a Ranger HDFS policy, `ANY FILE`, an external location, a volume, an IAM or "
        "bucket policy, or an Azure role. It can also be IAMAllowedPrincipals on a table that has narrower grants too. "
        "The warehouse's own service users and roles are not reported. A public bucket is reported even if no grants "
        "were given.",
    .remedy = "Let only the engine's service account read the files. Give people access with grants on the tables.",
    .given =
        "CREATE TABLE hr.pay (salary INT) USING parquet LOCATION 's3a://lake/hr/pay';\n"
        "GRANT USAGE, SELECT ON SCHEMA hr TO `payroll`;",
    .bad = "GRANT SELECT ON ANY FILE TO `engineers`;",
    .good = "GRANT USAGE, SELECT ON SCHEMA hr TO `engineers`;",
};

void check_wide_storage(const WarehouseFacts& facts, Findings& findings) {
  for (const OpenFiles* open : facts.exposure->open_files(access::StorageRoute::Kind::kPermission)) {
    if (open->first.is_public) {
      const std::string_view verb = open->gains.is_sure_of_everyone() ? " makes" : " may make";
      Draft& draft =
          add_open_files_finding(findings, kStorageWiderInfo, *open,
                                 absl::StrCat(open->first.cause, verb, " the files of ", tables_of(*open), " public"));
      if (!open->gains.is_sure_of_everyone()) draft.confidence = Confidence::kMedium;
      draft.help = "name the principals who may read, and block public access";
      continue;
    }
    Draft& draft = add_open_files_finding(
        findings, kStorageWiderInfo, *open,
        absl::StrCat(open->first.cause, open->gains.is_sure() ? " lets " : " may let ", open->gains.phrase(), " read ",
                     open->first.voids_grants ? "" : "the files of ", tables_of(*open), ", bypassing the grants"));
    draft.help = open->first.object.empty() ? "let only the engine's service account read these directories"
                                            : "narrow or revoke this permission";
  }
}

}  // namespace

constexpr Rule kStorageWiderThanGrants{.info = kStorageWiderInfo, .check_warehouse = check_wide_storage};

}  // namespace viewshed::analyzer
