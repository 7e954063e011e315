#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "sources/reader.h"

namespace viewshed::sources {

struct DbtProject {
  /// Its `dbt_project.yml`, or the manifest of a target folder that stands alone.
  std::string path;
  std::vector<std::string> files;
  /// Each `profiles.yml` of the folder. They stay among its files.
  std::vector<std::string> profiles;
};

/// Reads and decodes a file, and fills in what the user said of it. It leaves `json` null.
using OpenFile = absl::FunctionRef<absl::StatusOr<InputFile>(const std::string& path)>;

/// Takes the files that dbt would read out of a folder's `files`. The rest are read one by one.
std::vector<DbtProject> take_dbt_projects(std::vector<std::string>& files, OpenFile open);

/// Each of the project's files is read, left unread, or listed as skipped.
void read_dbt_project(const DbtProject& project, OpenFile open, Reading& reading);

/// A manifest or a model that was met without its project.
bool is_dbt_file(const InputFile& file);
void read_dbt_file(const InputFile& file, Reading& reading);

}  // namespace viewshed::sources
