#pragma once

#include "analyzer/findings.h"

namespace viewshed::analyzer {

/// The problem that accounts for the status of a broken or declined view. Null if it lists none.
const Problem* main_problem(const ResolvedView& resolved);

/// A finding that quotes the view's main problem and points at it.
Draft& add_problem_finding(Findings& findings, const RuleInfo& rule, const ResolvedView& view,
                           std::string_view predicate);

}  // namespace viewshed::analyzer
