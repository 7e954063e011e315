#include "api/engine/verdict.h"

#include <algorithm>

#include "analyzer/rule.h"

namespace viewshed::engine {

constexpr std::size_t kMostReasons = 100;

void hold(Decision& decision, Verdict verdict, std::string reason) {
  if (verdict > decision.verdict) return;
  if (verdict < decision.verdict) decision.reasons.clear();
  decision.verdict = verdict;
  if (decision.reasons.size() < kMostReasons && std::ranges::count(decision.reasons, reason) == 0) {
    decision.reasons.push_back(std::move(reason));
  }
}

Decision ask_host_about(std::string_view user, const resolver::BoundText& text, const Lookups& lookups) {
  const resolver::Summary& statement = text.summary;
  Decision decision{.verdict = Verdict::kAllow};
  absl::flat_hash_set<ObjectName> named;
  for (const resolver::Input& input : statement.inputs) {
    if (input.table != nullptr) named.insert(input.table->name);
    if (input.view != nullptr) named.insert(input.view->view->name);
  }
  const auto ask = [&](const ObjectName& name) {
    const bool directly = named.contains(name);
    const auto answer = lookups.ask_host<Verdict>([&](Catalog& host) {
      return Lookup<Verdict>::found(host.may_read(user, {name.database, name.name}, directly));
    });
    if (answer.status == LookupStatus::kFound && answer.value == Verdict::kAllow) return;
    if (answer.status == LookupStatus::kFound && answer.value == Verdict::kDeny) {
      return hold(decision, Verdict::kDeny, absl::StrCat("the catalog does not let ", user, " read ", name.str()));
    }
    hold(decision, Verdict::kUnknown,
         absl::StrCat("the catalog cannot tell whether ", user, " may read ", name.str(),
                      answer.failure.empty() ? "" : ": ", answer.failure));
  };
  const resolver::Lineage reached = resolver::trace_relations(statement);
  std::ranges::for_each(reached.views, ask);
  std::ranges::for_each(reached.reads, ask);
  if (!reached.paths.empty()) hold(decision, Verdict::kUnknown, "the catalog is not asked who may read files by path");
  if (text.parsed.statement != nullptr && !std::holds_alternative<ast::QueryStatement>(text.parsed.statement->node)) {
    hold(decision, Verdict::kUnknown, "the catalog is not asked who may write");
  }
  return decision;
}

void doubt_writes_by_path(const resolver::BoundText& text, const Lookups& lookups, Decision& decision) {
  for (const std::string& uri : text.written_paths) {
    const catalog::ResolvedPath path = lookups.file_systems().resolve(uri, catalog::FileSystems::Globs::kLiteral);
    const auto overlaps = lookups.tables_overlapping(path);
    if (!overlaps || !path.unknown.empty()) {
      hold(decision, Verdict::kUnknown,
           absl::StrCat("cannot tell whose files a write to ", mask_secrets(uri), " touches"));
      continue;
    }
    for (const catalog::TableOverlap& overlap : *overlaps) {
      if (std::ranges::count(text.summary.targets, overlap.table->name) != 0) continue;
      hold(decision, Verdict::kUnknown,
           absl::StrCat("the statement writes by path where the files of ", overlap.table->name.str(), " lie"));
    }
  }
}

void decide(const resolver::Lineage& reached, Decision decision, Analysis& analysis) {
  for (const Finding& finding : analysis.findings) {
    if (finding.rule == analyzer::kUriBypassesTableAcl.info.id || finding.rule == analyzer::kUriBypassesMount.info.id) {
      hold(decision, finding.confidence == Confidence::kLow ? Verdict::kUnknown : Verdict::kDeny, finding.message);
    } else if (finding.rule == analyzer::kViewRunsCode.info.id) {
      hold(decision, Verdict::kUnknown, finding.message);
    }
  }
  for (const resolver::PathRead* path : reached.paths) {
    if (path->tables && path->location.unknown.empty()) continue;
    hold(decision, Verdict::kUnknown, absl::StrCat("cannot tell whose files ", mask_secrets(path->uri), " reads"));
  }
  for (const Error& error : analysis.errors) hold(decision, Verdict::kUnknown, error.message);
  analysis.verdict = decision.verdict;
  analysis.reasons = std::move(decision.reasons);
}

}  // namespace viewshed::engine
