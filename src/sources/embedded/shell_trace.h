#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sources/embedded/programs.h"
#include "sources/embedded/shell_syntax.h"

namespace viewshed::sources::embedded {

/// SQL that one call of a client runs.
struct SqlRun {
  ClientSession session;
  TracedText sql;
  /// Where the call stands.
  std::uint32_t origin = 0;
  bool may_not_run = false;
};

struct ShellTrace {
  std::vector<SqlRun> runs;
  /// The script, with blanks for its comments and for the text that reaches a database.
  std::string unexplained;
  /// Why the script was not followed to its end.
  std::optional<ShellFault> fault;
};

/// Follows text through the variables, functions, pipes and files of a script. Nothing is run.
ShellTrace trace_shell(const Place& script);

}  // namespace viewshed::sources::embedded
