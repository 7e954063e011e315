#pragma once

#include <string>
#include <string_view>

#include "base/syntax.h"
#include "parser/tokens/token.h"

namespace viewshed::parser {

/// Cuts text into tokens as `grammar/SqlLexer.g4` specifies, except that every keyword is a `kWord`.
/// The opening character of a quote or comment that is never closed is a `kInvalid`. Linear on any text.
class Scanner {
 public:
  Scanner(std::string_view text, Span range, const Syntax& syntax);

  /// Skips comments.
  Token next();
  Token next_or_comment();

  /// `next()`, with keywords told from other words.
  Token next_with_keyword();

  /// Adds each `next_with_keyword()`, up to and with the end of the text.
  void read_rest(Tokens& tokens);

  void seek(std::uint32_t offset) { at_ = text_ + offset; }

 private:
  [[nodiscard]] char peek(std::ptrdiff_t distance) const { return end_ - at_ > distance ? at_[distance] : '\0'; }
  [[nodiscard]] const char* end_of_word(const char* from) const;
  [[nodiscard]] const char* end_of_number() const;
  [[nodiscard]] bool at_printed_backslash() const;
  void skip_space();
  Tok scan();
  Tok take(std::ptrdiff_t length, Tok kind);
  Tok word();
  Tok number_or(Tok (Scanner::*otherwise)());
  Tok dot() { return take(1, Tok::kDot); }
  Tok escaped_string();
  Tok doubling_quotes(Tok kind);
  Tok variable();
  Tok dollar_string();
  Tok line_comment();
  Tok block_comment();

  const char* text_;
  const char* at_;
  const char* end_;
  const char* first_token_ = nullptr;
  Syntax syntax_;
  // Once one runs to the end of the text, so would each later one.
  bool unclosed_single_quote_ = false;
  bool unclosed_double_quote_ = false;
  bool unclosed_comment_ = false;
};

[[nodiscard]] inline bool has_backslash_escapes(const Syntax& syntax) {
  return syntax.dialect == Dialect::kHive || syntax.dialect == Dialect::kSpark;
}

}  // namespace viewshed::parser
