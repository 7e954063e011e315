#pragma once

#include "sources/dbt/project.h"
#include "sources/reader.h"

namespace viewshed::sources::dbt {

bool is_manifest(const Value& json);

/// The project as `file.json` states it, with its disabled resources.
Project read_manifest(const InputFile& file);

/// Takes from the manifest what is still true of the project's files, and reports what is not.
void adopt_manifest(Project manifest, Project& project, Reading& reading);

/// For a manifest that stands alone: a gap if it lacks compiled SQL.
void check_compiled(const Project& manifest, Reading& reading);

}  // namespace viewshed::sources::dbt
