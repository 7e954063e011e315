#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>

#include "base/overloaded.h"
#include "resolver/columns/column_resolver.h"
#include "resolver/constants.h"

namespace viewshed::resolver {
namespace {

const ast::Subquery* subquery_in(const ast::Expr& argument) {
  const auto* named = argument.as<ast::Named>();
  return (named != nullptr ? *named->value : argument).as<ast::Subquery>();
}

const ast::Subquery* table_argument(const ast::Call& call) {
  for (const ast::Expr* argument : call.arguments) {
    const ast::Subquery* subquery = subquery_in(*argument);
    if (subquery != nullptr && subquery->kind == ast::Subquery::Kind::kTable) return subquery;
  }
  return nullptr;
}

}  // namespace

Rows ColumnResolver::resolve_relation(const ast::Relation& relation, const Scope* outer, const Scope* lateral) {
  const auto aliased = [&](Rows rows, bool is_lateral) {
    if (relation.alias.name.present()) {
      apply_alias(rows, relation.alias, is_lateral);
    } else {
      qualify(rows, {});
      add_relation(rows, Relation::Alias{.input = rows.relation, .is_lateral = is_lateral}, relation.span);
    }
    return rows;
  };
  const auto maybe_aliased = [&](Rows rows) {
    apply_alias(rows, relation.alias);
    return rows;
  };
  Rows result = std::visit(
      Overloaded{
          [&](const ast::TableRef& table) { return resolve_table(relation, table); },
          [&](const ast::DerivedTable& derived) {
            return aliased(resolve_query(*derived.query, derived.lateral ? lateral : outer), derived.lateral);
          },
          [&](const ast::TableFunction& function) {
            Rows rows = aliased(resolve_table_function(relation, function, lateral), true);
            if (!relation.alias.name.present() && binding_of(function.call).function != nullptr) {
              qualify(rows, {.name = function.call.name.back().text});
            }
            return rows;
          },
          [&](const ast::InlineTable& table) {
            return aliased(resolve_inline_table(table, relation.span, lateral), false);
          },
          [&](const ast::Parenthesized& group) {
            return maybe_aliased(resolve_relation(*group.inner, outer, lateral));
          },
          [&](const ast::PipeInput&) {
            return maybe_aliased(pipe_input_ != nullptr ? *pipe_input_ : unknown_rows(relation.span));
          },
          [&](const ast::Joined& joined) {
            return maybe_aliased(resolve_joined(joined, relation.span, outer, lateral));
          },
      },
      relation.node);
  if (relation.is_stream) add_opaque(result, "STREAM", relation.span);
  if (relation.is_sampled) {
    const auto* table = std::get_if<ast::TableRef>(&relation.node);
    Conditions conditions;
    // Only buckets are sampled on a column.
    for (const ast::Expr* argument : table != nullptr ? table->sample_arguments : ast::Exprs()) {
      conditions.push_back({resolve(*argument, {.from = &result})});
    }
    add_opaque(result, "TABLESAMPLE", table != nullptr ? table->sample : relation.span, std::move(conditions));
  }
  if (relation.watermark != nullptr) apply_watermark(result, *relation.watermark);
  return result;
}

void ColumnResolver::apply_watermark(Rows& rows, const ast::Expr& time) {
  const Expr* value = resolve(time, {.from = &rows});
  if (const auto* named = time.as<ast::Named>()) {
    Column column = computed_column(named->name.text, value);
    if (!rows.columns().empty()) column.qualifier = rows.columns()[0].qualifier;
    rows.add(std::move(column));
  }
  add_opaque(rows, "WATERMARK", time.span, {{value}});
}

Rows ColumnResolver::resolve_table(const ast::Relation& relation, const ast::TableRef& table) {
  const RelationBinding binding = text_.relations[&relation];
  Rows rows = scan(binding, table.name.span);
  Qualifier qualifier{.relation = &relation};
  if (binding.input != Origin::kNoInput) {
    const Input& input = summary_.inputs[binding.input];
    const catalog::View* view = text_.input_views[binding.input];
    const ObjectName& name = input.table != nullptr ? input.table->name : view != nullptr ? view->name : input.missing;
    qualifier.name = name.name;
    qualifier.database = name.database;
    qualifier.written = table.name.parts;
    freeze(rows, name, relation);
  }
  if (relation.alias.name.present()) {
    qualifier = {.name = relation.alias.name.text, .relation = &relation};
    rename(rows, relation.alias.columns);
  } else if (qualifier.name.empty() || binding.other_columns || binding.is_through_link ||
             qualifier.name.find(catalog::kDefinitionMark) != std::string_view::npos) {
    std::vector<std::string> parts = name_parts(table.name, syntax_);
    if (!parts.empty()) qualifier.name = keep(std::move(parts.back()));
  }
  qualify(rows, qualifier);
  if (table.as_of != nullptr) add_opaque(rows, "time travel", table.as_of->span);
  if (!table.options.empty()) add_opaque(rows, "table options", table.options[0].key_span);
  if (binding.is_through_link) add_opaque(rows, "a resource link", table.name.span);
  if (relation.alias.name.present()) add_relation(rows, Relation::Alias{rows.relation, qualifier.name}, relation.span);
  return rows;
}

Rows ColumnResolver::scan(const RelationBinding& binding, Span span) {
  if (binding.cte != nullptr) return scan_cte(*binding.cte, span);
  if (binding.input == Origin::kNoInput) return unknown_rows(span);
  const std::uint32_t index = binding.input;
  const Input& input = summary_.inputs[index];
  Rows rows;
  Relation::Scan node{.input = index, .first = static_cast<tree::ColumnId>(tree_.columns.size())};
  const auto add_columns = [&](const auto& columns, std::size_t count) {
    rows.reserve(count);
    for (; node.count < count; ++node.count) {
      const auto& column = columns[node.count];
      // A path's columns move in memory when more are assumed.
      Column& added = rows.edit().emplace_back();
      added.name = input.path ? keep(column.name) : std::string_view(column.name);
      added.type = read_type(column.type, syntax_);
      added.id = node.first + node.count;
      added.identity = next_identity_++;
      tree_.columns.emplace_back(tree::Column::Stored{index, node.count});
    }
  };
  bool is_whole = false;
  bool unlikely = false;
  if (input.table != nullptr) {
    add_columns(input.table->columns, input.known_columns);
    is_whole =
        input.known_columns > input.table->partition_column_count && (!binding.other_columns || binding.is_version);
  } else if (input.view != nullptr) {
    add_columns(input.view->columns, input.known_columns);
    is_whole = input.view->unknown_columns.empty();
    unlikely = input.view->schema_is_borrowed;
  } else if (input.path) {
    add_columns(input.assumed_columns, input.assumed_columns.size());
    unlikely = !rows.columns().empty();
  }
  node.has_rest = !is_whole;
  node.is_view = text_.input_views[index] != nullptr;
  if (!is_whole)
    rows.unknown.push_back({.id = number({tree::Column::Stored{index, Origin::kAllColumns}}), .unlikely = unlikely});
  add_relation(rows, node, span);
  if (binding.other_columns) add_opaque(rows, "a table's history", span);
  return rows;
}

void ColumnResolver::freeze(Rows& rows, const ObjectName& name, const ast::Relation& relation) {
  if (summary_.view == nullptr || rows.is_open()) return;
  const auto frozen = std::ranges::find(summary_.view->frozen, name, &catalog::View::FrozenRelation::relation);
  if (frozen == summary_.view->frozen.end() || frozen->columns.empty()) return;
  std::vector<Column> columns;
  absl::flat_hash_set<std::uint64_t> kept;
  std::vector<std::string> remaining;
  for (const std::string& column : frozen->columns) {
    const Rows::Matches matches = rows.named(column);
    if (!matches.empty()) remaining.push_back(column);
    columns.push_back(matches.empty()
                          ? Column{.name = column, .id = merged({}), .visibility = Column::Visibility::kDropped}
                          : *matches[0]);
    kept.insert(columns.back().identity);
  }
  for (Column& column : rows.edit()) {
    if (kept.contains(column.identity)) continue;
    column.visibility = Column::Visibility::kAddedLater;
    columns.push_back(std::move(column));
  }
  rows.edit() = std::move(columns);
  if (references_ != nullptr) references_->frozen_relations.emplace_back(&relation, std::move(remaining));
}

Rows ColumnResolver::resolve_table_function(const ast::Relation& relation, const ast::TableFunction& function,
                                            const Scope* lateral) {
  if (const auto bound = text_.relations.find(&relation); bound != text_.relations.end()) {
    return scan(bound->second, relation.span);
  }
  if (const ast::Subquery* argument = table_argument(function.call)) {
    return resolve_table_argument(function, *argument, relation.span, lateral);
  }
  if (!function.columns.empty()) return listed_columns(function, relation.span, {.outer = lateral});
  const std::size_t names = relation.alias.columns.size();
  return generate(function.call, relation.span, function.with_ordinality && names > 0 ? names - 1 : names,
                  {.outer = lateral}, {.with_ordinality = function.with_ordinality});
}

Rows ColumnResolver::resolve_table_argument(const ast::TableFunction& function, const ast::Subquery& argument,
                                            Span span, const Scope* lateral) {
  constexpr std::string_view kWhat = "a function over a table";
  // The other arguments and the keys are expressions over the input, in a language of the function's own.
  QueryRows input = resolve_query_rows(*argument.query, lateral);
  const Scope scope{&input.from, lateral, &input.output, Scope::Aliases::kBeforeFrom};
  Conditions keys;
  for (const ast::Expr* key : function.input_keys) keys.push_back({resolve(*key, scope), Role::kSort});
  add_opaque(input.output, kWhat, span, std::move(keys));
  if (!function.call.name.empty() && absl::StartsWithIgnoreCase(function.call.name[0].text, "noop")) {
    return std::move(input.output);
  }
  tree::ColumnIds sources = input.output.ids();
  const std::size_t problems = summary_.problems.size();
  for (const ast::Expr* other : function.call.arguments) {
    if (subquery_in(*other) != &argument) sources.push_back(computed_column({}, resolve(*other, scope)).id);
  }
  summary_.problems.resize(problems);
  Rows rows = unknown_rows(span, std::move(sources), Role::kTransformation);
  rows.relation = input.output.relation;
  return rows;
}

Rows ColumnResolver::listed_columns(const ast::TableFunction& function, Span span, const Scope& scope) {
  const Expr* arguments = add_expr({Expr::Opaque{"JSON_TABLE"}, {}, span, resolve_all(function.call.arguments, scope)});
  const tree::ColumnId source = computed_column({}, arguments).id;
  Rows rows;
  for (const ast::ColumnDefinition& column : function.columns) {
    Type type = column.type != nullptr ? cast_type(*column.type, syntax_) : Type(Type::Kind::kBigInt);
    rows.add(new_column(column.name.text, std::move(type), source));
  }
  add_opaque(rows, "JSON_TABLE", span, {{arguments}});
  return rows;
}

void ColumnResolver::apply_alias(Rows& rows, const ast::Alias& alias, bool is_lateral) {
  if (!alias.name.present()) return;
  std::erase_if(rows.edit(),
                [](const Column& column) { return column.visibility == Column::Visibility::kQualifiedOnly; });
  rename(rows, alias.columns);
  qualify(rows, {.name = alias.name.text});
  add_relation(rows, Relation::Alias{rows.relation, alias.name.text, alias.columns, is_lateral}, alias.span);
}

void ColumnResolver::qualify(Rows& rows, Qualifier qualifier) {
  const Qualifier* kept = qualifier.name.empty() ? nullptr : &qualifiers_.emplace_front(qualifier);
  if (references_ != nullptr) references_->relation_names.push_back(absl::AsciiStrToLower(qualifier.name));
  renumber(rows);
  for (Column& column : rows.edit()) column.qualifier = kept;
  for (UnknownColumns& rest : rows.unknown) rest.qualifier = kept;
}

void ColumnResolver::renumber(Rows& rows) {
  constexpr std::uint64_t kScramble = 0x9E3779B97F4A7C15;
  const std::uint64_t mention = next_identity_++;
  for (Column& column : rows.edit()) column.identity = (column.identity * kScramble) + mention;
}

}  // namespace viewshed::resolver
