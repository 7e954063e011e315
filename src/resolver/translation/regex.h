#pragma once

#include "resolver/translation/writer.h"

/// The functions that take one of Java's regular expressions.
namespace viewshed::resolver::translation {

/// RLIKE.
Sql write_match(Writer& writer, const Sqls& arguments);
Sql write_regexp_extract(Writer& writer, Sqls& arguments, const Type& type);
Sql write_regexp_replace(Writer& writer, Sqls& arguments, const Type& type);
Sql write_split(Writer& writer, Sqls& arguments, const Type& type);
Sql write_str_to_map(Writer& writer, Sqls& arguments, const Type& type);

}  // namespace viewshed::resolver::translation
