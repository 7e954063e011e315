#include "api/engine/policies.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "analyzer/excerpts.h"
#include "analyzer/verdict.h"
#include "api/printing.h"
#include "base/sorting.h"

namespace viewshed::engine {

void enforce(analyzer::access::Enforcement enforcement, const EngineOptions& options, KnownSecrets& known,
             Analysis& analysis) {
  analysis.obligations = std::move(enforcement.obligations);
  for (const ObjectName& table : enforcement.reads) analysis.reads.push_back(table.str());
  sort_unique(analysis.reads);

  std::vector<Problem> problems;
  problems.reserve(enforcement.obstacles.size());
  for (std::string& obstacle : enforcement.obstacles)
    problems.push_back({ProblemCode::kUnsupported, std::move(obstacle)});
  // A host that expands views itself runs the expressions as they are listed.
  for (Obligation& obligation : analysis.obligations) {
    if (known.find(obligation.expression).empty()) continue;
    obligation.expression.clear();
    problems.push_back({ProblemCode::kUnsupported, absl::StrCat("the policy ", obligation.policy,
                                                                " holds a secret, so its text is not handed out")});
  }
  if (const auto& overlay = enforcement.overlay; problems.empty() && options.style && overlay != nullptr) {
    api::Printed printed = api::print(overlay->graph(), overlay->statement(), *options.style, options.to);
    analysis.sql = std::move(printed.sql);
    analysis.plan = std::move(printed.plan);
    problems = std::move(printed.problems);
  }

  Decision decision{.verdict = analysis.verdict, .reasons = std::move(analysis.reasons)};
  for (Error& error : analyzer::Excerpts(known).errors_of(problems)) {
    analyzer::hold(decision, Verdict::kUnknown, error.message);
    analysis.errors.push_back(std::move(error));
  }
  analysis.verdict = decision.verdict;
  analysis.reasons = std::move(decision.reasons);
}

}  // namespace viewshed::engine
