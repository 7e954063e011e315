#include <absl/strings/str_cat.h>

#include <array>
#include <map>
#include <set>

#include "analyzer/migration/unity_catalog/unity_catalog.h"
#include "base/wording.h"
#include "parser/parser.h"

namespace viewshed::analyzer::migration {
namespace unity_catalog {

std::string_view catalog_of(const Inventory& inventory) {
  return inventory.migration().catalog.empty() ? std::string_view("main") : inventory.migration().catalog;
}

std::string spell(std::string_view name) {
  return parser::is_plain_name(name) ? std::string(name) : quote_name(name, kSparkSyntax);
}

std::string spell(std::string_view catalog, const ObjectName& object) {
  return absl::StrCat(spell(catalog), ".", spell(object.database), object.name.empty() ? "" : "." + spell(object.name));
}

namespace {

void add_prerequisites(const Schedule& schedule, Plan& plan) {
  plan.prerequisites.push_back(
      absl::StrCat("create the catalog ", catalog_of(schedule.inventory), ", with managed storage"));
  std::map<std::string, std::size_t> stores;
  for (const Step& step : schedule.steps) {
    const std::string uri = step.table != nullptr ? synced_uri({*step.table, schedule.estate}) : "";
    if (!uri.empty()) ++stores[uri.substr(0, uri.find('/', uri.find("://") + 3))];
  }
  for (const auto& [store, tables] : stores) {
    plan.prerequisites.push_back(
        absl::StrCat("create external locations in ", store, ", for ", count_of(tables, "external table")));
  }
  if (!schedule.estate.facts().grants.empty()) {
    plan.prerequisites.emplace_back(
        "make sure that every principal in the grants exists as an account-level user or group");
  }
  for (const std::string_view policies : policies_left_behind(schedule.estate.facts())) {
    plan.prerequisites.push_back(
        absl::StrCat("write ", policies, " as grants, masks and row filters by hand: the plan does not convert them"));
  }
}

void write_waves(const Schedule& schedule, Plan& plan) {
  add_prerequisites(schedule, plan);
  compare_access(schedule, plan);
  std::string& schemas = start_wave(0, "schemas", schedule, plan);
  for (const std::string& name : schedule.databases) {
    absl::StrAppend(&schemas, "CREATE SCHEMA IF NOT EXISTS ", spell(catalog_of(schedule.inventory), {name, ""}), ";\n");
  }
  write_steps(schedule, plan);
  const std::size_t last = (schedule.steps.empty() ? 0 : schedule.steps.back().wave) + 1;
  if (std::string grants = grant_statements(schedule); !grants.empty())
    start_wave(last, "grants", schedule, plan) = std::move(grants);
  const auto in = [](std::string_view catalog) -> Namer {
    return
        [catalog](const ObjectName& name, bool) { return std::vector{std::string(catalog), name.database, name.name}; };
  };
  write_verification(schedule, Dialect::kSpark, in(kLegacyCatalog), in(catalog_of(schedule.inventory)), plan);
}

std::vector<Move> create_schemas(std::span<const std::string> names, const catalog::Estate& /*estate*/,
                                 const Inventory& /*inventory*/) {
  return std::vector(names.size(), Move{"create", "the schema is recreated without a location of its own"});
}

constexpr std::array kUnityChecks = {&kViewChecks, &kTableChecks, &kGrantChecks};

}  // namespace
}  // namespace unity_catalog

constexpr Destination kUnityCatalog{.checks = unity_catalog::kUnityChecks,
                                    .move_databases = unity_catalog::create_schemas,
                                    .move_table = unity_catalog::move_table,
                                    .move_view = unity_catalog::move_view,
                                    .write = unity_catalog::write_waves,
                                    .waiting_rule = unity_catalog::kViewBlockedId};

}  // namespace viewshed::analyzer::migration
