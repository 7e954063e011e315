#include "analyzer/access/aws/iam_rules.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <set>

#include "analyzer/access/aws/aws.h"
#include "analyzer/access/matching.h"

namespace viewshed::analyzer::access::aws {
namespace {

using catalog::IamPolicy;
using catalog::IamStatement;
using Effect = IamRule::Effect;

/// As `IamRule::patterns` has it. Nothing for an ARN of another service. A `*` spans colons only at the end.
std::optional<std::string> pattern_in(std::string_view arn, bool is_for_s3) {
  constexpr std::size_t kFields = 6;
  std::vector<std::string_view> fields = absl::StrSplit(arn, absl::MaxSplits(':', kFields - 1));
  if (fields.size() < kFields && !arn.ends_with('*')) return std::nullopt;
  fields.resize(kFields, "*");
  if (!wildcard_matches(fields[0], "arn") || !wildcard_matches(fields[2], is_for_s3 ? "s3" : "iam") ||
      !wildcard_matches(fields[3], ""))
    return std::nullopt;
  if (!is_for_s3) return absl::StrCat(fields[4], ":", fields[5]);
  return wildcard_matches(fields[4], "") ? std::optional(std::string(fields[5])) : std::nullopt;
}

struct Filled {
  std::vector<std::string> resources;
  /// A variable that the request decides, and that stands as `*`.
  std::string unsettled;
  friend auto operator<=>(const Filled&, const Filled&) = default;
};

/// A resource with a variable that the caller lacks matches nothing.
void fill_variables(std::string_view resource, const IamDirectory& directory, PrincipalId id, Filled& into) {
  std::string text;
  for (std::size_t open = resource.find("${"); open != std::string_view::npos; open = resource.find("${")) {
    const std::size_t close = std::min(resource.find('}', open), resource.size() - 1);
    const std::pair<std::string_view, std::string_view> parts =
        absl::StrSplit(resource.substr(open + 2, close - open - 2), ',');
    const IamDirectory::Attribute given = directory.attribute(id, absl::StripAsciiWhitespace(parts.first));
    const std::string_view fallback = absl::StripAsciiWhitespace(parts.second);
    if (given.is_known && !given.value && fallback.size() < 2) return;
    if (!given.is_known) into.unsettled = resource.substr(open, close - open + 1);
    absl::StrAppend(
        &text, resource.substr(0, open),
        !given.is_known ? "*" : (given.value ? *given.value : std::string(fallback.substr(1, fallback.size() - 2))));
    resource.remove_prefix(close + 1);
  }
  into.resources.push_back(absl::StrCat(text, resource));
}

}  // namespace

std::string title_of(const IamPolicy& policy) {
  const std::string_view holder = std::string_view(policy.subject).substr(policy.subject.rfind(':') + 1);
  switch (policy.kind) {
    case IamPolicy::Kind::kManaged: return "the IAM policy " + policy.name;
    case IamPolicy::Kind::kInline: return absl::StrCat("the inline policy ", policy.name, " of ", holder);
    case IamPolicy::Kind::kTrust: return absl::StrCat("the trust policy of ", holder);
    case IamPolicy::Kind::kBucket: return "the policy of the bucket " + policy.subject;
    case IamPolicy::Kind::kServiceControl: break;
  }
  return "the service control policy " + policy.name;
}

bool IamRule::matches(std::string_view resource) const {
  const auto fits = [resource](const std::string& pattern) { return wildcard_matches(pattern, resource); };
  return std::ranges::any_of(patterns, fits) != is_negated();
}

void IamRules::Tally::add(const IamRule& rule) {
  (rule.effect == Effect::kControl ? by_level[rule.level] : by_effect.at(static_cast<std::size_t>(rule.effect))) |=
      rule.who;
}

IamRules::IamRules(const catalog::AccessFacts& facts, const Principals& principals, const IamDirectory& directory,
                   std::string_view action)
    : principals_(principals), directory_(directory), is_for_s3_(action.starts_with("s3:")) {
  std::set<std::size_t> with_allows;
  for (const IamPolicy& policy : facts.iam_policies) {
    if (policy.kind == IamPolicy::Kind::kServiceControl) {
      const std::vector<std::size_t> levels = levels_of(policy);
      if (!std::ranges::all_of(policy.statements, &IamStatement::denies))
        with_allows.insert(levels.begin(), levels.end());
    }
    for (const IamStatement& statement : policy.statements) {
      const bool federates =
          policy.kind == IamPolicy::Kind::kTrust &&
          (is_about(statement, "sts:assumerolewithsaml") || is_about(statement, "sts:assumerolewithwebidentity"));
      if (federates || is_about(statement, action)) add_statement(policy, statement);
    }
  }
  // Nothing at all would work in such an account.
  for (std::size_t level = 0; level < levels_.size(); ++level) {
    if (with_allows.contains(level)) continue;
    levels_[level] = levels_[level].in_doubt(
        "the service control policies of one level only deny; export all that are attached there, such as "
        "FullAWSAccess");
  }
}

Audience IamRules::bound_by(const IamPolicy& control) const {
  PrincipalSet sure = directory_.in_account(control.subject);
  const PrincipalSet exported = principals_.everyone().sure() - directory_.outsiders();
  bool may_bind_others = control.targets.empty();
  for (const std::string& target :
       control.subject.empty() ? std::span(control.targets) : std::span<const std::string>()) {
    sure |= target.starts_with("r-") ? exported : directory_.in_account(target);
    may_bind_others |= target.starts_with("ou-");
  }
  Audience bound(sure);
  if (control.subject.empty() && may_bind_others)
    bound |=
        Audience(exported).in_doubt(absl::StrCat("no source says which accounts ", title_of(control), " applies to"));
  return bound - Audience(directory_.service_linked());
}

// Only an export that names the account is known to hold all the policies of a level.
std::vector<std::size_t> IamRules::levels_of(const IamPolicy& control) {
  const auto number_of = [this](std::string_view account, std::string_view target, const Audience& bound) {
    const auto [entry, is_new] = level_numbers_.try_emplace({account, target}, levels_.size());
    if (is_new) levels_.emplace_back();
    levels_[entry->second] |= bound;
    return entry->second;
  };
  std::vector<std::size_t> numbers;
  if (!control.subject.empty() && !control.targets.empty()) {
    for (const std::string& target : control.targets)
      numbers.push_back(number_of(control.subject, target, bound_by(control)));
  } else if (!std::ranges::all_of(control.statements, &IamStatement::denies)) {
    numbers.push_back(number_of("", "", bound_by(control).in_doubt("no exported service control policy allows it")));
  }
  return numbers;
}

void IamRules::add_statement(const IamPolicy& policy, const IamStatement& statement) {
  const auto rule = [&](Effect allows, std::size_t level = 0) {
    return IamRule{&policy, &statement, statement.denies ? Effect::kDeny : allows, level};
  };
  switch (policy.kind) {
    case IamPolicy::Kind::kManaged:
    case IamPolicy::Kind::kInline:
      add(rule(Effect::kOwn), Audience(directory_.holders_of(policy.subject)));
      return add(rule(Effect::kBoundary), Audience(directory_.bounded_by(policy.subject)));
    case IamPolicy::Kind::kTrust:
    case IamPolicy::Kind::kBucket:
      if (is_for_s3_ == (policy.kind == IamPolicy::Kind::kBucket)) add_for_principals(policy, statement);
      return;
    case IamPolicy::Kind::kServiceControl: break;
  }
  if (statement.denies) return add(rule(Effect::kDeny), bound_by(policy));
  for (const std::size_t level : levels_of(policy))
    add(rule(Effect::kControl, level), Audience(bound_by(policy).possible()));
}

void IamRules::add_for_principals(const IamPolicy& policy, const IamStatement& statement) {
  PrincipalSet outright;
  PrincipalSet roles;
  PrincipalSet accounts;
  Audience in_some_sessions;
  for (const std::string& name : statement.principals.values) {
    if (statement.denies && !statement.principals.is_negated && absl::StrContains(name, ":assumed-role/")) {
      in_some_sessions |= principals_.user(name).in_doubt("only one session of the role is denied: " + name);
    } else if (const std::string_view account = whole_account_in(name); !account.empty()) {
      accounts |= directory_.in_account(account);
    } else {
      (absl::StrContains(name, ":role/") ? roles : outright) |= principals_.user(name).sure();
    }
  }
  if (statement.principals.is_negated) {
    outright = principals_.everyone().sure() - outright - roles - accounts;
    // AWS takes whoever has a boundary to be none of those named.
    if (statement.denies) outright |= directory_.with_boundary();
    roles = accounts = {};
  }
  if (statement.denies)
    return add({&policy, &statement, Effect::kDeny}, Audience(outright | roles | accounts) | in_some_sessions);
  add({&policy, &statement, Effect::kOutright}, Audience(outright));
  add({&policy, &statement, Effect::kToRole}, Audience(roles));
  add({&policy, &statement, Effect::kToAccount}, Audience(accounts));
}

void IamRules::add(IamRule rule, const Audience& among) {
  if (among.possible().empty()) return;
  const IamStatement& statement = *rule.statement;
  const Audience who = among & directory_.meeting(statement.conditions, among.possible());
  const auto has_variable = [](const std::string& resource) { return absl::StrContains(resource, "${"); };
  if (!rule.policy->has_variables || std::ranges::none_of(statement.resources.values, has_variable)) {
    rule.who = who;
    return keep(std::move(rule), statement.resources.values);
  }
  std::map<Filled, PrincipalSet> by_resources;
  who.possible().for_each([&](PrincipalId id) {
    Filled filled;
    for (const std::string& resource : statement.resources.values) fill_variables(resource, directory_, id, filled);
    by_resources[std::move(filled)].insert(id);
  });
  for (const auto& [filled, callers] : by_resources) {
    rule.who = who & Audience(callers);
    if (!filled.unsettled.empty())
      rule.who = rule.who.in_doubt("the exports do not give the value of the variable " + filled.unsettled);
    keep(rule, rule.is_negated() && !filled.unsettled.empty() ? std::span<const std::string>() : filled.resources);
  }
}

void IamRules::keep(IamRule rule, std::span<const std::string> resources) {
  for (const std::string& resource : resources) {
    if (std::optional<std::string> pattern = pattern_in(resource, is_for_s3_))
      rule.patterns.push_back(*std::move(pattern));
  }
  const IamPolicy& policy = *rule.policy;
  if (policy.kind == IamPolicy::Kind::kTrust) rule.patterns = {"*"};
  if (rule.who.possible().empty() || (rule.patterns.empty() && !rule.is_negated())) return;
  rule.number = rules_.size();
  const bool is_of_resource = policy.kind == IamPolicy::Kind::kTrust || policy.kind == IamPolicy::Kind::kBucket;
  (is_of_resource ? of_resources_[policy.subject] : of_callers_).push_back(&rules_.emplace_back(std::move(rule)));
}

std::span<const IamRule* const> IamRules::of_resource(std::string_view subject) const {
  const auto found = of_resources_.find(subject);
  return found == of_resources_.end() ? std::span<const IamRule* const>() : found->second;
}

Audience IamRules::decide(const Tally& tally, std::string_view owner, bool needs_trust) const {
  const auto with = [&tally](Effect effect) -> const Audience& {
    return tally.by_effect.at(static_cast<std::size_t>(effect));
  };
  const Audience out_of_bounds = Audience(directory_.with_boundary()) - with(Effect::kBoundary);
  const Audience own = (with(Effect::kOwn) | directory_.unseen_allows()) - out_of_bounds;
  const Audience admitted = with(Effect::kOutright) | (with(Effect::kToRole) - out_of_bounds);
  // Between two accounts both sides must allow. Within one, either will do.
  Audience allowed = own & (admitted | with(Effect::kToAccount));
  allowed |= (needs_trust ? admitted : admitted | own) & Audience(directory_.in_account(owner));
  allowed |= with(Effect::kOutright) & Audience(directory_.without_policies());
  for (std::size_t level = 0; level < levels_.size(); ++level) {
    const auto allowing = tally.by_level.find(level);
    allowed -= allowing == tally.by_level.end() ? levels_[level] : levels_[level] - allowing->second;
  }
  return allowed - with(Effect::kDeny) - directory_.unseen_denies();
}

}  // namespace viewshed::analyzer::access::aws
