#include "sources/code/tokens.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <utility>

namespace viewshed::sources::code {
namespace {

/// Keeps the search for a missing `}` short.
constexpr std::size_t kLongestField = 1000;
constexpr std::uint32_t kTabWidth = 8;

bool ends_line(char c) { return c == '\n' || c == '\r'; }

class Tokenizer {
 public:
  Tokenizer(std::string_view code, Language language) : rest_(code), language_(language) {}

  Lexed run() && {
    for (skip_space(); !rest_.empty(); skip_space()) read_token();
    if (!open_.empty()) note_damage(lexed_.tokens[open_.front()].text);
    while (!open_.empty()) close(0);
    return std::move(lexed_);
  }

 private:
  using enum Token::Kind;

  [[nodiscard]] std::size_t line_size() const { return std::min(rest_.find_first_of("\r\n"), rest_.size()); }

  [[nodiscard]] bool is_in_name(char c) const {
    return absl::ascii_isalnum(c) || c == '_' || !absl::ascii_isascii(c) || (c == '.' && language_ == Language::kR);
  }

  void note_damage(std::string_view text) {
    if (lexed_.damage.empty()) lexed_.damage = text;
  }

  void skip_block_comment() {
    const std::string_view start = rest_.substr(0, 2);
    std::size_t depth = 0;
    do {
      const bool opens = rest_.starts_with("/*");
      const bool closes = rest_.starts_with("*/");
      depth = depth + (opens ? 1 : 0) - (closes ? 1 : 0);
      rest_.remove_prefix(opens || closes ? 2 : 1);
    } while (depth > 0 && !rest_.empty());
    if (depth > 0) note_damage(start);
  }

  void skip_space() {
    const bool is_scala = language_ == Language::kScala;
    while (!rest_.empty()) {
      const char c = rest_.front();
      if (rest_.starts_with(is_scala ? "//" : "#")) {
        rest_.remove_prefix(line_size());
      } else if (is_scala && rest_.starts_with("/*")) {
        skip_block_comment();
      } else if (c == '\\' && rest_.size() > 1 && absl::ascii_isspace(rest_[1])) {
        rest_ = absl::StripLeadingAsciiWhitespace(rest_.substr(1));
      } else if (absl::ascii_isspace(c) || c == ';') {
        is_new_line_ |= ends_line(c);
        follows_semicolon_ |= c == ';';
        column_ = ends_line(c) ? 0 : column_ + (c == '\t' ? kTabWidth : 1);
        rest_.remove_prefix(1);
      } else {
        return;
      }
    }
  }

  /// Scala and R go on after an operator or a condition, and before a word that cannot start a statement.
  [[nodiscard]] bool continues_line(std::string_view text) const {
    const Token& last = lexed_.tokens.back();
    if (last.kind == kSymbol) return last.text != "=>";
    return (last.kind == kClose && closed_condition_) || is_any_of(last.text, {"else", "yield"}) ||
           is_any_of(text, {".", "+", "{", "else", "catch", "finally", "extends", "with"});
  }

  [[nodiscard]] bool starts_statement(std::string_view text) const {
    if (lexed_.tokens.empty()) return true;
    if (language_ == Language::kPython) return open_.empty() && (is_new_line_ || follows_semicolon_);
    if (!open_.empty() && lexed_.tokens[open_.back()].text != "{") return false;
    return follows_semicolon_ || (is_new_line_ && !continues_line(text));
  }

  void add(Token::Kind kind, std::size_t size) {
    const std::string_view text = rest_.substr(0, size);
    const bool is_first = kind != kClose && starts_statement(text);
    if (is_first && is_new_line_) indent_ = column_;
    // What follows `if x: a;` is in the block too.
    lexed_.tokens.push_back({kind, text, 1, indent_ + (is_first && !is_new_line_ ? 1 : 0), is_first});
    rest_.remove_prefix(text.size());
    is_new_line_ = follows_semicolon_ = false;
  }

  void close(std::size_t size) {
    if (open_.empty()) {
      note_damage(rest_.substr(0, size));
      return add(kSymbol, size);
    }
    const std::size_t opener = open_.back();
    open_.pop_back();
    add(kClose, size);
    lexed_.tokens[opener].extent = static_cast<std::uint32_t>(lexed_.tokens.size() - opener);
    closed_condition_ = opener > 0 && is_any_of(lexed_.tokens[opener - 1].text, {"if", "for", "while", "function"});
  }

  void read_string(std::size_t prefix) {
    const bool is_scala = language_ == Language::kScala;
    const char mark = rest_[prefix];
    const bool is_triple = language_ != Language::kR && rest_.substr(prefix).starts_with(std::string(3, mark));
    const std::string_view quote = rest_.substr(prefix, is_triple ? 3 : 1);
    bool has_fields = is_scala ? prefix > 0 : absl::StrContainsIgnoreCase(rest_.substr(0, prefix), "f");
    std::size_t at = prefix + quote.size();
    while (at < rest_.size() && !rest_.substr(at).starts_with(quote)) {
      const std::string_view here = rest_.substr(at);
      if (ends_line(here[0]) && !is_triple && language_ != Language::kR) break;
      if (here[0] == '\\' && !(is_scala && is_triple) && !here.starts_with("\\{")) {
        at += here.starts_with("\\\r\n") ? 3 : 2;
      } else if (has_fields && here.starts_with(is_scala ? "$$" : "{{")) {
        at += 2;
      } else if (has_fields && here[0] == '{' && (!is_scala || rest_[at - 1] == '$')) {
        const std::size_t size = size_of_field(here);
        has_fields = size > 0;
        at += std::max<std::size_t>(size, 1);
      } else {
        ++at;
      }
    }
    if (at >= rest_.size() || rest_[at] != mark) {
      note_damage(quote);
      return add(kString, at);
    }
    at += quote.size();
    while (is_scala && is_triple && at < rest_.size() && rest_[at] == mark) ++at;
    add(kString, at);
  }

  [[nodiscard]] bool is_quote(char c) const { return c == '"' || (c == '\'' && language_ != Language::kScala); }

  void read_word() {
    const auto end = std::ranges::find_if_not(rest_, [this](char c) { return is_in_name(c); });
    const std::string_view word(rest_.begin(), end);
    if (absl::ascii_isdigit(word[0])) return add(kNumber, word.size());
    const bool is_prefix =
        end != rest_.end() && is_quote(*end) &&
        is_any_of(absl::AsciiStrToLower(word), {"r", "u", "b", "f", "rb", "br", "rf", "fr", "s", "raw"});
    is_prefix ? read_string(word.size()) : add(kName, word.size());
  }

  void read_magic() {
    std::size_t size = line_size();
    const auto line = [&] { return absl::StripTrailingAsciiWhitespace(rest_.substr(0, size)); };
    // Databricks takes the path of `%run` from a later line too.
    while (size < rest_.size() && (line() == "%run" || line().ends_with('\\'))) {
      size = std::min(rest_.find_first_of("\r\n", rest_.find_first_not_of(" \t\r\n", size)), rest_.size());
    }
    add(kMagic, line().size());
  }

  [[nodiscard]] std::size_t symbol_size() const {
    if (language_ == Language::kScala && rest_.size() > 2 && rest_[0] == '\'') {
      if (rest_[1] == '\\') return 4;
      if (rest_[2] == '\'') return 3;
    }
    const std::string_view pair = rest_.substr(0, 2);
    const bool is_arrow = language_ != Language::kPython && is_any_of(pair, {"<-", "=>", "::"});
    const bool is_compound = pair.size() == 2 && pair[1] == '=' && absl::StrContains("=!<>+-*/%|&:", pair[0]);
    return is_arrow || is_compound || pair == "**" || pair == "->" ? 2 : 1;
  }

  void read_token() {
    const char c = rest_.front();
    const bool may_be_magic = language_ == Language::kPython && (c == '%' || c == '!') &&
                              (starts_statement({}) || lexed_.tokens.back().text == "=");
    if (may_be_magic) {
      read_magic();
    } else if (is_quote(c)) {
      read_string(0);
    } else if (is_in_name(c)) {
      read_word();
    } else if (absl::StrContains("([{", c)) {
      add(kOpen, 1);
      open_.push_back(lexed_.tokens.size() - 1);
    } else if (absl::StrContains(")]}", c)) {
      close(1);
    } else {
      add(kSymbol, symbol_size());
    }
  }

  std::string_view rest_;
  Language language_;
  Lexed lexed_;
  std::vector<std::size_t> open_;
  std::uint32_t column_ = 0;
  std::uint32_t indent_ = 0;
  bool is_new_line_ = true;
  bool follows_semicolon_ = false;
  bool closed_condition_ = false;
};

}  // namespace

Lexed tokenize(std::string_view code, Language language) { return Tokenizer(code, language).run(); }

std::size_t size_of_field(std::string_view text) {
  text = text.substr(0, kLongestField);
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"' || c == '\'') at = text.find(c, at + 1);
    if (at == std::string_view::npos) break;
    if (c == '{') ++depth;
    if (c == '}' && --depth == 0) return at + 1;
  }
  return 0;
}

std::size_t find_word(Tokens tokens, Words words) {
  std::size_t at = 0;
  while (at < tokens.size() && !is_any_of(tokens[at].text, words)) at += tokens[at].extent;
  return at;
}

Tokens take_statement(Tokens& tokens) {
  std::size_t size = tokens[0].extent;
  while (size < tokens.size() && !tokens[size].starts_statement) size += tokens[size].extent;
  return std::exchange(tokens, tokens.subspan(size)).first(size);
}

Tokens take_brackets(Tokens& tokens) {
  const std::size_t size = tokens[0].extent;
  return std::exchange(tokens, tokens.subspan(size)).subspan(1, size - 2);
}

std::vector<Tokens> split_at_commas(Tokens tokens) {
  std::vector<Tokens> parts;
  std::size_t begin = 0;
  // The commas of `lambda a, b:` and of `for a, b in` divide nothing.
  bool lists_names = false;
  for (std::size_t at = 0; at < tokens.size(); at += tokens[at].extent) {
    const std::string_view word = tokens[at].text;
    lists_names = is_any_of(word, {"lambda", "for"}) || (lists_names && !is_any_of(word, {":", "in"}));
    if (word != "," || lists_names) continue;
    if (at > begin) parts.push_back(tokens.subspan(begin, at - begin));
    begin = at + 1;
  }
  if (begin < tokens.size()) parts.push_back(tokens.subspan(begin));
  return parts;
}

std::string_view source_of(Tokens tokens) {
  if (tokens.empty()) return {};
  return {tokens.front().text.begin(), tokens.back().text.end()};
}

}  // namespace viewshed::sources::code
