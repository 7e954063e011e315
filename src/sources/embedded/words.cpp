#include "sources/embedded/words.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <string>

namespace viewshed::sources::embedded {

bool mentions(std::string_view text, std::initializer_list<std::string_view> parts) {
  const std::string lower = absl::AsciiStrToLower(text);
  return std::ranges::any_of(parts, [&lower](std::string_view part) { return absl::StrContains(lower, part); });
}

std::string_view leading_name(std::string_view text) {
  return {text.begin(),
          std::ranges::find_if(text, [](char byte) { return !absl::ascii_isalnum(byte) && byte != '_'; })};
}

bool starts_like_sql(std::string_view text) {
  text = absl::StripLeadingAsciiWhitespace(text);
  while (text.starts_with("--") || text.starts_with("/*")) {
    const std::string_view close = text.starts_with("--") ? "\n" : "*/";
    const std::size_t end = text.find(close, 2);
    if (end == std::string_view::npos) return false;
    text = absl::StripLeadingAsciiWhitespace(text.substr(end + close.size()));
  }
  const std::string_view verb = leading_name(text);
  const std::string_view rest = text.substr(verb.size());
  return !rest.empty() && (absl::ascii_isspace(rest.front()) || rest.starts_with("\u00A0")) &&
         is_one_of(verb, {"create", "alter",  "drop",   "grant",   "revoke",   "deny",     "use",       "set",
                          "add",    "select", "with",   "from",    "insert",   "load",     "merge",     "update",
                          "delete", "msck",   "show",   "analyze", "truncate", "describe", "refresh",   "compute",
                          "import", "export", "source", "replace", "optimize", "vacuum",   "invalidate"});
}

}  // namespace viewshed::sources::embedded
