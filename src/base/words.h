#pragma once

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace viewshed {

inline bool is_word_character(char c) { return absl::ascii_isalnum(c) || c == '_'; }

/// Ignores case.
inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [word](std::string_view known) {
    return word.size() == known.size() && absl::EqualsIgnoreCase(word, known);
  });
}

}  // namespace viewshed
