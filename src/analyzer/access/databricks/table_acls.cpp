#include "analyzer/access/databricks/table_acls.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "analyzer/access/databricks/dynamic_views.h"
#include "base/wording.h"

namespace viewshed::analyzer::access::databricks {
namespace {

bool gives(const catalog::Grant& grant, std::string_view privilege) {
  return grant.privilege == privilege || grant.privilege == "ALL";
}

}  // namespace

TableAcls::TableAcls(const Context& context, std::shared_ptr<const ComputeAccess> compute)
    : CatalogPolicy(context), compute_(std::move(compute)) {
  grants_.add(facts().grants);
  has_grants_ = !std::ranges::all_of(facts().grants, catalog::is_unity_grant);
  const auto gives_usage = [](const catalog::Grant& grant) {
    const bool is_legacy = grant.on.kind <= Kind::kDatabase && grant.on.object.catalog().empty();
    return is_legacy && gives(grant, "USAGE");
  };
  lacks_usage_ = std::ranges::none_of(facts().grants, gives_usage);
  assumes_usage_ = context.options.assume_usage && lacks_usage_;
}

TableAcls::Scope TableAcls::scope_of(const Object& object) {
  if (object.is_database()) return {Kind::kDatabase, object.name.database, ""};
  return {object.function != nullptr ? Kind::kFunction : Kind::kTable, object.name.database, object.name.name};
}

std::optional<TableAcls::Scope> TableAcls::parent_of(const Scope& scope) {
  if (scope.kind == Kind::kCatalog || scope.kind == Kind::kAnyFile) return std::nullopt;
  return scope.kind == Kind::kDatabase ? Scope{} : Scope{Kind::kDatabase, scope.database, ""};
}

// On the securable and all above it.
TableAcls::Holders TableAcls::holders(std::string_view privilege, const Scope& scope) {
  const bool is_shared = scope.name.empty();
  const auto key = std::tuple(scope.kind, std::string(is_shared ? scope.database : ""), privilege);
  if (const auto known = is_shared ? inherited_.find(key) : inherited_.end(); known != inherited_.end())
    return known->second;
  const std::optional<Scope> parent = parent_of(scope);
  Holders found = parent ? holders(privilege, *parent) : Holders();
  for (const catalog::Grant* grant : grants_.on(scope.kind, scope.database, scope.name)) {
    if (gives(*grant, privilege))
      principals().add_members(grant->principal, grant->denied ? found.denied : found.granted);
  }
  if (is_shared) inherited_.emplace(key, found);
  return found;
}

// An OWN grant may be all that is known of a schema.
catalog::Principal TableAcls::owner_of(const Object& object) const {
  if (!object.owner.name.empty()) return object.owner;
  const Scope scope = scope_of(object);
  for (const catalog::Grant* grant : grants_.on(scope.kind, scope.database, scope.name)) {
    if (grant->privilege == "OWN" && !grant->denied) return grant->principal;
  }
  return {};
}

const Audience& TableAcls::schema_owners(const std::string& database) {
  const auto [entry, is_new] = schema_owners_.try_emplace(database);
  if (is_new) entry->second = principals().members(owner_of(Object::database(database, facts())));
  return entry->second;
}

void TableAcls::explain(std::string_view privilege, const Scope& start, bool is_denied, Explanation& why) const {
  for (std::optional<Scope> scope = start; scope; scope = parent_of(*scope)) {
    for (const catalog::Grant* grant : grants_.on(scope->kind, scope->database, scope->name)) {
      if (!gives(*grant, privilege) || grant->denied != is_denied) continue;
      if (principals().members(grant->principal).possible().contains(why.principal)) {
        why.add(describe(*grant), grant->place, short_title_of(grant->on));
      }
    }
  }
}

Audience TableAcls::has(std::string_view privilege, const Scope& scope, Explanation* why, const Audience& owners) {
  const Holders found = holders(privilege, scope);
  const Audience above_grants = owners | Audience(admins());
  Audience audience = (found.granted | above_grants) - found.denied;
  if (!found.denied.possible().empty()) {
    const Audience contested = above_grants & Audience(found.denied.sure());
    audience |= contested.in_doubt("it is not documented whether a DENY applies to an owner or an admin");
    // Nobody denies an owner on purpose, so a group that they are not known to be in does not count against them.
    audience |= above_grants - Audience(found.denied.sure());
  }
  if (!has_grants()) audience |= everyone().in_doubt("no source gives the grants");
  if (why == nullptr) return audience;

  const std::string& name = name_of(*why);
  const std::string title = short_title_of({scope.kind, {std::string(scope.database), std::string(scope.name)}});
  const std::size_t before = why->reasons.size();
  if (admins().contains(why->principal)) why->add(name + " is a workspace admin");
  if (owners.sure().contains(why->principal)) why->add(absl::StrCat(name, " owns ", title));
  if (audience.verdict(why->principal) != Verdict::kAllow) explain(privilege, scope, true, *why);
  if (audience.verdict(why->principal) != Verdict::kDeny && !above_grants.sure().contains(why->principal))
    explain(privilege, scope, false, *why);
  if (why->reasons.size() == before && has_grants()) {
    why->add(absl::StrCat("no grant gives ", name, " ", privilege, " on ",
                          scope.kind == Kind::kDatabase ? "schema " : "", title));
  }
  return audience;
}

Audience TableAcls::usage(const std::string& database, Explanation* why) {
  return assumes_usage_ ? everyone() : has("USAGE", {Kind::kDatabase, database, ""}, why, schema_owners(database));
}

// `own` and USAGE on the schema. A refusal is explained only by the half that fails.
Audience TableAcls::with_usage(const Audience& own, const std::string& database, std::size_t reasons_before,
                               Explanation* why) {
  const Audience used = usage(database, nullptr);
  if (why == nullptr) return own & used;
  if (used.verdict(why->principal) < own.verdict(why->principal)) why->reasons.resize(reasons_before);
  if (used.verdict(why->principal) <= own.verdict(why->principal)) usage(database, why);
  return own & used;
}

Audience TableAcls::privileged(std::string_view privilege, const Object& object, Explanation* why) {
  const std::size_t before = why != nullptr ? why->reasons.size() : 0;
  const Scope scope = scope_of(object);
  Audience own = has(privilege, scope, why, principals().members(owner_of(object)));
  if (const Audience& above = schema_owners(object.name.database); !(above.sure() - own.sure()).empty()) {
    own |= (Audience(above.sure()) - holders(privilege, scope).denied)
               .in_doubt("it is not documented whether a schema's owner has rights on another owner's objects in it");
  }
  return with_usage(own, object.name.database, before, why);
}

Audience TableAcls::owned(const Object& object, Explanation* why) {
  const std::size_t before = why != nullptr ? why->reasons.size() : 0;
  const catalog::Principal owner = owner_of(object);
  if (why != nullptr) {
    why->add(admins().contains(why->principal)
                 ? name_of(*why) + " is a workspace admin"
                 : absl::StrCat(object.str(), owner.name.empty() ? " has no owner" : " is owned by ", owner.name));
  }
  Audience owners = principals().members(owner) | Audience(admins());
  if (!has_grants()) owners |= everyone().in_doubt("no source gives the grants");
  return with_usage(owners, object.name.database, before, why);
}

Audience TableAcls::by_grants(Action action, const Object& object, Explanation* why) {
  const std::string& database = object.name.database;
  switch (action) {
    case Action::kLend:
    case Action::kSelect: return privileged("SELECT", object, why);
    case Action::kDescribe:
    case Action::kShowDetails:
    case Action::kShowCreate: return privileged("READ_METADATA", object, why);
    case Action::kSee: return everyone() - (holders("SELECT", scope_of(object)).denied - Audience(admins()));
    case Action::kRepublish:
      return privileged("SELECT", object, why) |
             everyone().in_doubt(
                 "it is not documented whether a view's creator needs SELECT on the objects that it reads");
    case Action::kInsert:
    case Action::kUpdate:
    case Action::kTruncate:
    case Action::kDelete: return privileged("MODIFY", object, why);
    case Action::kAlter:
    case Action::kDrop: return owned(object, why);
    case Action::kCreateTable:
    case Action::kCreateView: return privileged("CREATE", Object::database(database, facts()), why);
    case Action::kList:
    case Action::kUse:
      return usage(database, why) | everyone().in_doubt("it is not documented whether this needs USAGE on the schema");
    case Action::kConnect: return on_any_file("SELECT", why);
    case Action::kFollowLink:
    case Action::kRunCode: break;
  }
  return everyone();
}

Audience TableAcls::without_acls(Action action, const Object& object, Explanation* why) {
  Audience audience;
  for (const ComputeAccess::ComputeResource& resource : compute_->resources()) {
    Audience there = resource.users;
    if (object.table != nullptr && action == Action::kSelect) {
      for (const TableFiles& files : files_of(*object.table, estate()))
        there = compute_->reach(resource, files.path).of(there);
    }
    if (resource.may_enforce()) {
      there = (there & by_grants(action, object, why)) | there.in_doubt(resource.doubt_about_mode());
    } else if (why != nullptr) {
      why->add(
          resource.title + (concerns(why, there) ? " enforces no table ACL"
                                                 : " is not open to this user, or has no credential for the files"),
          resource.place, resource.name);
    }
    audience |= there;
  }
  return audience;
}

Audience TableAcls::permits(Action action, const Object& object, Explanation* why) {
  if (!compute_->acls_bind()) return without_acls(action, object, why);
  if (context().options.compute.empty()) return by_grants(action, object, why);
  const ComputeAccess::ComputeResource& chosen = compute_->resources().front();
  if (!leaves_out(why, chosen.users)) return chosen.users & by_grants(action, object, why);
  why->add(absl::StrCat(name_of(*why), " may not use ", chosen.title));
  return chosen.users & by_grants(action, object, nullptr);
}

std::vector<Restriction> TableAcls::restrictions_on(const Object& object) {
  return object.view != nullptr ? restrictions_in(*object.view, principals()) : std::vector<Restriction>();
}

Audience TableAcls::creators() {
  Audience audience = has("CREATE", {}, nullptr) & has("USAGE", {}, nullptr);
  for (const auto& [name, database] : facts().databases) {
    const Object schema = Object::database(name, facts());
    if (schema.name.catalog().empty()) audience |= privileged("CREATE", schema, nullptr);
  }
  return audience;
}

std::vector<AccessRule> TableAcls::rules_on(const Object& object) {
  std::vector<AccessRule> rules;
  for (const catalog::Grant* grant : grants_.on_and_above(object.name)) add_rule(*grant, rules);
  return rules;
}

std::vector<const catalog::Grant*> TableAcls::grants_of(std::string_view privilege, const Scope& start) const {
  std::vector<const catalog::Grant*> found;
  for (std::optional<Scope> scope = start; scope; scope = parent_of(*scope)) {
    for (const catalog::Grant* grant : grants_.on(scope->kind, scope->database, scope->name)) {
      if (gives(*grant, privilege) && !grant->denied) found.push_back(grant);
    }
  }
  return found;
}

std::vector<Right> TableAcls::rights_to_read(const Object& object) {
  if (!compute_->acls_bind()) return {};
  const PrincipalSet above = schema_owners(object.name.database).possible() | admins();
  std::vector<Right> rights = {
      {grants_of("SELECT", scope_of(object)), above | principals().members(owner_of(object)).possible()}};
  if (!lacks_usage_) rights.push_back({grants_of("USAGE", {Kind::kDatabase, object.name.database, ""}), above});
  return rights;
}

Place TableAcls::place_of_any_file(std::string_view privilege) const {
  const auto grants = grants_.on(Kind::kAnyFile);
  const auto first =
      std::ranges::find_if(grants, [privilege](const catalog::Grant* grant) { return gives(*grant, privilege); });
  return first == grants.end() ? Place() : (*first)->place;
}

std::optional<Audience> TableAcls::chained(const resolver::Summary& view, const Object& input, Explanation* why) {
  const catalog::Principal owner = owner_of(input);
  if (!compute_->acls_bind() || owner.name.empty() ||
      !absl::EqualsIgnoreCase(owner.name, owner_of(Object::of(view)).name))
    return std::nullopt;
  if (why != nullptr) {
    why->add(absl::StrCat(input.str(), " has the same owner as the view, ", owner.name,
                          ", so the reader needs no privilege on it"));
    if (!usage(input.name.database, nullptr).sure().contains(why->principal)) {
      why->add(absl::StrCat("this assumes that USAGE on schema ", input.name.database, " is then not checked either"));
    }
  }
  const PrincipalSet refused = denied(input);
  if (refused.empty()) return everyone();
  return (everyone() - Audience(refused)) |
         Audience(refused).in_doubt(absl::StrCat("it is not documented whether the DENY on ", input.str(),
                                                 " applies when it is read through a view with the same owner"));
}

std::vector<std::string> TableAcls::assumptions() const {
  if (!facts().access.given.clusters && compute_->resources().back().name.empty()) {
    return {"assumes compute that enforces table ACLs: no source gives the clusters"};
  }
  std::vector<std::string> open;
  for (const ComputeAccess::ComputeResource& resource : compute_->resources()) {
    if (!resource.enforces()) open.push_back(resource.title);
  }
  if (!compute_->acls_bind() || open.empty()) return {};
  return {absl::StrCat("this answer applies to compute that enforces table ACLs; they are not enforced on ",
                       list_of(open, open.size()))};
}

std::vector<std::string> TableAcls::gaps() {
  std::vector<std::string> gaps;
  if (lacks_usage_ && has_grants()) {
    gaps.push_back(
        absl::StrCat("who has USAGE on each schema: the given grants include no USAGE, so ",
                     assumes_usage_ ? "everyone is" : "only admins and schema owners are",
                     " assumed to have it. Add the output of SHOW GRANTS ON SCHEMA (docs/exports.md#databricks)"));
  }
  const auto has_owner = [](const auto& entry) { return !entry.second.owner.name.empty(); };
  const bool names_owners =
      std::ranges::any_of(facts().views, has_owner) && std::ranges::any_of(facts().tables, has_owner);
  const auto is_ours = [](const auto& entry) { return entry.first.catalog().empty(); };
  if (has_grants() && std::ranges::any_of(facts().views, is_ours) && !facts().tables.empty() && !names_owners) {
    gaps.emplace_back(
        "who reads a table through a view of the same owner: the owners of the tables or views were not given, so no "
        "view is assumed to have the same owner as its tables. Add the output of SHOW GRANTS for each table and view, "
        "with its OWN rows (docs/exports.md#databricks)");
  }
  return gaps;
}

}  // namespace viewshed::analyzer::access::databricks
