#pragma once

#include "api/engine/lookups.h"
#include "resolver/view_graph.h"
#include "viewshed/engine.h"

/// Statements that read no rows, which the resolver declines, and statements that say where a table lies.
namespace viewshed::engine {

/// Amends the analysis of a statement that was not allowed. It is denied if it puts a table over another's files.
/// With `may_allow`, it is allowed if it reads no rows and is known to open no way to any.
void judge_command(const resolver::Statement& statement, const Lookups& lookups, bool may_allow, Analysis& analysis);

}  // namespace viewshed::engine
