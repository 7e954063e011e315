#pragma once

namespace viewshed::cli {

/// All of the `viewshed` program. Returns its exit code.
int run_program(int argc, const char* const* argv);

/// The same, but leaves the memory to the system: freeing a large warehouse takes a tenth of the run.
[[noreturn]] void run_program_and_exit(int argc, const char* const* argv);

/// Says so, and leaves no draft behind. An exception would not do: a stream would swallow it, and lose text.
[[noreturn]] void exit_for_lack_of_memory();

}  // namespace viewshed::cli
