#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "base/limits.h"
#include "resolver/binding/call_binder.h"
#include "resolver/columns/column_resolver.h"
#include "resolver/columns/name_pattern.h"

namespace viewshed::resolver {
namespace {

using Visibility = Column::Visibility;

Type without_field(const Type& type, ast::Names path) {
  if (type.kind() != Type::Kind::kStruct) return type;
  std::vector<Field> fields;
  for (const Field& field : type.children()) {
    if (!absl::EqualsIgnoreCase(field.name, path[0].text)) {
      fields.push_back(field);
    } else if (path.size() > 1) {
      fields.push_back({field.name, without_field(field.type, path.subspan(1))});
    }
  }
  return Type::structure(std::move(fields));
}

}  // namespace

Rows ColumnResolver::expand_star(const ast::Star& star, Span span, const Scope& scope) {
  star_seen_ = true;
  Rows rows;
  bool found = false;
  for (const Scope* level = &scope; level != nullptr && !found; level = level->outer) {
    found = level->from != nullptr && expand_columns(star.qualifier, span, *level->from, rows);
    // Only a qualified `*` reaches outwards. In a correlated subquery with no FROM, a bare one stands for nothing.
    if (star.qualifier.empty() && level->from != nullptr) found = found || level->outer != nullptr;
  }
  if (!found && !star.qualifier.empty()) {
    expand_struct(star.qualifier, span, scope, rows);
  } else if (!found) {
    summary_.report(ProblemCode::kInvalidQuery, span, "* needs a FROM clause");
  }
  for (const ast::Names name : star.except) remove_excepted(name, rows);

  if (rows.columns().size() > limits::kMaxColumns) {
    summary_.report(ProblemCode::kLimitExceeded, span,
                    absl::StrCat("* stands for more than ", limits::kMaxColumns, " columns"));
    return unknown_rows(span, rows.ids());
  }
  return rows;
}

bool ColumnResolver::expand_columns(ast::Names qualifier, Span span, const Rows& from, Rows& result) {
  note_reliance_on_frozen_columns();
  const Qualifier* matched = nullptr;
  bool found = false;
  const auto is_meant = [&](const Qualifier* candidate) {
    if (!qualifier.empty() && !qualifies(qualifier, candidate, syntax_.dialect)) return false;
    matched = candidate;
    return found = true;
  };
  if (qualifier.empty()) result.reserve(from.columns().size());
  for (const Column& column : from.columns()) {
    if (!is_meant(column.qualifier) || column.visibility == Visibility::kAddedLater) continue;
    if (column.visibility == Visibility::kDropped) {
      summary_.report(ProblemCode::kUnknownColumn, span,
                      absl::StrCat("* stood for the column ", column.name, ", which no longer exists"));
    } else if (column.visibility == Visibility::kVisible || !qualifier.empty()) {
      Column visible = column;
      visible.visibility = Visibility::kVisible;
      result.add(std::move(visible));
    }
  }
  for (const UnknownColumns& rest : from.unknown) {
    if (is_meant(rest.qualifier)) result.unknown.push_back(rest);
  }
  if (found) note_qualification(qualifier, matched);
  return found;
}

void ColumnResolver::expand_struct(ast::Names name, Span span, const Scope& scope, Rows& result) {
  const Expr* value = resolve_name(name, scope);
  const Type& type = value->type;
  if (type.kind() == Type::Kind::kStruct) {
    for (const Field& field : type.children()) {
      const ast::Name part{keep(field.name), span};
      result.add(computed_column(part.text, select_field(value, part, span)));
    }
    return;
  }
  if (type.known()) {
    summary_.report(
        ProblemCode::kInvalidQuery, span,
        absl::StrCat(absl::StrJoin(texts_of(name), "."), " is neither a table nor a struct, but ", type.str()));
  }
  result = unknown_rows(span, {computed_column({}, value).id}, Role::kTransformation);
}

void ColumnResolver::remove_excepted(ast::Names name, Rows& rows) {
  resolve_name(name, {.from = &rows});
  for (std::size_t length = name.size(); length-- > 0;) {
    const auto is_meant = [&](const Column& column) {
      return absl::EqualsIgnoreCase(column.name, name[length].text) &&
             (length == 0 || qualifies(name.first(length), column.qualifier, syntax_.dialect));
    };
    const auto column = std::ranges::find_if(rows.edit(), is_meant);
    if (column == rows.edit().end()) continue;
    if (length + 1 == name.size()) {
      rows.edit().erase(column);
    } else {
      column->type = without_field(column->type, name.subspan(length + 1));
    }
    return;
  }
}

std::optional<Rows> ColumnResolver::expand_regex(const ast::Expr& value, const Scope& scope) {
  const auto* column = value.as<ast::ColumnRef>();
  if (column == nullptr || !column->parts.back().quoted || syntax_.double_quotes_name()) return std::nullopt;
  const std::string_view pattern = column->parts.back().text;
  if (pattern.find_first_of("*+?.|[(^\\") == std::string_view::npos || !scope.from->named(pattern).empty()) {
    return std::nullopt;
  }
  Rows all;
  expand_columns(column->parts.first(column->parts.size() - 1), value.span, *scope.from, all);
  std::vector<std::string_view> names;
  names.reserve(all.columns().size());
  for (const Column& candidate : all.columns()) names.push_back(candidate.name);
  const std::optional<std::vector<std::size_t>> positions = match_names(pattern, names);
  // With no schema, `a.b` or `sum(x)` is more likely a name than a pattern.
  const bool repeats = absl::StrContains(pattern, ".*") || absl::StrContains(pattern, ".+");
  if (!positions || (positions->empty() && !(repeats && all.is_open()))) return std::nullopt;
  Rows rows;
  for (const std::size_t position : *positions) rows.add(all.columns()[position]);
  rows.unknown = std::move(all.unknown);
  return rows;
}

}  // namespace viewshed::resolver
