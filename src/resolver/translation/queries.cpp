#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "resolver/translation/casts.h"
#include "resolver/translation/translator.h"
#include "resolver/tree/origins.h"

namespace viewshed::resolver::translation {
namespace {

bool keeps_types(const tree::Outputs& outputs, const std::vector<Type>& types) {
  return types.empty() || std::ranges::equal(outputs, types, is_alike, &tree::Output::type);
}

std::string_view word_of(const ast::SetOperation::Op& op) {
  using enum ast::SetOperation::Op::Kind;
  if (op.kind == kUnion) return op.all ? "UNION ALL" : "UNION";
  if (op.kind == kIntersect) return op.all ? "INTERSECT ALL" : "INTERSECT";
  return op.all ? "EXCEPT ALL" : "EXCEPT";
}

}  // namespace

Translator::Query Translator::write_query(const Relation& relation, const Shape& shape) {
  if (const auto* with = relation.as<Relation::With>()) {
    const std::string definitions = write_ctes(*with);
    Query query = write_query(*with->input, shape);
    if (definitions.empty()) return query;
    if (with->input->as<Relation::With>() != nullptr) query.text = enclosed(query.text);
    return {absl::StrCat("WITH ", definitions, "\n", query.text), std::move(query.names), false};
  }
  const auto* order = relation.as<Relation::Order>();
  const Relation& body = order != nullptr ? *order->input : relation;
  const Relation* ordered_by = order != nullptr ? &relation : nullptr;
  // Rows are compared before they are converted.
  const bool is_typed = keeps_types(body.outputs, shape.types);
  if (const auto* select = body.as<Relation::Select>(); select != nullptr && (is_typed || !select->written->distinct)) {
    return write_select(body, shape, ordered_by);
  }
  if (const auto* opaque = body.as<Relation::Opaque>()) {
    // Its inputs may hold more that is declined.
    for (const Relation* input : opaque->inputs) {
      if (input != nullptr && input->as<Relation::Select>() != nullptr && opaque->what == "TRANSFORM")
        write_query(*input, {});
    }
    return {decline_relation(std::string(opaque->what), body.span), names_for(body.outputs, shape)};
  }
  const auto* operation = body.as<Relation::SetOperation>();
  if (operation != nullptr && is_typed && order == nullptr) return write_set_operation(body, *operation, shape);
  return write_over(body, body.outputs, shape, ordered_by);
}

std::string Translator::write_ctes(const Relation::With& with) {
  // Hive lets a CTE name a later one, which was then resolved first.
  std::vector<const tree::Cte*> ctes = with.ctes;
  std::erase_if(ctes, [](const tree::Cte* cte) { return cte->query == nullptr; });
  const auto position = [](const tree::Cte* cte) { return cte->query->index; };
  if (ctes.size() < with.ctes.size() || !std::ranges::is_sorted(ctes, {}, position)) has_own_names_ = true;
  std::ranges::sort(ctes, {}, position);
  std::vector<std::string> definitions;
  for (const tree::Cte* cte : ctes) {
    const ast::Name& written = cte->written->name;
    if (cte->is_recursive) return decline_relation("a recursive CTE", written.span);
    Shape shape;
    for (const ast::Name& column : cte->written->columns) shape.names.emplace_back(column.text);
    Query query = write_query(*cte->query, shape);
    const std::string name = target_.fresh_cte_name ? target_.fresh_cte_name(written.text) : std::string(written.text);
    definitions.push_back(absl::StrCat(spell(name), " AS ", enclosed(query.text)));
    ctes_[cte] = {name, std::move(query.names)};
  }
  return absl::StrJoin(definitions, ",\n");
}

Translator::Query Translator::write_set_operation(const Relation& relation, const Relation::SetOperation& operation,
                                                  const Shape& shape) {
  const auto is_known = [](const tree::Output& output) { return !output.is_rest && output.type.known(); };
  Shape of_branch{names_for(relation.outputs, shape)};
  if (operation.written->by_name) return {decline_relation("UNION BY NAME", relation.span), of_branch.names};
  if (!std::ranges::all_of(relation.outputs, is_known)) {
    return {decline_relation("a set operation whose types are not known", relation.span,
                             "the engines convert its branches differently"),
            of_branch.names};
  }
  for (const tree::Output& output : relation.outputs) of_branch.types.push_back(output.type);
  Query result{.names = of_branch.names, .is_plain = false};
  for (std::size_t i = 0; i < operation.operands.size(); ++i) {
    const Query branch = write_query(*operation.operands[i], of_branch);
    if (i > 0) {
      const ast::SetOperation::Op& op = operation.written->operators[i - 1];
      const bool compares = !op.all || op.kind != ast::SetOperation::Op::Kind::kUnion;
      if (compares && std::ranges::any_of(of_branch.types, is_nested))
        decline_relation(absl::StrCat(word_of(op), " of nested values"), relation.span);
      // Hive applies them from the left, and the others INTERSECT first.
      if (i > 1 && op.kind == ast::SetOperation::Op::Kind::kIntersect &&
          operation.written->operators[i - 2].kind != op.kind) {
        differs_in_shape(Difference::Kind::kMeaning, "INTERSECT after UNION or EXCEPT", relation.span);
        result.text = enclosed(result.text);
      }
      absl::StrAppend(&result.text, "\n", word_of(op), "\n");
    }
    absl::StrAppend(&result.text, branch.is_plain ? branch.text : enclosed(branch.text));
    of_branch.names.clear();
  }
  return result;
}

Translator::Query Translator::write_values(const Relation& relation, const Relation::Values& values) {
  const About about(writer_, "VALUES", relation.span);
  if (relation.outputs.empty()) return {"VALUES (0)", {"one"}};
  if (writer_.is_from(kFromHive)) differs_in_shape(Difference::Kind::kSyntax, "VALUES", relation.span);
  std::vector<std::string> rows;
  for (const tree::Exprs& row : values.rows) {
    Sqls cells = write_all(row);
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = convert(writer_, cells[i], relation.outputs[i].type);
    const bool is_spread = cells.size() == 1 && cells[0].type.kind() == Kind::kStruct;
    rows.push_back(is_spread ? writer_.decline_for(cells).text : absl::StrCat("(", joined(cells).text, ")"));
  }
  return {"VALUES " + absl::StrJoin(rows, ",\n  "), names_for(relation.outputs, {})};
}

Translator::Query Translator::write_over(const Relation& query, const tree::Outputs& outputs, const Shape& shape,
                                         const Relation* order) {
  const bool had_own_names = has_own_names_;
  blocks_.emplace_back();
  const std::string from = write_derived(query, {.name = "result"});
  Query result;
  Sqls values;
  result.text = absl::StrCat("SELECT", write_outputs(outputs, shape, query.span, values, result), "\nFROM ", from);
  const std::size_t differences = writer_.differences_met();
  if (order != nullptr) result.text += write_order(*order, *order->as<Relation::Order>(), values, result, false);
  has_own_names_ |= had_own_names || writer_.differences_met() > differences;
  result.is_plain = order == nullptr;
  blocks_.pop_back();
  return result;
}

/// After a HAVING, Spark finds an aggregate in ORDER BY only by the name of its output.
Sql Translator::write_over_outputs(const Expr& key, const Relation& order, const Query& query) {
  const auto* select = order.as<Relation::Order>()->input->as<Relation::Select>();
  if (select == nullptr || select->having == nullptr) return write(key);
  const auto written_out = computed_;
  for (std::size_t i = 0; i < order.outputs.size() && keeps_types(order.outputs, query.types); ++i) {
    computed_[order.outputs[i].id] = {spell(query.names[i]), order.outputs[i].type};
  }
  Sql result = write(key);
  computed_ = written_out;
  return result;
}

std::string Translator::write_order(const Relation& relation, const Relation::Order& order, const Sqls& values,
                                    const Query& query, bool is_distinct) {
  using Clause = ast::SortKey::Clause;
  static constexpr std::array kWords = {"ORDER BY", "SORT BY", "CLUSTER BY", "DISTRIBUTE BY"};
  const bool is_limited = order.limit != nullptr || order.offset != nullptr;
  if (is_limited && order.keys.empty() && !writer_.to_spark() && is_ordered(*order.input, text_.summary)) {
    decline_relation("a LIMIT over the order of a subquery or view", relation.span,
                     "it does not keep that order; repeat the ORDER BY beside the LIMIT");
  }
  std::array<Sqls, kWords.size()> keys;
  for (const auto& [value, written] : order.keys) {
    Sql key = write(*value);
    if (written == nullptr) continue;
    // Only with a LIMIT does an order within each reducer decide which rows there are.
    Clause clause = written->clause;
    if (clause != Clause::kOrder && (is_limited || !writer_.to_spark())) {
      differs_in_shape(writer_.to_spark() ? Difference::Kind::kMeaning : Difference::Kind::kSyntax,
                       kWords[static_cast<std::size_t>(clause)], written->value->span);
      if (clause == Clause::kDistribute || !is_limited) continue;
      clause = Clause::kOrder;
    }
    const auto output = std::ranges::find(values, key.text, &Sql::text);
    if (output != values.end() && keeps_types(relation.outputs, query.types)) {
      key.text = spell(query.names[static_cast<std::size_t>(output - values.begin())]);
    } else if (key.constant != nullptr) {
      continue;
    } else if (key.has_aggregate && writer_.to_spark() && !is_distinct) {
      key = write_over_outputs(*value, relation, query);
    } else if (is_distinct) {
      decline_relation("an order by what DISTINCT does not return", written->value->span);
    }
    keys[static_cast<std::size_t>(clause)].push_back(clause <= Clause::kSort ? write_sort_key(key, *written) : key);
  }
  std::string text;
  for (const std::size_t clause : {0, 3, 2, 1}) {
    if (!keys[clause].empty()) absl::StrAppend(&text, "\n", kWords[clause], " ", joined(keys[clause]).text);
  }
  if (order.with_ties) decline_relation("WITH TIES", relation.span);
  const auto count = [&](std::string_view word, const Expr* number) -> std::string {
    if (number == nullptr) return "";
    const std::optional<std::int64_t> value = write(*number).integer_value();
    return value ? absl::StrCat("\n", word, " ", *value)
                 : decline_relation(absl::StrCat("a ", word, " that is no constant"), number->span);
  };
  if (order.offset != nullptr) differs_in_shape(Difference::Kind::kSyntax, "an offset", order.offset->span);
  const std::string limit = count("LIMIT", order.limit);
  const std::string offset = count("OFFSET", order.offset);
  return absl::StrCat(text, writer_.to_trino() ? offset + limit : limit + offset);
}

}  // namespace viewshed::resolver::translation
