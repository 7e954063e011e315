#pragma once

#include <span>
#include <string>
#include <vector>

#include "analyzer/excerpts.h"
#include "analyzer/facts.h"
#include "viewshed/results.h"

namespace viewshed::analyzer {

/// What an audit of `views`, which are all there are, saw and could not see.
Coverage coverage_of(const catalog::Warehouse& warehouse, std::span<const ResolvedView> views, Excerpts& excerpts);

/// Only what makes it incomplete, or was accepted.
Coverage gaps_of(const catalog::Warehouse& warehouse, std::span<const ResolvedView> views);

/// Those of its notes that are about tables whose files are not known.
std::vector<std::string> table_gaps(const catalog::Warehouse& warehouse);

}  // namespace viewshed::analyzer
