#include "analyzer/exposure/gains.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "base/sorting.h"
#include "base/wording.h"

namespace viewshed::analyzer {

using access::Audience;
using access::Principals;

bool Gains::add(access::AccessControl& control, const Audience& route, const access::PrincipalSet& entitled) {
  const Audience gain = route & Audience(control.principals().listed() - entitled - control.storage().services());
  auto known = std::ranges::find(by_control_, &control, &std::pair<access::AccessControl*, Audience>::first);
  if (known == by_control_.end()) known = by_control_.emplace(by_control_.end(), &control, Audience());
  known->second |= gain;
  return !gain.possible().empty();
}

bool Gains::empty() const {
  return std::ranges::all_of(by_control_, [](const auto& each) { return each.second.possible().empty(); });
}

bool Gains::is_sure() const {
  return std::ranges::any_of(by_control_, [](const auto& each) { return !each.second.sure().empty(); });
}

bool Gains::is_sure_of_everyone() const {
  return std::ranges::any_of(by_control_,
                             [](const auto& each) { return each.second.sure().contains(Principals::kAnyone); });
}

std::vector<std::string_view> Gains::names() const {
  std::vector<std::string_view> names;
  for (const auto& [control, gain] : by_control_) {
    const std::vector<std::string_view> own = control->principals().names_of(gain.possible());
    names.insert(names.end(), own.begin(), own.end());
  }
  if (by_control_.size() > 1) sort_unique(names);
  return names;
}

std::vector<std::string> Gains::first_of(std::span<const std::string_view> all) const {
  constexpr std::size_t kPrincipalsNamed = 100;
  const std::vector<std::string> everyone = names_of_everyone();
  const auto is_everyone = [&everyone](std::string_view name) { return std::ranges::count(everyone, name) > 0; };
  // The name that says the most is never cut off.
  std::vector<std::string> first;
  for (const bool wants_everyone : {true, false}) {
    for (std::size_t i = 0; i < all.size() && first.size() < kPrincipalsNamed; ++i) {
      if (is_everyone(all[i]) == wants_everyone) first.emplace_back(all[i]);
    }
  }
  std::ranges::sort(first);
  return first;
}

std::pair<std::vector<std::string>, std::size_t> Gains::named() const {
  const std::vector<std::string_view> all = names();
  return {first_of(all), all.size()};
}

std::vector<std::string> Gains::names_of_everyone() const {
  std::vector<std::string> names;
  for (const auto& [control, gain] : by_control_) {
    const std::string& name = control->principals().name_of(Principals::kAnyone);
    if (gain.possible().contains(Principals::kAnyone) && std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

std::string Gains::phrase() const {
  if (const auto everyone = names_of_everyone(); !everyone.empty())
    return absl::StrCat("everyone (", absl::StrJoin(everyone, ", "), ")");
  const auto [first, count] = named();
  return list_of(first, count);
}

void Gains::write_to(Draft& draft) const {
  constexpr std::size_t kConditionsNamed = 3;
  if (!is_examined()) return;
  const std::vector<std::string_view> all = names();
  draft.exposed_to = first_of(all);
  draft.exposed_to_count = all.size();
  draft.everyone = !names_of_everyone().empty();
  if (all.size() > draft.exposed_to.size()) draft.exposed_to_digest = fingerprint_of(absl::StrJoin(all, "\n"));
  for (const auto& [control, gain] : by_control_) {
    const bool is_sharing = control->info().layer == access::ModelInfo::Layer::kSharing;
    if (is_sharing ? !gain.possible().empty() : gain.possible().meets(control->storage().outsiders()))
      draft.wide_audience = "outsiders";
    std::vector<std::string> conditions = gain.conditions(gain.possible());
    conditions.resize(std::min(conditions.size(), kConditionsNamed));
    for (const std::string& condition : conditions) draft.notes.push_back("not certain: " + condition);
  }
}

void Gains::open_at(const access::EntryPoint& where, Draft& draft) const {
  for (const auto& [control, gain] : by_control_) {
    if (gain.possible().empty()) continue;
    access::EntryPoint& entry_point = draft.entry_points.emplace_back(where);
    entry_point.control = control;
    entry_point.people = gain.possible();
  }
}

std::string phrase_for(const Principals& principals, const access::PrincipalSet& set) {
  if (set.contains(Principals::kAnyone))
    return absl::StrCat("everyone (", principals.name_of(Principals::kAnyone), ")");
  const std::vector<std::string_view> names = principals.names_of(set);
  const std::vector<std::string> first(names.begin(), names.begin() + std::min<std::ptrdiff_t>(std::ssize(names), 3));
  return list_of(first, names.size());
}

}  // namespace viewshed::analyzer
