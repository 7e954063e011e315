#include "review/changed_tables.h"

#include <algorithm>

#include "resolver/graph_walk.h"
#include "review/changed_objects.h"

namespace viewshed::review {
namespace {

using analyzer::access::AccessControl;
using analyzer::access::AccessDomain;
using analyzer::access::WarehouseAccess;

/// For each estate, in order.
using NamesByEstate = std::vector<absl::flat_hash_set<ObjectName>>;

bool has_same_models(const AccessDomain& before, const AccessDomain& after) {
  const auto is_alike = [](const AccessControl* a, const AccessControl* b) {
    const analyzer::access::Principals& old = a->principals();
    const analyzer::access::Principals& now = b->principals();
    return &a->info() == &b->info() && a->catalog().has_grants() == b->catalog().has_grants() &&
           old.everyone().sure() == now.everyone().sure() && old.listed() == now.listed() &&
           std::ranges::equal(old.users(), now.users()) && old.names_of(old.listed()) == now.names_of(now.listed());
  };
  return std::ranges::equal(before.all, after.all, is_alike);
}

/// Calls `visit` for each table that the view's own text reads, by name or by path.
void for_each_table_read(const resolver::Summary& view, absl::FunctionRef<void(const catalog::Table*)> visit) {
  for (const resolver::Input& input : view.inputs) {
    if (input.table != nullptr) visit(input.table);
    if (!input.path || !input.path->tables) continue;
    for (const catalog::TableOverlap& overlap : *input.path->tables) visit(overlap.table);
  }
}

/// Adds to `affected` the views that changed or read a table of `tables`, and all above them.
void add_views_above(const WarehouseAccess& state, const NamesByEstate& changed,
                     const absl::flat_hash_set<const catalog::Table*>& tables, NamesByEstate& affected) {
  for (std::size_t i = 0; i < state.domains().size(); ++i) {
    const AccessDomain& domain = state.domains()[i];
    resolver::Views starts;
    for (const resolver::Summary* view : domain.views) {
      bool is_start = changed[i].contains(view->view->name);
      for_each_table_read(*view, [&](const catalog::Table* table) { is_start |= tables.contains(table); });
      if (is_start) starts.push_back(view);
    }
    const resolver::NearestFirst walk(starts, [&domain](const resolver::Summary& view) { return domain.above(view); });
    for (const resolver::NearestFirst::Step& step : walk.steps()) affected[i].insert(step.view->view->name);
  }
}

void add_tables_beneath(const WarehouseAccess& state, const NamesByEstate& views,
                        absl::flat_hash_set<const catalog::Table*>& tables) {
  for (std::size_t i = 0; i < state.domains().size(); ++i) {
    resolver::Views roots = state.domains()[i].views;
    std::erase_if(roots, [&](const resolver::Summary* view) { return !views[i].contains(view->view->name); });
    for (const resolver::Summary* view : resolver::lowest_first(roots))
      for_each_table_read(*view, [&tables](const catalog::Table* table) { tables.insert(table); });
  }
}

}  // namespace

ChangedTables::ChangedTables(analyzer::access::ReaderIndex& before, analyzer::access::ReaderIndex& after)
    : states_{&before, &after} {
  const std::span<const AccessDomain> old = before.access().domains();
  const std::span<const AccessDomain> now = after.access().domains();
  if (!std::ranges::equal(old, now, has_same_models)) return;
  NamesByEstate changed;
  for (std::size_t i = 0; i < old.size(); ++i) {
    auto objects = changed_objects(*old[i].estate, *now[i].estate);
    if (!objects) return;
    for (const ObjectName& name : changed.emplace_back(*std::move(objects))) {
      for (const catalog::Estate* estate : {old[i].estate, now[i].estate}) {
        if (const catalog::Table* table = estate->find_relation(name).table) touched_.insert(table);
      }
    }
  }
  // A view that stands on a change in one state may read other tables in the other.
  NamesByEstate affected(changed.size());
  for (const auto* state : states_) add_views_above(state->access(), changed, touched_, affected);
  for (const auto* state : states_) add_tables_beneath(state->access(), affected, touched_);
  is_local_ = true;
}

bool ChangedTables::may_differ(std::string_view estate, const ObjectName& table) const {
  const auto is_touched = [this](const catalog::TableOverlap& other) { return touched_.contains(other.table); };
  return !is_local_ || std::ranges::any_of(states_, [&](analyzer::access::ReaderIndex* state) {
    const catalog::Estate& home = *std::ranges::find(state->access().domains(), estate, [](const AccessDomain& each) {
                                     return each.estate->estate_name();
                                   })->estate;
    const catalog::Table* own = home.find_relation(table).table;
    return own == nullptr || touched_.contains(own) || !state->copies().of(*own).empty() ||
           std::ranges::any_of(state->sharing_files_with(*own, home), is_touched);
  });
}

}  // namespace viewshed::review
