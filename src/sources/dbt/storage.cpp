#include "sources/dbt/storage.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "base/names.h"
#include "parser/parser.h"

namespace viewshed::sources::dbt {
namespace {

std::string below(std::string_view directory, std::string_view name) {
  return directory.empty() ? std::string() : absl::StrCat(absl::StripSuffix(directory, "/"), "/", name);
}

/// Trino's properties are written as SQL.
std::string trino_property(const Config& config, std::string_view key) {
  const jinja::Datum* properties = config.find("properties");
  const jinja::Datum* value = properties != nullptr ? properties->find(key) : nullptr;
  return value == nullptr ? "" : std::string(absl::StripSuffix(absl::StripPrefix(value->text, "'"), "'"));
}

std::string first_given(std::initializer_list<std::string> texts) {
  for (const std::string& text : texts) {
    if (!text.empty()) return text;
  }
  return {};
}

/// The namings that end in a random name give no location.
std::string athena_location(const Resource& resource, const Target& target) {
  const std::string directory = first_given({resource.config.text("s3_data_dir"), target.text("s3_data_dir"),
                                             below(target.text("s3_staging_dir"), "tables")});
  const std::string naming = first_given({resource.config.text("s3_data_naming"), target.text("s3_data_naming")});
  if (naming == "table") return below(directory, resource.relation.name);
  return naming == "schema_table" ? below(below(directory, resource.relation.schema), resource.relation.name) : "";
}

std::string location_of(const Resource& resource, const Target& target) {
  const Config& config = resource.config;
  const auto& [catalog, schema, name] = resource.relation;
  std::string root = config.text("location_root");
  if (const jinja::Datum* is_full = config.find("include_full_name_in_path");
      is_full != nullptr && is_full->number != 0) {
    root = below(below(root, catalog.empty() ? "hive_metastore" : catalog), schema);
  }
  return first_given({config.text("external_location"), config.text("custom_location"), below(root, name),
                      target.type == "impala" ? config.text("location") : "",
                      target.type == "glue" ? below(below(target.text("location"), schema), name) : "",
                      trino_property(config, "external_location"), trino_property(config, "location"),
                      athena_location(resource, target)});
}

bool overrides_location(const Macros& macros, const Target& target) {
  return macros.own_text("location_clause") != nullptr ||
         macros.own_text(absl::StrCat(target.type.empty() ? "spark" : target.type, "__location_clause")) != nullptr;
}

}  // namespace

TableStorage storage_of(const Resource& resource, const Project& project) {
  const Config& config = resource.config;
  std::string format = absl::AsciiStrToLower(first_given(
      {config.text("table_type") == "iceberg" ? "iceberg" : "", config.text("file_format"), config.text("format"),
       trino_property(config, "format"), project.target.type == "athena" ? "parquet" : ""}));
  if (!parser::is_plain_name(format)) format.clear();
  if (resource.kind == Resource::Kind::kSource) return {format, config.text("external_location")};
  return {format, overrides_location(project.macros, project.target) ? "" : location_of(resource, project.target)};
}

std::string sql_of(const TableStorage& storage, Dialect dialect) {
  const std::string location = quote_string(storage.location, {dialect});
  if (dialect == Dialect::kTrino) {
    return storage.location.empty() ? "" : absl::StrCat(" WITH (external_location = ", location, ")");
  }
  const std::string_view format_word = dialect == Dialect::kSpark ? " USING " : " STORED AS ";
  return absl::StrCat(storage.format.empty() ? "" : absl::StrCat(format_word, storage.format),
                      storage.location.empty() ? "" : absl::StrCat(" LOCATION ", location));
}

}  // namespace viewshed::sources::dbt
