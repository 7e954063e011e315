#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>

#include "parser/athena_ddl.h"
#include "parser/blocks.h"
#include "parser/boundaries.h"
#include "parser/parser.h"
#include "parser/tokens/scanner.h"

namespace viewshed::parser {
namespace {

using enum Tok;

/// Words after which more of the same statement must come.
constexpr TokenSet kUnfinished = {kComma, kDot, kLeftParen, kPipe, kSelect, kDistinct, kFrom,  kJoin, kWhere, kOn,
                                  kBy,    kAnd, kOr,        kAs,   kWith,   kTo,       kEqual, kWhen, kThen,  kElse};

/// No sound statement has more strings that seem to hold other statements.
constexpr int kMostSuspects = 8;

/// How many times over a script may be scanned in vain before quotes are no longer given the benefit of the doubt.
constexpr std::size_t kMostRescans = 8;
constexpr std::size_t kFreeRescanBytes = std::size_t{1} << 20U;

constexpr std::string_view kVerbStarts[] = {"cr", "al", "dr", "gr", "re", "de", "us", "go"};

bool is_beeline_command(std::string_view rest) {
  static constexpr std::string_view kCommands[] = {"!close", "!connect", "!exit", "!outputformat", "!quit", "!record",
                                                   "!run",   "!set",     "!sh"};
  const std::string_view word = rest.substr(0, rest.substr(0, 16).find_first_of(" \t\r\n;"));
  return std::ranges::find(kCommands, word) != std::end(kCommands);
}

/// Whether `line` may start with one of the words that `starts_next_statement` looks for.
bool may_start_statement(std::string_view line) {
  const auto* first = std::ranges::find_if_not(line, absl::ascii_isblank);
  if (line.end() - first < 2) return false;
  const std::array start = {absl::ascii_tolower(first[0]), absl::ascii_tolower(first[1])};
  return start[0] == '!' || std::ranges::any_of(kVerbStarts, [&](std::string_view verb) {
           return verb[0] == start[0] && verb[1] == start[1];
         });
}

/// The first offset in `range` at which a quote, a comment, a wide character, a `;` or another statement may begin.
std::uint32_t end_of_plain_text(std::string_view text, Span range) {
  static constexpr auto kNeedsLook = [] {
    std::array<bool, 256> table{};
    for (const unsigned char c : std::string_view("'\"`$;-/\n\r")) table[c] = true;
    std::fill(table.begin() + 0x80, table.end(), true);
    return table;
  }();
  for (std::uint32_t at = range.begin; at < range.end; ++at) {
    const char c = text[at];
    if (!kNeedsLook[static_cast<unsigned char>(c)]) continue;
    const std::string_view after = Span{at + 1, range.end}.in(text);
    const bool is_plain = c == '\n' || c == '\r'
                              ? !may_start_statement(after)
                              : (c == '-' && !after.starts_with('-')) || (c == '/' && !after.starts_with('*'));
    if (!is_plain) return at;
  }
  return range.end;
}

/// Reads one statement's tokens.
class PieceReader {
 public:
  struct Result {
    StatementSplitter::Piece piece;
    std::uint32_t next = 0;
    /// How far the text was read.
    std::uint32_t reached = 0;
  };

  PieceReader(const Place& script, Span range, const Syntax& syntax)
      : script_(script), text_(script.source->text()), range_(range), syntax_(syntax), scanner_(text_, range, syntax) {}

  /// Returns an empty piece where there are only comments.
  Result read() {
    for (;;) {
      const Token token = scanner_.next_or_comment();
      if (token.kind == kEndOfText) return finish(range_.end);
      if (token.kind == kInvalid && is_opener(token)) return stray(suspect_.value_or(token), range_.end);
      if (token.kind == kLineComment) {
        if (starts_with_cell_divider(rest(token)) && starts_line(text_, token.span.begin))
          return finish(token.span.end);
        if (const std::optional<Span> swallowed = line_swallowed_by(token)) {
          if (!damage_) damage_ = runs_on(*swallowed);
          if (count_ == 0) return {{{token.span.begin, swallowed->begin}, damage_}, swallowed->end, token.span.end};
        }
      } else if (token.kind == kBlockComment) {
        if (is_closed_by_another_comment(token)) return stray(suspect_.value_or(token), token.span.end);
      } else if (token.kind == kSemicolon || is_batch_divider(token)) {
        return finish(token.span.end);
      } else if (count_ == 0 && written(token) == "#" && starts_line(text_, token.span.begin)) {
        // Beeline takes such a line for a comment.
        const std::string_view line = rest(token);
        scanner_.seek(token.span.begin + Span::whole(line.substr(0, line.find_first_of("\r\n"))).end);
      } else if (count_ == 0 && (token.kind == kBang || starts_with_raw_command(rest(token)))) {
        const RawCommand command = cut_raw_command(text_, {token.span.begin, range_.end});
        return {{command.span}, command.next, command.next};
      } else if (const auto end =
                     count_ == 0 ? end_of_block(text_, {token.span.begin, range_.end}, syntax_) : std::nullopt) {
        return {{{token.span.begin, *end}}, *end, *end};
      } else if (count_ > 0 && starts_line(text_, token.span.begin) && starts_next_statement(token)) {
        return finish(token.span.begin);
      } else if (!add(token)) {
        return stray(*suspect_, token.span.end);
      } else if (count_ > 2 && token.span.end > plain_end_) {
        skip_plain_text(token.span.end);
      }
    }
  }

 private:
  /// Of the tokens in plain text only the last matters, so this goes on from the last blank before it.
  void skip_plain_text(std::uint32_t from) {
    std::uint32_t resume = plain_end_ = end_of_plain_text(text_, {from, range_.end});
    while (resume > from && absl::ascii_isspace(text_[resume - 1])) --resume;
    while (resume > from && !absl::ascii_isspace(text_[resume - 1])) --resume;
    scanner_.seek(resume);
  }

  [[nodiscard]] std::string_view rest(const Token& token) const { return Span{token.span.begin, range_.end}.in(text_); }
  [[nodiscard]] std::string_view written(const Token& token) const { return token.span.in(text_); }
  [[nodiscard]] Tok spelled(const Token& token) const {
    return token.kind == kWord ? keyword_kind(written(token)) : token.kind;
  }
  [[nodiscard]] bool is_opener(const Token& token) const {
    return std::string_view("'\"`/").find(written(token)) != std::string_view::npos;
  }

  /// Returns false once the statement is beyond doubt flipped inside out.
  bool add(const Token& token) {
    if (count_++ == 0) first_ = token;
    last_ = token;
    const bool is_quoted = (token.kind == kString && text_[token.span.begin] != '$') || token.kind == kQuoted;
    if (!is_quoted || written(token).find_first_of(";\n\r") == std::string_view::npos) return true;
    if (!find_boundary(text_, token.span)) return true;
    if (!suspect_) suspect_ = token;
    // A quote that a word or a path follows at once opens a string, so its supposed partner was never closed.
    const char after = token.span.end < range_.end ? text_[token.span.end] : ' ';
    return ++suspects_ <= kMostSuspects && !absl::ascii_isalnum(after) && after != '/' && after != '_';
  }

  /// Where comments do not nest, one that was left open ends where the next one does.
  [[nodiscard]] bool is_closed_by_another_comment(const Token& comment) const {
    if (syntax_.dialect == Dialect::kSpark) return false;
    const std::string_view body = written(comment);
    std::size_t inner = body.rfind("/*");
    while (inner > 0 && !absl::ascii_isspace(body[inner - 1])) inner = body.rfind("/*", inner - 1);
    return inner > 0 &&
           find_boundary(text_, {comment.span.begin, comment.span.begin + static_cast<std::uint32_t>(inner)});
  }

  /// In Spark, a line comment that ends in a backslash takes in the next line. This gives that backslash and its line
  /// break, if the next line is neither empty nor a comment.
  [[nodiscard]] std::optional<Span> line_swallowed_by(const Token& comment) const {
    const std::string_view body = written(comment);
    for (std::size_t at = body.find('\n'); at != std::string_view::npos; at = body.find('\n', at + 1)) {
      const std::string_view next = absl::StripLeadingAsciiWhitespace(body.substr(at));
      if (next.empty() || next.starts_with("--")) continue;
      const auto line_break = static_cast<std::uint32_t>(comment.span.begin + at);
      return Span{line_break - 1, line_break + 1};
    }
    return std::nullopt;
  }

  [[nodiscard]] Problem runs_on(Span backslash) const {
    return {ProblemCode::kSyntaxError,
            "this comment ends in a backslash, so Spark takes the next line for part of it; remove the backslash, or "
            "give the file's --encoding if it is half of a character",
            script_.at({backslash.begin, backslash.begin + 1})};
  }

  /// Whether it is a `GO` on a line of its own, and no column or alias of that name.
  [[nodiscard]] bool is_batch_divider(const Token& token) const {
    if (token.span.size() != 2 || !starts_with_go_line(rest(token)) || !starts_line(text_, token.span.begin)) {
      return false;
    }
    static constexpr TokenSet kContinues = {kComma, kDot, kRightParen, kFrom, kJoin, kWhere, kOn, kAs, kEqual};
    return count_ == 0 ||
           (!kUnfinished.has(spelled(last_)) &&
            !kContinues.has(Scanner(text_, {token.span.end, range_.end}, syntax_).next_with_keyword().kind));
  }

  /// Whether a `;` was forgotten before this token, the first of its line.
  [[nodiscard]] bool starts_next_statement(const Token& token) const {
    if (token.kind == kBang) return is_beeline_command(rest(token)) && !kUnfinished.has(spelled(last_));
    const Tok verb = spelled(token);
    if (verb != kCreate && verb != kAlter && verb != kDrop && verb != kGrant && verb != kRevoke && verb != kDeny &&
        verb != kUse) {
      return false;
    }
    // `EXPLAIN EXTENDED`, `SHOW` and `GRANT` go on with such words.
    const Tok leading = spelled(first_);
    const bool in_privileges =
        (leading == kGrant || leading == kRevoke || leading == kDeny) && (count_ == 1 || last_.kind == kComma);
    const bool explained = count_ <= 2 && absl::EqualsIgnoreCase(written(first_), "explain");
    const bool shown = count_ == 1 && absl::EqualsIgnoreCase(written(first_), "show");
    if (in_privileges || explained || shown || last_.kind == kPipe) return false;
    if (starts_with_definition(rest(token))) return true;
    if (verb == kCreate || verb == kAlter || verb == kDrop || kUnfinished.has(spelled(last_))) return false;

    // The other verbs could be a column or an alias, so what follows must fit too.
    Scanner ahead(text_, {token.span.end, range_.end}, syntax_);
    const Tok second = ahead.next_with_keyword().kind;
    if (verb != kUse)
      return second == kSelect || second == kInsert ||
             (kIdentifiers.has(second) && second != kOption && !ends_line(token));
    const Token third = ahead.next();
    return kIdentifiers.has(second) && !ends_line(token) &&
           (third.kind == kSemicolon || third.kind == kDot || third.kind == kEndOfText || second == kCatalog ||
            starts_line(text_, third.span.begin));
  }

  [[nodiscard]] bool ends_line(const Token& token) const {
    return starts_line(text_, Scanner(text_, {token.span.end, range_.end}, syntax_).next().span.begin);
  }

  [[nodiscard]] Result finish(std::uint32_t next) const {
    const Span span = count_ == 0 ? Span{} : Span{first_.span.begin, last_.span.end};
    if (suspect_) {
      const Parsed parsed = parse_statement(script_.at(span), syntax_);
      // Anything passes for the rest of a SHOW or a COMMENT.
      if (parsed.error || std::holds_alternative<ast::Inert>(parsed.statement->node)) return stray(*suspect_, next);
    }
    return {{span, damage_}, next, next};
  }

  /// Reports the quote or comment that `token` opens, and resumes at the first statement inside it.
  [[nodiscard]] Result stray(const Token& token, std::uint32_t reached) const {
    const std::uint32_t open = token.span.begin;
    const bool is_comment = text_[open] == '/';
    const Span gap = find_boundary(text_, {open, range_.end}).value_or(Span{range_.end, range_.end});
    const Problem problem{ProblemCode::kSyntaxError,
                          absl::StrCat("this ", is_comment ? "comment" : "quote", " is never closed"),
                          script_.at({open, open + (is_comment ? 2 : 1)})};
    return {{{count_ == 0 ? open : first_.span.begin, gap.begin}, problem}, gap.end, reached};
  }

  const Place& script_;
  std::string_view text_;
  Span range_;
  const Syntax& syntax_;
  Scanner scanner_;
  /// Exact up to three.
  std::size_t count_ = 0;
  std::uint32_t plain_end_ = 0;
  Token first_;
  Token last_;
  /// The first quoted token that runs over what looks like the end of the statement.
  std::optional<Token> suspect_;
  int suspects_ = 0;
  std::optional<Problem> damage_;
};

}  // namespace

std::optional<StatementSplitter::Piece> StatementSplitter::next(const Syntax& syntax) {
  while (offset_ < script_.span.end) {
    Span range{offset_, script_.span.end};
    if (rescanned_ > (kMostRescans * script_.span.size()) + kFreeRescanBytes) {
      if (offset_ >= horizon_)
        horizon_ =
            find_boundary(script_.source->text(), {offset_ + 1, range.end}).value_or(Span{range.end, range.end}).end;
      range.end = horizon_;
    }
    const Syntax own = syntax_of_statement(script_.source->text(), range, syntax);
    PieceReader::Result result = PieceReader(script_, range, own).read();
    rescanned_ += result.reached - std::min(result.reached, result.next);
    offset_ = result.next;
    if (!result.piece.span.empty()) return std::move(result.piece);
  }
  return std::nullopt;
}

}  // namespace viewshed::parser
