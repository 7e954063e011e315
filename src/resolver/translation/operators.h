#pragma once

#include "resolver/translation/writer.h"

namespace viewshed::resolver::translation {

Sql write_constant(Writer& writer, const tree::Expr& expr);

/// `left` is used up, so that a long chain is written in linear time.
Sql write_binary(Writer& writer, ast::BinaryOp op, Sql left, Sql right);

/// Any but IN with a subquery.
Sql write_operation(Writer& writer, const tree::Expr::Operation& operation, Sqls operands, const Type& type);

Sql write_interval(Writer& writer, const ast::Interval& interval, const Sqls& values, const Type& type);
Sql write_field(Writer& writer, const Sql& base, std::string_view name, const Type& type);
Sql write_subscript(Writer& writer, const Sql& base, const Sql& index, const Type& type);

/// `+`, `DIV`.
std::string_view symbol_of(ast::BinaryOp op);

}  // namespace viewshed::resolver::translation
