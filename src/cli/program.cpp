#include "program.h"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <system_error>

#include "arguments.h"
#include "draft.h"
#include "viewshed/write.h"

namespace viewshed::cli {
namespace {

int run_keeping(std::list<Warehouse>& loaded, int argc, const char* const* argv) {
  // As failed writes, these give exit code 2 and leave no draft behind.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::ios::sync_with_stdio(false);
  try {
    return static_cast<int>(run_command_line(argc, argv, loaded));
  } catch (const std::exception& failure) {
    // A reader such as `head` that has had enough needs no message.
    const auto* system = dynamic_cast<const std::system_error*>(&failure);
    if (system == nullptr || system->code() != std::errc::broken_pipe) {
      std::cerr << "viewshed: " << printable(failure.what()) << '\n';
    }
    return static_cast<int>(ExitCode::kFailure);
  }
}

}  // namespace

int run_program(int argc, const char* const* argv) {
  std::list<Warehouse> loaded;
  return run_keeping(loaded, argc, argv);
}

void run_program_and_exit(int argc, const char* const* argv) {
  std::list<Warehouse> loaded;
  std::exit(run_keeping(loaded, argc, argv));
}

void exit_for_lack_of_memory() {
  Draft::remove_now();
  std::fputs("viewshed: there is not enough memory\n", stderr);
  std::_Exit(static_cast<int>(ExitCode::kFailure));
}

}  // namespace viewshed::cli
