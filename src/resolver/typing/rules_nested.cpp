#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "resolver/constants.h"
#include "resolver/typing/json_sample.h"
#include "resolver/typing/literals.h"
#include "resolver/typing/rules.h"

namespace viewshed::resolver::rules {
namespace {

/// Hive has no collections of NULL, and makes them collections of strings.
Type member_type(Type type, const Call& call) {
  return call.in(Dialect::kHive) && is_void(type) ? Type(Kind::kString) : std::move(type);
}

std::vector<Field> numbered(Operands operands, std::string_view prefix) {
  std::vector<Field> fields;
  fields.reserve(operands.size());
  for (const Operand& operand : operands) fields.push_back({absl::StrCat(prefix, fields.size()), operand.type});
  return fields;
}

Operands after_first(const Call& call) { return call.arguments.subspan(call.arguments.empty() ? 0 : 1); }

/// What `schema` describes if it is `schema_of_json` of a constant.
Type sampled_schema(const ast::Expr* schema) {
  const auto* call = schema == nullptr ? nullptr : schema->as<ast::Call>();
  if (call == nullptr || call->arguments.size() != 1 ||
      !absl::EqualsIgnoreCase(call->name.back().text, "schema_of_json")) {
    return {};
  }
  const std::optional<std::string> sample = constant_text(*call->arguments[0]);
  return sample ? type_of_json_sample(*sample) : Type();
}

/// Each union at any depth becomes a struct with a field for each tag.
Type unions_as_structs(const Type& type) {
  if (type.kind() == Kind::kArray) return Type::array(unions_as_structs(element_of(type)));
  if (type.kind() == Kind::kMap) return Type::map(unions_as_structs(key_of(type)), unions_as_structs(value_of(type)));
  if (type.kind() != Kind::kStruct && type.kind() != Kind::kUnion) return type;
  std::vector<Field> fields;
  for (const Field& child : type.children()) {
    std::string name = type.kind() == Kind::kUnion ? absl::StrCat("tag_", fields.size()) : child.name;
    fields.push_back({std::move(name), unions_as_structs(child.type)});
  }
  return Type::structure(std::move(fields));
}

}  // namespace

Type array(const Call& call) { return Type::array(member_type(widest<>(call), call)); }

Type map(const Call& call) {
  return Type::map(member_type(widest<0, 2>(call), call), member_type(widest<1, 2>(call), call));
}

Type structure(const Call& call) {
  std::vector<Field> fields;
  fields.reserve(call.arguments.size());
  for (const Operand& argument : call.arguments) {
    const bool aliased = argument.expr != unnamed(argument.expr);
    std::string name = call.in(Dialect::kSpark) || aliased ? field_name(argument) : std::string();
    if (name.empty()) {
      name = call.in(Dialect::kTrino) ? absl::StrCat("field", fields.size()) : absl::StrCat("col", fields.size() + 1);
    }
    fields.push_back({std::move(name), argument.type});
  }
  return Type::structure(std::move(fields));
}

Type named_structure(const Call& call) {
  std::vector<Field> fields;
  for (std::size_t i = 0; i < call.arguments.size(); i += 2) {
    std::optional<std::string> name = constant_string(call.operand(i));
    if (!name) return {};
    if (call.in(Dialect::kHive)) absl::AsciiStrToLower(&*name);
    fields.push_back({std::move(*name), call.type(i + 1)});
  }
  return Type::structure(std::move(fields));
}

Type created_union(const Call& call) {
  return call.arguments.size() < 2 ? Type() : Type::union_of(numbered(after_first(call), ""));
}

Type extracted_union(const Call& call) {
  if (call.arguments.size() == 1) return unions_as_structs(call.type(0));
  if (call.type(0).kind() != Kind::kUnion) return {};
  const auto alternatives = call.type(0).children();
  const std::int64_t tag = constant_integer(call.operand(1)).value_or(-1);
  return tag >= 0 && tag < std::ssize(alternatives) ? alternatives[tag].type : Type();
}

Type looked_up(const Call& call) { return call.type(0).kind() == Kind::kMap ? value<0>(call) : element<0>(call); }

Type entries(const Call& call) {
  const bool named = !call.in(Dialect::kTrino);
  return Type::array(
      Type::structure({{named ? "key" : "field0", key<0>(call)}, {named ? "value" : "field1", value<0>(call)}}));
}

Type zipped(const Call& call) {
  std::vector<Field> fields;
  for (const Operand& argument : call.arguments) {
    std::string name = call.in(Dialect::kSpark) ? field_name(argument) : absl::StrCat("field", fields.size());
    fields.push_back({name.empty() ? absl::StrCat(fields.size()) : std::move(name), element_of(argument.type)});
  }
  return Type::array(Type::structure(std::move(fields)));
}

Type sequence(const Call& call) {
  const Type ends = either<argument<0>, argument<1>>(call);
  if (!is_integral(ends)) return Type::array(ends);
  return Type::array(call.in(Dialect::kTrino) ? Type(Kind::kBigInt) : widest<>(call));
}

Type folded(const Call& call) { return call.type(call.arguments.size() > 3 ? 3 : 1); }

std::vector<Type> fold_parameters(const Call& call) {
  if (call.arguments.size() > 2) return {is_void(call.type(1)) ? call.type(2) : call.type(1)};
  return {call.type(1), element<0>(call)};
}

Type described(const Call& call) {
  const std::optional<std::string> schema = constant_string(call.operand(1));
  if (!schema) return sampled_schema(unnamed(call.operand(1).expr));
  const std::string_view text = absl::StripAsciiWhitespace(*schema);
  if (text.starts_with('{')) return read_type(catalog::parse_spark_json_type(text), call.syntax);
  const Type type = catalog::parse_hive_type(text);
  return read_type(type.known() ? type : catalog::parse_column_list(text), call.syntax);
}

Type variant_part(const Call& call) {
  return call.arguments.size() < 3 ? Type(Kind::kVariant) : described({after_first(call), call.syntax});
}

std::vector<Field> exploded(const Call& call) {
  if (call.type(0).kind() == Kind::kMap) return {{"key", key<0>(call)}, {"value", value<0>(call)}};
  if (call.type(0).kind() == Kind::kArray) return {{"col", element<0>(call)}};
  return {};
}

std::vector<Field> exploded_with_position(const Call& call) {
  std::vector<Field> columns = exploded(call);
  if (columns.empty()) return columns;
  if (call.in(Dialect::kHive)) columns.back().name = "val";
  columns.insert(columns.begin(), {"pos", Type(Kind::kInt)});
  return columns;
}

std::vector<Field> stacked(const Call& call) {
  const std::int64_t rows = constant_integer(call.operand(0)).value_or(0);
  const Operands values = after_first(call);
  if (rows <= 0 || values.empty()) return {};
  const std::size_t width = (values.size() - 1) / static_cast<std::size_t>(rows) + 1;
  std::vector<Field> columns;
  columns.reserve(width);
  for (std::size_t i = 0; i < width; ++i) columns.push_back({absl::StrCat("col", i), widest_from(call, i + 1, width)});
  return columns;
}

std::vector<Field> tuple(const Call& call) {
  std::vector<Field> columns = numbered(after_first(call), "c");
  for (Field& column : columns) column.type = Type(Kind::kString);
  return columns;
}

std::vector<Field> unnested(const Call& call) {
  std::vector<Field> columns;
  for (const Operand& argument : call.arguments) {
    const Type element = element_of(argument.type);
    const std::vector<Field> parts = element.kind() == Kind::kStruct
                                         ? std::vector(element.children().begin(), element.children().end())
                                         : exploded({{&argument, 1}, call.syntax});
    // An element of unknown type may be a row of any width.
    if (parts.empty() || (argument.type.kind() == Kind::kArray && !element.known())) return {};
    columns.insert(columns.end(), parts.begin(), parts.end());
  }
  return columns;
}

std::vector<Field> replicated(const Call& call) { return numbered(call.arguments, "col"); }

}  // namespace viewshed::resolver::rules
