#include <absl/container/node_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <deque>

#include "analyzer/access/azure/azure.h"
#include "analyzer/access/azure/roles.h"
#include "analyzer/access/cloud.h"
#include "analyzer/access/hadoop/file_modes.h"

namespace viewshed::analyzer::access::azure {
namespace {

using catalog::AzureAssignment;
using catalog::AzureResource;

constexpr std::string_view kAccounts = "/providers/microsoft.storage/storageaccounts/";
constexpr std::string_view kContainers = "/blobservices/default/containers/";

/// In lower case, and with a final `/`, so that a scope starts with all those above it.
std::string scope_key(std::string_view id) {
  return absl::StrCat(absl::AsciiStrToLower(id), id.ends_with('/') ? "" : "/");
}

class BlobStorage final : public CloudStorage {
 public:
  BlobStorage(const Context& context, bool with_acls) : CloudStorage(context) {
    const catalog::AccessFacts& access = facts().access;
    if (with_acls) acls_.emplace(context.evidence, principals());
    for (const AzureResource& resource : access.azure_resources) resources_[note_account(resource.id)] = &resource;
    for (const AzureAssignment& each : access.azure_assignments) {
      const std::optional<RoleRights> rights = rights_of(each, access.azure_roles);
      if (!rights || rights->reads_blobs || rights->writes_blobs || rights->lists_keys || rights->assigns_roles)
        assigned_.push_back({&each, scope_key(each.scope), rights});
      note_account(each.scope);
      names_by_id_[each.principal_id] = each.principal.name;
    }
    services_ = own_services();
  }

  [[nodiscard]] bool guards(const catalog::Location& location) const override {
    return location.store.starts_with("abfs:");
  }
  [[nodiscard]] PrincipalSet services() const override { return services_; }
  [[nodiscard]] PrincipalId principal_behind(std::string_view credential) const override {
    const auto named = names_by_id_.find(credential);
    return CloudStorage::principal_behind(named == names_by_id_.end() ? credential : named->second);
  }

  Audience allows(Use use, const catalog::ResolvedPath::Target& files, Explanation* why) override {
    const Container& container = container_of(files.location.store);
    Audience audience;
    for (const StorageRoute* route : use == Use::kWrite ? container.writing : container.reading) {
      if (route->kind == StorageRoute::Kind::kControl) continue;
      audience |= route->who;
      if (concerns(why, route->who))
        why->add(absl::StrCat(route->cause, " opens ", files.location.store), route->place, route->object);
    }
    if (acls_ && acls_->lists(files)) {
      const FileUse by_acl =
          use == Use::kWrite ? FileUse::kChange : (use == Use::kReadAll ? FileUse::kScan : FileUse::kPeek);
      audience |= acls_->allows(by_acl, files, leaves_out(why, audience) ? why : nullptr);
    }
    if (leaves_out(why, audience))
      why->add(absl::StrCat("no role opens ", files.location.store, " to ", name_of(*why)));
    return audience;
  }

  std::vector<StorageRoute> routes_to(const Target& target) override {
    const auto& targets = target.files.path.targets;
    if (targets.empty() || !acls_ || !acls_->lists(targets[0])) return {};
    return acls_->by_entry(targets[0], acls_->allows(FileUse::kPeek, targets[0], nullptr));
  }

  std::span<const StorageRoute* const> shared_routes_to(const Target& target) override {
    const auto& targets = target.files.path.targets;
    if (targets.empty() || !guards(targets[0].location)) return {};
    return container_of(targets[0].location.store).reading;
  }

  [[nodiscard]] std::vector<std::string> assumptions() const override {
    if (acls_) return {};
    return {"only role assignments are used: no source lists the ACLs of Data Lake Storage"};
  }

  std::vector<std::string> gaps() override {
    std::vector<std::string> gaps = {
        "Azure's deny assignments, eligible roles, firewalls and issued SAS tokens: viewshed does not read these, so "
        "it misses any access that they allow or deny. No export can supply them (docs/cloud.md#azure)"};
    if (!acls_)
      gaps.emplace_back(
          "the ACLs of Data Lake Storage: no listing was given, so only role assignments are checked. Add the output "
          "of `hdfs dfs -getfacl -R abfss://…` (docs/cloud.md#azure)");
    if (!facts().access.given.azure_assignments)
      gaps.emplace_back(
          "who has a role on Azure storage: no role assignments were given, so access through roles is not reported. "
          "Add the output of `az role assignment list --all --include-inherited` (docs/exports.md#azure)");
    return gaps;
  }

 private:
  struct Assigned {
    const AzureAssignment* assignment = nullptr;
    std::string scope;
    std::optional<RoleRights> rights;
  };
  struct Container {
    std::vector<const StorageRoute*> reading;
    std::vector<const StorageRoute*> writing;
  };

  /// Learns where an account lies, and returns what the id says from the account's name on.
  std::string note_account(std::string_view id) {
    const std::string key = scope_key(id);
    const std::size_t at = key.find(kAccounts);
    if (at == std::string::npos) return {};
    std::string rest = key.substr(at + kAccounts.size());
    groups_of_accounts_[rest.substr(0, rest.find('/'))] = key.substr(0, at);
    return rest;
  }

  [[nodiscard]] const AzureResource& resource_at(const std::string& name) const {
    static const AzureResource unlisted;
    const auto found = resources_.find(name);
    return found == resources_.end() ? unlisted : *found->second;
  }

  /// Those to whom it is assigned, if its scope holds the container.
  [[nodiscard]] Audience holders_on(const Assigned& assigned, const std::string& account,
                                    const std::string& container) const {
    const AzureAssignment& assignment = *assigned.assignment;
    const auto group = groups_of_accounts_.find(account);
    const bool is_placed = group != groups_of_accounts_.end();
    const std::string own =
        is_placed ? absl::StrCat(group->second, kAccounts, account, kContainers, container, "/") : "/";
    if (own.starts_with(assigned.scope)) return principals().members(assignment.principal);
    const bool is_management_group = assigned.scope.starts_with("/providers/microsoft.management/");
    if (!is_management_group && (is_placed || absl::StrContains(assigned.scope, "/providers/"))) return {};
    return principals()
        .members(assignment.principal)
        .in_doubt(absl::StrCat("no source says whether the storage account ", account, " is in ", assignment.scope));
  }

  void add_routes(const Assigned& assigned, Audience holders, const std::string& account, Container& container) {
    const AzureAssignment& assignment = *assigned.assignment;
    const std::string& role = assignment.role.empty() ? assignment.role_id : assignment.role;
    const RoleRights rights = assigned.rights.value_or(RoleRights{true, true});
    if (!assigned.rights)
      holders = holders.in_doubt(absl::StrCat("no source defines the role ", role, "; add `az role definition list`"));
    StorageRoute route{.cause = absl::StrCat("the role ", role, " on ",
                                             assignment.scope.substr(std::min(assignment.scope.rfind('/') + 1,
                                                                              assignment.scope.size() - 1))),
                       .object = assignment.scope,
                       .place = assignment.place,
                       .who = std::move(holders)};
    const bool is_on_whole_account = !absl::StrContains(assigned.scope, kContainers);
    const bool has_key = rights.lists_keys && is_on_whole_account && !resource_at(account + "/").refuses_keys;
    if (has_key && !rights.reads_blobs) route.means = "the account's key";
    if (!has_key && !rights.reads_blobs && !rights.writes_blobs) {
      if (!rights.assigns_roles) return;
      route.kind = StorageRoute::Kind::kControl;
    }
    if (!has_key && !assignment.condition.empty())
      route.who = route.who.in_doubt("the assignment has the condition " + assignment.condition);
    const StorageRoute* kept = &routes_.emplace_back(std::move(route));
    if (has_key || rights.reads_blobs || kept->kind == StorageRoute::Kind::kControl) container.reading.push_back(kept);
    if (has_key || rights.writes_blobs) container.writing.push_back(kept);
  }

  /// A store is `abfs://container@account.dfs.core.windows.net`.
  const Container& container_of(const std::string& store) {
    const auto [entry, is_new] = containers_.try_emplace(store);
    const std::size_t at = store.find('@');
    if (!is_new || at == std::string::npos) return entry->second;
    const std::size_t start = store.find("//") + 2;
    const std::string container = store.substr(start, at - start);
    const std::string account = store.substr(at + 1, store.find('.', at) - at - 1);
    for (const Assigned& assigned : assigned_) {
      if (Audience holders = holders_on(assigned, account, container); !holders.possible().empty())
        add_routes(assigned, std::move(holders), account, entry->second);
    }
    const AzureResource& own = resource_at(absl::StrCat(account, kContainers, container, "/"));
    if (own.is_public && !resource_at(account + "/").refuses_public) {
      entry->second.reading.push_back(&routes_.emplace_back(
          StorageRoute{.cause = absl::StrCat("anonymous access to the container ", container, " of ", account),
                       .object = store,
                       .place = own.place,
                       .who = everyone(),
                       .is_public = true}));
    }
    return entry->second;
  }

  std::optional<FileModes> acls_;
  std::vector<Assigned> assigned_;
  /// By the part of their id that starts with the account's name.
  absl::flat_hash_map<std::string, const AzureResource*> resources_;
  absl::flat_hash_map<std::string, std::string> groups_of_accounts_;
  absl::flat_hash_map<std::string_view, std::string_view> names_by_id_;
  absl::node_hash_map<std::string, Container> containers_;
  std::deque<StorageRoute> routes_;
  PrincipalSet services_;
};

}  // namespace

constexpr Naming kNaming{.anyone = "*",
                         .means_everyone = [](const catalog::Principal& principal) { return principal.name == "*"; },
                         .key_of = [](std::string_view name) { return absl::AsciiStrToLower(name); }};

bool has_only_its_listings(const catalog::EstateFacts& facts) {
  const auto is_ours = [](const catalog::FileListing& listing) {
    return std::ranges::all_of(listing.files,
                               [](const auto& file) { return absl::StartsWithIgnoreCase(file.path, "abfs"); });
  };
  return !facts.access.listings.empty() && std::ranges::all_of(facts.access.listings, is_ours);
}

void enrol(const catalog::EstateFacts& facts, Roster& roster) {
  for (const AzureAssignment& assignment : facts.access.azure_assignments) roster.add(assignment.principal);
  for (const catalog::FileListing& listing : facts.access.listings) {
    for (const catalog::FilePermissions& permissions : listing.permissions) {
      // That is how Azure names what was made with the account's key.
      if (permissions.owner != "$superuser") roster.add(catalog::Principal::Kind::kUser, permissions.owner);
      if (permissions.group != "$superuser") roster.add(catalog::Principal::Kind::kGroup, permissions.group);
      for (const catalog::FilePermissions::Entry& entry : permissions.entries) roster.add(entry.principal);
    }
  }
  roster.group_members = facts.access.group_members;
  roster.groups_are_known = facts.access.given.groups;
}

Parts assemble(const Context& context, bool with_acls) {
  return assemble_cloud(context, std::make_unique<BlobStorage>(context, with_acls));
}

}  // namespace viewshed::analyzer::access::azure
