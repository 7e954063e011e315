#include "sources/embedded/traced_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <memory>
#include <utility>

namespace viewshed::sources::embedded {

TracedText TracedText::of(const Place& place) {
  TracedText traced;
  const std::string_view text = place.text();
  for (std::uint32_t i = 0; i < text.size(); ++i) {
    if (!text.substr(i).starts_with("\r\n")) traced.push_back(text[i] == '\r' ? '\n' : text[i], place.span.begin + i);
  }
  return traced;
}

TracedText TracedText::made(std::string_view text, std::uint32_t origin) {
  TracedText traced;
  traced.text_ = text;
  traced.origins_.assign(text.size(), origin);
  return traced;
}

TracedText TracedText::placeholder(std::string_view name, std::uint32_t origin, Unknown unknown) {
  TracedText traced = made(absl::StrCat("${", name, "}"), origin);
  traced.unknown_ = unknown;
  return traced;
}

std::uint32_t TracedText::origin(std::size_t offset) const {
  return empty() ? 0 : origins_[std::min(offset, size() - 1)];
}

TracedText TracedText::slice(std::size_t begin, std::size_t end) const {
  end = std::min(end, size());
  if (begin == 0 && end == size()) return *this;
  TracedText part;
  for (std::size_t i = begin; i < end; ++i) part.push_back(text_[i], origins_[i]);
  return part;
}

void TracedText::append(const TracedText& other) {
  if (empty()) {
    unknown_ = other.unknown_;
  } else if (!other.empty() && other.text_ != "\n") {
    unknown_ = Unknown::kNo;
  }
  text_ += other.text_;
  origins_.insert(origins_.end(), other.origins_.begin(), other.origins_.end());
}

void TracedText::push_back(char byte, std::uint32_t origin) {
  text_ += byte;
  origins_.push_back(origin);
  if (byte != '\n') unknown_ = Unknown::kNo;
}

void TracedText::drop_final_line_breaks() {
  while (text_.ends_with('\n')) text_.pop_back();
  origins_.resize(text_.size());
}

Place TracedText::place_in(const Place& file) const {
  const std::size_t blank = size() - absl::StripLeadingAsciiWhitespace(text_).size();
  return text_at(file, origin(blank), std::string(absl::StripAsciiWhitespace(text_)));
}

Place text_at(const Place& file, std::uint32_t offset, std::string text) {
  const Span span = Span::whole(text);
  const LineColumn start = file.source->position(offset);
  return {std::make_shared<const SourceText>(file.source->name(), std::move(text), start), span};
}

}  // namespace viewshed::sources::embedded
