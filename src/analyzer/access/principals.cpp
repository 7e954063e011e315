#include "analyzer/access/principals.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <set>

namespace viewshed::analyzer::access {
namespace {

using catalog::Principal;
using PrincipalKind = catalog::Principal::Kind;

}  // namespace

class Principals::Builder {
 public:
  Builder(Principals& principals, const Roster& roster) : principals_(principals), roster_(roster) {}

  void build(std::span<const Identity> identities) {
    gather_memberships();
    gather_names(identities);
    find_open_collectives();
    number_everyone();
    for (const Identity& identity : identities) {
      if (!identity.role.empty() && !principals_.with_role_.contains(identity)) add_with_role(identity);
    }
    for (const Key& open : open_) {
      for (const Key& above : closure_of(open, false)) {
        collective(above).members |=
            Audience({}, above.first == PrincipalKind::kGroup ? principals_.unsure_ : unsure_of_roles_);
      }
    }
    PrincipalSet all;
    for (PrincipalId person = 0; person < principals_.names_.size(); ++person) all.insert(person);
    principals_.everyone_ = Audience(all);
    for (const Identity& identity : identities) add_to_asked(identity);
  }

 private:
  /// Never of an unstated kind.
  using Key = std::pair<PrincipalKind, std::string>;

  [[nodiscard]] Key key_of(PrincipalKind kind, std::string_view name) const {
    return {kind, kind == PrincipalKind::kRole ? absl::AsciiStrToLower(name) : principals_.key_of(name)};
  }

  /// Of two spellings the least is shown, whatever the order of the sources.
  Key note(PrincipalKind kind, std::string_view name) {
    Key key = key_of(kind, name);
    const auto [entry, is_new] = spellings_.try_emplace(key, name);
    if (!is_new && name < entry->second) entry->second = name;
    return key;
  }

  [[nodiscard]] bool is_admin(const Key& key) const {
    return key.first == PrincipalKind::kRole && key.second == principals_.admin_role_;
  }

  [[nodiscard]] bool has(PrincipalKind kind, std::string_view name) const {
    return spellings_.contains(key_of(kind, name));
  }

  [[nodiscard]] PrincipalKind kind_of_unstated(std::string_view name) const {
    if (!principals_.states_kinds()) {
      const bool is_user =
          has(PrincipalKind::kUser, name) || principals_.groups_are_known_ || roster_.naming->looks_like_user(name);
      return has(PrincipalKind::kGroup, name) || !is_user ? PrincipalKind::kGroup : PrincipalKind::kUser;
    }
    if (has(PrincipalKind::kRole, name)) return PrincipalKind::kRole;
    return has(PrincipalKind::kGroup, name) && !has(PrincipalKind::kUser, name) ? PrincipalKind::kGroup
                                                                                : PrincipalKind::kUser;
  }

  void gather_memberships() {
    const auto is_group = [this](const catalog::GroupMember& row) {
      return !row.group.empty() && !principals_.means_everyone({PrincipalKind::kGroup, row.group});
    };
    for (const catalog::GroupMember& row : roster_.group_members) {
      if (is_group(row)) declared_groups_.insert(note(PrincipalKind::kGroup, row.group).second);
    }
    for (const catalog::GroupMember& row : roster_.group_members) {
      if (row.member.empty()) continue;
      // Where groups do not nest, a user often has a group of the same name.
      const bool nests = !principals_.states_kinds() && has(PrincipalKind::kGroup, row.member);
      const Key member = note(nests ? PrincipalKind::kGroup : PrincipalKind::kUser, row.member);
      if (!is_group(row)) continue;
      parents_[member].push_back(key_of(PrincipalKind::kGroup, row.group));
      peopled_groups_.insert(row.group);
    }
    for (const std::string& role : roster_.roles) {
      if (role != "public") note(PrincipalKind::kRole, role);
    }
    if (!roster_.admin_role.empty()) {
      const Key admin = note(PrincipalKind::kRole, roster_.admin_role);
      for (const std::string& name : roster_.admins) parents_[note(PrincipalKind::kUser, name)].push_back(admin);
    }
    for (const catalog::RoleMembership& row : roster_.role_members) {
      if (row.role == "public") continue;
      const Key role = note(PrincipalKind::kRole, row.role);
      peopled_roles_.insert(role.second);
      if (principals_.means_everyone(row.member)) {
        roles_of_everyone_.push_back(role);
        continue;
      }
      const PrincipalKind kind = row.member.kind;
      if (kind == PrincipalKind::kGroup) named_groups_.insert(row.member.name);
      parents_[note(kind == PrincipalKind::kUnstated ? kind_of_unstated(row.member.name) : kind, row.member.name)]
          .push_back(role);
    }
  }

  void gather_names(std::span<const Identity> identities) {
    std::set<std::string> unstated;
    const std::set<std::pair<PrincipalKind, std::string>> in_order(roster_.named.begin(), roster_.named.end());
    for (auto [kind, name] : in_order) {
      if (principals_.means_everyone({kind, name})) continue;
      // Such a system's metastore calls every owner a user.
      if (!principals_.states_kinds() && (kind == PrincipalKind::kRole || has(PrincipalKind::kGroup, name))) {
        kind = PrincipalKind::kUnstated;
      }
      if (kind == PrincipalKind::kGroup) named_groups_.insert(name);
      if (kind == PrincipalKind::kUnstated) {
        unstated.insert(name);
      } else {
        note(kind, name);
      }
    }
    for (const std::string& name : unstated) note(kind_of_unstated(name), name);
    if (identities.empty()) return;
    for (const std::string& name : roster_.stand_ins) note(PrincipalKind::kUser, name);
    for (const Identity& identity : identities) gather_name(identity);
  }

  void gather_name(const Identity& identity) {
    const std::string& name = identity.user;
    const bool is_collective =
        has(PrincipalKind::kGroup, name) || (has(PrincipalKind::kRole, name) && name != principals_.admin_role_);
    if ((is_collective && identity.role.empty()) || name.empty() || principals_.means_everyone({.name = name})) return;
    const auto is_meant = [&](const auto& known) { return known.second.ends_with("/" + name); };
    if (roster_.naming->has_short_names && std::ranges::any_of(spellings_, is_meant)) return;
    const Key key = key_of(principals_.states_kinds() ? PrincipalKind::kUser : kind_of_unstated(name), name);
    if (spellings_.try_emplace(key, name).second) unheard_of_.insert(key);
  }

  void find_open_collectives() {
    const bool no_role_members = roster_.role_members.empty() && roster_.roles_may_lack_members;
    for (const auto& [key, spelling] : spellings_) {
      const auto& [kind, name] = key;
      const bool is_open_role = kind == PrincipalKind::kRole && !is_admin(key) && !peopled_roles_.contains(name) &&
                                (no_role_members || !roster_.roles.contains(name));
      if (is_open_role || (kind == PrincipalKind::kGroup && !principals_.groups_are_known_)) open_.insert(key);
    }
  }

  /// `getent group` leaves out primary members and, often, a directory's groups. SHOW PRINCIPALS gives one role.
  [[nodiscard]] bool is_memberless(const Key& key) const {
    const auto& [kind, name] = key;
    if (!roster_.groups_of_services || open_.contains(key) || is_admin(key)) return false;
    if (kind == PrincipalKind::kRole) return roster_.roles_may_lack_members && !peopled_roles_.contains(name);
    if (!named_groups_.contains(name) || peopled_groups_.contains(name)) return false;
    return !has(PrincipalKind::kUser, name) && std::ranges::count(*roster_.groups_of_services, name) == 0;
  }

  Collective& collective(const Key& key) {
    return (key.first == PrincipalKind::kGroup ? principals_.groups_ : principals_.roles_)[key.second];
  }

  /// `start` and all that it is a member of. The admin role counts only once it is set.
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

  PrincipalId add_person(std::string_view name, bool listed) {
    const auto person = static_cast<PrincipalId>(principals_.names_.size());
    principals_.names_.emplace_back(name);
    if (listed) principals_.listed_.insert(person);
    for (const Key& role : roles_of_everyone_) join(person, role);
    return person;
  }

  PrincipalId add_unsure(std::string_view name) {
    const PrincipalId person = add_person(name, false);
    principals_.unsure_.insert(person);
    unsure_of_roles_.insert(person);
    return person;
  }

  void join(PrincipalId person, const Key& start) {
    for (const Key& key : closure_of(start, false)) {
      if (key.first != PrincipalKind::kUser) collective(key).members.insert(person);
    }
  }

  void number_everyone() {
    const std::string_view anyone = roster_.naming->anyone;
    add_person(anyone, true);
    if (!open_.empty()) principals_.stranger_.in_full = add_unsure(anyone);
    for (const auto& [key, name] : spellings_) {
      if (unheard_of_.contains(key))
        principals_.unheard_of_.insert(static_cast<PrincipalId>(principals_.names_.size()));
      if (key.first == PrincipalKind::kUser) {
        add_user(key, name);
        continue;
      }
      const bool is_role = key.first == PrincipalKind::kRole;
      const bool is_left_out = is_memberless(key) && (is_role || !declared_groups_.contains(key.second));
      const bool is_empty_role = is_role && !is_admin(key) && peopled_roles_.empty();
      const PrincipalId stand_in = add_person(name, open_.contains(key) || is_left_out || is_empty_role);
      if (is_memberless(key)) principals_.memberless_.insert(stand_in);
      collective(key).stand_in = stand_in;
      join(stand_in, key);
    }
  }

  void add_user(const Key& key, const std::string& name) {
    Ids ids = {add_person(name, true)};
    if (!open_.empty()) ids.push_back(add_unsure(name));
    for (const PrincipalId person : ids) join(person, key);
    if (holds(key, {PrincipalKind::kRole, principals_.admin_role_})) principals_.may_become_admin_.insert(ids.front());
    principals_.users_[key.second] = std::move(ids);
    principals_.user_names_.push_back(name);
  }

  [[nodiscard]] bool holds(const Key& member, const Key& role) const {
    return std::ranges::count(closure_of(member, true), role) > 0;
  }

  void add_with_role(const Identity& identity) {
    const Key user = key_of(PrincipalKind::kUser, identity.user);
    const Key role = key_of(PrincipalKind::kRole, identity.role);
    const PrincipalId person = add_person(identity.user, false);
    if (const auto ids = principals_.users_.find(user.second); ids != principals_.users_.end())
      ids->second.push_back(person);
    if (!principals_.groups_are_known_ && !open_.empty()) principals_.unsure_.insert(person);
    for (const Key& key : closure_of(user, false)) {
      if (key.first == PrincipalKind::kGroup) collective(key).members.insert(person);
    }
    if (spellings_.contains(role)) join(person, role);

    Verdict held =
        identity.role == "public" || identity.role == "none" || holds(user, role) ? Verdict::kAllow : Verdict::kDeny;
    const bool admins_are_unknown = identity.role == principals_.admin_role_ && principals_.may_become_admin_.empty();
    if (held == Verdict::kDeny && (open_.contains(role) || admins_are_unknown)) held = Verdict::kUnknown;
    principals_.with_role_[identity] = {.as_listed = person, .in_full = person, .holds_role = held};
  }

  void add_to_asked(const Identity& identity) {
    const Match match = principals_.identify(identity);
    principals_.asked_.insert(match.as_listed);
    if (match.holds_role == Verdict::kAllow) return;
    for (const Ids* ids : principals_.meant_by(identity.user)) principals_.asked_.insert(ids->front());
  }

  Principals& principals_;
  const Roster& roster_;
  std::set<Key> unheard_of_;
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
  PrincipalSet unsure_of_roles_;
};

Principals::Principals(const Roster& roster, std::span<const Identity> identities)
    : naming_(*roster.naming), admin_role_(roster.admin_role), groups_are_known_(roster.groups_are_known) {
  Builder(*this, roster).build(identities);
  listed_.for_each([this](PrincipalId person) { by_name_.push_back(person); });
  const auto name = [this](PrincipalId person) -> const std::string& { return names_[person]; };
  std::ranges::sort(by_name_, {}, name);
  places_by_name_.resize(names_.size());
  for (PrincipalId place = 0; place < by_name_.size(); ++place) {
    const bool repeats = place > 0 && name(by_name_[place]) == name(by_name_[place - 1]);
    places_by_name_[by_name_[place]] = repeats ? places_by_name_[by_name_[place - 1]] : place;
  }
  for (const auto* kind : {&groups_, &roles_}) {
    for (const auto& [key, each] : *kind)
      memberships_.push_back({each.stand_in, each.members, each.members.sure() & listed_});
  }
  std::ranges::sort(memberships_, {}, &Membership::stand_in);
}

std::vector<std::string_view> Principals::names_of(const PrincipalSet& set) const {
  PrincipalSet places;
  (set & listed_).for_each([&](PrincipalId person) { places.insert(places_by_name_[person]); });
  std::vector<std::string_view> names;
  places.for_each([&](PrincipalId place) { names.emplace_back(names_[by_name_[place]]); });
  return names;
}

void Principals::add_members(const Principal& principal, Audience& audience) const {
  if (principal.name.empty()) return;
  if (means_everyone(principal)) {
    audience = everyone_;
    return;
  }
  const PrincipalKind kind = states_kinds() ? principal.kind : PrincipalKind::kUnstated;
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
    for (const PrincipalId person : user->second) audience.insert(person);
    if (states_kinds()) return;
  }
  if (kind != PrincipalKind::kUser) add_from(groups_, key);
}

Audience Principals::members(const Principal& principal) const {
  Audience audience;
  add_members(principal, audience);
  return audience;
}

Audience Principals::user(std::string_view name) const { return members({PrincipalKind::kUser, std::string(name)}); }

Audience Principals::group(std::string_view name) const { return members({PrincipalKind::kGroup, std::string(name)}); }

Principals::Match Principals::identify(const Identity& identity) const {
  if (!identity.role.empty()) return with_role_.at(identity);
  const auto of_user = [this](const Ids& ids) { return Match{ids[0], ids[lacks_memberships() ? 1 : 0]}; };
  const auto of_collective = [](const Collective& found, std::string_view kind) {
    return Match{found.stand_in, found.stand_in, kind};
  };
  const std::string key = key_of(identity.user);
  if (const auto found = users_.find(key); found != users_.end()) return of_user(found->second);
  if (const auto found = groups_.find(key); found != groups_.end()) return of_collective(found->second, "group");
  if (const auto found = roles_.find(absl::AsciiStrToLower(key));
      found != roles_.end() && found->first != admin_role_) {
    return of_collective(found->second, "role");
  }
  if (means_everyone({.name = identity.user})) return {};
  const std::vector<const Ids*> meant = meant_by(identity.user);
  if (meant.empty()) return stranger_;
  Match match = of_user(*meant.front());
  if (meant.size() > 1) match.holds_role = Verdict::kUnknown;
  return match;
}

std::vector<const Principals::Ids*> Principals::meant_by(std::string_view short_name) const {
  std::vector<const Ids*> meant;
  const std::string end = absl::StrCat("/", short_name);
  for (const std::string& name : naming_.has_short_names ? users() : std::span<const std::string>()) {
    if (name.ends_with(end)) meant.push_back(&users_.at(key_of(name)));
  }
  return meant;
}

bool Principals::knows(const Identity& identity) const {
  return means_everyone({.name = identity.user}) || !unheard_of_.contains(identify({identity.user}).as_listed);
}

void Principals::suggest(ClosestName& closest) const {
  const auto consider = [&](std::string_view name) {
    closest.consider(naming_.has_short_names ? name.substr(name.rfind('/') + 1) : name);
  };
  (listed_ - unheard_of_).for_each([&](PrincipalId principal) { consider(names_[principal]); });
  for (const Membership& each : memberships_) {
    if (!each.members.sure().meets(unheard_of_)) consider(names_[each.stand_in]);
  }
}

std::string warning_about(const Identity& identity, std::span<const Principals* const> systems) {
  const auto knows = [&identity](const Principals* system) { return system->knows(identity); };
  if (systems.empty() || std::ranges::any_of(systems, knows)) return {};
  const std::string_view unqualified = std::string_view(identity.user).substr(identity.user.rfind('/') + 1);
  ClosestName closest(identity.user, unqualified.substr(0, unqualified.find('@')).size());
  for (const Principals* system : systems) system->suggest(closest);
  return absl::StrCat("no source names ", identity.user,
                      ", so this answer is for a user with no grants or groups of their own", closest.suggestion());
}

}  // namespace viewshed::analyzer::access
