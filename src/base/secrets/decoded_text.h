#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/span.h"

namespace viewshed::secrets {

/// A text that was made from another, and knows where each of its bytes came from.
class DecodedText {
 public:
  /// Adds `c`, which stands for `width` bytes at `from`.
  void append(char c, std::size_t from, std::size_t width);

  [[nodiscard]] std::string_view text() const { return text_; }

  /// `span` must not be empty.
  [[nodiscard]] Span original(Span span) const { return {source_of(span.begin).begin, source_of(span.end - 1).end}; }

 private:
  /// Each byte after it, up to the next jump, stands for the next byte of the original.
  struct Jump {
    std::uint32_t at = 0;
    Span source;
  };

  [[nodiscard]] Span source_of(std::uint32_t at) const;

  std::string text_;
  std::vector<Jump> jumps_;
  std::size_t read_ = 0;
};

/// `text` without one level of JSON's escapes. The lines of a notebook's cell are joined.
DecodedText unescaped(std::string_view text);

/// What all ways to quote a text have in common: it is in lower case, with no quotes or backslashes, and `+` is a
/// space. With `decodes`, `%2F`, `\u002f` and `&amp;` become the byte that they stand for.
DecodedText folded(std::string_view text, bool decodes);

}  // namespace viewshed::secrets
