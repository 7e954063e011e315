#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/syntax.h"
#include "catalog/type.h"
#include "parser/ast_expr.h"

/// Each dialect's type rules. They never refuse: what cannot be typed is unknown, and unknown in gives unknown out
/// unless the result does not depend on it.
namespace viewshed::resolver {

using catalog::Field;
using catalog::Type;

/// An operand. Rules look at `expr`, which may be null, for constants and for the names of struct fields.
struct Operand {
  Type type;
  const ast::Expr* expr = nullptr;
};
using Operands = std::span<const Operand>;

Type declared_type(const ast::Type& type, const Syntax& syntax);
Type literal_type(const ast::Literal& literal, const Syntax& syntax);
Type interval_type(const ast::Interval& interval, const Syntax& syntax);
Type cast_type(const ast::Type& type, const Syntax& syntax);
Type binary_type(ast::BinaryOp op, const Operand& left, const Operand& right, const Syntax& syntax);
Type operation_type(ast::Operation::Kind kind, Operands operands, const Syntax& syntax);

/// The type of a stored column when a query reads it: Spark reads `varchar` as `string`.
Type read_type(const Type& stored, const Syntax& syntax);

/// What the branches of a CASE, or the rows of an inline table, widen to.
Type common_type(const Type& a, const Type& b, const Syntax& syntax);

/// What the branches of a set operation widen to.
Type set_operation_type(const Type& a, const Type& b, const Syntax& syntax);

/// `base.name`, through arrays and maps. Nothing if `base` is known to have no such field.
std::optional<Field> field_of(const Type& base, std::string_view name, const Syntax& syntax);

/// A built-in function's entry in the table of signatures.
struct Builtin;

/// `name` is compared without case. Null if the dialect has no such function.
const Builtin* find_builtin(std::string_view name, Dialect dialect);

bool is_aggregate(const Builtin& function);
bool is_generator(const Builtin& function);

/// Whether it may stand with no parentheses, as `current_date` does.
bool is_niladic(const Builtin& function);

/// `arguments` are the call's, with `*` expanded; then the keys of any WITHIN GROUP. A lambda's type is its body's.
Type call_type(const Builtin& function, Operands arguments, const Syntax& syntax);

/// The types of the `count` parameters of a lambda that follows the arguments `before`.
std::vector<Type> lambda_parameter_types(const Builtin& function, Operands before, std::size_t count);

/// The columns that a generator or table function gives, with their default names. Empty if they cannot be known.
std::vector<Field> generator_columns(const Builtin& function, Operands arguments, const Syntax& syntax);

/// How many of a column reference's first parts name its table. Fewer than all.
using Qualifiers = absl::FunctionRef<std::size_t(const ast::ColumnRef&)>;

inline std::size_t all_but_last_part(const ast::ColumnRef& column) { return column.parts.size() - 1; }

/// The name of an output that has no alias and is no plain column: `_c1`, `_col1`, `EXPR$1`, or in Spark the printed
/// expression, such as `(a + 1)`. `position` counts from 0.
std::string generated_name(const ast::Expr& value, std::size_t position, std::string_view text, const Syntax& syntax,
                           Qualifiers qualifiers = all_but_last_part);

}  // namespace viewshed::resolver
