#pragma once

#include <absl/strings/match.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/syntax.h"
#include "parser/tokens/literals.h"
#include "parser/tokens/parentheses.h"
#include "parser/tokens/token.h"

namespace viewshed::parser {

/// The one pass, from left to right, behind `assign_roles`. A `…_role` member returns the kind that the current token
/// is to have. A `mark_…` member changes the kinds of other tokens.
class RoleAssigner {
 public:
  RoleAssigner(Tokens& tokens, std::string_view text, Dialect dialect)
      : tokens_(tokens), text_(text), dialect_(dialect), head_end_(match_parentheses(tokens)) {}

  void run();

 private:
  using enum Tok;

  static constexpr TokenSet kEndsValue =
      kIdentifiers | TokenSet{kString,   kNumber,     kNull,           kTrue,           kFalse,
                              kQuestion, kRightParen, kRightBracket,   kUnit,           kBareUnit,
                              kTypeWord, kTypeClose,  kIntervalAmount, kCharsetLiteral, kCaseEnd};
  static constexpr TokenSet kComparisons = {kEqual, kDoubleEqual, kLessGreater, kBangEqual,   kNullSafeEqual,
                                            kLess,  kLessEqual,   kGreater,     kGreaterEqual};
  static constexpr TokenSet kOnlyAfterValue =
      kComparisons | TokenSet{kComma, kRightParen, kRightBracket, kAs, kFrom, kIs};
  static constexpr TokenSet kNegatable = {kIn, kLike, kBetween, kRlike, kRegexp, kIlike};
  static constexpr TokenSet kSetOperators = {kUnion, kIntersect, kExcept, kMinusOperator};
  static constexpr TokenSet kEndsFrom =
      kSetOperators | TokenSet{kSelect,     kWhere,         kGroupClause, kHaving,      kPipe,      kWindowClause,
                               kSortClause, kQualifyClause, kInsert,      kLimitClause, kChangeKeys};
  static constexpr TokenSet kEndsList =
      kEndsFrom | TokenSet{kAs, kJoin, kJoinWord, kOn, kUsing, kWhen, kPivotClause, kUnpivotClause};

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

  // roles.cpp: names and reserved words.
  Tok role(Tok word);
  Tok word_role();
  [[nodiscard]] bool is_bare_alias(Tok word) const;
  [[nodiscard]] bool is_reserved_word_a_name(Tok word) const;
  Tok reserved_role(Tok word);
  [[nodiscard]] Tok is_role() const;
  [[nodiscard]] bool ends_with_data() const;

  // symbol_roles.cpp: commas, brackets and other symbols.
  Tok symbol_role(Tok symbol);
  [[nodiscard]] bool holds_sort_keys() const;
  [[nodiscard]] bool continues_list() const;
  [[nodiscard]] bool follows_type_constructor() const;

  // expression_roles.cpp: keywords of operators, calls, windows and types.
  Tok expression_role(Tok word);
  [[nodiscard]] bool is_quantifier() const;
  [[nodiscard]] bool selects_all_rows() const;
  [[nodiscard]] Tok null_treatment_role() const;
  [[nodiscard]] bool starts_frame() const;
  Tok time_zone_role(Tok word);

  // query_roles.cpp: keywords of clauses, joins and relations.
  Tok query_role(Tok word);
  [[nodiscard]] bool leads_to_join(Tok word) const;
  [[nodiscard]] bool starts_rows() const;
  [[nodiscard]] bool starts_transform() const;
  [[nodiscard]] bool starts_lateral_relation() const;
  [[nodiscard]] bool starts_stream() const;
  void mark_time_travel();
  void note_script_verb();
  void mark_script_verb();

  // interval_roles.cpp: the amounts and units of intervals.
  bool mark_unit(std::size_t index, Tok first, Tok to, Tok last);
  bool mark_interval();
  void mark_bare_unit(std::size_t amount);

  // role_frames.cpp: what the tokens so far say about the next one.
  void open(Tok opener);
  void close();
  void follow(Tok role);
  void follow_list(Tok role);
  void follow_input(Tok role);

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

}  // namespace viewshed::parser
