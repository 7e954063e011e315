#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "base/source_text.h"

namespace viewshed::sources {

/// Puts SQL together from pieces of a file and words of our own. A piece keeps its line and column wherever the text
/// before it leaves room, so that a message points to what the user wrote.
class PlacedText {
 public:
  /// The text starts on the line before `start`, which leaves room for words before the first piece.
  explicit PlacedText(const Place& start);

  void add(std::string_view words);

  /// `piece` is SQL that the user wrote at `origin`. It may end in a comment.
  void add(std::string_view piece, const Place& origin);

  [[nodiscard]] Place finish() &&;

 private:
  std::string file_;
  std::uint32_t first_line_;
  LineColumn end_;
  std::string text_;
};

}  // namespace viewshed::sources
