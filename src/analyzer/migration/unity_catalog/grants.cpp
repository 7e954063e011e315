#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <set>

#include "analyzer/access/databricks/databricks.h"
#include "analyzer/migration/access_changes.h"
#include "analyzer/migration/unity_catalog/unity_catalog.h"
#include "base/wording.h"
#include "catalog/privileges.h"

namespace viewshed::analyzer::migration::unity_catalog {
namespace {

using On = catalog::Securable::Kind;

constexpr std::string_view kGrantedSchema =
    "CREATE SCHEMA hr LOCATION 's3://lake/hr';\n"
    "CREATE TABLE hr.pay (id INT) USING delta LOCATION 's3://lake/pay';";

constexpr RuleInfo kDenyGrant{
    .id = "uc-deny-grant",
    .severity = Severity::kHigh,
    .summary = "A DENY has no equivalent in Unity Catalog.",
    .why =
        "Suppose that a group has a grant on a schema and a DENY on one of its tables. Only the grant can be migrated, "
        "so the group gains access to that table. `viewshed plan` lists who gains access to what.",
    .remedy = "Grant the tables one by one, or move the denied table to a schema of its own.",
    .given = kGrantedSchema,
    .bad = "GRANT SELECT ON SCHEMA hr TO `staff`;\nDENY SELECT ON TABLE hr.pay TO `staff`;",
    .good = "GRANT SELECT ON TABLE hr.pay TO `payroll`;",
};

constexpr RuleInfo kUnmappedGrant{
    .id = "uc-unmapped-grant",
    .severity = Severity::kMedium,
    .summary = "A grant, such as ANY FILE, has no equivalent in Unity Catalog and is not migrated.",
    .why =
        "This covers ANY FILE, ANONYMOUS FUNCTION, and grants on the whole catalog, a column, a partition or a URI. "
        "Holders of ANY FILE can still read the files of synced tables until you remove the mounts and the clusters' "
        "own credentials.",
    .remedy = "Grant what is still needed on schemas, views, volumes or external locations.",
    .given = kGrantedSchema,
    .bad = "GRANT SELECT ON ANY FILE TO `engineers`;",
    .good = "GRANT SELECT ON SCHEMA hr TO `engineers`;",
};

struct Mapping {
  On on;
  std::string_view legacy;
  std::string_view unity;
  bool is_for_views = true;
};

constexpr auto kMappings = std::to_array<Mapping>({
    {On::kCatalog, "USAGE", "USE CATALOG"},
    {On::kDatabase, "USAGE", "USE SCHEMA"},
    {On::kDatabase, "SELECT", "SELECT"},
    {On::kDatabase, "MODIFY", "MODIFY"},
    {On::kDatabase, "INSERT", "MODIFY"},
    {On::kDatabase, "UPDATE", "MODIFY"},
    {On::kDatabase, "DELETE", "MODIFY"},
    {On::kDatabase, "CREATE", "CREATE TABLE"},
    {On::kDatabase, "CREATE_NAMED_FUNCTION", "CREATE FUNCTION"},
    {On::kDatabase, "READ_METADATA", "BROWSE"},
    {On::kTable, "SELECT", "SELECT"},
    {On::kTable, "MODIFY", "MODIFY", false},
    {On::kTable, "INSERT", "MODIFY", false},
    {On::kTable, "UPDATE", "MODIFY", false},
    {On::kTable, "DELETE", "MODIFY", false},
    {On::kTable, "READ_METADATA", "BROWSE"},
    {On::kFunction, "SELECT", "EXECUTE"},
});

bool is_on_view(const catalog::Grant& grant, const catalog::Estate& estate) {
  return grant.on.kind == On::kTable && estate.find_relation(grant.on.object).view != nullptr;
}

bool is_left_behind(const catalog::Grant& grant, const catalog::Estate& estate) {
  if (grant.privilege == "OWN" || grant.on.kind >= On::kNamedCatalog) return false;
  return privileges_for(grant, is_on_view(grant, estate)).empty() ||
         (grant.on.kind == On::kCatalog && grant.privilege == "ALL");
}

std::string grant_in_words(const catalog::Grant& grant) {
  return absl::StrCat(grant.denied ? "DENY " : "GRANT ", grant.privilege, " on ", title_of(grant.on), " to ",
                      grant.principal.name);
}

std::string object_of(const catalog::Securable& on) {
  if (on.kind == On::kCatalog) return std::string(kLegacyCatalog);
  if (on.object.database.empty()) return title_of(on);
  return on.object.name.empty() ? on.object.database : on.object.str();
}

void check_grants(const Inventory& inventory, Faults& faults) {
  for (const auto& estate : inventory.warehouse().estates()) {
    // A privilege such as Hive's LOCK may stand on every table, so it is one finding.
    std::map<std::string, std::vector<const catalog::Grant*>> on_tables;
    for (const catalog::Grant& grant : estate->facts().grants) {
      if (!is_left_behind(grant, *estate) || absl::StrContains(grant.on.object.database, '.')) continue;
      if (!grant.denied && grant.on.kind == On::kTable && grant.privilege != "SELECT") {
        if (inventory.selects(grant.on.object)) on_tables[grant.privilege].push_back(&grant);
        continue;
      }
      Fault& fault = faults.add(grant.denied ? kDenyGrant : kUnmappedGrant, grant.on.object, object_of(grant.on),
                                estate->estate_name(), grant_in_words(grant) + " has no equivalent in Unity Catalog");
      fault.identity = grant_in_words(grant);
      fault.marks.push_back({grant.place});
      fault.help =
          grant.denied ? absl::StrCat("check that no grant gives ", grant.principal.name,
                                      " the access that this DENY blocks; 'viewshed plan' lists who gains access")
          : grant.on.kind == On::kAnyFile
              ? "grant READ FILES on external locations instead, and remove mounts and the compute's own credentials"
              : "grant what is still needed on schemas or views";
    }
    for (const auto& [privilege, grants] : on_tables) {
      std::set<std::string> names;
      for (const catalog::Grant* grant : grants) names.insert(grant->on.object.str());
      const std::vector<std::string> sorted(names.begin(), names.end());
      Fault& fault = faults.add(
          kUnmappedGrant, {}, privilege, estate->estate_name(),
          absl::StrCat(privilege, " on ", list_of(sorted, sorted.size()), " has no equivalent in Unity Catalog"));
      fault.set_tables(sorted);
      fault.marks.push_back({grants.front()->place});
      fault.help =
          "check whether anybody still needs this privilege; in Unity Catalog, a table's owner or a holder of MANAGE "
          "may change the table";
    }
  }
}

/// Hive has no USAGE, and an export may leave it out. The plan then gives it to whoever has anything else.
bool grants_usage(const catalog::EstateFacts& facts) {
  return std::ranges::any_of(facts.grants, [](const catalog::Grant& grant) {
    return grant.privilege == "USAGE" || (grant.privilege == "ALL" && grant.on.kind <= On::kDatabase &&
                                          grant.principal.kind == catalog::Principal::Kind::kUnstated);
  });
}

/// The tables, views and functions that get grants, with their owners.
using Planned = std::vector<std::pair<catalog::Securable, catalog::Principal>>;

void add_to_planned(const catalog::Table* table, const ResolvedView* view, Planned& planned) {
  const access::Object object = table != nullptr ? access::Object::of(*table) : access::Object::of(view->summary);
  planned.push_back({{object.function != nullptr ? On::kFunction : On::kTable, object.name}, object.owner});
}

class GrantWriter {
 public:
  GrantWriter(const Schedule& schedule, const Planned& planned)
      : schedule_(schedule), catalog_(catalog_of(schedule.inventory)), everyone_(schedule.estate.facts()) {
    const catalog::EstateFacts& facts = schedule.estate.facts();
    has_usage_ = grants_usage(facts);
    for (const std::string& name : schedule.databases) {
      planned_.insert({On::kDatabase, {name, ""}});
      if (const auto database = facts.databases.find(name); database != facts.databases.end()) {
        own({On::kDatabase, {name, ""}}, database->second.owner);
      }
    }
    for (const auto& [on, owner] : planned) {
      planned_.insert(on);
      own(on, owner);
    }
    for (const catalog::Grant& grant : facts.grants) add(grant);
  }

  /// What the statements give, with each owner as a grant of `OWN`.
  [[nodiscard]] std::vector<catalog::Grant> grants() const {
    std::vector<catalog::Grant> all;
    for (const auto& [key, given] : granted_) {
      for (const std::string_view privilege : given.privileges) {
        all.push_back({key.first, given.principal,
                       privilege == "ALL PRIVILEGES" ? "ALL" : absl::StrReplaceAll(privilege, {{" ", "_"}})});
      }
    }
    for (const auto& [on, owner] : owners_) all.push_back({on, owner, "OWN"});
    return all;
  }

  [[nodiscard]] std::string statements() const {
    std::string sql;
    for (const std::string& line : left_behind_) absl::StrAppend(&sql, comment("Left behind: " + line), "\n");
    for (const auto& [key, given] : granted_) {
      if (given.widens_writes()) {
        absl::StrAppend(&sql,
                        comment(absl::StrCat("Wider than before: MODIFY allows INSERT, UPDATE and DELETE, and ",
                                             given.principal.name, " had only ", absl::StrJoin(given.writes, " and "))),
                        "\n");
      }
      absl::StrAppend(&sql, "GRANT ", absl::StrJoin(given.privileges, ", "), " ON ", spell_securable(key.first), " TO ",
                      key.second, ";\n");
    }
    // Owners come last, and schemas after their objects, since whoever runs this may lose the right to go on.
    for (const auto& [securable, owner] : std::views::reverse(owners_)) {
      absl::StrAppend(&sql, "ALTER ", spell_securable(securable), " OWNER TO ", spell_principal(owner), ";\n");
    }
    return sql;
  }

 private:
  struct Given {
    catalog::Principal principal;
    std::set<std::string, std::less<>> privileges;
    /// The old privileges that MODIFY stands for.
    std::set<std::string_view> writes;

    [[nodiscard]] bool widens_writes() const {
      return !writes.empty() && writes.size() < 3 && !writes.contains("MODIFY") && !writes.contains("ALL") &&
             !privileges.contains("ALL PRIVILEGES");
    }
  };

  [[nodiscard]] std::string spell_principal(const catalog::Principal& principal) const {
    return quote_name(everyone_.is(principal) ? "account users" : principal.name, kSparkSyntax);
  }

  [[nodiscard]] std::string spell_securable(const catalog::Securable& on) const {
    if (on.kind == On::kCatalog) return "CATALOG " + spell(catalog_);
    const bool is_view = schedule_.estate.find_relation(on.object).view != nullptr;
    return absl::StrCat(on.kind == On::kDatabase   ? "SCHEMA "
                        : on.kind == On::kFunction ? "FUNCTION "
                        : is_view                  ? "VIEW "
                                                   : "TABLE ",
                        spell(catalog_, on.object));
  }

  void give(const catalog::Securable& on, const catalog::Principal& principal, std::string_view privilege) {
    granted_.try_emplace({on, spell_principal(principal)}, principal).first->second.privileges.emplace(privilege);
    if (privilege == "USE SCHEMA") give({}, principal, "USE CATALOG");
  }

  void own(const catalog::Securable& on, const catalog::Principal& owner) {
    if (owner.name.empty() || everyone_.is(owner)) return;
    owners_[on] = owner;
    if (on.kind == On::kDatabase) give({}, owner, "USE CATALOG");
    if (!has_usage_ && on.kind > On::kDatabase) give({On::kDatabase, {on.object.database, ""}}, owner, "USE SCHEMA");
  }

  [[nodiscard]] bool is_owner(const catalog::Securable& on, const catalog::Principal& principal) const {
    const auto owner = owners_.find(on);
    return owner != owners_.end() && owner->second.name == principal.name;
  }

  void add(const catalog::Grant& grant) {
    const catalog::Securable whole{grant.on.kind, grant.on.object};
    if (whole.kind >= On::kNamedCatalog || (!whole.object.database.empty() && !planned_.contains(whole))) return;
    if (grant.privilege == "OWN" && !grant.denied && grant.on.kind <= On::kFunction) return own(whole, grant.principal);
    if (is_left_behind(grant, schedule_.estate)) {
      left_behind_.insert(grant_in_words(grant));
    } else if (grant.grant_option && !is_owner(whole, grant.principal)) {
      left_behind_.insert("the grant option of " + grant_in_words(grant));
    }
    for (const std::string_view privilege : privileges_for(grant, is_on_view(grant, schedule_.estate))) {
      give(whole, grant.principal, privilege);
      if (privilege == "MODIFY") granted_.at({whole, spell_principal(grant.principal)}).writes.insert(grant.privilege);
      // USAGE on the legacy catalog stands for USAGE on each schema.
      if (whole.kind == On::kCatalog) {
        for (const std::string& name : schedule_.databases)
          give({On::kDatabase, {name, ""}}, grant.principal, "USE SCHEMA");
      } else if (!has_usage_) {
        give({On::kDatabase, {whole.object.database, ""}}, grant.principal, "USE SCHEMA");
      }
    }
  }

  const Schedule& schedule_;
  std::string_view catalog_;
  Everyone everyone_;
  bool has_usage_ = false;
  std::set<catalog::Securable> planned_;
  std::map<std::pair<catalog::Securable, std::string>, Given> granted_;
  std::map<catalog::Securable, catalog::Principal> owners_;
  std::set<std::string> left_behind_;
};

constexpr std::array kGrantRules = {kDenyGrant, kUnmappedGrant};

}  // namespace

std::vector<std::string> privileges_for(const catalog::Grant& grant, bool is_on_view) {
  if (grant.denied || !grant.on.column.empty() || !grant.on.partition.empty()) return {};
  if (grant.privilege == "ALL" && grant.on.kind == On::kTable && !is_on_view) return {"ALL PRIVILEGES"};
  if (catalog::is_unity_privilege(grant.privilege) && grant.on.kind != On::kAnyFile && grant.on.kind != On::kUri &&
      grant.on.kind != On::kCatalog && grant.principal.kind == catalog::Principal::Kind::kUnstated)
    return {absl::StrReplaceAll(grant.privilege, {{"_", " "}})};
  std::vector<std::string> privileges;
  for (const Mapping& mapping : kMappings) {
    if (mapping.on == grant.on.kind && (grant.privilege == mapping.legacy || grant.privilege == "ALL") &&
        (mapping.is_for_views || !is_on_view)) {
      privileges.emplace_back(mapping.unity);
    }
  }
  return privileges;
}

std::string grant_statements(const Schedule& schedule) {
  Planned planned;
  for (const Step& step : schedule.steps) add_to_planned(step.table, step.view, planned);
  return GrantWriter(schedule, planned).statements();
}

void compare_access(const Schedule& schedule, Plan& plan) {
  // What is blocked today is taken to follow, with the grants that the plan would then write.
  Planned planned;
  for (const catalog::Table* table : schedule.estate.tables()) add_to_planned(table, nullptr, planned);
  for (const ResolvedView& view : schedule.inventory.views()) {
    if (&estate_of(view) == &schedule.estate) add_to_planned(nullptr, &view, planned);
  }
  add_access_changes(
      schedule, {{.grants = GrantWriter(schedule, planned).grants()}, access::databricks::assemble_unity_catalog, true},
      plan);
}

constexpr Checks kGrantChecks{.rules = kGrantRules, .check_warehouse = check_grants};

}  // namespace viewshed::analyzer::migration::unity_catalog
