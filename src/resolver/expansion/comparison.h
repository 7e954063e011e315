#pragma once

#include <optional>
#include <string>

#include "resolver/expansion/rewrite.h"

/// Checks that a rewritten text still means what its original does.
namespace viewshed::resolver {

[[nodiscard]] inline bool is_view(const Input& input) {
  return input.view != nullptr && input.view->function == nullptr;
}

bool has_same_inputs_and_columns(const Summary& a, const Summary& b);

/// How an expansion differs from its original. Empty if it does not. Types are compared if `typed_by` is given.
std::string difference_of(const Summary& original, const Summary& expansion, const std::optional<Syntax>& typed_by);

/// Nothing is translated to Hive. So a Spark or Trino view must mean the same there as it stands, once its names and
/// quotes are Hive's. Gives the reason if it may not.
std::optional<Problem> difference_in_hive(const catalog::View& view, const ViewGraph& graph);

}  // namespace viewshed::resolver
