// Which plans are given, and which are not. tests/integration/translation runs them.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "engine/fake_catalog.h"

namespace viewshed::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kViewsToPlan = R"(
CREATE TABLE hr.pay (id INT, name STRING, tags ARRAY<STRING>, code CHAR(2))
  TBLPROPERTIES ('password' = 'x7Kp2Qr9vv41');
CREATE VIEW mart.staff AS SELECT id, name FROM hr.pay WHERE name <> 'Zoë "the \\ boss"';
CREATE VIEW mart.hashed AS SELECT hash(id) AS h FROM mart.staff;
CREATE VIEW mart.keyed AS SELECT id FROM hr.pay WHERE name = 'x7Kp2Qr9vv41';
)";

std::shared_ptr<const Warehouse> warehouse_to_plan(std::string script = kViewsToPlan) {
  return std::make_shared<const Warehouse>(
      Warehouse::load({{.path = "views.hql", .text = std::move(script)}}).value.value());
}

Expansion plan_of(const Warehouse& warehouse, std::string sql) {
  const std::vector<Subject> subjects = {Query{.sql = std::move(sql)}};
  return warehouse.expand(subjects, ExpansionStyle::kSubquery, ExpansionLanguage::kSubstrait).at(0);
}

TEST(Substrait, APlanNamesOnlyTablesAndKeepsTextAsText) {
  const Expansion expansion = plan_of(*warehouse_to_plan(), "SELECT name FROM mart.staff");
  EXPECT_EQ(expansion.sql, "");
  const std::string plan = nlohmann::json::parse(expansion.plan).dump();
  EXPECT_THAT(plan, HasSubstr(R"("namedTable":{"names":["hr","pay"]})"));
  EXPECT_THAT(plan, HasSubstr(R"("string":"Zoë \"the \\ boss\"")"));
  EXPECT_THAT(plan, Not(HasSubstr("staff")));
}

TEST(Substrait, WhatHasNoRuleIsDeclinedByName) {
  const auto warehouse = warehouse_to_plan();
  for (const auto& [sql, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"SELECT * FROM mart.hashed", "mart.hashed uses the function hash, which has no equal in Substrait"},
           {"SELECT max(name) FROM hr.pay", "the function max on string"},
           {"SELECT tag FROM hr.pay LATERAL VIEW explode(tags) t AS tag", "LATERAL VIEW"},
           {"SELECT code FROM hr.pay", "a column of type char"},
           {"SELECT name FROM hr.pay GROUP BY id", "neither grouped"},
           {"SELECT id FROM (SELECT id FROM hr.pay ORDER BY id) x LIMIT 1", "a LIMIT over the order"},
           {"SELECT id FROM hr.pay EXCEPT ALL SELECT 1", "EXCEPT ALL"},
           {"INSERT INTO hr.pay SELECT * FROM hr.pay", "a statement other than a query"},
           {"SELECT nosuch FROM hr.pay", "nosuch"},
       }) {
    const Expansion expansion = plan_of(*warehouse, sql);
    EXPECT_EQ(expansion.plan, "") << sql;
    EXPECT_THAT(expansion.errors.at(0).message, HasSubstr(cause));
  }
}

TEST(Substrait, NoPlanBringsOutASecret) {
  const auto warehouse = warehouse_to_plan();
  for (const char* sql :
       {"SELECT * FROM mart.keyed", "SELECT 'x7Kp2Qr9vv41'", "SELECT 'jdbc:x://h?password=Zr81kQ0pw'"}) {
    const Expansion expansion = plan_of(*warehouse, sql);
    EXPECT_EQ(expansion.plan, "") << sql;
    EXPECT_THAT(expansion.errors.at(0).message, HasSubstr("holds a secret"));
  }
  const Engine engine(warehouse, {.to = ExpansionLanguage::kSubstrait});
  EXPECT_EQ(engine.analyze({.query = {.sql = "SELECT * FROM mart.keyed"}}).plan, "");

  const Engine hosted(std::make_shared<FakeCatalog>(), {.settings = {{"fs.s3a.secret.key", "x7Kp2Qr9vv41"}}},
                      {.to = ExpansionLanguage::kSubstrait});
  const Analysis analysis =
      hosted.analyze({.query = {.sql = "SELECT '${fs.s3a.secret.key}'", .dialect = Dialect::kSpark}});
  EXPECT_EQ(analysis.plan, "");
  EXPECT_THAT(analysis.errors.at(0).message, HasSubstr("a variable holds a secret"));
}

TEST(Substrait, TheEngineGivesWhatExpandGivesInEveryLanguage) {
  const auto warehouse = warehouse_to_plan();
  const Query query{.sql = "SELECT id / 2 AS half FROM mart.staff"};
  const std::vector<Subject> subjects = {query};
  using enum ExpansionLanguage;
  for (const ExpansionLanguage to : {kAnsi, kSpark, kTrino, kSubstrait}) {
    const Expansion expansion = warehouse->expand(subjects, ExpansionStyle::kSubquery, to).at(0);
    ASSERT_NE(expansion.sql.empty(), expansion.plan.empty());
    const Engine engine(warehouse, {.to = to});
    // The second answer comes from the cache.
    for (const Analysis& analysis : {engine.analyze({.query = query}), engine.analyze({.query = query})}) {
      EXPECT_EQ(analysis.sql, expansion.sql);
      EXPECT_EQ(analysis.plan, expansion.plan);
    }
  }
  EXPECT_EQ(Engine(warehouse, {.style = std::nullopt, .to = kSubstrait}).analyze({.query = query}).plan, "");
}

TEST(Substrait, AHostsPlanFollowsItsCatalog) {
  const auto catalog = std::make_shared<FakeCatalog>();
  catalog->set_table("hr.pay", {{"id", "int"}});
  catalog->set_view("mart.v", "SELECT id FROM hr.pay WHERE id > 41");
  Engine engine(catalog, {}, {.to = ExpansionLanguage::kSubstrait});
  const Question question{.query = {.sql = "SELECT * FROM mart.v"}};
  EXPECT_THAT(engine.analyze(question).plan, HasSubstr(R"("i32":41)"));
  catalog->set_view("mart.v", "SELECT id FROM hr.pay WHERE id > 42");
  engine.invalidate("mart.v");
  EXPECT_THAT(engine.analyze(question).plan, HasSubstr(R"("i32":42)"));
}

TEST(Substrait, APlanThatIsTooDeepOrTooLargeIsRefused) {
  for (const char* shape : {"SELECT id + 1 AS id FROM $", "SELECT id FROM $ UNION ALL SELECT id FROM $"}) {
    constexpr int kHeight = 400;
    std::string script = "CREATE TABLE v0 (id INT);";
    for (int i = 1; i <= kHeight; ++i)
      absl::StrAppend(&script, "CREATE VIEW v", i, " AS ",
                      absl::StrReplaceAll(shape, {{"$", absl::StrCat("v", i - 1)}}), ";");
    const Expansion expansion = plan_of(*warehouse_to_plan(script), absl::StrCat("SELECT * FROM v", kHeight));
    EXPECT_EQ(expansion.plan, "");
    EXPECT_EQ(expansion.errors.at(0).code, "limit-exceeded");
  }
}

}  // namespace
}  // namespace viewshed::test
