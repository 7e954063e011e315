#pragma once

#include <span>
#include <vector>

#include "analyzer/access/readers.h"
#include "viewshed/results.h"

namespace viewshed::analyzer {

/// The groups and grants that admit the people of the openings, which are the nearest first. Each person counts once.
std::vector<Admission> admissions_at(std::span<const access::EntryPoint> entry_points);

}  // namespace viewshed::analyzer
