#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "sources/code/cells.h"

namespace viewshed::sources::code {

using Words = std::initializer_list<std::string_view>;

inline bool is_any_of(std::string_view word, Words words) { return std::ranges::find(words, word) != words.end(); }

/// A token of Python, Scala or R.
struct Token {
  /// `kMagic` is a line of IPython that starts with `%` or `!`.
  enum class Kind : std::uint8_t { kName, kNumber, kString, kSymbol, kOpen, kClose, kMagic };

  Kind kind = Kind::kSymbol;
  /// A part of the cell's text. A string has its prefix and its quotes.
  std::string_view text;
  /// For an opening bracket, the number of tokens up to and with its closing one.
  std::uint32_t extent = 1;
  /// That of its statement.
  std::uint32_t indent = 0;
  bool starts_statement = false;
};

/// Brackets in it always pair.
using Tokens = std::span<const Token>;

struct Lexed {
  std::vector<Token> tokens;
  /// The first quote or bracket that does not pair. Empty if all do.
  std::string_view damage;
};

Lexed tokenize(std::string_view code, Language language);

/// For a text that starts with the `{` of an interpolated expression: the size up to and with its `}`, or else 0.
std::size_t size_of_field(std::string_view text);

/// The index of the first of `words` outside brackets, or else the size.
std::size_t find_word(Tokens tokens, Words words);
inline bool has_word(Tokens tokens, Words words) { return find_word(tokens, words) < tokens.size(); }
inline bool starts_with_word(Tokens tokens, Words words) { return !tokens.empty() && is_any_of(tokens[0].text, words); }

/// Each takes from the front of `tokens`, which is not empty. `take_brackets` gives what stands between the two.
Tokens take_statement(Tokens& tokens);
Tokens take_brackets(Tokens& tokens);

/// What follows the token at `index`. Empty if there is none.
inline Tokens after(Tokens tokens, std::size_t index) { return tokens.subspan(std::min(index + 1, tokens.size())); }

/// The parts between commas that are not empty.
std::vector<Tokens> split_at_commas(Tokens tokens);

/// The text from the first token to the last.
std::string_view source_of(Tokens tokens);

}  // namespace viewshed::sources::code
