#pragma once

#include <string>

#include "sources/dbt/project.h"

namespace viewshed::sources::dbt {

/// How and where an adapter stores a table. Each is empty where it is the engine's default, or is not known.
struct TableStorage {
  std::string format;
  std::string location;
};

TableStorage storage_of(const Resource& resource, const Project& project);

/// Its clauses of a CREATE TABLE, each after a space.
std::string sql_of(const TableStorage& storage, Dialect dialect);

}  // namespace viewshed::sources::dbt
