#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>

#include <map>
#include <sstream>

#include "analyzer/access/random_warehouse.h"
#include "viewshed/write.h"

namespace viewshed::test {
namespace {

using Status = AssertionResult::Status;

/// Whether the user gets the column `a` of the table, which no policy masks.
Verdict gets_column(const RandomWarehouse& random, const std::string& user, const naive::Relation& table) {
  const naive::Reading reading = random.reading_of(user);
  const bool is_under_mount = reading.model == Model::kDatabricks && table.database->catalog == nullptr;
  Verdict best = naive::Reading::of(is_under_mount && reading.in(reading.any_file));
  for (const naive::Relation& named : random.relations) {
    if (!naive::routes(named, table).empty()) best = std::max(best, reading.answers({"", {{&named, "a"}}}));
  }
  return best;
}

Status status_of(Verdict worst) {
  return worst == Verdict::kAllow ? Status::kBroken : (worst == Verdict::kDeny ? Status::kProved : Status::kUndecided);
}

Model model_of(const std::string& name) { return model_named(name).value_or(Model::kDatabricks); }

class RandomAssertions : public testing::TestWithParam<std::string> {};

TEST_P(RandomAssertions, AgreeWithTheNaiveModel) {
  std::map<Status, int> met;
  for (unsigned seed = 1; seed <= 20; ++seed) {
    const RandomWarehouse random(seed, model_of(GetParam()), GetParam() == "unity-catalog");
    Options options{.models = {model_of(GetParam())}};
    std::vector<Status> expected;
    for (const naive::Relation& table : random.relations) {
      if (table.files == nullptr) continue;
      std::map<std::string, Verdict> worst;
      Verdict of_others = gets_column(random, "a stranger", table);
      for (const std::string& user : random.users) {
        const Verdict verdict = gets_column(random, user, table);
        for (const std::string& name : random.reading_of(user).me)
          worst[name] = std::max(worst.try_emplace(name, Verdict::kDeny).first->second, verdict);
        if (user != random.users[0] && user != random.users[1]) of_others = std::max(of_others, verdict);
      }
      worst.erase("everyone");
      for (const auto& [name, verdict] : worst) {
        options.assertions.push_back({absl::StrCat(name, " ", table.str()), {name}, {}, {table.str() + ".a"}});
        expected.push_back(status_of(verdict));
      }
      options.assertions.push_back(
          {"others " + table.str(), {}, {random.users[0], random.users[1]}, {table.str() + ".a"}});
      expected.push_back(status_of(of_others));
    }
    const Audit audit = Warehouse::load(random.sources(), options).value->audit();
    ASSERT_EQ(audit.assertions.size(), expected.size());
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const std::string& name = audit.assertions[i].name;
      const auto doubt = std::ranges::find(audit.coverage.undecided, name, &Coverage::Declined::object);
      // The naive model takes an export with no USAGE at all at its word.
      if (expected[i] == Status::kProved && doubt != audit.coverage.undecided.end() &&
          doubt->reason.starts_with("the given grants include no USAGE"))
        continue;
      const auto breach = std::ranges::find(audit.findings, name, &Finding::object);
      ASSERT_EQ(to_string(audit.assertions[i].status), to_string(expected[i]))
          << "seed " << seed << ": " << name << ": " << (doubt != audit.coverage.undecided.end() ? doubt->reason : "")
          << (breach != audit.findings.end() ? testing::PrintToString(breach->chain) : "");
      ASSERT_EQ(std::ranges::count(audit.findings, name, &Finding::object), expected[i] == Status::kBroken ? 1 : 0);
      ++met[expected[i]];
    }
  }
  EXPECT_GT(met[Status::kProved], 50);
  EXPECT_GT(met[Status::kBroken], 50);
}

INSTANTIATE_TEST_SUITE_P(Access, RandomAssertions,
                         testing::Values("databricks", "unity-catalog", "sql-standard", "storage", "ranger",
                                         "lake-formation"));

/// Each finding that would fail a gate, and each person who gains by one, after the script.
Names faults_after(std::vector<Source> sources, const Options& options, const Remedy& remedy) {
  std::ostringstream script;
  write_sql(script, remedy);
  sources.push_back({"fix.sql", script.str(), sources[0].dialect});
  const Result<Warehouse> loaded = Warehouse::load(sources, options);
  EXPECT_THAT(loaded.value->errors(), testing::IsEmpty()) << script.str();
  const Audit audit = loaded.value->audit();
  Names faults;
  for (const std::string& view : audit.coverage.broken) faults.insert("broken " + view);
  for (const Finding& finding : audit.findings) {
    if (finding.severity == Severity::kLow) continue;
    const std::string name = absl::StrCat(finding.rule, " ", finding.cause, " ", finding.uri);
    faults.insert(name);
    for (const std::string& person : finding.exposed_to) faults.insert(absl::StrCat(name, " ", person));
  }
  return faults;
}

class RandomFixes : public testing::TestWithParam<std::string> {};

TEST_P(RandomFixes, LeaveNoAssertionBrokenAndNoStatementNeedless) {
  std::size_t statements = 0;
  std::size_t broken = 0;
  for (unsigned seed = 1; seed <= 8; ++seed) {
    SCOPED_TRACE(absl::StrCat("seed ", seed));
    const RandomWarehouse random(seed, model_of(GetParam()), GetParam() == "unity-catalog");
    Options options{.threads = 1, .models = {model_of(GetParam())}};
    for (std::size_t i = 0; i < 3; ++i) {
      const std::string who = i == 0 ? "g0" : random.users[(seed + i) % random.users.size()];
      options.assertions.push_back({absl::StrCat("a", i), {who}, {}, {random.relations[i * 2].str()}});
    }
    const Result<Warehouse> loaded = Warehouse::load(random.sources(), options);
    broken += std::ranges::count(loaded.value->audit().assertions, Status::kBroken, &AssertionResult::status);
    const Remedy remedy = loaded.value->fix();
    ASSERT_TRUE(remedy.minimal);
    std::ostringstream script;
    write_sql(script, remedy);
    SCOPED_TRACE(script.str());
    const Names left = faults_after(random.sources(), options, remedy);
    EXPECT_THAT(left, testing::Each(testing::Not(testing::ContainsRegex("^(assertion-)?broken"))));
    for (std::size_t i = 0; i < remedy.statements.size(); ++i) {
      Remedy fewer = remedy;
      fewer.statements.erase(fewer.statements.begin() + static_cast<std::ptrdiff_t>(i));
      EXPECT_FALSE(std::ranges::includes(left, faults_after(random.sources(), options, fewer)))
          << remedy.statements[i].sql;
      EXPECT_THAT(remedy.statements[i].closes, testing::Not(testing::IsEmpty()));
    }
    statements += remedy.statements.size();
  }
  EXPECT_GT(broken, 8);
  EXPECT_GT(statements, 30);
}

INSTANTIATE_TEST_SUITE_P(Access, RandomFixes, testing::Values("databricks", "unity-catalog", "sql-standard"));

}  // namespace
}  // namespace viewshed::test
