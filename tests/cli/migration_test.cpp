#include <gmock/gmock.h>

#include <filesystem>

#include "cli/program.h"

namespace viewshed::test {
namespace {

class MigrationCommands : public Program {
 protected:
  MigrationCommands() {
    folder.write("tables.sql", "CREATE TABLE pay (id INT) USING delta LOCATION 's3://lake/pay';");
    folder.write("views.sql", "CREATE VIEW v AS SELECT id FROM delta.`s3://lake/pay`;");
    folder.write("broken.sql", "CREATE VIEW w AS SELECT id FROM gone;");
  }

  [[nodiscard]] bool exists(std::string_view name) const {
    return std::filesystem::exists(std::filesystem::path(folder.path()) / name);
  }
};

TEST_F(MigrationCommands, LintExitsAsTheAuditDoes) {
  EXPECT_EQ(viewshed("lint tables.sql --target unity-catalog").exit_code, 0);
  EXPECT_EQ(viewshed("lint tables.sql views.sql --target unity-catalog").exit_code, 1);
  EXPECT_EQ(viewshed("lint tables.sql broken.sql --target unity-catalog").exit_code, 3);
  for (const char* usage :
       {"lint tables.sql", "lint tables.sql --target hive", "lint tables.sql --target drill --include sales",
        "plan tables.sql --target drill", "plan tables.sql --target drill -o tables.sql",
        "plan tables.sql --target lake-formation --catalog main -o out"}) {
    EXPECT_EQ(viewshed(usage).exit_code, 2) << usage;
  }
}

TEST_F(MigrationCommands, LintHasTheAuditsFormatsAndBaseline) {
  const std::string lint = "lint tables.sql views.sql --target unity-catalog ";
  for (const std::string format : {"text", "json", "sarif", "html", "csv"}) {
    EXPECT_THAT(viewshed(lint + "--format " + format).out, testing::HasSubstr("uc-view-reads-path")) << format;
  }
  EXPECT_EQ(viewshed(lint + "--format json -o known.json").exit_code, 1);
  EXPECT_EQ(viewshed(lint + "--baseline known.json").exit_code, 0);
}

TEST_F(MigrationCommands, APlanReplacesAnEarlierOneAndNothingElse) {
  ASSERT_EQ(viewshed("plan tables.sql views.sql --target drill -o out/plan").exit_code, 0);
  EXPECT_TRUE(exists("out/plan/default/v.view.drill"));
  EXPECT_THAT(viewshed("lineage tables.sql out/plan --view dfs.default.v").out, testing::HasSubstr("default.pay"));

  folder.write("out/plan/notes.txt", "mine");
  ASSERT_EQ(shell("echo ../../tables.sql >> out/plan/.viewshed-plan").exit_code, 0);
  EXPECT_EQ(viewshed("plan tables.sql broken.sql --target unity-catalog -o out/plan").exit_code, 3);
  EXPECT_TRUE(exists("out/plan/wave-01-tables.sql"));
  EXPECT_FALSE(exists("out/plan/default"));
  EXPECT_TRUE(exists("out/plan/notes.txt"));
  EXPECT_TRUE(exists("tables.sql"));
}

TEST_F(MigrationCommands, APlanReplacesNoFileOfTheUsers) {
  folder.write("out/fixes.csv", "mine");
  const Outcome refused = viewshed("plan tables.sql --target drill -o out");
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_THAT(refused.err, testing::HasSubstr("out/fixes.csv is not of an earlier plan"));
  EXPECT_EQ(shell("ls -A out; cat out/fixes.csv").out, "fixes.csv\nmine");

  ASSERT_EQ(viewshed("plan tables.sql --target drill -o plan").exit_code, 0);
  ASSERT_EQ(shell(R"(sed -i 's/$/\r/' plan/.viewshed-plan)").exit_code, 0);
  EXPECT_EQ(viewshed("plan tables.sql --target drill -o plan").exit_code, 0);
}

TEST_F(MigrationCommands, LongNamesGetFilesOfTheirOwn) {
  const std::string end(150, 'x');
  folder.write("long.sql",
               "CREATE TABLE " + end + "a" + end + " (id INT); CREATE TABLE " + end + "b" + end + " (id INT);");
  ASSERT_EQ(viewshed("plan long.sql --set fs.defaultFS=s3a://lake --target direct-read -o plan").exit_code, 0);
  EXPECT_EQ(shell("ls plan/tables/default/*.json | wc -l").out, "2\n");
}

TEST_F(MigrationCommands, APlansSummaryNamesWhatWasNotRead) {
  folder.write("ddl/odd.sql", "CREATE VIEW odd AS SELECT a FROM WHERE;");
  folder.write("ddl/view.j2", "CREATE VIEW v AS SELECT 1;");
  const std::string summary = viewshed("plan ddl --target drill -o plan").out;
  EXPECT_THAT(summary, testing::HasSubstr("\n  default.odd: expected a table"));
  EXPECT_THAT(summary, testing::HasSubstr("view.j2:1:1: it holds DDL or a grant"));
}

}  // namespace
}  // namespace viewshed::test
