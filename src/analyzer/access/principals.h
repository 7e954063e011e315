#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/access/audience.h"
#include "analyzer/access/roster.h"
#include "base/spelling.h"

namespace viewshed::analyzer::access {

/// Someone on whose behalf a question will be asked.
struct Identity {
  std::string user;
  /// As after SET ROLE, in lower case. Empty for the default roles.
  std::string role;

  friend auto operator<=>(const Identity&, const Identity&) = default;
};

/// Everybody whom the sources of one estate tell apart, numbered, and who is in which group and role.
///
/// A person is a user; or stands for a member of one group or role and nothing else; or is `kAnyone`. Where memberships
/// are missing, each user has a second, unlisted number that may be in any such group. Questions about one user are
/// answered for that one, and lists are made of the others.
class Principals {
 public:
  /// Stands for every user whom no source names.
  static constexpr PrincipalId kAnyone = 0;

  Principals(const Roster& roster, std::span<const Identity> identities);

  [[nodiscard]] const Audience& everyone() const { return everyone_; }
  /// Those who appear in lists of readers.
  [[nodiscard]] const PrincipalSet& listed() const { return listed_; }
  [[nodiscard]] const std::string& name_of(PrincipalId person) const { return names_[person]; }
  /// Of the listed among `set`. Sorted, without repeats.
  [[nodiscard]] std::vector<std::string_view> names_of(const PrincipalSet& set) const;

  /// Those who act with the principal's rights.
  [[nodiscard]] Audience members(const catalog::Principal& principal) const;
  void add_members(const catalog::Principal& principal, Audience& audience) const;
  [[nodiscard]] Audience user(std::string_view name) const;
  [[nodiscard]] Audience group(std::string_view name) const;
  /// The names of all users.
  [[nodiscard]] std::span<const std::string> users() const { return user_names_; }

  /// A group or a role.
  struct Membership {
    PrincipalId stand_in = kAnyone;
    Audience members;
    /// The listed who are surely in it.
    PrincipalSet listed;
  };
  /// In the order of their stand-ins' numbers.
  [[nodiscard]] std::span<const Membership> memberships() const { return memberships_; }

  /// Those who may SET ROLE admin.
  [[nodiscard]] const PrincipalSet& may_become_admin() const { return may_become_admin_; }

  struct Match {
    /// With only the memberships that are known, and with all that they may have.
    PrincipalId as_listed = kAnyone;
    PrincipalId in_full = kAnyone;
    /// `group` or `role` if the name was taken for one.
    std::string_view taken_as;
    Verdict holds_role = Verdict::kAllow;
  };
  /// A role must have been given to the constructor.
  [[nodiscard]] Match identify(const Identity& identity) const;

  /// The identities that were given, as listed. A short name stands for all that end in it.
  [[nodiscard]] const PrincipalSet& asked() const { return asked_; }

  /// Whether a source names the user, group or role, which must have been given to the constructor.
  [[nodiscard]] bool knows(const Identity& identity) const;
  /// Offers `closest` each name that a source gives.
  void suggest(ClosestName& closest) const;

  [[nodiscard]] bool means_everyone(const catalog::Principal& principal) const {
    return naming_.means_everyone(principal);
  }
  /// Whether a source gives every group's members.
  [[nodiscard]] bool knows_groups() const { return groups_are_known_; }
  [[nodiscard]] bool lacks_memberships() const { return !unsure_.empty(); }
  /// Stand-ins for the groups and roles to which an export of memberships gives nobody, perhaps by omission.
  [[nodiscard]] const PrincipalSet& memberless() const { return memberless_; }

 private:
  class Builder;
  using Ids = absl::InlinedVector<PrincipalId, 2>;
  struct Collective {
    PrincipalId stand_in = kAnyone;
    Audience members;
  };

  [[nodiscard]] std::string key_of(std::string_view name) const { return naming_.key_of(name); }
  [[nodiscard]] bool states_kinds() const { return naming_.looks_like_user == nullptr; }
  /// The users for whom a short name stands.
  [[nodiscard]] std::vector<const Ids*> meant_by(std::string_view short_name) const;

  const Naming& naming_;
  std::string admin_role_;
  std::vector<std::string> names_;
  /// The listed in the order of their names, and for each number the first place there that has its name.
  std::vector<PrincipalId> by_name_;
  std::vector<PrincipalId> places_by_name_;
  std::vector<std::string> user_names_;
  Audience everyone_;
  PrincipalSet listed_;
  /// The second numbers.
  PrincipalSet unsure_;
  PrincipalSet may_become_admin_;
  PrincipalSet asked_;
  PrincipalSet memberless_;
  Match stranger_;
  /// Those whom only a question names.
  PrincipalSet unheard_of_;
  bool groups_are_known_ = false;
  /// As listed, then in full if that differs, then one for each SET ROLE.
  absl::flat_hash_map<std::string, Ids> users_;
  absl::flat_hash_map<std::string, Collective> groups_;
  absl::flat_hash_map<std::string, Collective> roles_;
  std::vector<Membership> memberships_;
  std::map<Identity, Match> with_role_;
};

/// Says that none of `systems` knows the identity, and suggests a near name. Empty if one does, or there is none.
std::string warning_about(const Identity& identity, std::span<const Principals* const> systems);

}  // namespace viewshed::analyzer::access
