#include "analyzer/rule.h"
#include "analyzer/view_problems.h"

namespace viewshed::analyzer {
namespace {
namespace view_broken {

constexpr RuleInfo kInfo{
    .id = "view-broken",
    .severity = Severity::kLow,
    .summary = "A view names a missing table or column, or is part of a cycle.",
    .why =
        "Either the view cannot run, or something that it reads is missing from the sources. Anyone who creates the "
        "missing table controls what the view shows. The view's reads by path are still checked. Views that depend on "
        "it are listed in its finding, and are not reported separately.",
    .remedy = "Add the source that defines what is missing, or repair or drop the view.",
    .given = "CREATE TABLE sales.promotions (code STRING) USING parquet;",
    .bad = "CREATE VIEW mart.codes AS SELECT code FROM sales.promos;",
    .good = "CREATE VIEW mart.codes AS SELECT code FROM sales.promotions;",
};

void check(const ResolvedView& view, Findings& findings) {
  if (!view.gap.is_broken) return;
  add_problem_finding(findings, kInfo, view, "is broken").help = "repair or drop it, or add the source that is missing";
}

}  // namespace view_broken
}  // namespace

constexpr Rule kViewBroken{.info = view_broken::kInfo, .check_view = view_broken::check};

}  // namespace viewshed::analyzer
