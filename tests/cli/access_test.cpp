#include <absl/strings/str_split.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "cli/program.h"

namespace viewshed::test {
namespace {

class AccessCommands : public Program {
 protected:
  AccessCommands() {
    folder.write("a.sql",
                 "CREATE TABLE hr.pay (id INT, salary INT) STORED AS PARQUET LOCATION 's3://lake/pay';\n"
                 "CREATE VIEW hr.leak AS SELECT salary FROM parquet.`s3a://key:hunter2hunter2@lake/pay`;\n"
                 "GRANT SELECT ON hr.pay TO USER amy;\n"
                 "GRANT SELECT ON hr.leak TO USER `=ben`;\n");
  }
};

TEST_F(AccessCommands, ExitCodes) {
  const std::vector<std::pair<std::string, int>> cases = {
      {"check a.sql --model sql-standard --user amy --query 'SELECT * FROM hr.pay'", 0},
      {"check a.sql --model sql-standard --user ben --query 'SELECT * FROM hr.pay'", 1},
      {"check a.sql --model storage --user amy --query 'SELECT * FROM hr.pay'", 3},
      {"check a.sql --model ranger --user amy --query 'SELECT * FROM hr.pay'", 3},
      {"check a.sql --model lake-formation --user amy --query 'SELECT * FROM hr.pay'", 3},
      {"check a.sql --user amy --query 'SELECT 1'", 2},
      {"check a.sql --model hive --user amy --query 'SELECT 1'", 2},
      {"check a.sql --model ranger --user amy", 2},
      {"check a.sql --model databricks --compute none --user amy --query 'SELECT 1'", 2},
      {"who a.sql --table pay", 0},
      {"who a.sql --user amy", 0},
      {"who a.sql --model ranger --table hr.pay", 3},
      {"who a.sql --table hr.pai", 2},
      {"who a.sql", 2},
  };
  for (const auto& [arguments, code] : cases) EXPECT_EQ(viewshed(arguments).exit_code, code) << arguments;
}

TEST_F(AccessCommands, EachQuestionGetsOneLineAndABadOneCostsNoOther) {
  folder.write("q.jsonl",
               "\xEF\xBB\xBF{\"id\": 7, \"user\": \"amy\", \"query\": \"SELECT * FROM hr.pay\"}\r\n"
               "{\"query\": \"SELECT 1\"}\r\n\r\n"
               "{\"user\": \"zacharias\", \"database\": \"HR\", \"query\": \"SHOW TABLES\"}\r\n");
  const Outcome outcome = viewshed("check a.sql --model sql-standard --queries q.jsonl");
  const std::vector<std::string> lines = absl::StrSplit(outcome.out, '\n', absl::SkipEmpty());
  EXPECT_THAT(lines,
              testing::ElementsAre(
                  R"j({"id":7,"verdict":"allow","reasons":["SELECT on hr.pay is granted to amy (a.sql:3:1)"]})j",
                  R"({"verdict":"unknown","reasons":["q.jsonl:2: the line has no string under \"user\""]})",
                  R"({"verdict":"allow","reasons":["the statement needs no privilege"],"visible":["leak","pay"],)"
                  R"("warnings":["no source names zacharias, so this answer is for a user with no grants or groups )"
                  R"(of their own"]})"));
  EXPECT_EQ(outcome.exit_code, 3);
}

TEST_F(AccessCommands, ReadersComeAsJsonAndCsv) {
  const auto json = nlohmann::json::parse(viewshed("who a.sql --table hr.pay --format json").out);
  EXPECT_EQ(json["table"], "hr.pay");
  ASSERT_EQ(json["readers"].size(), 2);
  EXPECT_EQ(json["readers"][0], nlohmann::json::parse(R"({"principal": "=ben", "route": "uri", "via": ["hr.leak"],
      "columns": ["salary"], "table": "hr.pay", "verdict": "allow", "model": "sql-standard"})"));
  EXPECT_THAT(viewshed("who a.sql --table hr.pay --format csv").out, testing::HasSubstr("'=ben"));
}

TEST_F(AccessCommands, AReasonHoldsNoSecret) {
  const Outcome outcome = viewshed("check a.sql --model lake-formation --user amy --query 'SELECT * FROM hr.leak'");
  EXPECT_THAT(outcome.out, testing::HasSubstr("@lake/pay"));
  EXPECT_THAT(outcome.out, testing::Not(testing::HasSubstr("hunter2")));
}

}  // namespace
}  // namespace viewshed::test
