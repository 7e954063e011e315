#include "sources/definitions.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <string>

namespace viewshed::sources {

std::optional<std::size_t> find_definition(std::string_view text) {
  const std::string lower = absl::AsciiStrToLower(text);
  std::size_t first = std::string::npos;
  for (const char* words : {"create table", "create view", "create or replace", "create external", "grant select"}) {
    first = std::min(first, lower.find(words));
  }
  return first == std::string::npos ? std::nullopt : std::optional(first);
}

}  // namespace viewshed::sources
