#include "review/fix/simulation.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <limits>

#include "sources/load.h"

namespace viewshed::review {
namespace {

using analyzer::access::AccessControl;
using analyzer::access::Object;

std::unique_ptr<const catalog::Warehouse> warehouse_after(const catalog::Warehouse& before,
                                                          std::span<const Change> changes) {
  if (changes.empty()) return nullptr;
  std::map<std::string, std::vector<sources::Script>> scripts;
  for (const Change& change : changes)
    scripts[change.estate].push_back({.text = Place::whole("fix.sql", change.sql), .dialect = change.dialect});
  return sources::apply(before, scripts);
}

std::vector<std::unique_ptr<resolver::ViewGraph>> graphs_of(const catalog::Warehouse* warehouse, unsigned threads) {
  std::vector<std::unique_ptr<resolver::ViewGraph>> graphs;
  if (warehouse == nullptr) return graphs;
  for (const auto& estate : warehouse->estates())
    graphs.push_back(std::make_unique<resolver::ViewGraph>(*estate, threads));
  return graphs;
}

/// Of tables on the same files, the one that is most likely meant to stay. Its readers are rightful.
const catalog::Table* original_among(const analyzer::Draft& draft, analyzer::Exposure& exposure) {
  const auto likeness = [&](const analyzer::Draft::Exposed& each) {
    const catalog::Table& table = *each.table;
    const std::string directory = absl::StrCat(absl::StripSuffix(table.location.uri, "/"), "/");
    return std::tuple(analyzer::access::refuses_some(table, exposure.access().domain_of(*each.estate).informed),
                      table.cloned_directories.empty(), is_sensitive(Object::of(table), exposure), !table.external,
                      absl::EndsWithIgnoreCase(directory, "/" + table.name.name + "/"),
                      absl::StrContainsIgnoreCase(directory, table.name.database), table.name.str() == draft.target);
  };
  return std::ranges::max(draft.data, {}, likeness).table;
}

}  // namespace

Simulation::Simulation(const Task& task, std::span<const Change> changes)
    : changed_(warehouse_after(task.warehouse, changes)),
      graphs_(graphs_of(changed_.get(), task.threads)),
      auditor_(changed_ ? *changed_ : task.warehouse, changed_ ? graphs_ : task.graphs, task.brief) {
  absl::flat_hash_map<std::string, analyzer::Draft> drafts;
  audit_ =
      auditor_.run(task.threads, [&drafts](const analyzer::Draft& draft) { drafts.emplace(draft.fingerprint, draft); });
  apply_policy(task.policy, task.rules, audit_);
  for (const Finding& finding : audit_.findings) {
    Target& target = targets_.emplace_back(std::move(drafts.at(finding.fingerprint)));
    if (finding.rule == "tables-share-files") {
      const catalog::Table* original = original_among(target.draft, exposure());
      std::erase_if(target.draft.entry_points,
                    [original](const auto& entry_point) { return entry_point.table == original; });
    }
    exposure().visit_entry_points(target.draft, std::numeric_limits<std::size_t>::max(), [&](const auto& each) {
      target.entry_points.push_back(each);
      return true;
    });
  }
}

const analyzer::access::PrincipalSet& Simulation::readers_of(AccessControl& control, const Object& object) {
  const auto [entry, is_new] = readers_.try_emplace({&control, address_of(object)});
  if (is_new) entry->second = control.reads(object).possible() & control.principals().listed();
  return entry->second;
}

AccessControl* Simulation::control_like(const AccessControl& other) {
  for (const analyzer::access::AccessDomain& domain : exposure().access().domains()) {
    for (AccessControl* control : domain.all) {
      if (&control->info() == &other.info() && domain.estate->facts().name == other.evidence().facts.name)
        return control;
    }
  }
  return nullptr;
}

absl::flat_hash_set<std::string> Simulation::faults() const {
  absl::flat_hash_set<std::string> faults;
  for (const auto& [draft, entry_points] : targets_) {
    const std::string name = lasting_name_of(draft);
    faults.insert(name);
    for (const std::string& person : draft.exposed_to) faults.insert(absl::StrCat(name, "\n", person));
    // To shut one of a person's ways helps only an assertion, whose other ways may be closed outside SQL.
    if (draft.rule != "assertion-broken" && draft.exposed_to.size() >= draft.exposed_to_count) continue;
    for (const analyzer::access::EntryPoint& entry_point : entry_points) {
      const std::string place =
          absl::StrCat(name, "\n", entry_point.is_by_name() ? entry_point.object().str() : entry_point.cause, "\n");
      entry_point.people.for_each(
          [&](auto person) { faults.insert(place + entry_point.control->principals().name_of(person)); });
    }
  }
  for (const std::string& view : audit_.coverage.broken) faults.insert("broken " + view);
  return faults;
}

bool is_sensitive(const Object& object, analyzer::Exposure& exposure) {
  if (object.table == nullptr) return exposure.labels().is_on(*object.view);
  const auto is_about_it = [&object](const analyzer::Judgement& judgement) {
    return std::ranges::any_of(judgement.breaches,
                               [&object](const auto& breach) { return breach.data.table == object.table; });
  };
  const std::string all(analyzer::access::kOtherColumns);
  return !exposure.labels().of(*object.table, {&all, 1}).empty() ||
         std::ranges::any_of(exposure.judgements(), is_about_it);
}

std::string lasting_name_of(const Finding& finding) {
  return finding.tables_count > 0 ? absl::StrCat(finding.rule, " ", finding.cause) : finding.fingerprint;
}

std::vector<Object> objects_under(const catalog::Securable& on, const analyzer::access::AccessDomain& domain) {
  using enum catalog::Securable::Kind;
  std::vector<Object> objects;
  const auto add = [&](const auto& sorted, const auto& object_of) {
    const auto name = [](const auto* each) -> const ObjectName& { return each->name; };
    const bool is_one_range = on.kind == kTable || on.kind == kDatabase;
    for (auto each = is_one_range ? std::ranges::lower_bound(sorted, on.object, {}, name) : sorted.begin();
         each != sorted.end(); ++each) {
      const ObjectName& own = name(*each);
      if (is_one_range && (own.database != on.object.database || (on.kind == kTable && own != on.object))) break;
      if (is_one_range || on.kind == kShare || own.catalog() == on.object.database)
        objects.push_back(object_of(**each));
    }
  };
  if (on.kind != kTable && on.kind != kDatabase && on.kind != kCatalog && on.kind != kNamedCatalog && on.kind != kShare)
    return objects;
  add(domain.estate->tables(), [](const catalog::Table& table) { return Object::of(table); });
  add(domain.estate->views(), [&domain](const catalog::View& view) { return Object::of(domain.graph->summary(view)); });
  return objects;
}

}  // namespace viewshed::review
