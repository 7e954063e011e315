#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/warehouse.h"
#include "resolver/summary.h"

namespace viewshed::analyzer {

/// What is not known of one view's own text. Every command draws its `complete` from this and from the load's errors.
struct ViewGap {
  /// What it reads from databases that no source gives.
  std::vector<const resolver::Input*> missing;
  /// Its engine would refuse it for more than those.
  bool is_broken = false;
  bool is_declined = false;
  /// It was analysed, and reads a path whose files could be any table's.
  bool has_unknown_path = false;
};

/// What the user can do about a path whose files could be any table's.
std::string_view how_to_place(const resolver::PathRead& path);

/// Why the path's files could be any table's, and how to close that gap. Empty if it is known whose they are.
std::string why_unknown(const resolver::PathRead& path);

/// The first such path of a view's own text.
std::optional<Problem> unknown_path_in(const resolver::Summary& view);

/// Sorts the problems of an estate's views into gaps.
class ViewGaps {
 public:
  explicit ViewGaps(const catalog::Estate& estate);

  [[nodiscard]] ViewGap of(const resolver::Summary& view) const;

 private:
  /// Whether a table that no source defines may exist all the same.
  [[nodiscard]] bool may_exist(const ObjectName& name) const;

  /// Those that a source defines, or that hold a table or a view.
  absl::flat_hash_set<std::string_view> databases_;
  /// Patterns for the names that hold placeholders. Where only the database does, they are kept by the table's name.
  absl::flat_hash_set<ObjectName> open_names_;
  absl::flat_hash_map<std::string_view, std::vector<std::string>> open_databases_;
};

/// The user's reasons for gaps, by patterns of names.
class AcceptedNames {
 public:
  /// `patterns` must outlive this.
  explicit AcceptedNames(const std::vector<catalog::AcceptedGap>& patterns);

  /// Null if the gap is not accepted.
  [[nodiscard]] const std::string* reason_for(const std::string& name) const;

 private:
  absl::flat_hash_map<std::string, const std::string*> plain_;
  std::vector<const catalog::AcceptedGap*> patterns_;
};

}  // namespace viewshed::analyzer
