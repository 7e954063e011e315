#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/objects.h"

namespace viewshed::catalog {

/// The setting that lists, with commas between, further names of the catalog that is this metastore.
inline constexpr std::string_view kAliasesSetting = "viewshed.catalog.aliases";

/// The names that `settings` give, in lower case.
std::vector<std::string> aliases_in(const Properties& settings);

/// Whether `catalog` is one of `aliases`, or one of the dialect's own names for the metastore.
bool is_metastore(std::string_view catalog, Dialect dialect, std::span<const std::string> aliases);

}  // namespace viewshed::catalog
