#include "analyzer/access/ranger/resources.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>
#include <absl/types/span.h>

#include <algorithm>
#include <array>

#include "base/sorting.h"

namespace viewshed::analyzer::access::ranger {
namespace {

using Levels = std::span<const std::string_view>;

constexpr std::array<std::string_view, 3> kColumnLevels = {"database", "table", "column"};
constexpr std::array<std::string_view, 2> kFunctionLevels = {"database", "udf"};
constexpr std::array<std::string_view, 3> kLoneLevels = {"url", "path", "tag"};
constexpr std::string_view kUserToken = "{USER}";

bool is_location(std::string_view level) { return level == "path" || level == "url"; }

/// The levels from the top down to the resource's leaves. Empty for one that no request here can be for.
Levels hierarchy_of(const Policy::Resource& stated, const Resource& asked) {
  for (std::size_t i = 0; i < kLoneLevels.size(); ++i) {
    if (level_of(stated, kLoneLevels.at(i)) != nullptr) return Levels(kLoneLevels).subspan(i, 1);
  }
  const bool is_of_function = level_of(stated, "udf") != nullptr;
  if (level_of(stated, "database") == nullptr || (is_of_function && !asked.table.empty())) return {};
  if (is_of_function || !asked.udf.empty())
    return level_of(stated, "table") == nullptr ? Levels(kFunctionLevels) : Levels();
  return kColumnLevels;
}

/// A recursive value matches what lies beneath any directory that it matches.
bool fits_beneath(std::string_view pattern, std::string_view location) {
  const std::size_t scheme = location.find("://");
  for (std::size_t slash = location.find('/', scheme == std::string_view::npos ? 1 : scheme + 3);
       slash != std::string_view::npos; slash = location.find('/', slash + 1)) {
    if (wildcard_matches(pattern, location.substr(0, slash))) return true;
  }
  return wildcard_matches(pattern, location);
}

template <typename Item>
void add_value(PatternIndex<Item>& index, std::string_view level, std::string_view value, Item item) {
  const std::string pattern = absl::AsciiStrToLower(widest_form(value));
  const std::string_view text = pattern;
  const std::string_view head = text.substr(0, text.find_first_of("*?"));
  if (is_location(level)) {
    std::string_view last_literal;
    for (const std::string_view segment : absl::StrSplit(text.substr(head.size()), '/', absl::SkipEmpty())) {
      if (segment.find_first_of("*?") == std::string_view::npos) last_literal = segment;
    }
    const std::string_view directory = absl::StripSuffix(head, "/");
    return last_literal.empty() ? index.add(directory, "", item) : index.add_path(directory, last_literal, item);
  }
  if (head == text && !text.empty()) return index.add_name(text, item);
  index.add(head, text.substr(text.find_last_of("*?") + 1), item);
}

/// Patterns that together match all that the level does.
std::vector<std::string> patterns_of(const Policy::Level* level) {
  return level == nullptr || level->excludes || level->values.empty() ? std::vector<std::string>{"*"} : level->values;
}

}  // namespace

std::string_view Resource::at(std::string_view level) const {
  if (level == "database") return database;
  if (level == "table") return table;
  if (level == "column") return column;
  if (level == "udf") return udf;
  if (level == "url") return url;
  return level == "path" ? path : tag;
}

std::string Resource::str() const {
  std::string text = absl::StrCat(url, absl::StripSuffix(path, absl::StrCat("/", kUnnamed)), database);
  for (const std::string_view part : {table, udf, column}) {
    if (!part.empty() && part != kUnnamed) absl::StrAppend(&text, ".", part);
  }
  return text;
}

const Policy::Level* level_of(const Policy::Resource& resource, std::string_view kind) {
  const auto found = std::ranges::find(resource.levels, kind, &Policy::Level::kind);
  return found == resource.levels.end() ? nullptr : &*found;
}

std::optional<Service> service_of(const Policy::Resource& resource) {
  if (level_of(resource, "tag") != nullptr) return std::nullopt;
  return level_of(resource, "path") != nullptr ? Service::kHdfs : Service::kHive;
}

std::string widest_form(std::string_view value) {
  const std::size_t first = value.find_first_of("{\\");
  if (first == std::string_view::npos) return std::string(value);
  const std::size_t last = value.find_last_of("}\\");
  const std::string_view rest = last == std::string_view::npos || last < first ? "" : value.substr(last + 1);
  return absl::StrCat(absl::StripSuffix(value.substr(0, first), "$"), "*", rest);
}

bool is_candidate(const Policy::Resource& stated, const Resource& asked) {
  return std::ranges::all_of(stated.levels, [&asked](const Policy::Level& level) {
    const std::string value = absl::StrCat(asked.at(level.kind), is_location(level.kind) ? "/" : "");
    const auto begins_it = [&value](std::string_view pattern) {
      return absl::StartsWithIgnoreCase(value, pattern.substr(0, pattern.find_first_of("*?{$\\")));
    };
    return value.empty() || std::ranges::any_of(patterns_of(&level), begins_it);
  });
}

ResourceMatcher::ResourceMatcher(const Principals& principals, std::vector<catalog::RangerService::Matching> options,
                                 const catalog::AccessFacts& facts)
    : principals_(principals), options_(std::move(options)) {
  find_rivals(facts);
}

// Newer versions of Ranger keep one matcher for equal values, with the options of whatever stated them first. So a
// mask can take wildcards from an access policy, and an access policy can lose them to a mask.
void ResourceMatcher::find_rivals(const catalog::AccessFacts& facts) {
  absl::flat_hash_map<std::tuple<std::string_view, absl::Span<const std::string>, bool, bool>, Rules> first;
  const auto meet = [&](const Policy::Resource& resource, Policy::Type type, bool is_zone) {
    for (const Policy::Level& level : resource.levels) {
      const Rules own = rules_for(type, level.kind);
      Rules built = own;
      built.wildcards |= is_zone;
      const bool recurses = is_zone ? is_location(level.kind) : level.recursive;
      Rules rival = first.try_emplace({level.kind, level.values, level.excludes, recurses}, built).first->second;
      if (rival == own) {
        // The index goes by the options of the access policies, whatever it holds.
        const Rules indexed = rules_for(Policy::Type::kAccess, level.kind);
        rival = {own.wildcards && indexed.wildcards, own.ignores_case && indexed.ignores_case, own.tokens};
      }
      if (rival != own) rivals_[&level] = rival;
    }
  };
  for (const catalog::RangerZone& zone : facts.ranger_zones) {
    for (const Policy::Resource& resource : zone.resources) meet(resource, Policy::Type::kAccess, true);
  }
  for (const bool is_zoned : {false, true}) {
    for (const Policy& policy : facts.ranger_policies) {
      if (policy.zone.empty() == is_zoned) continue;
      for (const Policy::Resource& resource : policy.resources) meet(resource, policy.type, false);
    }
  }
  for (const catalog::RangerTag& tag : facts.ranger_tags) meet(tag.resource, Policy::Type::kAccess, false);
}

ResourceMatcher::Rules ResourceMatcher::rules_for(Policy::Type type, std::string_view level) const {
  const bool is_tag = level == "tag";
  Rules rules{.wildcards = !is_tag, .ignores_case = !is_tag && !is_location(level)};
  const auto apply = [&](Policy::Type of) {
    for (const catalog::RangerService::Matching& each : options_) {
      if (each.type != of || each.level != level) continue;
      (each.option == "wildCard" ? rules.wildcards
                                 : (each.option == "ignoreCase" ? rules.ignores_case : rules.tokens)) = each.is_on;
    }
  };
  apply(Policy::Type::kAccess);
  if (type == Policy::Type::kAccess || is_tag) return rules;
  // The stock definition turns wildcards off for masks and row filters.
  if (std::ranges::count(options_, type, &catalog::RangerService::Matching::type) == 0) rules.wildcards = false;
  apply(type);
  return rules;
}

bool ResourceMatcher::matches_any(const Policy::Level& level, const Rules& rules) {
  const auto is_star = [](const std::string& value) {
    return !value.empty() && value.find_first_not_of('*') == std::string::npos;
  };
  return std::ranges::all_of(level.values, &std::string::empty) ||
         (rules.wildcards && std::ranges::any_of(level.values, is_star));
}

bool ResourceMatcher::fits(const Policy::Level& level, const Rules& rules, std::string_view written,
                           std::string_view asked) {
  std::string pattern = rules.ignores_case ? absl::AsciiStrToLower(written) : std::string(written);
  const std::string value = rules.ignores_case ? absl::AsciiStrToLower(asked) : std::string(asked);
  const bool descends = level.recursive && is_location(level.kind);
  if (descends && rules.wildcards && pattern.ends_with('/')) pattern += '*';
  const auto fits_value = [&](std::string_view text) {
    if (rules.wildcards) return descends ? fits_beneath(pattern, text) : wildcard_matches(pattern, text);
    const std::string_view directory = descends ? absl::StripSuffix(pattern, "/") : std::string_view(pattern);
    return text == directory || (descends && text.starts_with(absl::StrCat(directory, "/")));
  };
  // Hive's plugin asks for a URL both with and without a final slash.
  return !pattern.empty() && (fits_value(value) || (level.kind == "url" && fits_value(value + "/")));
}

std::vector<std::string_view> ResourceMatcher::values_near(const Policy::Level& level, std::string_view value) const {
  constexpr std::size_t kFew = 8;
  if (level.values.size() <= kFew) return {level.values.begin(), level.values.end()};
  const auto [entry, is_new] = values_.try_emplace(&level);
  for (const std::string& each : is_new ? std::span(level.values) : std::span<const std::string>()) {
    add_value(entry->second, level.kind, each, std::string_view(each));
  }
  std::vector<std::string_view> near;
  entry->second.find(absl::AsciiStrToLower(value), near);
  return near;
}

Audience ResourceMatcher::fits_with_tokens(const Policy::Level& level, const Rules& rules, std::string_view written,
                                           const Resource& asked) const {
  const std::string_view value = asked.at(level.kind);
  if (!fits(level, {.ignores_case = rules.ignores_case}, widest_form(written), value)) return {};
  const std::string pattern =
      asked.owner.empty() ? std::string(written) : absl::StrReplaceAll(written, {{"{OWNER}", asked.owner}});
  if (absl::StrReplaceAll(pattern, {{kUserToken, ""}}).find_first_of("{\\") != std::string::npos) {
    return principals_.everyone().in_doubt(
        absl::StrCat("Ranger works out the value ", written, " anew for each request"));
  }
  if (!absl::StrContains(pattern, kUserToken))
    return fits(level, rules, pattern, value) ? principals_.everyone() : Audience();

  for (const std::string& user : users_.empty() ? principals_.users() : std::span<const std::string>()) {
    users_[absl::AsciiStrToLower(user)].push_back(user);
  }
  // Only a user whose name is part of the value can match.
  constexpr std::size_t kLongestName = 256;
  const std::string lower = absl::AsciiStrToLower(value);
  Audience matched;
  for (std::size_t begin = 0; begin < lower.size(); ++begin) {
    for (std::size_t length = 1; length <= std::min(kLongestName, lower.size() - begin); ++length) {
      const auto named = users_.find(std::string_view(lower).substr(begin, length));
      if (named == users_.end()) continue;
      for (const std::string_view user : named->second) {
        if (fits(level, rules, absl::StrReplaceAll(pattern, {{kUserToken, user}}), value))
          matched |= principals_.user(user);
      }
    }
  }
  return matched;
}

Audience ResourceMatcher::match_level(const Policy::Level& level, const Rules& rules, const Resource& asked) const {
  const std::string_view value = asked.at(level.kind);
  bool for_all = std::ranges::all_of(level.values, &std::string::empty);
  Audience for_some;
  for (const std::string_view pattern : values_near(level, value)) {
    if (absl::StrContains(pattern, "${{") || (rules.tokens && pattern.find_first_of("{\\") != std::string_view::npos)) {
      for_some |= fits_with_tokens(level, rules, pattern, asked);
    } else {
      for_all = for_all || fits(level, rules, pattern, value);
    }
  }
  if (for_all) return level.excludes ? Audience() : principals_.everyone();
  return level.excludes ? principals_.everyone() - for_some : for_some;
}

void ResourceMatcher::descend(const Policy::Level& level, const Rules& rules, const Resource& asked,
                              Match& match) const {
  if (!asked.at(level.kind).empty()) {
    const Audience matched = match_level(level, rules, asked);
    match.who = level.kind == "table" || level.kind == "column" || level.kind == "udf" ? match.who & matched : matched;
  } else if (!matches_any(level, rules)) {
    match.kind = Match::Kind::kDescendant;
  } else if (level.excludes) {
    match.who = {};
  }
}

Match ResourceMatcher::match(const Policy::Resource& stated, Policy::Type type, const Resource& asked) const {
  const Levels levels = hierarchy_of(stated, asked);
  if (levels.empty() || asked.at(levels.front()).empty()) return {};
  Match match{Match::Kind::kSelf};
  for (const std::string_view name : levels) {
    const Policy::Level* level = level_of(stated, name);
    if (level == nullptr) {
      // Ranger passes over a resource that skips a level.
      if (name == "table" && level_of(stated, "column") != nullptr) return {};
      if (!asked.at(name).empty()) match.kind = Match::Kind::kAncestor;
      break;
    }
    const auto rival = rivals_.find(level);
    Match other = rival == rivals_.end() ? Match() : match;
    descend(*level, rules_for(type, name), asked, match);
    if (rival != rivals_.end()) {
      descend(*level, rival->second, asked, other);
      const std::string doubt = absl::StrCat("versions of Ranger differ in what the ", name, " ",
                                             absl::StrJoin(level->values, ","), " matches here");
      match.who = other.kind == match.kind ? Audience::either(match.who, other.who, doubt)
                                           : (match.who | other.who).in_doubt(doubt);
      match.kind = std::max(match.kind, other.kind);
    }
    if (match.who.possible().empty()) return {};
  }
  return match;
}

void ResourceIndex::add(const Policy::Resource& resource, std::size_t number) {
  for (const std::string_view kind : kLoneLevels) {
    const Policy::Level* level = level_of(resource, kind);
    if (level == nullptr) continue;
    for (const std::string& value : patterns_of(level))
      add_value(kind == "tag" ? by_tag_ : by_location_, kind, value, number);
    return;
  }
  if (level_of(resource, "database") == nullptr) return;
  const std::vector<std::string> databases = patterns_of(level_of(resource, "database"));
  const Policy::Level* function = level_of(resource, "udf");
  std::vector<std::string> names = patterns_of(function != nullptr ? function : level_of(resource, "table"));
  // Two long lists would make many pairs.
  constexpr std::size_t kLongList = 16;
  if (std::min(databases.size(), names.size()) > kLongList) names = {"*"};
  for (const std::string& database : databases) {
    const auto [entry, is_new] = databases_.try_emplace(database);
    if (is_new) add_value<const InDatabase*>(by_database_, "database", database, &entry->second);
    entry->second.all.push_back(number);
    for (const std::string& name : names) add_value(entry->second.by_name, "table", name, number);
  }
}

std::vector<std::size_t> ResourceIndex::near(const Resource& asked) const {
  std::vector<std::size_t> found;
  if (!asked.tag.empty()) {
    by_tag_.find(absl::AsciiStrToLower(asked.tag), found);
  } else if (asked.database.empty()) {
    by_location_.find(absl::AsciiStrToLower(absl::StrCat(asked.url, asked.path)), found);
  } else {
    std::vector<const InDatabase*> databases;
    by_database_.find(asked.database, databases);
    const std::string_view name = asked.udf.empty() ? asked.table : asked.udf;
    for (const InDatabase* each : databases) {
      name.empty() ? void(found.insert(found.end(), each->all.begin(), each->all.end()))
                   : each->by_name.find(name, found);
    }
  }
  sort_unique(found);
  return found;
}

}  // namespace viewshed::analyzer::access::ranger
