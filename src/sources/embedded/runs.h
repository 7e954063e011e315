#pragma once

#include <span>

#include "sources/embedded/shell_trace.h"
#include "sources/reader.h"

namespace viewshed::sources::embedded {

/// Makes a script of each run. `text` is the shell script that they were traced in.
void add_runs(std::span<const SqlRun> runs, const Place& text, const InputFile& file, Reading& reading);

/// Starts `script` in `database`, which may hold a placeholder or a catalog. `named_at` is where the file names it.
void start_in_database(std::string_view database, const Place& named_at, Script& script);

/// Says of all its pieces that they may not run.
void make_conditional(Script& script);

}  // namespace viewshed::sources::embedded
