#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <gmock/gmock.h>

#include "base/limits.h"
#include "base/parallel.h"
#include "resolver/expansion/expansion.h"
#include "resolver/fixture.h"

namespace viewshed::resolver {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// `v0` reads the table, and each further view has `body` with the view before it in the place of `%1$s`.
std::string stack_of(int views, const absl::FormatSpec<std::string>& body) {
  std::string ddl = "CREATE TABLE t (a INT); CREATE VIEW v0 AS SELECT a FROM t;";
  for (int i = 1; i < views; ++i) {
    absl::StrAppend(&ddl, "CREATE VIEW v", i, " AS ", absl::StrFormat(body, absl::StrCat("v", i - 1)), ";\n");
  }
  return ddl;
}

TEST(ViewGraph, AChainOfTenThousandViews) {
  Fixture fixture(stack_of(10'000, "SELECT a FROM %1$s WHERE a > 0"), Dialect::kSpark);
  const catalog::View& top = fixture.view("default.v9999");
  const Lineage lineage = trace(fixture.graph().resolve(top));
  EXPECT_EQ(lineage.views.size(), 9999U);
  EXPECT_THAT(lineage.columns.at(0).sources, ElementsAre("default.t.a"));
  EXPECT_THAT(expand(fixture.graph(), top, ExpansionStyle::kSubquery).problems.at(0).message, HasSubstr("--style cte"));
  EXPECT_THAT(expand(fixture.graph(), top, ExpansionStyle::kCte).sql, HasSubstr("FROM default__v9998"));
}

TEST(ViewGraph, ViewsThatEachReadTheLastTwice) {
  Fixture fixture(stack_of(60, "SELECT x.a + y.a AS a FROM %1$s x, %1$s y"), Dialect::kHive);
  const catalog::View& top = fixture.view("default.v59");
  EXPECT_THAT(trace(fixture.graph().resolve(top)).columns.at(0).sources, ElementsAre("default.t.a"));
  const Expansion refused = expand(fixture.graph(), top, ExpansionStyle::kSubquery);
  EXPECT_EQ(refused.problems.at(0).code, ProblemCode::kLimitExceeded);
  EXPECT_THAT(refused.problems.at(0).message, HasSubstr("--style cte"));
  EXPECT_THAT(expand(fixture.graph(), top, ExpansionStyle::kCte).sql.size(),
              testing::AllOf(testing::Gt(60U), testing::Lt(6000U)));
}

TEST(ViewGraph, ColumnsThatDoubleStopAtTheLimit) {
  Fixture fixture(stack_of(40, "SELECT * FROM %1$s x, %1$s y"), Dialect::kSpark);
  fixture.graph().resolve(fixture.view("default.v39"));
  static_assert(limits::kMaxColumns >= 1U << 16U && limits::kMaxColumns < 1U << 17U);
  EXPECT_EQ(fixture.graph().summary(fixture.view("default.v16")).status, Summary::Status::kAnalyzed);
  EXPECT_EQ(fixture.graph().summary(fixture.view("default.v17")).problems.at(0).code, ProblemCode::kLimitExceeded);
}

TEST(ViewGraph, WhatAStatementUsesTwiceAtEachLevelIsResolvedOnce) {
  std::string unpivots = "SELECT v0 FROM (SELECT a AS v0 FROM t)";
  std::string values = "SELECT v0 FROM (SELECT a AS v0 FROM t) x";
  std::string windows = "SELECT a FROM t";
  std::string keys = "SELECT a FROM t";
  for (int i = 0; i < 60; ++i) {
    absl::StrAppend(&unpivots, " UNPIVOT (v0 FOR k", i, " IN (v0 AS x, v0 AS y))");
    absl::StrAppendFormat(&values, ", LATERAL VALUES (v%1$d + v%1$d) t%1$d (v%2$d)", i, i + 1);
    windows = absl::StrCat("SELECT rank() OVER w + rank() OVER w FROM t WINDOW w AS (ORDER BY (", windows, "))");
    keys = absl::StrCat("FROM t |> AGGREGATE GROUP BY (", keys, ") AS k");
  }
  Fixture fixture("CREATE TABLE t (a INT)", Dialect::kSpark);
  run_on_deep_stack([&] {
    for (const std::string& sql : {unpivots, values, windows, keys}) {
      const Lineage lineage = trace(fixture.graph().resolve(Fixture::statement(sql, Dialect::kSpark)));
      EXPECT_TRUE(lineage.complete) << sql;
      EXPECT_THAT(lineage.columns.at(0).sources, ElementsAre("default.t.a")) << sql;
    }
  });
}

TEST(ViewGraph, NestingUpToTheLimitResolves) {
  Fixture fixture("CREATE TABLE t (a INT)", Dialect::kSpark);
  std::string sql = "SELECT a FROM t";
  for (int i = 0; i < limits::kMaxNesting; ++i) sql = absl::StrCat("SELECT a FROM (", sql, ") s");
  run_on_deep_stack([&] {
    EXPECT_THAT(trace(fixture.graph().resolve(Fixture::statement(sql, Dialect::kSpark))).columns.at(0).sources,
                ElementsAre("default.t.a"));
  });
}

TEST(ViewGraph, CyclesAreReportedAndStillShowTheirReads) {
  Fixture fixture(R"(
    CREATE TABLE t (a INT);
    CREATE VIEW above AS SELECT a FROM ping;
    CREATE VIEW ping AS SELECT a FROM pong;
    CREATE VIEW pong AS SELECT a FROM ping UNION ALL SELECT a FROM t;
    CREATE VIEW own AS SELECT * FROM own;
    CREATE VIEW shadow AS WITH shadow AS (SELECT a FROM t) SELECT * FROM shadow;)",
                  Dialect::kSpark);
  const Summary& above = fixture.graph().resolve(fixture.view("default.above"));
  EXPECT_EQ(above.status, Summary::Status::kAnalyzed);
  EXPECT_FALSE(above.complete);
  EXPECT_THAT(texts(trace(above).reads), ElementsAre("default.t"));
  EXPECT_THAT(trace(above).columns.at(0).sources, ElementsAre("default.t.a"));
  EXPECT_THAT(fixture.graph().summary(fixture.view("default.pong")).problems.at(0).message,
              HasSubstr("default.ping, default.pong"));
  EXPECT_EQ(fixture.graph().resolve(fixture.view("default.own")).problems.at(0).code, ProblemCode::kCycle);
  EXPECT_TRUE(fixture.graph().resolve(fixture.view("default.shadow")).complete);
}

TEST(ViewGraph, ThreadsAndBatchesChangeNothing) {
  std::string ddl = "CREATE TABLE t (a INT, b INT);";
  for (int i = 0; i < 5000; ++i) {
    const std::string from = i < 50 ? "t" : absl::StrCat("v", (i * 7919) % (i / 2));
    absl::StrAppend(&ddl, "CREATE VIEW v", i, i % 2 == 0 ? " AS SELECT a, b FROM " : " AS SELECT b AS a, a AS b FROM ",
                    from, ";");
  }
  const auto describe = [&](unsigned threads, bool all_at_once) {
    Fixture fixture({{"setup.sql", ddl, Dialect::kSpark}}, threads);
    if (all_at_once) fixture.graph().add(fixture.estate().views());
    for (const catalog::View* view : fixture.estate().views()) fixture.graph().resolve(*view);
    std::string text;
    for (const catalog::View* view : fixture.estate().views()) {
      const Summary& summary = fixture.graph().summary(*view);
      absl::StrAppend(&text, trace(summary).columns.at(0).sources.at(0));
      for (const Summary* reader : fixture.graph().readers(summary))
        absl::StrAppend(&text, " ", reader->view->name.name);
    }
    return text;
  };
  EXPECT_TRUE(describe(4, true) == describe(1, false));
}

}  // namespace
}  // namespace viewshed::resolver
