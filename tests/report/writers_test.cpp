#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "report/terminal.h"
#include "viewshed/write.h"

namespace viewshed {
namespace {

using testing::HasSubstr;

TEST(Terminal, EscapesWhatWouldMoveTheCursorOrReorderText) {
  EXPECT_EQ(report::one_line("a\x1b[2J\n\r\t\x7f\xc2\x9b\xe2\x80\xae é"),
            R"(a\u001b[2J\n\u000d\u0009\u007f\u009b\u202e é)");
  EXPECT_EQ(report::lines("a\r\n\n\tb\x1b", "> "), "a\n\n> \tb\\u001b");
}

TEST(Terminal, ReplacesEachInvalidByteAndKeepsItsNeighbours) {
  EXPECT_EQ(report::one_line("\xff-\xc3-\xed\xa0\x80-\xe2\x82"), "�-�-���-��");
}

TEST(Terminal, CountsCells) {
  EXPECT_EQ(report::width("aé"), 2);
  EXPECT_EQ(report::width("e\xcc\x81"), 1);
  EXPECT_EQ(report::width("給与"), 4);
}

TEST(Writers, JsonLeavesOutWhatDoesNotApplyAndSurvivesInvalidBytes) {
  std::ostringstream out;
  write_json(out, Audit{.findings = {{.rule = "r", .object = "a\xff", .message = "m", .fingerprint = "f"}}});
  EXPECT_EQ(nlohmann::json::parse(out.str()), nlohmann::json::parse(R"({"version": 1,
    "findings": [{"rule": "r", "severity": "low", "confidence": "high", "object": "a\ufffd", "message": "m",
                  "fingerprint": "f"}],
    "coverage": {"tables": 0, "views": 0, "analyzed": 0, "declined": [], "complete": true}})"));
}

TEST(Writers, CsvSeesAFormulaBehindAnyNumberOfBlanks) {
  std::ostringstream out;
  write_csv(out, Audit{.findings = {{.object = "a;" + std::string(20, ' ') + "=1"}}});
  EXPECT_THAT(out.str(), HasSubstr("\"a;' "));
}

TEST(Writers, SarifCountsTheNotificationsThatItLeavesOut) {
  std::ostringstream out;
  write_sarif(out, Audit{.coverage = {.unread = std::vector<Coverage::Unread>(1002, {"a.j2", "it holds DDL"})}}, {},
              "/");
  EXPECT_THAT(out.str(), HasSubstr("Not checked: a.j2: it holds DDL."));
  EXPECT_THAT(out.str(), HasSubstr("And 2 more"));
}

TEST(Writers, ALongChainShowsItsEnds) {
  std::ostringstream out;
  write_text(out, Audit{.findings = {{.chain = {"a", "b", "c", "d", "e", "f", "g", "h"}}}});
  EXPECT_THAT(out.str(), HasSubstr("= path: a -> b -> c -> (2 more) -> f -> g -> h\n"));
}

TEST(Writers, SqlIsExactExceptOnATerminal) {
  const auto sql = [](SqlLayout layout) {
    std::ostringstream out;
    write_sql(out, {.id = Id{"a\nb"}, .sql = "SELECT '\x1b' -- note"}, layout);
    return out.str();
  };
  EXPECT_EQ(sql({}), "SELECT '\x1b' -- note\n");
  EXPECT_EQ(sql({.for_terminal = true}), "SELECT '\\u001b' -- note\n");
  EXPECT_EQ(sql({.in_script = true}), "-- a\\nb\nSELECT '\x1b' -- note\n;\n");
}

}  // namespace
}  // namespace viewshed
