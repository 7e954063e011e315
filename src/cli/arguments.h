#pragma once

#include "command.h"

namespace viewshed::cli {

/// Reads the command line and runs the command that it names. Prints help, the version and usage errors itself.
ExitCode run_command_line(int argc, const char* const* argv, std::list<Warehouse>& loaded);

}  // namespace viewshed::cli
