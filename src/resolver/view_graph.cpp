#include "resolver/view_graph.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>
#include <memory>
#include <tuple>

#include "base/parallel.h"
#include "base/sorting.h"
#include "resolver/binding/inputs.h"
#include "resolver/columns/column_resolver.h"
#include "resolver/constants.h"
#include "resolver/tree/origins.h"

namespace viewshed::resolver {
namespace {

// Syntax trees are kept only for one batch of views and what lies beneath them.
constexpr std::size_t kViewsPerBatch = 4096;
constexpr std::size_t kMostCycleMembersNamed = 8;

bool hides_reads(ProblemCode code) {
  using enum ProblemCode;
  return code == kSyntaxError || code == kLimitExceeded || code == kUnsupported || code == kUndefinedVariable ||
         code == kNotConstant || code == kLookupFailed;
}

/// Resolves the columns of a text whose inputs point to the summaries that are ready.
void summarize(BoundText& text, TextReferences* references, tree::Tree* kept = nullptr) {
  Summary& summary = text.summary;
  std::optional<tree::Tree> own;
  tree::Tree& tree = kept != nullptr ? *kept : own.emplace();
  ColumnResolver(text, tree, references).run();
  derive_origins(tree, text.syntax.dialect, summary);
  const auto key = [](const Problem& problem) {
    return std::tuple(!hides_reads(problem.code), problem.place.span, std::string_view(problem.message));
  };
  std::ranges::sort(summary.problems, {}, key);
  summary.problems.erase(std::ranges::unique(summary.problems, {}, key).begin(), summary.problems.end());
  if (!summary.problems.empty()) {
    summary.status = hides_reads(summary.problems[0].code) ? Summary::Status::kDeclined : Summary::Status::kBroken;
  }
  summary.complete = summary.problems.empty() && std::ranges::all_of(summary.inputs, [](const Input& input) {
                       return input.view == nullptr || input.view->complete;
                     });
}

bool by_name(const Summary* a, const Summary* b) {
  return std::tuple(std::cref(a->view->name), a->function != nullptr) <
         std::tuple(std::cref(b->view->name), b->function != nullptr);
}

}  // namespace

/// Some new views and all the new ones beneath them.
class ViewGraph::Batch {
 public:
  explicit Batch(ViewGraph& graph) : graph_(graph) {}

  void resolve(std::span<const catalog::View* const> roots) {
    for (const catalog::View* view : roots) discover(view);
    for (std::size_t begin = 0; begin < members_.size();) {
      const std::size_t end = members_.size();
      parallel_for(end - begin, graph_.threads_, [&](std::size_t i) { bind_member(members_[begin + i]); });
      for (; begin < end; ++begin) discover_inputs(begin);
    }
    for (const std::vector<std::size_t>& level : levels()) {
      parallel_for(level.size(), graph_.threads_, [&](std::size_t i) { finish_member(members_[level[i]]); });
    }
  }

 private:
  struct Member {
    const catalog::View* view = nullptr;
    Node* node = nullptr;
    /// Null once it is resolved.
    std::unique_ptr<BoundText> text;
    std::size_t component = 0;
  };
  using Graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS>;

  void discover(const catalog::View* view) {
    if (graph_.elsewhere_ && graph_.has(view)) return;
    const auto [entry, is_new] = graph_.node_of_.try_emplace(view);
    if (!is_new) return;
    entry->second = &graph_.nodes_.emplace_back();
    position_[view] = members_.size();
    members_.push_back({view, entry->second});
  }

  void discover_inputs(std::size_t position) {
    const BoundText* text = members_[position].text.get();
    if (text == nullptr) return;
    for (const catalog::View* input : text->input_views) {
      if (input == nullptr) continue;
      discover(input);
      if (const auto member = position_.find(input); member != position_.end())
        edges_.emplace_back(position, member->second);
    }
  }

  /// A view that needs nothing of this batch is finished at once, while its tree is still in the cache.
  void bind_member(Member& member) {
    member.text = std::make_unique<BoundText>(bind(*member.view, graph_.catalog_));
    const bool is_ready = std::ranges::all_of(member.text->input_views, [&](const catalog::View* input) {
      return input == nullptr || (graph_.has(input) && !position_.contains(input));
    });
    if (is_ready) finish_member(member);
  }

  /// The unresolved members, grouped so that each needs only earlier groups, or its own cycle.
  std::vector<std::vector<std::size_t>> levels() {
    if (members_.empty()) return {};
    const Graph graph(edges_.begin(), edges_.end(), members_.size());
    std::vector<std::size_t> component(members_.size());
    components_.resize(boost::strong_components(
        graph, boost::make_iterator_property_map(component.begin(), boost::get(boost::vertex_index, graph))));
    for (std::size_t i = 0; i < members_.size(); ++i) {
      members_[i].component = component[i];
      components_[component[i]].push_back(i);
    }
    // Components are numbered from the bottom up.
    std::vector<std::size_t> level(components_.size());
    std::vector<std::vector<std::size_t>> levels;
    for (std::size_t c = 0; c < components_.size(); ++c) {
      std::ranges::sort(components_[c], {}, [&](std::size_t i) -> const ObjectName& { return members_[i].view->name; });
      for (const std::size_t i : components_[c]) {
        for (auto [input, end] = boost::adjacent_vertices(i, graph); input != end; ++input) {
          if (component[*input] != c) level[c] = std::max(level[c], level[component[*input]] + 1);
        }
      }
      levels.resize(std::max(levels.size(), level[c] + 1));
      std::ranges::copy_if(components_[c], std::back_inserter(levels[level[c]]),
                           [&](std::size_t i) { return members_[i].text != nullptr; });
    }
    return levels;
  }

  void finish_member(Member& member) const {
    BoundText& text = *member.text;
    bool is_cyclic = false;
    for (std::size_t i = 0; i < text.input_views.size(); ++i) {
      const catalog::View* input = text.input_views[i];
      if (input == nullptr) continue;
      const auto other = position_.find(input);
      if (other == position_.end() || members_[other->second].component != member.component) {
        text.summary.inputs[i].view = &graph_.summary(*input);
      } else if (!std::exchange(is_cyclic, true)) {
        text.summary.report(ProblemCode::kCycle, text.summary.inputs[i].span, describe_cycle(member));
      }
    }
    summarize(text, nullptr);
    // The views of its own cycle were not ready, so their columns counted as unknown.
    for (std::size_t i = 0; i < text.input_views.size(); ++i) {
      if (text.input_views[i] != nullptr) text.summary.inputs[i].view = &graph_.summary(*text.input_views[i]);
    }
    member.node->summary = std::move(text.summary);
    member.text.reset();
  }

  [[nodiscard]] std::string describe_cycle(const Member& member) const {
    const std::vector<std::size_t>& cycle = components_[member.component];
    if (cycle.size() == 1) return absl::StrCat(member.view->name.str(), " reads itself, which is a cycle");
    std::string message = "these views read each other in a cycle: ";
    for (std::size_t i = 0; i < std::min(cycle.size(), kMostCycleMembersNamed); ++i) {
      absl::StrAppend(&message, i == 0 ? "" : ", ", members_[cycle[i]].view->name.str());
    }
    if (cycle.size() > kMostCycleMembersNamed)
      absl::StrAppend(&message, " and ", cycle.size() - kMostCycleMembersNamed, " more");
    return message;
  }

  ViewGraph& graph_;
  std::vector<Member> members_;
  absl::flat_hash_map<const catalog::View*, std::size_t> position_;
  std::vector<std::pair<std::size_t, std::size_t>> edges_;
  std::vector<std::vector<std::size_t>> components_;
};

ViewGraph ViewGraph::branch() const {
  return {catalog_, [this](const catalog::View& view) { return has(&view) ? &summary(view) : nullptr; }};
}

void ViewGraph::add(std::span<const catalog::View* const> views) {
  const std::size_t first_new = nodes_.size();
  for (std::size_t begin = 0; begin < views.size(); begin += kViewsPerBatch) {
    Batch(*this).resolve(views.subspan(begin, std::min(kViewsPerBatch, views.size() - begin)));
  }
  absl::flat_hash_map<Node*, std::size_t> sorted_readers;
  for (std::size_t i = first_new; i < nodes_.size(); ++i) {
    for (const Input& input : nodes_[i].summary.inputs) {
      if (input.view == nullptr || !node_of_.contains(input.view->view)) continue;
      Node* read = node_of_.at(input.view->view);
      sorted_readers.try_emplace(read, read->readers.size());
      read->readers.push_back(&nodes_[i].summary);
    }
  }
  for (const auto& [node, count] : sorted_readers) {
    const auto added = node->readers.begin() + static_cast<std::ptrdiff_t>(count);
    std::sort(added, node->readers.end(), by_name);
    std::inplace_merge(node->readers.begin(), added, node->readers.end(), by_name);
  }
}

const Summary& ViewGraph::resolve(const catalog::View& view) {
  const catalog::View* const root = &view;
  if (!has(root)) add({&root, 1});
  return summary(view);
}

BoundText ViewGraph::prepare(const Statement& statement) {
  BoundText text = bind(statement, catalog_);
  std::vector<const catalog::View*> views;
  std::ranges::copy_if(text.input_views, std::back_inserter(views),
                       [&](const catalog::View* view) { return view != nullptr && !has(view); });
  add(views);
  return text;
}

void ViewGraph::finish(BoundText& text, TextReferences* references, tree::Tree* tree) const {
  for (std::size_t i = 0; i < text.input_views.size(); ++i) {
    if (text.input_views[i] != nullptr) text.summary.inputs[i].view = &summary(*text.input_views[i]);
  }
  summarize(text, references, tree);
}

Summary ViewGraph::resolve(const Statement& statement) {
  BoundText text = prepare(statement);
  finish(text);
  return std::move(text.summary);
}

const Summary& ViewGraph::summary(const catalog::View& view) const {
  const Summary* outside = elsewhere_ ? elsewhere_(view) : nullptr;
  return outside != nullptr ? *outside : node_of_.at(&view)->summary;
}

std::span<const Summary* const> ViewGraph::readers(const Summary& view) const {
  return node_of_.at(view.view)->readers;
}

std::vector<ObjectName> relations_named_by(const catalog::View& view) {
  std::vector<ObjectName> names;
  if (!view.body.source || view.data_source) return names;
  const BoundText context{.syntax = view.syntax,
                          .database = view.default_database.empty() ? view.name.database : view.default_database,
                          .current_catalog = view.default_catalog};
  const parser::Parsed parsed = parser::parse_statement(view.body, view.syntax);
  for (const ast::TableRef* table : parsed.table_refs) {
    const std::vector<std::string> parts = name_parts(table->name, view.syntax);
    if (parts.empty()) continue;
    names.push_back(object_name(parts, context));
    if (parts.size() == 1 && view.temporary) names.push_back(ObjectName::of(catalog::kTemporaryDatabase, parts[0]));
  }
  sort_unique(names);
  return names;
}

}  // namespace viewshed::resolver
