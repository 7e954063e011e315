#include "analyzer/reach.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>
#include <ranges>
#include <utility>

#include "base/sorting.h"

namespace viewshed::analyzer {

Reach::Reach(std::span<const ResolvedView> views) : views_(views), readers_(views.size()) {
  nodes_.reserve(views.size());
  for (std::uint32_t node = 0; node < views.size(); ++node) nodes_[&views[node].summary] = node;
  for (std::uint32_t node = 0; node < views.size(); ++node) {
    const ResolvedView& view = views[node];
    for (const resolver::Summary* reader : view.graph.readers(view.summary))
      readers_[node].push_back(nodes_.at(reader));
    for (const resolver::Input& input : view.summary.inputs) {
      if (input.table != nullptr) table_readers_[input.table].push_back(node);
    }
  }
}

// Only a finding with more readers than it names needs them.
void Reach::find_components() {
  if (!components_.empty()) return;
  std::vector<std::pair<std::size_t, std::size_t>> edges;
  for (std::size_t node = 0; node < readers_.size(); ++node) {
    for (const std::uint32_t reader : readers_[node]) edges.emplace_back(node, reader);
  }
  const boost::compressed_sparse_row_graph<> graph(boost::edges_are_sorted, edges.begin(), edges.end(), views_.size());
  component_of_.resize(views_.size());
  const auto component_map = boost::make_iterator_property_map(component_of_.begin(), get(boost::vertex_index, graph));
  components_.resize(boost::strong_components(graph, component_map));
  met_by_walk_.resize(components_.size());

  for (std::size_t node = 0; node < views_.size(); ++node) {
    if (views_[node].function == nullptr) ++components_[component_of_[node]].views;
  }
  for (const auto& [node, reader] : edges) {
    const std::uint32_t own = component_of_[node];
    if (component_of_[reader] != own) components_[own].readers.push_back(component_of_[reader]);
  }
  for (Component& component : components_) sort_unique(component.readers);
}

// Along a run of single readers each total follows from the next, so a long chain is walked once for all its views.
std::size_t Reach::total_of(std::uint32_t component) {
  Nodes run = {component};
  while (!components_[run.back()].total && components_[run.back()].readers.size() == 1) {
    run.push_back(components_[run.back()].readers.front());
  }
  Component& last = components_[run.back()];
  if (!last.total) last.total = last.views + total_of_several(last.readers);
  std::size_t total = *last.total;
  run.pop_back();
  for (const std::uint32_t below : std::views::reverse(run))
    components_[below].total = total += components_[below].views;
  return total;
}

// Their readers may overlap, so only a walk can count them.
std::size_t Reach::total_of_several(const Nodes& components) {
  const auto [entry, is_new] = totals_of_several_.try_emplace(components, 0);
  if (!is_new) return entry->second;
  ++walk_;
  for (Nodes pending = components; !pending.empty();) {
    const std::uint32_t next = pending.back();
    pending.pop_back();
    if (std::exchange(met_by_walk_[next], walk_) == walk_) continue;
    entry->second += components_[next].views;
    for (const std::uint32_t reader : components_[next].readers) pending.push_back(reader);
  }
  return entry->second;
}

Reach::Readers Reach::nearest(const Nodes& direct, std::optional<std::uint32_t> excluded) const {
  struct Step {
    std::uint32_t node;
    std::optional<std::size_t> reads_step;
  };
  Readers readers;
  std::vector<Step> steps;
  std::optional<std::size_t> farthest;
  absl::flat_hash_set<std::uint32_t> met;
  const auto visit = [&](const Nodes& nodes, std::optional<std::size_t> from) {
    for (const std::uint32_t node : nodes) {
      if (readers.nearest.size() == kNamed) return;
      if (node == excluded || !met.insert(node).second) continue;
      steps.push_back({node, from});
      if (views_[node].function != nullptr) continue;
      readers.nearest.push_back(views_[node].name());
      farthest = steps.size() - 1;
    }
  };
  visit(direct, std::nullopt);
  for (std::size_t step = 0; step < steps.size(); ++step) visit(readers_[steps[step].node], step);

  for (auto step = farthest; step; step = steps[*step].reads_step)
    readers.chain.push_back(views_[steps[*step].node].name());
  std::ranges::sort(readers.nearest);
  return readers;
}

Reach::Readers Reach::above(const resolver::Summary& view) {
  const std::uint32_t node = nodes_.at(&view);
  Readers readers = nearest(readers_[node], node);
  readers.count = readers.nearest.size();
  if (readers.count < kNamed) return readers;

  find_components();
  readers.count = total_of(component_of_[node]) - (views_[node].function == nullptr ? 1 : 0);
  return readers;
}

Reach::Readers Reach::above(std::span<const catalog::Table* const> tables) {
  Nodes direct;
  for (const catalog::Table* table : tables) {
    const auto entry = table_readers_.find(table);
    if (entry != table_readers_.end()) direct.insert(direct.end(), entry->second.begin(), entry->second.end());
  }
  sort_unique(direct);
  Readers readers = nearest(direct, std::nullopt);
  readers.count = readers.nearest.size();
  if (readers.count < kNamed) return readers;

  find_components();
  for (std::uint32_t& node : direct) node = component_of_[node];
  sort_unique(direct);
  readers.count = direct.size() == 1 ? total_of(direct.front()) : total_of_several(direct);
  return readers;
}

}  // namespace viewshed::analyzer
