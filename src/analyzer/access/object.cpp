#include "analyzer/access/object.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/secrets.h"
#include "base/sorting.h"
#include "catalog/glob.h"
#include "catalog/warehouse.h"

namespace viewshed::analyzer::access {

using resolver::Input;
using resolver::Summary;

Object Object::of(const catalog::Table& table) { return {.name = table.name, .table = &table, .owner = table.owner}; }

Object Object::of(const catalog::Function& function) {
  return {.name = function.name, .function = &function, .owner = function.owner};
}

Object Object::of(const Summary& view) {
  Object object =
      view.function != nullptr ? of(*view.function) : Object{.name = view.view->name, .owner = view.view->owner};
  object.view = &view;
  return object;
}

Object Object::of(const Input& input) { return input.table != nullptr ? of(*input.table) : of(*input.view); }

Object Object::database(const std::string& name, const catalog::EstateFacts& facts) {
  const auto found = facts.databases.find(name);
  return {.name = {name, ""}, .owner = found == facts.databases.end() ? catalog::Principal() : found->second.owner};
}

std::vector<std::string> Object::columns() const {
  std::vector<std::string> names;
  const auto add_all = [&names](const auto& all) {
    for (const auto& column : all) names.push_back(absl::AsciiStrToLower(column.name));
  };
  if (table != nullptr) add_all(table->columns);
  if (view != nullptr) add_all(view->columns);
  return names;
}

Columns columns_used(const Summary& summary, const Input& input) {
  if (summary.status != Summary::Status::kAnalyzed) return Columns::all();
  std::vector<std::string> names;
  for (const std::uint32_t column : input.used_columns) {
    if (column == resolver::Origin::kAllColumns) return Columns::all();
    if (column >= input.known_columns) {
      names.push_back(input.assumed_columns[column - input.known_columns].name);
    } else {
      names.push_back(input.table != nullptr ? input.table->columns[column].name : input.view->columns[column].name);
    }
  }
  for (std::string& name : names) absl::AsciiStrToLower(&name);
  sort_unique(names);
  return Columns::named(std::move(names));
}

std::vector<TableFiles> files_of(const catalog::Table& table, const catalog::Catalog& catalog) {
  const auto resolve = [&catalog](const catalog::StoredPath& stored) {
    return TableFiles{&stored, catalog.file_systems().resolve(stored.uri, catalog::FileSystems::Globs::kLiteral)};
  };
  std::vector<TableFiles> files;
  if (const auto* estate = dynamic_cast<const catalog::Estate*>(&catalog)) {
    files.push_back({&table.location, estate->location_of(table)});
    for (const auto& stray : estate->partitions_outside(table)) files.push_back(resolve(stray.partition->location));
  } else {
    files.push_back(resolve(table.location));
    for (const catalog::Partition& partition : table.partitions) {
      TableFiles own = resolve(partition.location);
      if (relate(own.path, files.front().path) < catalog::Overlap::kInside) files.push_back(std::move(own));
    }
  }
  std::erase_if(files, [](const TableFiles& each) { return each.path.targets.empty(); });
  return files;
}

std::vector<TableFiles> files_or_none(const catalog::Table& table, const catalog::Catalog& catalog) {
  std::vector<TableFiles> files = files_of(table, catalog);
  if (files.empty()) files.push_back({&table.location, {}});
  return files;
}

catalog::ResolvedPath directory_above_globs(catalog::ResolvedPath path) {
  for (catalog::ResolvedPath::Target& target : path.targets) {
    std::vector<std::string>& segments = target.location.segments;
    if (std::exchange(target.is_pattern, false))
      segments.erase(std::ranges::find_if_not(segments, catalog::glob::is_literal), segments.end());
  }
  return path;
}

const catalog::Table* governing_table(const catalog::ResolvedPath& path, std::string_view uri,
                                      const catalog::Catalog& catalog) {
  // A mount has a credential of its own, and so may a URI.
  if (!catalog.file_systems().has_unity_catalog() || !path.is_cloud_uri || !path.unknown.empty() ||
      !find_secrets(uri).empty())
    return nullptr;
  const catalog::ResolvedPath directory = directory_above_globs(path);
  for (const catalog::TableOverlap& overlap :
       catalog.tables_overlapping(directory).value_or(std::vector<catalog::TableOverlap>())) {
    if (overlap.catalog != &catalog || overlap.table->name.catalog().empty()) continue;
    const catalog::ResolvedPath files =
        catalog.file_systems().resolve(overlap.table->location.uri, catalog::FileSystems::Globs::kLiteral);
    const auto is_inside = [&files](const auto& target) {
      return relate(target, files.targets[0]) >= catalog::Overlap::kInside;
    };
    if (!files.targets.empty() && std::ranges::all_of(directory.targets, is_inside)) return overlap.table;
  }
  return nullptr;
}

std::span<const catalog::Table* const> tables_of(const catalog::Catalog& catalog) {
  const auto* estate = dynamic_cast<const catalog::Estate*>(&catalog);
  return estate != nullptr ? estate->tables() : std::span<const catalog::Table* const>();
}

}  // namespace viewshed::analyzer::access
