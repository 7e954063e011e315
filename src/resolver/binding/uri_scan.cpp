#include "resolver/binding/uri_scan.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>

namespace viewshed::resolver {
namespace {

bool is_scheme_character(char c) { return absl::ascii_isalnum(static_cast<unsigned char>(c)); }
bool is_quote(char c) { return c == '`' || c == '\'' || c == '"'; }

bool starts_with_storage_scheme(std::string_view text) {
  const auto length = static_cast<std::size_t>(std::ranges::find_if_not(text, is_scheme_character) - text.begin());
  const std::string_view scheme = text.substr(0, length);
  return length > 1 && text.substr(length).starts_with(":/") && !absl::StartsWithIgnoreCase(scheme, "http");
}

/// `'/'` is more often a separator, and `a/b` a division.
bool starts_with_absolute_path(std::string_view text) {
  return text.size() > 1 && text[0] == '/' && (is_scheme_character(text[1]) || text[1] == '{' || text[1] == '$');
}

/// Whether `text` ends in an operator that takes a pattern, and then its opening quote.
bool precedes_pattern(std::string_view text) {
  text = absl::StripTrailingAsciiWhitespace(text.substr(0, text.size() - 1));
  const auto start = std::find_if_not(text.rbegin(), text.rend(), is_scheme_character).base();
  const std::string word = absl::AsciiStrToLower(std::string_view(start, text.end()));
  return word == "like" || word == "ilike" || word == "rlike" || word == "regexp";
}

}  // namespace

std::vector<ScannedUri> scan_for_uris(const Place& text) {
  std::vector<ScannedUri> found;
  const std::string_view all = text.text();
  for (std::size_t i = 0; i < all.size(); ++i) {
    const char before = i == 0 ? ' ' : all[i - 1];
    if (is_scheme_character(before)) continue;
    const std::string_view rest = all.substr(i);
    if (!starts_with_storage_scheme(rest) && !(is_quote(before) && starts_with_absolute_path(rest))) continue;
    std::string_view uri = rest.substr(0, rest.find_first_of("`'\"\r\n"));
    const bool is_closed = is_quote(before) && rest.substr(uri.size()).starts_with(before);
    if (!is_closed) uri = uri.substr(0, uri.find_first_of(" \t;)"));
    const auto begin = static_cast<std::uint32_t>(text.span.begin + i);
    const bool is_pattern = is_quote(before) && before != '`' && precedes_pattern(all.substr(0, i));
    if (!is_pattern) found.push_back({std::string(uri), {begin, begin + static_cast<std::uint32_t>(uri.size())}});
    i += uri.size();
  }
  return found;
}

}  // namespace viewshed::resolver
