#include "catalog/catalog.h"

#include "base/known_secrets.h"

namespace viewshed::catalog {

const KnownSecrets& Catalog::secrets() const { return KnownSecrets::none(); }

}  // namespace viewshed::catalog
