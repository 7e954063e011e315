#include "parser/tokens/roles.h"

#include <absl/strings/match.h>

#include <optional>
#include <utility>

#include "parser/refusal.h"
#include "parser/tokens/literals.h"
#include "parser/tokens/parentheses.h"

namespace viewshed::parser {
namespace {

using enum Tok;

constexpr TokenSet kEndsValue =
    kIdentifiers | TokenSet{kString,   kNumber,     kNull,           kTrue,           kFalse,
                            kQuestion, kRightParen, kRightBracket,   kUnit,           kBareUnit,
                            kTypeWord, kTypeClose,  kIntervalAmount, kCharsetLiteral, kCaseEnd};
constexpr TokenSet kComparisons = {kEqual, kDoubleEqual, kLessGreater, kBangEqual,   kNullSafeEqual,
                                   kLess,  kLessEqual,   kGreater,     kGreaterEqual};
constexpr TokenSet kOnlyAfterValue = kComparisons | TokenSet{kComma, kRightParen, kRightBracket, kAs, kFrom, kIs};
constexpr TokenSet kOnlyAfterAlias = {kComma, kRightParen, kFrom, kEndOfText};
constexpr TokenSet kNeverValue = {kSelect, kNot, kDistinct, kCase, kNull, kTrue, kFalse, kAnd, kOr};
constexpr TokenSet kMayBeBareAlias = {kBy, kFalse, kFor, kNull, kTo, kTrue};
constexpr TokenSet kNegatable = {kIn, kLike, kBetween, kRlike, kRegexp, kIlike};
constexpr TokenSet kSetOperators = {kUnion, kIntersect, kExcept, kMinusOperator};
constexpr TokenSet kStartsSetOperand = {kAll, kDistinct, kSelect, kValues, kTable, kLeftParen};
constexpr TokenSet kJoinWords = {kLeft, kRight, kFull, kInner, kCross, kNatural, kSemi, kAnti, kOuter};
constexpr TokenSet kEndsFrom =
    kSetOperators | TokenSet{kSelect,     kWhere,         kGroupClause, kHaving,      kPipe,      kWindowClause,
                             kSortClause, kQualifyClause, kInsert,      kLimitClause, kChangeKeys};
constexpr TokenSet kEndsList =
    kEndsFrom | TokenSet{kAs, kJoin, kJoinWord, kOn, kUsing, kWhen, kPivotClause, kUnpivotClause};
constexpr TokenSet kMayFollowRelation =
    kJoinWords | TokenSet{kCluster, kDistribute, kFetch,   kGroup,  kLateral, kLimit,       kMap,     kMinus, kOffset,
                          kOrder,   kPivot,      kQualify, kReduce, kSort,    kTablesample, kUnpivot, kWindow};
constexpr TokenSet kFollowsStreamName = {kDot, kLeftParen, kAs, kChangeKeys, kWatermarkClause};
constexpr TokenSet kTypeConstructors = {kArray, kMap, kStruct, kUniontype};
constexpr TokenSet kTravelKinds = {kVersion, kTimestamp, kSystemTime, kSystemVersion};
constexpr TokenSet kSigns = {kPlus, kDash};

/// What is known of the text inside one pair of brackets, or between CASE and END.
struct Frame {
  /// A list whose commas could be taken for joins.
  enum class List : std::uint8_t { kOther, kRows, kGeneratedNames };

  std::size_t open = 0;
  /// The statement is a frame too, opened by nothing.
  Tok opener = kEndOfText;
  List list = List::kOther;
  bool in_from = false;
  /// A MAP or REDUCE, which is a clause if `USING 'script'` follows.
  std::optional<std::size_t> script_verb;
};

class RoleAssigner {
 public:
  RoleAssigner(Tokens& tokens, std::string_view text, Dialect dialect)
      : tokens_(tokens), text_(text), dialect_(dialect), head_end_(match_parentheses(tokens)) {}

  void run() {
    for (; at_ + 1 < tokens_.size(); ++at_) {
      Token& token = tokens_[at_];
      token.kind = token.kind == kWord ? word_role() : role(token.kind);
      follow(token.kind);
    }
  }

 private:
  [[nodiscard]] Tok spelled(std::size_t index) const {
    return index < tokens_.size() ? tokens_[index].spelled : kEndOfText;
  }
  [[nodiscard]] Tok kind(std::size_t index) const { return index < tokens_.size() ? tokens_[index].kind : kEndOfText; }
  [[nodiscard]] Tok ahead(std::size_t distance = 1) const { return spelled(at_ + distance); }
  [[nodiscard]] Tok before(std::size_t distance = 1) const { return kind(at_ - distance); }
  [[nodiscard]] std::string_view written(std::size_t index) const { return tokens_[index].span.in(text_); }
  [[nodiscard]] bool is_word(std::size_t index, std::string_view word) const {
    return kind(index) == kWord && absl::EqualsIgnoreCase(written(index), word);
  }
  [[nodiscard]] bool is_unit(std::size_t index) const {
    return kind(index) == kWord && !interval_unit(written(index)).empty();
  }
  [[nodiscard]] bool expression_follows() const { return starts_expression(tokens_, at_ + 1); }
  /// What follows the parentheses that open at `index`.
  [[nodiscard]] std::size_t past(std::size_t index) const { return tokens_[index].partner + 1; }
  [[nodiscard]] bool in_head() const { return at_ < head_end_; }
  [[nodiscard]] bool in_type() const { return frame_.opener == kTypeOpen; }
  [[nodiscard]] bool in_call() const { return frame_.opener == kLeftParen && kIdentifiers.has(kind(frame_.open - 1)); }
  [[nodiscard]] bool may_be_clause() const { return (after_value_ || before() == kPipe) && !in_head() && !in_type(); }
  [[nodiscard]] bool may_be_operator() const {
    return (after_value_ || before() == kNotOperator) && !in_type() && !(in_head() && outer_.empty());
  }
  [[nodiscard]] bool starts_relation() const { return relation_start_ == at_; }
  /// `FROM t ORDER` is a statement cut short, not an alias.
  [[nodiscard]] bool is_cut_short() const {
    return may_be_clause() && (ahead() == kEndOfText || ahead() == kSemicolon);
  }

  Tok role(Tok word) {
    if (kReserved.has(word)) return is_reserved_word_a_name(word) ? kWord : reserved_role(word);
    if (!kIdentifiers.has(word)) return symbol_role(word);
    const Tok found = expression_role(word);
    return found != word ? found : query_role(word);
  }

  /// Hive's `_UTF-8 0xE982B5` and `_UTF8 'text'`.
  Tok word_role() {
    if (after_value_ || text_[tokens_[at_].span.begin] != '_' || in_head()) return kWord;
    const std::size_t value = at_ + (ahead() == kDash && ahead(2) == kNumber ? 3 : 1);
    if (kind(value) != kString && (kind(value) != kWord || !written(value).starts_with("0x"))) return kWord;
    for (std::size_t i = at_ + 1; i <= value; ++i) tokens_[i].kind = kCharsetLiteral;
    return kCharsetLiteral;
  }

  /// Whether a reserved word that follows a value is its alias.
  [[nodiscard]] bool is_bare_alias(Tok word) const {
    if (word == kFrom) return dialect_ == Dialect::kSpark && ahead() == kFrom && before() != kStar;
    // Spark reads `VALUES (1, 2) AS (a, b)` as a table named AS.
    if (word == kAs) return frame_.list == Frame::List::kRows && kind(at_ + 1) == kLeftParen;
    return kMayBeBareAlias.has(word) && (ahead() == kComma || ahead() == kFrom);
  }

  [[nodiscard]] bool is_reserved_word_a_name(Tok word) const {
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

  Tok reserved_role(Tok word) {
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

  [[nodiscard]] Tok is_role() const {
    return ahead() == kDistinct || ahead() == kNot || ahead() == kBang ? kDistinctIs : kIs;
  }

  [[nodiscard]] bool ends_with_data() const {
    const std::size_t data = ahead() == kNo ? 2 : 1;
    return ahead(data) == kData && (ahead(data + 1) == kEndOfText || ahead(data + 1) == kSemicolon);
  }

  Tok symbol_role(Tok symbol) {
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

  Tok expression_role(Tok word) {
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

  Tok query_role(Tok word) {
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

  [[nodiscard]] bool leads_to_join(Tok word) const {
    if (before() == kJoinWord) return true;
    if (word == kOuter || !may_be_clause()) return false;
    constexpr std::size_t kLongestJoin = 4;
    std::size_t distance = 1;
    while (distance < kLongestJoin && kJoinWords.has(ahead(distance))) ++distance;
    return ahead(distance) == kJoin || (frame_.in_from && is_cut_short());
  }

  [[nodiscard]] bool is_quantifier() const {
    if (before() == kLike || before() == kLikeOperator) return ahead() == kLeftParen;
    return kComparisons.has(before()) && kind(at_ + 1) == kQueryOpen;
  }

  [[nodiscard]] bool selects_all_rows() const {
    if (kSetOperators.has(before())) return true;
    const bool first_argument = before() == kLeftParen && (in_call() || before(2) == kTransformClause);
    const bool first_key = dialect_ == Dialect::kTrino && before(2) == kGroupClause;
    return (before() == kSelect || first_argument || first_key) && (expression_follows() || ahead() == kStar);
  }

  [[nodiscard]] Tok null_treatment_role() const {
    return before() != kRightParen || (in_call() && ahead(2) == kRightParen) ? kArgumentNulls : kNullTreatment;
  }

  /// Hive's `SORT BY (a, b DESC)`.
  [[nodiscard]] bool holds_sort_keys() const {
    for (std::size_t i = at_ + 1; i < tokens_[at_].partner; i = spelled(i) == kLeftParen ? past(i) : i + 1) {
      const bool ends_key = kind(i + 1) == kComma || kind(i + 1) == kRightParen || kind(i + 1) == kNulls;
      if ((kind(i) == kAsc || kind(i) == kDesc) && ends_key && kEndsValue.has(kind(i - 1))) return !in_head();
    }
    return false;
  }

  [[nodiscard]] bool starts_frame() const {
    const Tok introducer = kind(frame_.open - 1);
    if (frame_.opener != kLeftParen || (introducer != kOverClause && introducer != kAs)) return false;
    if (!after_value_ && at_ != frame_.open + 1) return false;
    if (introducer == kOverClause) return ahead() == kBetween || expression_follows();
    return ahead() == kBetween || (expression_follows() && !kOnlyAfterValue.has(ahead(2)));
  }

  [[nodiscard]] bool starts_rows() const {
    if (in_head() || in_type() || !expression_follows()) return false;
    const bool after_set_operator = kSetOperators.has(before()) || kSetOperators.has(before(2));
    const bool starts_body = at_ == 0 || (head_end_ > 0 && at_ == head_end_ + 1 && before() != kSelect);
    return starts_body || starts_relation() || after_value_ || before() == kQueryOpen || before() == kInsert ||
           (after_set_operator && before() != kSelect);
  }

  [[nodiscard]] bool starts_transform() const {
    if (ahead() != kLeftParen) return false;
    const std::size_t after = past(at_ + 1);
    return (spelled(after) == kUsing || spelled(after) == kRecordwriter)
               ? spelled(after + 1) == kString
               : spelled(after + 1) == kFormat && spelled(after) == kRow;
  }

  [[nodiscard]] bool starts_lateral_relation() const {
    return ahead() == kLeftParen || ahead() == kTable || ahead(2) == kLeftParen || ahead(2) == kDot;
  }

  /// `FROM stream s` could be a table with an alias, so it is left for the catalog to settle.
  [[nodiscard]] bool starts_stream() const {
    if (ahead() == kLeftParen) return true;
    if (!kIdentifiers.has(kind(at_ + 1)) || kMayFollowRelation.has(ahead())) return false;
    const Tok after = kind(at_ + 2);
    return kFollowsStreamName.has(after) || (kIdentifiers.has(after) && !kMayFollowRelation.has(after)) ||
           (after == kWith && ahead(3) == kLeftParen);
  }

  [[nodiscard]] bool continues_list() const {
    if (frame_.list == Frame::List::kOther) return false;
    if (frame_.list == Frame::List::kRows) return ahead() != kValues && ahead() != kLateral;
    // After the generator and its alias alone, or before what can only be a relation, a comma is a join.
    const bool has_column = before(2) != kRightParen;
    return has_column && kNames.has(ahead()) && ahead(2) != kDot && ahead(2) != kLeftParen && ahead(2) != kWord &&
           ahead(2) != kAs;
  }

  [[nodiscard]] bool follows_type_constructor() const {
    if (!kTypeConstructors.has(before())) return false;
    return in_type() || in_head() || before(2) == kAs || before(2) == kDoubleColon || before(2) == kColon ||
           kIdentifiers.has(before(2));
  }

  Tok time_zone_role(Tok word) {
    const std::size_t time = ahead() == kLocal ? 2 : 1;
    if (ahead(time) != kTime || ahead(time + 1) != kZone) return word;
    for (std::size_t i = 1; i <= time + 1; ++i) tokens_[at_ + i].kind = kTypeWord;
    return kTypeWord;
  }

  void mark_time_travel() {
    if (!kTravelKinds.has(before()) || !starts_expression(tokens_, at_ + 2)) return;
    tokens_[at_ - 1].kind = kTimeTravel;
    if (spelled(at_ - 2) == kFor) tokens_[at_ - 2].kind = kTimeTravel;
  }

  void note_script_verb() {
    const bool first = before() == kLeftParen || at_ == 0;
    const bool is_alias = ahead() == kReduce || (ahead() == kMap && ahead(2) != kLeftParen);
    if (frame_.script_verb || in_head() || is_alias || ahead(2) == kTerminated) return;
    if (after_value_ || first || kSetOperators.has(before()) || before() == kAllRows) frame_.script_verb = at_;
  }

  void mark_script_verb() {
    if (!frame_.script_verb) return;
    const std::size_t verb = *std::exchange(frame_.script_verb, std::nullopt);
    tokens_[verb].kind = kMapClause;
    if (kind(verb - 1) == kLeftParen) tokens_[verb - 1].kind = kQueryOpen;
  }

  /// Marks the unit at `index`, and the rest of `YEAR TO MONTH`. Returns whether it was such a range.
  bool mark_unit(std::size_t index, Tok first, Tok to, Tok last) {
    tokens_[index].kind = first;
    if (kind(index + 1) != kTo || !is_unit(index + 2)) return false;
    tokens_[index + 1].kind = to;
    tokens_[index + 2].kind = last;
    return true;
  }

  /// Marks the amounts and units after INTERVAL. Returns false for the type, and for a column of that name.
  bool mark_interval() {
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
  void mark_bare_unit(std::size_t amount) {
    if (ahead() != kWord || before() == kEvery) return;
    const Tok after = ahead(2);
    const bool no_alias = kSigns.has(after) || after == kTo || after == kAs || after == kAnd || after == kOr;
    const bool is_added = kSigns.has(kind(amount - 1)) && (dialect_ == Dialect::kHive || after == kRightParen);
    if ((no_alias || is_added) && is_unit(at_ + 1)) mark_unit(at_ + 1, kBareUnit, kUnitTo, kUnit);
  }

  void open(Tok opener) {
    if (outer_.size() == limits::kMaxNesting) throw Refusal::too_deep(tokens_[at_].span);
    const bool holds_relation = opener == kLeftParen && starts_relation();
    outer_.push_back(frame_);
    frame_ = {.open = at_, .opener = opener, .in_from = holds_relation};
    if (holds_relation) relation_start_ = at_ + 1;
  }

  void close() {
    if (outer_.empty()) return;
    frame_ = outer_.back();
    outer_.pop_back();
  }

  /// Updates what is known, now that the current token has its role.
  void follow(Tok role) {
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

  void follow_list(Tok role) {
    const bool is_alias = kIdentifiers.has(role) && after_value_;
    const bool starts_script = role == kMap || role == kReduce;
    const bool ends = frame_.list == Frame::List::kRows
                          ? kEndsList.has(role) || is_alias
                          : (kEndsList.has(role) && role != kAs) || (is_alias && starts_script);
    if (ends) frame_.list = Frame::List::kOther;
  }

  /// The arguments of a partitioned table function follow its last key with no comma.
  void follow_input(Tok role) {
    if (role == kOn && before() == kInputOpen) relation_start_ = at_ + 1;
    if (role == kWord && after_value_ && ahead() == kLeftParen) tokens_[at_].kind = kInputArgument;
  }

  Tokens& tokens_;
  std::string_view text_;
  Dialect dialect_;
  std::size_t head_end_;
  std::size_t at_ = 0;
  /// The token before the current one ends a value, so an operator, an alias or a clause comes next.
  bool after_value_ = false;
  std::optional<std::size_t> relation_start_;
  Frame frame_;
  std::vector<Frame> outer_;
};

}  // namespace

void assign_roles(Tokens& tokens, std::string_view text, Dialect dialect) { RoleAssigner(tokens, text, dialect).run(); }

}  // namespace viewshed::parser
