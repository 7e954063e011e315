#pragma once

#include <absl/functional/function_ref.h>

#include <optional>

#include "base/problem.h"
#include "sources/formats/value.h"

namespace viewshed::sources {

/// Visits each YAML document in `text`, and returns the fault that stopped it, if any.
///
/// Aliases and `<<` keys are filled in, and tags are dropped. A scalar is a string unless it is a plain null. Its span
/// is as written, with its quotes or its `|`.
std::optional<Problem> read_yaml(const Place& text, absl::FunctionRef<void(Value)> visit);

}  // namespace viewshed::sources
