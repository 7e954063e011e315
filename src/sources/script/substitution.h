#pragma once

#include <absl/functional/function_ref.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/source_text.h"
#include "sources/script/placeholders.h"

namespace viewshed::sources::script {

/// A statement with its variables replaced.
struct Substituted {
  /// In a text of its own if anything was changed.
  Place text;
  /// The placeholders that are left, outside comments, in order. Only `span`, `role` and `is_bare` hold.
  std::vector<Placeholder> unset;
  /// The variables that were replaced, with their values.
  std::vector<std::pair<std::string, std::string>> values;
};

/// A variable's value, or null.
using FindValue = absl::FunctionRef<const std::string*(std::string_view name)>;

/// Replaces `${name}`, as Hive and Spark do.
Substituted substitute_references(const Place& statement, const Syntax& syntax, FindValue find);

/// Also replaces the other forms of placeholder, from `find_given`. Those with no value are spelled so that the
/// statement parses: a name is quoted, and a value or a part of a path becomes `${name}`.
Substituted substitute_placeholders(const Place& statement, const Syntax& syntax, FindValue find, FindValue find_given);

}  // namespace viewshed::sources::script
