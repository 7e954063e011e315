#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sources/metastore/decoder.h"

/// What the decoders of tables and of views share.
namespace viewshed::sources::metastore {

/// Empty if the key is absent.
std::string_view parameter(const Parameters& parameters, std::string_view key);

/// A list that Spark spreads over the keys `item_prefix` + 0, 1, …, with its length under `count_key`. Empty if there
/// is no such list; nothing if it is damaged.
std::optional<std::vector<std::string>> numbered_parameters(const Parameters& parameters, std::string_view count_key,
                                                            std::string_view item_prefix);

/// The columns as Spark recorded them. Empty if it recorded none, or if they are damaged, which is warned of.
std::vector<catalog::Field> spark_columns(const StoredTable& stored, std::vector<Problem>& warnings);

std::vector<catalog::Field> to_fields(const std::vector<StoredColumn>& columns);

/// Glue lets a partition key stand among the columns as well. It is one column, and comes last.
void append_partition_keys(const StoredTable& stored, std::vector<catalog::Field>& columns);

/// Without the keys that only encode what the decoded object holds.
catalog::Properties to_properties(const Parameters& parameters, const Place& place);

/// A problem whose message starts with the table's name.
Problem problem_with(const StoredTable& stored, ProblemCode code, std::string_view message);

}  // namespace viewshed::sources::metastore
