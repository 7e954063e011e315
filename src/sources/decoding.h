#pragma once

#include <absl/status/statusor.h>

#include <string>

namespace viewshed::sources {

bool is_known_encoding(const std::string& name);

/// `bytes` as UTF-8, without a byte order mark. A mark goes before `encoding`. With neither, the bytes stay as they
/// are.
absl::StatusOr<std::string> decode(std::string bytes, std::string encoding);

}  // namespace viewshed::sources
