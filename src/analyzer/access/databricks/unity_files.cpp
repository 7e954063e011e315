#include "analyzer/access/databricks/unity_files.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <set>

#include "base/secrets.h"

namespace viewshed::analyzer::access::databricks {
namespace {

using PathUse = PathRequest::Use;

bool is_volume(const catalog::Securable& on) { return on.kind == catalog::Securable::Kind::kVolume; }

Audience refusal(std::string reason, Explanation* why) {
  if (why != nullptr) why->add(std::move(reason));
  return {};
}

}  // namespace

UnityFiles::UnityFiles(const Context& context, std::shared_ptr<const ComputeAccess> compute, TableAcls& acls,
                       UnityCatalog& unity)
    : StoragePolicy(context),
      compute_(std::move(compute)),
      acls_(acls),
      unity_(unity),
      workspace_(context, compute_, acls) {
  std::set<const catalog::UnityObject*> seen;
  for (const catalog::UnityObject& each : facts().access.unity_objects) {
    const catalog::UnityObject* object = unity.find(each.id);
    const bool holds_files = is_volume(each.id) || each.id.kind == catalog::Securable::Kind::kExternalLocation;
    if (holds_files && !object->location.uri.empty() && seen.insert(object).second)
      holders_.add(resolve(object->location.uri), object);
  }
}

std::optional<catalog::Securable> UnityFiles::holder_of(const catalog::ResolvedPath& path) const {
  if (!path.volume.name.empty()) return catalog::Securable{catalog::Securable::Kind::kVolume, path.volume};
  if (!path.is_cloud_uri) return std::nullopt;
  const catalog::ResolvedPath directory = directory_above_globs(path);
  std::optional<catalog::Securable> found;
  for (const auto* entry : holders_.near(directory)) {
    const auto is_inside = [entry](const auto& target) {
      return relate(target, entry->path.targets[0]) >= catalog::Overlap::kInside;
    };
    if (std::ranges::all_of(directory.targets, is_inside) && (!found || is_volume(entry->item->id)))
      found = entry->item->id;
  }
  return found;
}

Audience UnityFiles::on_table(const catalog::Table& table, const PathRequest& request, Explanation* why) {
  const Object object = Object::of(table);
  if (request.use == PathUse::kLocate || request.use == PathUse::kRelocate) {
    if (request.database.find('.') != std::string_view::npos)
      return refusal(absl::StrCat("Unity Catalog does not allow another object to overlap the files of ", object.str()),
                     why);
    return everyone().in_doubt(
        "it is not documented who may create a hive_metastore table over the files of a Unity Catalog table");
  }
  if (!table.external)
    return refusal(absl::StrCat(object.str(), " is a managed table, which cannot be accessed by path"), why);
  const auto& set = facts().access.unity_restrictions;
  if (std::ranges::any_of(set, [&](const catalog::UnityRestriction& each) { return each.on.object == table.name; }))
    return refusal(absl::StrCat(object.str(), " has a mask or a row filter, so it cannot be accessed by path"), why);
  Audience audience = unity_.permits(request.use == PathUse::kRead ? Action::kSelect : Action::kInsert, object, why);
  for (const Restriction& each : unity_.restrictions_on(object))
    audience -= each.bound.in_doubt("a policy masks or filters the table, which may block access by path");
  return audience;
}

Audience UnityFiles::with_credential(const catalog::UnityObject& location, const catalog::ResolvedPath& path,
                                     const Audience& audience) const {
  const catalog::UnityObject* credential =
      unity_.find({catalog::Securable::Kind::kStorageCredential, {location.credential, ""}});
  const auto answer = credential != nullptr ? compute_->cloud().reads(credential->credential, path) : std::nullopt;
  return answer ? ComputeAccess::Reach{answer->verdict, answer->doubt}.of(audience) : audience;
}

Audience UnityFiles::in_holder(const catalog::Securable& holder, const PathRequest& request, Explanation* why) {
  const bool locates = request.use == PathUse::kLocate || request.use == PathUse::kRelocate;
  const bool writes = request.use == PathUse::kWrite || request.use == PathUse::kLoad;
  if (is_volume(holder)) {
    if (locates) return refusal("Unity Catalog does not allow a table to be stored in " + title_of(holder), why);
    const catalog::Securable home{catalog::Securable::Kind::kNamedCatalog, {std::string(holder.object.catalog()), ""}};
    return unity_.bound(home, writes, why) & unity_.may(writes ? "WRITE_VOLUME" : "READ_VOLUME", holder, why);
  }
  const catalog::UnityObject& location = *unity_.find(holder);
  if (writes && location.is_read_only) return refusal(title_of(holder) + " is read-only", why);
  const bool is_for_unity = request.database.find('.') != std::string_view::npos;
  const std::string_view privilege =
      writes ? "WRITE_FILES" : (locates && is_for_unity ? "CREATE_EXTERNAL_TABLE" : "READ_FILES");
  const Audience granted = unity_.bound(holder, writes, why) & unity_.has(privilege, holder, why);
  const Audience served = with_credential(location, request.path.location, granted);
  if (concerns(why, granted) && leaves_out(why, served))
    why->reasons = {absl::StrCat("the credential of ", title_of(holder), " may not read the files")};
  return served;
}

Audience UnityFiles::permits(const PathRequest& request, Explanation* why) {
  const resolver::PathRead& path = request.path;
  const catalog::Table* table = governing_table(path.location, path.uri, estate());
  const std::optional<catalog::Securable> holder =
      find_secrets(path.uri).empty() ? holder_of(path.location) : std::nullopt;
  const bool is_in_unity = request.view != nullptr && !request.view->view->name.catalog().empty();
  // With no owner to judge, the view's maker is taken to have had the right, as for the tables that it names.
  if (is_in_unity && (table != nullptr || holder) &&
      execution_in(unity_, principals(), *request.view).kind == ViewSecurity::Execution::Kind::kUnchecked)
    return everyone().in_doubt(absl::StrCat("no source names the owner of ", request.view->view->name.str(),
                                            ", and the view reads the path with its owner's rights"));
  if (table == nullptr && !holder) return workspace_.permits(request, why);
  Audience audience = table != nullptr ? on_table(*table, request, why) : in_holder(*holder, request, why);
  // A cluster from before Unity Catalog goes by its own credential.
  const bool has_cluster = std::ranges::any_of(compute_->resources(), &ComputeAccess::ComputeResource::is_cluster);
  if (is_in_unity || !path.location.is_cloud_uri || !has_cluster || (!acls_.has_grants() && compute_->acls_bind()))
    return audience;
  return audience | workspace_.permits(request, nullptr)
                        .in_doubt("a cluster without Unity Catalog may read the path with its own credential");
}

void UnityFiles::add_routes(const catalog::UnityObject& holder, const Target& target,
                            std::vector<StorageRoute>& found) {
  const catalog::Securable& id = holder.id;
  const auto add = [&](StorageRoute::Kind kind, std::string_view privilege, const Audience& who) {
    const std::string words = absl::StrReplaceAll(privilege, {{"_", " "}});
    found.push_back({kind, absl::StrCat(words, " on ", title_of(id)), short_title_of(id), holder.location.place,
                     with_credential(holder, target.files.path, who)});
    found.back().grants = unity_.right_to(privilege, id).grants;
  };
  if (target.wants_control) std::ranges::move(unity_.controls_over(id), std::back_inserter(found));
  if (is_volume(id)) return add(StorageRoute::Kind::kPermission, "READ_VOLUME", unity_.may("READ_VOLUME", id, nullptr));
  const Audience readers = unity_.has("READ_FILES", id, nullptr);
  add(StorageRoute::Kind::kPermission, "READ_FILES", readers);
  if (!table_makers_) table_makers_ = unity_.able_to_create("CREATE_TABLE");
  if (!volume_makers_) volume_makers_ = unity_.able_to_create("CREATE_VOLUME");
  add(StorageRoute::Kind::kClaim, "CREATE_EXTERNAL_TABLE",
      (unity_.has("CREATE_EXTERNAL_TABLE", id, nullptr) & *table_makers_) - readers);
  add(StorageRoute::Kind::kClaim, "CREATE_EXTERNAL_VOLUME",
      (unity_.has("CREATE_EXTERNAL_VOLUME", id, nullptr) & *volume_makers_) - readers);
  const catalog::Securable credential{catalog::Securable::Kind::kStorageCredential, {holder.credential, ""}};
  if (holder.credential.empty() || !unity_.has_grants()) return;
  found.push_back({StorageRoute::Kind::kPermission, "READ FILES on " + title_of(credential), holder.credential,
                   holder.place,
                   with_credential(holder, target.files.path, unity_.has("READ_FILES", credential, nullptr))});
  found.back().grants = unity_.right_to("READ_FILES", credential).grants;
}

std::vector<StorageRoute> UnityFiles::routes_to(const Target& target) {
  std::vector<StorageRoute> found = workspace_.routes_to(target);
  if (!target.is_foreign && !target.table.name.catalog().empty()) {
    if (target.wants_control)
      std::ranges::move(unity_.controls_over(UnityCatalog::securable_of(Object::of(target.table))),
                        std::back_inserter(found));
    return found;
  }
  catalog::ResolvedPath by_uri = target.files.path;
  by_uri.is_cloud_uri = true;
  const auto near = holders_.near(by_uri);
  // A table of Unity Catalog over the same files has its own privileges, and is reported as sharing them.
  if (near.empty() || governing_table(by_uri, "", estate()) != nullptr) return found;
  const std::optional<catalog::Securable> holder = holder_of(by_uri);
  for (const auto* entry : near) {
    const catalog::Securable& id = entry->item->id;
    const bool is_overruled = holder && is_volume(*holder) && !is_volume(id);
    if (!is_overruled && relate(by_uri, entry->path) >= catalog::Overlap::kContains)
      add_routes(*entry->item, target, found);
  }
  return found;
}

std::string UnityFiles::credential_for(const resolver::PathRead& read, const resolver::Summary& view) {
  const std::optional<catalog::Securable> holder = holder_of(read.location);
  if (!holder) return workspace_.credential_for(read, view);
  return absl::StrCat(is_volume(*holder) ? "READ VOLUME on " : "READ FILES on ", title_of(*holder));
}

std::vector<std::string> UnityFiles::gaps() {
  std::vector<std::string> gaps = workspace_.gaps();
  const auto is_location = [](const catalog::UnityObject& each) {
    return each.id.kind == catalog::Securable::Kind::kExternalLocation;
  };
  if (unity_.has_grants() && std::ranges::none_of(facts().access.unity_objects, is_location))
    gaps.emplace_back(
        "who reads files through Unity Catalog's external locations: no external locations were given, so this route "
        "is skipped. Add the output of `databricks external-locations list -o json` and their grants "
        "(docs/exports.md#unity-catalog)");
  return gaps;
}

}  // namespace viewshed::analyzer::access::databricks
