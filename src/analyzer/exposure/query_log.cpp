#include "analyzer/exposure/query_log.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <set>

#include "base/sorting.h"
#include "resolver/graph_walk.h"

namespace viewshed::analyzer {
namespace {

using Reached = absl::flat_hash_set<std::pair<QueryLog::Mention, const void*>>;

Reached reached_by(const resolver::Summary& query) {
  using enum QueryLog::Mention;
  Reached reached;
  const resolver::NearestFirst walk(std::array{&query}, resolver::views_named_by);
  for (const resolver::NearestFirst::Step& step : walk.steps()) {
    for (const resolver::Input& input : step.view->inputs) {
      const void* object = input.table != nullptr ? static_cast<const void*>(input.table) : input.view;
      reached.emplace(kBeneath, object);
      if (step.view != &query) continue;
      reached.emplace(kNamed, object);
      if (!input.path || !input.path->tables) continue;
      for (const catalog::TableOverlap& overlap : *input.path->tables) reached.emplace(kByPath, overlap.table);
    }
  }
  return reached;
}

}  // namespace

QueryLog::QueryLog(const access::WarehouseAccess& access, std::span<const access::LoggedQuery> log) : log_(log) {
  // A log repeats a few statements many times.
  absl::flat_hash_map<std::tuple<std::size_t, std::string_view, std::string_view>, Queries> alike;
  for (std::uint32_t i = 0; i < log.size(); ++i)
    alike[{log[i].estate, log[i].statement.database, log[i].statement.text.text()}].push_back(i);
  for (const auto& [key, queries] : alike) {
    const access::LoggedQuery& first = log[queries.front()];
    const resolver::Summary summary = access.domains()[first.estate].resolve(first.statement);
    if (std::ranges::count(summary.problems, ProblemCode::kSyntaxError, &Problem::code) > 0) unclear_ += queries.size();
    for (const auto& reached : reached_by(summary)) {
      Queries& all = queries_[reached];
      all.insert(all.end(), queries.begin(), queries.end());
    }
  }
}

void QueryLog::add_queries(Mention mention, const void* object, Queries& queries,
                           const std::function<bool(const std::string&)>& by) const {
  const auto found = queries_.find(std::pair(mention, object));
  if (found == queries_.end()) return;
  std::ranges::copy_if(found->second, std::back_inserter(queries),
                       [&](std::uint32_t i) { return !by || by(log_[i].user); });
}

QueryLog::Usage QueryLog::usage_in(Queries queries) const {
  constexpr std::size_t kUsersNamed = 100;
  sort_unique(queries);
  std::set<std::string_view> users;
  for (const std::uint32_t i : queries) users.insert(log_[i].user);
  Usage usage{{users.begin(), users.end()}, queries.size()};
  usage.users.resize(std::min(users.size(), kUsersNamed));
  return usage;
}

}  // namespace viewshed::analyzer
