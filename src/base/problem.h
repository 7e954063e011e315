#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/source_text.h"

namespace viewshed {

enum class ProblemCode : std::uint8_t {
  // Text or input that could not be read.
  kSyntaxError,
  kLimitExceeded,
  kUnsupported,
  kUndefinedVariable,
  kInvalidInput,
  kIncompleteExport,
  /// The problem is about a whole file, and `coverage.unread` lists it.
  kUnreadFile,
  // Reads that cannot be known from metadata.
  kNotConstant,
  kLookupFailed,
  kUnknownLocation,
  // Queries that their engine would refuse.
  kUnknownTable,
  kUnknownColumn,
  kAmbiguousName,
  kColumnCountMismatch,
  kInvalidQuery,
  kCycle,
  // Everything else.
  kConflictingDefinition,
  kBrokenDependency,
  kDialectMismatch,
};

/// The code as JSON spells it, such as `unknown-table`.
std::string_view to_string(ProblemCode code);

/// Something wrong with the user's input. Bad input is data, never an exception.
struct Problem {
  ProblemCode code = ProblemCode::kInvalidInput;
  std::string message;
  Place place;
};

}  // namespace viewshed
