#include "fuzz/laws.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <random>

#include "fuzz/scripted_metastore.h"
#include "support/files.h"
#include "viewshed/viewshed.h"

namespace viewshed::test {
namespace {

TEST(Laws, HoldForTheKeptInputs) {
  for (const Law& each : laws()) {
    for (const auto& file : std::filesystem::directory_iterator(project_path("tests/fuzz/inputs/") += each.name)) {
      EXPECT_EQ(each.breach(read_file(file.path())), "") << file.path();
    }
  }
}

TEST(Laws, TheScriptedMetastoreIsReadWhole) {
  const ScriptedMetastore server(read_file(project_path("tests/fuzz/inputs/metastore/warehouse")));
  const Result<Warehouse> read =
      Warehouse::load({{server.uri()}}, {.settings = {{"viewshed.metastore.connections", "1"}}});
  ASSERT_TRUE(read.value) << read.error;
  EXPECT_TRUE(read.value->errors().empty());
  const Audit audit = read.value->audit();
  EXPECT_EQ(audit.coverage.tables, 3);
  EXPECT_EQ(audit.coverage.analyzed, 2);
}

TEST(Scanner, AgreesWithTheLexerGrammarOnRandomText) {
  constexpr std::string_view kPieces[] = {
      "'",      "'", "\"", "`",  "\\", "/*", "*/", "/*+", "/", "*", "--", "-", "+", "\n",     "\r",
      " ",      " ", "1",  "23", ".",  "e",  "E",  "bd",  "L", "r", "a",  "_", "é", "\u00A0", "\u2003",
      "\u2019", "<", ">",  "=",  "!",  "|",  ":",  "$$",  "$", "{", "(",  ";", "#", "Select", "try_cast"};
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 2000 && !HasFailure(); ++round) {
    std::string text;
    for (auto count = random() % 10; count > 0; --count) text += kPieces[random() % std::size(kPieces)];
    EXPECT_EQ(law("lexer").breach(text), "") << text;
  }
}

TEST(Scanner, AgreesWithTheLexerGrammarOnRealStatements) {
  SKIP_WITHOUT_SHARED_DATA();
  const auto lines = test::read_lines(test::shared_path("corpus/parse-spark.jsonl"));
  for (std::size_t i = 0; i < lines.size() && !HasFailure(); i += 47) {
    const std::string sql = nlohmann::json::parse(lines[i])["sql"];
    EXPECT_EQ(law("lexer").breach(sql), "") << sql;
  }
}

}  // namespace
}  // namespace viewshed::test
