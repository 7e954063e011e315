#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "review/changes.h"

namespace viewshed::review {
namespace {

using analyzer::access::People;
using analyzer::access::ReaderIndex;
using analyzer::access::Way;

bool is_certain(const Reader& terms) { return terms.verdict == Verdict::kAllow && terms.conditions.empty(); }

/// A reader's columns are sorted.
bool lists(const std::vector<std::string>& columns, const std::string& column) {
  return std::ranges::binary_search(columns, column) || std::ranges::binary_search(columns, std::string_view("*"));
}

/// Whether `held` gives the column as fully and as surely as `offered` does. So a mask that is lifted is a gain.
bool covers(const Reader& held, const Reader& offered, const std::string& column) {
  return lists(held.columns, column) && (!lists(held.masked, column) || lists(offered.masked, column)) &&
         (!held.filtered || offered.filtered) && (is_certain(held) || !is_certain(offered));
}

auto all_of(const Way& way) {
  const Reader& terms = way.terms;
  return std::tie(terms.estate, terms.columns, terms.masked, terms.filtered, terms.verdict, terms.conditions,
                  way.principals);
}

std::vector<const Way*> most_direct_first(std::span<const Way> ways) {
  std::vector<const Way*> sorted;
  for (const Way& way : ways) sorted.push_back(&way);
  std::ranges::stable_sort(sorted, {}, [](const Way* way) {
    return std::tuple(!is_certain(way->terms), way->terms.filtered, way->terms.route, way->terms.via.size());
  });
  return sorted;
}

/// What `ways` to one table give a principal, and `others` to the same table do not.
std::vector<Access> access_beyond(std::span<const Way> ways, std::span<const Way> others) {
  absl::flat_hash_map<std::pair<std::string_view, std::string_view>, std::vector<const Reader*>> held;
  for (const Way& way : others) {
    for (const std::string_view principal : way.principals) held[{way.terms.estate, principal}].push_back(&way.terms);
  }
  std::vector<Access> beyond;
  for (const Way* way : most_direct_first(ways)) {
    // Thousands of principals hold the same few ways.
    std::map<std::vector<const Reader*>, std::vector<std::string>> columns_by_holding;
    std::map<std::vector<std::string>, std::vector<std::string>> principals_by_columns;
    for (const std::string_view principal : way->principals) {
      std::vector<const Reader*>& holding = held[{way->terms.estate, principal}];
      const auto [entry, is_new] = columns_by_holding.try_emplace(holding);
      std::vector<std::string>& columns = entry->second;
      if (is_new) {
        std::ranges::copy_if(way->terms.columns, std::back_inserter(columns), [&](const std::string& column) {
          return std::ranges::none_of(holding, [&](const Reader* had) { return covers(*had, way->terms, column); });
        });
      }
      if (columns.empty()) continue;
      principals_by_columns[columns].emplace_back(principal);
      holding.push_back(&way->terms);
    }
    for (auto& [columns, principals] : principals_by_columns) {
      Access& access = beyond.emplace_back(Access{.terms = way->terms, .principals_count = principals.size()});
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
  Side(ReaderIndex& index, const ReaderIndex& other) : index_(index) {
    const auto theirs = people_of(other);
    for (const auto& [key, people] : people_of(index)) {
      const auto found = theirs.find(key);
      if (found == theirs.end()) continue;
      Strangers& strangers = strangers_[key] = {.anyone = people->name_of(People::kAnyone)};
      std::ranges::set_difference(found->second->names_of(found->second->listed()), people->names_of(people->listed()),
                                  std::back_inserter(strangers.names));
    }
  }

  std::vector<Way> ways_to(std::string_view estate, const ObjectName& name) {
    const auto sites = index_.gates().sites();
    const auto site = std::ranges::find(sites, estate, [](const auto& each) { return each.estate->estate_name(); });
    const catalog::Table* table = site == sites.end() ? nullptr : site->estate->find_relation(name).table;
    if (table == nullptr) return {};
    std::vector<Way> ways = index_.ways_to(*table, *site->estate);
    for (Way& way : ways) {
      const auto found = strangers_.find({way.terms.estate, way.terms.model});
      if (found == strangers_.end() || !std::ranges::binary_search(way.principals, found->second.anyone)) continue;
      const std::vector<std::string_view>& names = found->second.names;
      std::ranges::inplace_merge(way.principals,
                                 way.principals.insert(way.principals.end(), names.begin(), names.end()));
    }
    return ways;
  }

 private:
  using EstateAndModel = std::pair<std::string_view, Model>;
  struct Strangers {
    std::string_view anyone;
    std::vector<std::string_view> names;
  };

  static std::map<EstateAndModel, const People*> people_of(const ReaderIndex& index) {
    std::map<EstateAndModel, const People*> people;
    for (const auto& site : index.gates().sites()) {
      for (const auto& gate : site.gates) people[{site.estate->estate_name(), gate->model()}] = &gate->people();
    }
    return people;
  }

  ReaderIndex& index_;
  std::map<EstateAndModel, Strangers> strangers_;
};

}  // namespace

void compare_access(ReaderIndex& before, ReaderIndex& after, Diff& diff) {
  std::set<std::pair<std::string_view, ObjectName>> tables;
  for (const ReaderIndex* index : {&before, &after}) {
    for (const auto& site : index->gates().sites()) {
      for (const catalog::Table* table : site.estate->tables()) tables.emplace(site.estate->estate_name(), table->name);
    }
  }
  Side old_side(before, after);
  Side new_side(after, before);
  for (const auto& [estate, name] : tables) {
    const std::vector<Way> old_ways = old_side.ways_to(estate, name);
    const std::vector<Way> new_ways = new_side.ways_to(estate, name);
    if (std::ranges::equal(old_ways, new_ways, {}, all_of, all_of)) continue;
    std::ranges::move(access_beyond(new_ways, old_ways), std::back_inserter(diff.gains));
    std::ranges::move(access_beyond(old_ways, new_ways), std::back_inserter(diff.losses));
  }

  // A way through a view that can no longer be read has only gone out of sight.
  std::set<std::pair<std::string_view, std::string_view>> declined;
  for (const Coverage::Declined& view : diff.coverage.declined) declined.emplace(view.estate, view.object);
  std::erase_if(diff.losses, [&](const Access& loss) {
    const auto is_declined = [&](const std::string& step) { return declined.contains({loss.terms.estate, step}); };
    return std::ranges::any_of(loss.terms.via, is_declined);
  });
}

}  // namespace viewshed::review
