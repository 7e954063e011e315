#include <absl/strings/str_cat.h>

#include <algorithm>

#include "analyzer/exposure/exposure.h"
#include "analyzer/rule.h"
#include "base/wording.h"

namespace viewshed::analyzer {
namespace {
namespace labelled_data_open {

constexpr RuleInfo kInfo{
    .id = "labelled-data-open",
    .severity = Severity::kHigh,
    .summary = "Everyone may read data that is labelled as sensitive, directly or through views and copies.",
    .why =
        "No access control is bypassed here: the grants themselves give the data to everyone. A column that readers "
        "see only hashed or masked is not counted. If everyone may read the table itself, the views that read it are "
        "not reported separately.",
    .remedy = "Grant the table or view only to the groups that need it, or mask the labelled columns.",
    .given =
        "CREATE TABLE hr.pay (ssn STRING) USING delta LOCATION 's3://lake/hr/pay'\n"
        "  TBLPROPERTIES ('classification' = 'pii');",
    .bad = "GRANT USAGE, SELECT ON SCHEMA hr TO `users`;",
    .good = "GRANT USAGE, SELECT ON SCHEMA hr TO `payroll`;",
};

void report(const Data& data, const access::RouteReaders& route, std::vector<std::string> columns, Findings& findings) {
  const Reader& terms = route.terms;
  access::AccessControl& control = *route.entry_point.control;
  const access::Object entry = route.entry_point.object();
  const bool is_sure = terms.verdict == Verdict::kAllow;
  const std::string title = absl::StrCat(entry.view != nullptr ? "view " : "table ", entry.str());
  Draft& draft = findings.add(kInfo, entry.str(), terms.estate,
                              absl::StrCat(title, is_sure ? " lets" : " may let", " everyone read labelled data",
                                           terms.via.empty() ? "" : " of " + terms.table));
  draft.target = terms.table;
  draft.target_estate = terms.target_estate;
  draft.cause = title;
  draft.columns = columns;
  draft.data = {{data.table, data.estate, std::move(columns)}};
  draft.marks.push_back({entry.view != nullptr ? entry.view->view->place : entry.table->place, ""});
  draft.chain = {control.principals().name_of(access::Principals::kAnyone)};
  draft.chain.insert(draft.chain.end(), terms.via.begin(), terms.via.end());
  draft.chain.push_back(terms.table);
  draft.chain_is_whole = true;
  if (!is_sure) draft.confidence = Confidence::kMedium;
  for (const std::string& condition : terms.conditions) draft.notes.push_back("not certain: " + condition);

  access::PrincipalSet anyone;
  anyone.insert(access::Principals::kAnyone);
  Gains gains;
  gains.add(control, access::Audience(anyone), {});
  gains.write_to(draft);
  access::EntryPoint entry_point = route.entry_point;
  entry_point.beneath.assign(draft.chain.begin() + 2, draft.chain.end());
  gains.open_at(entry_point, draft);
  draft.routes = {entry.view != nullptr ? static_cast<const void*>(entry.view) : entry.table};
  draft.help = "grant it only to the groups that need it, or mask the columns";
}

void check_table(const Data& data, Exposure& exposure, Findings& findings) {
  std::vector<std::string> open;
  for (const access::RouteReaders& route :
       exposure.readers().routes_to(*data.table, *data.estate, access::ReaderIndex::People::kNumbered)) {
    const access::AccessControl& control = *route.entry_point.control;
    const bool has_grants =
        control.info().layer == access::ModelInfo::Layer::kCatalog && control.catalog().has_grants();
    if (!has_grants || !route.is_by_names || !route.entry_point.people.contains(access::Principals::kAnyone)) continue;
    std::vector<std::string> columns = route.raw_columns();
    std::erase_if(columns,
                  [&](const std::string& column) { return exposure.labels().of(*data.table, {&column, 1}).empty(); });
    if (std::ranges::includes(open, columns)) continue;
    if (route.terms.via.empty()) open = columns;
    report(data, route, std::move(columns), findings);
  }
}

void check(const WarehouseFacts& facts, Findings& findings) {
  absl::flat_hash_set<const catalog::Table*> seen;
  for (const auto& [label, all] : facts.exposure->labels().stated()) {
    for (const Data& data : all) {
      if (seen.insert(data.table).second) check_table(data, *facts.exposure, findings);
    }
  }
}

}  // namespace labelled_data_open
}  // namespace

constexpr Rule kLabelledDataOpen{.info = labelled_data_open::kInfo, .check_warehouse = labelled_data_open::check};

}  // namespace viewshed::analyzer
