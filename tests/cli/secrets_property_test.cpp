#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <random>
#include <set>

#include "cli/program.h"

namespace viewshed::test {
namespace {

/// Text for a file. `@S` stands for the secret, and `@N` for a number that makes names unique.
struct Planting {
  std::string_view file;
  std::string_view text;
  /// What a secret can hold there, besides letters and digits.
  std::string_view symbols = "/+=!<(";
};

/// Places that show a value to be secret.
constexpr auto kDeclarations = std::to_array<Planting>({
    {"a.sql", "SET hivevar:api_password=@S; CREATE VIEW d@N AS SELECT md5('${api_password}') FROM hr.pay;"},
    {"a.sql", "SET fs.s3a.bucket.b@N.secret.key = @S;"},
    {"a.sql", "SET hivevar:k=@S;\nCREATE TABLE d@N (a INT) USING jdbc OPTIONS (password '${k}');"},
    {"a.sql", "CREATE TABLE d@N (a INT) USING jdbc OPTIONS (url 'jdbc:sqlserver://h;password=@S;ssl=true');"},
    {"a.sql", "CREATE TABLE d@N (a INT) USING jdbc OPTIONS (user 'etl' password '@S');"},
    {"a.sql", "CREATE TABLE d@N (a INT) USING csv OPTIONS (token\n'@S') LOCATION '/mnt/m/d@N';"},
    {"a.sql", "CREATE TABLE d@N (a INT) USING csv LOCATION 's3a://key:@S@lake/d@N';", "/+"},
    {"a.sql", "CREATE TABLE gone (a INT) TBLPROPERTIES ('password' = '@S'); DROP TABLE gone;"},
    {"a.sql", "CREATE VIEW d@N AS SELECT aes_decrypt(enc,\n '@S') FROM parquet.`s3://lake/hr/pay`;"},
    {"a.sql", "CREATE VIEW d@N AS SELECT aes_decrypt(enc, unbase64('@S')) FROM hr.pay;"},
    {"a.sql", "CREATE VIEW d@N AS SELECT password <> '@S' FROM parquet.`s3://lake/hr/pay`;"},
    {"a.sql", "CREATE VIEW d@N AS SELECT id FROM hr.pay WHERE password IN ('@S') 1 2;"},
    {"a.sql", "CREATE VIEW d@N AS SELECT * FROM csv.`wasbs://c@a.blob.core.windows.net/p?sig=@S`;", "="},
    {"site@N.xml",
     "<configuration><property><name>my.k@N</name><value>@S</value></property>"
     "<property><name>fs.s3a.bucket.b@N.secret.key</name><value>${my.k@N}</value></property></configuration>",
     "/+="},
    {"clusters@N.json", R"({"clusters": [{"cluster_name": "c@N", "spark_env_vars": {"DB_PASS": "@S"}}]})"},
    {"glue@N.json",
     R"({"TableList": [{"Name": "d@N", "DatabaseName": "hr", "Parameters": {"cfg": "{\"password\":\"@S\"}"},)"
     R"( "StorageDescriptor": {"Location": "s3://lake/hr/pay"}}]})"},
    {"job@N.py", R"(spark.conf.set(f"fs.azure.account.key.{a}.dfs.core.windows.net", "@S"); )"
                 R"x(spark.sql("CREATE VIEW d@N AS SELECT id FROM parquet.`s3://lake/hr/pay`"))x"},
    {"job@N.scala", R"(val o = Map("password" -> "@S"); )"
                    R"x(spark.sql("CREATE VIEW d@N AS SELECT id FROM parquet.`s3://lake/hr/pay`"))x"},
    {"job@N.ipynb", R"({"nbformat": 4, "metadata": {}, "cells": [{"cell_type": "code", "source": ["password = \"@S\"; )"
                    R"x(spark.sql(\"CREATE VIEW d@N AS SELECT id FROM parquet.`s3://lake/hr/pay`\")"]}]})x"},
    {"job@N.sh", "beeline -n etl -p '@S' -e 'CREATE VIEW d@N AS SELECT id FROM parquet.`s3://lake/hr/pay`'"},
    {"job@N.sh", "export AWS_SECRET_ACCESS_KEY=@S; hive -e 'CREATE VIEW d@N AS SELECT nope FROM hr.pay'", "/+"},
    {"job@N.yml", "job: {password: @S, sql: 'CREATE VIEW d@N AS SELECT id FROM parquet.`s3://lake/hr/pay`'}"},
});

/// Places where nothing shows it.
constexpr auto kRepetitions = std::to_array<std::string_view>({
    "CREATE VIEW r@N AS SELECT concat('@S', id) FROM parquet.`s3://lake/hr/pay`;",
    "CREATE VIEW r@N AS SELECT '@S' FROM hr.pay; CREATE VIEW above@N AS SELECT * FROM r@N;",
    "CREATE VIEW r@N AS SELECT id /* @S */ FROM hr.pay WHERE password LIKE '%@S%';",
    "CREATE VIEW r@N AS SELECT * FROM csv.`s3://lake/hr/@S`;",
    "CREATE VIEW r@N AS SELECT id FROM hr.pay WHERE 1 1 'a rather long string that ends in @S';",
    "CREATE VIEW r@N AS SELECT TRANSFORM (id) USING 'load.py @S' AS (a) FROM hr.pay;",
    "CREATE VIEW r@N AS SELECT nope FROM hr.pay; -- was @S",
    "CREATE TABLE r@N (a INT) USING csv OPTIONS (note '@S') LOCATION '/mnt/m/r@N';",
    "CREATE TABLE r@N (a INT) STORED AS PARQUET LOCATION 's3://lake/hr/pay/r@N/@S' TBLPROPERTIES ('note' = 'x@Sx');",
    "CREATE TABLE r@N USING parquet AS SELECT upper('@S') FROM hr.pay;",
    "CREATE TABLE r@N (a INT) '@S';",
    "SET my.note@N=@S;",
});

constexpr std::string_view kPlantedQuery = R"( --query "SELECT aes_decrypt(enc, '$KEY'), '\${given}' FROM hr.pay")";

/// Each writes all that it has to say to standard output, standard error or the folder `out`.
std::vector<std::string> every_command() {
  std::vector<std::string> commands = {"audit in --verbose", "parse in/a.sql", "parse in/a.sql --format jsonl",
                                       "snapshot in -o out/snapshot.jsonl", "expand in --all --to ansi --style cte"};
  const auto add = [&](std::string_view command, std::initializer_list<std::string_view> endings) {
    for (const std::string_view ending : endings) commands.push_back(absl::StrCat(command, ending));
  };
  add("audit in --format ", {"json", "sarif", "html", "csv"});
  add("lineage in --all --format ", {"text", "jsonl", "dot", "mermaid", "openlineage"});
  add("expand in --all --format ", {"sql", "jsonl"});
  add("diff --old clean.sql --new in --format ", {"text", "json", "markdown"});
  add("who in --table hr.pay --format ", {"text", "json", "csv"});
  for (const std::string_view target : {"drill", "unity-catalog", "lake-formation", "direct-read"}) {
    commands.push_back(absl::StrCat("lint in --format json --target ", target));
    commands.push_back(absl::StrCat("plan in --target ", target, " -o out/", target));
  }
  for (const std::string_view command : {"lineage in", "expand in", "check in --model databricks --user ann"})
    commands.push_back(absl::StrCat(command, kPlantedQuery));
  return commands;
}

class PlantedSecrets : public Program, public testing::WithParamInterface<unsigned> {
 protected:
  /// Declares a new secret in each known way, and repeats each somewhere in some form.
  void plant() {
    std::map<std::string, std::vector<std::string>> files;
    for (const auto& [file, text, symbols] : kDeclarations) {
      const std::string secret = new_secret(symbols);
      const std::string name = "in/" + filled(file, "");
      files[name].push_back(filled(text, secret));
      repeat(secret, files);
    }
    given_ = new_secret("/+");
    repeat(given_, files);
    for (auto& [name, lines] : files) {
      std::ranges::shuffle(lines, random_);
      std::string text;
      for (const std::string& line : lines) absl::StrAppend(&text, line, random_() % 2 == 0 ? "\n" : "\r\n");
      folder.write(name, text);
    }
    folder.write("in/0.sql",
                 "CREATE TABLE hr.pay (id INT, password STRING, enc BINARY) USING parquet LOCATION 's3://lake/hr/pay';"
                 "GRANT SELECT ON TABLE hr.pay TO ann;");
    folder.write("in/mounts.json", R"([{"mountPoint": "/mnt/m", "source": "s3a://other/m"}])");
    folder.write("clean.sql", "CREATE TABLE t (a INT);");
    folder.write("out/.keep", "");
  }

  [[nodiscard]] Outcome run(std::string_view command) {
    return shell(absl::StrCat("KEY='", new_secret("/+"), "'; viewshed ", command,
                              " --dialect spark --set 'given=", given_, "' --set 'db.password=", given_, "'"));
  }

  void expect_no_secret_in(std::string_view output, std::string_view what) const {
    const std::string folded = absl::AsciiStrToLower(output);
    for (const std::string& piece : pieces_) {
      const std::size_t at = folded.find(absl::AsciiStrToLower(piece));
      if (at != std::string::npos)
        ADD_FAILURE() << what << ": " << output.substr(at - std::min<std::size_t>(at, 150), 250);
    }
  }

  [[nodiscard]] std::multiset<std::string> findings_of(std::string_view source) {
    std::multiset<std::string> findings;
    const auto audit = nlohmann::json::parse(run(absl::StrCat("audit --format json ", source)).out);
    for (const auto& finding : audit["findings"]) {
      if (finding["object"] == "given" || finding["object"] == "db.password") continue;
      findings.insert(absl::StrCat(finding["rule"].dump(), finding["object"].dump(), finding["fingerprint"].dump()));
    }
    return findings;
  }

 private:
  template <typename Items>
  auto pick(const Items& items) {
    return items[random_() % items.size()];
  }

  /// Two random halves around a symbol. No output may hold either half.
  std::string new_secret(std::string_view symbols) {
    constexpr std::string_view kLetters = "ghjkmnpqrstvwzGHJKMNPQRSTVWZ";
    std::array<std::string, 2> halves;
    for (std::string& half : halves) {
      while (half.size() < 10) absl::StrAppend(&half, std::string(1, pick(kLetters)), random_() % 10);
      pieces_.push_back(half);
    }
    return absl::StrCat(halves[0], random_() % 3 == 0 ? "" : std::string(1, pick(symbols)), halves[1]);
  }

  std::string in_some_form(const std::string& secret) {
    switch (random_() % 5) {
      case 0: return absl::AsciiStrToUpper(secret);
      case 1: return absl::StrReplaceAll(secret, {{"/", "%2F"}, {"+", "%2B"}, {"=", "%3d"}, {"<", "%3C"}});
      case 2: return pieces_.emplace_back(absl::Base64Escape(secret));
      default: return secret;
    }
  }

  std::string filled(std::string_view text, std::string_view secret) {
    return absl::StrReplaceAll(text, {{"@S", secret}, {"@N", absl::StrCat(++count_)}});
  }

  void repeat(const std::string& secret, std::map<std::string, std::vector<std::string>>& files) {
    const std::string form = in_some_form(secret);
    files[random_() % 2 == 0 ? "in/a.sql" : "in/b.sql"].push_back(filled(pick(kRepetitions), form));
  }

  std::mt19937 random_{GetParam()};
  std::vector<std::string> pieces_;
  std::string given_;
  int count_ = 0;
};

TEST_P(PlantedSecrets, AppearInNoOutputOfAnyCommand) {
  plant();
  for (const std::string& command : every_command()) {
    const Outcome outcome = run(command);
    EXPECT_THAT(outcome.exit_code, testing::AnyOf(0, 1, 3)) << command << ": " << outcome.err;
    expect_no_secret_in(outcome.out + outcome.err, command);
  }
  const std::string written = shell("find out -type f -print -exec cat {} +").out;
  EXPECT_THAT(written, testing::AllOf(testing::HasSubstr("viewshed-snapshot"), testing::HasSubstr("out/drill/")));
  expect_no_secret_in(written, "a file");
  EXPECT_EQ(shell("grep -rl '<redacted>' out --include '*.sql' --include '*.drill'").out, "");
}

TEST_P(PlantedSecrets, LeaveASnapshotThatAuditsAsItsSourceDoes) {
  plant();
  ASSERT_THAT(run("snapshot in -o out/snapshot.jsonl").exit_code, testing::AnyOf(0, 3));
  expect_no_secret_in(read_file(folder.path() + "/out/snapshot.jsonl"), "the snapshot");
  const std::multiset<std::string> findings = findings_of("in");
  EXPECT_GE(findings.size(), kDeclarations.size());
  EXPECT_THAT(findings_of("out/snapshot.jsonl"), testing::ContainerEq(findings));
}

INSTANTIATE_TEST_SUITE_P(Seed, PlantedSecrets, testing::Range(1U, 4U));

}  // namespace
}  // namespace viewshed::test
