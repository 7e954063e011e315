#include "sources/dbt/jinja/tokens.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <utility>

#include "base/words.h"

namespace viewshed::sources::jinja {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

std::size_t find_tag(std::string_view text) {
  for (std::size_t at = text.find('{'); at != kNowhere && at + 1 < text.size(); at = text.find('{', at + 1)) {
    if (absl::StrContains("{%#", text[at + 1])) return at;
  }
  return kNowhere;
}

/// Takes `{% word %}` off the start of `text`, if it is there.
bool consume_bare_tag(std::string_view& text, std::string_view word) {
  std::string_view rest = text;
  if (!absl::ConsumePrefix(&rest, "{%")) return false;
  if (!absl::ConsumePrefix(&rest, "-")) absl::ConsumePrefix(&rest, "+");
  rest = absl::StripLeadingAsciiWhitespace(rest);
  if (!absl::ConsumePrefix(&rest, word)) return false;
  rest = absl::StripLeadingAsciiWhitespace(rest);
  const bool strips = absl::ConsumePrefix(&rest, "-");
  if (!absl::ConsumePrefix(&rest, "%}")) return false;
  text = strips ? absl::StripLeadingAsciiWhitespace(rest) : rest;
  return true;
}

class Tokenizer {
 public:
  explicit Tokenizer(const Place& text) : rest_(text.text()), end_(text.span.end) {}

  std::vector<Token> run() && {
    while (!rest_.empty()) {
      take_text(std::min(find_tag(rest_), rest_.size()));
      if (rest_.empty()) break;
      const std::uint32_t begin = offset();
      if (take_tag()) continue;
      tokens_.push_back({Token::Kind::kUnclosed, "", {begin, begin + 2}});
      break;
    }
    tokens_.push_back({Token::Kind::kEnd, "", {end_, end_}});
    return std::move(tokens_);
  }

 private:
  [[nodiscard]] std::uint32_t offset() const { return end_ - static_cast<std::uint32_t>(rest_.size()); }
  void skip_space() { rest_ = absl::StripLeadingAsciiWhitespace(rest_); }

  void take(Token::Kind kind, std::size_t size) {
    tokens_.push_back(
        {kind, std::string(rest_.substr(0, size)), {offset(), offset() + static_cast<std::uint32_t>(size)}});
    rest_.remove_prefix(size);
  }

  /// A tag, or the end, comes after `size` bytes.
  void take_text(std::size_t size) {
    const bool strips = size + 2 < rest_.size() && rest_[size + 2] == '-';
    const std::size_t kept = strips ? absl::StripTrailingAsciiWhitespace(rest_.substr(0, size)).size() : size;
    if (kept > 0) take(Token::Kind::kText, kept);
    rest_.remove_prefix(size - kept);
  }

  bool take_tag() {
    if (rest_.starts_with("{#")) return skip_comment();
    if (consume_bare_tag(rest_, "raw")) return take_raw();
    const bool is_output = rest_.starts_with("{{");
    const bool has_sign = rest_.size() > 2 && (rest_[2] == '-' || rest_[2] == '+');
    take(is_output ? Token::Kind::kOpenOutput : Token::Kind::kOpenStatement, has_sign ? 3 : 2);
    open_braces_ = 0;
    for (skip_space(); !rest_.empty(); skip_space()) {
      if (open_braces_ == 0 && take_close(is_output ? "}}" : "%}")) return true;
      if (!take_token()) return false;
    }
    return false;
  }

  bool skip_comment() {
    const std::size_t close = rest_.find("#}", 2);
    if (close == kNowhere) return false;
    const bool strips = close > 2 && rest_[close - 1] == '-';
    rest_.remove_prefix(close + 2);
    if (strips) skip_space();
    return true;
  }

  bool take_raw() {
    for (std::size_t at = rest_.find("{%"); at != kNowhere; at = rest_.find("{%", at + 2)) {
      std::string_view after = rest_.substr(at);
      if (!consume_bare_tag(after, "endraw")) continue;
      take_text(at);
      rest_ = after;
      return true;
    }
    return false;
  }

  bool take_close(std::string_view close) {
    const char first = rest_.front();
    const std::size_t sign = first == '-' || first == '+' ? 1 : 0;
    if (!rest_.substr(sign).starts_with(close)) return false;
    take(Token::Kind::kClose, sign + close.size());
    if (first == '-') skip_space();
    return true;
  }

  [[nodiscard]] std::size_t end_of_word(std::size_t from) const {
    return static_cast<std::size_t>(std::ranges::find_if_not(rest_.substr(from), is_word_character) - rest_.begin());
  }

  bool take_token() {
    const char first = rest_.front();
    if (first == '\'' || first == '"') return take_string(first);
    if (absl::ascii_isdigit(first)) {
      const std::size_t size = end_of_word(0);
      const bool has_fraction = size + 1 < rest_.size() && rest_[size] == '.' && absl::ascii_isdigit(rest_[size + 1]);
      take(Token::Kind::kNumber, has_fraction ? end_of_word(size + 1) : size);
    } else if (is_word_character(first)) {
      take(Token::Kind::kName, end_of_word(0));
    } else {
      if (first == '{') ++open_braces_;
      if (first == '}' && open_braces_ > 0) --open_braces_;
      const auto starts = [this](std::string_view symbol) { return rest_.starts_with(symbol); };
      const std::initializer_list<std::string_view> pairs = {"==", "!=", "<=", ">=", "//", "**"};
      take(Token::Kind::kSymbol, std::ranges::any_of(pairs, starts) ? 2 : 1);
    }
    return true;
  }

  /// The size of the escape at `at`. One that gives a character by its number could spell anything, so it stays open.
  std::size_t append_escape(std::size_t at, std::string& value) const {
    constexpr std::string_view kLetters = "\\'\"ntrabfv";
    constexpr std::string_view kMeanings = "\\'\"\n\t\r\a\b\f\v";
    const char letter = rest_[at + 1];
    if (const std::size_t known = kLetters.find(letter); known != kNowhere) {
      value += kMeanings[known];
    } else if (absl::StrContains("xuUN01234567", letter)) {
      value += "${escape}";
    } else if (letter != '\n' && letter != '\r') {
      value += rest_.substr(at, 2);
    }
    return rest_.substr(at + 1).starts_with("\r\n") ? 3 : 2;
  }

  bool take_string(char quote) {
    std::string value;
    for (std::size_t at = 1; at < rest_.size();) {
      if (rest_[at] == quote) {
        take(Token::Kind::kString, at + 1);
        tokens_.back().value = std::move(value);
        return true;
      }
      if (rest_[at] == '\\' && at + 1 < rest_.size()) {
        at += append_escape(at, value);
      } else {
        value += rest_[at++];
      }
    }
    return false;
  }

  std::string_view rest_;
  std::uint32_t end_;
  std::size_t open_braces_ = 0;
  std::vector<Token> tokens_;
};

}  // namespace

bool has_tags(std::string_view text) { return find_tag(text) != kNowhere; }

std::vector<Token> tokenize(const Place& text) { return Tokenizer(text).run(); }

}  // namespace viewshed::sources::jinja
