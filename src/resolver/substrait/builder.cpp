#include "resolver/substrait/builder.h"

#include <absl/numeric/int128.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/limits.h"
#include "resolver/translation/casts.h"

namespace viewshed::resolver::substrait {
namespace {

/// Python's and Jackson's readers give up near 1,000.
constexpr int kMaxJsonNesting = 600;

struct TypeName {
  Kind kind;
  std::string_view in_json;
  std::string_view in_signature;
};

constexpr TypeName kTypeNames[] = {
    {Kind::kVoid, "string", "str"},
    {Kind::kBoolean, "bool", "bool"},
    {Kind::kTinyInt, "i8", "i8"},
    {Kind::kSmallInt, "i16", "i16"},
    {Kind::kInt, "i32", "i32"},
    {Kind::kBigInt, "i64", "i64"},
    {Kind::kFloat, "fp32", "fp32"},
    {Kind::kDouble, "fp64", "fp64"},
    {Kind::kDecimal, "decimal", "dec"},
    {Kind::kString, "string", "str"},
    {Kind::kChar, "fixedChar", "fchar"},
    {Kind::kVarchar, "string", "str"},
    {Kind::kBinary, "binary", "vbin"},
    {Kind::kDate, "date", "date"},
    {Kind::kTimestamp, "precisionTimestamp", "pts"},
    {Kind::kTimestampNtz, "precisionTimestamp", "pts"},
    {Kind::kTimestampLocalZone, "precisionTimestampTz", "ptstz"},
    {Kind::kArray, "list", "list"},
    {Kind::kMap, "map", "map"},
    {Kind::kStruct, "struct", "struct"},
};

const TypeName& name_of(const Builder& builder, const Type& type) {
  const bool is_instant = type.kind() == Kind::kTimestamp && builder.source().dialect == Dialect::kSpark;
  const auto* found =
      std::ranges::find(kTypeNames, is_instant ? Kind::kTimestampLocalZone : type.kind(), &TypeName::kind);
  if (found == std::end(kTypeNames)) builder.decline("a value of type " + type.str());
  return *found;
}

int nesting_of(std::string_view json) {
  int depth = 0;
  int deepest = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < json.size(); ++i) {
    const char c = json[i];
    if (c == '\\') ++i;
    in_string ^= c == '"';
    if (!in_string && (c == '{' || c == '[')) deepest = std::max(deepest, ++depth);
    if (!in_string && (c == '}' || c == ']')) --depth;
  }
  return deepest;
}

/// Sixteen bytes, the lowest first, in base64.
std::string unscaled(std::string_view digits, int scale) {
  const std::size_t point = std::min(digits.find('.'), digits.size());
  std::string fraction(digits.substr(std::min(point + 1, digits.size())));
  fraction.resize(static_cast<std::size_t>(scale), '0');
  absl::uint128 value = 0;
  for (const char digit : absl::StrCat(digits.substr(0, point), fraction)) {
    if (digit != '-') value = (value * 10) + (digit - '0');
  }
  if (digits.starts_with('-')) value = -value;
  std::string bytes;
  for (std::size_t i = 0; i < sizeof value; ++i, value >>= 8) bytes += static_cast<char>(absl::Uint128Low64(value));
  return absl::Base64Escape(bytes);
}

std::string floating_json(std::string_view digits, const Type& type) {
  double value = 0;
  float narrow = 0;
  std::ignore = absl::SimpleAtod(digits, &value);
  if (type.kind() == Kind::kFloat && absl::SimpleAtof(digits, &narrow)) value = narrow;
  if (std::isnan(value)) return R"("NaN")";
  if (std::isinf(value)) return value < 0 ? R"("-Infinity")" : R"("Infinity")";
  return nlohmann::json(value).dump();
}

std::string literal_json(std::string_view member, std::string_view value) {
  return absl::StrCat(R"({"literal":{")", member, R"(":)", value, R"(,"nullable":true}})");
}

void add_field_names(const Type& type, std::vector<std::string_view>& names) {
  for (const Field& child : type.children()) {
    if (type.kind() == Kind::kStruct) names.emplace_back(child.name);
    add_field_names(child.type, names);
  }
}

}  // namespace

std::optional<std::int64_t> Value::integer() const {
  std::int64_t value = 0;
  return literal && is_integral(type) && absl::SimpleAtoi(*literal, &value) ? std::optional(value) : std::nullopt;
}

std::string array_of(std::span<const Value> values) {
  return absl::StrCat("[", absl::StrJoin(values, ",", [](std::string* out, const Value& each) { *out += each.json; }),
                      "]");
}

std::size_t Extensions::anchor_of(std::string_view family, std::string signature) {
  std::pair function(family, std::move(signature));
  const auto position = static_cast<std::size_t>(std::ranges::find(functions_, function) - functions_.begin());
  if (position == functions_.size()) functions_.push_back(std::move(function));
  return position + 1;
}

std::string Extensions::json() const {
  absl::flat_hash_map<std::string_view, std::size_t> anchors;
  std::vector<std::string> urns;
  std::vector<std::string> declarations;
  for (const auto& [family, signature] : functions_) {
    const auto [anchor, is_new] = anchors.try_emplace(family, urns.size() + 1);
    if (is_new) {
      urns.push_back(absl::StrCat(R"({"extensionUrnAnchor":)", anchor->second,
                                  R"(,"urn":"extension:io.substrait:functions_)", family, R"("})"));
    }
    declarations.push_back(absl::StrCat(R"({"extensionFunction":{"extensionUrnReference":)", anchor->second,
                                        R"(,"functionAnchor":)", declarations.size() + 1, R"(,"name":")", signature,
                                        R"("}})"));
  }
  return absl::StrCat(R"("extensionUrns":[)", absl::StrJoin(urns, ","), R"(],"extensions":[)",
                      absl::StrJoin(declarations, ","), "]");
}

Type Builder::comparison_type(const Type& a, const Type& b) {
  return translation::comparison_type(rules_, {.type = a}, {.type = b});
}

std::string Builder::note() {
  Translation translation;
  rules_.finish(translation);
  return translation.note;
}

void Builder::decline(std::string_view what, std::string_view how) const {
  throw Declined(ProblemCode::kUnsupported,
                 absl::StrCat("uses ", what, ", which has no equal in Substrait", how.empty() ? "" : ": ", how), span);
}

void Builder::decline_for(std::string_view what, std::span<const Value> arguments) const {
  const auto type_of = [](std::string* out, const Value& value) { *out += value.type.str(); };
  decline(absl::StrCat(what, arguments.empty() ? "" : " on ", absl::StrJoin(arguments, ", ", type_of)));
}

std::string Builder::bounded(std::string json, std::size_t most_bytes) const {
  if (json.size() > most_bytes) {
    throw Declined(ProblemCode::kLimitExceeded,
                   absl::StrCat("has a part whose plan passes the limit of ", most_bytes >> 20U, " MiB"), span);
  }
  if (std::ssize(json) > kMaxJsonNesting && nesting_of(json) > kMaxJsonNesting) {
    throw Declined(ProblemCode::kLimitExceeded,
                   absl::StrCat("has a plan that nests more than ", kMaxJsonNesting, " levels deep"), span);
  }
  return json;
}

std::string Builder::quoted(std::string_view text) const {
  try {
    return nlohmann::json(text).dump(-1, ' ', /*ensure_ascii=*/true);
  } catch (const nlohmann::json::type_error&) {
    decline("text that is not UTF-8");
  }
}

std::string Builder::type_json(const Type& type, bool is_never_null) const {
  const std::string_view name = name_of(*this, type).in_json;
  std::vector<std::string> children;
  for (const Field& child : type.children()) children.push_back(type_json(child.type));
  std::string members;
  if (is_decimal(type)) members = absl::StrCat(R"("precision":)", type.precision(), R"(,"scale":)", type.scale(), ",");
  if (is_timestamp(type)) members = R"("precision":6,)";
  if (type.kind() == Kind::kChar) members = absl::StrCat(R"("length":)", type.precision(), ",");
  if (type.kind() == Kind::kArray) members = absl::StrCat(R"("type":)", children[0], ",");
  if (type.kind() == Kind::kMap) members = absl::StrCat(R"("key":)", children[0], R"(,"value":)", children[1], ",");
  if (type.kind() == Kind::kStruct) members = absl::StrCat(R"("types":[)", absl::StrJoin(children, ","), "],");
  return absl::StrCat(R"({")", name, R"(":{)", members, R"("nullability":"NULLABILITY_)",
                      is_never_null ? "REQUIRED" : "NULLABLE", R"("}})");
}

std::string_view Builder::short_name(const Type& type) const { return name_of(*this, type).in_signature; }

std::string Builder::names_json(std::span<const Field> columns) const {
  std::vector<std::string_view> names;
  for (const Field& column : columns) {
    names.emplace_back(column.name);
    add_field_names(column.type, names);
  }
  const auto quote = [this](std::string* out, std::string_view name) { *out += quoted(name); };
  return absl::StrCat("[", absl::StrJoin(names, ",", quote), "]");
}

Value Builder::null(const Type& type) const {
  return {absl::StrCat(R"({"literal":{"null":)", type_json(type), "}}"), type};
}

Value Builder::string(std::string_view text) const {
  return {literal_json("string", quoted(text)), Type(Kind::kString), std::string(text)};
}

Value Builder::boolean(bool value) {
  const std::string word = value ? "true" : "false";
  return {literal_json("boolean", word), Type(Kind::kBoolean), word};
}

Value Builder::number(std::string_view digits, const Type& type) const {
  std::string value(digits);
  if (is_floating(type)) value = floating_json(digits, type);
  if (type.kind() == Kind::kBigInt) value = quoted(digits);
  if (is_decimal(type)) {
    value = absl::StrCat(R"({"value":")", unscaled(digits, type.scale()), R"(","precision":)", type.precision(),
                         R"(,"scale":)", type.scale(), "}");
  }
  return {literal_json(name_of(*this, type).in_json, value), type, std::string(digits)};
}

Value Builder::number(std::int64_t value, const Type& type) const { return number(absl::StrCat(value), type); }

Value Builder::date(absl::CivilDay day) {
  return {literal_json("date", absl::StrCat(day - absl::CivilDay())), Type(Kind::kDate), absl::FormatCivilTime(day)};
}

Value Builder::field(std::size_t position, Type type, std::size_t steps_out) {
  const std::string row =
      steps_out == 0 ? R"("rootReference":{})" : absl::StrCat(R"("outerReference":{"stepsOut":)", steps_out, "}");
  return {absl::StrCat(R"({"selection":{"directReference":{"structField":{"field":)", position, "}},", row, "}}"),
          std::move(type)};
}

Value Builder::expression(std::string json, Type type) const {
  return {bounded(std::move(json), limits::kMaxTranslatedExpressionBytes), std::move(type)};
}

std::string Builder::invocation(const Function& function, std::span<const Value> arguments, const Type& type) {
  std::vector<std::string_view> types;
  std::vector<std::string> items;
  if (!function.selector.empty()) items.push_back(absl::StrCat(R"({"enum":")", function.selector, R"("})"));
  if (!function.selector.empty()) types.emplace_back("req");
  const bool is_signed = absl::StrContains(function.name, ':');
  for (const Value& argument : arguments) {
    if (!is_signed) types.push_back(short_name(argument.type));
    items.push_back(absl::StrCat(R"({"value":)", argument.json, "}"));
  }
  std::string signature(function.name);
  if (!is_signed) absl::StrAppend(&signature, ":", absl::StrJoin(types, "_"));
  std::string json = absl::StrCat(
      R"("functionReference":)", extensions_.anchor_of(function.family, std::move(signature)), R"(,"arguments":[)",
      absl::StrJoin(items, ","), R"(],"outputType":)", type_json(type, function.is_never_null));
  if (!function.option.empty()) {
    absl::StrAppend(&json, R"(,"options":[{"name":")", function.option, R"(","preference":[")", function.choice,
                    R"("]}])");
  }
  return json;
}

Value Builder::call(const Function& function, const Values& arguments, const Type& type) {
  return expression(absl::StrCat(R"({"scalarFunction":{)", invocation(function, arguments, type), "}}"), type);
}

Value Builder::compare(std::string_view name, const Value& a, const Value& b) {
  const std::string signature = absl::StrCat(name, ":any_any");
  return call({.family = "comparison", .name = signature, .is_never_null = name.starts_with("is_")}, {a, b},
              Type(Kind::kBoolean));
}

Value Builder::is_null(const Value& value, bool negated) {
  return call({.family = "comparison", .name = negated ? "is_not_null:any" : "is_null:any", .is_never_null = true},
              {value}, Type(Kind::kBoolean));
}

Value Builder::connect(std::string_view name, const Values& conditions) {
  if (conditions.size() == 1) return conditions[0];
  const std::string signature = absl::StrCat(name, ":bool");
  return call({"boolean", signature}, conditions, Type(Kind::kBoolean));
}

Value Builder::negated_if(bool negated, const Value& condition) {
  return negated ? call({"boolean", "not"}, {condition}, condition.type) : condition;
}

Value Builder::choose(const Values& branches) const {
  std::vector<std::string> clauses;
  for (std::size_t i = 0; i + 1 < branches.size(); i += 2)
    clauses.push_back(absl::StrCat(R"({"if":)", branches[i].json, R"(,"then":)", branches[i + 1].json, "}"));
  const Type& type = branches[1].type;
  return expression(absl::StrCat(R"({"ifThen":{"ifs":[)", absl::StrJoin(clauses, ","), R"(],"else":)",
                                 branches.size() % 2 == 1 ? branches.back().json : null(type).json, "}}"),
                    type);
}

Value Builder::unless_null(const Values& arguments, const Value& result) {
  Values tests;
  for (const Value& argument : arguments) {
    if (!argument.literal) tests.push_back(is_null(argument, true));
  }
  return tests.empty() ? result : choose({connect("and", tests), result});
}

Value Builder::plain_cast(const Value& value, const Type& type, OnFailure failure) const {
  return expression(absl::StrCat(R"({"cast":{"type":)", type_json(type), R"(,"input":)", value.json,
                                 R"(,"failureBehavior":"FAILURE_BEHAVIOR_)",
                                 failure == OnFailure::kNull ? "RETURN_NULL" : "THROW_EXCEPTION", R"("}})"),
                    type);
}

}  // namespace viewshed::resolver::substrait
