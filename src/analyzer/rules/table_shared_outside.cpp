#include <absl/strings/str_cat.h>

#include <map>
#include <set>

#include "analyzer/exposure/exposure.h"
#include "analyzer/rule.h"
#include "base/wording.h"
#include "resolver/lineage.h"

namespace viewshed::analyzer {
namespace {
namespace table_shared_outside {

constexpr RuleInfo kInfo{
    .id = "table-shared-outside",
    .severity = Severity::kMedium,
    .summary = "A share gives tables to a recipient outside the workspace.",
    .why =
        "A Delta Sharing recipient needs no grant on the tables, so a review of the tables' grants does not show the "
        "recipient. Each share is one finding. It covers the tables in the share, the tables of the schemas in the "
        "share, and the tables that the shared views read.",
    .remedy =
        "If this is intended, ignore the finding in `viewshed.toml`. If not, revoke the grant on the share, or share a "
        "narrower view.",
    .given =
        "CREATE TABLE main.hr.pay (id INT, salary INT) USING delta LOCATION 's3://lake/hr/pay';\n"
        "CREATE SHARE payroll;\n"
        "GRANT SELECT ON SHARE payroll TO RECIPIENT auditor;",
    .bad = "ALTER SHARE payroll ADD TABLE main.hr.pay;",
    .good = "GRANT SELECT ON TABLE main.hr.pay TO `auditors`;",
};

struct Share {
  Place place;
  std::set<std::string> tables;
  std::set<std::string> recipients;
  std::vector<access::EntryPoint> held;
  std::vector<Draft::Exposed> data;
};

std::vector<Draft::Exposed> data_in(const access::Object& object, const catalog::Estate& estate) {
  return object.table != nullptr ? std::vector<Draft::Exposed>{{object.table, &estate}}
                                 : data_shown_by(*object.view, estate);
}

void report_shares(const access::AccessDomain& domain, access::AccessControl& control, Findings& findings) {
  std::map<std::string, Share> shares;
  const auto note = [&](const access::Object& object) {
    const std::vector<access::AccessRule> rules = control.catalog().rules_on(object);
    if (rules.empty()) return;
    const std::vector<ObjectName> tables =
        object.view != nullptr ? resolver::trace_relations(*object.view).reads : std::vector{object.name};
    for (const access::AccessRule& rule : rules) {
      Share& share = shares.try_emplace(rule.source, Share{rule.place}).first->second;
      share.recipients.insert(rule.principal);
      share.held.push_back({&control, control.principals().user(rule.principal).sure(), object.table, object.view});
      std::ranges::move(data_in(object, *domain.estate), std::back_inserter(share.data));
      for (const ObjectName& table : tables) share.tables.insert(table.str());
    }
  };
  for (const catalog::Table* table : domain.estate->tables()) note(access::Object::of(*table));
  for (const resolver::Summary* view : domain.views) note(access::Object::of(*view));
  for (const auto& [name, share] : shares) {
    if (share.tables.empty()) continue;
    std::vector<std::string> tables(share.tables.begin(), share.tables.end());
    const std::vector<std::string> recipients(share.recipients.begin(), share.recipients.end());
    Draft& draft = findings.add(kInfo, name, domain.estate->estate_name(),
                                absl::StrCat("share ", name, " gives ", list_of(tables, tables.size(), 2), " to ",
                                             list_of(recipients, recipients.size()), ", outside the workspace"));
    if (tables.size() == 1) draft.target = tables[0];
    if (tables.size() == 1) draft.target_estate = domain.estate->estate_name();
    draft.set_tables(std::move(tables));
    draft.marks.push_back({share.place});
    Gains gains;
    for (const std::string& recipient : recipients) gains.add(control, control.principals().user(recipient), {});
    gains.write_to(draft);
    draft.cause = "share " + name;
    draft.entry_points = share.held;
    draft.data = share.data;
    draft.help = "if this is not intended, revoke the grant on the share";
  }
}

void check(const WarehouseFacts& facts, Findings& findings) {
  for (const access::AccessDomain& domain : facts.exposure->access().domains()) {
    for (const auto& control : domain.controls) {
      if (control->info().layer == access::ModelInfo::Layer::kSharing) report_shares(domain, *control, findings);
    }
  }
}

}  // namespace table_shared_outside
}  // namespace

constexpr Rule kTableSharedOutside{.info = table_shared_outside::kInfo, .check_warehouse = table_shared_outside::check};

}  // namespace viewshed::analyzer
