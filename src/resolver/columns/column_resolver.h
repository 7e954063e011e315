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

/// Resolves the column names of one bound text, and fills in its summary's columns, types and origins. It goes on after
/// any error, with an unknown type. Each group of members is defined in the file that its heading names.
class ColumnResolver {
 public:
  ColumnResolver(BoundText& text, TextReferences* references)
      : text_(text), summary_(text.summary), syntax_(text.syntax), references_(references) {}

  void run();

 private:
  /// A query's outputs, and the FROM clause that its ORDER BY may still see.
  struct QueryRows {
    Rows output;
    Rows from;
    ast::List<ast::NamedWindow> windows;
    std::vector<TextReferences::Output> items;
  };
  struct CteState {
    const Scope* outer = nullptr;
    bool recursive = false;
    bool resolving = false;
    /// While a recursive CTE is resolved, its columns stand for themselves, as origins in this made-up input.
    std::uint32_t placeholder = 0;
    std::optional<Rows> rows;
  };
  /// A resolved name: a column, or a field of one.
  struct Reference {
    Type type;
    std::uint64_t id = 0;
  };
  /// What a subquery in an expression gives.
  struct SubqueryValue {
    Type type;
    OriginSet origins;
  };
  struct Arguments {
    absl::InlinedVector<Operand, 4> operands;
    OriginSet origins;
  };

  // statements.cpp
  Rows resolve_statement(const ast::Statement& statement);
  Rows resolve_view_query(const ast::Query& query, const catalog::View& view);
  void add_generated_columns(Rows& rows, std::span<const Field> declared);
  Rows resolve_paths();
  Rows resolve_insert(const ast::Insert::Target& target);
  Rows resolve_modify(const ast::Modify& modify);
  Rows target_columns(const catalog::Table& table);
  std::vector<std::size_t> pick_outputs(const Rows& rows, const catalog::View& view);
  void publish(Rows rows);

  // queries.cpp
  Rows resolve_query(const ast::Query& query, const Scope* outer);
  QueryRows resolve_query_rows(const ast::Query& query, const Scope* outer, const ast::Cte* defines = nullptr);
  QueryRows resolve_set_operation(const ast::SetOperation& operation, const Scope* outer, const ast::Cte* defines);
  void merge_branch(Rows& rows, const Rows& branch, Span span);
  void merge_by_name(Rows& rows, const Rows& branch);
  Rows resolve_inline_table(const ast::InlineTable& table, const Scope* outer);
  void resolve_order(const ast::Query& query, QueryRows& rows, const Scope* outer);
  void declare_ctes(ast::List<ast::Cte> ctes, bool recursive, const Scope* outer);
  Rows cte_rows(const ast::Cte& cte, Span mention);
  void rename(Rows& rows, ast::Names names);
  void rename(Rows& rows, std::span<const std::string_view> names, Span span);

  // pipelines.cpp
  QueryRows resolve_pipeline(const ast::Pipeline& pipeline, const Scope* outer);
  void set_or_drop(Rows& rows, const ast::Pipeline::Step& step, const Scope* outer);

  // selects.cpp
  QueryRows resolve_select(const ast::Select& select, const Scope* outer);
  void resolve_item(const ast::SelectItem& item, const Scope& scope, QueryRows& rows);
  void resolve_key(const ast::Expr& key, const Scope& scope, Rows& output, Role role);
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
  /// Those of `JSON_TABLE`, each of which may come from any argument.
  Rows listed_columns(const ast::TableFunction& function, const Scope& scope);
  void apply_watermark(Rows& rows, const ast::Expr& time);
  Rows scan(const RelationBinding& binding, Span span);
  void freeze(Rows& rows, const ObjectName& name, const ast::Relation& relation);
  void apply_alias(Rows& rows, const ast::Alias& alias);
  void qualify(Rows& rows, Qualifier qualifier);
  /// Two mentions of one CTE have different columns, while a column repeated within one stays the same.
  void renumber(Rows& rows);

  // joins.cpp
  Rows resolve_joined(const ast::Joined& joined, const Scope* outer, const Scope* lateral);
  void apply_join(Rows& rows, const ast::Join& join, const Scope* outer, const Scope* lateral);
  std::vector<Column> merge_keys(Rows& left, Rows& right, const ast::Join& join);
  void apply_lateral_view(Rows& rows, const ast::LateralView& view, const Scope* outer);
  void apply_pivot(Rows& rows, const ast::Pivot& pivot, const Scope* outer);
  void apply_unpivot(Rows& rows, const ast::Unpivot& unpivot, const Scope* outer);

  // expressions.cpp
  /// Adds the origins of `expr` to `origins`, as passing through `role`.
  Type evaluate(const ast::Expr& expr, const Scope& scope, OriginSet& origins, Role role);
  Type evaluate_chain(const ast::Chain& chain, const Scope& scope, OriginSet& origins, Role role);
  Type evaluate_case(const ast::Case& choice, const Scope& scope, OriginSet& origins, Role role);
  Type evaluate_subquery(const ast::Subquery& subquery, const Scope& scope, OriginSet& origins, Role role);
  Type evaluate_call(const ast::Call& call, const Scope& scope, OriginSet& origins, Role role);
  Type evaluate_lambda(const ast::Lambda& lambda, std::span<const Type> types, const Scope& scope, OriginSet& origins);
  Arguments evaluate_arguments(const ast::Call& call, const Builtin* builtin, const Scope& scope);
  void evaluate_window(const ast::Window& window, const Scope& scope, OriginSet& origins, Role role);
  /// The columns of a generator or table function. `names` may settle how many there are.
  Rows generate(const ast::Call& call, std::size_t names, const Scope& scope);
  [[nodiscard]] CallBinding binding_of(const ast::Call& call) const;

  // column_names.cpp
  Reference resolve_name(ast::Names parts, const Scope& scope, OriginSet& origins, Role role);
  std::optional<Reference> resolve_in_scope(ast::Names parts, const Scope& scope, OriginSet& origins, Role role);
  std::optional<Reference> resolve_known(ast::Names parts, const Rows& rows, OriginSet& origins, Role role);
  std::optional<Reference> resolve_as_group_key(const ast::Name& name, const Scope& scope, OriginSet& origins,
                                                Role role);
  [[nodiscard]] std::size_t qualifier_length(ast::Names parts, const Scope& scope) const;
  bool resolve_unknown(ast::Names parts, const Rows& rows, bool unlikely, OriginSet& origins, Role role);
  Type select_fields(Type type, ast::Names fields);
  void report_unknown(ast::Names parts, const Scope& scope);
  void note_qualification(ast::Names parts, const Qualifier* qualifier);
  /// The origins of the column `name` among unknown ones.
  OriginSet assume_column(const UnknownColumns& rest, std::string_view name);

  // Small helpers, here.
  std::string_view keep(std::string text) { return texts_.emplace_front(std::move(text)); }
  Column new_column(std::string_view name, Type type, OriginSet origins = {}) {
    return {.name = name, .type = std::move(type), .origins = std::move(origins), .id = next_id_++};
  }
  void note_reliance_on_frozen_columns() {
    if (references_ != nullptr) references_->relies_on_frozen_columns = true;
  }
  [[nodiscard]] std::string_view whole_text() const { return summary_.text.source->text(); }
  /// For a relation of which nothing is known.
  static Rows unknown_rows(OriginSet origins = {}) {
    Rows rows;
    rows.unknown.push_back({.origins = std::move(origins)});
    return rows;
  }

  BoundText& text_;
  Summary& summary_;
  const Syntax& syntax_;
  TextReferences* references_;

  absl::node_hash_map<const ast::Cte*, CteState> ctes_;
  /// A named window or a pipe's grouping key is evaluated at each use, and such uses may nest.
  absl::flat_hash_map<const ast::Subquery*, SubqueryValue> subqueries_;
  absl::flat_hash_map<std::pair<std::uint32_t, std::string>, std::uint32_t> assumed_;
  /// For each input, how many of its `assumed_columns` came from tables and not from the text.
  std::vector<std::size_t> borrowed_columns_;
  std::vector<std::pair<std::string_view, Type>> lambda_parameters_;
  const Rows* pipe_input_ = nullptr;
  /// If set, gathers the ids of the columns that expressions name.
  absl::flat_hash_set<std::uint64_t>* mentioned_ = nullptr;
  std::uint64_t next_id_ = 1;
  std::size_t aggregates_seen_ = 0;
  int query_depth_ = 0;
  bool in_aggregate_ = false;
  bool in_window_ = false;
  bool star_seen_ = false;

  // Names and nodes that the text does not hold.
  std::forward_list<std::string> texts_;
  std::forward_list<Qualifier> qualifiers_;
  std::forward_list<std::pair<ast::Name, ast::Expr>> star_arguments_;
  std::forward_list<Type> types_;
};

}  // namespace viewshed::resolver
