#pragma once

#include <iosfwd>
#include <vector>

#include "viewshed/write.h"

/// The parts of an audit's text that a diff and a plan have too.
namespace viewshed::report {

void write_diagnostics(std::ostream& out, const std::vector<Finding>& findings, TextStyle style);
void write_fixed(std::ostream& out, const std::vector<Finding>& fixed, TextStyle style);

/// What was checked, and what was not. It continues the line of totals.
void write_coverage(std::ostream& out, const Coverage& coverage, TextStyle style);

}  // namespace viewshed::report
