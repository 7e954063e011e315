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

}  // namespace

ColumnResolver::Reference ColumnResolver::resolve_name(ast::Names parts, const Scope& scope, OriginSet& origins,
                                                       Role role) {
  for (const auto& [name, value] : std::views::reverse(lambda_parameters_)) {
    if (absl::EqualsIgnoreCase(name, parts[0].text)) return {select_fields(value, parts.subspan(1))};
  }
  for (const Scope* level = &scope; level != nullptr; level = level->outer) {
    if (std::optional<Reference> found = resolve_in_scope(parts, *level, origins, role)) return std::move(*found);
    if (level == &scope) {
      const Builtin* builtin =
          parts.size() == 1 && !parts[0].quoted ? find_builtin(parts[0].text, syntax_.dialect) : nullptr;
      if (builtin != nullptr && is_niladic(*builtin)) return {call_type(*builtin, {}, syntax_)};
      if (std::optional<Type> type = virtual_column(parts.back().text)) return {std::move(*type)};
      if (parts.size() > 1 && virtual_column(parts[parts.size() - 2].text)) return {};
    }
    if (parts.size() > 1 || level->outer == nullptr || level->from == nullptr) continue;
    if (!resolve_unknown(parts, *level->from, false, origins, role)) continue;
    // The relation whose columns are unknown may have it. If not, it is an outer one's.
    for (const Scope* outer = level->outer; outer != nullptr; outer = outer->outer) {
      if (outer->from == nullptr) continue;
      for (const Column* column : matching(*outer->from, {}, parts[0].text, syntax_.dialect)) {
        origins.add(column->origins, role);
      }
    }
    return {};
  }
  for (const bool unlikely : {false, true}) {
    // A qualifier that names an outer relation is no struct column of an inner one.
    for (const ast::Names name : {parts, parts.first(1)}) {
      for (const Scope* level = &scope; level != nullptr; level = level->outer) {
        if (level->from != nullptr && resolve_unknown(name, *level->from, unlikely, origins, role)) return {};
      }
    }
  }
  if (std::optional<Type> type = format_column(parts.back().text, summary_.inputs)) return {std::move(*type)};
  report_unknown(parts, scope);
  return {};
}

std::optional<ColumnResolver::Reference> ColumnResolver::resolve_in_scope(ast::Names parts, const Scope& scope,
                                                                          OriginSet& origins, Role role) {
  const bool is_lateral = scope.aliases == Scope::Aliases::kLateral;
  const bool sees_outputs =
      scope.outputs != nullptr && (!is_lateral || in_window_ || syntax_.dialect == Dialect::kSpark);
  const auto from_outputs = [&]() -> std::optional<Reference> {
    const Rows::Matches matches = sees_outputs ? scope.outputs->named(parts[0].text) : Rows::Matches();
    if (matches.empty()) return std::nullopt;
    for (const Column* column : matches) origins.add(column->origins, role);
    return Reference{select_fields(matches[0]->type, parts.subspan(1)), parts.size() == 1 ? matches[0]->id : 0};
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
      if (std::optional<Reference> found = resolve_as_group_key(parts[0], scope, origins, role)) return found;
    }
    if (std::optional<Reference> found = resolve_known(parts, *scope.from, origins, role)) return found;
    if (parts.size() > 1 && resolve_unknown(parts, *scope.from, false, origins, role)) return Reference();
  }
  std::optional<Reference> found = from_outputs();
  // A column of that name would win over the alias, and the schema does not say whether there is one.
  if (found && is_lateral && scope.from != nullptr) resolve_unknown(parts.first(1), *scope.from, false, origins, role);
  return found;
}

std::optional<ColumnResolver::Reference> ColumnResolver::resolve_known(ast::Names parts, const Rows& rows,
                                                                       OriginSet& origins, Role role) {
  // The longest qualifier wins, so `a.b` is a table's column before it is a struct's field.
  for (std::size_t length = std::min(kLongestQualifier, parts.size() - 1) + 1; length-- > 0;) {
    Rows::Matches matches = matching(rows, parts.first(length), parts[length].text, syntax_.dialect);
    if (matches.empty()) continue;
    // In a metric view, a name that several tables have is the source's.
    if (matches.size() > 1 && summary_.view != nullptr && catalog::is_metric_view(*summary_.view)) matches.resize(1);
    const Column& column = *matches[0];
    const auto* other = std::ranges::find_if(matches, [&](const Column* match) { return match->id != column.id; });
    if (other != matches.end()) {
      summary_.report(ProblemCode::kAmbiguousName, span_of(parts),
                      absl::StrCat("column ", dotted(parts.first(length + 1)), " is ambiguous; did you mean ",
                                   display_name(column), " or ", display_name(**other), "?"));
    }
    for (const Column* match : matches) origins.add(match->origins, role);
    if (references_ != nullptr && length == 0 && rows.named(column.name).size() > 1) note_reliance_on_frozen_columns();
    if (mentioned_ != nullptr) mentioned_->insert(column.id);
    note_qualification(parts.first(length), column.qualifier);
    const ast::Names fields = parts.subspan(length + 1);
    return Reference{select_fields(column.type, fields), fields.empty() ? column.id : 0};
  }
  return std::nullopt;
}

/// `SELECT k FROM a, b GROUP BY a.k`.
std::optional<ColumnResolver::Reference> ColumnResolver::resolve_as_group_key(const ast::Name& name, const Scope& scope,
                                                                              OriginSet& origins, Role role) {
  if (scope.group_by.empty() || scope.from->named(name.text).size() < 2) return std::nullopt;
  for (const ast::Expr* key : scope.group_by) {
    const auto* column = key->as<ast::ColumnRef>();
    if (column == nullptr || column->parts.size() < 2 || !absl::EqualsIgnoreCase(column->parts.back().text, name.text))
      continue;
    const Rows::Matches matches =
        matching(*scope.from, column->parts.first(column->parts.size() - 1), name.text, syntax_.dialect);
    if (matches.empty()) continue;
    origins.add(matches[0]->origins, role);
    return Reference{matches[0]->type, matches[0]->id};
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

bool ColumnResolver::resolve_unknown(ast::Names parts, const Rows& rows, bool unlikely, OriginSet& origins, Role role) {
  bool found = false;
  for (const UnknownColumns& rest : rows.unknown) {
    if (rest.unlikely != unlikely) continue;
    std::size_t length = std::min(kLongestQualifier, parts.size() - 1);
    while (length > 0 && !qualifies(parts.first(length), rest.qualifier, syntax_.dialect)) --length;
    if (length == 0 && parts.size() > 1) continue;
    note_qualification(parts.first(length), rest.qualifier);
    origins.add(assume_column(rest, parts[length].text), role);
    found = true;
  }
  return found;
}

OriginSet ColumnResolver::assume_column(const UnknownColumns& rest, std::string_view name) {
  OriginSet origins;
  for (Origin origin : rest.origins.all()) {
    if (origin.column == Origin::kAllColumns && origin.role == Role::kIdentity &&
        origin.input < summary_.inputs.size()) {
      Input& input = summary_.inputs[origin.input];
      const auto next = static_cast<std::uint32_t>(input.known_columns + input.assumed_columns.size());
      const auto [entry, is_new] = assumed_.try_emplace({origin.input, absl::AsciiStrToLower(name)}, next);
      if (is_new) input.assumed_columns.push_back({std::string(name), {}});
      origin.column = entry->second;
    }
    origins.add(origin);
  }
  return origins;
}

Type ColumnResolver::select_fields(Type type, ast::Names fields) {
  for (const ast::Name& name : fields) {
    if (references_ != nullptr) references_->fields.push_back(name.span);
    std::optional<Field> field = field_of(type, name.text, syntax_);
    if (!field) {
      ClosestName closest(name.text);
      for (const Field& candidate : type.children()) closest.consider(candidate.name);
      summary_.report(ProblemCode::kUnknownColumn, name.span,
                      absl::StrCat("there is no field ", name.text, " in ", type.str(), closest.suggestion()));
      return {};
    }
    type = std::move(field->type);
  }
  return type;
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
