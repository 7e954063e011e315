#pragma once

#include <optional>
#include <vector>

#include "viewshed/results.h"

namespace viewshed::report {

/// The findings with each repeated pattern as its first finding, whose message counts the rest: pairs of tables whose
/// names differ in one way, or views that were declined for one reason. Nothing if there is no such pattern.
std::optional<std::vector<Finding>> fold_patterns(const std::vector<Finding>& findings);

}  // namespace viewshed::report
