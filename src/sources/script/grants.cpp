#include "sources/script/grants.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <tuple>
#include <utility>

#include "sources/script/default_locations.h"
#include "sources/script/words.h"

namespace viewshed::sources::script {
namespace {

using catalog::Principal;
using catalog::Securable;

/// Tells the grants that come with CREATE from those that a script states.
constexpr std::string_view kCreation = "CREATE statement";

bool may_be_same(Principal::Kind a, Principal::Kind b) {
  return a == b || a == Principal::Kind::kUnstated || b == Principal::Kind::kUnstated;
}

std::vector<std::string> privileges_in_all(Dialect dialect) {
  if (dialect != Dialect::kSpark) return {"SELECT", "INSERT", "UPDATE", "DELETE"};
  return {"SELECT", "MODIFY", "CREATE", "USAGE", "READ_METADATA", "CREATE_NAMED_FUNCTION", "MODIFY_CLASSPATH"};
}

/// Those of Hive, Impala, Trino, Databricks' table ACLs and Unity Catalog.
bool is_known_privilege(std::string_view name) {
  if (absl::ConsumePrefix(&name, "CREATE_")) {
    return is_one_of(name, {"CATALOG",
                            "CLEAN_ROOM",
                            "CONNECTION",
                            "EXTERNAL_LOCATION",
                            "EXTERNAL_TABLE",
                            "EXTERNAL_VOLUME",
                            "FOREIGN_CATALOG",
                            "FOREIGN_SECURABLE",
                            "FUNCTION",
                            "MANAGED_STORAGE",
                            "MATERIALIZED_VIEW",
                            "MODEL",
                            "MODEL_VERSION",
                            "NAMED_FUNCTION",
                            "PROVIDER",
                            "RECIPIENT",
                            "SCHEMA",
                            "SERVICE_CREDENTIAL",
                            "SHARE",
                            "STORAGE_CREDENTIAL",
                            "TABLE",
                            "VIEW",
                            "VOLUME"});
  }
  if (absl::ConsumePrefix(&name, "USE_")) {
    return is_one_of(name, {"CATALOG", "CONNECTION", "MARKETPLACE_ASSETS", "PROVIDER", "RECIPIENT", "SCHEMA", "SHARE"});
  }
  return is_one_of(name, {"ACCESS",
                          "ALL",
                          "ALTER",
                          "APPLY_TAG",
                          "BROWSE",
                          "CREATE",
                          "DELETE",
                          "DROP",
                          "EXECUTE",
                          "EXTERNAL_USE_LOCATION",
                          "EXTERNAL_USE_SCHEMA",
                          "INDEX",
                          "INSERT",
                          "LOCK",
                          "MANAGE",
                          "MANAGE_ALLOWLIST",
                          "MODIFY",
                          "MODIFY_CLASSPATH",
                          "OWN",
                          "READ_FILES",
                          "READ_METADATA",
                          "READ_VOLUME",
                          "REFRESH",
                          "RWSTORAGE",
                          "SELECT",
                          "SET_SHARE_PERMISSION",
                          "SHOW_DATABASE",
                          "UPDATE",
                          "USAGE",
                          "WRITE_FILES",
                          "WRITE_VOLUME"});
}

void check_privileges(const ast::Grant& grant, const Step& step) {
  for (const ast::Grant::Privilege& privilege : grant.privileges) {
    if (is_known_privilege(privilege.name) || !find_placeholder_forms(privilege.name, step.dialect()).empty()) continue;
    step.error(ProblemCode::kUnsupported,
               absl::StrCat("the privilege ", privilege.name,
                            " is not known, so what it allows is not checked; correct it, or accept this gap"),
               step.text.span);
  }
}

std::optional<Securable> named_securable(Securable::Kind kind, const ast::Grant& grant, const Step& step) {
  const std::vector<std::string> parts = step.parts(grant.object);
  if (names_path(parts)) return std::nullopt;
  if (kind == Securable::Kind::kDatabase) return Securable{kind, {step.database_name(parts), ""}};
  Securable securable{kind, step.object_name(parts)};
  if (grant.partition == nullptr) return securable;
  for (const ast::PartitionSpec::Key& key : grant.partition->keys) {
    absl::StrAppend(&securable.partition, securable.partition.empty() ? "" : "/",
                    partition_segment(absl::AsciiStrToLower(key.column.text), key.value.value_or("")));
  }
  return securable;
}

std::optional<Securable> securable_of(const ast::Grant& grant, const Step& step) {
  using enum Securable::Kind;
  switch (grant.on) {
    case ast::Grant::On::kEverything: return Securable{kCatalog};
    case ast::Grant::On::kCatalog: {
      const bool is_metastore = grant.object.parts.empty() ? step.context->catalog.empty()
                                                           : step.context->is_metastore(grant.object.parts[0].text);
      step.check_variables(grant.object.span);
      return is_metastore ? std::optional(Securable{kCatalog}) : std::nullopt;
    }
    case ast::Grant::On::kDatabase: return named_securable(kDatabase, grant, step);
    case ast::Grant::On::kTable: return named_securable(kTable, grant, step);
    case ast::Grant::On::kFunction: return named_securable(kFunction, grant, step);
    case ast::Grant::On::kAnyFile: return Securable{kAnyFile};
    case ast::Grant::On::kAnonymousFunction: return Securable{kAnonymousFunction};
    case ast::Grant::On::kUri:
      step.check_variables(grant.uri.span);
      return Securable{.kind = kUri, .uri = std::string(grant.uri.value)};
    case ast::Grant::On::kOther: break;
  }
  return std::nullopt;
}

}  // namespace

bool Grants::GrantOrder::operator()(const catalog::Grant& a, const catalog::Grant& b) const {
  const auto key = [](const catalog::Grant& g) {
    return std::tie(g.on, g.principal.name, g.principal.kind, g.privilege, g.denied, g.grantor);
  };
  return key(a) < key(b);
}

Grants::Grants(catalog::EstateFacts& estate) : estate_(estate) {
  for (catalog::Grant& grant : std::exchange(estate.grants, {})) add(std::move(grant));
  for (catalog::Grant& grant : std::exchange(estate.access.creator_grants, {})) add(std::move(grant));
  for (const catalog::RoleMembership& membership : std::exchange(estate.role_members, {})) {
    members_[{membership.role, membership.member}].admin_option |= membership.admin_option;
  }
}

bool Grants::role_was_dropped(const std::string& role, std::size_t since) const {
  const auto dropped = dropped_roles_.find(role);
  return dropped != dropped_roles_.end() && dropped->second > since;
}

bool Grants::was_dropped(const Principal& principal, std::size_t since) const {
  return principal.kind == Principal::Kind::kRole && role_was_dropped(principal.name, since);
}

void Grants::add(catalog::Grant grant) {
  auto known = grants_.lower_bound(grant);
  if (known != grants_.end() && !GrantOrder()(grant, known->first)) {
    grant.grant_option |= known->first.grant_option && !was_dropped(grant.principal, known->second);
    known = grants_.erase(known);
  }
  grants_.emplace_hint(known, std::move(grant), time_);
}

void Grants::revoke(const catalog::Grant& revoked, Dialect dialect) {
  std::vector<catalog::Grant> remains;
  auto entry = grants_.lower_bound({revoked.on, {.name = revoked.principal.name}});
  while (entry != grants_.end() && entry->first.on == revoked.on &&
         entry->first.principal.name == revoked.principal.name) {
    const catalog::Grant& held = entry->first;
    // Ownership is not among ALL PRIVILEGES.
    const bool whole = held.privilege == revoked.privilege || (revoked.privilege == "ALL" && held.privilege != "OWN");
    if (!may_be_same(held.principal.kind, revoked.principal.kind) || (!whole && held.privilege != "ALL")) {
      ++entry;
      continue;
    }
    for (const std::string& privilege : whole ? std::vector{held.privilege} : privileges_in_all(dialect)) {
      const bool is_hit = whole || privilege == revoked.privilege;
      if ((is_hit && !revoked.grant_option) || was_dropped(held.principal, entry->second)) continue;
      catalog::Grant& rest = remains.emplace_back(held);
      rest.privilege = privilege;
      rest.grant_option &= !is_hit;
    }
    entry = grants_.erase(entry);
  }
  for (catalog::Grant& grant : remains) add(std::move(grant));
}

bool Grants::apply(const ast::Grant& statement, const Step& step) {
  if (step.may_not_run && statement.verb != ast::Grant::Verb::kGrant) return false;
  check_privileges(statement, step);
  const std::optional<Securable> on = securable_of(statement, step);
  if (!on) return false;
  catalog::Grant grant{.on = *on,
                       .denied = statement.verb == ast::Grant::Verb::kDeny,
                       .grant_option = statement.grant_option,
                       .grantor = step.context->user,
                       .place = step.text};
  const auto apply_to = [&](std::string_view column) {
    grant.on.column = absl::AsciiStrToLower(column);
    statement.verb == ast::Grant::Verb::kRevoke ? revoke(grant, step.dialect()) : add(grant);
  };
  for (const ast::Principal& principal : statement.principals) {
    grant.principal = step.principal(principal);
    for (const ast::Grant::Privilege& privilege : statement.privileges) {
      grant.privilege = privilege.name;
      if (privilege.columns.empty()) apply_to("");
      for (const ast::Name& column : privilege.columns) apply_to(column.text);
    }
  }
  return true;
}

void Grants::apply(const ast::GrantRole& statement, const Step& step) {
  using enum Principal::Kind;
  if (step.may_not_run && statement.revoke) return;
  for (const ast::Principal& written : statement.principals) {
    const Principal member = step.principal(written);
    for (const ast::Name& name : statement.roles) {
      step.check_variables(name.span);
      const std::string role = absl::AsciiStrToLower(name.text);
      if (!statement.revoke) {
        estate_.roles.insert(role);
        Membership& known = members_[{role, member}];
        const bool stands = !role_was_dropped(role, known.time) && !was_dropped(member, known.time);
        known = {statement.admin_option || (stands && known.admin_option), time_};
        continue;
      }
      for (const Principal::Kind kind : {kUnstated, kUser, kGroup, kRole}) {
        const auto known = members_.find({role, {kind, member.name}});
        if (known == members_.end() || !may_be_same(kind, member.kind)) continue;
        known->second.admin_option = false;
        if (!statement.admin_option) members_.erase(known);
      }
    }
  }
}

void Grants::give_to_creator(const ObjectName& relation, const Principal& creator, const Place& place) {
  if (creator.name.empty()) return;
  add({.on = {Securable::Kind::kTable, relation},
       .principal = creator,
       .privilege = "ALL",
       .grant_option = true,
       .grantor = std::string(kCreation),
       .place = place});
}

bool Grants::has_any_on(const ObjectName& relation) const {
  for (auto entry = grants_.lower_bound({{Securable::Kind::kTable, relation}});
       entry != grants_.end() && entry->first.on.object == relation; ++entry) {
    if (entry->first.grantor != kCreation) return true;
  }
  return false;
}

void Grants::drop_role(const std::string& role) {
  estate_.roles.erase(role);
  dropped_roles_[role] = ++time_;
}

void Grants::move(Securable::Kind kind, const ObjectName& from, const std::optional<ObjectName>& to) {
  std::vector<decltype(grants_)::node_type> taken;
  auto entry = grants_.lower_bound({{kind, from}});
  while (entry != grants_.end() && entry->first.on.kind == kind && entry->first.on.object == from) {
    taken.push_back(grants_.extract(entry++));
  }
  if (!to) return;
  for (auto& node : taken) {
    node.key().on.object = *to;
    grants_.insert(std::move(node));
  }
}

void Grants::finish() {
  estate_.grants.reserve(grants_.size());
  while (!grants_.empty()) {
    auto node = grants_.extract(grants_.begin());
    if (was_dropped(node.key().principal, node.mapped())) continue;
    (node.key().grantor == kCreation ? estate_.access.creator_grants : estate_.grants).push_back(std::move(node.key()));
  }
  for (const auto& [key, membership] : members_) {
    if (role_was_dropped(key.first, membership.time) || was_dropped(key.second, membership.time)) continue;
    estate_.role_members.push_back({key.first, key.second, membership.admin_option});
  }
}

}  // namespace viewshed::sources::script
