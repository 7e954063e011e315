#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "viewshed/dialect.h"

/// The endings of a name or a path by which Iceberg, Delta and Trino pick a version of a table, or its metadata.
namespace viewshed::resolver {

struct SuffixedName {
  /// The name without its ending.
  std::vector<std::string> table;
  /// The ending picks a branch, a tag or a snapshot, which has the table's own columns.
  bool is_version = false;
};

/// The tables that `parts` may be an ending of, the likeliest first: `db.t` for `db.t.files` or `db."t$files"`.
std::vector<SuffixedName> tables_behind(std::span<const std::string> parts, Dialect dialect);

/// Delta reads `path@v12` and `path@20240101000000000` as versions of `path`. Iceberg reads `path#branch_b` as a
/// version, and `path#files` as a metadata table.
std::string_view without_selector(std::string_view path, std::string_view format);

}  // namespace viewshed::resolver
