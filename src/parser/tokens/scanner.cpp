#include "parser/tokens/scanner.h"

#include <algorithm>
#include <utility>

namespace viewshed::parser {
namespace {

enum class Class : std::uint8_t { kOther, kSpace, kWord, kWide };

constexpr auto kClasses = [] {
  std::array<Class, 256> classes{};
  for (const char c : std::string_view(" \t\n\v\f\r")) classes[c] = Class::kSpace;
  for (int c = 0; c < 256; ++c) {
    const bool letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    if (letter || (c >= '0' && c <= '9') || c == '_') classes[c] = Class::kWord;
    if (c >= 0x80) classes[c] = Class::kWide;
  }
  return classes;
}();

Class class_of(char c) { return kClasses[static_cast<unsigned char>(c)]; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// The length of the no-break space, byte order mark or other Unicode space that `rest` starts with, or 0.
std::ptrdiff_t wide_space(std::string_view rest) {
  if (rest.starts_with("\u00A0")) return 2;
  const std::string_view c = rest.substr(0, 3);
  const bool typographic = c.size() == 3 && c >= "\u2000" && c <= "\u200B";
  return typographic || c == "\u2028" || c == "\u2029" || c == "\u202F" || c == "\u3000" || c == "\uFEFF" ? 3 : 0;
}

/// Curly quotes and dashes, which editors put in place of the plain ones, must not pass as letters.
bool starts_with_wide_punctuation(std::string_view rest) {
  const std::string_view c = rest.substr(0, 3);
  return c >= "\u2000" && c <= "\u203F";
}

}  // namespace

Scanner::Scanner(std::string_view text, Span range, const Syntax& syntax)
    : text_(text.data()), at_(text_ + range.begin), end_(text_ + range.end), syntax_(syntax) {}

Token Scanner::next_or_comment() {
  skip_space();
  const auto begin = static_cast<std::uint32_t>(at_ - text_);
  const Tok kind = scan();
  if (first_token_ == nullptr && kind == Tok::kWord) first_token_ = text_ + begin;
  return {.kind = kind, .spelled = kind, .span = {begin, static_cast<std::uint32_t>(at_ - text_)}};
}

Token Scanner::next() {
  for (;;) {
    const Token token = next_or_comment();
    if (token.kind != Tok::kLineComment && token.kind != Tok::kBlockComment) return token;
  }
}

Token Scanner::next_with_keyword() {
  Token token = next();
  if (token.kind == Tok::kWord) token.kind = token.spelled = keyword_kind({text_ + token.span.begin, at_});
  return token;
}

// Copying a token that was just written field by field stalls the processor, so each is written in its place.
void Scanner::read_rest(Tokens& tokens) {
  for (Tok kind = Tok::kWord; kind != Tok::kEndOfText;) {
    skip_space();
    const char* begin = at_;
    kind = scan();
    if (kind == Tok::kLineComment || kind == Tok::kBlockComment) continue;
    if (kind == Tok::kWord) {
      if (first_token_ == nullptr) first_token_ = begin;
      kind = keyword_kind({begin, at_});
    }
    Token& token = tokens.emplace_back();
    token.kind = token.spelled = kind;
    token.span = {static_cast<std::uint32_t>(begin - text_), static_cast<std::uint32_t>(at_ - text_)};
  }
}

void Scanner::skip_space() {
  const char* at = at_;
  for (;;) {
    while (at != end_ && class_of(*at) == Class::kSpace) ++at;
    const std::ptrdiff_t length = at != end_ && class_of(*at) == Class::kWide ? wide_space({at, end_}) : 0;
    if (length == 0) break;
    at += length;
  }
  at_ = at;
}

Tok Scanner::take(std::ptrdiff_t length, Tok kind) {
  at_ += length;
  return kind;
}

Tok Scanner::scan() {
  if (at_ == end_) return Tok::kEndOfText;
  if (class_of(*at_) != Class::kOther) return is_digit(*at_) ? number_or(&Scanner::word) : word();
  const char second = peek(1);
  switch (*at_) {
    case '(': return take(1, Tok::kLeftParen);
    case ')': return take(1, Tok::kRightParen);
    case '[': return take(1, Tok::kLeftBracket);
    case ']': return take(1, Tok::kRightBracket);
    case ',': return take(1, Tok::kComma);
    case ';': return take(1, Tok::kSemicolon);
    case '?': return take(1, Tok::kQuestion);
    case '@': return take(1, Tok::kAtSign);
    case '+': return take(1, Tok::kPlus);
    case '*': return take(1, Tok::kStar);
    case '%': return take(1, Tok::kPercentSign);
    case '&': return take(1, Tok::kAmpersand);
    case '^': return take(1, Tok::kCaret);
    case '~': return take(1, Tok::kTilde);
    case '.': return is_digit(second) ? number_or(&Scanner::dot) : dot();
    case ':': return second == ':' ? take(2, Tok::kDoubleColon) : take(1, Tok::kColon);
    case '!':
      if (second == '<' || second == '>') return take(2, second == '<' ? Tok::kGreaterEqual : Tok::kLessEqual);
      return second == '=' ? take(2, Tok::kBangEqual) : take(1, Tok::kBang);
    case '>': return second == '=' ? take(2, Tok::kGreaterEqual) : take(1, Tok::kGreater);
    case '/': return second == '*' ? block_comment() : take(1, Tok::kSlash);
    case '-':
      if (second == '-') return line_comment();
      return second == '>' ? take(2, Tok::kArrow) : take(1, Tok::kDash);
    case '=':
      if (second == '>') return take(2, Tok::kFatArrow);
      return second == '=' ? take(2, Tok::kDoubleEqual) : take(1, Tok::kEqual);
    case '|':
      if (second == '>') return take(2, Tok::kPipe);
      return second == '|' ? take(2, Tok::kDoubleBar) : take(1, Tok::kBar);
    case '<':
      if (second == '=') return peek(2) == '>' ? take(3, Tok::kNullSafeEqual) : take(2, Tok::kLessEqual);
      if (second == '<') return take(2, Tok::kShiftLeft);
      return second == '>' ? take(2, Tok::kLessGreater) : take(1, Tok::kLess);
    case '`': return doubling_quotes(Tok::kQuoted);
    case '"':
      if (syntax_.double_quotes_name()) return doubling_quotes(Tok::kQuoted);
      [[fallthrough]];
    case '\'': return has_backslash_escapes(syntax_) ? escaped_string() : doubling_quotes(Tok::kString);
    case '$': return second == '{' ? variable() : dollar_string();
    default: return take(1, Tok::kInvalid);
  }
}

const char* Scanner::end_of_word(const char* from) const {
  for (;; ++from) {
    while (from != end_ && class_of(*from) == Class::kWord) ++from;
    if (from == end_ || class_of(*from) != Class::kWide) return from;
    if (wide_space({from, end_}) != 0 || starts_with_wide_punctuation({from, end_})) return from;
  }
}

Tok Scanner::word() {
  const char* end = end_of_word(at_);
  if (end == at_) return take(3, Tok::kInvalid);
  if (end - at_ == 1 && (*at_ == 'r' || *at_ == 'R') && has_backslash_escapes(syntax_)) {
    const char quote = peek(1);
    const char* closing = quote == '\'' || quote == '"' ? std::find(at_ + 2, end_, quote) : end_;
    if (closing != end_) return take(closing + 1 - at_, Tok::kString);
  }
  if (end - at_ == 1 && (*at_ == 'u' || *at_ == 'U') && peek(1) == '&' && peek(2) == '\'' &&
      !has_backslash_escapes(syntax_)) {
    const char* start = std::exchange(at_, at_ + 2);
    if (doubling_quotes(Tok::kString) == Tok::kString) return Tok::kString;
    at_ = start;
  }
  return take(end - at_, Tok::kWord);
}

/// The end of the longest number that no letter follows, or null.
const char* Scanner::end_of_number() const {
  const char* longest = nullptr;
  std::ptrdiff_t length = 0;
  const auto digits = [&] {
    while (is_digit(peek(length))) ++length;
  };
  const auto may_end = [&] {
    if (length > 0 && end_of_word(at_ + length) == at_ + length) longest = at_ + length;
  };
  const auto upper = [&](std::ptrdiff_t distance) { return static_cast<char>(peek(length + distance) & ~0x20); };
  digits();
  may_end();
  if (peek(length) == '.') {
    ++length;
    digits();
    may_end();
  }
  const std::ptrdiff_t sign = peek(length + 1) == '+' || peek(length + 1) == '-' ? 1 : 0;
  if (upper(0) == 'E' && is_digit(peek(length + 1 + sign))) {
    length += 1 + sign;
    digits();
    may_end();
  }
  const bool decimal = upper(0) == 'B' && upper(1) == 'D';
  if (decimal || std::string_view("DFLSY").find(upper(0)) != std::string_view::npos) {
    length += decimal ? 2 : 1;
    may_end();
  }
  return longest;
}

Tok Scanner::number_or(Tok (Scanner::*otherwise)()) {
  const char* end = end_of_number();
  return end != nullptr ? take(end - at_, Tok::kNumber) : (this->*otherwise)();
}

// Spark's SHOW CREATE TABLE does not escape a backslash, and so prints `'escapeChar' = '\',` on a line of its own.
bool Scanner::at_printed_backslash() const {
  const std::string_view rest(at_, end_);
  if (!rest.starts_with("'\\'") || (peek(3) != ',' && peek(3) != ')') || (peek(4) != '\n' && peek(4) != '\r'))
    return false;
  const std::string_view before(first_token_ != nullptr ? first_token_ : at_, at_);
  return before.ends_with("' = ") &&
         (before.starts_with("CREATE TABLE ") || before.starts_with("CREATE EXTERNAL TABLE "));
}

Tok Scanner::escaped_string() {
  if (at_printed_backslash()) return take(3, Tok::kString);
  bool& unclosed = *at_ == '"' ? unclosed_double_quote_ : unclosed_single_quote_;
  for (std::ptrdiff_t i = 1; !unclosed && i < end_ - at_; i += at_[i] == '\\' ? 2 : 1) {
    if (at_[i] == *at_) return take(i + 1, Tok::kString);
  }
  unclosed = true;
  return take(1, Tok::kInvalid);
}

Tok Scanner::doubling_quotes(Tok kind) {
  for (const char* quote = at_ + 1; (quote = std::find(quote, end_, *at_)) != end_; quote += 2) {
    if (quote + 1 == end_ || quote[1] != *at_) return take(quote + 1 - at_, kind);
  }
  return take(1, Tok::kInvalid);
}

Tok Scanner::variable() {
  const std::string_view rest(at_, end_);
  const std::size_t close = rest.find_first_of("}$'\"` \t\r\n", 2);
  const bool is_whole = close != std::string_view::npos && close > 2 && rest[close] == '}';
  return is_whole ? take(static_cast<std::ptrdiff_t>(close) + 1, Tok::kQuestion) : take(1, Tok::kInvalid);
}

Tok Scanner::dollar_string() {
  // `$${name}` is a dollar sign and a variable.
  if (syntax_.dialect == Dialect::kSpark && peek(1) == '$' && peek(2) != '{') {
    const std::size_t closing = std::string_view(at_, end_).find("$$", 2);
    if (closing != std::string_view::npos) return take(static_cast<std::ptrdiff_t>(closing) + 2, Tok::kString);
  }
  return take(1, Tok::kInvalid);
}

Tok Scanner::line_comment() {
  const bool continues = syntax_.dialect == Dialect::kSpark;
  while (at_ != end_ && *at_ != '\n' && *at_ != '\r') at_ += continues && *at_ == '\\' && peek(1) == '\n' ? 2 : 1;
  return Tok::kLineComment;
}

Tok Scanner::block_comment() {
  const bool nests = syntax_.dialect == Dialect::kSpark;
  std::size_t depth = 1;
  for (std::ptrdiff_t i = 2; !unclosed_comment_ && i + 1 < end_ - at_; ++i) {
    if (at_[i] == '*' && at_[i + 1] == '/') {
      if (--depth == 0) return take(i + 2, Tok::kBlockComment);
      ++i;
    } else if (nests && at_[i] == '/' && at_[i + 1] == '*' && peek(i + 2) != '+') {
      ++depth;
      ++i;
    }
  }
  unclosed_comment_ = true;
  return take(1, Tok::kInvalid);
}

}  // namespace viewshed::parser
