#include <absl/strings/str_cat.h>

#include <algorithm>
#include <set>

#include "analyzer/exposure/exposure.h"
#include "analyzer/rule.h"
#include "base/wording.h"

namespace viewshed::analyzer {
namespace {
namespace assertion_broken {

constexpr RuleInfo kInfo{
    .id = "assertion-broken",
    .severity = Severity::kHigh,
    .summary = "Someone can read data that an assertion in `viewshed.toml` forbids them to read.",
    .why =
        "An assertion names principals and the data that they must never read. viewshed checks every route to that "
        "data: grants, views, paths, shared files, mounts, storage permissions and copies. A column that they see only "
        "hashed or masked does not count. Each broken assertion is one finding, which shows the shortest route.",
    .remedy = "Remove the grant or other access that the finding shows. `viewshed fix` writes the statements.",
    .given = "CREATE TABLE hr.pay (ssn STRING) USING delta LOCATION 's3://lake/hr/pay';",
    .bad = "GRANT USAGE, SELECT ON SCHEMA hr TO `contractors`;",
    .good = "GRANT USAGE, SELECT ON SCHEMA hr TO `payroll`;",
    .config =
        "[[assert]]\nname = \"contractors never see pay\"\nprincipals = [\"contractors\"]\nnever_read = [\"hr.*\"]",
};

void report(const Judgement& judgement, Findings& findings) {
  const access::RouteReaders& witness = judgement.breaches.front().route;
  const Reader& terms = witness.terms;
  const access::Principals& principals = witness.entry_point.control->principals();
  const std::string& name = judgement.assertion->name;
  const bool reads_all = std::ranges::count(terms.columns, access::kOtherColumns) > 0;
  Draft& draft =
      findings.add(kInfo, name, "",
                   absl::StrCat("\"", name, "\" is broken: ", phrase_for(principals, witness.entry_point.people),
                                " can read ", reads_all ? "" : list_of(terms.columns, terms.columns.size()) + " of ",
                                terms.table, terms.via.empty() ? "" : " through " + terms.via.front()));
  draft.cause = "assertion " + name;
  draft.target = terms.table;
  draft.target_estate = terms.target_estate;
  draft.columns = terms.columns;
  draft.position = judgement.assertion->position;
  draft.chain = {principals.name_of(witness.entry_point.people.first())};
  draft.chain.insert(draft.chain.end(), terms.via.begin(), terms.via.end());
  draft.chain.push_back(terms.table);
  draft.chain_is_whole = true;
  draft.notes = terms.conditions;

  Gains gains;
  std::set<std::string> tables;
  for (const auto& [data, route] : judgement.breaches) {
    gains.add(*route.entry_point.control, access::Audience(route.entry_point.people), {});
    tables.insert(route.terms.table);
    if (data.table != nullptr) draft.data.push_back({data.table, data.estate, route.terms.columns});
    access::EntryPoint& entry_point = draft.entry_points.emplace_back(route.entry_point);
    if (route.terms.via.empty()) continue;
    entry_point.beneath.assign(route.terms.via.begin() + 1, route.terms.via.end());
    entry_point.beneath.push_back(route.terms.table);
  }
  gains.write_to(draft);
  draft.set_tables({tables.begin(), tables.end()});
  if (const std::size_t more = judgement.breaches.size() - 1; more > 0)
    draft.notes.push_back(absl::StrCat("this is the shortest route; `viewshed who` lists ", more, " more"));
  draft.help = "remove the access shown above; `viewshed fix` writes the statements";
}

void check(const WarehouseFacts& facts, Findings& findings) {
  for (const Judgement& judgement : facts.exposure->judgements()) {
    if (!judgement.breaches.empty()) report(judgement, findings);
  }
}

}  // namespace assertion_broken
}  // namespace

constexpr Rule kAssertionBroken{.info = assertion_broken::kInfo, .check_warehouse = assertion_broken::check};

}  // namespace viewshed::analyzer
