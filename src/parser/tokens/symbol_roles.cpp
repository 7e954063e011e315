#include "parser/tokens/role_assigner.h"

namespace viewshed::parser {
namespace {

using enum Tok;

constexpr TokenSet kTypeConstructors = {kArray, kMap, kStruct, kUniontype};

}  // namespace

Tok RoleAssigner::symbol_role(Tok symbol) {
  switch (symbol) {
    case kComma: return continues_list() ? kListComma : symbol;
    case kLeftParen:
      if (before(2) == kSortClause && holds_sort_keys()) return kKeysOpen;
      return ahead() == kOn && !in_head() && kIdentifiers.has(before()) ? kInputOpen : symbol;
    case kLess: return follows_type_constructor() ? kTypeOpen : symbol;
    case kLessGreater: return follows_type_constructor() ? kTypeWord : symbol;
    case kGreater: return in_type() ? kTypeClose : symbol;
    case kBang: return after_value_ && kNegatable.has(ahead()) ? kNotOperator : symbol;
    case kNumber:
    case kString: mark_bare_unit(at_); return symbol;
    case kRightParen: mark_bare_unit(tokens_[at_].partner); return symbol;
    default: return symbol;
  }
}

/// Hive's `SORT BY (a, b DESC)`.
bool RoleAssigner::holds_sort_keys() const {
  for (std::size_t i = at_ + 1; i < tokens_[at_].partner; i = spelled(i) == kLeftParen ? past(i) : i + 1) {
    const bool ends_key = kind(i + 1) == kComma || kind(i + 1) == kRightParen || kind(i + 1) == kNulls;
    if ((kind(i) == kAsc || kind(i) == kDesc) && ends_key && kEndsValue.has(kind(i - 1))) return !in_head();
  }
  return false;
}

bool RoleAssigner::continues_list() const {
  if (frame_.list == Frame::List::kOther) return false;
  if (frame_.list == Frame::List::kRows) return ahead() != kValues && ahead() != kLateral;
  // After the generator and its alias alone, or before what can only be a relation, a comma is a join.
  const bool has_column = before(2) != kRightParen;
  return has_column && kNames.has(ahead()) && ahead(2) != kDot && ahead(2) != kLeftParen && ahead(2) != kWord &&
         ahead(2) != kAs;
}

bool RoleAssigner::follows_type_constructor() const {
  if (!kTypeConstructors.has(before())) return false;
  return in_type() || in_head() || before(2) == kAs || before(2) == kDoubleColon || before(2) == kColon ||
         kIdentifiers.has(before(2));
}

}  // namespace viewshed::parser
