#include "base/wording.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include <algorithm>

namespace viewshed {
namespace {

constexpr std::string_view kHasNoValue = " has no value; give it with --set ";
constexpr std::string_view kValue = "=VALUE";

}  // namespace

std::string count_of(std::size_t count, std::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

std::string list_of(std::span<const std::string> names, std::size_t total, std::size_t shown) {
  names = names.first(std::min(names.size(), shown));
  if (names.size() < total) return absl::StrCat(absl::StrJoin(names, ", "), " and ", total - names.size(), " more");
  if (names.size() < 2) return absl::StrJoin(names, "");
  return absl::StrCat(absl::StrJoin(names.first(names.size() - 1), ", "), " and ", names.back());
}

std::string describe_unset(std::string_view variable) {
  return absl::StrCat("${", variable, "}", kHasNoValue, variable, kValue);
}

std::string_view unset_variable_of(std::string_view reason) {
  const std::size_t advice = reason.find(kHasNoValue);
  if (advice == std::string_view::npos || !absl::ConsumeSuffix(&reason, kValue)) return {};
  return reason.substr(advice + kHasNoValue.size());
}

}  // namespace viewshed
