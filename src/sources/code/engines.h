#pragma once

#include "sources/code/cells.h"

namespace viewshed::sources::code {

/// Which engines a file's code speaks to, by its imports and its connection strings.
struct Engines {
  bool spark = false;
  /// Hive, Athena, Trino, Impala or Databricks.
  bool warehouse = false;
  /// A database whose objects are not this warehouse's, such as PostgreSQL or SQLite.
  bool other = false;

  /// Whether a statement that is given to a cursor goes to another database.
  [[nodiscard]] bool has_only_other_clients() const { return other && !warehouse; }
  [[nodiscard]] bool is_unrelated() const { return has_only_other_clients() && !spark; }
};

Engines engines_of(const Notebook& notebook, const InputFile& file);

}  // namespace viewshed::sources::code
