#pragma once

#include <string_view>
#include <vector>

#include "catalog/objects.h"

/// Where a table has files, beside its location and its listed partitions.
namespace viewshed::catalog {

/// Each property that starts so names a further directory of the table.
inline constexpr std::string_view kAdditionalLocation = "AdditionalLocations.";
/// The property of a partitioned table whose source does not list partitions together with their table.
inline constexpr std::string_view kPartitionsListedApart = "viewshed.partitions.listed.apart";

/// Those of a shallow clone's source, Glue's additional locations, and those of Iceberg's data and metadata.
std::vector<StoredPath> further_directories(const Table& table);

/// Whether the table has partitions, or may have, and no source says where they lie.
bool lacks_partitions(const Table& table);

}  // namespace viewshed::catalog
