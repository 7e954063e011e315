#pragma once

#include "resolver/translation/writer.h"

/// Casts, with the meaning that the source gives them.
namespace viewshed::resolver::translation {

/// As the source's CAST does.
Sql cast(Writer& writer, const Sql& value, const Type& type);

/// As the source does where the text has no CAST. Text of any length counts as one type.
Sql convert(Writer& writer, const Sql& value, const Type& type);

/// The same, but a number that every engine widens without loss is left for the target to widen.
Sql widen(Writer& writer, const Sql& value, const Type& type);

/// Converts the branches of a CASE or the like, so that the target finds `type` for them.
void unify(Writer& writer, std::span<Sql> values, const Type& type);

/// What the source converts two values to before it compares them. Unknown where that is not known.
Type comparison_type(Writer& writer, const Sql& a, const Sql& b);

/// A whole number cut to the bits of a narrower type, as Java does it.
Sql wrapped(Writer& writer, const Sql& value, const Type& type);

/// Whether the target gives the two one type.
bool is_alike(const Type& a, const Type& b);

}  // namespace viewshed::resolver::translation
