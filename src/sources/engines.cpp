#include "sources/engines.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "parser/parser.h"

namespace viewshed::sources {
namespace {

/// How much of a text is looked at for its engine.
constexpr std::uint32_t kSampleBytes = 256U << 10U;

/// Phrases are separated by `|`, and their tokens by spaces. `'` and `"` stand for text in those quotes, `` ` `` for a
/// quoted name, `PATH` for one that holds a path, and `0` for a number.
struct Signs {
  std::string_view engine;
  std::string_view phrases;
};

constexpr std::string_view kSpark = "Spark";
constexpr std::string_view kDatabricks = "Databricks";
constexpr std::string_view kTrino = "Trino";
/// Shared by the engines of a metastore.
constexpr std::string_view kAnyOwn = "own";

constexpr auto kOwnSigns = std::to_array<Signs>({
    {kSpark,
     "using delta|using parquet|using csv|using json|using orc|using iceberg|using hudi|using avro|using jdbc|"
     "using text|using hive|using binaryfile|using org .|using com .|parquet . PATH|delta . PATH|csv . PATH|"
     "json . PATH|orc . PATH|text . PATH|avro . PATH|binaryfile . PATH|temp view|temporary view|set spark . sql .|"
     "cache table|cache lazy table|describe history|shallow clone|deep clone|on any file|DBFS"},
    {kDatabricks,
     "zorder by|live table|live view|streaming table|create or refresh|read_files (|cloud_files (|use catalog|"
     "create widget|set spark . databricks .|create external location|create volume|create external volume|"
     "apply changes into|auto cdc into|create flow|with metrics language"},
    {kTrino,
     "view \"|. \"|) as \"|cross join unnest (|with ( format =|external_location =|"
     "awsdatacatalog .|security definer as|security invoker as|using external function|multi dialect view|unload ("},
    {kAnyOwn,
     "location '|location \"|stored as|stored by|row format|tblproperties|lateral view|partitioned by|set hive .|"
     "hiveconf|hivevar|add jar|msck repair|insert overwrite table|external_location =|PATH|DBFS"},
});

constexpr auto kOtherSigns = std::to_array<Signs>({
    {"MySQL",
     ") engine =|null auto_increment|auto_increment primary|auto_increment =|set names|default charset|"
     "default character set|algorithm = undefined|set foreign_key_checks|) unsigned|flush privileges"},
    {"Redshift", "diststyle|distkey (|sortkey (|with no schema binding"},
    {"PostgreSQL",
     "pg_catalog .|language plpgsql|set client_encoding|set search_path|set statement_timeout|create extension|"
     "bigserial|serial primary|serial not null|on conflict|:: regclass|with time zone default|using btree|"
     "jsonb|timestamptz|table public . \""},
    {"Db2", "create or replace variable|distribute by hash (|organize by row|organize by column"},
    {"SQL Server",
     "set ansi_nulls|set nocount|set quoted_identifier|[ dbo ]|nvarchar (|[ nvarchar ]|create or alter|openrowset (|"
     "nonclustered|primary key clustered|object_id ("},
    {"Oracle", "varchar2 (|set serveroutput|nologging"},
    {"SQLite", "key autoincrement|pragma foreign_keys|without rowid"},
    {"Snowflake",
     "use warehouse|create stage|replace stage|create warehouse|replace warehouse|secure view|lateral flatten|"
     "transient table|storage integration|replace file format"},
    {"BigQuery", "as int64 )|as float64 )|safe_cast (|options ( description ="},
});

std::string token_of(const parser::Lexeme& lexeme, std::string_view text) {
  using Kind = parser::Lexeme::Kind;
  if (lexeme.kind == Kind::kNumber) return "0";
  if (lexeme.kind == Kind::kString) return lexeme.value.starts_with("dbfs:/") ? "DBFS" : std::string(text.substr(0, 1));
  if (lexeme.kind == Kind::kQuotedName) return absl::StrContains(lexeme.value, '/') ? "PATH" : "`";
  return absl::AsciiStrToLower(text);
}

/// The engines whose phrases stand in `text`, outside its comments and strings.
absl::flat_hash_set<std::string_view> engines_in(const Place& text) {
  struct Phrase {
    std::vector<std::string_view> tokens;
    std::string_view engine;
  };
  static const auto by_first_token = [] {
    absl::flat_hash_map<std::string_view, std::vector<Phrase>> phrases;
    for (const std::span<const Signs> list : std::array<std::span<const Signs>, 2>{kOwnSigns, kOtherSigns}) {
      for (const Signs& signs : list) {
        for (const std::string_view phrase : absl::StrSplit(signs.phrases, '|')) {
          const std::vector<std::string_view> tokens = absl::StrSplit(phrase, ' ');
          phrases[tokens.front()].push_back({tokens, signs.engine});
        }
      }
    }
    return phrases;
  }();

  std::vector<std::string> tokens;
  for (const parser::Lexeme& lexeme : parser::lex(text, {}))
    tokens.push_back(token_of(lexeme, text.at(lexeme.span).text()));
  absl::flat_hash_set<std::string_view> engines;
  for (std::span<const std::string> rest = tokens; !rest.empty(); rest = rest.subspan(1)) {
    const auto starts = by_first_token.find(rest.front());
    if (starts == by_first_token.end()) continue;
    for (const Phrase& phrase : starts->second) {
      const std::size_t size = phrase.tokens.size();
      if (size <= rest.size() && std::ranges::equal(phrase.tokens, rest.first(size))) engines.insert(phrase.engine);
    }
  }
  return engines;
}

Place sample_of(const Place& text) {
  return text.at({text.span.begin, text.span.begin + std::min(text.span.end - text.span.begin, kSampleBytes)});
}

bool has_own_signs(const absl::flat_hash_set<std::string_view>& engines) {
  return engines.contains(kAnyOwn) || engines.contains(kDatabricks) || engines.contains(kSpark);
}

/// Whether a statement that Hive refuses gets further where `"…"` is a name.
bool quotes_names(const Place& text) {
  if (!absl::StrContains(text.text(), '"')) return false;
  parser::StatementSplitter splitter(text);
  while (const auto piece = splitter.next({})) {
    const Place statement = text.at(piece->span);
    if (piece->error || !absl::StrContains(statement.text(), '"')) continue;
    const std::optional<Problem> in_hive = parser::parse_statement(statement, {}).error;
    if (!in_hive) continue;
    const std::optional<Problem> in_trino = parser::parse_statement(statement, {.dialect = Dialect::kTrino}).error;
    if (!in_trino || in_trino->place.span.begin > in_hive->place.span.begin) return true;
  }
  return false;
}

}  // namespace

OwnEngine own_engine_of(std::span<const Place> texts) {
  absl::flat_hash_set<std::string_view> engines;
  for (const Place& text : texts) engines.merge(engines_in(sample_of(text)));
  if (engines.contains(kDatabricks)) return {Dialect::kSpark, true};
  if (engines.contains(kSpark)) return {Dialect::kSpark};
  const auto shows_trino = [](const Place& text) { return quotes_names(sample_of(text)); };
  const bool is_trino =
      engines.contains(kTrino) || (!engines.contains(kAnyOwn) && std::ranges::any_of(texts, shows_trino));
  return {is_trino ? Dialect::kTrino : Dialect::kHive};
}

std::string_view other_engine_in(const Place& text) {
  const absl::flat_hash_set<std::string_view> engines = engines_in(text);
  const auto* other =
      std::ranges::find_if(kOtherSigns, [&](const Signs& signs) { return engines.contains(signs.engine); });
  return other == kOtherSigns.end() || has_own_signs(engines) ? std::string_view() : other->engine;
}

std::string_view other_engine_of_script(const Place& script) {
  const std::string_view engine = other_engine_in(sample_of(script));
  if (engine.empty()) return {};
  std::size_t refused = 0;
  std::size_t definitions = 0;
  parser::StatementSplitter splitter(script);
  while (const auto piece = splitter.next({})) {
    const Place statement = script.at(piece->span);
    if (has_own_signs(engines_in(sample_of(statement)))) return {};
    // A dump is mostly rows, which say nothing either way.
    if (absl::StartsWithIgnoreCase(statement.text(), "insert")) continue;
    if (piece->error || parser::parse_statement(statement, {}).error) {
      ++refused;
    } else if (absl::StartsWithIgnoreCase(statement.text(), "create")) {
      ++definitions;
    }
  }
  return refused > 0 && definitions <= 2 * refused ? engine : std::string_view();
}

}  // namespace viewshed::sources
