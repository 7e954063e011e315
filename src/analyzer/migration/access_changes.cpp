#include "analyzer/migration/access_changes.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <limits>
#include <ranges>
#include <tuple>

#include "analyzer/access/access_control.h"
#include "analyzer/migration/moved_view.h"
#include "base/wording.h"
#include "resolver/graph_walk.h"

namespace viewshed::analyzer::migration {
namespace {

using access::Audience;
using access::PrincipalId;
using access::PrincipalSet;

/// With more people than this in one change to one table, a group stands for its members.
constexpr std::size_t kPeopleApart = 20;
/// Stands for those whose changes to a table are listed at the views above it.
constexpr std::string_view kManyPrincipals = "(many)";

/// Names a large set of people by their groups and roles.
class Grouping {
 public:
  explicit Grouping(const access::Principals& principals) : principals_(principals) {
    for (const auto& [stand_in, members, listed] : principals.memberships()) {
      if (!listed.empty()) largest_first_.emplace_back(stand_in, &members.sure());
    }
    std::ranges::stable_sort(largest_first_, std::greater(), [](const auto& each) { return each.second->size(); });
    largest_first_.emplace(largest_first_.begin(), access::Principals::kAnyone, &principals.everyone().sure());
  }

  /// A group stands for its members only if all of them are in `set`. It stops once it has more than `most`.
  [[nodiscard]] PrincipalSet worth_naming(const PrincipalSet& set,
                                          std::size_t most = std::numeric_limits<std::size_t>::max()) const {
    PrincipalSet rest = set & principals_.listed();
    if (rest.size() <= kPeopleApart) return rest;
    const PrincipalSet outside = principals_.listed() - set;
    PrincipalSet groups;
    std::size_t count = 0;
    for (const auto& [stand_in, members] : largest_first_) {
      if (!set.contains(stand_in) || !members->meets(rest) || members->meets(outside)) continue;
      groups.insert(stand_in);
      rest -= *members;
      if (++count > most) break;
    }
    return groups | rest;
  }

 private:
  const access::Principals& principals_;
  std::vector<std::pair<PrincipalId, const PrincipalSet*>> largest_first_;
};

/// Of a table or view: who selects from it, and who gets its data in any way.
struct Readership {
  Audience own;
  Audience all;
};

struct Holding {
  Readership before;
  Readership after;
  /// The views that read it.
  std::vector<const resolver::Summary*> readers;
};

class AccessComparison {
 public:
  AccessComparison(const Schedule& schedule, const NewTerms& terms, const access::ModelInfo& model)
      : inventory_(schedule.inventory),
        estate_(schedule.estate),
        terms_(terms),
        today_(model, {estate_, estate_.facts()}, {.assume_usage = true}),
        afterwards_(today_, {estate_, terms.facts}, terms.assemble),
        principals_(today_.principals()),
        grouping_(principals_) {}

  [[nodiscard]] bool lacks_memberships() const { return principals_.lacks_memberships(); }

  std::vector<Plan::AccessChange> changes() && {
    // From the top down, so that a view's readers are all known before they are handed to what it reads.
    for (const ResolvedView* view : inventory_.views_in_order() | std::views::reverse) {
      if (&estate_of(*view) == &estate_ && is_stored(*view)) hand_down(*view);
    }
    for (const catalog::Table* table : estate_.tables()) compare(*table);
    for (const bool gains : {true, false}) add_rows_of_views(gains);
    std::ranges::stable_sort(changes_, {}, [](const Plan::AccessChange& change) {
      return std::tuple_cat(std::tuple(!change.gains), std::tie(change.table, change.principal));
    });
    return std::move(changes_);
  }

 private:
  Holding& judge(const void* key, const access::Object& object) {
    Holding& holding = holdings_[key];
    // A function's own grants are left aside: it only passes on the readers of the views that call it.
    if (object.function != nullptr) return holding;
    holding.before.own = today_.reads(object);
    if (!inventory_.moves(object.name)) {
      holding.after.own = holding.before.own;
    } else if (object.view == nullptr || terms_.grants_views) {
      holding.after.own = afterwards_.reads(object);
    }
    holding.before.all |= holding.before.own;
    holding.after.all |= holding.after.own;
    return holding;
  }

  void hand_down(const ResolvedView& view) {
    if (!view.summary.complete) return;
    const Holding& holding = judge(&view.summary, access::Object::of(view.summary));
    for (const InputAndTable& each : inputs_and_tables(view, inventory_)) {
      const void* read = each.input.view != nullptr ? static_cast<const void*>(each.input.view) : each.table();
      if (read == nullptr) continue;
      Holding& beneath = holdings_[read];
      beneath.before.all |= holding.before.all;
      beneath.after.all |= holding.after.all;
      beneath.readers.push_back(&view.summary);
    }
  }

  /// The nearest view above that the person selects from. Answers are kept, so that a long chain is walked once.
  std::string view_used_by(PrincipalId person, const Holding& start, Readership Holding::* when) {
    auto& known = when == &Holding::before ? used_before_ : used_after_;
    std::vector<const Holding*> passed;
    const resolver::Summary* used = nullptr;
    for (const Holding* holding = &start;;) {
      const auto next = std::ranges::find_if(holding->readers, [&](const resolver::Summary* reader) {
        return (holdings_.at(reader).*when).all.sure().contains(person);
      });
      if (next == holding->readers.end()) break;
      holding = &holdings_.at(*next);
      const auto found = known.find({holding, person});
      if (found != known.end() || (holding->*when).own.sure().contains(person)) {
        used = found != known.end() ? found->second : *next;
        break;
      }
      passed.push_back(holding);
    }
    for (const Holding* holding : passed) known[{holding, person}] = used;
    return used == nullptr ? "" : name_of(*used).str();
  }

  [[nodiscard]] std::string reason_for_views(bool gains, bool was_in_doubt) const {
    if (gains) {
      return was_in_doubt ? "a view now runs as its owner; this access was uncertain before the move"
                          : "a view now runs as its owner, so the reader needs no grant on the tables that it reads";
    }
    return terms_.grants_views ? "the grant on the view is not migrated, or the view's owner may not read its tables"
                               : "the target cannot grant permissions on a view";
  }

  /// Adds a row for each who gains or loses the table through a view. Where many do, that would be a row for each group
  /// and each table beneath its views, so the views get the rows instead.
  void add_through_views(const catalog::Table& table, const Holding& holding, const PrincipalSet& people, bool gains) {
    const PrincipalSet named = grouping_.worth_naming(people, kPeopleApart);
    if (named.size() > kPeopleApart) {
      changes_.push_back({std::string(kManyPrincipals), table.name.str(), estate_.facts().name, gains, "",
                          absl::StrCat(count_of((people & principals_.listed()).size(), "principal"),
                                       ", through the views above it; the rows with no table say who")});
      resolver::Views& views = gains ? above_gains_ : above_losses_;
      views.insert(views.end(), holding.readers.begin(), holding.readers.end());
      return;
    }
    named.for_each([&](PrincipalId person) {
      changes_.push_back({principals_.name_of(person), table.name.str(), estate_.facts().name, gains,
                          view_used_by(person, holding, gains ? &Holding::after : &Holding::before),
                          reason_for_views(gains, holding.before.all.possible().contains(person))});
    });
  }

  void add_rows_of_views(bool gains) {
    const resolver::NearestFirst walk(gains ? above_gains_ : above_losses_,
                                      [this](const resolver::Summary& view) { return holdings_.at(&view).readers; });
    for (const resolver::NearestFirst::Step& step : walk.steps()) {
      const Audience& before = holdings_.at(step.view).before.own;
      const Audience& after = holdings_.at(step.view).after.own;
      const PrincipalSet people = gains ? after.sure() - before.sure() : before.sure() - after.possible();
      grouping_.worth_naming(people).for_each([&](PrincipalId person) {
        changes_.push_back({principals_.name_of(person), "", estate_.facts().name, gains, name_of(*step.view).str(),
                            reason_for_views(gains, before.possible().contains(person))});
      });
    }
  }

  void compare(const catalog::Table& table) {
    const access::Object object = access::Object::of(table);
    const Holding& holding = judge(&table, object);
    const auto& [before, after, readers] = holding;
    const auto add = [&](PrincipalId person, bool gains, std::string reason) {
      changes_.push_back(
          {principals_.name_of(person), table.name.str(), estate_.facts().name, gains, "", std::move(reason)});
    };
    const PrincipalSet gain_name = after.own.sure() - before.own.sure();
    const PrincipalSet lose_name = before.own.sure() - after.own.possible();
    const PrincipalSet denied = gain_name.empty() ? PrincipalSet() : today_.catalog().denied(object);
    grouping_.worth_naming(gain_name).for_each([&](PrincipalId person) {
      add(person, true,
          denied.contains(person) ? "the DENY is gone, and a grant remains"
          : before.own.possible().contains(person)
              ? "this access was uncertain before the move"
              : "an existing grant was not enough before the move, and is enough after it");
    });
    add_through_views(table, holding, after.all.sure() - before.all.sure() - gain_name, true);
    grouping_.worth_naming(lose_name).for_each(
        [&](PrincipalId person) { add(person, false, "the grant or right that gave this access is not migrated"); });
    add_through_views(table, holding, before.all.sure() - after.all.possible() - lose_name, false);
  }

  const Inventory& inventory_;
  const catalog::Estate& estate_;
  const NewTerms& terms_;
  access::AccessControl today_;
  access::AccessControl afterwards_;
  const access::Principals& principals_;
  Grouping grouping_;
  /// The views that name a table which many gain, or lose.
  resolver::Views above_gains_;
  resolver::Views above_losses_;
  /// By table or summary.
  absl::node_hash_map<const void*, Holding> holdings_;
  absl::flat_hash_map<std::pair<const Holding*, PrincipalId>, const resolver::Summary*> used_before_;
  absl::flat_hash_map<std::pair<const Holding*, PrincipalId>, const resolver::Summary*> used_after_;
  std::vector<Plan::AccessChange> changes_;
};

}  // namespace

void add_access_changes(const Schedule& schedule, const NewTerms& terms, Plan& plan) {
  const auto models = access::models_for(schedule.estate.facts());
  const auto model = std::ranges::find_if(models, &access::ModelInfo::guards_metastore);
  const auto note = [&](std::string_view rest) {
    const std::string& name = schedule.estate.facts().name;
    plan.coverage.notes.push_back(
        absl::StrCat("who gains and who loses access", name.empty() ? "" : " in ", name, rest));
  };
  if (model == models.end()) {
    if (!schedule.estate.tables().empty())
      note(
          ": the metastore's grants were not given, so access before and after the move is not compared. Add an export "
          "of the grants (docs/exports.md)");
    return;
  }
  AccessComparison comparison(schedule, terms, **model);
  if (comparison.lacks_memberships()) {
    note(
        " by being in several groups, such as one with a GRANT and one with a DENY: no memberships were given, so each "
        "group is compared on its own. Add an export of group members (docs/exports.md#access)");
  }
  std::ranges::move(std::move(comparison).changes(), std::back_inserter(plan.access_changes));
}

}  // namespace viewshed::analyzer::migration
