#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <gmock/gmock.h>

#include <sstream>

#include "support/files.h"
#include "viewshed/viewshed.h"
#include "viewshed/write.h"

/// The exports of one invented company, and what the README beside them says that an audit finds.
namespace viewshed {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;

Audit audit_of(const std::vector<std::pair<std::string, std::string>>& folders_and_estates) {
  std::vector<Source> sources;
  sources.reserve(folders_and_estates.size());
  for (const auto& [folder, estate] : folders_and_estates) {
    sources.push_back({.path = test::shared_path("samples/" + folder), .estate = estate});
  }
  const Result<Warehouse> result = Warehouse::load(
      sources,
      {.settings = {{"xasecure.add-hadoop-authorization", "true"}, {"drill.exec.impersonation.enabled", "true"}}});
  if (!result.value) throw std::runtime_error(result.error);
  return result.value->audit();
}

const Audit& whole_audit() {
  static const Audit audit = audit_of({{"databricks", "cloud"},
                                       {"ucx", "cloud"},
                                       {"glue", "cloud"},
                                       {"lakeformation", "cloud"},
                                       {"beeline", "onprem"},
                                       {"ranger", "onprem"},
                                       {"hdfs", "onprem"},
                                       {"conf", "onprem"},
                                       {"drill", "onprem"}});
  return audit;
}

const Finding& finding_of(const Audit& audit, std::string_view rule, std::string_view object,
                          std::string_view target = {}) {
  for (const Finding& finding : audit.findings) {
    if (finding.rule == rule && finding.object == object && (target.empty() || finding.target == target))
      return finding;
  }
  throw std::out_of_range(absl::StrCat("no ", rule, " on ", object, " ", target));
}

std::vector<std::string> rules_on(std::string_view object) {
  std::vector<std::string> rules;
  for (const Finding& finding : whole_audit().findings) {
    if (finding.object == object) rules.push_back(finding.rule);
  }
  return rules;
}

TEST(Samples, ViewsThatReadATablesFilesAreFound) {
  SKIP_WITHOUT_SHARED_DATA();
  const auto bypass = [](std::string_view view, std::string_view table) {
    return finding_of(whole_audit(), "uri-bypasses-table-acl", view, table);
  };
  EXPECT_EQ(bypass("mart.pay_export", "hr.salaries").mount, "/mnt/hr");
  EXPECT_THAT(bypass("mart.pay_export", "hr.salaries").reached_by, ElementsAre("mart.headcount"));
  EXPECT_EQ(bypass("mart.customer_feed", "sales.customers").mount, "/mnt/crm");
  EXPECT_EQ(bypass("ops.txn_files", "finance.card_txn").uri, "/data/finance/card_txn/txn_day=2025-01-02");
  EXPECT_EQ(bypass("dfs.views.card_peek", "finance.card_txn").estate, "onprem");
  // Drill has no ALTER VIEW.
  EXPECT_THAT(bypass("dfs.views.card_peek", "finance.card_txn").fix,
              testing::StartsWith("CREATE OR REPLACE VIEW dfs."));
}

TEST(Samples, TablesThatShareFilesAreFoundAcrossEstates) {
  SKIP_WITHOUT_SHARED_DATA();
  std::vector<std::vector<std::string>> groups;
  for (const Finding& finding : whole_audit().findings) {
    if (finding.rule != "tables-share-files") continue;
    groups.push_back(finding.tables);
    if (finding.object == "ops.txn_dump") {
      EXPECT_THAT(finding.reached_by, Contains("ops.txn_recent"));
    }
  }
  EXPECT_THAT(groups, testing::UnorderedElementsAre(ElementsAre("hr.salaries", "mart.pay_copy", "ops.hr_extract"),
                                                    ElementsAre("finance.card_txn", "ops.txn_dump")));
}

TEST(Samples, APartitionInAnotherBucketIsFound) {
  SKIP_WITHOUT_SHARED_DATA();
  EXPECT_EQ(finding_of(whole_audit(), "partition-outside-table", "sales.orders").uri,
            "s3://quillmoor-scratch/restore/orders/dt=2025-01-02");
}

TEST(Samples, TheViewsOverCloudFilesNameWhoGainsAndWithWhatCredential) {
  SKIP_WITHOUT_SHARED_DATA();
  const Finding& pay = finding_of(whole_audit(), "uri-bypasses-table-acl", "mart.pay_export", "hr.salaries");
  EXPECT_THAT(pay.exposed_to, ElementsAre("analysts", "bi.owner@quillmoor.example", "contractors"));
  EXPECT_THAT(pay.chain, ElementsAre("analysts", "mart.pay_export", "files of hr.salaries"));
  EXPECT_THAT(pay.notes,
              Contains("contractors, despite a deny on hr.salaries, can read dept and salary through mart.headcount"));
  EXPECT_THAT(pay.notes,
              Contains(HasSubstr("lake-and-hr-read, on cluster analytics-shared, cluster hr-etl and warehouse bi")));
  const Finding& feed = finding_of(whole_audit(), "uri-bypasses-table-acl", "mart.customer_feed", "sales.customers");
  EXPECT_THAT(feed.exposed_to, ElementsAre("analysts", "bi.owner@quillmoor.example"));
  EXPECT_THAT(
      feed.notes,
      Contains(HasSubstr("service principal 00000000-0000-4000-8000-0000000000c1, on cluster analytics-shared")));
  for (const Finding* finding : {&pay, &feed})
    EXPECT_THAT(finding->notes, Contains(HasSubstr("may also need SELECT on ANY FILE")));
}

TEST(Samples, SecondNamesForFilesNameWhoGains) {
  SKIP_WITHOUT_SHARED_DATA();
  const Finding& pay = finding_of(whole_audit(), "tables-share-files", "ops.hr_extract", "hr.salaries");
  EXPECT_THAT(pay.exposed_to, IsSupersetOf({"analysts", "IAM_ALLOWED_PRINCIPALS", "public"}));
  EXPECT_THAT(pay.exposed_to, testing::Not(Contains("hr-team")));
  for (const auto& [rule, object] :
       {std::pair("tables-share-files", "ops.txn_dump"), std::pair("uri-bypasses-table-acl", "ops.txn_files"),
        std::pair("uri-bypasses-table-acl", "dfs.views.card_peek")}) {
    const Finding& finding = finding_of(whole_audit(), rule, object, "finance.card_txn");
    EXPECT_THAT(finding.exposed_to, IsSupersetOf({"public", "analysts", "contractors"})) << object;
    EXPECT_THAT(finding.exposed_to, testing::Not(Contains("finance"))) << object;
  }
  EXPECT_THAT(finding_of(whole_audit(), "uri-bypasses-table-acl", "dfs.views.card_peek", "finance.card_txn").notes,
              Contains(HasSubstr("owner, ds_lead")));
}

TEST(Samples, StorageComputeAndClaimsAreFoundAndNoOthers) {
  SKIP_WITHOUT_SHARED_DATA();
  std::vector<std::string> found;
  for (const Finding& finding : whole_audit().findings) {
    const bool is_open = std::ranges::count(finding.exposed_to, "users") > 0;
    if (finding.rule == "storage-wider-than-grants" || finding.rule == "compute-skips-acl" ||
        finding.rule == "location-claimable") {
      found.push_back(absl::StrCat(finding.rule, " ", finding.target.empty() ? finding.object : finding.target, ": ",
                                   is_open ? "users" : absl::StrJoin(finding.exposed_to, " ")));
    }
    if (finding.rule == "secret-in-metadata") found.push_back(finding.object);
  }
  EXPECT_THAT(found,
              testing::UnorderedElementsAre(
                  "storage-wider-than-grants ANY FILE: data-eng",
                  "storage-wider-than-grants finance.card_txn: data-science ds_lead",
                  "storage-wider-than-grants finance.card_txn: contractors", "compute-skips-acl sandbox: users",
                  "compute-skips-acl hr-etl: hr.owner@quillmoor.example",
                  "location-claimable sales.orders: arn:aws:iam::111122223333:role/athena-analyst",
                  "fs.azure.account.key.quillmoorold.blob.core.windows.net", "fs.s3a.bucket.quillmoor-hr.secret.key"));
  EXPECT_THAT(whole_audit().coverage.notes,
              Contains(testing::AllOf(HasSubstr("quillmoor-hr"), HasSubstr("quillmoor-scratch"),
                                      HasSubstr("no registration"))));
  std::ostringstream report;
  write_text(report, whole_audit());
  write_json(report, whole_audit());
  EXPECT_THAT(report.str(), testing::Not(HasSubstr("NOT-A-REAL-KEY")));
}

TEST(Samples, NearMissesRaiseNoBypassOfAnAcl) {
  SKIP_WITHOUT_SHARED_DATA();
  EXPECT_THAT(rules_on("mart.market_pay"), ElementsAre("uri-bypasses-mount", "uri-unregistered"));
  EXPECT_THAT(rules_on("mart.old_promos"), ElementsAre("view-broken"));
  for (const char* view : {"hr.pay_masked", "mart.big_orders", "mart.orders_by_day", "ops.gate_doors"}) {
    EXPECT_THAT(rules_on(view), IsEmpty()) << view;
  }
  for (const Finding& finding : whole_audit().findings) {
    EXPECT_NE(finding.mount, "/mnt/hr-public");
    EXPECT_THAT(finding.message + finding.uri, testing::Not(testing::HasSubstr("qm-old")));
  }
  EXPECT_EQ(whole_audit().coverage.tables, 11U);
  EXPECT_EQ(whole_audit().coverage.analyzed, 13U);
  EXPECT_THAT(whole_audit().coverage.declined, IsEmpty());
}

TEST(Samples, UcxAloneFindsTheViewOverSalaries) {
  SKIP_WITHOUT_SHARED_DATA();
  const Audit audit = audit_of({{"ucx", ""}});
  EXPECT_THAT(finding_of(audit, "uri-bypasses-table-acl", "mart.pay_export", "hr.salaries").reached_by,
              IsSupersetOf({"mart.headcount"}));
  EXPECT_EQ(finding_of(audit, "view-not-analyzed", "mart.orders_by_day").severity, Severity::kLow);
}

}  // namespace
}  // namespace viewshed
