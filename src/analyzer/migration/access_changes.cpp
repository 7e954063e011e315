#include "analyzer/migration/access_changes.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <ranges>
#include <tuple>

#include "analyzer/access/access_control.h"
#include "analyzer/migration/moved_view.h"

namespace viewshed::analyzer::migration {
namespace {

using access::Audience;
using access::PrincipalId;
using access::PrincipalSet;

/// With more people than this in one change to one table, a group stands for its members.
constexpr std::size_t kPeopleApart = 20;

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
        principals_(today_.principals()) {}

  [[nodiscard]] bool lacks_memberships() const { return principals_.lacks_memberships(); }

  std::vector<Plan::AccessChange> changes() && {
    // From the top down, so that a view's readers are all known before they are handed to what it reads.
    for (const ResolvedView* view : inventory_.views_in_order() | std::views::reverse) {
      if (&estate_of(*view) == &estate_ && is_stored(*view)) hand_down(*view);
    }
    for (const catalog::Table* table : estate_.tables()) compare(*table);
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

  [[nodiscard]] PrincipalSet worth_naming(PrincipalSet set) const {
    set &= principals_.listed();
    if (set.size() <= kPeopleApart) return set;
    PrincipalSet covered;
    set.for_each([&](PrincipalId person) {
      if (covered.contains(person)) return;
      PrincipalSet itself;
      itself.insert(person);
      const Audience members = person == access::Principals::kAnyone ? principals_.everyone()
                                                                     : principals_.group(principals_.name_of(person));
      covered |= members.sure() - itself;
    });
    return set - covered;
  }

  void compare(const catalog::Table& table) {
    const access::Object object = access::Object::of(table);
    const Holding& holding = judge(&table, object);
    const auto& [before, after, readers] = holding;
    const auto add = [&](PrincipalId person, bool gains, std::string via, std::string reason) {
      changes_.push_back({principals_.name_of(person), table.name.str(), estate_.facts().name, gains, std::move(via),
                          std::move(reason)});
    };
    const PrincipalSet gain_name = after.own.sure() - before.own.sure();
    const PrincipalSet lose_name = before.own.sure() - after.own.possible();
    const PrincipalSet denied = gain_name.empty() ? PrincipalSet() : today_.catalog().denied(object);
    worth_naming(gain_name).for_each([&](PrincipalId person) {
      add(person, true, "",
          denied.contains(person) ? "the DENY is gone, and a grant remains"
          : before.own.possible().contains(person)
              ? "this access was uncertain before the move"
              : "an existing grant was not enough before the move, and is enough after it");
    });
    worth_naming(after.all.sure() - before.all.sure() - gain_name).for_each([&](PrincipalId person) {
      add(person, true, view_used_by(person, holding, &Holding::after),
          before.all.possible().contains(person)
              ? "a view now runs as its owner; this access was uncertain before the move"
              : "a view now runs as its owner, so the reader needs no grant on the tables that it reads");
    });
    worth_naming(lose_name).for_each([&](PrincipalId person) {
      add(person, false, "", "the grant or right that gave this access is not migrated");
    });
    worth_naming(before.all.sure() - after.all.possible() - lose_name).for_each([&](PrincipalId person) {
      add(person, false, view_used_by(person, holding, &Holding::before),
          terms_.grants_views ? "the grant on the view is not migrated, or the view's owner may not read its tables"
                              : "the target cannot grant permissions on a view");
    });
  }

  const Inventory& inventory_;
  const catalog::Estate& estate_;
  const NewTerms& terms_;
  access::AccessControl today_;
  access::AccessControl afterwards_;
  const access::Principals& principals_;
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
