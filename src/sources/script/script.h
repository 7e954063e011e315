#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/source_text.h"
#include "catalog/warehouse_builder.h"
#include "viewshed/dialect.h"

namespace viewshed::sources {

struct Script {
  Place text;
  Dialect dialect = Dialect::kHive;
  /// The current database at its start.
  std::string database = "default";
  /// It was printed by SHOW CREATE TABLE, which does not say in which database a view was made.
  bool is_printed = false;
  /// For a file in another language: the SQL in it, in order, which is replayed in the place of `text`. No statement
  /// runs on from one piece into the next. What the file leaves open stands as `${name}`.
  std::optional<std::vector<Place>> pieces;
  /// It runs on Databricks, where a table with no USING is Delta.
  bool is_databricks = false;
  /// Those of its source, which stand above the estate's.
  std::vector<std::pair<std::string, std::string>> settings;
};

/// Replays the scripts of one estate, in order, on top of what `estate` holds. Its settings and mounts must be loaded.
void replay_scripts(std::span<const Script> scripts, catalog::EstateFacts& estate, catalog::LoadReport& report);

}  // namespace viewshed::sources
