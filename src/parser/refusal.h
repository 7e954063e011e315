#pragma once

#include <absl/strings/str_cat.h>

#include <string>
#include <string_view>

#include "base/limits.h"
#include "base/problem.h"
#include "base/span.h"

namespace viewshed::parser {

/// Why a statement has no tree. Thrown out of the parser's recursion, and made a `Problem` before it leaves the layer.
struct Refusal {
  std::string message;
  Span span;
  ProblemCode code = ProblemCode::kSyntaxError;

  [[nodiscard]] static Refusal not_modelled(std::string_view what, Span span) {
    return {absl::StrCat(what, " is not supported, and may change the warehouse"), span, ProblemCode::kUnsupported};
  }

  [[nodiscard]] static Refusal too_deep(Span span) {
    return {absl::StrCat("nesting is deeper than the limit of ", limits::kMaxNesting, " levels"), span,
            ProblemCode::kLimitExceeded};
  }
};

}  // namespace viewshed::parser
