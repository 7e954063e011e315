#include <filesystem>

#include "loading.h"
#include "sources/files.h"
#include "support/files.h"

namespace viewshed::sources {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

std::string property(const std::string& name, const std::string& value, const std::string& more = "") {
  return "<property><name>" + name + "</name><value>" + value + "</value>" + more + "</property>\n";
}

std::string site(const std::string& content) {
  return "<?xml version=\"1.0\"?>\n<configuration>\n" + content + "</configuration>";
}

std::string setting(const Loaded& loaded, const std::string& key) {
  const catalog::Property* found = catalog::find_property(loaded.facts().settings, key);
  return found == nullptr ? "(unset)" : found->value;
}

std::vector<std::string> mounts(const Loaded& loaded) {
  std::vector<std::string> found;
  for (const catalog::Mount& mount : loaded.facts().mounts)
    found.push_back(mount.mount_point + " " + std::string(mount.place.text()));
  return found;
}

TEST(Load, NamesAreInNaturalOrder) {
  std::vector<std::string> names = {"V10__b.sql", "v2__b.sql", "v02__a.sql", "v", "b", "A", "v99999999999999999999999"};
  std::ranges::sort(names, natural_less);
  EXPECT_THAT(names, ElementsAre("A", "b", "v", "v02__a.sql", "v2__b.sql", "V10__b.sql", "v99999999999999999999999"));
}

TEST(Load, AFolderIsReadInOrderOnceAndWhatIsSkippedIsNamed) {
  const test::TempFolder folder;
  folder.write("2/b.HQL",
               "\xEF\xBB\xBF"
               "CREATE TABLE t (a INT) LOCATION 's3://b/first';");
  const std::string last = folder.write("10.sql", "ALTER TABLE t SET LOCATION 's3://b/last';");
  folder.write(".git/x.sql", "CREATE TABLE hidden (a INT);");
  folder.write("notes.txt", "Use these files with care");
  folder.write("photo.png", "CREATE");
  folder.write("policies.json", R"({"policies": []})");
  std::filesystem::create_directory_symlink(folder.path(), folder.path() + "/2/loop");

  const Loaded loaded({{folder.path()}, {last}});
  ASSERT_EQ(loaded.facts().tables.size(), 1U);
  EXPECT_EQ(loaded.estate().tables()[0]->location.uri, "s3://b/last");
  EXPECT_THAT(loaded.warehouse().report().sources_read, ElementsAre(EndsWith("b.HQL"), last));
  EXPECT_THAT(loaded.warehouse().report().files_skipped,
              ElementsAre(EndsWith(".git"), EndsWith("notes.txt"), EndsWith("photo.png"), EndsWith("policies.json")));
  EXPECT_THAT(loaded.errors(), IsEmpty());
}

TEST(Load, ADamagedFileInAFolderCostsOnlyItself) {
  const test::TempFolder folder;
  folder.write("tables.json", "{\"TableList\": [\n{\"Name\": \"t");
  EXPECT_THAT(Loaded({Source{folder.path()}}).failure(), HasSubstr("tables.json:2:12: the JSON ends too early"));

  folder.write("a.sql", "CREATE TABLE t (a INT);");
  folder.write("grants.json", "");
  std::filesystem::create_symlink("gone", folder.path() + "/link.sql");
  const Loaded loaded({Source{folder.path()}});
  EXPECT_EQ(loaded.facts().tables.size(), 1U);
  EXPECT_THAT(loaded.errors(),
              ElementsAre(HasSubstr("is empty"), HasSubstr("cannot be read"), HasSubstr("ends too early")));
}

TEST(Load, WhatCannotBeReadFailsWithItsCause) {
  const test::TempFolder folder;
  folder.write("README.md", "# Nothing");
  EXPECT_THAT(Loaded({Source{folder.path()}}).failure(), AllOf(HasSubstr("holds no file"), HasSubstr("a SQL script")));
  EXPECT_THAT(Loaded({Source{folder.path() + "/none.sql"}}).failure(),
              HasSubstr("none.sql: cannot be read: No such file"));
  EXPECT_THAT(Loaded("a.csv", "x,y\n1,2").failure(), AllOf(StartsWith("a.csv is not of a kind"), HasSubstr("mounts")));
  EXPECT_EQ(Loaded("a.sql", std::string("\xFF\xFEU\0S\0E\0", 7)).failure(),
            "a.sql: cannot be read: line 1 is not valid UTF-16");
  EXPECT_THAT(Loaded("a.json.gz", "\x1F\x8B\x08").failure(), HasSubstr("gunzip"));
  EXPECT_THAT(Loaded("a.csv", "\n").failure(), HasSubstr("the file is empty"));
  EXPECT_EQ(Loaded("a.json", "[\n {\"a\": x}]").failure(), "a.json:2:8: this is not valid JSON");
  EXPECT_THAT(Loaded("a.xml", "<configuration>\n<property></configuration>").failure(), StartsWith("a.xml:2:"));
}

TEST(Load, JsonIsNestedNoDeeperThanTheLimit) {
  const auto nested = [](std::size_t depth) {
    return Loaded("a.json",
                  R"({"TableList": [], "a": )" + std::string(depth - 1, '[') + std::string(depth - 1, ']') + "}");
  };
  EXPECT_EQ(nested(1000).failure(), "");
  EXPECT_THAT(nested(1001).failure(), HasSubstr("nested more than 1000 deep"));
}

TEST(Load, AScriptIsKnownByItsFirstStatement) {
  EXPECT_EQ(Loaded("dump", "-- a dump\n/* x */ create table t (a int)").facts().tables.size(), 1U);
}

TEST(Load, SettingsAndMountsApplyToScriptsGivenBeforeThem) {
  const Loaded loaded({{"a.sql", "CREATE TABLE t (a INT);"},
                       {"hive-site.xml", site(property("hive.metastore.warehouse.dir", "/mnt/wh"))},
                       {"m.csv", "mountPoint,source\n/mnt/wh,s3://b"}});
  EXPECT_EQ(loaded.estate().location_of(*loaded.estate().tables()[0]).targets[0].location.str(), "s3://b/t");
}

TEST(Load, HowToConnectIsNoFactOfTheWarehouse) {
  const Loaded loaded({{"a.sql", "CREATE TABLE t (a INT);"}},
                      {.settings = {{"hive.metastore.client.http.additional.headers", "X-Key=1"}, {"a.b", "c"}}});
  EXPECT_THAT(loaded.facts().settings, ElementsAre(testing::Field(&catalog::Property::key, "a.b")));
}

TEST(Load, ProblemsComeInTheOrderOfFileNamesAndAWarningAboutManyFilesComesOnce) {
  const std::string header = "database,name,object_type,table_format,location\n";
  const Loaded loaded({{"b.csv", header + "d"}, {"a.csv", header + "\nd"}});
  EXPECT_THAT(loaded.errors(), ElementsAre(StartsWith("3:1"), StartsWith("2:1")));
  EXPECT_THAT(loaded.warnings(), ElementsAre(EndsWith("go unseen (also in 1 more file)")));
}

TEST(Mounts, EveryFormGivesTheSameTable) {
  const std::vector<std::pair<std::string, std::string>> forms = {
      {"m.json", R"([{"mountPoint": "/mnt/a", "source": "s3://a"}, {"source": "gs://b", "mount_point": "/mnt/b"}])"},
      {"m.jsonl",
       "{\"mountPoint\": \"/mnt/a\", \"source\": \"s3://a\"}\n{\"mountPoint\": \"/mnt/b\", \"source\": \"gs://b\"}"},
      {"m.csv", "mountPoint,source,encryptionType\r\n/mnt/a,s3://a,\r\n\r\n\"/mnt/b\",\"gs://b\"\r\n,,\r\n"},
      {"m.CSV",
       "\xEF\xBB\xBFMounts, as of \"today\n\nSOURCE;Mount Point\ns3://a ; dbfs:/mnt/a\nSOURCE;Mount "
       "Point\ngs://b;/mnt/b"},
      {"m.tsv", "mountPoint\tsource\r/mnt/a\ts3://a\r/mnt/b\tgs://b\r/mnt/b\tgs://b"},
      {"m.txt", "+---+---+\n|mountPoint|source|\n+---+---+\n|    /mnt/a|s3://a|\n|/mnt/b|gs://b|\n+---+---+\n"},
      {"ucx.csv", "name,source\n/mnt/a,s3://a\n/mnt/b,gs://b"},
      {"m.txt",
       "Out[1]: [MountInfo(mountPoint='/mnt/a', source='s3://a', encryptionType=''),\n"
       " MountInfo(mountPoint=u\"/mnt/b\", source=u\"gs://b\")]"},
      {"m.txt", "res0: Seq = ArrayBuffer(MountInfo(/mnt/a,s3://a,), MountInfo(/mnt/b,gs://b,sse-s3))"},
  };
  for (const auto& [name, text] : forms) {
    const Loaded loaded(name, text);
    ASSERT_EQ(loaded.failure(), "") << text;
    EXPECT_THAT(mounts(loaded), ElementsAre("/mnt/a s3://a", "/mnt/b gs://b")) << text;
    EXPECT_THAT(loaded.errors(), IsEmpty()) << text;
    EXPECT_TRUE(loaded.facts().is_databricks);
  }
}

TEST(Mounts, ABadRowIsReportedAndTheRestAreRead) {
  const Loaded loaded(
      "m.csv",
      "mountPoint,source\n/mnt/a\n/mnt/b,s3://b,c\n\"/mnt\"/c,x\n/mnt/ok,s3://ok\n/mnt/d,s3://lon...\n/mnt/e,\"s3");
  EXPECT_THAT(mounts(loaded), ElementsAre("/mnt/ok s3://ok"));
  EXPECT_THAT(loaded.errors(),
              ElementsAre(StartsWith("2:1 a mount needs"), StartsWith("3:1 this row has 3 cells"),
                          StartsWith("4:1 text follows"), StartsWith("6:8 this mount's source was shortened"),
                          StartsWith("7:1 a quote")));
  EXPECT_THAT(Loaded("m.txt", "[MountInfo(mountPoint='/mnt/a', source='s3://a', encryptionType=''),").errors(),
              ElementsAre(HasSubstr("cut short")));
}

TEST(Mounts, AnEmptyTableIsCompleteUnlessItIsFromUcx) {
  EXPECT_TRUE(Loaded("mounts.json", "[]").facts().has_mount_table);
  const Loaded ucx("mounts.csv", "name,source\n");
  EXPECT_FALSE(ucx.facts().has_mount_table);
  EXPECT_THAT(ucx.warnings(), ElementsAre(HasSubstr("UCX lists no mounts")));
  EXPECT_THAT(Loaded("people.csv", "name,source\nana,referral").failure(), HasSubstr("is not of a kind"));
}

TEST(Mounts, TablesThatDisagreeAreBothKept) {
  const Loaded loaded({{"a.csv", "mountPoint,source\n/mnt/a,s3://1\n/mnt/b,s3://b"},
                       {"b.csv", "name,source\n/mnt/a,s3://2\n/mnt/b/,s3://b/"}});
  EXPECT_THAT(mounts(loaded), ElementsAre("/mnt/a s3://1", "/mnt/a s3://2", "/mnt/b s3://b"));
  EXPECT_THAT(loaded.warnings(), ElementsAre(HasSubstr("first on /mnt/a")));
}

TEST(SiteFiles, FollowHadoopsRulesAcrossFiles) {
  const Loaded loaded(
      {{"core-site.xml",
        site("<!-- " + property("gone", "1") + " -->" + property("url", "\n ${host}/?a=1&amp;b=<![CDATA[<2>]]>&#51; ") +
             property("fixed", "1", "<final>true</final>") + property("open", "1") +
             "<property name='short' value='${user.name}'/>")},
       {"hive-site.xml", site(property("host", "${scheme}://h") + property("fixed", "2") + property("open", "2"))}},
      {.settings = {{"scheme", "hdfs"}}});
  EXPECT_EQ(setting(loaded, "gone"), "(unset)");
  EXPECT_EQ(setting(loaded, "url"), "hdfs://h/?a=1&b=<2>3");
  EXPECT_EQ(setting(loaded, "fixed"), "1");
  EXPECT_EQ(setting(loaded, "open"), "2");
  EXPECT_EQ(setting(loaded, "short"), "${user.name}");
  EXPECT_EQ(catalog::find_property(loaded.facts().settings, "host")->place.text(), "host");
}

TEST(SiteFiles, EachKeepsItsDefaultFileSystemUnlessOneIsSet) {
  const std::vector<Source> files = {
      {"a.xml", site(property("fs.default.name", "hdfs://old") + property("fs.defaultFS", "hdfs://a"))},
      {"b.xml", site(property("fs.defaultFS", "hdfs://b"))}};
  EXPECT_THAT(Loaded(files).warnings(), ElementsAre(HasSubstr("several default file systems (hdfs://a, hdfs://b)")));
  EXPECT_THAT(Loaded(files, {.settings = {{"fs.defaultFS", "s3a://c"}}}).estate().file_systems().default_stores(),
              ElementsAre("s3://c"));
}

TEST(SiteFiles, IncludeOnlyLocalFilesAndEachOnce) {
  const test::TempFolder folder;
  const auto include = [](const std::string& href, const std::string& inner = "") {
    return "<xi:include href='" + href + "'>" + inner + "</xi:include>\n";
  };
  folder.write("more/links.xml", site(property("a", "1") + include("../core-site.xml")));
  const Loaded loaded({Source{folder.write(
      "core-site.xml", site(include("more/links.xml") + include("none.xml") + include("http://host.invalid/x.xml") +
                            include("none.xml", "<xi:fallback>" + property("b", "2") + "</xi:fallback>")))}});
  EXPECT_EQ(loaded.facts().settings.size(), 2U);
  EXPECT_EQ(setting(loaded, "a") + setting(loaded, "b"), "12");
  EXPECT_THAT(loaded.errors(), ElementsAre("4:2 cannot include none.xml: there is no such file",
                                           EndsWith("only local files are included")));
}

TEST(SiteFiles, ReferencesAndNestingHaveLimits) {
  EXPECT_THAT(Loaded("a.xml", site(property("a", "${b}") + property("b", "${a}"))).errors(),
              ElementsAre(HasSubstr("form a circle"), HasSubstr("form a circle")));
  std::string laughs = property("k0", "ha");
  for (int i = 1; i <= 12; ++i) {
    const std::string previous = absl::StrCat("${k", i - 1, "}");
    laughs += property(absl::StrCat("k", i), previous + previous + previous);
  }
  const Loaded loaded("a.xml", site(laughs));
  EXPECT_EQ(setting(loaded, "k2").size(), 18U);
  EXPECT_THAT(loaded.errors(), testing::Contains(HasSubstr("references in k12")));

  std::string nested = property("a", "1");
  for (int i = 0; i < 20; ++i) nested = "<configuration>" + nested + "</configuration>";
  EXPECT_EQ(setting(Loaded("a.xml", site(nested)), "a"), "1");
  EXPECT_THAT(Loaded("a.xml", site("<configuration>" + nested + "</configuration>")).errors(),
              ElementsAre(HasSubstr("more than 20 deep")));
  EXPECT_THAT(Loaded("a.xml", "<!DOCTYPE configuration [<!ENTITY a SYSTEM 'b.xml'>]><configuration>&a;</configuration>")
                  .errors(),
              ElementsAre(HasSubstr("not expanded")));
}

}  // namespace
}  // namespace viewshed::sources
