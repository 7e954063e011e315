#include "sources/placed_text.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <memory>

namespace viewshed::sources {
namespace {

/// Pieces that lie far apart would otherwise cost as much as the text between them, for each view.
constexpr std::uint32_t kMostPadding = 2000;

}  // namespace

PlacedText::PlacedText(const Place& start)
    : file_(start.source->name()),
      first_line_(std::max(start.source->position(start.span.begin).line, 2U) - 1),
      end_{first_line_} {}

void PlacedText::add(std::string_view words) {
  text_ += words;
  const std::size_t last_break = words.rfind('\n');
  end_.line += static_cast<std::uint32_t>(std::ranges::count(words, '\n'));
  if (last_break != std::string_view::npos) end_.column = 1;
  end_.column += static_cast<std::uint32_t>(words.substr(last_break + 1).size());
}

void PlacedText::add(std::string_view piece, const Place& origin) {
  if (origin.source->name() == file_) {
    const LineColumn at = origin.source->position(origin.span.begin);
    if (at.line > end_.line) add(std::string(std::min(at.line - end_.line, kMostPadding), '\n'));
    if (at.line == end_.line && at.column > end_.column)
      add(std::string(std::min(at.column - end_.column, kMostPadding), ' '));
  }
  add(piece);
  if (absl::StrContains(piece.substr(piece.rfind('\n') + 1), "--")) add(" \n");
}

Place PlacedText::finish() && {
  const Span whole = Span::whole(text_);
  return {std::make_shared<const SourceText>(std::move(file_), std::move(text_), LineColumn{first_line_}), whole};
}

}  // namespace viewshed::sources
