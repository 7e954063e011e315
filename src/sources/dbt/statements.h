#pragma once

#include "sources/dbt/project.h"
#include "sources/reader.h"

namespace viewshed::sources::dbt {

/// Adds the statements that dbt would send to build the project, and a gap for each that cannot be made.
void add_statements(const Project& project, Reading& reading);

}  // namespace viewshed::sources::dbt
