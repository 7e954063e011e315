#include "analyzer/access/databricks/workspace_files.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <map>

#include "base/secrets.h"
#include "base/wording.h"
#include "catalog/storage.h"
#include "catalog/stores.h"

namespace viewshed::analyzer::access::databricks {

WorkspaceFiles::WorkspaceFiles(const Context& context, std::shared_ptr<const ComputeAccess> compute, TableAcls& acls)
    : StoragePolicy(context), compute_(std::move(compute)), acls_(acls) {
  for (const catalog::ScimEntry& entry : facts().access.scim_entries) {
    if (entry.may_create_clusters) principals().add_members(entry.principal, cluster_makers_);
  }
  absl::flat_hash_map<std::vector<std::string_view>, std::size_t> indexes;
  for (const Resource& resource : compute_->resources()) {
    std::vector<std::string_view> key = {resource.is_cluster ? "cluster" : "", resource.name.empty() ? "" : "named"};
    if (resource.credentials != nullptr) {
      key.emplace_back(resource.credentials->instance_profile);
      for (const catalog::Property& setting : resource.credentials->settings)
        key.insert(key.end(), {setting.key, setting.value});
    }
    const auto [entry, is_new] = indexes.try_emplace(std::move(key), distinct_.size());
    if (is_new) distinct_.push_back(&resource);
    credentials_of_.push_back(entry->second);
  }
}

WorkspaceFiles::Reach WorkspaceFiles::reach_of(const Resource& resource, const resolver::PathRead& read) const {
  if (!find_secrets(read.uri).empty()) return {Verdict::kAllow, "the credential in the URI"};
  return compute_->reach(resource, read.location);
}

Audience WorkspaceFiles::permits(const PathRequest& request, Explanation* why) {
  const resolver::PathRead& read = request.path;
  const bool writes = request.use == PathRequest::Use::kWrite || request.use == PathRequest::Use::kLoad;
  const std::string_view privilege = writes ? "MODIFY" : "SELECT";
  Audience any_file = acls_.on_any_file(privilege, nullptr);
  if (why != nullptr && compute_->acls_bind() && (request.view == nullptr || concerns(why, any_file)))
    acls_.on_any_file(privilege, why);
  if (request.view != nullptr) {
    any_file |= everyone().in_doubt(
        "where table ACLs are enforced, the reader of a view may also need SELECT on ANY FILE for its path");
  }
  Audience audience;
  bool is_reached = false;
  for (const Resource& resource : compute_->resources()) {
    const Reach reach = reach_of(resource, read);
    is_reached |= reach.verdict != Verdict::kDeny;
    // A statement's own path is judged where the ACLs bind. A view's is a bypass wherever it works.
    if (request.view == nullptr && compute_->acls_bind() && !resource.enforces()) continue;
    const Audience there =
        reach.of(resource.enforces() || resource.may_enforce() ? resource.users & any_file : resource.users);
    if (reach.verdict == Verdict::kAllow && concerns(why, there)) {
      why->add(absl::StrCat(resource.title, writes ? " opens " : " reads ", read.uri, " with ", reach.how));
    }
    audience |= there;
  }
  if (leaves_out(why, audience) && (concerns(why, any_file) || !is_reached)) {
    why->reasons = {absl::StrCat("no compute open to ", name_of(*why), " has a credential for ", read.uri)};
  }
  return audience;
}

StorageRoute WorkspaceFiles::open_compute(const Resource& resource, const Reach& reach, const std::string& mount) {
  Audience who = reach.of(resource.users);
  if (resource.may_enforce()) who = who.in_doubt(resource.doubt_about_mode());
  if (!resource.users_are_known) who = who.in_doubt("no export says who may attach to " + resource.title);
  return {.kind = StorageRoute::Kind::kCompute,
          .cause = resource.title,
          .object = resource.name,
          .place = resource.place,
          .who = std::move(who),
          .mount = mount,
          .means = reach.verdict == Verdict::kAllow ? reach.how : "",
          .may_enforce = resource.may_enforce()};
}

std::string WorkspaceFiles::mount_over(const Target& target) const {
  if (target.files.path.targets.empty()) return {};
  const catalog::FileSystems& file_systems = estate().file_systems();
  const auto mounts = file_systems.mounts_overlapping(target.files.path);
  if (!mounts.empty() && mounts[0].relation != catalog::Overlap::kPossible) return mounts[0].mount->mount_point;
  return !target.is_foreign && file_systems.in_dbfs_root(target.files.path) ? "dbfs:/" : "";
}

WorkspaceFiles::Reach WorkspaceFiles::reach_of(const Resource& resource, const Target& target,
                                               const std::string& mount) const {
  // No compute reads a table of Unity Catalog by name without its privileges.
  const bool is_governed = !target.is_foreign && !target.table.name.catalog().empty();
  const catalog::ResolvedPath& path = target.files.path;
  // With no files to open, a table is still selected wherever no ACL is enforced.
  if (path.targets.empty()) {
    if (target.is_foreign || is_governed) return {};
    return catalog::has_files(target.table.storage) ? Reach{Verdict::kUnknown, "no source gives the table's location"}
                                                    : Reach{Verdict::kAllow, "the table's own connection"};
  }
  if (!mount.empty()) return {Verdict::kAllow, mount == "dbfs:/" ? "the DBFS root" : "the mount " + mount};
  if (is_governed && !resource.is_cluster) return {};
  const std::string& store = path.targets[0].location.store;
  const bool is_elsewhere = path.has_unknown_mount || catalog::is_hdfs_store(store) || catalog::is_viewfs_store(store);
  const Reach reach =
      is_elsewhere && !target.is_foreign ? compute_->reach(resource, path) : compute_->reach_by_uri(resource, path);
  // Every bucket on earth is one that an unexported cluster might reach.
  return reach.is_only_unlisted || (target.is_foreign && reach.verdict == Verdict::kUnknown) ? Reach() : reach;
}

const WorkspaceFiles::ComputeRoutes& WorkspaceFiles::compute_routes(const Target& target, const std::string& mount) {
  std::vector<Reach> reaches;
  std::string key = mount;
  for (const Resource* resource :
       std::span(distinct_).first(mount.empty() ? distinct_.size() : std::min<std::size_t>(distinct_.size(), 1))) {
    const Reach& reach = reaches.emplace_back(reach_of(*resource, target, mount));
    absl::StrAppend(&key, "\n", static_cast<int>(reach.verdict), reach.verdict == Verdict::kDeny ? "" : reach.how);
  }
  const auto [entry, is_new] = compute_routes_.try_emplace(std::move(key));
  ComputeRoutes& routes = entry->second;
  if (!is_new) return routes;
  for (std::size_t i = 0; i < compute_->resources().size(); ++i) {
    const Resource& resource = compute_->resources()[i];
    // A mount opens its files to all compute alike.
    Reach reach = reaches[mount.empty() ? credentials_of_[i] : 0];
    if (reach.verdict == Verdict::kDeny) continue;
    if (!resource.enforces()) routes.open.push_back(open_compute(resource, reach, mount));
    if (!resource.enforces() && !resource.may_enforce()) continue;
    if (reach.verdict == Verdict::kAllow && mount.empty()) absl::StrAppend(&reach.how, " on ", resource.title);
    routes.served |= reach.of(resource.users);
    if (reach.verdict > routes.best.verdict) routes.best = std::move(reach);
  }
  for (const StorageRoute& route : routes.open) routes.listed.push_back(&route);
  return routes;
}

std::span<const StorageRoute* const> WorkspaceFiles::shared_routes_to(const Target& target) {
  return compute_routes(target, mount_over(target)).listed;
}

std::vector<StorageRoute> WorkspaceFiles::routes_to(const Target& target) {
  if (target.files.path.targets.empty()) return {};
  const std::string mount = mount_over(target);
  const auto& [open, listed, served, best] = compute_routes(target, mount);
  std::vector<StorageRoute> found;
  const Audience admins(compute_->admins());
  if (const Audience makers = cluster_makers_ - admins; !mount.empty() && !makers.possible().empty()) {
    found.push_back(
        {.kind = StorageRoute::Kind::kControl, .cause = "the right to create clusters", .who = makers, .mount = mount});
  }
  if (served.possible().empty() || !acls_.has_grants()) return found;
  const std::string means = best.verdict == Verdict::kAllow ? best.how : "";
  const Audience readers = served & (acls_.on_any_file("SELECT", nullptr) - admins);
  if (!readers.possible().empty()) {
    const Place place = acls_.place_of_any_file("SELECT");
    found.push_back({StorageRoute::Kind::kPermission, "SELECT on ANY FILE", "ANY FILE", place, readers, mount, means});
    found.push_back(
        {StorageRoute::Kind::kClaim, "ANY FILE", "ANY FILE", place, readers & target.creators(), mount, means});
    for (StorageRoute& route : std::span(found).last(2)) route.grants = acls_.grants_to_read_any_file();
  }
  // Whoever may modify any file may also grant privileges on ANY FILE.
  if (const Audience granters = (served & acls_.on_any_file("MODIFY", nullptr)) - admins - readers;
      !granters.possible().empty()) {
    found.push_back({StorageRoute::Kind::kControl, "MODIFY on ANY FILE", "ANY FILE", acls_.place_of_any_file("MODIFY"),
                     granters, mount, means});
  }
  return found;
}

std::string WorkspaceFiles::credential_for(const resolver::PathRead& read, const resolver::Summary& /*view*/) {
  std::map<std::string, std::vector<std::string>> by_credential;
  for (const Resource& resource : compute_->resources()) {
    const Reach reach = reach_of(resource, read);
    if (reach.verdict == Verdict::kUnknown && !reach.is_only_unlisted) by_credential.try_emplace("");
    if (reach.verdict != Verdict::kAllow) continue;
    // Two exports may give one cluster, and the resources are in the order of their titles.
    std::vector<std::string>& titles = by_credential[reach.how];
    if (titles.empty() || titles.back() != resource.title) titles.push_back(resource.title);
  }
  if (by_credential.empty()) return "a credential for the URI, which no exported compute is known to have";
  std::vector<std::string> parts;
  for (const auto& [credential, titles] : by_credential) {
    if (titles.empty()) continue;
    parts.push_back(read.location.is_cloud_uri ? absl::StrCat(credential, ", on ", list_of(titles, titles.size()))
                                               : credential);
  }
  return parts.empty() ? "compute with a credential of its own for the path" : absl::StrJoin(parts, "; or ");
}

bool WorkspaceFiles::closes_mounts() {
  if (!facts().access.given.clusters) return false;
  const PrincipalSet others = principals().listed() - compute_->admins();
  const auto is_open = [&others](const Resource& resource) {
    return !resource.enforces() && !(resource.users.possible() & others).empty();
  };
  return std::ranges::none_of(compute_->resources(), is_open) &&
         (acls_.on_any_file("SELECT", nullptr).possible() & others).empty();
}

std::vector<std::string> WorkspaceFiles::gaps() {
  std::vector<std::string> gaps;
  const auto is_settled = [](const Resource& resource) { return resource.enforces() || resource.users_are_known; };
  if (!facts().access.given.clusters) {
    gaps.emplace_back(
        "clusters that do not enforce table ACLs: no list of clusters was given, so viewshed cannot tell which "
        "clusters bypass the ACLs or what their credentials can read. Add the output of `databricks clusters list -o "
        "json` (docs/exports.md#access)");
  } else if (!std::ranges::all_of(compute_->resources(), is_settled)) {
    gaps.emplace_back(
        "who may use each cluster: permissions were not given for some clusters, so every user is assumed able to use "
        "them. Add the output of `databricks clusters get-permissions ID` for each (docs/exports.md#access)");
  }
  if (!facts().access.storage_access.empty() && !compute_->cloud().are_given()) {
    gaps.emplace_back(
        "other storage that cluster credentials can read: UCX's list omits access granted by wildcards such as s3:*, "
        "so access to unlisted paths counts as unknown. Add an export of IAM or of Azure's role assignments "
        "(docs/exports.md)");
  }
  if (!compute_->cloud().are_given())
    gaps.emplace_back(
        "who reads cloud storage from outside Databricks: no cloud permissions were given, so these readers are not "
        "reported. Run `viewshed collect aws` (docs/collect.md), or add an export of IAM or of Azure's role "
        "assignments (docs/exports.md)");
  return gaps;
}

}  // namespace viewshed::analyzer::access::databricks
