// Aggregates and window functions.

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "resolver/translation/arithmetic.h"
#include "resolver/translation/casts.h"
#include "resolver/translation/functions.h"

namespace viewshed::resolver::translation {
namespace {

Sql write_count(Writer& writer, Sqls& arguments, const Type& type) {
  const std::string name = writer.to_standard() ? "COUNT" : "count";
  if (arguments.empty()) return writer.fill(name + "(*)$@", arguments, type);
  const bool is_distinct = !writer.subject.distinct.empty();
  if (is_distinct && std::ranges::any_of(arguments, is_nested, &Sql::type)) return writer.decline_for(arguments);
  if (arguments.size() > 1 && (!is_distinct || writer.subject.has_window)) return writer.decline_for(arguments);
  if (is_distinct && writer.subject.has_window) {
    return writer.write({"~CAST(coalesce(size(collect_set($1)$@), 0) AS $T)",
                         "~coalesce(cardinality(array_distinct(filter(array_agg($1)$@, _e -> _e IS NOT NULL))), 0)"},
                        arguments, type);
  }
  if (is_void(arguments[0].type)) arguments[0] = convert(writer, arguments[0], Type(Kind::kInt));
  if (arguments.size() == 1 || !writer.to_trino()) return writer.fill(name + "($!$*)$@", arguments, type);
  Sqls tests;
  for (const Sql& argument : arguments)
    tests.push_back(writer.fill("($1 IS NOT NULL)", {argument}, Type(Kind::kBoolean)));
  return writer.write({"-", "~count(DISTINCT CASE WHEN $1 THEN ROW($2) END)$@"},
                      {joined(tests, " AND "), joined(arguments)}, type);
}

/// Hive counts a string that is no number as 0, so their sum is not NULL.
Sql write_sum_of_text(Writer& writer, Sqls& arguments, const Type& type) {
  if (!writer.subject.distinct.empty())
    return writer.decline("Hive drops repeats before it makes numbers of the strings");
  const Sql number = convert(writer, arguments[0], type);
  return writer.write({"sum(CASE WHEN $1 IS NOT NULL THEN coalesce($2, 0) END)$@",
                       "sum(CASE WHEN $1 IS NOT NULL THEN coalesce($2, 0) END)$@",
                       "SUM(CASE WHEN $1 IS NOT NULL THEN COALESCE($2, 0E0) END)$@"},
                      {arguments[0], number}, type);
}

Sql write_decimal_mean(Writer& writer, Sqls& arguments, const Type& type) {
  arguments.push_back(Writer::number(type.scale()));
  if (loses_digits_of_quotient(writer, type)) {
    return long_quotient(writer, writer.fill("SUM($!CAST($1 AS DECIMAL(38, $2)))$@", arguments, type),
                         writer.fill("NULLIF(COUNT($!$1)$@, 0)", arguments, Type(Kind::kBigInt)), type);
  }
  return writer.write(
      {"~CAST(avg($!$1)$@ AS $T)", "avg($!CAST($1 AS $T))$@", "CAST(AVG($!CAST($1 AS DECIMAL(38, $2)))$@ AS $T)"},
      arguments, type);
}

Sql write_percentile(Writer& writer, Sqls& arguments, const Type& type) {
  const bool is_list = arguments[1].type.kind() == Kind::kArray;
  if (!is_numeric(is_list ? element_of(arguments[1].type) : arguments[1].type) || writer.subject.has_window)
    return writer.decline_for(arguments);
  if (writer.to_spark()) return writer.fill("percentile($!$*)$@", arguments, type);
  // Between the two nearest values, as Hive does it.
  const std::string between =
      "transform(ARRAY[CAST(_p AS DOUBLE) * (cardinality(_s) - 1)], _i -> _s[CAST(floor(_i) AS INTEGER) + 1] + "
      "(_i - floor(_i)) * (_s[CAST(ceil(_i) AS INTEGER) + 1] - _s[CAST(floor(_i) AS INTEGER) + 1]))[1]";
  const std::string form = absl::StrCat(
      "transform(ARRAY[array_sort(filter(array_agg($!CAST($1 AS BIGINT))$@, _e -> _e IS NOT NULL))], _s -> CASE WHEN "
      "cardinality(_s) > 0 THEN transform(",
      is_list ? "$2" : "ARRAY[$2]", ", _p -> ", between, is_list ? ")" : ")[1]", " END)[1]");
  return writer.write({"-", form}, arguments, type);
}

template <bool kIsLag>
Sql write_neighbour(Writer& writer, Sqls& arguments, const Type& type) {
  if (arguments.size() > 2) {
    if (writer.to_standard()) return writer.decline("with a default, Calcite fails on a value that is NULL");
    if (!is_void(arguments[2].type) && !is_alike(common_type(type, arguments[2].type, writer.source()), type))
      return writer.decline_for(arguments);
    arguments[2] = convert(writer, arguments[2], type);
  }
  return writer.fill(kIsLag ? "lag($*)$@" : "lead($*)$@", arguments, type);
}

/// Hive's second argument says whether to skip NULLs.
template <bool kIsFirst>
Sql write_end_value(Writer& writer, Sqls& arguments, const Type& type) {
  const std::string call = kIsFirst ? "first_value($1)" : "last_value($1)";
  if (arguments.size() > 1 && arguments[1].text != "TRUE" && arguments[1].text != "FALSE")
    return writer.decline_for(arguments);
  if (arguments.size() > 1 && !writer.to_spark()) writer.differs(Difference::Kind::kSpelling);
  const bool skips = arguments.size() > 1 && arguments[1].text == "TRUE";
  if (skips && writer.to_standard()) return writer.decline_for(arguments);
  return writer.fill(absl::StrCat(call, skips ? " IGNORE NULLS$@" : "$@"), arguments, type);
}

constexpr std::string_view kWithResultType = "~CAST($N($!$*)$@ AS $T)";
constexpr std::string_view kOverResultType = "$N($!CAST($1 AS $T))$@";
/// Hive 2.3 gives 0 for a sample of one, and the others NULL.
constexpr std::string_view kOfSample = "CASE WHEN count($!$1)$@ = 1 THEN 0E0 ELSE $N($!$1)$@ END";
/// Calcite finds a variance from sums of squares, which loses its digits.
constexpr std::string_view kLosesDigits = "-Calcite loses digits in it";

constexpr Rule kAggregateRules[] = {
    {kAnyEngine, "count", "|.+", kSame, write_count},
    {kAnyEngine, "min max", "o", kSame},
    {kHiveOrSpark, "max", ".", {"=", "-it cannot compare the NULLs in nested values"}},
    {kHiveOrSpark,
     "min",
     ".",
     {"-Hive takes a NULL in a nested value for the greatest", "-it cannot compare the NULLs in nested values"}},
    {kAnyEngine, "sum", "l", {"=", "=", kOverResultType}},
    {kHiveOrSpark, "sum", "m", {"=", kWithResultType, kOverResultType}},
    {kFromTrino | kFromDrill, "sum", "m", {kWithResultType, "=", kOverResultType}},
    {kFromHive, "sum", "t", kSame, write_sum_of_text},
    {kHiveOrSpark, "sum", "d", kSame},
    {kFromTrino | kFromDrill, "sum avg", "f", {kWithResultType, "=", "="}},
    {kHiveOrSpark, "avg", "m", kSame, write_decimal_mean},
    {kHiveOrSpark, "avg", "d", kSame},
    {kFromTrino | kFromDrill, "avg", "l", {"=", "=", kOverResultType}},

    // With no suffix, Hive means the population, and the others a sample.
    {kAnyEngine, "var_pop stddev_pop", "d", kSame},
    {kFromHive, "variance", "d", {"var_pop($!$1)$@", "var_pop($!$1)$@", "VAR_POP($!$1)$@"}},
    {kFromHive, "std stddev", "d", {"stddev_pop($!$1)$@", "stddev_pop($!$1)$@", "STDDEV_POP($!$1)$@"}},
    {kHive2, "var_samp stddev_samp", "d", {kOfSample, kOfSample, kOfSample}},
    {kAnyEngine & ~kHive2, "var_samp stddev_samp", "d", kSame},
    {kFromSpark | kFromTrino, "variance", "d", {"=", "=", "VAR_SAMP($!$1)$@"}},
    {kFromSpark | kFromTrino, "std stddev", "d", {"=", "stddev_samp($!$1)$@", "STDDEV_SAMP($!$1)$@"}},
    {kNotDrill, "covar_pop", "dd", {"=", "=", kLosesDigits}},
    {kNotDrill, "covar_samp", "dd", {"=", "=", kLosesDigits}},
    // Where a side does not vary, Spark fails in ANSI mode and Trino gives NaN or NULL.
    {kFromHive,
     "corr",
     "dd",
     {"?covar_pop($1, $2)$@ * regr_count($1, $2)$@ / nullif(sqrt(regr_sxx($1, $2)$@ * regr_syy($1, $2)$@), 0)",
      "CASE WHEN is_finite(corr($1, $2)$@) THEN corr($1, $2)$@ END"}},
    {kHiveOrSpark, "regr_count", "dd", {"=", "count($1 + $2)$@"}},
    {kHiveOrSpark, "regr_slope regr_intercept", "dd", kNotStandard},
    {kFromHive, "percentile", "l.", kNotStandard, write_percentile},

    // Hive leaves NULL out, and keeps a set in the order in which it met the values.
    {kHiveOrSpark, "collect_list", ".", {"=", "coalesce(filter(array_agg($!$1)$@, _e -> _e IS NOT NULL), ARRAY[])"}},
    {kHiveOrSpark,
     "collect_set",
     "o",
     {"array_distinct(collect_list($1)$@)",
      "coalesce(array_distinct(filter(array_agg($1)$@, _e -> _e IS NOT NULL)), ARRAY[])"}},

    // Window functions.
    {kHiveOrSpark, "row_number rank dense_rank", "", {"=", kWithResultType, kWithResultType}},
    {kFromTrino | kFromDrill, "row_number rank dense_rank", "", {kWithResultType, "=", "="}},
    {kHiveOrSpark, "ntile", "p", {"=", kWithResultType, "-Calcite fills the buckets in another way"}},
    {kFromTrino, "ntile", "p", {kWithResultType, "="}},
    {kAnyEngine, "percent_rank cume_dist", "", {"=", "=", "-Calcite does not run it"}},
    {kAnyEngine, "lag", ".|z.", kSame, write_neighbour<true>},
    {kAnyEngine, "lead", ".|z.", kSame, write_neighbour<false>},
    {kAnyEngine, "first_value", ".|b", kSame, write_end_value<true>},
    {kAnyEngine, "last_value", ".|b", kSame, write_end_value<false>},
    {kNotDrill, "grouping", ".", {kWithResultType, kWithResultType, kWithResultType}},
};

}  // namespace

std::span<const Rule> aggregate_rules() { return kAggregateRules; }

}  // namespace viewshed::resolver::translation
