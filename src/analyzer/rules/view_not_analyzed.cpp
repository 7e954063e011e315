#include "analyzer/rule.h"
#include "analyzer/view_problems.h"

namespace viewshed::analyzer {
namespace {
namespace view_not_analyzed {

constexpr RuleInfo kInfo{
    .id = "view-not-analyzed",
    .severity = Severity::kLow,
    .summary = "A view could not be analysed, so it may read more than is reported.",
    .why =
        "The view's SQL does not parse, exceeds a limit, or reads something that cannot be identified from metadata. "
        "Any paths that viewshed can still find in the SQL are checked. If the SQL does not parse, findings about "
        "those paths have low confidence.",
    .remedy = "Check `--dialect` and any `--set` variables, or review the view yourself.",
    .given = "CREATE TABLE sales.orders (id INT, total INT) USING parquet;",
    .bad = "CREATE VIEW mart.large AS SELECT id FROM sales.orders WHERE total >;",
    .good = "CREATE VIEW mart.large AS SELECT id FROM sales.orders WHERE total > 1000;",
};

void check(const ResolvedView& view, Findings& findings) {
  if (view.summary.status != resolver::Summary::Status::kDeclined) return;
  add_problem_finding(findings, kInfo, view, "was not analysed").help =
      "the view may read more than is reported; review its SQL";
}

}  // namespace view_not_analyzed
}  // namespace

constexpr Rule kViewNotAnalyzed{.info = view_not_analyzed::kInfo, .check_view = view_not_analyzed::check};

}  // namespace viewshed::analyzer
