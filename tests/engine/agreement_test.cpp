// The engine's short cuts must give what the commands give.

#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include <set>

#include "engine/fake_catalog.h"
#include "support/files.h"

namespace viewshed::test {
namespace {

constexpr const char* kAwkwardViews = R"(
CREATE TABLE a.t (id INT, name STRING) LOCATION 's3://lake/t';
CREATE TABLE b.t (id BIGINT, `odd name` STRING);
CREATE VIEW a.v AS WITH c AS (SELECT id, name FROM a.t) SELECT id, upper(name) FROM c;
CREATE VIEW b.v (x, y) AS WITH c AS (SELECT * FROM b.t) SELECT c.id, v.id FROM c, a.v -- a comment
;
CREATE VIEW a.half AS SELECT id / 2 AS id FROM a.t ORDER BY id;
CREATE VIEW a.files AS SELECT * FROM parquet.`s3://lake/t`;
CREATE VIEW a.broken AS SELECT nosuch FROM a.files;
CREATE VIEW a.loop AS SELECT * FROM a.loop;
CREATE TEMPORARY VIEW brief AS SELECT x AS id FROM b.v;
CREATE FUNCTION a.top() RETURNS INT RETURN SELECT max(id) FROM a.files;
CREATE VIEW a.calls AS SELECT a.top() AS id;
)";

constexpr const char* kQueriesOfAView[] = {
    "SELECT * FROM $v",
    "SELECT count(*) FROM $v x JOIN $v y",
    "SELECT * FROM $v, $w",
    "SELECT $v.* FROM $w, $v",
    "WITH c AS (SELECT * FROM $v) SELECT 1 AS one FROM c WHERE EXISTS (SELECT 1 FROM $w)",
    "WITH mine AS (SELECT 1 AS one FROM $v) SELECT * FROM mine",
    "SELECT 1 AS one FROM table_changes('$v', 1)",
    "CREATE TABLE made AS SELECT 1 AS one FROM $v",
};

void expect_agreement(const Source& source, std::span<const char* const> shapes,
                      std::initializer_list<Dialect> dialects) {
  const auto warehouse = std::make_shared<const Warehouse>(Warehouse::load({source}).value.value());
  const std::vector<ViewName> views = warehouse->views();
  const Audit audit = warehouse->audit();
  std::vector<Subject> queries;
  for (std::size_t i = 0; i < views.size(); ++i) {
    const auto name = [&](std::size_t at) {
      return views[at % views.size()].database + "." + views[at % views.size()].name;
    };
    for (const Dialect dialect : dialects) {
      for (const char* shape : shapes) {
        queries.emplace_back(
            Query{.sql = absl::StrReplaceAll(shape, {{"$v", name(i)}, {"$w", name(i + 1)}}), .dialect = dialect});
      }
    }
  }
  const std::vector<Lineage> lineages = warehouse->lineage(queries);
  for (const ExpansionStyle style : {ExpansionStyle::kSubquery, ExpansionStyle::kCte}) {
    const Engine engine(warehouse, {.style = style});
    const std::vector<Expansion> expansions = warehouse->expand(queries, style);
    EXPECT_GT(std::ranges::count_if(expansions, [](const auto& each) { return !each.sql.empty(); }), views.size() / 2);
    for (std::size_t i = 0; i < queries.size(); ++i) {
      SCOPED_TRACE(std::get<Query>(queries[i]).sql);
      const Analysis analysis = engine.analyze({.query = std::get<Query>(queries[i])});
      EXPECT_EQ(analysis.sql, expansions[i].sql);
      EXPECT_EQ(analysis.errors.size(), expansions[i].errors.size());
      EXPECT_EQ(std::tie(analysis.reads, analysis.views, analysis.writes, analysis.complete),
                std::tie(lineages[i].reads, lineages[i].views, lineages[i].writes, lineages[i].complete));
      EXPECT_TRUE(std::ranges::equal(analysis.columns, lineages[i].columns, [](const auto& a, const auto& b) {
        return a.name == b.name && a.type == b.type;
      }));
      std::set<std::string> found;
      for (const Finding& finding : analysis.findings) found.insert(finding.fingerprint + finding.fix);
      for (const Finding& finding : audit.findings) {
        if (!finding.rule.starts_with("uri-") || !std::ranges::binary_search(analysis.views, finding.object)) continue;
        EXPECT_THAT(found, testing::Contains(finding.fingerprint + finding.fix));
      }
    }
  }
}

TEST(EngineAgrees, OnAwkwardViews) {
  for (const Dialect dialect : {Dialect::kHive, Dialect::kSpark}) {
    expect_agreement({.path = "w.sql", .text = kAwkwardViews, .dialect = dialect}, kQueriesOfAView,
                     {Dialect::kHive, Dialect::kSpark, Dialect::kTrino});
  }
}

TEST(EngineAgrees, OnTheExample) {
  expect_agreement({.path = project_path("examples/warehouse"), .dialect = Dialect::kSpark}, kQueriesOfAView,
                   {Dialect::kSpark});
}

TEST(EngineAgrees, OnTpcDs) {
  SKIP_WITHOUT_SHARED_DATA();
  expect_agreement({.path = shared_path("corpus/tpcds"), .dialect = Dialect::kSpark},
                   std::span(kQueriesOfAView).first(1), {Dialect::kSpark});
}

TEST(EngineOverAWarehouse, ExpandsForAnyCurrentDatabase) {
  const Source source{.path = "a.sql", .text = R"(
    CREATE TABLE hr.pay (id INT);
    CREATE TABLE session.visits (id INT);
    CREATE VIEW session.v AS SELECT 1;
    CREATE VIEW v AS SELECT 2;)"};
  const auto warehouse = std::make_shared<const Warehouse>(Warehouse::load({source}).value.value());
  const auto expand = [engine = Engine(warehouse)](const char* database, const char* sql) {
    return engine.analyze({.database = database, .query = {.sql = sql, .dialect = Dialect::kTrino}}).sql;
  };
  EXPECT_EQ(expand("hr", R"(SELECT id FROM "pay$partitions")"), R"(SELECT id FROM hr."pay$partitions")");
  EXPECT_EQ(expand("session", "SELECT id FROM visits"), "SELECT id FROM session.visits");
  EXPECT_EQ(warehouse->find_view("v").value.value().database, "default");
}

TEST(EngineOverAWarehouse, AllowsNothingThatItCannotVouchFor) {
  const auto load = [](const std::vector<Source>& sources) {
    return std::make_shared<const Warehouse>(Warehouse::load(sources).value.value());
  };
  const Source good{.path = "a.sql", .text = "CREATE TABLE t (id INT);", .estate = "east"};
  const Question question = asking("SELECT id FROM t");
  EXPECT_EQ(Engine(load({good})).analyze(question).verdict, Verdict::kAllow);
  EXPECT_EQ(Engine(load({good})).analyze(asking("SELECT id FROM t", "ann")).verdict, Verdict::kUnknown);
  const Source bad{.path = "b.sql", .text = "ALTER TABLE t FROBNICATE;", .estate = "east"};
  EXPECT_EQ(Engine(load({good, bad})).analyze(question).verdict, Verdict::kUnknown);

  const Engine two(load({good, {.path = "c.sql", .text = "CREATE TABLE t (id STRING);", .estate = "west"}}));
  EXPECT_EQ(two.analyze(question).verdict, Verdict::kUnknown);
  EXPECT_EQ(two.analyze({.query = {.sql = "SELECT id FROM t", .estate = "west"}}).columns.at(0).type, "string");
}

}  // namespace
}  // namespace viewshed::test
