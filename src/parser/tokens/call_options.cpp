#include "parser/tokens/call_options.h"

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <optional>
#include <span>

namespace viewshed::parser {
namespace {

/// The lists in which a phrase may stand, as bits.
using Lists = unsigned;
constexpr Lists kJsonCall = 1;
constexpr Lists kJsonTable = 2;
constexpr Lists kJsonTableColumns = 4;
constexpr Lists kListagg = 8;
constexpr Lists kNormalize = 16;
constexpr Lists kAnyJson = kJsonCall | kJsonTable | kJsonTableColumns;

struct Phrase {
  Lists lists = 0;
  /// Words, of which `a|b` is a choice and `a?` may be left out. `'` is any string.
  std::string_view words;
  /// What stands in its place, if anything.
  std::optional<Tok> becomes;
  /// It opens an argument. All others follow a value.
  bool leads = false;
};

constexpr Phrase kPhrases[] = {
    {kAnyJson, "format json encoding utf8|utf16|utf32"},
    {kAnyJson, "format json"},
    {kAnyJson, "empty array|object? on empty|error"},
    {kAnyJson, "null|error|true|false|unknown on empty|error"},
    {kAnyJson, "on empty|error"},
    {kAnyJson, "with|without conditional|unconditional? array? wrapper"},
    {kAnyJson, "keep|omit quotes on scalar string"},
    {kAnyJson, "keep|omit quotes"},
    {kJsonCall, "null|absent on null"},
    {kJsonCall, "with|without unique keys?"},
    {kJsonCall, "default|passing|value|:", Tok::kComma},
    {kJsonCall, "returning", Tok::kReturningClause},
    {.lists = kJsonCall, .words = "key", .leads = true},
    {kJsonTable, "passing", Tok::kComma},
    {kJsonTable | kJsonTableColumns, "columns", Tok::kJsonColumns},
    {kJsonTableColumns, "nested path? '", Tok::kJsonNested, true},
    {kJsonTableColumns, "path '"},
    {kJsonTableColumns, "default", Tok::kJsonDefault},
    {kListagg, "on overflow error"},
    {kListagg, "on overflow truncate '? with|without count"},
    {kNormalize, ", nfc|nfd|nfkc|nfkd"},
};

bool is_any_of(std::string_view word, std::string_view choices) {
  return absl::c_any_of(absl::StrSplit(choices, '|'),
                        [&](std::string_view choice) { return absl::EqualsIgnoreCase(word, choice); });
}

/// The kind of list that a parenthesis after `opener` starts.
Lists list_after(const Token& opener, std::string_view text) {
  if (opener.kind == Tok::kJsonColumns) return kJsonTableColumns;
  const std::string_view function = opener.span.in(text);
  if (is_any_of(function, "json_array|json_exists|json_object|json_query|json_value")) return kJsonCall;
  if (is_any_of(function, "json_table")) return kJsonTable;
  if (is_any_of(function, "listagg")) return kListagg;
  return is_any_of(function, "normalize") ? kNormalize : 0;
}

/// How many tokens at the start of `rest` are the phrase; 0 if they are not.
std::size_t length_of(const Phrase& phrase, std::span<const Token> rest, std::string_view text) {
  std::size_t length = 0;
  for (std::string_view word : absl::StrSplit(phrase.words, ' ')) {
    const bool optional = word.ends_with('?');
    if (optional) word.remove_suffix(1);
    // The last token, which ends the text, matches no word.
    if (word == "'" ? rest[length].kind == Tok::kString : is_any_of(rest[length].span.in(text), word)) {
      ++length;
    } else if (!optional) {
      return 0;
    }
  }
  return length;
}

}  // namespace

void simplify_call_options(Tokens& tokens, std::string_view text) {
  using enum Tok;
  static constexpr TokenSet kEndsValue =
      kIdentifiers | TokenSet{kString, kNumber, kNull, kTrue, kFalse, kRightParen, kRightBracket, kJsonNested};
  // A column may be called `key`; these cannot go on from one.
  static constexpr TokenSet kStartsKey = kIdentifiers | TokenSet{kString, kCase, kLeftParen};
  static constexpr TokenSet kBeforeRelation = {kFrom, kJoin, kComma, kLeftParen};
  std::vector<Lists> calls = {0};
  std::size_t kept = 0;
  bool after_value = false;
  for (std::size_t at = 0; at < tokens.size();) {
    const std::span<const Token> rest = std::span(tokens).subspan(at);
    const auto fits = [&](const Phrase& phrase) {
      if ((phrase.lists & calls.back()) == 0 || phrase.leads == after_value) return false;
      if (length_of(phrase, rest, text) == 0) return false;
      return !phrase.leads ||
             (kStartsKey.has(rest[1].kind) && !is_any_of(rest[1].span.in(text), "value|returning|format"));
    };
    Token token = tokens[at];
    if (const auto* phrase = calls.back() == 0 ? std::end(kPhrases) : std::ranges::find_if(kPhrases, fits);
        phrase != std::end(kPhrases)) {
      at += length_of(*phrase, rest, text);
      if (!phrase->becomes) continue;
      token.kind = token.spelled = *phrase->becomes;
    } else {
      ++at;
    }
    if (token.kind == kLeftParen) {
      calls.push_back(kept > 0 ? list_after(tokens[kept - 1], text) : 0);
      const bool is_relation = kept > 1 && kBeforeRelation.has(tokens[kept - 2].kind);
      if (calls.back() == kJsonTable && is_relation) tokens[kept - 1].kind = kJsonTableCall;
    }
    if (token.kind == kRightParen && calls.size() > 1) calls.pop_back();
    after_value = kEndsValue.has(token.kind);
    tokens[kept++] = token;
  }
  tokens.resize(kept);
}

}  // namespace viewshed::parser
