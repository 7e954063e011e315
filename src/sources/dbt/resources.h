#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "sources/dbt/folder.h"
#include "sources/dbt/project.h"

namespace viewshed::sources::dbt {

/// A model's, seed's or snapshot's file.
struct ResourceFile {
  FileRole role;
  Place text;
};

/// Adds what the files define, each with its settings and its relation. Needs the project's target and macros.
void add_resources(const Document& definition, std::span<const ResourceFile> files,
                   std::span<const Document> properties, Project& project, Reading& reading);

}  // namespace viewshed::sources::dbt
