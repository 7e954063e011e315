#include "api/brief.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <set>

namespace viewshed::api {
namespace {

/// Empty if there is none.
std::string fault_in(std::span<const Assertion> assertions) {
  std::set<std::string_view> names;
  for (const Assertion& assertion : assertions) {
    const auto fault = [&assertion](std::string_view text) {
      return absl::StrCat("the assertion \"", assertion.name, "\" ", text);
    };
    if (assertion.name.empty()) return "an assertion needs a name";
    if (!names.insert(assertion.name).second) return fault("is stated twice");
    if (assertion.never_read.empty()) return fault("needs never_read");
    if (!assertion.principals.empty() && !assertion.everyone_but.empty())
      return fault("has both principals and everyone_but");
  }
  return {};
}

}  // namespace

Result<analyzer::Brief> brief_of(const Options& options, const catalog::Warehouse& warehouse,
                                 const std::deque<QueryContext>& contexts) {
  if (std::string fault = fault_in(options.assertions); !fault.empty()) return {.error = std::move(fault)};
  if (std::ranges::any_of(options.labels, &std::string::empty, &DataLabel::name))
    return {.error = "a label needs a name"};
  analyzer::Brief brief{options.models, options.labels, options.assertions};
  if (!options.query_log) return {std::move(brief)};
  const auto estates = warehouse.estates();
  std::vector<analyzer::access::LoggedQuery>& log = brief.log.emplace();
  for (const auto& [user, role, database, query] : *options.query_log) {
    if (query.error) {
      brief.log_errors.push_back(*query.error);
      continue;
    }
    const auto estate = estates.size() == 1 && query.estate.empty()
                            ? estates.begin()
                            : std::ranges::find(estates, query.estate, &catalog::Estate::estate_name);
    if (estate == estates.end()) return {.error = "name the estate of the query log with --estate, before --queries"};
    const auto index = static_cast<std::size_t>(estate - estates.begin());
    log.push_back(
        {user, index, contexts[index].statement_of(query),
         absl::StrCat("query ", query.id ? query.id->text : absl::StrCat(log.size() + brief.log_errors.size() + 1),
                      " of the log")});
    if (!database.empty()) log.back().statement.database = absl::AsciiStrToLower(database);
  }
  return {std::move(brief)};
}

}  // namespace viewshed::api
