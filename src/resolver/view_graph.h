#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "resolver/summary.h"

namespace viewshed::resolver {

struct BoundText;
struct TextReferences;
namespace tree {
struct Tree;
}

/// A query, or another statement that reads, with what gives its names their meaning.
struct Statement {
  Place text;
  Syntax syntax;
  std::string database = "default";
  /// A `${variable}` that is left in the text, and could stand for anything. It is the cause of any syntax error.
  std::optional<Problem> unset_variable;
  /// For a statement that a script ran: what says which relations its names stood for then.
  const catalog::View* as_run = nullptr;
};

/// The views of one catalog that have been resolved so far, each once, with what reads what. Nothing here recurses on
/// the graph. Its const members may be called from many threads; summaries live as long as the graph.
class ViewGraph {
 public:
  /// `threads` is as for `parallel_for`.
  explicit ViewGraph(const catalog::Catalog& catalog, unsigned threads = 1) : catalog_(catalog), threads_(threads) {}

  /// Gives a view's summary if that is kept outside the graph, and then does so each time; or else null.
  using Elsewhere = std::function<const Summary*(const catalog::View&)>;

  /// Views that are kept `elsewhere` count as added, but have no `readers`.
  ViewGraph(const catalog::Catalog& catalog, Elsewhere elsewhere)
      : catalog_(catalog), threads_(1), elsewhere_(std::move(elsewhere)) {}

  /// A graph for one thread. It takes views from this one, which must not change meanwhile, and adds only to itself.
  [[nodiscard]] ViewGraph branch() const;

  /// Resolves `views` and all beneath them, in dependency order.
  void add(std::span<const catalog::View* const> views);

  /// Resolves the view, unless that has been done.
  const Summary& resolve(const catalog::View& view);

  /// Resolves a query, INSERT, MERGE, UPDATE, DELETE or CREATE … AS, after adding the views that it names.
  Summary resolve(const Statement& statement);

  /// Binds the statement's names, and adds the views that it names.
  BoundText prepare(const Statement& statement);

  /// Resolves the columns of text whose views have all been added. `text.summary` is then complete. The
  /// resolved tree is freed, unless `tree` takes it.
  void finish(BoundText& text, TextReferences* references = nullptr, tree::Tree* tree = nullptr) const;

  /// The view must have been added.
  [[nodiscard]] const Summary& summary(const catalog::View& view) const;

  /// The added views, and SQL functions, whose own text names `view`, in name order.
  [[nodiscard]] std::span<const Summary* const> readers(const Summary& view) const;

  [[nodiscard]] const catalog::Catalog& catalog() const { return catalog_; }

 private:
  struct Node {
    Summary summary;
    std::vector<const Summary*> readers;
  };
  class Batch;

  [[nodiscard]] bool has(const catalog::View* view) const {
    return node_of_.contains(view) || (elsewhere_ && elsewhere_(*view) != nullptr);
  }

  const catalog::Catalog& catalog_;
  unsigned threads_;
  Elsewhere elsewhere_;
  std::deque<Node> nodes_;
  absl::flat_hash_map<const catalog::View*, Node*> node_of_;
};

/// The catalog names that a view's own text may refer to, without resolving it.
std::vector<ObjectName> relations_named_by(const catalog::View& view);

}  // namespace viewshed::resolver
