#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <gmock/gmock.h>

#include <map>
#include <nlohmann/json.hpp>

#include "cli/program.h"
#include "support/golden.h"

namespace viewshed::test {
namespace {

using Json = nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Warehouses : public Program {
 protected:
  [[nodiscard]] Outcome audit_example(std::string_view flags) const {
    return shell(
        absl::StrCat("cd '", project_path(""), "' && viewshed audit examples/warehouse --dialect spark ", flags));
  }

  [[nodiscard]] Outcome plant(std::string_view flags) const {
    return shell(absl::StrCat("python3 '", project_path("bench/plant_bypasses.py"), "' . ", flags));
  }
};

TEST_F(Warehouses, TheDemoPrintsItsReport) {
  const Outcome outcome = audit_example("--fail-on never");
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_EQ(outcome.err, "");
  expect_golden("examples/report.txt", outcome.out);
}

TEST_F(Warehouses, TheExampleLeadsWithTheViewThatReadsAMountedTableByUri) {
  const Json report = Json::parse(audit_example("--format json").out);
  EXPECT_EQ(report["version"], 1);
  Json finding = report["findings"][0];
  for (const char* prose : {"message", "notes", "help", "fix"}) EXPECT_EQ(finding.erase(prose), 1) << prose;
  EXPECT_EQ(finding, Json::parse(R"json({
    "rule": "uri-bypasses-table-acl", "severity": "high", "confidence": "high",
    "object": "default.my_view", "target": "default.my_table", "relation": "same", "mount": "/mnt/my_table",
    "uri": "abfss://container-name@storage-account-name.dfs.core.windows.net/my_table",
    "columns": ["id", "ssn"], "reached_by": ["mart.headcount", "mart.staff_directory"], "reached_by_count": 2,
    "position": {"file": "examples/warehouse/3_views.sql", "line": 5, "column": 17},
    "exposed_to": ["analysts", "contractors"], "exposed_to_count": 2, "would_lose": ["contractors"], "would_lose_count": 1,
    "chain": ["analysts", "default.my_view", "files of default.my_table"],
    "admitted": [{"principal": "analysts", "by": "SELECT on default.my_view (examples/warehouse/4_grants.sql:8:1)"},
                 {"principal": "contractors", "by": "SELECT on mart.staff_directory (examples/warehouse/4_grants.sql:15:1)"}],
    "kept_by": ["analysts"], "cause": "view default.my_view",
    "fingerprint": "3ca6275246099d85"})json"));
}

TEST_F(Warehouses, TheReadmeShowsWhatTheDemoPrints) {
  const std::string readme = read_file(project_path("README.md"));
  const std::vector<std::string_view> fenced = absl::StrSplit(readme, absl::ByString("```text\n"));
  ASSERT_EQ(fenced.size(), 2);
  const std::string demo = audit_example("").out;
  for (const std::string_view excerpt : absl::StrSplit(fenced[1].substr(0, fenced[1].find("```")), "…\n")) {
    EXPECT_THAT(demo, HasSubstr(excerpt));
  }
}

TEST_F(Warehouses, AUriOfAMountedTableSkipsBothItsAclAndItsMount) {
  const std::string uri = "abfss://container-name@storage-account-name.dfs.core.windows.net/my_table";
  folder.write("mounts.csv", "mountPoint,source\n/mnt/my_table," + uri);
  folder.write("case.sql",
               absl::StrCat("CREATE TABLE my_table (id INT, ssn STRING) USING delta LOCATION '/mnt/my_table';"
                            "GRANT SELECT ON TABLE my_table TO `hr`;"
                            "CREATE VIEW on_top AS SELECT ssn FROM my_view;"
                            "CREATE VIEW my_view AS SELECT * FROM delta.`",
                            uri, "`;"));
  for (const std::string dialect : {"hive", "spark"}) {
    const Outcome outcome = viewshed("audit case.sql mounts.csv --format json --dialect " + dialect);
    EXPECT_EQ(outcome.exit_code, 1);
    const Json report = Json::parse(outcome.out);
    std::vector<std::string> rules;
    for (const Json& finding : report["findings"]) {
      if (finding["object"] != "default.my_view") continue;
      rules.push_back(finding["rule"]);
      EXPECT_EQ(finding["uri"], uri);
      EXPECT_EQ(finding["mount"], "/mnt/my_table");
      EXPECT_EQ(finding["reached_by"], Json::array({"default.on_top"}));
    }
    EXPECT_THAT(rules, ElementsAre("uri-bypasses-table-acl", "uri-bypasses-mount"));
  }
}

TEST_F(Warehouses, ScriptsThatRealEnginesRanReadWhatTheyReadThere) {
  const std::string captured = project_path("tests/sources/metastore/captured/");
  const std::string sources =
      absl::StrCat(" --dialect hive '", captured, "setup-hive.sql' --dialect spark '", captured, "setup-spark.sql'");
  std::map<std::string, Json> reads;
  for (const std::string_view line :
       absl::StrSplit(viewshed("lineage --all --format jsonl" + sources).out, '\n', absl::SkipEmpty())) {
    const Json answer = Json::parse(line);
    reads[answer["id"]] = answer["reads"];
  }
  EXPECT_EQ(reads.size(), 36);
  for (const std::string& line : read_lines(captured + "expected.jsonl")) {
    const Json expected = Json::parse(line);
    if (expected["reads"].is_null()) continue;
    EXPECT_EQ(reads[expected["view"]], expected["reads"]) << expected["view"];
  }

  const Json report = Json::parse(viewshed("audit --format json" + sources).out);
  EXPECT_THAT(report["coverage"]["declined"], IsEmpty());
  std::vector<std::string> broken;
  for (const Json& finding : report["findings"]) {
    if (finding["rule"] == "view-broken") broken.push_back(finding["object"]);
  }
  EXPECT_THAT(broken, ElementsAre("analytics.staged", "reporting.promo_codes"));
}

TEST_F(Warehouses, EveryPlantedBypassIsFoundAndNothingElse) {
  const Outcome outcome = plant("--views 10000 --audit viewshed");
  EXPECT_EQ(outcome.exit_code, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("7503 findings planted, 0 missed, 0 not planted"));
}

TEST_F(Warehouses, OutputDoesNotDependOnThreads) {
  ASSERT_EQ(plant("--views 400 --seed 2").exit_code, 0);
  for (const std::string command : {"audit", "audit --format json", "lineage --all --format jsonl", "expand --all",
                                    "expand --all --to trino", "expand --all --to substrait"}) {
    const Outcome one = viewshed(command + " warehouse --dialect spark --threads 1");
    const Outcome two = viewshed(command + " warehouse --dialect spark --threads 2");
    EXPECT_GT(one.out.size(), 10'000) << command;
    EXPECT_TRUE(one.out == two.out && one.err == two.err) << command;
  }
}

}  // namespace
}  // namespace viewshed::test
