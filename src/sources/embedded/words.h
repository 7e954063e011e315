#pragma once

#include <initializer_list>
#include <string_view>

#include "base/words.h"

namespace viewshed::sources::embedded {

/// In any letter case.

/// Whether one of `parts`, which are in lower case, is somewhere in `text`, in any letter case.
bool mentions(std::string_view text, std::initializer_list<std::string_view> parts);

/// The letters, digits and underscores that `text` starts with.
std::string_view leading_name(std::string_view text);

/// Whether `text` starts, after any SQL comments, with a word that starts a statement.
bool starts_like_sql(std::string_view text);

}  // namespace viewshed::sources::embedded
