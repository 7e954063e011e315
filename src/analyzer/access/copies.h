#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "analyzer/access/warehouse_access.h"
#include "analyzer/view_gaps.h"
#include "resolver/lineage.h"

namespace viewshed::analyzer::access {

/// The values of a column of one table arrive in a column of another. Names are in lower case.
struct ColumnLink {
  /// `kOtherColumns` stands for all.
  std::string from;
  /// Empty if it may be any. `kOtherColumns` says that each keeps its name.
  std::string to;
  bool is_hidden = false;

  friend auto operator<=>(const ColumnLink&, const ColumnLink&) = default;
};

/// A table that holds values of another.
struct Copy {
  const catalog::Table* table = nullptr;
  const catalog::Estate* estate = nullptr;
  /// Its name, then those of the copies that it was made through.
  std::vector<std::string> via;
  std::set<ColumnLink> links;
  /// The statement that fills it. Has no source for a logged query.
  Place place;
};

/// Which tables were filled from which, by scripts and logged queries. Needs a deep stack.
class Copies {
 public:
  struct Unfollowed {
    /// The table, or else the statement's position.
    std::string object;
    std::string reason;
  };
  enum class Depth : std::uint8_t { kDirect, kAll };

  Copies(const WarehouseAccess& access, std::span<const LoggedQuery> log);

  /// Nearest first. Temporary and dropped tables are only passed through.
  [[nodiscard]] std::vector<Copy> of(const catalog::Table& table, Depth depth = Depth::kAll) const;
  /// The tables that were filled through a view.
  [[nodiscard]] std::vector<Copy> of(const catalog::View& view, const catalog::Estate& estate) const;
  /// Where its values went that is no table of the sources. Each has no `table`, and the place first in `via`.
  [[nodiscard]] std::vector<Copy> lost_from(const catalog::Table& table) const;

  /// The statements of which it is not known all that they copy, less those that the user accepted.
  [[nodiscard]] std::span<const Unfollowed> unfollowed() const { return unfollowed_; }

 private:
  struct Edge {
    std::set<ColumnLink> links;
    Place place;
  };
  struct Node {
    const catalog::Estate* estate = nullptr;
    /// Null if it is only passed through.
    const catalog::Table* table = nullptr;
    /// By the index of the node that is filled.
    std::map<std::size_t, Edge> fills;
    /// Set if what arrives here has readers that are not known.
    std::string lost_in;
    /// What a statement put in one of its columns may stand in another.
    bool is_reshaped = false;
    /// For a table that was dropped: its columns, and the tables on the files that it left.
    std::span<const catalog::Field> columns;
    std::vector<catalog::TableOverlap> twins;
  };

  std::size_t node_of(const catalog::Estate& estate, const ObjectName& name);
  std::size_t node_of_files(const catalog::Estate& estate, const std::string& uri, const Place& place);
  void fill_tables_at(std::size_t node, const std::string& uri, const Place& place);
  void add_change(const catalog::Estate& estate, const catalog::View& change);
  /// `title` names a logged statement.
  void follow(const AccessDomain& domain, const resolver::Statement& statement, const ViewGaps& gaps,
              const std::string& title);
  void add(const catalog::Estate& estate, const resolver::Summary& summary, const catalog::View* query,
           std::span<const std::size_t> targets, const Place& place);
  void leave(std::string object, std::string reason);
  [[nodiscard]] std::vector<Copy> reached_from(std::span<const std::size_t> starts, Depth depth, bool lost) const;
  void link(const catalog::Estate& estate, const resolver::Use& use, std::size_t target, const std::string& column,
            const Place& place);
  std::span<const catalog::TableOverlap> twins_of(const catalog::Table& table, const catalog::Estate& estate);

  const WarehouseAccess& access_;
  AcceptedNames accepted_;
  AcceptedNames accepted_databases_;
  std::deque<Node> nodes_;
  absl::flat_hash_map<std::pair<const catalog::Estate*, ObjectName>, std::size_t> indexes_;
  /// A table's own node, and those of the earlier tables of its name.
  absl::flat_hash_map<const catalog::Table*, std::vector<std::size_t>> starts_;
  absl::flat_hash_map<const catalog::Table*, std::vector<catalog::TableOverlap>> twins_;
  std::vector<Unfollowed> unfollowed_;
};

/// In any case.
bool has_column(const catalog::Table& table, std::string_view name);

/// For each column of `original` that one gets by reading `columns` of its copy: whether it arrives raw.
/// `masked` are those of `columns` that do not. Both are sorted.
std::map<std::string, bool> columns_copied(const catalog::Table& original, const Copy& copy,
                                           std::span<const std::string> columns, std::span<const std::string> masked);

}  // namespace viewshed::analyzer::access
