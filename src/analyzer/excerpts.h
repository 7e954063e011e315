#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/masked_texts.h"
#include "base/problem.h"
#include "viewshed/results.h"

namespace viewshed::analyzer {

Position position_of(const Place& place);

/// `file:line:column`, or as much of it as is known.
std::string where(const Place& place);

/// Turns places and problems into the labels and errors of results, without secrets.
class Excerpts : public MaskedTexts {
 public:
  using MaskedTexts::MaskedTexts;

  /// The line where `place` starts, shortened around it if it is long. Nothing if there is no text to show.
  [[nodiscard]] std::optional<Label> label(const Place& place, std::string message);

  [[nodiscard]] Error error_of(const Problem& problem);
  [[nodiscard]] std::vector<Error> errors_of(std::span<const Problem> problems);
};

}  // namespace viewshed::analyzer
