#pragma once

#include "sources/reader.h"

namespace viewshed::sources {

/// YAML with statements in its strings.
bool is_yaml_with_sql(const InputFile& file);
void read_yaml_strings(const InputFile& file, Reading& reading);

}  // namespace viewshed::sources
