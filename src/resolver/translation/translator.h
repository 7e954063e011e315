#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <optional>
#include <string>
#include <vector>

#include "resolver/translation/writer.h"

namespace viewshed::resolver::translation {

/// Writes one resolved tree. Each group of members is defined in the file that its heading names.
class Translator {
 public:
  Translator(const BoundText& text, const tree::Tree& tree, const TranslationTarget& target,
             std::string_view hive_version)
      : text_(text), tree_(tree), target_(target), writer_(text.syntax, hive_version, target.language) {}

  Translation run() &&;

 private:
  using Expr = tree::Expr;
  using Relation = tree::Relation;

  /// How a query is to name and type its outputs. Either list may be empty, to leave them as they are.
  struct Shape {
    std::vector<std::string> names;
    std::vector<Type> types;
  };
  struct Query {
    std::string text;
    /// One for each output, unique.
    std::vector<std::string> names;
    /// It is one SELECT, with no WITH, ORDER BY or LIMIT.
    bool is_plain = true;
    /// Those that its outputs were converted to, if any.
    std::vector<Type> types;
  };
  /// How a column is reached in the query that is being written.
  struct Reach {
    std::string qualifier;
    std::string name;
    /// The place in `blocks_` of the SELECT that has it.
    std::size_t block = 0;
    /// If set, an expression over it, in which it is `$1`.
    std::string_view form;
  };
  /// A SELECT that is being written.
  struct Block {
    const Relation* from = nullptr;
    /// Of its FROM items, in lower case.
    absl::flat_hash_set<std::string> aliases;
    bool qualifies = false;
    /// Names that an output would capture.
    absl::flat_hash_set<std::string> shadowed;
    /// What its semi joins add to WHERE.
    Sqls conditions;
    Sqls group_keys;
    /// The keys that were given names, by their text.
    absl::flat_hash_map<std::string, Sql> named_keys;
    bool in_aggregate = false;
    bool in_having = false;
  };

  // translator.cpp
  Query write_root(std::string& definitions);
  [[nodiscard]] Template with_holes(std::string_view text) const;
  void check_spelling();

  // expressions.cpp
  Sql write(const Expr& expr);
  Sql write_node(const Expr& expr);
  Sqls write_all(const tree::Exprs& exprs);
  Sql write_condition(const Expr& expr);
  void mark_as_tested(const Expr& condition);
  Sql write_column(tree::ColumnId column, const Type& type, Span span);
  Sql write_chain(const Expr& expr, const Expr::Chain& chain);
  Sql write_case(const Expr& expr, const Expr::Case& choice);
  Sql write_cast(const Expr& expr, const ast::Cast& written);
  Sql write_subquery(const Expr& expr, const Shape& shape);
  Sql write_in_subquery(const Expr& expr, bool negated);
  /// Puts the name of a key in the place of its text.
  Sql as_key(Sql value);

  // calls.cpp
  Sql write_call(const Expr& expr, const Expr::Call& call);
  Sql write_grouping_id(const Expr& expr);
  Sql with_hives_empty_frame(const Sql& result, std::string_view function, const Sql& argument,
                             const tree::Window& window);
  [[nodiscard]] bool relies_on_order(std::string_view function, const tree::CallClauses& clauses) const;
  Sql write_window(const tree::Window& window, std::string_view function, Span span);
  Sql write_sort_key(const Sql& value, const ast::SortKey& key);

  // queries.cpp
  Query write_query(const Relation& relation, const Shape& shape);
  std::string write_ctes(const Relation::With& with);
  Query write_set_operation(const Relation& relation, const Relation::SetOperation& operation, const Shape& shape);
  Query write_values(const Relation& relation, const Relation::Values& values);
  /// Selects `outputs` from the query as a subquery.
  Query write_over(const Relation& query, const tree::Outputs& outputs, const Shape& shape, const Relation* order);
  Sql write_over_outputs(const Expr& key, const Relation& order, const Query& query);
  std::string write_order(const Relation& relation, const Relation::Order& order, const Sqls& values,
                          const Query& query, bool is_distinct);

  // selects.cpp
  Query write_select(const Relation& relation, const Shape& shape, const Relation* order);
  /// Gives `values` the outputs as they are before `shape` converts them.
  std::string write_outputs(const tree::Outputs& outputs, const Shape& shape, Span span, Sqls& values, Query& query);
  void write_group_keys(const Relation::Select& select, std::string& from);
  std::string write_grouping(const Relation::Select& select);
  std::vector<std::string> names_for(const tree::Outputs& outputs, const Shape& shape);
  [[nodiscard]] bool is_plain_column(tree::ColumnId column) const;
  /// Whether the output is a column of that name, and nothing more.
  [[nodiscard]] bool keeps_name(const tree::Output& output, std::string_view name) const;

  // relations.cpp
  std::string write_from(const Relation& relation);
  std::string write_scan(const Relation& relation, const Relation::Scan& scan, std::string_view alias);
  std::string write_cte_scan(const Relation& relation, const tree::Cte& cte, std::string_view alias);
  std::string write_derived(const Relation& query, const Relation::Alias& alias);
  std::string write_joins(const Relation::Joins& joins);
  /// `may_filter_later` if no outer join keeps the rows that a filter here would remove.
  std::string write_join(const Relation::Joins::Step& step, bool may_filter_later);
  Sql write_join_condition(const Relation::Joins::Step& step);
  /// A name that no FROM item in sight has. It is `wanted`, if that is free.
  std::string new_alias(std::string_view wanted);
  void reach(const tree::Outputs& outputs, std::span<const std::string> names, const std::string& alias);

  // generators.cpp
  /// A step of a join, with its line break. `is_last` if no join follows.
  std::string write_generator(const Relation& relation, const Relation::Alias& alias, bool is_last);
  /// The arguments of Trino's UNNEST. Empty if the generator was declined.
  Sqls unnested(std::string_view function, Sqls arguments, const Relation& relation);

  [[nodiscard]] std::string spell(std::string_view name) const { return spell_name(name, target_.language); }
  [[nodiscard]] std::string spell_all(std::span<const std::string> names) const;
  /// Notes a difference that no edit of an expression removes.
  void differs_in_shape(Difference::Kind kind, std::string what, Span span);
  std::string decline_relation(std::string what, Span span, std::string how = {});

  const BoundText& text_;
  const tree::Tree& tree_;
  const TranslationTarget& target_;
  Writer writer_;

  std::vector<Block> blocks_;
  /// How many joins in parentheses lie around what is being written.
  int joins_depth_ = 0;
  absl::flat_hash_map<tree::ColumnId, Reach> reaches_;
  /// Outputs of the current SELECTs, and the keys of their joins, which are written out where they are named.
  absl::flat_hash_map<tree::ColumnId, Sql> computed_;
  absl::flat_hash_map<const tree::Cte*, Query> ctes_;
  std::vector<const catalog::View*> holes_;
  /// Conditions in which NULL counts as FALSE.
  absl::flat_hash_set<const Expr*> only_tested_;
  /// The least place in `blocks_` of a column that was written, which shows whether a subquery is correlated.
  std::size_t outermost_reached_ = 0;
  /// A SELECT whose DISTINCT changes nothing.
  const Relation* only_searched_ = nullptr;

  std::vector<Translation::Edit> edits_;
  /// How many of the differences met lie in an expression that has an edit.
  std::size_t edited_ = 0;
  /// The author's names do not reach what an edit would name.
  bool has_own_names_ = false;
};

/// The query in parentheses, on lines of its own.
std::string enclosed(std::string_view query);

}  // namespace viewshed::resolver::translation
