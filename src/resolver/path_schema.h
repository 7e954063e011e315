#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "resolver/summary.h"

/// The columns of a read by path. Files are never opened, so they come from the tables whose files these are.
namespace viewshed::resolver {

/// The columns that the reader is expected to find. Empty if the path lies in no table with a known schema.
std::vector<catalog::Field> borrowed_schema(const PathRead& read);

/// Matches the columns of reads with those of tables. It indexes the wide tables that it meets.
class ColumnMatcher {
 public:
  /// The columns of `table`, in lower case, that show in the column `name` of the read. With no name: in any.
  std::vector<std::string> columns_behind(const PathRead& read, std::optional<std::string_view> name,
                                          const catalog::Table& table);

 private:
  bool has_column(const catalog::Table& table, std::string_view lower);

  absl::flat_hash_map<const catalog::Table*, absl::flat_hash_set<std::string>> names_;
};

/// Whether the reader returns the files' bytes or lines, and not their rows.
bool reads_raw_content(const PathRead& read);

/// The values of the leading partition columns that a path inside a table's files settles, unescaped.
std::vector<std::string> partition_values(const catalog::TableOverlap& overlap);

}  // namespace viewshed::resolver
