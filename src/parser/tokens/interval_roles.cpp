#include "parser/tokens/role_assigner.h"

namespace viewshed::parser {
namespace {

using enum Tok;

constexpr TokenSet kSigns = {kPlus, kDash};

}  // namespace

/// Marks the unit at `index`, and the rest of `YEAR TO MONTH`. Returns whether it was such a range.
bool RoleAssigner::mark_unit(std::size_t index, Tok first, Tok to, Tok last) {
  tokens_[index].kind = first;
  if (kind(index + 1) != kTo || !is_unit(index + 2)) return false;
  tokens_[index + 1].kind = to;
  tokens_[index + 2].kind = last;
  return true;
}

/// Marks the amounts and units after INTERVAL. Returns false for the type, and for a column of that name.
bool RoleAssigner::mark_interval() {
  std::size_t next = at_ + 1;
  if (is_unit(next) && !is_unit(next + 1)) {
    mark_unit(next, kTypeWord, kTypeWord, kTypeWord);
    return false;
  }
  for (bool first = true;; first = false) {
    const std::size_t amount = kSigns.has(kind(next)) ? next + 1 : next;
    const bool computed = first && amount == next && kind(amount) == kLeftParen;
    const bool literal = kind(amount) == kNumber || kind(amount) == kString;
    const bool named = first && (kIdentifiers.has(kind(amount)) || kind(amount) == kQuestion);
    const std::size_t unit = computed ? past(amount) : amount + 1;
    const bool has_unit = (computed || literal || named) && is_unit(unit);
    if (!has_unit && (!first || kind(amount) != kString)) return !first;
    if (amount != next) tokens_[next].kind = kIntervalSign;
    tokens_[amount].kind = computed ? kIntervalOpen : kIntervalAmount;
    if (!has_unit || mark_unit(unit, kUnit, kUnitTo, kUnit)) return true;
    next = unit + 1;
  }
}

/// Hive's `d + 14 DAYS`, where the amount starts at `amount`. To other engines the unit is an alias, if it can be.
void RoleAssigner::mark_bare_unit(std::size_t amount) {
  if (ahead() != kWord || before() == kEvery) return;
  const Tok after = ahead(2);
  const bool no_alias = kSigns.has(after) || after == kTo || after == kAs || after == kAnd || after == kOr;
  const bool is_added = kSigns.has(kind(amount - 1)) && (dialect_ == Dialect::kHive || after == kRightParen);
  if ((no_alias || is_added) && is_unit(at_ + 1)) mark_unit(at_ + 1, kBareUnit, kUnitTo, kUnit);
}

}  // namespace viewshed::parser
