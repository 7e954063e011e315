#pragma once

#include "analyzer/access/applied/enforcement.h"
#include "base/known_secrets.h"
#include "viewshed/engine.h"

namespace viewshed::engine {

/// Whether the statement must not be printed as it is for everybody, and so not from the cache.
inline bool is_personal(const analyzer::access::Enforcement& enforcement) {
  return enforcement.overlay != nullptr || !enforcement.obstacles.empty() || enforcement.is_unresolved;
}

/// Completes an analysis that was made with no expansion: adds the obligations, and the statement with them in it. If
/// that cannot be had, the verdict is not to allow.
void enforce(analyzer::access::Enforcement enforcement, const EngineOptions& options, KnownSecrets& known,
             Analysis& analysis);

}  // namespace viewshed::engine
