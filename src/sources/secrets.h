#pragma once

#include <span>

#include "base/known_secrets.h"
#include "catalog/warehouse.h"

namespace viewshed::sources {

/// Teaches `known` each secret in the warehouse, in the texts that it was read from, and in `texts`, which may have
/// left no fact. A value that is also a name in the warehouse is left out, since names are never masked.
void learn_secrets(const catalog::Warehouse& warehouse, std::span<const Place> texts, unsigned threads,
                   KnownSecrets& known);

}  // namespace viewshed::sources
