#include "analyzer/access/hadoop/policies.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <tuple>

namespace viewshed::analyzer::access {
namespace {

using Level = catalog::RangerPolicy::Level;

constexpr std::string_view kUserMacro = "{USER}";
constexpr std::string_view kNotLiteral = "*?{";

/// Ends a whole name in the index, so that `t1` is not found for `t10`.
constexpr std::string_view kEnd = "\n";

bool keeps_case(const Level& level) { return level.kind == "path" || level.kind == "url"; }

/// What all that the value matches starts with.
std::string start_of(const Level& level, std::string_view value) {
  const std::string_view start = value.substr(0, value.find_first_of(kNotLiteral));
  return keeps_case(level) ? std::string(absl::StripSuffix(start, "/")) : absl::AsciiStrToLower(start);
}

/// The starts of all that the level matches, with `end` after each whole name.
std::vector<std::string> keys_of(const Level* level, std::string_view end) {
  if (level == nullptr || level->excludes) return {""};
  std::vector<std::string> keys;
  keys.reserve(level->values.size());
  for (const std::string& value : level->values) {
    keys.push_back(
        absl::StrCat(start_of(*level, value), value.find_first_of(kNotLiteral) == std::string::npos ? end : ""));
  }
  return keys;
}

/// What a value with a wildcard above or in the directory's own name singles out beneath it: the rest of its
/// segments, or files by their extension. Empty if nothing.
std::string rest_beneath(std::string_view value, std::string_view directory) {
  const std::vector<std::string> pattern =
      absl::StrSplit(absl::StrReplaceAll(value, {{kUserMacro, "*"}}), '/', absl::SkipEmpty());
  const std::vector<std::string_view> names = absl::StrSplit(directory, '/', absl::SkipEmpty());
  if (pattern.empty() || (pattern.size() <= names.size() && !pattern.back().starts_with("*."))) return {};
  const auto above = static_cast<std::ptrdiff_t>(std::min(pattern.size() - 1, names.size()));
  if (!std::equal(pattern.begin(), pattern.begin() + above, names.begin(), wildcard_matches)) return {};
  return absl::StrJoin(pattern.begin() + above, pattern.end(), "/");
}

bool value_matches(const Level& level, std::string_view pattern, std::string_view value) {
  if (!keeps_case(level)) return wildcard_matches(absl::AsciiStrToLower(pattern), value);
  if (wildcard_matches(pattern, value)) return true;
  pattern = absl::StripSuffix(pattern, "/");
  return wildcard_matches(pattern, value) || (level.recursive && wildcard_matches(absl::StrCat(pattern, "/*"), value));
}

const Level* level_of(const catalog::RangerPolicy::Resource& resource, std::string_view kind) {
  const auto found = std::ranges::find(resource.levels, kind, &Level::kind);
  return found == resource.levels.end() || found->values.empty() ? nullptr : &*found;
}

/// The marker that stands for all the accesses of this one's category.
std::string_view marker_of(std::string_view access) {
  if (access == "select" || access == "read" || access == "execute") return "_read";
  if (access == "update" || access == "write") return "_update";
  if (access == "create" || access == "alter") return "_create";
  return access == "drop" ? "_delete" : "_manage";
}

/// A tag policy prefixes each access with its service.
bool grants_access(const catalog::RangerPolicy::Item& item, std::string_view access, bool is_path) {
  return std::ranges::any_of(item.accesses, [&](std::string_view given) {
    absl::ConsumePrefix(&given, is_path ? "hdfs:" : "hive:");
    return given == access || given == "all" || given == "_all" || given == marker_of(access);
  });
}

}  // namespace

Policies::Policies(const Evidence& evidence, const People& people) : people_(people) {
  for (const Policy& policy : evidence.facts.access.ranger_policies) {
    for (const Policy::Resource& resource : policy.resources) index(policy, resource);
  }
}

void Policies::index(const Policy& policy, const Policy::Resource& resource) {
  for (const Level& level : resource.levels) {
    for (const std::string& value : level.values) {
      has_user_resources_ |= absl::StrContains(value, kUserMacro);
      if (level.values.size() > 1) values_[&level].add(start_of(level, value), value);
      if (level.kind == "path") paths_.add(value.substr(0, value.find_first_of(kNotLiteral)), value);
    }
  }
  const auto add = [&policy](PrefixIndex<const Policy*>& to, const std::string& start,
                             const std::vector<std::string>& keys) {
    for (const std::string& key : keys) to.add(start + key, &policy);
  };
  if (level_of(resource, "tag") != nullptr) return by_tag_.push_back(&policy);
  if (const Level* path = level_of(resource, "path")) return add(by_path_, "", keys_of(path, ""));
  has_hive_policies_ = true;
  if (const Level* url = level_of(resource, "url")) return add(by_url_, "", keys_of(url, ""));
  const std::vector<std::string> tables = keys_of(level_of(resource, "table"), kEnd);
  for (const std::string& database : keys_of(level_of(resource, "database"), kEnd)) {
    if (database.empty() || database.ends_with(kEnd)) {
      add(database.empty() ? by_table_ : by_name_, database, tables);
    } else {
      by_name_.add(database, &policy);
    }
  }
}

std::vector<const Policies::Policy*> Policies::candidates(const Resource& resource) const {
  std::vector<const Policy*> found = resource.url.empty() ? by_tag_ : std::vector<const Policy*>();
  if (!resource.url.empty()) {
    by_url_.find_above(resource.url, found);
  } else if (!resource.path.empty()) {
    by_path_.find_above(resource.path, found);
  } else {
    by_name_.find_above(absl::StrCat(resource.database, kEnd, resource.table, kEnd), found);
    by_table_.find_above(absl::StrCat(resource.table, kEnd), found);
  }
  std::ranges::sort(found, {}, [](const Policy* policy) { return std::tuple(std::string_view(policy->name), policy); });
  found.erase(std::ranges::unique(found).begin(), found.end());
  return found;
}

Audience Policies::matches(const Level& level, std::string_view value) const {
  bool for_all = false;
  bool for_some = false;
  std::vector<std::string_view> patterns;
  if (const auto several = values_.find(&level); several != values_.end()) {
    several->second.find_above(value, patterns);
  } else {
    patterns = {level.values.front()};
  }
  for (const std::string_view pattern : patterns) {
    if (!absl::StrContains(pattern, kUserMacro)) {
      for_all = for_all || value_matches(level, pattern, value);
    } else {
      for_some = for_some || value_matches(level, absl::StrReplaceAll(pattern, {{kUserMacro, "*"}}), value);
    }
  }
  if (for_all || !for_some) return for_all != level.excludes ? people_.everyone() : Audience();

  const auto [entry, is_new] = by_user_.try_emplace({&level, std::string(value)});
  for (const std::string& user : is_new ? people_.users() : std::span<const std::string>()) {
    const auto fits = [&](std::string_view pattern) {
      return value_matches(level, absl::StrReplaceAll(pattern, {{kUserMacro, user}}), value);
    };
    if (absl::StrContainsIgnoreCase(value, user) && std::ranges::any_of(patterns, fits))
      entry->second |= people_.user(user);
  }
  return level.excludes ? people_.everyone() - entry->second : entry->second;
}

Audience Policies::applies(const Policy& policy, const Resource& asked) const {
  const auto doubt = [&policy](std::string_view what) {
    return absl::StrCat("the Ranger policy \"", policy.name, "\" ", what);
  };
  Audience any;
  for (const Policy::Resource& resource : policy.resources) {
    if (level_of(resource, "tag") != nullptr) {
      any |= people_.everyone().in_doubt(doubt("goes by a tag, and no export says what carries it"));
      continue;
    }
    const bool is_table = asked.url.empty() && asked.path.empty();
    const Level* first = level_of(resource, is_table ? "database" : (asked.url.empty() ? "path" : "url"));
    if (first == nullptr || level_of(resource, "udf") != nullptr) continue;
    Audience all = matches(*first, is_table ? asked.database : (asked.url.empty() ? asked.path : asked.url));
    if (all.possible().empty()) continue;
    if (const Level* table = level_of(resource, "table")) {
      // A policy on all the tables of a database is also one on the database.
      all &= matches(*table, asked.table.empty() ? kUnnamed : asked.table);
    } else if (is_table && !asked.table.empty()) {
      all = all.in_doubt(doubt("names only a database, which reaches its tables in some versions"));
    }
    if (const Level* column = level_of(resource, "column"))
      all &= matches(*column, asked.column.empty() ? kUnnamed : asked.column);
    any |= all;
  }
  return policy.conditional ? any.in_doubt(doubt("has a condition, a schedule or a zone")) : any;
}

Audience Policies::named_in(const Policy::Item& item, const Resource& resource) const {
  Audience named;
  for (const catalog::Principal& principal : item.principals) {
    if (principal.name == kUserMacro) {
      named = people_.everyone();
    } else if (principal.name != "{OWNER}") {
      people_.add_members(principal, named);
    } else if (resource.owner != nullptr) {
      named |= people_.user(resource.owner->name);
    }
  }
  return item.conditional ? named.in_doubt("an item of a Ranger policy has a condition") : named;
}

Audience Policies::named_in(std::span<const Policy::Item> items, const Resource& resource,
                            std::string_view access) const {
  Audience named;
  for (const Policy::Item& item : items) {
    if (grants_access(item, access, !resource.path.empty())) named |= named_in(item, resource);
  }
  return named;
}

Policies::Ruling Policies::rule(const Policy& policy, const Resource& resource, std::string_view access) const {
  if (policy.type != Policy::Type::kAccess) return {};
  const Audience bound = applies(policy, resource);
  if (bound.possible().empty()) return {};
  Audience allowed = named_in(policy.allow, resource, access) - named_in(policy.allow_exceptions, resource, access);
  Audience denied = named_in(policy.deny, resource, access) - named_in(policy.deny_exceptions, resource, access);
  if (policy.denies_all_else) denied |= people_.everyone() - allowed;
  return {std::move(allowed &= bound), std::move(denied &= bound)};
}

Policies::Ruling Policies::rule(const Resource& resource, std::string_view access, Why* why) const {
  const std::vector<const Policy*> policies = candidates(resource);
  Ruling normal;
  Ruling overriding;
  for (const Policy* policy : policies) {
    const Ruling one = rule(*policy, resource, access);
    (policy->overrides ? overriding : normal).allowed |= one.allowed;
    (policy->overrides ? overriding : normal).denied |= one.denied;
  }
  Ruling ruling{.allowed = (overriding.allowed | (normal.allowed - normal.denied)) - overriding.denied,
                .denied = overriding.denied | (normal.denied - overriding.allowed)};
  if (why == nullptr) return ruling;

  std::string title = absl::StrCat(resource.url, resource.path, resource.database);
  for (const std::string_view part : {resource.table, resource.column}) {
    if (!part.empty() && part != kUnnamed) absl::StrAppend(&title, ".", part);
  }
  title = absl::StripSuffix(title, absl::StrCat("/", kUnnamed));
  const Verdict verdict = ruling.allowed.verdict(why->person);
  for (const Policy* policy : policies) {
    const Ruling one = rule(*policy, resource, access);
    for (const bool allows : {true, false}) {
      const Verdict holds = (allows ? one.allowed : one.denied).verdict(why->person);
      const bool decides = verdict == Verdict::kUnknown
                               ? holds != Verdict::kDeny
                               : holds == Verdict::kAllow && allows == (verdict == Verdict::kAllow);
      if (!decides) continue;
      why->add(absl::StrCat("the Ranger policy \"", policy->name, "\" ", holds == Verdict::kUnknown ? "may " : "",
                            allows ? "allow" : (holds == Verdict::kUnknown ? "deny" : "denie"),
                            holds == Verdict::kUnknown ? " " : "s ", access, " on ", title),
               policy->place, policy->name);
    }
  }
  return ruling;
}

std::vector<std::pair<const Policies::Policy*, Audience>> Policies::allowances(const Resource& resource,
                                                                               std::string_view access) const {
  std::vector<std::pair<const Policy*, Audience>> found;
  for (const Policy* policy : candidates(resource)) {
    Audience allowed = rule(*policy, resource, access).allowed;
    if (!allowed.possible().empty()) found.emplace_back(policy, std::move(allowed));
  }
  return found;
}

Audience Policies::restricted(Policy::Type type, const Resource& resource) const {
  std::vector<const Policy*> policies = candidates(resource);
  std::erase_if(policies, [type](const Policy* policy) { return policy->type != type; });
  std::ranges::stable_partition(policies, &Policy::overrides);
  Audience bound;
  Audience exempt;
  for (const Policy* policy : policies) {
    // A tag may be on any column, and to call them all masked would make a finding of every reader.
    if (std::ranges::any_of(policy->resources, [](const auto& each) { return level_of(each, "tag") != nullptr; }))
      continue;
    const Audience matched = applies(*policy, resource);
    for (const Policy::Item& item : policy->allow) {
      const Audience named = matched & named_in(item, resource);
      item.effect.empty() ? exempt |= named - bound : bound |= named - exempt;
    }
  }
  return bound;
}

std::vector<std::string> Policies::columns_named(Policy::Type type, const Resource& table) const {
  std::vector<std::string> names;
  for (const Policy* policy : candidates(table)) {
    for (const Policy::Resource& resource : policy->resources) {
      const Level* level = level_of(resource, "column");
      if (level == nullptr || policy->type != type) continue;
      for (const std::string& value : level->values) {
        if (value != "*" || type != Policy::Type::kAccess) names.push_back(absl::AsciiStrToLower(value));
      }
    }
  }
  return names;
}

std::vector<Policies::Sample> Policies::paths_beneath(const std::string& directory) const {
  const std::string prefix = directory + "/";
  const auto sample_of = [](std::string_view pattern) {
    return absl::StrReplaceAll(pattern, {{"*", kUnnamed}, {"?", kUnnamed}});
  };
  std::vector<std::string_view> values;
  paths_.find_beneath(prefix, values);
  paths_.find_above(prefix, values);
  std::vector<Sample> samples;
  for (const std::string_view value : values) {
    if (value.starts_with(prefix) && value != prefix) samples.push_back({sample_of(value)});
  }
  samples.push_back({absl::StrCat(prefix, kUnnamed)});
  for (const std::string_view value : values) {
    const std::string rest = value.starts_with(prefix) ? "" : rest_beneath(value, directory);
    if (!rest.empty() && rest != "*") samples.push_back({prefix + sample_of(rest), true});
  }
  return samples;
}

}  // namespace viewshed::analyzer::access
