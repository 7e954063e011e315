#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <array>
#include <map>
#include <set>

#include "analyzer/migration/unity_catalog/unity_catalog.h"
#include "base/wording.h"
#include "parser/parser.h"

namespace viewshed::analyzer::migration {
namespace unity_catalog {

std::string_view catalog_of(const Survey& survey) {
  return survey.migration().catalog.empty() ? std::string_view("main") : survey.migration().catalog;
}

std::string spell(std::string_view name) {
  return parser::is_plain_name(name) ? std::string(name) : quote_name(name, kSparkSyntax);
}

std::string spell(std::string_view catalog, const ObjectName& object) {
  return absl::StrCat(spell(catalog), ".", spell(object.database), object.name.empty() ? "" : "." + spell(object.name));
}

std::string comment(std::string_view text) {
  // Spark carries a comment past a line that ends in a backslash, and some clients split on any semicolon.
  return absl::StrCat("-- ", absl::StrReplaceAll(text, {{"\n", " "}, {"\r", " "}, {"\\", "/"}, {";", ","}}));
}

namespace {

void add_prerequisites(const Schedule& schedule, Plan& plan) {
  plan.prerequisites.push_back(
      absl::StrCat("create the catalog ", catalog_of(schedule.survey), ", with managed storage"));
  std::map<std::string, std::size_t> stores;
  for (const Step& step : schedule.steps) {
    const std::string uri = step.table != nullptr ? synced_uri({*step.table, schedule.estate}) : "";
    if (!uri.empty()) ++stores[uri.substr(0, uri.find('/', uri.find("://") + 3))];
  }
  for (const auto& [store, tables] : stores) {
    plan.prerequisites.push_back(
        absl::StrCat("create external locations in ", store, ", for ", count_of(tables, "synced table")));
  }
  if (!schedule.estate.facts().grants.empty()) {
    plan.prerequisites.emplace_back("make every principal of the grants an account user or group");
  }
  if (!schedule.estate.facts().access.ranger_policies.empty()) {
    plan.prerequisites.emplace_back("write Ranger's policies as grants, masks and row filters: the plan does not");
  }
}

void write_waves(const Schedule& schedule, Plan& plan) {
  add_prerequisites(schedule, plan);
  compare_access(schedule, plan);
  const std::size_t last = (schedule.steps.empty() ? 0 : schedule.steps.back().wave) + 1;
  const auto start_wave = [&](std::size_t wave, std::string_view what) -> std::string& {
    // Names sort in the order of the waves.
    const std::string number = std::to_string(wave);
    const std::string zeros(std::max<std::size_t>(2, std::to_string(last).size()) - number.size(), '0');
    return plan.files.emplace_back(absl::StrCat("wave-", zeros, number, "-", what, ".sql")).text;
  };
  std::string* sql = &start_wave(0, "schemas");
  for (const std::string& name : schedule.databases) {
    absl::StrAppend(sql, "CREATE SCHEMA IF NOT EXISTS ", spell(catalog_of(schedule.survey), {name, ""}), ";\n");
  }
  std::size_t wave = 0;
  for (const Step& step : schedule.steps) {
    if (std::exchange(wave, step.wave) != step.wave)
      sql = &start_wave(wave, step.table != nullptr ? "tables" : "views");
    absl::StrAppend(sql, step.table == nullptr && !sql->empty() ? "\n" : "", step.text, "\n");
  }
  if (std::string grants = grant_statements(schedule); !grants.empty()) start_wave(last, "grants") = std::move(grants);
}

std::vector<Move> create_schemas(std::span<const std::string> names, const catalog::Estate& /*estate*/,
                                 const Survey& /*survey*/) {
  return std::vector(names.size(), Move{"create", "a schema is created anew, with no location of its own"});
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
