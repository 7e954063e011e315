#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <array>

#include "analyzer/migration/trino/trino_view.h"
#include "catalog/storage.h"

namespace viewshed::analyzer::migration {
namespace {

constexpr RuleInfo kUnreadableTable{
    .id = "trino-unreadable-table",
    .severity = Severity::kMedium,
    .summary = "A table keeps its data in another system, which Trino's Hive connector cannot read.",
    .why =
        "The table is read through a storage handler, or through a data source such as JDBC. Views that depend on the "
        "table are blocked too.",
    .remedy = "Reach that system with its own connector, and point the views at it.",
    .bad = "CREATE TABLE pay (id INT) USING jdbc OPTIONS (url 'jdbc:postgresql://db/hr', dbtable 'pay');",
    .good = "CREATE TABLE pay (id INT) USING parquet LOCATION 's3://lake/pay';",
};

void check_table_for_trino(const EstateTable& table, const Inventory& /*inventory*/, Faults& faults) {
  if (catalog::has_files(table.table.storage)) return;
  Fault& fault = faults.add(kUnreadableTable, table, "keeps its data in another system");
  fault.effect = Effect::kBlocks;
  fault.help = "reach that system with its own connector";
}

/// With no catalog, names have two parts, as Athena's do.
Namer namer_for(const Inventory& inventory) {
  return [&catalog = inventory.migration().catalog](const ObjectName& name, bool) {
    std::vector<std::string> parts = absl::StrSplit(name.database, '.');
    if (parts.size() == 1 && !catalog.empty()) parts.insert(parts.begin(), catalog);
    parts.push_back(name.name);
    return parts;
  };
}

Move read_with_trino(const EstateTable& table, const Inventory& /*inventory*/) {
  if (!catalog::has_files(table.table.storage)) return {"by-hand", "another system keeps its data"};
  Move move{"read", "Trino reads it where it is"};
  const std::string& format = table.table.storage.format;
  if (format == "delta" || format == "iceberg" || format == "hudi") {
    move.notes.push_back(absl::StrCat("Trino's Hive catalog must redirect to one with the ", format, " connector"));
  }
  if (is_transactional(table.table))
    move.notes.emplace_back("Athena cannot read an ACID table, and Trino can read one only from Hive 3");
  return move;
}

Move create_in_trino(const ResolvedView& view, const Inventory& inventory, bool is_blocked) {
  if (view.summary.view->syntax.dialect == Dialect::kTrino) return {"keep", "it is already a Trino view"};
  Move move = is_blocked ? Move() : move_to_trino(view, inventory, namer_for(inventory), false);
  move.move_class = "recreate";
  move.reason = "the view is recreated in Trino's SQL, after the objects that it reads";
  return move;
}

void write_trino_waves(const Schedule& schedule, Plan& plan) {
  plan.prerequisites.emplace_back(
      "give Trino or Athena a catalog that has the tables, and set it to the same time zone as Hive");
  plan.prerequisites.emplace_back(
      "if that catalog uses this metastore, run verify-old.sql and then drop the old views: the new views use the same "
      "names");
  const catalog::EstateFacts& facts = schedule.estate.facts();
  if (!facts.grants.empty() || !policies_left_behind(facts).empty()) {
    plan.prerequisites.emplace_back("set up who may read what in Trino: the plan moves no grant or policy");
  }
  write_steps(schedule, plan);
  write_verification(schedule, Dialect::kTrino, {}, namer_for(schedule.inventory), plan);
}

constexpr std::array kTrinoTableRules = {kUnreadableTable};
constexpr Checks kTrinoTableChecks{.rules = kTrinoTableRules, .check_table = check_table_for_trino};
constexpr std::array kAllTrinoChecks = {&kTrinoViewChecks, &kTrinoTableChecks};

}  // namespace

constexpr Destination kTrino{
    .checks = kAllTrinoChecks, .move_table = read_with_trino, .move_view = create_in_trino, .write = write_trino_waves};

}  // namespace viewshed::analyzer::migration
