#include "sources/kinds.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>
#include <utility>

#include "parser/parser.h"
#include "sources/code/notebook.h"
#include "sources/dbt/dbt.h"
#include "sources/definitions.h"
#include "sources/embedded/shell.h"
#include "sources/embedded/yaml_strings.h"
#include "sources/engines.h"
#include "sources/exports/beeline.h"
#include "sources/exports/export_kinds.h"
#include "sources/formats/json.h"
#include "sources/snapshot/snapshot.h"
#include "sources/unread.h"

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

bool starts_with_verb(std::string_view text) {
  const auto letters = static_cast<std::size_t>(std::ranges::find_if_not(text, absl::ascii_isalpha) - text.begin());
  const std::string word = absl::AsciiStrToLower(text.substr(0, letters));
  return word == "create" ||
         (absl::StrContains(text, ';') && is_among(word, {"use", "set", "alter", "drop", "grant", "revoke", "deny",
                                                          "add", "select", "with", "insert", "show", "declare"}));
}

/// Whether a definition starts one of the first lines. Those above it may be a title.
bool starts_with_definition(std::string_view text) {
  constexpr std::size_t kHeadBytes = 2048;
  constexpr int kMostTitleLines = 5;
  const std::optional<std::size_t> definition = find_definition(text.substr(0, kHeadBytes));
  if (!definition) return false;
  const std::string_view above = text.substr(0, *definition);
  const bool starts_line = absl::StripAsciiWhitespace(above.substr(above.rfind('\n') + 1)).empty();
  return starts_line && std::ranges::count(above, '\n') <= kMostTitleLines && !text.starts_with("#!");
}

bool is_script(const InputFile& file, bool in_folder) {
  if (has_script_extension(file.extension)) return true;
  const std::string_view text = after_comments(file.text.text());
  if (is_among(file.extension, {"", ".txt", ".out"}) && starts_with_definition(text)) return true;
  if (!starts_with_verb(text)) return false;
  if (!in_folder) return true;
  // Prose and Makefiles, too, can start with "create", "use" or "set".
  const auto first = parser::StatementSplitter(file.text).next({});
  return first && !parser::parse_statement(file.text.at(first->span), {}).error &&
         (find_definition(text) || absl::StripTrailingAsciiWhitespace(text).ends_with(';'));
}

void read_script(const InputFile& file, Reading& reading) {
  if (const std::string_view engine = other_engine_of_script(file.text); !engine.empty()) {
    reading.report.files_skipped.push_back(file.text.source->name());
    reading.report.assumptions.push_back(absl::StrCat("Skipped as SQL for ", engine));
    return;
  }
  if (absl::StripAsciiWhitespace(file.text.text()).empty()) {
    reading.report.warnings.push_back({ProblemCode::kInvalidInput, "the script is empty", file.text});
  }
  warn_if_printed(file, reading);
  reading.scripts.push_back({file.text, file.dialect, file.database});
  reading.leaves_dialect_open = true;
}

/// Why no reader can make anything of the bytes, if that is so.
std::string_view fault_in_bytes(std::string_view text) {
  if (text.starts_with("\x1F\x8B")) return "the file is compressed; unpack it with gunzip";
  if (text.size() > 3 && text[1] == '\0' && text[3] == '\0') {
    return "the file seems to be in UTF-16 with no byte order mark; give --encoding UTF-16LE";
  }
  if (text.size() > 3 && text[0] == '\0' && text[2] == '\0' && text[1] != '\0' && text[3] != '\0') {
    return "the file seems to be in UTF-16 with no byte order mark; give --encoding UTF-16BE";
  }
  return {};
}

std::optional<Problem> parse_json(InputFile& file) {
  return read_json(file.text, [&file](Value document) {
    file.json = std::move(document);
    return false;
  });
}

struct Kind {
  std::string_view description;
  bool (*fits)(const InputFile&);
  void (*read)(const InputFile&, Reading&);
};

/// The first that fits is taken. Scripts come after all of these, which can hold SQL too.
constexpr auto kKinds = std::to_array<Kind>({
    {"a viewshed snapshot", is_snapshot, read_snapshot},
    {"a notebook or a Spark job: .ipynb, .py, .scala, or .sql as Databricks exports it", is_notebook_or_job,
     read_notebook_or_job},
    {"dbt: a project's folder, a manifest.json, or a model", is_dbt_file, read_dbt_file},
    {"a shell script that gives SQL to hive, beeline or spark-sql", is_shell_with_sql, read_shell},
    {"YAML with statements in its strings", is_yaml_with_sql, read_yaml_strings},
    {kExportKinds, holds_exports, read_exports},
    {"Beeline's output of SHOW CREATE TABLE or SHOW GRANT, as table, tsv2 or csv2", is_beeline_output,
     read_beeline_output},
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

std::optional<Problem> parse_leading_json(InputFile& file) {
  return starts_like_json(file.text.text()) && !has_script_extension(file.extension) ? parse_json(file) : std::nullopt;
}

bool read_any_kind(InputFile& file, bool in_folder, Reading& reading) {
  if (const std::string_view fault = fault_in_bytes(file.text.text()); !fault.empty()) {
    reading.refusal = {ProblemCode::kInvalidInput, std::string(fault), file.text.at({})};
    return true;
  }
  std::optional<Problem> damage = parse_leading_json(file);
  for (const Kind& kind : kKinds) {
    if (!kind.fits(file)) continue;
    kind.read(file, reading);
    return true;
  }
  if (is_script(file, in_folder)) {
    read_script(file, reading);
    return true;
  }
  if (has_json_extension(file.extension) && file.json.is_null()) damage = parse_json(file);
  const bool is_for_export =
      has_json_extension(file.extension) ||
      is_among(file.extension, {".csv", ".tsv", ".psv", ".csv2", ".tsv2", ".xml", ".acl", ".ls", ".group"});
  if (is_for_export && absl::StripAsciiWhitespace(file.text.text()).empty()) {
    damage = {ProblemCode::kInvalidInput, "the file is empty; the export may have failed", file.text};
  }
  const bool must_be_read = !in_folder || file.extension == ".ipynb" || file.extension == ".drill";
  if (damage && (must_be_read || may_be_export(file))) reading.refusal = std::move(damage);
  return reading.refusal.has_value();
}

std::string list_kinds() {
  std::string list;
  for (const Kind& kind : kKinds) absl::StrAppend(&list, "\n  - ", kind.description);
  return list + "\n  - a SQL script: .sql, .hql, .ddl, .q, or text that starts with a statement";
}

}  // namespace viewshed::sources
