#pragma once

#include <string>
#include <string_view>

#include "base/syntax.h"
#include "sources/dbt/jinja/render.h"

namespace viewshed::sources::dbt {

/// `head`, then the rendered SQL, as a text under the name of the template's file. Only white space and comments are
/// changed, so that each token stands on the line, and if there is room in the column, that it came from.
Place lay_out(std::string_view head, const jinja::Rendering& rendering, const Place& code, const Syntax& syntax);

/// SQL that dbt compiled from `code`, with the origin of each line as far as the lines that are unchanged show it.
jinja::Rendering trace_compiled(std::string sql, const Place& code);

/// Without comments, line breaks between tokens, or a final `;`.
std::string on_one_line(std::string sql, const Syntax& syntax);

}  // namespace viewshed::sources::dbt
