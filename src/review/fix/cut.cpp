#include "review/fix/cut.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <map>
#include <optional>

#include "resolver/expansion/path_fix.h"

namespace viewshed::review {
namespace {

using analyzer::Draft;
using analyzer::access::AccessControl;
using analyzer::access::AccessDomain;
using analyzer::access::EntryPoint;
using analyzer::access::Object;
using analyzer::access::PrincipalId;
using analyzer::access::PrincipalSet;
using analyzer::access::Right;
using catalog::Grant;

/// A cost is counted in pairs of a person and a table or view that they rightfully read. One that they were seen to use
/// counts this much more.
constexpr double kCostOfUse = 100;
/// Decides between a REVOKE and a DROP that cost the same, since only the first is easy to undo.
constexpr double kTieBreak = 0.5;

class Cutter {
 public:
  Cutter(Simulation& simulation, std::span<const Assertion> assertions)
      : simulation_(simulation), assertions_(assertions) {
    for (const auto& [draft, entry_points] : simulation.targets()) {
      for (const EntryPoint& entry_point : entry_points) {
        demands_.emplace_back(&draft, &entry_point);
        if (entry_point.is_by_name())
          unwanted_[{entry_point.control, address_of(entry_point.object())}] |= entry_point.people;
      }
    }
    std::ranges::stable_sort(demands_, {}, [](const auto& demand) { return demand.second->beneath.size(); });
  }

  std::vector<Change> run(bool defers) && {
    absl::flat_hash_map<std::pair<const AccessControl*, std::string>, PrincipalSet> shut_out;
    for (const auto& [draft, entry_point] : demands_) {
      draft_ = draft;
      control_ = entry_point->control;
      if (!entry_point->is_by_name()) {
        for (const Grant* grant : entry_point->grants) {
          if (members(*grant).meets(entry_point->people)) choose(revocation(*grant, "SELECT", *control_));
        }
        continue;
      }
      PrincipalSet deferred;
      for (const std::string& lower : defers ? entry_point->beneath : std::vector<std::string>())
        deferred |= shut_out[{control_, lower}] & entry_point->people;
      const Object object = entry_point->object();
      shut_out[{control_, object.str()}] |= deferred | close(object, entry_point->people - deferred);
    }
    return std::move(changes_);
  }

 private:
  /// One way to part a person from an object.
  struct Option {
    std::vector<Change> changes;
    double cost = 0;
    /// All whom it parts from the object.
    PrincipalSet parted;
  };

  [[nodiscard]] const AccessDomain& domain() const {
    return simulation_.exposure().access().domain_of(control_->evidence().catalog);
  }

  const PrincipalSet& members(const Grant& grant) {
    const auto [entry, is_new] = members_.try_emplace({control_, grant.principal.kind, grant.principal.name});
    if (is_new) entry->second = control_->principals().members(grant.principal).sure();
    return entry->second;
  }

  [[nodiscard]] bool is_chosen(const Change& change) const {
    return positions_.contains(std::pair(change.estate, change.sql));
  }

  void choose(Change change) {
    const auto [entry, is_new] = positions_.try_emplace({change.estate, change.sql}, changes_.size());
    if (is_new) changes_.push_back(std::move(change));
    changes_[entry->second].closes.try_emplace(draft_->fingerprint, *draft_);
  }

  /// Returns those whom some statement parts from the object.
  PrincipalSet close(const Object& object, const PrincipalSet& people) {
    const std::vector<Right> rights = control_->catalog().rights_to_read(object);
    PrincipalSet parted;
    people.for_each([&](PrincipalId person) {
      if (parted.contains(person)) return;
      std::optional<Option> best = dropping(object, rights);
      for (const Right& right : rights) {
        if (best && best->cost <= 0) break;
        std::optional<Option> option = revoking(right, &right == rights.data() ? "SELECT" : "USAGE", person, people);
        if (option && (!best || option->cost < best->cost)) best = std::move(option);
      }
      if (!best) return;
      for (Change& change : best->changes) choose(std::move(change));
      parted |= best->parted;
    });
    return parted & people;
  }

  /// What it costs that `losers`, of the object's readers, read it no more.
  double cost_of_losing(const Object& object, const PrincipalSet& losers) {
    PrincipalSet rightful = losers & simulation_.readers_of(*control_, object);
    if (const auto unwanted = unwanted_.find(std::pair(control_, address_of(object))); unwanted != unwanted_.end())
      rightful -= unwanted->second;
    const analyzer::QueryLog* log = simulation_.exposure().log();
    analyzer::QueryLog::Queries queries;
    if (log != nullptr && !rightful.empty()) {
      log->add_queries(analyzer::QueryLog::Mention::kNamed, address_of(object), queries, [&](const std::string& user) {
        return rightful.contains(control_->principals().identify({user}).as_listed);
      });
    }
    return static_cast<double>(rightful.size()) +
           (queries.empty() ? 0 : kCostOfUse * static_cast<double>(log->usage_in(queries).users.size()));
  }

  double cost_of_revoking(const Grant& grant) {
    if (const auto known = costs_.find(&grant); known != costs_.end()) return known->second;
    double cost = 0;
    for (const Object& object : objects_under(grant.on, domain())) {
      if (!simulation_.readers_of(*control_, object).meets(members(grant))) continue;
      for (const Right& right : control_->catalog().rights_to_read(object)) {
        if (std::ranges::count(right.grants, &grant) == 0) continue;
        PrincipalSet losers = members(grant) - right.regardless;
        for (const Grant* other : right.grants) {
          if (other != &grant) losers -= members(*other);
        }
        cost += cost_of_losing(object, losers);
      }
    }
    return costs_[&grant] = cost;
  }

  /// The memberships through which the person holds the grant. None if there is any other way, or if to leave a role
  /// would only take the person out of an assertion's sight.
  std::vector<const catalog::RoleMembership*> roles_behind(const Grant& grant, PrincipalId person) {
    const analyzer::access::Principals& principals = control_->principals();
    if (grant.principal.kind != catalog::Principal::Kind::kRole || principals.means_everyone(grant.principal))
      return {};
    std::vector<const catalog::RoleMembership*> rows;
    for (const catalog::RoleMembership& row : control_->evidence().facts.role_members) {
      if (row.member.name != principals.name_of(person) || row.member.kind == catalog::Principal::Kind::kRole) continue;
      const PrincipalId in_role = principals.identify({row.role}).as_listed;
      if (!members(grant).contains(in_role)) continue;
      for (const Assertion& assertion : assertions_) {
        for (const auto* names : {&assertion.principals, &assertion.everyone_but}) {
          const auto holds_role = [&](const std::string& name) {
            return principals.members({.name = name}).sure().contains(in_role);
          };
          if (std::ranges::any_of(*names, holds_role)) return {};
        }
      }
      rows.push_back(&row);
    }
    return rows;
  }

  double cost_of_leaving(const catalog::RoleMembership& row, PrincipalId person) {
    const auto [entry, is_new] = role_objects_.try_emplace({control_, row.role});
    const PrincipalId in_role = control_->principals().identify({row.role}).as_listed;
    for (const Object& object : is_new ? objects_under({}, domain()) : std::vector<Object>()) {
      const PrincipalSet readers = control_->reads(object).sure();
      if (readers.contains(in_role) && !readers.contains(analyzer::access::Principals::kAnyone))
        entry->second.push_back(object);
    }
    PrincipalSet alone;
    alone.insert(person);
    double cost = 0;
    for (const Object& object : entry->second) cost += cost_of_losing(object, alone);
    return cost;
  }

  std::optional<Option> revoking(const Right& right, std::string_view privilege, PrincipalId person,
                                 const PrincipalSet& people) {
    if (right.regardless.contains(person)) return std::nullopt;
    Option option;
    PrincipalSet keepers = right.regardless;
    for (const Grant* grant : right.grants) {
      if (!members(*grant).contains(person)) {
        keepers |= members(*grant);
        continue;
      }
      Change change = revocation(*grant, privilege, *control_);
      const double cost = is_chosen(change) ? 0 : cost_of_revoking(*grant);
      const auto roles = cost > 0 ? roles_behind(*grant, person) : std::vector<const catalog::RoleMembership*>();
      double by_roles = 0;
      for (const catalog::RoleMembership* row : roles)
        by_roles += is_chosen(revocation(*row, *control_)) ? 0 : cost_of_leaving(*row, person);
      // Each of the others would have to leave too.
      by_roles *= static_cast<double>((people & members(*grant)).size());
      if (roles.empty() || cost <= by_roles) {
        option.changes.push_back(std::move(change));
        option.cost += cost;
        continue;
      }
      for (const catalog::RoleMembership* row : roles) option.changes.push_back(revocation(*row, *control_));
      option.cost += by_roles;
      keepers |= members(*grant);
    }
    option.parted = control_->everyone().sure() - keepers;
    option.parted.insert(person);
    return option.changes.empty() ? std::nullopt : std::optional(std::move(option));
  }

  /// Only a table that is a second name for another's files is dropped.
  [[nodiscard]] bool may_drop(const catalog::Table& table) const {
    return draft_->rule == "tables-share-files" && draft_->relation == Relation::kSame &&
           keeps_files_when_dropped(table) && simulation_.exposure().access().naming(table).empty();
  }

  /// Drops it, after the views above it.
  std::optional<Option> dropping(const Object& object, const std::vector<Right>& rights) {
    constexpr std::size_t kMostViews = 20;
    if (control_->info().layer != analyzer::access::ModelInfo::Layer::kCatalog) return std::nullopt;
    if (object.table != nullptr && !may_drop(*object.table)) return std::nullopt;
    std::vector<Object> objects;
    if (object.table != nullptr) objects.push_back(object);
    absl::flat_hash_set<const resolver::Summary*> seen;
    if (object.view != nullptr) {
      resolver::in_post_order(
          *object.view, [this](const resolver::Summary& view) { return domain().above(view); },
          [&seen](const resolver::Summary& view) { return seen.size() <= kMostViews && seen.insert(&view).second; },
          [&objects](const resolver::Summary& view) { objects.push_back(Object::of(view)); });
    }
    // Only to drop the cause itself closes its finding for good.
    const bool is_cause = object.table != nullptr || (object.view == draft_->view && draft_->path != nullptr);
    Option option{.cost = is_cause ? -kTieBreak : kTieBreak, .parted = control_->everyone().sure()};
    for (const Object& each : objects) {
      // To drop it would only take its data out of the review's sight.
      if (each.function != nullptr || is_sensitive(each, simulation_.exposure()) ||
          (each.view != nullptr && (each.view->view->temporary || each.view->view->materialized)))
        return std::nullopt;
      const PrincipalSet keepers =
          control_->principals().members(each.owner).sure() | (rights.empty() ? PrincipalSet() : rights[0].regardless);
      Change& change = option.changes.emplace_back(removal(each, *control_));
      if (!is_chosen(change))
        option.cost += cost_of_losing(each, control_->everyone().sure() - keepers) + (&each == &objects.back() ? 0 : 1);
    }
    // Where the policies are no SQL grants, it is better to change those than to drop a view that they open.
    const bool is_offered = seen.size() <= kMostViews && (!rights.empty() || option.cost < 0);
    return is_offered ? std::optional(std::move(option)) : std::nullopt;
  }

  Simulation& simulation_;
  std::span<const Assertion> assertions_;
  std::vector<std::pair<const Draft*, const EntryPoint*>> demands_;
  absl::flat_hash_map<std::pair<AccessControl*, const void*>, PrincipalSet> unwanted_;
  absl::node_hash_map<std::tuple<const AccessControl*, catalog::Principal::Kind, std::string_view>, PrincipalSet>
      members_;
  absl::flat_hash_map<const Grant*, double> costs_;
  absl::node_hash_map<std::pair<const AccessControl*, std::string>, std::vector<Object>> role_objects_;
  std::vector<Change> changes_;
  absl::flat_hash_map<std::pair<std::string, std::string>, std::size_t> positions_;
  /// Of the demand in hand.
  const Draft* draft_ = nullptr;
  AccessControl* control_ = nullptr;
};

Change alteration(std::span<const Draft* const> drafts, const resolver::ViewGraph& graph) {
  const Draft& first = *drafts.front();
  const catalog::View& view = *first.view->view;
  std::vector<resolver::PathAndTable> paths;
  for (const Draft* draft : drafts) {
    if (draft->fix.empty() || std::ranges::count(paths, draft->path, &resolver::PathAndTable::path_input) > 0) continue;
    paths.push_back({draft->path,
                     &*std::ranges::find(*draft->path->path->tables, draft->fix_reads, &catalog::TableOverlap::table)});
  }
  const std::optional<std::string> together = resolver::read_tables_instead(graph, *first.view, paths);
  Change change{Change::Kind::kAlterView,
                first.estate,
                view.syntax.dialect,
                together.value_or(first.fix),
                {catalog::Securable::Kind::kTable, view.name}};
  for (const Draft* draft : drafts) {
    if (std::ranges::count(paths, draft->path, &resolver::PathAndTable::path_input) > 0)
      change.closes.emplace(draft->fingerprint, *draft);
  }
  return change;
}

}  // namespace

std::vector<Change> alterations(Simulation& simulation) {
  std::map<std::pair<std::string_view, std::string_view>, std::vector<const Draft*>> by_view;
  for (const Simulation::Target& target : simulation.targets()) {
    const Draft& draft = target.draft;
    if (draft.path != nullptr && !draft.view->view->temporary) by_view[{draft.estate, draft.object}].push_back(&draft);
  }
  std::vector<Change> changes;
  for (auto& [name, drafts] : by_view) {
    std::ranges::stable_partition(drafts, [](const Draft* draft) { return !draft->fix.empty(); });
    if (drafts[0]->fix.empty()) continue;
    changes.push_back(alteration(drafts, *simulation.exposure().access().domain_of(*drafts[0]->path_estate).graph));
  }
  return changes;
}

std::vector<Change> cut(Simulation& simulation, std::span<const Assertion> assertions, bool defers) {
  return Cutter(simulation, assertions).run(defers);
}

}  // namespace viewshed::review
