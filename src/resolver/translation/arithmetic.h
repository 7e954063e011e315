#pragma once

#include "resolver/translation/writer.h"

namespace viewshed::resolver::translation {

/// Calcite divides decimals to 16 digits. `long_quotient` divides the remainder too, which makes 32.
bool loses_digits_of_quotient(const Writer& writer, const Type& quotient);
Sql long_quotient(Writer& writer, const Sql& dividend, const Sql& divisor, const Type& type);

/// The operators on numbers, on their bits, and on dates.
Sql write_arithmetic(Writer& writer, ast::BinaryOp op, Sql left, Sql right);

/// `-` and `~`.
Sql write_sign(Writer& writer, ast::Operation::Kind kind, const Sql& value, const Type& type);

/// `left` is used up.
Sql infix(Sql left, std::string_view symbol, const Sql& right, Precedence precedence, Type type);

}  // namespace viewshed::resolver::translation
