#include <gmock/gmock.h>

#include <future>

#include "viewshed/viewshed.h"

namespace viewshed {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Warehouse small_warehouse() {
  const std::string script =
      "CREATE TABLE hr.pay (id INT) LOCATION 's3://lake/pay';"
      "CREATE VIEW mart.base AS SELECT id FROM hr.pay;"
      "CREATE VIEW mart.leak AS SELECT id FROM parquet.`s3a://key:madeup@lake/pay`;";
  return Warehouse::load({{.path = "warehouse.sql", .text = script}}).value.value();
}

TEST(Warehouse, ASourceThatCannotBeReadIsAnErrorNotAnException) {
  const Result<Warehouse> loaded = Warehouse::load({{.path = "/no/such/file.sql"}});
  EXPECT_FALSE(loaded.value);
  EXPECT_THAT(loaded.error, HasSubstr("/no/such/file.sql"));
}

TEST(Warehouse, ViewsAreInTheOrderOfTheirNames) {
  const std::vector<std::string> names = {
      "a.sixteen_letters_", "a.sixteen_letters_a", "a.sixteen_letters_b", "a.z", "a.`é`", "a_b.a",
      "b.eight_ch",         "b.eight_cha"};
  std::string script;
  for (const std::string& name : names) script.insert(0, "CREATE VIEW " + name + " AS SELECT 1;");
  std::vector<std::string> listed;
  for (const ViewName& view : Warehouse::load({{.path = "views.sql", .text = script}}).value.value().views()) {
    listed.push_back(view.database + "." + (view.name == "é" ? "`é`" : view.name));
  }
  EXPECT_EQ(listed, names);
}

TEST(Warehouse, ABadSubjectCostsOnlyItsOwnAnswer) {
  const std::vector<Subject> subjects = {
      ViewName{.database = "mart", .name = "gone"}, Query{.sql = "SELECT 1", .estate = "elsewhere"},
      Query{.sql = "SELECT id FROM mart.base"}, ViewName{.database = "MART", .name = "Base"}};
  const std::vector<Lineage> answers = small_warehouse().lineage(subjects);
  ASSERT_EQ(answers.size(), 4);
  EXPECT_FALSE(answers[0].complete);
  EXPECT_EQ(answers[0].errors.at(0).code, "unknown-table");
  EXPECT_THAT(answers[1].errors.at(0).message, HasSubstr("elsewhere"));
  EXPECT_THAT(answers[2].views, ElementsAre("mart.base"));
  EXPECT_THAT(answers[3].reads, ElementsAre("hr.pay"));
}

TEST(Warehouse, ResultsAreMaskedBeforeAnyWriterSeesThem) {
  const Warehouse warehouse = small_warehouse();
  const std::vector<Subject> leak = {warehouse.find_view("leak").value.value()};
  EXPECT_THAT(warehouse.audit().findings.at(0).uri, HasSubstr("<redacted>@lake/pay"));
  EXPECT_THAT(warehouse.lineage(leak).at(0).paths.at(0).uri, HasSubstr("<redacted>@lake/pay"));
  const Expansion expansion = warehouse.expand(leak).at(0);
  EXPECT_EQ(expansion.sql, "");
  EXPECT_THAT(expansion.errors.at(0).message, HasSubstr("holds a secret"));
}

TEST(Warehouse, ThreadsMayShareOne) {
  const Warehouse warehouse = small_warehouse();
  auto audit = std::async(std::launch::async, [&] { return warehouse.audit(); });
  const std::vector<Subject> query = {Query{.sql = "SELECT id FROM mart.base"}};
  EXPECT_THAT(warehouse.lineage(query).at(0).reads, ElementsAre("hr.pay"));
  EXPECT_EQ(audit.get().coverage.analyzed, 2);
}

}  // namespace
}  // namespace viewshed
