#pragma once

#include "sources/metastore/decoder.h"

/// The keys of a metastore's rows as they are stored. A collector in another language writes these, and leaves their
/// meaning to the decoder. They are read and never written.
namespace viewshed::sources::metastore {

void describe(auto& io, StoredColumn& row) {
  io("name", row.name);
  io("type", row.type);
  io("comment", row.comment);
}

void describe(auto& io, StoredDatabase& row) {
  io("name", row.name);
  io("location", row.location);
  io("managed_location", row.managed_location);
  io("owner", row.owner);
  io("parameters", row.parameters);
}

void describe(auto& io, StoredTable& row) {
  io("database", row.database);
  io("name", row.name);
  io("type", row.type);
  io("owner", row.owner);
  io("parameters", row.parameters);
  io("columns", row.columns);
  io("partition_keys", row.partition_keys);
  io("location", row.location);
  io("input_format", row.input_format);
  io("output_format", row.output_format);
  io("serde", row.serde);
  io("serde_parameters", row.serde_parameters);
  io("buckets", row.buckets);
  io("view_original_text", row.view_original_text);
  io("view_expanded_text", row.view_expanded_text);
}

}  // namespace viewshed::sources::metastore
