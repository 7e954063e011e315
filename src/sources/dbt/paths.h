#pragma once

#include <string>
#include <vector>

#include "base/syntax.h"
#include "catalog/objects.h"

/// Reads by path in text that is not, or not yet, SQL that parses.
namespace viewshed::sources::dbt {

/// The paths that stand where a query would read them: in backticks, or first in a call.
std::vector<catalog::PathUse> paths_in(const Place& text);

/// Whether it holds any path, or a form that reads one.
bool may_read_by_path(const Place& text);

/// The variable without a value in a path that the SQL reads, or nothing.
std::string unset_in_path(const Place& sql, const Syntax& syntax);

}  // namespace viewshed::sources::dbt
