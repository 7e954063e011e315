#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>

#include "analyzer/migration/direct_read/readability.h"
#include "analyzer/migration/json_file.h"
#include "base/secrets.h"

// For each table, all that a reader needs to open its files.
namespace viewshed::analyzer::migration {
namespace {

constexpr int kManifestVersion = 1;

Move classify_for_reader(const EstateTable& table, const Inventory& /*inventory*/) {
  constexpr std::array kClasses = {"readable", "needs-serde", "declined"};
  const Readability readability = readability_of(table);
  Move move{kClasses.at(static_cast<std::size_t>(readability.kind)), "it " + readability.reason};
  if (readability.kind != Readability::Kind::kDeclined && table.table.partition_column_count > 0 &&
      table.table.partitions.empty()) {
    move.notes.emplace_back("it is partitioned, but no source lists a partition");
  }
  return move;
}

Json columns_json(std::span<const catalog::Field> columns) {
  Json list = Json::array();
  for (const catalog::Field& column : columns) {
    list.push_back({{"name", absl::AsciiStrToLower(column.name)}, {"type", column.type.str()}});
  }
  return list;
}

/// Through any mount, which only its own workspace knows.
std::string open_uri(const std::string& written, const catalog::Estate& estate) {
  const catalog::ResolvedPath path = estate.file_systems().resolve(written, catalog::FileSystems::Globs::kLiteral);
  const bool is_as_written = path.targets.empty() || (path.mount() == nullptr && !path.scheme.empty());
  return mask_secrets(is_as_written ? written : spell_uri(path));
}

Json manifest_of(const EstateTable& sited, const Inventory& inventory) {
  const catalog::Table& table = sited.table;
  const Readability readability = readability_of(sited);
  const std::span<const catalog::Field> columns(table.columns);
  const std::size_t keys = std::min(table.partition_column_count, columns.size());
  Json manifest = {{"version", kManifestVersion},
                   {"table", sited.name()},
                   {"class", classify_for_reader(sited, inventory).move_class},
                   {"format", readability.format},
                   {"location", open_uri(table.location.uri, sited.estate)}};
  if (!table.storage.serde.empty()) manifest["serde"] = table.storage.serde;
  manifest["settings"] = Json::object();
  for (const auto& [key, value] : effective_settings(table, readability.format)) manifest["settings"][key] = value;
  manifest["columns"] = columns_json(columns.first(columns.size() - keys));
  if (const auto names = names_with_capitals(table); !names.empty() && readability.format != "text")
    manifest["names_in_files"] = names;
  manifest["partition_columns"] = columns_json(columns.last(keys));
  Json& partitions = manifest["partitions"] = Json::array();
  for (const catalog::Partition& partition : table.partitions) {
    Json values = Json::array();
    for (const std::string& value : partition.values)
      values.push_back(value == "__HIVE_DEFAULT_PARTITION__" ? Json() : Json(value));
    partitions.push_back({{"values", std::move(values)}, {"location", open_uri(partition.location.uri, sited.estate)}});
  }
  Json& skipped = manifest["skips"] = Json::array();
  for (const access::AccessRule& rule : inventory.facts().access_of(sited.estate).rules_on(access::Object::of(table))) {
    skipped.push_back(rule.str());
  }
  return manifest;
}

void write_manifests(const Schedule& schedule, Plan& plan) {
  for (const Step& step : schedule.steps) {
    if (step.table == nullptr) continue;
    plan.files.push_back(
        {absl::StrCat("tables/", file_name(step.name().database), "/", file_name(step.name().name), ".json"),
         file_text(manifest_of({*step.table, schedule.estate}, schedule.inventory))});
  }
  plan.prerequisites.emplace_back(
      "let the direct reader's account read the metastore and the files. No grant, mask or row filter applies to that "
      "account; the plan's file for each table lists the ones that are bypassed");
}

constexpr std::array kReaderChecks = {&kDirectReadChecks};

}  // namespace

constexpr Destination kDirectRead{
    .checks = kReaderChecks,
    .move_table = classify_for_reader,
    .move_view = [](const ResolvedView&, const Inventory&, bool) { return Move{"declined", "a view has no files"}; },
    .write = write_manifests};

}  // namespace viewshed::analyzer::migration
