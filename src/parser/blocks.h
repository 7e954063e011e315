#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/span.h"
#include "base/syntax.h"

/// The `BEGIN … END` blocks of SQL scripting, inside which a `;` does not end the statement.
namespace viewshed::parser {

/// If `range` starts with a block, or with a procedure whose body is one: the offset just past its END and any label
/// after that.
std::optional<std::uint32_t> end_of_block(std::string_view text, Span range, const Syntax& syntax);

/// The statements that `block` may run, without the conditions, loops and handlers around them.
std::vector<Span> statements_in_block(std::string_view text, Span block, const Syntax& syntax);

}  // namespace viewshed::parser
