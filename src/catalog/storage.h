#pragma once

#include <absl/strings/match.h>

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "catalog/objects.h"

namespace viewshed::catalog {

/// False for JDBC, HBase, Delta Sharing and the like, whose data another system keeps.
inline bool has_files(const Storage& storage) {
  const auto mentions = [](std::string_view name, std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words,
                               [name](std::string_view word) { return absl::StrContainsIgnoreCase(name, word); });
  };
  if (!storage.handler.empty()) return mentions(storage.handler, {"iceberg", "delta", "hoodie", "hudi", "paimon"});
  return !storage.is_data_source ||
         !mentions(storage.format, {"jdbc", "kafka", "mongo", "cassandra", "hbase", "kudu", "elasticsearch", "bigquery",
                                    "snowflake", "redshift", "sqlserver", "sqldw", "postgresql", "mysql", "cosmos",
                                    "deltasharing", "delta.sharing"});
}

}  // namespace viewshed::catalog
