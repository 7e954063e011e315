#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "sources/metastore/crawl.h"

namespace viewshed::sources::metastore {

/// In lower case, and sorted. Fails if there is none.
absl::StatusOr<std::vector<std::string>> list_databases(Crawl& crawl);

/// Reads the selected databases, tables and views, then all that those views name. `databases` are all that there are,
/// sorted. Returns the tables that may have partitions; fails if the selection leaves nothing to read.
absl::StatusOr<std::vector<ObjectName>> crawl_tables(Crawl& crawl, const std::vector<std::string>& databases);

/// Whether only the server, which can open `avro.schema.url` and run the SerDe, knows the columns.
bool columns_are_the_serdes(const StoredTable& stored, const catalog::Table& table);

}  // namespace viewshed::sources::metastore
