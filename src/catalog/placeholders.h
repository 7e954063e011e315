#pragma once

#include <string_view>

namespace viewshed::catalog {

/// Whether the path seems to hold a variable that was never filled in: `${x}`, `$x`, `{x}`, `{{ x }}`, `<x>` or `%s`.
bool has_placeholder(std::string_view path);

}  // namespace viewshed::catalog
