#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "analyzer/access/aws/aws.h"
#include "analyzer/access/aws/iam_directory.h"
#include "analyzer/access/matching.h"

// The conditions that metadata can settle: those on who the caller is.
namespace viewshed::analyzer::access::aws {
namespace {

bool arn_matches(std::string_view pattern, std::string_view arn) {
  const std::vector<std::string_view> wanted = fields_of(pattern);
  const std::vector<std::string_view> given = fields_of(arn);
  return wanted.empty() ? wildcard_matches(pattern, arn) : std::ranges::equal(wanted, given, wildcard_matches);
}

/// Null for a test that is not known. `test` is in lower case, without `Not`.
bool (*comparison_of(std::string_view test))(std::string_view, std::string_view) {
  if (test == "stringequals") return [](std::string_view a, std::string_view b) { return a == b; };
  if (test == "stringequalsignorecase" || test == "bool")
    return [](std::string_view a, std::string_view b) { return absl::EqualsIgnoreCase(a, b); };
  if (test == "stringlike") return wildcard_matches;
  return test == "arnequals" || test == "arnlike" ? arn_matches : nullptr;
}

Verdict verdict_of(bool holds) { return holds ? Verdict::kAllow : Verdict::kDeny; }

}  // namespace

IamDirectory::Attribute IamDirectory::attribute(PrincipalId id, std::string_view key) const {
  const Caller& who = callers_[id];
  const auto is = [key](std::string_view name) { return absl::EqualsIgnoreCase(key, name); };
  const auto known = [](std::string_view value) { return Attribute{true, std::string(value)}; };
  Attribute absent{true};
  // A reader is free to use TLS.
  if (is("aws:SecureTransport")) return known("true");
  const bool is_public = id == Principals::kAnyone;
  if (!is_public && without_policies_.contains(id)) return {};
  if (is("aws:PrincipalIsAWSService")) return is_public ? absent : known("false");
  if (is("aws:PrincipalAccount") && is_public) return known("anonymous");
  if (is("aws:PrincipalType") && is_public) return known("Anonymous");
  // AWS sets these two only when one of its services calls for itself.
  if (is("aws:SourceArn") || is("aws:SourceAccount")) return absent;
  if (is_public) return absl::StartsWithIgnoreCase(key, "aws:Principal") || is("aws:username") ? absent : Attribute();
  if (!who.organization.empty()) return is("aws:PrincipalOrgID") ? known(who.organization) : Attribute();
  if (is("aws:PrincipalAccount")) return known(who.account);
  if (who.arn.ends_with(":root")) return {};
  const bool is_user = absl::StrContains(who.arn, ":user/");
  if (is("aws:PrincipalArn")) return known(who.arn);
  if (is("aws:PrincipalType")) return known(is_user ? "User" : "AssumedRole");
  if (is("aws:username")) return is_user ? known(who.arn.substr(who.arn.rfind('/') + 1)) : absent;
  constexpr std::string_view kTag = "aws:PrincipalTag/";
  if (who.identity == nullptr || with_session_tags_.contains(id) || !absl::StartsWithIgnoreCase(key, kTag)) return {};
  const catalog::Property* tag = catalog::find_property(who.identity->tags, key.substr(kTag.size()));
  return tag != nullptr ? known(tag->value) : absent;
}

Verdict IamDirectory::meets(const catalog::IamCondition& condition, PrincipalId id) const {
  const Attribute given = attribute(id, condition.key);
  const auto has_variable = [](const std::string& value) { return absl::StrContains(value, "${"); };
  if (!given.is_known || std::ranges::any_of(condition.values, has_variable)) return Verdict::kUnknown;
  std::string name = absl::AsciiStrToLower(condition.test);
  const std::size_t negation = name.find("not");
  if (negation != std::string::npos) name.erase(negation, 3);
  const bool is_negated = negation != std::string::npos;
  std::string_view test = name;
  const bool is_for_all = absl::ConsumePrefix(&test, "forallvalues:");
  const bool is_for_any = absl::ConsumePrefix(&test, "foranyvalue:");
  const bool may_be_absent = absl::ConsumeSuffix(&test, "ifexists");
  if (test == "null") {
    const auto says_so = [&given](const std::string& value) {
      return absl::EqualsIgnoreCase(value, given.value ? "false" : "true");
    };
    return verdict_of(std::ranges::any_of(condition.values, says_so));
  }
  const auto compare = comparison_of(test);
  if (compare == nullptr) return Verdict::kUnknown;
  if (given.value) {
    const auto fits = [&](const std::string& value) { return compare(value, *given.value); };
    return verdict_of(std::ranges::any_of(condition.values, fits) != is_negated);
  }
  // Anybody may open an account, and name a role in it as they please.
  const auto is_of_any_account = [](const std::string& value) {
    return value == "*" || absl::StrContains(account_of(value), '*');
  };
  if (id == Principals::kAnyone && absl::EqualsIgnoreCase(condition.key, "aws:PrincipalArn") &&
      std::ranges::any_of(condition.values, is_of_any_account))
    return Verdict::kUnknown;
  return verdict_of(may_be_absent || is_for_all || (is_negated && !is_for_any));
}

Audience IamDirectory::meeting(std::span<const catalog::IamCondition> conditions, const PrincipalSet& among) const {
  Audience audience(among);
  for (const catalog::IamCondition& condition : conditions) {
    PrincipalSet sure;
    PrincipalSet unsettled;
    audience.possible().for_each([&](PrincipalId id) {
      const Verdict verdict = meets(condition, id);
      if (verdict != Verdict::kDeny) (verdict == Verdict::kAllow ? sure : unsettled).insert(id);
    });
    audience &= Audience(sure) | Audience(unsettled).in_doubt(absl::StrCat(
                                     "the exports do not show the outcome of the condition ", condition.test, " ",
                                     condition.key, " ", absl::StrJoin(condition.values, ", ")));
  }
  return audience;
}

}  // namespace viewshed::analyzer::access::aws
