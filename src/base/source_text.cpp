#include "base/source_text.h"

#include <algorithm>

namespace viewshed {
namespace {

// Characters are counted ahead by block, so that many positions on one very long line stay cheap.
constexpr std::uint32_t kBlockBytes = 1024;

std::uint32_t count_characters(std::string_view text) {
  const auto starts_character = [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; };
  if (text.size() != kBlockBytes) return static_cast<std::uint32_t>(std::ranges::count_if(text, starts_character));
  // A loop of constant length is vectorised.
  std::uint32_t count = 0;
  for (std::size_t i = 0; i < kBlockBytes; ++i) count += starts_character(text[i]) ? 1 : 0;
  return count;
}

}  // namespace

void SourceText::index() const {
  line_starts_.push_back(0);
  for (const char end : {'\n', '\r'}) {
    const std::ptrdiff_t sorted = std::ssize(line_starts_);
    for (std::size_t at = text_.find(end); at != std::string::npos; at = text_.find(end, at + 1)) {
      if (end == '\n' || text_[at + 1] != '\n') line_starts_.push_back(static_cast<std::uint32_t>(at + 1));
    }
    std::ranges::inplace_merge(line_starts_, line_starts_.begin() + sorted);
  }
  std::uint32_t characters = 0;
  for (std::size_t block = 0; block <= text_.size(); block += kBlockBytes) {
    characters_before_block_.push_back(characters);
    characters += count_characters(text().substr(block, kBlockBytes));
  }
}

std::size_t SourceText::line_index(std::uint32_t offset) const {
  std::call_once(indexed_, [this] { index(); });
  return static_cast<std::size_t>(std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin()) - 1;
}

std::uint32_t SourceText::characters_before(std::uint32_t offset) const {
  const std::uint32_t rest = offset % kBlockBytes;
  return characters_before_block_[offset / kBlockBytes] + count_characters(text().substr(offset - rest, rest));
}

LineColumn SourceText::position(std::uint32_t offset) const {
  offset = std::min(offset, Span::whole(text_).end);
  const std::size_t line = line_index(offset);
  const std::uint32_t characters = characters_before(offset) - characters_before(line_starts_[line]);
  return {start_.line + static_cast<std::uint32_t>(line), (line == 0 ? start_.column : 1) + characters};
}

Span SourceText::line_at(std::uint32_t offset) const {
  const std::size_t line = line_index(offset);
  Span span{line_starts_[line], line + 1 < line_starts_.size() ? line_starts_[line + 1] : Span::whole(text_).end};
  while (!span.empty() && (text_[span.end - 1] == '\n' || text_[span.end - 1] == '\r')) --span.end;
  return span;
}

const std::vector<Secret>& SourceText::secrets() const {
  std::call_once(searched_, [this] { secrets_ = find_secrets(text_, quoting_of(name_, text_)); });
  return secrets_;
}

Place Place::whole(std::string name, std::string text) {
  const Span span = Span::whole(text);
  return {std::make_shared<const SourceText>(std::move(name), std::move(text)), span};
}

}  // namespace viewshed
