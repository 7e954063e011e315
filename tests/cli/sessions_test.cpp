#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <filesystem>

#include "cli/program.h"
#include "support/golden.h"

namespace viewshed::test {
namespace {

class Sessions : public Program, public testing::WithParamInterface<std::string> {};

// A heading is `$ COMMAND`, run among the case's files. `brief` stands for a run that shows only its headlines.
TEST_P(Sessions, GoAsWritten) {
  expect_cases(absl::StrCat("tests/cli/cases/", GetParam(), ".test"), [&](std::string_view heading, const auto& files) {
    const TempFolder session;
    for (const CaseFile& each : files) session.write(each.name, each.text + "\n");
    const Outcome outcome =
        shell(absl::StrCat("cd '", session.path(), "'; brief() { viewshed \"$@\" >.out; code=$?; ",
                           "grep -E '^[a-zA-Z0-9]|= note: (it was|this finding|the ignore|wider|the conf)' .out | grep "
                           "-vE '^([0-9]+ \\||Not checked)'; return $code; }; ",
                           heading.substr(2)));
    return absl::StrCat(absl::StrReplaceAll(outcome.err + outcome.out, {{"\r", ""}, {"\x1b", "ESC"}}), "exit ",
                        outcome.exit_code, "\n");
  });
}

std::vector<std::string> session_files() {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(project_path("tests/cli/cases"))) {
    names.push_back(file.path().stem().string());
  }
  std::ranges::sort(names);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Files, Sessions, testing::ValuesIn(session_files()),
                         [](const auto& file) { return absl::StrReplaceAll(file.param, {{"-", "_"}}); });

}  // namespace
}  // namespace viewshed::test
