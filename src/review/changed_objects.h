#pragma once

#include <absl/container/flat_hash_set.h>

#include <optional>

#include "catalog/warehouse.h"

namespace viewshed::review {

/// The tables and views that differ between two states of an estate, in their definition or in a grant on their rows.
/// Where a fact is stated does not count. Nothing if any other fact differs, since that may bear on every table.
std::optional<absl::flat_hash_set<ObjectName>> changed_objects(const catalog::Estate& before,
                                                               const catalog::Estate& after);

}  // namespace viewshed::review
