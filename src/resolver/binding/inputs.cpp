#include "resolver/binding/inputs.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <array>

#include "resolver/path_schema.h"

namespace viewshed::resolver {
namespace {

constexpr auto kFileFormats =
    std::to_array<std::string_view>({"avro", "binaryfile", "csv", "delta", "hudi", "iceberg", "image", "json", "libsvm",
                                     "orc", "parquet", "text", "xml"});

// Iceberg shows a table's history and files as tables beneath its name.
constexpr auto kMetadataTables = std::to_array<std::string_view>(
    {"all_data_files", "all_entries", "all_files", "all_manifests", "changes", "data_files", "delete_files", "entries",
     "files", "history", "manifests", "metadata_log_entries", "partitions", "position_deletes", "refs", "snapshots"});

bool is_one_of(std::string_view word, std::span<const std::string_view> words) {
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

/// Delta reads `path@v12` and `path@20240101000000000` as versions of `path`. Iceberg reads `path#branch_b` as a
/// version, and `path#files` as a metadata table.
std::string_view without_selector(std::string_view path, std::string_view format) {
  if (format == "iceberg") {
    const std::size_t last = path.find_last_of("#/");
    return last != std::string_view::npos && path[last] == '#' ? path.substr(0, last) : path;
  }
  const std::size_t at = path.rfind('@');
  if (format != "delta" || at == std::string_view::npos) return path;
  std::string_view version = path.substr(at + 1);
  if (!absl::ConsumePrefix(&version, "v")) absl::ConsumePrefix(&version, "V");
  return !version.empty() && std::ranges::all_of(version, absl::ascii_isdigit) ? path.substr(0, at) : path;
}

bool is_metadata_table(const std::string& name) {
  const std::string lower = absl::AsciiStrToLower(name);
  return is_one_of(lower, kMetadataTables) || lower.starts_with("branch_") || lower.starts_with("tag_");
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
  std::string_view name = parts.back();
  std::string database = parts.size() == 1 ? text.database : absl::StrJoin(parts.first(parts.size() - 1), ".");
  if (const std::size_t dot = name.rfind('.'); parts.size() == 1 && dot != std::string_view::npos) {
    // Hive prints and accepts `db.name` in one pair of backticks.
    database = name.substr(0, dot);
    name.remove_prefix(dot + 1);
  }
  if (const std::size_t dot = database.find('.'); dot != std::string::npos) {
    if (names_metastore(std::string_view(database).substr(0, dot), dialect)) database.erase(0, dot + 1);
  } else if (dialect == Dialect::kDrill && names_metastore(database, dialect)) {
    database = "default";
  } else if (!text.current_catalog.empty() && !names_metastore(text.current_catalog, dialect)) {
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
  const auto temporary = [&] { return catalog_.find_relation(ObjectName::of(catalog::kTemporaryDatabase, parts[0])); };
  const bool is_bare = parts.size() == 1;
  const catalog::View* reader = text_.summary.view;
  const bool prefers_temporary = reader == nullptr || reader->temporary;
  if (is_bare && prefers_temporary) {
    // A temporary view that wraps the table of its own name does not read itself.
    catalog::RelationLookup found = temporary();
    if (may_be_temporary(found) && (reader == nullptr || found.view != reader)) return found;
  }
  ObjectName name = object_name(parts, text_);
  catalog::RelationLookup found = catalog_.find_relation(name);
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
  if (exists(found)) return {.input = add_found(found, span)};
  if (std::optional<PathRead> read = as_path(parts, last_is_quoted)) {
    for (const ast::Property& option : options) apply_option(*read, option.key, option.value);
    return {.input = add_path(std::move(*read), span)};
  }
  if (report_failure(found, parts, span)) return {};
  const ObjectName name = object_name(parts, text_);
  if (parts.size() > 2 && is_metadata_table(parts.back())) {
    const catalog::RelationLookup owner = find(parts.first(parts.size() - 1));
    if (owner.table != nullptr) return {.input = add_found(owner, span), .other_columns = true};
    if (std::optional<PathRead> read = as_path(parts.first(parts.size() - 1), false)) {
      return {.input = add_path(std::move(*read), span), .other_columns = true};
    }
    if (report_failure(owner, parts, span)) return {};
  }
  // Trino spells them `"table$history"`.
  if (const std::size_t mark = name.name.rfind('$');
      mark != std::string::npos && text_.syntax.dialect == Dialect::kTrino) {
    const catalog::RelationLookup owner =
        catalog_.find_relation(ObjectName::of(name.database, name.name.substr(0, mark)));
    if (owner.table != nullptr) return {.input = add_found(owner, span), .other_columns = true};
    if (report_failure(owner, parts, span)) return {};
  }
  return {.input = add_missing(name, span)};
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
  if (parts.size() > 2 && names_metastore(parts[0], text_.syntax.dialect)) parts = parts.subspan(1);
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
  if (!looks_like_path(path) && !(last_is_quoted && is_one_of(format, kFileFormats))) return std::nullopt;
  return PathRead{.uri = path, .format = std::move(format)};
}

std::uint32_t InputList::add_path(PathRead read, Span span) {
  read.format = short_format(std::move(read.format));
  const auto [entry, is_new] = paths_.try_emplace({read.uri, read.format, read.recursive, read.has_options});
  if (!is_new) return entry->second;

  std::string unknown = std::move(read.location.unknown);
  const std::string_view path = without_selector(read.uri, read.format);
  read.has_selector = path.size() < read.uri.size();
  read.location = catalog_.file_systems().resolve(path, catalog::FileSystems::Globs::kExpand);
  if (!unknown.empty()) read.location.unknown = std::move(unknown);
  read.tables = catalog_.tables_overlapping(read.location);
  Input input{.span = span, .assumed_columns = borrowed_schema(read)};
  input.path = std::move(read);
  return entry->second = append(std::move(input));
}

std::uint32_t InputList::add_view(const catalog::View& view, Span span) { return add_found({.view = &view}, span); }

std::uint32_t InputList::add_found(const catalog::RelationLookup& found, Span span) {
  const void* object = found.table != nullptr ? static_cast<const void*>(found.table) : found.view;
  const auto [entry, is_new] = objects_.try_emplace(object);
  if (is_new) entry->second = append({.table = found.table, .span = span}, found.view);
  return entry->second;
}

std::uint32_t InputList::add_missing(const ObjectName& name, Span span) {
  const auto [entry, is_new] = missing_.try_emplace(name);
  if (!is_new) return entry->second;
  std::string message = absl::StrCat("table or view ", name.str(), " does not exist");
  if (const std::vector<ObjectName> similar = catalog_.similar_relations(name); !similar.empty()) {
    absl::StrAppend(&message, "; did you mean ", similar.front().str(), "?");
  }
  text_.summary.report(ProblemCode::kUnknownTable, span, std::move(message));
  return entry->second = append({.missing = name, .span = span});
}

std::uint32_t InputList::append(Input input, const catalog::View* view) {
  text_.summary.inputs.push_back(std::move(input));
  text_.input_views.push_back(view);
  return static_cast<std::uint32_t>(text_.input_views.size() - 1);
}

}  // namespace viewshed::resolver
