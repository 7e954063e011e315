#include "analyzer/view_problems.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "base/wording.h"

namespace viewshed::analyzer {
namespace {

using Status = resolver::Summary::Status;

bool engine_would_refuse(ProblemCode code) { return code >= ProblemCode::kUnknownTable && code <= ProblemCode::kCycle; }

}  // namespace

const Problem* main_problem(const ResolvedView& resolved) {
  const resolver::Summary& view = resolved.summary;
  absl::flat_hash_set<std::uint32_t> in_missing_databases;
  for (const resolver::Input* input : resolved.gap.missing) in_missing_databases.insert(input->span.begin);
  const auto accounts_for_status = [&](const Problem& problem) {
    if (problem.code == ProblemCode::kUnknownTable && in_missing_databases.contains(problem.place.span.begin))
      return false;
    return problem.code != ProblemCode::kBrokenDependency &&
           engine_would_refuse(problem.code) == (view.status == Status::kBroken);
  };
  const auto found = std::ranges::find_if(view.problems, accounts_for_status);
  if (found != view.problems.end()) return &*found;
  return view.problems.empty() ? nullptr : &view.problems.front();
}

Draft& add_problem_finding(Findings& findings, const RuleInfo& rule, const ResolvedView& view,
                           std::string_view predicate) {
  const resolver::Summary& summary = view.summary;
  Draft& draft = findings.add(rule, view, predicate);
  draft.problem = main_problem(view);
  const bool has_place = draft.problem != nullptr && draft.problem->place.source;
  draft.marks.push_back({has_place ? draft.problem->place : summary.view->place});
  if (summary.problems.size() > 1) {
    draft.notes.push_back(absl::StrCat("it has ", count_of(summary.problems.size() - 1, "more problem"),
                                       "; 'viewshed lineage' lists them"));
  }
  return draft;
}

}  // namespace viewshed::analyzer
