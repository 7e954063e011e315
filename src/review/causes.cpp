#include "review/causes.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <map>

#include "analyzer/access/grant_index.h"
#include "analyzer/excerpts.h"
#include "base/wording.h"

namespace viewshed::review {
namespace {

namespace access = analyzer::access;

constexpr std::size_t kMostCauses = 5;

std::optional<access::Object> object_in(const access::AccessDomain* domain, std::string_view name) {
  const std::size_t dot = name.rfind('.');
  if (domain == nullptr || dot == std::string_view::npos) return std::nullopt;
  const catalog::RelationLookup found =
      domain->estate->find_relation(ObjectName::of(name.substr(0, dot), name.substr(dot + 1)));
  if (found.table != nullptr) return access::Object::of(*found.table);
  return found.view != nullptr ? std::optional(access::Object::of(domain->graph->summary(*found.view))) : std::nullopt;
}

std::vector<std::string_view> words_of(const resolver::Summary& view) {
  return absl::StrSplit(view.text.text(), absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty());
}

std::string at(const Place& place) { return place.source ? absl::StrCat(" (", analyzer::where(place), ")") : ""; }

void add_once(std::string text, std::vector<std::string>& texts) {
  if (!text.empty() && texts.size() < kMostCauses && std::ranges::count(texts, text) == 0)
    texts.push_back(std::move(text));
}

std::span<const catalog::Grant> grants_of(const access::AccessDomain* domain) {
  return domain != nullptr ? domain->estate->facts().grants : std::span<const catalog::Grant>();
}

}  // namespace

/// Looks through the changes of one model for those that touch the people and objects of one effect.
class Causes::Search {
 public:
  Search(const Estate& estate, Control& before, Control& after, const Access& effect, std::vector<std::string>& found)
      : estate_(estate), controls_{&before, &after}, effect_(effect), found_(found) {
    for (const bool is_new : {false, true}) {
      for (const std::string& name : effect.principals)
        people_.at(is_new ? 1 : 0).insert(control(is_new).principals().identify({name}).as_listed);
    }
  }

  void add_object(std::string_view name) {
    const std::array objects = {object_in(estate_.before, name), object_in(estate_.after, name)};
    if (!objects[0] && !objects[1]) return;
    const ObjectName& own = (objects[1] ? objects[1] : objects[0])->name;  // NOLINT(bugprone-unchecked-optional-access)
    const std::size_t known = found_.size();
    for (const ObjectName& on : {own, {own.database, ""}, {std::string(own.catalog()), ""}, {}}) add_grants(on, false);
    std::array<std::map<std::string, access::AccessRule>, 2> rules;
    for (const std::size_t side : {0, 1}) {
      if (const std::optional<access::Object>& object = objects.at(side)) {
        for (const access::AccessRule& rule : controls_.at(side)->catalog().rules_on(*object)) {
          named_.insert(rule.principal);
          rules.at(side).emplace(rule.str(), rule);
        }
      }
    }
    if (!objects[0] || !objects[1] || found_.size() > known) return;
    for (const bool is_new : {true, false}) {
      for (const auto& [text, rule] : rules.at(is_new ? 1 : 0)) {
        if (!rules.at(is_new ? 0 : 1).contains(text) && concerns({.name = rule.principal}, is_new))
          add_once(text + (is_new ? " is new" : " is gone"), found_);
      }
    }
  }

  void add_grants(const ObjectName& on, bool on_files) {
    const auto changed = estate_.grants.find(on);
    if (changed == estate_.grants.end()) return;
    for (const auto& [grant, is_new] : changed->second) {
      const bool is_on_files = on == ObjectName() && grant->on.kind != catalog::Securable::Kind::kCatalog;
      if (is_on_files != on_files || !concerns(grant->principal, is_new)) continue;
      add_once(is_new ? access::describe(*grant) + at(grant->place)
                      : absl::StrReplaceAll(access::describe(*grant), {{" is granted to ", " is no longer granted to "},
                                                                       {" is denied to ", " is no longer denied to "}}),
               found_);
    }
  }

  /// Those into groups that a rule on the way names; or, if nothing else has changed, any.
  void add_moves(const Moves& moves) {
    std::map<std::pair<std::string_view, bool>, std::vector<std::string>> movers;
    for (const std::string& name : effect_.principals) {
      const auto own = moves.find(name);
      if (own == moves.end()) continue;
      for (const auto& [group, joined] : own->second) movers[{group, joined}].push_back(name);
    }
    for (const bool takes_any : {false, true}) {
      if (takes_any && !found_.empty()) return;
      for (const auto& [move, names] : movers) {
        if (takes_any || named_.contains(move.first))
          add_once(absl::StrCat(list_of(names, names.size()), move.second ? " joined " : " left ", move.first), found_);
      }
    }
  }

 private:
  [[nodiscard]] Control& control(bool is_new) const { return *controls_.at(is_new ? 1 : 0); }
  [[nodiscard]] bool concerns(const catalog::Principal& principal, bool is_new) const {
    return control(is_new).principals().members(principal).possible().meets(people_.at(is_new ? 1 : 0));
  }

  const Estate& estate_;
  std::array<Control*, 2> controls_;
  const Access& effect_;
  std::vector<std::string>& found_;
  std::array<access::PrincipalSet, 2> people_;
  std::set<std::string, std::less<>> named_;
};

Causes::Causes(const access::WarehouseAccess& before, const access::WarehouseAccess& after) {
  for (const access::AccessDomain& domain : before.domains()) estates_[domain.estate->estate_name()].before = &domain;
  for (const access::AccessDomain& domain : after.domains()) estates_[domain.estate->estate_name()].after = &domain;
  // An estate keeps its grants in this order.
  const auto key = [](const catalog::Grant& grant) {
    return std::tie(grant.on, grant.principal, grant.privilege, grant.denied);
  };
  for (auto& [name, estate] : estates_) {
    for (const bool is_new : {true, false}) {
      const std::span<const catalog::Grant> others = grants_of(is_new ? estate.before : estate.after);
      for (const catalog::Grant& grant : grants_of(is_new ? estate.after : estate.before)) {
        if (std::ranges::binary_search(others, key(grant), {}, key)) continue;
        using enum catalog::Securable::Kind;
        const bool is_named = grant.on.kind == kTable || grant.on.kind == kDatabase || grant.on.kind == kNamedCatalog;
        estate.grants[is_named ? grant.on.object : ObjectName()].push_back({&grant, is_new});
      }
    }
  }
}

const Causes::Moves& Causes::moves_between(const Control& before, const Control& after) {
  const auto [entry, is_new] = moves_.try_emplace(&after);
  if (!is_new) return entry->second;
  Moves& moves = entry->second;
  for (const bool joined : {true, false}) {
    const access::Principals& with = (joined ? after : before).principals();
    const access::Principals& without = (joined ? before : after).principals();
    for (const access::Principals::Membership& each : with.memberships()) {
      const std::string& group = with.name_of(each.stand_in);
      const access::Audience others = without.members({.name = group});
      for (const std::string_view name : with.names_of(each.listed)) {
        if (name != group && !others.sure().contains(without.identify({std::string(name)}).as_listed))
          moves[name].push_back({group, joined});
      }
    }
  }
  return moves;
}

std::string Causes::change_to(std::string_view estate, std::string_view name) const {
  const auto both = estates_.find(estate);
  if (both == estates_.end()) return {};
  const std::optional<access::Object> before = object_in(both->second.before, name);
  const std::optional<access::Object> after = object_in(both->second.after, name);
  const auto title = [name](const access::Object& object) {
    return absl::StrCat(object.view != nullptr ? "view " : "table ", name);
  };
  if (!after) return before ? title(*before) + " was dropped" : "";
  const std::string place = at(after->view != nullptr ? after->view->view->place : after->table->place);
  if (!before || (before->view == nullptr) != (after->view == nullptr))
    return absl::StrCat(title(*after), " is new", place);
  if (after->view != nullptr && words_of(*before->view) != words_of(*after->view))
    return absl::StrCat(title(*after), " has a new query", place);
  if (after->table != nullptr && before->table->location.uri != after->table->location.uri)
    return absl::StrCat(title(*after), " has a new location", place);
  if (before->owner.name != after->owner.name) return title(*after) + " has a new owner";
  return before->columns() != after->columns() ? title(*after) + " has different columns" : "";
}

std::vector<std::string> Causes::of(const Access& access) {
  const Reader& terms = access.terms;
  std::vector<std::string> found;
  for (const std::string& step : terms.via) add_once(change_to(terms.estate, step), found);
  add_once(change_to(terms.target_estate, terms.table), found);
  const Estate& estate = estates_[terms.estate];
  for (Control* after :
       estate.before != nullptr && estate.after != nullptr ? estate.after->all : std::vector<Control*>()) {
    const auto before =
        std::ranges::find(estate.before->all, &after->info(), [](const Control* each) { return &each->info(); });
    if (after->info().model != terms.model || before == estate.before->all.end()) continue;
    Search search(estate, **before, *after, access, found);
    for (const std::string& step : terms.via) search.add_object(step);
    search.add_object(terms.table);
    if (terms.route != Route::kGrant && terms.route != Route::kView) search.add_grants({}, true);
    search.add_moves(moves_between(**before, *after));
  }
  if (!found.empty() || terms.via.empty() || terms.route == Route::kView) return found;
  if (terms.route == Route::kCopy) return {"what is copied into " + terms.via.back() + " has changed"};
  return {terms.via.front() + " has changed"};
}

void Causes::explain(std::vector<Finding>& findings, std::span<const Access> effects) const {
  absl::flat_hash_map<std::string_view, std::vector<const Access*>> by_table;
  for (const Access& effect : effects) by_table[effect.terms.table].push_back(&effect);
  for (Finding& finding : findings) {
    add_once(change_to(finding.estate, finding.object), finding.because);
    const auto add_from = [&](std::string_view table) {
      for (const Access* effect : by_table[table]) {
        if (std::ranges::find_first_of(finding.exposed_to, effect->principals) == finding.exposed_to.end()) continue;
        for (const std::string& cause : effect->because) add_once(cause, finding.because);
      }
    };
    add_from(finding.target);
    std::ranges::for_each(finding.tables, add_from);
    if (finding.because.empty()) add_once(change_to(finding.target_estate, finding.target), finding.because);
  }
}

}  // namespace viewshed::review
