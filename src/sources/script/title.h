#pragma once

#include "base/source_text.h"
#include "base/syntax.h"

namespace viewshed::sources::script {

/// The script without the lines of prose above its first statement. A line that may be broken SQL stays.
Place without_title(const Place& script, const Syntax& syntax);

}  // namespace viewshed::sources::script
