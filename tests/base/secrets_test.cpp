#include "base/secrets.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "base/known_secrets.h"

namespace viewshed {
namespace {

/// The secret stands between « and ».
const std::vector<std::string> kHits = {
    "s3a://«KEYID:SECRET»@lake/hr/pay",
    "FROM parquet.`s3n://«KEYID:se/cr+et»@lake/hr` JOIN b",
    "s3a://«KEYID:1234/abc»@lake/hr",
    "s3a://«KEYID:se@cret»@lake/hr@2",
    "'postgresql://«etl:hunter2»@db:5432/crm'",
    "wasbs://c@a.blob.core.windows.net/p?sv=2020-08-04&sig=«AbC%2Fd%3D»&sp=r",
    "https://b.s3.amazonaws.com/k?X-Amz-Signature=«abc123»&X-Amz-Security-Token=«tok»",
    "'https://api.example/v1?token=«abc»' AS url",
    "jdbc:mysql://db/hive?user=hive&amp;password=«hunter2»</value>",
    "jdbc:sqlserver://db:1433;user=a@b;password=«a&b»;encrypt=true",
    "jdbc:sqlserver://db;PWD=«{a;b}»;encrypt=true",
    "'jdbc:teradata://db/USER=etl,PASSWORD=«x»'",
    "'jdbc:db2://db:50000/crm:password=«x»;'",
    "'Server=db; Password = «x»; Encrypt=yes'",
    "USING 'env AWS_SECRET_ACCESS_KEY=«x» load.py --password «y» --fast'",
    "'Authorization: Basic «ZXRsOmh1bnRlcjJodW50ZXIy»'",
    "/mnt/hr,s3a://lake/hr,sse-c:«AbC/d+E=»",
    "<property><name>fs.s3a.secret.key</name><value><![CDATA[«a</b»]]></value></property>",
    R"("s3a:\/\/«KEYID:SECRET»@lake\/hr")",
    R"("wasbs://c@a/p?sv=1\u0026sig=«AbC»\u0026sp=r")",
    R"("PlainLoginModule required username=\"u\" password=\"«hunter2»\";")",
    "jdbc:oracle:thin:scott/«tiger»@db:1521/orcl",
    "'host=db password=«hunter2» user=etl'",
    "DefaultEndpointsProtocol=https;AccountName=a;AccountKey=«AbC/d+E==»;EndpointSuffix=core.windows.net",
    "OPTIONS (user 'etl', password '«x»')",
    "OPTIONS (password = \"«)x»\", token = '«z»')",
    "  PASSWORD '«it''s»',",
    "OPTIONS (`fs.s3a.secret.key` '«a\\'b»')",
    "TBLPROPERTIES ('hive.sql.dbcp.password'='«x»', 'a'='b')",
    "OPTIONS ('sfPassword' '«x»')",
    "read_files('s3://b/p', awsSecretKey => '«x»')",
    "WITH (CREDENTIAL (AZURE_SAS_TOKEN = '«sv=1&sig=2»'))",
    "WHERE password = '«hunter2»'",
    "WHERE token='«0123456789abcdef»'",
    "SET fs.s3a.bucket.hr.secret.key = «AbC/d+E»;",
    "SET spark.hadoop.fs.azure.account.key.acct.dfs.core.windows.net=«AbC==»;",
    "SET fs.s3a.secret.key = «two words, it's» -- rotated\n;",
    "OPTIONS (password r'«a\\b»', pwd = R\"«c»\")",
    "OPTIONS (pass '«x»', 'es.net.http.auth.pass' '«y»', credentials '«z»', storageAccountAccessKey '«k»')",
    "USE d;\nset token = «abc»;",
    "[password=«abc,» a=b, token=«abc]»",
    "SET hivevar:db_password=«x»;",
    "conf.set(\"fs.azure.sas.c.acct.blob.core.windows.net\", \"«sv=1»\")",
    "USING 'load.py --password=«x» --fast'",
    "<property><name>fs.s3a.secret.key</name>\n  <value>«x»</value></property>",
    "<property><value>«x»</value><name>javax.jdo.option.ConnectionPassword</name></property>",
    "<property name=\"ssl.server.keystore.password\" value=\"«x»\"/>",
    R"({"fs.azure.account.oauth2.client.secret.acct.dfs.core.windows.net": "«x»"})",
    R"({"key": "fs.s3a.secret.key", "value": "«x»"})",
    "'PlainLoginModule required username=\"u\" password=\"«hunter2»\";'",
    "aes_decrypt(unbase64(f(a, b)), '«0123456789abcdef»', 'ECB')",
    "'Authorization: Bearer «abcdefgh.ijklmnop»'",
    "'-----BEGIN RSA PRIVATE KEY-----«\nMIIE\n»-----END RSA PRIVATE KEY-----'",
    "'«dapi" + std::string(32, 'a') + "»'",
    "'jdbc:sqlserver://h;password=«a<b»;encrypt=true'",
    "'jdbc:sqlserver://h;password=«(ab»;encrypt=true'",
    "'jdbc:sqlserver://h;password=«two words»;a=b'",
    "'jdbc:sqlserver://h;password=«it''s\\\\a\"b»'",
    "'user=etl, password=«x»'",
    "OPTIONS (user 'etl' password '«x»')",
    "OPTIONS (password /* old */ '«ab»' '«cd»', pwd «1234»)",
    "OPTIONS (password'«x»')",
    "CREATE USER u IDENTIFIED BY '«x»'",
    "WHERE password <> '«hunter2»' AND pwd!='«hunter3»' AND `password` == '«hunter4»'",
    "WHERE u.password NOT IN ('«hunter2»', '«hunter3»')",
    "WHERE '«hunter2»' = password OR password = md5('«hunter3»')",
    "WHERE password = -- rotated\n  '«hunter2»'",
    "WHERE props['password'] = '«hunter2»'",
    "aes_decrypt(enc, unbase64('«MDEyMzQ1Njc4OWFiY2RlZg==»'))",
    "aes_decrypt(enc, to_binary('«00112233445566778899»', 'hex'), 'GCM')",
    "aes_encrypt(a, X'«00112233445566778899»')",
    "aes_decrypt(key => '«0123456789abcdef»', input => enc, mode => 'ECB_MODE')",
    "regexp_replace(url, 'password=[^;]*', 'password=«Tr0ub4dor»')",
    "map('password', '«x7Kp2Qr9z1»')",
    R"("cfg": "{\"password\":\"«x»\"}")",
    R"("ViewOriginalText": "SELECT 1 WHERE password =\n  '«hunter2»'")",
    R"("spark_env_vars": {"DB_PASS": "«x»", "dbPw": "«z»"})",
    R"(spark.conf.set(f"fs.azure.account.key.{account}.dfs.core.windows.net", "«AbC==»"))",
    R"(spark.conf.set("fs.azure.account.key." + account + ".dfs.core.windows.net", "«AbC==»"))",
    R"(extra_configs = {f"fs.azure.sas.{c}.{a}.blob.core.windows.net": "«sv=1»"})",
    R"(Map("fs.azure.account.oauth2.client.secret" -> "«x»"))",
    R"(spark.read.option("password", "«x»").load())",
    R"(val password: String = "«hunter2»")",
    R"(os.environ["AWS_SECRET_ACCESS_KEY"] = "«AbC/d»")",
    R"x(spark.sql("SET fs.s3a.secret.key=«AbC»"); x = 1)x",
    "    \"conf.set(\\\"fs.s3a.secret.key\\\",\\n\",\n    \"  \\\"«x»\\\")\"",
    "export DB_PASSWORD=«x»; export API_TOKEN='«z»'",
    "beeline -u 'jdbc:hive2://h/d;ssl=true' -n etl \\\n  -p «pw» -e 'SELECT 1'",
    "mysql -u root -p«pw» crm",
    "SELECT 1 -- password: «hunter2» for now\n/* api_key = «x7Kp2Qr9z1» */",
    R"(select '{{ env_var("DB_PASSWORD", "«x»") }}', '{{ env_var("DBT_ENV_SECRET_A", default="«z»") }}')",
    "hive --hivevar db_password=«x» -e 'SELECT 1'",
    "«" + std::string(76, 'a') + "+AStabcdef==»",
    "OPTIONS (password '«never closed»\nFROM t",
};

const std::vector<std::string> kNearMisses = {
    "abfss://container@account.dfs.core.windows.net:443/p",
    "hdfs://nn:8020/user/a@b.example/x",
    "s3://lake/at=10:30/a@b",
    "s3a://${key}:${secret}@lake/p",
    "s3a://${hivevar:bucket}/a@b",
    "jdbc:sqlserver://db:1433;user=a@b",
    "s3://lake/token=abc/part-0",
    "OPTIONS (password secret('scope', 'key'))",
    "secret(scope => 'prod', key => 'password')",
    "OPTIONS (password '{{secrets/crm/password}}', token '${token}', pwd '****', secret '<your secret>')",
    "SELECT password, token, u.secret FROM users u",
    "SELECT a FROM u JOIN h ON u.password=h.password AND fs.token = h.token WHERE a=1 AND password=b",
    "WHERE password = '' OR token = 'SELECT' OR is_secret = 'maybe' OR has_password = 'unknown'",
    "UPDATE users\nSET password = other",
    "TBLPROPERTIES ('secret'='Y')",
    "WHERE pass = 'passed' OR credentials = 'MD'",
    "SELECT 'a' AS b --password is left out",
    "USING 'load.py --password --fast'",
    "WHERE plan = 'Basic internationalization'",
    "IF(token = 'abc', 1, 0)",
    "password STRING COMMENT 'the user password', b STRING COMMENT 'other'",
    "SELECT 'password=' || pw || ';', concat('x?token=', t, '&a=1'), 'Enter password ' AS p, 'q'",
    "regexp_extract(url, '&token=([^&]+)', 1) LIKE '%password=%'",
    "WHERE field IN ('password', 'token') AND props['password'] = other",
    "CASE k WHEN 'password' THEN 'hidden' END",
    "struct<password:string,token:int>",
    "-- password: the user's own\n-- password: sha256 of it\n-- AND password = t2.password",
    R"({"name":"password","type":"string"})",
    R"({"NextToken": "abc"})",
    "<property><name>fs.s3a.secret.key</name></property><property><name>a</name><value>b</value></property>",
    "SELECT id=1, password=salary, a=2,password=b FROM t",
    "ON hive.db.u.password = h.password",
    "regexp_replace(password,'password=[^&]*','password=xxx')",
    "regexp_replace(password, password=[^&]*, password=xxx, 1)",
    "WHERE url LIKE '%?token=abc%' OR url NOT LIKE ANY ('a%', 's3a://key:a%@%')",
    "concat(url, &token=, token), RLIKE(url, ;password=abc)",
    "WHERE password NOT IN ('', 'NULL', 'unknown')",
    "WHERE url RLIKE 'x;password=abc'",
    "WITH SERDEPROPERTIES ('mapping.token' = 'access_token', 'mapping.password'='pw')",
    "TBLPROPERTIES ('write.metadata.metrics.column.password' = 'full')",
    "WHERE password IN (SELECT 'long enough' FROM t) AND bypass = 'route66'",
    "aes_decrypt(a, to_binary(k, 'base64'))",
    R"(url = "jdbc:x://h;password=" + password + ";a=b"; other = "jdbc:x://h;password="+pw+";")",
    R"(url = f"jdbc:x://{user}:{password}@h?password={password}")",
    R"(conf.set(f"fs.azure.account.key.{a}.dfs.core.windows.net", dbutils.secrets.get("scope", "key")))",
    R"(beeline -p "$PASSWORD" -e x && mkdir -p out)",
    "export DB_PASSWORD=$(cat file) API_TOKEN=$1",
    "aes_decrypt(ssn, secret('scope', 'a-rather-long-key-name'))",
    "SET fs.azure.account.keyprovider.acct.blob.core.windows.net=org.example.Provider;",
};

std::vector<std::string> descriptions(const std::string& text) {
  std::vector<std::string> found;
  for (const Secret& secret : find_secrets(text)) found.push_back(secret.what);
  return found;
}

std::string unmarked(std::string_view marked) { return absl::StrReplaceAll(marked, {{"«", ""}, {"»", ""}}); }

std::string masked_as_marked(std::string text) {
  for (std::size_t open = 0; (open = text.find("«")) != std::string::npos;) {
    text.replace(open, text.find("»") + std::string_view("»").size() - open, kSecretMask);
  }
  return text;
}

TEST(Secrets, AreMaskedAndNothingElseIs) {
  for (const std::string& marked : kHits) EXPECT_EQ(mask_secrets(unmarked(marked)), masked_as_marked(marked));
}

TEST(Secrets, NeedNoQuotesInYamlOrAShell) {
  for (const std::string marked :
       {"dev:\n  token: «abc» # mine\n  pass: '«x»'\n  user: etl", "- {password: «x», user: etl}",
        "password: |\n  «x»\n", "DB_PASSWORD=«x»\nsqoop import --password \"«y»\"",
        "password: \"{{ env_var('X') }}\"\nsecret:\n  a: b"}) {
    const std::string text = unmarked(marked);
    EXPECT_EQ(with_masks(text, find_secrets(text, Quoting::kBare)), masked_as_marked(marked));
  }
  EXPECT_EQ(quoting_of("profiles.YML", ""), Quoting::kBare);
  EXPECT_EQ(quoting_of("run", "#!/bin/bash\n"), Quoting::kBare);
  EXPECT_EQ(quoting_of("run.py", "#!/usr/bin/python\n"), Quoting::kQuoted);
}

void expect_masked(const std::string& password, std::initializer_list<std::string> texts) {
  KnownSecrets known;
  known.learn_setting("password", password);
  for (const std::string& marked : texts) EXPECT_EQ(known.mask(unmarked(marked)), masked_as_marked(marked)) << password;
}

TEST(KnownSecrets, AreFoundInEveryForm) {
  expect_masked("x7/K'p&2 Qr9", {"a«x7/K'p&2 Qr9»b", "'«x7/K''p&2 Qr9»'", R"('«x7/K\'p&2 Qr9»')", "«X7/K'P&2 QR9»",
                                 "?a=«x7%2FK%27p%262+Qr9»", R"("«x7\/K'p\u00262 Qr9»")", "«x7/K&apos;p&amp;2 Qr9»",
                                 "near '«x7/K'p&2»...'", "x7/K'p&2 Qr8"});
  expect_masked("41x7Kp2Qr9", {"LIKE '%«41x7Kp2Qr9»%'"});
}

TEST(KnownSecrets, AreFoundInBase64AtAnyOffset) {
  KnownSecrets known;
  known.learn_from("password '0123456789abcdef'");
  for (const std::string lead : {"", "a", "ab"}) {
    const std::string encoded = absl::Base64Escape(lead + "0123456789abcdef, and more");
    const std::vector<Secret> found = known.find(encoded);
    ASSERT_EQ(found.size(), 1) << lead;
    EXPECT_GE(found[0].span.size(), 20) << lead;
  }
}

TEST(KnownSecrets, AWeakValueIsMaskedOnlyWhereItCanBeNothingElse) {
  expect_masked("hunter2", {"a «hunter2» b", "hunter23 my_hunter2"});
  expect_masked("tiger", {"a = '«tiger»'", "concat(«tiger», id)", "SELECT tiger FROM t", "/user/tiger/x"});
  expect_masked("swordfish", {"'etl:«swordfish»'", "the table's swordfish isn't"});
  for (const char* common : {"hive", "1", "1000", "parquet"})
    expect_masked(common, {absl::StrCat("f(", common, ", '", common, "')")});

  KnownSecrets known;
  known.learn_from("WHERE password = 'tiger'");
  EXPECT_EQ(known.mask("(password = tiger) status = 'tiger'"), "(password = <redacted>) status = 'tiger'");
}

TEST(KnownSecrets, ANameIsSparedUpToARarity) {
  KnownSecrets known;
  known.learn_from("OPTIONS (password 'pay_2024', pwd 'x7Kp2Qr9z1')");
  known.spare("hr.pay_2024 x7Kp2Qr9z1", KnownSecrets::Rarity::kLongName);
  EXPECT_EQ(known.mask("pay_2024 x7Kp2Qr9z1"), "pay_2024 <redacted>");
}

TEST(KnownSecrets, ManyAndLongValuesAreFoundAnywhereInALongText) {
  KnownSecrets base;
  KnownSecrets known(&base);
  std::string text;
  std::string expected;
  for (int i = 0; i < 3000; ++i) {
    const std::string value = absl::StrCat("Zq", 1000000 + i, std::string(i % 100 == 0 ? 200 : 0, 'k'), "!");
    (i % 2 == 0 ? base : known).learn_setting("password", value);
    absl::StrAppend(&text, value, " and other words ");
    absl::StrAppend(&expected, kSecretMask, " and other words ");
  }
  EXPECT_TRUE(known.mask(text) == expected);
}

TEST(Secrets, MaskedTextGivesTheSameFindings) {
  for (const std::string& marked : kHits) {
    const std::string text = unmarked(marked);
    const std::string masked = mask_secrets(text);
    EXPECT_EQ(mask_secrets(masked), masked);
    EXPECT_EQ(descriptions(masked), descriptions(text)) << text;
  }
}

TEST(Secrets, NearMissesStaySilent) {
  for (const std::string& text : kNearMisses) EXPECT_EQ(mask_secrets(text), text);
}

TEST(Secrets, SettingsAreJudgedByKeyAndValue) {
  for (const char* key : {"password", "fs.s3a.secret.key", "fs.s3n.awsSecretAccessKey", "fs.s3a.session.token",
                          "fs.azure.account.key.a.blob.core.windows.net", "dfs.adls.oauth2.credential",
                          "javax.jdo.option.ConnectionPassword", "fs.gs.auth.service.account.private.key", "token"}) {
    EXPECT_TRUE(is_secret_setting(key, "x")) << key;
    EXPECT_FALSE(is_secret_setting(key, "{{secrets/a/b}}")) << key;
    EXPECT_FALSE(is_secret_setting(key, "")) << key;
  }
  for (const char* key :
       {"fs.s3a.access.key", "hive.cluster.delegation.token.store.class", "password.file", "key",
        "fs.azure.account.oauth2.client.id", "fs.azure.sas.token.provider.type.a.dfs.core.windows.net"}) {
    EXPECT_FALSE(is_secret_setting(key, "x")) << key;
  }
  EXPECT_FALSE(is_secret_setting("fs.s3a.server-side-encryption.key", "arn:aws:kms:eu-west-1:1:key/2"));
  EXPECT_EQ(mask_setting("url", "jdbc:x://h?password=y"), "jdbc:x://h?password=<redacted>");
  EXPECT_EQ(mask_setting("password", "y"), kSecretMask);
}

TEST(Secrets, SpansAreOrderedAndWithinAnyText) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 5000; ++round) {
    std::string text;
    for (int piece = 0; piece < 3; ++piece) {
      const std::string& from = kHits[random() % kHits.size()];
      const std::size_t begin = random() % 2 == 0 ? 0 : random() % from.size();
      text += from.substr(begin, random() % (from.size() + 1));
    }
    std::uint32_t previous_end = 0;
    for (const Secret& secret : find_secrets(text)) {
      ASSERT_TRUE(previous_end <= secret.span.begin && secret.span.begin < secret.span.end) << text;
      previous_end = secret.span.end;
    }
    ASSERT_LE(previous_end, text.size()) << text;
  }
}

}  // namespace
}  // namespace viewshed
