#include <absl/strings/str_join.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <random>

#include "catalog/glob.h"
#include "catalog/warehouse.h"
#include "support/files.h"

namespace viewshed::catalog {
namespace {

using Globs = FileSystems::Globs;
using Pairs = std::vector<std::pair<std::string, std::string>>;

EstateFacts facts_of(const Pairs& settings, const Pairs& mounts = {}) {
  EstateFacts facts;
  for (const auto& [key, value] : settings) facts.settings.push_back({key, value, {}});
  for (const auto& [point, source] : mounts) facts.mounts.push_back({point, source, {}});
  facts.has_mount_table = !mounts.empty();
  return facts;
}

struct Case {
  std::string read;
  std::string table;
  std::string relation;
};

/// Checks `relate`, and that the index agrees with it.
void expect_relations(const EstateFacts& facts, const std::vector<Case>& cases) {
  for (const Case& c : cases) {
    SCOPED_TRACE(c.read + " against " + c.table);
    WarehouseBuilder builder;
    EstateFacts& estate = builder.estate("") = facts;
    estate.tables[{"d", "t"}] = {.name = {"d", "t"}, .location = {c.table}};
    const auto warehouse = std::move(builder).build();
    const Estate& built = *warehouse->estates().front();
    const ResolvedPath read = built.file_systems().resolve(c.read, Globs::kExpand);
    EXPECT_EQ(to_string(relate(read, built.location_of(*built.tables().front()))), c.relation);
    const auto found = built.tables_overlapping(read).value();
    EXPECT_EQ(to_string(found.empty() ? Overlap::kDisjoint : found.front().relation), c.relation);
  }
}

// The relations in the file are model-labelled.
TEST(Locations, LabelledPairsHold) {
  const std::vector<std::string> lines = test::read_lines(test::project_path("tests/catalog/locations.jsonl"));
  ASSERT_GE(lines.size(), 50U);
  for (const std::string& line : lines) {
    const auto c = nlohmann::json::parse(line);
    Pairs mounts;
    for (const auto& mount : c.value("mounts", nlohmann::json::array())) {
      mounts.emplace_back(mount["mountPoint"], mount["source"]);
    }
    expect_relations(facts_of({}, mounts), {{c["a"], c["b"], c["relation"]}});
  }
}

TEST(Locations, HaveOneSpellingWithNoCredential) {
  const Pairs spellings = {
      {"S3A://Lake//hr/./x/../Pay/", "s3://lake/hr/Pay"},
      {"s3n://KEY:se/cr/et@lake/a@b", "s3://lake/a@b"},
      {"s3a://<redacted>@lake", "s3://lake"},
      {"s3://lake/../a%20b/c#d", "s3://lake/../a%20b/c#d"},
      {"wasbs://Data@acct.blob.core.windows.net:443/p", "abfs://data@acct.dfs.core.windows.net/p"},
      {"wasb://data@acct/p", "abfs://data@acct.dfs.core.windows.net/p"},
      {"abfss://data@acct.privatelink.dfs.core.windows.net/p", "abfs://data@acct.dfs.core.windows.net/p"},
      {"abfss://data@acct.dfs.core.chinacloudapi.cn/p", "abfs://data@acct.dfs.core.chinacloudapi.cn/p"},
      {"https://host/p?sig=abc", "https://host/p?sig=<redacted>"},
      {"hdfs://NN:8020/a@b", "hdfs://nn/a@b"},
      {"//nn:9000/t", "hdfs://nn:9000/t"},
      {"hdfs://nn/.reserved/raw/d/.snapshot/s1/p", "hdfs://nn/d/p"},
      {"s3://lake/d/.snapshot/s1", "s3://lake/d/.snapshot/s1"},
      {"file://localhost/tmp", "file:/tmp"},
      {"file:$PWD/spark-warehouse/../t", "file:$PWD/t"},
      {"/a/b", "/a/b"},
      {"dbfs:/", "dbfs:/"},
  };
  for (const auto& [written, canonical] : spellings) {
    EXPECT_EQ(FileSystems().resolve(written, Globs::kLiteral).targets.front().location.str(), canonical);
  }
}

TEST(Locations, WithNoConfiguration) {
  expect_relations({}, {
                           {"/wh/t/dt=1", "/wh/t", "inside"},
                           {"/wh/t", "hdfs://nn/wh/t", "possible"},
                           {"dbfs:/wh/t", "/wh/t", "possible"},
                           {"/wh/t", "s3://lake/wh/t", "disjoint"},
                           {"/wh/u", "hdfs://nn/wh/t", "disjoint"},
                           {"dbfs:/wh/t", "hdfs://nn/wh/t", "disjoint"},
                           {"hdfs://10.0.0.1/wh/t", "hdfs://nn/wh/t", "possible"},
                           {"hdfs://nn:9000/wh/t", "hdfs://nn/wh/t", "possible"},
                           {"hdfs:///wh/t", "hdfs://nn/wh/t", "possible"},
                           {"swebhdfs://nn:9871/wh/t", "hdfs://nn:9000/wh/t", "same"},
                           {"webhdfs://gateway:14000/wh/t", "hdfs://nn/wh/t", "possible"},
                           {"file:$PWD/spark-warehouse/t", "file:$PWD/spark-warehouse/t", "same"},
                           {"file:/home/a/spark-warehouse/t", "file:$PWD/spark-warehouse/t", "possible"},
                           {"spark-warehouse/t", "file:$PWD/spark-warehouse/t", "possible"},
                           {"file:/a/spark-warehouse/t", "file:/b/spark-warehouse/t", "disjoint"},
                           {"wasbs://c@a/t?sv=1&sig=x", "abfss://c@a.dfs.core.windows.net/t", "possible"},
                       });
}

TEST(Locations, ThroughNameservices) {
  expect_relations(facts_of({{"fs.defaultFS", "hdfs://prod"},
                             {"dfs.nameservices", "prod, prod2"},
                             {"dfs.namenode.rpc-address.prod.nn1", "a.example:8020"},
                             {"dfs.namenode.rpc-address.prod.nn2", "b.example:9000"},
                             {"dfs.namenode.rpc-address.prod2", "c.example:8020"}}),
                   {
                       {"/wh/t", "hdfs://prod/wh/t", "same"},
                       {"hdfs:/wh/t", "hdfs://A.example/wh/t", "same"},
                       {"hdfs://b.example:9000/wh/t", "hdfs://a.example:8020/wh/t", "same"},
                       {"webhdfs://b.example:9870/wh/t", "/wh/t", "same"},
                       {"webhdfs://prod/wh/t", "/wh/t", "same"},
                       {"hdfs://c.example/wh/t", "/wh/t", "disjoint"},
                       {"hdfs://unlisted/wh/t", "/wh/t", "possible"},
                       {"file:/wh/t", "/wh/t", "disjoint"},
                       {"data/t", "/user/ana/data/t", "possible"},
                       {"/mnt/t", "s3://lake/t", "disjoint"},
                   });
}

TEST(Locations, ThroughViewfs) {
  const std::string table = "fs.viewfs.mounttable.c.";
  expect_relations(facts_of({{"fs.default.name", "viewfs://c"},
                             {table + "link./data/v1.link", "hdfs://a/wh/hr.db"},
                             {table + "linkNfly../both", "s3a://x/1,s3a://y/2"},
                             {table + "linkFallback", "hdfs://a/rest"},
                             {"fs.viewfs.mounttable.whole.linkMergeSlash", "gs://g/root"}}),
                   {
                       {"/data/v1.link/pay", "hdfs://a/wh/hr.db/pay", "same"},
                       {"viewfs:///data/v1.link/.snapshot/s/pay", "hdfs://a/wh/hr.db/pay", "same"},
                       {"viewfs://c/other", "hdfs://a/rest/other", "same"},
                       {"viewfs://c/data", "hdfs://a/wh/hr.db/pay", "contains"},
                       {"viewfs://c/both/t", "s3://y/2/t", "same"},
                       {"viewfs://whole/t", "gs://g/root/t", "same"},
                       {"/data/v1.link/pay", "hdfs://a/rest/data/v1.link/pay", "disjoint"},
                   });
}

TEST(Locations, InArchives) {
  expect_relations(facts_of({{"fs.defaultFS", "hdfs://nn"}}),
                   {{"har://hdfs-nn/t/d=1/data.har", "hdfs://nn/t", "inside"},
                    {"HAR://hdfs-nn:8020/t/data.har/d=1", "/t", "inside"},
                    {"har:///t/data.har", "hdfs://nn/t", "inside"},
                    {"har://hdfs-/t/data.har", "hdfs://nn/t", "inside"},
                    {"har://s3a-my-lake/t/data.har", "s3://my-lake/t", "inside"},
                    {"hdfs://nn/t", "har://hdfs-nn/t/data.har", "contains"},
                    {"har://hdfs-nn/u/data.har", "hdfs://nn/t", "disjoint"}});
  EXPECT_NE(FileSystems().resolve("har://nn/t/data.har", Globs::kLiteral).unknown, "");
}

TEST(Locations, ThroughViewfsUnderAnotherScheme) {
  const std::string overload = "org.apache.hadoop.fs.viewfs.ViewFileSystemOverloadScheme";
  const Pairs links = {{"fs.viewfs.mounttable.prod.link./lake", "s3a://lake"},
                       {"fs.viewfs.mounttable.prod.link./user", "hdfs://prod/home"}};
  const auto with = [&](Pairs settings) {
    settings.insert(settings.end(), links.begin(), links.end());
    return facts_of(settings);
  };
  for (const std::string& name : {overload, std::string("org.apache.hadoop.hdfs.ViewDistributedFileSystem")}) {
    expect_relations(with({{"fs.defaultFS", "hdfs://prod"}, {"fs.hdfs.impl", name}}),
                     {{"hdfs://prod/lake/t", "s3://lake/t", "same"},
                      {"hdfs://prod:9000/lake/t", "s3://lake/t", "same"},
                      {"/lake/t", "s3://lake/t", "same"},
                      {"hdfs://prod/", "s3://lake/t", "contains"},
                      {"hdfs://prod/user/t", "hdfs://prod/home/t", "same"},
                      {"hdfs://prod/tmp/t", "/tmp/t", "same"},
                      {"hdfs://other/lake/t", "s3://lake/t", "disjoint"},
                      {"webhdfs://prod/lake/t", "s3://lake/t", "disjoint"}});
  }
  expect_relations(with({}), {{"hdfs://prod/lake/t", "s3://lake/t", "disjoint"}});
  expect_relations(with({{"fs.hdfs.impl", overload}, {"fs.viewfs.ignore.port.in.mount.table.name", "false"}}),
                   {{"hdfs://prod:9000/lake/t", "s3://lake/t", "disjoint"}});
  expect_relations(with({{"fs.defaultFS", "s3a://prod"}, {"spark.hadoop.fs.s3a.impl", overload}}),
                   {{"/lake/t", "s3://lake/t", "same"}, {"s3://prod/lake/t", "s3://lake/t", "disjoint"}});
  expect_relations(with({{"fs.viewfs.mounttable.default.name.key", "prod"}}),
                   {{"viewfs:///lake/t", "s3://lake/t", "same"}});

  const FileSystems elsewhere(facts_of({{"fs.hdfs.impl", overload}, {"fs.viewfs.mounttable.path", "hdfs://nn/conf"}}));
  EXPECT_TRUE(elsewhere.resolve("hdfs://prod/lake/t", Globs::kLiteral).has_unknown_mount);
}

TEST(Locations, SetsInGlobsAreReadAsHadoopReadsThem) {
  for (const auto& [pattern, name] : Pairs{{"[]a]b", "ab"},
                                           {"[]a]b", "]b"},
                                           {"[!]a]b", "cb"},
                                           {"[^]]", "a"},
                                           {"[]-a]", "_"},
                                           {"[a-]", "-"},
                                           {"[?]", "."},
                                           {"d\\d*", "d1"},
                                           {"[\\w]", "_"},
                                           {"\\d", "d"}}) {
    EXPECT_TRUE(glob::is_well_formed(pattern) && glob::matches(pattern, name)) << pattern;
  }
  for (const auto& [pattern, name] : Pairs{{"[]a]b", "cb"}, {"[!]a]b", "]b"}, {"[!]a]b", "ab"}, {"\\D*", "1"}}) {
    EXPECT_FALSE(glob::matches(pattern, name)) << pattern;
  }
  EXPECT_FALSE(glob::is_well_formed("[]"));
  expect_relations({}, {{"hdfs://nn/[]a]b", "hdfs://nn/ab", "possible"}});
}

TEST(Locations, WithAPlaceholderAreUnknown) {
  const auto is_unknown = [](std::string_view path) {
    return !FileSystems().resolve(path, Globs::kExpand).unknown.empty();
  };
  for (const char* path :
       {"s3://${bucket}/t", "s3://lake-$env/t", "s3://b/d=$day", "s3://{bucket}/t", "s3://b/{}/t", "s3://b/{0}",
        "s3://b/{{ env }}", "s3://<your-bucket>/t", "s3://b/%s/t", "s3://b/%(env)s", "abfss://$c@a/t"}) {
    EXPECT_TRUE(is_unknown(path)) << path;
  }
  for (const char* path : {"s3://b/{a,b}", "s3://b/{2024}", "s3://b/{a*}", "s3://b/a%20b", "s3://<redacted>@b/t",
                           "s3://b/t_$folder$", "abfss://$web@a/t", "s3://b/us$d", "file:$PWD/t", "s3://b/\\{a\\}"}) {
    EXPECT_FALSE(is_unknown(path)) << path;
  }
}

TEST(Locations, MountsWithNoMountTableSpeakOnlyForThemselves) {
  EstateFacts facts = facts_of({}, {{"/mnt/hr", "s3a://lake/hr"}});
  facts.has_mount_table = false;
  const FileSystems known(facts);
  EXPECT_EQ(known.resolve("/mnt/hr/pay", Globs::kExpand).unknown, "");
  for (const char* path : {"/mnt/other/t", "/mnt", "dbfs:/", "/mnt/*/pay"}) {
    EXPECT_TRUE(known.resolve(path, Globs::kExpand).has_unknown_mount) << path;
  }
}

TEST(Locations, ThroughMounts) {
  expect_relations(facts_of({}, {{"/", "DatabricksRoot"},
                                 {"/mnt/hr/", "s3a://KEY:SECRET@lake/hr"},
                                 {"/mnt/odd", "s3a://lake/a[1]"},
                                 {"/mnt/twice", "s3://one"},
                                 {"/mnt/twice", "s3://two"}}),
                   {
                       {"/mnt/hr/pay", "s3://lake/hr/pay", "same"},
                       {"/dbfs/mnt/hr/pay", "s3://lake/hr/pay", "possible"},
                       {"dbfs://mnt/hr/pay", "s3://lake/hr/pay", "possible"},
                       {"file:/db*/mnt/hr/pay", "s3://lake/hr/pay", "possible"},
                       {"/mnt", "s3://lake/hr", "contains"},
                       {"/", "s3://lake", "contains"},
                       {"s3://lake/hr", "/mnt", "inside"},
                       {"/mnt/*/pay", "s3://lake/hr/pay", "possible"},
                       {"/mnt/x*/pay", "s3://lake/hr/pay", "disjoint"},
                       {"/mnt/odd/*", "s3://lake/a[1]/t", "possible"},
                       {"/mnt/odd/*", "s3://lake/a1/t", "disjoint"},
                       {"/mnt/twice/t", "s3://two/t", "same"},
                       {"/mnt/none/pay", "s3://lake/hr/pay", "disjoint"},
                       {"/wh/t", "hdfs://nn/wh/t", "disjoint"},
                   });
}

TEST(Locations, ConflictingDefaultsAreEachTried) {
  const EstateFacts facts =
      facts_of({{"fs.defaultFS", "s3a://lake"}, {"spark.hadoop.fs.defaultFS", "nn:9000"}}, {{"/mnt/a", "gs://a"}});
  expect_relations(facts,
                   {{"/t", "s3://lake/t", "same"}, {"/t", "hdfs://nn:9000/t", "same"}, {"/t", "dbfs:/t", "same"}});
  EXPECT_EQ(absl::StrJoin(FileSystems(facts).default_stores(), " "), "dbfs: hdfs://nn:9000 s3://lake");
}

TEST(Locations, Globs) {
  const std::string pay = "s3://lake/hr/pay";
  std::vector<Case> cases;
  for (const char* hit : {"hr/*", "*", "h?/p*y/dt=*", "**/pay", "hr/{tax,pay}", "{x,hr/{a,pay}}/1", "hr/pay{,roll}",
                          "hr/[o-q]ay", "hr/[^a]ay", "hr/[!a]ay", "hr/\\pay", "x/{..,y}/hr/pay"}) {
    cases.push_back({std::string("s3://lake/") + hit, pay, "possible"});
  }
  for (const char* miss : {"hr/pay?", "hr/P*", "*/*/../tax", "**/x/pay", "hr/{tax,payroll}", "hr/[!p]ay", "hr/pa\\*",
                           "hr/tax,pay", "hr/[{]pay", "h*pay"}) {
    cases.push_back({std::string("s3://lake/") + miss, pay, "disjoint"});
  }
  cases.push_back({"s3://lake/caf?", "s3://lake/café", "possible"});
  cases.push_back({"s3://lake/caf[à-ü]", "s3://lake/café", "possible"});
  expect_relations({}, cases);
}

TEST(Locations, GlobsNeverTakeExponentialTime) {
  std::string stars;
  std::string braces = "s3://lake/hr/";
  for (int i = 0; i < 100; ++i) {
    stars += "a*";
    braces += "{a,b}";
  }
  EXPECT_FALSE(glob::matches(stars + "b", std::string(200, 'a')));
  const ResolvedPath path = FileSystems().resolve(braces, Globs::kExpand);
  EXPECT_NE(path.unknown, "");
  EXPECT_EQ(path.targets.front().location.str(), "s3://lake/hr/*");

  const std::string digit = "{0,1,2,3,4,5,6,7,8,9}";
  EXPECT_EQ(glob::expand_braces(digit + digit + digit + digit).value().size(), 10'000U);
  EXPECT_FALSE(glob::expand_braces("{x," + digit + digit + digit + digit + "}"));
  EXPECT_FALSE(glob::expand_braces(std::string(1'000'000, '{') + std::string(1'000'000, '}')));
}

TEST(Locations, WhatCannotBePlacedSaysSo) {
  const FileSystems none;
  for (const char* path : {"", "a:b/c", "data/t", "/mnt/hr", "dbfs:/mnt", "dbfs:/", "viewfs://c/t", "s3://b/[a",
                           "s3://b/{a", "hdfs://nn/.reserved/.inodes/7"}) {
    const ResolvedPath resolved = none.resolve(path, Globs::kExpand);
    EXPECT_NE(resolved.unknown, "") << path;
    if (*path != '\0') {
      EXPECT_EQ(relate(resolved, none.resolve("s3://lake/t", Globs::kLiteral)), Overlap::kPossible) << path;
    }
  }
  for (const char* path : {"/wh/t", "dbfs:/wh/t", "file:$PWD/spark-warehouse", "s3://b/a}"}) {
    EXPECT_EQ(none.resolve(path, Globs::kExpand).unknown, "") << path;
  }
  EstateFacts empty_table;
  empty_table.has_mount_table = true;
  EXPECT_EQ(FileSystems(empty_table).resolve("/mnt/hr", Globs::kExpand).unknown, "");
}

TEST(Locations, KnowHowTheyWereSpelledAndWhichMountsReachThem) {
  const FileSystems systems(facts_of({}, {{"/mnt/all", "s3://lake"},
                                          {"/mnt/hr", "s3a://lake/hr"},
                                          {"/mnt/pay1", "s3://lake/hr/pay/1"},
                                          {"/databricks-results", "databricks-results"},
                                          {"/", "DatabricksRoot"}}));
  const auto resolve = [&](const char* path) { return systems.resolve(path, Globs::kExpand); };
  EXPECT_TRUE(resolve("s3n://lake/hr").is_cloud_uri);
  EXPECT_EQ(resolve("s3n://lake/hr").mount(), nullptr);
  EXPECT_FALSE(resolve("/mnt/hr/pay").is_cloud_uri);
  EXPECT_EQ(resolve("/mnt/hr/pay").mount()->mount_point, "/mnt/hr");

  std::string found;
  for (const MountOverlap& overlap : systems.mounts_overlapping(resolve("s3://lake/hr/pay"))) {
    found += overlap.mount->mount_point + " " + std::string(to_string(overlap.relation)) + "; ";
  }
  EXPECT_EQ(found, "/mnt/hr inside; /mnt/all inside; /mnt/pay1 contains; ");

  for (const char* path : {"/user/hive/warehouse/t", "file:/dbfs/FileStore/t", "/mnt/not-mounted"}) {
    EXPECT_TRUE(systems.in_dbfs_root(resolve(path))) << path;
  }
  for (const char* path : {"/mnt/hr/t", "/Volumes/a/b", "/databricks-results/1", "s3://lake/t", "file:/tmp"}) {
    EXPECT_FALSE(systems.in_dbfs_root(resolve(path))) << path;
  }
}

TEST(Locations, TheIndexAgreesWithComparingEveryPair) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed)
  const auto pick = [&](const std::vector<std::string>& from) { return from[random() % from.size()]; };
  const auto random_path = [&] {
    std::string path = pick({"s3://a", "s3a://b", "/mnt", "/mnt/m", "hdfs://x", "hdfs://y", "dbfs:/d", "/dbfs/mnt"});
    for (auto n = random() % 4; n > 0; --n) path += "/" + pick({"m", "n", "mn", "m", "n", "m*", "?", "{m,n/m}", "\\m"});
    return path;
  };
  WarehouseBuilder builder;
  EstateFacts& facts = builder.estate("") = facts_of({}, {{"/mnt/m", "s3://a/n"}, {"/mnt/n/m", "s3://b"}});
  for (int i = 0; i < 80; ++i) {
    const ObjectName name{"d", "t" + std::to_string(i)};
    facts.tables[name] = {.name = name, .location = {random_path()}, .storage = {.is_data_source = i % 2 == 0}};
  }
  const auto warehouse = std::move(builder).build();
  const Estate& estate = *warehouse->estates().front();
  for (int i = 0; i < 300; ++i) {
    const std::string written = random_path();
    const ResolvedPath path = estate.file_systems().resolve(written, Globs::kExpand);
    std::vector<std::pair<const Table*, Overlap>> expected;
    std::vector<std::pair<const Table*, Overlap>> found;
    for (const Table* table : estate.tables()) {
      const Overlap relation = relate(path, estate.location_of(*table));
      if (relation != Overlap::kDisjoint) expected.emplace_back(table, relation);
    }
    const auto overlaps = estate.tables_overlapping(path);
    for (const TableOverlap& overlap : overlaps.value()) found.emplace_back(overlap.table, overlap.relation);
    ASSERT_EQ(found, expected) << written;
  }
}

}  // namespace
}  // namespace viewshed::catalog
