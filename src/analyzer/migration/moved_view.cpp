#include "analyzer/migration/moved_view.h"

#include <algorithm>
#include <tuple>

#include "base/limits.h"
#include "resolver/expansion/path_fix.h"
#include "resolver/expansion/rewrite.h"

namespace viewshed::analyzer::migration {
namespace {

/// The tables that the path of `input`, if it has one, seems to be. The one with the best claim is first.
std::vector<const catalog::TableOverlap*> candidates_for(const resolver::Input& input, const ResolvedView& view,
                                                         const Inventory& inventory) {
  if (!input.path || !input.path->tables) return {};
  const catalog::Estate& estate = estate_of(view);
  std::vector<const catalog::TableOverlap*> candidates;
  for (const catalog::TableOverlap& overlap : *input.path->tables) {
    if (overlap.catalog == &estate && resolver::may_replace_path(view.summary, input, overlap))
      candidates.push_back(&overlap);
  }
  std::ranges::sort(candidates, [&](const catalog::TableOverlap* a, const catalog::TableOverlap* b) {
    return keeps_files_before({*a->table, estate}, {*b->table, estate}, inventory);
  });
  return candidates;
}

MovedView rewrite_once(const ResolvedView& view, const Inventory& inventory, const ViewRewriting& how) {
  resolver::Rewrite rewrite(resolver::bind(*view.summary.view, view.graph.catalog()), view.graph, how.syntax);
  rewrite.name_catalogs(how.catalog_of);
  if (const std::string_view original = rewrite.text().stands_for; !original.empty()) {
    return {.failure = absl::StrCat("it is defined by ", original, ", not by a query")};
  }
  // Its name would stay as it is written, and the new view would go on reading the old table.
  if (std::ranges::any_of(rewrite.text().relations, [](const auto& entry) { return entry.second.other_columns; })) {
    return {.failure = "it reads the history or the changes of a table"};
  }
  for (const auto& [input, table] : inputs_and_tables(view, inventory)) {
    if (!input.path) continue;
    if (table == nullptr || !resolver::replace_path(rewrite, view.summary, input, *table)) {
      return {.failure = "it reads a path"};
    }
  }
  if (how.edit) how.edit(rewrite);
  rewrite.make_self_contained();
  const Span range = resolver::query_of(*rewrite.text().parsed.statement)->span;
  if (!how.has_column_list) return {.query = resolver::text_of(rewrite.whole_view_query(range))};
  resolver::Rewrite::ViewQuery moved = rewrite.view_query(range);
  return {std::move(moved.column_names), resolver::text_of(moved.query)};
}

}  // namespace

std::string difference_in(std::string query, const ResolvedView& view, const Syntax& syntax) {
  resolver::BoundText text =
      resolver::bind(resolver::Statement{Place::whole("plan", std::move(query)), syntax}, view.graph.catalog());
  if (text.summary.problems.empty()) view.graph.finish(text);
  const resolver::Summary& after = text.summary;
  if (!after.problems.empty()) return after.problems[0].message;
  if (std::ranges::any_of(after.inputs, [](const resolver::Input& input) { return input.path != nullptr; })) {
    return "it still reads a path";
  }
  const bool is_known = view.summary.unknown_columns.empty() && after.unknown_columns.empty();
  return is_known && after.columns.size() != view.summary.columns.size() ? "it would have different columns" : "";
}

bool keeps_files_before(const EstateTable& a, const EstateTable& b, const Inventory& inventory) {
  const auto claim = [&inventory](const EstateTable& sited) {
    return std::tuple(sited.table.external, inventory.facts().access_of(sited.estate).openness(sited.table),
                      sited.estate.estate_name(), sited.table.name);
  };
  return claim(a) < claim(b);
}

std::vector<InputAndTable> inputs_and_tables(const ResolvedView& view, const Inventory& inventory) {
  std::vector<std::vector<const catalog::TableOverlap*>> candidates;
  std::vector<resolver::PathAndTable> best;
  for (const resolver::Input& input : view.summary.inputs) {
    candidates.push_back(candidates_for(input, view, inventory));
    if (!candidates.back().empty()) best.push_back({&input, candidates.back().front()});
  }
  const bool all_best_fit =
      best.size() > limits::kMaxPathsTriedApart && resolver::read_tables_instead(view.graph, view.summary, best);

  std::vector<InputAndTable> inputs;
  std::size_t tried = 0;
  for (const resolver::Input& input : view.summary.inputs) {
    const std::vector<const catalog::TableOverlap*>& tables = candidates[inputs.size()];
    const bool may_try = !tables.empty() && ++tried <= limits::kMaxPathsTriedApart;
    const auto found = std::ranges::find_if(tables, [&](const catalog::TableOverlap* table) {
      return all_best_fit || (may_try && resolver::read_table_instead(view.graph, view.summary, input, *table));
    });
    inputs.push_back({input, found == tables.end() ? nullptr : *found});
  }
  return inputs;
}

MovedView rewrite_view(const ResolvedView& view, const Inventory& inventory, const ViewRewriting& how) {
  // The destination's catalog is not here to resolve against, so the text is checked with the metastore's names.
  ViewRewriting at_home = how;
  if (how.catalog_of) at_home.catalog_of = [](const ObjectName&) { return "spark_catalog"; };
  MovedView moved = rewrite_once(view, inventory, at_home);
  if (moved.failure.empty()) moved.failure = difference_in(moved.query, view, how.syntax);
  if (!moved.failure.empty()) return {.failure = std::move(moved.failure)};
  return how.catalog_of ? rewrite_once(view, inventory, how) : moved;
}

}  // namespace viewshed::analyzer::migration
