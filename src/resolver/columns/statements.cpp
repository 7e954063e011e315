#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <numeric>

#include "resolver/columns/column_resolver.h"

namespace viewshed::resolver {
namespace {

std::optional<std::size_t> position_of(const Rows& rows, std::string_view name) {
  const Rows::Matches matches = rows.named(name);
  if (matches.empty()) return std::nullopt;
  return static_cast<std::size_t>(matches[0] - rows.columns().data());
}

}  // namespace

void ColumnResolver::run() {
  for (Input& input : summary_.inputs) {
    if (input.table != nullptr) input.known_columns = static_cast<std::uint32_t>(input.table->columns.size());
    if (input.view != nullptr) input.known_columns = static_cast<std::uint32_t>(input.view->columns.size());
  }
  const catalog::View* view = summary_.view;
  const ast::Statement* statement = text_.parsed.statement;
  if (view == nullptr) return publish(statement != nullptr ? resolve_statement(*statement) : resolve_paths());

  Rows rows = statement != nullptr ? resolve_view_query(*query_of(*statement), *view) : resolve_paths();
  if (view->materialized) add_generated_columns(rows, view->columns);
  if (!view->columns.empty()) {
    std::vector<std::string_view> names;
    names.reserve(view->columns.size());
    for (const Field& column : view->columns) names.emplace_back(column.name);
    rename(rows, names, statement != nullptr ? statement->span : summary_.text.span);
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (view->columns[i].type.known()) rows.edit()[i].type = read_type(view->columns[i].type, syntax_);
    }
  }
  publish(std::move(rows));
}

/// A pipeline's table may declare more columns than its query gives, such as an identity. The others then go by name.
void ColumnResolver::add_generated_columns(Rows& rows, std::span<const Field> declared) {
  if (!rows.unknown.empty() || declared.size() <= rows.columns().size()) return;
  std::vector<Column> columns;
  std::size_t given = 0;
  for (const Field& field : declared) {
    const Rows::Matches matches = rows.named(field.name);
    given += matches.empty() ? 0 : 1;
    if (!matches.empty()) {
      columns.push_back(*matches[0]);
      continue;
    }
    // Its expression is not kept, so it may be made of any other.
    columns.push_back(new_column(field.name, {}, merged(rows.ids(), Role::kTransformation)));
  }
  if (given == rows.columns().size()) rows.edit() = std::move(columns);
}

/// For a data source, or text that did not parse: whatever the paths hold may come out.
Rows ColumnResolver::resolve_paths() {
  if (summary_.inputs.size() == 1 && summary_.problems.empty()) return scan({.input = 0}, {});
  tree::ColumnIds all;
  for (std::uint32_t i = 0; i < summary_.inputs.size(); ++i)
    all.push_back(number({tree::Column::Stored{i, Origin::kAllColumns}}));
  return unknown_rows({}, std::move(all));
}

Rows ColumnResolver::resolve_view_query(const ast::Query& query, const catalog::View& view) {
  Rows parameters;
  if (summary_.function != nullptr) {
    for (const Field& parameter : summary_.function->parameters)
      parameters.add(new_column(parameter.name, parameter.type, merged({})));
    qualify(parameters, {.name = view.name.name});
  }
  const Scope outer{.from = &parameters};
  QueryRows resolved = resolve_query_rows(query, summary_.function != nullptr ? &outer : nullptr);
  Rows rows = std::move(resolved.output);
  std::vector<std::size_t> picks = pick_outputs(rows, view);
  if (references_ != nullptr) {
    references_->outputs = std::move(resolved.items);
    if (references_->outputs.size() != rows.columns().size()) {
      references_->outputs.clear();
      for (const Column& column : rows.columns()) references_->outputs.push_back({std::string(column.name)});
    }
    references_->picks = picks;
  }
  if (view.query_outputs.empty() && (picks.empty() || picks.size() == rows.columns().size())) return rows;

  std::vector<Column> picked;
  picked.reserve(picks.size());
  for (const std::size_t position : picks) picked.push_back(rows.columns()[position]);
  if (picks.empty()) {
    for (const std::string& output : view.query_outputs) {
      const ast::Name name{output, query.span, true};
      picked.push_back(computed_column(output, resolve_name({&name, 1}, {.from = &rows})));
    }
  }
  rows.edit() = std::move(picked);
  rows.unknown.clear();
  return rows;
}

std::vector<std::size_t> ColumnResolver::pick_outputs(const Rows& rows, const catalog::View& view) {
  const auto by_name = [&](const auto& names, auto name_of) {
    std::vector<std::size_t> picks;
    absl::flat_hash_map<std::string, std::size_t> taken;
    for (const auto& entry : names) {
      const Rows::Matches matches = rows.named(name_of(entry));
      const std::size_t occurrence = taken[absl::AsciiStrToLower(name_of(entry))]++;
      if (occurrence >= matches.size()) return std::vector<std::size_t>();
      picks.push_back(static_cast<std::size_t>(matches[occurrence] - rows.columns().data()));
    }
    return picks;
  };
  const std::size_t count = rows.columns().size();
  if (!view.query_outputs.empty()) {
    std::vector<std::size_t> picks = by_name(view.query_outputs, [](const std::string& name) -> auto& { return name; });
    // Generated names differ between versions of Spark, and only `*` can change the number of outputs.
    if (!picks.empty() || star_seen_ || count != view.query_outputs.size()) return picks;
  } else if (star_seen_ && !view.columns.empty() && view.columns.size() < count) {
    // A dump prints the columns that `*` stood for, beside a table that has grown since.
    return by_name(view.columns, [](const Field& column) -> auto& { return column.name; });
  }
  std::vector<std::size_t> all(rows.is_open() ? 0 : count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

Rows ColumnResolver::resolve_statement(const ast::Statement& statement) {
  if (const auto* insert = std::get_if<ast::Insert>(&statement.node)) return resolve_inserts(*insert);
  if (const auto* modify = std::get_if<ast::Modify>(&statement.node)) return resolve_modify(*modify);
  const ast::Query* query = query_of(statement);
  if (query == nullptr) return resolve_paths();
  Rows rows = resolve_query(*query, nullptr);
  if (const auto* view = std::get_if<ast::CreateView>(&statement.node)) rename(rows, view->columns);
  return rows;
}

Rows ColumnResolver::resolve_inserts(const ast::Insert& insert) {
  if (insert.targets.size() == 1) return resolve_insert(insert.targets[0]);
  Rows rows;
  for (const ast::Insert::Target& target : insert.targets) {
    Rows written = resolve_insert(target);
    // Each branch has its own filters.
    const Expr* filters =
        add_expr({Expr::Subquery{ast::Subquery::Kind::kExists, written.relation}, {}, target.table.span});
    const tree::ColumnId picked_by = computed_column({}, filters).id;
    for (Column& column : written.edit()) column.id = merged({column.id, picked_by});
    rows.append(std::move(written));
  }
  return rows;
}

Rows ColumnResolver::target_columns(const catalog::Table& table) {
  Rows rows;
  for (const Field& column : table.columns) rows.add(new_column(column.name, column.type, merged({})));
  return rows;
}

Rows ColumnResolver::resolve_insert(const ast::Insert::Target& target) {
  Rows values = resolve_query(*target.query, nullptr);
  const auto bound = std::ranges::find(text_.targets, &target.table, &decltype(text_.targets)::value_type::first);
  const catalog::Table* table = bound == text_.targets.end() ? nullptr : bound->second;
  if (table == nullptr || table->columns.size() <= table->partition_column_count) {
    if (target.columns.size() == values.columns().size()) rename(values, target.columns);
    return values;
  }

  Rows rows = target_columns(*table);
  std::vector<std::size_t> positions;
  const auto add_named = [&](const ast::Name& name) {
    resolve_name({&name, 1}, {.from = &rows});
    positions.push_back(position_of(rows, name.text).value_or(table->columns.size()));
  };
  if (target.by_name) {
    for (const Column& value : values.columns()) add_named({value.name, target.table.span, true});
  } else if (!target.columns.empty()) {
    std::ranges::for_each(target.columns, add_named);
    for (const ast::PartitionSpec::Key& key : target.partition) {
      if (!key.value && positions.size() < values.columns().size()) add_named(key.column);
    }
  } else {
    for (std::size_t i = 0; i < table->columns.size(); ++i) {
      const auto is_static = [&](const ast::PartitionSpec::Key& key) {
        return key.value && absl::EqualsIgnoreCase(key.column.text, table->columns[i].name);
      };
      if (std::ranges::none_of(target.partition, is_static)) positions.push_back(i);
    }
  }

  const bool is_aligned = !values.is_open() && positions.size() == values.columns().size();
  if (!is_aligned && values.unknown.empty()) {
    summary_.report(ProblemCode::kColumnCountMismatch, target.table.span,
                    absl::StrCat(table->name.str(), " takes ", positions.size(), " columns, but is given ",
                                 values.columns().size()));
  }
  const tree::ColumnId any = merged(is_aligned ? tree::ColumnIds() : values.ids());
  std::vector<Column>& columns = rows.edit();
  for (std::size_t i = 0; i < positions.size(); ++i) {
    if (positions[i] < columns.size()) columns[positions[i]].id = is_aligned ? values.columns()[i].id : any;
  }
  rows.relation = values.relation;
  return rows;
}

Rows ColumnResolver::resolve_modify(const ast::Modify& modify) {
  declare_ctes(modify.ctes, false, nullptr);
  Rows both = resolve_relation(*modify.target, nullptr, nullptr);
  const Rows source = modify.source != nullptr ? resolve_relation(*modify.source, nullptr, nullptr) : Rows();
  const catalog::Table* table = text_.targets.empty() ? nullptr : text_.targets[0].second;
  Rows rows = table != nullptr ? target_columns(*table) : Rows();
  const bool has_schema = !rows.columns().empty();
  both.append(source);
  Relation::Opaque change{"a change of rows", {both.relation, source.relation}};

  // Under WHEN NOT MATCHED a name means one side only, so a name that both have is not ambiguous there.
  const std::size_t problems = summary_.problems.size();
  for (const ast::Expr* condition : modify.conditions)
    change.conditions.push_back({resolve(*condition, {.from = &both})});
  const auto ambiguous =
      std::ranges::remove(std::span(summary_.problems).subspan(problems), ProblemCode::kAmbiguousName, &Problem::code);
  summary_.problems.resize(summary_.problems.size() - ambiguous.size());

  for (const ast::Modify::Assignment& assignment : modify.assignments) {
    if (assignment.value == nullptr) {
      for (Column& column : rows.edit()) {
        const ast::Name name{column.name, modify.target->span, true};
        std::optional<Reference> found = resolve_known({&name, 1}, source);
        if (!found) found = resolve_unknown({&name, 1}, source, false);
        if (found) column.id = merged({column.id, merged(found->columns)});
      }
      continue;
    }
    std::optional<std::size_t> position;
    if (assignment.position >= 0) position = assignment.position;
    // The column may be qualified, or lead to a field.
    for (const ast::Name& part : assignment.column) position = position ? position : position_of(rows, part.text);
    if (!position && !assignment.column.empty()) {
      if (has_schema) report_unknown(assignment.column, {.from = &rows});
      position = rows.columns().size();
      rows.add(new_column(assignment.column.back().text, {}, merged({})));
    }
    const Column value =
        computed_column({}, resolve(*assignment.value, {.from = assignment.source_only ? &source : &both}));
    if (position && *position < rows.columns().size())
      rows.edit()[*position].id = merged({rows.columns()[*position].id, value.id});
  }
  add_relation(rows, std::move(change), modify.target->span);
  return rows;
}

void ColumnResolver::publish(Rows rows) {
  merge_unknown(rows);
  tree_.root = rows.relation;
  tree_.outputs = rows.outputs();
  tree_.rest_is_unlikely = !rows.unknown.empty() && !rows.is_open();
  if (tree_.rest_is_unlikely) tree_.outputs.push_back({.id = rows.unknown[0].id, .is_rest = true});
}

}  // namespace viewshed::resolver
