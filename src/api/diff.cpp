#include "api/diff.h"

#include <algorithm>

#include "review/changes.h"

namespace viewshed::api {
namespace {

Graph graph_of_views(const Warehouse& warehouse) {
  const std::vector<ViewName> views = warehouse.views();
  return warehouse.graph(std::vector<Subject>(views.begin(), views.end()));
}

bool may_have_breaks(const Coverage& coverage) {
  return !coverage.broken.empty() || !coverage.missing.empty() || !coverage.accepted.empty();
}

}  // namespace

Diff diff_of_audits(const Warehouse& old, const Warehouse& now, const Policy& policy) {
  Audit before = old.audit();
  Audit after = now.audit();
  Diff changes;
  if (may_have_breaks(after.coverage)) {
    const Graph earlier = graph_of_views(old);
    const auto name = [](const Diff::Break& view) { return std::tie(view.estate, view.object); };
    std::ranges::set_difference(review::broken_views(after, graph_of_views(now), earlier),
                                review::broken_views(before, earlier), std::back_inserter(changes.breaks), {}, name,
                                name);
  }
  review::compare_findings(std::move(before), std::move(after), policy, rules(), changes);
  return changes;
}

}  // namespace viewshed::api
