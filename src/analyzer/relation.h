#pragma once

#include "catalog/location.h"
#include "viewshed/results.h"

namespace viewshed::analyzer {

/// An overlap, as an answer names it.
inline Relation relation_of(catalog::Overlap overlap) {
  switch (overlap) {
    case catalog::Overlap::kSame: return Relation::kSame;
    case catalog::Overlap::kInside: return Relation::kInside;
    case catalog::Overlap::kContains: return Relation::kContains;
    case catalog::Overlap::kPossible:
    case catalog::Overlap::kDisjoint: break;
  }
  return Relation::kPossible;
}

}  // namespace viewshed::analyzer
