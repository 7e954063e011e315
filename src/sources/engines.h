#pragma once

#include <span>
#include <string_view>

#include "base/source_text.h"
#include "viewshed/dialect.h"

/// Which engine a text was written for, by phrases that only that engine takes.
namespace viewshed::sources {

struct OwnEngine {
  Dialect dialect = Dialect::kHive;
  bool is_databricks = false;
};

/// Hive, unless the start of the texts is plainly Spark's, Databricks' or Trino's.
OwnEngine own_engine_of(std::span<const Place> texts);

/// Such as `MySQL`, if `text` has phrases of an engine that uses no metastore, and none of the engines that do.
std::string_view other_engine_in(const Place& text);

/// The same for a whole script. Empty too if most of its definitions parse, so that no script of this warehouse is
/// skipped for one odd statement.
std::string_view other_engine_of_script(const Place& script);

}  // namespace viewshed::sources
