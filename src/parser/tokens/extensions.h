#pragma once

#include <string_view>

#include "base/syntax.h"
#include "parser/tokens/token.h"

namespace viewshed::parser {

/// Gives roles to the words that open a clause of Athena, Impala or a pipeline. Each is also a common name, and is
/// known as a clause only by a later phrase, as WATERMARK is by `DELAY OF`.
void mark_extensions(Tokens& tokens);

/// Takes out the hints that Impala lets stand outside a comment: `[SHUFFLE]` and `STRAIGHT_JOIN`.
void drop_bare_hints(Tokens& tokens, std::string_view text);

}  // namespace viewshed::parser
