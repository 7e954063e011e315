#include <absl/strings/str_cat.h>

#include "analyzer/rule.h"

namespace viewshed::analyzer {
namespace {
namespace view_runs_code {

constexpr RuleInfo kInfo{
    .id = "view-runs-code",
    .severity = Severity::kMedium,
    .summary = "A view calls `TRANSFORM`, `reflect` or a function from a jar.",
    .why =
        "Such code runs with the engine's own credentials, and can read any file that the engine can. Metadata does "
        "not show what the code reads, so the audit may miss some of the view's reads.",
    .remedy = "Use built-in functions, or review the code and keep it where only administrators can change it.",
    .given = "CREATE TABLE ops.events (line STRING) USING parquet;",
    .bad = "CREATE VIEW ops.clean AS SELECT TRANSFORM (line) USING 'clean.py' AS (line) FROM ops.events;",
    .good = "CREATE VIEW ops.clean AS SELECT trim(line) AS line FROM ops.events;",
};

void check(const ResolvedView& view, Findings& findings) {
  for (const resolver::CodeCall& call : view.summary.code) {
    Draft& draft =
        findings.add(kInfo, view, absl::StrCat("calls ", call.name, ", and viewshed cannot see what that code reads"));
    // Only within a string is `--password` a flag, and not a comment.
    const std::string implementation = mask_secrets("'" + call.implementation).substr(1);
    draft.identity = absl::StrCat(call.name, " ", implementation);
    draft.marks.push_back(
        {view.summary.text.at(call.span), "runs " + (implementation.empty() ? "code" : implementation)});
    draft.help = "use built-in functions, or review the code";
  }
}

}  // namespace view_runs_code
}  // namespace

constexpr Rule kViewRunsCode{.info = view_runs_code::kInfo, .check_view = view_runs_code::check};

}  // namespace viewshed::analyzer
