#include "parser/tokens/roles.h"

#include "parser/tokens/role_assigner.h"

namespace viewshed::parser {
namespace {

using enum Tok;

constexpr TokenSet kOnlyAfterAlias = {kComma, kRightParen, kFrom, kEndOfText};
constexpr TokenSet kNeverValue = {kSelect, kNot, kDistinct, kCase, kNull, kTrue, kFalse, kAnd, kOr};
constexpr TokenSet kMayBeBareAlias = {kBy, kFalse, kFor, kNull, kTo, kTrue};

}  // namespace

// The folder is one unit, so `flatten` inlines the members of the other files too, and a token costs no call to them.
[[gnu::flatten]] void RoleAssigner::run() {
  for (; at_ + 1 < tokens_.size(); ++at_) {
    Token& token = tokens_[at_];
    token.kind = token.kind == kWord ? word_role() : role(token.kind);
    follow(token.kind);
  }
}

Tok RoleAssigner::role(Tok word) {
  if (kReserved.has(word)) return is_reserved_word_a_name(word) ? kWord : reserved_role(word);
  if (!kIdentifiers.has(word)) return symbol_role(word);
  const Tok found = expression_role(word);
  return found != word ? found : query_role(word);
}

/// Hive's `_UTF-8 0xE982B5` and `_UTF8 'text'`.
Tok RoleAssigner::word_role() {
  if (after_value_ || text_[tokens_[at_].span.begin] != '_' || in_head()) return kWord;
  const std::size_t value = at_ + (ahead() == kDash && ahead(2) == kNumber ? 3 : 1);
  if (kind(value) != kString && (kind(value) != kWord || !written(value).starts_with("0x"))) return kWord;
  for (std::size_t i = at_ + 1; i <= value; ++i) tokens_[i].kind = kCharsetLiteral;
  return kCharsetLiteral;
}

/// Whether a reserved word that follows a value is its alias.
bool RoleAssigner::is_bare_alias(Tok word) const {
  if (word == kFrom) return dialect_ == Dialect::kSpark && ahead() == kFrom && before() != kStar;
  // Spark reads `VALUES (1, 2) AS (a, b)` as a table named AS.
  if (word == kAs) return frame_.list == Frame::List::kRows && kind(at_ + 1) == kLeftParen;
  return kMayBeBareAlias.has(word) && (ahead() == kComma || ahead() == kFrom);
}

bool RoleAssigner::is_reserved_word_a_name(Tok word) const {
  if (in_head()) return word == kTable && (before() == kTable || before() == kExists || before() == kView);
  if (before() == kAs && word != kSelect && word != kNull && kOnlyAfterAlias.has(ahead())) {
    return word != kFrom || ahead() != kEndOfText;
  }
  if (word == kTable) return ahead() != kLeftParen && (starts_relation() || !kIdentifiers.has(ahead()));
  if (after_value_) return is_bare_alias(word);
  if (kNeverValue.has(word)) return false;
  switch (word) {
    case kTo:
    case kFor: return true;
    case kBy: return kOnlyAfterValue.has(ahead()) && ahead() != kRightParen;
    case kFrom: return kOnlyAfterValue.has(ahead()) && (ahead() != kRightParen || in_call());
    case kLike: return (ahead() == kLeftParen && before() != kNotOperator) || kOnlyAfterValue.has(ahead());
    default: return kOnlyAfterValue.has(ahead());
  }
}

Tok RoleAssigner::reserved_role(Tok word) {
  switch (word) {
    case kNot: return after_value_ && kNegatable.has(ahead()) ? kNotOperator : word;
    case kIs: return ahead() == kDistinct || ahead(2) == kDistinct ? is_role() : word;
    case kIn: return in_call() && spelled(frame_.open - 1) == kPosition ? kPositionIn : word;
    case kExcept: return before() == kStar && kind(at_ + 1) == kLeftParen ? kStarExcept : word;
    case kWith: return ends_with_data() ? kDataWith : time_zone_role(word);
    case kUsing:
      if (ahead() == kString) mark_script_verb();
      return word;
    case kAs:
      if (ahead() == kOf) mark_time_travel();
      return word;
    default: return word;
  }
}

Tok RoleAssigner::is_role() const {
  return ahead() == kDistinct || ahead() == kNot || ahead() == kBang ? kDistinctIs : kIs;
}

bool RoleAssigner::ends_with_data() const {
  const std::size_t data = ahead() == kNo ? 2 : 1;
  return ahead(data) == kData && (ahead(data + 1) == kEndOfText || ahead(data + 1) == kSemicolon);
}

void assign_roles(Tokens& tokens, std::string_view text, Dialect dialect) { RoleAssigner(tokens, text, dialect).run(); }

}  // namespace viewshed::parser
