#include <utility>

#include "parser/tokens/role_assigner.h"

namespace viewshed::parser {
namespace {

using enum Tok;

constexpr TokenSet kStartsSetOperand = {kAll, kDistinct, kSelect, kValues, kTable, kLeftParen};
constexpr TokenSet kJoinWords = {kLeft, kRight, kFull, kInner, kCross, kNatural, kSemi, kAnti, kOuter};
constexpr TokenSet kMayFollowRelation =
    kJoinWords | TokenSet{kCluster, kDistribute, kFetch,   kGroup,  kLateral, kLimit,       kMap,     kMinus, kOffset,
                          kOrder,   kPivot,      kQualify, kReduce, kSort,    kTablesample, kUnpivot, kWindow};
constexpr TokenSet kFollowsStreamName = {kDot, kLeftParen, kAs, kChangeKeys, kWatermarkClause};
constexpr TokenSet kTravelKinds = {kVersion, kTimestamp, kSystemTime, kSystemVersion};

}  // namespace

Tok RoleAssigner::query_role(Tok word) {
  const auto role_if = [word](bool holds, Tok role) { return holds ? role : word; };
  switch (word) {
    case kOrder: return role_if(ahead() == kBy || is_cut_short(), kSortClause);
    case kSort:
    case kCluster:
    case kDistribute: return role_if(ahead() == kBy, kSortClause);
    case kGroup: return role_if(ahead() == kBy || is_cut_short(), kGroupClause);
    case kGrouping: return role_if(ahead() == kSets, kGroupingClause);
    case kLimit: return role_if((may_be_clause() && expression_follows()) || is_cut_short(), kLimitClause);
    case kOffset: return role_if(may_be_clause() && expression_follows(), kOffsetClause);
    case kQualify: return role_if(may_be_clause() && expression_follows(), kQualifyClause);
    case kFetch: return role_if(may_be_clause() && (ahead() == kFirst || ahead() == kNext), kFetchClause);
    case kWindow: return role_if(may_be_clause() && kIdentifiers.has(ahead()) && ahead(2) == kAs, kWindowClause);
    case kMinus: return role_if(may_be_clause() && kStartsSetOperand.has(ahead()), kMinusOperator);
    case kRecursive: return role_if(before() == kWith && kIdentifiers.has(ahead()), kRecursiveCtes);
    case kValues: return role_if(starts_rows(), kValuesClause);
    case kTransform: return role_if(starts_transform(), kTransformClause);
    case kMap:
    case kReduce: note_script_verb(); return word;
    case kLateral:
      if (ahead() == kView) return kLateralView;
      return role_if(starts_relation() && starts_lateral_relation(), kLateralRelation);
    case kStream: return role_if(starts_relation() && starts_stream(), kStreamRelation);
    case kUniquejoin: return role_if(starts_relation() && kIdentifiers.has(ahead()), kUniquejoinClause);
    case kPivot: return role_if(may_be_clause() && ahead() == kLeftParen, kPivotClause);
    case kUnpivot: return role_if(may_be_clause() && (ahead() == kLeftParen || ahead(2) == kNulls), kUnpivotClause);
    case kTablesample:
      return role_if(may_be_clause() && (ahead() == kLeftParen || ahead(2) == kLeftParen), kSampleClause);
    case kBucket: return role_if(ahead() == kNumber && ahead(2) == kOut, kSampleBucket);
    case kRepeatable: return role_if(before() == kRightParen && ahead(2) == kNumber, kRepeatableClause);
    case kIf: return role_if(ahead() == kExists || (ahead() == kNot && ahead(2) == kExists), kIfClause);
    case kReturn: return role_if(at_ == head_end_ && at_ > 0 && is_query_from(tokens_, at_ + 1), kReturnQuery);
    default:
      if (word == kOuter && before(2) == kLateralView && ahead() != kLeftParen) return kOuterView;
      return role_if(kJoinWords.has(word) && leads_to_join(word), kJoinWord);
  }
}

bool RoleAssigner::leads_to_join(Tok word) const {
  if (before() == kJoinWord) return true;
  if (word == kOuter || !may_be_clause()) return false;
  constexpr std::size_t kLongestJoin = 4;
  std::size_t distance = 1;
  while (distance < kLongestJoin && kJoinWords.has(ahead(distance))) ++distance;
  return ahead(distance) == kJoin || (frame_.in_from && is_cut_short());
}

bool RoleAssigner::starts_rows() const {
  if (in_head() || in_type() || !expression_follows()) return false;
  const bool after_set_operator = kSetOperators.has(before()) || kSetOperators.has(before(2));
  const bool starts_body = at_ == 0 || (head_end_ > 0 && at_ == head_end_ + 1 && before() != kSelect);
  return starts_body || starts_relation() || after_value_ || before() == kQueryOpen || before() == kInsert ||
         (after_set_operator && before() != kSelect);
}

bool RoleAssigner::starts_transform() const {
  if (ahead() != kLeftParen) return false;
  const std::size_t after = past(at_ + 1);
  return (spelled(after) == kUsing || spelled(after) == kRecordwriter)
             ? spelled(after + 1) == kString
             : spelled(after + 1) == kFormat && spelled(after) == kRow;
}

bool RoleAssigner::starts_lateral_relation() const {
  return ahead() == kLeftParen || ahead() == kTable || ahead(2) == kLeftParen || ahead(2) == kDot;
}

/// `FROM stream s` could be a table with an alias, so it is left for the catalog to settle.
bool RoleAssigner::starts_stream() const {
  if (ahead() == kLeftParen) return true;
  if (!kIdentifiers.has(kind(at_ + 1)) || kMayFollowRelation.has(ahead())) return false;
  const Tok after = kind(at_ + 2);
  return kFollowsStreamName.has(after) || (kIdentifiers.has(after) && !kMayFollowRelation.has(after)) ||
         (after == kWith && ahead(3) == kLeftParen);
}

void RoleAssigner::mark_time_travel() {
  if (!kTravelKinds.has(before()) || !starts_expression(tokens_, at_ + 2)) return;
  tokens_[at_ - 1].kind = kTimeTravel;
  if (spelled(at_ - 2) == kFor) tokens_[at_ - 2].kind = kTimeTravel;
}

void RoleAssigner::note_script_verb() {
  const bool first = before() == kLeftParen || at_ == 0;
  const bool is_alias = ahead() == kReduce || (ahead() == kMap && ahead(2) != kLeftParen);
  if (frame_.script_verb || in_head() || is_alias || ahead(2) == kTerminated) return;
  if (after_value_ || first || kSetOperators.has(before()) || before() == kAllRows) frame_.script_verb = at_;
}

void RoleAssigner::mark_script_verb() {
  if (!frame_.script_verb) return;
  const std::size_t verb = *std::exchange(frame_.script_verb, std::nullopt);
  tokens_[verb].kind = kMapClause;
  if (kind(verb - 1) == kLeftParen) tokens_[verb - 1].kind = kQueryOpen;
}

}  // namespace viewshed::parser
