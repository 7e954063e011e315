#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/problem.h"
#include "catalog/objects.h"

/// What a metastore or Glue stores is often not what its engine means: Spark, Trino, Delta and Iceberg each keep the
/// truth in parameters of their own. The `Stored…` structs hold rows as they are, and `decode_…` gives their meaning.
namespace viewshed::sources::metastore {

using Parameters = std::map<std::string, std::string, std::less<>>;

struct StoredColumn {
  std::string name;
  /// In Hive's spelling.
  std::string type;
  std::string comment;
};

struct StoredDatabase {
  std::string name;
  std::string location;
  std::string managed_location;
  catalog::Principal owner;
  Parameters parameters;
  /// Where the row was read, if from a text.
  Place place;
};

/// A table or a view, together with its storage descriptor.
struct StoredTable {
  std::string database;
  std::string name;
  /// Such as `EXTERNAL_TABLE` or `VIRTUAL_VIEW`. May be empty.
  std::string type;
  catalog::Principal owner;
  Parameters parameters;
  std::vector<StoredColumn> columns;
  std::vector<StoredColumn> partition_keys;
  std::string location;
  std::string input_format;
  std::string output_format;
  std::string serde;
  Parameters serde_parameters;
  int buckets = 0;
  std::string view_original_text;
  std::string view_expanded_text;
  /// Only where the catalog states it, as Glue does for a multi-dialect view.
  std::optional<Dialect> view_dialect;
  Place place;
};

struct StoredPartition {
  std::vector<std::string> values;
  std::string location;
  Place place;
};

using Relation = std::variant<catalog::Table, catalog::View>;

/// Whether the type is one of a table or view as Hive, Glue or UCX name them. Any other may be read in ways not seen.
bool is_known_table_type(std::string_view type);

catalog::Database decode_database(const StoredDatabase& stored);

/// Never fails: a view that cannot be decoded is declined, and a schema that cannot is unknown. Facts that are lost or
/// doubtful are added to `warnings`. A view's text is named `origin#database.view`.
Relation decode_table(const StoredTable& stored, std::string_view origin, std::vector<Problem>& warnings);

catalog::Partition decode_partition(StoredPartition stored);

}  // namespace viewshed::sources::metastore
