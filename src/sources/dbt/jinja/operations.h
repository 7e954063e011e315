#pragma once

#include <optional>
#include <string_view>

#include "sources/dbt/jinja/datum.h"

/// What Jinja and Python do with constants. Each gives nothing where the result would not be certain.
namespace viewshed::sources::jinja {

/// Any but `and`, `or` and `not`.
std::optional<Datum> apply_operator(std::string_view symbol, const Datum& left, const Datum& right);
/// A filter, or a method of a string or dict.
std::optional<Datum> apply_filter(std::string_view name, const Datum& value, const Arguments& arguments);
std::optional<Datum> apply_test(std::string_view name, const Datum& value);
std::optional<Datum> item_of(const Datum& object, const Datum& key);
std::optional<Datum> slice_of(const Datum& object, const Datum& from, const Datum& to);
std::optional<Datum> range_of(const Arguments& arguments);

}  // namespace viewshed::sources::jinja
