// One engine serves all users, and what it caches must hold nothing of any of them.

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>

#include <atomic>
#include <thread>

#include "viewshed/engine.h"

namespace viewshed::test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr const char* kGuardedWarehouse = R"(
CREATE CATALOG main; CREATE SCHEMA main.hr;
GRANT USE CATALOG, USE SCHEMA, SELECT ON CATALOG main TO `account users`;
CREATE TABLE main.hr.pay (who STRING, ssn STRING);
ALTER TABLE main.hr.pay ALTER COLUMN ssn SET TAGS ('pii' = 'ssn');
CREATE FUNCTION main.hr.stars(v STRING) RETURN '***';
CREATE POLICY starred ON SCHEMA main.hr COLUMN MASK main.hr.stars TO temps FOR TABLES
  MATCH COLUMNS hasTag('pii') AS p ON COLUMN p;
CREATE VIEW main.hr.staff AS SELECT * FROM main.hr.pay;
CREATE VIEW main.hr.own AS SELECT * FROM main.hr.staff WHERE who = current_user();
)";

std::shared_ptr<const Warehouse> guarded_warehouse() {
  const std::vector<Source> sources = {{.path = "warehouse.sql", .text = kGuardedWarehouse, .dialect = Dialect::kSpark},
                                       {.path = "groups.csv", .text = "user,group\ndana@x,temps\nhana@x,hr\n"}};
  return std::make_shared<const Warehouse>(Warehouse::load(sources).value.value());
}

Question question_by(const std::string& user, const std::string& view) {
  return {.user = user, .query = {.sql = "SELECT ssn FROM main.hr." + view, .dialect = Dialect::kSpark}};
}

TEST(Policies, NoUsersResultReachesAnother) {
  const std::shared_ptr<const Warehouse> warehouse = guarded_warehouse();
  for (const ExpansionStyle style : {ExpansionStyle::kSubquery, ExpansionStyle::kCte}) {
    const EngineOptions options{.style = style, .check = CheckOptions{.model = Model::kDatabricks}};
    std::vector<std::pair<Question, std::string>> cases;
    for (const std::string user : {"", "dana@x", "hana@x", "new@x"}) {
      for (const std::string view : {"pay", "staff", "own"}) {
        const Analysis alone = Engine(warehouse, options).analyze(question_by(user, view));
        ASSERT_EQ(alone.verdict, Verdict::kAllow) << alone.reasons.at(0);
        EXPECT_EQ(absl::StrContains(alone.sql, "'***'"), user == "dana@x") << alone.sql;
        EXPECT_EQ(absl::StrContains(alone.sql, absl::StrCat("'", user, "'")), !user.empty() && view == "own")
            << alone.sql;
        cases.emplace_back(question_by(user, view), alone.sql);
      }
    }
    const Engine engine(warehouse, options);
    std::atomic<int> wrong = 0;
    const auto ask_in_steps_of = [&](std::size_t step) {
      for (std::size_t i = 0; i < 5 * cases.size(); ++i) {
        const auto& [question, sql] = cases[i * step % cases.size()];
        if (engine.analyze(question).sql != sql) ++wrong;
      }
    };
    {
      const std::jthread one(ask_in_steps_of, 1);
      const std::jthread two(ask_in_steps_of, 5);
      const std::jthread three(ask_in_steps_of, 11);
    }
    EXPECT_EQ(wrong, 0);
  }
}

TEST(Policies, AHostThatExpandsViewsItselfStillGetsTheObligations) {
  const Engine engine(guarded_warehouse(), {.style = std::nullopt, .check = CheckOptions{.model = Model::kDatabricks}});
  const Analysis analysis = engine.analyze(question_by("dana@x", "staff"));
  EXPECT_EQ(analysis.verdict, Verdict::kAllow);
  EXPECT_THAT(analysis.sql, IsEmpty());
  ASSERT_EQ(analysis.obligations.size(), 1);
  const auto& [kind, table, column, expression, policy] = analysis.obligations[0];
  EXPECT_EQ(kind, Obligation::Kind::kMask);
  EXPECT_EQ(absl::StrCat(table, " ", column, " ", expression, " ", policy), "main.hr.pay ssn '***' starred");
}

TEST(Policies, AUserWhoCannotBeCheckedGetsNoSql) {
  const Engine engine(guarded_warehouse(), {.check = CheckOptions{.model = Model::kDatabricks, .compute = "nosuch"}});
  const Analysis analysis = engine.analyze(question_by("dana@x", "staff"));
  EXPECT_EQ(analysis.verdict, Verdict::kUnknown);
  EXPECT_THAT(analysis.reasons.at(0), HasSubstr("nosuch"));
  EXPECT_THAT(analysis.sql, IsEmpty());
  EXPECT_THAT(analysis.errors, Not(IsEmpty()));
}

}  // namespace
}  // namespace viewshed::test
