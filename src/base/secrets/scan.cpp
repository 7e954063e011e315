#include "base/secrets/scan.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <cstdint>
#include <utility>

namespace viewshed::secrets {

std::string_view Scan::line_before(std::size_t at) const {
  const std::string_view before = behind(at);
  return before.substr(before.rfind('\n') + 1);
}

bool Scan::is_in_string(std::size_t at, std::string_view quotes) const {
  const std::string_view line = line_before(at);
  return std::ranges::any_of(quotes, [line](char quote) { return std::ranges::count(line, quote) % 2 == 1; });
}

std::size_t Scan::skip_space_and_comments(std::size_t at) const {
  const std::size_t limit = at + kReach;
  for (at = skip_space(at); at < limit;) {
    const std::string_view rest = ahead(at);
    const std::string_view close = rest.starts_with("/*") ? "*/" : rest.starts_with("--") ? "\n" : "";
    const std::size_t end = close.empty() ? kNone : rest.find(close, 2);
    if (end == kNone) break;
    at = skip_space(at + end + close.size());
  }
  return at;
}

std::optional<std::string_view> Scan::string_at(std::size_t at) const {
  if (is_one_of(char_at(at), "rRxXfsbu")) ++at;
  const char quote = char_at(at);
  if (quote != '\'' && quote != '"') return std::nullopt;
  if (ahead(at).starts_with(R"(""")")) {
    const std::string_view rest = ahead(at + 3);
    if (const std::size_t end = rest.find(R"(""")"); end != kNone) return rest.substr(0, end);
  }
  for (std::size_t end = at + 1; end < text_.size(); ++end) {
    if (text_[end] == '\\' || (text_[end] == quote && char_at(end + 1) == quote)) {
      ++end;
    } else if (text_[end] == quote) {
      return text_.substr(at + 1, end - at - 1);
    }
  }
  return text_.substr(at + 1, text_.find('\n', at) - at - 1);
}

std::size_t Scan::end_of_argument(std::size_t at, std::string_view stops, std::size_t limit) const {
  std::size_t depth = 0;
  char quote = '\0';
  for (limit = std::min(limit, text_.size()); at < limit; ++at) {
    const char c = text_[at];
    if (quote != '\0') {
      if (c == quote) quote = '\0';
      if (c == '\\') ++at;
    } else if (depth == 0 && is_one_of(c, stops)) {
      return at;
    } else if (c == '\\') {
      ++at;
    } else if (is_one_of(c, "'\"`")) {
      quote = c;
    } else if (c == '(' || c == ')') {
      depth = c == '(' ? depth + 1 : depth - 1;
    }
  }
  return limit;
}

std::vector<std::string_view> Scan::strings_between(std::size_t begin, std::size_t end) const {
  std::vector<std::string_view> strings;
  for (std::size_t at = begin; at < end; ++at) {
    if (char_at(at) == '\\') {
      ++at;
    } else if (const auto value = is_one_of(char_at(at), "'\"") ? string_at(at) : std::nullopt) {
      strings.push_back(*value);
      at = end_of(*value);
    }
  }
  return strings;
}

void Scan::add(std::string_view secret, std::string what, Secret::Form form) {
  const auto begin = static_cast<std::uint32_t>(begin_of(secret));
  found_.push_back({{begin, begin + static_cast<std::uint32_t>(secret.size())}, std::move(what), form});
  cover(secret);
}

void Scan::add_value(std::string_view key, std::string_view value, Secret::Form form) {
  const bool is_signature = classify_key(key) == KeyKind::kSecretInQuery;
  if (!(is_signature ? is_literal_value(value) : is_secret_setting(key, value))) return;
  if (!is_in_pattern(begin_of(value))) add(value, absl::StrCat("the value of ", key), form);
}

void Scan::add_compared(std::string_view key, std::string_view value) {
  const KeyKind kind = classify_key(key);
  if (kind < KeyKind::kSecretAsOption) return;
  // Such a column may hold its own state in the place of a value.
  if (is_any(value,
             {"unknown", "empty", "missing", "invalid", "expired", "disabled", "locked", "not set", "undefined"}))
    return;
  const bool mixes = std::ranges::any_of(value, absl::ascii_isdigit) && std::ranges::any_of(value, absl::ascii_isalpha);
  const bool may_be_short = kind == KeyKind::kSecret || (mixes && !ends_with_any(key, {"token"}));
  if (value == kSecretMask || value.size() >= (may_be_short ? kShortestPassword : kShortestToken))
    add_value(key, value, Secret::Form::kCompared);
}

void Scan::add_pattern(std::string_view pattern, std::size_t now) {
  std::erase_if(patterns_, [&](std::string_view each) { return end_of(each) < now; });
  patterns_.push_back(pattern);
}

bool Scan::is_in_pattern(std::size_t at) const {
  return std::ranges::any_of(patterns_,
                             [&](std::string_view each) { return begin_of(each) <= at && at < end_of(each); });
}

void Scan::enter_options(std::size_t open) {
  if (open >= options_end_) options_end_ = end_of_argument(open + 1, ")", kNone);
}

namespace {

/// By a word's last two bytes: whether any rule may take it for a key, or for a word that it looks for.
constexpr auto kTellingEndings = [] {
  constexpr std::string_view kOfKeys = "rd wd se ss et al ls fo re ey en ig pw";
  constexpr std::string_view kOfOtherWords = "by ke xp er ic in ot";
  std::array<std::array<bool, 128>, 128> table{};
  for (auto& after : table) {
    for (const char last : std::string_view("0123456789_-.")) after[last] = true;
  }
  for (const std::string_view list : {kOfKeys, kOfOtherWords}) {
    for (std::size_t at = 0; at < list.size(); at += 3) {
      for (const int first : {0, 'A' - 'a'}) {
        for (const int second : {0, 'A' - 'a'}) table[list[at] + first][list[at + 1] + second] = true;
      }
    }
  }
  return table;
}();

/// Whether it may have a token's shape, be a secret of dbt or a setting of Azure, or have an ending that is split.
bool is_telling_long_word(std::string_view word) {
  constexpr std::size_t kShortest = std::string_view("DBT_ENV_SECRET").size();
  return word.size() >= kShortest && (is_one_of(word.front(), "Ddegx") || absl::StrContains(word, '.') ||
                                      !absl::ascii_isalnum(word[word.size() - 2]));
}

/// No rule applies to most words. One that goes by more than an ending needs a long word, a flag, or what follows.
bool may_matter(const Scan& scan, std::string_view word) {
  if (word.front() == '-' || is_telling_long_word(word)) return true;
  if (word.size() > 1 && kTellingEndings[word[word.size() - 2]][word.back()]) return true;
  const char next = scan.char_at(scan.end_of(word));
  return next == ':' || next == '=' || scan.char_at(scan.skip_space(scan.end_of(word))) == '(';
}

}  // namespace

std::vector<Secret> scan_words(std::string_view text, Quoting quoting) {
  Scan scan(text, quoting);
  std::string_view previous;
  for (std::size_t at = 0; at < text.size();) {
    if (!in_word(text[at])) {
      ++at;
      continue;
    }
    const std::size_t begin = at;
    while (at < text.size() && in_word(text[at])) ++at;
    const std::string_view word = text.substr(begin, at - begin);
    if (!may_matter(scan, word)) {
      previous = word;
      continue;
    }
    examine_shape(scan, word);
    examine_sql(scan, previous, word);
    if (begin >= scan.covered()) examine_flag(scan, word);
    if (begin >= scan.covered()) examine_key(scan, word);
    if (word.size() != 3 || !is_any(word, {"not"})) previous = word;
  }
  return without_overlaps(std::move(scan).found());
}

}  // namespace viewshed::secrets
