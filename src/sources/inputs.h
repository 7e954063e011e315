#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <vector>

#include "sources/dbt/dbt.h"
#include "sources/load.h"
#include "sources/reader.h"

namespace viewshed::sources {

/// One file, named by the user or found in a folder.
struct Input {
  const Source* source = nullptr;
  std::string path;
  bool in_folder = false;
  bool is_hidden = false;
  /// Set if the file stands for a whole project.
  std::optional<DbtProject> project;
  /// The source whose dialect and settings apply: `source`, or a narrower one that names the file again.
  const Source* terms = source;
  /// An earlier input is the same file.
  bool is_repeat = false;
  bool is_of_known_kind = false;
  /// Whether a reader took something from it. If not, the report of `reading` lists it as unread, accepted or skipped.
  bool was_read = false;
  Reading reading;
  /// The files that configure `project`.
  std::vector<Place> project_files;
};

bool is_metastore(const Source& source);

/// Finds and reads the files of all sources, in order. Fails if a file that the user named cannot be read, or if a
/// folder holds nothing of a warehouse.
absl::StatusOr<std::vector<Input>> read_inputs(const std::vector<Source>& sources, const LoadOptions& options,
                                               catalog::LoadReport& report);

}  // namespace viewshed::sources
