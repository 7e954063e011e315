#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "base/problem.h"
#include "catalog/objects.h"

/// Partition projection: Athena and Trino work out where partitions lie from the table's properties.
namespace viewshed::catalog {

inline constexpr std::size_t kMaxProjectedPartitions = 1000;

struct ProjectedPartitions {
  /// A value that is not spelled out is `*`.
  Partition partition;
  /// Whether the location is a glob, and so stands for many partitions.
  bool is_glob = false;
};

bool projects_partitions(const Table& table);

/// The places that the table's location template stands for. None if it has no template, since they are then in its
/// location. Listed values are spelled out, up to `kMaxProjectedPartitions` combinations.
std::vector<ProjectedPartitions> projected_partitions(const Table& table);

/// A `${name}` in the table's location template that is no column. Its partitions could then be anywhere.
std::optional<Problem> placeholder_in_projection(const Table& table);

}  // namespace viewshed::catalog
