#include "sources/dbt/layout.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "parser/parser.h"

namespace viewshed::sources::dbt {
namespace {

using Origin = jinja::Rendering::Origin;

/// Counts as `SourceText` does.
LineColumn position_after(std::string_view text, LineColumn at) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n' || (text[i] == '\r' && !text.substr(i).starts_with("\r\n"))) {
      at = {at.line + 1, 1};
    } else if ((static_cast<unsigned char>(text[i]) & 0xC0U) != 0x80U) {
      ++at.column;
    }
  }
  return at;
}

struct Page {
  std::string text;
  LineColumn end;

  void append(std::string_view more) {
    text += more;
    end = position_after(more, end);
  }

  /// Stands in for the gap between two tokens. Returns whether it got to `wanted`.
  bool move_to(LineColumn wanted, std::string_view gap) {
    const std::size_t size = text.size();
    gap = gap.substr(0, gap.find_last_not_of(" \t") + 1);
    if (position_after(gap, end).line <= wanted.line) append(gap);
    if (text.ends_with('\r')) text += '\n';
    if (end.line < wanted.line) append(std::string(wanted.line - end.line, '\n'));
    if (end.line == wanted.line && end.column < wanted.column) append(std::string(wanted.column - end.column, ' '));
    if (text.size() == size && !text.empty()) append(" ");
    return end.line == wanted.line && end.column == wanted.column;
  }
};

std::uint32_t offset_in(std::string_view whole, std::string_view part) {
  return static_cast<std::uint32_t>(part.data() - whole.data());
}

/// Those that are not blank, each without the white space around it.
std::vector<std::string_view> stripped_lines(std::string_view text) {
  std::vector<std::string_view> lines = absl::StrSplit(text, '\n', absl::SkipWhitespace());
  for (std::string_view& line : lines) line = absl::StripAsciiWhitespace(line);
  return lines;
}

/// For each of `lines`, the one line of `written` that is the same, as long as they keep their order.
std::vector<std::optional<std::size_t>> match_lines(std::span<const std::string_view> lines,
                                                    std::span<const std::string_view> written) {
  absl::flat_hash_map<std::string_view, std::optional<std::size_t>> only_place;
  for (std::size_t i = 0; i < written.size(); ++i) {
    if (const auto [entry, is_new] = only_place.try_emplace(written[i], i); !is_new) entry->second.reset();
  }
  std::vector<std::optional<std::size_t>> matches(lines.size());
  // From the end, since dbt puts the text of ephemeral models first.
  for (std::size_t i = lines.size(), next = written.size(); i-- > 0;) {
    const auto found = only_place.find(lines[i]);
    if (found == only_place.end() || found->second.value_or(next) >= next) continue;
    matches[i] = found->second;
    next = found->second.value_or(next);
  }
  return matches;
}

}  // namespace

Place lay_out(std::string_view head, const jinja::Rendering& rendering, const Place& code, const Syntax& syntax) {
  const LineColumn start = code.source->position(code.span.begin);
  Page page{.end = start};
  page.append(head);
  const Place sql = Place::whole("", rendering.text);
  const std::vector<Origin> unknown = {{0, code.span.begin}};
  const std::vector<Origin>& origins = rendering.origins.empty() ? unknown : rendering.origins;
  auto origin = origins.begin();
  bool is_in_step = false;
  std::uint32_t copied = 0;
  for (const parser::Lexeme& lexeme : parser::lex(sql, syntax)) {
    for (; origin + 1 != origins.end() && origin[1].output <= lexeme.span.begin; ++origin) is_in_step = false;
    const std::string_view gap = sql.at({copied, lexeme.span.begin}).text();
    if (is_in_step || (gap.empty() && copied > 0)) {
      page.append(gap);
    } else {
      const std::uint32_t source = origin->source + (origin->is_copy ? lexeme.span.begin - origin->output : 0);
      is_in_step = page.move_to(code.source->position(source), gap) && origin->is_copy;
    }
    page.append(sql.at(lexeme.span).text());
    copied = lexeme.span.end;
  }
  const Span whole = Span::whole(page.text);
  return {std::make_shared<const SourceText>(code.source->name(), std::move(page.text), start), whole};
}

jinja::Rendering trace_compiled(std::string sql, const Place& code) {
  jinja::Rendering rendering{.text = std::move(sql)};
  const std::vector<std::string_view> lines = stripped_lines(rendering.text);
  const std::vector<std::string_view> written = stripped_lines(code.text());
  const std::vector<std::optional<std::size_t>> matches = match_lines(lines, written);
  // A changed line is as far above the next unchanged one as in the compiled text, but not above the one before it.
  std::vector<std::size_t> guesses(lines.size());
  for (std::size_t i = lines.size(), next = written.size(); i-- > 0;) {
    next = guesses[i] = matches[i].value_or(next > 0 ? next - 1 : 0);
  }
  for (std::size_t i = 0, last = 0; i < lines.size(); ++i) {
    last = matches[i].value_or(last);
    const std::uint32_t source = written.empty() ? 0 : offset_in(code.text(), written[std::max(guesses[i], last)]);
    rendering.origins.push_back(
        {offset_in(rendering.text, lines[i]), code.span.begin + source, matches[i].has_value()});
  }
  return rendering;
}

std::string on_one_line(std::string sql, const Syntax& syntax) {
  const Place text = Place::whole("", std::move(sql));
  std::string line;
  std::uint32_t copied = 0;
  for (const parser::Lexeme& lexeme : parser::lex(text, syntax)) {
    absl::StrAppend(&line, lexeme.span.begin > copied && copied > 0 ? " " : "", text.at(lexeme.span).text());
    copied = lexeme.span.end;
  }
  return std::string(absl::StripSuffix(line, ";"));
}

}  // namespace viewshed::sources::dbt
