#include "sources/metastore/decoder.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <array>
#include <utility>

#include "sources/metastore/parameters.h"
#include "sources/metastore/view_decoder.h"
#include "sources/serde_columns.h"

namespace viewshed::sources::metastore {
namespace {

constexpr std::string_view kPlaceholder = "-__PLACEHOLDER__";

/// A word in the name of a storage handler or an input format, and the format that it shows. The first match counts.
constexpr std::array<std::pair<std::string_view, std::string_view>, 10> kFormatsByClass = {{
    {"Iceberg", "iceberg"},
    {"Delta", "delta"},
    {"Hoodie", "hudi"},
    {"Jdbc", "jdbc"},
    {"Parquet", "parquet"},
    {"Orc", "orc"},
    {"Avro", "avro"},
    {"RCFile", "rcfile"},
    {"SequenceFile", "sequencefile"},
    {"TextInput", "textfile"},
}};

std::string format_of_classes(const catalog::Storage& storage) {
  const std::string& name = storage.handler.empty() ? storage.input_format : storage.handler;
  for (const auto& [word, format] : kFormatsByClass) {
    if (absl::StrContains(name, word)) return std::string(format);
  }
  return {};
}

catalog::Storage decode_storage(const StoredTable& stored) {
  const std::string provider = absl::AsciiStrToLower(parameter(stored.parameters, "spark.sql.sources.provider"));
  const std::string table_format = absl::AsciiStrToLower(parameter(stored.parameters, "table_type"));
  catalog::Storage storage;
  storage.is_data_source = !provider.empty() && provider != "hive";
  storage.handler = parameter(stored.parameters, "storage_handler");
  storage.options = to_properties(stored.serde_parameters, stored.place);
  if (!absl::SimpleAtoi(parameter(stored.parameters, "spark.sql.sources.schema.numBuckets"), &storage.buckets)) {
    storage.buckets = stored.buckets;
  }
  storage.buckets = std::max(storage.buckets, 0);

  // Beside a provider or a table format, the classes are fillers that say nothing of the files.
  if (storage.is_data_source) {
    storage.format = provider;
  } else if (table_format == "iceberg" || table_format == "delta") {
    storage.format = table_format;
  } else {
    storage.serde = stored.serde;
    storage.input_format = stored.input_format;
    storage.output_format = stored.output_format;
    storage.format = format_of_classes(storage);
  }
  return storage;
}

std::string_view without_final_slash(std::string_view path) { return absl::StripSuffix(path, "/"); }

/// Spark reads a data source at its option `path`, whatever the location is.
std::string_view path_option(const StoredTable& stored) {
  for (const auto& [key, value] : stored.serde_parameters) {
    if (absl::EqualsIgnoreCase(key, "path")) return value;
  }
  return {};
}

std::string decode_location(const StoredTable& stored, const catalog::Storage& storage,
                            std::vector<Problem>& warnings) {
  if (storage.format == "jdbc" || storage.format.ends_with(".jdbc")) return {};
  const bool placeholder = without_final_slash(stored.location).ends_with(kPlaceholder);
  const std::string_view location = placeholder ? std::string_view() : stored.location;
  const std::string_view path = storage.is_data_source || location.empty() ? path_option(stored) : std::string_view();
  if (path.empty()) return std::string(location);
  if (location.empty()) return std::string(path);

  // The location is then the path with its file system filled in.
  const std::size_t authority = location.find("://");
  const std::size_t root = location.find('/', authority == std::string_view::npos ? 0 : authority + 3);
  const std::string_view bare = root == std::string_view::npos ? std::string_view() : location.substr(root);
  if (without_final_slash(path) == without_final_slash(location) ||
      without_final_slash(path) == without_final_slash(bare)) {
    return std::string(location);
  }
  warnings.push_back(problem_with(
      stored, ProblemCode::kConflictingDefinition,
      absl::StrCat("Spark reads it at ", path, " and Hive at ", location, "; only the first is taken as its files")));
  return std::string(path);
}

/// What Spark stores where Hive could not describe the real columns.
bool is_filler(const std::vector<StoredColumn>& columns) {
  return columns.size() == 1 && columns[0].name == "col" && columns[0].type == "array<string>";
}

/// Moves the named columns to the end, in that order, and returns how many there were.
std::size_t move_to_end(std::vector<catalog::Field>& columns, const std::vector<std::string>& names) {
  absl::flat_hash_map<std::string, std::size_t> ranks;
  for (const std::string& name : names) ranks.emplace(absl::AsciiStrToLower(name), ranks.size() + 1);
  const auto rank = [&](const catalog::Field& column) {
    const auto found = ranks.find(absl::AsciiStrToLower(column.name));
    return found == ranks.end() ? 0 : found->second;
  };
  if (ranks.empty()) return 0;
  std::ranges::stable_sort(columns, {}, rank);
  return static_cast<std::size_t>(std::ranges::count_if(columns, [&](const auto& column) { return rank(column) > 0; }));
}

void decode_columns(const StoredTable& stored, catalog::Table& table, std::vector<Problem>& warnings) {
  std::vector<std::string> partition_names =
      numbered_parameters(stored.parameters, "spark.sql.sources.schema.numPartCols",
                          "spark.sql.sources.schema.partCol.")
          .value_or(std::vector<std::string>());
  if (partition_names.empty()) {
    for (const StoredColumn& key : stored.partition_keys) partition_names.push_back(key.name);
  }
  std::vector<catalog::Field> of_spark = spark_columns(stored, warnings);
  const std::size_t spark_partition_count = move_to_end(of_spark, partition_names);

  const bool may_be_filler = table.storage.is_data_source || table.storage.format == "delta";
  if (!may_be_filler || !is_filler(stored.columns)) table.columns = to_fields(stored.columns);
  if (!table.columns.empty()) {
    append_partition_keys(stored, table.columns);
    table.partition_column_count = stored.partition_keys.size();
  }

  // Hive can alter a SerDe table behind Spark's back. Spark's copy then counts only if it still agrees.
  const bool agrees =
      std::ranges::equal(of_spark, table.columns, absl::EqualsIgnoreCase, &catalog::Field::name, &catalog::Field::name);
  if (of_spark.empty()) return;
  if (table.storage.is_data_source || table.columns.empty()) {
    table.columns = std::move(of_spark);
    table.partition_column_count = spark_partition_count;
  } else if (agrees) {
    for (std::size_t i = 0; i < of_spark.size(); ++i) table.columns[i].name = std::move(of_spark[i].name);
  }
}

}  // namespace

bool is_known_table_type(std::string_view type) {
  // `customer` and `aws` are those of S3 Tables.
  constexpr auto kTypes = std::to_array<std::string_view>(
      {"", "table", "managed_table", "external_table", "index_table", "managed", "external", "governed", "iceberg",
       "delta", "hudi", "customer", "aws", "unknown", "view", "virtual_view", "materialized_view",
       "external_materialized_view", "metric_view"});
  return std::ranges::find(kTypes, absl::AsciiStrToLower(type)) != kTypes.end();
}

catalog::Database decode_database(const StoredDatabase& stored) {
  return {
      .name = absl::AsciiStrToLower(stored.name),
      .location = {stored.location, stored.place},
      .managed_location = {stored.managed_location, stored.place},
      .owner = stored.owner,
      .properties = to_properties(stored.parameters, stored.place),
      .place = stored.place,
  };
}

Relation decode_table(const StoredTable& stored, std::string_view origin, std::vector<Problem>& warnings) {
  if (is_view(stored)) return decode_view(stored, origin, warnings);
  catalog::Table table;
  table.name = ObjectName::of(stored.database, stored.name);
  table.external = absl::EqualsIgnoreCase(stored.type, "EXTERNAL_TABLE") ||
                   absl::EqualsIgnoreCase(parameter(stored.parameters, "EXTERNAL"), "TRUE");
  table.storage = decode_storage(stored);
  table.location = {decode_location(stored, table.storage, warnings), stored.place};
  table.owner = stored.owner;
  table.properties = to_properties(stored.parameters, stored.place);
  table.place = stored.place;
  decode_columns(stored, table, warnings);
  apply_serde_columns(table);
  return table;
}

catalog::Partition decode_partition(StoredPartition stored) {
  return {std::move(stored.values), {std::move(stored.location), std::move(stored.place)}};
}

}  // namespace viewshed::sources::metastore
