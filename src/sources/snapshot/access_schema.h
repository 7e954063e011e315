#pragma once

#include "sources/snapshot/schema.h"

/// As `schema.h`, for `catalog::AccessFacts`.
namespace viewshed::sources::snapshot {

inline constexpr std::array<std::string_view, 3> kComputeKinds = {"cluster", "warehouse", "warehouse-settings"};
inline constexpr std::array<std::string_view, 3> kTableAcls = {"unstated", "enforced", "ignored"};
inline constexpr std::array<std::string_view, 3> kPolicyTypes = {"access", "mask", "row-filter"};
inline constexpr std::array<std::string_view, 3> kFileKinds = {"unstated", "file", "directory"};
inline constexpr std::array<std::string_view, 6> kLakeResources = {"catalog",        "database", "table",
                                                                   "filtered-table", "location", "tagged"};

constexpr std::string_view name_of(catalog::Compute::Kind kind) { return name_in(kComputeKinds, kind); }
constexpr std::string_view name_of(catalog::Compute::TableAcls acls) { return name_in(kTableAcls, acls); }
constexpr std::string_view name_of(catalog::RangerPolicy::Type type) { return name_in(kPolicyTypes, type); }
constexpr std::string_view name_of(catalog::ListedFile::Kind kind) { return name_in(kFileKinds, kind); }
constexpr std::string_view name_of(catalog::LakePermission::On on) { return name_in(kLakeResources, on); }

void describe(auto& io, Is<catalog::AccessFacts::Given> auto& fact) {
  auto& [groups, clusters, lake_permissions, lake_locations, hive_grants] = fact;
  io("groups", groups);
  io("clusters", clusters);
  io("lake_permissions", lake_permissions);
  io("lake_locations", lake_locations);
  io("hive_grants", hive_grants);
}

void describe(auto& io, Is<catalog::GroupMember> auto& fact) {
  auto& [group, member] = fact;
  io("group", group);
  io("member", member);
}

void describe(auto& io, Is<catalog::Compute> auto& fact) {
  auto& [kind, name, table_acls, single_user, instance_profile, settings, place] = fact;
  io("kind", kind);
  io("name", name);
  io("table_acls", table_acls);
  io("single_user", single_user);
  io("instance_profile", instance_profile);
  io("settings", settings);
  io("at", place);
}

void describe(auto& io, Is<catalog::InstanceProfile> auto& fact) {
  auto& [arn, role_arn] = fact;
  io("arn", arn);
  io("role_arn", role_arn);
}

void describe(auto& io, Is<catalog::StorageAccess> auto& fact) {
  auto& [identity, uri] = fact;
  io("identity", identity);
  io("uri", uri);
}

void describe(auto& io, Is<catalog::RangerPolicy::Level> auto& fact) {
  auto& [kind, values, excludes, recursive] = fact;
  io("kind", kind);
  io("values", values);
  io("excludes", excludes);
  io("recursive", recursive);
}

void describe(auto& io, Is<catalog::RangerPolicy::Resource> auto& fact) {
  auto& [levels] = fact;
  io("levels", levels);
}

void describe(auto& io, Is<catalog::RangerPolicy::Item> auto& fact) {
  auto& [accesses, principals, conditional, effect] = fact;
  io("accesses", accesses);
  io("principals", principals);
  io("conditional", conditional);
  io("effect", effect);
}

void describe(auto& io, Is<catalog::RangerPolicy> auto& fact) {
  auto& [name, service, type, overrides, conditional, denies_all_else, resources, allow, allow_exceptions, deny,
         deny_exceptions, place] = fact;
  io("name", name);
  io("service", service);
  io("type", type);
  io("overrides", overrides);
  io("conditional", conditional);
  io("denies_all_else", denies_all_else);
  io("resources", resources);
  io("allow", allow);
  io("allow_exceptions", allow_exceptions);
  io("deny", deny);
  io("deny_exceptions", deny_exceptions);
  io("at", place);
}

void describe(auto& io, Is<catalog::LakePermission> auto& fact) {
  auto& [principal, on, object, columns, excluded_columns, uri, permissions, grantable, place, doubt] = fact;
  io("principal", principal);
  io("on", on);
  describe(io, object);
  io("columns", columns);
  io("excluded_columns", excluded_columns);
  io("uri", uri);
  io("permissions", permissions);
  io("grantable", grantable);
  io("doubt", doubt);
  io("at", place);
}

void describe(auto& io, Is<catalog::LakeLocation> auto& fact) {
  auto& [uri, hybrid, federated, place] = fact;
  io("uri", uri);
  io("hybrid", hybrid);
  io("federated", federated);
  io("at", place);
}

void describe(auto& io, Is<catalog::LakeSettings> auto& fact) {
  auto& [admins, opens_new_databases, opens_new_tables, place] = fact;
  io("admins", admins);
  io("opens_new_databases", opens_new_databases);
  io("opens_new_tables", opens_new_tables);
  io("at", place);
}

void describe(auto& io, Is<catalog::FilePermissions::Entry> auto& fact) {
  auto& [principal, bits] = fact;
  describe(io, principal);
  io("bits", bits);
}

void describe(auto& io, Is<catalog::FilePermissions> auto& fact) {
  auto& [owner, group, owner_bits, group_bits, other_bits, mask, entries, hides_acl] = fact;
  io("owner", owner);
  io("group", group);
  io("owner_bits", owner_bits);
  io("group_bits", group_bits);
  io("other_bits", other_bits);
  io("mask", mask);
  io("entries", entries);
  io("hides_acl", hides_acl);
}

void describe(auto& io, Is<catalog::ListedFile> auto& fact) {
  auto& [path, kind, permissions, line, size, modified] = fact;
  io("path", path);
  io("kind", kind);
  io("permissions", permissions);
  io("line", line);
  io("size", size);
  io("modified", modified);
}

/// Its files are records of their own, and follow it.
void describe(auto& io, Is<catalog::FileListing> auto& fact) {
  auto& [source, permissions, files] = fact;
  io("source", source);
  io("permissions", permissions);
}

void describe(auto& io, Is<catalog::MarkedRecord> auto& fact) {
  auto& [gap, principal, object] = fact;
  io("gap", gap);
  io("principal", principal);
  describe(io, object);
}

/// Calls `visit(kind of record, list)` for each list but the listings.
void for_each_list(Is<catalog::AccessFacts> auto& facts, auto visit) {
  auto& [given, creator_grants, group_members, compute, instance_profiles, storage_access, ranger_policies,
         lake_permissions, lake_locations, lake_settings, listings, marked_records] = facts;
  visit("creator-grant", creator_grants);
  visit("group-member", group_members);
  visit("compute", compute);
  visit("instance-profile", instance_profiles);
  visit("storage-access", storage_access);
  visit("ranger-policy", ranger_policies);
  visit("lake-permission", lake_permissions);
  visit("lake-location", lake_locations);
  visit("lake-settings", lake_settings);
  visit("marked-record", marked_records);
}

}  // namespace viewshed::sources::snapshot
