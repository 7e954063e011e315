#include <absl/strings/str_cat.h>

#include <set>

#include "analyzer/access/aws/aws.h"
#include "analyzer/access/aws/lake_formation.h"
#include "analyzer/access/cloud.h"
#include "base/wording.h"

// Who may point a table at S3 under Lake Formation, and as whom a view runs there.
namespace viewshed::analyzer::access::aws {
namespace {

using Permission = catalog::LakePermission;

class LakeLocations final : public StoragePolicy {
 public:
  LakeLocations(const Context& context, LakeFormation& lake)
      : StoragePolicy(context), lake_(lake), cloud_(context.evidence) {
    for (const Permission& permission : facts().access.lake_permissions) {
      if (permission.on == Permission::On::kLocation && LakeFormation::gives(permission, "DATA_LOCATION_ACCESS")) {
        granted_.add(resolve(permission.uri), &permission);
      }
    }
    for (const auto& [name, database] : facts().databases) {
      catalog::ResolvedPath path = resolve(database.location.uri);
      if (!path.targets.empty() && lake.registration_of(path) != nullptr) databases_.add(std::move(path), &database);
    }
  }

  Audience permits(const PathRequest& request, Explanation* why) override {
    const catalog::ResolvedPath& path = request.path.location;
    const bool locates = request.use == PathRequest::Use::kLocate || request.use == PathRequest::Use::kRelocate;
    if (auto by_iam = locates ? std::nullopt : cloud_.permits(request, principals(), why)) return *std::move(by_iam);
    if (!locates)
      return everyone().in_doubt(absl::StrCat("the reader's own S3 permissions control access to ", request.path.uri,
                                              ", and no export shows them"));
    if (lake_.registration_of(path) == nullptr) {
      return everyone().in_doubt(
          absl::StrCat(request.path.uri, " is not known to be registered, so the caller's S3 rights decide"));
    }
    Audience audience;
    for (const auto* entry : granted_.near(path)) {
      const auto& [prefix, permission] = *entry;
      if (relate(path, prefix) < catalog::Overlap::kInside) continue;
      audience |= lake_.holders_of(*permission);
      if (concerns(why, lake_.holders_of(*permission))) LakeFormation::explain(*permission, permission->uri, *why);
    }
    for (const auto* entry : databases_.near(path)) {
      const auto& [prefix, database] = *entry;
      if (database->name != request.database || relate(path, prefix) < catalog::Overlap::kInside) continue;
      const Audience creators = creators_in(*database);
      if (concerns(why, creators))
        why->add(absl::StrCat("CREATE_TABLE on ", database->name, " gives access to its location, ",
                              database->location.uri));
      audience |= creators;
    }
    if (leaves_out(why, audience)) {
      why->add(absl::StrCat("no permission gives ", name_of(*why), " DATA_LOCATION_ACCESS on ", request.path.uri));
    }
    return audience;
  }

  std::vector<StorageRoute> routes_to(const Target& target) override {
    using Kind = StorageRoute::Kind;
    std::vector<StorageRoute> found;
    const catalog::ResolvedPath& path = target.files.path;
    for (const auto* entry : granted_.near(path)) {
      const auto& [prefix, permission] = *entry;
      if (relate(path, prefix) < catalog::Overlap::kContains) continue;
      found.push_back({Kind::kClaim, "DATA_LOCATION_ACCESS on " + permission->uri, permission->uri, permission->place,
                       lake_.holders_of(*permission) & target.creators()});
    }
    for (const auto* entry : databases_.near(path)) {
      const auto& [prefix, database] = *entry;
      if (relate(path, prefix) < catalog::Overlap::kContains) continue;
      found.push_back({Kind::kClaim, absl::StrCat("CREATE_TABLE on ", database->name, ", with its location"),
                       database->name, database->location.place, creators_in(*database)});
    }
    if (target.is_foreign) return found;
    found.push_back({.kind = Kind::kControl, .cause = "being a data lake administrator", .who = lake_.admins()});
    add_iam_only(Object::of(target.table), found);
    return found;
  }

  std::string credential_for(const resolver::PathRead& /*read*/, const resolver::Summary& /*view*/) override {
    return "the reader's own S3 permissions on the path";
  }

  std::vector<std::string> gaps() override {
    std::vector<std::string> gaps;
    if (!cloud_.are_given())
      gaps.emplace_back(
          "who reads S3 directly, bypassing Lake Formation: no IAM or bucket policies were given, so these readers are "
          "not reported. Run `viewshed collect aws` (docs/collect.md), or export the policies (docs/exports.md#aws)");
    std::set<std::string> unregistered;
    for (const catalog::Table* table : tables_of(estate())) {
      for (const TableFiles& files : files_of(*table, estate())) {
        const catalog::Location& location = files.path.targets[0].location;
        if (location.store.starts_with("s3:") && lake_.registration_of(files.path) == nullptr)
          unregistered.insert(location.str());
      }
    }
    if (!facts().access.given.lake_locations) {
      gaps.emplace_back(
          "which locations are registered with Lake Formation: the list was not given, so viewshed cannot tell where "
          "Lake Formation controls access to the files. Add the output of `aws lakeformation list-resources` "
          "(docs/exports.md#aws)");
    } else if (!unregistered.empty() && !cloud_.are_given()) {
      gaps.push_back(
          absl::StrCat("who can read, or create a table over, the files at ",
                       list_of(std::vector(unregistered.begin(), unregistered.end()), unregistered.size()),
                       ": Lake Formation has no registration for them, so only S3 permissions protect them. Those were "
                       "not given, so this route is skipped. Add the IAM and bucket policies (docs/exports.md#aws)"));
    }
    return gaps;
  }

 private:
  Audience creators_in(const catalog::Database& database) {
    return lake_.permits(Action::kCreateTable, {.name = {database.name, "t"}}, nullptr);
  }

  /// While IAMAllowedPrincipals holds a table, the finer permissions restrict nobody who is not opted in.
  void add_iam_only(const Object& table, std::vector<StorageRoute>& found) {
    const Permission* open = nullptr;
    Audience chosen;
    bool has_finer = false;
    for (const auto& [permission, who] : lake_.giving("SELECT", table)) {
      if (LakeFormation::is_iam_only(*permission)) {
        if (open == nullptr) open = permission;
      } else if (permission->on != Permission::On::kTagged || !lake_.lacks_tags()) {
        has_finer = true;
        if (lake_.is_whole(*permission, table)) chosen |= who;
      }
    }
    if (open == nullptr || !has_finer) return;
    found.push_back({.cause = "the permission of IAMAllowedPrincipals",
                     .object = std::string(catalog::kIamAllowedPrincipals),
                     .place = open->place,
                     .who = Audience(lake_.selects(table, Columns::all(), nullptr).possible() - chosen.sure()),
                     .voids_grants = true});
  }

  LakeFormation& lake_;
  CloudRights cloud_;
  CloudPaths<const Permission*> granted_;
  /// Those whose location is registered.
  CloudPaths<const catalog::Database*> databases_;
};

/// A Data Catalog view runs as its definer, and any other as its reader.
class GlueViews final : public ViewSecurity {
 public:
  using ViewSecurity::ViewSecurity;

  Execution execution_of(const resolver::Summary& summary) override {
    const catalog::View& view = *summary.view;
    const catalog::Property* definer = catalog::find_property(view.properties, catalog::kGlueDefiner);
    if (definer == nullptr && view.owner.name.starts_with("arn:")) {
      return {.doubt = absl::StrCat(view.name.str(), " may run as its definer, ", view.owner.name)};
    }
    if (definer == nullptr || definer->value.empty()) return {};
    return {.kind = Execution::Kind::kDefiner,
            .definer = principals().identify({definer->value}).in_full,
            .description = absl::StrCat(view.name.str(), " runs as its definer, ", definer->value),
            .restricts_definer = true};
  }
};

}  // namespace

bool uses_lake_formation(const catalog::EstateFacts& facts) { return facts.access.given.lake_permissions; }

Parts assemble_lake_formation(const Context& context) {
  auto lake = std::make_unique<LakeFormation>(context);
  Parts parts{.storage = std::make_unique<LakeLocations>(context, *lake),
              .views = std::make_unique<GlueViews>(context)};
  parts.catalog = std::move(lake);
  return parts;
}

}  // namespace viewshed::analyzer::access::aws
