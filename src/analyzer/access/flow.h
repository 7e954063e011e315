#pragma once

#include <absl/container/node_hash_map.h>

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analyzer/access/warehouse_access.h"

namespace viewshed::analyzer::access {

/// Columns of the table in question, each with those for whom it has been masked on the way.
using Carried = std::map<std::string, PrincipalSet>;

/// What one table or view shows of the table in question.
struct Flow {
  /// For each of its own columns, by its name in lower case. Last comes `kOtherColumns`, if it may have more.
  std::vector<std::pair<std::string, Carried>> outputs;
  /// Those for whom rows have been filtered on the way.
  PrincipalSet filtered;
  /// As in a `Reader`.
  std::string partition;
  /// The positions of `outputs` in the order of their names, made when one is first sought.
  mutable std::vector<std::size_t> by_name;
};

/// The table or view, as the thing in question.
Flow own_flow(AccessControl& control, const Object& object);

/// What the table's files show, with no policy.
Flow bare_flow(const catalog::Table& table);

/// What `other`, on the same files, shows of `table`. Columns meet by name, or, in text files, by position. A table of
/// one column may take each line whole.
Flow shared_flow(AccessControl& control, const catalog::Table& other, const catalog::Table& table);

/// Follows a table's columns up through all the views above it, without recursion.
class DownstreamFlow {
 public:
  /// What an input brings, if it is where the flow starts: for one of its columns by name, or for all.
  using Source = std::function<std::optional<Carried>(const resolver::Input&, std::optional<std::string_view>)>;

  struct Step {
    const resolver::Summary* view = nullptr;
    /// The next step on a shortest way down. Null at a start.
    const Step* lower = nullptr;
    std::size_t height = 0;
    Flow flow;
  };

  /// `above` gives the views to go on to. `filtered` are those for whom the source's own rows are filtered. `partition`
  /// is set if the source is one.
  DownstreamFlow(AccessControl& control, resolver::NextViews above, std::span<const resolver::Summary* const> starts,
                 Source source, PrincipalSet filtered, std::string partition = {});

  /// Lowest first.
  [[nodiscard]] std::span<const Step* const> steps() const { return order_; }

 private:
  void fill(Step& step);
  [[nodiscard]] const std::string& partition_of(const resolver::Summary& view, const resolver::Input& source) const;
  [[nodiscard]] Carried carried_by(const resolver::Summary& view, const resolver::Origins& origins) const;

  AccessControl& control_;
  Source source_;
  PrincipalSet filtered_;
  std::string partition_;
  absl::node_hash_map<const resolver::Summary*, Step> steps_;
  std::vector<const Step*> order_;
};

/// A value that arrives by two ways is masked only for those for whom both mask it.
void merge(Carried& into, const Carried& more);

/// What the flow's column of that name carries; with no name, what all do.
Carried carried_in(const Flow& flow, std::optional<std::string_view> name);

}  // namespace viewshed::analyzer::access
