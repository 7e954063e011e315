#pragma once

#include <vector>

#include "review/fix/simulation.h"

namespace viewshed::review {

/// An ALTER VIEW for each view whose paths can be replaced by the names of tables.
std::vector<Change> alterations(Simulation& simulation);

/// REVOKEs and DROPs that part the people of each finding from its openings, each chosen to cost the least rightful
/// access. If it `defers`, an opening is left for a later simulation where closing one beneath it may be enough.
std::vector<Change> cut(Simulation& simulation, std::span<const Assertion> assertions, bool defers);

}  // namespace viewshed::review
