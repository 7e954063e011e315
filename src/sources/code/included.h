#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sources/reader.h"

namespace viewshed::sources::code {

/// The notebook that `%run arguments` names in the file `caller`. Nothing if it is not among the sources of `run`.
std::optional<InputFile> open_included(const InputFile& run, std::string_view caller, std::string_view arguments);

}  // namespace viewshed::sources::code
