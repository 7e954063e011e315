#include <absl/strings/str_cat.h>

#include <map>

#include "analyzer/exposure/exposure.h"
#include "analyzer/rule.h"
#include "base/wording.h"

namespace viewshed::analyzer {
namespace {
namespace copy_widens_access {

constexpr RuleInfo kInfo{
    .id = "copy-widens-access",
    .severity = Severity::kLow,
    .summary = "Someone can read a copy of a table, but has no grant on the original.",
    .why =
        "Grants, masks and row filters are not copied with the rows. A copy is a table that is filled from another by "
        "CREATE TABLE AS, INSERT, MERGE or a clone. viewshed finds these statements in scripts, dbt models and the "
        "query log. Columns that are hashed or masked on the way are not counted. The copy's owner is not reported.",
    .remedy = "If it is not intended, revoke the grant on the copy, or leave the columns out of it.",
    .given =
        "CREATE TABLE hr.pay (id INT, ssn STRING) USING delta LOCATION 's3://lake/hr/pay';\n"
        "GRANT USAGE, SELECT ON SCHEMA hr TO `payroll`;\n"
        "GRANT USAGE, SELECT ON SCHEMA mart TO `analysts`;",
    .bad = "CREATE TABLE mart.staff LOCATION 's3://lake/mart/staff' AS SELECT ssn FROM hr.pay;",
    .good = "CREATE TABLE mart.staff LOCATION 's3://lake/mart/staff' AS SELECT sha2(ssn, 256) AS ssn FROM hr.pay;",
};

struct Widened {
  access::Copy copy;
  Gains gains;
  std::vector<Draft::Exposed> originals;
};

/// Returns whether anybody gains.
bool add_gains(Exposure& exposure, const Draft::Exposed& original, const access::Copy& copy, Gains& gains) {
  const access::AccessDomain& domain = exposure.access().domain_of(*copy.estate);
  bool gains_any = false;
  for (access::AccessControl* control : domain.informed) {
    gains_any |= gains.add(*control, exposure.access().through(*control, domain, *copy.table),
                           exposure.entitled_to(*control, *original.table, *original.estate, original.columns) |
                               control->principals().members(copy.table->owner).sure());
  }
  return gains_any;
}

void report(const Widened& widened, Findings& findings) {
  const auto& [copy, gains, originals] = widened;
  std::vector<std::string> names;
  names.reserve(originals.size());
  for (const Draft::Exposed& original : originals) names.push_back(original.table->name.str());
  const std::string name = copy.table->name.str();
  Draft& draft =
      findings.add(kInfo, name, copy.estate->estate_name(),
                   absl::StrCat("table ", name, " holds a copy of ", list_of(names, names.size(), 2), ", and ",
                                gains.is_sure() ? "lets " : "may let ", gains.phrase(), " read it"));
  if (names.size() == 1) {
    draft.target = names[0];
    draft.target_estate = originals[0].estate->estate_name();
    draft.columns = originals[0].columns;
  }
  draft.set_tables(std::move(names));
  draft.cause = "table " + name;
  draft.marks.push_back({copy.place.source ? copy.place : copy.table->place, ""});
  if (!copy.place.source) draft.notes.emplace_back("a statement in the query log fills the copy");
  draft.data = originals;
  draft.routes = {copy.table};
  draft.inherited_from_tables = {copy.table};
  gains.write_to(draft);
  gains.open_at({.table = copy.table}, draft);
  draft.opens_upwards = true;
  if (!gains.is_sure()) draft.confidence = Confidence::kMedium;
  draft.help = "if this is not intended, revoke the grant on the copy";
}

void check(const WarehouseFacts& facts, Findings& findings) {
  const std::vector<std::string> all_columns = {std::string(access::kOtherColumns)};
  std::map<std::pair<std::string_view, ObjectName>, Widened> by_copy;
  for (const auto& estate : facts.warehouse.estates()) {
    for (const catalog::Table* table : estate->tables()) {
      for (access::Copy& copy : facts.exposure->readers().copies().of(*table, access::Copies::Depth::kDirect)) {
        // A shallow clone is reported as sharing files.
        if (!copy.table->cloned_directories.empty()) continue;
        Draft::Exposed original{table, estate.get(), {}};
        for (const auto& [column, is_raw] : access::columns_copied(*table, copy, all_columns, {})) {
          if (is_raw) original.columns.push_back(column);
        }
        if (original.columns.empty()) continue;
        Widened& widened = by_copy[{copy.estate->estate_name(), copy.table->name}];
        if (!add_gains(*facts.exposure, original, copy, widened.gains)) continue;
        if (widened.originals.empty()) widened.copy = std::move(copy);
        widened.originals.push_back(std::move(original));
      }
    }
  }
  for (const auto& [name, widened] : by_copy) {
    if (!widened.originals.empty()) report(widened, findings);
  }
}

}  // namespace copy_widens_access
}  // namespace

constexpr Rule kCopyWidensAccess{.info = copy_widens_access::kInfo, .check_warehouse = copy_widens_access::check};

}  // namespace viewshed::analyzer
