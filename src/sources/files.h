#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/source_text.h"

namespace viewshed::sources {

/// `bytes` under the name `name`, as `decode` gives them.
absl::StatusOr<Place> text_of(std::string name, std::string bytes, const std::string& encoding = {});

/// The whole of a file, or of standard input for `-`. An error's message does not repeat the path.
absl::StatusOr<Place> read_text(const std::string& path, const std::string& encoding = {});

struct FolderListing {
  /// In natural name order, with the files of a subfolder at that folder's place in it.
  std::vector<std::string> files;
  /// Files whose name, or whose folder's, starts with a dot.
  std::vector<std::string> hidden;
  /// The folders in which tools keep their own state, and what is neither a file nor a folder.
  std::vector<std::string> skipped;
};

/// Follows links, and enters each folder once.
absl::StatusOr<FolderListing> list_folder(const std::filesystem::path& folder);

/// Ignores case and compares runs of digits by value, so `v2` comes before `V10`.
bool natural_less(std::string_view a, std::string_view b);

/// The same for two spellings of one path.
inline std::string normal_path(std::string_view path) {
  return std::filesystem::path(path).lexically_normal().string();
}

}  // namespace viewshed::sources
