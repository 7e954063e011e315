#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace viewshed::sources {

/// Where `text`, which may be in any language, first holds what looks like a statement that defines, moves or grants
/// something: CREATE TABLE, CREATE VIEW, ALTER … LOCATION, GRANT … TO. Prose with those words does not count.
std::optional<std::size_t> find_definition(std::string_view text);

}  // namespace viewshed::sources
