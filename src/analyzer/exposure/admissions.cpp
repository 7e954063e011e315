#include "analyzer/exposure/admissions.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "analyzer/excerpts.h"

namespace viewshed::analyzer {
namespace {

constexpr std::size_t kMostAdmissions = 100;

struct Door {
  std::string principal;
  access::PrincipalSet members;
  std::string by;
  Place place;
  std::size_t width = members.size();
};

/// Those that a rule names, widest first; then whole groups among those whom no rule accounts for.
std::vector<Door> doors_at(const access::EntryPoint& entry_point) {
  const access::Principals& principals = entry_point.control->principals();
  std::vector<Door> doors;
  access::PrincipalSet others = entry_point.people;
  const auto add = [&](const std::string& name, std::string by, const Place& place) {
    access::PrincipalSet members = principals.members({.name = name}).sure() & entry_point.people;
    others -= members;
    if (!members.empty()) doors.push_back({name, std::move(members), std::move(by), place});
  };
  if (entry_point.is_by_name()) {
    for (access::AccessRule& rule : entry_point.control->catalog().rules_on(entry_point.object())) {
      using Kind = access::AccessRule::Kind;
      if (rule.kind == Kind::kGrant || rule.kind == Kind::kColumnGrant)
        add(rule.principal, std::move(rule.source), rule.place);
    }
    if (const catalog::Principal owner = entry_point.object().owner; others.meets(principals.members(owner).sure()))
      add(owner.name, "owning " + entry_point.object().str(), {});
  }
  for (const catalog::Grant* grant : entry_point.grants) add(grant->principal.name, entry_point.cause, grant->place);
  if (others.contains(access::Principals::kAnyone)) {
    doors.push_back({principals.name_of(access::Principals::kAnyone), others, entry_point.cause});
  } else if (others.size() > 1) {
    for (const access::Principals::Membership& group : principals.memberships()) {
      if (group.listed.is_within(others) && group.listed.size() > 1)
        doors.push_back({principals.name_of(group.stand_in), group.listed, entry_point.cause});
    }
  }
  std::ranges::stable_sort(doors, std::greater(), &Door::width);
  return doors;
}

}  // namespace

bool Admissions::add(const access::EntryPoint& entry_point) {
  const access::Principals& principals = entry_point.control->principals();
  access::PrincipalSet& known = admitted_[entry_point.control];
  if (entry_point.people.is_within(known)) return true;
  for (const Door& door : doors_at(entry_point)) {
    const access::PrincipalSet added = door.members - known;
    if (added.empty()) continue;
    known |= added;
    const std::size_t count = added.size();
    const bool is_everyone = added.contains(access::Principals::kAnyone);
    const bool is_one = count == 1 && principals.identify({door.principal}).as_listed == added.first();
    const std::string position = door.place.source ? absl::StrCat(" (", where(door.place), ")") : "";
    admissions_.insert(is_everyone ? admissions_.begin() : admissions_.end(),
                       {door.principal, is_one ? 0 : count, door.by + position});
    if (admissions_.size() == kMostAdmissions) return false;
  }
  return true;
}

}  // namespace viewshed::analyzer
