#include "report/patterns.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>
#include <string>

#include "base/wording.h"

namespace viewshed::report {
namespace {

constexpr std::size_t kFewestInPattern = 4;
constexpr std::string_view kScriptRule = "script-reads-table-by-path";

bool is_pair(const Finding& finding) { return finding.rule == "tables-share-files" && finding.tables_count == 2; }

/// What is left of two names without the start and the end that they share.
std::string difference_of(std::string_view a, std::string_view b) {
  const auto start = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  a.remove_prefix(start);
  b.remove_prefix(start);
  while (!a.empty() && !b.empty() && a.back() == b.back()) {
    a.remove_suffix(1);
    b.remove_suffix(1);
  }
  return absl::StrCat(std::min(a, b), "\n", std::max(a, b));
}

/// The patterns that a finding could be part of, the widest first. An empty one is none.
std::array<std::string, 2> patterns_of(const Finding& finding) {
  const auto with_terms = [&](std::string_view pattern) {
    return absl::StrCat(finding.rule, to_string(finding.severity), to_string(finding.confidence), finding.estate, "\n",
                        finding.target_estate, "\n", pattern);
  };
  if (is_pair(finding)) {
    const std::string one = finding.object.substr(0, finding.object.rfind('.'));
    const std::string other = finding.target.substr(0, finding.target.rfind('.'));
    return {one == other ? "" : with_terms(absl::StrCat(std::min(one, other), ".\n", std::max(one, other))),
            with_terms(difference_of(finding.object, finding.target))};
  }
  if (finding.rule == kScriptRule) return {with_terms("")};
  const std::size_t name = finding.message.find(finding.object);
  if ((finding.rule != "view-not-analyzed" && finding.rule != "view-broken") || name == std::string::npos) return {};
  const std::string_view remedy = !unset_variable_of(finding.message).empty() ? "--set"
                                  : finding.message.ends_with(kCompileAdvice) ? kCompileAdvice
                                                                              : "";
  return {remedy.empty() ? "" : with_terms(remedy), with_terms(finding.message.substr(name + finding.object.size()))};
}

void tell_of_others(Finding& first, std::span<const Finding* const> others) {
  std::vector<std::string> names;
  for (const Finding* other : others) {
    names.push_back(is_pair(first) ? absl::StrCat(other->object, " with ", other->target) : other->object);
  }
  const std::string_view single = first.rule == kScriptRule ? "more table" : "more view";
  absl::StrAppend(&first.message, " (and ", count_of(others.size(), is_pair(first) ? "more pair" : single),
                  " like it)");
  first.notes.push_back(absl::StrCat("the others are ", list_of(names, names.size()), "; --verbose gives each"));
}

}  // namespace

std::optional<std::vector<Finding>> fold_patterns(const std::vector<Finding>& findings) {
  absl::flat_hash_map<std::string, std::size_t> counts;
  for (const Finding& finding : findings) {
    for (std::string& pattern : patterns_of(finding)) ++counts[std::move(pattern)];
  }
  counts[""] = 0;
  if (std::ranges::none_of(counts, [](const auto& entry) { return entry.second >= kFewestInPattern; }))
    return std::nullopt;

  struct Fold {
    std::size_t first = 0;
    std::vector<const Finding*> others;
  };
  std::vector<Finding> shown;
  absl::flat_hash_map<std::string, Fold> folds;
  for (const Finding& finding : findings) {
    const std::array<std::string, 2> patterns = patterns_of(finding);
    const auto* pattern =
        std::ranges::find_if(patterns, [&](const std::string& each) { return counts[each] >= kFewestInPattern; });
    if (pattern != patterns.end()) {
      const auto [fold, is_new] = folds.try_emplace(*pattern, Fold{shown.size()});
      if (!is_new) {
        fold->second.others.push_back(&finding);
        continue;
      }
    }
    shown.push_back(finding);
  }
  for (const auto& [pattern, fold] : folds) {
    if (!fold.others.empty()) tell_of_others(shown[fold.first], fold.others);
  }
  return shown;
}

}  // namespace viewshed::report
