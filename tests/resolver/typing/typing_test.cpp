#include "resolver/typing/typing.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <gtest/gtest.h>

#include <array>

#include "catalog/warehouse.h"
#include "resolver/typing/signatures.h"
#include "resolver/view_graph.h"
#include "support/files.h"

namespace viewshed::resolver {
namespace {

constexpr std::array kDialects = {Dialect::kHive, Dialect::kSpark, Dialect::kTrino, Dialect::kDrill};

std::string cases_path(std::string_view file) {
  return test::project_path(absl::StrCat("tests/resolver/typing/cases/", file));
}

constexpr std::string_view kColumns =
    "ti tinyint, si smallint, i int, bi bigint, f float, d double, de decimal(10,2), dw decimal(38,20), s string, "
    "v varchar(10), w varchar(20), c char(5), bn binary, b boolean, dt date, ts timestamp, tn timestamp_ntz, "
    "ym interval year to month, ds interval day to second, dd interval day, ai array<int>, ad array<double>, "
    "m map<string,int>, st struct<a:int,b:string>, items array<struct<sku:varchar(8),qty:int>>";

std::unique_ptr<const catalog::Warehouse> warehouse_with_t() {
  const Type row = catalog::parse_column_list(kColumns);
  const ObjectName name{"default", "t"};
  catalog::WarehouseBuilder builder;
  builder.estate("").tables[name] = {.name = name, .columns = {row.children().begin(), row.children().end()}};
  return std::move(builder).build();
}

/// The columns of `SELECT <items> FROM t`, or of `items` itself if that is a query.
std::vector<OutputColumn> columns_of(std::string_view items, const Syntax& syntax) {
  static const auto warehouse = warehouse_with_t();
  const std::string sql = items.starts_with("SELECT ") ? std::string(items) : absl::StrCat("SELECT ", items, " FROM t");
  Summary summary = ViewGraph(*warehouse->estates()[0]).resolve(Statement{Place::whole("query", sql), syntax});
  for (const Problem& problem : summary.problems) ADD_FAILURE() << sql << ": " << problem.message;
  return std::move(summary.columns);
}

std::string type_of(const OutputColumn& column) { return column.type.str(); }
std::string name_of(const OutputColumn& column) { return column.name; }

/// Each line is `SQL ==> expected`, with ` | ` between columns, or a comment.
void check_cases(std::string_view file, const Syntax& syntax, std::string (*describe)(const OutputColumn&)) {
  const std::vector<std::string> lines = test::read_lines(cases_path(file));
  ASSERT_FALSE(lines.empty());
  for (const std::string& line : lines) {
    if (line.starts_with("--")) continue;
    const std::pair<std::string_view, std::string_view> parts = absl::StrSplit(line, " ==> ");
    const auto append = [describe](std::string* out, const OutputColumn& column) { *out += describe(column); };
    EXPECT_EQ(absl::StrJoin(columns_of(parts.first, syntax), " | ", append), parts.second) << parts.first;
  }
}

TEST(Typing, Spark) { check_cases("spark.txt", {Dialect::kSpark}, type_of); }
TEST(Typing, SparkAnsi) { check_cases("spark_ansi.txt", {.dialect = Dialect::kSpark, .ansi = true}, type_of); }
TEST(Typing, Hive) { check_cases("hive.txt", {Dialect::kHive}, type_of); }
TEST(Typing, Trino) { check_cases("trino.txt", {Dialect::kTrino}, type_of); }
TEST(Typing, Drill) { check_cases("drill.txt", {Dialect::kDrill}, type_of); }

TEST(GeneratedNames, Spark) { check_cases("spark_names.txt", {Dialect::kSpark}, name_of); }

TEST(GeneratedNames, OtherDialectsNumberColumnsButNameFields) {
  for (const auto& [dialect, expected] :
       {std::pair(Dialect::kHive, "_c1"), std::pair(Dialect::kTrino, "_col1"), std::pair(Dialect::kDrill, "EXPR$1")}) {
    const std::vector<OutputColumn> columns = columns_of("items[1].sku, i + 1", {dialect});
    ASSERT_EQ(columns.size(), 2U);
    EXPECT_EQ(columns[0].name, "sku");
    EXPECT_EQ(columns[1].name, expected);
  }
}

TEST(GeneratedNames, ANameThatWouldDoubleAtEachLevelIsTheAuthorsText) {
  std::string sql = "b";
  for (int level = 0; level < 60; ++level) sql = absl::StrCat("(", sql, ") BETWEEN false AND true");
  EXPECT_EQ(columns_of(sql, {Dialect::kSpark}).at(0).name, sql);
}

TEST(Signatures, EachNameIsFoundInItsDialectsAndHasOneRow) {
  for (const Builtin& signature : signatures()) {
    for (const std::string_view name : absl::StrSplit(signature.names, ' ')) {
      for (const Dialect dialect : kDialects) {
        EXPECT_EQ(find_builtin(name, dialect) == &signature, (signature.dialects & only(dialect)) != 0)
            << name << " in " << to_string(dialect);
      }
    }
  }
}

TEST(Signatures, LookUpIgnoresCase) {
  ASSERT_NE(find_builtin("sum", Dialect::kHive), nullptr);
  EXPECT_EQ(find_builtin("SuM", Dialect::kHive), find_builtin("sum", Dialect::kHive));
  EXPECT_EQ(find_builtin("", Dialect::kHive), nullptr);
  EXPECT_EQ(find_builtin(std::string(1000, 'a'), Dialect::kHive), nullptr);
}

TEST(Signatures, WrongArgumentsGiveWellFormedTypes) {
  const Type samples = catalog::parse_column_list(
      "a mystery, b void, c int, d decimal(38,38), e varchar(2), f array<struct<>>, g map<int,int>, h uniontype<int>");
  for (const Builtin& signature : signatures()) {
    for (const Field& sample : samples.children()) {
      for (std::size_t count = 0; count <= 4; ++count) {
        const std::vector<Operand> arguments(count, {sample.type});
        const std::string type = call_type(signature, arguments, {kDialects.at(count % kDialects.size())}).str();
        EXPECT_EQ(catalog::parse_hive_type(type).str(), type) << signature.names;
        EXPECT_EQ(lambda_parameter_types(signature, arguments, 2).size(), 2U);
      }
    }
  }
}

}  // namespace
}  // namespace viewshed::resolver
