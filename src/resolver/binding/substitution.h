#pragma once

#include "catalog/catalog.h"

namespace viewshed::resolver {

/// A catalog in which a text may read a view in the place of the table or view that it names. Writes are not affected.
class SubstitutingCatalog : public catalog::Catalog {
 public:
  /// `reader` is the text's `as_run`, and `named` a table or a view. Null if that itself is read.
  [[nodiscard]] virtual const catalog::View* substitute(const catalog::View* reader, const void* named) const = 0;
};

}  // namespace viewshed::resolver
