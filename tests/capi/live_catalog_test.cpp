#include <gmock/gmock.h>

#include <functional>
#include <map>
#include <nlohmann/json.hpp>

#include "viewshed/viewshed_c.h"

namespace viewshed {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class LiveCatalog : public testing::Test {
 protected:
  void SetUp() override { open({{"answers", {"find_function", "tables_near", "may_read"}}}); }
  void TearDown() override { viewshed_close(handle); }

  static std::string freed(char* reply) {
    std::string text = reply;
    viewshed_free(reply);
    return text;
  }

  std::string open(const json& request, int status = VIEWSHED_OK, viewshed_catalog catalog = serve) {
    viewshed_close(handle);
    char* reply = nullptr;
    EXPECT_EQ(viewshed_open(request.dump().c_str(), catalog, this, &handle, &reply), status) << reply;
    return freed(reply);
  }

  std::string call(const char* command, const json& request, int status = VIEWSHED_OK) {
    char* reply = nullptr;
    EXPECT_EQ(viewshed_call(handle, command, request.dump().c_str(), &reply), status) << reply;
    return freed(reply);
  }

  json analyze(const std::string& query, json request = json::object()) {
    request["query"] = query;
    return json::parse(call("analyze", request));
  }

  static void serve(void* context, const char* question, const char* request, viewshed_lookup* lookup) {
    auto& self = *static_cast<LiveCatalog*>(context);
    const json about = json::parse(request);
    if (question == self.faulty) return self.fault(lookup);
    json answer = {{"tables", {{{"database", "hr"}, {"name", "pay"}}}}};
    if (question == std::string_view("may_read")) {
      const bool denied = about["user"] != "payroll" && about["directly"] == true && about["database"] == "hr";
      answer = {{"verdict", denied ? "deny" : "allow"}};
    } else if (question != std::string_view("tables_near")) {
      const auto& known = question == std::string_view("find") ? self.objects : self.functions;
      const auto found = known.find(about.value("database", "") + "." + about.value("name", ""));
      if (found == known.end()) return viewshed_answer(lookup, VIEWSHED_LOOKUP_NOT_FOUND, nullptr);
      answer = found->second;
    }
    viewshed_answer(lookup, VIEWSHED_LOOKUP_FOUND, answer.dump().c_str());
  }

  std::map<std::string, json> objects = {
      {"hr.pay", json::parse(R"({"columns": [{"name": "id", "type": "int"}], "location": "s3a://lake/pay",
                                 "partition_columns": [{"name": "day", "type": "date"}],
                                 "partitions": [{"values": ["2020-01-01"], "location": "s3a://old/pay"}]})")},
      {"mart.ids", {{"view_text", "SELECT id FROM pay"}, {"view_database", "hr"}, {"view_dialect", "spark"}}},
      {"mart.top", {{"view_text", "SELECT * FROM ids"}}}};
  std::map<std::string, json> functions = {{"hr.safe", {{"trusted", true}}},
                                           {"hr.other", {{"implementation", "com.example.Other"}}}};
  std::string faulty;
  std::function<void(viewshed_lookup*)> fault;
  viewshed_warehouse* handle = nullptr;
};

TEST_F(LiveCatalog, ServesObjectsPathsUsersAndFunctions) {
  EXPECT_EQ(analyze("SELECT * FROM hr.pay")["columns"][1]["type"], "date");
  EXPECT_EQ(analyze("SELECT * FROM mart.top", {{"user", "ann"}})["verdict"], "allow");
  EXPECT_EQ(analyze("SELECT * FROM hr.pay", {{"user", "ann"}})["verdict"], "deny");
  EXPECT_EQ(analyze("SELECT * FROM parquet.`s3://lake/pay`")["verdict"], "deny");
  EXPECT_EQ(analyze("SELECT * FROM parquet.`s3://old/pay`")["verdict"], "deny");
  EXPECT_EQ(analyze("SELECT * FROM parquet.`s3://lake/other`")["verdict"], "allow");
  EXPECT_EQ(analyze("SELECT hr.safe(id) FROM hr.pay")["verdict"], "allow");
  EXPECT_EQ(analyze("SELECT hr.other(id) FROM hr.pay")["verdict"], "unknown");
}

TEST_F(LiveCatalog, WhatItDoesNotAnswerIsUnknown) {
  open({{"database", "mart"}});
  EXPECT_EQ(analyze("SELECT abs(id) FROM top")["verdict"], "allow");
  EXPECT_EQ(analyze("SELECT * FROM top", {{"user", "ann"}})["verdict"], "unknown");
  EXPECT_EQ(analyze("SELECT * FROM parquet.`s3://lake/other`")["verdict"], "unknown");
  EXPECT_EQ(analyze("SELECT hr.safe(1)")["verdict"], "unknown");
}

TEST_F(LiveCatalog, TakesMountsAndSettings) {
  open({{"answers", {"tables_near"}}, {"mounts", {{"/mnt/lake", "s3://lake"}}}});
  EXPECT_THAT(analyze("SELECT * FROM parquet.`dbfs:/mnt/lake/pay`")["reasons"].dump(), HasSubstr("files of hr.pay"));
  open({{"answers", {"tables_near"}}, {"settings", {{"fs.defaultFS", "s3a://lake"}}}});
  EXPECT_EQ(analyze("SELECT * FROM parquet.`/pay`")["verdict"], "deny");
}

TEST_F(LiveCatalog, InvalidatesForEveryStyle) {
  const auto verdicts = [this] {
    std::vector<std::string> all;
    for (const json& options : {json{{"style", "subquery"}}, json{{"style", "cte"}}, json{{"expand", false}}}) {
      all.push_back(analyze("SELECT * FROM mart.top", options)["verdict"]);
    }
    return all;
  };
  EXPECT_THAT(verdicts(), testing::Each("allow"));
  const json before = std::exchange(objects["mart.ids"], {{"view_text", "SELECT id FROM parquet.`s3://lake/pay`"}});
  EXPECT_THAT(verdicts(), testing::Each("allow"));
  EXPECT_EQ(call("invalidate", {{"name", "Mart.Ids"}}), "{\"views\":2}\n");
  EXPECT_THAT(verdicts(), testing::Each("deny"));
  objects["mart.ids"] = before;
  call("invalidate", {{"all", true}});
  EXPECT_THAT(verdicts(), testing::Each("allow"));
}

TEST_F(LiveCatalog, InvalidatesThroughAnAlias) {
  open({{"settings", {{"viewshed.catalog.aliases", "prod"}}}});
  EXPECT_EQ(analyze("SELECT * FROM prod.mart.top")["verdict"], "allow");
  objects.erase("mart.ids");
  call("invalidate", {{"name", "prod.mart.ids"}});
  EXPECT_EQ(analyze("SELECT * FROM prod.mart.top")["verdict"], "unknown");
}

TEST_F(LiveCatalog, AQueryCannotReadHowToConnect) {
  open({{"settings", {{"metastore.client.http.additional.headers", "pass=sesame"}, {"region", "north"}}}});
  EXPECT_EQ(analyze("SELECT '${hiveconf:region}'")["sql"], "SELECT 'north'");
  EXPECT_THAT(analyze("SELECT '${hiveconf:metastore.client.http.additional.headers}'").dump(),
              testing::Not(HasSubstr("sesame")));
}

TEST_F(LiveCatalog, NoFaultOfACallbackAllowsOrIsRemembered) {
  const auto saying = [](int status, const char* text) {
    return [=](viewshed_lookup* lookup) { viewshed_answer(lookup, status, text); };
  };
  const std::string nested = R"({"x":)" + std::string(100'000, '[') + std::string(100'000, ']') + "}";
  const std::vector<std::pair<std::function<void(viewshed_lookup*)>, std::string>> faults = {
      {[](viewshed_lookup*) {}, "it gave none"},
      {[](viewshed_lookup*) { throw std::runtime_error("thrown"); }, "thrown"},
      {[](viewshed_lookup* lookup) {
         viewshed_answer(lookup, VIEWSHED_LOOKUP_FAILED, "first");
         viewshed_answer(lookup, VIEWSHED_LOOKUP_NOT_FOUND, nullptr);
       },
       "it gave several"},
      {saying(VIEWSHED_LOOKUP_FAILED, "down \xff"), "down"},
      {saying(VIEWSHED_LOOKUP_FAILED, nullptr), "catalog"},
      {saying(VIEWSHED_OK, "{}"), "there is no status 0"},
      {saying(VIEWSHED_LOOKUP_FOUND, nullptr), "not a JSON object"},
      {saying(VIEWSHED_LOOKUP_FOUND, "[]"), "not a JSON object"},
      {saying(VIEWSHED_LOOKUP_FOUND, "{\"serde\": \"\xff\"}"), "not a JSON object"},
      {saying(VIEWSHED_LOOKUP_FOUND, R"({"viewtext": "SELECT 1", "tables": []})"), "unknown key"},
      {saying(VIEWSHED_LOOKUP_FOUND, R"({"view_dialect": "spark"})"), "is wrong"},
      {saying(VIEWSHED_LOOKUP_FOUND, R"({"columns": 1, "trusted": 1, "tables": 1, "verdict": 1})"), "must be"},
      {saying(VIEWSHED_LOOKUP_FOUND, nested.c_str()), "is wrong"}};
  const std::tuple<const char*, const char*, const char*> questions[] = {
      {"find", "SELECT 1 FROM mart.top", ""},
      {"find_function", "SELECT abs(hr.safe(1))", ""},
      {"tables_near", "SELECT 1 FROM parquet.`s3://lake/other`", ""},
      {"may_read", "SELECT 1 FROM mart.top", "ann"}};
  for (const auto& [question, query, user] : questions) {
    for (const auto& [each, reason] : faults) {
      SCOPED_TRACE(question + (": " + reason));
      call("invalidate", {{"all", true}});
      faulty = question;
      fault = each;
      const json answer = analyze(query, {{"user", user}});
      EXPECT_EQ(answer["verdict"], "unknown");
      EXPECT_THAT(answer["reasons"].dump(), HasSubstr(reason));
      faulty.clear();
      EXPECT_EQ(analyze(query, {{"user", user}})["verdict"], "allow");
    }
  }
}

TEST_F(LiveCatalog, AFailuresSecretIsMasked) {
  faulty = "find";
  fault = [](viewshed_lookup* lookup) {
    viewshed_answer(lookup, VIEWSHED_LOOKUP_FAILED, "no route to jdbc:mysql://db/meta?password=hunter2secret");
  };
  const std::string answer = analyze("SELECT * FROM hr.pay").dump();
  EXPECT_THAT(answer, HasSubstr("no route"));
  EXPECT_THAT(answer, testing::Not(HasSubstr("hunter2secret")));
}

TEST_F(LiveCatalog, RefusesWrongRequests) {
  EXPECT_THAT(call("audit", json::object(), VIEWSHED_FAILED), HasSubstr("only analyze and invalidate"));
  EXPECT_THAT(call("analyze", {{"query", "SELECT 1"}, {"model", "ranger"}}, VIEWSHED_FAILED), HasSubstr("model"));
  EXPECT_THAT(call("invalidate", json::object(), VIEWSHED_FAILED), HasSubstr(R"("name" or "all")"));
  EXPECT_THAT(open({{"answers", {"paths"}}}, VIEWSHED_FAILED), HasSubstr("no question paths"));
  EXPECT_EQ(handle, nullptr);
  EXPECT_THAT(open(json::object(), VIEWSHED_FAILED, nullptr), HasSubstr("a catalog or"));
  EXPECT_THAT(open({{"metastore", "hms"}}, VIEWSHED_FAILED), HasSubstr("a catalog or"));
  EXPECT_THAT(open({{"metastore", "hms"}}, VIEWSHED_FAILED, nullptr), HasSubstr("expected thrift://"));

  char* reply = nullptr;
  ASSERT_EQ(viewshed_load("{}", &handle, &reply), VIEWSHED_OK);
  viewshed_free(reply);
  EXPECT_THAT(call("invalidate", {{"all", true}}, VIEWSHED_FAILED), HasSubstr("never changes"));
}

}  // namespace
}  // namespace viewshed
