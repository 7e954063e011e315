#include "sources/metastore/decoder.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <gmock/gmock.h>

#include "captured.h"

namespace viewshed::sources::metastore {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

std::string describe(const std::vector<catalog::Field>& columns) {
  return absl::StrJoin(columns, ", ", [](std::string* out, const catalog::Field& column) {
    absl::StrAppend(out, column.name, " ", column.type.str());
  });
}

class Decoder : public testing::Test {
 protected:
  catalog::Table table(const StoredTable& stored) { return std::get<catalog::Table>(decode(stored)); }
  catalog::View view(const StoredTable& stored) { return std::get<catalog::View>(decode(stored)); }
  Relation decode(const StoredTable& stored) { return decode_table(stored, "origin", warnings); }

  static StoredTable captured(std::string_view name) {
    for (const StoredTable& stored : captured_tables()) {
      if (absl::StrCat(stored.database, ".", stored.name) == name) return stored;
    }
    throw std::out_of_range(std::string(name));
  }

  static StoredTable trino_view(std::string_view json, std::string_view kind = "View") {
    return {.database = "mart",
            .name = "v",
            .type = "VIRTUAL_VIEW",
            .parameters = {{"presto_view", "true"}},
            .columns = {{"dummy", "string"}},
            .view_original_text = absl::StrCat("/* Presto ", kind, ": ", absl::Base64Escape(json), " */"),
            .view_expanded_text = "/* Presto View */"};
  }

  static auto one_warning(const std::string& words) { return ElementsAre(Field(&Problem::message, HasSubstr(words))); }

  std::vector<Problem> warnings;
};

TEST_F(Decoder, ReadsEveryCapturedObjectWithoutDoubt) {
  int views = 0;
  for (const StoredTable& stored : captured_tables()) {
    const Relation relation = decode(stored);
    if (const auto* decoded = std::get_if<catalog::View>(&relation)) {
      ++views;
      EXPECT_EQ(decoded->declined, "") << stored.name;
    } else {
      EXPECT_THAT(std::get<catalog::Table>(relation).columns, testing::Not(IsEmpty())) << stored.name;
    }
  }
  EXPECT_EQ(views, 36);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Decoder, FindsTheFilesFormatAndColumnsOfCapturedTables) {
  struct Case {
    std::string_view name, location, format, columns;
    std::size_t partition_columns = 0;
  };
  for (const Case& expected : std::initializer_list<Case>{
           {"finance.fx_rates", "s3a://acme-finance/fx", "csv", "currency string, rate double"},
           {"finance.payroll", "abfss://finance@acmelake.dfs.core.windows.net/payroll", "parquet",
            "employee_id int, iban string, net decimal(10,2), month string", 1},
           {"analytics.crm_accounts", "", "jdbc", "ACCOUNT_ID int, OWNER_NAME char(3)"},
           {"analytics.scores", "dbfs:/user/hive/warehouse/analytics.db/scores", "orc", "id bigint, Score double"},
           {"landing.leads_csv", "s3a://acme-landing/leads", "textfile", "id string, company string, score string"},
           {"landing.payments_avro", "s3a://acme-landing/payments", "avro",
            "paymentid bigint, card string, currency string"},
           {"sales.orders", "s3a://acme-sales/orders", "parquet",
            "id bigint, customer_id bigint, amount decimal(12,2), status string, placed_at timestamp, dt string, "
            "region string",
            2},
       }) {
    SCOPED_TRACE(expected.name);
    const catalog::Table decoded = table(captured(expected.name));
    EXPECT_EQ(decoded.location.uri, expected.location);
    EXPECT_EQ(decoded.storage.format, expected.format);
    EXPECT_EQ(describe(decoded.columns), expected.columns);
    EXPECT_EQ(decoded.partition_column_count, expected.partition_columns);
  }
}

TEST_F(Decoder, JoinsASplitSchemaAndWarnsOfAMissingPart) {
  StoredTable stored = captured("analytics.features");
  stored.columns = {{"col", "array<string>"}};
  EXPECT_EQ(table(stored).columns.size(), 73);
  EXPECT_EQ(table(stored).storage.buckets, 8);

  stored.parameters["spark.sql.sources.schema.numParts"] = "4000000000";
  EXPECT_THAT(table(stored).columns, IsEmpty());
  EXPECT_THAT(warnings, one_warning("analytics.features: the schema that Spark stored is damaged"));
}

TEST_F(Decoder, PutsSparksPartitionColumnsLast) {
  StoredTable stored = captured("finance.payroll");
  stored.parameters["spark.sql.sources.schema.partCol.0"] = "Employee_ID";
  EXPECT_EQ(describe(table(stored).columns), "iban string, net decimal(10,2), month string, employee_id int");
}

TEST_F(Decoder, PrefersHivesColumnsOnceHiveHasAlteredASerDeTableOfSpark) {
  StoredTable stored = captured("analytics.scores");
  stored.columns.push_back({"added", "int"});
  EXPECT_EQ(describe(table(stored).columns), "id bigint, score double, added int");
}

TEST_F(Decoder, TakesThePathThatSparkReads) {
  StoredTable stored = captured("finance.budgets");
  stored.serde_parameters = {{"PATH", "/mnt/restricted/budgets/"}};
  EXPECT_EQ(table(stored).location.uri, "dbfs:/mnt/restricted/budgets");
  EXPECT_THAT(warnings, IsEmpty());

  stored.serde_parameters = {{"path", "/budgets"}};
  EXPECT_EQ(table(stored).location.uri, "/budgets");
  EXPECT_THAT(warnings, one_warning("Spark reads it at /budgets and Hive at dbfs:/mnt/restricted/budgets"));
}

TEST_F(Decoder, KeepsPasswordsSoThatTheyCanBeMaskedElsewhere) {
  StoredTable stored = captured("analytics.crm_accounts");
  stored.serde_parameters["password"] = "hunter2";
  const catalog::Properties options = table(stored).storage.options;
  EXPECT_EQ(catalog::find_property(options, "password")->value, "hunter2");
}

TEST_F(Decoder, TakesTheEmptySchemaOfADeltaTableAsUnknown) {
  const catalog::Table decoded =
      table({.name = "t",
             .parameters = {{"spark.sql.sources.provider", "DELTA"},
                            {"spark.sql.sources.schema", R"({"type":"struct","fields":[]})"}},
             .columns = {{"col", "array<string>"}},
             .location = "dbfs:/user/hive/warehouse/t-__PLACEHOLDER__",
             .input_format = "org.apache.hadoop.mapred.SequenceFileInputFormat",
             .serde_parameters = {{"path", "s3://lake/t"}}});
  EXPECT_EQ(decoded.storage.format, "delta");
  EXPECT_EQ(decoded.location.uri, "s3://lake/t");
  EXPECT_THAT(decoded.columns, IsEmpty());
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Decoder, RecognisesIcebergBehindFillers) {
  StoredTable stored{.name = "t",
                     .parameters = {{"table_type", "Iceberg"}, {"write.data.path", "s3://lake/t/data"}},
                     .location = "s3://lake/t",
                     .input_format = "org.apache.hadoop.mapred.FileInputFormat"};
  EXPECT_EQ(table(stored).storage.format, "iceberg");
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Decoder, TakesHivesExpandedTextAndPartitionColumns) {
  const catalog::View decoded = view(captured("reporting.orders_by_day"));
  EXPECT_THAT(std::string(decoded.body.text()), HasSubstr("`sales`.`orders`"));
  EXPECT_EQ(decoded.body.source->name(), "origin#reporting.orders_by_day");
  EXPECT_EQ(decoded.syntax, Syntax{});
  EXPECT_EQ(describe(decoded.columns), "id bigint, amount decimal(12,2), dt string");
}

TEST_F(Decoder, KeepsWhatSparkRecordedOfAView) {
  const catalog::View totals = view(captured("analytics.ledger_totals"));
  EXPECT_EQ(totals.default_database, "finance");
  EXPECT_EQ(totals.default_catalog, "");
  EXPECT_THAT(totals.query_outputs, ElementsAre("account", "Amount_Sum"));
  EXPECT_EQ(describe(totals.columns), "acct string, total decimal(28,4)");
  EXPECT_FALSE(totals.syntax.double_quotes_name());
  EXPECT_TRUE(view(captured("analytics.ansi_path")).syntax.double_quotes_name());
}

TEST_F(Decoder, ReadsTheViewsOfOtherSparkVersions) {
  StoredTable stored = captured("analytics.ledger_all");
  stored.parameters["view.catalogAndNamespace.part.0"] = "Main";
  EXPECT_EQ(view(stored).default_catalog, "main");

  stored.parameters["view.schemaMode"] = "EVOLUTION";
  EXPECT_THAT(view(stored).columns, IsEmpty());
  EXPECT_THAT(view(stored).query_outputs, IsEmpty());

  stored.parameters = {{"view.default.database", "HR"}};
  EXPECT_EQ(view(stored).default_database, "hr");
  EXPECT_EQ(view(stored).syntax.dialect, Dialect::kSpark);
}

TEST_F(Decoder, DeclinesASparkViewWhoseRecordsAreDamaged) {
  for (const char* key : {"view.catalogAndNamespace.part.1", "view.query.out.col.2"}) {
    StoredTable stored = captured("analytics.ledger_all");
    stored.parameters.erase(key);
    EXPECT_THAT(view(stored).declined, HasSubstr("damaged")) << key;
  }
}

TEST_F(Decoder, OpensTrinoAndAthenaViews) {
  constexpr std::string_view kJson = R"({"originalSql": "SELECT \"n\" FROM orders", "catalog": "awsdatacatalog",
      "schema": "Sales", "columns": [{"name": "n", "type": "integer"}], "owner": "amy"})";
  const catalog::View decoded = view(trino_view(kJson));
  EXPECT_EQ(decoded.body.text(), R"(SELECT "n" FROM orders)");
  EXPECT_EQ(decoded.syntax.dialect, Dialect::kTrino);
  EXPECT_EQ(decoded.default_database, "sales");
  EXPECT_EQ(decoded.default_catalog, "");
  EXPECT_EQ(decoded.owner.name, "amy");
  EXPECT_EQ(describe(decoded.columns), "n int");

  EXPECT_TRUE(view(trino_view(kJson, "Materialized View")).materialized);
  EXPECT_EQ(view(trino_view(R"({"originalSql": "SELECT 1", "catalog": "pg"})")).default_catalog, "pg");
}

TEST_F(Decoder, DeclinesATrinoViewThatCannotBeOpened) {
  const std::string deep(100'000, '[');
  for (const std::string_view json : {std::string_view("{"), {"[]"}, {R"({"originalSql": 1})"}, {deep}}) {
    EXPECT_THAT(view(trino_view(json)).declined, HasSubstr("Trino"));
  }
  StoredTable stored = trino_view("");
  stored.view_original_text = "/* Presto View: not base64! */";
  EXPECT_THAT(view(stored).declined, HasSubstr("Trino"));
}

TEST_F(Decoder, SaysWhenAViewsTextOrDatabaseIsNotRecorded) {
  StoredTable stored{.database = "d", .name = "v", .type = "VIRTUAL_VIEW"};
  EXPECT_THAT(view(stored).declined, HasSubstr("no text"));

  stored.view_original_text = "SELECT 1";
  EXPECT_EQ(view(stored).body.text(), "SELECT 1");
  EXPECT_THAT(std::exchange(warnings, {}), one_warning("no expanded text"));

  stored.parameters["table_type"] = "ICEBERG-VIEW";
  EXPECT_EQ(view(stored).syntax.dialect, Dialect::kSpark);
  EXPECT_THAT(warnings, one_warning("Iceberg view"));
}

}  // namespace
}  // namespace viewshed::sources::metastore
