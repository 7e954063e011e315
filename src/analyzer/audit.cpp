#include "analyzer/audit.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <vector>

#include "analyzer/coverage.h"
#include "analyzer/exposure/ranking.h"
#include "analyzer/rule.h"
#include "base/parallel.h"
#include "base/wording.h"

namespace viewshed::analyzer {

void resolve_all(const catalog::Estate& estate, resolver::ViewGraph& graph, const access::SharedAccess& access,
                 std::vector<ResolvedView>& resolved) {
  std::vector<const catalog::Function*> functions;
  for (const auto& [name, function] : estate.facts().functions) {
    if (function.definition) functions.push_back(&function);
  }
  std::ranges::sort(functions, {}, &catalog::Function::name);

  std::vector<const catalog::View*> bodies(estate.views().begin(), estate.views().end());
  for (const catalog::Function* function : functions) bodies.push_back(&*function->definition);
  graph.add(bodies);

  const ViewGaps gaps(estate);
  const auto add = [&](const resolver::Summary& summary, const catalog::Function* function) {
    resolved.push_back({summary, graph, access, function, gaps.of(summary)});
  };
  for (const catalog::View* view : estate.views()) add(graph.summary(*view), nullptr);
  for (const catalog::Function* function : functions) add(graph.summary(*function->definition), function);
}

namespace {

/// Applies every rule to each of `count` objects, in parallel, and keeps the findings in the objects' order.
void check_each(std::size_t count, unsigned threads, Findings& findings,
                absl::FunctionRef<void(const Rule&, std::size_t, Findings&)> check) {
  std::vector<Findings> slots(count);
  parallel_for(count, threads, [&](std::size_t index) {
    for (const Rule* rule : all_rules()) check(*rule, index, slots[index]);
  });
  for (Findings& slot : slots) findings.append(std::move(slot));
}

}  // namespace

Auditor::Auditor(const catalog::Warehouse& warehouse, std::span<const std::unique_ptr<resolver::ViewGraph>> graphs,
                 const Brief& brief)
    : graphs_(graphs), brief_(brief), exposure_(warehouse, graphs, brief), facts_{warehouse, {}, &exposure_} {}

void Auditor::add_coverage(Audit& audit) {
  Coverage& coverage = audit.coverage;
  std::ranges::move(exposure_.access().gaps(), std::back_inserter(coverage.notes));
  std::ranges::move(exposure_.readers().notes_on_copies(), std::back_inserter(coverage.notes));
  std::ranges::copy(exposure_.labels().warnings(), std::back_inserter(coverage.warnings));
  std::ranges::copy(brief_.log_errors, std::back_inserter(coverage.warnings));
  if (const std::size_t unclear = brief_.log ? exposure_.log()->unclear() + brief_.log_errors.size() : 0; unclear > 0)
    coverage.notes.push_back(absl::StrCat(
        count_of(unclear, "line"),
        " of the query log: the JSON or its SQL does not parse, so it is left out of the usage counts. Check "
        "--dialect; `viewshed parse --queries FILE` shows each error (docs/sensitive.md#a-query-log)"));
  for (const Judgement& judgement : exposure_.judgements()) {
    const Assertion& assertion = *judgement.assertion;
    audit.assertions.push_back({assertion.name, judgement.status()});
    if (judgement.status() != AssertionResult::Status::kUndecided) continue;
    constexpr std::size_t kDoubtsTold = 3;
    std::vector<std::string> doubts(judgement.doubts.begin(), judgement.doubts.end());
    const std::size_t more = doubts.size() - std::min(doubts.size(), kDoubtsTold);
    doubts.resize(doubts.size() - more);
    if (more > 0) doubts.push_back(count_of(more, "more doubt"));
    coverage.undecided.push_back(
        {.object = assertion.name, .reason = absl::StrJoin(doubts, ". Also: "), .position = assertion.position});
  }
}

Audit Auditor::run(unsigned threads, const std::function<void(const Draft&)>& observe) {
  const catalog::Warehouse& warehouse = facts_.warehouse;
  std::vector<ResolvedView> views;
  for (std::size_t i = 0; i < graphs_.size(); ++i) {
    const catalog::Estate& estate = *warehouse.estates()[i];
    resolve_all(estate, *graphs_[i], facts_.access.try_emplace(&estate, &estate, brief_.models).first->second, views);
  }

  Findings findings;
  check_each(views.size(), threads, findings, [&](const Rule& rule, std::size_t index, Findings& slot) {
    if (rule.check_view != nullptr) rule.check_view(views[index], slot);
  });
  for (const auto& estate : warehouse.estates()) {
    check_each(estate->tables().size(), threads, findings, [&](const Rule& rule, std::size_t index, Findings& slot) {
      if (rule.check_table != nullptr) rule.check_table(*estate->tables()[index], *estate, slot);
    });
  }
  for (const Rule* rule : all_rules()) {
    if (rule->check_warehouse != nullptr) rule->check_warehouse(facts_, findings);
  }

  Excerpts excerpts(warehouse.secrets());
  const auto add_exposure = [&](Draft& draft) {
    if (draft.path != nullptr) exposure_.add_to_path_finding(draft);
    rank(draft, exposure_);
    if (observe) observe(draft);
  };
  Audit audit{std::move(findings).finish(views, excerpts, add_exposure), coverage_of(warehouse, views, excerpts)};
  add_coverage(audit);
  return audit;
}

}  // namespace viewshed::analyzer
