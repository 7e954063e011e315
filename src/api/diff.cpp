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

std::set<std::tuple<std::string_view, catalog::Securable::Kind, bool, std::string_view>> kinds_of_usage_granted(
    const catalog::Warehouse& warehouse) {
  decltype(kinds_of_usage_granted(warehouse)) kinds;
  for (const auto& estate : warehouse.estates()) {
    for (const auto& [on, principal, privilege, denied, grant_option, grantor, place] : estate->facts().grants) {
      if (!denied && on.kind != catalog::Securable::Kind::kTable && (privilege == "ALL" || privilege.starts_with("US")))
        kinds.emplace(estate->estate_name(), on.kind, on.object.catalog().empty(), privilege);
    }
  }
  return kinds;
}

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
