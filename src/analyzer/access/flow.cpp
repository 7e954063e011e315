#include "analyzer/access/flow.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "resolver/graph_walk.h"

namespace viewshed::analyzer::access {

Flow own_flow(AccessControl& control, const Object& object) {
  std::vector<std::string> columns = object.columns();
  if (columns.empty()) {
    std::set<std::string> named;
    for (std::string& column : control.catalog().guarded_columns(object)) named.insert(std::move(column));
    for (const Restriction& each : control.restrictions_on(object)) named.insert(each.column);
    std::ranges::copy_if(named, std::back_inserter(columns),
                         [](const std::string& name) { return !name.empty() && name != kOtherColumns; });
    columns.emplace_back(kOtherColumns);
  }
  Flow flow{.filtered = control.filtered(object).sure()};
  for (const std::string& column : columns)
    flow.outputs.emplace_back(column, Carried{{column, control.masked(object, column).sure()}});
  return flow;
}

Flow bare_flow(const catalog::Table& table) {
  Carried all;
  for (const std::string& column : Object::of(table).columns()) all[column];
  if (all.empty()) all[std::string(kOtherColumns)];
  return {.outputs = {{std::string(kOtherColumns), std::move(all)}}};
}

Flow shared_flow(AccessControl& control, const catalog::Table& other, const catalog::Table& table) {
  Flow flow = own_flow(control, Object::of(other));
  const std::vector<std::string> columns = Object::of(table).columns();
  const absl::flat_hash_set<std::string_view> names(columns.begin(), columns.end());
  for (std::size_t i = 0; i < flow.outputs.size() && !columns.empty(); ++i) {
    auto& [name, carried] = flow.outputs[i];
    if (names.contains(name)) continue;
    const PrincipalSet masked = carried.begin()->second;
    carried.clear();
    const bool takes_all = name == kOtherColumns || other.columns.size() - other.partition_column_count == 1;
    if (takes_all) {
      for (const std::string& column : columns) carried[column] = masked;
    } else if (i < columns.size()) {
      carried[columns[i]] = masked;
    }
  }
  return flow;
}

void merge(Carried& into, const Carried& more) {
  for (const auto& [column, masked] : more) {
    if (const auto [entry, is_new] = into.try_emplace(column, masked); !is_new) entry->second &= masked;
  }
}

Carried carried_in(const Flow& flow, std::optional<std::string_view> name) {
  Carried carried;
  if (!name) {
    for (const auto& [output, columns] : flow.outputs) merge(carried, columns);
    return carried;
  }
  const auto name_at = [&flow](std::size_t position) -> const std::string& { return flow.outputs[position].first; };
  if (flow.by_name.size() != flow.outputs.size()) {
    flow.by_name.resize(flow.outputs.size());
    std::iota(flow.by_name.begin(), flow.by_name.end(), 0);
    std::ranges::sort(flow.by_name, {}, name_at);
  }
  const std::string lower = absl::AsciiStrToLower(*name);
  const auto named = std::ranges::equal_range(flow.by_name, lower, {}, name_at);
  for (const std::size_t position : named) merge(carried, flow.outputs[position].second);
  if (!named.empty() || flow.outputs.empty() || flow.outputs.back().first != kOtherColumns) return carried;

  // A `*` passes each column on under its own name.
  const Carried& others = flow.outputs.back().second;
  for (const std::string& column : {lower, std::string(kOtherColumns)}) {
    if (const auto found = others.find(column); found != others.end()) merge(carried, {{lower, found->second}});
  }
  return carried;
}

DownstreamFlow::DownstreamFlow(AccessControl& control, resolver::NextViews above,
                               std::span<const resolver::Summary* const> starts, Source source, PrincipalSet filtered,
                               std::string partition)
    : control_(control), source_(std::move(source)), filtered_(std::move(filtered)), partition_(std::move(partition)) {
  const resolver::NearestFirst walk(starts, above);
  for (const auto& [view, from, distance] : walk.steps()) {
    order_.push_back(&(steps_[view] = Step{view, from ? order_[*from] : nullptr, distance}));
  }

  absl::flat_hash_set<const resolver::Summary*> begun;
  const auto enter = [&](const resolver::Summary& view) {
    return steps_.contains(&view) && begun.insert(&view).second;
  };
  const auto leave = [this](const resolver::Summary& view) { fill(steps_.at(&view)); };
  for (const Step* step : order_) resolver::in_post_order(*step->view, resolver::views_named_by, enter, leave);
}

Carried DownstreamFlow::carried_by(const resolver::Summary& view, const resolver::Origins& origins) const {
  Carried carried;
  for (const resolver::Origin& origin : origins) {
    if (origin.input >= view.inputs.size() || !is_source(origin.role) || origin.column == resolver::Origin::kRows)
      continue;
    const resolver::Input& input = view.inputs[origin.input];
    const bool is_known = origin.column < input.known_columns;
    std::optional<std::string_view> name;
    if (is_known) {
      name =
          input.table != nullptr ? input.table->columns[origin.column].name : input.view->columns[origin.column].name;
    } else if (origin.column != resolver::Origin::kAllColumns) {
      name = input.assumed_columns[origin.column - input.known_columns].name;
    }
    std::optional<Carried> brought = source_(input, name);
    if (const auto lower = steps_.find(input.view); !brought && lower != steps_.end()) {
      const Flow& flow = lower->second.flow;
      brought =
          is_known && origin.column < flow.outputs.size() ? flow.outputs[origin.column].second : carried_in(flow, name);
    }
    if (!brought) continue;
    for (auto& [column, masked] : *brought) {
      if (origin.is_hidden) masked = control_.everyone().sure();
    }
    merge(carried, *brought);
  }
  return carried;
}

const std::string& DownstreamFlow::partition_of(const resolver::Summary& view, const resolver::Input& source) const {
  for (const auto& [input, partition] : view.partitions_read) {
    if (&view.inputs[input] == &source) return partition;
  }
  return partition_;
}

void DownstreamFlow::fill(Step& step) {
  const resolver::Summary& view = *step.view;
  const Object object = Object::of(view);
  ViewChecks& checks = control_.checks_of(view);
  Flow flow;
  for (const resolver::OutputColumn& column : view.columns) {
    auto& [name, carried] =
        flow.outputs.emplace_back(absl::AsciiStrToLower(column.name), carried_by(view, column.origins));
    if (carried.empty()) continue;
    const PrincipalSet masked_here = control_.masked(object, name).sure();
    for (auto& [base, masked] : carried) masked = checks.bound_through(view, masked) | masked_here;
  }
  if (!view.unknown_columns.empty() && (!view.schema_is_borrowed || carried_in(flow, std::nullopt).empty())) {
    Carried& others = flow.outputs.emplace_back(kOtherColumns, carried_by(view, view.unknown_columns)).second;
    for (auto& [base, masked] : others) masked = checks.bound_through(view, masked);
  }

  std::optional<PrincipalSet> on_every_way;
  for (const resolver::Input& input : view.inputs) {
    const auto lower = steps_.find(input.view);
    const bool is_source = source_(input, "").has_value();
    if (!is_source && lower == steps_.end()) continue;
    const PrincipalSet& filtered = is_source ? filtered_ : lower->second.flow.filtered;
    const std::string& partition = is_source ? partition_of(view, input) : lower->second.flow.partition;
    flow.partition = !on_every_way || flow.partition == partition ? partition : "";
    on_every_way = on_every_way ? *on_every_way & filtered : filtered;
  }
  flow.filtered = checks.bound_through(view, on_every_way.value_or(PrincipalSet())) | control_.filtered(object).sure();
  step.flow = std::move(flow);
}

}  // namespace viewshed::analyzer::access
