#pragma once

#include <filesystem>
#include <span>

#include "viewshed/migration.h"

namespace viewshed::cli {

/// Writes the files into `folder`, and removes those of an earlier plan that this one lacks. No other file is replaced.
/// Nothing is put in place until all is written. Failures throw.
void write_folder(const std::filesystem::path& folder, std::span<const Plan::File> files);

}  // namespace viewshed::cli
