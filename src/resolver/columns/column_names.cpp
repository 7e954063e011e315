#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <ranges>

#include "base/spelling.h"
#include "catalog/metric_view.h"
#include "resolver/binding/call_binder.h"
#include "resolver/columns/column_resolver.h"

namespace viewshed::resolver {
namespace {

using Visibility = Column::Visibility;

// `catalog.database.table`.
constexpr std::size_t kLongestQualifier = 3;
// A suggestion compares with every column in scope, so a text full of errors gets only a few.
constexpr std::size_t kMostSuggestions = 20;

/// Columns that engines add to every table.
std::optional<Type> virtual_column(std::string_view name) {
  using enum Type::Kind;
  static constexpr std::pair<std::string_view, Type::Kind> kColumns[] = {
      {"grouping__id", kBigInt}, {"input__file__name", kString}, {"block__offset__inside__file", kBigInt},
      {"row__id", kUnknown},     {"raw__data__size", kBigInt},   {"row__offset__inside__block", kBigInt},
      {"_metadata", kUnknown},   {"row__is__deleted", kBoolean}, {"$path", kString},
      {"$bucket", kInt},         {"$file_size", kBigInt},        {"$file_modified_time", kTimestampLocalZone},
      {"$partition", kString},
  };
  for (const auto& [column, kind] : kColumns) {
    if (absl::EqualsIgnoreCase(name, column)) return Type(kind);
  }
  return std::nullopt;
}

/// Columns that a table's format adds, and that its definition need not list.
std::optional<Type> format_column(std::string_view name, std::span<const Input> inputs) {
  using enum Type::Kind;
  struct Added {
    std::string_view format;
    std::string_view name;
    Type::Kind kind;
  };
  static constexpr Added kColumns[] = {
      {"hudi", "_hoodie_commit_time", kString},
      {"hudi", "_hoodie_commit_seqno", kString},
      {"hudi", "_hoodie_record_key", kString},
      {"hudi", "_hoodie_partition_path", kString},
      {"hudi", "_hoodie_file_name", kString},
      {"iceberg", "_file", kString},
      {"iceberg", "_pos", kBigInt},
      {"iceberg", "_spec_id", kInt},
      {"iceberg", "_partition", kUnknown},
      {"iceberg", "_deleted", kBoolean},
      {"iceberg", "_row_id", kBigInt},
      {"iceberg", "_last_updated_sequence_number", kBigInt},
  };
  for (const Added& column : kColumns) {
    const auto has_it = [&](const Input& input) {
      return input.table != nullptr && input.table->storage.format == column.format;
    };
    if (absl::EqualsIgnoreCase(name, column.name) && std::ranges::any_of(inputs, has_it)) return Type(column.kind);
  }
  return std::nullopt;
}

std::string display_name(const Column& column) {
  return column.qualifier != nullptr ? absl::StrCat(column.qualifier->name, ".", column.name)
                                     : std::string(column.name);
}

std::string dotted(ast::Names parts) { return absl::StrJoin(texts_of(parts), "."); }

Rows::Matches matching(const Rows& rows, ast::Names qualifier, std::string_view name, Dialect dialect) {
  Rows::Matches matches = rows.named(name);
  const auto drop_if = [&](auto condition) {
    matches.erase(std::remove_if(matches.begin(), matches.end(), condition), matches.end());
  };
  drop_if([&](const Column* column) {
    if (column->visibility == Visibility::kDropped) return true;
    return qualifier.empty() ? column->visibility == Visibility::kQualifiedOnly
                             : !qualifies(qualifier, column->qualifier, dialect);
  });
  const auto is_later = [](const Column* column) { return column->visibility == Visibility::kAddedLater; };
  if (matches.size() > 1 && !std::ranges::all_of(matches, is_later)) drop_if(is_later);
  // Where a subquery's `*` repeats a name, Hive means the first.
  const auto is_of_first = [&](const Column* column) { return column->qualifier == matches[0]->qualifier; };
  if (dialect == Dialect::kHive && matches.size() > 1 && std::ranges::all_of(matches, is_of_first)) matches.resize(1);
  return matches;
}

/// The first, and any that is not another mention of it.
tree::ColumnIds distinct_ids(const Rows::Matches& matches) {
  tree::ColumnIds ids;
  for (const Column* match : matches) {
    if (ids.empty() || match->identity != matches[0]->identity) ids.push_back(match->id);
  }
  return ids;
}

}  // namespace

const tree::Expr* ColumnResolver::resolve_name(ast::Names parts, const Scope& scope, std::uint64_t* identity) {
  const Span span = span_of(parts);
  const auto with_fields = [&](const Expr* value, ast::Names fields) {
    for (const ast::Name& field : fields) value = select_field(value, field, {span.begin, field.span.end});
    return value;
  };
  const auto refer = [&](Reference reference) {
    if (identity != nullptr && reference.fields.empty()) *identity = reference.identity;
    const bool is_one = reference.columns.size() == 1;
    const Expr* value = use(is_one ? reference.columns[0] : merged(std::move(reference.columns)), reference.type, span);
    if (!is_one)
      value =
          add_expr({Expr::Opaque{"a name that several columns may have", Role::kIdentity}, value->type, span, {value}});
    return with_fields(value, reference.fields);
  };
  for (const auto& [name, type] : std::views::reverse(lambda_parameters_)) {
    if (!absl::EqualsIgnoreCase(name, parts[0].text)) continue;
    return with_fields(add_expr({Expr::LambdaParameter{name}, type, parts[0].span}), parts.subspan(1));
  }
  for (const Scope* level = &scope; level != nullptr; level = level->outer) {
    if (std::optional<Reference> found = resolve_in_scope(parts, *level)) return refer(std::move(*found));
    if (const Expr* built_in = level == &scope ? resolve_built_in_name(parts) : nullptr) return built_in;
    if (parts.size() > 1) continue;
    if (std::optional<Reference> found = resolve_inner_or_outer(parts[0], *level)) return refer(std::move(*found));
  }
  for (const bool unlikely : {false, true}) {
    // A qualifier that names an outer relation is no struct column of an inner one.
    for (const ast::Names name : {parts, parts.first(1)}) {
      for (const Scope* level = &scope; level != nullptr; level = level->outer) {
        std::optional<Reference> found =
            level->from != nullptr ? resolve_unknown(name, *level->from, unlikely) : std::nullopt;
        if (!found) continue;
        if (name.size() < parts.size()) found->fields = parts.subspan(1);
        return refer(std::move(*found));
      }
    }
  }
  const std::optional<Type> added = format_column(parts.back().text, summary_.inputs);
  if (!added) report_unknown(parts, scope);
  return add_expr(
      {Expr::Opaque{.what = "a column that a table's format adds", .is_of_files = true}, added.value_or(Type()), span});
}

const tree::Expr* ColumnResolver::resolve_built_in_name(ast::Names parts) {
  const Builtin* builtin =
      parts.size() == 1 && !parts[0].quoted ? find_builtin(parts[0].text, syntax_.dialect) : nullptr;
  if (builtin != nullptr && is_niladic(*builtin)) {
    return add_expr({Expr::Call{parts[0].text, builtin}, call_type(*builtin, {}, syntax_), parts[0].span});
  }
  for (std::size_t fields = 0; fields < std::min<std::size_t>(2, parts.size()); ++fields) {
    const ast::Name& name = parts[parts.size() - 1 - fields];
    const std::optional<Type> type = virtual_column(name.text);
    if (!type) continue;
    const std::string_view what = keep("the virtual column " + absl::AsciiStrToUpper(name.text));
    const bool is_of_files = !absl::EqualsIgnoreCase(name.text, "grouping__id");
    return add_expr({Expr::Opaque{.what = what, .is_of_files = is_of_files}, fields == 0 ? *type : Type(), name.span});
  }
  return nullptr;
}

/// In a subquery, a relation whose columns are unknown may have the name. If it does not, the name is an outer one's.
std::optional<ColumnResolver::Reference> ColumnResolver::resolve_inner_or_outer(const ast::Name& name,
                                                                                const Scope& scope) {
  if (scope.outer == nullptr || scope.from == nullptr) return std::nullopt;
  std::optional<Reference> found = resolve_unknown({&name, 1}, *scope.from, false);
  for (const Scope* outer = scope.outer; found && outer != nullptr; outer = outer->outer) {
    if (outer->from == nullptr) continue;
    for (const Column* column : matching(*outer->from, {}, name.text, syntax_.dialect))
      found->columns.push_back(column->id);
  }
  return found;
}

std::optional<ColumnResolver::Reference> ColumnResolver::resolve_in_scope(ast::Names parts, const Scope& scope) {
  const bool is_lateral = scope.aliases == Scope::Aliases::kLateral;
  const bool sees_outputs =
      scope.outputs != nullptr && (!is_lateral || in_window_ || syntax_.dialect == Dialect::kSpark);
  const auto from_outputs = [&]() -> std::optional<Reference> {
    const Rows::Matches matches = sees_outputs ? scope.outputs->named(parts[0].text) : Rows::Matches();
    if (matches.empty()) return std::nullopt;
    return Reference{distinct_ids(matches), matches[0]->type, matches[0]->identity, parts.subspan(1)};
  };
  if (scope.aliases == Scope::Aliases::kBeforeFrom && !in_aggregate_ && parts.size() == 1) {
    if (std::optional<Reference> found = from_outputs()) return found;
  }
  if (scope.from != nullptr) {
    if (scope.aliases == Scope::Aliases::kAfterFrom && sees_outputs && parts.size() == 1 &&
        matching(*scope.from, {}, parts[0].text, syntax_.dialect).size() > 1) {
      // `SELECT a.k FROM a, b GROUP BY k`.
      if (std::optional<Reference> found = from_outputs()) return found;
    }
    if (syntax_.dialect == Dialect::kHive && parts.size() == 1 && !in_aggregate_) {
      if (std::optional<Reference> found = resolve_as_group_key(parts[0], scope)) return found;
    }
    if (std::optional<Reference> found = resolve_known(parts, *scope.from)) return found;
    if (auto found = parts.size() > 1 ? resolve_unknown(parts, *scope.from, false) : std::nullopt) return found;
  }
  std::optional<Reference> found = from_outputs();
  if (!found || !is_lateral || scope.from == nullptr) return found;
  // A column of that name would win over the alias, and the schema does not say whether there is one.
  if (const std::optional<Reference> column = resolve_unknown(parts.first(1), *scope.from, false)) {
    found->columns.insert(found->columns.end(), column->columns.begin(), column->columns.end());
  }
  return found;
}

std::optional<ColumnResolver::Reference> ColumnResolver::resolve_known(ast::Names parts, const Rows& rows) {
  // The longest qualifier wins, so `a.b` is a table's column before it is a struct's field.
  for (std::size_t length = std::min(kLongestQualifier, parts.size() - 1) + 1; length-- > 0;) {
    Rows::Matches matches = matching(rows, parts.first(length), parts[length].text, syntax_.dialect);
    if (matches.empty()) continue;
    // In a metric view, a name that several tables have is the source's.
    if (matches.size() > 1 && summary_.view != nullptr && catalog::is_metric_view(*summary_.view)) matches.resize(1);
    const Column& column = *matches[0];
    const auto* other =
        std::ranges::find_if(matches, [&](const Column* match) { return match->identity != column.identity; });
    if (other != matches.end()) {
      summary_.report(ProblemCode::kAmbiguousName, span_of(parts),
                      absl::StrCat("column ", dotted(parts.first(length + 1)), " is ambiguous; did you mean ",
                                   display_name(column), " or ", display_name(**other), "?"));
    }
    if (references_ != nullptr && length == 0 && rows.named(column.name).size() > 1) note_reliance_on_frozen_columns();
    if (mentioned_ != nullptr) mentioned_->insert(column.identity);
    note_qualification(parts.first(length), column.qualifier);
    return Reference{distinct_ids(matches), column.type, column.identity, parts.subspan(length + 1)};
  }
  return std::nullopt;
}

/// `SELECT k FROM a, b GROUP BY a.k`.
std::optional<ColumnResolver::Reference> ColumnResolver::resolve_as_group_key(const ast::Name& name,
                                                                              const Scope& scope) {
  if (scope.group_by.empty() || scope.from->named(name.text).size() < 2) return std::nullopt;
  for (const ast::Expr* key : scope.group_by) {
    const auto* column = key->as<ast::ColumnRef>();
    if (column == nullptr || column->parts.size() < 2 || !absl::EqualsIgnoreCase(column->parts.back().text, name.text))
      continue;
    const Rows::Matches matches =
        matching(*scope.from, column->parts.first(column->parts.size() - 1), name.text, syntax_.dialect);
    if (!matches.empty()) return Reference{{matches[0]->id}, matches[0]->type, matches[0]->identity};
  }
  return std::nullopt;
}

std::size_t ColumnResolver::qualifier_length(ast::Names parts, const Scope& scope) const {
  const std::size_t longest = std::min(kLongestQualifier, parts.size() - 1);
  if (longest == 0 || scope.from == nullptr) return longest;
  for (std::size_t length = longest + 1; length-- > 0;) {
    if (!matching(*scope.from, parts.first(length), parts[length].text, syntax_.dialect).empty()) return length;
  }
  return longest;
}

std::optional<ColumnResolver::Reference> ColumnResolver::resolve_unknown(ast::Names parts, const Rows& rows,
                                                                         bool unlikely) {
  Reference found;
  for (const UnknownColumns& rest : rows.unknown) {
    if (rest.unlikely != unlikely) continue;
    std::size_t length = std::min(kLongestQualifier, parts.size() - 1);
    while (length > 0 && !qualifies(parts.first(length), rest.qualifier, syntax_.dialect)) --length;
    if (length == 0 && parts.size() > 1) continue;
    note_qualification(parts.first(length), rest.qualifier);
    found.columns.push_back(number({tree::Column::Assumed{rest.id, parts[length].text}}));
    found.fields = parts.subspan(length + 1);
  }
  return found.columns.empty() ? std::nullopt : std::optional(std::move(found));
}

const tree::Expr* ColumnResolver::select_field(const Expr* base, const ast::Name& name, Span span) {
  const std::optional<Field> field = field_of(base->type, name.text, syntax_);
  if (!field) {
    ClosestName closest(name.text);
    for (const Field& candidate : base->type.children()) closest.consider(candidate.name);
    summary_.report(ProblemCode::kUnknownColumn, name.span,
                    absl::StrCat("there is no field ", name.text, " in ", base->type.str(), closest.suggestion()));
  }
  // A name may have any number of parts, and the tree must stay shallow.
  const bool has_fields = base->type.known() && base->type.kind() >= Type::Kind::kArray;
  if (!has_fields && base->as<Expr::Field>() != nullptr) {
    return add_expr({Expr::Opaque{"a field of a value of unknown type", Role::kIdentity}, field ? field->type : Type(),
                     span, base->operands});
  }
  if (!has_fields && field && base->as<Expr::Opaque>() != nullptr) return base;
  return add_expr({Expr::Field{name.text}, field ? field->type : Type(), span, {base}});
}

void ColumnResolver::report_unknown(ast::Names parts, const Scope& scope) {
  ClosestName closest(dotted(parts));
  for (const Scope* level = &scope; level != nullptr && summary_.problems.size() < kMostSuggestions;
       level = level->outer) {
    for (const Rows* rows : {level->from, level->aliases == Scope::Aliases::kLateral ? nullptr : level->outputs}) {
      if (rows == nullptr) continue;
      for (const Column& column : rows->columns()) {
        if (column.visibility == Visibility::kDropped) continue;
        const std::string candidate = parts.size() > 1 ? display_name(column) : std::string(column.name);
        if (parts.size() > 1 && absl::EqualsIgnoreCase(column.name, parts.back().text)) closest.fall_back_on(candidate);
        closest.consider(candidate);
      }
    }
  }
  summary_.report(ProblemCode::kUnknownColumn, span_of(parts),
                  absl::StrCat("column ", dotted(parts), " does not exist", closest.suggestion()));
}

void ColumnResolver::note_qualification(ast::Names parts, const Qualifier* qualifier) {
  if (references_ != nullptr && !parts.empty() && qualifier->relation != nullptr) {
    references_->qualifications.push_back({span_of(parts), qualifier->relation, parts.size() > 1});
  }
}

}  // namespace viewshed::resolver
