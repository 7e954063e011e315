// ALTER, DROP and USE.

#include <absl/strings/match.h>

#include <algorithm>
#include <utility>

#include "parser/tree/builder.h"

namespace viewshed::parser {
namespace {

/// What `ALTER TABLE … EXECUTE` may run in Hive, Impala and Trino without giving a table new files.
constexpr std::string_view kUpkeepActions[] = {"cherry",
                                               "delete",
                                               "drop_extended_stats",
                                               "expire_snapshots",
                                               "fast",
                                               "optimize",
                                               "optimize_manifests",
                                               "remove_orphan_files",
                                               "repair_metadata",
                                               "rollback",
                                               "rollback_to_snapshot",
                                               "set_current_snapshot"};

/// `words` are at the start of an ALTER or DROP.
ast::ObjectKind object_kind(const Cursor& words) {
  if (words.has(Tok::kTable)) return ast::ObjectKind::kTable;
  if (words.has(Tok::kView)) return ast::ObjectKind::kView;
  if (words.has(Tok::kRole)) return ast::ObjectKind::kRole;
  if (words.has(Tok::kFunction) || words.has(Tok::kMacro)) return ast::ObjectKind::kFunction;
  return ast::ObjectKind::kDatabase;
}

/// Enters the next rule that is not IF EXISTS or IF NOT EXISTS.
Cursor next_subject(Cursor& at) {
  const Cursor next = at.next_rule();
  return next.own_rule() == Rule::kIfExists || next.own_rule() == Rule::kIfNotExists ? at.next_rule() : next;
}

}  // namespace

ast::Alter Builder::alter(Cursor alter) {
  ast::Alter result{.kind = object_kind(alter), .name = table_name(next_subject(alter))};
  if (const auto spec = alter.accept(Rule::kPartitionSpec)) result.partition = arena_.make(partition(*spec));
  if (alter.at(Rule::kSetQuery) && result.kind != ast::ObjectKind::kView) expected("an alteration", alter.peek());
  if (alter.at(Rule::kExchangePartition)) result.partition = arena_.make(partition(Cursor(alter).enter().next_rule()));
  result.action = alteration(alter.enter());
  return result;
}

decltype(ast::Alter::action) Builder::alteration(Cursor action) {
  using Alter = ast::Alter;
  Growing<Alter::ColumnChange> changes(arena_);
  Growing<ast::PartitionSpec> partitions(arena_);
  switch (action.own_rule()) {
    case Rule::kRename: {
      const Cursor to = action.next_rule();
      if (to.own_rule() == Rule::kPartitionSpec) return Alter::RenamePartition{partition(to)};
      return Alter::Rename{table_name(to)};
    }
    case Rule::kSetQuery: {
      const ast::Names listed = action.at(Rule::kColumns) ? column_names(action.enter()) : ast::Names();
      return Alter::SetQuery{view_body(action.next_rule()), listed};
    }
    case Rule::kSetOwner: return Alter::SetOwner{principal(action.next_rule())};
    case Rule::kSetProperties: return Alter::SetProperties{properties(action.next_rule())};
    case Rule::kUnsetProperties: {
      const bool of_serde = action.has(Tok::kSerdeproperties);
      return Alter::UnsetProperties{properties(next_subject(action)), of_serde};
    }
    case Rule::kSetStorage: return set_storage(action);
    case Rule::kAddColumns: {
      const bool replace = action.at(Tok::kReplace);
      while (action.has_rule()) changes.add(altered_column(next_subject(action)));
      return Alter::AddColumns{changes.list(), replace};
    }
    case Rule::kAlterColumns: {
      const bool may_rename = action.at(Tok::kChange) && syntax_.dialect == Dialect::kHive;
      while (action.to_rule()) changes.add(altered_column(action.enter(), may_rename));
      return Alter::ChangeColumns{changes.list()};
    }
    case Rule::kChangeColumn: {
      const ast::Names old_path = names(action.next_rule());
      Alter::ColumnChange& change = changes.add(altered_column(action.enter()));
      change.new_name = std::exchange(change.path, old_path).back();
      return Alter::ChangeColumns{changes.list()};
    }
    case Rule::kRenameColumn:
      changes.add({names(next_subject(action)), name(action.skip().take())});
      return Alter::ChangeColumns{changes.list()};
    case Rule::kDropColumns:
      if (!action.to_rule()) return Alter::DropColumns{arena_.list({arena_.list({name(action.previous())})})};
      action.accept(Rule::kIfExists);
      return Alter::DropColumns{paths(action.at(Rule::kPathList) ? action.enter() : action)};
    case Rule::kAddPartitions:
      while (action.has_rule()) {
        Cursor added = next_subject(action);
        ast::PartitionSpec& spec = partitions.add(partition(added.enter()));
        if (added.accept(Tok::kLocation)) spec.location = string(added.enter());
      }
      return Alter::AddPartitions{partitions.list()};
    case Rule::kDropPartitions:
      while (action.has_rule()) {
        if (const Cursor spec = next_subject(action); spec.own_rule() == Rule::kPartitionSpec)
          partitions.add(partition(spec));
      }
      return Alter::DropPartitions{partitions.list()};
    case Rule::kExchangePartition: return Alter::ExchangePartition{table_name(action.skip().skip().next_rule())};
    default: check_other_alteration(action); return Alter::Other{};
  }
}

// The grammar takes these by their shape, though some of that shape do change which files a table has.
void Builder::check_other_alteration(Cursor action) {
  const Token& second = action.peek(1);
  const auto is_second = [&](std::string_view word) { return absl::EqualsIgnoreCase(written(second), word); };
  const bool runs_unknown = action.at(Tok::kExecute) && std::ranges::none_of(kUpkeepActions, is_second);
  if (runs_unknown || (action.at(Tok::kSet) && second.kind == Tok::kSkewed)) {
    const Span words{action.peek().span.begin, second.span.end};
    throw Refusal::not_modelled(
        runs_unknown ? absl::StrCat("EXECUTE ", describe(second, text_)) : "SET SKEWED LOCATION", words);
  }
  discard_expressions(action);
}

// The files stay where they are, and are read through a log from then on.
ast::Alter Builder::convert(Cursor convert) {
  const ast::StringValue format = text_value(convert.skip().skip().take());
  return {.name = table_name(convert.enter()), .action = ast::Alter::SetStorage{{.provider = format}}};
}

ast::Alter::SetStorage Builder::set_storage(Cursor action) {
  ast::Alter::SetStorage result;
  if (const auto format = action.skip().accept(Rule::kRowFormat)) {
    ObjectClauses given;
    row_format(*format, given);
    return {given.storage};
  }
  switch (const Tok word = action.take().kind) {
    case Tok::kFileformat: file_format(action.enter(), result.storage); break;
    case Tok::kSerde: result.storage.serde = text_value(action.take()); [[fallthrough]];
    case Tok::kSerdeproperties:
      if (action.to_rule()) result.storage.options = properties(action.enter());
      break;
    default: result.storage.location = string(action.next_rule()); result.managed_location = word != Tok::kLocation;
  }
  return result;
}

// Also reads a `newColumn`.
ast::Alter::ColumnChange Builder::altered_column(Cursor column, bool may_rename) {
  ast::Alter::ColumnChange result{names(column.enter())};
  // Hive has no `CHANGE a TYPE t`, so there the word is the column's new name.
  if (may_rename && column.at(Tok::kType)) result.new_name = name(column.peek());
  discard_expressions(column);
  while (column.to_rule()) {
    Cursor part = column.enter();
    if (part.own_rule() == Rule::kType) result.type = arena_.make(type(part));
    if (part.own_rule() != Rule::kColumnPosition) continue;
    result.first = part.take().kind == Tok::kFirst;
    if (!result.first) result.after = name(part.take());
  }
  return result;
}

ast::Drop Builder::drop(Cursor drop) {
  ast::Drop result{.kind = object_kind(drop),
                   .temporary = drop.has(Tok::kTemporary) || drop.has(Tok::kTemp),
                   .cascade = drop.has(Tok::kCascade)};
  drop.to_rule();
  result.if_exists = drop.accept(Rule::kIfExists).has_value();
  result.name = table_name(drop.enter());
  if (drop.at(Rule::kSettings) && result.kind != ast::ObjectKind::kFunction)
    expected("the end of the statement", drop.peek());
  return result;
}

ast::Use Builder::use(Cursor use) {
  const bool is_catalog = use.has(Tok::kCatalog);
  if (use.to_rule()) return {table_name(use.enter()), is_catalog};
  const ast::StringValue text = text_value(use.previous());
  return {{.parts = arena_.list({ast::Name{text.value, text.span, true}}), .span = text.span}, is_catalog};
}

}  // namespace viewshed::parser
