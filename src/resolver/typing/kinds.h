#pragma once

#include "catalog/type.h"

/// Families of types, and the parts of nested ones.
namespace viewshed::resolver {

using catalog::Type;
using Kind = Type::Kind;

inline bool is_integral(const Type& type) { return type.kind() >= Kind::kTinyInt && type.kind() <= Kind::kBigInt; }
inline bool is_floating(const Type& type) { return type.kind() == Kind::kFloat || type.kind() == Kind::kDouble; }
inline bool is_decimal(const Type& type) { return type.kind() == Kind::kDecimal; }
inline bool is_numeric(const Type& type) { return is_integral(type) || is_floating(type) || is_decimal(type); }
inline bool is_void(const Type& type) { return type.kind() == Kind::kVoid; }
inline bool has_length(const Type& type) { return type.kind() == Kind::kChar || type.kind() == Kind::kVarchar; }
inline bool is_text(const Type& type) { return type.kind() == Kind::kString || has_length(type); }
inline bool is_nested(const Type& type) { return type.kind() >= Kind::kArray; }

inline bool is_timestamp(const Type& type) {
  return type.kind() >= Kind::kTimestamp && type.kind() <= Kind::kTimestampLocalZone;
}
inline bool is_datetime(const Type& type) { return type.kind() == Kind::kDate || is_timestamp(type); }
inline bool is_interval(const Type& type) {
  return type.kind() >= Kind::kYearMonthInterval && type.kind() <= Kind::kCalendarInterval;
}

/// The child at `index` if `type` is of kind `container`. Each part of a NULL is void.
inline Type part_of(const Type& type, Kind container, std::size_t index) {
  if (is_void(type)) return type;
  return type.kind() == container ? type.children()[index].type : Type();
}
inline Type element_of(const Type& array) { return part_of(array, Kind::kArray, 0); }
inline Type key_of(const Type& map) { return part_of(map, Kind::kMap, 0); }
inline Type value_of(const Type& map) { return part_of(map, Kind::kMap, 1); }

/// `interval` with every field of its kind. One of Hive's has no fields, and stays so.
inline Type with_all_fields(const Type& interval) {
  if (interval.precision() == Type::kNoField) return interval;
  return interval.kind() == Kind::kYearMonthInterval ? Type(interval.kind(), Type::kYear, Type::kMonth)
                                                     : Type(interval.kind(), Type::kDay, Type::kSecond);
}

/// A type of the kind of the nested type `model`, with other children.
inline Type with_children(const Type& model, std::vector<catalog::Field> children) {
  if (model.kind() == Kind::kArray) return Type::array(children[0].type);
  if (model.kind() == Kind::kMap) return Type::map(children[0].type, children[1].type);
  return model.kind() == Kind::kStruct ? Type::structure(std::move(children)) : Type::union_of(std::move(children));
}

inline int bits_of(const catalog::Type& integer) {
  return 8 << (static_cast<int>(integer.kind()) - static_cast<int>(catalog::Type::Kind::kTinyInt));
}

}  // namespace viewshed::resolver
