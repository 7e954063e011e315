#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include <map>
#include <nlohmann/json.hpp>
#include <random>

#include "cli/program.h"

// Whatever unknown thing is added to a clean warehouse, no command calls its answer complete.
namespace viewshed::test {
namespace {

using Files = std::map<std::string, std::string>;

/// A warehouse with no finding, in which `reader` may read `hr.pay`.
struct CleanWarehouse {
  std::string model;
  std::string reader;
  Files files;
  /// The export that holds the grants, the privilege in it, and a kind of object in it.
  std::string grants_file;
  std::string privilege;
  std::string kind;
};

constexpr std::string_view kCleanScript = R"(CREATE DATABASE hr LOCATION 's3://lake/hr';
CREATE TABLE hr.pay (id INT, wage INT) USING delta LOCATION 's3://lake/pay';
CREATE VIEW hr.ids AS SELECT id FROM hr.pay;
)";

std::vector<CleanWarehouse> clean_warehouses() {
  const auto with_script = [](Files files) {
    files["ddl.sql"] = kCleanScript;
    return files;
  };
  return {
      {"databricks", "ann@x.org",
       with_script({{"grants.csv",
                     "Principal,ActionType,ObjectType,ObjectKey\nann@x.org,USAGE,DATABASE,hr\n"
                     "ann@x.org,SELECT,TABLE,hr.pay\n"}}),
       "grants.csv", "SELECT", "TABLE"},
      {"sql-standard", "ann",
       with_script({{"grants.txt",
                     "database,table,partition,column,principal_name,principal_type,privilege\n"
                     "hr,pay,,,ann,USER,SELECT\n"}}),
       "grants.txt", "SELECT", "USER"},
      {"ranger", "ann",
       with_script({{"ranger.json", R"({"policies": [{"name": "pay", "service": "hive", "serviceType": "hive",
         "resources": {"database": {"values": ["hr"]}, "table": {"values": ["pay"]}, "column": {"values": ["*"]}},
         "policyItems": [{"users": ["ann"], "accesses": [{"type": "select", "isAllowed": true}]}]}]})"}}),
       "ranger.json", "select", "column"},
      {"lake-formation", "arn:aws:iam::1:role/ann",
       with_script({{"lake.json", R"({"PrincipalResourcePermissions": [{"Permissions": ["SELECT"],
         "Principal": {"DataLakePrincipalIdentifier": "arn:aws:iam::1:role/ann"},
         "Resource": {"Table": {"DatabaseName": "hr", "Name": "pay"}}}]})"}}),
       "lake.json", "SELECT", "Table"},
  };
}

/// Adds one unknown thing to a warehouse.
class Spoiler {
 public:
  Spoiler(CleanWarehouse& warehouse, unsigned seed) : warehouse_(warehouse), random_(seed) {}

  void add_statement() {
    append_to_script(pick({"WORD TABLE hr.pay;", "ALTER TABLE hr.pay WORD 's3://open';", "CREATE WORD hr.p ON hr.pay;",
                           "GRANT WORD ON TABLE hr.pay TO ann;", "GRANT SELECT ON WORD hr TO ann;",
                           "CREATE WORD VIEW hr.v AS SELECT 1;"}));
  }

  /// In a second export, so that the first still allows.
  void add_privilege() { add_copy_with(warehouse_.privilege); }
  void add_record_kind() { add_copy_with(warehouse_.kind); }

  void add_key() {
    std::string& text = warehouse_.files.at(warehouse_.grants_file);
    if (!warehouse_.grants_file.ends_with(".json")) {
      text = absl::StrReplaceAll(text, {{"\n", absl::StrCat(",", word(), "\n")}});
      return;
    }
    nlohmann::json root = nlohmann::json::parse(text);
    std::vector<nlohmann::json*> objects;
    for (std::vector<nlohmann::json*> waiting = {&root}; !waiting.empty();) {
      nlohmann::json* value = waiting.back();
      waiting.pop_back();
      if (value->is_object()) objects.push_back(value);
      if (!value->is_structured()) continue;
      for (nlohmann::json& child : *value) waiting.push_back(&child);
    }
    (*objects[random_() % objects.size()])[word()] = nlohmann::json::parse(pick({"1", "false", "{}", R"(["a"])"}));
    text = root.dump();
  }

  void add_document() {
    warehouse_.files["more.json"] = absl::StrCat(
        R"({"ResourceInfoList": [])",
        fill(pick({R"(} {"WORD": [{"a": 1}]})", R"(} {"Error": {"Code": "WORD"}})", R"(, "NextToken": "WORD"})",
                   R"(, "nextToken": "WORD"} {"DataLakeSettings": {}})", R"(, "has_more": true})"})));
  }

  void add_file_with_ddl() {
    const std::string statement =
        pick({"CREATE VIEW hr.WORD AS SELECT * FROM parquet.`s3://lake/pay`", "GRANT SELECT ON TABLE hr.pay TO WORD",
              "ALTER TABLE hr.pay SET LOCATION 's3://WORD'"});
    add_file(pick({"WORD.WORD", "WORD.java", "WORD.rb", "WORD.go", "WORD.conf", "WORD.sql.j2", "WORD.properties"}),
             absl::StrCat("run(\"", statement, "\")\n"));
  }

  void add_unreadable_file() {
    const Files files = {
        {"WORD.tf", "resource \"aws_glue_catalog_table\" \"WORD\" {\n  name = \"t\"\n}\n"},
        {"WORD.yaml", "Resources:\n  WORD:\n    Type: AWS::Glue::Table\n"},
        {"WORD.json", R"({"Resources": {"WORD": {"Type": "AWS::LakeFormation::PrincipalPermissions"}}})"},
        {"WORD-1.json", R"({"error_code": "PERMISSION_DENIED", "message": "WORD"})"},
        {"WORD-2.json", "\nAn error occurred (AccessDeniedException) when calling the GetTables operation: WORD\n"},
        {"WORD.sql.gz", "\x1F\x8B\x08WORD"}};
    const auto& [name, text] = *std::next(files.begin(), static_cast<std::ptrdiff_t>(random_() % files.size()));
    add_file(name, text);
  }

 private:
  std::string pick(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }

  /// No keyword, key or extension starts so.
  std::string word() {
    std::string letters = "zq";
    while (letters.size() < 7) letters += static_cast<char>('a' + (random_() % 26));
    return letters;
  }

  std::string fill(std::string_view pattern) { return absl::StrReplaceAll(pattern, {{"WORD", word()}}); }

  void append_to_script(std::string_view statement) { warehouse_.files.at("ddl.sql") += fill(statement); }

  void add_file(std::string_view name, std::string_view text) {
    const std::string folder = pick({"", "WORD/", "src/main/WORD/", "deploy/", "docs/", "tests/", "build/", ".ci/"});
    warehouse_.files[fill(absl::StrCat(folder, name))] = fill(text);
  }

  void add_copy_with(std::string_view known) {
    warehouse_.files["more-" + warehouse_.grants_file] =
        absl::StrReplaceAll(warehouse_.files.at(warehouse_.grants_file), {{known, word()}});
  }

  CleanWarehouse& warehouse_;
  std::mt19937 random_;
};

class GapsProperty : public Program {
 protected:
  /// Runs every command on the warehouse, and then on its snapshot.
  void expect_answers(const CleanWarehouse& warehouse, bool is_complete) {
    const std::string in = absl::StrCat("in", ++runs_);
    std::string contents;
    for (const auto& [name, text] : warehouse.files) {
      folder.write(absl::StrCat(in, "/", name), text);
      absl::StrAppend(&contents, "\n--- ", name, "\n", text);
    }
    SCOPED_TRACE(contents);
    const std::string check = absl::StrCat("check SOURCE --format jsonl --model ", warehouse.model, " --user ",
                                           warehouse.reader, " --query 'SELECT wage FROM hr.pay'");
    const std::string check_snapshot = absl::StrReplaceAll(check, {{"SOURCE", "SOURCE.jsonl"}});
    for (const std::string_view pattern : std::initializer_list<std::string_view>{
             "audit SOURCE", "who SOURCE --table hr.pay --format json", check,
             "lineage SOURCE --view hr.ids --format jsonl", "expand SOURCE --view hr.ids",
             "lint SOURCE --target unity-catalog --fail-on never",
             "plan SOURCE --target unity-catalog --catalog prod -o SOURCE.plan", "diff --old SOURCE --new SOURCE",
             "snapshot SOURCE -o SOURCE.jsonl", "audit SOURCE.jsonl", check_snapshot}) {
      const Outcome outcome = viewshed(absl::StrReplaceAll(pattern, {{"SOURCE", in}}) + " --dialect spark");
      SCOPED_TRACE(absl::StrCat(pattern, "\n", outcome.err, outcome.out));
      EXPECT_EQ(outcome.exit_code, is_complete ? 0 : 3);
      if (!outcome.out.starts_with('{')) continue;
      const nlohmann::json answer = nlohmann::json::parse(outcome.out);
      EXPECT_EQ(answer.value("complete", answer.value("verdict", "") == "allow"), is_complete);
    }
  }

  void expect_gaps(void (Spoiler::*spoil)()) {
    constexpr unsigned kSeedsPerModel = 2;
    // Fixed, unless --gtest_random_seed gives another.
    auto seed = static_cast<unsigned>(GTEST_FLAG_GET(random_seed));
    for (const CleanWarehouse& clean : clean_warehouses()) {
      for (unsigned i = 0; i < kSeedsPerModel; ++i) {
        CleanWarehouse warehouse = clean;
        Spoiler spoiler(warehouse, ++seed);
        (spoiler.*spoil)();
        expect_answers(warehouse, false);
      }
    }
  }

 private:
  int runs_ = 0;
};

TEST_F(GapsProperty, ACleanWarehouseIsComplete) {
  for (const CleanWarehouse& warehouse : clean_warehouses()) expect_answers(warehouse, true);
}

TEST_F(GapsProperty, AnUnknownStatement) { expect_gaps(&Spoiler::add_statement); }
TEST_F(GapsProperty, AnUnknownPrivilege) { expect_gaps(&Spoiler::add_privilege); }
TEST_F(GapsProperty, AnUnknownKindOfRecord) { expect_gaps(&Spoiler::add_record_kind); }
TEST_F(GapsProperty, AnUnknownKey) { expect_gaps(&Spoiler::add_key); }
TEST_F(GapsProperty, AnUnknownDocumentOrAMissingPage) { expect_gaps(&Spoiler::add_document); }
TEST_F(GapsProperty, AFileWithDdl) { expect_gaps(&Spoiler::add_file_with_ddl); }
TEST_F(GapsProperty, AFileThatCannotBeRead) { expect_gaps(&Spoiler::add_unreadable_file); }

}  // namespace
}  // namespace viewshed::test
