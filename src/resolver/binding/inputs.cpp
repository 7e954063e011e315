#include "resolver/binding/inputs.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <array>

#include "catalog/aliases.h"
#include "resolver/binding/substitution.h"
#include "resolver/binding/suffixes.h"
#include "resolver/path_schema.h"

namespace viewshed::resolver {
namespace {

constexpr auto kFileFormats =
    std::to_array<std::string_view>({"avro", "binaryfile", "csv", "delta", "hudi", "iceberg", "image", "json", "libsvm",
                                     "orc", "parquet", "text", "xml"});

bool is_listed_in(std::string_view word, std::span<const std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool looks_like_path(std::string_view name) { return name.find_first_of("/:") != std::string_view::npos; }

/// `parquet` for `org.apache.spark.sql.parquet` and for `….ParquetFileFormat`; any other as it is.
std::string short_format(std::string format) {
  absl::AsciiStrToLower(&format);
  const auto* known = std::ranges::find_if(kFileFormats, [&](std::string_view name) {
    return format == name || absl::StrContains(format, absl::StrCat(".", name));
  });
  return known == kFileFormats.end() ? format : std::string(*known);
}

bool exists(const catalog::RelationLookup& found) { return found.table != nullptr || found.view != nullptr; }

}  // namespace

bool may_exist(const catalog::RelationLookup& found) { return exists(found) || !found.failure.empty(); }

bool may_be_temporary(const catalog::RelationLookup& found) {
  if (found.view != nullptr) return found.view->temporary;
  // Only a script makes a temporary table, and gives it no default location.
  return found.table != nullptr && found.table->origin != catalog::Table::Origin::kCatalog &&
         !found.table->location.derived;
}

ObjectName object_name(std::span<const std::string> parts, const BoundText& text) {
  const Dialect dialect = text.syntax.dialect;
  const auto is_metastore = [&](std::string_view name) {
    return catalog::is_metastore(name, dialect, text.catalog_aliases);
  };
  std::string_view name = parts.back();
  std::string database = parts.size() == 1 ? text.database : absl::StrJoin(parts.first(parts.size() - 1), ".");
  if (const std::size_t dot = name.rfind('.'); parts.size() == 1 && dot != std::string_view::npos) {
    // Hive prints and accepts `db.name` in one pair of backticks.
    database = name.substr(0, dot);
    name.remove_prefix(dot + 1);
  }
  if (const std::size_t dot = database.find('.'); dot != std::string::npos) {
    if (is_metastore(std::string_view(database).substr(0, dot))) database.erase(0, dot + 1);
  } else if (dialect == Dialect::kDrill && names_metastore(database, dialect)) {
    database = "default";
  } else if (!text.current_catalog.empty() && !is_metastore(text.current_catalog)) {
    database = absl::StrCat(text.current_catalog, ".", database);
  }
  return ObjectName::of(database, name);
}

void apply_option(PathRead& read, std::string_view key, std::string_view value) {
  if (absl::EqualsIgnoreCase(key, "path")) return;
  read.has_options = true;
  if (absl::EqualsIgnoreCase(key, "recursiveFileLookup")) read.recursive = absl::EqualsIgnoreCase(value, "true");
}

catalog::RelationLookup InputList::find(std::span<const std::string> parts) const {
  const catalog::View* reader = text_.summary.view;
  catalog::RelationLookup found = find_as_written(parts, reader == nullptr || reader->temporary);
  if (may_exist(found) || parts.size() != 2 || !absl::EqualsIgnoreCase(parts[0], "live")) return found;
  // In a pipeline, `LIVE.t` is the pipeline's own `t`. A script of no stated dialect is read as Hive.
  const bool may_be_pipeline = text_.syntax.dialect == Dialect::kSpark || (reader != nullptr && reader->materialized);
  return may_be_pipeline ? find_as_written(parts.last(1), true) : found;
}

catalog::RelationLookup InputList::find_as_written(std::span<const std::string> parts, bool prefers_temporary) const {
  const catalog::View* reader = text_.summary.view;
  const auto temporary = [&] {
    return catalog_.find_relation(
        catalog::meant_by(text_.as_run, ObjectName::of(catalog::kTemporaryDatabase, parts[0])));
  };
  const bool is_bare = parts.size() == 1;
  if (is_bare && prefers_temporary) {
    // A temporary view that wraps the table of its own name does not read itself.
    catalog::RelationLookup found = temporary();
    if (may_be_temporary(found) && (reader == nullptr || found.view != reader)) return found;
    if (reader == nullptr && dropped_temporary(parts)) return {};
  }
  ObjectName name = object_name(parts, text_);
  catalog::RelationLookup found = catalog_.find_relation(catalog::meant_by(text_.as_run, name));
  // Each site names its Trino catalogs, and the one that a stored view was made in is as a rule this metastore.
  if (!exists(found) && reader != nullptr && text_.syntax.dialect == Dialect::kTrino &&
      !text_.current_catalog.empty() && name.database.starts_with(text_.current_catalog + ".")) {
    name.database.erase(0, text_.current_catalog.size() + 1);
    if (catalog::RelationLookup here = catalog_.find_relation(name); exists(here)) return here;
  }
  // Spark refuses a permanent view over a temporary one, but a script that has one still shows what it would read.
  if (is_bare && !prefers_temporary && !may_exist(found)) {
    if (catalog::RelationLookup other = temporary(); other.view != nullptr && other.view->temporary) return other;
  }
  return found;
}

RelationBinding InputList::add_named(std::span<const std::string> parts, bool last_is_quoted, ast::Properties options,
                                     Span span) {
  const catalog::RelationLookup found = find(parts);
  if (found.table != nullptr && found.table->name.database == catalog::kTemporaryDatabase) {
    add_hidden(parts, *found.table, span);
  }
  if (found.link) text_.summary.links.push_back(*found.link);
  if (exists(found)) return {.input = add_found(found, span), .is_through_link = found.link.has_value()};
  if (std::optional<PathRead> read = as_path(parts, last_is_quoted)) {
    for (const ast::Property& option : options) apply_option(*read, option.key, option.value);
    return {.input = add_path(std::move(*read), span)};
  }
  if (report_failure(found, parts, span)) return {};
  if (const std::optional<RelationBinding> binding = add_suffixed(parts, span)) return *binding;
  return {.input = add_missing(name_meant_by(parts), span)};
}

std::optional<ObjectName> InputList::dropped_temporary(std::span<const std::string> parts) const {
  if (parts.size() != 1 || text_.as_run == nullptr) return std::nullopt;
  const ObjectName written = ObjectName::of(catalog::kTemporaryDatabase, parts[0]);
  ObjectName meant = catalog::meant_by(text_.as_run, written);
  return meant == written || meant.name.empty() ? std::nullopt : std::optional(std::move(meant));
}

ObjectName InputList::name_meant_by(std::span<const std::string> parts) const {
  if (text_.summary.view != nullptr) return object_name(parts, text_);
  return dropped_temporary(parts).value_or(catalog::meant_by(text_.as_run, object_name(parts, text_)));
}

std::optional<RelationBinding> InputList::add_suffixed(std::span<const std::string> parts, Span span) {
  for (const SuffixedName& name : tables_behind(parts, text_.syntax.dialect)) {
    const auto reading = [&](std::uint32_t input) {
      return RelationBinding{.input = input, .other_columns = true, .is_version = name.is_version};
    };
    const catalog::RelationLookup owner = find(name.table);
    if (owner.link) text_.summary.links.push_back(*owner.link);
    if (owner.table != nullptr) return reading(add_found(owner, span));
    if (std::optional<PathRead> read = as_path(name.table, false)) return reading(add_path(std::move(*read), span));
    if (report_failure(owner, parts, span)) return RelationBinding();
  }
  return std::nullopt;
}

bool InputList::report_failure(const catalog::RelationLookup& found, std::span<const std::string> parts, Span span) {
  if (found.failure.empty()) return false;
  text_.summary.report(ProblemCode::kLookupFailed, span,
                       absl::StrCat("cannot look up ", object_name(parts, text_).str(), ": ", found.failure));
  return true;
}

/// A script's table with a place of its own looks the same whether it is temporary or in a database called `session`.
/// So what it would hide is read too.
void InputList::add_hidden(std::span<const std::string> parts, const catalog::Table& table, Span span) {
  const ObjectName name = object_name(parts, text_);
  const bool has_own_place =
      !table.location.uri.empty() || table.storage.is_data_source || !table.storage.handler.empty();
  if (!has_own_place || name == table.name) return;
  if (const catalog::RelationLookup hidden = catalog_.find_relation(name); exists(hidden)) add_found(hidden, span);
}

std::optional<PathRead> InputList::as_path(std::span<const std::string> parts, bool last_is_quoted) const {
  const std::string& path = parts.back();
  const bool is_drill = text_.syntax.dialect == Dialect::kDrill;
  if (parts.size() > 2 && catalog::is_metastore(parts[0], text_.syntax.dialect, text_.catalog_aliases))
    parts = parts.subspan(1);
  const std::string prefix =
      parts.size() == 1 && is_drill ? text_.database : absl::StrJoin(parts.first(parts.size() - 1), ".");
  if (std::optional<std::string> uri = catalog_.file_systems().drill_path(absl::AsciiStrToLower(prefix), path)) {
    return PathRead{.uri = std::move(*uri), .format = "drill", .recursive = true};
  }
  if (const std::string plugin = absl::AsciiStrToLower(prefix.substr(0, prefix.find('.')));
      plugin == "dfs" || (is_drill && plugin != "hive" && (looks_like_path(path) || absl::StrContains(path, '.')))) {
    PathRead read{.uri = path, .format = "drill", .recursive = true};
    read.location.unknown = absl::StrCat("Drill's workspace ", prefix, " is in no storage plugin that was given");
    return read;
  }
  std::string format = short_format(prefix);
  if (!looks_like_path(path) && !(last_is_quoted && is_listed_in(format, kFileFormats))) return std::nullopt;
  return PathRead{.uri = path, .format = std::move(format)};
}

std::uint32_t InputList::add_path(PathRead read, Span span) {
  read.format = short_format(std::move(read.format));
  const auto [entry, is_new] =
      paths_.try_emplace({read.uri, read.format + read.given_format, read.recursive, read.has_options});
  if (!is_new) return entry->second;

  std::string unknown = std::move(read.location.unknown);
  const std::string_view path = without_selector(read.uri, read.format);
  read.has_selector = path.size() < read.uri.size();
  read.location = catalog_.file_systems().resolve(path, catalog::FileSystems::Globs::kExpand);
  if (!unknown.empty()) read.location.unknown = std::move(unknown);
  read.tables = catalog_.tables_overlapping(read.location);
  Input input{.span = span, .assumed_columns = borrowed_schema(read)};
  input.path = std::make_shared<PathRead>(std::move(read));
  return entry->second = append(std::move(input));
}

std::uint32_t InputList::add_view(const catalog::View& view, Span span) { return add_found({.view = &view}, span); }

std::uint32_t InputList::add_found(const catalog::RelationLookup& found, Span span) {
  const void* object = found.table != nullptr ? static_cast<const void*>(found.table) : found.view;
  const auto [entry, is_new] = objects_.try_emplace(object);
  if (!is_new) return entry->second;
  const auto* substituting = text_.as_run != nullptr ? dynamic_cast<const SubstitutingCatalog*>(&catalog_) : nullptr;
  if (const catalog::View* other = substituting != nullptr ? substituting->substitute(text_.as_run, object) : nullptr)
    return entry->second = append({.span = span}, other);
  return entry->second = append({.table = found.table, .span = span}, found.view);
}

std::uint32_t InputList::add_missing(const ObjectName& name, Span span) {
  const auto [entry, is_new] = missing_.try_emplace(name);
  if (!is_new) return entry->second;
  std::string message = absl::StrCat("table or view ", name.str(), " does not exist");
  std::vector<ObjectName> similar = catalog_.similar_relations(name);
  if (text_.summary.view != nullptr) std::erase(similar, text_.summary.view->name);
  if (!similar.empty()) absl::StrAppend(&message, "; did you mean ", similar.front().str(), "?");
  text_.summary.report(ProblemCode::kUnknownTable, span, std::move(message));
  return entry->second = append({.missing = name, .span = span});
}

std::uint32_t InputList::append(Input input, const catalog::View* view) {
  text_.summary.inputs.push_back(std::move(input));
  text_.input_views.push_back(view);
  return static_cast<std::uint32_t>(text_.input_views.size() - 1);
}

}  // namespace viewshed::resolver
