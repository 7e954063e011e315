#include <absl/strings/str_cat.h>

#include "analyzer/exposure/exposure.h"
#include "analyzer/rule.h"

namespace viewshed::analyzer {
namespace {

constexpr RuleInfo kLocationClaimableInfo{
    .id = "location-claimable",
    .severity = Severity::kMedium,
    .summary = "Someone can create a new table over the files of a table that they may not read.",
    .why =
        "The user who creates a table owns it, and the engine then reads its files for that user. This needs two "
        "rights. The first is to create a table in any database. The second is to use the location, which comes from "
        "`ANY FILE`, a Ranger `url` policy, `DATA_LOCATION_ACCESS`, or read and write permission on the directory.",
    .remedy = "Narrow the permission on the location, so that it does not cover the files of other tables.",
    .given =
        "CREATE TABLE hr.pay (salary INT) USING parquet LOCATION 's3a://lake/hr/pay';\n"
        "CREATE SCHEMA scratch;\n"
        "GRANT USAGE, CREATE ON SCHEMA scratch TO `engineers`;",
    .bad = "GRANT SELECT ON ANY FILE TO `engineers`;",
    .good = "GRANT USAGE, SELECT ON SCHEMA hr TO `engineers`;",
};

void check_claims(const WarehouseFacts& facts, Findings& findings) {
  for (const OpenFiles* open : facts.exposure->open_files(access::StorageRoute::Kind::kClaim)) {
    Draft& draft = add_open_files_finding(
        findings, kLocationClaimableInfo, *open,
        absl::StrCat(open->first.cause, open->gains.is_sure() ? " lets " : " may let ", open->gains.phrase(),
                     " create a table over the files of ", tables_of(*open)));
    draft.help = "narrow the permission so that it does not cover these files, or revoke the right to create tables";
  }
}

}  // namespace

constexpr Rule kLocationClaimable{.info = kLocationClaimableInfo, .check_warehouse = check_claims};

}  // namespace viewshed::analyzer
