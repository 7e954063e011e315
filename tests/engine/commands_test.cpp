// Statements that read no rows, and those that say where a table lies.

#include <gmock/gmock.h>

#include "engine/fake_catalog.h"

namespace viewshed::test {
namespace {

class Commands : public testing::Test {
 protected:
  Commands() {
    host->set_table("hr.pay", {{"id", "int"}}, "s3a://lake/hr/pay");
    host->set_table("hr.copy", {{"id", "int"}}, "s3a://lake/hr/pay");
    host->set_table("ref.days", {{"day", "date"}}, "s3a://lake/ref/days");
  }

  Analysis ask(const std::string& sql, const std::string& user = {}) {
    return engine.analyze({.user = user, .query = {.sql = sql, .dialect = Dialect::kSpark}});
  }

  void expect(Verdict verdict, std::initializer_list<const char*> statements) {
    for (const char* sql : statements) {
      const Analysis analysis = ask(sql);
      EXPECT_EQ(to_string(analysis.verdict), to_string(verdict)) << sql;
      EXPECT_EQ(analysis.reasons.empty(), verdict == Verdict::kAllow) << sql;
      EXPECT_TRUE(verdict != Verdict::kAllow || (analysis.complete && analysis.errors.empty())) << sql;
    }
  }

  std::shared_ptr<FakeCatalog> host = std::make_shared<FakeCatalog>();
  Engine engine{host};
};

TEST_F(Commands, ThoseThatReadNoRowsAreAllowed) {
  expect(Verdict::kAllow,
         {"SHOW TABLES", "show tables from hr like 'p*'", "USE hr", "SET a=b", "SET", "RESET a", "DESCRIBE hr.pay",
          "DESC EXTENDED `hr`.`pay` PARTITION (day = '2020/01');", "SET spark.sql.shuffle.partitions = 8",
          "SHOW CREATE TABLE hr.pay", "REFRESH TABLE hr.pay", "ANALYZE TABLE hr.pay COMPUTE STATISTICS",
          "COMMENT ON TABLE hr.pay IS 'a/b'", "SET TIME ZONE 'Europe/Oslo'", "COMMIT"});
}

TEST_F(Commands, ThoseThatMayNameFilesOrMoveThemStayUnknown) {
  expect(Verdict::kUnknown,
         {"DESCRIBE delta.`s3://lake/hr/pay`", "DESCRIBE parquet.`pay`", "DESCRIBE HISTORY 's3://lake/hr/pay'",
          "DESCRIBE QUERY SELECT 1", "DESCRIBE FROM read_files('s3://lake/hr/pay')", "DESCRIBE IDENTIFIER('a' || 'b')",
          "SHOW STATS FOR (SELECT * FROM hr.pay)", "REFRESH 's3://lake/hr/pay'", "SET fs.defaultFS=s3://lake",
          "SET spark.hadoop.fs.s3a.endpoint=x", "SET hive.security.authorization.enabled=false", "USE ${db}",
          "CACHE SELECT * FROM hr.pay", "VACUUM hr.pay", "DROP TABLE hr.pay", "GRANT SELECT ON hr.pay TO eve",
          "SHOW TABLES; SELECT 1"});
}

TEST_F(Commands, ATableOverAnothersFilesIsDenied) {
  expect(Verdict::kDeny,
         {"CREATE TABLE mine USING parquet LOCATION 's3://lake/ref/days'",
          "CREATE EXTERNAL TABLE mine (a INT) LOCATION 's3://lake/ref'",
          "CREATE TABLE mine LIKE hr.pay LOCATION 's3://lake/ref/days/'",
          "CREATE TABLE mine LOCATION 's3://lake/ref/days/x' AS SELECT 1",
          "CREATE TABLE mine USING csv OPTIONS (path 's3://lake/ref/days') AS SELECT 1",
          "CREATE TABLE mine USING iceberg TBLPROPERTIES ('metadata_location'='s3://lake/ref/days/m')",
          "ALTER TABLE hr.pay SET LOCATION 's3://lake/ref/days'", "ALTER TABLE hr.pay SET LOCATION 's3://lake'",
          "ALTER TABLE hr.pay ADD PARTITION (a = 1) LOCATION 's3://lake/ref/days'"});

  const Analysis analysis = ask("CREATE TABLE mine USING parquet LOCATION 's3://key:hunter2hunter2@lake/ref/days'");
  EXPECT_THAT(analysis.reasons, testing::ElementsAre("table default.mine lies over the files of ref.days"));
  ASSERT_EQ(analysis.findings.size(), 1);
  EXPECT_EQ(analysis.findings[0].rule, "tables-share-files");
  EXPECT_EQ(analysis.findings[0].target, "ref.days");
  EXPECT_EQ(analysis.findings[0].uri, "s3://<redacted>@lake/ref/days");
}

TEST_F(Commands, ATableIsAllowedOnlyWhereAllItsFilesAreKnownToBeItsOwn) {
  expect(Verdict::kAllow, {"CREATE TABLE mine (a DECIMAL(9, 2)) USING parquet LOCATION 's3://lake/ref/days2'",
                           "CREATE TABLE mine (a INT)", "CREATE TABLE IF NOT EXISTS hr.pay LOCATION 's3://lake/hr/pay'",
                           "ALTER TABLE hr.pay ADD PARTITION (a = 1) LOCATION 's3://lake/hr/pay/a=1'"});
  expect(Verdict::kUnknown,
         {"CREATE TABLE mine USING parquet LOCATION 'days'", "CREATE TABLE mine USING csv LOCATION 's3://lake/*/days'",
          "CREATE TABLE mine USING jdbc OPTIONS (dbtable 'pay')", "CREATE TABLE mine SHALLOW CLONE hr.pay",
          R"(CREATE TABLE mine USING csv OPTIONS (paths '["s3://lake/ref/days"]'))",
          "CREATE TABLE mine USING csv LOCATION '${root}/days'"});
  host->about_paths = LookupStatus::kUnknown;
  expect(Verdict::kUnknown, {"CREATE TABLE mine USING parquet LOCATION 's3://lake/new'"});
}

TEST_F(Commands, NoneIsAllowedForAUserWhomNobodyChecked) {
  EXPECT_EQ(ask("DESCRIBE hr.pay", "eve").verdict, Verdict::kUnknown);
  EXPECT_EQ(ask("CREATE TABLE mine (a INT)", "eve").verdict, Verdict::kUnknown);
  EXPECT_EQ(ask("CREATE TABLE mine LOCATION 's3://lake/ref/days'", "eve").verdict, Verdict::kDeny);
}

}  // namespace
}  // namespace viewshed::test
