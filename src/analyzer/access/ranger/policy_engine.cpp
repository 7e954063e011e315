#include "analyzer/access/ranger/policy_engine.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <array>

namespace viewshed::analyzer::access::ranger {
namespace {

using PrincipalKind = catalog::Principal::Kind;

constexpr auto kHiveAccesses =
    std::to_array<std::string_view>({"select", "update", "create", "drop", "alter", "index", "lock", "all", "read",
                                     "write", "repladmin", "serviceadmin", "tempudfadmin", "refresh"});

/// The marker that stands for all the accesses of this one's category.
std::string_view marker_of(std::string_view access) {
  if (access == "select" || access == "read" || access == "execute") return "_read";
  if (access == "update" || access == "write") return "_update";
  if (access == "create" || access == "alter") return "_create";
  if (access == "drop") return "_delete";
  return access == "all" ? "_all" : "_manage";
}

/// A tag policy prefixes the type of a mask with its service.
bool exempts(const Policy::Item& item) { return item.effect.empty() || item.effect.ends_with(":MASK_NONE"); }

}  // namespace

std::vector<catalog::Principal> superusers_in(const catalog::EstateFacts& facts, Service service) {
  const std::string prefix = service == Service::kHive ? "ranger.plugin.hive.super." : "ranger.plugin.hdfs.super.";
  std::vector<catalog::Principal> found;
  for (std::string& name : list_setting_of(facts, prefix + "users"))
    found.push_back({PrincipalKind::kUser, std::move(name)});
  for (std::string& name : list_setting_of(facts, prefix + "groups"))
    found.push_back({PrincipalKind::kGroup, std::move(name)});
  return found;
}

PolicyEngine::PolicyEngine(const Context& context, Service service)
    : principals_(context.principals),
      service_(service),
      repository_(context.evidence.facts, context.principals, service) {
  for (const catalog::Principal& each : superusers_in(context.evidence.facts, service))
    principals_.add_members(each, superusers_);
  for (const catalog::RangerService* stated : repository_.services()) {
    for (const catalog::Principal& each : stated->superusers) principals_.add_members(each, superusers_);
    only_allows_ |= stated->only_allows;
    has_markers_ |= std::ranges::count(stated->implications, "_all", &catalog::RangerService::Implication::access) > 0;
  }
}

bool PolicyEngine::gives(const Policy::Item& item, std::string_view access) const {
  return std::ranges::any_of(item.accesses, [&](std::string_view given) {
    absl::ConsumePrefix(&given, service_ == Service::kHive ? "hive:" : "hdfs:");
    if (given == access) return true;
    for (const catalog::RangerService* stated : repository_.services()) {
      const auto implication =
          std::ranges::find(stated->implications, given, &catalog::RangerService::Implication::access);
      if (implication != stated->implications.end()) return std::ranges::count(implication->implied, access) > 0;
    }
    return given == "_all" || given == marker_of(access) || (given == "all" && access != "tempudfadmin");
  });
}

Audience PolicyEngine::named_in(const Policy::Item& item, const Resource& resource) const {
  Audience named;
  for (const catalog::Principal& principal : item.principals) {
    if (principal.name == "{USER}") {
      named = principals_.everyone();
    } else if (principal.name == "{OWNER}") {
      named |= principals_.user(resource.owner);
    } else {
      principals_.add_members(principal, named);
    }
  }
  return item.conditional ? named.in_doubt("an item of a Ranger policy has a condition") : named;
}

Audience PolicyEngine::named_in(std::span<const Policy::Item> items, const Resource& resource,
                                std::string_view access) const {
  Audience named;
  for (const Policy::Item& item : items) {
    if (gives(item, access)) named |= named_in(item, resource);
  }
  return named;
}

PolicyEngine::Ruling PolicyEngine::rule(const Applicable& applicable, const Resource& resource,
                                        std::string_view access) const {
  const Policy& policy = *applicable.policy;
  Ruling ruling{.allowed = named_in(policy.allow, resource, access)};
  if (!only_allows_ || applicable.is_by_tag) {
    ruling.denied = named_in(policy.deny, resource, access) - named_in(policy.deny_exceptions, resource, access);
    ruling.allowed -= named_in(policy.allow_exceptions, resource, access) | ruling.denied;
  }
  if (policy.denies_all_else) ruling.denied = principals_.everyone() - ruling.allowed;
  // A deny on part of what lies beneath does not close the whole.
  if (applicable.match.kind == Match::Kind::kDescendant) ruling.denied = {};
  return {std::move(ruling.allowed &= applicable.match.who), std::move(ruling.denied &= applicable.match.who)};
}

PolicyEngine::Tier PolicyEngine::gather(std::span<const Applicable> policies, const Resource& resource,
                                        std::string_view access) const {
  Tier tier;
  for (const Applicable& each : policies) {
    const Ruling one = rule(each, resource, access);
    Ruling& all = each.policy->overrides ? tier.overriding : tier.normal;
    all.allowed |= one.allowed;
    all.denied |= one.denied;
  }
  return tier;
}

// Once a tag allows, any override with no deny ends Ranger's search, even if it does not match.
void PolicyEngine::doubt_denies_after_tags(std::span<const Applicable> policies, const Resource& resource,
                                           std::string_view access, std::string_view zone, Ruling& normal) const {
  const auto by_tag = std::span(policies.begin(), std::ranges::partition_point(policies, &Applicable::is_by_tag));
  if (by_tag.empty() || normal.denied.possible().empty() || !repository_.may_settle_early(resource, zone)) return;
  const Ruling tags = gather(by_tag, resource, access).normal;
  normal.denied -=
      (tags.allowed - tags.denied)
          .in_doubt(
              "a tag policy allows the access, and Ranger may stop before it evaluates the policy that denies it");
}

void PolicyEngine::explain(std::span<const Applicable> policies, const Resource& resource, std::string_view access,
                           Verdict verdict, Explanation& why) const {
  for (const Applicable& each : policies) {
    const Ruling one = rule(each, resource, access);
    for (const bool allows : {true, false}) {
      const Verdict holds = (allows ? one.allowed : one.denied).verdict(why.principal);
      const bool decides = verdict == Verdict::kUnknown
                               ? holds != Verdict::kDeny
                               : holds == Verdict::kAllow && allows == (verdict == Verdict::kAllow);
      if (!decides) continue;
      const std::string_view verb =
          holds == Verdict::kUnknown ? (allows ? "may allow " : "may deny ") : (allows ? "allows " : "denies ");
      why.add(absl::StrCat("the Ranger policy \"", each.policy->name, "\" ", verb, access, " on ", resource.str()),
              each.policy->place, each.policy->name);
    }
  }
}

PolicyEngine::Ruling PolicyEngine::rule(const Resource& resource, std::string_view access, Explanation* why) const {
  const Repository::Zones zones = repository_.zones_of(resource, false);
  std::optional<Ruling> ruling;
  std::vector<Applicable> asked;
  for (const std::string_view zone : zones.names) {
    std::vector<Applicable> policies = repository_.applicable(Policy::Type::kAccess, resource, zone, false);
    auto [normal, overriding] = gather(policies, resource, access);
    doubt_denies_after_tags(policies, resource, access, zone, normal);
    Ruling there{.allowed = (overriding.allowed | (normal.allowed - normal.denied)) - overriding.denied,
                 .denied = overriding.denied | (normal.denied - overriding.allowed)};
    ruling = !ruling ? std::move(there)
                     : Ruling{Audience::either(ruling->allowed, there.allowed, zones.doubt),
                              Audience::either(ruling->denied, there.denied, zones.doubt)};
    if (why != nullptr) std::ranges::move(policies, std::back_inserter(asked));
  }
  if (why != nullptr && superusers_.sure().contains(why->principal)) {
    why->add(absl::StrCat(principals_.name_of(why->principal), " is a superuser of Ranger's ",
                          service_ == Service::kHive ? "Hive" : "HDFS", " plugin"));
  } else if (why != nullptr) {
    explain(asked, resource, access, ruling->allowed.verdict(why->principal), *why);
    if (zones.names.size() == 1 && !zones.names[0].empty()) {
      why->add(
          absl::StrCat(resource.str(), " is in the zone ", zones.names[0], ", where only that zone's policies count"));
    }
  }
  return {ruling->allowed | superusers_, ruling->denied - superusers_};
}

// One access that is allowed is enough, even if a policy of the same priority denies it, unless all are denied.
Audience PolicyEngine::allows_any_of(std::span<const Applicable> policies, const Resource& resource) const {
  Audience overridden;
  Audience allowed;
  Audience all_overridden = principals_.everyone();
  Audience all_denied = principals_.everyone();
  Audience in_any_order;
  std::vector<Audience> overruled;
  for (const std::string_view access : kHiveAccesses) {
    const auto [normal, overriding] = gather(policies, resource, access);
    overridden |= overriding.allowed;
    allowed |= normal.allowed - overriding.denied;
    all_overridden &= overriding.denied;
    all_denied &= overriding.denied | normal.denied;
    overruled.push_back(overriding.denied);
  }
  if (std::ranges::all_of(overruled, [](const Audience& each) { return each.possible().empty(); })) overruled.clear();
  // Only the first access that a policy allows is tried, in an order of Ranger's own.
  Audience unopposed;
  for (const Applicable& each : overruled.empty() ? std::span<const Applicable>() : policies) {
    Audience some;
    Audience opposed;
    for (std::size_t i = 0; i < kHiveAccesses.size(); ++i) {
      const Audience one = rule(each, resource, kHiveAccesses.at(i)).allowed;
      some |= one;
      opposed |= one & overruled[i];
    }
    unopposed |= some - opposed;
  }
  if (!overruled.empty())
    allowed =
        (allowed & unopposed) | allowed.in_doubt("a policy with override priority denies part of what another allows");
  Audience sure = (overridden - all_overridden) | (allowed - all_denied);
  if (all_denied.possible().empty()) return sure;
  // Ranger asks policies with a deny first, in an order of its own, and stops once every access is denied.
  for (const Applicable& each : policies) {
    if (!has_deny(*each.policy) && !each.is_by_tag) continue;
    for (const std::string_view access : kHiveAccesses) in_any_order |= rule(each, resource, access).allowed;
  }
  return sure | ((overridden | allowed) & in_any_order)
                    .in_doubt(
                        "one Ranger policy denies all that another allows, and the result depends on the order in "
                        "which Ranger evaluates them");
}

Audience PolicyEngine::allows_any(const Resource& resource) const {
  const Repository::Zones zones = repository_.zones_of(resource, true);
  std::optional<Audience> allowed;
  for (const std::string_view zone : zones.names) {
    const Audience there = allows_any_of(repository_.applicable(Policy::Type::kAccess, resource, zone, true), resource);
    allowed =
        !allowed ? there : (zones.doubt.empty() ? *allowed | there : Audience::either(*allowed, there, zones.doubt));
  }
  return *allowed | superusers_;
}

std::vector<std::pair<const Policy*, Audience>> PolicyEngine::allowances(const Resource& resource,
                                                                         std::string_view access) const {
  std::vector<std::pair<const Policy*, Audience>> found;
  for (const std::string_view zone : repository_.zones_of(resource, false).names) {
    for (const Applicable& each : repository_.applicable(Policy::Type::kAccess, resource, zone, false)) {
      Audience allowed = rule(each, resource, access).allowed;
      if (!allowed.possible().empty()) found.emplace_back(each.policy, std::move(allowed));
    }
  }
  return found;
}

// Within a policy the first item counts. Which of several equal policies comes first differs between versions.
PolicyEngine::Choices PolicyEngine::choose_among(std::span<const Applicable* const> equals,
                                                 const Resource& resource) const {
  constexpr std::string_view kDoubt =
      "two Ranger policies of one priority differ, and the result depends on the order in which Ranger evaluates them";
  Choices choices;
  Audience exempt;
  for (const Applicable* each : equals) {
    Audience rest = each->match.who;
    for (const Policy::Item& item : each->policy->allow) {
      if (!gives(item, "select")) continue;
      const Audience named = named_in(item, resource);
      const Audience chosen = rest & named;
      rest -= named;
      if (item.abstains || chosen.possible().empty()) continue;
      (exempts(item) ? exempt : choices.bound) |= chosen;
      if (!exempts(item)) choices.all.push_back({each->policy, &item, chosen});
    }
  }
  choices.settled = choices.bound | exempt;
  if (equals.size() == 1) return choices;
  choices.bound -= exempt.in_doubt(kDoubt);
  const std::vector<Choice> stated = choices.all;
  for (Choice& choice : choices.all) {
    Audience contested = exempt;
    for (const Choice& other : stated) {
      const bool agrees =
          other.item->effect == choice.item->effect && other.item->expression == choice.item->expression;
      if (other.policy != choice.policy && !agrees) contested |= other.who;
    }
    choice.who -= contested.in_doubt(kDoubt);
  }
  return choices;
}

// A tag on the resource itself comes before one above or beneath it, and any tag before a policy of its priority.
PolicyEngine::Choices PolicyEngine::choose_in(std::span<const Applicable> policies, const Resource& resource) const {
  const auto tier = [&](bool by_tag, bool overrides, std::optional<Match::Kind> kind = std::nullopt) {
    std::vector<const Applicable*> equals;
    for (const Applicable& each : policies) {
      if (each.is_by_tag == by_tag && each.policy->overrides == overrides && (!kind || each.match.kind == kind))
        equals.push_back(&each);
    }
    return choose_among(equals, resource);
  };
  Choices chosen;
  const auto take = [&chosen](Choices next, const Audience& before) {
    chosen.bound |= next.bound - before;
    for (Choice& choice : next.all) {
      choice.who -= before;
      if (!choice.who.possible().empty()) chosen.all.push_back(std::move(choice));
    }
    return next.settled - before;
  };
  Choices overriding = tier(false, true);
  Audience tagged;
  Audience overridden_by_tag;
  for (const Match::Kind kind : {Match::Kind::kSelf, Match::Kind::kDescendant, Match::Kind::kAncestor}) {
    const Audience first = take(tier(true, true, kind), tagged);
    overridden_by_tag |= first;
    tagged |= first;
    Choices normal = tier(true, false, kind);
    const Audience settled = normal.settled;
    take(std::move(normal), tagged | overriding.settled);
    tagged |= settled;
  }
  tagged |= take(std::move(overriding), overridden_by_tag);
  take(tier(false, false), tagged);
  return chosen;
}

PolicyEngine::Choices PolicyEngine::choose(Policy::Type type, const Resource& resource, bool with_descendants) const {
  const Repository::Zones zones = repository_.zones_of(resource, false);
  Choices all;
  for (const std::string_view& zone : zones.names) {
    std::vector<Applicable> policies = repository_.applicable(type, resource, zone, with_descendants);
    // A tag may be on any column, and to call them all masked would make a finding of every reader.
    if (repository_.lacks_tags() && !with_descendants)
      std::erase_if(policies, [](const Applicable& each) { return each.is_by_tag; });
    Choices there = policies.empty() ? Choices() : choose_in(policies, resource);
    all.bound = &zone == zones.names.data() ? there.bound : Audience::either(all.bound, there.bound, zones.doubt);
    for (Choice& choice : there.all) {
      choice.who = (zones.doubt.empty() ? choice.who : choice.who.in_doubt(zones.doubt)) - superusers_;
      all.all.push_back(std::move(choice));
    }
  }
  all.bound -= superusers_;
  return all;
}

std::vector<PolicyEngine::Choice> PolicyEngine::restrictions(Policy::Type type, const Resource& resource) const {
  return choose(type, resource, false).all;
}

Audience PolicyEngine::restricted(Policy::Type type, const Resource& resource, bool with_descendants) const {
  return choose(type, resource, with_descendants).bound;
}

}  // namespace viewshed::analyzer::access::ranger
