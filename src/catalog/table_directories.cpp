#include "catalog/table_directories.h"

#include <absl/strings/strip.h>

#include <algorithm>
#include <array>

#include "catalog/projection.h"
#include "catalog/storage.h"

namespace viewshed::catalog {
namespace {

/// The second and third are older spellings of the first, and the fourth is Trino's.
constexpr auto kIcebergDirectoryKeys =
    std::to_array<std::string_view>({"write.data.path", "write.object-storage.path", "write.folder-storage.path",
                                     "data_location", "write.metadata.path"});

std::string_view parent_directory(std::string_view path) {
  return path.substr(0, std::min(path.rfind('/'), path.size()));
}

/// By default `table/metadata/1.json` shows where the table is, or once was. A directory chosen for the metadata, be it
/// called `metadata`, shows nothing of what lies beside it.
std::string_view directory_of_metadata(std::string_view file, const std::vector<StoredPath>& chosen) {
  const std::string_view directory = parent_directory(file);
  const auto is_it = [&](const StoredPath& path) { return absl::StripSuffix(path.uri, "/") == directory; };
  return std::ranges::any_of(chosen, is_it) ? directory : absl::StripSuffix(directory, "/metadata");
}

}  // namespace

std::vector<StoredPath> further_directories(const Table& table) {
  std::vector<StoredPath> directories = table.cloned_directories;
  std::vector<const Property*> metadata_files;
  const bool is_iceberg = table.storage.format == "iceberg";
  for (const Properties* properties : {&table.properties, &table.storage.options}) {
    for (const Property& property : *properties) {
      const std::string& key = property.key;
      if (property.value.empty()) continue;
      if (key.starts_with(kAdditionalLocation) ||
          (is_iceberg && std::ranges::find(kIcebergDirectoryKeys, key) != kIcebergDirectoryKeys.end())) {
        directories.push_back({property.value, property.place});
      } else if (is_iceberg && (key == "metadata_location" || key == "previous_metadata_location")) {
        metadata_files.push_back(&property);
      }
    }
  }
  for (const Property* file : metadata_files) {
    StoredPath directory{std::string(directory_of_metadata(file->value, directories)), file->place};
    if (std::ranges::find(directories, directory.uri, &StoredPath::uri) == directories.end()) {
      directories.push_back(std::move(directory));
    }
  }
  return directories;
}

bool lacks_partitions(const Table& table) {
  if (!table.partitions.empty() || find_property(table.properties, kPartitionsListedApart) == nullptr) return false;
  // These formats keep their partitions in their own files, and not in a catalog.
  const bool has_log = table.storage.format == "delta" || table.storage.format == "iceberg";
  return !has_log && has_files(table.storage) && !projects_partitions(table);
}

}  // namespace viewshed::catalog
