// Each file in cases/ holds statements, one a line, each followed by `  => ` and its tree or error.
// A line `=== spark spans defer: title` sets the dialect and options of those below it.
// VIEWSHED_UPDATE=1 rewrites the results, for review in the diff.

#include "support/golden.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "parser/parser.h"
#include "parser/tree_text.h"
#include "support/files.h"

namespace viewshed::parser {
namespace {

constexpr std::string_view kResultMark = "  => ";

std::string outcome(std::string_view sql, std::string_view options) {
  Syntax syntax;
  for (const Dialect dialect : {Dialect::kSpark, Dialect::kTrino, Dialect::kDrill}) {
    if (absl::StrContains(options, to_string(dialect))) syntax.dialect = dialect;
  }
  syntax.ansi = syntax.double_quoted_identifiers = absl::StrContains(options, "ansi");
  const Place text = Place::whole("case", std::string(sql));
  const ViewBodies bodies = absl::StrContains(options, "defer") ? ViewBodies::kDefer : ViewBodies::kParse;
  const Parsed parsed = absl::StrContains(options, "body") ? parse_query_or_expression(text, syntax)
                                                           : parse_statement(text, syntax, bodies);
  if (!parsed.error) return tree_text(*parsed.statement, absl::StrContains(options, "spans") ? sql : "");
  const Place& at = parsed.error->place;
  return absl::StrCat(to_string(parsed.error->code), " at ", at.span.begin + 1, " «", at.text(),
                      "»: ", parsed.error->message);
}

class Golden : public testing::TestWithParam<std::string> {};

TEST_P(Golden, Matches) {
  const std::string file = "tests/parser/cases/" + GetParam() + ".txt";
  const std::string expected = test::read_file(test::project_path(file));
  ASSERT_FALSE(expected.empty());
  std::string actual;
  std::string_view options;
  for (const std::string_view line : absl::StrSplit(expected, '\n', absl::SkipEmpty())) {
    if (line.starts_with("===")) {
      options = line.substr(0, line.find(':'));
      absl::StrAppend(&actual, actual.empty() ? "" : "\n", line, "\n");
    } else if (!line.starts_with(kResultMark)) {
      absl::StrAppend(&actual, line, "\n", kResultMark, outcome(line, options), "\n");
    }
  }
  test::expect_golden(file, actual);
}

INSTANTIATE_TEST_SUITE_P(Parser, Golden,
                         testing::Values("expressions", "queries", "statements", "engines", "spans", "errors"),
                         [](const auto& file) { return file.param; });

}  // namespace
}  // namespace viewshed::parser
