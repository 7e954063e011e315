#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "base/overloaded.h"
#include "resolver/columns/column_resolver.h"

namespace viewshed::resolver {
namespace {

using Visibility = Column::Visibility;

bool is_visible(const Column& column) { return column.visibility == Visibility::kVisible; }

/// Where a side has two columns of a key's name, the first is the key.
const Column* first_visible(const Rows& rows, std::string_view name) {
  for (const Column* column : rows.named(name)) {
    if (is_visible(*column)) return column;
  }
  return nullptr;
}

std::vector<ast::Name> common_names(const Rows& left, const Rows& right, Span span) {
  std::vector<ast::Name> names;
  for (const Column& column : left.columns()) {
    if (first_visible(left, column.name) == &column && first_visible(right, column.name) != nullptr) {
      names.push_back({column.name, span, true});
    }
  }
  return names;
}

/// Moves the key columns to the front, where only their table's name reaches them.
void hide_keys(Rows& rows, const absl::flat_hash_set<std::uint64_t>& identities) {
  const auto is_key = [&](const Column& column) { return identities.contains(column.identity); };
  std::vector<Column>& columns = rows.edit();
  std::erase_if(columns, [&](const Column& column) { return is_key(column) && column.qualifier == nullptr; });
  const auto others = std::ranges::stable_partition(columns, is_key);
  std::for_each(columns.begin(), others.begin(), [](Column& key) { key.visibility = Visibility::kQualifiedOnly; });
}

/// What a PIVOT or UNPIVOT does not mention passes through.
void keep_unmentioned(Rows& rows, const absl::flat_hash_set<std::uint64_t>& mentioned) {
  std::erase_if(rows.edit(),
                [&](const Column& column) { return !is_visible(column) || mentioned.contains(column.identity); });
}

/// As Spark prints a pivot value in a column's name.
std::string pivot_label(const ast::Expr& value, std::string_view text) {
  if (const auto* named = value.as<ast::Named>()) return std::string(named->name.text);
  if (const auto* literal = value.as<ast::Literal>()) {
    return literal->kind == ast::Literal::Kind::kNull ? "null" : std::string(literal->value);
  }
  if (const auto* row = value.as<ast::Operation>(); row != nullptr && row->kind == ast::Operation::Kind::kRow) {
    const auto append = [text](std::string* out, const ast::Expr* part) { *out += pivot_label(*part, text); };
    return absl::StrCat("{", absl::StrJoin(row->operands, ", ", append), "}");
  }
  return std::string(value.span.in(text));
}

}  // namespace

Rows ColumnResolver::resolve_joined(const ast::Joined& joined, Span span, const Scope* outer, const Scope* lateral) {
  Rows rows = resolve_relation(*joined.first, outer, lateral);
  std::vector<Relation::Joins::Step> steps;
  const auto finish_joins = [&] {
    if (!steps.empty()) add_relation(rows, Relation::Joins{rows.relation, std::exchange(steps, {})}, span);
  };
  for (const ast::Joined::Step& step : joined.steps) {
    std::visit(Overloaded{
                   [&](const ast::Join& join) { steps.push_back(apply_join(rows, join, outer, lateral)); },
                   [&](const ast::LateralView& view) { steps.push_back(apply_lateral_view(rows, view, lateral)); },
                   [&](const ast::Pivot& pivot) {
                     finish_joins();
                     apply_pivot(rows, pivot, span, lateral);
                   },
                   [&](const ast::Unpivot& unpivot) {
                     finish_joins();
                     apply_unpivot(rows, unpivot, span, lateral);
                   },
               },
               step);
  }
  finish_joins();
  return rows;
}

tree::Relation::Joins::Step ColumnResolver::apply_join(Rows& rows, const ast::Join& join, const Scope* outer,
                                                       const Scope* lateral) {
  const Scope left{&rows, lateral};
  Rows right = resolve_relation(*join.right, outer, &left);
  Relation::Joins::Step step{&join, right.relation};
  if (join.natural || !join.using_columns.empty()) merge_keys(rows, right, step);
  const std::size_t left_columns = rows.columns().size();
  const std::size_t left_unknown = rows.unknown.size();
  rows.append(std::move(right));
  if (join.on != nullptr) step.on = resolve(*join.on, {&rows, lateral});
  if (join.kind == ast::Join::Kind::kSemi || join.kind == ast::Join::Kind::kAnti) {
    rows.edit().resize(left_columns);
    rows.unknown.resize(left_unknown);
  }
  return step;
}

void ColumnResolver::merge_keys(Rows& left, Rows& right, Relation::Joins::Step& step) {
  const ast::Join& join = *step.join;
  const Span span = join.right->span;
  const std::vector<ast::Name> names = join.natural ? common_names(left, right, span)
                                                    : std::vector(join.using_columns.begin(), join.using_columns.end());
  if (join.natural) note_reliance_on_frozen_columns();
  if (join.natural && (left.is_open() || right.is_open())) {
    // Any column may be a key.
    constexpr std::string_view kWhat = "NATURAL JOIN over columns that are not known";
    step.keys.push_back({use_any(left.ids(), kWhat, span), use_any(right.ids(), kWhat, span)});
  }
  std::vector<Column> keys;
  absl::flat_hash_set<std::uint64_t> identities;
  for (const ast::Name& name : names) {
    const auto key_of = [&](const Rows& side) {
      const Column* known = first_visible(side, name.text);
      std::uint64_t identity = known != nullptr ? known->identity : 0;
      const Expr* value = known != nullptr ? use(known->id, known->type, name.span)
                                           : resolve_name({&name, 1}, {.from = &side}, &identity);
      if (known != nullptr && side.named(name.text).size() > 1) note_reliance_on_frozen_columns();
      identities.insert(identity);
      return std::pair(value, known != nullptr ? known->name : name.text);
    };
    const auto [left_key, left_name] = key_of(left);
    const auto [right_key, right_name] = key_of(right);
    const Expr* value = join.kind == ast::Join::Kind::kRight ? right_key : left_key;
    if (join.kind == ast::Join::Kind::kFull) {
      const Type type = common_type(left_key->type, right_key->type, syntax_);
      value = add_expr({Expr::Opaque{"a key of a full join", Role::kIdentity}, type, name.span, {left_key, right_key}});
    }
    const Column& key =
        keys.emplace_back(computed_column(join.kind == ast::Join::Kind::kRight ? right_name : left_name, value));
    step.keys.push_back({left_key, right_key, {key.id, key.name, key.type}});
  }
  hide_keys(left, identities);
  hide_keys(right, identities);
  left.edit().insert(left.edit().begin(), keys.begin(), keys.end());
}

tree::Relation::Joins::Step ColumnResolver::apply_lateral_view(Rows& rows, const ast::LateralView& view,
                                                               const Scope* outer) {
  const Span span = view.generator->span;
  Rows generated = generate(*view.generator->as<ast::Call>(), span, view.columns.size(), {&rows, outer},
                            {.is_outer = view.is_outer});
  rename(generated, view.columns);
  qualify(generated, {.name = view.alias.text});
  add_relation(generated, Relation::Alias{generated.relation, view.alias.text, view.columns, true}, span);
  const Relation::Joins::Step step{.right = generated.relation};
  rows.append(std::move(generated));
  return step;
}

void ColumnResolver::apply_pivot(Rows& rows, const ast::Pivot& pivot, Span span, const Scope* outer) {
  const Scope scope{&rows, outer};
  absl::flat_hash_set<std::uint64_t> mentioned;
  auto* const enclosing = std::exchange(mentioned_, &mentioned);
  const Expr* chooser =
      add_expr({Expr::Opaque{"PIVOT", Role::kConditional}, {}, span, resolve_all(pivot.for_columns, scope)});
  const tree::ColumnId selector = computed_column({}, chooser).id;
  std::vector<Column> aggregates;
  for (const ast::Expr* aggregate : pivot.aggregates) {
    const auto* named = aggregate->as<ast::Named>();
    const std::string_view name = named != nullptr
                                      ? named->name.text
                                      : keep(generated_name(*aggregate, aggregates.size(), whole_text(), syntax_));
    Column& column = aggregates.emplace_back(computed_column(name, resolve(*aggregate, scope)));
    column.id = merged({merged({column.id}, Role::kAggregation), selector});
  }
  mentioned_ = enclosing;

  note_reliance_on_frozen_columns();
  keep_unmentioned(rows, mentioned);
  Conditions conditions = {{use_any(rows.ids(), "PIVOT", span), Role::kGroupBy}};
  if (pivot.values.size() * aggregates.size() > limits::kMaxColumns) {
    summary_.report(ProblemCode::kLimitExceeded, pivot.values[0]->span,
                    absl::StrCat("PIVOT makes more than ", limits::kMaxColumns, " columns"));
    rows.unknown.push_back({.id = merged({})});
    return add_opaque(rows, "PIVOT", span, std::move(conditions));
  }
  for (const ast::Expr* value : pivot.values) {
    conditions.push_back({resolve(*value, {.outer = outer})});
    const std::string label = pivot_label(*value, whole_text());
    for (const Column& aggregate : aggregates) {
      const std::string_view name = keep(aggregates.size() == 1 ? label : absl::StrCat(label, "_", aggregate.name));
      rows.add(new_column(name, aggregate.type, aggregate.id));
    }
  }
  add_relation(rows, Relation::Opaque{"PIVOT", {rows.relation}, std::move(conditions)}, span);
  apply_alias(rows, pivot.alias);
}

void ColumnResolver::apply_unpivot(Rows& rows, const ast::Unpivot& unpivot, Span span, const Scope* outer) {
  const Scope scope{&rows, outer};
  absl::flat_hash_set<std::uint64_t> mentioned;
  auto* const enclosing = std::exchange(mentioned_, &mentioned);
  std::vector<Expr> values(unpivot.value_columns.size(),
                           {Expr::Opaque{"UNPIVOT", Role::kIdentity}, Type(Type::Kind::kVoid), span});
  for (const ast::Unpivot::Group& group : unpivot.groups) {
    if (group.columns.size() != values.size()) {
      summary_.report(
          ProblemCode::kColumnCountMismatch, group.columns.front()->span,
          absl::StrCat("UNPIVOT has ", values.size(), " value columns, but is given ", group.columns.size()));
    }
    for (std::size_t i = 0; i < std::min(values.size(), group.columns.size()); ++i) {
      values[i].operands.push_back(resolve(*group.columns[i], scope));
      values[i].type = common_type(values[i].type, values[i].operands.back()->type, syntax_);
    }
  }
  mentioned_ = enclosing;

  keep_unmentioned(rows, mentioned);
  rows.add(new_column(unpivot.name_column.text, Type(Type::Kind::kString), merged({})));
  for (std::size_t i = 0; i < values.size(); ++i) {
    rows.add(computed_column(unpivot.value_columns[i].text, add_expr(std::move(values[i]))));
  }
  add_relation(rows, Relation::Opaque{"UNPIVOT", {rows.relation}}, span);
  apply_alias(rows, unpivot.alias);
}

}  // namespace viewshed::resolver
