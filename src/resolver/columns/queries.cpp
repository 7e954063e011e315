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

/// `origins` with each column of the made-up input `placeholder` replaced by what reaches it in `rows`.
OriginSet close_over(const OriginSet& origins, std::uint32_t placeholder, const Rows& rows) {
  OriginSet closed;
  absl::flat_hash_set<std::pair<std::uint32_t, Role>> seen;
  std::vector<Origin> pending(origins.all().begin(), origins.all().end());
  while (!pending.empty()) {
    const Origin origin = pending.back();
    pending.pop_back();
    if (origin.input != placeholder) {
      closed.add(origin);
    } else if (origin.column < rows.columns().size() && seen.emplace(origin.column, origin.role).second) {
      for (const Origin& next : rows.columns()[origin.column].origins.all()) {
        pending.push_back({next.input, next.column, std::max(next.role, origin.role)});
      }
    }
  }
  closed.normalize();
  return closed;
}

void close_recursion(Rows& rows, std::uint32_t placeholder) {
  const Rows open = rows;
  for (Column& column : rows.edit()) column.origins = close_over(column.origins, placeholder, open);
  for (UnknownColumns& rest : rows.unknown) rest.origins = close_over(rest.origins, placeholder, open);
  rows.row_origins = close_over(rows.row_origins, placeholder, open);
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
    return {unknown_rows()};
  }
  ++query_depth_;
  declare_ctes(query.ctes, query.recursive, outer);
  QueryRows rows = std::visit(
      Overloaded{
          [&](const ast::Select& select) { return resolve_select(select, outer); },
          [&](const ast::SetOperation& operation) { return resolve_set_operation(operation, outer, defines); },
          [&](const ast::InlineTable& table) { return QueryRows{resolve_inline_table(table, outer)}; },
          [&](const ast::Nested& nested) { return resolve_query_rows(*nested.query, outer, defines); },
          [&](const ast::Pipeline& pipeline) { return resolve_pipeline(pipeline, outer); },
      },
      query.body);
  resolve_order(query, rows, outer);
  rows.output.normalize();
  --query_depth_;
  return rows;
}

void ColumnResolver::resolve_order(const ast::Query& query, QueryRows& rows, const Scope* outer) {
  const Scope scope{&rows.from, outer, &rows.output, Scope::Aliases::kBeforeFrom, rows.windows};
  for (const ast::SortKey& key : query.order_by) {
    if (is_keyword_all(*key.value) && rows.output.named("all").empty() && rows.from.named("all").empty()) {
      rows.output.row_origins.add(rows.output.all_origins(), Role::kSort);
    } else {
      resolve_key(*key.value, scope, rows.output, Role::kSort);
    }
  }
  for (const ast::Expr* limit : query.limits)
    evaluate(*limit, {.outer = outer}, rows.output.row_origins, Role::kFilter);
}

ColumnResolver::QueryRows ColumnResolver::resolve_set_operation(const ast::SetOperation& operation, const Scope* outer,
                                                                const ast::Cte* defines) {
  QueryRows rows = resolve_query_rows(*operation.operands[0], outer, defines);
  if (CteState* state = defines != nullptr ? &ctes_[defines] : nullptr; state != nullptr && state->recursive) {
    // The first branch gives the shape that the others see.
    Rows anchor = rows.output;
    rename(anchor, defines->columns);
    std::uint32_t position = 0;
    for (Column& column : anchor.edit()) {
      column.origins = {};
      column.origins.add({state->placeholder, position++});
    }
    state->rows = std::move(anchor);
  }
  for (std::size_t i = 0; i < operation.operators.size(); ++i) {
    const ast::Query& query = *operation.operands[i + 1];
    Rows branch = resolve_query(query, outer);
    rows.output.row_origins.add(branch.row_origins);
    if (operation.operators[i] == ast::SetOperation::Op::kExcept) {
      // The right side only removes rows, though it still widens the types.
      rows.output.row_origins.add(branch.all_origins(), Role::kFilter);
      for (Column& column : branch.edit()) column.origins = {};
      for (UnknownColumns& rest : branch.unknown) rest.origins = {};
    }
    operation.by_name ? merge_by_name(rows.output, branch) : merge_branch(rows.output, branch, query.span);
  }
  return rows;
}

void ColumnResolver::merge_branch(Rows& rows, const Rows& branch, Span span) {
  std::vector<Column>& columns = rows.edit();
  const bool is_aligned = !rows.is_open() && !branch.is_open() && columns.size() == branch.columns().size();
  if (is_aligned) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      columns[i].type = set_operation_type(columns[i].type, branch.columns()[i].type, syntax_);
      columns[i].origins.add(branch.columns()[i].origins);
    }
  } else {
    if (rows.unknown.empty() && branch.unknown.empty()) {
      summary_.report(
          ProblemCode::kColumnCountMismatch, span,
          absl::StrCat("this branch has ", branch.columns().size(), " columns, but the first has ", columns.size()));
    }
    // Positions are not known, so any column of the branch may land in any output.
    const OriginSet any = branch.all_origins();
    for (Column& column : columns) {
      column.type = {};
      column.origins.add(any);
    }
    for (UnknownColumns& rest : rows.unknown) rest.origins.add(any);
  }
  renumber(rows);
}

void ColumnResolver::merge_by_name(Rows& rows, const Rows& branch) {
  // Where one side's columns are not known, it may have any that the other names.
  const auto add_assumed = [&](Column& column, const Rows& other) {
    for (const UnknownColumns& rest : other.unknown) {
      if (!rest.unlikely) column.origins.add(assume_column(rest, column.name));
    }
  };
  std::vector<Column> added;
  for (const Column& column : branch.columns()) {
    if (rows.named(column.name).empty()) add_assumed(added.emplace_back(column), rows);
  }
  for (Column& column : rows.edit()) {
    const Rows::Matches matches = branch.named(column.name);
    if (matches.empty()) add_assumed(column, branch);
    for (const Column* match : matches) {
      column.type = set_operation_type(column.type, match->type, syntax_);
      column.origins.add(match->origins);
    }
  }
  for (Column& column : added) rows.add(std::move(column));
  rows.unknown.insert(rows.unknown.end(), branch.unknown.begin(), branch.unknown.end());
  renumber(rows);
}

Rows ColumnResolver::resolve_inline_table(const ast::InlineTable& table, const Scope* outer) {
  Rows rows;
  std::vector<Column>& columns = rows.edit();
  for (const ast::Exprs& row : table.rows) {
    const bool is_first = &row == table.rows.data();
    if (!is_first && row.size() != columns.size() && !row.empty()) {
      summary_.report(ProblemCode::kColumnCountMismatch, {row.front()->span.begin, row.back()->span.end},
                      absl::StrCat("this row has ", row.size(), " values, but the first has ", columns.size()));
    }
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (i == columns.size()) columns.push_back(new_column(keep(inline_column_name(i, syntax_.dialect)), {}));
      const auto* name = row[i]->as<ast::ColumnRef>();
      // In an INSERT, DEFAULT stands for the column's default value.
      const bool is_default =
          name != nullptr && absl::EqualsIgnoreCase(name->parts[0].text, "default") && !summary_.targets.empty();
      Type type = is_default ? Type(Type::Kind::kVoid)
                             : evaluate(*row[i], {.outer = outer}, columns[i].origins, Role::kIdentity);
      columns[i].type = is_first ? std::move(type) : common_type(columns[i].type, type, syntax_);
    }
  }
  return rows;
}

void ColumnResolver::declare_ctes(ast::List<ast::Cte> ctes, bool recursive, const Scope* outer) {
  for (const ast::Cte& cte : ctes) {
    const auto placeholder = static_cast<std::uint32_t>(Origin::kNoInput - 1 - ctes_.size());
    ctes_.try_emplace(&cte, CteState{.outer = outer, .recursive = recursive, .placeholder = placeholder});
  }
  // Hive does not look into a CTE that nothing uses.
  if (syntax_.dialect == Dialect::kHive && ctes.size() < limits::kMaxNesting) return;
  for (const ast::Cte& cte : ctes) cte_rows(cte, cte.name.span);
}

Rows ColumnResolver::cte_rows(const ast::Cte& cte, Span mention) {
  CteState& state = ctes_[&cte];
  if (state.rows) return *state.rows;
  if (state.resolving) {
    summary_.report(ProblemCode::kCycle, mention,
                    absl::StrCat("the CTE ", cte.name.text, " is defined in terms of itself"));
    return unknown_rows();
  }
  state.resolving = true;
  Rows rows = resolve_query_rows(*cte.query, state.outer, &cte).output;
  rename(rows, cte.columns);
  if (state.rows) close_recursion(rows, state.placeholder);
  state.rows = rows;
  return rows;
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
    columns.assign(names.size(), new_column({}, {}, rows.all_origins()));
  }
  rows.unknown.clear();
  for (std::size_t i = 0; i < names.size(); ++i) {
    columns[i].name = names[i];
    columns[i].id = next_id_++;
  }
}

}  // namespace viewshed::resolver
