#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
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

/// A file that a client runs, and that the script did not write.
struct FileRun {
  /// Where the command that names it stands.
  std::uint32_t origin = 0;
  std::string path;
  std::vector<std::pair<std::string, std::string>> settings;

  auto operator<=>(const FileRun&) const = default;
};

struct ShellTrace {
  std::vector<SqlRun> runs;
  std::set<FileRun> files_run;
  /// The script, with blanks for its comments and for the text that reaches a database.
  std::string unexplained;
  /// Why the script was not followed to its end.
  std::optional<ShellFault> fault;
};

/// Follows text through the variables, functions, pipes and files of a script. Nothing is run.
ShellTrace trace_shell(const Place& script);

}  // namespace viewshed::sources::embedded
