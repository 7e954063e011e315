#pragma once

#include <string>

#include "sources/metastore/decoder.h"
#include "sources/reader.h"

/// The meaning of one `Table` or `Database` of Glue's API. Each key is either used or listed as harmless.
namespace viewshed::sources {

/// Passes the keys of a `StorageDescriptor` that say only how rows are arranged within their files.
void ignore_glue_layout(const Value& descriptor);

catalog::Database decode_glue_database(const InputFile& file, const Value& value, Reading& reading);

metastore::Relation decode_glue_table(const InputFile& file, const Value& value, const std::string& database,
                                      Reading& reading);

}  // namespace viewshed::sources
