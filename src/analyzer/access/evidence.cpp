#include "analyzer/access/evidence.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include <algorithm>

namespace viewshed::analyzer::access {
namespace {

bool only_databricks_has(const catalog::Grant& grant) {
  return grant.denied || grant.on.kind == catalog::Securable::Kind::kAnyFile || grant.privilege == "USAGE" ||
         grant.privilege == "OWN" || grant.privilege == "READ_METADATA" || grant.privilege == "MODIFY";
}

/// Every metastore starts with these two roles, and with a grant of everything to `admin`.
bool is_own_role(const std::string& role) { return role != "admin" && role != "public"; }
bool was_made_by_someone(const catalog::Grant& grant) {
  return grant.on.kind != catalog::Securable::Kind::kCatalog ||
         grant.principal != catalog::Principal{catalog::Principal::Kind::kRole, "admin"};
}

/// Hive's GRANT says whether it names a user or a role; that of Databricks cannot.
bool states_kind(const catalog::Grant& grant) {
  return grant.principal.kind != catalog::Principal::Kind::kUnstated && was_made_by_someone(grant);
}

bool authorizer_is(const catalog::EstateFacts& facts, std::string_view name) {
  return absl::StrContains(setting_of(facts, "hive.security.authorization.manager").value_or(""), name);
}

}  // namespace

std::optional<std::string_view> setting_of(const catalog::EstateFacts& facts, std::string_view key) {
  for (const catalog::Properties* settings : {&facts.settings, &facts.script_settings}) {
    if (const catalog::Property* found = catalog::find_property(*settings, key)) {
      return absl::StripAsciiWhitespace(found->value);
    }
  }
  return std::nullopt;
}

std::optional<bool> switch_of(const catalog::EstateFacts& facts, std::string_view key) {
  const std::string_view value = setting_of(facts, key).value_or("");
  if (absl::EqualsIgnoreCase(value, "true")) return true;
  return absl::EqualsIgnoreCase(value, "false") ? std::optional(false) : std::nullopt;
}

std::vector<std::string> list_setting_of(const catalog::EstateFacts& facts, std::string_view key) {
  std::vector<std::string> items =
      absl::StrSplit(setting_of(facts, key).value_or(""), absl::ByAnyChar(",'\""), absl::SkipWhitespace());
  for (std::string& item : items) absl::StripAsciiWhitespace(&item);
  return items;
}

std::vector<std::string> service_users(const catalog::EstateFacts& facts) {
  const auto short_name = [&facts](std::string_view key, std::string_view usual) {
    const std::string_view principal = setting_of(facts, key).value_or(usual);
    return std::string(principal.substr(0, principal.find_first_of("/@")));
  };
  std::vector<std::string> users = list_setting_of(facts, "viewshed.service.users");
  // A NameNode's Kerberos name is often `nn`, which a rule maps to the superuser.
  users.insert(users.begin(), {short_name("hive.server2.authentication.kerberos.principal", "hive"),
                               short_name("viewshed.hdfs.superuser", "hdfs")});
  return users;
}

std::string_view supergroup_of(const catalog::EstateFacts& facts) {
  return setting_of(facts, "dfs.permissions.superusergroup")
      .value_or(setting_of(facts, "dfs.permissions.supergroup").value_or("supergroup"));
}

bool guards_files(const catalog::RangerPolicy& policy) {
  return std::ranges::any_of(policy.resources, [](const catalog::RangerPolicy::Resource& resource) {
    return std::ranges::count(resource.levels, "path", &catalog::RangerPolicy::Level::kind) > 0;
  });
}

bool has_hive_authorizer(const catalog::EstateFacts& facts) {
  return authorizer_is(facts, "Ranger") || authorizer_is(facts, "SQLStd") ||
         !std::ranges::all_of(facts.access.ranger_policies, guards_files) ||
         std::ranges::any_of(facts.grants, states_kind);
}

std::vector<Model> evident_models(const catalog::EstateFacts& facts) {
  const catalog::AccessFacts& access = facts.access;
  const bool has_grants = std::ranges::any_of(facts.grants, was_made_by_someone);
  const bool has_hive_grants =
      std::ranges::any_of(facts.grants, states_kind) || std::ranges::any_of(facts.roles, is_own_role);
  const bool databricks = std::ranges::any_of(facts.grants, only_databricks_has) ||
                          (has_grants && (facts.is_databricks || !has_hive_grants));
  // A metastore keeps its old grants after Ranger has taken over.
  const bool names_ranger = authorizer_is(facts, "Ranger");
  const bool sql_standard = !databricks && !names_ranger &&
                            (has_grants || (authorizer_is(facts, "SQLStd") && !access.creator_grants.empty()));
  // Ranger's HDFS policies alone are a route within SQL-standard authorization.
  const bool ranger = names_ranger || !std::ranges::all_of(access.ranger_policies, guards_files) ||
                      (!access.ranger_policies.empty() && !sql_standard);
  std::vector<Model> models;
  if (databricks) models.push_back(Model::kDatabricks);
  if (sql_standard) models.push_back(Model::kSqlStandard);
  // Beside another Hadoop model, file permissions are a route within that one.
  if (!access.listings.empty() && !sql_standard && !ranger) models.push_back(Model::kStorage);
  if (ranger) models.push_back(Model::kRanger);
  if (access.given.lake_permissions) models.push_back(Model::kLakeFormation);
  return models;
}

}  // namespace viewshed::analyzer::access
