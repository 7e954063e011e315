#pragma once

#include <memory>

#include "sources/metastore/path_index.h"
#include "viewshed/catalog.h"

namespace viewshed::engine {

/// The deleter of a catalog that has an index of paths. An engine finds the index through it, since a `dynamic_cast`
/// would crash on the catalog of a host that was compiled without type information.
struct IndexedCatalog {
  const Catalog* catalog = nullptr;
  sources::metastore::PathIndex* index = nullptr;

  void operator()(const Catalog* owned) const { delete owned; }

  /// Null if it has none.
  static sources::metastore::PathIndex* index_of(const std::shared_ptr<Catalog>& host) {
    const auto* deleter = std::get_deleter<IndexedCatalog>(host);
    return deleter != nullptr && deleter->catalog == host.get() ? deleter->index : nullptr;
  }
};

}  // namespace viewshed::engine
