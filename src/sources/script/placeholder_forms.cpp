#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <array>

#include "sources/script/placeholders.h"
#include "sources/script/words.h"

namespace viewshed::sources::script {
namespace {

constexpr std::string_view kGetArgument = "getArgument";

bool starts_like_name(std::string_view text) {
  return !text.empty() && (absl::ascii_isalpha(text[0]) || text[0] == '_');
}

std::size_t word_length(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::find_if_not(text, is_word_character) - text.begin());
}

// Each of these gives the length of the placeholder that `rest` starts with, or 0.

std::size_t reference_length(std::string_view rest) {
  const std::size_t close = rest.find_first_of("}$' \t\r\n", 2);
  return close != std::string_view::npos && rest[close] == '}' && close > 2 ? close + 1 : 0;
}

std::size_t dollar_length(std::string_view before, std::string_view rest) {
  if (before.ends_with('$') || !starts_like_name(rest.substr(1))) return 0;
  const std::size_t length = 1 + word_length(rest.substr(1));
  // Hadoop marks a directory with `_$folder$`.
  const std::string_view after = rest.substr(length);
  const bool is_closed = after.starts_with('$') && !after.starts_with("${") && !starts_like_name(after.substr(1));
  return is_closed ? 0 : length;
}

std::size_t jinja_length(std::string_view rest) {
  const std::size_t close = rest.find_first_of("{}", 2);
  if (close == std::string_view::npos || !rest.substr(close).starts_with("}}")) return 0;
  std::string_view inside = rest.substr(2, close - 2);
  inside.remove_prefix(std::min(inside.find_first_not_of("- \t\r\n\u00A0"), inside.size()));
  const bool is_glob = inside.find(',') < inside.find('(');
  return starts_like_name(inside) && !is_glob ? close + 2 : 0;
}

std::size_t braces_length(std::string_view before, std::string_view rest) {
  const auto is_regex_class = [before](std::string_view escape) { return absl::EndsWithIgnoreCase(before, escape); };
  if (is_regex_class("\\p") || is_regex_class("\\x") || before.ends_with("\\N")) return 0;
  const auto close =
      std::find_if_not(rest.begin() + 1, rest.end(), [](char c) { return is_word_character(c) || c == '.'; });
  const auto length = static_cast<std::size_t>(close - rest.begin());
  return close != rest.end() && *close == '}' && length > 1 && rest[1] != '.' ? length + 1 : 0;
}

/// A colon right after a word starts a JSON path or a field's type.
std::size_t marker_length(std::string_view before, std::string_view rest) {
  const bool is_apart = !before.empty() && absl::StrContains(" \t\r\n(,=<>|", before.back());
  return is_apart && starts_like_name(rest.substr(1)) ? 1 + word_length(rest.substr(1)) : 0;
}

std::size_t arguments_length(std::string_view rest) {
  const std::size_t close = rest.find_first_of("()\r\n", 1);
  if (close == std::string_view::npos || rest[close] != ')') return 0;
  const std::string_view first = absl::StripLeadingAsciiWhitespace(rest.substr(1));
  return first.starts_with('\'') || first.starts_with('"') ? close + 1 : 0;
}

constexpr std::array<bool, 256> kStartsForm = [] {
  std::array<bool, 256> table{};
  for (const unsigned char c : std::string_view("${:(")) table[c] = true;
  return table;
}();

std::optional<Placeholder> form_at(std::string_view text, std::size_t at) {
  using enum Placeholder::Form;
  const std::string_view before = text.substr(0, at);
  const std::string_view rest = text.substr(at);
  const auto found = [at](Placeholder::Form form, std::size_t length, std::size_t back = 0) {
    const Span span{static_cast<std::uint32_t>(at - back), static_cast<std::uint32_t>(at + length)};
    return length == 0 ? std::nullopt : std::optional(Placeholder{span, form});
  };
  if (rest.starts_with("${")) return found(kEngine, reference_length(rest));
  if (rest.starts_with("{{")) return found(kJinja, jinja_length(rest));
  switch (rest.front()) {
    case '$': return found(kDollar, dollar_length(before, rest));
    case '{': return found(kBraces, braces_length(before, rest));
    case ':': return found(kParameter, marker_length(before, rest));
    default: break;
  }
  if (!absl::EndsWithIgnoreCase(before, kGetArgument)) return std::nullopt;
  return found(kParameter, arguments_length(rest), kGetArgument.size());
}

}  // namespace

std::optional<Span> find_reference(std::string_view text, std::size_t from) {
  for (std::size_t open = text.find("${", from); open != std::string_view::npos; open = text.find("${", open + 1)) {
    if (const std::size_t length = reference_length(text.substr(open)); length > 0) {
      return Span{static_cast<std::uint32_t>(open), static_cast<std::uint32_t>(open + length)};
    }
  }
  return std::nullopt;
}

std::vector<Placeholder> find_placeholder_forms(std::string_view text, Dialect dialect) {
  std::vector<Placeholder> found;
  const bool has_parameters = dialect == Dialect::kSpark;
  for (std::size_t at = 0; at < text.size(); ++at) {
    while (at < text.size() && !kStartsForm[static_cast<unsigned char>(text[at])]) ++at;
    if (at == text.size()) break;
    const char c = text[at];
    if (!has_parameters && (c == ':' || c == '(')) continue;
    if (c == '(' && (at == 0 || absl::ascii_tolower(text[at - 1]) != absl::ascii_tolower(kGetArgument.back())))
      continue;
    const std::optional<Placeholder> placeholder = form_at(text, at);
    if (!placeholder || (!found.empty() && found.back().span.end > placeholder->span.begin)) continue;
    found.push_back(*placeholder);
    at = placeholder->span.end - 1;
  }
  return found;
}

std::string variable_name(std::string_view placeholder) {
  if (absl::ConsumePrefix(&placeholder, "${")) return std::string(absl::StripSuffix(placeholder, "}"));
  if (absl::StartsWithIgnoreCase(placeholder, kGetArgument)) {
    placeholder = placeholder.substr(0, placeholder.find(',')).substr(kGetArgument.size());
  }
  // The words of an expression, joined by dots, make a name that needs no quotes in a shell.
  std::string name;
  bool is_divided = false;
  for (const char c : placeholder) {
    if (is_word_character(c) && is_divided && !name.empty()) name += '.';
    if (is_word_character(c)) name += c;
    is_divided = !is_word_character(c);
  }
  return name;
}

}  // namespace viewshed::sources::script
