#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/files.h"
#include "viewshed/viewshed.h"
#include "viewshed/viewshed_c.h"

namespace viewshed {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

std::string take(char* reply) {
  std::string text = reply;
  viewshed_free(reply);
  return text;
}

class CInterface : public testing::Test {
 protected:
  void SetUp() override { load(json::array()); }

  void load(const json& accept) {
    viewshed_close(warehouse);
    const json request = {{"dialect", "spark"},
                          {"accept", accept},
                          {"sources",
                           {{{"path", "w.sql"},
                             {"text",
                              "CREATE TABLE hr.pay (id INT) USING parquet LOCATION 's3://lake/pay';"
                              "GRANT USAGE ON SCHEMA hr TO `ann`;"
                              "GRANT SELECT ON TABLE hr.pay TO `ann`;"
                              "CREATE VIEW mart.base AS SELECT id FROM hr.pay;"
                              "CREATE VIEW mart.leak AS SELECT id FROM parquet.`s3a://lake/pay`;"
                              "ALTER TABLE hr.pay FROBNICATE;"}}}}};
    char* reply = nullptr;
    ASSERT_EQ(viewshed_load(request.dump().c_str(), &warehouse, &reply), VIEWSHED_OK) << reply;
    loaded = json::parse(take(reply));
  }

  void TearDown() override { viewshed_close(warehouse); }

  std::string answer(const char* command, const char* request, int status = VIEWSHED_OK) {
    char* reply = nullptr;
    EXPECT_EQ(viewshed_call(warehouse, command, request, &reply), status) << reply;
    return take(reply);
  }

  std::string refusal(const char* command, const char* request) { return answer(command, request, VIEWSHED_FAILED); }

  viewshed_warehouse* warehouse = nullptr;
  json loaded;
};

TEST_F(CInterface, AnswersAsTheCommandsDo) {
  EXPECT_EQ(viewshed_version(), version());
  EXPECT_EQ(loaded["errors"][0]["file"], "w.sql");
  EXPECT_EQ(json::parse(answer("audit", nullptr))["findings"][0]["object"], "mart.leak");
  EXPECT_EQ(json::parse(answer("lineage", R"({"view": "BASE"})"))["reads"], json::array({"hr.pay"}));
  EXPECT_EQ(answer("expand", R"({"queries": [{"id": 7, "sql": "SELECT * FROM mart.base"}], "style": "cte"})"),
            R"x({"id":7,"sql":"WITH mart__base AS (SELECT id FROM hr.pay)\nSELECT * FROM mart__base","errors":[]})x"
            "\n");
  EXPECT_EQ(json::parse(answer("parse", R"({"query": "SELECT FROM WHERE ("})"))["ok"], false);
  EXPECT_THAT(answer("snapshot", "{}"), HasSubstr("viewshed-snapshot"));
  EXPECT_THAT(answer("views", "{}"), HasSubstr(R"({"database":"mart","name":"leak"})"));
  EXPECT_THAT(answer("lint", R"({"target": "unity-catalog"})"), HasSubstr("uc-view-reads-path"));
  EXPECT_THAT(answer("plan", R"({"target": "unity-catalog", "catalog": "prod"})"),
              HasSubstr("create the catalog prod"));
  EXPECT_THAT(answer("rules", "{}"), HasSubstr("uri-bypasses-table-acl"));
}

TEST_F(CInterface, AnswersAboutAccess) {
  const auto verdict = [&](const char* command, const char* request) {
    return json::parse(answer(command, request))["verdict"];
  };
  const char* question = R"({"model": "sql-standard", "user": "bob",
                             "queries": [{"user": "ann", "database": "hr", "query": "SELECT id FROM pay"}]})";
  EXPECT_EQ(verdict("check", question), "unknown");
  load(json::parse(R"([{"path": "w.sql", "reason": "FROBNICATE changes no grant."}])"));
  EXPECT_EQ(verdict("check", question), "allow");
  EXPECT_EQ(verdict("analyze", R"({"query": "SELECT id FROM leak", "database": "mart"})"), "deny");
  EXPECT_EQ(json::parse(answer("analyze", R"({"query": "SELECT id FROM mart.base"})"))["columns"],
            json::parse(R"([{"name": "id", "type": "int"}])"));
  EXPECT_THAT(answer("analyze", R"({"query": "SELECT id FROM mart.base", "expand": false})"),
              AllOf(HasSubstr(R"("reads":["hr.pay"])"), HasSubstr(R"("complete":true)"), Not(HasSubstr(R"("sql")"))));
  EXPECT_THAT(answer("who", R"({"table": "hr.pay"})"), HasSubstr(R"("principal":"ann")"));
  EXPECT_THAT(refusal("check", R"({"model": "sql-standard", "query": "SELECT 1"})"), HasSubstr(R"("user" must be)"));
  EXPECT_THAT(refusal("analyze", R"({"model": "unix", "query": "SELECT 1"})"), HasSubstr("no model unix"));
  EXPECT_THAT(refusal("analyze", R"({"compute": "etl", "query": "SELECT 1"})"), HasSubstr(R"(needs a "model")"));
}

TEST_F(CInterface, GivesTheOtherFormats) {
  EXPECT_EQ(json::parse(answer("audit", R"({"format": "sarif"})"))["runs"][0]["results"].size(), 1U);
  EXPECT_THAT(answer("audit", R"({"format": "html"})"), HasSubstr("<html"));
  const json against_itself = {{"baseline", answer("audit", nullptr)}};
  EXPECT_EQ(json::parse(answer("audit", against_itself.dump().c_str()))["findings"].size(), 0U);
  EXPECT_THAT(answer("lineage", R"({"all": true, "format": "dot"})"), HasSubstr("digraph"));
  EXPECT_THAT(answer("expand", R"({"query": "SELECT `id` AS `a b` FROM mart.base", "to": "ansi"})"),
              HasSubstr(R"(AS \"a b\")"));
}

TEST_F(CInterface, ComparesTwoWarehouses) {
  viewshed_warehouse* empty = nullptr;
  char* reply = nullptr;
  ASSERT_EQ(viewshed_load(nullptr, &empty, &reply), VIEWSHED_OK);
  viewshed_free(reply);
  EXPECT_EQ(viewshed_diff(empty, warehouse, nullptr, &reply), VIEWSHED_OK);
  EXPECT_EQ(json::parse(take(reply))["new"][0]["object"], "mart.leak");
  viewshed_close(empty);
}

TEST_F(CInterface, NamesWhatIsWrongWithARequest) {
  EXPECT_THAT(refusal("adit", "{}"), HasSubstr("no command adit; there are audit"));
  EXPECT_THAT(refusal(nullptr, "{}"), HasSubstr("no command"));
  EXPECT_THAT(refusal("audit", "[]"), HasSubstr("must be a JSON object"));
  EXPECT_THAT(refusal("audit", R"({"frmat": "text"})"), HasSubstr("unknown key: frmat"));
  EXPECT_THAT(refusal("lineage", R"({"view": 3})"), HasSubstr(R"("view" must be a string)"));
  EXPECT_THAT(refusal("lineage", R"({"view": "base", "all": true})"), HasSubstr("exactly one"));
  EXPECT_THAT(refusal("lineage", R"({"query": "SELECT 1", "dialect": "x"})"), HasSubstr("one of hive, spark"));
  EXPECT_THAT(refusal("lineage", R"({"query": "madeup)"), AllOf(HasSubstr("not valid JSON"), Not(HasSubstr("madeup"))));
  const std::string deep = R"({"queries": [{"id": )" + std::string(100'000, '[') + std::string(100'000, ']') + "}]}";
  EXPECT_THAT(refusal("lineage", deep.c_str()), HasSubstr(R"("id" must be)"));
}

TEST_F(CInterface, AFailedLoadGivesNoWarehouse) {
  viewshed_warehouse* none = warehouse;
  char* reply = nullptr;
  EXPECT_EQ(viewshed_load(R"({"sources": [{"path": "/no/such.sql"}]})", &none, &reply), VIEWSHED_FAILED);
  EXPECT_EQ(none, nullptr);
  EXPECT_THAT(take(reply), HasSubstr("/no/such.sql"));
  EXPECT_EQ(viewshed_call(none, "audit", "{}", &reply), VIEWSHED_FAILED);
  EXPECT_THAT(take(reply), HasSubstr("needs a warehouse"));
}

TEST(CInterfaceDeathTest, RunsTheProgram) {
  const char* const arguments[] = {"viewshed", "rules", "no-such-rule"};
  EXPECT_EXIT(std::exit(viewshed_main(3, arguments)), testing::ExitedWithCode(2), "there is no rule no-such-rule");
}

}  // namespace
}  // namespace viewshed
