#include "parser/boundaries.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>

#include "base/words.h"
#include "parser/tokens/token.h"

namespace viewshed::parser {
namespace {

using enum Tok;

constexpr TokenSet kModifiers = {kOr,       kReplace,     kRefresh,       kGlobal,       kTemporary, kTemp,
                                 kExternal, kManaged,     kTransactional, kMaterialized, kStreaming, kLive,
                                 kPrivate,  kIncremental, kProtected,     kMulti,        kDialect,   kAggregate};
constexpr TokenSet kObjects = {kTable, kView, kDatabase, kSchema, kNamespace, kFunction, kMacro, kRole};
constexpr TokenSet kVerbs = {kCreate, kAlter, kDrop,   kUse,  kSet,  kGrant, kRevoke, kDeny,
                             kSelect, kWith,  kInsert, kFrom, kLoad, kMerge, kCopy,   kCache};

bool is_line_break(char c) { return c == '\n' || c == '\r'; }

/// Takes a word off `rest`, with the space after it.
std::string_view take_word(std::string_view& rest) {
  const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, is_word_character));
  rest = absl::StripLeadingAsciiWhitespace(rest.substr(word.size()));
  return word;
}

Tok take_keyword(std::string_view& rest) {
  const std::string_view word = take_word(rest);
  return word.empty() ? kEndOfText : keyword_kind(word);
}

std::uint32_t trimmed_end(std::string_view text, Span span) {
  return span.begin + static_cast<std::uint32_t>(absl::StripTrailingAsciiWhitespace(span.in(text)).size());
}

/// Whether a statement starts at `at` though no `;` came before it.
bool starts_unannounced(std::string_view text, std::uint32_t at, std::uint32_t end) {
  const std::string_view rest = Span{at, end}.in(text);
  return !absl::ascii_isspace(text[at]) && starts_line(text, at) &&
         (starts_with_definition(rest) || starts_with_cell_divider(rest) || starts_with_go_line(rest));
}

/// The same within a raw value, which would silently take in any statement.
bool ends_raw_value(std::string_view text, std::uint32_t at, std::uint32_t end) {
  static constexpr TokenSet kChanges = {kUse, kSet, kGrant, kRevoke, kDeny};
  std::string_view rest = Span{at, end}.in(text);
  return starts_unannounced(text, at, end) ||
         (!absl::ascii_isspace(text[at]) && starts_line(text, at) && kChanges.has(take_keyword(rest)) &&
          !rest.empty() && (is_word_character(rest[0]) || rest[0] == '`'));
}

}  // namespace

bool starts_line(std::string_view text, std::uint32_t offset) {
  while (offset > 0 && absl::ascii_isblank(text[offset - 1])) --offset;
  return offset == 0 || is_line_break(text[offset - 1]);
}

bool starts_with_cell_divider(std::string_view rest) { return rest.starts_with("-- COMMAND ----------"); }

bool starts_with_go_line(std::string_view rest) {
  if (!absl::StartsWithIgnoreCase(rest, "go")) return false;
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t", 2), rest.size()));
  return rest.empty() || is_line_break(rest[0]) || rest[0] == ';' || rest.starts_with("--");
}

bool starts_with_definition(std::string_view rest) {
  constexpr int kMostModifiers = 6;
  const Tok verb = take_keyword(rest);
  if (verb != kCreate && verb != kAlter && verb != kDrop) return false;
  Tok word = take_keyword(rest);
  for (int i = 0; i < kMostModifiers && kModifiers.has(word); ++i) word = take_keyword(rest);
  return kObjects.has(word);
}

bool starts_with_raw_command(std::string_view rest) {
  const std::string_view verb = take_word(rest);
  if (is_one_of(verb, {"set"})) {
    const bool takes_tokens =
        is_one_of(take_word(rest), {"catalog", "role", "time", "var", "variable", "session", "tag"});
    return !takes_tokens || rest.starts_with('=') || rest.starts_with('.') || rest.starts_with(':');
  }
  if (is_one_of(verb, {"reset", "dfs", "source"})) return true;
  return is_one_of(verb, {"add", "list", "delete"}) &&
         is_one_of(take_word(rest), {"jar", "jars", "file", "files", "archive", "archives"});
}

std::optional<Span> find_boundary(std::string_view text, Span range) {
  // The last `;`, while only space and comments have followed it.
  std::optional<std::uint32_t> semicolon;
  for (std::uint32_t at = range.begin; at < range.end; ++at) {
    if (absl::ascii_isspace(text[at])) continue;
    std::string_view rest = text.substr(at);
    if (starts_unannounced(text, at, static_cast<std::uint32_t>(text.size()))) {
      return Span{trimmed_end(text, {range.begin, semicolon.value_or(at)}), at};
    }
    if (semicolon && rest.starts_with("--")) {
      while (at + 1 < range.end && !is_line_break(text[at + 1])) ++at;
      continue;
    }
    if (semicolon && (starts_with_definition(rest) || (starts_line(text, at) && kVerbs.has(take_keyword(rest))))) {
      return Span{trimmed_end(text, {range.begin, *semicolon}), at};
    }
    semicolon = text[at] == ';' ? std::optional(at) : std::nullopt;
  }
  return std::nullopt;
}

RawCommand cut_raw_command(std::string_view text, Span range) {
  const bool is_one_line = text[range.begin] == '!';
  std::uint32_t end = range.begin + 1;
  std::uint32_t at = end;
  // Past the end of a line on which a quote was found to stay open.
  std::uint32_t quotes_count_from = 0;
  while (at < range.end) {
    const char c = text[at];
    if (is_one_line ? is_line_break(c) : c == ';') return {{range.begin, end}, at + 1};
    if (text[end - 1] != '=' && ends_raw_value(text, at, range.end)) break;
    if (!is_one_line && absl::ascii_isspace(text[at - 1]) && Span{at, range.end}.in(text).starts_with("--")) {
      while (at < range.end && !is_line_break(text[at])) ++at;
      continue;
    }
    std::uint32_t last = c == '\\' && at + 1 < range.end && text[at + 1] == ';' ? at + 1 : at;
    // A quote protects a `;` only if it closes on its line, and is no apostrophe.
    if ((c == '\'' || c == '"' || c == '`') && !is_word_character(text[at - 1]) && at >= quotes_count_from) {
      std::uint32_t closing = at + 1;
      while (closing < range.end && text[closing] != c && !is_line_break(text[closing])) ++closing;
      (closing < range.end && text[closing] == c ? last : quotes_count_from) = closing;
    }
    at = last + 1;
    if (!absl::ascii_isspace(c) && c != ';') end = at;
  }
  return {{range.begin, end}, at};
}

}  // namespace viewshed::parser
