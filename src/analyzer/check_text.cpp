#include "analyzer/check_text.h"

#include "analyzer/rule.h"

namespace viewshed::analyzer {

std::vector<Finding> check_text(const ResolvedView& text) {
  Findings findings;
  for (const Rule* rule : all_rules()) {
    // A query is not metadata, and its faults are errors.
    const bool is_about_reads = rule == &kUriBypassesTableAcl || rule == &kUriBypassesMount ||
                                rule == &kUriUnregistered || rule == &kViewRunsCode;
    if (rule->check_view != nullptr && (is_about_reads || !text.is_query())) rule->check_view(text, findings);
  }
  findings.leave_out_readers();
  Excerpts excerpts(text.graph.catalog().secrets());
  return std::move(findings).finish({}, excerpts);
}

}  // namespace viewshed::analyzer
