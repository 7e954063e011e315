#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include <forward_list>
#include <optional>
#include <string>
#include <vector>

#include "resolver/binding/bound_text.h"
#include "resolver/columns/rows.h"
#include "resolver/columns/text_references.h"
#include "resolver/typing/typing.h"

namespace viewshed::resolver {

/// Resolves the column names of one bound text into a tree. It goes on after any error, with an unknown type. Each
/// group of members is defined in the file that its heading names.
class ColumnResolver {
 public:
  ColumnResolver(BoundText& text, tree::Tree& tree, TextReferences* references)
      : text_(text), summary_(text.summary), syntax_(text.syntax), tree_(tree), references_(references) {}

  void run();

 private:
  using Expr = tree::Expr;
  using Relation = tree::Relation;
  using Conditions = std::vector<Relation::Opaque::Condition>;

  /// A query's outputs, and the FROM clause that its ORDER BY may still see.
  struct QueryRows {
    Rows output;
    Rows from;
    ast::List<ast::NamedWindow> windows;
    std::vector<TextReferences::Output> items;
  };
  struct CteState {
    tree::Cte* node = nullptr;
    const Scope* outer = nullptr;
    bool may_recur = false;
    bool resolving = false;
    std::optional<Rows> rows;
  };
  /// What the first parts of a name may be.
  struct Reference {
    tree::ColumnIds columns;
    Type type;
    std::uint64_t identity = 0;
    /// The other parts.
    ast::Names fields;
  };
  /// The columns of a set operation, each with those of the branches so far.
  struct Branches {
    Rows& rows;
    std::vector<tree::ColumnIds> known;
    tree::ColumnIds unknown;
  };

  // statements.cpp
  Rows resolve_statement(const ast::Statement& statement);
  Rows resolve_view_query(const ast::Query& query, const catalog::View& view);
  void add_generated_columns(Rows& rows, std::span<const Field> declared);
  Rows resolve_paths();
  Rows resolve_inserts(const ast::Insert& insert);
  Rows resolve_insert(const ast::Insert::Target& target);
  Rows resolve_modify(const ast::Modify& modify);
  Rows target_columns(const catalog::Table& table);
  std::vector<std::size_t> pick_outputs(const Rows& rows, const catalog::View& view);
  void publish(Rows rows);

  // queries.cpp
  Rows resolve_query(const ast::Query& query, const Scope* outer);
  QueryRows resolve_query_rows(const ast::Query& query, const Scope* outer, const ast::Cte* defines = nullptr);
  QueryRows resolve_set_operation(const ast::SetOperation& operation, Span span, const Scope* outer,
                                  const ast::Cte* defines);
  void merge_branch(Branches& branches, const Rows& branch, bool adds_values, Span span);
  void merge_by_name(Branches& branches, const Rows& branch);
  Rows resolve_inline_table(const ast::InlineTable& table, Span span, const Scope* outer);
  void resolve_order(const ast::Query& query, QueryRows& rows, const Scope* outer);
  void declare_ctes(ast::List<ast::Cte> ctes, bool recursive, const Scope* outer);
  /// Null while the CTE is being resolved, unless it is recursive.
  const Rows* resolve_cte(const ast::Cte& cte);
  Rows scan_cte(const ast::Cte& cte, Span mention);
  void rename(Rows& rows, ast::Names names);
  void rename(Rows& rows, std::span<const std::string_view> names, Span span);
  void merge_unknown(Rows& rows);

  // pipelines.cpp
  QueryRows resolve_pipeline(const ast::Pipeline& pipeline, Span span, const Scope* outer);
  void set_or_drop(Rows& rows, const ast::Pipeline::Step& step, const Scope* outer);

  // selects.cpp
  QueryRows resolve_select(const ast::Select& select, Span span, const Scope* outer);
  void resolve_item(const ast::SelectItem& item, const Scope& scope, QueryRows& rows, Relation::Select& node);
  /// A number is the output at that position.
  const Expr* resolve_key(const ast::Expr& key, const Scope& scope);
  Rows transform(const ast::Transform& script, const Rows& input);
  std::string_view implicit_name(const ast::Expr& value);
  /// Hive calls `CAST(k AS INT)` just `k`. Empty otherwise.
  [[nodiscard]] std::string_view name_kept_by_cast(const ast::Expr& value, const Scope& scope,
                                                   const Rows& output) const;

  // stars.cpp
  Rows expand_star(const ast::Star& star, Span span, const Scope& scope);
  bool expand_columns(ast::Names qualifier, Span span, const Rows& from, Rows& result);
  void expand_struct(ast::Names name, Span span, const Scope& scope, Rows& result);
  void remove_excepted(ast::Names name, Rows& rows);
  std::optional<Rows> expand_regex(const ast::Expr& value, const Scope& scope);

  // relations.cpp
  /// `lateral` is `outer` with the FROM items to the left.
  Rows resolve_relation(const ast::Relation& relation, const Scope* outer, const Scope* lateral);
  Rows resolve_table(const ast::Relation& relation, const ast::TableRef& table);
  Rows resolve_table_function(const ast::Relation& relation, const ast::TableFunction& function, const Scope* lateral);
  Rows resolve_table_argument(const ast::TableFunction& function, const ast::Subquery& argument, Span span,
                              const Scope* lateral);
  /// Those of `JSON_TABLE`, each of which may come from any argument.
  Rows listed_columns(const ast::TableFunction& function, Span span, const Scope& scope);
  void apply_watermark(Rows& rows, const ast::Expr& time);
  Rows scan(const RelationBinding& binding, Span span);
  void freeze(Rows& rows, const ObjectName& name, const ast::Relation& relation);
  void apply_alias(Rows& rows, const ast::Alias& alias, bool is_lateral = false);
  void qualify(Rows& rows, Qualifier qualifier);
  /// Two mentions of one CTE have different columns, while a column repeated within one stays the same.
  void renumber(Rows& rows);

  // joins.cpp
  Rows resolve_joined(const ast::Joined& joined, Span span, const Scope* outer, const Scope* lateral);
  Relation::Joins::Step apply_join(Rows& rows, const ast::Join& join, const Scope* outer, const Scope* lateral);
  void merge_keys(Rows& left, Rows& right, Relation::Joins::Step& step);
  Relation::Joins::Step apply_lateral_view(Rows& rows, const ast::LateralView& view, const Scope* outer);
  void apply_pivot(Rows& rows, const ast::Pivot& pivot, Span span, const Scope* outer);
  void apply_unpivot(Rows& rows, const ast::Unpivot& unpivot, Span span, const Scope* outer);

  // expressions.cpp
  const Expr* resolve(const ast::Expr& expr, const Scope& scope);
  const Expr* resolve_optional(const ast::Expr* expr, const Scope& scope);
  tree::Exprs resolve_all(ast::Exprs exprs, const Scope& scope);
  const Expr* resolve_chain(const ast::Expr& expr, const ast::Chain& chain, const Scope& scope);
  const Expr* resolve_case(const ast::Expr& expr, const ast::Case& choice, const Scope& scope);
  const Expr* resolve_subquery(const ast::Expr& expr, const ast::Subquery& subquery, const Scope& scope);
  const Expr* resolve_call(const ast::Expr& expr, const ast::Call& call, const Scope& scope);
  const Expr* resolve_lambda(const ast::Expr& expr, std::span<const Type> types, const Scope& scope);
  const Expr* resolve_dynamic_name(const ast::Expr& expr, const ast::DynamicName& name, const Scope& scope);
  using Arguments = absl::InlinedVector<Operand, 4>;
  /// `typed` gets them as the type rules take them.
  tree::Exprs resolve_arguments(const ast::Call& call, const Builtin* builtin, const Scope& scope, Arguments& typed);
  tree::Window resolve_window(const ast::Window& window, const Scope& scope);
  /// The rows of a generator or table function. `names` may settle how many columns there are.
  Rows generate(const ast::Call& call, Span span, std::size_t names, const Scope& scope, Relation::Generate how = {});
  [[nodiscard]] CallBinding binding_of(const ast::Call& call) const;

  // column_names.cpp
  /// Sets `identity` if the name is one column.
  const Expr* resolve_name(ast::Names parts, const Scope& scope, std::uint64_t* identity = nullptr);
  /// A name that an engine gives a meaning without any column of a table. Null for any other.
  const Expr* resolve_built_in_name(ast::Names parts);
  std::optional<Reference> resolve_in_scope(ast::Names parts, const Scope& scope);
  std::optional<Reference> resolve_known(ast::Names parts, const Rows& rows);
  std::optional<Reference> resolve_as_group_key(const ast::Name& name, const Scope& scope);
  std::optional<Reference> resolve_unknown(ast::Names parts, const Rows& rows, bool unlikely);
  std::optional<Reference> resolve_inner_or_outer(const ast::Name& name, const Scope& scope);
  [[nodiscard]] std::size_t qualifier_length(ast::Names parts, const Scope& scope) const;
  const Expr* select_field(const Expr* base, const ast::Name& name, Span span);
  void report_unknown(ast::Names parts, const Scope& scope);
  void note_qualification(ast::Names parts, const Qualifier* qualifier);

  // nodes.cpp
  std::string_view keep(std::string text) { return tree_.texts.emplace_front(std::move(text)); }
  const Expr* add_expr(Expr expr) { return &tree_.exprs.emplace_back(std::move(expr)); }
  const Expr* use(tree::ColumnId column, Type type, Span span);
  /// Stands for any or all of the columns.
  const Expr* use_any(const tree::ColumnIds& columns, std::string_view what, Span span, Role role = Role::kIdentity);
  tree::ColumnId number(tree::Column column);
  tree::ColumnId merged(tree::ColumnIds columns, Role role = Role::kIdentity);
  Column new_column(std::string_view name, Type type, tree::ColumnId id);
  Column computed_column(std::string_view name, const Expr* value);
  /// Makes `node` the relation of `rows`, with their outputs listed or not.
  void add_query(Rows& rows, Relation::Node node, Span span);
  void add_relation(Rows& rows, Relation::Node node, Span span);
  /// Puts a relation that is not modelled over that of `rows`.
  void add_opaque(Rows& rows, std::string_view what, Span span, Conditions conditions = {});
  /// For a relation of which nothing is known but what its values come from.
  Rows unknown_rows(Span span, tree::ColumnIds sources = {}, Role role = Role::kIdentity);

  void note_reliance_on_frozen_columns() {
    if (references_ != nullptr) references_->relies_on_frozen_columns = true;
  }
  [[nodiscard]] std::string_view whole_text() const { return summary_.text.source->text(); }

  BoundText& text_;
  Summary& summary_;
  const Syntax& syntax_;
  tree::Tree& tree_;
  TextReferences* references_;

  absl::node_hash_map<const ast::Cte*, CteState> ctes_;
  /// A named window or a pipe's grouping key is resolved at each use, and such uses may nest.
  absl::flat_hash_map<const ast::Subquery*, const Expr*> subqueries_;
  std::vector<std::pair<std::string_view, Type>> lambda_parameters_;
  const Rows* pipe_input_ = nullptr;
  /// If set, gathers the identities of the columns that expressions name.
  absl::flat_hash_set<std::uint64_t>* mentioned_ = nullptr;
  std::uint64_t next_identity_ = 1;
  std::size_t aggregates_seen_ = 0;
  int query_depth_ = 0;
  bool in_aggregate_ = false;
  bool in_window_ = false;
  bool star_seen_ = false;

  std::forward_list<Qualifier> qualifiers_;
  std::forward_list<std::pair<ast::Name, ast::Expr>> star_arguments_;
};

}  // namespace viewshed::resolver
