#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <filesystem>

#include "sources/code/code_limits.h"
#include "sources/kinds.h"
#include "sources/loading.h"
#include "support/golden.h"

namespace viewshed::sources {
namespace {
namespace notebooks {

std::string position_of(const Place& place) {
  const LineColumn at = place.source->position(place.span.begin);
  return absl::StrCat(at.line, ":", at.column);
}

std::string describe(const Script& script) {
  std::string text = absl::StrCat(script.dialect == Dialect::kSpark ? "spark" : "hive",
                                  script.is_databricks ? " on databricks" : "", "\n");
  const std::vector<Place> pieces = script.pieces.value_or(std::vector<Place>());
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    Place piece = pieces[i];
    const std::string_view sql = absl::StripLeadingAsciiWhitespace(piece.text());
    if (sql.empty()) continue;
    piece.span.begin = piece.span.end - static_cast<std::uint32_t>(sql.size());
    absl::StrAppend(&text, position_of(piece),
                    std::ranges::binary_search(script.conditional_pieces, i) ? " maybe " : " ",
                    absl::StrJoin(absl::StrSplit(sql, absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty()), " "), "\n");
  }
  for (const CodeRelation& relation : script.code_relations) {
    absl::StrAppend(&text, position_of(relation.place), relation.temporary ? " temporary " : " table ", relation.name,
                    relation.format.empty() ? "" : " using ", relation.format, relation.location.empty() ? "" : " at ",
                    relation.location, "\n");
  }
  return text;
}

/// What the last file states. It may run the others. Its label holds settings: `a=b,c=d`.
std::string reading_of(const std::vector<test::CaseFile>& files) {
  const test::CaseFile& last = files.back();
  InputFile file{.text = Place::whole(last.name, last.text),
                 .extension = absl::AsciiStrToLower(std::filesystem::path(last.name).extension().string())};
  for (const std::string_view setting : absl::StrSplit(last.label, ',', absl::SkipEmpty())) {
    file.settings.emplace_back(std::pair<std::string, std::string>(absl::StrSplit(setting, '=')));
  }
  file.open_source = [&files](const std::string& path) -> std::optional<Place> {
    const auto found = std::ranges::find(files, path, &test::CaseFile::name);
    return found == files.end() ? std::nullopt : std::optional(Place::whole(path, found->text));
  };
  Reading reading;
  if (!read_any_kind(file, false, reading)) return "no kind\n";
  std::string text = reading.report.files_skipped.empty() ? "" : "skipped\n";
  for (const Script& script : reading.scripts) text += describe(script);
  for (const catalog::Mount& mount : reading.facts.mounts) {
    absl::StrAppend(&text, position_of(mount.place), " mount ", mount.mount_point, " of ", mount.source, "\n");
  }
  for (const catalog::PathUse& use : reading.facts.path_uses) {
    absl::StrAppend(&text, position_of(use.place), use.writes ? " writes " : " reads ", use.uri,
                    use.format.empty() ? "" : " as ", use.format, "\n");
  }
  for (const Problem& gap : reading.report.errors)
    absl::StrAppend(&text, position_of(gap.place), " gap: ", gap.message, "\n");
  for (const Problem& warning : reading.report.warnings) {
    absl::StrAppend(&text, position_of(warning.place), " warning: ", warning.message, "\n");
  }
  return text;
}

std::string job(std::string code) { return reading_of({{"job.py", "", std::move(code)}}); }

std::string repeated(std::string_view text, std::size_t count) {
  return absl::StrJoin(std::vector<std::string_view>(count, text), "");
}

/// Each case must give the same with Windows' line ends.
void expect_cases(std::string_view name) {
  const auto answer = [](std::string_view /*heading*/, const std::vector<test::CaseFile>& files) {
    std::vector<test::CaseFile> from_windows = files;
    for (test::CaseFile& file : from_windows) absl::StrReplaceAll({{"\n", "\r\n"}}, &file.text);
    std::string text = reading_of(files);
    EXPECT_EQ(reading_of(from_windows), text);
    return text;
  };
  test::expect_cases(absl::StrCat("tests/sources/notebook_cases/", name, ".test"), answer);
}

TEST(Notebooks, AreReadInEveryExport) { expect_cases("exports"); }
TEST(Notebooks, GiveTheStringsThatSparkIsGiven) { expect_cases("strings"); }
TEST(Notebooks, GiveMountsPathsAndTables) { expect_cases("calls"); }
TEST(Notebooks, NameWhatTheyHideAndNothingElse) { expect_cases("gaps"); }

TEST(Notebooks, AnErrorInAStringHasItsPlaceInTheFile) {
  const Loaded loaded("job.py",
                      "db = 'a_long_database_name'\n"
                      "spark.sql(f'CREATE TABLE {db}.t '\n"
                      "          '(id INT)\\nUSING delta '\n"
                      "          'LOCATION 42')\n");
  EXPECT_THAT(loaded.errors(), testing::ElementsAre(testing::StartsWith("4:21 ")));
}

TEST(Notebooks, ADatabricksNotebookIsSparkWhateverTheDialect) {
  const Loaded loaded({Source{"a.sql", "-- Databricks notebook source\nCREATE TABLE t (id INT)", Dialect::kHive}});
  EXPECT_EQ(loaded.facts().tables.at({"default", "t"}).storage.format, "delta");
  EXPECT_THAT(loaded.warehouse().report().assumptions, testing::ElementsAre(testing::HasSubstr("Databricks")));
}

TEST(Notebooks, NestingHasALimit) {
  const auto nested = [](std::size_t depth) {
    return job(absl::StrCat(repeated("(", depth), "spark.sql('USE a')", repeated(")", depth)));
  };
  EXPECT_THAT(nested(limits::kMaxCodeNesting - 5), testing::HasSubstr("USE a"));
  EXPECT_THAT(nested(100'000), testing::HasSubstr("gap: the code is nested more than"));
}

TEST(Notebooks, CodeThatDoublesItsWorkEndsAndLosesNothingInSilence) {
  std::string calls = "def f0(q): spark.sql(q)\n";
  for (int i = 1; i < 40; ++i) absl::StrAppend(&calls, "def f", i, "(q):\n  f", i - 1, "(q)\n  f", i - 1, "(q)\n");
  const std::string view = "f0('CREATE VIEW v AS SELECT 1')\n";
  EXPECT_THAT(job(absl::StrCat(calls, "f39('')\n", view)), testing::HasSubstr("gap: "));
  EXPECT_THAT(job(absl::StrCat("q = 'CREATE VIEW v AS SELECT 1'\n", repeated("q = q + q\n", 40), "spark.sql(q)")),
              testing::HasSubstr("gap: "));
}

}  // namespace notebooks
}  // namespace
}  // namespace viewshed::sources
