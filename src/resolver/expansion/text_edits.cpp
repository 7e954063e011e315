#include "resolver/expansion/text_edits.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <span>
#include <tuple>

namespace viewshed::resolver {

void Template::append(std::string_view text) {
  if (pieces.empty() || pieces.back().view != nullptr || pieces.back().is_generated) pieces.emplace_back();
  pieces.back().text += text;
}

void Template::append(const catalog::View& view) {
  append("");
  pieces.back().view = &view;
}

void Template::append(const Template& other) {
  for (const Piece& piece : other.pieces) {
    if (piece.is_generated) {
      pieces.push_back(piece);
      continue;
    }
    append(piece.text);
    pieces.back().view = piece.view;
  }
}

std::string Template::fill(absl::FunctionRef<const Template&(const catalog::View&)> text_of) const {
  // Or the text of a deep stack would grow with the square of its depth.
  constexpr std::size_t kDeepestIndent = 24;
  struct Pending {
    std::span<const Piece> pieces;
    std::size_t indent = 0;
  };
  std::string sql;
  std::vector<Pending> pending = {{pieces}};
  while (!pending.empty()) {
    auto& [rest, indent] = pending.back();
    if (rest.empty()) {
      pending.pop_back();
      continue;
    }
    const Piece& piece = rest.front();
    rest = rest.subspan(1);
    sql += piece.is_generated && indent > 0 ? absl::StrReplaceAll(piece.text, {{"\n", "\n" + std::string(indent, ' ')}})
                                            : piece.text;
    if (piece.view == nullptr) continue;
    const std::size_t spaces = piece.is_generated ? sql.size() - sql.find_last_not_of(' ') - 1 : 0;
    pending.push_back({text_of(*piece.view).pieces, std::min(spaces, kDeepestIndent)});
  }
  return sql;
}

Template TextEdits::apply(Span range) {
  // At one offset: insertions, then the widest replacement.
  std::ranges::stable_sort(
      edits_, {}, [](const Edit& edit) { return std::tuple(edit.span.begin, !edit.span.empty(), ~edit.span.end); });
  Template result;
  std::uint32_t offset = range.begin;
  for (const Edit& edit : edits_) {
    if (edit.span.begin < offset || edit.span.end > range.end) continue;
    result.append(Span{offset, edit.span.begin}.in(text_));
    result.append(edit.replacement);
    offset = edit.span.end;
  }
  result.append(Span{offset, range.end}.in(text_));
  return result;
}

}  // namespace viewshed::resolver
