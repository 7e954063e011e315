#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "base/limits.h"
#include "base/syntax.h"
#include "sources/loading.h"
#include "support/golden.h"

namespace viewshed::sources {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string line_and_column(const Place& place) {
  const LineColumn at = place.source->position(place.span.begin);
  return absl::StrCat(at.line, ":", at.column);
}

/// Each table, view and grant with its place, and then the errors.
std::string embedded_objects(const Loaded& loaded) {
  if (!loaded.failure().empty()) return loaded.failure().substr(0, loaded.failure().find('.')) + "\n";
  std::string text;
  for (const catalog::Table* table : loaded.estate().tables()) {
    absl::StrAppend(&text, line_and_column(table->place), " table ", table->name.str(), " at ", table->location.uri,
                    "\n");
  }
  for (const catalog::View* view : loaded.estate().views()) {
    const auto words = absl::StrSplit(view->body.text(), absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty());
    absl::StrAppend(&text, line_and_column(view->place), " ", to_string(view->syntax.dialect), " view ",
                    view->name.str(), ": ", absl::StrJoin(words, " "), "\n");
  }
  for (const catalog::Grant& grant : loaded.facts().grants) {
    absl::StrAppend(&text, "grant on ", grant.on.object.str(), " to ", grant.principal.name, "\n");
  }
  for (const std::string& error : loaded.errors()) absl::StrAppend(&text, "error ", error, "\n");
  return text.empty() ? "nothing\n" : text;
}

/// The heading is `objects`, and then any settings as `key=value`. Each file is also read with other line breaks.
void expect_embedded_cases(std::string_view name) {
  const auto answer = [](std::string_view heading, const std::vector<test::CaseFile>& files) {
    LoadOptions options;
    for (const std::string_view word : absl::StrSplit(heading, ' ')) {
      if (word != "objects") options.settings.push_back(absl::StrSplit(word, '='));
    }
    const test::CaseFile& file = files.back();
    const auto read = [&](const std::string& text) { return embedded_objects(Loaded({{file.name, text}}, options)); };
    std::string objects = read(file.text);
    EXPECT_EQ(read("\xEF\xBB\xBF" + absl::StrReplaceAll(file.text, {{"\n", "\r\n"}})), objects);
    EXPECT_EQ(read(absl::StrReplaceAll(file.text, {{"\n", "\r"}})), objects);
    return objects;
  };
  test::expect_cases(absl::StrCat("tests/sources/embedded_cases/", name, ".test"), answer);
}

std::string repeated(std::string_view text, int times) {
  return absl::StrJoin(std::vector(static_cast<std::size_t>(times), text), "");
}

TEST(ShellScripts, GiveSqlToClients) { expect_embedded_cases("shell_clients"); }
TEST(ShellScripts, BuildSqlFromVariables) { expect_embedded_cases("shell_values"); }
TEST(ShellScripts, HideNothing) { expect_embedded_cases("shell_gaps"); }
TEST(YamlStrings, HoldStatements) { expect_embedded_cases("yaml"); }

TEST(ShellScripts, NestingBeyondTheLimitIsAGap) {
  const auto nested = [](int depth) {
    return Loaded("a.sh", repeated("( ", depth) + "hive -e 'CREATE VIEW v AS SELECT 1'" + repeated(" )", depth));
  };
  EXPECT_EQ(nested(limits::kMaxNesting - 1).facts().views.size(), 1);
  EXPECT_THAT(nested(limits::kMaxNesting).errors(), ElementsAre(HasSubstr("nested more than 1000 deep")));
}

TEST(ShellScripts, TextThatKeepsDoublingIsAGap) {
  const Loaded loaded("a.sh", "a=x\n" + repeated("a=$a$a\n", 40) + "hive -e 'CREATE VIEW v AS SELECT 1'");
  EXPECT_THAT(loaded.errors(), ElementsAre(HasSubstr("more than 64 MiB")));
}

TEST(ShellScripts, LoopsThatMultiplyAreAGap) {
  const Loaded loaded(
      "a.sh", repeated("while a; do ", 40) + "b" + repeated("; done", 40) + "\nhive -e 'CREATE VIEW v AS SELECT 1'");
  EXPECT_THAT(loaded.errors(), ElementsAre(HasSubstr("more than 64 MiB")));
}

}  // namespace
}  // namespace viewshed::sources
