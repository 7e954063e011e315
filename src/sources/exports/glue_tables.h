#pragma once

#include <string>

#include "sources/metastore/decoder.h"
#include "sources/reader.h"

/// The meaning of one `Table` or `Database` of Glue's API.
namespace viewshed::sources {

catalog::Database decode_glue_database(const InputFile& file, const Value& value, Reading& reading);

metastore::Relation decode_glue_table(const InputFile& file, const Value& value, const std::string& database,
                                      Reading& reading);

}  // namespace viewshed::sources
