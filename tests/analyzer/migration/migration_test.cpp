#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <sstream>

#include "report/rule_pages.h"
#include "support/files.h"
#include "support/golden.h"
#include "viewshed/viewshed.h"

namespace viewshed {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;

template <typename Value>
Value must(Result<Value> result) {
  if (!result.value) throw std::runtime_error(result.error);
  return *std::move(result.value);
}

Warehouse of_script(std::string text) { return must(Warehouse::load({{"a.sql", std::move(text), Dialect::kSpark}})); }

/// `rule object`, for each finding.
std::vector<std::string> raised(const Audit& audit) {
  std::vector<std::string> all;
  all.reserve(audit.findings.size());
  for (const Finding& finding : audit.findings) all.push_back(finding.rule + " " + finding.object);
  return all;
}

std::string lint_text(const Audit& audit) {
  std::string text;
  for (const Finding& finding : audit.findings) {
    absl::StrAppend(&text, finding.position.line, ":", finding.position.column, " ", to_string(finding.severity),
                    finding.confidence == Confidence::kHigh ? " " : "? ", finding.rule, ": ", finding.message, "\n");
    for (const std::string& note : finding.notes) absl::StrAppend(&text, "  note: ", note, "\n");
  }
  return text.empty() ? "(none)\n" : text;
}

std::string plan_text(const Plan& plan, std::string_view part) {
  std::string text;
  if (part == "sheet") {
    for (const Plan::Object& row : plan.objects) {
      absl::StrAppend(&text, row.wave ? absl::StrCat(*row.wave) : "-", " ", row.object, " ", row.move_class, " ",
                      to_string(row.status),
                      row.blocker.empty() ? "" : absl::StrCat(" ", row.blocker, " at ", row.root_cause),
                      row.owner.empty() ? "" : " of " + row.owner, row.kind == "table" ? ": " + row.reason : "", "\n");
    }
    for (const Plan::Fix& fix : plan.fixes) {
      absl::StrAppend(&text, "fix ", fix.root_cause, " (", fix.rule, fix.in_plan ? ", in the plan" : "", ") unblocks ",
                      fix.unblocks, "\n");
    }
    for (const Plan::Crossing& crossing : plan.crossings) {
      absl::StrAppend(&text, crossing.view_is_planned ? "out: " : "in: ", crossing.view, " reads ", crossing.reads,
                      "\n");
    }
  } else if (part == "access") {
    for (const Plan::AccessChange& change : plan.access_changes) {
      absl::StrAppend(&text, change.principal, change.gains ? " gains " : " loses ", change.table,
                      change.via.empty() ? "" : " via " + change.via, ": ", change.reason, "\n");
    }
  } else {
    for (const Plan::File& file : plan.files) {
      if (file.path == "plan.json" || file.path.ends_with(".csv") ||
          file.path.starts_with("verify") != (part == "verify"))
        continue;
      absl::StrAppend(&text, "# ", file.path, "\n");
      const bool is_json = file.text.starts_with('{');
      for (const std::string_view line : absl::StrSplit(file.text, '\n', absl::SkipEmpty())) {
        absl::StrAppend(&text, is_json ? absl::StripLeadingAsciiWhitespace(line) : line, is_json ? "" : "\n");
      }
      if (is_json) text += '\n';
    }
  }
  return text.empty() ? "(none)\n" : text;
}

/// A heading is `lint`, `sheet`, `files`, `verify` or `access`, then any `include=` and `catalog=`. Scripts are Spark
/// SQL, unless they are labelled `hive` or `trino`.
void expect_migration_cases(std::string_view name, Target target) {
  const auto answer = [target](std::string_view heading, const std::vector<test::CaseFile>& files) {
    std::vector<Source> sources;
    sources.reserve(files.size());
    for (const test::CaseFile& file : files) {
      sources.push_back({file.name, file.text,
                         file.label == "hive"    ? Dialect::kHive
                         : file.label == "trino" ? Dialect::kTrino
                                                 : Dialect::kSpark});
    }
    const Warehouse warehouse = must(Warehouse::load(sources));
    EXPECT_THAT(warehouse.errors(), IsEmpty()) << files.back().text;
    const std::vector<std::string_view> words = absl::StrSplit(heading, ' ');
    Migration migration{.target = target};
    for (std::string_view word : words) {
      if (absl::ConsumePrefix(&word, "include=")) migration.include.emplace_back(word);
      if (absl::ConsumePrefix(&word, "catalog=")) migration.catalog = word;
    }
    return words[0] == "lint" ? lint_text(must(warehouse.lint(migration)))
                              : plan_text(must(warehouse.plan(migration)), words[0]);
  };
  test::expect_cases(absl::StrCat("tests/analyzer/migration/", name, ".test"), answer);
}

TEST(MigrationCases, Locations) { expect_migration_cases("locations", Target::kDrill); }
TEST(MigrationCases, UnityCatalog) { expect_migration_cases("unity-catalog", Target::kUnityCatalog); }
TEST(MigrationCases, Trino) { expect_migration_cases("trino", Target::kTrino); }
TEST(MigrationCases, LakeFormation) { expect_migration_cases("lake-formation", Target::kLakeFormation); }
TEST(MigrationCases, DirectRead) { expect_migration_cases("direct-read", Target::kDirectRead); }
TEST(MigrationCases, Drill) { expect_migration_cases("drill", Target::kDrill); }

std::span<const RuleInfo> lint_only_rules() { return every_rule().subspan(rules().size()); }

TEST(LintRules, DocumentedExamplesHold) {
  for (const RuleInfo& rule : lint_only_rules()) {
    SCOPED_TRACE(rule.id);
    const auto has_rule = [&rule](Target target) {
      return std::ranges::count(rules(target), rule.id, &RuleInfo::id) > 0;
    };
    for (const Target target : kTargets) {
      if (!has_rule(target)) continue;
      const auto lint_with = [&](std::string_view example) {
        std::vector<Source> sources = {{"example.sql", absl::StrCat(rule.given, "\n", example), rule.dialect}};
        if (!rule.mounts.empty()) sources.push_back({"mounts.csv", std::string(rule.mounts)});
        Migration migration{.target = target};
        if (!rule.include.empty()) migration.include.emplace_back(rule.include);
        return must(must(Warehouse::load(sources)).lint(migration));
      };
      EXPECT_THAT(raised(lint_with(rule.bad)), Contains(testing::StartsWith(absl::StrCat(rule.id, " "))));
      const Audit good = lint_with(rule.good);
      // Lake Formation has something to say of every view.
      const bool is_shared = target == Target::kLakeFormation && has_rule(Target::kTrino);
      EXPECT_THAT(raised(good), testing::Each(testing::StartsWith(is_shared ? "lf-view-permissions " : "nothing")));
      EXPECT_THAT(good.coverage.declined, IsEmpty());
    }
  }
}

TEST(LintRules, PageIsCurrent) {
  std::ostringstream page;
  report::write_rules_page(
      page, lint_only_rules(), "Rules of lint",
      "`viewshed lint` applies the first six to every target, with the audit's\n"
      "[`view-broken`](rules.md#view-broken) and [`view-not-analyzed`](rules.md#view-not-analyzed). The\n"
      "others belong to the target that they follow or name. [Migration](migration.md) is the guide.");
  test::expect_golden("docs/lint-rules.md", page.str());
}

TEST(Lint, ACleanWarehouseIsSilent) {
  const std::string tables = R"(
    CREATE SCHEMA hr LOCATION 's3://lake/hr';
    CREATE SCHEMA hr_old LOCATION 's3://lake/hr_old';
    CREATE TABLE hr.pay (id INT, salary DECIMAL(10, 2), year INT) USING parquet PARTITIONED BY (year) LOCATION 's3://lake/data/pay';
    CREATE TABLE hr.staff (id INT, name STRING) USING parquet;
    GRANT USAGE, SELECT ON SCHEMA hr TO `payroll`;)";
  const std::string views =
      "CREATE VIEW hr.total AS SELECT name, sum(salary) AS paid FROM hr.pay JOIN hr.staff USING (id) GROUP BY name;";
  for (const Target target : kTargets) {
    const bool takes_views = target != Target::kLakeFormation && target != Target::kDirectRead;
    EXPECT_THAT(raised(must(of_script(tables + (takes_views ? views : "")).lint({.target = target}))), IsEmpty());
  }
}

TEST(Lint, ManyTablesOfOneCauseAreOneFinding) {
  const auto lint_tables = [](int count) {
    std::string script;
    for (int i = 0; i < count; ++i)
      absl::StrAppend(&script, "CREATE TABLE t", i, " (a INT) USING delta LOCATION 'dbfs:/t", i, "';");
    return must(of_script(script).lint({}));
  };
  EXPECT_EQ(lint_tables(10).findings.size(), 10);
  const Audit many = lint_tables(11);
  ASSERT_THAT(raised(many), ElementsAre("uc-data-in-dbfs-root default"));
  EXPECT_EQ(many.findings[0].tables_count, 11);
}

TEST(Lint, APatternThatMatchesNothingIsAnError) {
  EXPECT_EQ(of_script("CREATE SCHEMA sales").lint({.include = {"sales", "slaes"}}).error,
            "nothing matches the pattern slaes");
}

TEST(Lint, SaysWhatItCannotTell) {
  const std::string table = "CREATE TABLE hr.pay (id INT) USING parquet LOCATION 's3://lake/pay';";
  EXPECT_THAT(must(of_script(table).lint({.target = Target::kDirectRead, .exclude = {"rh"}})).coverage.notes,
              IsSupersetOf({"which access rules a direct reader would bypass: no grants or policies were given, so "
                            "none is reported as bypassed. Add an export of them (docs/exports.md)",
                            "the pattern --exclude rh: no database, table or view matches it, so it excludes nothing. "
                            "Correct the pattern, or add the source that defines those objects"}));
  const Plan plan =
      must(of_script(table + "GRANT USAGE, SELECT ON SCHEMA hr TO `staff`; DENY SELECT ON TABLE hr.pay TO `interns`;")
               .plan({}));
  EXPECT_THAT(plan.coverage.notes, Contains(HasSubstr("one with a GRANT and one with a DENY")));
  EXPECT_THAT(plan.objects.back().notes, Contains(HasSubstr("DENY SELECT on hr.pay to interns")));
}

TEST(Plan, NeverWritesOverTheOldCatalog) {
  const Warehouse warehouse = of_script("CREATE VIEW v AS SELECT 1 AS a");
  EXPECT_THAT(warehouse.plan({.catalog = "Hive_Metastore"}).error,
              HasSubstr("is the catalog that the warehouse is in now"));
  EXPECT_THAT(warehouse.plan({.target = Target::kDrill, .catalog = "hive"}).error, Not(IsEmpty()));
}

TEST(Plan, NamesADatabaseThatTwoEstatesWouldShare) {
  const Warehouse warehouse = must(Warehouse::load({{.path = "a.sql", .text = "CREATE SCHEMA hr", .estate = "a"},
                                                    {.path = "b.sql", .text = "CREATE SCHEMA hr", .estate = "b"}}));
  EXPECT_THAT(must(warehouse.plan({})).prerequisites, Contains(HasSubstr("more than one has hr")));
}

TEST(Plan, OrdersALongChainOfViews) {
  std::string script =
      "CREATE TABLE pay (id INT) USING delta LOCATION 's3://lake/pay';\nCREATE VIEW v0 AS SELECT id FROM "
      "delta.`s3://lake/pay`;";
  for (int i = 1; i < 2000; ++i) absl::StrAppend(&script, "CREATE VIEW v", i, " AS SELECT id FROM v", i - 1, ";\n");
  const Plan plan = must(of_script(script).plan({}));
  EXPECT_EQ(plan.objects.back().object, "default.v1999");
  EXPECT_EQ(plan.objects.back().wave, 2001);
  EXPECT_EQ(plan.objects.back().root_cause, "default.v0");
  ASSERT_EQ(plan.fixes.size(), 1);
  EXPECT_EQ(plan.fixes[0].unblocks, 2000);
  const auto first_wave = std::ranges::find(plan.files, "wave-0000-schemas.sql", &Plan::File::path);
  ASSERT_NE(first_wave, plan.files.end());
  EXPECT_TRUE(std::ranges::is_sorted(first_wave, std::ranges::find(plan.files, "verify-old.sql", &Plan::File::path), {},
                                     &Plan::File::path));
}

TEST(Plan, HoldsNoSecretAndNoPathOutsideItsFolder) {
  const Warehouse warehouse = of_script(R"(
    CREATE TABLE `..`.`t` (id INT) USING csv OPTIONS (password 'PLANTED') LOCATION 's3a://key:PLANTED@lake/t';
    CREATE VIEW `..`.plain AS SELECT id FROM `..`.t;
    CREATE VIEW v AS SELECT id, 'jdbc:mysql://h/d?password=PLANTED' AS url FROM `..`.t;
    CREATE TABLE `a b` (id INT) USING csv OPTIONS (password 'PLANTED') LOCATION 's3a://key:PLANTED@lake/u';
    CREATE VIEW `a b?` AS SELECT id FROM `a b`;)");
  for (const Target target : kTargets) {
    for (const Plan::File& file : must(warehouse.plan({.target = target})).files) {
      EXPECT_THAT(file.text, Not(HasSubstr("PLANTED"))) << file.path;
      EXPECT_THAT(file.path, testing::MatchesRegex("([a-z0-9%_-]+[./])+[a-z]+"));
      EXPECT_THAT(file.text, Not(HasSubstr("AS url"))) << "a masked view would mean something else";
    }
  }
}

TEST(Plan, DrillViewsAreReadBackWithTheSameLineage) {
  SKIP_WITHOUT_SHARED_DATA();
  const Source schema{.path = test::shared_path("corpus/tpcds/schema.sql"), .dialect = Dialect::kSpark};
  const Warehouse before = must(
      Warehouse::load({schema, {.path = test::shared_path("corpus/tpcds/views.sql"), .dialect = Dialect::kSpark}}));
  std::vector<Source> sources = {schema};
  for (const Plan::File& file : must(before.plan({.target = Target::kDrill})).files) {
    if (file.path.ends_with(".view.drill")) sources.push_back({file.path, file.text});
  }
  const Warehouse after = must(Warehouse::load(sources));
  const auto lineages = [](const Warehouse& warehouse) {
    const std::vector<ViewName> views = warehouse.views();
    return warehouse.lineage(std::vector<Subject>(views.begin(), views.end()));
  };
  std::vector<Lineage> old_views = lineages(before);
  // Drill has no ROLLUP.
  const std::vector<Finding> refusals = must(before.lint({.target = Target::kDrill})).findings;
  EXPECT_EQ(std::erase_if(old_views,
                          [&](const Lineage& view) {
                            return std::ranges::any_of(refusals, [&](const Finding& each) {
                              return each.object == view.id->text && absl::StrContains(each.message, "ROLLUP");
                            });
                          }),
            11);
  const std::vector<Lineage> new_views = lineages(after);
  ASSERT_EQ(new_views.size(), old_views.size());
  for (std::size_t i = 0; i < old_views.size(); ++i) {
    SCOPED_TRACE(old_views[i].id->text);
    EXPECT_TRUE(new_views[i].complete);
    EXPECT_EQ(new_views[i].reads, old_views[i].reads);
    EXPECT_TRUE(std::ranges::equal(new_views[i].columns, old_views[i].columns, {}, &Lineage::Column::sources,
                                   &Lineage::Column::sources));
  }
}

/// A view of `count` partitions, each read by its path.
std::string view_of_partitions(int count, std::string_view more_branches = "") {
  std::vector<std::string> branches;
  branches.reserve(count);
  for (int i = 0; i < count; ++i) branches.push_back(absl::StrCat("SELECT a FROM parquet.`s3://lake/t/p=", i, "`"));
  return absl::StrCat("CREATE TABLE t (a INT, p INT) USING parquet PARTITIONED BY (p) LOCATION 's3://lake/t';\n",
                      "CREATE VIEW v AS ", absl::StrJoin(branches, " UNION ALL "), more_branches, ";");
}

/// The paths that are left to a person, and those that have a fix.
std::pair<int, int> by_hand_and_fixed(const Warehouse& warehouse) {
  std::pair<int, int> counts;
  for (const Finding& finding : must(warehouse.lint({})).findings) {
    counts.first += absl::StrContains(finding.help, "by hand") ? 1 : 0;
    counts.second += finding.fix.empty() ? 0 : 1;
  }
  return counts;
}

TEST(ViewOfManyPaths, ReadsTablesInsteadOnBothSidesOfTheLimit) {
  for (const int count : {16, 17, 64, 65, 300}) {
    SCOPED_TRACE(count);
    const Warehouse warehouse = of_script(view_of_partitions(count));
    EXPECT_EQ(by_hand_and_fixed(warehouse), std::pair(0, 16));
    std::string files;
    for (const Plan::File& file : must(warehouse.plan({})).files) files += file.text;
    EXPECT_THAT(files, HasSubstr(absl::StrCat("WHERE p = '", count - 1, "'")));
  }
}

TEST(ViewOfManyPaths, LeavesToAPersonOnlyAPathThatIsNoTable) {
  const Warehouse warehouse =
      of_script(view_of_partitions(100, " UNION ALL SELECT a FROM parquet.`s3://lake/t/p=1/one.parquet`"));
  EXPECT_EQ(by_hand_and_fixed(warehouse), std::pair(1, 16));
}

TEST(ViewOfManyPaths, TriesTheFirstApartIfTheyDoNotFitTogether) {
  // Replacing the Parquet read leaves the same path read as text. The two make one finding.
  const std::string twice = " UNION ALL SELECT length(value) FROM text.`s3://lake/t/p=0`";
  EXPECT_EQ(by_hand_and_fixed(of_script(view_of_partitions(64, twice))), std::pair(1, 16));
  EXPECT_EQ(by_hand_and_fixed(of_script(view_of_partitions(70, twice))), std::pair(1 + 6, 16));
}

/// What the README beside the sample exports says of their migration.
class MigrationSamples : public testing::Test {
 protected:
  void SetUp() override { SKIP_WITHOUT_SHARED_DATA(); }

  static Warehouse load(std::initializer_list<std::string_view> folders) {
    std::vector<Source> sources;
    for (const std::string_view folder : folders)
      sources.push_back({.path = test::shared_path(absl::StrCat("samples/", folder))});
    return must(Warehouse::load(sources));
  }
  static Warehouse on_premises() { return load({"beeline", "conf", "ranger", "hdfs", "drill"}); }
};

TEST_F(MigrationSamples, UnityCatalog) {
  for (const Warehouse& warehouse : std::array{load({"databricks", "ucx"}), load({"databricks", "ucx", "glue"})}) {
    const std::vector<std::string> all = raised(must(warehouse.lint({})));
    EXPECT_THAT(all, IsSupersetOf({"uc-data-in-dbfs-root default.scratch_pay", "uc-hive-serde sales.orders",
                                   "uc-unsupported-storage sales.returns", "uc-location-on-mount hr.salaries",
                                   "uc-location-on-mount sales.customers", "uc-overlapping-locations mart.pay_copy",
                                   "uc-view-reads-path mart.pay_export", "uc-view-reads-path mart.customer_feed",
                                   "uc-view-reads-path mart.market_pay", "uc-view-blocked mart.headcount",
                                   "uc-hiveql-construct hr.pay_masked", "uc-deny-grant hr.salaries",
                                   "view-broken mart.old_promos"}));
    EXPECT_EQ(std::ranges::count_if(all, [](const std::string& each) { return each.starts_with("uc-deny"); }), 1);
    EXPECT_THAT(all, Not(Contains(HasSubstr("mart.big_orders"))));
  }
}

TEST_F(MigrationSamples, LakeFormation) {
  EXPECT_THAT(raised(must(load({"databricks", "glue", "lakeformation"}).lint({.target = Target::kLakeFormation}))),
              IsSupersetOf({"lf-iam-allowed-principals mart.pay_copy", "lf-iam-allowed-principals DataLakeSettings",
                            "lf-location-not-s3 sales.returns", "lf-view-permissions hr.pay_masked"}));
}

TEST_F(MigrationSamples, DirectRead) {
  const std::string text = lint_text(must(on_premises().lint({.target = Target::kDirectRead})));
  EXPECT_THAT(text, HasSubstr("table finance.ledger cannot be read directly: it is an ACID table"));
  EXPECT_THAT(text, HasSubstr("table ops.gate_log needs Hive's SerDe: it has 1 footer line and the complex column"));
  EXPECT_THAT(text, testing::ContainsRegex("table finance.card_txn would be read without .*a mask for"));
}

TEST_F(MigrationSamples, Drill) {
  const std::string text = lint_text(must(on_premises().lint({.target = Target::kDrill})));
  EXPECT_THAT(text, HasSubstr("view ops.gate_doors uses LATERAL VIEW"));
  EXPECT_THAT(text, HasSubstr("view ops.txn_files uses a read by path"));
}

}  // namespace
}  // namespace viewshed
