#include "sources/definitions.h"
#include "sources/engines.h"
#include "sources/loading.h"

namespace viewshed::sources {
namespace {

TEST(Definitions, AreFoundInAnyLanguage) {
  for (const char* text : {
           "create view v as select 1",
           "run(\"CREATE OR REPLACE VIEW \" + name + \" AS \" + body)",
           "sql = 'CREATE EXTERNAL TABLE IF NOT EXISTS %s (id INT)' % name",
           "\"-- load\\nCREATE TABLE t\\nUSING delta\\n\"",
           "stmt.execute(\"CREATE TABLE t \" +\n    \"(id bigint)\");",
           "CREATE VIEW {{ target.schema }}.v AS\n(SELECT 1)",
           "CREATE VIEW v (a, b) AS SELECT 1, 2",
           "CREATE TABLE t (\n  -- the key\n  id INT)",
           "create table b like a;",
           "CREATE TABLE c SHALLOW CLONE hr.pay",
           "CREATE DATABASE hr LOCATION 's3://lake/hr'",
           "CREATE FUNCTION f AS 'a.B'",
           "<query>ALTER TABLE t ADD IF NOT EXISTS PARTITION (d = 1) LOCATION '/x'</query>",
           "alter table t set location '/x'",
           "GRANT SELECT, MODIFY ON TABLE hr.pay TO `bob`",
           "GRANT SELECT (id) ON hr.pay TO ROLE r",
           "grant select on any file to users",
           "GRANT USE CATALOG ON CATALOG main TO `a b`",
           "REVOKE ALL PRIVILEGES ON SCHEMA hr FROM bob",
           "GRANT ROLE auditors TO USER amy",
           "GRANT {{ privilege }} ON {{ this }} TO bob",
           "CREATE OR REPLACE {kind} v AS SELECT 1",
           "CREATE ${external} TABLE t (id INT)",
           "CREATE\u00A0VIEW v AS SELECT 1",
       }) {
    EXPECT_TRUE(find_definition(text)) << text;
  }
}

TEST(Definitions, AreNotFoundInProse) {
  for (const char* text : {
           "Create a view with care.",
           "create:\n\techo x",
           "Use CREATE VIEW to define a view, and CREATE TABLE as needed.",
           "The \"CREATE TABLE\" statement (see below) is slow.",
           "Create table definitions (one for each file) first.",
           "create table output using the wizard",
           "CREATE VIEW <name> AS ...",
           "def create_table(name): recreate view x as select",
           "We grant read access on the bucket to everyone.",
           "Grant select on the tables to analysts.",
           "CREATE DATABASE airflow;",
           "Do not alter table names or add columns.",
       }) {
    EXPECT_FALSE(find_definition(text)) << text;
  }
}

Dialect dialect_shown(const std::string& text) {
  const Place script = Place::whole("a.sql", text);
  return own_engine_of({&script, 1}).dialect;
}

TEST(Engines, ADialectShowsOnlyInWhatHiveRefuses) {
  EXPECT_EQ(dialect_shown("CREATE TABLE t (a INT) USING Delta"), Dialect::kSpark);
  EXPECT_EQ(dialect_shown("SELECT * FROM parquet.`/a`"), Dialect::kSpark);
  EXPECT_EQ(dialect_shown("CREATE OR REFRESH STREAMING TABLE t AS SELECT 1"), Dialect::kSpark);
  EXPECT_EQ(dialect_shown(R"(CREATE VIEW "v" AS SELECT 1)"), Dialect::kTrino);
  EXPECT_EQ(dialect_shown("SELECT x FROM t CROSS JOIN UNNEST(a) AS u (x)"), Dialect::kTrino);
  for (const char* hive : {
           "SET spark.executor.memory=4g; SELECT 1 FROM a JOIN b USING (delta)",
           "-- USING delta\nSELECT 'using parquet', json.`a` FROM t json",
           R"(CREATE FUNCTION f AS "a.B"; SELECT "x" AS y FROM t WHERE a = "b")",
           "SELECT TRANSFORM (a) USING 'cat' FROM t",
       }) {
    EXPECT_EQ(dialect_shown(hive), Dialect::kHive) << hive;
  }
}

std::string_view other_engine(const std::string& text) { return other_engine_of_script(Place::whole("a.sql", text)); }

TEST(Engines, OnlyAWholeScriptOfAnotherEngineIsSkipped) {
  const std::string mysql = "CREATE TABLE m (id int(11) NOT NULL AUTO_INCREMENT) ENGINE=InnoDB;\n";
  EXPECT_EQ(other_engine(mysql), "MySQL");
  EXPECT_EQ(other_engine("SET client_encoding = 'UTF8';\nCREATE SEQUENCE s START WITH 1;\nCREATE TABLE t (a text[]);"),
            "PostgreSQL");
  EXPECT_EQ(other_engine("CREATE TABLE [dbo].[t] (a nvarchar(9));"), "SQL Server");
  EXPECT_EQ(other_engine(mysql + "CREATE VIEW v AS SELECT * FROM parquet.`s3://lake/pay`;"), "");
  EXPECT_EQ(other_engine(mysql + std::string(300'000, ' ') + "CREATE TABLE t (a INT) LOCATION '/t';"), "");
  EXPECT_EQ(other_engine(mysql + "CREATE VIEW a AS SELECT 1; CREATE VIEW b AS SELECT 1; CREATE VIEW c AS SELECT 1;"),
            "");
  EXPECT_EQ(other_engine("CREATE VIEW v AS SELECT nvarchar(a), diststyle FROM t;"), "");
}

}  // namespace
}  // namespace viewshed::sources
