#pragma once

#include "sources/reader.h"

namespace viewshed::sources {

/// A shell script that holds DDL, or names a client such as hive, beeline or spark-sql.
bool is_shell_with_sql(const InputFile& file);
void read_shell(const InputFile& file, Reading& reading);

namespace embedded {

/// Reads `text`, which is `file` or a part of it, as commands of a shell.
void read_commands(const Place& text, const InputFile& file, Reading& reading);

/// Says once in the report that SQL for `engine`, such as `MySQL`, was passed over.
void skip_as_other_engine(std::string_view engine, Reading& reading);

/// Counts `file` as skipped if `reading` found nothing in it.
void skip_if_empty(const InputFile& file, Reading& reading);

}  // namespace embedded
}  // namespace viewshed::sources
