#pragma once

#include "review/fix/simulation.h"

namespace viewshed::review {

/// As `Warehouse::fix`. Strings may still hold secrets, though no statement does. Needs a deep stack.
Remedy fix(const Task& task);

}  // namespace viewshed::review
