#include "catalog/aliases.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include <algorithm>

namespace viewshed::catalog {

std::vector<std::string> aliases_in(const Properties& settings) {
  std::string_view listed;
  for (const Property& setting : settings) {
    if (setting.key == kAliasesSetting) listed = setting.value;
  }
  return absl::StrSplit(absl::AsciiStrToLower(listed), absl::ByAnyChar(", \t\r\n"), absl::SkipEmpty());
}

bool is_metastore(std::string_view catalog, Dialect dialect, std::span<const std::string> aliases) {
  return names_metastore(catalog, dialect) || std::ranges::any_of(aliases, [catalog](std::string_view alias) {
           return absl::EqualsIgnoreCase(alias, catalog);
         });
}

}  // namespace viewshed::catalog
