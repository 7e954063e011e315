#include "base/secrets/decoded_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

namespace viewshed::secrets {
namespace {

/// One byte, and how many it was written with.
struct Decoded {
  char byte = '\0';
  std::size_t width = 1;
};

/// The byte whose two hexadecimal digits follow `prefix`; or else the first of `text`.
Decoded hex_after(std::string_view prefix, std::string_view text) {
  const std::string_view digits = text.starts_with(prefix) ? text.substr(prefix.size(), 2) : "";
  unsigned value = 0;
  if (digits.size() < 2 || !std::ranges::all_of(digits, absl::ascii_isxdigit) || !absl::SimpleHexAtoi(digits, &value))
    return {text.front()};
  return {static_cast<char>(value), prefix.size() + 2};
}

Decoded line_break_at(std::string_view text) {
  constexpr std::string_view kEndOfCellLine = R"(\n",)";
  if (!text.starts_with(kEndOfCellLine)) return {'\n', 2};
  const std::size_t next = text.find_first_not_of(" \t\r\n", kEndOfCellLine.size());
  return {'\n', next != std::string_view::npos && text[next] == '"' ? next + 1 : 2};
}

Decoded json_escape_at(std::string_view text) {
  switch (text.size() > 1 ? text[1] : '\0') {
    case '"':
    case '/':
    case '\\': return {text[1], 2};
    case 'n': return line_break_at(text);
    case 'r':
    case 't': return {' ', 2};
    default: return hex_after("\\u00", text);
  }
}

Decoded encoded_byte_at(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, char>, 5> kEntities = {
      {{"&amp;", '&'}, {"&lt;", '<'}, {"&gt;", '>'}, {"&quot;", '"'}, {"&apos;", '\''}}};
  if (text.front() == '\\') return hex_after("\\u00", text);
  if (text.front() == '%') return hex_after("%", text);
  if (text.front() != '&') return {text.front()};
  for (const auto& [entity, byte] : kEntities) {
    if (text.starts_with(entity)) return {byte, entity.size()};
  }
  return {'&'};
}

}  // namespace

void DecodedText::append(char c, std::size_t from, std::size_t width) {
  if (from != read_ || width != 1) {
    jumps_.push_back({static_cast<std::uint32_t>(text_.size()),
                      {static_cast<std::uint32_t>(from), static_cast<std::uint32_t>(from + width)}});
  }
  text_ += c;
  read_ = from + width;
}

Span DecodedText::source_of(std::uint32_t at) const {
  const auto next = std::ranges::upper_bound(jumps_, at, {}, &Jump::at);
  if (next == jumps_.begin()) return {at, at + 1};
  const Jump& jump = *std::prev(next);
  const std::uint32_t end = jump.source.end + (at - jump.at);
  return at == jump.at ? jump.source : Span{end - 1, end};
}

DecodedText unescaped(std::string_view text) {
  DecodedText result;
  for (std::size_t at = 0; at < text.size();) {
    const Decoded next = text[at] == '\\' ? json_escape_at(text.substr(at)) : Decoded{text[at]};
    result.append(next.byte, at, next.width);
    at += next.width;
  }
  return result;
}

DecodedText folded(std::string_view text, bool decodes) {
  DecodedText result;
  for (std::size_t at = 0; at < text.size();) {
    const auto [byte, width] = decodes ? encoded_byte_at(text.substr(at)) : Decoded{text[at]};
    const bool is_quoting = byte == '\\' || byte == '\'' || byte == '"' || byte == '`';
    if (!is_quoting) result.append(byte == '+' ? ' ' : absl::ascii_tolower(byte), at, width);
    at += width;
  }
  return result;
}

}  // namespace viewshed::secrets
