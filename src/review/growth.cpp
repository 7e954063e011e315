#include "review/growth.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "base/wording.h"

namespace viewshed::review {
namespace {

using NameList = std::vector<std::string>;

/// What a list has gained. Two lists that are cut short are compared only as far as both go.
std::string growth(const NameList& before, std::size_t before_count, const NameList& after, std::size_t after_count) {
  const bool is_cut = before_count > before.size();
  const absl::flat_hash_set<std::string_view> known(before.begin(), before.end());
  NameList added;
  std::ranges::copy_if(after, std::back_inserter(added), [&](const std::string& name) {
    return !known.contains(name) && (!is_cut || (!before.empty() && name < before.back()));
  });
  const std::size_t total = std::max(added.size(), after_count - std::min(after_count, before_count));
  return added.empty() && total > 0 ? absl::StrCat(total, " more") : list_of(added, total);
}

/// The ways to know the cause again: by its name, or, from a baseline that has none, by its object or path.
std::array<std::string, 2> marks_of(const Finding& finding) {
  if (finding.tables_count == 0) return {};
  const auto mark = [&](std::string_view kind, std::string_view text) {
    return text.empty() ? "" : absl::StrCat(finding.rule, "\n", finding.estate, "\n", kind, text);
  };
  return {mark("cause ", finding.cause), mark("at ", finding.uri.empty() ? finding.object : finding.uri)};
}

}  // namespace

std::string new_readers(const Finding& old, const Finding& now) {
  if (!old.exposed_to_count || !now.exposed_to_count || old.everyone) return {};
  if (now.everyone) return "everyone";
  std::string added = growth(old.exposed_to, *old.exposed_to_count, now.exposed_to, *now.exposed_to_count);
  if (!added.empty() || old.exposed_to_digest.empty() || old.exposed_to_digest == now.exposed_to_digest) return added;
  if (now.exposed_to_count == old.exposed_to_count) return "a new reader who replaced another";
  for (const Admission& admission : now.admitted) {
    if (std::ranges::count(old.admitted, admission.principal, &Admission::principal) == 0) return admission.principal;
  }
  return {};
}

std::string new_tables(const Finding& old, const Finding& now) {
  return growth(old.tables, old.tables_count, now.tables, now.tables_count);
}

std::string new_columns(const Finding& old, const Finding& now) {
  return old.columns == NameList{"*"} ? "" : growth(old.columns, old.columns.size(), now.columns, now.columns.size());
}

std::string new_labels(const Finding& old, const Finding& now) {
  return growth(old.data_labels, old.data_labels.size(), now.data_labels, now.data_labels.size());
}

std::string widening(const Finding& old, const Finding& now) {
  NameList ways;
  const auto add = [&](std::string_view lead, std::string_view what) {
    if (!what.empty()) ways.push_back(absl::StrCat(lead, what));
  };
  if (now.severity > old.severity) add("its severity was ", to_string(old.severity));
  if (now.confidence > old.confidence) add("its confidence was ", to_string(old.confidence));
  add("new columns: ", new_columns(old, now));
  add("new labels: ", new_labels(old, now));
  add("new tables: ", new_tables(old, now));
  // The nearest views are not the first by name, so a long list of them is compared by its length.
  const std::size_t views_before = old.reached_by_count.value_or(0);
  const bool is_cut = views_before > old.reached_by.size();
  add("new views: ",
      growth(old.reached_by, views_before, is_cut ? NameList() : now.reached_by, now.reached_by_count.value_or(0)));
  add("new readers: ",
      old.exposed_to_count ? new_readers(old, now) : list_of(now.exposed_to, now.exposed_to_count.value_or(0)));
  return absl::StrJoin(ways, "; ");
}

Succession::Succession(std::span<const Finding> old, std::span<const Finding> now) {
  if (old.empty()) return;
  for (const Finding& finding : old) earlier_.emplace(finding.fingerprint, &finding);
  for (const Finding& finding : now) living_.insert(finding.fingerprint);
  absl::flat_hash_map<std::string, const Finding*> gone;
  for (const Finding& finding : old) {
    for (std::string& mark : lives_on(finding) ? std::array<std::string, 2>() : marks_of(finding))
      gone.emplace(std::move(mark), &finding);
  }
  gone.erase("");
  for (const Finding& finding : now) {
    for (const std::string& mark : marks_of(finding)) {
      const auto found = gone.find(mark);
      if (found != gone.end() && earlier_.emplace(finding.fingerprint, found->second).second)
        living_.insert(found->second->fingerprint);
    }
  }
}

const Finding* Succession::earlier_form_of(const Finding& now) const {
  const auto found = earlier_.find(now.fingerprint);
  return found == earlier_.end() ? nullptr : found->second;
}

}  // namespace viewshed::review
