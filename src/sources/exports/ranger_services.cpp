#include "sources/exports/ranger_services.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "sources/exports/records.h"

namespace viewshed::sources {
namespace {

using catalog::RangerService;
using RangerType = catalog::RangerPolicy::Type;

/// Those of the Hive and HDFS services, with Cloudera's for storage handlers.
constexpr FieldNames kRangerLevels = {"database", "table", "column", "udf",          "url",        "hiveservice",
                                      "global",   "path",  "tag",    "storage-type", "storage-url"};
/// What Ranger keeps on each of its records.
constexpr FieldNames kRangerBookkeeping = {"id",        "guid",       "version",    "createdBy",
                                           "updatedBy", "createTime", "updateTime", "isEnabled"};

void read_matching(const Value& resources, RangerType type, const InputFile& file, Reading& reading,
                   RangerService& service) {
  for (const Value& resource : resources.children) {
    const std::string level = absl::AsciiStrToLower(resource["name"].text);
    const Value& matcher = resource["matcher"];
    const std::string_view usual =
        level == "path" ? "PathResourceMatcher" : (level == "url" ? "URLResourceMatcher" : "DefaultResourceMatcher");
    // Older definitions match a URL as a path, which comes to the same.
    const bool is_usual = matcher.text.empty() || matcher.text.ends_with(usual) ||
                          (level == "url" && matcher.text.ends_with("PathResourceMatcher"));
    if (!is_usual && !level.starts_with("storage-"))
      mark_unknown("matcher", matcher.text, file.place_of(matcher), reading);
    for (const Value& option : resource["matcherOptions"].children) {
      if (is_any_field(option.key, {"wildCard", "ignoreCase", "replaceTokens"})) {
        const std::string_view name = is_any_field(option.key, {"wildCard"})
                                          ? "wildCard"
                                          : (is_any_field(option.key, {"ignoreCase"}) ? "ignoreCase" : "replaceTokens");
        service.matching.push_back({type, level, std::string(name), option.is_true()});
      } else if (!is_any_field(option.key, {"quotedCaseSensitive", "quoteChars", "replaceReqExpressions"}) &&
                 option.text != "/") {
        mark_unknown("matcher option", option.key, file.place_of(option), reading);
      }
    }
    // A mask's level with no option of its own has those of the access policies.
    if (type != RangerType::kAccess && !resource["matcherOptions"].has("wildCard")) {
      const auto is_it = [&](const RangerService::Matching& each) {
        return each.level == level && each.option == "wildCard";
      };
      const auto stated = std::ranges::find_if(service.matching, is_it);
      service.matching.push_back({type, level, "wildCard", stated == service.matching.end() || stated->is_on});
    }
  }
}

void read_definition(const Value& definition, const InputFile& file, Reading& reading, RangerService& service) {
  service.type = absl::AsciiStrToLower(definition["name"].text);
  if (is_any_field(service.type, {"hive", "hdfs", "tag"})) {
    read_matching(definition["resources"], RangerType::kAccess, file, reading, service);
    read_matching(definition["dataMaskDef"]["resources"], RangerType::kMask, file, reading, service);
    read_matching(definition["rowFilterDef"]["resources"], RangerType::kRowFilter, file, reading, service);
    for (const std::string_view list : {"accessTypes", "markerAccessTypes"}) {
      for (const Value& access : definition[list].children) {
        std::vector<std::string> implied = access["impliedGrants"].strings();
        for (std::string& each : implied) absl::AsciiStrToLower(&each);
        if (!implied.empty())
          service.implications.push_back({absl::AsciiStrToLower(access["name"].text), std::move(implied)});
      }
    }
    for (const Value& kind : definition["dataMaskDef"]["maskTypes"].children) {
      if (service.type == "hive") service.mask_kinds.push_back({kind["name"].text, kind["transformer"].text});
    }
    const Value& denies = definition["options"]["enableDenyAndExceptionsInPolicies"];
    service.only_allows = !denies.is_null() && !denies.is_true();
  }
  // The rest describes Ranger's own pages.
  definition.ignore_all();
}

void add_zone_resources(const Value& list, catalog::RangerZone& zone) {
  for (const Value& resource : list.items()) {
    catalog::RangerPolicy::Resource& added = zone.resources.emplace_back();
    for (const Value& level : resource.entries()) {
      added.levels.push_back({.kind = absl::AsciiStrToLower(level.key), .values = level.strings(), .recursive = true});
    }
  }
}

void read_tags(const Value& download, const InputFile& file, Reading& reading) {
  download.ignore({"op", "tagVersion", "tagUpdateTime", "tagDefinitions", "tagsChangeExtent", "isTagsDeduped",
                   "cachedTags", "tagModel"});
  if (const Value& partial = download["isDelta"]; partial.is_true()) {
    reading.add_error("this holds only the latest changes to the tags; download them all", file.place_of(partial),
                      ProblemCode::kIncompleteExport);
  }
  catalog::AccessFacts& access = reading.facts.access;
  access.ranger_services.push_back({.name = download["serviceName"].text, .has_tags = true});
  absl::flat_hash_map<std::string_view, catalog::RangerTag> tags;
  for (const Value& tag : download["tags"].entries()) {
    tag.ignore(kRangerBookkeeping);
    tag.ignore({"attributes", "owner", "options"});
    tags[tag.key] = {.name = tag["type"].text, .periods = read_ranger_periods(tag["validityPeriods"])};
  }
  absl::flat_hash_map<std::string_view, std::vector<std::string>> carried;
  for (const Value& entry : download["resourceToTagIds"].entries()) carried[entry.key] = entry.strings();
  for (const Value& resource : download["serviceResources"].items()) {
    const std::vector<std::string>& ids = carried[resource["id"].text];
    resource.ignore(kRangerBookkeeping);
    resource.ignore({"serviceName", "resourceSignature", "ownerUser", "additionalInfo"});
    const catalog::RangerPolicy::Resource levels = read_ranger_resource(resource["resourceElements"], file, reading);
    for (const std::string& id : ids) {
      const auto tag = tags.find(id);
      if (tag == tags.end())
        return reject_record(resource, file.text, "this resource has a tag that the file does not define", reading);
      access.ranger_tags.emplace_back(tag->second).resource = levels;
    }
  }
}

bool is_ranger_role(const Value& value) {
  return value.has("name") && value.has("users") && value.has("groups") && value.has("roles");
}
bool is_ranger_zone(const Value& value) {
  return value.has("name") && value["services"].is_object() &&
         value.has_any({"tagServices", "adminUsers", "adminUserGroups"});
}

void read_role(const Value& role, Reading& reading) {
  using Kind = catalog::Principal::Kind;
  role.ignore(kRangerBookkeeping);
  role.ignore({"options", "createdByUser"});
  const std::string name = absl::AsciiStrToLower(role["name"].text);
  reading.facts.roles.insert(name);
  for (const auto& [key, kind] :
       {std::pair("users", Kind::kUser), std::pair("groups", Kind::kGroup), std::pair("roles", Kind::kRole)}) {
    for (const Value& member : role[key].items()) {
      reading.facts.role_members.push_back({name, {kind, member["name"].text}, member["isAdmin"].is_true()});
    }
  }
}

bool is_ranger_page(const Value& value) {
  const auto lists = [&value](std::string_view key, const auto& is_item) {
    return value[key].is_array() && std::ranges::any_of(value[key].children, is_item);
  };
  return value.has("resourceToTagIds") || (value.has("tagVersion") && value.has("serviceName")) ||
         value.has("rangerRoles") || is_ranger_role(value) || is_ranger_zone(value) || lists("roles", is_ranger_role) ||
         lists("securityZones", is_ranger_zone);
}

}  // namespace

catalog::RangerPolicy::Resource read_ranger_resource(const Value& levels, const InputFile& file, Reading& reading) {
  catalog::RangerPolicy::Resource resource;
  for (const Value& level : levels.entries()) {
    if (!is_any_field(level.key, kRangerLevels))
      mark_unknown("kind of resource", level.key, file.place_of(level), reading);
    resource.levels.push_back({.kind = absl::AsciiStrToLower(level.key),
                               .values = level["values"].strings(),
                               .excludes = level["isExcludes"].is_true(),
                               .recursive = level["isRecursive"].is_true()});
  }
  // A key here could widen the policy to any object.
  mark_unused(levels, file.text, reading);
  return resource;
}

std::vector<catalog::RangerPeriod> read_ranger_periods(const Value& list) {
  std::vector<catalog::RangerPeriod> periods;
  for (const Value& period : list.items()) {
    period.ignore({"timeZone", "recurrences"});
    periods.push_back({period["startTime"].text, period["endTime"].text, !period["recurrences"].children.empty()});
  }
  return periods;
}

void read_ranger_service(const Value& value, const InputFile& file, Reading& reading) {
  RangerService service{.name = value["serviceName"].text};
  if (const Value& definition = value["serviceDef"]; definition.is_object())
    read_definition(definition, file, reading, service);
  for (const Value& setting : value["serviceConfig"].children) {
    const auto is_about = [&setting](std::string_view topic) { return absl::StrContains(setting.key, topic); };
    const bool names_users = setting.key == "ranger.plugin.super.users";
    if (names_users || setting.key == "ranger.plugin.super.groups") {
      for (const std::string_view name : absl::StrSplit(setting.text, ',', absl::SkipWhitespace())) {
        service.superusers.push_back({names_users ? catalog::Principal::Kind::kUser : catalog::Principal::Kind::kGroup,
                                      std::string(absl::StripAsciiWhitespace(name))});
      }
    } else if (!is_about(".audit.") && !is_about("service.admin") && !is_about(".policy.refresh.")) {
      continue;
    }
    setting.ignore_all();
  }
  if (!service.type.empty() || !service.superusers.empty())
    reading.facts.access.ranger_services.push_back(std::move(service));
}

void read_ranger_zone(const Value& value, Reading& reading) {
  value.ignore(kRangerBookkeeping);
  value.ignore({"adminUsers", "adminUserGroups", "adminRoles", "auditUsers", "auditUserGroups", "auditRoles"});
  catalog::RangerZone zone{
      .name = value[value.has("name") ? "name" : "zoneName"].text,
      .has_tag_service = value["containsAssociatedTagService"].is_true() || !value["tagServices"].strings().empty()};
  if (zone.name.empty()) zone.name = value.key;
  add_zone_resources(value["resources"], zone);
  for (const Value& service : value["services"].entries()) {
    service.ignore({"resourcesBaseInfo"});
    add_zone_resources(service["resources"], zone);
  }
  if (!zone.resources.empty()) reading.facts.access.ranger_zones.push_back(std::move(zone));
}

bool is_ranger_listing(const InputFile& file) {
  return file.json.is_array() ? std::ranges::any_of(file.json.children, is_ranger_page) : is_ranger_page(file.json);
}

void read_ranger_listing(const InputFile& file, Reading& reading) {
  read_pages(file, reading, [&](const Value& page) {
    if (is_ranger_role(page)) return read_role(page, reading);
    if (is_ranger_zone(page)) return read_ranger_zone(page, reading);
    if (page.has_any({"resourceToTagIds", "tagVersion"})) return read_tags(page, file, reading);
    page.ignore({"serviceName", "roleVersion", "roleUpdateTime", "startIndex", "pageSize", "resultSize", "queryTimeMS",
                 "listSize", "sortType", "sortBy"});
    std::size_t count = 0;
    for (const std::string_view key : {"rangerRoles", "roles", "securityZones"}) {
      for (const Value& item : page[key].items())
        key == "securityZones" ? read_ranger_zone(item, reading) : read_role(item, reading);
      count += page[key].children.size();
    }
    if (const Value& total = page["totalCount"]; total.count() > count) {
      reading.add_error("this is one page of a longer list; fetch it whole", file.place_of(total),
                        ProblemCode::kIncompleteExport);
    }
  });
}

}  // namespace viewshed::sources
