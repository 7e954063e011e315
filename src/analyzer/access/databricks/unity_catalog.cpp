#include "analyzer/access/databricks/unity_catalog.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "analyzer/access/databricks/databricks.h"
#include "analyzer/access/databricks/dynamic_views.h"
#include "base/wording.h"
#include "catalog/privileges.h"

namespace viewshed::analyzer::access::databricks {
namespace {

using catalog::Securable;

/// USAGE is the first model's word for both USE privileges.
bool includes(const catalog::Grant& grant, std::string_view privilege) {
  if (grant.denied) return false;
  if (grant.privilege == "USAGE")
    return privilege == (grant.on.kind == Securable::Kind::kDatabase ? "USE_SCHEMA" : "USE_CATALOG");
  return grant.privilege == privilege || (grant.privilege == "ALL" && catalog::is_among_all(privilege));
}

/// A refusal is explained only by the need that fails.
Audience all_of(std::initializer_list<absl::FunctionRef<Audience(Explanation*)>> needs, Explanation* why) {
  std::vector<Audience> each;
  for (const auto& need : needs) each.push_back(need(nullptr));
  Audience all = each.front();
  for (const Audience& one : std::span(each).subspan(1)) all &= one;
  for (std::size_t i = 0; why != nullptr && i < each.size(); ++i) {
    if (each[i].verdict(why->principal) == all.verdict(why->principal)) std::data(needs)[i](why);
  }
  return all;
}

class PlannedViews final : public ViewSecurity {
 public:
  PlannedViews(const Context& context, UnityCatalog& unity) : ViewSecurity(context), unity_(unity) {}

  Execution execution_of(const resolver::Summary& view) override { return execution_in(unity_, principals(), view); }

 private:
  UnityCatalog& unity_;
};

}  // namespace

UnityCatalog::UnityCatalog(const Context& context, bool is_planned) : CatalogPolicy(context), masks_(context) {
  grants_.add(facts().grants);
  const auto is_ours = [is_planned](const catalog::Grant& grant) {
    return is_planned || (catalog::is_unity_grant(grant) && grant.on.kind != Kind::kShare);
  };
  has_grants_ = is_planned || std::ranges::any_of(facts().grants, is_ours);
  for (const std::string_view privilege : {"USE_CATALOG", "USE_SCHEMA"}) {
    const auto gives_it = [&](const catalog::Grant& grant) {
      return is_ours(grant) && grant.on.object.name.empty() && grant.on.kind <= Kind::kNamedCatalog &&
             includes(grant, privilege) && (privilege == "USE_SCHEMA" || grant.on.kind != Kind::kDatabase);
    };
    if (context.options.assume_usage && has_grants_ && std::ranges::none_of(facts().grants, gives_it))
      assumed_.push_back(privilege);
  }
  for (const catalog::UnityObject& object : facts().access.unity_objects) {
    catalog::UnityObject& kept = objects_.try_emplace(object.id, object).first->second;
    if (kept.owner.name.empty()) kept.owner = object.owner;
    if (kept.location.uri.empty()) kept.location = object.location;
    if (kept.credential.empty()) kept.credential = object.credential;
    kept.is_isolated |= object.is_isolated;
  }
}

const catalog::UnityObject* UnityCatalog::find(const Securable& id) const {
  const auto found = objects_.find(id);
  return found == objects_.end() ? nullptr : &found->second;
}

Securable UnityCatalog::securable_of(const Object& object) {
  return {object.is_database() ? Kind::kDatabase : (object.function != nullptr ? Kind::kFunction : Kind::kTable),
          object.name};
}

std::optional<Securable> UnityCatalog::parent_of(const Securable& on) {
  if (!on.object.name.empty()) return Securable{Kind::kDatabase, {on.object.database, ""}};
  if (on.kind != Kind::kDatabase) return std::nullopt;
  const std::string_view name = on.object.catalog();
  return Securable{name.empty() ? Kind::kCatalog : Kind::kNamedCatalog, {std::string(name), ""}};
}

catalog::Principal UnityCatalog::owner_of(const Securable& on) const {
  for (const catalog::Grant* grant : grants_.on(on.kind, on.object.database, on.object.name)) {
    if (grant->privilege == "OWN" && !grant->denied) return grant->principal;
  }
  const auto owner_in = [](const auto& objects, const auto& name) {
    const auto found = objects.find(name);
    return found == objects.end() ? catalog::Principal() : found->second.owner;
  };
  if (on.kind == Kind::kDatabase) return owner_in(facts().databases, on.object.database);
  if (on.kind == Kind::kFunction) return owner_in(facts().functions, on.object);
  if (on.kind != Kind::kTable) return find(on) != nullptr ? find(on)->owner : catalog::Principal();
  return facts().tables.contains(on.object) ? owner_in(facts().tables, on.object) : owner_in(facts().views, on.object);
}

Audience UnityCatalog::granted(std::string_view privilege, const Securable& on) {
  const bool is_shared = on.object.name.empty();
  const auto key = std::tuple(on.kind, is_shared ? on.object.database : "", privilege);
  if (const auto known = is_shared ? inherited_.find(key) : inherited_.end(); known != inherited_.end())
    return known->second;
  const std::optional<Securable> parent = parent_of(on);
  Audience found = parent ? granted(privilege, *parent) : Audience();
  for (const catalog::Grant* grant : grants_.on(on.kind, on.object.database, on.object.name)) {
    if (includes(*grant, privilege)) principals().add_members(grant->principal, found);
  }
  if (is_shared) inherited_.emplace(key, found);
  return found;
}

// Ownership is not inherited: the owner of a schema may only grant on what it holds.
Audience UnityCatalog::has(std::string_view privilege, const Securable& on, Explanation* why) {
  const Audience owners = principals().members(owner_of(on));
  if (std::ranges::count(assumed_, privilege) > 0) return everyone();
  Audience audience = granted(privilege, on) | owners;
  if (!has_grants_) audience |= everyone().in_doubt("no source gives the grants of Unity Catalog");
  if (why == nullptr) return audience;
  if (concerns(why, owners)) why->add(absl::StrCat(owner_of(on).name, " owns ", title_of(on)));
  for (std::optional<Securable> scope = on; scope; scope = parent_of(*scope)) {
    for (const catalog::Grant* grant : grants_.on(scope->kind, scope->object.database, scope->object.name)) {
      if (includes(*grant, privilege) && concerns(why, principals().members(grant->principal))) {
        why->add(describe(*grant), grant->place, short_title_of(grant->on));
      }
    }
  }
  if (leaves_out(why, audience)) {
    why->add(absl::StrCat("no grant gives ", name_of(*why), " ", absl::StrReplaceAll(privilege, {{"_", " "}}), " on ",
                          title_of(on)));
  }
  return audience;
}

Audience UnityCatalog::uses_parents(const Securable& on, Explanation* why) {
  const std::optional<Securable> parent = parent_of(on);
  if (!parent) return everyone();
  return may(parent->kind == Kind::kDatabase ? "USE_SCHEMA" : "USE_CATALOG", *parent, why);
}

Audience UnityCatalog::may(std::string_view privilege, const Securable& on, Explanation* why) {
  return all_of({[&](Explanation* asked) { return has(privilege, on, asked); },
                 [&](Explanation* asked) { return uses_parents(on, asked); }},
                why);
}

Audience UnityCatalog::manages(const Securable& on, Explanation* why) {
  Audience audience = may("MANAGE", on, why);
  for (std::optional<Securable> scope = parent_of(on); scope; scope = parent_of(*scope)) {
    audience |= principals()
                    .members(owner_of(*scope))
                    .in_doubt("the owner of " + title_of(*scope) +
                              " may drop the objects in it, and make some changes to them");
  }
  return audience;
}

Audience UnityCatalog::sees(const Securable& on, Explanation* why) {
  Audience others = has("BROWSE", on, nullptr) | manages(on, nullptr);
  if (on.kind == Kind::kTable) others |= may("MODIFY", on, nullptr);
  if (why != nullptr && others.sure().contains(why->principal)) {
    why->add(absl::StrCat(name_of(*why), " may browse, change or manage ", title_of(on)));
    why = nullptr;
  }
  return others | may(on.kind == Kind::kDatabase ? "USE_SCHEMA" : "SELECT", on, why);
}

Audience UnityCatalog::bound(const Securable& on, bool writes, Explanation* why) const {
  const auto& all = facts().access.workspace_bindings;
  const auto bindings = std::ranges::find(all, on, &catalog::WorkspaceBindings::on);
  const bool is_isolated =
      find(on) != nullptr ? find(on)->is_isolated : bindings != all.end() && !bindings->workspaces.empty();
  if (!context().options.is_for_statement || !is_isolated) return everyone();
  const std::optional<std::string_view> workspace = setting_of(facts(), catalog::kWorkspaceSetting);
  if (bindings == all.end() || !workspace) {
    return everyone().in_doubt(absl::StrCat(
        title_of(on), " is open only to some workspaces; add its bindings, and set ", catalog::kWorkspaceSetting));
  }
  const auto is_in = [&workspace](const std::vector<std::string>& ids) {
    return std::ranges::count(ids, *workspace) > 0;
  };
  if (is_in(bindings->workspaces) && !(writes && is_in(bindings->read_only))) return everyone();
  if (why != nullptr)
    why->add(absl::StrCat(title_of(on), is_in(bindings->workspaces) ? " is read-only in" : " is not bound to",
                          " the workspace ", *workspace));
  return {};
}

Audience UnityCatalog::permits(Action action, const Object& object, Explanation* why) {
  const bool writes = action >= Action::kInsert && action <= Action::kCreateView;
  const Securable home{Kind::kNamedCatalog, {std::string(object.name.catalog()), ""}};
  Audience here = bound(home, writes, why);
  return here.possible().empty() ? here : here & by_privileges(action, object, why);
}

std::vector<Restriction> UnityCatalog::restrictions_on(const Object& object) {
  std::vector<Restriction> found = masks_.on(object);
  if (object.view != nullptr) std::ranges::move(restrictions_in(*object.view, principals()), std::back_inserter(found));
  return found;
}

Audience UnityCatalog::able_to_create(std::string_view privilege) {
  Audience audience;
  for (const auto& [name, database] : facts().databases) {
    const Securable schema{Kind::kDatabase, {name, ""}};
    if (!schema.object.catalog().empty())
      audience |= has(privilege, schema, nullptr) & may("USE_SCHEMA", schema, nullptr);
  }
  // One who makes a schema owns it.
  for (const catalog::Grant& grant : facts().grants) {
    if (grant.on.kind == Kind::kNamedCatalog && includes(grant, "CREATE_SCHEMA"))
      audience |= principals().members(grant.principal) & has("USE_CATALOG", grant.on, nullptr);
  }
  return audience;
}

std::vector<StorageRoute> UnityCatalog::controls_over(const Securable& on) {
  std::vector<StorageRoute> found;
  const auto add = [&](std::string cause, const Place& place, Audience who) {
    found.push_back({.kind = StorageRoute::Kind::kControl,
                     .cause = std::move(cause),
                     .place = place,
                     .who = std::move(who),
                     .is_by_name = on.kind == Kind::kTable});
  };
  for (std::optional<Securable> scope = on; scope; scope = parent_of(*scope)) {
    add("owning " + title_of(*scope), {}, principals().members(owner_of(*scope)) & uses_parents(*scope, nullptr));
    for (const catalog::Grant* grant : grants_.on(scope->kind, scope->object.database, scope->object.name)) {
      if (includes(*grant, "MANAGE"))
        add("MANAGE on " + title_of(*scope), grant->place,
            principals().members(grant->principal) & uses_parents(*scope, nullptr));
    }
  }
  add("being the metastore admin", {}, principals().members(owner_of({Kind::kMetastore})));
  return found;
}

std::vector<std::string> UnityCatalog::gaps() {
  std::vector<std::string> gaps;
  const auto is_ours = [](const auto& entry) { return !entry.first.catalog().empty(); };
  if (std::ranges::none_of(facts().tables, is_ours) && std::ranges::none_of(facts().views, is_ours)) return gaps;
  if (!has_grants_)
    gaps.emplace_back(
        "who may read the objects of Unity Catalog: its grants were not given, so the readers of these objects are "
        "unknown. Run `viewshed collect databricks` (docs/collect.md), or export the grants "
        "(docs/exports.md#unity-catalog)");
  for (const std::string_view privilege : assumed_) {
    gaps.push_back(absl::StrCat("who has ", absl::StrReplaceAll(privilege, {{"_", " "}}),
                                ": the given grants never include this privilege, so everyone is assumed to have it. "
                                "Add the grants on catalogs and schemas (docs/exports.md#unity-catalog)"));
  }
  if (lacks_tags())
    gaps.emplace_back(
        "Unity Catalog policies that depend on tags: no tags were given, so it is unknown which tables and columns "
        "they apply to. Add the tag tables of system.information_schema (docs/exports.md#unity-catalog)");
  const auto is_placeless = [&](const auto& entry) {
    return is_ours(entry) && !entry.second.external && entry.second.location.uri.empty();
  };
  if (const auto count = std::ranges::count_if(facts().tables, is_placeless); count > 0) {
    gaps.push_back(absl::StrCat(
        "who can open the files of ", count_of(count, "managed table"),
        " of Unity Catalog: their locations were not given, so direct access to their files is skipped. Add the output "
        "of `databricks tables list -o json` for each schema (docs/exports.md#unity-catalog)"));
  }
  return gaps;
}

Audience UnityCatalog::by_privileges(Action action, const Object& object, Explanation* why) {
  const Securable on = securable_of(object);
  const auto reads = [&](Explanation* asked) {
    return may(object.function != nullptr ? "EXECUTE" : "SELECT", on, asked);
  };
  const auto modifies = [&](Explanation* asked) { return has("MODIFY", on, asked); };
  switch (action) {
    case Action::kSelect:
    case Action::kShowDetails:
    case Action::kShowCreate:
    case Action::kRepublish:
    case Action::kLend: return reads(why);
    case Action::kDescribe:
    case Action::kSee: return sees(on, why);
    case Action::kInsert:
    case Action::kUpdate:
    case Action::kDelete:
    case Action::kTruncate: return all_of({modifies, reads}, why);
    case Action::kAlter:
      return manages(on, why) | may("MODIFY", on, nullptr).in_doubt("MODIFY allows some changes to a table");
    case Action::kDrop: return manages(on, why);
    case Action::kCreateTable:
    case Action::kCreateView:
      return all_of({[&](Explanation* asked) { return has("CREATE_TABLE", *parent_of(on), asked); },
                     [&](Explanation* asked) { return uses_parents(on, asked); }},
                    why);
    case Action::kList:
    case Action::kUse:
      return may("USE_SCHEMA", on, why) | has("BROWSE", on, nullptr).in_doubt("BROWSE may be enough for this");
    case Action::kFollowLink:
    case Action::kRunCode:
    case Action::kConnect: break;
  }
  return everyone();
}

std::vector<AccessRule> UnityCatalog::rules_on(const Object& object) {
  std::vector<AccessRule> rules;
  for (std::optional<Securable> scope = securable_of(object); scope; scope = parent_of(*scope)) {
    for (const catalog::Grant* grant : grants_.on(scope->kind, scope->object.database, scope->object.name))
      add_rule(*grant, rules);
  }
  return rules;
}

Right UnityCatalog::right_to(std::string_view privilege, const Securable& on) const {
  Right right{.regardless = principals().members(owner_of(on)).possible()};
  for (std::optional<Securable> scope = on; scope; scope = parent_of(*scope)) {
    for (const catalog::Grant* grant : grants_.on(scope->kind, scope->object.database, scope->object.name)) {
      if (includes(*grant, privilege)) right.grants.push_back(grant);
    }
  }
  return right;
}

std::vector<Right> UnityCatalog::rights_to_read(const Object& object) {
  std::vector<Right> rights = {right_to("SELECT", securable_of(object))};
  for (auto above = parent_of(securable_of(object)); above; above = parent_of(*above)) {
    const std::string_view privilege = above->kind == Kind::kDatabase ? "USE_SCHEMA" : "USE_CATALOG";
    if (std::ranges::count(assumed_, privilege) == 0) rights.push_back(right_to(privilege, *above));
  }
  return rights;
}

ViewSecurity::Execution execution_in(UnityCatalog& unity, const Principals& principals, const resolver::Summary& view) {
  using enum ViewSecurity::Execution::Kind;
  const Object object = Object::of(view);
  const catalog::Principal owner = unity.owner_of(UnityCatalog::securable_of(object));
  // Nobody makes a view without the right to read what it names. A materialized one has its own rows.
  if (owner.name.empty() || view.view->materialized) return {kUnchecked};
  return {kDefiner, principals.identify({owner.name}).in_full,
          absl::StrCat(object.str(), " runs as its owner, ", owner.name)};
}

Parts assemble_unity_catalog(const Context& context) {
  auto unity = std::make_unique<UnityCatalog>(context, /*is_planned=*/true);
  Parts parts{.storage = std::make_unique<NoPaths>(context), .views = std::make_unique<PlannedViews>(context, *unity)};
  parts.catalog = std::move(unity);
  return parts;
}

}  // namespace viewshed::analyzer::access::databricks
