#pragma once

#include "sources/snapshot/schema.h"

/// As `schema.h`, for `catalog/ranger_facts.h`.
namespace viewshed::sources::snapshot {

inline constexpr std::array<std::string_view, 3> kPolicyTypes = {"access", "mask", "row-filter"};

constexpr std::string_view name_of(catalog::RangerPolicy::Type type) { return name_in(kPolicyTypes, type); }

void describe(auto& io, Is<catalog::RangerPeriod> auto& fact) {
  auto& [start, end, recurs] = fact;
  io("start", start);
  io("end", end);
  io("recurs", recurs);
}

void describe(auto& io, Is<catalog::RangerPolicy::Level> auto& fact) {
  auto& [kind, values, excludes, recursive] = fact;
  io("kind", kind);
  io("values", values);
  io("excludes", excludes);
  io("recursive", recursive);
}

void describe(auto& io, Is<catalog::RangerPolicy::Resource> auto& fact) {
  auto& [levels] = fact;
  io("levels", levels);
}

void describe(auto& io, Is<catalog::RangerPolicy::Item> auto& fact) {
  auto& [accesses, principals, conditional, effect, expression, abstains] = fact;
  io("accesses", accesses);
  io("principals", principals);
  io("conditional", conditional);
  io("effect", effect);
  io("expression", expression);
  io("abstains", abstains);
}

void describe(auto& io, Is<catalog::RangerPolicy> auto& fact) {
  auto& [name, service, type, overrides, conditional, denies_all_else, resources, allow, allow_exceptions, deny,
         deny_exceptions, place, zone, periods] = fact;
  io("name", name);
  io("service", service);
  io("type", type);
  io("overrides", overrides);
  io("conditional", conditional);
  io("denies_all_else", denies_all_else);
  io("resources", resources);
  io("allow", allow);
  io("allow_exceptions", allow_exceptions);
  io("deny", deny);
  io("deny_exceptions", deny_exceptions);
  io("at", place);
  io("zone", zone);
  io("periods", periods);
}

void describe(auto& io, Is<catalog::RangerService::Matching> auto& fact) {
  auto& [type, level, option, is_on] = fact;
  io("type", type);
  io("level", level);
  io("option", option);
  io("is_on", is_on);
}

void describe(auto& io, Is<catalog::RangerService::Implication> auto& fact) {
  auto& [access, implied] = fact;
  io("access", access);
  io("implied", implied);
}

void describe(auto& io, Is<catalog::RangerService::MaskKind> auto& fact) {
  auto& [name, transformer] = fact;
  io("name", name);
  io("transformer", transformer);
}

void describe(auto& io, Is<catalog::RangerService> auto& fact) {
  auto& [name, type, superusers, matching, implications, only_allows, has_tags, mask_kinds] = fact;
  io("name", name);
  io("type", type);
  io("superusers", superusers);
  io("matching", matching);
  io("implications", implications);
  io("only_allows", only_allows);
  io("has_tags", has_tags);
  io("mask_kinds", mask_kinds);
}

void describe(auto& io, Is<catalog::RangerZone> auto& fact) {
  auto& [name, resources, has_tag_service] = fact;
  io("name", name);
  io("resources", resources);
  io("has_tag_service", has_tag_service);
}

void describe(auto& io, Is<catalog::RangerTag> auto& fact) {
  auto& [name, resource, periods] = fact;
  io("name", name);
  io("resource", resource);
  io("periods", periods);
}

}  // namespace viewshed::sources::snapshot
