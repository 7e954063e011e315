#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sources/reader.h"

namespace viewshed::sources {

/// Whether a file with this extension, met in a folder, goes to the readers.
bool may_be_source(std::string_view extension);

/// Sets `file.json` if the file starts like JSON, and returns the fault if it then is none.
std::optional<Problem> parse_leading_json(InputFile& file);

/// Reads `file` as the first kind that fits it. False if none does. It sets `file.json`. A file that the user named is
/// taken for a script, or for a damaged export, more readily than one that was met `in_folder`.
bool read_any_kind(InputFile& file, bool in_folder, Reading& reading);

/// The kinds, one to a line, for an error message.
std::string list_kinds();

}  // namespace viewshed::sources
