#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <array>
#include <optional>

#include "analyzer/migration/direct_read/readability.h"
#include "analyzer/migration/locations/listed_files.h"
#include "base/wording.h"

namespace viewshed::analyzer::migration {
namespace {

constexpr std::string_view kPlainLedger = "CREATE TABLE ledger (id INT) STORED AS ORC LOCATION 's3://lake/ledger';";

constexpr RuleInfo kDeclined{
    .id = "direct-read-declined",
    .severity = Severity::kMedium,
    .summary = "A table or view cannot be read directly from its files.",
    .why =
        "A direct reader is a program that opens a table's files without a SQL engine. It can read Parquet, ORC, Avro, "
        "JSON and delimited text, but no other SerDe. Views and tables with a storage handler have no files. The "
        "directories of ACID, Delta, Iceberg and Hudi tables also hold deleted rows.",
    .remedy = "Read it through an engine, or export it to a plain table.",
    .given = kPlainLedger,
    .bad = "ALTER TABLE ledger SET TBLPROPERTIES ('transactional' = 'true');",
    .good = "ALTER TABLE ledger SET TBLPROPERTIES ('transactional' = 'false');",
};

constexpr RuleInfo kNeedsSerde{
    .id = "direct-read-needs-serde",
    .severity = Severity::kMedium,
    .summary = "A text table can be read only through Hive's SerDe.",
    .why =
        "The table has an escape character, a line delimiter other than newline, more than one header line, a footer, "
        "or a complex column. A direct reader cannot read it unless the reader can fall back on Hive's SerDe.",
    .remedy = "Use a reader that falls back on the SerDe, or rewrite the table as Parquet.",
    .given = "CREATE TABLE gate_log (door STRING) STORED AS TEXTFILE LOCATION 's3://lake/gate_log';",
    .bad = "ALTER TABLE gate_log SET TBLPROPERTIES ('skip.header.line.count' = '2');",
    .good = "ALTER TABLE gate_log SET TBLPROPERTIES ('skip.header.line.count' = '1');",
};

constexpr RuleInfo kStaleStatistics{
    .id = "direct-read-stale-statistics",
    .severity = Severity::kLow,
    .summary = "A table's stored row count cannot be trusted.",
    .why =
        "The count is suspect in three cases: Hive does not mark it as accurate; it is 0 although the table has data; "
        "or the stored size differs from a listing of the files. A reader that uses the count to plan or answer a "
        "query is misled. A table with no count is not reported.",
    .remedy = "Run `ANALYZE TABLE … COMPUTE STATISTICS`, or count the rows.",
    .given = kPlainLedger,
    .bad = "ALTER TABLE ledger SET TBLPROPERTIES ('numRows' = '120', 'COLUMN_STATS_ACCURATE' = 'false');",
    .good =
        R"(ALTER TABLE ledger SET TBLPROPERTIES ('numRows' = '120', 'COLUMN_STATS_ACCURATE' = '{"BASIC_STATS":"true"}');)",
};

constexpr RuleInfo kColumnCase{
    .id = "direct-read-column-case",
    .severity = Severity::kMedium,
    .summary = "A column's name has capitals in the files, but is lower case in the metastore.",
    .why =
        "A reader that matches names case-sensitively fails, or finds the column empty. viewshed opens no data file. "
        "It takes the files' spelling from Spark's schema, an Avro schema, or the script that creates the table.",
    .remedy = "Match names case-insensitively, or rewrite the files with lower-case names.",
    .bad = "CREATE TABLE people (PersonId INT) USING parquet LOCATION 's3://lake/people';",
    .good = "CREATE TABLE people (person_id INT) USING parquet LOCATION 's3://lake/people';",
};

constexpr RuleInfo kSkipsPolicy{
    .id = "direct-read-skips-policy",
    .severity = Severity::kHigh,
    .summary = "A direct reader skips a table's masks, row filters, denials or column grants.",
    .why =
        "A direct reader does not go through HiveServer2. Its users therefore see every file that its account can "
        "open. It also bypasses ordinary grants, which `viewshed plan` lists for each table.",
    .remedy = "Deny the reader's account access to the table's files, or enforce the same rules in the reader.",
    .given = kPlainLedger,
    .bad = "DENY SELECT ON TABLE ledger TO `interns`;",
    .good = "GRANT SELECT ON TABLE ledger TO `finance`;",
};

std::optional<std::int64_t> statistic(const catalog::Table& table, std::string_view key) {
  std::int64_t value = 0;
  return absl::SimpleAtoi(setting_of(table, key), &value) ? std::optional(value) : std::nullopt;
}

Fault& add_stale(const EstateTable& sited, std::string_view why, Faults& faults) {
  Fault& fault = faults.add(kStaleStatistics, sited, absl::StrCat("has stale statistics: ", why));
  fault.common_cause = sited.table.name.database;
  fault.inherited_from_tables.clear();
  fault.help = "run ANALYZE TABLE … COMPUTE STATISTICS, or count the rows";
  return fault;
}

/// Empty if the table's own properties show nothing wrong.
std::string_view why_stale(const catalog::Table& table) {
  const std::optional<std::int64_t> rows = statistic(table, "numRows");
  const std::string accuracy = absl::StrReplaceAll(setting_of(table, "COLUMN_STATS_ACCURATE"), {{" ", ""}, {"\\", ""}});
  const bool is_accurate =
      absl::EqualsIgnoreCase(accuracy, "true") || absl::StrContainsIgnoreCase(accuracy, R"("BASIC_STATS":"true")");
  // Hive keeps a partitioned table's statistics by partition, and leaves zeros on the table.
  if (!rows || (*rows <= 0 && table.partition_column_count > 0)) return {};
  if (*rows <= 0 && statistic(table, "totalSize") > 0) return "it has bytes but no count of rows";
  return is_accurate ? "" : "Hive does not mark its count of rows as accurate";
}

void check_readability(const EstateTable& sited, const Inventory& /*inventory*/, Faults& faults) {
  const catalog::Table& table = sited.table;
  const Readability readability = readability_of(sited);
  if (readability.kind != Readability::Kind::kReadable) {
    const bool is_declined = readability.kind == Readability::Kind::kDeclined;
    Fault& fault = faults.add(
        is_declined ? kDeclined : kNeedsSerde, sited,
        absl::StrCat(is_declined ? "cannot be read directly: it " : "needs Hive's SerDe: it ", readability.reason));
    fault.inherited_from_tables.clear();
    fault.effect = is_declined ? Effect::kBlocks : Effect::kAdvice;
    fault.help = is_declined ? "read it through an engine, or export it to a plain table"
                             : "use a reader that falls back on the SerDe, or rewrite it as Parquet";
    if (is_declined) return;
  }
  if (const std::string_view why = why_stale(table); !why.empty()) add_stale(sited, why, faults);

  // Hive writes its own tables' files with names in lower case, whatever a script said.
  const bool is_known = table.storage.is_data_source || table.origin == catalog::Table::Origin::kCatalog ||
                        !setting_of(table, "avro.schema.literal").empty();
  const std::vector<std::string> names = names_with_capitals(table);
  if (names.empty() || readability.format == "text" || (!is_known && !table.external)) return;
  Fault& fault =
      faults.add(kColumnCase, sited,
                 absl::StrCat("has ", list_of(names, names.size()), " in its files, but lower case in the metastore"));
  fault.inherited_from_tables.clear();
  if (!is_known) fault.confidence = Confidence::kMedium;
  fault.help = "match column names case-insensitively, or rewrite the files";
}

void check_listed_sizes(const Inventory& inventory, Faults& faults) {
  absl::flat_hash_map<const catalog::Table*, std::int64_t> sizes;
  absl::flat_hash_set<std::string_view> seen;
  for_each_listed_file(inventory.warehouse(), [&](const Listed& listed) {
    if (listed.file.kind != catalog::ListedFile::Kind::kFile || !seen.insert(listed.file.path).second) return;
    for (const auto& overlap :
         listed.estate.tables_overlapping(listed.path).value_or(std::vector<catalog::TableOverlap>())) {
      const auto is_hidden = [](const std::string& name) { return name.starts_with('_') || name.starts_with('.'); };
      if (overlap.relation == catalog::Overlap::kContains || std::ranges::any_of(overlap.below, is_hidden)) continue;
      sizes[overlap.table] += static_cast<std::int64_t>(listed.file.size);
    }
  });
  for (const EstateTable& sited : inventory.tables()) {
    const auto listed = sizes.find(&sited.table);
    if (listed == sizes.end() || !why_stale(sited.table).empty() ||
        readability_of(sited).kind == Readability::Kind::kDeclined)
      continue;
    std::optional<std::int64_t> stored = statistic(sited.table, "spark.sql.statistics.totalSize");
    if (!stored && sited.table.partition_column_count == 0) stored = statistic(sited.table, "totalSize");
    if (!stored || *stored == listed->second) continue;
    add_stale(sited, "its stored size is not that of its files", faults)
        .notes.push_back(absl::StrCat(*stored, " bytes are recorded in the metastore for ", sited.name(), ", and ",
                                      listed->second, " are in the file listing"));
  }
}

void check_skipped_policies(const Inventory& inventory, Faults& faults) {
  using Rule = access::AccessRule;
  for (const auto& estate : inventory.warehouse().estates()) {
    for (const EstateTable& sited : inventory.tables()) {
      if (&sited.estate != estate.get() || readability_of(sited).kind == Readability::Kind::kDeclined) continue;
      std::vector<Rule> skipped = inventory.facts().access_of(*estate).rules_on(access::Object::of(sited.table));
      std::erase_if(skipped, [](const Rule& rule) { return rule.kind == Rule::Kind::kGrant; });
      if (skipped.empty()) continue;
      std::vector<std::string> texts;
      texts.reserve(skipped.size());
      for (const Rule& rule : skipped) texts.push_back(rule.str());
      Fault& fault = faults.add(kSkipsPolicy, sited, "would be read without " + list_of(texts, texts.size(), 5),
                                &skipped.front().place);
      fault.common_cause = sited.table.name.database;
      fault.inherited_from_tables.clear();
      fault.help = "deny the reader's account access to the table's files, or enforce the same rules in the reader";
    }
  }
}

void check_view_has_no_files(const ResolvedView& view, const Inventory& /*inventory*/, Faults& faults) {
  if (view.function != nullptr) return;
  Fault& fault = faults.add(kDeclined, view, "cannot be read directly: a view has no files");
  fault.view = nullptr;
  fault.effect = Effect::kBlocks;
  fault.help = "read it through an engine, or read its tables";
}

constexpr std::array kDirectReadRules = {kDeclined, kNeedsSerde, kStaleStatistics, kColumnCase, kSkipsPolicy};

}  // namespace

constexpr Checks kDirectReadChecks{.rules = kDirectReadRules,
                                   .check_table = check_readability,
                                   .check_view = check_view_has_no_files,
                                   .check_warehouse = [](const Inventory& inventory, Faults& faults) {
                                     check_listed_sizes(inventory, faults);
                                     check_skipped_policies(inventory, faults);
                                   }};

}  // namespace viewshed::analyzer::migration
