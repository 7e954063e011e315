#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "cli/program.h"

// What a release stored must open whole in every later one.
namespace viewshed::test {
namespace {

std::string stored(std::string_view name) { return project_path(absl::StrCat("tests/cli/released/", name)); }

class Released : public Program, public testing::WithParamInterface<std::string> {};

TEST_P(Released, ASnapshotGivesTheFindingsOfItsBaseline) {
  const std::string baseline = stored(GetParam() + "-baseline.json");
  const auto before = nlohmann::json::parse(read_file(baseline));
  const std::string snapshot = stored(GetParam() + ".jsonl");
  ASSERT_NE(viewshed(absl::StrCat("snapshot '", snapshot, "' -o again.jsonl")).exit_code, 2);
  for (const std::string& source : {snapshot, std::string("again.jsonl")}) {
    const auto now = nlohmann::json::parse(
        viewshed(absl::StrCat("audit '", source, "' --format json --baseline '", baseline, "'")).out);
    EXPECT_THAT(now["findings"], testing::IsEmpty());
    EXPECT_FALSE(now.contains("fixed")) << now["fixed"];
    EXPECT_EQ(now["hidden"]["baseline"], before["findings"].size());
    for (const char* key : {"tables", "views", "analyzed", "declined"}) {
      EXPECT_EQ(now["coverage"][key], before["coverage"][key]) << key;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Stored, Released, testing::Values("0.1.0/example", "0.1.0/company"));

using ReleasedConfiguration = Program;

TEST_F(ReleasedConfiguration, KeepsItsIgnoresAndSeverities) {
  const Outcome outcome = viewshed(absl::StrCat("audit --config '", stored("0.1.0/viewshed.toml"), "'"));
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.out, testing::HasSubstr("7 findings (3 high, 4 medium), 2 ignored."));
}

}  // namespace
}  // namespace viewshed::test
