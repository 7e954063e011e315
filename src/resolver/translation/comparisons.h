#pragma once

#include "resolver/translation/writer.h"

namespace viewshed::resolver::translation {

/// Converts two values as the source does before it compares them. False if that was declined.
bool make_comparable(Writer& writer, Sql& a, Sql& b);

Sql write_comparison(Writer& writer, ast::BinaryOp op, Sql left, Sql right);
/// `is_only_tested` if NULL and FALSE come to the same where it stands.
Sql write_between(Writer& writer, bool negated, const Sqls& operands, bool is_only_tested);
Sql write_in(Writer& writer, bool negated, Sqls operands);

/// Fills in a form that binds as a comparison does.
Sql write_test(Writer& writer, std::string_view form, const Sqls& operands);
Sql negated_if(bool negated, Sql value);

}  // namespace viewshed::resolver::translation
