#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace viewshed::sources {

/// Where `text`, which may be in any language, first holds what looks like a statement that defines, moves or grants
/// something: CREATE TABLE, CREATE VIEW, ALTER … LOCATION, GRANT … TO. Prose with those words does not count.
std::optional<std::size_t> find_definition(std::string_view text);

inline constexpr std::string_view kUnreadPathQuery =
    "this query reads by path, and what is made of it is not known; move it to a .sql file, or [[skip]] the file in "
    "viewshed.toml";

/// Where it first holds the FROM or JOIN of a read by path, such as ``FROM parquet.`…` ``. Code may make a view of it.
std::optional<std::size_t> find_path_query(std::string_view text);

}  // namespace viewshed::sources
