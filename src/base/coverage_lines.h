#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "viewshed/results.h"

/// A `Coverage` in words, for every format that is read by people.
namespace viewshed {

enum class Lines : std::uint8_t {
  kEach,
  /// Those of one reason share a line, and a long list is cut short.
  kGrouped,
};

/// `what: why` for each gap but the broken views.
std::vector<std::string> gap_lines(const Coverage& coverage, Lines lines);

/// `what: the user's reason`.
std::vector<std::string> accepted_lines(const Coverage& coverage, Lines lines);

/// Sentences without full stops: how files were taken, and which were skipped.
std::vector<std::string> file_lines(const Coverage& coverage, Lines lines);

}  // namespace viewshed
