#pragma once

#include <string_view>

#include "catalog/objects.h"

namespace viewshed::catalog {

/// The property by which Spark marks a metric view.
inline constexpr std::string_view kMetricViewProperty = "view.viewWithMetrics";

/// Such a view is defined in YAML. Its `body` is a query that reads the same, but does not give the same rows.
inline bool is_metric_view(const View& view) {
  const Property* mark = find_property(view.properties, kMetricViewProperty);
  return mark != nullptr && mark->value == "true";
}

}  // namespace viewshed::catalog
