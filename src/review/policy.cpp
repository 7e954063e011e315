#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <fnmatch.h>

#include <algorithm>
#include <tuple>

#include "analyzer/migration/faults.h"
#include "base/secrets.h"
#include "base/wording.h"
#include "review/changes.h"
#include "review/growth.h"

namespace viewshed {
namespace {

bool matches(const std::string& pattern, const std::string& name) {
  return pattern.empty() || absl::EqualsIgnoreCase(pattern, name) ||
         (!name.empty() && fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD | FNM_NOESCAPE) == 0);
}

bool matches(const Ignore& ignore, const Finding& finding) {
  const auto is = [](const std::string& wanted, const std::string& value) { return wanted.empty() || wanted == value; };
  return is(ignore.rule, finding.rule) && is(ignore.fingerprint, finding.fingerprint) &&
         is(ignore.estate, finding.estate) && matches(ignore.object, finding.object) &&
         matches(ignore.target, finding.target);
}

bool applies(std::span<const RuleInfo> rules, std::string_view rule) {
  return std::ranges::find(rules, rule, &RuleInfo::id) != rules.end();
}

/// Whether all who gain are listed, or are admitted through a group that is.
bool are_accepted(const std::vector<std::string>& accepted, const Finding& finding) {
  const auto is_listed = [&accepted](const std::string& name) {
    return std::ranges::any_of(
        accepted, [&name](const std::string& pattern) { return !pattern.empty() && matches(pattern, name); });
  };
  if (!finding.exposed_to_count) return false;
  if (*finding.exposed_to_count == finding.exposed_to.size() && std::ranges::all_of(finding.exposed_to, is_listed))
    return true;
  std::size_t admitted = 0;
  for (const Admission& admission : finding.admitted) {
    if (is_listed(admission.principal)) admitted += std::max<std::size_t>(admission.count, 1);
  }
  return admitted >= *finding.exposed_to_count;
}

/// Whether the baseline, which holds `old`, knows all that `now` says but for its readers.
bool is_known(const Finding& old, const Finding& now, std::span<const RuleInfo> rules) {
  const auto rule = std::ranges::find(rules, now.rule, &RuleInfo::id);
  // A baseline with no causes is from before labels raised a severity.
  const bool predates_labels = old.cause.empty() && !now.data_labels.empty() && rule != rules.end();
  if (old.severity < (predates_labels ? std::min(now.severity, rule->severity) : now.severity)) return false;
  if (!predates_labels && !review::new_labels(old, now).empty()) return false;
  const bool counts_columns = !old.cause.empty() && (!now.data_labels.empty() || now.rule == "assertion-broken");
  if (counts_columns && !review::new_columns(old, now).empty()) return false;
  const bool counts_tables = old.fingerprint != now.fingerprint || now.rule == "assertion-broken";
  return !counts_tables || review::new_tables(old, now).empty();
}

/// Only the ignores with no fingerprint and no plain object are tried against every finding.
class Ignores {
 public:
  explicit Ignores(const Policy& policy) : policy_(policy) {
    for (const Ignore& ignore : policy.ignores) {
      const bool is_pattern = ignore.object.find_first_of("*?[") != std::string::npos;
      const std::string object = is_pattern ? "" : absl::AsciiStrToLower(ignore.object);
      by_key_[ignore.fingerprint.empty() ? object : ignore.fingerprint].push_back(&ignore);
    }
  }

  /// The ignore that hides `finding`, or null. One that would, had it not expired, leaves a note.
  const Ignore* find(Finding& finding) {
    const Ignore* found = nullptr;
    const Ignore* expired = nullptr;
    const Ignore* outgrown = nullptr;
    for (const std::string& key : {finding.fingerprint, absl::AsciiStrToLower(finding.object), std::string()}) {
      const auto entry = by_key_.find(key);
      if (entry == by_key_.end()) continue;
      for (const Ignore* ignore : entry->second) {
        if (!matches(*ignore, finding)) continue;
        used_.insert(ignore);
        if (ignore->exposed_to && !are_accepted(*ignore->exposed_to, finding)) {
          outgrown = ignore;
          continue;
        }
        const Ignore*& first = has_expired(*ignore) ? expired : found;
        if (first == nullptr) first = ignore;
      }
    }
    if (found == nullptr && expired != nullptr) {
      finding.notes.push_back(
          absl::StrCat("it was ignored until ", expired->expires, ": ", mask_secrets(expired->reason)));
    }
    if (found == nullptr && outgrown != nullptr) {
      finding.notes.push_back(
          absl::StrCat("the ignore in the configuration applies only while this finding gives access to nobody",
                       outgrown->exposed_to->empty() ? "" : " except ",
                       mask_secrets(list_of(*outgrown->exposed_to, outgrown->exposed_to->size()))));
    }
    return found;
  }

  void warn(std::span<const RuleInfo> rules, std::vector<Error>& warnings) const {
    for (const Ignore& ignore : policy_.ignores) {
      if (used_.contains(&ignore)) {
        if (!has_expired(ignore)) continue;
        warnings.push_back({"expired-ignore", "this ignore expired after " + ignore.expires, ignore.position});
      } else if (applies(rules, ignore.rule)) {
        warnings.push_back({"unused-ignore", "this ignore matches no finding", ignore.position});
      }
    }
  }

 private:
  [[nodiscard]] bool has_expired(const Ignore& ignore) const {
    return !ignore.expires.empty() && (policy_.today.empty() || ignore.expires < policy_.today);
  }

  const Policy& policy_;
  absl::flat_hash_map<std::string, std::vector<const Ignore*>> by_key_;
  absl::flat_hash_set<const Ignore*> used_;
};

void set_severities(const Policy& policy, std::vector<Finding>& findings) {
  if (policy.severities.empty()) return;
  for (Finding& finding : findings) {
    const auto wanted = policy.severities.find(finding.rule);
    if (wanted == policy.severities.end() || wanted->second == finding.severity) continue;
    finding.notes.push_back(absl::StrCat("the configuration changes its severity from ", to_string(finding.severity)));
    finding.severity = wanted->second;
  }
  std::ranges::stable_sort(findings, std::greater(), &Finding::severity);
}

/// Tables of one cause are one finding or many, by their number. Passing from one form to the other fixes nothing.
class Regrouping {
 public:
  explicit Regrouping(std::span<const Finding> findings) {
    for (const Finding& finding : findings) {
      apart_.emplace(finding.rule, finding.estate, finding.object);
      for (const std::string& table : grouped_in(finding)) grouped_.emplace(finding.rule, finding.estate, table);
    }
  }

  [[nodiscard]] bool still_holds(const Finding& known) const {
    const auto is_apart = [&](const std::string& table) {
      return apart_.contains(Key(known.rule, known.estate, table));
    };
    return grouped_.contains(Key(known.rule, known.estate, known.object)) ||
           std::ranges::any_of(grouped_in(known), is_apart);
  }

 private:
  using Key = std::tuple<std::string_view, std::string_view, std::string_view>;

  static std::span<const std::string> grouped_in(const Finding& finding) {
    const bool is_group =
        finding.tables_count > analyzer::migration::kTablesApart && finding.uri.empty() && finding.target.empty();
    return is_group ? finding.tables : std::span<const std::string>();
  }

  absl::flat_hash_set<Key> apart_;
  absl::flat_hash_set<Key> grouped_;
};

/// A statement or record is named by its position, and a view by its name.
bool is_unloaded(const Coverage::Declined& item) {
  return item.position.file.empty() ? item.object == "sources" : item.object.starts_with(item.position.file + ":");
}

}  // namespace

std::vector<Finding> review::fixed_since(std::span<const Finding> baseline, std::span<const RuleInfo> rules,
                                         Audit& audit) {
  if (baseline.empty()) return {};
  const Regrouping regrouping(audit.findings);
  absl::flat_hash_set<std::string_view> seen;
  const Succession succession(baseline, audit.findings);
  absl::flat_hash_set<std::pair<std::string_view, std::string_view>> declined;
  for (const Coverage::Declined& view : audit.coverage.declined) declined.emplace(view.estate, view.object);
  std::vector<Finding> fixed;
  for (const Finding& known : baseline) {
    if (known.was_ignored || succession.lives_on(known)) continue;
    if (!applies(rules, known.rule) || declined.contains({known.estate, known.object})) continue;
    if (seen.insert(known.fingerprint).second && !regrouping.still_holds(known)) fixed.push_back(known);
  }
  if (!fixed.empty() && (!audit.coverage.unread.empty() || std::ranges::any_of(audit.coverage.declined, is_unloaded))) {
    audit.coverage.notes.emplace_back(
        "whether the findings listed as fixed are really gone: some files or statements could not be read, and the "
        "findings may still be in them. Close those gaps and run again (docs/gaps.md)");
  }
  return fixed;
}

void review::narrow_baseline(std::vector<Finding>& baseline, const Audit& part, Audit whole,
                             std::span<const RuleInfo> rules) {
  const std::vector<Finding> fixed = fixed_since(baseline, rules, whole);
  absl::flat_hash_set<std::string_view> kept;
  for (const Finding& finding : part.findings) kept.insert(finding.fingerprint);
  for (const Finding& finding : fixed) kept.insert(finding.fingerprint);
  std::erase_if(baseline, [&](const Finding& known) { return !kept.contains(known.fingerprint); });
}

void apply_policy(const Policy& policy, std::span<const RuleInfo> rules, Audit& audit) {
  set_severities(policy, audit.findings);
  audit.fixed = review::fixed_since(policy.baseline, rules, audit);

  const review::Succession succession(policy.baseline, audit.findings);
  Ignores ignores(policy);
  std::vector<Finding> shown;
  for (Finding& finding : audit.findings) {
    const Finding* before = succession.earlier_form_of(finding);
    const std::string newcomers = before != nullptr ? review::new_readers(*before, finding) : "";
    const bool is_in_baseline = before != nullptr && !before->was_ignored;
    const Ignore* ignore = ignores.find(finding);
    if (ignore != nullptr && (newcomers.empty() || ignore->exposed_to)) {
      audit.hidden.ignored.push_back({std::move(finding), mask_secrets(ignore->reason), ignore->expires});
    } else if (is_in_baseline && newcomers.empty() && is_known(*before, finding, rules)) {
      ++audit.hidden.baseline;
    } else if (finding.severity < policy.min_severity || finding.confidence < policy.min_confidence) {
      ++audit.hidden.filtered;
    } else {
      if (ignore != nullptr)
        finding.notes.push_back("this finding was ignored, but now also gives access to " + newcomers);
      if (is_in_baseline)
        finding.notes.push_back("this finding is in the baseline, but has grown: " +
                                review::widening(*before, finding));
      shown.push_back(std::move(finding));
    }
  }
  audit.findings = std::move(shown);
  ignores.warn(rules, audit.coverage.warnings);
}

}  // namespace viewshed
