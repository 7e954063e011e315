#include "sources/metastore/parameters.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>

#include "base/secrets.h"

namespace viewshed::sources::metastore {
namespace {

constexpr std::array<std::string_view, 6> kBookkeepingPrefixes = {
    "spark.sql.sources.schema", "view.catalogAndNamespace.", "view.default.database",
    "view.query.out.",          "view.referredTemp",         "transient_lastDdlTime"};

bool is_bookkeeping(std::string_view key) {
  return std::ranges::any_of(kBookkeepingPrefixes, [&](std::string_view prefix) { return key.starts_with(prefix); });
}

}  // namespace

std::string_view parameter(const Parameters& parameters, std::string_view key) {
  const auto found = parameters.find(key);
  return found == parameters.end() ? std::string_view() : found->second;
}

std::optional<std::vector<std::string>> numbered_parameters(const Parameters& parameters, std::string_view count_key,
                                                            std::string_view item_prefix) {
  std::size_t count = 0;
  if (parameters.contains(count_key) && !absl::SimpleAtoi(parameter(parameters, count_key), &count)) {
    return std::nullopt;
  }
  std::vector<std::string> items;
  for (std::size_t index = 0; index < count; ++index) {
    const auto item = parameters.find(absl::StrCat(item_prefix, index));
    if (item == parameters.end()) return std::nullopt;
    items.push_back(item->second);
  }
  return items;
}

std::vector<catalog::Field> spark_columns(const StoredTable& stored, std::vector<Problem>& warnings) {
  std::string json(parameter(stored.parameters, "spark.sql.sources.schema"));
  if (json.empty()) {
    const auto parts =
        numbered_parameters(stored.parameters, "spark.sql.sources.schema.numParts", "spark.sql.sources.schema.part.");
    if (parts && parts->empty()) return {};
    if (parts) json = absl::StrJoin(*parts, "");
  }
  if (auto columns = catalog::parse_spark_schema(json)) return *std::move(columns);
  warnings.push_back(problem_with(stored, ProblemCode::kInvalidInput, "the schema that Spark stored is damaged"));
  return {};
}

std::vector<catalog::Field> to_fields(const std::vector<StoredColumn>& columns) {
  std::vector<catalog::Field> fields;
  fields.reserve(columns.size());
  for (const StoredColumn& column : columns) fields.push_back({column.name, catalog::parse_hive_type(column.type)});
  return fields;
}

void append_partition_keys(const StoredTable& stored, std::vector<catalog::Field>& columns) {
  if (stored.partition_keys.empty()) return;
  absl::flat_hash_set<std::string> keys;
  for (const StoredColumn& key : stored.partition_keys) keys.insert(absl::AsciiStrToLower(key.name));
  std::erase_if(columns,
                [&](const catalog::Field& column) { return keys.contains(absl::AsciiStrToLower(column.name)); });
  std::ranges::move(to_fields(stored.partition_keys), std::back_inserter(columns));
}

catalog::Properties to_properties(const Parameters& parameters, const Place& place) {
  catalog::Properties properties;
  for (const auto& [key, value] : parameters) {
    if (is_bookkeeping(key)) continue;
    properties.push_back({key, value, place});
  }
  return properties;
}

Problem problem_with(const StoredTable& stored, ProblemCode code, std::string_view message) {
  return {code, absl::StrCat(ObjectName::of(stored.database, stored.name).str(), ": ", mask_secrets(message)),
          stored.place};
}

}  // namespace viewshed::sources::metastore
