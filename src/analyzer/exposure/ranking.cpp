#include "analyzer/exposure/ranking.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "analyzer/exposure/admissions.h"
#include "base/wording.h"

namespace viewshed::analyzer {
namespace {

void name_cause(Draft& draft) {
  if (draft.cause.empty()) {
    const bool is_view = draft.view != nullptr && draft.view->function == nullptr && !draft.uri.empty();
    draft.cause = absl::StrCat(is_view ? "view" : draft.rule, " ", draft.object);
  }
  if (!draft.estate.empty()) absl::StrAppend(&draft.cause, " in ", draft.estate);
}

void weigh_data(Draft& draft, Exposure& exposure) {
  std::set<std::string> labels;
  for (const Draft::Exposed& data : draft.data) labels.merge(exposure.labels().of(*data.table, data.columns));
  draft.data_labels.assign(labels.begin(), labels.end());
  const auto is_open = [&exposure](const Draft::Exposed& data) {
    const std::vector<access::AccessControl*>& guards = exposure.access().domain_of(*data.estate).informed;
    return !guards.empty() && !access::is_guarded(*data.table, guards);
  };
  if (draft.is_labelled_and_wide() && draft.severity < Severity::kHigh) {
    draft.severity = Severity::kHigh;
    draft.notes.push_back(absl::StrCat("the severity is high because data labelled ",
                                       list_of(draft.data_labels, labels.size()), " reaches ",
                                       draft.everyone ? "everyone" : draft.wide_audience));
  } else if (draft.severity > Severity::kLow && !draft.data.empty() && draft.exposed_to.empty() &&
             std::ranges::all_of(draft.data, is_open)) {
    draft.severity = Severity::kLow;
    draft.notes.push_back(absl::StrCat("the severity is low because everyone may read the ",
                                       draft.data.size() > 1 ? "tables" : "table", " anyway"));
  }
}

void add_usage(Draft& draft, const QueryLog& log) {
  using enum QueryLog::Mention;
  if (draft.view == nullptr && draft.routes.empty() && draft.entry_points.empty()) return;
  QueryLog::Queries queries;
  if (draft.view != nullptr) log.add_queries(kBeneath, draft.view, queries);
  for (const void* object : draft.routes) log.add_queries(kBeneath, object, queries);
  for (const access::EntryPoint& entry_point : draft.entry_points) {
    const auto is_admitted = [&entry_point](const std::string& user) {
      return entry_point.people.contains(entry_point.control->principals().identify({user}).as_listed);
    };
    if (entry_point.is_by_name()) {
      log.add_queries(kNamed,
                      entry_point.table != nullptr ? static_cast<const void*>(entry_point.table) : entry_point.view,
                      queries, is_admitted);
      continue;
    }
    for (const Draft::Exposed& data : draft.data) {
      for (const QueryLog::Mention mention : {kNamed, kByPath})
        log.add_queries(mention, data.table, queries, is_admitted);
    }
  }
  QueryLog::Usage usage = log.usage_in(std::move(queries));
  draft.used_by = std::move(usage.users);
  draft.uses = usage.count;
}

}  // namespace

void rank(Draft& draft, Exposure& exposure) {
  constexpr std::size_t kEntryPointsSearched = 1000;
  name_cause(draft);
  weigh_data(draft, exposure);
  if (!draft.exposed_to.empty()) {
    Admissions admissions;
    exposure.visit_entry_points(draft, kEntryPointsSearched,
                                [&](const access::EntryPoint& each) { return admissions.add(each); });
    draft.admitted = std::move(admissions).finish();
  }
  if (const QueryLog* log = exposure.log()) add_usage(draft, *log);
}

}  // namespace viewshed::analyzer
