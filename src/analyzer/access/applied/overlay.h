#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <deque>
#include <utility>

#include "resolver/binding/substitution.h"
#include "resolver/view_graph.h"

namespace viewshed::analyzer::access {

/// An estate as one user's one statement reads it. Each restricted object has a view of its own name in front of it,
/// which holds the masks and the filter. So every printer of resolved trees prints those, and needs to know of none.
/// Nothing of it enters the graph beneath, which all users share.
class Overlay final : public resolver::SubstitutingCatalog {
 public:
  Overlay(resolver::ViewGraph& base, resolver::Statement statement)
      : base_(base.catalog()),
        graph_(*this, [this, &base](
                          const catalog::View& view) { return own_.contains(&view) ? nullptr : &base.resolve(view); }),
        statement_(std::move(statement)) {
    statement_.as_run = &add({});
  }
  Overlay(const Overlay&) = delete;
  Overlay& operator=(const Overlay&) = delete;

  /// What to print. Any other statement reads the objects themselves, as a printed one must when it is checked.
  [[nodiscard]] resolver::ViewGraph& graph() { return graph_; }
  [[nodiscard]] const resolver::Statement& statement() const { return statement_; }

  const catalog::View& add(catalog::View view) {
    own_.insert(&views_.emplace_back(std::move(view)));
    return views_.back();
  }
  void redirect(const catalog::View& reader, const void* named, const catalog::View& to) {
    substitutes_[{&reader, named}] = &to;
  }

  [[nodiscard]] const catalog::View* substitute(const catalog::View* reader, const void* named) const override {
    const auto found = substitutes_.find({reader, named});
    return found == substitutes_.end() ? nullptr : found->second;
  }

  [[nodiscard]] std::string_view estate_name() const override { return base_.estate_name(); }
  [[nodiscard]] std::span<const std::string> aliases() const override { return base_.aliases(); }
  [[nodiscard]] std::string_view hive_version() const override { return base_.hive_version(); }
  [[nodiscard]] catalog::RelationLookup find_relation(const ObjectName& name) const override {
    return base_.find_relation(name);
  }
  [[nodiscard]] const catalog::Function* find_function(const ObjectName& name) const override {
    return base_.find_function(name);
  }
  [[nodiscard]] std::vector<ObjectName> similar_relations(const ObjectName& /*name*/) const override { return {}; }
  [[nodiscard]] const catalog::FileSystems& file_systems() const override { return base_.file_systems(); }
  [[nodiscard]] std::optional<std::vector<catalog::TableOverlap>> tables_overlapping(
      const catalog::ResolvedPath& path) const override {
    return base_.tables_overlapping(path);
  }
  [[nodiscard]] const KnownSecrets& secrets() const override { return base_.secrets(); }

 private:
  const catalog::Catalog& base_;
  std::deque<catalog::View> views_;
  absl::flat_hash_set<const catalog::View*> own_;
  absl::flat_hash_map<std::pair<const catalog::View*, const void*>, const catalog::View*> substitutes_;
  resolver::ViewGraph graph_;
  resolver::Statement statement_;
};

}  // namespace viewshed::analyzer::access
