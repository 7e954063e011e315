#include "parser/tokens/role_assigner.h"

namespace viewshed::parser {

Tok RoleAssigner::expression_role(Tok word) {
  const auto role_if = [word](bool holds, Tok role) { return holds ? role : word; };
  switch (word) {
    case kEnd: return role_if(frame_.opener == kCase && after_value_, kCaseEnd);
    case kCast:
    case kTryCast: return role_if(ahead() == kLeftParen, kCastOperator);
    case kCollate: return role_if(after_value_ && kIdentifiers.has(ahead()), kCollateOperator);
    case kDiv: return role_if(may_be_operator() && expression_follows(), kDivOperator);
    case kRlike:
    case kRegexp:
    case kIlike: return role_if(may_be_operator() && expression_follows(), kLikeOperator);
    case kEscape: return role_if(may_be_operator() && ahead() == kString, kEscapeOperator);
    case kAt: return role_if(ahead() == kTime && ahead(2) == kZone, kZoneAt);
    case kExists: return role_if(kind(at_ + 1) == kQueryOpen && before(2) != kIfClause, kExistsOperator);
    case kAny:
    case kSome: return role_if(is_quantifier(), kQuantifier);
    case kAll: return is_quantifier() ? kQuantifier : role_if(selects_all_rows(), kAllRows);
    case kIdentifier: return role_if(kind(at_ + 1) == kLeftParen, kDynamicName);
    case kInterval: return role_if(mark_interval(), kIntervalLiteral);
    case kPrecision: return role_if(is_word(at_ - 1, "double"), kTypeWord);
    case kVarying: return role_if(is_word(at_ - 1, "character") || is_word(at_ - 1, "char"), kTypeWord);
    case kWithout: return time_zone_role(word);
    case kBoth:
    case kLeading:
    case kTrailing:
      return role_if(before() == kLeftParen && before(2) == kTrim && (ahead() == kFrom || expression_follows()),
                     kTrimSide);
    case kIgnore:
    case kRespect: return ahead() == kNulls && after_value_ ? null_treatment_role() : word;
    case kWithin: return role_if(ahead() == kGroup && ahead(2) == kLeftParen, kWithinClause);
    case kFilter: return role_if(ahead() == kLeftParen && ahead(2) == kWhere, kFilterClause);
    case kOver:
      return role_if(
          (before() == kRightParen || before() == kNulls) && (ahead() == kLeftParen || kIdentifiers.has(ahead())),
          kOverClause);
    case kPartition: return role_if(ahead() == kBy, kPartitionClause);
    case kRows:
    case kRange:
    case kGroups: return role_if(starts_frame(), kFrameClause);
    default: return word;
  }
}

bool RoleAssigner::is_quantifier() const {
  if (before() == kLike || before() == kLikeOperator) return ahead() == kLeftParen;
  return kComparisons.has(before()) && kind(at_ + 1) == kQueryOpen;
}

bool RoleAssigner::selects_all_rows() const {
  if (kSetOperators.has(before())) return true;
  const bool first_argument = before() == kLeftParen && (in_call() || before(2) == kTransformClause);
  const bool first_key = dialect_ == Dialect::kTrino && before(2) == kGroupClause;
  return (before() == kSelect || first_argument || first_key) && (expression_follows() || ahead() == kStar);
}

Tok RoleAssigner::null_treatment_role() const {
  return before() != kRightParen || (in_call() && ahead(2) == kRightParen) ? kArgumentNulls : kNullTreatment;
}

bool RoleAssigner::starts_frame() const {
  const Tok introducer = kind(frame_.open - 1);
  if (frame_.opener != kLeftParen || (introducer != kOverClause && introducer != kAs)) return false;
  if (!after_value_ && at_ != frame_.open + 1) return false;
  if (introducer == kOverClause) return ahead() == kBetween || expression_follows();
  return ahead() == kBetween || (expression_follows() && !kOnlyAfterValue.has(ahead(2)));
}

Tok RoleAssigner::time_zone_role(Tok word) {
  const std::size_t time = ahead() == kLocal ? 2 : 1;
  if (ahead(time) != kTime || ahead(time + 1) != kZone) return word;
  for (std::size_t i = 1; i <= time + 1; ++i) tokens_[at_ + i].kind = kTypeWord;
  return kTypeWord;
}

}  // namespace viewshed::parser
