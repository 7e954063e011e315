#include "analyzer/access/aws/bucket_rights.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "base/sorting.h"
#include "catalog/storage.h"

namespace viewshed::analyzer::access::aws {
namespace {

/// Stands for a name that no policy spells.
constexpr std::string_view kAnyName = "\x01";

std::string_view literal_start(std::string_view pattern) { return pattern.substr(0, pattern.find_first_of("*?")); }
bool matches_all(std::string_view pattern) {
  return !pattern.empty() && pattern.find_first_not_of('*') == std::string_view::npos;
}

/// The patterns of which one must match what follows `start`, for `pattern` to match the whole.
std::vector<std::string_view> rests_after(std::string_view pattern, std::string_view start) {
  std::vector<std::size_t> positions = {0};
  std::vector<std::size_t> next;
  for (const char letter : start) {
    next.clear();
    for (std::size_t at : positions) {
      for (; at < pattern.size() && pattern[at] == '*'; ++at) next.push_back(at);
      if (at < pattern.size() && (pattern[at] == '?' || pattern[at] == letter)) next.push_back(at + 1);
    }
    sort_unique(next);
    if (next.empty()) return {};
    positions.swap(next);
  }
  std::vector<std::string_view> rests;
  for (const std::size_t at : positions) {
    if (at < pattern.size()) rests.push_back(pattern.substr(at));
  }
  return rests;
}

void put_in_order(std::vector<const IamRule*>& rules) {
  std::ranges::sort(rules, {}, &IamRule::number);
  rules.erase(std::ranges::unique(rules).begin(), rules.end());
}

/// A condition on any of these ties a statement to known callers or networks, so that S3 does not call it public.
bool narrows(const catalog::IamCondition& condition) {
  const auto is_key = [&condition](std::string_view key) { return absl::StartsWithIgnoreCase(condition.key, key); };
  const auto is_open = [](const std::string& value) { return absl::StrContains(value, '*') || value.ends_with("/0"); };
  return std::ranges::any_of(std::array{"aws:Source", "aws:PrincipalOrg", "aws:PrincipalArn", "aws:PrincipalAccount",
                                        "aws:userid", "s3:DataAccessPoint"},
                             is_key) &&
         !absl::StrContains(condition.test, "Not") && !condition.test.ends_with("IfExists") &&
         std::ranges::none_of(condition.values, is_open);
}

bool is_public(const catalog::IamStatement& statement) {
  const bool is_for_all = statement.principals.is_negated || std::ranges::count(statement.principals.values, "*") > 0;
  return !statement.denies && is_for_all && std::ranges::none_of(statement.conditions, narrows);
}

}  // namespace

BucketRights::BucketRights(const catalog::AccessFacts& facts, const Principals& principals,
                           const IamDirectory& directory, std::string_view action)
    : principals_(principals), directory_(directory), rules_(facts, principals, directory, action) {
  for (const IamRule* rule : rules_.of_callers()) {
    if (rule->is_negated()) by_prefix_.add("", rule);
    for (const std::string& pattern : rule->patterns) by_prefix_.add(literal_start(pattern), rule);
  }
  for (const catalog::S3Bucket& bucket : facts.buckets) settings_[bucket.name].push_back(&bucket);
}

std::vector<const IamRule*> BucketRights::rules_near(const std::string& bucket) const {
  const auto own = rules_.of_resource(bucket);
  std::vector<const IamRule*> near(own.begin(), own.end());
  by_prefix_.find_above(bucket + "/", near);
  by_prefix_.find_beneath(bucket + "/", near);
  put_in_order(near);
  return near;
}

void BucketRights::add_settings(const std::string& name, Bucket& bucket) const {
  const auto settings_of = [this](std::string_view key) {
    const auto found = settings_.find(key);
    return found == settings_.end() ? std::span<const catalog::S3Bucket* const>() : found->second;
  };
  for (const catalog::S3Bucket* each : settings_of(name)) {
    if (!each->owner.empty()) bucket.owners = {each->owner};
  }
  if (bucket.owners.empty())
    bucket.owners.assign(directory_.exported_accounts().begin(), directory_.exported_accounts().end());
  const auto own = rules_.of_resource(name);
  const bool has_public_policy = !own.empty() && std::ranges::any_of(own.front()->policy->statements, is_public);
  Audience others = principals_.everyone();
  for (const std::string_view owner : bucket.owners) others -= Audience(directory_.in_account(owner));
  for (const std::string_view key : {std::string_view(name), std::string_view()}) {
    for (const catalog::S3Bucket* each : settings_of(key)) {
      if (!each->key.empty())
        bucket.shut_out |= principals_.everyone().in_doubt(
            absl::StrCat("reading also needs the KMS key ", each->key, ", whose policy was not examined"));
      if (!each->restricts_public || !has_public_policy) continue;
      if (!key.empty() || (!each->owner.empty() &&
                           (bucket.owners.empty() || bucket.owners == std::vector<std::string_view>{each->owner}))) {
        bucket.shut_out |= others;
      } else if (each->owner.empty() || std::ranges::count(bucket.owners, each->owner) > 0) {
        bucket.shut_out |=
            others.in_doubt("a public access block does not name its bucket; add the key Bucket or AccountId");
      }
    }
  }
}

BucketRights::Bucket& BucketRights::bucket_named(const std::string& name) {
  const auto [entry, is_new] = buckets_.try_emplace(name);
  Bucket& bucket = entry->second;
  if (!is_new) return bucket;
  add_settings(name, bucket);
  const std::string start = name + "/";
  for (const IamRule* rule : rules_near(name)) {
    bool names_all = false;
    std::vector<std::string_view> for_some;
    for (const std::string& pattern : rule->patterns) {
      const std::vector<std::string_view> rests = rests_after(pattern, start);
      names_all |= std::ranges::any_of(rests, matches_all);
      if (!rests.empty()) for_some.push_back(rule->is_negated() ? "" : literal_start(pattern));
    }
    if (rule->is_negated() ? for_some.empty() : names_all) {
      bucket.rules.push_back(rule);
      bucket.tally.add(*rule);
    } else if (!names_all) {
      for (const std::string_view prefix : for_some) bucket.for_some.add(prefix, rule);
    }
  }
  return bucket;
}

Audience BucketRights::decide(const Bucket& bucket, const IamRules::Tally& tally) const {
  Audience allowed = rules_.decide(tally, bucket.owners.empty() ? "" : bucket.owners.front(), false);
  for (std::size_t i = 1; i < bucket.owners.size(); ++i) {
    allowed = Audience::either(allowed, rules_.decide(tally, bucket.owners[i], false),
                               "no source says which account owns the bucket; add the key AccountId beside its policy");
  }
  return allowed - bucket.shut_out;
}

const BucketRights::Outcome& BucketRights::outcome_of(Bucket& bucket, std::vector<const IamRule*> rules) const {
  const auto [entry, is_new] = bucket.outcomes.try_emplace(rules);
  if (!is_new) return entry->second;
  IamRules::Tally tally = bucket.tally;
  for (const IamRule* rule : rules) tally.add(*rule);
  return entry->second = {&bucket, std::move(rules), decide(bucket, tally)};
}

Audience BucketRights::on_bucket(const std::string& name) {
  IamRules::Tally tally;
  for (const IamRule* rule : rules_near(name)) {
    if (rule->matches(name)) tally.add(*rule);
  }
  return decide(bucket_named(name), tally);
}

std::vector<BucketRights::Sample> BucketRights::samples_of(const catalog::ResolvedPath::Target& files) {
  std::string directory = bucket_of(files.location);
  Bucket& bucket = bucket_named(directory);
  bool is_file = false;
  for (const std::string& segment : files.location.segments) {
    is_file = false;
    if (files.is_pattern && !catalog::glob::is_literal(segment)) break;
    absl::StrAppend(&directory, "/", segment);
    is_file = catalog::has_data_extension(segment);
  }
  std::vector<const IamRule*> near;
  bucket.for_some.find_above(directory + "/", near);
  bucket.for_some.find_beneath(directory + "/", near);
  put_in_order(near);
  std::vector<Sample> samples;
  const auto add = [&](const std::string& key, std::string_view guess) {
    std::vector<const IamRule*> matching;
    std::ranges::copy_if(near, std::back_inserter(matching),
                         [&key](const IamRule* rule) { return rule->matches(key); });
    const Outcome* outcome = &outcome_of(bucket, std::move(matching));
    const auto is_known = [&](const Sample& each) {
      return each.outcome == outcome && (each.guess.empty() || !guess.empty());
    };
    if (std::ranges::none_of(samples, is_known)) samples.push_back({outcome, guess});
  };
  if (is_file) add(directory, "");
  directory += '/';
  // Spark also writes directories with such names.
  add(absl::StrCat(directory, kAnyName), is_file ? "the path with /* after it" : "");
  for (const IamRule* rule : near) {
    for (const std::string& pattern : rule->patterns) {
      for (const std::string_view rest : rests_after(pattern, directory)) {
        // A `*` that has taken in the directory is not meant to find other names in it, but for files and partitions.
        const bool follows_star = std::string_view(pattern).substr(0, pattern.size() - rest.size()).ends_with("*/");
        const bool spans_it = follows_star || (rest.starts_with('*') && pattern.find('*') + 1 < directory.size());
        const bool names_files = (follows_star || rest.starts_with("*.")) && !absl::StrContains(rest, '/');
        if (matches_all(rest) || (spans_it && !names_files && !absl::StrContains(rest, '='))) continue;
        add(directory + absl::StrReplaceAll(rest, {{"*", kAnyName}, {"?", kAnyName}}),
            spans_it || is_file ? std::string_view(pattern) : "");
      }
    }
  }
  return samples;
}

}  // namespace viewshed::analyzer::access::aws
