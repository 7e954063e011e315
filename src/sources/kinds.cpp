#include "sources/kinds.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>
#include <utility>

#include "sources/code/notebook.h"
#include "sources/dbt/dbt.h"
#include "sources/embedded/shell.h"
#include "sources/embedded/yaml_strings.h"
#include "sources/exports/access_exports.h"
#include "sources/exports/beeline.h"
#include "sources/exports/databricks_grants.h"
#include "sources/exports/drill.h"
#include "sources/exports/glue.h"
#include "sources/exports/mounts.h"
#include "sources/exports/site_file.h"
#include "sources/exports/ucx_tables.h"
#include "sources/formats/json.h"
#include "sources/snapshot/snapshot.h"

namespace viewshed::sources {
namespace {

using Words = std::initializer_list<std::string_view>;

bool is_among(std::string_view word, Words words) { return std::ranges::find(words, word) != words.end(); }

bool has_script_extension(std::string_view extension) {
  return is_among(extension, {".sql", ".hql", ".ddl", ".q", ".hiveql", ".hive", ".sparksql"});
}

bool has_json_extension(std::string_view extension) {
  return is_among(extension, {".json", ".jsonl", ".ndjson", ".drill"});
}

std::string_view after_comments(std::string_view text) {
  for (;;) {
    text = absl::StripLeadingAsciiWhitespace(text);
    if (!text.starts_with("--") && !text.starts_with("/*")) return text;
    const std::string_view close = text.starts_with("--") ? "\n" : "*/";
    const std::size_t end = text.find(close, 2);
    text.remove_prefix(end == std::string_view::npos ? text.size() : end + close.size());
  }
}

bool is_script(const InputFile& file) {
  if (has_script_extension(file.extension)) return true;
  const std::string_view text = after_comments(file.text.text());
  const auto letters = static_cast<std::size_t>(std::ranges::find_if_not(text, absl::ascii_isalpha) - text.begin());
  const std::string word = absl::AsciiStrToLower(text.substr(0, letters));
  // Prose, too, can start with "Use" or "Set".
  return word == "create" ||
         (absl::StrContains(text, ';') && is_among(word, {"use", "set", "alter", "drop", "grant", "revoke", "deny",
                                                          "add", "select", "with", "insert", "show", "declare"}));
}

void read_script(const InputFile& file, Reading& reading) {
  if (absl::StripAsciiWhitespace(file.text.text()).empty()) {
    reading.report.warnings.push_back({ProblemCode::kInvalidInput, "the script is empty", file.text});
  }
  warn_if_printed(file, reading);
  reading.scripts.push_back({file.text, file.dialect, file.database});
  reading.leaves_dialect_open = !file.has_dialect;
}

struct Kind {
  std::string_view description;
  bool (*fits)(const InputFile&);
  void (*read)(const InputFile&, Reading&);
};

/// The first that fits is taken. Scripts come last, since other kinds can hold SQL.
constexpr auto kKinds = std::to_array<Kind>({
    {"a viewshed snapshot", is_snapshot, read_snapshot},
    {"a notebook or a Spark job: .ipynb, .py, .scala, or .sql as Databricks exports it", is_notebook_or_job,
     read_notebook_or_job},
    {"dbt: a project's folder, a manifest.json, or a model", is_dbt_file, read_dbt_file},
    {"a shell script that gives SQL to hive, beeline or spark-sql", is_shell_with_sql, read_shell},
    {"YAML with statements in its strings", is_yaml_with_sql, read_yaml_strings},
    {"AWS Glue JSON: get-databases, get-tables, get-partitions, get-user-defined-functions", is_glue, read_glue},
    {"UCX tables: CSV with database, name, object_type and table_format", is_ucx_tables, read_ucx_tables},
    {"UCX grants: CSV with principal, action_type, database and any_file", is_ucx_grants, read_ucx_grants},
    {"Databricks SHOW GRANTS: CSV with Principal, ActionType, ObjectType and ObjectKey", is_show_grants,
     read_show_grants},
    {"UCX storage access: CSV with role_arn and resource_path, or prefix and client_id", is_storage_access,
     read_storage_access},
    {"Databricks compute JSON: clusters, warehouses, warehouse settings, instance profiles", is_compute, read_compute},
    {"Lake Formation JSON: list-permissions, list-resources, get-data-lake-settings", is_lake_formation,
     read_lake_formation},
    {"Ranger policies: the JSON of an export", is_ranger, read_ranger},
    {"file permissions: the output of hdfs dfs -getfacl -R or -ls -R", is_file_listing, read_file_listing},
    {"group membership: as /etc/group, or CSV with user and group", is_groups, read_groups},
    {"a Drill view: .view.drill", is_drill_view, read_drill_view},
    {"Drill storage plugins: the JSON of /storage.json", is_drill_storage, read_drill_storage},
    {"a Hadoop or Hive site file: XML with a <configuration> root", is_site_file, read_site_file},
    {"Databricks mounts: JSON or CSV with mountPoint and source, or a printed MountInfo list", is_mounts, read_mounts},
    {"Beeline's output of SHOW CREATE TABLE or SHOW GRANT, as table, tsv2 or csv2", is_beeline_output,
     read_beeline_output},
    {"a SQL script: .sql, .hql, .ddl, .q, or text that starts with a statement", is_script, read_script},
});

/// A bracket alone could also start a log line or a printed list.
bool starts_like_json(std::string_view text) {
  text = absl::StripLeadingAsciiWhitespace(text);
  if (!text.starts_with('{') && !text.starts_with('[')) return false;
  const std::string_view inside = absl::StripLeadingAsciiWhitespace(text.substr(1));
  return inside.empty() || absl::StrContains("\"{}[]", inside.front());
}

}  // namespace

bool may_be_source(std::string_view extension) {
  return has_script_extension(extension) || has_json_extension(extension) ||
         is_among(extension,
                  {"",       ".csv", ".tsv",   ".psv",   ".xml", ".txt",  ".out", ".csv2", ".tsv2", ".acl",  ".ls",
                   ".group", ".py",  ".scala", ".ipynb", ".sh",  ".bash", ".ksh", ".zsh",  ".yml",  ".yaml", ".r"});
}

bool read_any_kind(InputFile& file, Reading& reading) {
  const std::string_view text = file.text.text();
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") ||
      (text.size() > 3 && text[1] == '\0' && text[3] == '\0')) {
    reading.refusal = {ProblemCode::kInvalidInput, "the file is in UTF-16; save it as UTF-8", file.text.at({})};
    return true;
  }
  if (text.starts_with("\x1F\x8B")) {
    reading.refusal = {ProblemCode::kInvalidInput, "the file is compressed; unpack it with gunzip", file.text.at({})};
    return true;
  }
  const auto parse_json = [&file] {
    return read_json(file.text, [&file](Value document) {
      file.json = std::move(document);
      return false;
    });
  };
  if (starts_like_json(text) && !has_script_extension(file.extension)) {
    reading.refusal = parse_json();
    if (reading.refusal) return true;
  }
  for (const Kind& kind : kKinds) {
    if (!kind.fits(file)) continue;
    kind.read(file, reading);
    return true;
  }
  // What should be JSON and is not could have been any export.
  if (has_json_extension(file.extension) && file.json.is_null()) reading.refusal = parse_json();
  if (is_among(file.extension, {".json", ".jsonl", ".ndjson", ".drill", ".csv", ".tsv", ".xml"}) &&
      absl::StripAsciiWhitespace(text).empty()) {
    reading.refusal = {ProblemCode::kInvalidInput, "the file is empty; the export may have failed", file.text};
  }
  return reading.refusal.has_value();
}

std::string list_kinds() {
  std::string list;
  for (const Kind& kind : kKinds) absl::StrAppend(&list, "\n  - ", kind.description);
  return list;
}

}  // namespace viewshed::sources
