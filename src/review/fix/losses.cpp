#include "review/fix/losses.h"

#include <algorithm>
#include <array>
#include <set>

#include "analyzer/access/grant_index.h"

namespace viewshed::review {
namespace {

using analyzer::QueryLog;
using analyzer::access::Object;
using analyzer::access::PrincipalId;
using analyzer::access::Principals;

/// What the change is on, and the views above that.
std::vector<Object> objects_touched_by(const Change& change, const analyzer::access::WarehouseAccess& access,
                                       const analyzer::access::AccessDomain& domain) {
  std::vector<Object> objects = objects_under(change.on, domain);
  absl::flat_hash_set<const void*> seen;
  for (const Object& object : objects) seen.insert(address_of(object));
  for (std::size_t i = 0; i < objects.size(); ++i) {
    for (const resolver::Summary* view :
         objects[i].table != nullptr ? access.naming(*objects[i].table) : domain.graph->readers(*objects[i].view)) {
      if (seen.insert(view).second) objects.push_back(Object::of(*view));
    }
  }
  return objects;
}

std::vector<std::string> first_of(const std::set<std::string>& names) {
  constexpr std::size_t kNamed = 100;
  return {names.begin(), std::next(names.begin(), static_cast<std::ptrdiff_t>(std::min(names.size(), kNamed)))};
}

}  // namespace

struct Losses::Tally {
  absl::flat_hash_map<const Control*, People> people;
  std::set<std::string> objects;
  QueryLog::Queries queries;

  void add(const Control& control, const People& losers, QueryLog::Mention mention, const void* object,
           const QueryLog* log) {
    people[&control] |= losers;
    if (log == nullptr) return;
    log->add_queries(mention, object, queries, [&](const std::string& user) {
      return losers.contains(control.principals().identify({user}).as_listed);
    });
  }
};

void Losses::expect(Simulation& simulation) {
  absl::flat_hash_map<const Control*, std::vector<std::optional<PrincipalId>>> numbers;
  for (const Simulation::Target& target : simulation.targets()) {
    for (const analyzer::access::EntryPoint& entry_point : target.entry_points) {
      const Control* own = original_.control_like(*entry_point.control);
      if (own == nullptr) continue;
      std::vector<std::optional<PrincipalId>>& known = numbers[own];
      People people;
      entry_point.people.for_each([&](PrincipalId person) {
        if (person >= known.size()) known.resize(person + 1);
        std::optional<PrincipalId>& number = known[person];
        if (!number) number = own->principals().identify({entry_point.control->principals().name_of(person)}).as_listed;
        people.insert(*number);
      });
      if (entry_point.is_by_name()) expected_[{own, entry_point.object().str()}] |= people;
      for (const catalog::Grant* grant : entry_point.grants)
        expected_[{own, analyzer::access::title_of(grant->on)}] |= people;
    }
  }
}

void Losses::add_objects(const Change& change, Control& control, Simulation& last, std::span<Tally> tallies) {
  const Principals& principals = control.principals();
  Control* later = last.control_like(control);
  std::vector<PrincipalId>& numbers = numbers_[&control];
  for (auto person = static_cast<PrincipalId>(numbers.size());
       later != nullptr && person < principals.everyone().sure().size(); ++person)
    numbers.push_back(later->principals().identify({principals.name_of(person)}).as_listed);
  const People concerned = change.model != nullptr ? principals.members(change.principal).sure() : principals.listed();
  const analyzer::access::WarehouseAccess& access = original_.exposure().access();
  for (const Object& object : objects_touched_by(change, access, access.domain_of(control.evidence().catalog))) {
    const People readers = original_.readers_of(control, object) & concerned;
    if (readers.empty()) continue;
    std::vector<Object> kept;
    if (later != nullptr)
      kept = objects_under({catalog::Securable::Kind::kTable, object.name},
                           last.exposure().access().domain_of(later->evidence().catalog));
    const People keepers = kept.empty() ? People() : later->reads(kept[0]).possible();
    People& told = told_[{&control, object.str()}];
    People losers;
    (readers - told).for_each([&](PrincipalId person) {
      if (kept.empty() || !keepers.contains(numbers[person])) losers.insert(person);
    });
    told |= losers;
    const People& expected = expected_[{&control, object.str()}];
    const std::array parts = {losers & expected, losers - expected};
    for (const std::size_t i : {0, 1}) {
      if (parts.at(i).empty()) continue;
      tallies[i].objects.insert(object.str());
      tallies[i].add(control, parts.at(i), QueryLog::Mention::kNamed, address_of(object), original_.exposure().log());
    }
  }
}

void Losses::add_files(const Change& change, Control& control, std::span<Tally> tallies) {
  const People losers = control.principals().members(change.principal).sure() & control.principals().listed();
  const People& expected = expected_[{&control, analyzer::access::title_of(change.on)}];
  const std::array parts = {losers & expected, losers - expected};
  const QueryLog* log = original_.exposure().log();
  for (const std::size_t i : {0, 1}) {
    tallies[i].people[&control] |= parts.at(i);
    if (log == nullptr) continue;
    for (const catalog::Table* table : analyzer::access::tables_of(control.evidence().catalog))
      tallies[i].add(control, parts.at(i), QueryLog::Mention::kByPath, table, log);
  }
}

std::vector<Remedy::Loss> Losses::by(const Change& change, Simulation& last) {
  using enum catalog::Securable::Kind;
  const catalog::Securable::Kind kind = change.on.kind;
  const bool is_on_files =
      kind == kAnyFile || kind == kVolume || kind == kExternalLocation || kind == kStorageCredential;
  // What the findings are about, then what is rightful.
  std::array<Tally, 2> tallies;
  for (const analyzer::access::AccessDomain& domain : original_.exposure().access().domains()) {
    for (const auto& control : domain.controls) {
      if (domain.estate->estate_name() != change.estate ||
          (change.model != nullptr && change.model != &control->info()))
        continue;
      is_on_files ? add_files(change, *control, tallies) : add_objects(change, *control, last, tallies);
    }
  }
  std::vector<Remedy::Loss> losses;
  for (Tally& tally : tallies) {
    std::set<std::string> names;
    for (const auto& [control, people] : tally.people) {
      for (const std::string_view name : control->principals().names_of(people)) names.emplace(name);
    }
    if (names.empty()) continue;
    Remedy::Loss& loss = losses.emplace_back(&tally != tallies.data(), first_of(names), names.size(),
                                             first_of(tally.objects), tally.objects.size());
    if (const QueryLog* log = original_.exposure().log()) {
      QueryLog::Usage usage = log->usage_in(std::move(tally.queries));
      loss.used_by = std::move(usage.users);
      loss.uses = usage.count;
    }
  }
  return losses;
}

}  // namespace viewshed::review
