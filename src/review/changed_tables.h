#pragma once

#include <absl/container/flat_hash_set.h>

#include <array>

#include "analyzer/access/readers.h"

namespace viewshed::review {

/// Tells which tables have the same routes in two states, without finding those routes. Needs a deep stack.
class ChangedTables {
 public:
  ChangedTables(analyzer::access::ReaderIndex& before, analyzer::access::ReaderIndex& after);

  /// False only if the table surely has the same readers in both, by the same routes.
  [[nodiscard]] bool may_differ(std::string_view estate, const ObjectName& table) const;

 private:
  std::array<analyzer::access::ReaderIndex*, 2> states_;
  /// The states have the same principals, and differ only in single tables and views.
  bool is_local_ = false;
  /// Of both states: those that changed, and those beneath a view that stands on a change.
  absl::flat_hash_set<const catalog::Table*> touched_;
};

}  // namespace viewshed::review
