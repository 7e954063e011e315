#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace viewshed {

/// `1 view`, `2 views`.
std::string count_of(std::size_t count, std::string_view noun);

/// `a`, `a and b`, `a, b, c and 9 more`: at most `shown` of `names`, which are the first of `total`.
std::string list_of(std::span<const std::string> names, std::size_t total, std::size_t shown = 3);

/// Says that the variable has no value, and how to give it one.
std::string describe_unset(std::string_view variable);

/// The variable of a reason that `describe_unset` ends. Empty for any other.
std::string_view unset_variable_of(std::string_view reason);

inline constexpr std::string_view kCompileAdvice = "run `dbt compile` and give its target/manifest.json";

}  // namespace viewshed
