#include "analyzer/verdict.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>

#include "analyzer/rule.h"
#include "resolver/graph_walk.h"

namespace viewshed::analyzer {

void hold(Decision& decision, Verdict verdict, std::string reason) {
  constexpr std::size_t kMostReasons = 100;
  if (verdict > decision.verdict) return;
  if (verdict < decision.verdict) decision.reasons.clear();
  decision.verdict = verdict;
  if (decision.reasons.size() < kMostReasons && std::ranges::count(decision.reasons, reason) == 0) {
    decision.reasons.push_back(std::move(reason));
  }
}

void doubt_writes_by_path(const resolver::BoundText& text, const catalog::Catalog& catalog, Decision& decision) {
  for (const std::string& uri : text.written_paths) {
    const catalog::ResolvedPath path = catalog.file_systems().resolve(uri, catalog::FileSystems::Globs::kLiteral);
    const auto overlaps = catalog.tables_overlapping(path);
    if (!overlaps || !path.unknown.empty()) {
      hold(decision, Verdict::kUnknown,
           absl::StrCat("cannot tell which table's files a write to ", mask_secrets(uri), " touches"));
      continue;
    }
    for (const catalog::TableOverlap& overlap : *overlaps) {
      if (std::ranges::count(text.summary.targets, overlap.table->name) != 0) continue;
      hold(decision, Verdict::kUnknown,
           absl::StrCat("the statement writes by path to the location of ", overlap.table->name.str()));
    }
  }
}

void decide(const resolver::Summary& statement, const resolver::Lineage& reached, Decision decision,
            Analysis& analysis) {
  for (const resolver::Summary* text : resolver::lowest_first(std::array{&statement})) {
    for (const std::string& function : text->unknown_functions) {
      hold(decision, Verdict::kUnknown,
           absl::StrCat("nothing defines the function ", function, ", which may read anything"));
    }
  }
  for (const Finding& finding : analysis.findings) {
    if (finding.rule == kUriBypassesTableAcl.info.id || finding.rule == kUriBypassesMount.info.id) {
      hold(decision, finding.confidence == Confidence::kLow ? Verdict::kUnknown : Verdict::kDeny, finding.message);
    } else if (finding.rule == kViewRunsCode.info.id) {
      hold(decision, Verdict::kUnknown, finding.message);
    }
  }
  for (const resolver::PathRead* path : reached.paths) {
    if (path->tables && path->location.unknown.empty()) continue;
    hold(decision, Verdict::kUnknown, absl::StrCat("cannot tell which table's files are at ", mask_secrets(path->uri)));
  }
  for (const Error& error : analysis.errors) hold(decision, Verdict::kUnknown, error.message);
  analysis.verdict = decision.verdict;
  analysis.reasons = std::move(decision.reasons);
  std::ranges::move(decision.warnings, std::back_inserter(analysis.reasons));
}

}  // namespace viewshed::analyzer
