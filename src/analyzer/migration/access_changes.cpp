#include "analyzer/migration/access_changes.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <ranges>
#include <tuple>

#include "analyzer/access/gate.h"
#include "analyzer/migration/moved_view.h"

namespace viewshed::analyzer::migration {
namespace {

using access::Audience;
using access::Crowd;
using access::PersonId;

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
  AccessComparison(const Schedule& schedule, const NewTerms& terms, Model model)
      : survey_(schedule.survey),
        estate_(schedule.estate),
        terms_(terms),
        gate_(access::Gate::make(model, {estate_, estate_.facts(), estate_.facts().grants}, {.assume_usage = true})),
        people_(gate_->people()) {
    for (const catalog::Grant& grant : estate_.facts().grants) index(grant);
  }

  [[nodiscard]] bool lacks_memberships() const { return people_.lacks_memberships(); }

  std::vector<Plan::AccessChange> changes() && {
    // From the top down, so that a view's readers are all known before they are handed to what it reads.
    for (const ResolvedView* view : survey_.views_in_order() | std::views::reverse) {
      if (&estate_of(*view) == &estate_ && is_stored(*view)) hand_down(*view);
    }
    for (const catalog::Table* table : estate_.tables()) compare(*table);
    std::ranges::stable_sort(changes_, {}, [](const Plan::AccessChange& change) {
      return std::tuple_cat(std::tuple(!change.gains), std::tie(change.table, change.principal));
    });
    return std::move(changes_);
  }

 private:
  void index(const catalog::Grant& grant) {
    using On = catalog::Securable::Kind;
    const bool owns = grant.privilege == "OWN";
    if (grant.denied || grant.on.kind > On::kTable || (!owns && !terms_.keeps(grant))) return;
    const bool is_on_table = grant.on.kind == On::kTable;
    const bool is_all = grant.privilege == "ALL";
    // Unity Catalog keeps only the USAGE in ALL PRIVILEGES on the catalog.
    const bool is_cut_down = is_all && grant.on.kind == On::kCatalog && terms_.grants_views;
    if (grant.privilege == "SELECT" || (is_all && !is_cut_down) || (owns && is_on_table)) {
      people_.add_members(grant.principal, selecting_[grant.on.object]);
    }
    if (!is_on_table && (grant.privilege == "USAGE" || is_all || (owns && grant.on.kind == On::kDatabase))) {
      people_.add_members(grant.principal, using_[grant.on.object]);
    }
  }

  Audience reads_after(const access::Object& object) {
    const ObjectName database{object.name.database, ""};
    Audience audience = selecting_[object.name] | selecting_[database] | selecting_[{}] | people_.members(object.owner);
    if (!terms_.needs_usage) return audience;
    return audience & (using_[database] | using_[{}] |
                       people_.members(access::Object::database(database.database, estate_.facts()).owner));
  }

  Holding& judge(const void* key, const access::Object& object) {
    Holding& holding = holdings_[key];
    // A function's own grants are left aside: it only passes on the readers of the views that call it.
    if (object.function != nullptr) return holding;
    holding.before.own = gate_->reads(object);
    if (!survey_.moves(object.name)) {
      holding.after.own = holding.before.own;
    } else if (object.view == nullptr || terms_.grants_views) {
      holding.after.own = reads_after(object);
    }
    holding.before.all |= holding.before.own;
    holding.after.all |= holding.after.own;
    return holding;
  }

  void hand_down(const ResolvedView& view) {
    if (!view.summary.complete) return;
    const Holding& holding = judge(&view.summary, access::Object::of(view.summary));
    for (const InputAndTable& each : inputs_and_tables(view, survey_)) {
      const void* read = each.input.view != nullptr ? static_cast<const void*>(each.input.view) : each.table();
      if (read == nullptr) continue;
      Holding& beneath = holdings_[read];
      beneath.before.all |= holding.before.all;
      beneath.after.all |= holding.after.all;
      beneath.readers.push_back(&view.summary);
    }
  }

  /// The nearest view above that the person selects from. Answers are kept, so that a long chain is walked once.
  std::string view_used_by(PersonId person, const Holding& start, Readership Holding::* when) {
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

  [[nodiscard]] Crowd worth_naming(Crowd crowd) const {
    crowd &= people_.listed();
    if (crowd.size() <= kPeopleApart) return crowd;
    Crowd covered;
    crowd.for_each([&](PersonId person) {
      if (covered.contains(person)) return;
      Crowd itself;
      itself.insert(person);
      const Audience members =
          person == access::People::kAnyone ? people_.everyone() : people_.group(people_.name_of(person));
      covered |= members.sure() - itself;
    });
    return crowd - covered;
  }

  void compare(const catalog::Table& table) {
    const access::Object object = access::Object::of(table);
    const Holding& holding = judge(&table, object);
    const auto& [before, after, readers] = holding;
    const auto add = [&](PersonId person, bool gains, std::string via, std::string reason) {
      changes_.push_back(
          {people_.name_of(person), table.name.str(), estate_.facts().name, gains, std::move(via), std::move(reason)});
    };
    const Crowd gain_name = after.own.sure() - before.own.sure();
    const Crowd lose_name = before.own.sure() - after.own.possible();
    const Crowd denied = gain_name.empty() ? Crowd() : gate_->denied(object);
    worth_naming(gain_name).for_each([&](PersonId person) {
      add(person, true, "",
          denied.contains(person)                  ? "the DENY is gone, and a grant remains"
          : before.own.possible().contains(person) ? "the sources left it in doubt before"
                                                   : "a grant that did not suffice before does now");
    });
    worth_naming(after.all.sure() - before.all.sure() - gain_name).for_each([&](PersonId person) {
      add(person, true, view_used_by(person, holding, &Holding::after),
          before.all.possible().contains(person)
              ? "nothing is checked beneath a view any more; it was in doubt before"
              : "nothing is checked beneath a view any more: no owner, DENY or path");
    });
    worth_naming(lose_name).for_each(
        [&](PersonId person) { add(person, false, "", "what gave it is not carried over"); });
    worth_naming(before.all.sure() - after.all.possible() - lose_name).for_each([&](PersonId person) {
      add(person, false, view_used_by(person, holding, &Holding::before),
          terms_.grants_views ? "what gave the view is not carried over" : "a view cannot be granted");
    });
  }

  const Survey& survey_;
  const catalog::Estate& estate_;
  const NewTerms& terms_;
  std::unique_ptr<access::Gate> gate_;
  const access::People& people_;
  /// After the move. An empty name is a database, and an empty database the catalog.
  absl::node_hash_map<ObjectName, Audience> selecting_;
  absl::node_hash_map<ObjectName, Audience> using_;
  /// By table or summary.
  absl::node_hash_map<const void*, Holding> holdings_;
  absl::flat_hash_map<std::pair<const Holding*, PersonId>, const resolver::Summary*> used_before_;
  absl::flat_hash_map<std::pair<const Holding*, PersonId>, const resolver::Summary*> used_after_;
  std::vector<Plan::AccessChange> changes_;
};

}  // namespace

void add_access_changes(const Schedule& schedule, const NewTerms& terms, Plan& plan) {
  const std::vector<Model> models = access::evident_models(schedule.estate.facts());
  const auto model = std::ranges::find_if(models, [](Model each) { return each != Model::kLakeFormation; });
  const auto note = [&](std::string_view rest) {
    const std::string& name = schedule.estate.facts().name;
    plan.coverage.notes.push_back(
        absl::StrCat("who gains and who loses access", name.empty() ? "" : " in ", name, rest));
  };
  if (model == models.end()) {
    if (!schedule.estate.tables().empty()) note(": no source holds the metastore's grants");
    return;
  }
  AccessComparison comparison(schedule, terms, *model);
  if (comparison.lacks_memberships()) {
    note(" by being in several groups, such as one granted and one denied: no source says who is in which");
  }
  std::ranges::move(std::move(comparison).changes(), std::back_inserter(plan.access_changes));
}

}  // namespace viewshed::analyzer::migration
