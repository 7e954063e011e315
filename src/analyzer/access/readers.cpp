#include "analyzer/access/readers.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <set>

#include "analyzer/access/flow.h"
#include "analyzer/coverage.h"
#include "base/coverage_lines.h"
#include "base/limits.h"
#include "base/wording.h"
#include "resolver/path_schema.h"

namespace viewshed::analyzer::access {
namespace {

/// Why the readers of the overlapping table may not get the files. Empty if they do.
std::string sharing_doubt(const catalog::TableOverlap& overlap) {
  const std::string name = overlap.table->name.str();
  if (overlap.relation == catalog::Overlap::kPossible) return name + " may not be on the same files";
  const bool lies_above = overlap.relation == catalog::Overlap::kInside && overlap.partition == nullptr;
  return lies_above ? name + " is a parent directory of the files, and not every engine reads subdirectories" : "";
}

/// As in a `Reader`.
std::string partition_in(const catalog::TableOverlap& overlap) {
  const catalog::Table& table = *overlap.table;
  const auto keys = std::span(table.columns).last(table.partition_column_count);
  const std::vector<std::string> values = resolver::partition_values(overlap);
  std::string partition;
  for (std::size_t i = 0; i < std::min(keys.size(), values.size()); ++i)
    absl::StrAppend(&partition, i > 0 ? "/" : "", absl::AsciiStrToLower(keys[i].name), "=", values[i]);
  return partition;
}

/// One route for all the compute that reaches the files by the same means, if there are too many to read.
std::vector<StorageRoute> joined_if_many(std::span<const StorageRoute* const> routes) {
  constexpr std::size_t kMostApart = 20;
  std::map<std::pair<std::string_view, std::string_view>, std::vector<const StorageRoute*>> by_means;
  absl::flat_hash_set<const StorageRoute*> seen;
  for (const StorageRoute* route : routes) {
    if (seen.insert(route).second) by_means[{route->mount, route->means}].push_back(route);
  }
  std::vector<StorageRoute> joined;
  for (const auto& [means, alike] : by_means) {
    if (alike.size() <= kMostApart) {
      for (const StorageRoute* route : alike) joined.push_back(*route);
      continue;
    }
    StorageRoute& all = joined.emplace_back(*alike.front());
    all.cause = list_of(std::array{alike[0]->cause, alike[1]->cause}, alike.size(), 2);
    for (const StorageRoute* route : alike) all.who |= route->who;
  }
  return joined;
}

/// Gathers the routes to one table or view.
class RouteFinder {
 public:
  RouteFinder(WarehouseAccess& controls, const std::optional<std::string>& user, const Object& target,
              const catalog::Estate& estate, ReaderIndex::People people)
      : access_(controls),
        user_(user),
        has_names_(people != ReaderIndex::People::kNumbered),
        is_brief_(people == ReaderIndex::People::kNamedInBrief),
        target_(target),
        home_(controls.domain_of(estate)) {}

  std::vector<RouteReaders> take() && { return std::move(routes_); }

  void add_by_name() {
    // A cloud's readers of a table are all in its routes.
    for (const auto& control : home_.controls.empty() && target_.table == nullptr ? home_.clouds : home_.controls) {
      std::vector<std::string> via;
      if (control->info().layer == ModelInfo::Layer::kSharing) via.emplace_back("Delta Sharing");
      const bool has_grants = !control->info().files_decide || target_.table == nullptr;
      const Audience readers = control->reads(target_);
      const Flow flow = own_flow(*control, target_);
      add({&home_, control.get(), has_grants ? Route::kGrant : Route::kStorage}, &target_, readers, flow, via);
      if (!control->info().statements.has_set_role) continue;
      const std::size_t before = routes_.size();
      add({&home_, control.get(), Route::kGrant}, nullptr,
          Audience(control->principals().may_become_admin() - readers.sure()), flow, {});
      for (RouteReaders& route : std::span(routes_).subspan(before)) route.terms.conditions = {"after SET ROLE admin"};
    }
  }

  void add_views() {
    const auto starts = target_.table != nullptr ? access_.naming(*target_.table) : home_.graph->readers(*target_.view);
    for (const auto& control : starts.empty() ? Owned() : Owned(home_.controls)) {
      climb_from({&home_, control.get(), Route::kView}, target_, own_flow(*control, target_), starts, {});
    }
  }

  void add_paths() {
    const catalog::Table& table = *target_.table;
    resolver::ColumnMatcher matcher;
    for (const WarehouseAccess::PathReader& reader : access_.reading_files_of(table)) {
      const auto source = [&](const resolver::Input& input,
                              std::optional<std::string_view> name) -> std::optional<Carried> {
        if (&input != reader.input) return std::nullopt;
        Carried carried;
        for (const std::string& column : matcher.columns_behind(*input.path, name, table)) carried[column];
        return carried;
      };
      const bool is_sure = reader.overlap->relation >= catalog::Overlap::kInside ||
                           (reader.overlap->relation == catalog::Overlap::kContains && reader.input->path->recursive);
      for (const auto& control : reader.domain->controls) {
        Terms terms{reader.domain, control.get(), Route::kUri};
        if (!is_sure || reader.input->path->scanned)
          terms.doubt = absl::StrCat(reader.input->path->uri, " may not reach the files of ", target_.str());
        const auto above = [&](const resolver::Summary& view) { return leading_to_readers(terms, view); };
        climb(terms, DownstreamFlow(*control, above, {&reader.view, 1}, source, {}, partition_in(*reader.overlap)), {});
      }
    }
  }

  std::vector<catalog::TableOverlap> others_on_its_files(SharedPaths& shared_paths) {
    std::vector<catalog::TableOverlap> others;
    for (const TableFiles& files : files_of(*target_.table, *home_.estate)) {
      for (const catalog::TableOverlap& overlap : tables_on(files, shared_paths)) {
        if (overlap.table != target_.table) others.push_back(overlap);
      }
    }
    return others;
  }

  void add_shared_files(SharedPaths& shared_paths) {
    std::vector<catalog::TableOverlap> others = others_on_its_files(shared_paths);
    // A table may overlap by its directory and by partitions. The surest counts.
    std::ranges::stable_partition(others,
                                  [](const catalog::TableOverlap& each) { return sharing_doubt(each).empty(); });
    absl::flat_hash_set<const catalog::Table*> seen;
    for (const catalog::TableOverlap& overlap : others) {
      if (!seen.insert(overlap.table).second) continue;
      const AccessDomain& domain = access_.domain_of(*overlap.catalog);
      const Object other = Object::of(*overlap.table);
      for (const auto& control : domain.controls) {
        const Terms terms{&domain, control.get(), Route::kSharedFiles, sharing_doubt(overlap)};
        const Flow flow = shared_flow(*control, *overlap.table, *target_.table);
        add(terms, &other, control->reads(other), flow, {other.str()});
        climb_from(terms, other, flow, access_.naming(*overlap.table), {other.str()});
      }
    }
  }

  void add_storage_routes(bool latent) {
    const Flow flow = bare_flow(*target_.table);
    for (const AccessDomain& domain : access_.domains()) {
      for (AccessControl* control : domain.all) add_storage_routes(domain, *control, flow, latent);
    }
  }

 private:
  using Owned = std::span<const std::unique_ptr<AccessControl>>;

  struct Terms {
    const AccessDomain* domain = nullptr;
    AccessControl* control = nullptr;
    Route route = Route::kGrant;
    /// What makes the whole route uncertain.
    std::string doubt;
    const StorageRoute* storage = nullptr;
  };

  void add_storage_routes(const AccessDomain& domain, AccessControl& control, const Flow& flow, bool latent) {
    const catalog::Table& table = *target_.table;
    // Whom this list has already, or has no need of.
    PrincipalSet known;
    const bool is_listed_by_name = control.info().files_decide && control.info().layer != ModelInfo::Layer::kCloud;
    if (&domain == &home_ && (latent || is_listed_by_name)) known = control.entitled_readers(table);
    if (latent) known |= control.storage().services();
    std::map<std::pair<std::string, std::string>, PrincipalSet> listed_by_cause;
    const auto add_route = [&](const StorageRoute& route) {
      const bool is_latent = route.kind == StorageRoute::Kind::kClaim || route.kind == StorageRoute::Kind::kControl;
      if (is_latent != latent || route.voids_grants || !route.who.possible().meets(shown(control))) return;
      PrincipalSet& listed =
          listed_by_cause[{route.cause, control.info().layer == ModelInfo::Layer::kCloud ? route.means : ""}];
      const Audience who = route.who - Audience(known | listed);
      listed |= who.sure();
      std::vector<std::string> via = {route.kind == StorageRoute::Kind::kClaim ? "a new table, by " + route.cause
                                                                               : route.cause};
      if (!route.means.empty()) via.push_back(route.means);
      const Route by_files = route.mount.empty() ? Route::kStorage : Route::kMount;
      add({&domain, &control, route.is_by_name ? Route::kGrant : by_files, {}, &route}, nullptr, who, flow, via);
    };
    std::vector<const StorageRoute*> by_compute;
    for (const TableFiles& files : files_or_none(table, *home_.estate)) {
      control.for_each_route(table, files, &domain != &home_, latent, [&](const StorageRoute& route, bool is_shared) {
        const bool may_join = is_brief_ && is_shared && route.kind == StorageRoute::Kind::kCompute;
        may_join ? by_compute.push_back(&route) : add_route(route);
      });
    }
    std::ranges::for_each(joined_if_many(by_compute), add_route);
  }

  /// Where many tables share files, each would go through all the others, so those that nobody reads are left out once.
  std::vector<catalog::TableOverlap> tables_on(const TableFiles& files, SharedPaths& shared_paths) {
    constexpr std::size_t kCrowd = 16;
    // One spelling is a glob to one table and a name to another, so what it resolved to counts too.
    SharedPaths::key_type key{home_.estate, files.stored->uri};
    for (const auto& each : files.path.targets)
      absl::StrAppend(&key.second, each.is_pattern ? "\n*" : "\n=", each.location.str());
    if (const auto found = shared_paths.find(key); found != shared_paths.end()) return found->second;
    auto tables = home_.estate->tables_overlapping(files.path).value_or(std::vector<catalog::TableOverlap>());
    if (tables.size() < kCrowd) return tables;
    std::erase_if(tables, [&](const catalog::TableOverlap& overlap) {
      const auto has_readers = [&](const auto& control) {
        return !(control->reads(Object::of(*overlap.table)).possible() & shown(*control)).empty();
      };
      return access_.naming(*overlap.table).empty() &&
             std::ranges::none_of(access_.domain_of(*overlap.catalog).controls, has_readers);
    });
    return shared_paths[key] = std::move(tables);
  }

  void climb_from(const Terms& terms, const Object& start, const Flow& flow,
                  std::span<const resolver::Summary* const> starts, const std::vector<std::string>& last) {
    const auto source = [&](const resolver::Input& input,
                            std::optional<std::string_view> name) -> std::optional<Carried> {
      const bool is_start = start.table != nullptr ? input.table == start.table : input.view == start.view;
      return is_start ? std::optional(carried_in(flow, name)) : std::nullopt;
    };
    const auto above = [&](const resolver::Summary& view) { return leading_to_readers(terms, view); };
    if (!starts.empty()) climb(terms, DownstreamFlow(*terms.control, above, starts, source, flow.filtered), last);
  }

  /// The views that name `view`. One user reads few of all that are above, so the ways to the others are left out.
  resolver::Views leading_to_readers(const Terms& terms, const resolver::Summary& view) {
    resolver::Views above = terms.domain->above(view);
    if (!user_) return above;
    std::erase_if(above, [&](const resolver::Summary* upper) {
      return upper->complete &&
             !access_.through(*terms.control, *terms.domain, *upper).possible().meets(shown(*terms.control));
    });
    return above;
  }

  void climb(const Terms& terms, const DownstreamFlow& flow, const std::vector<std::string>& last) {
    PrincipalSet sure;
    PrincipalSet possible;
    for (const DownstreamFlow::Step* step : flow.steps()) {
      if (step->view == target_.view) continue;
      const Object entry = Object::of(*step->view);
      Audience readers = terms.control->reads(entry);
      if (step->height >= limits::kMaxListedViewChain) readers -= Audience(sure | (possible - readers.sure()));
      sure |= readers.sure();
      possible |= readers.possible();
      if ((readers.possible() & shown(*terms.control)).empty()) continue;
      std::vector<std::string> via;
      for (const DownstreamFlow::Step* lower = step; lower != nullptr; lower = lower->lower)
        via.push_back(Object::of(*lower->view).str());
      via.insert(via.end(), last.begin(), last.end());
      add(terms, &entry, readers, step->flow, via);
    }
  }

  [[nodiscard]] const PrincipalSet& shown(const AccessControl& control) const {
    if (!has_names_) return control.everyone().sure();
    return user_ ? control.principals().asked() : control.principals().listed();
  }

  /// `entry` is what they name, if its columns can be granted apart.
  void add(const Terms& terms, const Object* entry, const Audience& sure_of_route, const Flow& flow,
           const std::vector<std::string>& via) {
    AccessControl& control = *terms.control;
    const Audience readers = terms.doubt.empty() ? sure_of_route : sure_of_route.in_doubt(terms.doubt);
    std::vector<PrincipalSet> parts = {readers.possible() & shown(control)};
    if (parts[0].empty()) return;
    const auto split_by = [&parts](const PrincipalSet& set) {
      for (std::size_t i = parts.size(); i-- > 0 && !set.empty();) {
        PrincipalSet inside = parts[i] & set;
        if (inside.empty() || inside == parts[i]) continue;
        parts[i] -= set;
        parts.push_back(std::move(inside));
      }
    };
    split_by(readers.sure());
    split_by(flow.filtered);
    const bool by_column = entry != nullptr && !control.catalog().guarded_columns(*entry).empty();
    std::vector<PrincipalSet> may_select;
    for (const auto& [name, carried] : flow.outputs) {
      if (by_column) split_by(may_select.emplace_back(control.selects(*entry, Columns::named({name})).possible()));
      for (const auto& [column, masked] : carried) split_by(masked);
    }

    for (const PrincipalSet& part : parts) {
      const PrincipalId person = part.first();
      RouteReaders route{
          .terms = {.table = target_.str(),
                    .route = terms.route,
                    .via = via,
                    .filtered = flow.filtered.contains(person),
                    .verdict = readers.verdict(person),
                    .conditions = readers.conditions(part),
                    .model = control.info().model,
                    .estate = std::string(terms.domain->estate->estate_name()),
                    .target_estate = std::string(home_.estate->estate_name()),
                    .partition = flow.partition},
          .entry_point = {&control, part},
          .is_by_names = entry != nullptr && terms.route != Route::kUri && terms.route != Route::kSharedFiles};
      if (has_names_) {
        route.principals = user_ && shown(control).size() == 1 ? std::vector<std::string_view>{*user_}
                                                               : control.principals().names_of(part);
      }
      if (entry != nullptr)
        std::tie(route.entry_point.table, route.entry_point.view) = std::tie(entry->table, entry->view);
      if (terms.storage != nullptr)
        std::tie(route.entry_point.cause, route.entry_point.grants) =
            std::tie(terms.storage->cause, terms.storage->grants);
      Carried arriving;
      for (std::size_t i = 0; i < flow.outputs.size(); ++i) {
        if (!by_column || may_select[i].contains(person)) merge(arriving, flow.outputs[i].second);
      }
      for (const auto& [column, masked] : arriving) {
        route.terms.columns.push_back(column);
        if (masked.contains(person)) route.terms.masked.push_back(column);
      }
      routes_.push_back(std::move(route));
    }
  }

  WarehouseAccess& access_;
  const std::optional<std::string>& user_;
  bool has_names_;
  bool is_brief_;
  Object target_;
  const AccessDomain& home_;
  std::vector<RouteReaders> routes_;
};

}  // namespace

ReaderIndex::ReaderIndex(const catalog::Warehouse& warehouse,
                         std::span<const std::unique_ptr<resolver::ViewGraph>> graphs, const AccessOptions& options)
    : access_(warehouse, graphs, options), user_(options.user), log_(options.log) {}

std::vector<std::string> RouteReaders::raw_columns() const {
  std::vector<std::string> raw;
  std::ranges::set_difference(terms.columns, terms.masked, std::back_inserter(raw));
  return raw;
}

const Copies& ReaderIndex::copies() { return copies_ ? *copies_ : copies_.emplace(access_, log_); }

std::vector<std::string> ReaderIndex::notes_on_copies() {
  std::map<std::string_view, std::set<std::string>> by_reason;
  for (const auto& [object, reason] : copies().unfollowed()) by_reason[reason].insert(object);
  std::vector<std::string> notes;
  notes.reserve(by_reason.size());
  for (const auto& [reason, objects] : by_reason) {
    notes.push_back(absl::StrCat("data copied at ",
                                 list_of(std::vector(objects.begin(), objects.end()), objects.size()), ": ", reason,
                                 ". Readers of the copied data may be missing from the report. Correct the statement "
                                 "or add the sources that it needs; otherwise review it by hand (docs/sensitive.md)"));
  }
  return notes;
}

std::vector<RouteReaders> ReaderIndex::routes_to_itself(const catalog::Table& table, const catalog::Estate& estate,
                                                        People people) {
  RouteFinder finder(access_, user_, Object::of(table), estate, people);
  finder.add_by_name();
  finder.add_views();
  finder.add_paths();
  finder.add_shared_files(shared_paths_.at(static_cast<std::size_t>(people)));
  finder.add_storage_routes(/*latent=*/false);
  return std::move(finder).take();
}

std::vector<RouteReaders> ReaderIndex::routes_to(const catalog::Table& table, const catalog::Estate& estate,
                                                 People people) {
  std::vector<RouteReaders> routes = routes_to_itself(table, estate, people);
  for (const Copy& copy : copies().of(table)) {
    for (RouteReaders& route : routes_to_itself(*copy.table, *copy.estate, people)) {
      Reader& terms = route.terms;
      const std::map<std::string, bool> arriving = columns_copied(table, copy, terms.columns, terms.masked);
      // A shallow clone lies on the files of its original.
      if (arriving.empty() || std::ranges::count(terms.via, table.name.str()) > 0) continue;
      terms.columns.clear();
      terms.masked.clear();
      for (const auto& [column, is_raw] : arriving) {
        terms.columns.push_back(column);
        if (!is_raw) terms.masked.push_back(column);
      }
      terms.table = table.name.str();
      terms.target_estate = estate.estate_name();
      terms.route = Route::kCopy;
      terms.via.insert(terms.via.end(), copy.via.begin(), copy.via.end());
      routes.push_back(std::move(route));
    }
  }
  return routes;
}

std::vector<RouteReaders> ReaderIndex::routes_to(const catalog::View& view, const catalog::Estate& estate,
                                                 People people) {
  RouteFinder finder(access_, user_, Object::of(access_.domain_of(estate).graph->summary(view)), estate, people);
  finder.add_by_name();
  finder.add_views();
  return std::move(finder).take();
}

std::vector<catalog::TableOverlap> ReaderIndex::sharing_files_with(const catalog::Table& table,
                                                                   const catalog::Estate& estate) {
  return RouteFinder(access_, user_, Object::of(table), estate, People::kNamed)
      .others_on_its_files(shared_paths_.at(static_cast<std::size_t>(People::kNamed)));
}

std::vector<RouteReaders> ReaderIndex::latent_routes_to(const catalog::Table& table, const catalog::Estate& estate) {
  RouteFinder finder(access_, user_, Object::of(table), estate, People::kNamed);
  finder.add_storage_routes(/*latent=*/true);
  return std::move(finder).take();
}

const std::vector<std::string>& ReaderIndex::notes() {
  if (notes_) return *notes_;
  notes_ = table_gaps(access_.warehouse());
  std::ranges::move(access_.gaps(), std::back_inserter(*notes_));
  std::ranges::move(notes_on_copies(), std::back_inserter(*notes_));
  std::vector<std::string> opaque;
  for (const AccessDomain& domain : access_.domains()) {
    for (const resolver::Summary* view : domain.views) {
      if (!view->code.empty() || !view->unknown_functions.empty()) opaque.push_back(Object::of(*view).str());
    }
  }
  if (!opaque.empty())
    notes_->push_back(
        absl::StrCat("what ", list_of(opaque, opaque.size()),
                     " may read: each calls custom code or an undefined function, so only the reads in its SQL are "
                     "checked. No export can show what code reads; review the code by hand (docs/blind-spots.md)"));
  if (const std::vector<std::string>& broken = gaps().broken; !broken.empty()) {
    notes_->push_back(
        absl::StrCat("what ", list_of(broken, broken.size()),
                     " may read: each is broken, for example by a missing table or column, so some of its reads may be "
                     "missed. Add the missing DDL or export, or repair the view (docs/gaps.md)"));
  }
  std::ranges::move(gap_lines(gaps(), Lines::kGrouped), std::back_inserter(*notes_));
  return *notes_;
}

bool ReaderIndex::is_complete() {
  const auto is_informed = [](const AccessDomain& domain) {
    return !domain.informed.empty() || !domain.clouds.empty() ||
           (domain.estate->tables().empty() && domain.views.empty());
  };
  return gaps().is_complete() && std::ranges::all_of(access_.domains(), is_informed);
}

const Coverage& ReaderIndex::gaps() {
  if (gaps_) return *gaps_;
  const SharedAccess none;
  std::vector<ResolvedView> views;
  for (const AccessDomain& domain : access_.domains()) {
    const ViewGaps gaps(*domain.estate);
    for (const resolver::Summary* view : domain.views)
      views.push_back({*view, *domain.graph, none, view->function, gaps.of(*view)});
  }
  gaps_ = gaps_of(access_.warehouse(), views);
  return *gaps_;
}

}  // namespace viewshed::analyzer::access
