#pragma once

#include <span>
#include <string>
#include <vector>

#include "catalog/warehouse_builder.h"

namespace viewshed::sources {

/// Patterns of paths, each with the user's reason. A folder stands for all that it holds, and `*` crosses folders.
class PathReasons {
 public:
  explicit PathReasons(std::span<const catalog::AcceptedGap> patterns);

  /// That of the first pattern that matches, or null.
  [[nodiscard]] const std::string* find(const std::string& path) const;

 private:
  std::vector<catalog::AcceptedGap> patterns_;
};

/// Moves the errors in those files from `report.errors` to `report.accepted`.
void accept_errors(const PathReasons& files, catalog::LoadReport& report);

/// Accepts the gaps of the views that those files define, which show only once the views are resolved.
void accept_views(const PathReasons& files, const catalog::EstateFacts& estate, catalog::LoadReport& report);

}  // namespace viewshed::sources
