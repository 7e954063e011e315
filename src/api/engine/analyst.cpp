#include "api/engine/analyst.h"

#include <algorithm>

#include "analyzer/check_text.h"
#include "analyzer/excerpts.h"
#include "analyzer/verdict.h"
#include "api/lineages.h"
#include "api/printing.h"
#include "base/known_secrets.h"
#include "resolver/expansion/rewrite.h"
#include "resolver/graph_walk.h"

namespace viewshed::engine {
namespace {

using resolver::Input;
using resolver::Summary;

std::string view_key(const catalog::View& view) {
  std::string key = key_prefix(KeyKind::kView);
  append_key_address(key, &view);
  return key;
}

std::size_t bytes_of(const Summary& summary) {
  constexpr std::size_t kPerPart = 256;
  return sizeof summary + kPerPart * (summary.inputs.size() + summary.columns.size());
}

bool reads_paths_or_runs_code(const Summary& summary) {
  return !summary.code.empty() ||
         std::ranges::any_of(summary.inputs, [](const Input& input) { return input.path != nullptr; });
}

void describe(const Summary& root, const resolver::Lineage& reached, Analysis& analysis) {
  analysis.columns.reserve(root.columns.size());
  for (const resolver::OutputColumn& column : root.columns)
    analysis.columns.push_back({column.name, column.type.str()});
  if (!root.unknown_columns.empty() && !root.schema_is_borrowed) analysis.columns.push_back({"*", "unknown"});
  analysis.reads = api::sorted_names(reached.reads);
  analysis.views = api::sorted_names(reached.views);
  analysis.paths = api::paths_of(reached);
  analysis.writes = api::sorted_names(root.targets);
  analysis.writes.erase(std::ranges::unique(analysis.writes).begin(), analysis.writes.end());
}

}  // namespace

/// A view with no problem in it or beneath it.
struct Analyst::ViewEntry : Entry {
  using Entry::Entry;
  Summary summary;
  std::vector<Finding> findings;
  std::vector<const ViewEntry*> unclean_inputs;

  [[nodiscard]] bool is_clean() const { return findings.empty() && unclean_inputs.empty(); }
};

/// What all statements that name the same views, in the same order, have in common.
struct Analyst::ExpansionEntry : Entry {
  using Entry::Entry;
  /// Nothing if each statement has to be expanded whole.
  std::optional<resolver::ExpandedViews> views;
};

Analyst::Analyst(Backend& backend, DeepStack& stack, bool shares_cache)
    : backend_(backend),
      lookups_(backend, stack, shares_cache),
      graph_(lookups_, [this](const catalog::View& view) { return summary_of(view); }) {}

const Analyst::ViewEntry* Analyst::resolved(const catalog::View& view) const {
  // Another thread may cache a view that this call has already found broken, after a failed look-up.
  return broken_.contains(&view) ? nullptr : static_cast<const ViewEntry*>(lookups_.find(view_key(view)));
}

const Summary* Analyst::summary_of(const catalog::View& view) const {
  const ViewEntry* entry = resolved(view);
  return entry != nullptr ? &entry->summary : nullptr;
}

void Analyst::resolve_beneath(const resolver::BoundText& root) {
  struct Pending {
    std::shared_ptr<ViewEntry> entry;
    resolver::BoundText text;
    std::size_t next_input = 0;
  };
  std::vector<std::unique_ptr<Pending>> path;
  const auto visit = [&](const catalog::View* view) {
    // A view counts as broken until it is finished, which is just what a cycle through it needs.
    if (view == nullptr || resolved(*view) != nullptr || !broken_.insert(view).second) return;
    Pending& pending = *path.emplace_back(std::make_unique<Pending>(std::make_shared<ViewEntry>(view_key(*view))));
    lookups_.record(*pending.entry, [&] {
      pending.text = resolver::bind(*view, lookups_);
      if (pending.text.summary.function == nullptr) std::ignore = lookups_.find_relation(view->name);
    });
  };
  for (const catalog::View* view : root.input_views) {
    for (visit(view); !path.empty();) {
      Pending& top = *path.back();
      if (top.next_input < top.text.input_views.size()) {
        visit(top.text.input_views[top.next_input++]);
      } else {
        finish_view(top.entry, top.text);
        path.pop_back();
      }
    }
  }
  for (const catalog::View* view : root.input_views) {
    if (broken_.contains(view)) graph_.resolve(*view);
  }
}

void Analyst::finish_view(const std::shared_ptr<ViewEntry>& entry, resolver::BoundText& text) {
  if (std::ranges::any_of(text.input_views, [&](const catalog::View* input) { return broken_.contains(input); }))
    return;
  lookups_.record(*entry, [&] {
    graph_.finish(text);
    if (!text.summary.complete) return;
    entry->summary = std::move(text.summary);
    entry->findings = findings_in(entry->summary);
  });
  if (entry->summary.view == nullptr) return;
  entry->bytes += bytes_of(entry->summary);
  for (const catalog::View* input : text.input_views) {
    if (input != nullptr && !resolved(*input)->is_clean()) entry->unclean_inputs.push_back(resolved(*input));
  }
  for (Input& input : entry->summary.inputs) {
    if (!input.path || !input.path->tables || backend_.host == nullptr) continue;
    // That catalog ends with this call.
    for (catalog::TableOverlap& overlap : *input.path->tables) overlap.catalog = nullptr;
  }
  broken_.erase(entry->summary.view);
  lookups_.add(entry, [] { return true; });
}

std::vector<Finding> Analyst::findings_in(const Summary& summary) const {
  if (summary.view == nullptr && !reads_paths_or_runs_code(summary)) return {};
  // Rules tell an estate's own tables from those of others by the address of its catalog.
  const catalog::Catalog& catalog = backend_.estate != nullptr ? *backend_.estate : graph_.catalog();
  const resolver::ViewGraph graph(catalog, [this](const catalog::View& view) { return &graph_.summary(view); });
  return analyzer::check_text({summary, graph, backend_.access, summary.function});
}

std::vector<Finding> Analyst::findings_beneath(const Summary& root) const {
  std::vector<Finding> findings;
  std::vector<const Summary*> uncached = {&root};
  std::vector<const ViewEntry*> cached;
  absl::flat_hash_set<const Summary*> seen;
  for (std::size_t i = 0; i < uncached.size(); ++i) {
    std::ranges::move(findings_in(*uncached[i]), std::back_inserter(findings));
    for (const Input& input : uncached[i]->inputs) {
      if (input.view == nullptr) continue;
      const ViewEntry* entry = resolved(*input.view->view);
      if ((entry != nullptr && entry->is_clean()) || !seen.insert(input.view).second) continue;
      entry != nullptr ? cached.push_back(entry) : uncached.push_back(input.view);
    }
  }
  for (std::size_t i = 0; i < cached.size(); ++i) {
    findings.insert(findings.end(), cached[i]->findings.begin(), cached[i]->findings.end());
    for (const ViewEntry* input : cached[i]->unclean_inputs) {
      if (seen.insert(&input->summary).second) cached.push_back(input);
    }
  }
  std::ranges::stable_sort(findings, std::greater(), &Finding::severity);
  return findings;
}

std::optional<resolver::Expansion> Analyst::expand(resolver::Rewrite& root, resolver::ExpansionStyle style) {
  const resolver::BoundText& text = root.text();
  const auto& [dialect, ansi, double_quoted_identifiers, raw_strings] = text.syntax;
  std::string key = absl::StrCat(key_prefix(KeyKind::kExpansion), static_cast<int>(dialect), ansi,
                                 double_quoted_identifiers, raw_strings);
  for (const Input& input : text.summary.inputs) {
    if (input.view != nullptr) append_key_address(key, input.view);
  }
  const auto* entry = static_cast<const ExpansionEntry*>(lookups_.find(key));
  if (entry == nullptr) {
    if (!lookups_.adopt_needs()) return std::nullopt;
    const auto made = std::make_shared<ExpansionEntry>(std::move(key));
    lookups_.record(*made, [&] {
      for (const catalog::View* view : text.input_views) std::ignore = view != nullptr ? resolved(*view) : nullptr;
    });
    made->views = resolver::expand_views(graph_, root, style);
    if (made->views) made->bytes += made->views->bytes;
    entry = static_cast<const ExpansionEntry*>(&lookups_.add(made, [] { return true; }));
  }
  if (entry->views) {
    if (auto expansion = resolver::expand_over(*entry->views, graph_, root)) return expansion;
  }
  if (!lookups_.adopt_needs()) return std::nullopt;
  return resolver::expand(graph_, {text.summary.text, text.syntax, text.database}, style);
}

std::optional<Analysis> Analyst::analyze(const resolver::Statement& statement, std::optional<ExpansionStyle> style,
                                         UserCheck check_user, KnownSecrets& known) {
  resolver::BoundText text = resolver::bind(statement, lookups_);
  resolve_beneath(text);
  resolver::Rewrite rewrite(std::move(text), graph_, statement.syntax);
  const Summary& root = rewrite.text().summary;

  Analysis analysis;
  resolver::Lineage reached = resolver::trace_relations(root);
  describe(root, reached, analysis);
  analysis.findings = findings_beneath(root);
  auto [decision, is_personal] = check_user(rewrite.text(), lookups_);
  analyzer::doubt_writes_by_path(rewrite.text(), lookups_, decision);
  std::vector<Problem>& problems = reached.problems;
  problems.insert(problems.end(), lookups_.doubts().begin(), lookups_.doubts().end());
  // A warehouse's views were read when it was loaded. A host's view that holds a secret has a finding.
  if (backend_.host != nullptr && !(analysis.findings.empty() && problems.empty())) {
    for (const Summary* summary : resolver::lowest_first(std::array{&root})) known.learn_from(summary->text.text());
  }
  analyzer::Excerpts excerpts(known);
  analysis.errors = excerpts.errors_of(problems);
  analyzer::decide(root, reached, std::move(decision), analysis);
  analysis.complete = problems.empty();
  if (!root.complete || !style || is_personal) return analysis;

  if (backend_.language != ExpansionLanguage::kOwn) {
    if (!lookups_.adopt_needs()) return std::nullopt;
    api::Printed printed = api::print(graph_, statement, *style, backend_.language);
    analysis.sql = std::move(printed.sql);
    analysis.plan = std::move(printed.plan);
    std::ranges::move(excerpts.errors_of(printed.problems), std::back_inserter(analysis.errors));
    return analysis;
  }
  std::optional<resolver::Expansion> expansion = expand(
      rewrite, style == ExpansionStyle::kCte ? resolver::ExpansionStyle::kCte : resolver::ExpansionStyle::kSubquery);
  if (!expansion) return std::nullopt;
  analysis.sql = std::move(expansion->sql);
  std::ranges::move(excerpts.errors_of(expansion->problems), std::back_inserter(analysis.errors));
  return analysis;
}

}  // namespace viewshed::engine
