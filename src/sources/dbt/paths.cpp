#include "sources/dbt/paths.h"

#include <absl/strings/match.h>

#include <utility>

#include "parser/parser.h"
#include "resolver/binding/uri_scan.h"
#include "sources/dbt/jinja/datum.h"

namespace viewshed::sources::dbt {

std::vector<catalog::PathUse> paths_in(const Place& text) {
  std::vector<catalog::PathUse> paths;
  for (resolver::ScannedUri& found : resolver::scan_for_uris(text)) {
    const std::string_view before = text.at({text.span.begin, found.span.begin}).text();
    if (!before.ends_with('`') && !before.ends_with("('") && !before.ends_with("(\"")) continue;
    paths.push_back({.uri = std::move(found.uri), .place = text.at(found.span)});
  }
  return paths;
}

bool may_read_by_path(const Place& text) {
  const auto holds = [&text](std::string_view form) { return absl::StrContainsIgnoreCase(text.text(), form); };
  return holds(".`{") || holds("read_files") || !resolver::scan_for_uris(text).empty();
}

std::string unset_in_path(const Place& sql, const Syntax& syntax) {
  if (!absl::StrContains(sql.text(), "${")) return {};
  const std::vector<parser::Lexeme> lexemes = parser::lex(sql, syntax);
  for (std::size_t i = 2; i < lexemes.size(); ++i) {
    const std::string_view before = sql.at(lexemes[i - 1].span).text();
    const bool is_path = (lexemes[i].kind == parser::Lexeme::Kind::kQuotedName && before == ".") ||
                         absl::EqualsIgnoreCase(sql.at(lexemes[i - 2].span).text(), "read_files");
    const jinja::Datum value = jinja::Datum::string(lexemes[i].value);
    if (is_path && !value.unset_name().empty()) return std::string(value.unset_name());
  }
  return {};
}

}  // namespace viewshed::sources::dbt
