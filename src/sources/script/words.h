#pragma once

#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "base/words.h"
#include "parser/parser.h"

namespace viewshed::sources::script {

using WordList = std::initializer_list<std::string_view>;

// These ignore case.
bool mentions(std::string_view text, WordList words);
bool is_file_format(std::string_view word);

/// The letters that `text` starts with, after any white space.
std::string_view first_word(std::string_view text);

/// The tokens of a statement that need not parse. An index outside them, as `0 - 1` is, gives an empty token.
class Tokens {
 public:
  Tokens(Place text, const Syntax& syntax) : text_(std::move(text)), lexemes_(parser::lex(text_, syntax)) {}

  [[nodiscard]] std::size_t size() const { return lexemes_.size(); }
  [[nodiscard]] const parser::Lexeme& operator[](std::size_t i) const { return i < size() ? lexemes_[i] : none_; }
  /// As written.
  [[nodiscard]] std::string_view text(std::size_t i) const { return (*this)[i].span.in(text_.source->text()); }
  /// Without any quotes.
  [[nodiscard]] std::string_view value(std::size_t i) const {
    return (*this)[i].value.empty() ? text(i) : std::string_view((*this)[i].value);
  }
  [[nodiscard]] bool is(std::size_t i, WordList words) const { return is_one_of(text(i), words); }
  [[nodiscard]] bool is(std::size_t i, parser::Lexeme::Kind kind) const { return (*this)[i].kind == kind; }

 private:
  Place text_;
  std::vector<parser::Lexeme> lexemes_;
  parser::Lexeme none_;
};

}  // namespace viewshed::sources::script
