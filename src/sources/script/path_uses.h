#pragma once

#include <vector>

#include "catalog/objects.h"

namespace viewshed::sources::script {

/// Adds the files that a statement reads or writes by a literal path. The statement need not parse.
void add_path_uses(const Place& statement, const Syntax& syntax, std::vector<catalog::PathUse>& uses);

}  // namespace viewshed::sources::script
