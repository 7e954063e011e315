#include "sources/script/jinja_blocks.h"

#include <absl/strings/match.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <string>
#include <utility>

#include "parser/boundaries.h"
#include "sources/script/words.h"

namespace viewshed::sources::script {
namespace {

/// The longest comment that may start in the middle of a line.
constexpr std::uint32_t kMostInlineCommentBytes = 1000;

struct Tag {
  Span span;
  /// Empty for a comment.
  std::string_view name;
};

bool is_block_name(std::string_view name) {
  return is_one_of(name, {"if", "for", "macro", "call", "filter", "block", "set"});
}

/// `LIKE '{%'` starts no tag.
bool is_tag_name(std::string_view name) {
  absl::ConsumePrefix(&name, "end");
  return is_block_name(name) ||
         is_one_of(name, {"elif", "else", "raw", "with", "do", "import", "from", "include", "extends"});
}

std::vector<Tag> find_tags(std::string_view text) {
  std::vector<Tag> tags;
  // Each is the next at or after the opening, so that no text is searched twice.
  std::size_t tag_end = 0;
  std::size_t comment_end = 0;
  for (std::size_t open = text.find('{'); open != std::string_view::npos; open = text.find('{', open + 1)) {
    const std::string_view rest = text.substr(open);
    const bool is_comment = rest.starts_with("{#");
    if (!is_comment && !rest.starts_with("{%")) continue;
    const std::string_view name = is_comment ? "" : first_word(absl::StripPrefix(rest.substr(2), "-"));
    std::size_t& close = is_comment ? comment_end : tag_end;
    if (close < open + 2) close = text.find(is_comment ? "#}" : "%}", open + 2);
    if (close == std::string_view::npos || (!is_comment && !is_tag_name(name))) continue;
    const Span span{static_cast<std::uint32_t>(open), static_cast<std::uint32_t>(close + 2)};
    // What only looks like a comment, in a string or a SQL comment, must not hide the statements after it.
    if (is_comment && !parser::starts_line(text, span.begin) &&
        (span.size() > kMostInlineCommentBytes || span.in(text).find_first_of(";'\"`") != std::string_view::npos)) {
      continue;
    }
    tags.push_back({span, name});
    open = close + 1;
  }
  return tags;
}

}  // namespace

JinjaBlocks::JinjaBlocks(const Place& script, std::vector<Problem>& errors) : text_(script) {
  const std::vector<Tag> tags = find_tags(script.text());
  if (tags.empty()) return;
  std::string blanked(script.text());
  std::size_t depth = 0;
  for (const auto& [span, name] : tags) {
    const auto is_in_line = [](char c) { return c != '\n' && c != '\r'; };
    std::replace_if(blanked.begin() + span.begin, blanked.begin() + span.end, is_in_line, ' ');
    if (name.empty()) continue;
    if (depth == 0) blocks_.push_back(span);
    blocks_.back().end = span.end;
    if (is_block_name(name) && (name != "set" || !absl::StrContains(span.in(script.text()), '='))) ++depth;
    if (depth > 0 && name.starts_with("end") && is_block_name(name.substr(3))) --depth;
    if (!is_one_of(name, {"include", "extends"})) continue;
    errors.push_back({ProblemCode::kUnsupported,
                      "this Jinja tag brings in another file; render the template, and audit the result",
                      script.at({script.span.begin + span.begin, script.span.begin + span.end})});
  }
  text_.span = Span::whole(blanked);
  if (depth > 0) blocks_.back().end = text_.span.end;
  text_.source = std::make_shared<const SourceText>(script.source->name(), std::move(blanked),
                                                    script.source->position(script.span.begin));
}

bool JinjaBlocks::affect(Span statement) const {
  const auto block = std::ranges::upper_bound(blocks_, statement.begin, {}, &Span::end);
  return block != blocks_.end() && block->begin < statement.end;
}

}  // namespace viewshed::sources::script
