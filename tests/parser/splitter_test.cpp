#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <gtest/gtest.h>

#include "parser/parser.h"

namespace viewshed::parser {
namespace {

/// The pieces, each with an error marked by the line and column of its opening quote.
std::vector<std::string> split(std::string text, Dialect dialect = Dialect::kHive) {
  const Place script = Place::whole("script", std::move(text));
  std::vector<std::string> pieces;
  StatementSplitter splitter(script);
  while (const auto piece = splitter.next({dialect})) {
    pieces.emplace_back(script.at(piece->span).text());
    if (!piece->error) continue;
    const LineColumn at = script.source->position(piece->error->place.span.begin);
    absl::StrAppend(&pieces.back(), " @", at.line, ":", at.column);
  }
  return pieces;
}

/// `¦` in `expected` divides pieces. A file with Windows line ends and a byte order mark must give the same.
void expect_pieces(std::string_view script, std::string_view expected, Dialect dialect = Dialect::kHive) {
  EXPECT_EQ(absl::StrJoin(split(std::string(script), dialect), "¦"), expected);
  const std::string saved = "\uFEFF\r\n" + absl::StrReplaceAll(script, {{"\n", "\r\n"}});
  EXPECT_EQ(split(saved, dialect).size(), split(std::string(script), dialect).size()) << script;
}

TEST(Splitter, CutsAtSemicolonsOutsideQuotesAndComments) {
  expect_pieces("", "");
  expect_pieces(";; -- a;\n/* b; */", "");
  expect_pieces("SELECT ';', `;`, '\\';' -- ;\n/* ; */ a;\nSELECT ${hivevar:x}",
                "SELECT ';', `;`, '\\';' -- ;\n/* ; */ a¦SELECT ${hivevar:x}");
  expect_pieces("SELECT '\\'; SELECT 2", "SELECT '\\'¦SELECT 2", Dialect::kTrino);
  expect_pieces("/* a /* b; */ c; */ SELECT $$;\nCREATE VIEW$$", "SELECT $$;\nCREATE VIEW$$", Dialect::kSpark);
}

TEST(Splitter, TakesSettingsAndCommandsAsRawText) {
  expect_pieces("SET a=it's;\nSET b=/x/*;\nSET c=';';\nSET d=e\\;f;\nUSE g",
                "SET a=it's¦SET b=/x/*¦SET c=';'¦SET d=e\\;f¦USE g");
  expect_pieces("ADD JAR /lib/*.jar;\ndfs -ls /*;\nUSE a", "ADD JAR /lib/*.jar¦dfs -ls /*¦USE a");
  expect_pieces("!connect a;b=c\nSELECT 1\n!quit\n", "!connect a;b=c¦SELECT 1¦!quit");
  expect_pieces("SELECT a AND\n!set", "SELECT a AND\n!set");
}

TEST(Splitter, EndsAStatementWithItsNotebookCell) {
  expect_pieces("SELECT 1\n\n-- COMMAND ----------\n\nSET a=b\n-- COMMAND ----------\nSELECT 2",
                "SELECT 1¦SET a=b¦SELECT 2");
}

TEST(Splitter, EndsAStatementAtALineThatHoldsOnlyGo) {
  expect_pieces("GO\nSELECT a, b FROM t\n go \nSET a=b\nGO\nSELECT 1;\nGO; -- next\nSELECT 2\nGO",
                "SELECT a, b FROM t¦SET a=b¦SELECT 1¦SELECT 2");
  for (const char* one : {"SELECT a,\ngo\nFROM t", "SELECT a\ngo\nFROM t", "SELECT * FROM\ngo", "SELECT 'a\nGO\nb'"}) {
    expect_pieces(one, one);
  }
}

TEST(Splitter, TakesAHashLineBetweenStatementsForAComment) {
  expect_pieces("#!/bin/hive -f\n# Ann's tables; do not edit\nUSE a;\n  # more\nUSE b", "USE a¦USE b");
}

TEST(Splitter, ReportsALineThatSparkTakesForPartOfAComment) {
  using Pieces = std::vector<std::string>;
  EXPECT_EQ(split("-- a\\\nUSE b", Dialect::kSpark), Pieces({"-- a @1:5", "USE b"}));
  EXPECT_EQ(split("SELECT 1 -- a\\\n, 2\n;USE b", Dialect::kSpark), Pieces({"SELECT 1 @1:14", "USE b"}));
  EXPECT_EQ(split("-- a\\\n-- b\\\n\nUSE c", Dialect::kSpark), Pieces({"USE c"}));
  EXPECT_EQ(split("-- a\\\nUSE b"), Pieces({"USE b"}));
}

TEST(Splitter, SuppliesAForgottenSemicolon) {
  expect_pieces(
      "USE a\nCREATE VIEW v AS SELECT (1\n  create or replace view w AS SELECT 2\nGRANT SELECT ON w TO u\nDROP TABLE "
      "t\nUSE b",
      "USE a¦CREATE VIEW v AS SELECT (1¦create or replace view w AS SELECT 2¦GRANT SELECT ON w TO u¦DROP TABLE t¦USE "
      "b");
  expect_pieces("SET a=b\nCREATE TABLE t (a INT);\nSHOW TABLES\nALTER VIEW v AS SELECT 1",
                "SET a=b¦CREATE TABLE t (a INT)¦SHOW TABLES¦ALTER VIEW v AS SELECT 1");
  expect_pieces("SET a=b\nUSE c;\nSET d=e\nGRANT r TO u;", "SET a=b¦USE c¦SET d=e¦GRANT r TO u");
}

TEST(Splitter, PassesOverNothingThatMattersInALongStatement) {
  const std::string query = "SELECT a - b / c, d\n  FROM t\r WHERE e->f AND\n al OR dr";
  for (const char* next : {"CREATE ROLE r", "Alter VIEW v AS SELECT 1", "drop TABLE t", "GRANT r TO u",
                           "REVOKE r FROM u", "DENY SELECT ON t TO u", "USE d", "!quit"}) {
    for (const char* gap : {"\n", "\r", "\n\n \t", " -- ;\n", "/*;*/\n", "\u00A0\n", " ;"}) {
      expect_pieces(absl::StrCat(query, gap, next), absl::StrCat(query, "¦", next));
    }
  }
  for (const char* ending : {"=r'\\'", "=$$;$$", ".`;`", "=\";\""}) {
    expect_pieces(absl::StrCat(query, ending, ";USE d"), absl::StrCat(query, ending, "¦USE d"), Dialect::kSpark);
  }
}

TEST(Splitter, KeepsLinesThatContinueAStatement) {
  for (const char* statement :
       {"EXPLAIN EXTENDED\nCREATE VIEW v AS SELECT 1", "SHOW\nCREATE TABLE t",
        "GRANT SELECT,\nCREATE TABLE ON SCHEMA s TO u", "GRANT\nUSE CATALOG ON CATALOG c TO u WITH\nGRANT OPTION",
        "ALTER TABLE t\nDROP PARTITION (a=1)", "ALTER TABLE t\nALTER COLUMN a TYPE INT",
        "SELECT a,\nuse b,\nc\ngrant\nFROM t", "SET hivevar:ddl=\nCREATE TABLE t"}) {
    expect_pieces(statement, statement);
  }
}

TEST(Splitter, ResumesAfterAnUnclosedQuoteOrComment) {
  expect_pieces("SELECT 'a FROM t;\n-- next\nCREATE VIEW v AS SELECT 1;",
                "SELECT 'a FROM t @1:8¦CREATE VIEW v AS SELECT 1");
  expect_pieces("SELECT `a; CREATE VIEW v AS SELECT 1", "SELECT `a @1:8¦CREATE VIEW v AS SELECT 1");
  expect_pieces("USE a;\n/* b\nCREATE VIEW v AS SELECT 1", "USE a¦/* b @2:1¦CREATE VIEW v AS SELECT 1");
  expect_pieces("SELECT \"a; b", "SELECT \"a; b @1:8");
}

TEST(Splitter, FindsAStrayQuoteThatALaterOneCloses) {
  expect_pieces("SELECT 'a;\nCREATE VIEW v AS SELECT 'b';\nCREATE VIEW w AS SELECT 'c;d';",
                "SELECT 'a @1:8¦CREATE VIEW v AS SELECT 'b'¦CREATE VIEW w AS SELECT 'c;d'");
  expect_pieces("COMMENT ON TABLE t IS 'a;\nCREATE VIEW v AS SELECT 1; -- it's\n;",
                "COMMENT ON TABLE t IS 'a @1:23¦CREATE VIEW v AS SELECT 1");
  expect_pieces("SELECT 1 /* a;\nCREATE VIEW v AS SELECT 2 /* b */;", "SELECT 1 /* a @1:10¦CREATE VIEW v AS SELECT 2");
}

TEST(Splitter, TrustsQuotesAndCommentsThatHoldStatementsOnPurpose) {
  expect_pieces("SELECT 'a;\nCREATE VIEW v';\nUSE b", "SELECT 'a;\nCREATE VIEW v'¦USE b");
  expect_pieces("/* USE a;\nCREATE VIEW v AS SELECT 1 FROM csv.`/x/*`;\n*/ USE b", "USE b");
}

TEST(Splitter, ReadsTheBackslashThatSparkPrintsUnescaped) {
  const std::string table = "CREATE TABLE t\nTBLPROPERTIES (\n  'a' = '\\',\n  'b' = '\\')\nLOCATION '/t'";
  expect_pieces(table + ";\nUSE d", table + "¦USE d", Dialect::kSpark);
  const Place text = Place::whole("sql", table);
  const Parsed parsed = parse_statement(text, {Dialect::kSpark});
  ASSERT_FALSE(parsed.error);
  EXPECT_EQ(std::get<ast::CreateTable>(parsed.statement->node).properties[1].value, "\\");
}

// Were each stray quote to cost a scan to the end of the script, this would take minutes.
TEST(Splitter, FindsEveryStatementAmongThousandsOfStrayQuotes) {
  constexpr std::size_t kCount = 30'000;
  for (const char* statement :
       {"CREATE VIEW v AS SELECT \\' a;\n", "CREATE VIEW v AS SELECT /* a;\n", "CREATE VIEW v AS SELECT f(' a;\n"}) {
    std::string script;
    for (std::size_t i = 0; i < kCount; ++i) script += statement;
    const auto pieces = split(script, Dialect::kSpark);
    EXPECT_EQ(pieces.size(), kCount) << statement;
    EXPECT_NE(pieces.back().find('@'), std::string::npos);
  }
}

}  // namespace
}  // namespace viewshed::parser
