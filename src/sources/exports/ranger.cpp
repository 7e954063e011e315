#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <utility>

#include "sources/exports/access_exports.h"

namespace viewshed::sources {
namespace {

using catalog::Principal;
using catalog::RangerPolicy;

bool is_policy(const Value& value) {
  return value["resources"].is_object() && (value.has("service") || value.has("name"));
}

bool is_export(const Value& value) {
  const Value& policies = value["policies"];
  return policies.is_array() && (value.has("metaDataInfo") || std::ranges::any_of(policies.children, is_policy));
}

/// Ranger's own default, where the key is absent.
bool is_true_or_absent(const Value& value) { return value.is_null() || value.is_true(); }

/// A tool that rewrites JSON may turn 1 into 1.0.
double number_in(const Value& value) {
  double number = 0;
  return absl::SimpleAtod(value.text, &number) ? number : 0;
}

RangerPolicy::Resource resource_of(const Value& value) {
  RangerPolicy::Resource resource;
  for (const Value& level : value.children) {
    resource.levels.push_back({.kind = absl::AsciiStrToLower(level.key),
                               .values = level["values"].strings(),
                               .excludes = level["isExcludes"].is_true(),
                               .recursive = level["isRecursive"].is_true()});
  }
  return resource;
}

RangerPolicy::Item item_of(const Value& value) {
  RangerPolicy::Item item{.conditional = !value["conditions"].children.empty()};
  for (const Value& access : value["accesses"].children) {
    if (is_true_or_absent(access["isAllowed"])) item.accesses.push_back(absl::AsciiStrToLower(access["type"].text));
  }
  for (const auto& [key, kind] :
       {std::pair("users", Principal::Kind::kUser), std::pair("groups", Principal::Kind::kGroup),
        std::pair("roles", Principal::Kind::kRole)}) {
    for (const Value& name : value[key].children) item.principals.push_back({kind, name.text});
  }
  const std::string& mask = value["dataMaskInfo"]["dataMaskType"].text;
  item.effect = absl::StripAsciiWhitespace(mask.empty() ? value["rowFilterInfo"]["filterExpr"].text : mask);
  if (item.effect == "MASK_NONE") item.effect.clear();
  return item;
}

std::vector<RangerPolicy::Item> items_of(const Value& list) {
  std::vector<RangerPolicy::Item> items;
  items.reserve(list.children.size());
  for (const Value& item : list.children) items.push_back(item_of(item));
  return items;
}

RangerPolicy policy_of(const InputFile& file, const Value& value) {
  // Within a zone, its own policies take the place of the others.
  const bool is_zoned = !value["zoneName"].text.empty();
  RangerPolicy policy{
      .name = value["name"].text,
      .service = value["service"].text,
      .overrides = number_in(value["policyPriority"]) > 0 || is_zoned,
      .conditional = !value["conditions"].children.empty() || !value["validitySchedules"].children.empty() || is_zoned,
      .denies_all_else = value["isDenyAllElse"].is_true(),
      .resources = {resource_of(value["resources"])},
      .place = file.place_of(value.has("name") ? value["name"] : value)};
  for (const Value& more : value["additionalResources"].children) policy.resources.push_back(resource_of(more));
  if (const double type = number_in(value["policyType"]); type != 0) {
    policy.type = type == 1 ? RangerPolicy::Type::kMask : RangerPolicy::Type::kRowFilter;
    policy.allow = items_of(value[type == 1 ? "dataMaskPolicyItems" : "rowFilterPolicyItems"]);
    return policy;
  }
  policy.allow = items_of(value["policyItems"]);
  policy.allow_exceptions = items_of(value["allowExceptions"]);
  policy.deny = items_of(value["denyPolicyItems"]);
  policy.deny_exceptions = items_of(value["denyExceptions"]);
  return policy;
}

/// Old versions do not state the type of service.
bool governs_tables_or_files(const Value& policy) {
  const std::string type = absl::AsciiStrToLower(policy["serviceType"].text);
  if (!type.empty()) return type == "hive" || type == "hdfs" || type == "tag";
  const Value& resources = policy["resources"];
  return resources.has("database") || resources.has("url") || resources.has("path") || resources.has("tag");
}

}  // namespace

bool is_ranger(const InputFile& file) {
  const Value& json = file.json;
  return is_export(json) || is_policy(json) || (json.is_array() && std::ranges::any_of(json.children, is_policy));
}

void read_ranger(const InputFile& file, Reading& reading) {
  std::size_t of_other_services = 0;
  const auto read_policy = [&](const Value& value) {
    if (!is_policy(value) || number_in(value["policyType"]) > 2) {
      reading.add_error("this policy lacks its name or resources, or is of an unknown type", file.place_of(value));
    } else if (!governs_tables_or_files(value)) {
      ++of_other_services;
    } else if (is_true_or_absent(value["isEnabled"])) {
      reading.facts.access.ranger_policies.push_back(policy_of(file, value));
    }
  };
  std::size_t given = 0;
  std::size_t promised = 0;
  for_each_page(file, reading, [&](const Value& page) {
    if (!page.has("policies")) return read_policy(page);
    given += page["policies"].children.size();
    promised = std::max<std::size_t>(promised, page["totalCount"].count());
    std::ranges::for_each(page["policies"].children, read_policy);
    // A plugin's policy cache keeps these apart.
    std::ranges::for_each(page["tagPolicies"]["policies"].children, read_policy);
    for (const Value& zone : page["securityZones"].children)
      std::ranges::for_each(zone["policies"].children, read_policy);
  });
  if (given < promised) {
    reading.add_error(
        absl::StrCat("the file holds ", given, " of ", promised, " policies; fetch all pages into one file"),
        file.text.at({}), ProblemCode::kIncompleteExport);
  }
  if (of_other_services == 0) return;
  reading.report.warnings.push_back(
      {ProblemCode::kUnsupported,
       absl::StrCat("left out the policies of services other than Hive and HDFS (", of_other_services, ")"),
       file.text.at({})});
}

}  // namespace viewshed::sources
