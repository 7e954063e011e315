#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <set>

#include "analyzer/access/hadoop/hadoop.h"

// The users of a Hadoop cluster, and what all of HiveServer2's authorizers do alike.
namespace viewshed::analyzer::access::hadoop {
namespace {

using PrincipalKind = catalog::Principal::Kind;

constexpr std::string_view kAuthorizerSetting = "hive.security.authorization.enabled";

}  // namespace

constexpr Naming kNaming{.anyone = "public",
                         .means_everyone =
                             [](const catalog::Principal& principal) {
                               return principal.kind != PrincipalKind::kUser &&
                                      absl::EqualsIgnoreCase(principal.name, "public");
                             },
                         .key_of = [](std::string_view name) { return std::string(name); }};

void enrol(const catalog::EstateFacts& facts, Roster& roster) {
  roster.add_grantees_and_owners(facts);
  for (const catalog::Grant& grant : facts.access.creator_grants) roster.add(grant.principal);
  for (const catalog::FileListing& listing : facts.access.listings) {
    for (const catalog::FilePermissions& permissions : listing.permissions) {
      roster.add(PrincipalKind::kUser, permissions.owner);
      roster.add(PrincipalKind::kGroup, permissions.group);
      for (const auto& entry : permissions.entries) roster.add(entry.principal);
    }
  }
  roster.group_members = facts.access.group_members;
  roster.groups_are_known = facts.access.given.groups;
  roster.groups_of_services.emplace(service_users(facts)).emplace_back(supergroup_of(facts));
  roster.roles = facts.roles;
  roster.role_members = facts.role_members;
  roster.roles_may_lack_members = facts.access.given.hive_grants;
  roster.admin_role = "admin";
  roster.admins = list_setting_of(facts, "hive.users.in.admin.role");
  roster.stand_ins = {service_users(facts).front()};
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

bool authorizer_is(const catalog::EstateFacts& facts, std::string_view name) {
  return absl::StrContains(setting_of(facts, "hive.security.authorization.manager").value_or(""), name);
}

// HiveServer2 often has a site file of its own, so the setting does not settle it.
std::vector<std::string> HiveAuthorizer::assumptions() const {
  if (switch_of(facts(), kAuthorizerSetting) != false) return {};
  return {absl::StrCat("assumes that HiveServer2 enforces this, though ", kAuthorizerSetting, " is false")};
}

std::vector<std::string> HiveAuthorizer::gaps() {
  if (switch_of(facts(), kAuthorizerSetting) != false) return {};
  return {
      absl::StrCat("whether HiveServer2 enforces authorization: ", kAuthorizerSetting,
                   " is false in the sources, but viewshed assumes that grants and policies are enforced. Check the "
                   "setting, and add the hive-site.xml that HiveServer2 really uses (docs/sources.md#site-files)")};
}

Audience HiveAuthorizer::may_run(std::string_view code, std::string_view blocked_by_default, Explanation* why) const {
  constexpr std::string_view kSetting = "hive.server2.builtin.udf.blacklist";
  const std::string blocked = absl::AsciiStrToLower(setting_of(facts(), kSetting).value_or(blocked_by_default));
  const std::set<std::string_view> names = absl::StrSplit(blocked, absl::ByAnyChar(", "));
  if (code != "TRANSFORM" && !names.contains(code)) return everyone();
  if (why != nullptr) why->add(absl::StrCat("HiveServer2 refuses ", code, " under this model"));
  return {};
}

}  // namespace viewshed::analyzer::access::hadoop
