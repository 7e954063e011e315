#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "resolver/translation/arithmetic.h"
#include "resolver/translation/casts.h"
#include "resolver/translation/translator.h"

namespace viewshed::resolver::translation {
namespace {

using Grouping = ast::Select::Grouping;

/// On the line of its word if they fit there, and else each on its own.
std::string laid_out(const std::vector<std::string>& items) {
  constexpr std::size_t kLongestLine = 90;
  const std::string line = absl::StrJoin(items, ", ");
  if (line.size() <= kLongestLine && !absl::StrContains(line, '\n')) return " " + line;
  return "\n  " + absl::StrJoin(items, ",\n  ", [](std::string* out, const std::string& item) {
           for (const char c : item) out->append(c == '\n' ? "\n  " : std::string(1, c));
         });
}

std::vector<std::string> texts_in(const Sqls& values) {
  std::vector<std::string> texts;
  texts.reserve(values.size());
  for (const Sql& value : values) texts.push_back(value.text);
  return texts;
}

Sql all_of(Sqls conditions) {
  Sql all = std::move(conditions[0]);
  for (const Sql& next : std::span(conditions).subspan(1))
    all = infix(std::move(all), "AND", next, Precedence::kAnd, next.type);
  return all;
}

bool has_joins(const tree::Relation& from) {
  const auto* alias = from.as<tree::Relation::Alias>();
  return from.as<tree::Relation::Joins>() != nullptr ||
         (alias != nullptr && alias->input->as<tree::Relation::Joins>() != nullptr);
}

/// Hive 2.3 takes the order of a subquery for that of the groups, where its keys are their first ones.
bool may_split_groups(const tree::Relation::Select& select) {
  const auto* alias = select.from != nullptr ? select.from->as<tree::Relation::Alias>() : nullptr;
  const auto* order = alias != nullptr ? alias->input->as<tree::Relation::Order>() : nullptr;
  if (order == nullptr || order->limit != nullptr || order->keys.empty() ||
      order->keys.size() >= select.group_by.size())
    return false;
  return order->keys[0].written != nullptr && order->keys[0].written->clause == ast::SortKey::Clause::kOrder;
}

}  // namespace

std::vector<std::string> Translator::names_for(const tree::Outputs& outputs, const Shape& shape) {
  std::vector<std::string> names = shape.names;
  if (names.size() != outputs.size()) {
    names.clear();
    for (const tree::Output& output : outputs) names.emplace_back(output.name);
  }
  absl::flat_hash_set<std::string> wanted;
  for (const std::string& name : names) wanted.insert(absl::AsciiStrToLower(name));
  absl::flat_hash_set<std::string> taken;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (outputs[i].is_rest || (!names[i].empty() && taken.insert(absl::AsciiStrToLower(names[i])).second)) continue;
    const std::string stem = names[i];
    for (std::size_t number = i + 1;
         !wanted.insert(absl::AsciiStrToLower(names[i] = absl::StrCat(stem, "_", number))).second;)
      ++number;
    has_own_names_ = true;
  }
  return names;
}

std::string Translator::write_outputs(const tree::Outputs& outputs, const Shape& shape, Span span, Sqls& values,
                                      Query& query) {
  const About about(writer_, "a column", span);
  const bool has_rest = std::ranges::any_of(outputs, &tree::Output::is_rest);
  if (has_rest && (!shape.names.empty() || !shape.types.empty() || outputs.size() > 1)) {
    query.names = names_for(outputs, {});
    return decline_relation("* beside other columns, over columns that are not known", span,
                            "give a source that has the table's columns");
  }
  query.names = names_for(outputs, shape);
  query.types = shape.types;
  std::vector<std::string> items;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (has_rest) {
      values.emplace_back();
      return reaches_.contains(outputs[i].id) || writer_.has_declined()
                 ? " *"
                 : decline_relation("* over columns that are not known", span);
    }
    Sql value = values.emplace_back(write_column(outputs[i].id, outputs[i].type, span));
    if (i < shape.types.size() && shape.types[i].known()) value = convert(writer_, value, shape.types[i]);
    const std::string name = spell(query.names[i]);
    const bool is_named =
        absl::EqualsIgnoreCase(value.text, name) ||
        (value.precedence == Precedence::kAtom && value.text.find('.') + 1 + name.size() == value.text.size() &&
         absl::EndsWithIgnoreCase(value.text, "." + name) &&
         (reaches_.contains(outputs[i].id) || is_plain_column(outputs[i].id)));
    items.push_back(is_named ? value.text : absl::StrCat(value.text, " AS ", name));
  }
  return laid_out(items);
}

void Translator::write_group_keys(const Relation::Select& select, std::string& from) {
  Sqls keys;
  for (const Expr* written : select.group_by) {
    Sql key = write(*written);
    // Hive takes a number for itself, unless a setting makes it a position.
    const bool is_position = written->written != nullptr && written->written->as<ast::Literal>() != nullptr;
    if (is_position && writer_.is_from(kFromHive))
      differs_in_shape(Difference::Kind::kSpelling, "a constant in GROUP BY", written->span);
    if (key.has_aggregate && is_position) key = writer_.string("all");
    if (is_nested(key.type)) key = writer_.decline("GROUP BY a nested value", written->span);
    if (key.constant != nullptr && is_integral(key.type) && select.written->grouping == Grouping::kPlain)
      key = writer_.plain_cast(key, Type(Kind::kString));
    keys.push_back(std::move(key));
  }
  // Trino's grouping sets take only columns.
  for (std::size_t i = 0; i < keys.size() && writer_.to_trino() && select.written->grouping != Grouping::kPlain; ++i) {
    const auto* column = select.group_by[i]->as<Expr::Column>();
    if (column != nullptr && reaches_.contains(column->id) && reaches_.at(column->id).form.empty()) continue;
    const auto [named, is_new] = blocks_.back().named_keys.try_emplace(keys[i].text);
    if (is_new) {
      const std::string alias = spell(new_alias("group_key"));
      absl::StrAppend(&from, "\nCROSS JOIN UNNEST(ARRAY[", keys[i].text, "]) AS ", alias, " (_key)");
      blocks_.back().named_keys.at(keys[i].text) = {alias + "._key", keys[i].type};
    }
    keys[i] = blocks_.back().named_keys.at(keys[i].text);
  }
  blocks_.back().group_keys = std::move(keys);
}

std::string Translator::write_grouping(const Relation::Select& select) {
  const ast::Select& written = *select.written;
  const Sqls& keys = blocks_.back().group_keys;
  if (written.grouping == Grouping::kPlain) return keys.empty() ? "" : "\nGROUP BY" + laid_out(texts_in(keys));
  const Span span = written.group_by.empty() ? writer_.subject.span : written.group_by[0]->span;
  const std::string what = written.grouping == Grouping::kRollup ? "ROLLUP"
                           : written.grouping == Grouping::kCube ? "CUBE"
                                                                 : "GROUPING SETS";
  if (written.grouping == Grouping::kOther || target_.language == Language::kDrill || keys.empty())
    return decline_relation(what, span);
  if (!writer_.to_spark()) differs_in_shape(Difference::Kind::kSyntax, what, span);
  if (written.grouping != Grouping::kSets) return absl::StrCat("\nGROUP BY ", what, " (", joined(keys).text, ")");
  absl::flat_hash_map<const ast::Expr*, const Sql*> by_text;
  for (std::size_t i = 0; i < keys.size(); ++i) by_text[written.group_by[i]] = &keys[i];
  std::vector<std::string> sets;
  absl::flat_hash_set<std::string> in_sets;
  absl::flat_hash_set<std::vector<std::string>> seen;
  for (const ast::Exprs set : written.grouping_sets) {
    std::vector<std::string> members;
    for (const ast::Expr* key : set) members.push_back(by_text.at(key)->text);
    sets.push_back(absl::StrCat("(", absl::StrJoin(members, ", "), ")"));
    in_sets.insert(members.begin(), members.end());
    std::ranges::sort(members);
    if (!seen.insert(members).second)
      return decline_relation("a grouping set that is repeated", span, "the engines differ on whether its rows are");
  }
  if (!std::ranges::all_of(keys, [&](const Sql& key) { return in_sets.contains(key.text); }))
    return decline_relation("a key that is in no grouping set", span);
  return absl::StrCat("\nGROUP BY ", what, " (", absl::StrJoin(sets, ", "), ")");
}

Translator::Query Translator::write_select(const Relation& relation, const Shape& shape, const Relation* order) {
  const auto& select = *relation.as<Relation::Select>();
  const ast::Select& written = *select.written;
  const About about(writer_, "SELECT", relation.span);
  const bool is_distinct = written.distinct && &relation != only_searched_;
  if (may_split_groups(select) && writer_.is_from(kHive2)) {
    decline_relation("GROUP BY over a subquery that is ordered by fewer keys", relation.span,
                     "Hive 2.3 can return one group as several; remove the ORDER BY");
  }
  if (!select.unmodelled.empty()) decline_relation(std::string(select.unmodelled), relation.span);
  if (select.qualify != nullptr) decline_relation("QUALIFY", select.qualify->span);
  if (select.has_pattern)
    differs_in_shape(Difference::Kind::kSpelling, "a regular expression for columns", relation.span);
  const bool has_from_first = select.from != nullptr && written.from->span.begin <= written.items.front().span.begin;
  if (!writer_.to_spark() && has_from_first)
    differs_in_shape(Difference::Kind::kSyntax, "FROM before SELECT", relation.span);

  const bool names_keys = writer_.to_trino() && written.grouping != Grouping::kPlain;
  blocks_.push_back({.from = select.from,
                     .qualifies = (select.from != nullptr && has_joins(*select.from)) || !select.generators.empty()});
  // An output's name can capture a column's in GROUP BY, HAVING and ORDER BY.
  const std::vector<std::string> names = names_for(relation.outputs, shape);
  const bool may_capture = order != nullptr || select.having != nullptr || !select.group_by.empty();
  for (std::size_t i = 0; i < names.size() && may_capture; ++i) {
    const tree::Output& output = relation.outputs[i];
    if (!keeps_name(output, names[i])) blocks_.back().shadowed.insert(absl::AsciiStrToLower(names[i]));
  }
  std::string from = select.from != nullptr ? write_from(*select.from) : "";
  if (from.empty() && (!select.generators.empty() || names_keys)) from = "(VALUES (0)) AS one_row (one)";
  if (select.where != nullptr) {
    const Sql where = write_condition(*select.where);
    blocks_.back().conditions.insert(blocks_.back().conditions.begin(), where);
  }
  for (const Relation* generator : select.generators) {
    if (!select.group_by.empty() || select.generators.size() > 1)
      decline_relation("a generator beside a GROUP BY or another generator", generator->span);
    has_own_names_ = true;
    from += write_generator(*generator, {.name = "generated"}, true);
  }
  write_group_keys(select, from);
  // A key that is named by an output's alias was written before it had a name.
  for (std::size_t i = 0; i < relation.outputs.size() && names_keys; ++i) {
    if (const auto known = computed_.find(relation.outputs[i].id); known != computed_.end())
      known->second = as_key(known->second);
  }

  Query result{.is_plain = order == nullptr};
  Sqls values;
  result.text = absl::StrCat(is_distinct ? "SELECT DISTINCT" : "SELECT",
                             write_outputs(relation.outputs, shape, relation.span, values, result));
  if (written.distinct && std::ranges::any_of(values, is_nested, &Sql::type))
    decline_relation("DISTINCT over nested values", relation.span);
  if (!select.generators.empty() && std::ranges::any_of(values, &Sql::has_aggregate))
    decline_relation("a generator beside an aggregate", relation.span);
  if (!from.empty()) absl::StrAppend(&result.text, "\nFROM ", from);
  if (!blocks_.back().conditions.empty())
    absl::StrAppend(&result.text, "\nWHERE ", all_of(blocks_.back().conditions).text);
  result.text += write_grouping(select);
  blocks_.back().in_having = true;
  Sqls having = select.having != nullptr ? Sqls{write_condition(*select.having)} : Sqls();
  // Over no rows, Trino and the standard give a row for the empty set. Hive 2.3 and Spark give none.
  if (written.grouping != Grouping::kPlain && !writer_.to_spark() && writer_.is_from(kHive2 | kFromSpark)) {
    having.push_back({"count(*) > 0", Type(Kind::kBoolean), Precedence::kComparison});
  }
  if (written.grouping != Grouping::kPlain && writer_.to_spark() && !writer_.is_from(kHive2)) {
    decline_relation("a grouping set", relation.span, "over no rows, Spark gives no row for the total");
  }
  blocks_.back().in_having = false;
  if (!having.empty()) absl::StrAppend(&result.text, "\nHAVING ", all_of(having).text);
  if (order != nullptr)
    result.text += write_order(*order, *order->as<Relation::Order>(), values, result, written.distinct);
  blocks_.pop_back();
  return result;
}

bool Translator::is_plain_column(tree::ColumnId column) const {
  const auto* computed = std::get_if<tree::Column::Computed>(&tree_.columns[column].source);
  return computed != nullptr && computed->value->as<Expr::Column>() != nullptr;
}

bool Translator::keeps_name(const tree::Output& output, std::string_view name) const {
  if (!is_plain_column(output.id))
    return !std::holds_alternative<tree::Column::Computed>(tree_.columns[output.id].source) &&
           absl::EqualsIgnoreCase(output.name, name);
  const Span span = std::get<tree::Column::Computed>(tree_.columns[output.id].source).value->span;
  const std::string_view written = text_.summary.text.at(span).text();
  return absl::EqualsIgnoreCase(written.substr(written.rfind('.') + 1), name);
}

}  // namespace viewshed::resolver::translation
