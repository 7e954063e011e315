#include "analyzer/exposure/exposure.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "base/wording.h"
#include "resolver/lineage.h"

namespace viewshed::analyzer {
namespace {

using access::AccessControl;
using access::Object;
using access::PrincipalSet;
using access::StorageRoute;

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

access::Columns columns_used_of(const resolver::Summary& view, const catalog::Table& table) {
  return access::columns_used(view, *std::ranges::find(view.inputs, &table, &resolver::Input::table));
}

std::string what_is_read(const std::vector<std::string>& columns) {
  if (columns.empty()) return "data derived from its rows";
  return std::ranges::count(columns, access::kOtherColumns) > 0 ? "its columns" : list_of(columns, columns.size(), 4);
}

/// The reader of `entry` who shows the exposure best: everyone, or one who is denied, and the owner only if no other.
std::string example_of(const AccessControl& control, const Object& entry, const PrincipalSet& readers,
                       const PrincipalSet& denied) {
  const access::Principals& principals = control.principals();
  if (readers.contains(access::Principals::kAnyone)) return principals.name_of(access::Principals::kAnyone);
  for (const PrincipalSet& chosen : {readers & denied, readers - principals.members(entry.owner).sure()}) {
    if (!chosen.empty()) return principals.name_of(chosen.first());
  }
  return principals.name_of(readers.first());
}

void narrow_to(std::optional<catalog::Location>& directory, const catalog::Location& other) {
  if (!directory) directory = other;
  if (directory->segments.empty()) return;
  if (directory->store != other.store) directory->segments.clear();
  directory->segments.erase(std::ranges::mismatch(directory->segments, other.segments).in1, directory->segments.end());
}

}  // namespace

Exposure::Exposure(const catalog::Warehouse& warehouse, std::span<const std::unique_ptr<resolver::ViewGraph>> graphs,
                   const Brief& brief)
    : readers_(warehouse, graphs, {.models = brief.models, .assume_usage = true, .log = brief.access_options().log}),
      access_(readers_.access()),
      labels_(readers_, brief.labels),
      judgements_(judge(brief.assertions, readers_, labels_)) {
  if (brief.log) log_.emplace(access_, *brief.log);
}

void Exposure::visit_entry_points(const Draft& draft, std::size_t most,
                                  absl::FunctionRef<bool(const access::EntryPoint&)> visit) {
  bool goes_on = true;
  for (const access::EntryPoint& start : draft.entry_points) {
    if (!goes_on) return;
    if (!draft.opens_upwards) {
      goes_on = visit(start);
      continue;
    }
    AccessControl& control = *start.control;
    const access::AccessDomain& domain = access_.domain_of(control.evidence().catalog);
    const auto add = [&](access::EntryPoint entry_point) {
      entry_point.people = control.reads(entry_point.object()).possible() & start.people;
      if (goes_on && !entry_point.people.empty()) goes_on = visit(entry_point);
    };
    if (start.table != nullptr) add(start);
    const auto leading_to_someone = [&](const resolver::Summary& view) {
      resolver::Views above = domain.above(view);
      std::erase_if(above, [&](const resolver::Summary* upper) {
        return !access_.through(control, domain, *upper).possible().meets(start.people);
      });
      return above;
    };
    const auto add_view = [&](const resolver::NearestFirst& walk, std::size_t i) {
      access::EntryPoint entry_point{.control = &control, .view = walk.steps()[i].view};
      if (const auto lower = walk.steps()[i].from) entry_point.beneath = {Object::of(*walk.steps()[*lower].view).str()};
      if (start.table != nullptr) entry_point.beneath.push_back(start.table->name.str());
      add(std::move(entry_point));
      return i == most || !goes_on;
    };
    const resolver::NearestFirst walk(start.table != nullptr ? access_.naming(*start.table) : std::span(&start.view, 1),
                                      leading_to_someone, add_view);
  }
}

void Exposure::tell_routes(Draft& draft, AccessControl& control, const access::AccessDomain& domain,
                           PrincipalSet remaining) {
  constexpr std::size_t kRoutesTold = 3;
  constexpr std::size_t kViewsSearched = 1000;
  const PrincipalSet denied = draft.exposed.catalog == domain.estate
                                  ? control.catalog().denied(Object::of(*draft.exposed.table))
                                  : PrincipalSet();
  const auto leading_to_someone = [&](const resolver::Summary& view) {
    resolver::Views above = domain.above(view);
    std::erase_if(above, [&](const resolver::Summary* upper) {
      return !access_.through(control, domain, *upper).possible().meets(remaining);
    });
    return above;
  };
  std::size_t told = 0;
  const auto tell = [&](const resolver::NearestFirst& walk, std::size_t i) {
    if (i == kViewsSearched) return true;
    const resolver::Summary& view = *walk.steps()[i].view;
    const PrincipalSet readers = control.reads(Object::of(view)).possible() & remaining;
    remaining -= readers;
    if (readers.empty()) return remaining.empty();

    if (!draft.chain_is_whole) {
      draft.chain = {example_of(control, Object::of(view), readers, denied)};
      for (const resolver::Summary* step : walk.path_from(i)) draft.chain.push_back(Object::of(*step).str());
      draft.chain.push_back("files of " + draft.target);
      draft.chain_is_whole = true;
    }
    const std::string read = what_is_read(i == 0 ? draft.columns : columns_returned(view, draft.target));
    for (const PrincipalSet& part : {readers - denied, readers & denied}) {
      if (part.empty()) continue;
      const std::string refusal =
          denied.contains(part.first()) ? absl::StrCat(", despite a deny on ", draft.target, ",") : "";
      draft.notes.push_back(absl::StrCat(phrase_for(control.principals(), part), refusal, " can read ", read,
                                         " through ", Object::of(view).str()));
    }
    return ++told == kRoutesTold || remaining.empty();
  };
  const resolver::NearestFirst walk({&draft.view, 1}, leading_to_someone, tell);
}

PrincipalSet Exposure::entitled_to(AccessControl& control, const catalog::Table& table, const catalog::Catalog& home,
                                   std::span<const std::string> columns) {
  if (&control.evidence().catalog == &home) return control.entitled_readers(table, columns);
  // Names do not bind across estates, so only a table that is open to all is known to be open to these.
  const std::vector<AccessControl*>& guards = access_.domain_of(home).informed;
  const auto is_open = [&table](AccessControl* guard) {
    return guard->entitled_readers(table) == guard->everyone().sure();
  };
  return !guards.empty() && std::ranges::all_of(guards, is_open) ? control.everyone().sure() : PrincipalSet();
}

void Exposure::add_to_path_finding(Draft& draft) {
  const access::AccessDomain& domain = access_.domain_of(*draft.path_estate);
  const resolver::PathRead& read = *draft.path->path;
  const bool has_target = draft.exposed.table != nullptr;
  std::span<const catalog::TableOverlap> tables(&draft.exposed, has_target ? 1 : 0);
  if (!has_target && read.tables) tables = *read.tables;
  Gains gains;
  Gains losses;
  Gains keeps;
  std::set<std::string> means;
  for (AccessControl* control : domain.informed) {
    const access::Audience& route = access_.through(*control, domain, *draft.view);
    bool gains_any = false;
    for (const catalog::TableOverlap& each : tables) {
      gains_any |= gains.add(*control, route, entitled_to(*control, *each.table, *each.catalog, draft.columns));
    }
    if (gains_any && has_target) tell_routes(draft, *control, domain, gains.by_control().back().second.possible());
    if (gains_any) means.insert(control->storage().credential_for(read, *draft.view));
    if (draft.fix_reads == nullptr) continue;
    const PrincipalSet passing = control->checks_of(*draft.view).would_pass(*draft.view, *draft.fix_reads).sure();
    losses.add(*control, route, passing);
    // Whom a mask or a row filter will bind gets no more than the table's policies mean them to.
    keeps.add(*control, gains.by_control().back().second & access::Audience(passing),
              control->restricted_readers(*draft.fix_reads));
  }
  for (const catalog::TableOverlap& each : tables) {
    draft.data.push_back({each.table, each.catalog,
                          resolver::exposed_columns(*draft.view, *draft.path, *each.table, /*only_raw=*/true)});
  }
  gains.open_at({.view = draft.view}, draft);
  draft.opens_upwards = true;
  if (!keeps.empty() && !draft.columns.empty()) {
    draft.kept_by = keeps.named().first;
    draft.notes.push_back(absl::StrCat("the fix only moves the exposure: ", keeps.phrase(), " would still read ",
                                       what_is_read(draft.columns), " through the view"));
  }
  for (const std::string& needed : means) draft.notes.push_back("the view needs " + needed);
  gains.write_to(draft);
  if (losses.is_examined()) std::tie(draft.would_lose, draft.would_lose_count) = losses.named();
}

PrincipalSet Exposure::held_back_alike(AccessControl& control, const access::AccessDomain& domain,
                                       const catalog::Table& open, const catalog::Table& guarded) {
  const Object from = Object::of(open);
  const Object own = Object::of(guarded);
  PrincipalSet alike = (control.reads(from).sure() - control.entitled_readers(open)) & control.reads(own).sure();
  if (alike.empty()) return alike;
  alike -= control.filtered(own).possible() - control.filtered(from).sure();
  std::vector<std::string> columns = control.catalog().guarded_columns(own);
  for (const access::Restriction& each : control.restrictions_on(own)) {
    if (!each.column.empty()) columns.push_back(each.column);
  }
  for (const std::string& column : columns) {
    const auto in_clear = [&](const Object& table) {
      return control.selects(table, access::Columns::named({column})) - control.masked(table, column);
    };
    alike -= in_clear(from).possible() - in_clear(own).sure();
  }
  // Masks and row filters follow a view, but grants on columns may not.
  for (const resolver::Summary* view : access_.naming(open)) {
    const access::Columns used = columns_used_of(*view, open);
    alike -= access_.through(control, domain, *view).possible() - control.selects(own, used).sure();
  }
  return alike;
}

void Exposure::add_sharing(const catalog::SharedLocation::Member& open, const catalog::SharedLocation::Member& guarded,
                           Gains& gains) {
  const access::AccessDomain& domain = access_.domain_of(*open.estate);
  for (AccessControl* control : domain.informed) {
    PrincipalSet entitled = entitled_to(*control, *guarded.table, *guarded.estate);
    if (open.estate == guarded.estate) entitled |= held_back_alike(*control, domain, *open.table, *guarded.table);
    gains.add(*control, access_.through(*control, domain, *open.table), entitled);
  }
}

std::vector<std::string> Exposure::shortest_chain(AccessControl& control, const catalog::Estate& estate,
                                                  const catalog::Table& table, const PrincipalSet& gainers) {
  std::vector<std::string> chain;
  const auto starts_at = [&](const Object& entry) {
    const PrincipalSet readers = control.reads(entry).possible() & gainers;
    if (!readers.empty()) chain = {example_of(control, entry, readers, {})};
    return !readers.empty();
  };
  const auto ends_at = [&](const resolver::NearestFirst& walk, std::size_t i) {
    if (!starts_at(Object::of(*walk.steps()[i].view))) return false;
    for (const resolver::Summary* step : walk.path_from(i)) chain.push_back(Object::of(*step).str());
    return true;
  };
  if (!starts_at(Object::of(table))) {
    const access::AccessDomain& domain = access_.domain_of(estate);
    const resolver::NearestFirst walk(
        access_.naming(table), [&](const resolver::Summary& view) { return domain.above(view); }, ends_at);
  }
  chain.push_back(table.name.str());
  return chain;
}

bool Exposure::same_readers(const catalog::Estate& estate, const catalog::Table& a, const catalog::Table& b) {
  bool has_readers = false;
  for (AccessControl* control : access_.domain_of(estate).informed) {
    const access::Audience readers = control->reads(Object::of(a));
    if (readers.possible() != control->reads(Object::of(b)).possible()) return false;
    // An owner alone is no evidence: the grants may just not have been exported.
    has_readers |= !((readers.sure() & control->principals().listed()) - control->principals().members(a.owner).sure() -
                     control->storage().services())
                        .empty();
  }
  return has_readers;
}

PrincipalSet Exposure::entitled_in_cloud(AccessControl& cloud, const catalog::Table& table,
                                         const access::AccessDomain& home) {
  const access::Principals& principals = cloud.principals();
  PrincipalSet entitled;
  for (AccessControl* guard : home.informed) {
    const auto [entry, is_new] = namesakes_.try_emplace({&cloud, guard});
    Namesakes& names = entry->second;
    (is_new ? principals.listed() : PrincipalSet()).for_each([&](access::PrincipalId own) {
      const access::PrincipalId theirs = guard->principals().identify({principals.name_of(own)}).as_listed;
      theirs == access::Principals::kAnyone ? names.unnamed.insert(own) : names.by_theirs[theirs].insert(own);
    });
    if (is_new) names.unnamed -= cloud.storage().outsiders();
    const PrincipalSet readers = guard->entitled_readers(table);
    if (readers.contains(access::Principals::kAnyone)) entitled |= names.unnamed;
    if (names.by_theirs.empty()) continue;
    const auto [known, is_first] = names.by_readers.try_emplace(readers);
    (is_first ? readers : PrincipalSet()).for_each([&, &own = known->second](access::PrincipalId theirs) {
      if (const auto named = names.by_theirs.find(theirs); named != names.by_theirs.end()) own |= named->second;
    });
    entitled |= known->second;
  }
  return entitled;
}

bool Exposure::is_labelled_or_used(const catalog::Table& table) const {
  QueryLog::Queries queries;
  for (const QueryLog::Mention mention : {QueryLog::Mention::kNamed, QueryLog::Mention::kByPath}) {
    if (log_) log_->add_queries(mention, &table, queries);
  }
  return !queries.empty() || !labels_.of(table, std::array{std::string(access::kOtherColumns)}).empty();
}

void Exposure::add_storage_routes(const access::AccessDomain& domain, AccessControl& control,
                                  const catalog::Table& table, const access::AccessDomain& home) {
  const catalog::Estate& estate = *home.estate;
  const bool is_cloud = control.info().layer == access::ModelInfo::Layer::kCloud;
  std::optional<PrincipalSet> entitled;
  const PrincipalSet nobody;
  const bool is_notable = is_labelled_or_used(table);
  for (const access::TableFiles& files : access::files_or_none(table, estate)) {
    control.for_each_route(table, files, &domain != &home, false, [&](const StorageRoute& route, bool is_shared) {
      if (route.kind == StorageRoute::Kind::kControl || route.who.possible().empty()) return;
      // With no grants to compare with, only the public is too many.
      if (home.informed.empty() && !route.is_public) return;
      if (!entitled)
        entitled = is_cloud ? entitled_in_cloud(control, table, home) : entitled_to(control, table, estate);
      const PrincipalSet& spared = route.voids_grants || route.is_public ? nobody : *entitled;
      RouteInUse once;
      RouteInUse& use = is_shared ? shared_routes_[&route] : once;
      if (!std::exchange(use.is_known, true))
        use.uncounted = use.gainers =
            (route.who.possible() & control.principals().listed()) - control.storage().services();
      if (use.gainers.is_within(spared)) return;
      if (use.open == nullptr) {
        use.open = &open_files_[{&domain, route.kind, route.cause}];
        if (!route.means.empty()) use.open->means.insert(route.means);
        if (use.open->domain == nullptr || (route.is_public && !use.open->first.is_public)) {
          use.open->domain = &domain;
          (use.open->first = route).who = {};
        }
      }
      OpenFiles& open = *use.open;
      if (!use.uncounted.is_within(spared)) {
        use.uncounted &= spared;
        open.gains.add(control, route.who, spared);
        if (!route.mount.empty() && route.kind != StorageRoute::Kind::kClaim)
          by_mount_[{domain.estate, route.mount}].add(control, route.who, spared);
      }
      if (route.object.empty() && !files.path.targets.empty())
        narrow_to(open.directory, files.path.targets[0].location);
      if (std::exchange(open.last_table, &table) != &table && (++open.tables_count <= kTablesNamed || is_notable))
        open.tables.emplace_back(&table, &estate);
    });
  }
}

void Exposure::find_storage_routes() {
  if (std::exchange(has_storage_routes_, true)) return;
  for (const access::AccessDomain& home : access_.domains()) {
    for (const access::AccessDomain& domain : access_.domains()) {
      for (AccessControl* control : domain.all) {
        const access::ModelInfo& model = control->info();
        // Where file permissions are the only grants, they cannot be wider than those.
        const bool may_be_wider = &domain != &home || (control->catalog().has_grants() && !model.files_decide);
        if (model.layer != access::ModelInfo::Layer::kCloud && (home.informed.empty() || !may_be_wider)) continue;
        for (const catalog::Table* table : home.estate->tables()) add_storage_routes(domain, *control, *table, home);
      }
    }
  }
}

std::vector<const OpenFiles*> Exposure::open_files(StorageRoute::Kind kind) {
  find_storage_routes();
  std::vector<const OpenFiles*> found;
  for (const auto& [key, open] : open_files_) {
    if (open.first.kind == kind) found.push_back(&open);
  }
  return found;
}

Gains Exposure::gains_by_mount(const catalog::Estate& workspace, const std::string& mount) {
  find_storage_routes();
  const auto found = by_mount_.find({&workspace, mount});
  return found == by_mount_.end() ? Gains() : found->second;
}

bool Exposure::mounts_are_closed(const catalog::Estate& workspace) {
  return std::ranges::any_of(guards_of(workspace),
                             [](AccessControl* control) { return control->storage().closes_mounts(); });
}

std::vector<Draft::Exposed> data_shown_by(const resolver::Summary& view, const catalog::Catalog& estate) {
  std::vector<Draft::Exposed> data;
  absl::flat_hash_map<const catalog::Table*, std::size_t> positions;
  for (const std::vector<resolver::Use>& column : resolver::trace_uses(view).columns) {
    for (const resolver::Use& use : column) {
      if (use.table == nullptr || !is_source(use.role) || use.is_hidden) continue;
      const auto [entry, is_new] = positions.try_emplace(use.table, data.size());
      if (is_new) data.push_back({use.table, use.catalog != nullptr ? use.catalog : &estate, {}});
      data[entry->second].columns.push_back(absl::AsciiStrToLower(use.column));
    }
  }
  return data;
}

std::string tables_of(const OpenFiles& open) {
  std::vector<std::string> names;
  for (const auto& [table, estate] : std::span(open.tables).first(std::min<std::size_t>(open.tables.size(), 3))) {
    names.push_back(table->name.str());
  }
  return list_of(names, open.tables_count, 2);
}

Draft& add_open_files_finding(Findings& findings, const RuleInfo& rule, const OpenFiles& open,
                              std::string_view message) {
  const StorageRoute& first = open.first;
  Draft& draft = findings.add(rule, first.object.empty() ? open.directory->str() : first.object,
                              open.domain->estate->estate_name(), std::string(message));
  draft.identity = first.cause;
  draft.cause = first.kind == StorageRoute::Kind::kCompute || first.object.empty() ? first.cause : first.object;
  open.gains.open_at({.cause = first.cause, .grants = first.grants}, draft);
  for (const auto& [table, estate] : open.tables) draft.data.push_back({table, estate});
  std::vector<std::string> names;
  names.reserve(open.tables.size());
  for (const auto& [table, estate] : open.tables | std::views::take(kTablesNamed)) names.push_back(table->name.str());
  if (names.size() == 1) {
    draft.target = names[0];
    draft.target_estate = open.tables[0].second->estate_name();
  }
  draft.set_tables(std::move(names));
  draft.tables_count = open.tables_count;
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
