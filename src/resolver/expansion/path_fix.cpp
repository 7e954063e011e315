#include "resolver/expansion/path_fix.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>

#include "resolver/expansion/rewrite.h"
#include "resolver/path_schema.h"

namespace viewshed::resolver {
namespace {

using catalog::Overlap;

/// Whether some of the table's rows that match `values` are kept outside `read`, so that the table would show more.
bool has_rows_elsewhere(const PathRead& read, const catalog::TableOverlap& overlap,
                        std::span<const std::string> values) {
  return std::ranges::any_of(overlap.table->partitions, [&](const catalog::Partition& partition) {
    if (partition.location.derived || partition.location.uri.empty() || partition.values.size() < values.size() ||
        !std::ranges::equal(values, std::span(partition.values).first(values.size()))) {
      return false;
    }
    const catalog::ResolvedPath path =
        overlap.catalog->file_systems().resolve(partition.location.uri, catalog::FileSystems::Globs::kLiteral);
    return catalog::relate(path, read.location) < Overlap::kInside;
  });
}

/// The values that pick the partitions which the path is, exactly; none for the whole table.
std::optional<std::vector<std::string>> equal_partitions(const PathRead& read, const catalog::TableOverlap& overlap) {
  if (overlap.relation < Overlap::kInside) return std::nullopt;
  if (overlap.partition != nullptr && overlap.partition->values.empty()) return std::nullopt;
  std::vector<std::string> values = partition_values(overlap);
  const bool is_whole_directory =
      overlap.below.empty() || (overlap.below.size() == values.size() && absl::StrContains(overlap.below.back(), '='));
  if (!is_whole_directory || values.size() > overlap.table->partition_column_count ||
      overlap.table->columns.size() < overlap.table->partition_column_count ||
      has_rows_elsewhere(read, overlap, values)) {
    return std::nullopt;
  }
  return values;
}

/// Whether a read by path with no options parses the files as the table does.
bool has_tables_reader(const PathRead& read, const catalog::Table& table) {
  const catalog::Storage& storage = table.storage;
  const std::string& format = read.given_format.empty() ? read.format : read.given_format;
  static constexpr std::array kSelfDescribing = {"parquet", "orc", "avro", "delta", "iceberg"};
  const bool is_parsed_alike =
      storage.is_data_source || std::ranges::find(kSelfDescribing, format) != kSelfDescribing.end();
  // Drill and read_files, given no format, find that of the files. A Delta table's files are not its rows.
  const bool is_found = (format == "drill" || format == "read_files") && storage.format == "parquet";
  if (read.has_options || (!is_found && (format != storage.format || !is_parsed_alike))) return false;
  return std::ranges::all_of(storage.options, [](const catalog::Property& option) {
    return absl::EqualsIgnoreCase(option.key, "path") || option.key == "serialization.format" ||
           absl::EqualsIgnoreCase(option.key, "compression");
  });
}

bool reads_as_a_table_does(const Summary& view, const PathRead& read, const catalog::Table& table) {
  const bool reads_snapshot = absl::StrContains(read.uri, "/.snapshot") || absl::StrContains(read.uri, "/.reserved/");
  if (reads_snapshot || !has_tables_reader(read, table)) return false;
  // These readers make up their own names or order for `*`.
  const bool infers_columns = read.format == "csv" || read.format == "json";
  return !read.has_selector && !reads_raw_content(read) && (!infers_columns || view.unknown_columns.empty());
}

std::string select_partitions(const Rewrite& rewrite, const catalog::Table& table, std::span<const std::string> values,
                              const Syntax& syntax) {
  const std::size_t first_key = table.columns.size() - table.partition_column_count;
  std::vector<std::string> columns;
  std::vector<std::string> conditions;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    if (i < first_key || i >= first_key + values.size()) {
      columns.push_back(table.columns[i].name);
      continue;
    }
    const std::string& value = values[i - first_key];
    conditions.push_back(absl::StrCat(rewrite.spell(table.columns[i].name), value == "__HIVE_DEFAULT_PARTITION__"
                                                                                ? " IS NULL"
                                                                                : " = " + quote_string(value, syntax)));
  }
  return absl::StrCat("(SELECT ", rewrite.spell_list(columns), " FROM ", rewrite.spell(table.name), " WHERE ",
                      absl::StrJoin(conditions, " AND "), ")");
}

bool has_same_columns(const Summary& before, const Summary& after) {
  return std::ranges::equal(before.columns, after.columns, [](const OutputColumn& a, const OutputColumn& b) {
    return absl::EqualsIgnoreCase(a.name, b.name) && (!a.type.known() || a.type == b.type);
  });
}

}  // namespace

bool may_replace_path(const Summary& view, const Input& path_input, const catalog::TableOverlap& table) {
  return reads_as_a_table_does(view, *path_input.path, *table.table) && equal_partitions(*path_input.path, table);
}

bool replace_path(Rewrite& rewrite, const Summary& view, const Input& path_input, const catalog::TableOverlap& table) {
  if (!reads_as_a_table_does(view, *path_input.path, *table.table)) return false;
  const std::optional<std::vector<std::string>> values = equal_partitions(*path_input.path, table);
  // A subquery has none of the columns that describe files.
  if (!values || (!values->empty() && rewrite.may_use_file_metadata())) return false;

  const auto index = static_cast<std::uint32_t>(&path_input - view.inputs.data());
  const std::string replacement = values->empty() ? rewrite.spell(table.table->name)
                                                  : select_partitions(rewrite, *table.table, *values, rewrite.target());
  for (const ast::Relation* relation : rewrite.relations_of(index)) {
    rewrite.replace_relation(*relation, {{{replacement}}}, !values->empty());
  }
  return true;
}

std::optional<std::string> read_table_instead(const ViewGraph& graph, const Summary& view, const Input& path_input,
                                              const catalog::TableOverlap& table) {
  const PathAndTable replacement{&path_input, &table};
  return read_tables_instead(graph, view, {&replacement, 1});
}

std::optional<std::string> read_tables_instead(const ViewGraph& graph, const Summary& view,
                                               std::span<const PathAndTable> replacements) {
  const auto is_at_home = [&](const PathAndTable& each) { return each.table->catalog == &graph.catalog(); };
  if (view.status != Summary::Status::kAnalyzed || view.function != nullptr || view.view->data_source ||
      view.view->materialized || !std::ranges::all_of(replacements, is_at_home)) {
    return std::nullopt;
  }
  const catalog::View& definition = *view.view;
  const Syntax syntax{.dialect = definition.syntax.dialect, .ansi = definition.syntax.ansi};
  Rewrite rewrite(bind(definition, graph.catalog()), graph, syntax);
  if (!rewrite.text().stands_for.empty()) return std::nullopt;
  absl::flat_hash_set<std::string_view> replaced;
  for (const auto& [path_input, table] : replacements) {
    if (!replace_path(rewrite, view, *path_input, *table)) return std::nullopt;
    replaced.insert(path_input->path->uri);
  }
  // ALTER VIEW takes names in the database of whoever runs it, and drops the view's column list.
  rewrite.make_self_contained();
  const std::string query = text_of(rewrite.whole_view_query(query_of(*rewrite.text().parsed.statement)->span));

  BoundText fixed = bind(Statement{Place::whole("fix", query), syntax}, graph.catalog());
  if (!fixed.summary.problems.empty()) return std::nullopt;
  const auto is_new_view = [&](const catalog::View* input) {
    return input != nullptr && std::ranges::find(rewrite.text().input_views, input) == rewrite.text().input_views.end();
  };
  if (std::ranges::any_of(fixed.input_views, is_new_view)) return std::nullopt;
  graph.finish(fixed);
  const auto still_reads_path = [&](const Input& input) { return input.path && replaced.contains(input.path->uri); };
  if (!fixed.summary.problems.empty() || std::ranges::any_of(fixed.summary.inputs, still_reads_path) ||
      !has_same_columns(view, fixed.summary)) {
    return std::nullopt;
  }
  const bool is_bare = definition.name.database == catalog::kTemporaryDatabase && definition.temporary;
  const bool can_alter = syntax.dialect == Dialect::kHive || syntax.dialect == Dialect::kSpark;
  return absl::StrCat(can_alter ? "ALTER VIEW " : "CREATE OR REPLACE VIEW ",
                      is_bare ? rewrite.spell(catalog::declared_name(definition)) : rewrite.spell(definition.name),
                      " AS\n", query);
}

}  // namespace viewshed::resolver
