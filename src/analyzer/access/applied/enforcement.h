#pragma once

#include <memory>
#include <string>
#include <vector>

#include "analyzer/access/applied/overlay.h"
#include "viewshed/engine.h"

namespace viewshed::analyzer::access {

/// One statement, with one user's masks, row filters and memberships in it.
struct Enforcement {
  /// The statement has a problem, so no policy was looked for, and nothing may be printed.
  bool is_unresolved = false;
  /// Sorted.
  std::vector<Obligation> obligations;
  /// What could not be applied, and why. With any, nothing may be printed.
  std::vector<std::string> obstacles;
  /// The tables that the policies themselves read.
  std::vector<ObjectName> reads;
  /// Null if the statement is to be printed as it is, or not at all.
  std::unique_ptr<Overlay> overlay;
};

}  // namespace viewshed::analyzer::access
