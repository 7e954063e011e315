#include "analyzer/migration/policies.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <set>

#include "analyzer/migration/survey.h"

namespace viewshed::analyzer::migration {
namespace {

using catalog::RangerPolicy;

bool level_covers(const RangerPolicy::Resource& resource, std::string_view kind, const std::string& name) {
  const auto level = std::ranges::find(resource.levels, kind, &RangerPolicy::Level::kind);
  if (level == resource.levels.end()) return false;
  return level->excludes != std::ranges::any_of(level->values, [&](const std::string& value) {
           return fnmatch(absl::AsciiStrToLower(value).c_str(), name.c_str(), 0) == 0;
         });
}

/// The names that the level lists, or one empty name if it may cover others. None if there is no such level.
std::vector<std::string> names_at(const RangerPolicy::Resource& resource, std::string_view kind) {
  const auto level = std::ranges::find(resource.levels, kind, &RangerPolicy::Level::kind);
  if (level == resource.levels.end()) return {};
  if (level->excludes) return {""};
  std::vector<std::string> names;
  for (const std::string& value : level->values) {
    if (value.find_first_of("*?[\\") != std::string::npos) return {""};
    names.push_back(absl::AsciiStrToLower(value));
  }
  return names;
}

bool is_for_some_columns(const RangerPolicy::Resource& resource) {
  const auto level = std::ranges::find(resource.levels, "column", &RangerPolicy::Level::kind);
  return level != resource.levels.end() &&
         (level->excludes || std::ranges::find(level->values, "*") == level->values.end());
}

void add_ranger_guards(const RangerPolicy& policy, const ObjectName& relation, std::vector<Guard>& guards) {
  const auto resource = std::ranges::find_if(policy.resources, [&](const RangerPolicy::Resource& each) {
    return level_covers(each, "database", relation.database) && level_covers(each, "table", relation.name);
  });
  if (resource == policy.resources.end()) return;
  const auto add = [&](Guard::Kind kind, std::span<const RangerPolicy::Item> items) {
    for (const RangerPolicy::Item& item : items) {
      const bool is_on_reading = std::ranges::any_of(
          item.accesses, [](const std::string& access) { return access == "select" || access == "all"; });
      if (policy.type == RangerPolicy::Type::kAccess ? !is_on_reading : item.effect.empty()) continue;
      for (const catalog::Principal& principal : item.principals) {
        guards.push_back({kind, principal.name, "Ranger policy " + policy.name, policy.place});
      }
    }
  };
  add(policy.type == RangerPolicy::Type::kMask        ? Guard::Kind::kMask
      : policy.type == RangerPolicy::Type::kRowFilter ? Guard::Kind::kRowFilter
      : is_for_some_columns(*resource)                ? Guard::Kind::kColumnGrant
                                                      : Guard::Kind::kGrant,
      policy.allow);
  add(Guard::Kind::kDeny, policy.deny);
}

}  // namespace

std::string Guard::str() const {
  constexpr std::array kWords = {"a grant to ", "a grant of some columns to ", "a denial to ", "a mask for ",
                                 "a row filter for "};
  return absl::StrCat(kWords.at(static_cast<std::size_t>(kind)), principal, " (", source, ")");
}

Guards::Guards(const catalog::Estate& estate) {
  for (const RangerPolicy& policy : estate.facts().access.ranger_policies) {
    for (const RangerPolicy::Resource& resource : policy.resources) {
      const std::vector<std::string> databases = names_at(resource, "database");
      // Two long lists would make many pairs.
      const std::vector<std::string> tables =
          databases.size() == 1 ? names_at(resource, "table") : std::vector<std::string>(1);
      for (const std::string& database : databases) {
        for (const std::string& table : tables) policies_[{database, table}].push_back(&policy);
      }
    }
  }
  for (const catalog::Grant& grant : estate.facts().grants) {
    if ((grant.privilege != "SELECT" && grant.privilege != "ALL") || grant.on.kind > catalog::Securable::Kind::kTable)
      continue;
    const Guard::Kind kind = grant.denied                  ? Guard::Kind::kDeny
                             : !grant.on.column.empty()    ? Guard::Kind::kColumnGrant
                             : !grant.on.partition.empty() ? Guard::Kind::kRowFilter
                                                           : Guard::Kind::kGrant;
    guards_[grant.on.object].push_back(
        {kind, grant.principal.name, absl::StrCat(grant.privilege, " on ", title_of(grant.on)), grant.place});
  }
  using On = catalog::LakePermission::On;
  for (const catalog::LakePermission& permission : estate.facts().access.lake_permissions) {
    const bool reads = std::ranges::any_of(permission.permissions,
                                           [](const std::string& each) { return each == "SELECT" || each == "ALL"; });
    if (!reads || (permission.on != On::kTable && permission.on != On::kFilteredTable)) continue;
    const Guard::Kind kind = permission.on == On::kFilteredTable ? Guard::Kind::kRowFilter
                             : permission.columns.empty() && permission.excluded_columns.empty()
                                 ? Guard::Kind::kGrant
                                 : Guard::Kind::kColumnGrant;
    guards_[permission.object].push_back({kind, permission.principal, "Lake Formation", permission.place});
  }
}

std::vector<Guard> Guards::on(const ObjectName& relation) const {
  std::vector<Guard> guards;
  for (const ObjectName& scope : {relation, ObjectName{relation.database, ""}, ObjectName()}) {
    if (const auto found = guards_.find(scope); found != guards_.end()) {
      guards.insert(guards.end(), found->second.begin(), found->second.end());
    }
  }
  std::set<const RangerPolicy*> policies;
  for (const ObjectName& scope : {relation, {relation.database, ""}, {"", relation.name}, ObjectName()}) {
    if (const auto found = policies_.find(scope); found != policies_.end()) {
      policies.insert(found->second.begin(), found->second.end());
    }
  }
  for (const RangerPolicy* policy : policies) add_ranger_guards(*policy, relation, guards);
  return guards;
}

}  // namespace viewshed::analyzer::migration
