#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include <array>
#include <nlohmann/json.hpp>
#include <random>

#include "cli/program.h"
#include "support/golden.h"

namespace viewshed::test {
namespace {

class Review : public Program {
 protected:
  /// `count` views that each read a table of their own by path, and one more for the first table.
  void write_bypasses(int count) {
    std::string tables;
    std::string views = "CREATE VIEW again AS SELECT a FROM parquet.`s3://lake/t0`;\n";
    for (int i = 0; i < count; ++i) {
      absl::StrAppend(&tables, "CREATE TABLE t", i, " (a INT) LOCATION 's3://lake/t", i, "';\n");
      absl::StrAppend(&views, "CREATE VIEW v", i, std::string(100, 'x'), " AS SELECT a FROM parquet.`s3://lake/t", i,
                      "`;\n");
    }
    folder.write("tables.sql", tables);
    folder.write("views.sql", views);
  }
};

TEST_F(Review, ALongReportIsGroupedByCauseAndLosesNoCount) {
  write_bypasses(100);
  const std::string grouped = viewshed("audit tables.sql views.sql").out;
  EXPECT_THAT(grouped, testing::HasSubstr("= like it: default.v0x"));
  EXPECT_THAT(grouped, testing::HasSubstr("high[uri-bypasses-table-acl]: and 70 more causes\n"));
  EXPECT_THAT(grouped, testing::HasSubstr("101 findings (101 high)"));
  EXPECT_EQ(shell("viewshed audit tables.sql views.sql --verbose | grep -c '= confidence'").out, "101\n");
}

TEST_F(Review, TheMarkdownOfALargeDiffFitsAComment) {
  write_bypasses(1000);
  const std::string comment = viewshed("diff --old tables.sql --new tables.sql views.sql --format markdown").out;
  EXPECT_THAT(comment, testing::HasSubstr("1001 new findings"));
  EXPECT_THAT(comment, testing::ContainsRegex("And 9[0-9][0-9] more"));
  EXPECT_LT(comment.size(), 65'536);
}

std::string random_change(std::mt19937& chance) {
  const auto any = [&chance](std::string_view stem, unsigned count) { return absl::StrCat(stem, chance() % count); };
  const auto source = [&] {
    const std::array choices = {any("d.t", 8), any("d.v", 6), any("parquet.`s3://lake/t", 9) + "`"};
    return choices.at(chance() % choices.size());
  };
  const auto object = [&] { return chance() % 2 == 0 ? any("TABLE d.t", 8) : any("VIEW d.v", 6); };
  switch (chance() % 10) {
    case 0: return any("DROP VIEW IF EXISTS d.v", 6);
    case 1: return any("ALTER TABLE d.t", 8) + any(" SET LOCATION 's3://lake/t", 9) + "'";
    case 2: return "REVOKE SELECT ON " + object() + any(" FROM g", 4);
    case 3: return "DENY SELECT ON " + object() + any(" TO g", 4);
    case 4: return any("INSERT INTO d.t", 8) + " SELECT a, b FROM " + source();
    case 5:
    case 6: return "GRANT SELECT ON " + object() + any(" TO g", 4);
    default: {
      std::string view = any("CREATE OR REPLACE VIEW d.v", 6);
      for (const std::string_view before : {" AS SELECT x.a, y.b FROM ", " x JOIN "})
        absl::StrAppend(&view, before, source());
      return view + " y";
    }
  }
}

// Another mount, which nothing lies on, makes `diff` compare every table.
TEST_F(Review, ADiffThatSkipsUntouchedTablesMissesNothing) {
  std::mt19937 chance(1);  // NOLINT(bugprone-random-generator-seed)
  folder.write("groups.csv", "user,group\nu0,g0\nu1,g1\nu2,g2\nu3,g3\nu0,g1\n");
  folder.write("old.csv", "mountPoint,source\n/mnt/a,s3://unused/a\n");
  folder.write("new.csv", "mountPoint,source\n/mnt/a,s3://unused/b\n");
  int effects = 0;
  for (int round = 0; round < 40; ++round) {
    std::string base = "SET user.name=etl; GRANT USAGE ON CATALOG TO users; CREATE SCHEMA d;\n";
    for (int i = 0; i < 8; ++i) {
      absl::StrAppend(&base, "CREATE TABLE d.t", i, " (a INT, b INT) USING parquet LOCATION 's3://lake/t", i, "';\n");
      if (i < 6) absl::StrAppend(&base, "CREATE VIEW d.v", i, " AS SELECT * FROM d.t", i, ";\n");
    }
    for (int i = 0; i < 20; ++i) absl::StrAppend(&base, random_change(chance), ";\n");
    const std::string change = random_change(chance);
    folder.write("old.sql", base);
    folder.write("new.sql", base + change);
    const auto access_with = [&](std::string_view mounts) {
      const auto diff = nlohmann::json::parse(
          viewshed(absl::StrCat(
                       "diff --dialect spark --format json --old old.sql groups.csv old.csv --new new.sql groups.csv ",
                       mounts))
              .out);
      return std::pair(diff.at("gains"), diff.at("losses"));
    };
    const auto access = access_with("old.csv");
    ASSERT_EQ(access, access_with("new.csv")) << base << change;
    effects += access.first.empty() && access.second.empty() ? 0 : 1;
  }
  EXPECT_GT(effects, 10);
}

TEST_F(Review, ColourIsForATerminalOnly) {
  write_bypasses(1);
  const auto has_colour = [&](std::string_view environment, std::string_view flags, bool on_terminal) {
    const std::string_view runner = on_terminal ? "python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])'" : "";
    const Outcome outcome = shell(absl::StrCat("env -u NO_COLOR TERM=xterm ", environment, " ", runner,
                                               " viewshed audit tables.sql views.sql ", flags));
    EXPECT_THAT(outcome.out, testing::HasSubstr("uri-bypasses-table-acl"));
    return outcome.out.find('\x1b') != std::string::npos;
  };
  EXPECT_TRUE(has_colour("", "", true));
  EXPECT_FALSE(has_colour("", "", false));
  EXPECT_FALSE(has_colour("NO_COLOR=1", "", true));
  EXPECT_FALSE(has_colour("TERM=dumb", "", true));
  EXPECT_FALSE(has_colour("", "--color never", true));
  EXPECT_TRUE(has_colour("NO_COLOR=1", "--color always", false));
}

TEST_F(Review, BashCompletesCommandsFlagsChoicesAndRules) {
  folder.write("complete.sh", R"(source <(viewshed completions bash)
    COMP_WORDS=(viewshed "$@") COMP_CWORD=$#; _viewshed; echo "${COMPREPLY[*]}")");
  EXPECT_EQ(shell("bash complete.sh au").out, "audit\n");
  EXPECT_EQ(shell("bash complete.sh audit --base").out, "--baseline\n");
  EXPECT_EQ(shell("bash complete.sh diff --format ''").out, "text json markdown\n");
  EXPECT_EQ(shell("bash complete.sh rules uri-bypasses-t").out, "uri-bypasses-table-acl\n");
}

}  // namespace
}  // namespace viewshed::test
