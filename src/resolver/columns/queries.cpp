#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "base/limits.h"
#include "base/overloaded.h"
#include "resolver/binding/call_binder.h"
#include "resolver/columns/column_resolver.h"

namespace viewshed::resolver {
namespace {

std::string inline_column_name(std::size_t position, Dialect dialect) {
  switch (dialect) {
    case Dialect::kTrino: return absl::StrCat("_col", position);
    case Dialect::kDrill: return absl::StrCat("EXPR$", position);
    case Dialect::kHive:
    case Dialect::kSpark: break;
  }
  return absl::StrCat("col", position + 1);
}

bool is_keyword_all(const ast::Expr& key) {
  const auto* column = key.as<ast::ColumnRef>();
  return column != nullptr && column->parts.size() == 1 && !column->parts[0].quoted &&
         absl::EqualsIgnoreCase(column->parts[0].text, "all");
}

}  // namespace

Rows ColumnResolver::resolve_query(const ast::Query& query, const Scope* outer) {
  return resolve_query_rows(query, outer).output;
}

ColumnResolver::QueryRows ColumnResolver::resolve_query_rows(const ast::Query& query, const Scope* outer,
                                                             const ast::Cte* defines) {
  if (query_depth_ >= limits::kMaxQueryDepth) {
    summary_.report(ProblemCode::kLimitExceeded, query.span,
                    absl::StrCat("CTEs that name later ones nest more than ", limits::kMaxQueryDepth, " deep"));
    return {unknown_rows(query.span)};
  }
  ++query_depth_;
  declare_ctes(query.ctes, query.recursive, outer);
  const Span span = query.span;
  QueryRows rows = std::visit(
      Overloaded{
          [&](const ast::Select& select) { return resolve_select(select, span, outer); },
          [&](const ast::SetOperation& operation) { return resolve_set_operation(operation, span, outer, defines); },
          [&](const ast::InlineTable& table) { return QueryRows{resolve_inline_table(table, span, outer)}; },
          [&](const ast::Nested& nested) { return resolve_query_rows(*nested.query, outer, defines); },
          [&](const ast::Pipeline& pipeline) { return resolve_pipeline(pipeline, span, outer); },
      },
      query.body);
  resolve_order(query, rows, outer);
  if (!query.ctes.empty()) {
    Relation::With with{.input = rows.output.relation};
    for (const ast::Cte& cte : query.ctes) with.ctes.push_back(ctes_[&cte].node);
    add_query(rows.output, std::move(with), query.with);
  }
  merge_unknown(rows.output);
  --query_depth_;
  return rows;
}

void ColumnResolver::resolve_order(const ast::Query& query, QueryRows& rows, const Scope* outer) {
  if (query.order_by.empty() && !query.order_by_all && query.limit == nullptr && query.offset == nullptr) return;
  const Scope scope{&rows.from, outer, &rows.output, Scope::Aliases::kBeforeFrom, rows.windows};
  const auto all = [&] { return use_any(rows.output.ids(), "ORDER BY ALL", query.span); };
  Relation::Order order{.input = rows.output.relation, .with_ties = query.with_ties};
  if (query.order_by_all) order.keys.push_back({all()});
  for (const ast::SortKey& key : query.order_by) {
    const bool is_all =
        is_keyword_all(*key.value) && rows.output.named("all").empty() && rows.from.named("all").empty();
    order.keys.push_back({is_all ? all() : resolve_key(*key.value, scope), &key});
  }
  order.limit = resolve_optional(query.limit, {.outer = outer});
  order.offset = resolve_optional(query.offset, {.outer = outer});
  add_query(rows.output, std::move(order), query.span);
}

ColumnResolver::QueryRows ColumnResolver::resolve_set_operation(const ast::SetOperation& operation, Span span,
                                                                const Scope* outer, const ast::Cte* defines) {
  QueryRows rows = resolve_query_rows(*operation.operands[0], outer, defines);
  if (CteState* state = defines != nullptr ? &ctes_[defines] : nullptr; state != nullptr && state->may_recur) {
    // The first branch gives the shape that the others see.
    Rows anchor = rows.output;
    rename(anchor, defines->columns);
    std::uint32_t position = 0;
    for (Column& column : anchor.edit()) column.id = number({tree::Column::Recursion{state->node, position++}});
    state->rows = std::move(anchor);
  }
  Relation::SetOperation node{&operation, {rows.output.relation}};
  Branches branches{rows.output};
  for (const Column& column : rows.output.columns()) branches.known.push_back({column.id});
  for (const UnknownColumns& rest : rows.output.unknown) branches.unknown.push_back(rest.id);
  for (std::size_t i = 0; i < operation.operators.size(); ++i) {
    const ast::Query& query = *operation.operands[i + 1];
    const Rows branch = resolve_query(query, outer);
    node.operands.push_back(branch.relation);
    // The right side of EXCEPT only removes rows, though it still widens the types.
    const bool adds_values = operation.operators[i].kind != ast::SetOperation::Op::Kind::kExcept;
    operation.by_name ? merge_by_name(branches, branch) : merge_branch(branches, branch, adds_values, query.span);
  }
  for (std::size_t i = 0; i < branches.known.size(); ++i)
    rows.output.edit()[i].id = merged(std::move(branches.known[i]));
  if (!rows.output.unknown.empty()) {
    rows.output.unknown = {{.id = merged(std::move(branches.unknown)), .unlikely = !rows.output.is_open()}};
  }
  renumber(rows.output);
  add_query(rows.output, std::move(node), span);
  return rows;
}

void ColumnResolver::merge_branch(Branches& branches, const Rows& branch, bool adds_values, Span span) {
  const Rows& rows = branches.rows;
  std::vector<Column>& columns = branches.rows.edit();
  if (!rows.is_open() && !branch.is_open() && columns.size() == branch.columns().size()) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      columns[i].type = set_operation_type(columns[i].type, branch.columns()[i].type, syntax_);
      if (adds_values) branches.known[i].push_back(branch.columns()[i].id);
    }
    return;
  }
  if (rows.unknown.empty() && branch.unknown.empty()) {
    summary_.report(
        ProblemCode::kColumnCountMismatch, span,
        absl::StrCat("this branch has ", branch.columns().size(), " columns, but the first has ", columns.size()));
  }
  for (Column& column : columns) column.type = {};
  if (!adds_values) return;
  // Positions are not known, so any column of the branch may land in any output.
  const tree::ColumnId any = merged(branch.ids());
  for (tree::ColumnIds& sources : branches.known) sources.push_back(any);
  branches.unknown.push_back(any);
}

void ColumnResolver::merge_by_name(Branches& branches, const Rows& branch) {
  Rows& rows = branches.rows;
  const auto assumed = [&](tree::ColumnId rest, const Column& column) {
    return number({tree::Column::Assumed{rest, column.name}});
  };
  for (std::size_t i = 0; i < rows.columns().size(); ++i) {
    Column& column = rows.edit()[i];
    const Rows::Matches matches = branch.named(column.name);
    // Where one side's columns are not known, it may have any that the other names.
    if (matches.empty() && branch.is_open()) branches.known[i].push_back(assumed(branch.unknown[0].id, column));
    for (const Column* match : matches) {
      column.type = set_operation_type(column.type, match->type, syntax_);
      branches.known[i].push_back(match->id);
    }
  }
  std::vector<Column> added;
  for (const Column& column : branch.columns()) {
    if (!rows.named(column.name).empty()) continue;
    added.push_back(column);
    branches.known.push_back({column.id});
    if (rows.is_open()) branches.known.back().push_back(assumed(merged(branches.unknown), column));
  }
  for (Column& column : added) rows.add(std::move(column));
  for (const UnknownColumns& rest : branch.unknown) {
    rows.unknown.push_back(rest);
    branches.unknown.push_back(rest.id);
  }
}

Rows ColumnResolver::resolve_inline_table(const ast::InlineTable& table, Span span, const Scope* outer) {
  Relation::Values values;
  std::vector<Expr> columns;
  for (const ast::Exprs& row : table.rows) {
    const bool is_first = &row == table.rows.data();
    if (!is_first && row.size() != columns.size() && !row.empty()) {
      summary_.report(ProblemCode::kColumnCountMismatch, {row.front()->span.begin, row.back()->span.end},
                      absl::StrCat("this row has ", row.size(), " values, but the first has ", columns.size()));
    }
    tree::Exprs& resolved = values.rows.emplace_back();
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (i == columns.size()) columns.push_back({Expr::Opaque{"a column of VALUES", Role::kIdentity}, {}, span});
      const auto* name = row[i]->as<ast::ColumnRef>();
      // In an INSERT, DEFAULT stands for the column's default value.
      const bool is_default =
          name != nullptr && absl::EqualsIgnoreCase(name->parts[0].text, "default") && !summary_.targets.empty();
      const Expr* value = is_default ? add_expr({Expr::Opaque{"DEFAULT"}, Type(Type::Kind::kVoid), row[i]->span})
                                     : resolve(*row[i], {.outer = outer});
      columns[i].type = is_first ? value->type : common_type(columns[i].type, value->type, syntax_);
      columns[i].operands.push_back(value);
      resolved.push_back(value);
    }
  }
  Rows rows;
  for (Expr& column : columns) {
    rows.add(
        computed_column(keep(inline_column_name(rows.columns().size(), syntax_.dialect)), add_expr(std::move(column))));
  }
  add_query(rows, std::move(values), span);
  return rows;
}

void ColumnResolver::declare_ctes(ast::List<ast::Cte> ctes, bool recursive, const Scope* outer) {
  for (const ast::Cte& cte : ctes) {
    ctes_.try_emplace(&cte, CteState{&tree_.ctes.emplace_front(tree::Cte{&cte}), outer, recursive});
  }
  // Hive does not look into a CTE that nothing uses.
  if (syntax_.dialect == Dialect::kHive && ctes.size() < limits::kMaxNesting) return;
  for (const ast::Cte& cte : ctes) resolve_cte(cte);
}

const Rows* ColumnResolver::resolve_cte(const ast::Cte& cte) {
  CteState& state = ctes_[&cte];
  if (state.node == nullptr) state.node = &tree_.ctes.emplace_front(tree::Cte{&cte});
  if (state.resolving) state.node->is_recursive = true;
  if (state.rows || state.resolving) return state.rows ? &*state.rows : nullptr;
  state.resolving = true;
  Rows rows = resolve_query_rows(*cte.query, state.outer, &cte).output;
  state.resolving = false;
  rename(rows, cte.columns);
  state.node->query = rows.relation;
  for (const Column& column : rows.columns()) state.node->columns.push_back(column.id);
  return &(*(state.rows = std::move(rows)));
}

Rows ColumnResolver::scan_cte(const ast::Cte& cte, Span mention) {
  const Rows* defined = resolve_cte(cte);
  if (defined == nullptr) {
    summary_.report(ProblemCode::kCycle, mention,
                    absl::StrCat("the CTE ", cte.name.text, " is defined in terms of itself"));
    return unknown_rows(mention);
  }
  Rows rows = *defined;
  for (Column& column : rows.edit()) column.id = merged({column.id});
  for (UnknownColumns& rest : rows.unknown) rest.id = merged({rest.id});
  add_query(rows, Relation::CteScan{ctes_[&cte].node}, mention);
  return rows;
}

void ColumnResolver::merge_unknown(Rows& rows) {
  if (rows.unknown.size() < 2) return;
  tree::ColumnIds all;
  for (const UnknownColumns& rest : rows.unknown) all.push_back(rest.id);
  rows.unknown = {{.id = merged(std::move(all)), .unlikely = !rows.is_open()}};
}

void ColumnResolver::rename(Rows& rows, ast::Names names) {
  if (names.empty()) return;
  std::vector<std::string_view> texts;
  texts.reserve(names.size());
  for (const ast::Name& name : names) texts.push_back(name.text);
  rename(rows, texts, span_of(names));
}

void ColumnResolver::rename(Rows& rows, std::span<const std::string_view> names, Span span) {
  std::vector<Column>& columns = rows.edit();
  std::erase_if(columns, [](const Column& column) { return column.visibility != Column::Visibility::kVisible; });
  if (rows.is_open() || names.size() != columns.size()) {
    if (rows.unknown.empty()) {
      summary_.report(ProblemCode::kColumnCountMismatch, span,
                      absl::StrCat(names.size(), " column names are given for ", columns.size(), " columns"));
    }
    columns.assign(names.size(), new_column({}, {}, merged(rows.ids())));
  }
  rows.unknown.clear();
  for (std::size_t i = 0; i < names.size(); ++i) {
    columns[i].name = names[i];
    columns[i].identity = next_identity_++;
  }
}

}  // namespace viewshed::resolver
