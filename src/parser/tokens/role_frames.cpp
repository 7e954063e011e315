#include "base/limits.h"
#include "parser/refusal.h"
#include "parser/tokens/role_assigner.h"

namespace viewshed::parser {

void RoleAssigner::open(Tok opener) {
  if (outer_.size() == limits::kMaxNesting) throw Refusal::too_deep(tokens_[at_].span);
  const bool holds_relation = opener == kLeftParen && starts_relation();
  outer_.push_back(frame_);
  frame_ = {.open = at_, .opener = opener, .in_from = holds_relation};
  if (holds_relation) relation_start_ = at_ + 1;
}

void RoleAssigner::close() {
  if (outer_.empty()) return;
  frame_ = outer_.back();
  outer_.pop_back();
}

/// Updates what is known, now that the current token has its role.
void RoleAssigner::follow(Tok role) {
  switch (role) {
    case kCase:
      if (!in_type() && (!in_head() || !kIdentifiers.has(ahead()) || ahead(2) == kWhen)) open(role);
      break;
    case kLeftParen:
    case kQueryOpen:
    case kInputOpen:
    case kKeysOpen:
    case kIntervalOpen:
    case kLeftBracket:
    case kTypeOpen: open(role); break;
    case kRightParen:
      while (frame_.opener == kCase || in_type()) close();
      [[fallthrough]];
    case kRightBracket:
    case kTypeClose:
    case kCaseEnd: close(); break;
    case kFrom:
      if (before() == kDistinct || in_call()) break;
      [[fallthrough]];
    case kJoin: frame_.in_from = true; [[fallthrough]];
    case kLateralRelation:
    case kStreamRelation: relation_start_ = at_ + 1; break;
    case kComma:
      frame_.list = Frame::List::kOther;
      if (frame_.in_from) relation_start_ = at_ + 1;
      break;
    case kValuesClause: frame_.list = Frame::List::kRows; break;
    case kLateralView: frame_.list = Frame::List::kGeneratedNames; break;
    case kSelect:
    case kInsert: frame_.script_verb.reset(); break;
    default: break;
  }
  if (kEndsFrom.has(role)) frame_.in_from = false;
  if (frame_.list != Frame::List::kOther) follow_list(role);
  if (frame_.opener == kInputOpen) follow_input(role);
  // A star that follows a value multiplies. The word after `|>` is an operator.
  after_value_ = role == kStar ? !after_value_ : kEndsValue.has(role) && before() != kPipe;
}

void RoleAssigner::follow_list(Tok role) {
  const bool is_alias = kIdentifiers.has(role) && after_value_;
  const bool starts_script = role == kMap || role == kReduce;
  const bool ends = frame_.list == Frame::List::kRows
                        ? kEndsList.has(role) || is_alias
                        : (kEndsList.has(role) && role != kAs) || (is_alias && starts_script);
  if (ends) frame_.list = Frame::List::kOther;
}

/// The arguments of a partitioned table function follow its last key with no comma.
void RoleAssigner::follow_input(Tok role) {
  if (role == kOn && before() == kInputOpen) relation_start_ = at_ + 1;
  if (role == kWord && after_value_ && ahead() == kLeftParen) tokens_[at_].kind = kInputArgument;
}

}  // namespace viewshed::parser
