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
#include "analyzer/access/evidence.h"

namespace viewshed::analyzer::access {

/// The models within which one name means one principal.
enum class Realm : std::uint8_t { kDatabricks, kHadoop, kAws };

/// Someone on whose behalf a question will be asked.
struct Asker {
  std::string user;
  /// As after SET ROLE, in lower case. Empty for the default roles.
  std::string role;

  friend auto operator<=>(const Asker&, const Asker&) = default;
};

/// Everybody whom the sources of one estate tell apart, numbered, and who is in which group and role.
///
/// A person is a user; or stands for a member of one group or role and nothing else; or is `kAnyone`. Where memberships
/// are missing, each user has a second, unlisted number that may be in any such group. Questions about one user are
/// answered for that one, and lists are made of the others.
class People {
 public:
  /// Stands for every user whom no source names.
  static constexpr PersonId kAnyone = 0;

  People(Model model, const Evidence& evidence, std::span<const Asker> askers = {});

  [[nodiscard]] const Audience& everyone() const { return everyone_; }
  /// Those who appear in lists of readers.
  [[nodiscard]] const Crowd& listed() const { return listed_; }
  [[nodiscard]] const std::string& name_of(PersonId person) const { return names_[person]; }
  /// Of the listed among `crowd`. Sorted, without repeats.
  [[nodiscard]] std::vector<std::string_view> names_of(const Crowd& crowd) const;

  /// Those who act with the principal's rights.
  [[nodiscard]] Audience members(const catalog::Principal& principal) const;
  void add_members(const catalog::Principal& principal, Audience& audience) const;
  [[nodiscard]] Audience user(std::string_view name) const;
  [[nodiscard]] Audience group(std::string_view name) const;
  /// The names of all users.
  [[nodiscard]] std::span<const std::string> users() const { return user_names_; }

  /// Those who may SET ROLE admin.
  [[nodiscard]] const Crowd& may_become_admin() const { return may_become_admin_; }

  struct Identity {
    /// With only the memberships that are known, and with all that they may have.
    PersonId as_listed = kAnyone;
    PersonId in_full = kAnyone;
    /// `group` or `role` if the name was taken for one.
    std::string_view taken_as;
    Verdict holds_role = Verdict::kAllow;
  };
  /// A role must have been given to the constructor.
  [[nodiscard]] Identity identify(const Asker& asker) const;

  /// The askers, as listed. The last part of an ARN stands for all that end in it.
  [[nodiscard]] const Crowd& asked() const { return asked_; }

  [[nodiscard]] bool lacks_memberships() const { return !unsure_.empty(); }
  /// Stand-ins for the groups and roles to which an export of memberships gives nobody, perhaps by omission.
  [[nodiscard]] const Crowd& memberless() const { return memberless_; }

 private:
  class Builder;
  using Ids = absl::InlinedVector<PersonId, 2>;
  struct Collective {
    PersonId stand_in = kAnyone;
    Audience members;
  };

  [[nodiscard]] std::string key_of(std::string_view name) const;
  [[nodiscard]] bool means_everyone(const catalog::Principal& principal) const;

  Realm realm_;
  /// The role that counts only once it is set. Empty where Ranger has an ordinary role of that name.
  std::string_view admin_role_;
  std::vector<std::string> names_;
  std::vector<std::string> user_names_;
  Audience everyone_;
  Crowd listed_;
  /// The second numbers.
  Crowd unsure_;
  Crowd may_become_admin_;
  Crowd asked_;
  Crowd memberless_;
  Identity stranger_;
  bool groups_are_known_ = false;
  /// As listed, then in full if that differs, then one for each SET ROLE.
  absl::flat_hash_map<std::string, Ids> users_;
  absl::flat_hash_map<std::string, Collective> groups_;
  absl::flat_hash_map<std::string, Collective> roles_;
  std::map<Asker, Identity> with_role_;
};

}  // namespace viewshed::analyzer::access
