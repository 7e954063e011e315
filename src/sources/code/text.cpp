#include "sources/code/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "sources/code/code_limits.h"

namespace viewshed::sources::code {
namespace {

/// A word that is written further off than this came from another statement.
constexpr std::uint32_t kMostLinesSkipped = 20;
constexpr std::uint32_t kMostColumnsSkipped = 120;
constexpr std::size_t kLongestPlaceholder = 200;

/// The size of the word, quoted text or comment that `sql` starts with. White space within it must stay.
std::size_t size_of_sql_unit(std::string_view sql) {
  std::size_t at = 0;
  while (at < sql.size() && !absl::ascii_isspace(sql[at])) {
    const std::string_view rest = sql.substr(at);
    if (rest.starts_with("--")) return std::min(sql.find_first_of("\r\n", at), sql.size());
    if (rest.starts_with("/*")) {
      at = std::min(sql.find("*/", at + 2), sql.size()) + 1;
    } else if (absl::StrContains("'\"`", rest[0])) {
      for (++at; at < sql.size() && sql[at] != rest[0];) at += sql[at] == '\\' && rest[0] != '`' ? 2 : 1;
    }
    ++at;
  }
  return std::min(at, sql.size());
}

void move_over(LineColumn& at, std::string_view text) {
  for (const char c : text) {
    if (c == '\n') {
      at = {at.line + 1, 1};
    } else if ((static_cast<unsigned char>(c) & 0xC0U) != 0x80U) {
      ++at.column;
    }
  }
}

/// White space that leads from `at` to `goal`, or else `space`.
std::string space_towards(LineColumn at, LineColumn goal, std::string_view space, bool ends_comment) {
  if (goal.line > at.line && goal.line - at.line <= kMostLinesSkipped) {
    return std::string(goal.line - at.line, '\n') + std::string(std::min(goal.column - 1, kMostColumnsSkipped), ' ');
  }
  if (goal.line != at.line || ends_comment) return std::string(space);
  return std::string(goal.column > at.column ? std::min(goal.column - at.column, kMostColumnsSkipped) : 1, ' ');
}

Place text_at(const Place& start, std::string text) {
  const Span whole = Span::whole(text);
  const SourceText& file = *start.source;
  return {std::make_shared<const SourceText>(file.name(), std::move(text), file.position(start.span.begin)), whole};
}

}  // namespace

Text::Text(std::string_view bytes) : bytes_(bytes.substr(0, limits::kMaxCodeStringBytes)), origins_(bytes_.size()) {}

void Text::append_code(std::string_view code) {
  for (const char& byte : code) append(byte, &byte);
}

void Text::append(char byte, const char* origin) {
  if (is_cut()) return;
  bytes_ += byte;
  origins_.push_back(origin);
}

void Text::append(const Text& other, std::size_t begin, std::size_t size) {
  size = std::min({size, other.bytes_.size() - begin, limits::kMaxCodeStringBytes - bytes_.size()});
  bytes_.append(other.bytes_, begin, size);
  const auto first = other.origins_.begin() + static_cast<std::ptrdiff_t>(begin);
  origins_.insert(origins_.end(), first, first + static_cast<std::ptrdiff_t>(size));
}

Text Text::part(std::size_t begin, std::size_t size) const {
  Text result;
  result.append(*this, begin, size);
  return result;
}

bool Text::is_cut() const { return bytes_.size() >= limits::kMaxCodeStringBytes; }

std::size_t size_of_placeholder(std::string_view text) {
  if (!text.starts_with("${")) return 0;
  const std::size_t close = text.substr(0, kLongestPlaceholder).find('}');
  return close == std::string_view::npos ? 0 : close + 1;
}

void Origins::add(const Place& cell) { by_start_.emplace(cell.source->text().data(), cell.source); }

Place Origins::place_of(std::string_view code) const {
  const auto& [start, source] = *std::prev(by_start_.upper_bound(code.data()));
  const auto begin = static_cast<std::uint32_t>(code.data() - start);
  return {source, {begin, begin + static_cast<std::uint32_t>(code.size())}};
}

Place Origins::excerpt_of(std::string_view code) const { return text_at(place_of(code), std::string(code)); }

Place Origins::lay_out(const Text& sql, std::string_view call) const {
  const std::string_view text = absl::StripTrailingAsciiWhitespace(sql.view());
  const auto skip_space = [text](std::size_t from) {
    return text.size() - absl::StripLeadingAsciiWhitespace(text.substr(from)).size();
  };
  std::size_t at = skip_space(0);
  const bool is_written = at < text.size() && sql.origin(at) != nullptr;
  const Place start = place_of(is_written ? std::string_view(sql.origin(at), 1) : call);
  LineColumn position = start.source->position(start.span.begin);
  std::string result;
  while (at < text.size()) {
    const std::string_view unit = text.substr(at, size_of_sql_unit(text.substr(at)));
    const std::size_t end = at + unit.size();
    at = skip_space(end);
    result += unit;
    move_over(position, unit);
    std::string space(text.substr(end, at - end));
    if (at < text.size() && sql.origin(at) != nullptr) {
      const Place next = place_of({sql.origin(at), 1});
      if (next.source == start.source) {
        space = space_towards(position, next.source->position(next.span.begin), space, absl::StrContains(unit, "--"));
      }
    }
    result += space;
    move_over(position, space);
  }
  return text_at(start, std::move(result));
}

}  // namespace viewshed::sources::code
