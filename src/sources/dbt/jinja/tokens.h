#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/source_text.h"

namespace viewshed::sources::jinja {

struct Token {
  enum class Kind : std::uint8_t {
    kText,
    kOpenOutput,
    kOpenStatement,
    kClose,
    kName,
    kString,
    kNumber,
    kSymbol,
    /// A tag, string or comment that is never closed. Nothing is read after it.
    kUnclosed,
    kEnd,
  };

  Kind kind = Kind::kEnd;
  /// A string is without its quotes and escapes.
  std::string value;
  Span span;

  [[nodiscard]] bool is(std::string_view word) const {
    return (kind == Kind::kName || kind == Kind::kSymbol) && value == word;
  }
};

[[nodiscard]] bool has_tags(std::string_view text);

/// Leaves out comments, and the white space that a `-` in a tag strips. The last token is `kEnd`.
std::vector<Token> tokenize(const Place& text);

}  // namespace viewshed::sources::jinja
