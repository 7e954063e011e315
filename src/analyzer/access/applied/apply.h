#pragma once

#include "analyzer/access/access_control.h"
#include "analyzer/access/applied/enforcement.h"
#include "analyzer/access/applied/identity.h"

namespace viewshed::analyzer::access {

/// `root` is the statement as resolved in `graph`, with no problem in it or beneath it. Needs a deep stack.
Enforcement apply_policies(const resolver::Statement& statement, const resolver::Summary& root,
                           resolver::ViewGraph& graph, AccessControl& control, const Asker& asker);

}  // namespace viewshed::analyzer::access
