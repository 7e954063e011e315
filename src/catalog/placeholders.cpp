#include "catalog/placeholders.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <array>

#include "base/secrets.h"
#include "catalog/location.h"

namespace viewshed::catalog {
namespace {

/// Azure's own containers, and the marker of a directory on S3.
constexpr auto kNamesWithDollar = std::to_array<std::string_view>({"$web@", "$root@", "$logs@", "$folder$"});

bool starts_variable_name(std::string_view text) {
  return !text.empty() && (absl::ascii_isalpha(text.front()) || text.front() == '_');
}

/// Whether `closer` is the first of `stops` in `text`.
bool reaches(std::string_view text, std::string_view stops, std::string_view closer) {
  const std::size_t end = text.find_first_of(stops);
  return end != std::string_view::npos && text.substr(end).starts_with(closer);
}

/// Braces with a comma, a wildcard or a number are a glob's. `{}` and `{0}` are Python's.
bool follows_variable_brace(std::string_view rest) {
  if (rest.starts_with('{')) return reaches(rest.substr(1), "{},", "}}");
  if (rest.starts_with('}') || (rest.size() > 1 && rest[1] == '}' && absl::ascii_isdigit(rest.front()))) return true;
  return starts_variable_name(rest) && reaches(rest, "{},*?\\/", "}");
}

bool follows_variable_dollar(std::string_view path, std::size_t at) {
  const std::string_view text = path.substr(at);
  if (text.starts_with("${") || text.starts_with("$(")) return true;
  const auto is_it = [text](std::string_view name) { return text.starts_with(name); };
  const bool is_working_directory =
      is_it(kWorkingDirectory) && (text == kWorkingDirectory || text[kWorkingDirectory.size()] == '/');
  return (at == 0 || absl::StrContains("/-_=.@", path[at - 1])) && starts_variable_name(text.substr(1)) &&
         !is_working_directory && std::ranges::none_of(kNamesWithDollar, is_it);
}

}  // namespace

bool has_placeholder(std::string_view path) {
  constexpr std::string_view kMarks = "${<%";
  for (std::size_t at = path.find_first_of(kMarks); at != std::string_view::npos;
       at = path.find_first_of(kMarks, at + 1)) {
    const std::string_view rest = path.substr(at + 1);
    const char mark = path[at];
    if ((mark == '$' && follows_variable_dollar(path, at)) || (mark == '{' && follows_variable_brace(rest)) ||
        (mark == '%' && (rest.starts_with('s') || rest.starts_with('('))) ||
        (mark == '<' && starts_variable_name(rest) && reaches(rest, "<>", ">") &&
         !path.substr(at).starts_with(kSecretMask))) {
      return true;
    }
  }
  return false;
}

}  // namespace viewshed::catalog
