#pragma once

#include <string>
#include <vector>

#include "resolver/view_graph.h"

namespace viewshed::analyzer::access {

/// What a statement that writes rows says beyond its summary.
struct CopyStatement {
  /// The paths that it writes to, as written.
  std::vector<std::string> paths;
  /// For a clone: a CREATE TABLE … AS that does the same.
  std::string cloned;
  /// Its tree does not show what it reads and writes, as that of EXPORT or CALL does not.
  bool is_opaque = false;
};

CopyStatement read_copy_statement(const resolver::Statement& statement);

/// False only for a statement of a kind that is known to put no rows anywhere.
bool may_write_rows(const resolver::Statement& statement);

}  // namespace viewshed::analyzer::access
