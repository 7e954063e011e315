#pragma once

#include "sources/reader.h"

namespace viewshed::sources {

/// A shell script that gives SQL to hive, beeline or spark-sql.
bool is_shell_with_sql(const InputFile& file);
void read_shell(const InputFile& file, Reading& reading);

}  // namespace viewshed::sources
