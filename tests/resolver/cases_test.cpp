#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <gtest/gtest.h>

#include <map>
#include <optional>

#include "resolver/expansion/expansion.h"
#include "resolver/expansion/path_fix.h"
#include "resolver/fixture.h"
#include "support/files.h"
#include "support/golden.h"

// A file of `cases/` has blocks that start with `=== DIALECT title`. One titled `setup` holds DDL for the whole file.
// Any other holds a query, or `view db.name`, and then the answers that it asks for: `--- lineage`, `--- subquery`,
// `--- cte`, `--- ansi`, `--- spark`, `--- trino` or `--- fixes`.
namespace viewshed::resolver {
namespace {

void append_list(std::string& out, std::string_view title, const std::vector<std::string>& items) {
  if (!items.empty()) absl::StrAppend(&out, title, absl::StrJoin(items, " "), "\n");
}

std::string describe(const std::vector<Problem>& problems) {
  std::string out;
  for (const Problem& problem : problems) absl::StrAppend(&out, to_string(problem.code), ": ", problem.message, "\n");
  return out;
}

std::string describe_lineage(const Summary& summary) {
  const Lineage lineage = trace(summary);
  std::string out;
  append_list(out, "writes: ", texts(summary.targets));
  append_list(out, "reads: ", texts(lineage.reads));
  append_list(out, "views: ", texts(lineage.views));
  append_list(out, "paths: ", uris(lineage));
  for (const CodeCall& call : summary.code) absl::StrAppend(&out, "runs: ", call.name, " ", call.implementation, "\n");
  for (const Lineage::Column& column : lineage.columns) {
    absl::StrAppend(&out, column.name, " ", column.type.str());
    if (!column.sources.empty()) absl::StrAppend(&out, " from ", absl::StrJoin(column.sources, " "));
    if (!column.influences.empty()) absl::StrAppend(&out, " by ", absl::StrJoin(column.influences, " "));
    out += "\n";
  }
  return out + describe(lineage.problems);
}

std::string describe_fixes(const ViewGraph& graph, const Summary& summary) {
  std::string out;
  for (const Input& input : summary.inputs) {
    if (!input.path) continue;
    for (const catalog::TableOverlap& overlap : input.path->tables.value()) {
      absl::StrAppend(&out, overlap.table->name.str(), " exposes ",
                      absl::StrJoin(exposed_columns(summary, input, *overlap.table), " "), "\n",
                      read_table_instead(graph, summary, input, overlap).value_or("(no fix)"), "\n");
    }
  }
  return out;
}

std::string answer(Fixture& fixture, std::string_view subject, Dialect dialect, std::string_view question) {
  const catalog::View* view = absl::ConsumePrefix(&subject, "view ") ? &fixture.view(subject) : nullptr;
  const Statement statement = Fixture::statement(std::string(subject), dialect);
  if (question == "fixes") return describe_fixes(fixture.graph(), fixture.graph().resolve(*view));
  if (question == "lineage") {
    return view != nullptr ? describe_lineage(fixture.graph().resolve(*view))
                           : describe_lineage(fixture.graph().resolve(statement));
  }
  const ExpansionStyle style = question == "cte" ? ExpansionStyle::kCte : ExpansionStyle::kSubquery;
  const auto expand_subject = [&](const auto& what) {
    const std::map<std::string_view, std::optional<Language>> languages = {
        {"ansi", Language::kAnsi}, {"spark", Language::kSpark}, {"trino", Language::kTrino}};
    return expand(fixture.graph(), what, style, languages.contains(question) ? languages.at(question) : std::nullopt);
  };
  const Expansion expansion = view != nullptr ? expand_subject(*view) : expand_subject(statement);
  return expansion.sql.empty() ? describe(expansion.problems) : expansion.sql + "\n";
}

class Cases : public testing::TestWithParam<std::string> {};

TEST_P(Cases, GiveTheirAnswers) {
  const std::string file = absl::StrCat("tests/resolver/cases/", GetParam(), ".txt");
  std::vector<sources::Source> setup;
  std::optional<Fixture> fixture;
  std::vector<std::string> blocks;
  const std::string text = "\n" + test::read_file(test::project_path(file));
  for (const std::string_view block : absl::StrSplit(text, "\n=== ", absl::SkipWhitespace())) {
    const std::vector<std::string_view> sections = absl::StrSplit(block, "\n--- ");
    const std::pair<std::string_view, std::string_view> head = absl::StrSplit(sections[0], absl::MaxSplits('\n', 1));
    const Dialect dialect = dialect_named(head.first.substr(0, head.first.find(' ')));
    const std::string_view sql = absl::StripAsciiWhitespace(head.second);
    std::string& out = blocks.emplace_back(absl::StrCat("=== ", head.first, "\n", sql, "\n"));
    if (head.first.ends_with(" setup")) setup.push_back({"setup.sql", std::string(sql), dialect});
    for (const std::string_view section : std::span(sections).subspan(1)) {
      if (!fixture) fixture.emplace(setup);
      const std::string_view question = section.substr(0, section.find('\n'));
      absl::StrAppend(&out, "--- ", question, "\n", answer(*fixture, sql, dialect, question));
    }
  }
  test::expect_golden(file, absl::StrJoin(blocks, "\n"));
}

INSTANTIATE_TEST_SUITE_P(Resolver, Cases,
                         testing::Values("relations", "columns", "statements", "engines", "expansion", "ansi",
                                         "translation", "fixes"),
                         [](const auto& file) { return file.param; });

}  // namespace
}  // namespace viewshed::resolver
