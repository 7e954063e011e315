#pragma once

#include <string_view>

#include "sources/dbt/folder.h"
#include "sources/dbt/project.h"

namespace viewshed::sources::dbt {

/// Sets the project's target from its profile, or else from what its files show. `shown_type` is the adapter whose
/// settings they hold, if any. Needs the project's variables.
void find_target(const DbtProject& files, const Document& definition, std::string_view shown_type, OpenFile open,
                 Project& project);

}  // namespace viewshed::sources::dbt
