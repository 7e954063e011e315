#pragma once

#include <absl/functional/function_ref.h>

#include <optional>
#include <string_view>

#include "sources/code/term.h"

/// The ways in which Python, Scala and R build strings.
namespace viewshed::sources::code {

/// The value of a string token of `cell`. `evaluate` is given the code of each interpolated expression.
Text read_literal(std::string_view token, const Cell& cell, absl::FunctionRef<Text(std::string_view)> evaluate);

/// `pattern % values`, and Scala's and R's formatting. `values` is a list, a map or one value.
Term format_with_percent(const Text& pattern, const Term& values, const UserValues& user);

/// Python's `pattern.format(…)`, where the call gives the values.
Term format_with_braces(const Text& pattern, const Call& call, const UserValues& user);

/// `$name` and `${name}`, as Python's `Template` fills them.
Term format_with_dollars(const Text& pattern, const Call& call, const UserValues& user);

/// `a + b`.
Term add_terms(const Term& a, const Term& b, const UserValues& user);

/// `value` as a part of another string.
Text inserted(const Text& value);

/// The result of a function or method of strings, lists or maps. Nothing if the call is of none that is known.
std::optional<Term> call_builtin(const Call& call, Language language, const UserValues& user);

}  // namespace viewshed::sources::code
