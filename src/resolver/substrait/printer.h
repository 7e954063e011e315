#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "resolver/substrait/builder.h"

namespace viewshed::resolver::substrait {

/// A relation of the plan.
struct Rel {
  std::string json;
  /// One for each column.
  std::vector<Type> types;
};

using PrintedViews = absl::flat_hash_map<const catalog::View*, Rel>;

/// Numbers expressions so that those of one meaning have one number.
class Meanings {
 public:
  using Aliases = absl::flat_hash_map<tree::ColumnId, const tree::Expr*>;

  /// Of a chain, only its first `operands` count, if that is given. A column among `aliases` means what it names.
  std::size_t of(const tree::Expr& expr, const Aliases& aliases, std::optional<std::size_t> operands = {});

 private:
  std::size_t number(const std::string& description);

  absl::flat_hash_map<std::string, std::size_t> numbers_;
  /// For a chain, one for each of its beginnings.
  absl::flat_hash_map<const tree::Expr*, std::vector<std::size_t>> known_;
};

/// Prints one resolved tree, or throws `Declined`. Each group of members is defined in the file that its heading names.
class Printer {
 public:
  /// `views` must have those that the text names. `held_bytes` counts the copies of views and CTEs in the whole plan.
  Printer(const BoundText& text, const tree::Tree& tree, const PrintedViews& views, Builder& builder,
          std::size_t& held_bytes)
      : text_(text), tree_(tree), views_(views), builder_(builder), held_bytes_(held_bytes) {}

  /// Has the tree's outputs, in their order and with their types.
  Rel print();

 private:
  using Expr = tree::Expr;
  using Relation = tree::Relation;
  using Positions = absl::flat_hash_map<tree::ColumnId, std::size_t>;

  /// Rows, and where each of the tree's columns is in them.
  struct Source {
    Rel rel;
    Positions positions;
  };
  /// What the expressions of one query see.
  struct Scope {
    Source source;
    /// How many subqueries lie around it.
    std::size_t level = 0;
    /// Its outputs, which are printed where they are named.
    Meanings::Aliases aliases;
    absl::flat_hash_map<tree::ColumnId, Value> printed_aliases;
    /// Aggregates and window functions, once the rows have them.
    absl::flat_hash_map<const Expr*, Value> computed;
    /// Once the rows are grouped, the keys by their meaning.
    absl::flat_hash_map<std::size_t, Value> keys;
    Meanings meanings;
    /// Its WHERE or HAVING is being printed.
    bool is_filtering = false;
  };
  /// The distinct keys of a GROUP BY, and for each grouping set, which of them it has. No sets if it is plain.
  struct Grouping {
    std::vector<const Expr*> keys;
    std::vector<std::size_t> meanings;
    std::vector<std::vector<bool>> sets;
  };

  // expressions.cpp
  Value value(const Expr& expr);
  Value value_of_node(const Expr& expr);
  Values values(const tree::Exprs& exprs);
  Value column(tree::ColumnId id);
  std::optional<Value> as_key(const Expr& expr, std::optional<std::size_t> operands = {});
  Value chain(const Expr& expr, const Expr::Chain& written);
  Value moved_date(const Value& date, ast::BinaryOp op, const Expr& interval);
  Value case_of(const Expr& expr, const Expr::Case& written);
  Value call(const Expr& expr, const Expr::Call& written);
  Rel subquery(const Expr& expr);
  Value in_subquery(const Expr& expr);
  /// Declines a value that the engines do not compare alike.
  Value comparable(Value key, std::string_view clause);

  // selects.cpp
  Rel select(const Relation& relation, const Relation* order);
  void filter(const Expr* test);
  /// Gives the current scope's rows as `outputs`, in the order of `order`, which may be null.
  Rel finish(const tree::Outputs& outputs, bool is_distinct, const Relation* order);
  Rel limited(Rel rows, const Relation::Order& order);
  std::string sort_field(const Value& key, const ast::SortKey& written);

  // groups.cpp
  void group(const Relation::Select& select, const std::vector<const Expr*>& calls);
  Grouping grouping_of(const Relation::Select& select);
  Value grouping_bits(const Expr& expr, const Grouping& grouping, const Value& set);
  void add_windows(const std::vector<const Expr*>& calls);
  std::string window_json(const tree::Window& window, std::string_view function);
  Rel aggregate(const Rel& input, const Values& keys, const Values& measures);

  // relations.cpp
  Rel query(const Relation& relation);
  Rel set_operation(const Relation& relation, const Relation::SetOperation& operation);
  Rel inline_table(const std::vector<Values>& rows);
  Source from(const Relation& relation);
  Rel scan(const Relation::Scan& read);
  void join(Source& left, const Relation::Joins::Step& step);
  /// Has only `columns`; or with `appends`, those of `input` and then them.
  Rel project(Rel input, const Values& columns, bool appends = false);
  Rel renamed(Rel input);
  Rel converted(Rel input, const std::vector<Type>& types);
  /// `{"kind": {members}}`.
  [[nodiscard]] Rel rel(std::string_view kind, std::string_view members, std::vector<Type> types) const;
  /// Counts a copy of a view or a CTE.
  void hold(std::size_t bytes);
  static Source source_of(Rel rows, const tree::Outputs& outputs);

  Scope& scope() { return scopes_.back(); }
  void enter(Source source) { scopes_.push_back({.source = std::move(source), .level = level_}); }

  const BoundText& text_;
  const tree::Tree& tree_;
  const PrintedViews& views_;
  Builder& builder_;
  std::deque<Scope> scopes_;
  std::size_t level_ = 0;
  /// Of the expression that is being printed, through the outputs that it names.
  int depth_ = 0;
  /// How many columns of an outer query have been printed.
  std::size_t outer_references_ = 0;
  std::int64_t renamings_ = 0;
  absl::flat_hash_map<const tree::Cte*, Rel> ctes_;
  std::size_t& held_bytes_;
};

std::vector<Type> types_of(const Values& values);
Values fields_of(const Rel& rel);

}  // namespace viewshed::resolver::substrait
