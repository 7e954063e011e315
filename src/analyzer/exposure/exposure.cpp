#include "analyzer/exposure/exposure.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "base/wording.h"
#include "resolver/lineage.h"

namespace viewshed::analyzer {
namespace {

using access::Crowd;
using access::Gate;
using access::Object;
using access::Opening;

/// The columns of `table` whose values the view returns.
std::vector<std::string> columns_returned(const resolver::Summary& view, const std::string& table) {
  std::set<std::string> names;
  for (const resolver::Lineage::Column& column : resolver::trace(view).columns) {
    for (const std::string& source : column.sources) {
      if (source.starts_with(table + ".")) names.insert(source.substr(table.size() + 1));
    }
  }
  return {names.begin(), names.end()};
}

std::optional<std::vector<std::string>> columns_used_of(const resolver::Summary& view, const catalog::Table& table) {
  return access::columns_used(view, *std::ranges::find(view.inputs, &table, &resolver::Input::table));
}

std::string what_is_read(const std::vector<std::string>& columns) {
  if (columns.empty()) return "what its rows select";
  return std::ranges::count(columns, access::kOtherColumns) > 0 ? "its columns" : list_of(columns, columns.size(), 4);
}

/// The reader of `entry` who shows the exposure best: everyone, or one who is denied, and the owner only if no other.
std::string example_of(const Gate& gate, const Object& entry, const Crowd& readers, const Crowd& denied) {
  const access::People& people = gate.people();
  if (readers.contains(access::People::kAnyone)) return people.name_of(access::People::kAnyone);
  for (const Crowd& chosen : {readers & denied, readers - people.members(entry.owner).sure()}) {
    if (!chosen.empty()) return people.name_of(chosen.first());
  }
  return people.name_of(readers.first());
}

void narrow_to(std::optional<catalog::Location>& directory, const catalog::Location& other) {
  if (!directory) directory = other;
  if (directory->store != other.store) directory->segments.clear();
  directory->segments.erase(std::ranges::mismatch(directory->segments, other.segments).in1, directory->segments.end());
}

}  // namespace

Exposure::Exposure(const catalog::Warehouse& warehouse, std::span<const std::unique_ptr<resolver::ViewGraph>> graphs,
                   std::vector<Model> models)
    : gates_(warehouse, graphs, {.models = std::move(models), .assume_usage = true}) {}

void Exposure::tell_routes(Draft& draft, Gate& gate, const access::Gates::Site& site, Crowd remaining) {
  constexpr std::size_t kRoutesTold = 3;
  constexpr std::size_t kViewsSearched = 1000;
  const Crowd denied = draft.exposed.catalog == site.estate ? gate.denied(Object::of(*draft.exposed.table)) : Crowd();
  // Each with the index of the view beneath it.
  std::vector<std::pair<const resolver::Summary*, std::size_t>> found = {{draft.view, 0}};
  absl::flat_hash_set<const resolver::Summary*> seen = {draft.view};
  for (std::size_t i = 0, told = 0;
       i < std::min(found.size(), kViewsSearched) && told < kRoutesTold && !remaining.empty(); ++i) {
    const resolver::Summary& view = *found[i].first;
    const Crowd readers = gate.reads(Object::of(view)).possible() & remaining;
    remaining -= readers;
    for (const resolver::Summary* upper : site.graph->readers(view)) {
      const bool leads_to_someone = !(gates_.through(gate, site, *upper).possible() & remaining).empty();
      if (leads_to_someone && seen.insert(upper).second) found.emplace_back(upper, i);
    }
    if (readers.empty()) continue;

    if (!draft.chain_is_whole) {
      draft.chain = {example_of(gate, Object::of(view), readers, denied)};
      for (std::size_t k = i; k != 0; k = found[k].second) draft.chain.push_back(Object::of(*found[k].first).str());
      draft.chain.insert(draft.chain.end(), {draft.object, "files of " + draft.target});
      draft.chain_is_whole = true;
    }
    const std::string read = what_is_read(i == 0 ? draft.columns : columns_returned(view, draft.target));
    for (const Crowd& part : {readers - denied, readers & denied}) {
      if (part.empty()) continue;
      const std::string refusal =
          denied.contains(part.first()) ? absl::StrCat(", despite a deny on ", draft.target, ",") : "";
      draft.notes.push_back(absl::StrCat(phrase_for(gate.people(), part), refusal, " can read ", read, " through ",
                                         Object::of(view).str()));
    }
    ++told;
  }
}

Crowd Exposure::entitled_to(Gate& gate, const catalog::Table& table, const catalog::Catalog& home,
                            std::span<const std::string> columns) {
  if (&gate.evidence().catalog == &home) return entitled_readers(gate, table, columns);
  // Names do not bind across estates, so only a table that is open to all is known to be open to these.
  const std::vector<Gate*> guards = gates_.site_of(home).informed();
  const auto is_open = [&table](Gate* guard) { return entitled_readers(*guard, table) == guard->everyone().sure(); };
  return !guards.empty() && std::ranges::all_of(guards, is_open) ? gate.everyone().sure() : Crowd();
}

void Exposure::add_to_path_finding(Draft& draft) {
  const access::Gates::Site& site = gates_.site_of(*draft.path_estate);
  const resolver::PathRead& read = *draft.path->path;
  const bool has_target = draft.exposed.table != nullptr;
  std::span<const catalog::TableOverlap> tables(&draft.exposed, has_target ? 1 : 0);
  if (!has_target && read.tables) tables = *read.tables;
  Gains gains;
  Gains losses;
  std::set<std::string> means;
  for (Gate* gate : site.informed()) {
    const access::Audience& route = gates_.through(*gate, site, *draft.view);
    bool gains_any = false;
    for (const catalog::TableOverlap& each : tables) {
      gains_any |= gains.add(*gate, route, entitled_to(*gate, *each.table, *each.catalog, draft.columns));
    }
    if (gains_any && has_target) tell_routes(draft, *gate, site, gains.by_gate().back().second.possible());
    if (gains_any) means.insert(gate->means_of(read, *draft.view));
    if (draft.fix_reads != nullptr) losses.add(*gate, route, gate->would_pass(*draft.view, *draft.fix_reads).sure());
  }
  for (const std::string& needed : means) draft.notes.push_back("the view needs " + needed);
  gains.write_to(draft);
  Draft shut_out;
  losses.write_to(shut_out);
  draft.would_lose = std::move(shut_out.exposed_to);
  draft.would_lose_count = shut_out.exposed_to_count;
}

Crowd Exposure::held_back_alike(Gate& gate, const access::Gates::Site& site, const catalog::Table& open,
                                const catalog::Table& guarded) {
  const Object from = Object::of(open);
  const Object own = Object::of(guarded);
  Crowd alike = (gate.reads(from).sure() - entitled_readers(gate, open)) & gate.reads(own).sure();
  if (alike.empty()) return alike;
  alike -= gate.filtered(own).possible() - gate.filtered(from).sure();
  std::vector<std::string> columns = gate.guarded_columns(own);
  std::ranges::move(gate.masked_columns(own), std::back_inserter(columns));
  for (const std::string& column : columns) {
    const auto in_clear = [&](const Object& table) {
      return gate.selects(table, std::vector{column}) - gate.masked(table, column);
    };
    alike -= in_clear(from).possible() - in_clear(own).sure();
  }
  // Masks and row filters follow a view, but grants on columns may not.
  for (const resolver::Summary* view : gates_.naming(open)) {
    const std::optional<std::vector<std::string>> used = columns_used_of(*view, open);
    alike -= gates_.through(gate, site, *view).possible() - gate.selects(own, used).sure();
  }
  return alike;
}

void Exposure::add_sharing(const catalog::SharedLocation::Member& open, const catalog::SharedLocation::Member& guarded,
                           Gains& gains) {
  const access::Gates::Site& site = gates_.site_of(*open.estate);
  for (Gate* gate : site.informed()) {
    Crowd entitled = entitled_to(*gate, *guarded.table, *guarded.estate);
    if (open.estate == guarded.estate) entitled |= held_back_alike(*gate, site, *open.table, *guarded.table);
    gains.add(*gate, gates_.through(*gate, site, *open.table), entitled);
  }
}

std::vector<std::string> Exposure::shortest_chain(Gate& gate, const catalog::Estate& estate,
                                                  const catalog::Table& table, const Crowd& gainers) {
  // Each with the index of what lies beneath it.
  std::vector<std::pair<Object, std::size_t>> found = {{Object::of(table), 0}};
  absl::flat_hash_set<const resolver::Summary*> seen;
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (const Crowd readers = gate.reads(found[i].first).possible() & gainers; !readers.empty()) {
      std::vector<std::string> chain = {example_of(gate, found[i].first, readers, {})};
      for (std::size_t k = i; k != 0; k = found[k].second) chain.push_back(found[k].first.str());
      chain.push_back(table.name.str());
      return chain;
    }
    for (const resolver::Summary* upper :
         i == 0 ? gates_.naming(table) : gates_.site_of(estate).graph->readers(*found[i].first.view)) {
      if (seen.insert(upper).second) found.emplace_back(Object::of(*upper), i);
    }
  }
  return {table.name.str()};
}

bool Exposure::same_readers(const catalog::Estate& estate, const catalog::Table& a, const catalog::Table& b) {
  bool has_readers = false;
  for (Gate* gate : gates_.site_of(estate).informed()) {
    const access::Audience readers = gate->reads(Object::of(a));
    if (readers.possible() != gate->reads(Object::of(b)).possible()) return false;
    // An owner alone is no evidence: the grants may just not have been exported.
    has_readers |=
        !((readers.sure() & gate->people().listed()) - gate->people().members(a.owner).sure() - gate->services())
             .empty();
  }
  return has_readers;
}

bool Exposure::refuses_some(const catalog::Table& table, const catalog::Estate& estate) {
  const std::vector<Gate*> guards = gates_.site_of(estate).informed();
  return std::ranges::any_of(guards, [&table](Gate* gate) {
    return !(gate->denied(Object::of(table)) | restricted_readers(*gate, table)).empty();
  });
}

std::optional<std::size_t> Exposure::openness(const catalog::Table& table, const catalog::Estate& estate) {
  constexpr std::size_t kEveryone = std::size_t{1} << 40U;
  std::optional<std::size_t> openness;
  for (Gate* gate : gates_.site_of(estate).informed()) {
    const Crowd owner = gate->people().members(table.owner).sure();
    const Crowd readers = (entitled_readers(*gate, table) | owner) & gate->people().listed();
    openness =
        std::max(openness.value_or(0), readers.size() + (readers.contains(access::People::kAnyone) ? kEveryone : 0));
  }
  return openness ? std::optional((*openness * 2) + (refuses_some(table, estate) ? 0 : 1)) : std::nullopt;
}

void Exposure::add_openings(const access::Gates::Site& site, Gate& gate, const catalog::Table& table,
                            const catalog::Estate& estate) {
  const bool is_foreign = &estate != site.estate;
  std::optional<Crowd> entitled;
  for (const access::TableFiles& files : access::files_or_none(table, estate)) {
    for (Opening& opening : gate.openings(table, files, is_foreign)) {
      if (opening.kind == Opening::Kind::kControl || opening.who.possible().empty()) continue;
      if (!entitled) entitled = entitled_to(gate, table, estate);
      const Crowd& spared = opening.voids_grants ? Crowd() : *entitled;
      if (!Gains().add(gate, opening.who, spared)) continue;
      if (!opening.mount.empty() && opening.kind != Opening::Kind::kClaim) {
        by_mount_[{site.estate, opening.mount}].add(gate, opening.who, spared);
      }
      OpenFiles& open = open_files_[{&site, opening.kind, opening.cause}];
      open.gains.add(gate, opening.who, spared);
      if (!files.path.targets.empty()) narrow_to(open.directory, files.path.targets[0].location);
      if (!opening.means.empty()) open.means.insert(opening.means);
      if (open.tables.empty() || open.tables.back().first != &table) open.tables.emplace_back(&table, &estate);
      if (open.site != nullptr) continue;
      open.site = &site;
      open.first = std::move(opening);
      open.first.who = {};
    }
  }
}

void Exposure::find_openings() {
  if (std::exchange(has_openings_, true)) return;
  for (const access::Gates::Site& home : gates_.sites()) {
    const std::vector<Gate*> guards = home.informed();
    for (const catalog::Table* table :
         guards.empty() ? std::span<const catalog::Table* const>() : home.estate->tables()) {
      for (const access::Gates::Site& site : gates_.sites()) {
        for (const auto& gate : site.gates) {
          // Where file permissions are the only grants, they cannot be wider than those.
          if (&site != &home || (gate->has_grants() && gate->model() != Model::kStorage))
            add_openings(site, *gate, *table, *home.estate);
        }
      }
    }
  }
}

std::vector<const OpenFiles*> Exposure::open_files(Opening::Kind kind) {
  find_openings();
  std::vector<const OpenFiles*> found;
  for (const auto& [key, open] : open_files_) {
    if (open.first.kind == kind) found.push_back(&open);
  }
  return found;
}

Gains Exposure::gains_by_mount(const catalog::Estate& workspace, const std::string& mount) {
  find_openings();
  const auto found = by_mount_.find({&workspace, mount});
  return found == by_mount_.end() ? Gains() : found->second;
}

bool Exposure::mounts_are_closed(const catalog::Estate& workspace) {
  const catalog::AccessFacts& access = workspace.facts().access;
  const auto enforces = [](const catalog::Compute& compute) {
    return compute.table_acls == catalog::Compute::TableAcls::kEnforced;
  };
  if (!access.given.clusters || !std::ranges::all_of(access.compute, enforces)) return false;
  const resolver::PathRead root{.location =
                                    workspace.file_systems().resolve("dbfs:/", catalog::FileSystems::Globs::kLiteral)};
  return std::ranges::any_of(gates_.site_of(workspace).informed(), [&root](Gate* gate) {
    const Crowd others = gate->people().listed() - gate->people().group("admins").sure();
    return gate->model() == Model::kDatabricks &&
           (gate->reads_path(root, nullptr, nullptr).possible() & others).empty();
  });
}

std::string tables_of(const OpenFiles& open) {
  std::vector<std::string> names;
  for (const auto& [table, estate] : std::span(open.tables).first(std::min<std::size_t>(open.tables.size(), 3))) {
    names.push_back(table->name.str());
  }
  return list_of(names, open.tables.size(), 2);
}

Draft& add_open_files_finding(Findings& findings, const RuleInfo& rule, const OpenFiles& open,
                              std::string_view message) {
  const Opening& first = open.first;
  Draft& draft = findings.add(rule, first.object.empty() ? open.directory->str() : first.object,
                              open.site->estate->estate_name(), std::string(message));
  draft.identity = first.cause;
  std::vector<std::string> names;
  names.reserve(open.tables.size());
  for (const auto& [table, estate] : open.tables) names.push_back(table->name.str());
  if (names.size() == 1) {
    draft.target = names[0];
    draft.target_estate = open.tables[0].second->estate_name();
  }
  draft.set_tables(std::move(names));
  draft.marks.push_back({first.place, first.object.empty() ? first.cause : ""});
  if (!open.means.empty()) {
    draft.notes.push_back("the files are read with " +
                          list_of(std::vector(open.means.begin(), open.means.end()), open.means.size(), 4));
  }
  open.gains.write_to(draft);
  if (!open.gains.is_sure()) draft.confidence = Confidence::kMedium;
  return draft;
}

}  // namespace viewshed::analyzer
