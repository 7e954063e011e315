// The functions on arrays, maps and structs.

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "resolver/translation/casts.h"
#include "resolver/translation/functions.h"
#include "resolver/translation/operators.h"

namespace viewshed::resolver::translation {
namespace {

/// Every second value, from `first` on.
Sqls every_other(const Sqls& values, std::size_t first) {
  Sqls picked;
  for (std::size_t i = first; i < values.size(); i += 2) picked.push_back(values[i]);
  return picked;
}

Sql write_map(Writer& writer, Sqls& arguments, const Type& type) {
  if (arguments.size() % 2 != 0 || type.kind() != Kind::kMap) return writer.decline_for(arguments);
  if (arguments.empty()) return writer.plain_cast({"map()"}, type);
  Sqls keys = every_other(arguments, 0);
  Sqls values = every_other(arguments, 1);
  absl::flat_hash_set<std::string_view> seen;
  const auto is_new_constant = [&](const Sql& key) {
    return key.constant != nullptr && is_alike(key.type, key_of(type)) && seen.insert(key.text).second;
  };
  if (!std::ranges::all_of(keys, is_new_constant))
    return writer.decline("it fails on a key that is NULL or repeated, so the keys must be distinct constants");
  unify(writer, values, value_of(type));
  for (std::size_t i = 0; i < values.size(); ++i) arguments[(2 * i) + 1] = values[i];
  return writer.write({"=", "MAP(ARRAY[$2], ARRAY[$3])", "MAP[$1]"}, {joined(arguments), joined(keys), joined(values)},
                      type, "map($1)");
}

template <bool kIsNamed>
Sql write_struct(Writer& writer, Sqls& arguments, const Type& type) {
  const Sqls values = kIsNamed ? every_other(arguments, 1) : arguments;
  if (type.kind() != Kind::kStruct || type.children().size() != values.size())
    return writer.decline("the names of its fields are not constants");
  Sqls named;
  for (const Field& field : type.children())
    named.insert(named.end(), {writer.string(field.name), values[named.size() / 2]});
  // Spark names a field after its column.
  return writer.write({kIsNamed ? "=" : "~named_struct($1)", "CAST(ROW($2) AS $T)"}, {joined(named), joined(values)},
                      type, "named_struct($1)");
}

Sql write_index(Writer& writer, Sqls& arguments, const Type& type) {
  writer.differs(Difference::Kind::kSpelling);
  return write_subscript(writer, arguments[0], arguments[1], type);
}

Sql write_contains(Writer& writer, Sqls& arguments, const Type& type) {
  if (!is_alike(element_of(arguments[0].type), arguments[1].type) || is_nested(arguments[1].type))
    return writer.decline_for(arguments);
  if (!writer.is_from(kFromHive)) return writer.write({"~array_contains($*)", "~contains($*)"}, arguments, type);
  // Hive never gives NULL.
  return writer.write({"coalesce(array_contains($*), FALSE)", "coalesce(contains($*), FALSE)"}, arguments, type);
}

Sql write_sorted(Writer& writer, Sqls& arguments, const Type& type) {
  // Hive and Spark put NULL first, and Trino last.
  const std::string_view trino = is_nested(element_of(type))
                                     ? "-it cannot compare the NULLs in nested values"
                                     : "filter($1, _e -> _e IS NULL) || array_sort(filter($1, _e -> _e IS NOT NULL))";
  return writer.write({"=", trino}, arguments, type, "sort_array($1)");
}

constexpr Rule kCollectionRules[] = {
    {kHiveOrSpark, "array", "|.+", kSame, write_array},
    {kHiveOrSpark, "map", "|.+", kNotStandard, write_map},
    {kHiveOrSpark, "struct", ".+", kNotStandard, write_struct<false>},
    {kHiveOrSpark, "named_struct", "..+", kNotStandard, write_struct<true>},
    {kFromHive, "index", "..", kSame, write_index},
    // The size of NULL is -1, but not in Spark's ANSI mode.
    {kFromHive | kLenientSpark,
     "size",
     "A",
     {"?coalesce(size($1), -1)", "CAST(coalesce(cardinality($1), -1) AS $T)", "COALESCE(CARDINALITY($1), -1)"}},
    {kFromHive | kLenientSpark, "size", "M", {"?coalesce(size($1), -1)", "CAST(coalesce(cardinality($1), -1) AS $T)"}},
    {kFromTrino, "cardinality", "A", {"CAST(array_size($1) AS $T)", "=", "CAST(CARDINALITY($1) AS $T)"}},
    {kNotDrill, "array_contains contains", "A.", kNotStandard, write_contains},
    {kHiveOrSpark, "sort_array", "A", kNotStandard, write_sorted},
    // Hive gives an empty array for NULL.
    {kFromHive, "map_keys map_values", "M", {"coalesce($N($1), array())", "coalesce($N($1), ARRAY[])"}},
    {kFromSpark | kFromTrino, "map_keys map_values", "M", kNotStandard},
};

}  // namespace

std::span<const Rule> collection_rules() { return kCollectionRules; }

Sql write_array(Writer& writer, Sqls& items, const Type& type) {
  if (type.kind() != Kind::kArray || !element_of(type).known()) return writer.decline_for(items);
  if (items.empty()) return writer.write({"~CAST(array() AS $T)", "CAST(ARRAY[] AS $T)"}, items, type);
  unify(writer, items, element_of(type));
  return writer.write({"=", "ARRAY[$*]", "ARRAY[$*]"}, items, type, "array($*)");
}

}  // namespace viewshed::resolver::translation
