#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "resolver/tree/tree.h"

namespace viewshed::resolver {

/// The name by which a FROM item's columns can be qualified.
struct Qualifier {
  std::string_view name;
  /// Set for a table or view with no alias.
  std::string_view database;
  const ast::Relation* relation = nullptr;
  /// The name in the FROM clause, which may be `LIVE.t` or start with an alias of the catalog.
  ast::Names written;
};

struct Column {
  enum class Visibility : std::uint8_t {
    kVisible,
    /// A key of a USING join, which the merged column stands for.
    kQualifiedOnly,
    /// Added after the view was made: `*` leaves it out, and it makes no name ambiguous.
    kAddedLater,
    /// Dropped after the view was made: a `*` that meant it is broken.
    kDropped,
  };

  std::string_view name;
  catalog::Type type;
  tree::ColumnId id = 0;
  const Qualifier* qualifier = nullptr;
  /// Equal for two mentions of one column, which are then not ambiguous.
  std::uint64_t identity = 0;
  Visibility visibility = Visibility::kVisible;
};

/// Columns whose names and number are not known.
struct UnknownColumns {
  const Qualifier* qualifier = nullptr;
  /// Stands for them all.
  tree::ColumnId id = 0;
  /// The known columns are probably all there are.
  bool unlikely = false;
};

/// The columns that a relation or a query gives.
class Rows {
 public:
  std::vector<UnknownColumns> unknown;
  const tree::Relation* relation = nullptr;

  [[nodiscard]] std::span<const Column> columns() const { return columns_; }
  void add(Column column) { columns_.push_back(std::move(column)); }
  void reserve(std::size_t count) { columns_.reserve(count); }

  /// For changing columns in place.
  [[nodiscard]] std::vector<Column>& edit();

  /// Adds the columns of the right side of a join.
  void append(Rows other);

  using Matches = absl::InlinedVector<const Column*, 2>;

  /// Every column of that name, compared without case. The pointers last until the next change.
  [[nodiscard]] Matches named(std::string_view name) const;

  /// Whether there are surely further columns, so that positions mean nothing.
  [[nodiscard]] bool is_open() const;

  /// Every column, known or not, but for unlikely ones.
  [[nodiscard]] tree::ColumnIds ids() const;
  [[nodiscard]] tree::Outputs outputs() const;

 private:
  std::vector<Column> columns_;
  // Wide rows get an index on first use.
  mutable absl::flat_hash_map<std::string, absl::InlinedVector<std::uint32_t, 1>> index_;
  mutable std::size_t indexed_ = 0;
};

/// Whether `parts`, such as `t`, `db.t` or `catalog.db.t`, name the FROM item.
bool qualifies(std::span<const ast::Name> parts, const Qualifier* qualifier, Dialect dialect);

/// What names mean at one point of a query. Scopes are chained outwards, which is all that correlation needs.
struct Scope {
  enum class Aliases : std::uint8_t {
    /// ORDER BY, HAVING and QUALIFY. Inside an aggregate the FROM clause still comes first.
    kBeforeFrom,
    /// GROUP BY.
    kAfterFrom,
    /// Earlier items of the same select list: in Spark anywhere, in others only within a window.
    kLateral,
  };
  const Rows* from = nullptr;
  const Scope* outer = nullptr;
  const Rows* outputs = nullptr;
  Aliases aliases = Aliases::kAfterFrom;
  ast::List<ast::NamedWindow> windows;
  /// In a select list: its GROUP BY, whose keys settle a name that the FROM clause leaves ambiguous.
  ast::Exprs group_by;
};

}  // namespace viewshed::resolver
