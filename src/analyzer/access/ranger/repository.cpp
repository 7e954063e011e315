#include "analyzer/access/ranger/repository.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/time/time.h>

#include <algorithm>

#include "base/wording.h"

namespace viewshed::analyzer::access::ranger {
namespace {

using catalog::RangerService;

std::string_view type_of(Service service) { return service == Service::kHive ? "hive" : "hdfs"; }

std::string title_of(const Policy& policy) { return absl::StrCat("the Ranger policy \"", policy.name, "\""); }

/// A tag policy serves every service, and says in each access which it means.
bool speaks_of(const Policy& tag_policy, Service service) {
  const auto is_ours = [service](const std::string& access) {
    return !absl::StrContains(access, ':') || access.starts_with(absl::StrCat(type_of(service), ":"));
  };
  const auto has_ours = [&](const Policy::Item& item) { return std::ranges::any_of(item.accesses, is_ours); };
  return tag_policy.denies_all_else || std::ranges::any_of(tag_policy.allow, has_ours) ||
         std::ranges::any_of(tag_policy.deny, has_ours);
}

std::vector<const Policy*> policies_where(const catalog::EstateFacts& facts, const auto& is_wanted) {
  std::vector<const Policy*> found;
  for (const Policy& policy : facts.access.ranger_policies) {
    if (!policy.resources.empty() && is_wanted(policy)) found.push_back(&policy);
  }
  std::ranges::stable_sort(found, {}, &Policy::name);
  return found;
}

std::vector<const RangerService*> services_of(const catalog::EstateFacts& facts, Service service,
                                              std::span<const Policy* const> policies) {
  std::vector<const RangerService*> found;
  for (const RangerService& each : facts.access.ranger_services) {
    const bool has_its_name = std::ranges::count(policies, each.name, &Policy::service) > 0;
    if (each.type.empty() ? has_its_name : each.type == type_of(service)) found.push_back(&each);
  }
  return found;
}

std::vector<RangerService::Matching> matching_of(const catalog::EstateFacts& facts,
                                                 std::span<const RangerService* const> services) {
  std::vector<RangerService::Matching> all;
  for (const RangerService& each : facts.access.ranger_services) {
    if (each.type == "tag" || std::ranges::count(services, &each) > 0)
      all.insert(all.end(), each.matching.begin(), each.matching.end());
  }
  return all;
}

/// Whether the period holds all day, never on that day, or perhaps. The day is taken in the period's own time zone.
Verdict holds_on(const catalog::RangerPeriod& period, absl::CivilDay day) {
  const auto time_of = [](const std::string& text, absl::Time open) {
    absl::Time time = open;
    return text.empty() || absl::ParseTime("%Y/%m/%d %H:%M:%S", text, &time, nullptr) ? std::optional(time)
                                                                                      : std::nullopt;
  };
  const std::optional<absl::Time> start = time_of(period.start, absl::InfinitePast());
  const std::optional<absl::Time> end = time_of(period.end, absl::InfiniteFuture());
  if (!start || !end) return Verdict::kUnknown;
  const absl::Time first = absl::FromCivil(day, absl::UTCTimeZone());
  const absl::Time last = first + absl::Hours(24) - absl::Seconds(1);
  if (*start > last || *end < first) return Verdict::kDeny;
  return *start <= first && *end >= last && !period.recurs ? Verdict::kAllow : Verdict::kUnknown;
}

}  // namespace

bool has_deny(const Policy& policy) { return policy.denies_all_else || !policy.deny.empty(); }

bool belongs_to(const Policy& policy, Service service) {
  return !policy.resources.empty() && service_of(policy.resources.front()) == service;
}

Repository::Repository(const catalog::EstateFacts& facts, const Principals& principals, Service service)
    : facts_(facts),
      principals_(principals),
      policies_(policies_where(facts, [service](const Policy& each) { return belongs_to(each, service); })),
      tag_policies_(policies_where(
          facts,
          [service](const Policy& each) { return !service_of(each.resources.front()) && speaks_of(each, service); })),
      services_(services_of(facts, service, policies_)),
      matcher_(principals, matching_of(facts, services_), facts.access) {
  for (const auto& [list, index] :
       {std::pair(&policies_, &policy_index_), std::pair(&tag_policies_, &tag_policy_index_)}) {
    for (std::size_t i = 0; i < list->size(); ++i) {
      const Policy& policy = *(*list)[i];
      for (const Policy::Resource& resource : policy.resources) index->add(resource, i);
      if (!policy.zone.empty()) undefined_zones_.insert(policy.zone);
      has_periods_ |= !policy.periods.empty();
      if (list == &policies_ && policy.type == Policy::Type::kAccess && policy.overrides && !has_deny(policy))
        overrides_without_deny_.push_back(&policy);
    }
  }
  for (std::size_t i = 0; i < facts.access.ranger_zones.size(); ++i) {
    const catalog::RangerZone& zone = facts.access.ranger_zones[i];
    for (const Policy::Resource& resource : zone.resources) zone_index_.add(resource, i);
    undefined_zones_.erase(zone.name);
    if (zone.has_tag_service) zones_with_tag_service_.insert(zone.name);
  }
  has_tags_ = std::ranges::any_of(services_, &RangerService::has_tags);
  for (std::size_t i = 0; i < facts.access.ranger_tags.size(); ++i) {
    const catalog::RangerTag& tag = facts.access.ranger_tags[i];
    if (service_of(tag.resource) != service) continue;
    tag_index_.add(tag.resource, i);
    has_tags_ = true;
    has_periods_ |= !tag.periods.empty();
  }
}

Audience Repository::in_force(std::span<const catalog::RangerPeriod> periods, std::string_view of) const {
  absl::CivilDay day;
  const bool has_day = absl::ParseCivilTime(facts_.as_of, &day);
  Verdict best = periods.empty() ? Verdict::kAllow : Verdict::kDeny;
  for (const catalog::RangerPeriod& period : periods)
    best = std::max(best, has_day ? holds_on(period, day) : Verdict::kUnknown);
  if (best != Verdict::kUnknown) return best == Verdict::kAllow ? principals_.everyone() : Audience();
  return principals_.everyone().in_doubt(
      absl::StrCat(of, " has a schedule, and may hold for only part of ", facts_.as_of));
}

Audience Repository::in_force(const Policy& policy) const {
  const Audience scheduled = in_force(policy.periods, title_of(policy));
  return policy.conditional ? scheduled.in_doubt(title_of(policy) + " has a condition") : scheduled;
}

Repository::Zones Repository::zones_of(const Resource& resource, bool with_descendants) const {
  std::set<std::string_view> names;
  bool is_sure = true;
  for (const std::size_t number : zone_index_.near(resource)) {
    const catalog::RangerZone& zone = facts_.access.ranger_zones[number];
    for (const Policy::Resource& stated : zone.resources) {
      const Match match = matcher_.match(stated, Policy::Type::kAccess, resource);
      if (match.kind == Match::Kind::kNone) continue;
      names.insert(zone.name);
      is_sure &= !match.who.sure().empty();
      if (match.kind == Match::Kind::kDescendant || !is_sure) names.insert("");
    }
  }
  if (!is_sure)
    return {{names.begin(), names.end()}, "versions of Ranger differ in which zone holds " + resource.str()};
  if (names.size() == 1) return {{*names.begin()}};
  // Ranger asks the policies in no zone about what spans several.
  if (!with_descendants) names.clear();
  Zones zones{{names.begin(), names.end()}};
  if (names.empty()) zones.names.emplace_back();
  if (undefined_zones_.empty()) return zones;
  zones.names.insert(zones.names.end(), undefined_zones_.begin(), undefined_zones_.end());
  zones.doubt = absl::StrCat("no source says what is in the Ranger zone ", *undefined_zones_.begin());
  return zones;
}

void Repository::add_matching(const Policy& policy, const Resource& resource, bool with_descendants,
                              std::vector<Applicable>& found) const {
  for (const Policy::Resource& stated : policy.resources) {
    Match match = matcher_.match(stated, policy.type, resource);
    if (match.kind != Match::Kind::kSelf && (match.kind != Match::Kind::kDescendant || !with_descendants)) continue;
    if (policy.conditional || !policy.periods.empty()) match.who &= in_force(policy);
    if (!match.who.possible().empty()) found.push_back({&policy, std::move(match)});
  }
}

void Repository::add_by_tags(Policy::Type type, const Resource& resource, std::string_view zone, bool with_descendants,
                             std::vector<Applicable>& found) const {
  const bool has_own = zones_with_tag_service_.contains(zone) ||
                       (undefined_zones_.contains(zone) && std::ranges::count(tag_policies_, zone, &Policy::zone) > 0);
  const auto counts = [&](const Policy& policy) { return policy.type == type && policy.zone == (has_own ? zone : ""); };
  if (!has_tags_) {
    for (const Policy* policy : tag_policies_) {
      if (!counts(*policy) || !resource.url.empty()) continue;
      const std::string doubt = title_of(*policy) + " depends on a tag, and no export says which objects have that tag";
      found.push_back({policy, {Match::Kind::kSelf, in_force(*policy).in_doubt(doubt)}, true});
    }
    return;
  }
  for (const std::size_t number : tag_index_.near(resource)) {
    const catalog::RangerTag& tag = facts_.access.ranger_tags[number];
    const Match carried = matcher_.match(tag.resource, Policy::Type::kAccess, resource);
    if (carried.kind == Match::Kind::kNone || (carried.kind == Match::Kind::kDescendant && !with_descendants)) continue;
    const Audience tagged = carried.who & in_force(tag.periods, "the tag " + tag.name);
    const std::size_t before = found.size();
    const Resource by_tag{.tag = tag.name, .owner = resource.owner};
    for (const std::size_t position : tag_policy_index_.near(by_tag)) {
      if (counts(*tag_policies_[position])) add_matching(*tag_policies_[position], by_tag, false, found);
    }
    for (Applicable& each : std::span(found).subspan(before))
      each = {each.policy, {carried.kind, each.match.who & tagged}, true};
  }
}

std::vector<Applicable> Repository::applicable(Policy::Type type, const Resource& resource, std::string_view zone,
                                               bool with_descendants) const {
  std::vector<Applicable> found;
  if (!tag_policies_.empty()) add_by_tags(type, resource, zone, with_descendants, found);
  for (const std::size_t number : policy_index_.near(resource)) {
    const Policy& policy = *policies_[number];
    if (policy.type == type && policy.zone == zone) add_matching(policy, resource, with_descendants, found);
  }
  return found;
}

bool Repository::may_settle_early(const Resource& resource, std::string_view zone) const {
  const auto is_offered = [&resource](const Policy::Resource& stated) { return is_candidate(stated, resource); };
  return std::ranges::any_of(overrides_without_deny_, [&](const Policy* policy) {
    return policy->zone == zone && std::ranges::any_of(policy->resources, is_offered) &&
           !in_force(policy->periods, "").possible().empty();
  });
}

std::set<std::string> Repository::columns_named(Policy::Type type, const Resource& table) const {
  std::set<std::string> names;
  const auto add = [&](const Policy::Resource& resource, Policy::Type of) {
    const Policy::Level* level = level_of(resource, "column");
    const bool is_all = level != nullptr && !level->excludes && level->values == std::vector<std::string>{"*"};
    if (level == nullptr || (is_all && type == Policy::Type::kAccess)) return;
    if (matcher_.match(resource, of, table).kind == Match::Kind::kNone) return;
    for (const std::string& value : level->values) names.insert(absl::AsciiStrToLower(value));
  };
  for (const std::size_t number : policy_index_.near(table)) {
    if (policies_[number]->type != type) continue;
    for (const Policy::Resource& resource : policies_[number]->resources) add(resource, type);
  }
  if (type == Policy::Type::kAccess) {
    for (const std::size_t number : zone_index_.near(table)) {
      for (const Policy::Resource& resource : facts_.access.ranger_zones[number].resources) add(resource, type);
    }
  }
  if (std::ranges::count(tag_policies_, type, &Policy::type) == 0) return names;
  for (const std::size_t number : tag_index_.near(table)) {
    const Policy::Resource& tagged = facts_.access.ranger_tags[number].resource;
    add(tagged, Policy::Type::kAccess);
    // A table's tag masks all its columns.
    if (type == Policy::Type::kMask && level_of(tagged, "column") == nullptr) names.emplace("*");
  }
  return names;
}

std::vector<const Policy::Resource*> Repository::other_resources() const {
  std::vector<const Policy::Resource*> all;
  for (const catalog::RangerZone& zone : facts_.access.ranger_zones) {
    for (const Policy::Resource& resource : zone.resources) all.push_back(&resource);
  }
  for (const catalog::RangerTag& tag : facts_.access.ranger_tags) all.push_back(&tag.resource);
  return all;
}

std::vector<std::string> Repository::assumptions() const {
  if (!has_periods_) return {};
  return {"validity periods are evaluated for " + facts_.as_of};
}

std::vector<std::string> Repository::gaps() const {
  std::vector<std::string> gaps;
  if (has_periods_)
    gaps.push_back(absl::StrCat(
        "access on other days: some Ranger policies or tags have validity periods, which were evaluated only for ",
        facts_.as_of, ". To check another day, use --as-of DATE (docs/commands.md)"));
  if (lacks_tags())
    gaps.emplace_back(
        "Ranger's tag policies: the tags of tables and files were not given, so access that these policies could "
        "change counts as unknown. Add the tag cache of a Ranger plugin (docs/exports.md#access)");
  if (!undefined_zones_.empty()) {
    const std::vector<std::string> names(undefined_zones_.begin(), undefined_zones_.end());
    gaps.push_back(
        absl::StrCat("what is in the Ranger zone ", list_of(names, names.size()),
                     ": the zone's definition was not given, so access that it could change counts as unknown. Add the "
                     "reply of Ranger's GET /service/public/v2/api/zones (docs/exports.md#access)"));
  }
  std::set<std::string_view> services;
  bool names_users = false;
  for (const Policy* policy : policies_) {
    services.insert(policy->service);
    for (const Policy::Resource& resource : policy->resources) {
      for (const Policy::Level& level : resource.levels) {
        names_users |= std::ranges::any_of(level.values,
                                           [](const std::string& value) { return absl::StrContains(value, "{USER}"); });
      }
    }
  }
  if (names_users)
    gaps.emplace_back(
        "Ranger resources that contain {USER}: viewshed tries only the user names that appear in the sources, so other "
        "users are missed. Add a list of users and their groups (docs/exports.md#access)");
  if (services.size() > 1) {
    gaps.emplace_back(
        "which cluster each Ranger service guards: the exports hold several services and do not say, so all of their "
        "policies are applied to every table. Put each cluster's sources after an --estate NAME of its own "
        "(docs/commands.md)");
  }
  return gaps;
}

}  // namespace viewshed::analyzer::access::ranger
