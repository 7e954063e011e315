#pragma once

#include <absl/container/inlined_vector.h>

#include <boost/container/deque.hpp>
#include <cstdint>
#include <forward_list>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "parser/ast_query.h"
#include "resolver/summary.h"

namespace viewshed::resolver {
struct Builtin;
}

/// The resolved tree of one view or statement: every name is a column's number, and every expression has its type. It
/// keeps the blocks of SQL, so that a translation reads as its original does. It points into the text's syntax tree.
namespace viewshed::resolver::tree {

struct Expr;
struct Relation;

using ColumnId = std::uint32_t;
using ColumnIds = absl::InlinedVector<ColumnId, 2>;
using Exprs = absl::InlinedVector<const Expr*, 2>;

struct SortKey {
  const Expr* value = nullptr;
  const ast::SortKey* written = nullptr;
};

/// With any named window that it extends.
struct Window {
  Exprs partition_by;
  std::vector<SortKey> order_by;
  /// Null if it states none.
  const ast::Frame* frame = nullptr;
  Exprs distances;
};

/// What only some calls have.
struct CallClauses {
  const Expr* filter = nullptr;
  std::vector<SortKey> order_by;
  bool has_window = false;
  Window window;
  /// The rows of a SQL function's definition, or of the file of `in_file`.
  const Relation* definition = nullptr;
};

struct Expr {
  struct Column {
    ColumnId id = 0;
  };
  struct Constant {
    const ast::Literal* literal = nullptr;
  };
  struct Interval {
    const ast::Interval* interval = nullptr;
  };
  struct Field {
    std::string_view name;
  };
  /// Operators of one precedence, applied from the left.
  struct Chain {
    ast::List<ast::BinaryOp> operators;
  };
  struct Operation {
    ast::Operation::Kind kind = ast::Operation::Kind::kNot;
    bool negated = false;
  };
  struct Call {
    std::string_view name;
    /// Null for a user's function, and for one that nothing defines.
    const Builtin* builtin = nullptr;
    /// Null for a name with no parentheses, such as `current_date`.
    const ast::Call* call = nullptr;
    const CallClauses* clauses = nullptr;
  };
  /// The operands are any value that is compared, each WHEN with its THEN, and any ELSE.
  struct Case {
    bool compares = false;
    bool has_else = false;
  };
  struct Cast {
    const ast::Cast* cast = nullptr;
  };
  struct Subquery {
    ast::Subquery::Kind kind = ast::Subquery::Kind::kScalar;
    const Relation* query = nullptr;
  };
  struct Lambda {
    ast::Names parameters;
  };
  struct LambdaParameter {
    std::string_view name;
  };
  /// Resolved, but not modelled. Its operands reach its value in `role`.
  struct Opaque {
    std::string_view what;
    Role role = Role::kTransformation;
    /// A column that no schema lists, about where the row is stored.
    bool is_of_files = false;
  };
  using Node = std::variant<Column, Constant, Interval, Field, Chain, Operation, Call, Case, Cast, Subquery, Lambda,
                            LambdaParameter, Opaque>;

  Node node;
  catalog::Type type;
  Span span;
  Exprs operands;
  /// Null for one that the text only implies.
  const ast::Expr* written = nullptr;

  template <typename Kind>
  [[nodiscard]] const Kind* as() const {
    return std::get_if<Kind>(&node);
  }
};

/// A column of a result, or all of those whose names and number are not known.
struct Output {
  ColumnId id = 0;
  std::string_view name;
  catalog::Type type;
  bool is_rest = false;
};
using Outputs = std::vector<Output>;

struct Cte {
  const ast::Cte* written = nullptr;
  /// Null if nothing uses it, and the dialect does not look into it then.
  const Relation* query = nullptr;
  /// The columns of the query, under the CTE's names.
  ColumnIds columns;
  bool is_recursive = false;
};

/// Where a column's values come from. Only `Recursion` names a later column.
struct Column {
  struct Stored {
    std::uint32_t input = 0;
    /// As `Origin::column`.
    std::uint32_t position = 0;
  };
  struct Computed {
    const Expr* value = nullptr;
  };
  /// Any of some others: the branches of a set operation, the sides of a key, or the column of a CTE.
  struct Merged {
    ColumnIds columns;
    Role role = Role::kIdentity;
  };
  /// The column of this name among unknown ones.
  struct Assumed {
    ColumnId rest = 0;
    std::string_view name;
  };
  /// A recursive CTE's column, as the CTE itself reads it.
  struct Recursion {
    const Cte* cte = nullptr;
    std::uint32_t position = 0;
  };
  std::variant<Stored, Computed, Merged, Assumed, Recursion> source;
};

struct Relation {
  /// Of a table, a view or a path. Its known columns have the numbers from `first` on, and any rest the next.
  struct Scan {
    std::uint32_t input = 0;
    ColumnId first = 0;
    std::uint32_t count = 0;
    bool has_rest = false;
    bool is_view = false;
  };
  struct CteScan {
    const Cte* cte = nullptr;
  };
  struct Values {
    std::vector<Exprs> rows;
  };
  struct Generate {
    const Expr* call = nullptr;
    bool is_outer = false;
    bool with_ordinality = false;
  };
  /// An item of a FROM clause that is a query, or has a name of its own. Its columns are its input's.
  struct Alias {
    const Relation* input = nullptr;
    std::string_view name;
    ast::Names columns;
    bool is_lateral = false;
  };
  struct Joins {
    /// A column of USING or NATURAL.
    struct Key {
      const Expr* left = nullptr;
      const Expr* right = nullptr;
      /// What stands for the two.
      Output merged;
    };
    struct Step {
      /// Null for a LATERAL VIEW.
      const ast::Join* join = nullptr;
      const Relation* right = nullptr;
      const Expr* on = nullptr;
      std::vector<Key> keys;
    };
    const Relation* first = nullptr;
    std::vector<Step> steps;
  };
  struct Select {
    const ast::Select* written = nullptr;
    const Relation* from = nullptr;
    const Expr* where = nullptr;
    /// One for each of the written keys, unless it groups by ALL.
    Exprs group_by;
    const Expr* having = nullptr;
    const Expr* qualify = nullptr;
    /// Those in the select list.
    std::vector<const Relation*> generators;
    /// Set if the select list has something that its outputs do not show.
    std::string_view unmodelled;
    bool has_pattern = false;
  };
  struct SetOperation {
    const ast::SetOperation* written = nullptr;
    std::vector<const Relation*> operands;
  };
  struct Order {
    const Relation* input = nullptr;
    std::vector<SortKey> keys;
    const Expr* limit = nullptr;
    const Expr* offset = nullptr;
    bool with_ties = false;
  };
  struct With {
    std::vector<const Cte*> ctes;
    const Relation* input = nullptr;
  };
  /// Resolved, but not modelled.
  struct Opaque {
    struct Condition {
      const Expr* value = nullptr;
      Role role = Role::kFilter;
    };
    std::string_view what;
    std::vector<const Relation*> inputs;
    std::vector<Condition> conditions;
  };
  using Node = std::variant<Scan, CteScan, Values, Generate, Alias, Joins, Select, SetOperation, Order, With, Opaque>;

  Node node;
  Span span;
  /// Of a query, a generator, VALUES or a CTE's mention. A table's, an alias's and a join's are not listed.
  Outputs outputs;
  /// Its place among the tree's relations.
  std::uint32_t index = 0;
  /// How many columns were numbered before it. It names no others.
  ColumnId columns_before = 0;

  template <typename Kind>
  [[nodiscard]] const Kind* as() const {
    return std::get_if<Kind>(&node);
  }
};

/// Owns the nodes. Each relation comes after those that it reads, so one pass over them needs no recursion.
struct Tree {
  /// A std::deque would allocate for every third node.
  template <typename Node>
  using Nodes =
      boost::container::deque<Node, void, boost::container::deque_options_t<boost::container::block_size<32>>>;

  std::vector<Column> columns;
  Nodes<Relation> relations;
  const Relation* root = nullptr;
  /// The root's, as a view picks and names them, or as a statement writes them.
  Outputs outputs;
  /// The rest among `outputs` is possible, but not expected.
  bool rest_is_unlikely = false;

  Nodes<Expr> exprs;
  std::forward_list<CallClauses> clauses;
  std::forward_list<Cte> ctes;
  /// Names that the text does not hold.
  std::forward_list<std::string> texts;
};

}  // namespace viewshed::resolver::tree
