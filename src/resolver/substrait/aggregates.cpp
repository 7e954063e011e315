// Aggregates and window functions of Hive and Spark.

#include <absl/strings/str_cat.h>

#include "resolver/substrait/rules.h"
#include "resolver/typing/decimal.h"

namespace viewshed::resolver::substrait {
namespace {

Value count_of(const Values& arguments, Measure measure) {
  return measure({.family = "aggregate_generic", .name = "count:any", .is_never_null = true}, arguments,
                 Type(Kind::kBigInt));
}

Value sum_of_decimals(const Value& decimal, Measure measure) {
  return measure({"arithmetic_decimal", "sum"}, {decimal}, bounded_decimal(kMaxPrecision, decimal.type.scale()));
}

Value sum_of(Builder& builder, const Value& value, const Type& type, Measure measure) {
  if (is_decimal(type)) return builder.plain_cast(sum_of_decimals(value, measure), type, Builder::OnFailure::kNull);
  Value number = convert(builder, value, type);
  if (is_text(value.type) && builder.is_from(kFromHive)) {
    // Hive counts a string that is no number as 0, so their sum is not NULL.
    number = builder.unless_null({value},
                                 builder.call({"comparison", "coalesce:any"}, {number, builder.number(0, type)}, type));
  }
  return measure({"arithmetic", "sum"}, {number}, type);
}

/// Substrait's mean has the type of its argument.
Value mean_of(Builder& builder, const Value& value, const Type& type, Measure measure) {
  if (!is_decimal(type)) return measure({"arithmetic", "avg"}, {convert(builder, value, type)}, type);
  const Value sum = sum_of_decimals(value, measure);
  const Value count = count_of({value}, measure);
  return quotient(builder, sum, convert(builder, count, as_decimal(count.type, Dialect::kHive)), type);
}

/// Nothing for another function. With no suffix, Hive means the population, and Spark a sample.
std::optional<Value> spread_of(Builder& builder, std::string_view name, const Value& value, Measure measure) {
  const bool is_variance = name == "variance" || name == "var_pop" || name == "var_samp";
  if (!is_variance && name != "std" && name != "stddev" && name != "stddev_pop" && name != "stddev_samp")
    return std::nullopt;
  const bool is_sample = name.ends_with("_samp") || (!name.ends_with("_pop") && builder.is_from(kFromSpark));
  const Type real(Kind::kDouble);
  const Value number = convert(builder, value, real);
  Value spread = measure({.family = "arithmetic",
                          .name = is_variance ? "variance" : "std_dev",
                          .selector = is_sample ? "SAMPLE" : "POPULATION"},
                         {number}, real);
  if (!is_sample) return spread;
  const Value count = count_of({number}, measure);
  return builder.choose({builder.compare("equal", count, builder.number(1, count.type)),
                         builder.is_from(kHive2) ? builder.number(0, real) : builder.null(real), spread});
}

}  // namespace

Value aggregate_call(Builder& builder, std::string_view name, Values arguments, const Type& type, bool is_distinct,
                     Measure measure) {
  const std::string what = absl::StrCat("the function ", name);
  if (name == "count" && arguments.empty()) arguments.push_back(builder.number(1));
  if (arguments.size() != 1 || !type.known()) builder.decline_for(what, arguments);
  const Value& value = arguments[0];
  if (name == "count" && (!is_distinct || !is_nested(value.type))) return count_of(arguments, measure);
  if ((name == "min" || name == "max") && (is_numeric(value.type) || is_datetime(value.type))) {
    const std::string_view family = is_datetime(type)  ? "datetime"
                                    : is_decimal(type) ? "arithmetic_decimal"
                                                       : "arithmetic";
    return measure({family, name}, arguments, type);
  }
  // Hive drops repeats before it makes numbers of the strings.
  if (is_numeric(type) && (is_numeric(value.type) || (is_text(value.type) && !is_distinct))) {
    if (name == "sum") return sum_of(builder, value, type, measure);
    if (name == "avg") return mean_of(builder, value, type, measure);
    if (std::optional<Value> spread = spread_of(builder, name, value, measure)) return *std::move(spread);
  }
  builder.decline_for(what, arguments);
}

std::optional<Value> window_call(Builder& builder, std::string_view name, Values arguments, const Type& type,
                                 Measure measure) {
  if (arguments.empty() && (name == "row_number" || name == "rank" || name == "dense_rank"))
    return builder.plain_cast(measure({"arithmetic", name}, {}, Type(Kind::kBigInt)), type);
  if (arguments.empty() && (name == "percent_rank" || name == "cume_dist"))
    return measure({"arithmetic", name}, {}, type);
  if (arguments.size() == 1 && (name == "first_value" || name == "last_value")) {
    const std::string signature = absl::StrCat(name, ":any");
    return measure({"arithmetic", signature}, arguments, type);
  }
  if ((name != "lag" && name != "lead") || arguments.empty() || arguments.size() > 3) return std::nullopt;
  std::string signature = absl::StrCat(name, ":any");
  if (arguments.size() > 1) {
    if (arguments[1].integer().value_or(-1) < 0 || arguments[1].type.kind() != Kind::kInt) return std::nullopt;
    signature += "_i32";
  }
  if (arguments.size() > 2) {
    if (!arguments[2].literal || common_type(type, arguments[2].type, builder.source()) != type) return std::nullopt;
    arguments[2] = convert(builder, arguments[2], type);
    signature += "_any";
  }
  return measure({"arithmetic", signature}, arguments, type);
}

}  // namespace viewshed::resolver::substrait
