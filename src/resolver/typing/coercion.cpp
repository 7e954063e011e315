#include <algorithm>

#include "resolver/typing/decimal.h"
#include "resolver/typing/kinds.h"
#include "resolver/typing/typing.h"

namespace viewshed::resolver {
namespace {

Type common_number(const Type& a, const Type& b, const Syntax& syntax) {
  if (is_floating(a) || is_floating(b)) {
    if (a.kind() == Kind::kDouble || b.kind() == Kind::kDouble) return Type(Kind::kDouble);
    const bool loses_digits = syntax.ansi || is_decimal(a) || is_decimal(b);
    return Type(syntax.dialect == Dialect::kSpark && loses_digits ? Kind::kDouble : Kind::kFloat);
  }
  if (is_decimal(a) || is_decimal(b)) {
    return wider_decimal(as_decimal(a, syntax.dialect), as_decimal(b, syntax.dialect), syntax.dialect);
  }
  return Type(std::max(a.kind(), b.kind()));
}

Type common_text(const Type& a, const Type& b, Dialect dialect) {
  if (dialect == Dialect::kHive || !has_length(a) || !has_length(b)) return Type(Kind::kString);
  return Type(a.kind() == b.kind() ? a.kind() : Kind::kChar, std::max(a.precision(), b.precision()));
}

/// `other` is no text.
Type common_with_text(const Type& text, const Type& other, const Syntax& syntax) {
  if (syntax.dialect == Dialect::kTrino || is_nested(other)) return {};
  if (syntax.dialect == Dialect::kSpark && syntax.ansi) {
    if (is_numeric(other)) return Type(is_integral(other) ? Kind::kBigInt : Kind::kDouble);
    return is_interval(other) ? Type() : other;
  }
  if (other.kind() == Kind::kBoolean || other.kind() == Kind::kBinary) return {};
  return has_length(text) ? Type(Kind::kString) : text;
}

Type common_datetime(const Type& a, const Type& b) {
  for (const Kind kind : {Kind::kTimestampLocalZone, Kind::kTimestamp}) {
    if (a.kind() == kind || b.kind() == kind) return Type(kind);
  }
  return Type(Kind::kTimestampNtz);
}

/// Children pair up by position, and keep the names of `a`.
Type common_nested(const Type& a, const Type& b, const Syntax& syntax) {
  if (a.children().size() != b.children().size()) return {};
  std::vector<Field> children(a.children().begin(), a.children().end());
  for (std::size_t i = 0; i < children.size(); ++i) {
    children[i].type = common_type(children[i].type, b.children()[i].type, syntax);
  }
  return with_children(a, std::move(children));
}

/// Nothing if `type` holds no char or varchar.
std::optional<Type> without_lengths(const Type& type) {
  if (has_length(type)) return Type(Kind::kString);
  const std::span<const Field> children = type.children();
  std::vector<Field> changed;
  for (std::size_t i = 0; i < children.size(); ++i) {
    std::optional<Type> child = without_lengths(children[i].type);
    if (!child) continue;
    if (changed.empty()) changed.assign(children.begin(), children.end());
    changed[i].type = std::move(*child);
  }
  return changed.empty() ? std::nullopt : std::optional(with_children(type, std::move(changed)));
}

}  // namespace

Type read_type(const Type& stored, const Syntax& syntax) {
  if (syntax.dialect != Dialect::kSpark || !(has_length(stored) || is_nested(stored))) return stored;
  return without_lengths(stored).value_or(stored);
}

Type common_type(const Type& a, const Type& b, const Syntax& syntax) {
  if (is_void(b) || a == b) return a;
  if (is_void(a)) return b;
  if (!a.known() || !b.known()) return {};
  if (is_numeric(a) && is_numeric(b)) return common_number(a, b, syntax);
  if (is_text(a) && is_text(b)) return common_text(a, b, syntax.dialect);
  if (is_text(a)) return common_with_text(a, b, syntax);
  if (is_text(b)) return common_with_text(b, a, syntax);
  if (is_datetime(a) && is_datetime(b)) return common_datetime(a, b);
  if (a.kind() != b.kind()) return {};
  if (is_nested(a)) return common_nested(a, b, syntax);
  if (!is_interval(a)) return {};
  return Type(a.kind(), std::min(a.precision(), b.precision()), std::max(a.scale(), b.scale()));
}

Type set_operation_type(const Type& a, const Type& b, const Syntax& syntax) {
  // Hive keeps the greater length here, though not in a CASE.
  if (has_length(a) && a.kind() == b.kind()) return Type(a.kind(), std::max(a.precision(), b.precision()));
  return common_type(a, b, syntax);
}

}  // namespace viewshed::resolver
