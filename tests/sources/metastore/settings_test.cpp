#include "sources/metastore/thrift/settings.h"

#include <gmock/gmock.h>

#include "base/selection.h"

namespace viewshed::sources::metastore {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> addresses(std::string_view uri) {
  const Settings settings = parse_settings(uri, {}).value();
  std::vector<std::string> result;
  result.reserve(settings.addresses.size());
  for (const Address& address : settings.addresses) result.push_back(address.str());
  return result;
}

Settings parse(const catalog::Properties& properties) { return parse_settings("thrift://a", properties).value(); }

std::string refusal(const catalog::Properties& properties) {
  return std::string(parse_settings("thrift://a", properties).status().message());
}

TEST(MetastoreSettings, ReadsAddressesAsUsersWriteThem) {
  EXPECT_THAT(addresses("thrift://HMS.example"), ElementsAre("hms.example:9083"));
  EXPECT_THAT(addresses("THRIFT://a:1, thrift://b:2/,c"), ElementsAre("a:1", "b:2", "c:9083"));
  EXPECT_THAT(addresses("thrift://[::1]:7,[::2]"), ElementsAre("[::1]:7", "[::2]:9083"));
  for (const char* uri : {"thrift://", "thrift://a:", "thrift://a:0", "thrift://a:65536", "thrift://a,", "thrift://::1",
                          "thrift://user:secret@a", "thrift://a b", "thrift://a]"}) {
    EXPECT_FALSE(parse_settings(uri, {}).ok()) << uri;
  }
}

TEST(MetastoreSettings, TakesNoAddressFromASetting) {
  const Settings settings = parse({{"hive.metastore.uris", "thrift://other:1"}});
  ASSERT_EQ(settings.addresses.size(), 1);
  EXPECT_EQ(settings.addresses[0].host, "a");
}

TEST(MetastoreSettings, TakesTheCatalogOfTheUriOverTheDefault) {
  const catalog::Properties properties = {{"metastore.catalog.default", "spark"}};
  EXPECT_EQ(parse(properties).catalog, "spark");
  EXPECT_EQ(parse_settings("thrift://a/Other", properties)->catalog, "other");
  EXPECT_EQ(parse_settings("thrift://a/hive", properties)->catalog, "");
}

TEST(MetastoreSettings, TakesTheLastOfAnySpellingOfAKey) {
  EXPECT_TRUE(parse({{"hive.metastore.use.SSL", "false"}, {"metastore.use.ssl", " TRUE\n"}}).tls);
  EXPECT_TRUE(parse({{"spark.hadoop.hive.metastore.use.SSL", "true"}}).tls);
  EXPECT_TRUE(parse({}).verify_certificate);
}

TEST(MetastoreSettings, ReadsHivesUnits) {
  const auto timeout = [](const char* text) {
    return parse({{"hive.metastore.client.socket.timeout", text}}).call_timeout;
  };
  EXPECT_EQ(timeout("1800"), 30min);
  EXPECT_EQ(timeout("600S"), 10min);
  EXPECT_EQ(timeout("250 ms"), 250ms);
  EXPECT_EQ(timeout("1d"), 24h);
  EXPECT_GT(timeout("0"), 500h);
  EXPECT_GT(timeout("99999999999h"), 500h);
  EXPECT_EQ(parse({{"hive.thrift.client.max.message.size", "1gb"}}).max_message_bytes, 1U << 30U);
}

TEST(MetastoreSettings, ReadsTheClientKeysOfHive4) {
  const Settings http = parse({{"metastore.server.thrift.http.path", "other"},
                               {"hive.metastore.client.thrift.transport.mode", "http"},
                               {"metastore.client.thrift.http.path", "hms"}});
  EXPECT_TRUE(http.http);
  EXPECT_EQ(http.http_path, "/hms");
  for (const char* key : {"hive.thrift.client.max.message.size", "metastore.thrift.client.max.message.size"}) {
    EXPECT_EQ(parse({{key, "2mb"}}).max_message_bytes, 2U << 20U);
    EXPECT_EQ(parse({{key, "-1"}}).max_message_bytes, Settings().max_message_bytes);
    EXPECT_EQ(parse({{key, "0"}}).max_message_bytes, Settings().max_message_bytes);
    EXPECT_THAT(refusal({{key, "-2"}}), HasSubstr("a size"));
  }
}

TEST(MetastoreSettings, SplitsTheKerberosPrincipal) {
  const Settings each_host = parse({{"hive.metastore.kerberos.principal", "hms/_HOST@R.COM"}});
  EXPECT_EQ(each_host.kerberos_service, "hms");
  EXPECT_EQ(each_host.kerberos_host, "");
  EXPECT_EQ(parse({{"hive.metastore.kerberos.principal", "hive/lb.example@R.COM"}}).kerberos_host, "lb.example");
  EXPECT_EQ(parse({{"hadoop.rpc.protection", "privacy,integrity"}}).least_protection, Settings::Protection::kIntegrity);
}

TEST(MetastoreSettings, NamesABadValueAndWhereItStands) {
  const Place place = Place::whole("hive-site.xml", "\n\nmaybe").at({2, 7});
  EXPECT_EQ(refusal({{"hive.metastore.use.SSL", "maybe", place}}),
            "hive.metastore.use.SSL (hive-site.xml:3) must be true or false");
  EXPECT_THAT(refusal({{"hive.metastore.client.socket.timeout", "-1"}}), HasSubstr("a time"));
  EXPECT_THAT(refusal({{"hive.metastore.batch.retrieve.max", "0"}}), HasSubstr("from 1"));
  EXPECT_THAT(refusal({{"viewshed.metastore.connections", "65"}}), HasSubstr("to 64"));
  EXPECT_THAT(refusal({{"hive.metastore.client.auth.mode", "PLAIN"}}), HasSubstr("passwords are not supported"));
}

TEST(MetastoreSettings, KeepsHttpHeadersOnOneLineEach) {
  catalog::Properties properties = {{"metastore.client.transport.mode", "HTTP"},
                                    {"metastore.client.plain.username", "amy"},
                                    {"metastore.client.http.additional.headers", "X-Catalog=main"}};
  EXPECT_THAT(parse(properties).http_headers, ElementsAre("x-actor-username: amy", "X-Catalog: main"));
  properties[1].value = "amy\r\nX-Other: 1";
  EXPECT_THAT(refusal(properties), HasSubstr("control character"));
}

TEST(MetastoreSelection, MatchesDatabasesAndObjectsWithoutCase) {
  const Selection selection{.include = {"Sales*", "hr.pay_?"}, .exclude = {"*.tmp_*", "sales_old"}};
  EXPECT_TRUE(selection.selects({"sales_eu", "orders"}));
  EXPECT_TRUE(selection.selects({"hr", "pay_1"}));
  EXPECT_FALSE(selection.selects({"hr", "pay_10"}));
  EXPECT_FALSE(selection.selects({"sales", "tmp_1"}));
  EXPECT_FALSE(selection.selects({"sales_old", "orders"}));
  EXPECT_TRUE(selection.reaches("hr"));
  EXPECT_FALSE(selection.reaches("sales_old"));
  EXPECT_FALSE(selection.reaches("mart"));
  EXPECT_TRUE(Selection().selects({"any", "thing"}));
}

}  // namespace
}  // namespace viewshed::sources::metastore
