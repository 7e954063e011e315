#include "parser/blocks.h"

#include <absl/algorithm/container.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include "parser/tokens/scanner.h"

namespace viewshed::parser {
namespace {

constexpr int kMostNestedBlocks = 32;

/// Steps through tokens, with one of lookahead.
class BlockWords {
 public:
  BlockWords(std::string_view text, Span range, const Syntax& syntax)
      : text_(text), scanner_(text, range, syntax), current_(scanner_.next()), next_(scanner_.next()) {}

  [[nodiscard]] const Token& current() const { return current_; }
  [[nodiscard]] const Token& previous() const { return previous_; }
  [[nodiscard]] bool done() const { return current_.kind == Tok::kEndOfText; }
  [[nodiscard]] bool ends_statement() const { return done() || current_.kind == Tok::kSemicolon; }
  [[nodiscard]] bool at_label() const { return next_.kind == Tok::kColon; }

  /// `choices` have a `|` between them.
  [[nodiscard]] bool at(std::string_view choices) const { return is(current_, choices); }
  [[nodiscard]] bool before(std::string_view choices) const { return is(next_, choices); }

  /// Not a column of that name, nor the start of a transaction.
  [[nodiscard]] bool opens_block() const {
    return at("begin") && previous_.kind != Tok::kDot && (next_.kind == Tok::kWord || next_.kind == Tok::kQuoted) &&
           !before("transaction|tran|work|as|from|and|or|is");
  }

  /// A CASE expression's END follows a value, and that of a loop or a condition says which it ends.
  [[nodiscard]] bool closes_block() const {
    return at("end") && (previous_.kind == Tok::kSemicolon || is_empty_) && !before("if|case|while|loop|repeat|for");
  }

  void skip() {
    is_empty_ = opens_block() || (is_empty_ && at("not|atomic"));
    previous_ = current_;
    current_ = next_;
    next_ = scanner_.next();
  }

  /// Passes the first of `choices` that is in no CASE expression. Returns false if the statement ends before.
  bool skip_past(std::string_view choices) {
    skip();
    for (int cases = 0; !ends_statement(); skip()) {
      cases += (at("case") ? 1 : 0) - (at("end") && cases > 0 ? 1 : 0);
      if (cases > 0 || !at(choices)) continue;
      skip();
      return true;
    }
    return false;
  }

 private:
  [[nodiscard]] bool is(const Token& token, std::string_view choices) const {
    return token.kind == Tok::kWord && absl::c_any_of(absl::StrSplit(choices, '|'), [&](std::string_view choice) {
             return absl::EqualsIgnoreCase(token.span.in(text_), choice);
           });
  }

  std::string_view text_;
  Scanner scanner_;
  Token previous_;
  Token current_;
  Token next_;
  /// The innermost block has only just been opened.
  bool is_empty_ = false;
};

/// Moves to where a block would start: past a label, or past the head of a procedure.
void skip_block_head(BlockWords& words) {
  if (words.at_label()) {
    words.skip();
    words.skip();
  } else if (words.at("create")) {
    do {
      words.skip();
    } while (words.at("or|replace"));
    if (!words.at("procedure")) return;
    while (!words.ends_statement() && !words.opens_block() && !words.at("create")) words.skip();
  }
}

/// Passes what only decides whether the statement after it runs. Returns false if nothing of the kind is there.
bool skip_control(BlockWords& words) {
  if (words.ends_statement()) return false;
  if (words.at_label()) {
    words.skip();
  } else if (words.at("if|elseif|case|when")) {
    return words.skip_past("then");
  } else if (words.at("while|for")) {
    return words.skip_past("do");
  } else if (words.at("declare") && words.before("exit|continue")) {
    // A handler's conditions are free words, so its statement is known only as a block or a SET.
    while (!words.ends_statement() && !words.at("begin|set")) words.skip();
    return !words.ends_statement();
  } else if (!words.at("begin|not|atomic|else|loop|repeat")) {
    return false;
  }
  words.skip();
  return true;
}

}  // namespace

std::optional<std::uint32_t> end_of_block(std::string_view text, Span range, const Syntax& syntax) {
  BlockWords words(text, range, syntax);
  const std::string_view label = words.at_label() ? words.current().span.in(text) : "";
  skip_block_head(words);
  if (!words.opens_block()) return std::nullopt;
  // The limit also keeps a script of blocks that never end from being read once for each.
  for (int depth = 0; !words.done() && depth <= kMostNestedBlocks; words.skip()) {
    if (words.opens_block()) ++depth;
    if (!words.closes_block() || --depth > 0) continue;
    if (!label.empty() && words.before(label)) words.skip();
    return words.current().span.end;
  }
  return std::nullopt;
}

std::vector<Span> statements_in_block(std::string_view text, Span block, const Syntax& syntax) {
  std::vector<Span> statements;
  for (BlockWords words(text, block, syntax); !words.done(); words.skip()) {
    std::uint32_t begin = words.current().span.begin;
    while (skip_control(words)) begin = words.current().span.begin;
    const bool only_steers = words.at("end|until|leave|iterate|signal|resignal|get|set|open|fetch|close") &&
                             !words.before("catalog|session");
    while (!words.ends_statement()) words.skip();
    if (!only_steers && begin < words.previous().span.end) statements.push_back({begin, words.previous().span.end});
  }
  return statements;
}

}  // namespace viewshed::parser
