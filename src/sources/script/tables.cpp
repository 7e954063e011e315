#include "sources/script/tables.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "sources/metastore/decoder.h"
#include "sources/script/default_locations.h"
#include "sources/serde_columns.h"

namespace viewshed::sources::script {
namespace {

metastore::Parameters to_parameters(const catalog::Properties& properties) {
  metastore::Parameters parameters;
  for (const catalog::Property& property : properties) parameters.insert_or_assign(property.key, property.value);
  return parameters;
}

std::string format_of_classes(const catalog::Storage& storage) {
  const metastore::StoredTable stored{.parameters = {{"storage_handler", storage.handler}},
                                      .input_format = storage.input_format};
  std::vector<Problem> warnings;
  return std::get<catalog::Table>(metastore::decode_table(stored, "", warnings)).storage.format;
}

/// Hive's SHOW CREATE TABLE prints a Spark table as the metastore stores it, with the truth in its properties.
void decode_printed(catalog::Table& table, const Step& step) {
  metastore::StoredTable stored{.database = table.name.database,
                                .name = table.name.name,
                                .parameters = to_parameters(table.properties),
                                .location = table.location.uri,
                                .input_format = table.storage.input_format,
                                .output_format = table.storage.output_format,
                                .serde = table.storage.serde,
                                .serde_parameters = to_parameters(table.storage.options),
                                .buckets = table.storage.buckets,
                                .place = table.place};
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    auto& list = i + table.partition_column_count < table.columns.size() ? stored.columns : stored.partition_keys;
    list.push_back({table.columns[i].name, table.columns[i].type.str()});
  }
  auto decoded = std::get<catalog::Table>(metastore::decode_table(stored, "", step.report->warnings));
  decoded.storage.options = std::move(table.storage.options);
  table.storage = std::move(decoded.storage);
  table.columns = std::move(decoded.columns);
  table.partition_column_count = decoded.partition_column_count;
  if (decoded.location.uri == table.location.uri) return;
  table.location.uri = std::move(decoded.location.uri);
  if (const auto* path = catalog::find_property(table.storage.options, "path")) table.location.place = path->place;
}

const ast::Property* path_property(const ast::CreateTable& statement, const catalog::Table& table, Dialect dialect) {
  if (table.storage.is_data_source || statement.storage.provider.present()) {
    return find_written(statement.storage.options, "path");
  }
  if (dialect != Dialect::kTrino) return nullptr;
  const ast::Property* external = find_written(statement.properties, "external_location");
  return external != nullptr ? external : find_written(statement.properties, "location");
}

catalog::StoredPath written_location(const ast::CreateTable& statement, const catalog::Table& table, const Step& step) {
  const ast::StringValue& clause = statement.storage.location;
  const ast::Property* option = path_property(statement, table, step.dialect());
  if (clause.present()) {
    if (option != nullptr && !child_path(clause.value, "").ends_with(child_path(option->value, ""))) {
      step.error(ProblemCode::kConflictingDefinition, "this path differs from the table's LOCATION, which is used",
                 option->value_span);
    }
    return step.path(clause.value, clause.span);
  }
  if (option == nullptr) return {};
  if (option->is_constant) return step.path(option->value, option->value_span);
  step.error(ProblemCode::kNotConstant, "this path is not a constant, so the table's files cannot be known",
             option->value_span);
  return {"", step.text.at(option->value_span)};
}

}  // namespace

std::string outside_variable_in(std::string_view path, const Step& step) {
  // The longest value is the least likely to be there by chance.
  std::string_view name;
  std::size_t longest = 0;
  for (const auto& [variable, written] : step.outside_values) {
    const std::string value = without_quotes(written);
    if (value.size() <= longest || !absl::StrContains(path, value)) continue;
    name = variable;
    longest = value.size();
  }
  return std::string(name);
}

const ast::Property* find_written(ast::Properties properties, std::string_view key) {
  for (const ast::Property& property : properties | std::views::reverse) {
    if (absl::EqualsIgnoreCase(property.key, key)) return &property;
  }
  return nullptr;
}

void change_storage(catalog::Storage& storage, const ast::Storage& written, const Step& step) {
  if (written.stored_as.present()) {
    storage = {.format = absl::AsciiStrToLower(written.stored_as.value),
               .options = std::move(storage.options),
               .buckets = storage.buckets};
  }
  if (written.serde.present()) storage.serde = written.serde.value;
  if (written.input_format.present()) storage.input_format = written.input_format.value;
  if (written.output_format.present()) storage.output_format = written.output_format.value;
  if (written.handler.present()) storage.handler = written.handler.value;
  if (written.input_format.present() || written.handler.present()) {
    storage.format = absl::EqualsIgnoreCase(storage.handler, "iceberg") ? "iceberg" : format_of_classes(storage);
  }
  if (storage.options.empty()) {
    storage.options = step.properties(written.options);
  } else {
    for (catalog::Property& option : step.properties(written.options)) {
      catalog::set_property(storage.options, std::move(option));
    }
  }
  if (!written.provider.present()) return;
  storage.is_data_source = !absl::EqualsIgnoreCase(written.provider.value, "hive");
  if (storage.is_data_source) {
    storage.format = absl::AsciiStrToLower(written.provider.value);
  } else if (const catalog::Property* format = catalog::find_property(storage.options, "fileFormat")) {
    storage.format = absl::AsciiStrToLower(format->value);
  }
}

void set_columns(catalog::Table& table, std::vector<catalog::Field> columns,
                 const std::vector<catalog::Field>& partitioned_by) {
  const bool has_own_columns = !columns.empty();
  std::size_t keys = 0;
  for (const catalog::Field& key : partitioned_by) {
    const auto data_end = columns.end() - static_cast<std::ptrdiff_t>(keys++);
    const auto named = std::find_if(columns.begin(), data_end, [&key](const catalog::Field& column) {
      return absl::EqualsIgnoreCase(column.name, key.name);
    });
    if (named == data_end) {
      columns.push_back(key);
    } else {
      std::rotate(named, named + 1, columns.end());
    }
  }
  table.columns = std::move(columns);
  table.partition_column_count = keys;
  apply_serde_columns(table);
  // Partition columns alone are no schema: the rest is in files.
  if (has_own_columns || table.columns.size() > keys) return;
  table.columns.clear();
  table.partition_column_count = 0;
}

catalog::Table table_from(const ast::CreateTable& statement, const ObjectName& name, const Step& step) {
  catalog::Table table{
      .name = name,
      .storage = {.buckets = statement.buckets},
      .owner = step.context->owner(),
      .properties = step.properties(statement.properties),
      .place = step.text.at(statement.name.span),
      .origin = statement.query != nullptr ? catalog::Table::Origin::kQuery : catalog::Table::Origin::kScript};
  catalog::Storage& storage = table.storage;
  change_storage(storage, statement.storage, step);
  const bool is_spark = step.dialect() == Dialect::kSpark;
  if (storage.format.empty() && storage.input_format.empty() && storage.handler.empty() && statement.like == nullptr) {
    storage.is_data_source = is_spark && step.context->is_databricks && !statement.storage.provider.present() &&
                             storage.serde.empty() && catalog::find_property(storage.options, "field.delim") == nullptr;
    storage.format = storage.is_data_source ? "delta" : "textfile";
  }
  table.location = written_location(statement, table, step);
  table.location_variable = outside_variable_in(table.location.uri, step);
  const catalog::Property* external = catalog::find_property(table.properties, "EXTERNAL");
  table.external = statement.external || (external != nullptr && absl::EqualsIgnoreCase(external->value, "true")) ||
                   (table.location.place.source && (is_spark || storage.is_data_source)) ||
                   catalog::find_property(table.properties, "external_location") != nullptr;
  set_columns(table, step.fields(statement.columns), step.fields(statement.partitioned_by));
  if (!storage.is_data_source && catalog::find_property(table.properties, "spark.sql.sources.provider") != nullptr) {
    decode_printed(table, step);
  }
  return table;
}

}  // namespace viewshed::sources::script
