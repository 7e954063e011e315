#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/source_text.h"
#include "catalog/warehouse_builder.h"
#include "viewshed/dialect.h"

namespace viewshed::sources {

/// A table or temporary view that code makes without SQL. Its columns are not known, and it gives way to any other
/// definition of its name.
struct CodeRelation {
  /// How many of the script's `pieces` run before it.
  std::size_t pieces_before = 0;
  /// As given to Spark: `t`, `db.t` or `global_temp.t`, perhaps with backticks or `${name}`.
  std::string name;
  bool temporary = false;
  /// In lower case. Empty for the default.
  std::string format;
  /// Empty for a managed table.
  std::string location;
  Place place;
};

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
  /// It is a notebook or a job, which makes only its own tables of a database.
  bool is_job = false;
  /// Those of its source, which stand above the estate's.
  std::vector<std::pair<std::string, std::string>> settings;
  /// The folder, as the user named it, in which the file was found. Empty for a file that the user named.
  std::string folder;
  /// In the order of `pieces_before`.
  std::vector<CodeRelation> code_relations;
  /// The sorted indexes of those `pieces` that may not run, such as one under an `if`. They take nothing away.
  std::vector<std::size_t> conditional_pieces;
  /// For a file that is only a view's query, to which a piece adds a head: that query as the file has it.
  std::optional<Place> bare_query;
  /// The variables to which its code may give a query. Their placeholders stand for more than a value.
  std::set<std::string, std::less<>> query_variables;

  /// `queries.env` is a part of `queries`.
  [[nodiscard]] bool may_be_query(std::string_view variable) const {
    return query_variables.contains(variable) || query_variables.contains(variable.substr(0, variable.find('.')));
  }
};

/// Replays the scripts of one estate, in order, on top of what `estate` holds. Its settings and mounts must be loaded.
void replay_scripts(std::span<const Script> scripts, catalog::EstateFacts& estate, catalog::LoadReport& report,
                    unsigned threads = 1);

}  // namespace viewshed::sources
