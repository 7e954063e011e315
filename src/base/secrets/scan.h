#pragma once

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/secrets.h"
#include "base/secrets/keys.h"

/// Reads a text word by word. It parses nothing, since it is also given single lines and broken statements.
namespace viewshed::secrets {

inline constexpr std::size_t kNone = std::string_view::npos;
inline constexpr std::string_view kEndsUri = " \t\r\n'\"`";
/// No rule looks further than this from where it starts, which keeps the scan linear.
inline constexpr std::size_t kReach = 1024;
/// A column such as `token` is compared with many short words that are no secrets.
inline constexpr std::size_t kShortestToken = 16;
inline constexpr std::size_t kShortestShapedToken = 36;
inline constexpr std::size_t kShortestPassword = 4;

inline constexpr std::array<bool, 256> kInWord = [] {
  std::array<bool, 256> table{};
  for (unsigned char c = 'a'; c <= 'z'; ++c) table[c] = table[c - 'a' + 'A'] = true;
  for (const unsigned char c : std::string_view("0123456789_.-")) table[c] = true;
  return table;
}();

inline bool in_word(char c) { return kInWord[static_cast<unsigned char>(c)]; }
inline bool is_one_of(char c, std::string_view set) { return std::ranges::count(set, c) > 0; }
inline bool is_digits(std::string_view text) { return text.find_first_not_of("0123456789") == kNone; }

/// A text, the ways to look around in it, and what was found so far. Every `string_view` is a part of the text.
class Scan {
 public:
  Scan(std::string_view text, Quoting quoting) : text_(text), quoting_(quoting) {}

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] bool has_bare_values() const { return quoting_ == Quoting::kBare; }
  [[nodiscard]] char char_at(std::size_t at) const { return at < text_.size() ? text_[at] : '\0'; }
  [[nodiscard]] std::string_view ahead(std::size_t at) const {
    return text_.substr(std::min(at, text_.size()), kReach);
  }
  [[nodiscard]] std::string_view behind(std::size_t at) const {
    return text_.substr(at - std::min(at, kReach), std::min(at, kReach));
  }
  [[nodiscard]] std::size_t begin_of(std::string_view part) const {
    return static_cast<std::size_t>(part.data() - text_.data());
  }
  [[nodiscard]] std::size_t end_of(std::string_view part) const { return begin_of(part) + part.size(); }

  /// What precedes `at` on its line.
  [[nodiscard]] std::string_view line_before(std::size_t at) const;
  /// Whether one of `quotes` is open at `at`, as far as its line shows.
  [[nodiscard]] bool is_in_string(std::size_t at, std::string_view quotes = "'\"") const;

  [[nodiscard]] std::size_t skip_space(std::size_t at) const {
    while (at < text_.size() && absl::ascii_isspace(text_[at])) ++at;
    return at;
  }
  [[nodiscard]] std::size_t skip_space_and_comments(std::size_t at) const;

  /// What stands between the quote at `at` and its partner, or else the end of the line. The quote may follow a letter,
  /// as in `r'…'` and `f"…"`.
  [[nodiscard]] std::optional<std::string_view> string_at(std::size_t at) const;
  /// The first of `stops` from `at` on that is in no string and no deeper parentheses; else `limit`.
  [[nodiscard]] std::size_t end_of_argument(std::size_t at, std::string_view stops, std::size_t limit) const;
  /// The strings that start in `[begin, end)`.
  [[nodiscard]] std::vector<std::string_view> strings_between(std::size_t begin, std::size_t end) const;

  void add(std::string_view secret, std::string what, Secret::Form form = Secret::Form::kValue);
  /// Adds `value` if `key` makes it a secret, unless it lies in a pattern.
  void add_value(std::string_view key, std::string_view value, Secret::Form form = Secret::Form::kValue);
  /// Adds a string that the column or variable `key` is compared with or set to, if it can only be a secret.
  void add_compared(std::string_view key, std::string_view value);

  /// Words before this offset are part of a value, and so are no keys.
  [[nodiscard]] std::size_t covered() const { return covered_; }
  void cover(std::string_view value) { covered_ = std::max(covered_, end_of(value)); }

  /// A pattern describes data, so what looks like a secret in it is none. `now` is where the scan stands.
  void add_pattern(std::string_view pattern, std::size_t now);
  [[nodiscard]] bool is_in_pattern(std::size_t at) const;

  /// Notes the `OPTIONS (…)` or list of properties that opens at `open`.
  void enter_options(std::size_t open);
  [[nodiscard]] bool is_in_options(std::size_t at) const { return at < options_end_; }

  [[nodiscard]] std::vector<Secret> found() && { return std::move(found_); }

 private:
  std::string_view text_;
  Quoting quoting_;
  std::vector<Secret> found_;
  /// Those that do not lie behind.
  std::vector<std::string_view> patterns_;
  std::size_t covered_ = 0;
  std::size_t options_end_ = 0;
};

/// Tokens that their issuers make recognisable: Databricks, GitHub, Slack, and JSON Web Tokens.
bool has_token_shape(std::string_view word);

/// Calls the four below for every word.
std::vector<Secret> scan_words(std::string_view text, Quoting quoting);

/// Credentials in URIs, and keys and tokens of a known form.
void examine_shape(Scan& scan, std::string_view word);
/// The arguments of functions, `IN` lists and the like. It also notes patterns and lists of options.
void examine_sql(Scan& scan, std::string_view previous, std::string_view word);
/// `--password x` and `-p x` on a command line.
void examine_flag(Scan& scan, std::string_view word);
/// A key that names a secret, and its value.
void examine_key(Scan& scan, std::string_view word);

/// `key=value` with no quotes. False if that is not what stands there.
bool examine_assignment(Scan& scan, std::string_view key, KeyKind kind, std::size_t equals);

/// Whether `key` is an engine's setting. A qualified column can read like one: `hive.db.users.password`.
bool is_setting_key(std::string_view key, std::string_view before);

/// Whether what precedes a key shows that it is being set: by a SET statement, `export` or a flag such as `--hivevar`.
bool is_being_set(std::string_view before);

}  // namespace viewshed::secrets
