#pragma once

#include <string_view>

#include "base/span.h"
#include "base/syntax.h"

namespace viewshed::parser {

/// The syntax of the statement at the start of `range`. It is `syntax`, except that Athena hands its DDL for tables and
/// databases to Hive, where double quotes make a string and a backslash escapes.
Syntax syntax_of_statement(std::string_view text, Span range, const Syntax& syntax);

}  // namespace viewshed::parser
