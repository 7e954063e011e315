#pragma once

#include <optional>

#include "analyzer/access/ranger/policy_engine.h"

namespace viewshed::analyzer::access::ranger {

bool is_known_to_hide(const Policy::Item& mask, const Repository& repository);

/// What the Hive plugin puts in the place of the object's `column` for the reader; or, with none, the row filter.
std::optional<Treatment> treatment_of(const PolicyEngine& engine, const Object& object, const Resource& resource,
                                      const std::string& column, PrincipalId reader);

}  // namespace viewshed::analyzer::access::ranger
