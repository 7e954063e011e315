#include "analyzer/access/people.h"

#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <array>
#include <set>

namespace viewshed::analyzer::access {
namespace {

using catalog::Principal;
using PrincipalKind = catalog::Principal::Kind;

constexpr std::string_view kAdminRole = "admin";

/// Databricks names a person by e-mail address, and a service principal by UUID.
bool looks_like_user(std::string_view name) {
  constexpr std::size_t kUuidLength = 36;
  return absl::StrContains(name, '@') || (name.size() == kUuidLength && std::ranges::count(name, '-') == 4);
}

using VisitPrincipal = absl::FunctionRef<void(PrincipalKind, std::string_view)>;

void visit_owners(const catalog::EstateFacts& facts, VisitPrincipal visit) {
  const auto visit_all = [&visit](const auto& objects) {
    for (const auto& [name, object] : objects) visit(object.owner.kind, object.owner.name);
  };
  visit_all(facts.databases);
  visit_all(facts.tables);
  visit_all(facts.views);
  visit_all(facts.functions);
}

void visit_ranger_principals(const catalog::EstateFacts& facts, VisitPrincipal visit) {
  for (const catalog::RangerPolicy& policy : facts.access.ranger_policies) {
    for (const auto* items : {&policy.allow, &policy.allow_exceptions, &policy.deny, &policy.deny_exceptions}) {
      for (const catalog::RangerPolicy::Item& item : *items) {
        for (const Principal& principal : item.principals) {
          if (!principal.name.starts_with('{')) visit(principal.kind, principal.name);
        }
      }
    }
  }
}

void visit_hadoop_principals(const catalog::EstateFacts& facts, VisitPrincipal visit) {
  for (const catalog::Grant& grant : facts.access.creator_grants) visit(grant.principal.kind, grant.principal.name);
  for (const catalog::FileListing& listing : facts.access.listings) {
    for (const catalog::FilePermissions& permissions : listing.permissions) {
      visit(PrincipalKind::kUser, permissions.owner);
      visit(PrincipalKind::kGroup, permissions.group);
      for (const auto& entry : permissions.entries) visit(entry.principal.kind, entry.principal.name);
    }
  }
  visit_ranger_principals(facts, visit);
  for (const std::string& name : list_setting_of(facts, "ranger.plugin.hive.super.users")) {
    visit(PrincipalKind::kUser, name);
  }
  for (const std::string& name : list_setting_of(facts, "ranger.plugin.hive.super.groups")) {
    visit(PrincipalKind::kGroup, name);
  }
}

void visit_aws_principals(const catalog::EstateFacts& facts, VisitPrincipal visit) {
  for (const catalog::LakePermission& permission : facts.access.lake_permissions) {
    visit(PrincipalKind::kUser, permission.principal);
  }
  for (const catalog::LakeSettings& settings : facts.access.lake_settings) {
    for (const std::string& admin : settings.admins) visit(PrincipalKind::kUser, admin);
  }
  visit_owners(facts, [&visit](PrincipalKind /*kind*/, std::string_view name) {
    if (name.starts_with("arn:")) visit(PrincipalKind::kUser, name);
  });
}

Realm realm_of(Model model) {
  if (model == Model::kDatabricks) return Realm::kDatabricks;
  return model == Model::kLakeFormation ? Realm::kAws : Realm::kHadoop;
}

bool ranger_has_admin_role(const catalog::EstateFacts& facts) {
  bool found = false;
  visit_ranger_principals(facts, [&found](PrincipalKind kind, std::string_view name) {
    found |= kind == PrincipalKind::kRole && absl::EqualsIgnoreCase(name, kAdminRole);
  });
  return found;
}

}  // namespace

class People::Builder {
 public:
  Builder(People& people, const Evidence& evidence) : people_(people), evidence_(evidence), facts_(evidence.facts) {}

  void build(std::span<const Asker> askers) {
    gather_memberships();
    gather_names(askers);
    find_open_collectives();
    number_everyone();
    for (const Asker& asker : askers) {
      if (!asker.role.empty() && !people_.with_role_.contains(asker)) add_with_role(asker);
    }
    for (const Key& open : open_) {
      for (const Key& above : closure_of(open, false)) {
        collective(above).members |=
            Audience({}, above.first == PrincipalKind::kGroup ? people_.unsure_ : unsure_of_roles_);
      }
    }
    Crowd all;
    for (PersonId person = 0; person < people_.names_.size(); ++person) all.insert(person);
    people_.everyone_ = Audience(all);
    for (const Asker& asker : askers) add_to_asked(asker);
  }

 private:
  /// Never of an unstated kind.
  using Key = std::pair<PrincipalKind, std::string>;

  [[nodiscard]] Key key_of(PrincipalKind kind, std::string_view name) const {
    return {kind, kind == PrincipalKind::kRole ? absl::AsciiStrToLower(name) : people_.key_of(name)};
  }

  /// Of two spellings the least is shown, whatever the order of the sources.
  Key note(PrincipalKind kind, std::string_view name) {
    Key key = key_of(kind, name);
    const auto [entry, is_new] = spellings_.try_emplace(key, name);
    if (!is_new && name < entry->second) entry->second = name;
    return key;
  }

  [[nodiscard]] bool is_admin(const Key& key) const {
    return key.first == PrincipalKind::kRole && key.second == people_.admin_role_;
  }

  [[nodiscard]] bool has(PrincipalKind kind, std::string_view name) const {
    return spellings_.contains(key_of(kind, name));
  }

  [[nodiscard]] PrincipalKind kind_of_unstated(std::string_view name) const {
    if (people_.realm_ == Realm::kDatabricks) {
      const bool is_user = has(PrincipalKind::kUser, name) || people_.groups_are_known_ || looks_like_user(name);
      return has(PrincipalKind::kGroup, name) || !is_user ? PrincipalKind::kGroup : PrincipalKind::kUser;
    }
    if (has(PrincipalKind::kRole, name)) return PrincipalKind::kRole;
    return has(PrincipalKind::kGroup, name) && !has(PrincipalKind::kUser, name) ? PrincipalKind::kGroup
                                                                                : PrincipalKind::kUser;
  }

  void gather_memberships() {
    if (people_.realm_ == Realm::kAws) return;
    const auto is_group = [this](const catalog::GroupMember& row) {
      return !row.group.empty() && !people_.means_everyone({PrincipalKind::kGroup, row.group});
    };
    for (const catalog::GroupMember& row : facts_.access.group_members) {
      if (is_group(row)) declared_groups_.insert(note(PrincipalKind::kGroup, row.group).second);
    }
    for (const catalog::GroupMember& row : facts_.access.group_members) {
      if (row.member.empty()) continue;
      // Hadoop's groups do not nest, and each of its users often has a group of the same name.
      const bool nests = people_.realm_ == Realm::kDatabricks && has(PrincipalKind::kGroup, row.member);
      const Key member = note(nests ? PrincipalKind::kGroup : PrincipalKind::kUser, row.member);
      if (!is_group(row)) continue;
      parents_[member].push_back(key_of(PrincipalKind::kGroup, row.group));
      peopled_groups_.insert(row.group);
    }
    if (people_.realm_ != Realm::kHadoop) return;

    for (const std::string& role : facts_.roles) {
      if (role != "public") note(PrincipalKind::kRole, role);
    }
    const Key admin = note(PrincipalKind::kRole, kAdminRole);
    for (const std::string& name : list_setting_of(facts_, "hive.users.in.admin.role")) {
      if (is_admin(admin)) parents_[note(PrincipalKind::kUser, name)].push_back(admin);
    }
    for (const catalog::RoleMembership& row : facts_.role_members) {
      if (row.role == "public") continue;
      const Key role = note(PrincipalKind::kRole, row.role);
      peopled_roles_.insert(role.second);
      if (people_.means_everyone(row.member)) {
        roles_of_everyone_.push_back(role);
        continue;
      }
      const PrincipalKind kind = row.member.kind;
      if (kind == PrincipalKind::kGroup) named_groups_.insert(row.member.name);
      parents_[note(kind == PrincipalKind::kUnstated ? kind_of_unstated(row.member.name) : kind, row.member.name)]
          .push_back(role);
    }
  }

  void gather_names(std::span<const Asker> askers) {
    absl::flat_hash_set<std::pair<PrincipalKind, std::string_view>> seen;
    std::set<std::string> unstated;
    const auto visit = [&](PrincipalKind kind, std::string_view name) {
      if (name.empty() || people_.means_everyone({kind, std::string(name)})) return;
      // Databricks' metastore calls every owner a user.
      if (people_.realm_ == Realm::kDatabricks && (kind == PrincipalKind::kRole || has(PrincipalKind::kGroup, name))) {
        kind = PrincipalKind::kUnstated;
      }
      if (kind == PrincipalKind::kGroup) named_groups_.emplace(name);
      if (kind == PrincipalKind::kUnstated) {
        unstated.emplace(name);
      } else {
        note(kind, name);
      }
    };
    if (people_.realm_ == Realm::kAws) {
      visit_aws_principals(facts_, visit);
    } else {
      for (const catalog::Grant& grant : evidence_.grants) {
        if (seen.emplace(grant.principal.kind, grant.principal.name).second) {
          visit(grant.principal.kind, grant.principal.name);
        }
      }
      visit_owners(facts_, visit);
    }
    if (people_.realm_ == Realm::kHadoop) visit_hadoop_principals(facts_, visit);
    if (people_.realm_ == Realm::kDatabricks) {
      for (const catalog::Compute& compute : facts_.access.compute)
        visit(PrincipalKind::kUnstated, compute.single_user);
    }
    for (const std::string& name : unstated) note(kind_of_unstated(name), name);
    for (const Asker& asker : askers) {
      const bool is_collective = has(PrincipalKind::kGroup, asker.user) ||
                                 (has(PrincipalKind::kRole, asker.user) && asker.user != people_.admin_role_);
      if (is_collective && asker.role.empty()) continue;
      if (asker.user.empty() || people_.means_everyone({.name = asker.user})) continue;
      if (people_.realm_ == Realm::kAws && is_end_of_arn(asker.user)) continue;
      note(people_.realm_ == Realm::kDatabricks ? kind_of_unstated(asker.user) : PrincipalKind::kUser, asker.user);
    }
    if (people_.realm_ == Realm::kHadoop && !askers.empty()) note(PrincipalKind::kUser, service_users(facts_).front());
  }

  [[nodiscard]] bool is_end_of_arn(const std::string& name) const {
    return std::ranges::any_of(spellings_, [&](const auto& known) { return known.first.second.ends_with("/" + name); });
  }

  void find_open_collectives() {
    const bool no_role_members = facts_.role_members.empty() && facts_.access.given.hive_grants;
    for (const auto& [key, spelling] : spellings_) {
      const auto& [kind, name] = key;
      const bool is_open_role = kind == PrincipalKind::kRole && !is_admin(key) && !peopled_roles_.contains(name) &&
                                (no_role_members || !facts_.roles.contains(name));
      if (is_open_role || (kind == PrincipalKind::kGroup && !people_.groups_are_known_)) open_.insert(key);
    }
  }

  /// `getent group` leaves out primary members and, often, a directory's groups. SHOW PRINCIPALS gives one role.
  [[nodiscard]] bool is_memberless(const Key& key) const {
    const auto& [kind, name] = key;
    if (people_.realm_ != Realm::kHadoop || open_.contains(key) || is_admin(key)) return false;
    if (kind == PrincipalKind::kRole) return facts_.access.given.hive_grants && !peopled_roles_.contains(name);
    if (!named_groups_.contains(name) || peopled_groups_.contains(name)) return false;
    return !has(PrincipalKind::kUser, name) && name != supergroup_of(facts_) &&
           std::ranges::count(service_users(facts_), name) == 0;
  }

  Collective& collective(const Key& key) {
    return (key.first == PrincipalKind::kGroup ? people_.groups_ : people_.roles_)[key.second];
  }

  /// `start` and all that it is a member of. Hive's admin role counts only once it is set.
  [[nodiscard]] std::vector<Key> closure_of(const Key& start, bool through_admin) const {
    std::vector<Key> found = {start};
    absl::flat_hash_set<Key> seen = {start};
    for (std::size_t i = 0; i < found.size(); ++i) {
      const auto parents = parents_.find(found[i]);
      if (parents == parents_.end()) continue;
      for (const Key& parent : parents->second) {
        if ((through_admin || !is_admin(parent)) && seen.insert(parent).second) found.push_back(parent);
      }
    }
    return found;
  }

  PersonId add_person(std::string_view name, bool listed) {
    const auto person = static_cast<PersonId>(people_.names_.size());
    people_.names_.emplace_back(name);
    if (listed) people_.listed_.insert(person);
    for (const Key& role : roles_of_everyone_) join(person, role);
    return person;
  }

  PersonId add_unsure(std::string_view name) {
    const PersonId person = add_person(name, false);
    people_.unsure_.insert(person);
    unsure_of_roles_.insert(person);
    return person;
  }

  void join(PersonId person, const Key& start) {
    for (const Key& key : closure_of(start, false)) {
      if (key.first != PrincipalKind::kUser) collective(key).members.insert(person);
    }
  }

  void number_everyone() {
    constexpr std::array<std::string_view, 3> kNamesOfAnyone = {"users", "public", catalog::kIamAllowedPrincipals};
    const std::string_view anyone = kNamesOfAnyone.at(static_cast<std::size_t>(people_.realm_));
    add_person(anyone, true);
    if (!open_.empty()) people_.stranger_.in_full = add_unsure(anyone);
    for (const auto& [key, name] : spellings_) {
      if (key.first == PrincipalKind::kUser) {
        add_user(key, name);
        continue;
      }
      const bool is_role = key.first == PrincipalKind::kRole;
      const bool is_left_out = is_memberless(key) && (is_role || !declared_groups_.contains(key.second));
      const bool is_empty_role = is_role && !is_admin(key) && peopled_roles_.empty();
      const PersonId stand_in = add_person(name, open_.contains(key) || is_left_out || is_empty_role);
      if (is_memberless(key)) people_.memberless_.insert(stand_in);
      collective(key).stand_in = stand_in;
      join(stand_in, key);
    }
  }

  void add_user(const Key& key, const std::string& name) {
    Ids ids = {add_person(name, true)};
    if (!open_.empty()) ids.push_back(add_unsure(name));
    for (const PersonId person : ids) join(person, key);
    if (holds(key, {PrincipalKind::kRole, std::string(people_.admin_role_)}))
      people_.may_become_admin_.insert(ids.front());
    people_.users_[key.second] = std::move(ids);
    people_.user_names_.push_back(name);
  }

  [[nodiscard]] bool holds(const Key& member, const Key& role) const {
    return people_.realm_ == Realm::kHadoop && std::ranges::count(closure_of(member, true), role) > 0;
  }

  void add_with_role(const Asker& asker) {
    const Key user = key_of(PrincipalKind::kUser, asker.user);
    const Key role = key_of(PrincipalKind::kRole, asker.role);
    const PersonId person = add_person(asker.user, false);
    if (const auto ids = people_.users_.find(user.second); ids != people_.users_.end()) ids->second.push_back(person);
    if (!people_.groups_are_known_ && !open_.empty()) people_.unsure_.insert(person);
    for (const Key& key : closure_of(user, false)) {
      if (key.first == PrincipalKind::kGroup) collective(key).members.insert(person);
    }
    if (spellings_.contains(role)) join(person, role);

    Verdict held =
        asker.role == "public" || asker.role == "none" || holds(user, role) ? Verdict::kAllow : Verdict::kDeny;
    const bool admins_are_unknown = asker.role == kAdminRole && people_.may_become_admin_.empty();
    if (held == Verdict::kDeny && (open_.contains(role) || admins_are_unknown)) held = Verdict::kUnknown;
    people_.with_role_[asker] = {.as_listed = person, .in_full = person, .holds_role = held};
  }

  void add_to_asked(const Asker& asker) {
    const People::Identity identity = people_.identify(asker);
    people_.asked_.insert(identity.as_listed);
    if (people_.realm_ != Realm::kAws || identity.holds_role == Verdict::kAllow) return;
    for (const std::string& arn : people_.user_names_) {
      if (arn.ends_with("/" + asker.user)) people_.asked_.insert(people_.users_.at(arn).front());
    }
  }

  People& people_;
  const Evidence& evidence_;
  const catalog::EstateFacts& facts_;
  std::map<Key, std::string> spellings_;
  absl::flat_hash_map<Key, std::vector<Key>> parents_;
  std::vector<Key> roles_of_everyone_;
  absl::flat_hash_set<std::string> peopled_roles_;
  /// Those that a membership file has, those to which it gives a member, and those that other sources name.
  absl::flat_hash_set<std::string> declared_groups_;
  absl::flat_hash_set<std::string> peopled_groups_;
  absl::flat_hash_set<std::string> named_groups_;
  /// Groups and roles whose members no source gives.
  std::set<Key> open_;
  /// Those of `unsure_` who have set no role.
  Crowd unsure_of_roles_;
};

People::People(Model model, const Evidence& evidence, std::span<const Asker> askers)
    : realm_(realm_of(model)),
      admin_role_(model == Model::kRanger && ranger_has_admin_role(evidence.facts) ? "" : kAdminRole),
      groups_are_known_(evidence.facts.access.given.groups) {
  Builder(*this, evidence).build(askers);
}

std::string People::key_of(std::string_view name) const {
  return realm_ == Realm::kDatabricks ? absl::AsciiStrToLower(name) : std::string(name);
}

bool People::means_everyone(const Principal& principal) const {
  switch (realm_) {
    case Realm::kDatabricks:
      return absl::EqualsIgnoreCase(principal.name, "users") || absl::EqualsIgnoreCase(principal.name, "account users");
    case Realm::kHadoop:
      return principal.kind != PrincipalKind::kUser && absl::EqualsIgnoreCase(principal.name, "public");
    case Realm::kAws: return principal.name == catalog::kIamAllowedPrincipals;
  }
  return false;
}

std::vector<std::string_view> People::names_of(const Crowd& crowd) const {
  std::vector<std::string_view> names;
  (crowd & listed_).for_each([&](PersonId person) { names.emplace_back(names_[person]); });
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

void People::add_members(const Principal& principal, Audience& audience) const {
  if (principal.name.empty()) return;
  if (means_everyone(principal)) {
    audience = everyone_;
    return;
  }
  const PrincipalKind kind = realm_ == Realm::kHadoop ? principal.kind : PrincipalKind::kUnstated;
  const auto add_from = [&audience](const auto& collectives, const std::string& key) {
    const auto found = collectives.find(key);
    if (found != collectives.end()) audience |= found->second.members;
    return found != collectives.end();
  };
  const bool is_unstated = kind == PrincipalKind::kUnstated;
  if (kind == PrincipalKind::kRole || (is_unstated && !roles_.empty())) {
    if (add_from(roles_, absl::AsciiStrToLower(principal.name)) || !is_unstated) return;
  }
  const std::string key = key_of(principal.name);
  if (const auto user = users_.find(key); user != users_.end() && kind != PrincipalKind::kGroup) {
    for (const PersonId person : user->second) audience.insert(person);
    if (realm_ != Realm::kDatabricks) return;
  }
  if (kind != PrincipalKind::kUser) add_from(groups_, key);
}

Audience People::members(const Principal& principal) const {
  Audience audience;
  add_members(principal, audience);
  return audience;
}

Audience People::user(std::string_view name) const { return members({PrincipalKind::kUser, std::string(name)}); }

Audience People::group(std::string_view name) const { return members({PrincipalKind::kGroup, std::string(name)}); }

People::Identity People::identify(const Asker& asker) const {
  if (!asker.role.empty()) return with_role_.at(asker);
  const auto of_user = [this](const Ids& ids) { return Identity{ids[0], ids[lacks_memberships() ? 1 : 0]}; };
  const auto of_collective = [](const Collective& found, std::string_view kind) {
    return Identity{found.stand_in, found.stand_in, kind};
  };
  const std::string key = key_of(asker.user);
  if (const auto found = users_.find(key); found != users_.end()) return of_user(found->second);
  if (const auto found = groups_.find(key); found != groups_.end()) return of_collective(found->second, "group");
  if (const auto found = roles_.find(absl::AsciiStrToLower(key));
      found != roles_.end() && found->first != admin_role_) {
    return of_collective(found->second, "role");
  }
  if (means_everyone({.name = asker.user})) return {};
  if (realm_ == Realm::kAws) {
    const auto is_meant = [&key](const std::string& arn) { return arn.ends_with("/" + key); };
    if (const auto arn = std::ranges::find_if(user_names_, is_meant); arn != user_names_.end()) {
      Identity identity = of_user(users_.at(*arn));
      if (std::ranges::count_if(user_names_, is_meant) > 1) identity.holds_role = Verdict::kUnknown;
      return identity;
    }
  }
  return stranger_;
}

}  // namespace viewshed::analyzer::access
