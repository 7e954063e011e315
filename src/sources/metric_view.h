#pragma once

#include "catalog/objects.h"

namespace viewshed::sources {

/// If the view is a metric view, whose body is YAML, gives it as its body a query that reads the same tables and
/// columns. The view is declined if the YAML has anything that is not understood. Any other view is left as it is.
///
/// A metric view is known by the `$$` around its body, or by the property that marks it.
void decode_metric_view(catalog::View& view);

}  // namespace viewshed::sources
