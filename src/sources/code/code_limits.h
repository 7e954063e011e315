#pragma once

#include <cstddef>

/// How far the code of a notebook or job is followed. Beyond these, a value counts as not constant.
namespace viewshed::limits {

/// Levels of blocks, brackets, calls and `%run`.
inline constexpr int kMaxCodeNesting = 200;

/// One string.
inline constexpr std::size_t kMaxCodeStringBytes = std::size_t{1} << 20U;

/// The items of one list or map.
inline constexpr std::size_t kMaxCodeListItems = 1000;

/// The tokens and bytes that are gone through in one file, above `kCodeStepsPerByte` for each byte of it. Then loops
/// and calls are no longer followed.
inline constexpr std::size_t kMaxCodeSteps = 2'000'000;
inline constexpr std::size_t kCodeStepsPerByte = 20;

}  // namespace viewshed::limits
