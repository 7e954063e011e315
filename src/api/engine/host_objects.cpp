#include "api/engine/host_objects.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>

#include <algorithm>

#include "catalog/warehouse.h"
#include "sources/metastore/reader.h"

namespace viewshed::engine {
namespace {

std::vector<sources::metastore::StoredColumn> stored_columns(const std::vector<Column>& columns) {
  std::vector<sources::metastore::StoredColumn> stored;
  stored.reserve(columns.size());
  for (const Column& column : columns) stored.push_back({column.name, column.type});
  return stored;
}

}  // namespace

catalog::EstateFacts facts_of(const HostOptions& host) {
  catalog::EstateFacts facts;
  for (const auto& [key, value] : host.settings) {
    // These can hold the host's own credentials, and a query could read them as variables.
    if (!sources::metastore::is_connection_setting(key)) facts.settings.push_back({key, value});
  }
  if (!host.mounts) return facts;
  facts.is_databricks = facts.has_mount_table = true;
  for (const auto& [mount_point, source] : *host.mounts) facts.mounts.push_back({mount_point, source});
  return facts;
}

sources::metastore::Relation decode(const ObjectName& name, const CatalogObject& object) {
  const sources::metastore::StoredTable stored{
      .database = name.database,
      .name = name.name,
      .type = object.view_text ? "VIRTUAL_VIEW" : "",
      .parameters = {object.parameters.begin(), object.parameters.end()},
      .columns = stored_columns(object.columns),
      .partition_keys = stored_columns(object.partition_columns),
      .location = object.location,
      .input_format = object.input_format,
      .serde = object.serde,
      .serde_parameters = {object.serde_parameters.begin(), object.serde_parameters.end()},
      .view_original_text = object.view_text.value_or(""),
      .view_expanded_text = object.view_text.value_or(""),
      .view_dialect = object.view_dialect,
  };
  std::vector<Problem> warnings;
  sources::metastore::Relation relation = sources::metastore::decode_table(stored, "catalog", warnings);
  if (auto* table = std::get_if<catalog::Table>(&relation)) {
    for (const auto& [values, location] : object.partitions) table->partitions.push_back({values, {location}});
    std::ranges::stable_sort(table->partitions, {}, &catalog::Partition::values);
  } else if (!object.view_database.empty()) {
    std::get<catalog::View>(relation).default_database = absl::AsciiStrToLower(object.view_database);
  }
  return relation;
}

catalog::Function decode(const ObjectName& name, const CatalogFunction& function) {
  catalog::Function decoded{.name = name};
  if (function.is_trusted) return decoded;
  decoded.implementation = function.implementation.empty() ? "code" : function.implementation;
  for (const std::string& resource : function.resources) decoded.resources.push_back({resource});
  return decoded;
}

std::size_t bytes_of(const CatalogObject& object) {
  constexpr std::size_t kPerPart = 192;
  std::size_t bytes = sizeof(sources::metastore::Relation) + (object.view_text ? object.view_text->size() : 0) +
                      kPerPart * (object.columns.size() + object.partitions.size());
  for (const auto& [key, value] : object.parameters) bytes += kPerPart + value.size();
  return bytes;
}

std::optional<std::vector<catalog::TableOverlap>> overlaps_among(std::span<const catalog::Table* const> tables,
                                                                 const catalog::ResolvedPath& path,
                                                                 const catalog::EstateFacts& facts) {
  std::vector<catalog::EstateFacts> estates = {facts};
  absl::flat_hash_map<ObjectName, const catalog::Table*> originals;
  for (const catalog::Table* table : tables) {
    originals[table->name] = table;
    catalog::Table& copy = estates[0].tables[table->name] = *table;
    copy.properties = {};
  }
  const catalog::Warehouse warehouse(std::move(estates), {}, nullptr);
  auto overlaps = warehouse.estates()[0]->tables_overlapping(path);
  if (!overlaps) return std::nullopt;
  for (catalog::TableOverlap& overlap : *overlaps) {
    const catalog::Table* original = originals.at(overlap.table->name);
    // `decode` has already put the partitions in the order that a warehouse does.
    if (overlap.partition != nullptr) {
      overlap.partition = original->partitions.data() + (overlap.partition - overlap.table->partitions.data());
    }
    overlap.table = original;
    overlap.catalog = nullptr;
  }
  return overlaps;
}

}  // namespace viewshed::engine
