#pragma once

#include "parser/ast_expr.h"

namespace viewshed::ast {

struct Relation;

struct Property {
  std::string_view key;
  /// The constant's value; for any other expression, such as `secret('a', 'b')`, its text.
  std::string_view value;
  bool is_constant = true;
  Span key_span;
  Span value_span;
};

/// `db.t`, ``parquet.`uri` ``, `dfs.tmp.`file``, or `IDENTIFIER(text)`. Only the resolver can tell a table from a path.
struct TableName {
  /// Empty if `dynamic` is set.
  Names parts;
  const Expr* dynamic = nullptr;
  Span span;
};

struct Alias {
  Name name;
  Names columns;
  /// From `AS`, if any, to the end of the column list. If there is no alias: empty, at the offset where one would go.
  Span span;
};

struct ColumnDefinition {
  Name name;
  /// Null where only names are listed.
  const Type* type = nullptr;
  std::string_view comment;
};

struct TableRef {
  TableName name;
  /// `WITH (…)` in Spark, `('k'='v')` in Hive.
  List<Property> options;
  /// `VERSION AS OF …`, `FOR SYSTEM_TIME AS OF …` and their like.
  const Expr* as_of = nullptr;
  /// The whole `TABLESAMPLE (…)` clause.
  Span sample;
  Exprs sample_arguments;
  /// The relation of a `TABLE name` query or argument, whose `Select` spans those words.
  bool is_table_query = false;
};

/// `(query)`. The relation's span covers the parentheses.
struct DerivedTable {
  const Query* query = nullptr;
  bool lateral = false;
};

/// `range(3)`, `read_files(…)`, `explode(a)`, `UNNEST(a, b)`, Trino's and Drill's `TABLE(f(…))`, or Hive's
/// `noop(ON t PARTITION BY …)`, whose input is an argument of kind `Subquery::kTable`.
struct TableFunction {
  Call call;
  bool with_ordinality = false;
  /// The PARTITION BY and ORDER BY expressions over its table argument.
  Exprs input_keys;
  /// The columns that `JSON_TABLE` lists, with nested ones in their places. One `FOR ORDINALITY` has no type.
  List<ColumnDefinition> columns;
};

struct InlineTable {
  List<Exprs> rows;
};

/// `(a JOIN b)`, which may have an alias.
struct Parenthesized {
  const Relation* inner = nullptr;
};

/// The rows that reach a step of a `Pipeline`.
struct PipeInput {};

struct Join {
  /// A comma is `kCross`.
  enum class Kind : std::uint8_t { kInner, kCross, kLeft, kRight, kFull, kSemi, kAnti };
  Kind kind = Kind::kInner;
  bool is_comma = false;
  bool natural = false;
  const Relation* right = nullptr;
  const Expr* on = nullptr;
  Names using_columns;
};

struct LateralView {
  const Expr* generator = nullptr;
  Name alias;
  Names columns;
  bool is_outer = false;
};

struct Pivot {
  /// Each may be a `Named`.
  Exprs aggregates;
  Exprs for_columns;
  /// Each may be a `Named`, a row, or both.
  Exprs values;
  Alias alias;
};

struct Unpivot {
  struct Group {
    Exprs columns;
    Name alias;
  };
  Names value_columns;
  Name name_column;
  List<Group> groups;
  Alias alias;
};

/// A relation and what is applied to it, from the left.
struct Joined {
  using Step = std::variant<Join, LateralView, Pivot, Unpivot>;
  const Relation* first = nullptr;
  List<Step> steps;
};

struct Relation {
  std::variant<TableRef, DerivedTable, TableFunction, InlineTable, Parenthesized, PipeInput, Joined> node;
  Alias alias;
  /// With the alias.
  Span span;
  /// The event time of a stream's `WATERMARK`. A `Named` one is a further column.
  const Expr* watermark = nullptr;
  bool is_stream = false;
  bool is_sampled = false;
};

struct SelectItem {
  const Expr* value = nullptr;
  /// One name, or several for `generator(…) AS (a, b)`.
  Names aliases;
  /// With the aliases.
  Span span;
};

/// `TRANSFORM`, `MAP` or `REDUCE … USING 'script'`. Its inputs are the select items.
struct Transform {
  std::string_view script;
  List<ColumnDefinition> outputs;
  Span span;
};

struct NamedWindow {
  Name name;
  Window window;
};

/// `FROM t` with no SELECT has one item, a `Star` with an empty span.
struct Select {
  /// `kSets` is also any mix of keys, ROLLUP and CUBE. `kOther` is one that is not spelled out.
  enum class Grouping : std::uint8_t { kPlain, kRollup, kCube, kSets, kOther };

  bool distinct = false;
  List<SelectItem> items;
  const Transform* transform = nullptr;
  const Relation* from = nullptr;
  const Expr* where = nullptr;
  /// Every key, with ROLLUP, CUBE and GROUPING SETS flattened.
  Exprs group_by;
  Grouping grouping = Grouping::kPlain;
  /// For `kSets`. Each expression is one of `group_by`.
  List<Exprs> grouping_sets;
  bool group_by_all = false;
  const Expr* having = nullptr;
  List<NamedWindow> windows;
  const Expr* qualify = nullptr;
  /// It is `FROM source KEYS (…) SEQUENCE BY …` of a pipeline. `group_by` then has all that picks rows.
  bool applies_changes = false;
};

/// Operators of one precedence, applied from the left. There is one operand more than operators.
struct SetOperation {
  struct Op {
    enum class Kind : std::uint8_t { kUnion, kIntersect, kExcept };
    Kind kind = Kind::kUnion;
    bool all = false;
  };
  List<const Query*> operands;
  List<Op> operators;
  /// `UNION ALL BY NAME`: columns are matched by name, and those that an operand lacks are NULL.
  bool by_name = false;
};

/// A query in parentheses.
struct Nested {
  const Query* query = nullptr;
};

/// Spark's `query |> step |> step`. Each step is a query whose leftmost relation, or first set operand, is a
/// `PipeInput`: `|> WHERE c` is `SELECT * FROM <input> WHERE c`.
struct Pipeline {
  struct Step {
    enum class Kind : std::uint8_t {
      kQuery,
      kKeepScope,  // WHERE, JOIN, ORDER BY, LIMIT, AS, PIVOT…: table aliases stay visible to later steps
      kExtend,     // the items are appended
      kSet,        // each item replaces the column that its alias names
      kDrop,       // each item is a column to remove
      kAggregate,  // the grouping keys come first among the items
    };
    Kind kind = Kind::kQuery;
    const Query* query = nullptr;
  };
  const Query* input = nullptr;
  List<Step> steps;
};

struct Cte {
  Name name;
  Names columns;
  const Query* query = nullptr;
  /// From the name to the closing parenthesis.
  Span span;
};

/// Athena's `USING EXTERNAL FUNCTION f(…) RETURNS type LAMBDA 'implementation'`.
struct ExternalFunction {
  Name name;
  const Type* returns = nullptr;
  std::string_view implementation;
};

struct Query {
  List<Cte> ctes;
  bool recursive = false;
  /// From WITH to the last CTE's closing parenthesis.
  Span with;
  std::variant<Select, SetOperation, InlineTable, Nested, Pipeline> body;
  /// The keys of ORDER BY, SORT BY, CLUSTER BY and DISTRIBUTE BY.
  List<SortKey> order_by;
  bool order_by_all = false;
  /// Of LIMIT or FETCH.
  const Expr* limit = nullptr;
  const Expr* offset = nullptr;
  bool with_ties = false;
  /// From its first token to its last, without parentheses around the whole.
  Span span;
};

}  // namespace viewshed::ast
