#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "analyzer/sensitive/labels.h"
#include "base/wording.h"
#include "review/causes.h"
#include "review/changed_tables.h"
#include "review/changes.h"

namespace viewshed::review {
namespace {

using analyzer::access::Principals;
using analyzer::access::ReaderIndex;
using analyzer::access::RouteReaders;

bool is_certain(const Reader& terms) { return terms.verdict == Verdict::kAllow && terms.conditions.empty(); }

/// A reader's columns are sorted.
bool lists(const std::vector<std::string>& columns, const std::string& column) {
  return std::ranges::binary_search(columns, column) || std::ranges::binary_search(columns, std::string_view("*"));
}

/// Whether each key that `outer` sets has the same value in `inner`.
bool holds_partition(std::string_view outer, std::string_view inner) {
  const std::set<std::string_view> wide = absl::StrSplit(outer, '/', absl::SkipEmpty());
  const std::set<std::string_view> narrow = absl::StrSplit(inner, '/');
  return std::ranges::includes(narrow, wide);
}

/// Whether `held` gives the column as fully and as surely as `offered` does. So a mask that is lifted is a gain.
bool covers(const Reader& held, const Reader& offered, const std::string& column) {
  return lists(held.columns, column) && (!lists(held.masked, column) || lists(offered.masked, column)) &&
         (!held.filtered || offered.filtered) && holds_partition(held.partition, offered.partition) &&
         (is_certain(held) || !is_certain(offered));
}

auto all_of(const RouteReaders& route) {
  const Reader& terms = route.terms;
  return std::tie(terms.estate, terms.columns, terms.masked, terms.filtered, terms.partition, terms.verdict,
                  terms.conditions, route.principals);
}

std::vector<const RouteReaders*> most_direct_first(std::span<const RouteReaders> routes) {
  std::vector<const RouteReaders*> sorted;
  for (const RouteReaders& route : routes) sorted.push_back(&route);
  std::ranges::stable_sort(sorted, {}, [](const RouteReaders* route) {
    return std::tuple(!is_certain(route->terms), route->terms.filtered || !route->terms.partition.empty(),
                      route->terms.route, route->terms.via.size());
  });
  return sorted;
}

/// What `routes` to one table give a principal, and `others` to the same table do not.
std::vector<Access> access_beyond(std::span<const RouteReaders> routes, std::span<const RouteReaders> others) {
  absl::flat_hash_map<std::pair<std::string_view, std::string_view>, std::vector<const Reader*>> held;
  for (const RouteReaders& route : others) {
    for (const std::string_view principal : route.principals)
      held[{route.terms.estate, principal}].push_back(&route.terms);
  }
  std::vector<Access> beyond;
  for (const RouteReaders* route : most_direct_first(routes)) {
    // Thousands of principals hold the same few ways.
    std::map<std::vector<const Reader*>, std::vector<std::string>> columns_by_holding;
    std::map<std::vector<std::string>, std::vector<std::string>> principals_by_columns;
    for (const std::string_view principal : route->principals) {
      std::vector<const Reader*>& holding = held[{route->terms.estate, principal}];
      const auto [entry, is_new] = columns_by_holding.try_emplace(holding);
      std::vector<std::string>& columns = entry->second;
      if (is_new) {
        std::ranges::copy_if(route->terms.columns, std::back_inserter(columns), [&](const std::string& column) {
          return std::ranges::none_of(holding, [&](const Reader* had) { return covers(*had, route->terms, column); });
        });
      }
      if (columns.empty()) continue;
      principals_by_columns[columns].emplace_back(principal);
      holding.push_back(&route->terms);
    }
    for (auto& [columns, principals] : principals_by_columns) {
      Access& access = beyond.emplace_back(Access{.terms = route->terms, .principals_count = principals.size()});
      access.principals = std::move(principals);
      access.terms.columns = columns;
      std::erase_if(access.terms.masked,
                    [&](const std::string& column) { return !lists(access.terms.columns, column); });
    }
  }
  return beyond;
}

/// The ways of one state, for the principals of both. One whom it does not name has what everyone has.
class Side {
 public:
  Side(ReaderIndex& index, const ReaderIndex& other, std::span<const DataLabel> labels)
      : index_(index), labels_(index, labels) {
    const auto theirs = people_of(other);
    for (const auto& [key, principals] : people_of(index)) {
      const auto found = theirs.find(key);
      if (found == theirs.end()) continue;
      Strangers& strangers = strangers_[key] = {.anyone = principals->name_of(Principals::kAnyone)};
      std::ranges::set_difference(found->second->names_of(found->second->listed()),
                                  principals->names_of(principals->listed()), std::back_inserter(strangers.names));
    }
  }

  void add_labels(Reader& terms, const ObjectName& name) const {
    const catalog::Table* table = find_table(terms.target_estate, name).first;
    if (table == nullptr) return;
    std::set<std::string> labels = labels_.of(*table, RouteReaders{terms}.raw_columns());
    labels.insert(terms.labels.begin(), terms.labels.end());
    terms.labels.assign(labels.begin(), labels.end());
  }

  /// The labelled tables and columns that `later` lacks, where it has gains of data that is new by name.
  void add_renamed(const Side& later, Diff& diff) const {
    const auto lacks = [](const catalog::Table* table, const std::string& column) {
      return table == nullptr || !analyzer::access::has_column(*table, column);
    };
    const auto is_of_new_name = [&](const Access& gain) {
      const std::size_t dot = gain.terms.table.rfind('.');
      const catalog::Table* table =
          find_table(gain.terms.target_estate, {gain.terms.table.substr(0, dot), gain.terms.table.substr(dot + 1)})
              .first;
      return gain.terms.labels.empty() &&
             std::ranges::any_of(gain.terms.columns, [&](const std::string& column) { return lacks(table, column); });
    };
    if (std::ranges::none_of(diff.gains, is_of_new_name)) return;
    for (const auto& [label, all] : labels_.stated()) {
      for (const analyzer::Data& data : all) {
        const catalog::Table* table = later.find_table(data.estate->estate_name(), data.name()).first;
        const auto is_gone = [&](const std::string& column) { return lacks(table, column); };
        if (table != nullptr && std::ranges::none_of(data.columns, is_gone)) continue;
        diff.coverage.declined.push_back(
            {.object = data.name().str(),
             .reason = absl::StrCat("its data labelled ", label,
                                    " no longer exists under this name. If it was renamed, new readers of it are not "
                                    "flagged as reading labelled data; label the new name (docs/sensitive.md)")});
      }
    }
  }

  std::vector<RouteReaders> routes_to(std::string_view estate, const ObjectName& name) {
    const auto [table, home] = find_table(estate, name);
    if (table == nullptr) return {};
    std::vector<RouteReaders> routes = index_.routes_to(*table, *home);
    for (RouteReaders& route : routes) {
      const auto found = strangers_.find({route.terms.estate, &route.entry_point.control->info()});
      if (found == strangers_.end() || !std::ranges::binary_search(route.principals, found->second.anyone)) continue;
      const std::vector<std::string_view>& names = found->second.names;
      std::ranges::inplace_merge(route.principals,
                                 route.principals.insert(route.principals.end(), names.begin(), names.end()));
    }
    return routes;
  }

 private:
  using EstateAndModel = std::pair<std::string_view, const analyzer::access::ModelInfo*>;
  struct Strangers {
    std::string_view anyone;
    std::vector<std::string_view> names;
  };

  [[nodiscard]] std::pair<const catalog::Table*, const catalog::Estate*> find_table(std::string_view estate,
                                                                                    const ObjectName& name) const {
    for (const auto& domain : index_.access().domains()) {
      if (domain.estate->estate_name() == estate) return {domain.estate->find_relation(name).table, domain.estate};
    }
    return {};
  }

  static std::map<EstateAndModel, const Principals*> people_of(const ReaderIndex& index) {
    std::map<EstateAndModel, const Principals*> principals;
    for (const auto& domain : index.access().domains()) {
      for (const auto* control : domain.all)
        principals[{domain.estate->estate_name(), &control->info()}] = &control->principals();
    }
    return principals;
  }

  ReaderIndex& index_;
  analyzer::Labels labels_;
  std::map<EstateAndModel, Strangers> strangers_;
};

}  // namespace

std::string note_who_keeps(Finding& fixed, std::span<const RouteReaders> routes) {
  std::set<std::string_view> exposed(fixed.exposed_to.begin(), fixed.exposed_to.end());
  for (const RouteReaders* route : most_direct_first(routes)) {
    if (route->terms.route != Route::kGrant) continue;
    for (const std::string_view principal : route->principals) exposed.erase(principal);
  }
  for (const RouteReaders* route : most_direct_first(routes)) {
    std::vector<std::string> columns = route->raw_columns();
    if (!fixed.columns.empty())
      std::erase_if(columns,
                    [&fixed](const std::string& column) { return column != "*" && !lists(fixed.columns, column); });
    std::vector<std::string> keepers;
    for (const std::string_view principal : route->principals) {
      if (exposed.contains(principal)) keepers.emplace_back(principal);
    }
    if (keepers.empty() || columns.empty() || route->terms.filtered || route->terms.via.empty()) continue;
    if (fixed.kept_by.empty()) fixed.kept_by = keepers;
    return absl::StrCat(std::ranges::count(route->terms.via, fixed.object) > 0 ? "the exposure has only moved: "
                                                                               : "there is another route: ",
                        list_of(keepers, keepers.size()), is_certain(route->terms) ? " can" : " may", " still read ",
                        list_of(columns, columns.size()), " of ", route->terms.table, " through ",
                        route->terms.via.front());
  }
  return {};
}

void compare_access(ReaderIndex& before, ReaderIndex& after, std::span<const DataLabel> labels, Diff& diff) {
  std::set<std::pair<std::string_view, ObjectName>> tables;
  for (const ReaderIndex* index : {&before, &after}) {
    for (const auto& domain : index->access().domains()) {
      for (const catalog::Table* table : domain.estate->tables())
        tables.emplace(domain.estate->estate_name(), table->name);
    }
  }
  Side old_side(before, after, labels);
  Side new_side(after, before, labels);
  Causes causes(before.access(), after.access());
  std::multimap<std::string, Finding*> fixed_by_table;
  for (Finding& finding : diff.fixed) {
    finding.notes.clear();
    finding.kept_by.clear();
    if (!finding.target.empty()) fixed_by_table.emplace(finding.target, &finding);
    for (const std::string& table : finding.tables) fixed_by_table.emplace(table, &finding);
  }
  const ChangedTables changed(before, after);
  for (const auto& [estate, name] : tables) {
    if (!changed.may_differ(estate, name) && !fixed_by_table.contains(name.str())) continue;
    const std::vector<RouteReaders> old_ways = old_side.routes_to(estate, name);
    const std::vector<RouteReaders> new_ways = new_side.routes_to(estate, name);
    for (auto [entry, end] = fixed_by_table.equal_range(name.str()); entry != end; ++entry) {
      Finding& fixed = *entry->second;
      const bool is_here = estate == (fixed.target.empty() ? fixed.estate : fixed.target_estate);
      if (!is_here || !fixed.notes.empty()) continue;
      if (std::string note = note_who_keeps(fixed, new_ways); !note.empty()) fixed.notes = {std::move(note)};
    }
    if (std::ranges::equal(old_ways, new_ways, {}, all_of, all_of)) continue;
    for (const bool is_gain : {true, false}) {
      for (Access& access : is_gain ? access_beyond(new_ways, old_ways) : access_beyond(old_ways, new_ways)) {
        // A change that takes a tag away along with its grant does not thereby pass.
        for (const Side* side : {&old_side, &new_side}) side->add_labels(access.terms, name);
        access.because = causes.of(access);
        (is_gain ? diff.gains : diff.losses).push_back(std::move(access));
      }
    }
  }
  old_side.add_renamed(new_side, diff);
  causes.explain(diff.added, diff.gains);
  causes.explain(diff.widened, diff.gains);
  causes.explain(diff.fixed, diff.losses);

  // A way through a view that can no longer be read has only gone out of sight.
  std::set<std::pair<std::string_view, std::string_view>> declined;
  for (const Coverage::Declined& view : diff.coverage.declined) declined.emplace(view.estate, view.object);
  std::erase_if(diff.losses, [&](const Access& loss) {
    const auto is_declined = [&](const std::string& step) { return declined.contains({loss.terms.estate, step}); };
    return std::ranges::any_of(loss.terms.via, is_declined);
  });
}

}  // namespace viewshed::review
