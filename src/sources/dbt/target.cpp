#include "sources/dbt/target.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <array>
#include <utility>

namespace viewshed::sources::dbt {
namespace {

struct Adapter {
  std::string_view type;
  Dialect dialect;
  bool has_catalogs;
};

constexpr auto kAdapters = std::to_array<Adapter>({{"databricks", Dialect::kSpark, true},
                                                   {"athena", Dialect::kTrino, true},
                                                   {"trino", Dialect::kTrino, true},
                                                   {"presto", Dialect::kTrino, true},
                                                   {"glue", Dialect::kSpark, false},
                                                   {"spark", Dialect::kSpark, false},
                                                   {"spark_livy", Dialect::kSpark, false},
                                                   {"spark_cde", Dialect::kSpark, false},
                                                   {"fabricspark", Dialect::kSpark, false},
                                                   {"synapsespark", Dialect::kSpark, false},
                                                   {"hive", Dialect::kHive, false},
                                                   {"impala", Dialect::kHive, false}});

constexpr auto kOtherEngines = std::to_array<std::string_view>(
    {"snowflake", "bigquery", "redshift", "postgres", "duckdb", "clickhouse", "sqlserver", "synapse", "fabric", "mysql",
     "mariadb", "oracle", "sqlite", "teradata", "vertica", "exasol", "materialize", "singlestore", "greenplum"});

/// The first that a text holds counts.
constexpr auto kSignsOfAdapters =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"liquid_cluster", "databricks"},
                                                                  {"databricks_compute", "databricks"},
                                                                  {"databricks_tags", "databricks"},
                                                                  {"read_files(", "databricks"},
                                                                  {"s3_data_dir", "athena"},
                                                                  {"s3_data_naming", "athena"},
                                                                  {"write_compression", "athena"},
                                                                  {"lf_tags_config", "athena"},
                                                                  {"view_security", "trino"},
                                                                  {"location_root", "spark"},
                                                                  {"delta.`", "spark"},
                                                                  {"parquet.`", "spark"},
                                                                  {"json.`", "spark"},
                                                                  {"csv.`", "spark"},
                                                                  {"orc.`", "spark"}});

const Adapter* find_adapter(std::string_view type) {
  const auto* const found = std::ranges::find(kAdapters, type, &Adapter::type);
  return found == kAdapters.end() ? nullptr : found;
}

}  // namespace

std::string Target::text(std::string_view field) const {
  const auto found = fields.find(field);
  return found != fields.end() && found->second.is_known() ? found->second.text : std::string();
}

std::string Target::schema() const {
  const std::string known = text("schema");
  return known.empty() ? default_schema : known;
}

jinja::Datum Target::datum() const {
  std::vector<jinja::Datum> items;
  for (const std::string field : {"name", "type", "database", "catalog"}) {
    items.push_back(jinja::Datum::string(absl::StrCat("${target.", field, "}")).named(field));
  }
  for (const auto& [field, value] : fields) items.push_back(value.named(field));
  if (text("schema").empty()) {
    items.push_back(jinja::Datum::string(default_schema).named("schema"));
    items.back().assumed_setting = "target.schema";
  }
  if (!type.empty()) items.push_back(jinja::Datum::string(type).named("type"));
  return jinja::Datum::collection(jinja::Datum::Kind::kDict, std::move(items));
}

bool is_other_engine(std::string_view type) { return std::ranges::find(kOtherEngines, type) != kOtherEngines.end(); }

bool is_target_field(std::string_view key) {
  return key == "name" || key == "schema" || key == "database" || key == "catalog" || key == "location" ||
         key == "s3_data_dir" || key == "s3_data_naming" || key == "s3_staging_dir";
}

std::string_view adapter_shown_by(std::string_view text) {
  const std::string lower = absl::AsciiStrToLower(text);
  for (const auto& [sign, type] : kSignsOfAdapters) {
    if (absl::StrContains(lower, sign)) return type;
  }
  return {};
}

std::string_view adapter_required_by(std::string_view text) {
  const auto is_required = [text](std::string_view type) {
    return absl::StrContains(text, absl::StrCat("dbt-", type));
  };
  const auto* const adapter = std::ranges::find_if(kAdapters, is_required, &Adapter::type);
  if (adapter != kAdapters.end()) return adapter->type;
  const auto* const other = std::ranges::find_if(kOtherEngines, is_required);
  return other == kOtherEngines.end() ? std::string_view() : *other;
}

Target make_target(std::string_view type, std::string_view likely_type, const InputFile& file) {
  Target target{.type = absl::AsciiStrToLower(type), .default_schema = file.database};
  const Adapter* stated = find_adapter(target.type);
  const Adapter* adapter = stated != nullptr ? stated : find_adapter(likely_type);
  if (stated == nullptr && adapter != nullptr && file.has_dialect && adapter->dialect != file.dialect)
    adapter = nullptr;
  if (file.has_dialect) target.dialect = file.dialect;
  if (adapter == nullptr) return target;
  target.dialect = adapter->dialect;
  target.is_databricks = adapter->type == "databricks";
  // What is written for Spark may well run on Databricks.
  target.has_catalogs = stated == nullptr || stated->has_catalogs;
  return target;
}

void apply_settings(const Settings& settings, Target& target) {
  for (const auto& [key, value] : settings) {
    std::string_view field = key;
    if (!absl::ConsumePrefix(&field, "target.")) continue;
    target.fields[std::string(field)] = jinja::Datum::string(value);
    if (field == "catalog") target.fields["database"] = jinja::Datum::string(value);
  }
}

Settings settings_of(const InputFile& file) {
  Settings settings;
  for (const auto& [key, value] : file.settings) settings[std::string(absl::StripPrefix(key, "hivevar:"))] = value;
  return settings;
}

}  // namespace viewshed::sources::dbt
