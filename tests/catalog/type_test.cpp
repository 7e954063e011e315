#include "catalog/type.h"

#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

#include <utility>

#include "base/limits.h"

namespace viewshed::catalog {
namespace {

using Cases = std::initializer_list<std::pair<std::string_view, std::string_view>>;

std::string repeated(std::string_view text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) result += text;
  return result;
}

std::string row_text(const std::optional<std::vector<Field>>& fields) {
  return fields ? Type::structure(*fields).str() : "(none)";
}

TEST(TypeText, ReadsBackWhatItPrints) {
  for (const std::string_view text : {"void",
                                      "boolean",
                                      "tinyint",
                                      "smallint",
                                      "int",
                                      "bigint",
                                      "float",
                                      "double",
                                      "decimal(38,18)",
                                      "string",
                                      "char(3)",
                                      "varchar(120)",
                                      "binary",
                                      "date",
                                      "time",
                                      "timestamp",
                                      "timestamp_ntz",
                                      "timestamp with local time zone",
                                      "interval_year_month",
                                      "interval_day_time",
                                      "interval day",
                                      "interval hour to second",
                                      "interval",
                                      "variant",
                                      "struct<>",
                                      "uniontype<int,array<string>>",
                                      "map<string,struct<Id:int,tags:array<decimal(4,2)>>>",
                                      "struct<first name:string,$a.b-c:int,comment:int>"}) {
    EXPECT_EQ(parse_hive_type(text).str(), text);
  }
}

TEST(TypeText, ReadsEachEnginesSpelling) {
  for (const auto& [text, expected] : Cases{
           {" DECIMAL ( 12 , 2 )\r\n", "decimal(12,2)"},
           {"decimal", "decimal(10,0)"},
           {"numeric(5)", "decimal(5,0)"},
           {"DOUBLE  PRECISION", "double"},
           {"timestamp with local time zone('UTC')", "timestamp with local time zone"},
           {"STRUCT<`a``b:c`: LONG NOT NULL COMMENT 'x:y, it\\'s', d STRING COLLATE UTF8_LCASE>",
            "struct<a`b:c:bigint,d:string>"},
           {"array(varchar)", "array<string>"},
           {"map(varchar(3), row(a integer, \"b c\" real))", "map<varchar(3),struct<a:int,b c:float>>"},
           {"row(integer, varchar(2), timestamp with time zone)",
            "struct<field0:int,field1:varchar(2),field2:timestamp with local time zone>"},
           {"row(date date, at timestamp(3) with time zone)", "struct<date:date,at:timestamp with local time zone>"},
           {"array<geometry>", "array<unknown>"},
       }) {
    EXPECT_EQ(parse_hive_type(text).str(), expected) << text;
  }
}

TEST(TypeText, ReadsWhatGlueAndSparkPrint) {
  for (const auto& [text, expected] : Cases{
           {"struct<xmlns:xsi:string,@id:int,a.b:int>", "struct<xmlns:xsi:string,@id:int,a.b:int>"},
           {"struct<price (usd):decimal(9,2),it's:int,a,b:int>", "struct<price (usd):decimal(9,2),it's:int,a,b:int>"},
           {"struct < a : array < int > , 名前 : string >", "struct<a:array<int>,名前:string>"},
           {"struct<id:int,s:struct<a:int,... 3 more fields>>", "struct<id:int,s:unknown>"},
           {"array<struct<a:int, ... 1 more field>>", "array<unknown>"},
           {"STRUCT<a INT COMMENT \"x: y\", b: STRING COLLATE `UNICODE_CI` NOT NULL>", "struct<a:int,b:string>"},
           {"map<varchar(3) collate system.builtin.UTF8_LCASE,int>", "map<varchar(3),int>"},
           {"array<INTERVAL DAY(2) TO SECOND(6)>", "array<interval day to second>"},
           {"struct<g:geometry(OGC:CRS84),c:choice<int,string>,n:int>", "struct<g:unknown,c:unknown,n:int>"},
           {"set<string>", "array<string>"},
       }) {
    EXPECT_EQ(parse_hive_type(text).str(), expected) << text;
  }
  EXPECT_EQ(parse_hive_type("struct<ns:a:int,b,c:int>").children().size(), 2U);
}

TEST(TypeText, BrokenTextIsUnknown) {
  for (const std::string_view text :
       {"", "array", "array<int", "array<int>>", "array<int,int>", "map<int>", "struct<a>", "struct<:int>",
        "struct<`a:int>", "decimal(x)", "decimal(39,0)", "decimal(2,3)", "interval month to day", "<derived>"}) {
    EXPECT_FALSE(parse_hive_type(text).known()) << text;
  }
}

TEST(TypeText, ReadsColumnLists) {
  EXPECT_EQ(parse_column_list("a INT, `b c` ARRAY<STRING>, d: DECIMAL(3,1)").str(),
            "struct<a:int,b c:array<string>,d:decimal(3,1)>");
  EXPECT_FALSE(parse_column_list("a INT,").known());
}

TEST(TypeLimits, NestingStopsAtTheLimit) {
  const auto text = [](int depth) { return repeated("array<", depth) + "int" + repeated(">", depth); };
  const Type deepest = parse_hive_type(text(limits::kMaxNesting));
  EXPECT_EQ(deepest.str(), text(limits::kMaxNesting));
  EXPECT_FALSE(Type::array(deepest).known());
  EXPECT_FALSE(parse_hive_type(text(limits::kMaxNesting + 1)).known());
  EXPECT_FALSE(parse_hive_type(text(200'000)).known());
}

TEST(TypeLimits, SizeStopsAtTheLimit) {
  std::vector<Field> fields(limits::kMaxTypeParts, {"a", Type(Type::Kind::kInt)});
  EXPECT_TRUE(Type::structure(fields).known());
  fields.emplace_back();
  EXPECT_FALSE(Type::structure(fields).known());
}

TEST(TypeLimits, DeepJsonIsCutOff) {
  const auto nest = [](std::string_view open) { return repeated(open, 5000) + "\"int\"" + repeated("}", 5000); };
  const Type spark = parse_spark_json_type(nest(R"({"type":"array","elementType":)"));
  const std::string avro = row_text(parse_avro_schema(
      absl::StrCat(R"({"type":"record","fields":[{"name":"a","type":)", nest(R"({"type":"array","items":)"), "}]}")));
  EXPECT_NE(spark.str().find("unknown"), std::string::npos);
  EXPECT_NE(avro.find("unknown"), std::string::npos);
}

TEST(SparkSchema, KeepsCaseAndDeclaredLengths) {
  EXPECT_EQ(row_text(parse_spark_schema(R"json({"type":"struct","fields":[
    {"name":"entryId","type":"long","nullable":true,"metadata":{}},
    {"name":"code","type":"string","metadata":{"__CHAR_VARCHAR_TYPE_STRING":"varchar(8)"}},
    {"name":"tags","type":{"type":"array","elementType":"string"},
     "metadata":{"__CHAR_VARCHAR_TYPE_STRING":"array<char(2)>"}},
    {"name":"m","type":{"type":"map","keyType":"short","valueType":
      {"type":"struct","fields":[{"name":"At","type":"timestamp_ntz"}]}}},
    {"name":"point","type":{"type":"udt","sqlType":"decimal(4,1)"}},
    {"name":"odd","type":7}]})json")),
            "struct<entryId:bigint,code:varchar(8),tags:array<char(2)>,m:map<smallint,struct<At:timestamp_ntz>>,"
            "point:decimal(4,1),odd:unknown>");
}

TEST(SparkSchema, RefusesWhatIsNoSchema) {
  for (const std::string_view json : {"", "[]", R"("long")", R"({"type":"struct","fields":[)", R"({"type":"struct"})",
                                      R"({"type":"struct","fields":[{"type":"long"}]})"}) {
    EXPECT_EQ(parse_spark_schema(json), std::nullopt) << json;
  }
}

TEST(AvroSchema, MapsTypesAsHiveDoes) {
  EXPECT_EQ(row_text(parse_avro_schema(R"({"type":"record","name":"Payment","namespace":"shop","fields":[
    {"name":"paymentId","type":"long"},
    {"name":"note","type":["null",{"type":"string","avro.java.string":"String"}]},
    {"name":"either","type":["int","null","bytes"]},
    {"name":"amount","type":{"type":"fixed","name":"Money","size":8,"logicalType":"decimal","precision":9,"scale":2}},
    {"name":"fee","type":"Money"},
    {"name":"day","type":{"type":"int","logicalType":"date"}},
    {"name":"code","type":{"type":"string","logicalType":"varchar","maxLength":4}},
    {"name":"state","type":{"type":"enum","name":"State","symbols":["A"]}},
    {"name":"by","type":{"type":"record","name":"User","fields":[{"name":"Boss","type":["null","User"]}]}},
    {"name":"others","type":{"type":"map","values":{"type":"array","items":"shop.State"}}}]})")),
            "struct<paymentid:bigint,note:string,either:uniontype<int,binary>,amount:decimal(9,2),fee:decimal(9,2),"
            "day:date,code:varchar(4),state:string,by:struct<boss:unknown>,others:map<string,array<string>>>");
}

TEST(AvroSchema, RefusesWhatIsNoRecord) {
  for (const std::string_view json :
       {"none", R"("int")", R"({"type":"record"})", R"({"type":"record","fields":[{"type":"int"}]})"}) {
    EXPECT_EQ(parse_avro_schema(json), std::nullopt) << json;
  }
}

}  // namespace
}  // namespace viewshed::catalog
