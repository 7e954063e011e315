#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <set>

#include "analyzer/access/aws/aws.h"
#include "analyzer/access/aws/bucket_rights.h"
#include "analyzer/access/aws/role_chains.h"
#include "analyzer/access/cloud.h"
#include "base/wording.h"

// Who gets a table's objects from S3, and by which policy.
namespace viewshed::analyzer::access::aws {
namespace {

using Outcome = BucketRights::Outcome;
using Sample = BucketRights::Sample;
using Routes = std::vector<const StorageRoute*>;

std::string guess_about(const Sample& sample) {
  return absl::StrCat("no export shows whether any of the files matches ", sample.guess);
}

std::string names_in(const std::set<std::string>& names) {
  return list_of(std::vector(names.begin(), names.end()), names.size());
}

class S3 final : public CloudStorage {
 public:
  explicit S3(const Context& context)
      : CloudStorage(context),
        directory_(facts().access, principals()),
        services_(own_services() | directory_.service_linked()) {}

  [[nodiscard]] bool guards(const catalog::Location& location) const override {
    return location.store.starts_with("s3://");
  }
  [[nodiscard]] PrincipalSet services() const override { return services_; }
  [[nodiscard]] PrincipalSet outsiders() const override { return directory_.outsiders(); }

  [[nodiscard]] PrincipalId principal_behind(std::string_view credential) const override {
    if (!absl::StrContains(credential, ":instance-profile/")) return CloudStorage::principal_behind(credential);
    for (const catalog::InstanceProfile& profile : facts().access.instance_profiles) {
      if (profile.arn == credential && !profile.role_arn.empty())
        return CloudStorage::principal_behind(profile.role_arn);
    }
    return directory_.role_of_profile(credential);
  }

  Audience allows(Use use, const catalog::ResolvedPath::Target& files, Explanation* why) override {
    const std::string_view action = use == Use::kWrite ? "s3:PutObject" : "s3:GetObject";
    const std::vector<Sample> samples = rights_to(action).samples_of(files);
    Audience audience = use == Use::kReadSome ? some_of(samples) : all_of(samples);
    if (why == nullptr) return audience;
    const Verdict verdict = audience.verdict(why->principal);
    const auto decides = [&](const Sample& each) { return each.outcome->allowed.verdict(why->principal) <= verdict; };
    const auto telling = std::ranges::find_if(samples, decides);
    explain(*(telling == samples.end() ? samples.front() : *telling).outcome,
            absl::StrCat(action, " on ", files.location.str()), *why);
    if (verdict == Verdict::kDeny && chains().leading_to(audience).possible().contains(why->principal))
      why->add(absl::StrCat(name_of(*why), " may assume a role that is allowed"));
    return audience;
  }

  std::vector<StorageRoute> routes_to(const Target& target) override {
    const auto& targets = target.files.path.targets;
    if (targets.empty() || !guards(targets[0].location)) return {};
    std::vector<StorageRoute> found;
    const Audience& unseen = directory_.unseen_denies();
    if (!target.wants_control && unseen.possible().empty()) return found;
    const Audience readers = allows(Use::kReadSome, targets[0], nullptr);
    found.push_back({.cause = "a policy that the export leaves out", .object = "IAM", .who = readers & unseen});
    if (!target.wants_control) return found;
    const auto add = [&](std::string cause, const Audience& who) {
      found.push_back({.kind = StorageRoute::Kind::kControl,
                       .cause = std::move(cause),
                       .who = who - Audience(readers.possible() | directory_.outsiders())});
    };
    add("s3:GetObjectVersion", some_of(rights_to("s3:GetObjectVersion").samples_of(targets[0])));
    add("s3:PutBucketPolicy", rights_to("s3:PutBucketPolicy").on_bucket(bucket_of(targets[0].location)));
    return found;
  }

  std::span<const StorageRoute* const> shared_routes_to(const Target& target) override {
    const auto& targets = target.files.path.targets;
    if (targets.empty() || !guards(targets[0].location)) return {};
    const std::vector<Sample> samples = rights_to("s3:GetObject").samples_of(targets[0]);
    const std::string bucket = bucket_of(targets[0].location);
    if (samples.size() == 1) return routes_of(samples[0], bucket);
    merged_.clear();
    absl::flat_hash_set<const StorageRoute*> seen;
    for (const Sample& sample : samples) {
      for (const StorageRoute* route : routes_of(sample, bucket)) {
        if (seen.insert(route).second) merged_.push_back(route);
      }
    }
    return merged_;
  }

  [[nodiscard]] std::vector<std::string> assumptions() const override {
    return {
        "only the exported policies are used; each bucket is assumed to belong to the exported account and to have no "
        "other policy"};
  }

  std::vector<std::string> gaps() override {
    const catalog::AccessFacts& access = facts().access;
    std::set<std::string> without_policy;
    std::set<std::string> keys;
    std::set<std::string> endpoints;
    for (const catalog::Table* table : tables_of(estate())) {
      for (const TableFiles& files : files_of(*table, estate())) {
        if (guards(files.path.targets[0].location)) without_policy.insert(bucket_of(files.path.targets[0].location));
      }
    }
    for (const catalog::S3Bucket& bucket : access.buckets) {
      if (bucket.has_no_policy) without_policy.erase(bucket.name);
      if (!bucket.key.empty()) keys.insert(bucket.key);
    }
    for (const catalog::S3AccessPoint& point : access.access_points) endpoints.insert(point.arn);
    for (const catalog::IamPolicy& policy : access.iam_policies) {
      if (policy.kind != catalog::IamPolicy::Kind::kBucket) continue;
      without_policy.erase(policy.subject);
      for (const catalog::IamStatement& statement : policy.statements) {
        for (const catalog::IamCondition& each : statement.conditions) {
          if (absl::EqualsIgnoreCase(each.key, "aws:SourceVpce"))
            endpoints.insert(each.values.begin(), each.values.end());
        }
      }
    }
    std::vector<std::string> gaps = {
        absl::StrCat("the policies of KMS keys", keys.empty() ? "" : ", such as ", names_in(keys),
                     ": viewshed does not read key policies, so access to a bucket with its own KMS key counts as "
                     "unknown. No export can supply them (docs/cloud.md#aws)"),
        absl::StrCat("the policies of VPC endpoints and access points", endpoints.empty() ? "" : ", such as ",
                     names_in(endpoints),
                     ": viewshed does not read these policies, so it misses any access that they allow or deny. No "
                     "export can supply them (docs/cloud.md#aws)"),
        "S3's ACLs and Access Grants, and rights to change IAM or to pass a role: viewshed does not evaluate these, so "
        "it misses any access that they give. No export changes this (docs/cloud.md#aws)"};
    if (!without_policy.empty())
      gaps.push_back(absl::StrCat("the bucket policy of ", names_in(without_policy),
                                  ": no policy was given, so viewshed assumes that there is none. Add the output of "
                                  "`aws s3api get-bucket-policy` (docs/exports.md#aws)"));
    if (access.iam_identities.empty())
      gaps.emplace_back(
          "what the IAM policies of users and roles allow: these policies were not given, so access that they alone "
          "grant is not reported. Add the output of `aws iam get-account-authorization-details` (docs/exports.md#aws)");
    return gaps;
  }

 private:
  /// One policy's part in the routes to a whole bucket.
  struct Share {
    const IamRule* rule = nullptr;
    Audience holders;
    Routes routes;
  };

  BucketRights& rights_to(std::string_view action) {
    std::unique_ptr<BucketRights>& rights = rights_[action];
    if (rights == nullptr)
      rights = std::make_unique<BucketRights>(facts().access, principals(), directory_, absl::AsciiStrToLower(action));
    return *rights;
  }

  const RoleChains& chains() {
    if (!chains_) chains_.emplace(facts().access, principals(), directory_);
    return *chains_;
  }

  static Audience some_of(std::span<const Sample> samples) {
    Audience audience;
    for (const Sample& each : samples)
      audience |= each.guess.empty() ? each.outcome->allowed : each.outcome->allowed.in_doubt(guess_about(each));
    return audience;
  }

  // A key that is only guessed at can close the whole, or be all that there is.
  [[nodiscard]] Audience all_of(std::span<const Sample> samples) const {
    Audience audience = everyone();
    for (const Sample& each : samples) {
      const Audience& allowed = each.outcome->allowed;
      audience = each.guess.empty() ? audience & allowed : Audience::either(audience, allowed, guess_about(each));
    }
    return audience;
  }

  void explain(const Outcome& outcome, const std::string& request, Explanation& why) const {
    const Verdict verdict = outcome.allowed.verdict(why.principal);
    const std::size_t before = why.reasons.size();
    bool has_allow = false;
    for (const auto* rules : {&outcome.bucket->rules, &outcome.rules}) {
      for (const IamRule* rule : *rules) {
        const Verdict holds = rule->who.verdict(why.principal);
        const bool denies = rule->effect == IamRule::Effect::kDeny;
        if (holds == Verdict::kDeny || (!denies && !rule->gives_access())) continue;
        has_allow |= !denies && rule->effect != IamRule::Effect::kToAccount;
        if (verdict == Verdict::kDeny && (!denies || holds == Verdict::kUnknown)) continue;
        const std::string_view verb =
            holds == Verdict::kUnknown ? (denies ? " may deny " : " may allow ") : (denies ? " denies " : " allows ");
        why.add(absl::StrCat(title_of(*rule->policy), verb, request), rule->statement->place, rule->policy->name);
      }
    }
    if (verdict != Verdict::kDeny || why.reasons.size() > before) return;
    why.add(has_allow
                ? absl::StrCat(
                      "a policy allows ", request,
                      ", but a boundary, a service control policy, a public access block or the other account does not")
                : absl::StrCat("no policy allows ", name_of(why), " ", request));
  }

  /// What the rule adds for those who hold it. A bucket's own account needs no leave of the bucket.
  [[nodiscard]] Audience holders_of(const IamRule& rule, const BucketRights::Bucket& bucket) const {
    if (rule.effect != IamRule::Effect::kToAccount || bucket.owners.empty()) return rule.who;
    return rule.who - Audience(directory_.in_account(bucket.owners.front()));
  }

  void add_routes(const IamRule& rule, const Audience& who, Routes& routes) {
    if (who.possible().empty()) return;
    const catalog::IamPolicy& policy = *rule.policy;
    const auto [entry, is_new] = routes_.try_emplace({&policy, who.sure(), who.possible()});
    std::vector<StorageRoute>& own = entry->second;
    if (is_new) {
      const bool is_of_bucket = policy.kind == catalog::IamPolicy::Kind::kBucket;
      own.push_back({.cause = title_of(policy),
                     .object = (is_of_bucket ? "s3://" : "") + policy.subject,
                     .place = rule.statement->place,
                     .who = who,
                     .is_public = who.possible().contains(Principals::kAnyone)});
      const PrincipalSet roles = who.possible() & chains().assumable();
      Audience callers = roles.empty() ? Audience() : chains().leading_to(who) - Audience(who.sure());
      if (!callers.possible().empty()) {
        StorageRoute& assumed = own.emplace_back(StorageRoute(own.front()));
        const std::array first = {principals().name_of(roles.first())};
        assumed.means = "sts:AssumeRole into " + list_of(first, roles.size());
        assumed.is_public = callers.possible().contains(Principals::kAnyone);
        assumed.who = std::move(callers);
      }
    }
    for (const StorageRoute& route : own) routes.push_back(&route);
  }

  const std::vector<Share>& shares_of(const Outcome& plain) {
    const auto [entry, is_new] = shares_.try_emplace(plain.bucket);
    std::vector<Share>& shares = entry->second;
    if (!is_new) return shares;
    for (const IamRule* rule : plain.bucket->rules) {
      if (!rule->gives_access()) continue;
      if (shares.empty() || shares.back().rule->policy != rule->policy) shares.push_back({rule});
      shares.back().holders |= holders_of(*rule, *plain.bucket);
    }
    for (Share& share : shares) add_routes(*share.rule, share.holders & plain.allowed, share.routes);
    return shares;
  }

  // Most of a table's routes are those of its whole bucket.
  const Routes& routes_of(const Sample& sample, const std::string& bucket) {
    const auto [entry, is_new] = by_sample_.try_emplace({sample.outcome, sample.guess});
    Routes& routes = entry->second;
    if (!is_new) return routes;
    const Outcome& plain = rights_to("s3:GetObject").plain_outcome(bucket);
    const Audience allowed = some_of({&sample, 1});
    const auto differing = [](const PrincipalSet& a, const PrincipalSet& b) { return (a - b) | (b - a); };
    const PrincipalSet changed =
        differing(allowed.sure(), plain.allowed.sure()) | differing(allowed.possible(), plain.allowed.possible());
    for (const Share& share : shares_of(plain)) {
      if (share.holders.possible().meets(changed)) {
        add_routes(*share.rule, share.holders & allowed, routes);
      } else {
        routes.insert(routes.end(), share.routes.begin(), share.routes.end());
      }
    }
    for (const IamRule* rule : sample.outcome->rules) {
      if (rule->gives_access()) add_routes(*rule, holders_of(*rule, *plain.bucket) & allowed, routes);
    }
    return routes;
  }

  IamDirectory directory_;
  PrincipalSet services_;
  std::map<std::string_view, std::unique_ptr<BucketRights>> rights_;
  std::optional<RoleChains> chains_;
  /// A policy's route, and the one through its roles, for each set of people that it admits.
  absl::node_hash_map<std::tuple<const catalog::IamPolicy*, PrincipalSet, PrincipalSet>, std::vector<StorageRoute>>
      routes_;
  absl::node_hash_map<const BucketRights::Bucket*, std::vector<Share>> shares_;
  absl::node_hash_map<std::pair<const Outcome*, std::string_view>, Routes> by_sample_;
  Routes merged_;
};

}  // namespace

Parts assemble_iam(const Context& context) { return assemble_cloud(context, std::make_unique<S3>(context)); }

}  // namespace viewshed::analyzer::access::aws
