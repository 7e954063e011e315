#include "sources/code/engines.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <string>

#include "sources/code/tokens.h"

namespace viewshed::sources::code {
namespace {

bool starts_with_any(std::string_view word, Words prefixes) {
  return std::ranges::any_of(prefixes, [word](std::string_view prefix) { return word.starts_with(prefix); });
}

bool names_other_database(std::string_view word) {
  return starts_with_any(word,
                         {"sqlite",    "aiosqlite", "rsqlite",  "psycopg", "asyncpg",    "pg8000",   "postgres",
                          "rpostgres", "mysql",     "pymysql",  "mariadb", "mssql",      "pymssql",  "pyodbc",
                          "oracle",    "snowflake", "bigquery", "duckdb",  "clickhouse", "redshift", "cassandra",
                          "django",    "alembic",   "flink",    "pyflink", "teradata",   "vertica",  "sqlalchemy"});
}

bool names_warehouse(std::string_view word) {
  return starts_with_any(word, {"hive", "pyhive", "athena", "pyathena", "awsathena", "trino", "presto", "impala"});
}

/// `line` is in lower case.
void note_engines(std::string_view line, Engines& engines) {
  if (starts_with_any(line, {"#", "//", "--"})) return;
  const bool imports = starts_with_any(line, {"import ", "from ", "library(", "require("}) &&
                       (!line.starts_with("from ") || absl::StrContains(line, " import "));
  // Spark, too, reads other databases through JDBC.
  const bool may_connect = !absl::StrContains(line, "jdbc:") || absl::StrContains(line, "getconnection");
  // Whatever the client is, no other database takes these.
  engines.warehouse |=
      std::ranges::any_of(Words{"stored as ", "using delta", "using parquet", "delta.`", "parquet.`", "location '"},
                          [line](std::string_view words) { return absl::StrContains(line, words); });
  while (!line.empty()) {
    const std::string_view word(line.begin(), std::ranges::find_if_not(line, absl::ascii_isalnum));
    line.remove_prefix(word.size());
    const bool names_client = imports || (may_connect && starts_with_any(line, {"://", "+"}));
    engines.other |= names_client && names_other_database(word);
    engines.warehouse |= names_warehouse(word) || (names_client && word == "databricks");
    engines.spark |= starts_with_any(word, {"spark", "pyspark", "dbutils"}) ||
                     is_any_of(word, {"sqlcontext", "hivecontext", "gluecontext", "dlt"});
    line.remove_prefix(line.empty() ? 0 : 1);
  }
}

}  // namespace

Engines engines_of(const Notebook& notebook, const InputFile& file) {
  Engines engines;
  if (notebook.kind != Notebook::Kind::kJob) {
    engines.spark = notebook.kind == Notebook::Kind::kDatabricks || file.json.is_null() ||
                    absl::StrContainsIgnoreCase(file.json["metadata"]["kernelspec"]["name"].text, "spark");
  }
  for (const Cell& cell : notebook.cells) {
    if (cell.language == Language::kProse) continue;
    // The text of a Jupyter cell starts with its magic, which may hold a connection.
    const std::string lower = absl::AsciiStrToLower(file.json.is_null() ? cell.code.text() : cell.code.source->text());
    for (const std::string_view line : absl::StrSplit(lower, absl::ByAnyChar("\r\n"))) {
      note_engines(absl::StripAsciiWhitespace(line), engines);
    }
  }
  return engines;
}

}  // namespace viewshed::sources::code
