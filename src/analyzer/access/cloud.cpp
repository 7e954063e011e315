#include "analyzer/access/cloud.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "analyzer/access/access_control.h"

namespace viewshed::analyzer::access {
namespace {

class FilesDecide final : public CatalogPolicy {
 public:
  FilesDecide(const Context& context, CloudStorage& storage) : CatalogPolicy(context), storage_(storage) {}

  [[nodiscard]] bool has_grants() const override { return true; }

  Audience permits(Action action, const Object& object, Explanation* why) override {
    const bool reads = action == Action::kSelect || action == Action::kLend;
    if (action == Action::kFollowLink || (reads && object.table == nullptr)) return everyone();
    if (object.table == nullptr || (!reads && action != Action::kInsert))
      return everyone().in_doubt("this operation is controlled by the catalog's grants, not by storage permissions");
    const std::vector<TableFiles> all = files_of(*object.table, estate());
    if (all.empty()) return everyone().in_doubt("no source gives the location of " + object.str());
    Audience audience = everyone();
    for (const TableFiles& files : all)
      audience &= storage_.allows(reads ? CloudStorage::Use::kReadAll : CloudStorage::Use::kWrite, files.path, why);
    return audience;
  }

 private:
  CloudStorage& storage_;
};

class ReadersViews final : public ViewSecurity {
 public:
  using ViewSecurity::ViewSecurity;
  Execution execution_of(const resolver::Summary& /*view*/) override { return {}; }
};

bool is_cloud_row(const ModelInfo* model) { return model->layer == ModelInfo::Layer::kCloud; }

CloudStorage& storage_of(const AccessControl& cloud) { return dynamic_cast<CloudStorage&>(cloud.storage()); }

}  // namespace

PrincipalId CloudStorage::principal_behind(std::string_view credential) const {
  const PrincipalSet named = principals().user(credential).sure();
  return named.empty() ? Principals::kAnyone : named.first();
}

Audience CloudStorage::allows(Use use, const catalog::ResolvedPath& path, Explanation* why) {
  Audience audience = path.unknown.empty() ? everyone() : everyone().in_doubt(path.unknown);
  for (const catalog::ResolvedPath::Target& target : path.targets) {
    if (target.is_guess) continue;
    audience &= guards(target.location) && path.unknown.empty()
                    ? allows(use, target, why)
                    : everyone().in_doubt("no source gives the permissions on " + target.location.str());
  }
  return audience;
}

Audience CloudStorage::permits(const PathRequest& request, Explanation* why) {
  if (request.use != PathRequest::Use::kRead && request.use != PathRequest::Use::kWrite)
    return everyone().in_doubt("this operation is controlled by the catalog's grants, not by storage permissions");
  return allows(request.use == PathRequest::Use::kRead ? Use::kReadAll : Use::kWrite, request.path.location, why);
}

PrincipalSet CloudStorage::own_services() const {
  const catalog::AccessFacts& access = facts().access;
  std::vector<std::string> names;
  for (const catalog::Property& setting : facts().settings) {
    if (setting.key != catalog::kServicesSetting) continue;
    for (const std::string_view name : absl::StrSplit(setting.value, absl::ByAnyChar(", "), absl::SkipEmpty()))
      names.emplace_back(name);
  }
  for (const catalog::LakeLocation& location : access.lake_locations) names.push_back(location.role);
  for (const catalog::UnityObject& object : access.unity_objects) {
    if (object.id.kind == catalog::Securable::Kind::kStorageCredential) names.push_back(object.credential);
  }
  for (const catalog::InstanceProfile& profile : access.instance_profiles) names.push_back(profile.arn);
  for (const catalog::Compute& compute : access.compute) {
    names.push_back(compute.instance_profile);
    for (const catalog::Property& setting : compute.settings) {
      if (absl::StrContains(setting.key, "oauth2.client.id")) names.push_back(setting.value);
    }
  }
  PrincipalSet services;
  for (const std::string& name : names) {
    const PrincipalId principal = principal_behind(name);
    if (principal != Principals::kAnyone) services.insert(principal);
  }
  return services;
}

Parts assemble_cloud(const Context& context, std::unique_ptr<CloudStorage> storage) {
  Parts parts{.catalog = std::make_unique<FilesDecide>(context, *storage),
              .views = std::make_unique<ReadersViews>(context)};
  parts.storage = std::move(storage);
  return parts;
}

CloudRights::CloudRights(const Evidence& evidence) : evidence_(evidence) {
  for (const ModelInfo& model : all_models()) are_given_ |= is_cloud_row(&model) && model.is_evident(evidence.facts);
}

CloudRights::~CloudRights() = default;

AccessControl* CloudRights::cloud_of(const catalog::ResolvedPath& path) const {
  if (!are_given_ || path.targets.empty()) return nullptr;
  for (const ModelInfo* model : clouds_.empty() ? models_for(evidence_.facts) : std::vector<const ModelInfo*>()) {
    if (is_cloud_row(model)) clouds_.push_back(std::make_unique<AccessControl>(*model, evidence_, ControlOptions()));
  }
  const auto guards_it = [&path](const auto& cloud) { return storage_of(*cloud).guards(path.targets[0].location); };
  const auto found = std::ranges::find_if(clouds_, guards_it);
  return found == clouds_.end() ? nullptr : found->get();
}

std::optional<CloudRights::Answer> CloudRights::reads(std::string_view credential,
                                                      const catalog::ResolvedPath& path) const {
  const AccessControl* cloud = cloud_of(path);
  const PrincipalId principal =
      cloud != nullptr ? storage_of(*cloud).principal_behind(credential) : Principals::kAnyone;
  if (principal == Principals::kAnyone) return std::nullopt;
  const Audience all = storage_of(*cloud).allows(CloudStorage::Use::kReadAll, path, nullptr);
  if (all.verdict(principal) == Verdict::kAllow) return Answer{Verdict::kAllow};
  if (const std::vector<std::string> doubts = all.conditions(principal); !doubts.empty())
    return Answer{.doubt = doubts[0]};
  if (storage_of(*cloud).allows(CloudStorage::Use::kReadSome, path, nullptr).verdict(principal) == Verdict::kDeny)
    return Answer{Verdict::kDeny};
  return Answer{.doubt = absl::StrCat(credential, " may read only some of the files")};
}

std::optional<Audience> CloudRights::permits(const PathRequest& request, const Principals& principals,
                                             Explanation* why) const {
  AccessControl* cloud = cloud_of(request.path.location);
  if (cloud == nullptr) return std::nullopt;
  const CloudStorage& storage = storage_of(*cloud);
  Explanation theirs{why != nullptr ? storage.principal_behind(principals.name_of(why->principal))
                                    : Principals::kAnyone};
  const Audience allowed =
      cloud->storage().permits(request, theirs.principal != Principals::kAnyone ? &theirs : nullptr);
  if (why != nullptr) std::ranges::move(theirs.reasons, std::back_inserter(why->reasons));
  PrincipalSet sure;
  PrincipalSet possible;
  principals.everyone().sure().for_each([&](PrincipalId own) {
    const PrincipalId known = storage.principal_behind(principals.name_of(own));
    if (allowed.sure().contains(known)) sure.insert(own);
    if (known == Principals::kAnyone || allowed.possible().contains(known)) possible.insert(own);
  });
  return Audience(sure) |
         Audience(possible).in_doubt(absl::StrCat("the exports are not enough to decide access to ", request.path.uri));
}

}  // namespace viewshed::analyzer::access
