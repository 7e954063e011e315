#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "resolver/translation/casts.h"
#include "resolver/translation/functions.h"
#include "resolver/translation/translator.h"

namespace viewshed::resolver::translation {
namespace {

/// The values of the one row that `json_tuple` or `parse_url_tuple` gives.
Sqls tuple_of(Writer& writer, std::string_view function, const Sqls& arguments) {
  Sqls values;
  if (arguments.size() < 2 || !is_text(arguments[0].type)) return {writer.decline_for(arguments)};
  const Sql text = convert(writer, arguments[0], Type(Kind::kString));
  for (const Sql& argument : std::span(arguments).subspan(1)) {
    const std::optional<std::string> key = argument.string_value();
    if (!key) return {writer.decline("its keys must be constants")};
    const std::size_t colon = key->find(':');
    const auto parameter = colon != std::string::npos ? std::optional(key->substr(colon + 1)) : std::nullopt;
    values.push_back(function == "json_tuple"
                         ? write_json_member(writer, text, *key)
                         : write_url_part(writer, text, absl::AsciiStrToUpper(key->substr(0, colon)), parameter));
  }
  return values;
}

/// The columns of `stack`, each with its value in every row.
std::vector<Sqls> stacked_columns(Writer& writer, const Sqls& arguments, const tree::Outputs& outputs) {
  const auto rows = static_cast<std::size_t>(
      arguments.empty() ? 0 : std::max<std::int64_t>(arguments[0].integer_value().value_or(0), 0));
  if (rows == 0 || rows * outputs.size() != arguments.size() - 1)
    return {{writer.decline("its values must fill its rows")}};
  std::vector<Sqls> columns(outputs.size());
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    const std::size_t column = (i - 1) % outputs.size();
    columns[column].push_back(is_nested(arguments[i].type) ? writer.decline_for(arguments)
                                                           : convert(writer, arguments[i], outputs[column].type));
  }
  return columns;
}

}  // namespace

Sqls Translator::unnested(std::string_view function, Sqls arguments, const Relation& relation) {
  Sqls arrays;
  const auto add = [&](const Sqls& values) { arrays.push_back(writer_.fill("ARRAY[$*]", values, {})); };
  if (function.ends_with("_tuple")) {
    for (const Sql& value : tuple_of(writer_, function, arguments)) add({value});
  } else if (function == "stack") {
    for (const Sqls& column : stacked_columns(writer_, arguments, relation.outputs)) add(column);
  } else {
    // UNNEST spreads the fields of a row over columns, as only `inline` does.
    const bool is_spread =
        function != "inline" && function != "unnest" && element_of(arguments[0].type).kind() == Kind::kStruct;
    arrays = {is_spread ? writer_.fill("transform($1, _e -> ROW(_e))", arguments, {}) : arguments[0]};
  }
  return arrays;
}

std::string Translator::write_generator(const Relation& relation, const Relation::Alias& alias, bool is_last) {
  const auto& generate = *relation.as<Relation::Generate>();
  const auto& call = *generate.call->as<Expr::Call>();
  std::string function = absl::AsciiStrToLower(call.name);
  const bool is_outer = generate.is_outer || function.ends_with("_outer");
  if (function.ends_with("_outer")) function.resize(function.size() - std::string_view("_outer").size());
  if (writer_.to_standard())
    return decline_relation(alias.is_lateral && function != "unnest" ? "LATERAL VIEW" : "the function " + function,
                            relation.span);
  Sqls arguments = write_all(generate.call->operands);
  const About about(writer_, "the function " + function, relation.span);

  const Type type = arguments.size() == 1 ? arguments[0].type : Type();
  const bool has_structs = element_of(type).kind() == Kind::kStruct;
  if (function == "unnest" && !generate.with_ordinality && writer_.to_spark())
    function = has_structs ? "inline" : "explode";
  const bool is_known = function == "json_tuple" || function == "parse_url_tuple" || function == "stack" ||
                        (function == "inline" && has_structs) ||
                        ((function == "explode" || function == "posexplode") && type.kind() == Kind::kArray) ||
                        (function == "explode" && type.kind() == Kind::kMap);
  if (call.builtin == nullptr || !is_known || std::ranges::any_of(arguments, &Sql::has_aggregate))
    return writer_.decline_for(arguments).text;

  Shape shape;
  for (const ast::Name& column : alias.columns) shape.names.emplace_back(column.text);
  std::vector<std::string> names = names_for(relation.outputs, shape);
  const std::string qualifier = new_alias(alias.name.empty() ? "generated" : alias.name);
  has_own_names_ |= alias.name.empty();
  reach(relation.outputs, names, qualifier);
  if (writer_.to_trino()) {
    differs_in_shape(Difference::Kind::kSyntax, "LATERAL VIEW", relation.span);
    const Sqls arrays = unnested(function, std::move(arguments), relation);
    const bool is_numbered = function == "posexplode";
    if (is_numbered) {
      reaches_.at(relation.outputs[0].id).form = "CAST($1 - 1 AS INTEGER)";
      std::ranges::rotate(names, names.begin() + 1);
    }
    return absl::StrCat(is_outer ? "\nLEFT JOIN UNNEST(" : "\nCROSS JOIN UNNEST(", joined(arrays).text,
                        is_numbered ? ") WITH ORDINALITY AS " : ") AS ", spell(qualifier), " (", spell_all(names),
                        is_outer ? ") ON TRUE" : ")");
  }

  if (function == "parse_url_tuple") {
    arguments = tuple_of(writer_, function, arguments);
    arguments.insert(arguments.begin(), Writer::number(1));
    function = "stack";
  } else if (function == "stack") {
    const std::vector<Sqls> columns = stacked_columns(writer_, arguments, relation.outputs);
    for (std::size_t i = 1; i < arguments.size() && !columns[0][0].is_declined; ++i)
      arguments[i] = columns[(i - 1) % columns.size()][(i - 1) / columns.size()];
  }
  const std::string called = absl::StrCat("(", joined(arguments).text, ")");
  if (is_last)
    return absl::StrCat("\nLATERAL VIEW ", is_outer ? "OUTER " : "", function, called, " ", spell(qualifier), " AS ",
                        spell_all(names));
  // Spark takes a LATERAL VIEW only after all joins.
  differs_in_shape(Difference::Kind::kSyntax, "a join after a LATERAL VIEW", relation.span);
  const bool may_be_empty = function != "json_tuple" && function != "stack";
  return absl::StrCat("\nCROSS JOIN LATERAL ", function, is_outer && may_be_empty ? "_outer" : "", called, " AS ",
                      spell(qualifier), " (", spell_all(names), ")");
}

}  // namespace viewshed::resolver::translation
