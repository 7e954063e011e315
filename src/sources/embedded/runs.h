#pragma once

#include <span>

#include "sources/embedded/shell_trace.h"
#include "sources/reader.h"

namespace viewshed::sources::embedded {

/// Makes a script of each run. `text` is the shell script that they were traced in.
///
/// All branches are replayed one after another, so one must not undo another: a DROP or a REVOKE that may not run is
/// left out, and two definitions of which either may hold are an error.
void add_runs(std::span<const SqlRun> runs, const Place& text, const InputFile& file, Reading& reading);

/// Starts `script` in `database`, which may hold a placeholder or a catalog. `named_at` is where the file names it.
void start_in_database(std::string_view database, const Place& named_at, Script& script);

}  // namespace viewshed::sources::embedded
