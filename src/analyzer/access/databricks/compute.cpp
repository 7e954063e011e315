#include "analyzer/access/databricks/compute.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "catalog/stores.h"

namespace viewshed::analyzer::access {
namespace {

using catalog::Compute;
using Halves = std::pair<std::string_view, std::string_view>;

std::string_view after_last(std::string_view text, char separator) { return text.substr(text.rfind(separator) + 1); }

std::string hadoop_key(const catalog::Property& setting) {
  return absl::AsciiStrToLower(absl::StripPrefix(setting.key, "spark.hadoop."));
}

ComputeAccess::Reach unknown_credential(const catalog::Property& setting) {
  return {Verdict::kUnknown, absl::StrCat("no source says what the credential in ", setting.key, " may read")};
}

}  // namespace

ComputeAccess::ComputeAccess(const Context& context)
    : access_(context.evidence.facts.access),
      file_systems_(context.evidence.catalog.file_systems()),
      admins_(context.principals.group("admins").sure()),
      cloud_(context.evidence) {
  const Principals& principals = context.principals;
  absl::flat_hash_map<std::string_view, Audience> permitted;
  for (const catalog::ComputePermissions& permissions : access_.compute_permissions) {
    Audience& users = permitted[permissions.id] |= Audience(admins_);
    for (const catalog::Principal& principal : permissions.principals) principals.add_members(principal, users);
  }
  const auto shared = std::ranges::find(access_.compute, Compute::Kind::kWarehouseSettings, &Compute::kind);
  const Compute* of_warehouses = shared == access_.compute.end() ? nullptr : &*shared;
  const std::string& chosen = context.options.compute;
  for (const Compute& compute : access_.compute) {
    if (compute.kind == Compute::Kind::kWarehouseSettings || (!chosen.empty() && compute.name != chosen)) continue;
    const bool is_cluster = compute.kind == Compute::Kind::kCluster;
    const auto listed = permitted.find(compute.id);
    const bool is_dedicated = !compute.single_user.empty();
    resources_.push_back({.name = compute.name,
                          .title = (is_cluster ? "cluster " : "warehouse ") + compute.name,
                          .table_acls = compute.table_acls,
                          .place = compute.place,
                          .credentials = is_cluster ? &compute : of_warehouses,
                          .users = is_dedicated                ? principals.members({.name = compute.single_user})
                                   : listed != permitted.end() ? listed->second
                                                               : principals.everyone(),
                          .users_are_known = is_dedicated || listed != permitted.end(),
                          .is_cluster = is_cluster});
  }
  std::ranges::stable_sort(resources_, {}, &ComputeResource::title);
  if (chosen.empty() && (!access_.given.clusters || resources_.empty())) {
    resources_.push_back({.title = "any cluster", .users = principals.everyone()});
  }
  acls_bind_ = !context.options.is_for_statement || std::ranges::any_of(resources_, &ComputeResource::enforces);
  for (const catalog::StorageAccess& row : access_.storage_access) {
    Readable& readable = readable_[row.identity];
    const std::string_view rest = Halves(absl::StrSplit(row.uri, absl::MaxSplits("://", 1))).second;
    const std::string_view bucket = rest.substr(0, rest.find('/'));
    if (bucket.find_first_of("*?") == std::string_view::npos) {
      readable.prefixes.add(resolve(row.uri), &row);
    } else {
      readable.in_buckets.emplace_back(bucket, rest.substr(bucket.size()));
    }
  }
}

catalog::ResolvedPath ComputeAccess::resolve(std::string_view prefix) const {
  return file_systems_.resolve(absl::StripSuffix(prefix, "/*"), catalog::FileSystems::Globs::kExpand);
}

ComputeAccess::Reach ComputeAccess::reach(const ComputeResource& resource, const catalog::ResolvedPath& path) const {
  if (path.is_cloud_uri) return reach_by_uri(resource, path);
  if (const catalog::Mount* mount = path.mount())
    return {Verdict::kAllow, "the credential of the mount " + mount->mount_point};
  if (path.has_unknown_mount) return {Verdict::kUnknown, "no source defines the path's mount"};
  if (!path.targets.empty() && path.targets[0].location.store == catalog::kDbfsStore) {
    return {Verdict::kAllow, "the DBFS root, which needs no credential"};
  }
  return {Verdict::kUnknown, "no source says which compute reaches that file system"};
}

ComputeAccess::Reach ComputeAccess::reach_by_uri(const ComputeResource& resource,
                                                 const catalog::ResolvedPath& path) const {
  if (path.targets.empty() || !catalog::is_cloud_store(path.targets[0].location.store)) return {};
  if (resource.credentials == nullptr) {
    return {Verdict::kUnknown, resource.name.empty() ? "no source gives the clusters and their credentials"
                                                     : "no source gives the SQL warehouses' data access settings"};
  }
  const std::string_view store = path.targets[0].location.store;
  if (store.starts_with("s3:")) return reach_s3(*resource.credentials, path);
  if (store.starts_with("abfs:")) return reach_azure(*resource.credentials, path);
  return {Verdict::kUnknown, absl::StrCat("no export says which compute reaches ", store)};
}

ComputeAccess::Reach ComputeAccess::reach_as(std::string_view identity, std::string title,
                                             const catalog::ResolvedPath& path) const {
  if (std::optional<CloudRights::Answer> answer = cloud_.reads(identity, path))
    return {answer->verdict, answer->verdict == Verdict::kUnknown ? std::move(answer->doubt) : std::move(title)};
  const auto known = readable_.find(identity);
  if (known == readable_.end()) return {Verdict::kUnknown, absl::StrCat("no source says what ", title, " may read")};
  catalog::Overlap closest = catalog::Overlap::kDisjoint;
  const auto compare = [&](const catalog::ResolvedPath& prefix) {
    for (const auto& allowed : prefix.targets) closest = std::max(closest, relate(path.targets[0], allowed));
  };
  for (const auto* entry : known->second.prefixes.near(path)) compare(entry->path);
  const std::string& store = path.targets[0].location.store;
  for (const auto& [bucket, rest] : known->second.in_buckets) {
    if (wildcard_matches(bucket, after_last(store, '/'))) compare(resolve(absl::StrCat(store, rest)));
  }
  if (closest >= catalog::Overlap::kInside) return {Verdict::kAllow, std::move(title)};
  if (closest == catalog::Overlap::kDisjoint) {
    return {Verdict::kUnknown,
            absl::StrCat("UCX does not list the path for ", title, ", but UCX's list can be incomplete"), true};
  }
  return {Verdict::kUnknown, absl::StrCat(title, " may read only some of the files")};
}

ComputeAccess::Reach ComputeAccess::reach_s3(const Compute& credentials, const catalog::ResolvedPath& path) const {
  const std::string of_bucket = absl::StrCat("fs.s3a.bucket.", after_last(path.targets[0].location.store, '/'), ".");
  Reach best;
  for (const catalog::Property& setting : credentials.settings) {
    const std::string key = hadoop_key(setting);
    const bool is_credential = key.ends_with("access.key") || key.ends_with("role.arn") ||
                               key.ends_with("awsaccesskeyid") || key == "aws_access_key_id";
    if (!is_credential && !key.ends_with("aws.credentials.provider")) continue;
    if (is_credential && key.starts_with(of_bucket)) return {Verdict::kAllow, "the credential in " + setting.key};
    if (key.starts_with(of_bucket) || !key.starts_with("fs.s3a.bucket.")) {
      best = unknown_credential(setting);
    }
  }
  if (credentials.instance_profile.empty()) return best;
  std::string_view identity = credentials.instance_profile;
  for (const catalog::InstanceProfile& profile : access_.instance_profiles) {
    if (profile.arn == identity && !readable_.contains(identity) && !profile.role_arn.empty())
      identity = profile.role_arn;
  }
  Reach by_profile =
      reach_as(identity, absl::StrCat("instance profile ", after_last(credentials.instance_profile, '/')), path);
  return by_profile.verdict > best.verdict || (by_profile.verdict == best.verdict && !by_profile.is_only_unlisted)
             ? by_profile
             : best;
}

ComputeAccess::Reach ComputeAccess::reach_azure(const Compute& credentials, const catalog::ResolvedPath& path) const {
  const std::string_view authority = after_last(path.targets[0].location.store, '/');
  const std::string_view host = after_last(authority, '@');
  const std::string account = absl::StrCat(".", host.substr(0, host.find('.')), ".");
  const std::string sas_of_container = absl::StrCat("fs.azure.sas.", authority.substr(0, authority.find('@')), account);
  Reach best;
  for (const catalog::Property& setting : credentials.settings) {
    const std::string key = hadoop_key(setting);
    const bool is_principal = key.starts_with("fs.azure.account.oauth2.client.id");
    const bool is_credential = is_principal || key.starts_with("fs.azure.account.key") ||
                               key.starts_with("fs.azure.sas.fixed.token") || key.starts_with(sas_of_container);
    // A managed identity or a custom provider needs no secret in the settings.
    const bool is_provider = key.starts_with("fs.azure.") && absl::StrContains(key, ".provider.") &&
                             !absl::StrContains(setting.value, "ClientCredsTokenProvider");
    if (!is_credential && !is_provider) continue;
    const bool names_account = absl::StrContains(key, ".core.");
    if (names_account && !absl::StrContains(key, account + "dfs.") && !absl::StrContains(key, account + "blob."))
      continue;
    if (!is_credential) {
      if (best.verdict == Verdict::kDeny || best.is_only_unlisted) best = unknown_credential(setting);
      continue;
    }
    std::string title = is_principal ? "service principal " + setting.value : "the credential in " + setting.key;
    // A credential that is set for this very account is taken to open it, unless an export says more.
    const bool is_listed = readable_.contains(setting.value) || cloud_.reads(setting.value, path);
    Reach reach = names_account && !is_listed ? Reach{Verdict::kAllow, std::move(title)}
                                              : reach_as(setting.value, std::move(title), path);
    if (reach.verdict > best.verdict || best.is_only_unlisted) best = std::move(reach);
  }
  return best;
}

}  // namespace viewshed::analyzer::access
