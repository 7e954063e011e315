#include <gmock/gmock.h>
#include <pthread.h>

#include <stdexcept>

#include "engine/fake_catalog.h"

namespace viewshed::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

class OverAHost : public testing::Test {
 protected:
  OverAHost() {
    host->set_table("hr.pay", {{"id", "int"}, {"salary", "decimal(10,2)"}}, "s3a://lake/hr/pay");
    host->set_table("ref.days", {{"day", "date"}}, "s3a://lake/ref/days");
    host->set_view("mart.base", "SELECT * FROM hr.pay");
    host->set_view("mart.top", "SELECT salary FROM base");
    host->set_view("mart.other", "SELECT day FROM ref.days");
    host->set_view("mart.leak", "SELECT salary FROM parquet.`s3://lake/hr/pay/x=1`");
    host->set_view("mart.over_leak", "SELECT * FROM leak");
  }

  Analysis ask(const std::string& sql, const std::string& user = {}) { return engine.analyze(asking(sql, user)); }

  void expect(const std::string& sql, Verdict verdict, const std::string& reason, const std::string& user = {}) {
    // The second time, whatever could be cached is.
    for (int time = 0; time < 2; ++time) {
      const Analysis analysis = ask(sql, user);
      EXPECT_EQ(to_string(analysis.verdict), to_string(verdict)) << sql;
      EXPECT_THAT(analysis.reasons.empty() ? "" : analysis.reasons[0], HasSubstr(reason)) << sql;
    }
  }

  std::shared_ptr<FakeCatalog> host = std::make_shared<FakeCatalog>();
  Engine engine{host};
};

TEST_F(OverAHost, OneCallGivesAllAndAsksOnlyForWhatItNeeds) {
  const Analysis analysis = engine.analyze({.database = "MART", .query = {.sql = "SELECT salary * 2 AS d FROM top"}});
  EXPECT_EQ(analysis.sql, "SELECT salary * 2 AS d FROM (SELECT salary FROM (SELECT * FROM hr.pay) base) top");
  ASSERT_EQ(analysis.columns.size(), 1U);
  EXPECT_EQ(analysis.columns[0].name + " " + analysis.columns[0].type, "d decimal(12,2)");
  EXPECT_THAT(analysis.reads, ElementsAre("hr.pay"));
  EXPECT_THAT(analysis.views, ElementsAre("mart.base", "mart.top"));
  EXPECT_EQ(analysis.verdict, Verdict::kAllow);
  EXPECT_THAT(host->take_asked(), ElementsAre("mart.top", "mart.base", "hr.pay"));
  EXPECT_EQ(ask("SELECT id FROM mart.base").sql, "SELECT id FROM (SELECT * FROM hr.pay) base");
  EXPECT_THAT(host->take_asked(), IsEmpty());
}

TEST_F(OverAHost, ABypassIsDeniedAtAnyDepthAndInTheQueryItself) {
  expect("SELECT * FROM mart.over_leak", Verdict::kDeny, "view mart.leak reads the files of hr.pay");
  expect("SELECT nosuch FROM mart.over_leak", Verdict::kDeny, "mart.leak");
  expect("SELECT 1 FROM mart.top WHERE 1 IN (SELECT id FROM orc.`s3n://lake/hr`)", Verdict::kDeny, "the query reads");
  expect("SELECT * FROM csv.`s3://lake/hr/payroll`", Verdict::kAllow, "");
  host->set_view("mart.broken", "SELECT nosuch FROM over_leak, gone");
  expect("SELECT * FROM mart.broken", Verdict::kDeny, "mart.leak");
  EXPECT_THAT(ask("SELECT * FROM mart.over_leak").findings.at(0).columns, ElementsAre("salary"));
}

TEST_F(OverAHost, MountsAndStrayPartitionsAreCompared) {
  host->set("hr.old", Lookup<CatalogObject>::found({.partition_columns = {{"y", "int"}},
                                                    .location = "/mnt/hr/old",
                                                    .partitions = {{{"2"}, "s3://attic/2"}, {{"1"}, "s3://attic/1"}}}));
  engine = Engine(host, {.mounts = {{{"/mnt/hr", "s3a://vault/hr"}}}});
  expect("SELECT * FROM parquet.`s3://vault/hr/old`", Verdict::kDeny, "files of hr.old");
  expect("SELECT * FROM parquet.`s3://attic/2`", Verdict::kDeny, "files of hr.old");
  expect("SELECT * FROM parquet.`s3://vault/hr/new`", Verdict::kDeny, "storage of the mount /mnt/hr");
}

TEST_F(OverAHost, NotFoundFailedAndUnknownDiffer) {
  host->set("hr.flaky", Lookup<CatalogObject>::failed("timed out"));
  host->set("hr.remote", Lookup<CatalogObject>::unknown());
  host->set_view("mart.flaky", "SELECT * FROM hr.flaky");
  EXPECT_EQ(ask("SELECT * FROM hr.gone").errors.at(0).code, "unknown-table");
  EXPECT_EQ(ask("SELECT * FROM mart.flaky").errors.at(0).code, "lookup-failed");
  EXPECT_EQ(ask("SELECT * FROM hr.flaky.history").errors.at(0).code, "lookup-failed");
  EXPECT_EQ(ask("INSERT INTO hr.flaky SELECT 1").errors.at(0).code, "lookup-failed");
  expect("SELECT * FROM hr.gone", Verdict::kUnknown, "hr.gone does not exist");
  expect("SELECT * FROM hr.remote", Verdict::kUnknown, "cannot tell");
  expect("SELECT * FROM mart.flaky", Verdict::kUnknown, "timed out");
  host->take_asked();
  host->set_table("hr.flaky", {{"id", "int"}});
  expect("SELECT * FROM mart.flaky", Verdict::kAllow, "");
  EXPECT_THAT(host->take_asked(), ElementsAre("hr.flaky"));
}

TEST_F(OverAHost, WhatCannotBeToldIsNeverAllowed) {
  host->set_view("mart.calls", "SELECT udf(id) AS x FROM hr.pay");
  expect("SELECT * FROM mart.calls", Verdict::kUnknown, "nothing defines the function udf");
  expect("SELECT mart.upper('a')", Verdict::kUnknown, "nothing defines the function mart.upper");
  engine.invalidate_all();
  host->udf = Lookup<CatalogFunction>::unknown();
  expect("SELECT * FROM mart.calls", Verdict::kUnknown, "");
  EXPECT_THAT(ask("SELECT * FROM mart.calls").errors.at(0).message, HasSubstr("cannot look up the function mart.udf"));
  host->udf = Lookup<CatalogFunction>::found({"com.example.Udf"});
  expect("SELECT * FROM mart.calls", Verdict::kUnknown, "cannot see what that code reads");

  host->about_paths = LookupStatus::kFailed;
  expect("SELECT * FROM mart.over_leak", Verdict::kUnknown, "cannot tell which table's files");
  host->about_paths = LookupStatus::kUnknown;
  expect("SELECT * FROM mart.over_leak", Verdict::kUnknown, "cannot tell which table's files");

  host->set_view("mart.ping", "SELECT * FROM pong");
  host->set_view("mart.pong", "SELECT * FROM ping");
  expect("SELECT * FROM mart.ping", Verdict::kUnknown, "cycle");
  expect("SELECT FROM (", Verdict::kUnknown, "");
  expect("DROP TABLE hr.pay", Verdict::kUnknown, "expected a query");
}

TEST_F(OverAHost, AWriteByPathIsAllowedOnlyAwayFromOtherTables) {
  for (const char* start : {"INSERT OVERWRITE DIRECTORY 's3://lake/hr'", "INSERT INTO delta.`s3://lake/hr/pay`"}) {
    expect(start + std::string(" SELECT 1"), Verdict::kUnknown, "to the location of hr.pay");
  }
  expect("INSERT OVERWRITE DIRECTORY 's3://lake/out' SELECT 1", Verdict::kAllow, "");
  expect("CREATE OR REPLACE TABLE hr.pay LOCATION 's3://lake/hr/pay' AS SELECT 1", Verdict::kAllow, "");
  host->about_paths = LookupStatus::kUnknown;
  expect("INSERT OVERWRITE DIRECTORY 's3://lake/new' SELECT 1", Verdict::kUnknown, "cannot tell which table's files");
}

TEST_F(OverAHost, AVariableWithNoValueMayStandForAnything) {
  engine = Engine(host, {.settings = {{"db", "hr"}}});
  expect("SELECT * FROM ${db}.pay -- ${other}", Verdict::kAllow, "");
  expect("SELECT '${day}' FROM ${other}.pay", Verdict::kUnknown, "${other} has no value");
  expect("SELECT * FROM ref.days WHERE day = '${day}'", Verdict::kUnknown, "${day} has no value");
  EXPECT_THAT(ask("SELECT * FROM ref.days WHERE day = '${day}'").reads, ElementsAre("ref.days"));
  EXPECT_EQ(ask("SELECT '${day}' FROM FROM").errors.at(0).code, "syntax-error");
  EXPECT_EQ(engine.analyze({.query = {.sql = "SELECT '${day}'", .dialect = Dialect::kTrino}}).verdict, Verdict::kAllow);
  const std::vector<Query> queries = {{.sql = "SELECT * FROM ${db}.pay"}};
  EXPECT_EQ(parse(queries).at(0).errors.at(0).code, "undefined-variable");
  EXPECT_EQ(parse(Source{.path = "a.sql", .text = queries[0].sql}).value->at(0).errors.at(0).code,
            "undefined-variable");
}

TEST_F(OverAHost, AQueryCannotFetchASettingsSecret) {
  engine = Engine(host, {.settings = {{"fs.s3a.secret.key", "madeup"}}});
  const Analysis analysis =
      engine.analyze({.query = {.sql = "SELECT '${fs.s3a.secret.key}'", .dialect = Dialect::kSpark}});
  EXPECT_EQ(analysis.sql, "");
  EXPECT_THAT(analysis.errors.at(0).message, HasSubstr("a variable holds a secret"));
  EXPECT_EQ(analysis.columns.at(0).name, "<redacted>");
}

TEST_F(OverAHost, TheHostDecidesAboutUsers) {
  expect("SELECT * FROM mart.top", Verdict::kAllow, "", "ann");
  expect("SELECT * FROM mart.top, hr.pay", Verdict::kDeny, "does not let ann read hr.pay", "ann");
  expect("SELECT * FROM mart.top", Verdict::kUnknown, "cannot tell whether bob may read", "bob");
  expect("INSERT INTO ref.days SELECT * FROM mart.other", Verdict::kUnknown, "who may write", "ann");
  expect("INSERT OVERWRITE DIRECTORY '/out' SELECT * FROM mart.other", Verdict::kUnknown, "who may write", "ann");
  expect("SELECT * FROM csv.`s3://elsewhere/x`", Verdict::kUnknown, "who may read files", "ann");
  EXPECT_EQ(engine.analyze({.role = "clerk", .query = {.sql = "SELECT * FROM hr.pay"}}).verdict, Verdict::kUnknown);
}

TEST_F(OverAHost, InvalidateDropsJustWhatDependsOnTheName) {
  const std::string both = "SELECT * FROM mart.top, mart.other";
  ask(both);
  host->take_asked();
  host->set_table("hr.pay", {{"salary", "double"}});
  EXPECT_EQ(ask(both).columns.at(0).type, "decimal(10,2)");
  EXPECT_EQ(engine.invalidate("hr.pa"), 0U);
  EXPECT_EQ(engine.invalidate("hive_metastore.`HR`.Pay"), 2U);
  EXPECT_EQ(ask(both).columns.at(0).type, "double");
  EXPECT_THAT(host->take_asked(), ElementsAre("hr.pay"));

  host->set_view("mart.top", "SELECT 1 AS one");
  EXPECT_EQ(engine.invalidate("mart.top"), 1U);
  EXPECT_THAT(ask(both).sql, HasSubstr("(SELECT 1 AS one) top"));
  EXPECT_EQ(engine.invalidate("ref"), 1U);
  EXPECT_EQ(engine.invalidate_all(), 2U);
}

TEST_F(OverAHost, InvalidateCoversNewTablesAndFunctions) {
  host->set_view("mart.files", "SELECT udf(1) AS x FROM csv.`s3://lake/new`");
  host->udf = Lookup<CatalogFunction>::found({.is_trusted = true});
  expect("SELECT * FROM hr.new", Verdict::kUnknown, "does not exist");
  expect("SELECT * FROM mart.files", Verdict::kAllow, "");
  host->udf = Lookup<CatalogFunction>::found({});
  engine.invalidate("mart.udf");
  expect("SELECT * FROM mart.files", Verdict::kUnknown, "calls mart.udf");
  host->set_table("hr.new", {{"id", "int"}}, "s3://lake/new");
  engine.invalidate("hr.new");
  expect("SELECT * FROM hr.new", Verdict::kAllow, "");
  expect("SELECT * FROM mart.files", Verdict::kDeny, "files of hr.new");
}

TEST_F(OverAHost, AnAnswerThatAnInvalidationOvertookIsNotCached) {
  host->after_find = [&](const std::string& name) {
    if (name != "mart.base") return;
    host->set_view("mart.base", "SELECT * FROM mart.leak");
    engine.invalidate(name);
  };
  EXPECT_EQ(ask("SELECT * FROM mart.top").verdict, Verdict::kAllow);
  EXPECT_EQ(ask("SELECT * FROM mart.top").verdict, Verdict::kDeny);
}

TEST_F(OverAHost, ACallThatMeetsTwoVersionsOfAViewStartsOver) {
  ask("SELECT * FROM mart.base");
  host->set_view("mart.second", "SELECT id FROM base");
  host->after_find = [&](const std::string& name) {
    if (name != "mart.second") return;
    host->set_table("hr.pay", {{"id", "bigint"}});
    engine.invalidate("hr.pay");
  };
  // mart.base is taken from the cache before mart.third's input is looked up.
  host->set_view("mart.third", "SELECT s.id FROM second s, hr.pay");
  const Analysis analysis = ask("SELECT b.id, t.id FROM mart.base b, mart.third t");
  EXPECT_THAT(analysis.errors, IsEmpty());
  EXPECT_EQ(analysis.columns.at(0).type + analysis.columns.at(1).type, "bigintbigint");
}

TEST_F(OverAHost, ASmallCacheChangesNoAnswer) {
  const std::string sql = ask("SELECT * FROM mart.top, mart.other").sql;
  for (std::size_t bytes = 0; bytes < 12'000; bytes += 500) {
    engine = Engine(host, {}, {.cache_bytes = bytes});
    for (int time = 0; time < 3; ++time) EXPECT_EQ(ask("SELECT * FROM mart.top, mart.other").sql, sql);
    if (bytes < 2000) {
      EXPECT_EQ(engine.invalidate_all(), 0U);
    }
  }
}

TEST_F(OverAHost, TheHostIsCalledOnItsOwnStackAndMayThrow) {
  pthread_attr_t attributes;
  pthread_getattr_np(pthread_self(), &attributes);
  void* bottom = nullptr;
  std::size_t bytes = 0;
  pthread_attr_getstack(&attributes, &bottom, &bytes);
  pthread_attr_destroy(&attributes);
  host->after_find = [&](const std::string& name) {
    EXPECT_LT(static_cast<std::size_t>(static_cast<char*>(__builtin_frame_address(0)) - static_cast<char*>(bottom)),
              bytes);
    if (name == "hr.pay") throw std::runtime_error("no route to s3a://key:madeup@lake");
    if (name == "ref.days") throw 7;
  };
  expect("SELECT * FROM mart.top", Verdict::kUnknown, "no route to s3a://<redacted>@lake");
  expect("SELECT * FROM mart.other", Verdict::kUnknown, "threw");
}

TEST_F(OverAHost, ASecretStaysOutOfColumnNamesAndHidesNoTable) {
  const Analysis own =
      engine.analyze({.query = {.sql = "SELECT aes_encrypt('a', 'x7Kp2Qr9z1x7Kp2Q')", .dialect = Dialect::kSpark}});
  EXPECT_THAT(own.columns.at(0).name, HasSubstr("<redacted>"));
  EXPECT_THAT(own.sql, HasSubstr("x7Kp2Qr9z1x7Kp2Q"));
  const Analysis named = ask("SELECT aes_encrypt('a', 'hr.pay') FROM hr.pay");
  EXPECT_THAT(named.reads, testing::ElementsAre("hr.pay"));
}

TEST_F(OverAHost, AViewsSecretIsNeitherShownNorReplaced) {
  host->set_view("mart.keyed", "SELECT * FROM csv.`s3a://key:madeup@elsewhere/x`");
  const Analysis analysis = ask("SELECT * FROM mart.keyed");
  EXPECT_EQ(analysis.sql, "");
  EXPECT_THAT(analysis.errors.at(0).message, HasSubstr("mart.keyed holds a secret"));
  std::ostringstream json;
  write_json(json, analysis);
  EXPECT_THAT(json.str(), AllOf(HasSubstr("secret-in-metadata"), Not(HasSubstr("madeup"))));
  EXPECT_THAT(host->take_asked(), UnorderedElementsAre("mart.keyed", "hr.pay", "ref.days"));
}

}  // namespace
}  // namespace viewshed::test
