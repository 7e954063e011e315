#pragma once

#include <absl/container/flat_hash_set.h>

#include <optional>
#include <vector>

#include "api/engine/lookups.h"
#include "resolver/binding/bound_text.h"
#include "resolver/expansion/expansion.h"
#include "resolver/view_graph.h"
#include "viewshed/engine.h"

namespace viewshed::engine {

/// Does the work of one call: resolves the statement over cached views, and caches those that it has to resolve.
class Analyst {
 public:
  struct UserAnswer {
    Decision decision;
    /// A policy changes the statement. Expansions are shared between users, so none is made.
    bool is_personal = false;
  };
  /// Asked for the verdict on the user, given the resolved statement.
  using UserCheck = absl::FunctionRef<UserAnswer(const resolver::BoundText&, const Lookups&)>;

  Analyst(Backend& backend, DeepStack& stack, bool shares_cache);

  /// Nothing if an invalidation left this call with two versions of one object. That cannot happen without the cache.
  /// Adds the secrets of the views that it meets to `known`.
  std::optional<Analysis> analyze(const resolver::Statement& statement, std::optional<ExpansionStyle> style,
                                  UserCheck check_user, KnownSecrets& known);

 private:
  struct ViewEntry;
  struct ExpansionEntry;

  [[nodiscard]] const ViewEntry* resolved(const catalog::View& view) const;
  [[nodiscard]] const resolver::Summary* summary_of(const catalog::View& view) const;
  void resolve_beneath(const resolver::BoundText& root);
  void finish_view(const std::shared_ptr<ViewEntry>& entry, resolver::BoundText& text);

  [[nodiscard]] std::vector<Finding> findings_in(const resolver::Summary& summary) const;
  [[nodiscard]] std::vector<Finding> findings_beneath(const resolver::Summary& root) const;

  std::optional<resolver::Expansion> expand(resolver::Rewrite& root, resolver::ExpansionStyle style);

  Backend& backend_;
  Lookups lookups_;
  /// Holds only the views that are broken or stand on a broken one. Those are resolved again by each call.
  resolver::ViewGraph graph_;
  absl::flat_hash_set<const catalog::View*> broken_;
};

}  // namespace viewshed::engine
