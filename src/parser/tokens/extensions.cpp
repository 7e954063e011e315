#include "parser/tokens/extensions.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <span>

namespace viewshed::parser {
namespace {

bool is_hint_word(std::string_view word) {
  static constexpr std::string_view kHints[] = {"broadcast", "clustered", "noclustered", "noshuffle", "shuffle"};
  return std::ranges::any_of(kHints, [word](std::string_view hint) { return absl::EqualsIgnoreCase(word, hint); });
}

/// How many tokens at the start of `rest` are a hint, where `previous` stands before them.
std::size_t hint_length(Tok previous, std::span<const Token> rest, std::string_view text) {
  using enum Tok;
  static constexpr TokenSet kOpensSelectList = {kSelect, kDistinct, kAll};
  static constexpr TokenSet kStartsItem = kIdentifiers | TokenSet{kStar, kCase, kNumber, kString, kLeftParen};
  if (rest[0].kind == kWord) {
    const bool is_hint = kOpensSelectList.has(previous) && kStartsItem.has(rest[1].kind) &&
                         absl::EqualsIgnoreCase(rest[0].span.in(text), "straight_join");
    return is_hint ? 1 : 0;
  }
  if (rest[0].kind != kLeftBracket || rest.size() < 4 || rest[2].kind != kRightBracket) return 0;
  const bool is_placed = previous == kJoin || previous == kInsert || rest[3].kind == kSelect || rest[3].kind == kWith;
  return is_placed && is_hint_word(rest[1].span.in(text)) ? 3 : 0;
}

/// The role of a statement's first word, where what it makes or changes has a grammar rule of its own.
Tok role_of_verb(const Tokens& tokens) {
  using enum Tok;
  const auto kind = [&tokens](std::size_t at) { return at < tokens.size() ? tokens[at].kind : kEndOfText; };
  const Tok verb = kind(0);
  if ((verb == kSet || verb == kUnset) && kind(1) == kTag) return kTagVerb;
  if (verb != kCreate && verb != kAlter && verb != kDrop) return verb;
  if (verb == kCreate && kind(1) == kFlow) return kFlowCreate;
  if (verb != kAlter && kind(verb == kCreate && kind(1) == kOr ? 3 : 1) == kPolicy) return kPolicyVerb;
  static constexpr TokenSet kGoverned = {kCatalog, kVolume, kStorage, kCredential, kShare};
  if (!kGoverned.has(kind(1)) && (kind(1) != kExternal || (kind(2) != kVolume && kind(2) != kLocation))) return verb;
  return verb == kCreate ? kGovernedCreate : (verb == kAlter ? kGovernedAlter : kGovernedDrop);
}

}  // namespace

void mark_extensions(Tokens& tokens) {
  using enum Tok;
  if (!tokens.empty()) tokens.front().kind = role_of_verb(tokens);
  static constexpr TokenSet kBeforeName = {kDot, kAs, kLeftParen, kComma, kWatermark};
  Token* keys = nullptr;
  Token* watermark = nullptr;
  Tok previous = kEndOfText;
  for (std::size_t at = 0; at + 2 < tokens.size(); previous = tokens[at++].spelled) {
    Token& token = tokens[at];
    const Tok next = tokens[at + 1].kind;
    switch (token.kind) {
      case kUpsert:
        if (next == kInto) token.kind = token.spelled = kInsert;
        break;
      case kUsing:
        if (next == kExternal && tokens[at + 2].kind == kFunction) token.kind = kUsingFunction;
        break;
      case kKeys:
        if (next == kLeftParen && !kBeforeName.has(previous)) keys = &token;
        break;
      case kSequence:
        if (next == kBy && keys != nullptr) keys->kind = kChangeKeys;
        break;
      case kWatermark:
        if (next != kDot && !kBeforeName.has(previous)) watermark = &token;
        break;
      case kDelay:
        if (next == kOf && watermark != nullptr) watermark->kind = kWatermarkClause;
        break;
      default: break;
    }
  }
}

void drop_bare_hints(Tokens& tokens, std::string_view text) {
  std::size_t kept = 1;
  for (std::size_t at = 1; at < tokens.size();) {
    const std::size_t length = hint_length(tokens[kept - 1].kind, std::span(tokens).subspan(at), text);
    at += length;
    if (length == 0) tokens[kept++] = tokens[at++];
  }
  tokens.resize(kept);
}

}  // namespace viewshed::parser
