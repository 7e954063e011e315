#pragma once

#include <set>
#include <string_view>
#include <tuple>

#include "catalog/warehouse.h"
#include "viewshed/viewshed.h"

namespace viewshed::api {

/// Each privilege that may give the use of a schema or a catalog, with the estate and the kind of object that it is
/// granted on, and whether that is of Unity Catalog.
std::set<std::tuple<std::string_view, catalog::Securable::Kind, bool, std::string_view>> kinds_of_usage_granted(
    const catalog::Warehouse& warehouse);

/// All of a diff but its gains and losses.
Diff diff_of_audits(const Warehouse& old, const Warehouse& now, const Policy& policy);

}  // namespace viewshed::api
