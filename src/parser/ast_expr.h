#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <variant>

#include "base/span.h"

/// The syntax tree. Nodes live in an `Arena`, are immutable and need no destructor. Strings point into the parsed text
/// or the arena. A null pointer or an empty list is a clause that was left out. Spans are offsets into the whole text.
/// No tree is deeper than a small multiple of `limits::kMaxNesting`: operators, joins and set operations are flat
/// lists.
namespace viewshed::ast {

template <typename Node>
using List = std::span<const Node>;

struct Expr;
struct Query;
using Exprs = List<const Expr*>;

struct Name {
  /// Without quotes, in the author's case.
  std::string_view text;
  /// With the quotes. Empty if the name was left out.
  Span span;
  bool quoted = false;

  [[nodiscard]] bool present() const { return !span.empty(); }
};
using Names = List<Name>;

/// A type as written. The resolver gives it meaning.
struct Type {
  /// In lower case, words joined by one space: `decimal`, `array`, `row`, `interval day to second`,
  /// `timestamp with local time zone`.
  std::string_view name;
  /// Precision, scale or length.
  List<int> parameters;
  /// The element, the key and value, the alternatives, or the fields.
  List<Type> children;
  /// Set on the children of a struct or row.
  Name field;
  Span span;
};

struct Literal {
  enum class Kind : std::uint8_t { kNull, kBoolean, kNumber, kString, kBinary, kTyped };
  Kind kind = Kind::kNull;
  /// A string's value, unescaped and with adjacent strings joined. A number as written, with its suffix, and with the
  /// minus sign that stands directly before it. `true` or `false`.
  std::string_view value;
  /// For `DATE '…'` and its like: the type, in lower case.
  std::string_view type;
};

/// `INTERVAL 1 DAY 2 HOURS`, `INTERVAL '1-2' YEAR TO MONTH`, `INTERVAL '1 day'`, `INTERVAL (n) DAY`, `3 DAYS`.
struct Interval {
  Exprs values;
  /// Singular and in lower case, as written: one for each value, two for `TO`, or none.
  List<std::string_view> units;
  bool is_range = false;
};

/// `a` or `a.b.c`: a column, with any qualifiers and struct fields. Also `current_date` with no parentheses.
struct ColumnRef {
  Names parts;
};

/// `*`, `t.*` or `* EXCEPT (a, b.c)`, in a select list or as an argument.
struct Star {
  Names qualifier;
  List<Names> except;
};

/// `base.field`, where `base` is not a plain name.
struct FieldAccess {
  const Expr* base = nullptr;
  Name field;
};

enum class BinaryOp : std::uint8_t {
  kOr,
  kAnd,
  kEqual,
  kNotEqual,
  kNullSafeEqual,
  kLess,
  kLessEqual,
  kGreater,
  kGreaterEqual,
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kModulo,
  kIntegerDivide,
  kConcat,
  kBitAnd,
  kBitOr,
  kBitXor,
  kShiftLeft,
  kShiftRight,
  kShiftRightUnsigned,
};

/// `a + b - c`: operators of one precedence, applied from the left. There is one operand more than operators.
struct Chain {
  Exprs operands;
  List<BinaryOp> operators;
};

/// An operator that is not part of a chain. Its first operand is the value tested or changed.
struct Operation {
  enum class Kind : std::uint8_t {
    kNot,
    kNegate,
    kPlus,
    kBitNot,
    kIsNull,
    kIsTrue,
    kIsFalse,
    kIsUnknown,
    kIsDistinctFrom,
    kBetween,
    kIn,    // then the items, or one `Subquery` of kind `kSet`
    kLike,  // then the pattern and any escape character
    kIlike,
    kRlike,
    kLikeAny,  // then the patterns; also with ILIKE or SOME
    kLikeAll,
    kSubscript,  // `a[i]`
    kJsonPath,   // `a:b.c[0]`; the path is not kept
    kCollate,
    kAtTimeZone,
    kRow,    // `(a, b)`; `ROW(a, b)` and `STRUCT(a, b)` are calls
    kArray,  // `ARRAY[a, b]`
  };
  Kind kind = Kind::kNot;
  bool negated = false;
  Exprs operands;
};

/// `value AS name` in a row or a struct's arguments, or the argument `name => value`.
struct Named {
  Name name;
  const Expr* value = nullptr;
};

struct SortKey {
  enum class Nulls : std::uint8_t { kDefault, kFirst, kLast };
  /// Only ORDER BY orders all of a query's rows.
  enum class Clause : std::uint8_t { kOrder, kSort, kCluster, kDistribute };
  const Expr* value = nullptr;
  bool descending = false;
  Nulls nulls = Nulls::kDefault;
  Clause clause = Clause::kOrder;
};

struct Frame {
  enum class Unit : std::uint8_t { kRows, kRange, kGroups };
  enum class Bound : std::uint8_t { kUnboundedPreceding, kPreceding, kCurrentRow, kFollowing, kUnboundedFollowing };
  Unit unit = Unit::kRange;
  Bound start = Bound::kUnboundedPreceding;
  Bound end = Bound::kCurrentRow;
  bool excludes_rows = false;
  /// Those of the bounds that have one, in order.
  Exprs distances;
  /// Empty if there is no frame.
  Span span;
};

struct Window {
  /// The named window that this one is, or extends.
  Name base;
  Exprs partition_by;
  List<SortKey> order_by;
  Frame frame;
};

/// A function call. Special forms become calls with their arguments in the order of the comma form: `EXTRACT(u FROM x)`
/// is `extract('u', x)`, `TRIM(LEADING a FROM b)` is `ltrim(a, b)`, and the unit of `TIMESTAMPADD(DAY, …)` is a string.
struct Call {
  Names name;
  Exprs arguments;
  bool distinct = false;
  bool ignore_nulls = false;
  const Expr* filter = nullptr;
  /// `WITHIN GROUP (ORDER BY …)`, or an ORDER BY among the arguments.
  List<SortKey> order_by;
  const Window* over = nullptr;
};

struct Case {
  struct Branch {
    const Expr* when = nullptr;
    const Expr* then = nullptr;
  };
  const Expr* operand = nullptr;
  List<Branch> branches;
  const Expr* otherwise = nullptr;
};

/// `CAST`, `TRY_CAST` or `::`.
struct Cast {
  const Expr* value = nullptr;
  const Type* type = nullptr;
  bool is_try = false;
  /// It has a FORMAT or a collation.
  bool has_options = false;
};

struct Subquery {
  enum class Kind : std::uint8_t {
    kScalar,
    kExists,
    kSet,    // after IN, or ANY, SOME or ALL in a comparison
    kTable,  // the argument `TABLE(query)` or `TABLE name` of a table function
  };
  Kind kind = Kind::kScalar;
  const Query* query = nullptr;
};

struct Lambda {
  Names parameters;
  const Expr* body = nullptr;
};

/// `IDENTIFIER(text)` as a column, or with `call` as a function's name.
struct DynamicName {
  const Expr* text = nullptr;
  /// Its `name` is empty.
  const Call* call = nullptr;
};

/// `?` or `:name`.
struct Parameter {};

struct Expr {
  std::variant<Literal, Interval, ColumnRef, Star, FieldAccess, Chain, Operation, Named, Call, Case, Cast, Subquery,
               Lambda, DynamicName, Parameter>
      node;
  /// With any parentheses around it.
  Span span;

  template <typename Node>
  [[nodiscard]] const Node* as() const {
    return std::get_if<Node>(&node);
  }
};

}  // namespace viewshed::ast
