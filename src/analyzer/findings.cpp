#include "analyzer/findings.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <tuple>

#include "analyzer/reach.h"
#include "analyzer/rule.h"

namespace viewshed::analyzer {
namespace {

/// Secrets are masked, so that a fingerprint neither changes with a key nor helps to guess one.
std::string identity_of(const Draft& draft, const KnownSecrets& known) {
  const std::string uri = known.mask(draft.uri);
  const std::string identity = with_masks(draft.identity, known.find_values(draft.identity));
  std::string cause;
  for (const std::string* part :
       {&draft.rule, &draft.estate, &draft.object, &draft.target_estate, &draft.target, &uri, &identity}) {
    absl::StrAppend(&cause, part->size(), ":", *part);
  }
  return cause;
}

/// One view may read one URI twice, in two formats.
void merge(Draft& kept, Draft repeat) {
  std::vector<std::string> columns;
  std::ranges::set_union(kept.columns, repeat.columns, std::back_inserter(columns));
  std::vector<Draft::Exposed> data = kept.data;
  data.insert(data.end(), repeat.data.begin(), repeat.data.end());
  if (repeat.confidence > kept.confidence) kept = std::move(repeat);
  kept.data = std::move(data);
  kept.columns = std::move(columns);
}

void add_labels(Draft& draft, Excerpts& excerpts) {
  if (draft.marks.empty()) return;
  draft.position = position_of(draft.marks.front().place);
  for (Draft::Mark& mark : draft.marks) {
    if (mark.holds_secret && excerpts.secrets_in(mark.place).empty()) return;
    if (auto label = excerpts.label(mark.place, std::move(mark.message))) {
      draft.labels.push_back(*std::move(label));
    } else if (draft.labels.empty()) {
      return;  // The next mark would pass for the cause.
    }
  }
}

void add_readers(Draft& draft, Reach& reach) {
  Reach::Readers readers = draft.view != nullptr ? reach.above(*draft.view) : reach.above(draft.inherited_from_tables);
  draft.reached_by = std::move(readers.nearest);
  draft.reached_by_count = readers.count;
  if (!draft.chain.empty() && !draft.chain_is_whole)
    draft.chain.insert(draft.chain.begin(), readers.chain.begin(), readers.chain.end());
}

/// Labelled data comes first. Then everyone comes before a number of people, those before an exposure that no source
/// tells, and that before none.
using Weight = std::tuple<bool, bool, bool, std::size_t, bool, std::size_t>;

Weight weight_of(const Draft& draft) {
  const std::size_t principals = draft.exposed_to_count.value_or(0);
  return {draft.is_labelled_and_wide(),
          !draft.data_labels.empty() && draft.exposed_to_count != 0,
          draft.everyone,
          principals,
          !draft.exposed_to_count,
          principals > 0 ? draft.tables_count + draft.columns.size() : 0};
}

std::vector<Finding> gravest_first(std::vector<Draft*> drafts) {
  absl::flat_hash_map<std::string_view, std::size_t> rank;
  for (const Rule* rule : all_rules()) rank.emplace(rule->info.id, rank.size());
  // The rules of `lint` follow, by id.
  for (const Draft* draft : drafts) rank.emplace(draft->rule, all_rules().size());
  const auto order = [&rank](const Draft* draft) {
    return std::tuple_cat(
        std::tuple(-static_cast<int>(draft->severity), rank.at(draft->rule)),
        std::tie(draft->rule, draft->estate, draft->object, draft->uri, draft->target, draft->fingerprint));
  };
  std::ranges::sort(drafts, {}, order);
  // The findings of one path stay together, in the place of the heaviest.
  absl::flat_hash_map<std::tuple<std::string_view, std::string_view, std::string_view, std::string_view>, Weight>
      heaviest;
  std::vector<std::tuple<Severity, Weight, Draft*>> weighed;
  for (const Draft* draft : drafts) {
    Weight& weight = heaviest[{draft->rule, draft->estate, draft->object, draft->uri}];
    weight = std::max(weight, weight_of(*draft));
  }
  weighed.reserve(drafts.size());
  for (Draft* draft : drafts)
    weighed.emplace_back(draft->severity, heaviest[{draft->rule, draft->estate, draft->object, draft->uri}], draft);
  std::ranges::stable_sort(weighed, std::greater(),
                           [](const auto& each) { return std::tie(std::get<0>(each), std::get<1>(each)); });
  std::vector<Finding> findings;
  findings.reserve(drafts.size());
  for (const auto& each : weighed) findings.push_back(std::move(static_cast<Finding&>(*std::get<Draft*>(each))));
  return findings;
}

}  // namespace

std::string fingerprint_of(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325U;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3U;
  return absl::StrCat(absl::Hex(hash, absl::kZeroPad16));
}

void Draft::set_tables(std::vector<std::string> names) {
  std::ranges::sort(names);
  tables_count = names.size();
  names.resize(std::min(names.size(), kTablesNamed));
  tables = std::move(names);
}

Draft& Findings::add(const RuleInfo& rule, std::string object, std::string_view estate, std::string message) {
  Draft& draft = drafts_.emplace_back();
  draft.rule = rule.id;
  draft.severity = rule.severity;
  draft.object = std::move(object);
  draft.estate = estate;
  draft.message = std::move(message);
  return draft;
}

Draft& Findings::add(const RuleInfo& rule, const ResolvedView& view, std::string_view predicate) {
  Draft& draft = add(rule, view.name(), view.estate(), absl::StrCat(view.title(), " ", predicate));
  draft.view = &view.summary;
  return draft;
}

void Findings::append(Findings other) { std::ranges::move(other.drafts_, std::back_inserter(drafts_)); }

std::vector<Finding> Findings::finish(std::span<const ResolvedView> views, Excerpts& excerpts,
                                      const std::function<void(Draft&)>& complete) && {
  std::vector<Draft*> kept;
  absl::flat_hash_map<std::string, Draft*> by_cause;
  for (Draft& draft : drafts_) {
    const auto [entry, is_new] = by_cause.try_emplace(identity_of(draft, excerpts.known()), &draft);
    draft.fingerprint = fingerprint_of(entry->first);
    if (is_new) {
      kept.push_back(&draft);
    } else {
      merge(*entry->second, std::move(draft));
    }
  }

  std::optional<Reach> reach;
  for (Draft* draft : kept) {
    if (draft->problem != nullptr) absl::StrAppend(&draft->message, ": ", excerpts.message_of(*draft->problem));
    if (complete) complete(*draft);
    add_labels(*draft, excerpts);
    if (draft->view == nullptr && draft->inherited_from_tables.empty()) continue;
    add_readers(*draft, reach ? *reach : reach.emplace(views));
  }
  return gravest_first(std::move(kept));
}

}  // namespace viewshed::analyzer
