#pragma once

#include <string_view>

#include "api/engine/lookups.h"
#include "resolver/binding/bound_text.h"
#include "resolver/lineage.h"
#include "viewshed/engine.h"

namespace viewshed::engine {

/// What the host says about each table and view that the statement reaches.
Decision ask_host_about(std::string_view user, const resolver::BoundText& text, const Lookups& lookups);

/// The rules judge only reads, so a write by path is vouched for only where it touches no other table's files.
void doubt_writes_by_path(const resolver::BoundText& text, const Lookups& lookups, Decision& decision);

/// Lowers the verdict to `verdict`, if that is lower. The reasons are the first hundred of the lowest.
void hold(Decision& decision, Verdict verdict, std::string reason);

/// Sets the verdict and its reasons, from the analysis's findings and errors and from the decision on the user.
void decide(const resolver::Lineage& reached, Decision decision, Analysis& analysis);

}  // namespace viewshed::engine
