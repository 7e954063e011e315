#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "analyzer/access/databricks/databricks.h"
#include "analyzer/access/grant_index.h"
#include "analyzer/access/matching.h"

// Delta Sharing: a recipient reads what is in the shares that are granted to it.
namespace viewshed::analyzer::access::databricks {
namespace {

bool is_on_share(const catalog::Grant& grant) {
  return grant.on.kind == catalog::Securable::Kind::kShare && grant.privilege == "SELECT";
}

class Shares final : public CatalogPolicy {
 public:
  explicit Shares(const Context& context) : CatalogPolicy(context) {
    grants_.add(facts().grants);
    for (const catalog::SharedObject& each : facts().access.shared_objects)
      shared_[{each.on.kind, each.on.object}].push_back(&each);
  }

  [[nodiscard]] bool has_grants() const override { return true; }

  /// Calls `visit` with each grant to a recipient on a share that holds the securable, or its schema.
  void for_each_grant(const catalog::Securable& on,
                      absl::FunctionRef<void(const catalog::SharedObject&, const catalog::Grant&)> visit) const {
    for (const Key& key : {Key{on.kind, on.object}, Key{GrantIndex::Kind::kDatabase, {on.object.database, ""}}}) {
      const auto found = shared_.find(key);
      if (found == shared_.end()) continue;
      for (const catalog::SharedObject* each : found->second) {
        for (const catalog::Grant* grant : grants_.on(GrantIndex::Kind::kShare, each->share)) {
          if (is_on_share(*grant)) visit(*each, *grant);
        }
      }
    }
  }

  Audience permits(Action action, const Object& object, Explanation* why) override {
    Audience audience;
    for_each_grant({GrantIndex::Kind::kTable, object.name}, [&](const catalog::SharedObject& shared,
                                                                const catalog::Grant& grant) {
      const Audience recipient = action <= Action::kSee ? principals().user(grant.principal.name) : Audience();
      if (concerns(why, recipient))
        why->add(absl::StrCat("share ", shared.share, " holds ", object.str(), ", and is granted to ", name_of(*why)),
                 grant.place, shared.share);
      audience |= recipient;
    });
    if (leaves_out(why, audience))
      why->add(absl::StrCat("no share lets the recipient ", name_of(*why), " do this to ", object.str()));
    return audience;
  }

  std::vector<Restriction> restrictions_on(const Object& object) override {
    Audience in_part;
    Audience whole;
    for_each_grant({GrantIndex::Kind::kTable, object.name},
                   [&](const catalog::SharedObject& shared, const catalog::Grant& grant) {
                     (shared.is_in_part ? in_part : whole) |= principals().user(grant.principal.name);
                   });
    std::vector<Restriction> found(in_part.possible().empty() ? 0 : 1);
    for (Restriction& filter : found) filter.bound = in_part - whole;
    return found;
  }

  std::vector<Treatment> treatments_of(const Object& object, PrincipalId reader) override {
    const auto binds = [reader](const Restriction& each) { return each.bound.verdict(reader) != Verdict::kDeny; };
    if (std::ranges::none_of(restrictions_on(object), binds)) return {};
    return {{.obstacle = "a share includes only some partitions, and viewshed does not read which ones"}};
  }

  std::vector<AccessRule> rules_on(const Object& object) override {
    std::vector<AccessRule> rules;
    for_each_grant({GrantIndex::Kind::kTable, object.name},
                   [&](const catalog::SharedObject& shared, const catalog::Grant& grant) {
                     rules.push_back({AccessRule::Kind::kGrant, grant.principal.name, shared.share, shared.place});
                   });
    return rules;
  }

  std::vector<Right> rights_to_read(const Object& object) override {
    std::vector<Right> rights(1);
    for_each_grant(
        {GrantIndex::Kind::kTable, object.name},
        [&](const catalog::SharedObject&, const catalog::Grant& grant) { rights[0].grants.push_back(&grant); });
    return rights;
  }

 private:
  using Key = std::pair<GrantIndex::Kind, ObjectName>;

  GrantIndex grants_;
  absl::flat_hash_map<Key, std::vector<const catalog::SharedObject*>> shared_;
};

/// A shared volume gives the files of whatever table lies in it.
class SharedVolumes final : public StoragePolicy {
 public:
  SharedVolumes(const Context& context, const Shares& shares) : StoragePolicy(context) {
    for (const catalog::UnityObject& volume : facts().access.unity_objects) {
      if (volume.id.kind != catalog::Securable::Kind::kVolume || volume.location.uri.empty()) continue;
      shares.for_each_grant(volume.id, [&](const catalog::SharedObject& shared, const catalog::Grant& grant) {
        routes_.add(resolve(volume.location.uri),
                    {.cause = absl::StrCat(title_of(volume.id), " in share ", shared.share),
                     .object = shared.share,
                     .place = shared.place,
                     .who = principals().user(grant.principal.name),
                     .grants = {&grant}});
      });
    }
  }

  Audience permits(const PathRequest& request, Explanation* /*why*/) override {
    return request.view != nullptr ? everyone() : Audience();
  }
  std::string credential_for(const resolver::PathRead& /*read*/, const resolver::Summary& /*view*/) override {
    return {};
  }

  std::vector<StorageRoute> routes_to(const Target& target) override {
    std::vector<StorageRoute> found;
    for (const auto* entry : routes_.near(target.files.path)) {
      if (relate(target.files.path, entry->path) >= catalog::Overlap::kContains) found.push_back(entry->item);
    }
    return found;
  }

 private:
  CloudPaths<StorageRoute> routes_;
};

class SharedViews final : public ViewSecurity {
 public:
  using ViewSecurity::ViewSecurity;
  Execution execution_of(const resolver::Summary& /*view*/) override { return {Execution::Kind::kUnchecked}; }
};

}  // namespace

constexpr Naming kRecipientNaming{.anyone = "any recipient",
                                  .means_everyone = [](const catalog::Principal& /*principal*/) { return false; },
                                  .key_of = [](std::string_view name) { return absl::AsciiStrToLower(name); }};

bool has_shares(const catalog::EstateFacts& facts) {
  return !facts.access.shared_objects.empty() && std::ranges::any_of(facts.grants, is_on_share);
}

void enrol_recipients(const catalog::EstateFacts& facts, Roster& roster) {
  for (const catalog::Grant& grant : facts.grants) {
    if (is_on_share(grant)) roster.add(catalog::Principal::Kind::kUser, grant.principal.name);
  }
}

Parts assemble_sharing(const Context& context) {
  auto shares = std::make_unique<Shares>(context);
  Parts parts{.storage = std::make_unique<SharedVolumes>(context, *shares),
              .views = std::make_unique<SharedViews>(context)};
  parts.catalog = std::move(shares);
  return parts;
}

}  // namespace viewshed::analyzer::access::databricks
