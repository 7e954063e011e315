#include "analyzer/access/readers.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "analyzer/access/flow.h"
#include "analyzer/coverage.h"
#include "base/coverage_lines.h"
#include "base/limits.h"
#include "base/wording.h"
#include "resolver/path_schema.h"

namespace viewshed::analyzer::access {
namespace {

using Site = Gates::Site;

/// The table or view, as the thing in question.
Flow own_flow(Gate& gate, const Object& object) {
  std::vector<std::string> columns = object.columns();
  if (columns.empty()) {
    columns = gate.guarded_columns(object);
    std::ranges::move(gate.masked_columns(object), std::back_inserter(columns));
    std::erase(columns, kOtherColumns);
    columns.emplace_back(kOtherColumns);
  }
  Flow flow{.filtered = gate.filtered(object).sure()};
  for (const std::string& column : columns)
    flow.outputs.emplace_back(column, Carried{{column, gate.masked(object, column).sure()}});
  return flow;
}

Flow bare_flow(const catalog::Table& table) {
  Carried all;
  for (const std::string& column : Object::of(table).columns()) all[column];
  if (all.empty()) all[std::string(kOtherColumns)];
  return {.outputs = {{std::string(kOtherColumns), std::move(all)}}};
}

/// What `other`, on the same files, shows of `table`. Columns meet by name, or, in text files, by position. A table of
/// one column may take each line whole.
Flow shared_flow(Gate& gate, const catalog::Table& other, const catalog::Table& table) {
  Flow flow = own_flow(gate, Object::of(other));
  const std::vector<std::string> columns = Object::of(table).columns();
  const absl::flat_hash_set<std::string_view> names(columns.begin(), columns.end());
  for (std::size_t i = 0; i < flow.outputs.size() && !columns.empty(); ++i) {
    auto& [name, carried] = flow.outputs[i];
    if (names.contains(name)) continue;
    const Crowd masked = carried.begin()->second;
    carried.clear();
    const bool takes_all = name == kOtherColumns || other.columns.size() - other.partition_column_count == 1;
    if (takes_all) {
      for (const std::string& column : columns) carried[column] = masked;
    } else if (i < columns.size()) {
      carried[columns[i]] = masked;
    }
  }
  return flow;
}

/// Why the readers of the overlapping table may not get the files. Empty if they do.
std::string sharing_doubt(const catalog::TableOverlap& overlap) {
  const std::string name = overlap.table->name.str();
  if (overlap.relation == catalog::Overlap::kPossible) return name + " may not be on the same files";
  const bool lies_above = overlap.relation == catalog::Overlap::kInside && overlap.partition == nullptr;
  return lies_above ? name + " lies above the files, and not every reader descends" : "";
}

/// Gathers the ways to one table or view.
class WayFinder {
 public:
  WayFinder(Gates& gates, const std::optional<std::string>& user, const Object& target, const catalog::Estate& estate)
      : gates_(gates), user_(user), target_(target), home_(gates.site_of(estate)) {}

  std::vector<Way> take() && { return std::move(ways_); }

  void add_by_name() {
    for (const auto& gate : home_.gates) {
      const bool has_grants = gate->model() != Model::kStorage || target_.table == nullptr;
      const Audience readers = gate->reads(target_);
      const Flow flow = own_flow(*gate, target_);
      add({&home_, gate.get(), has_grants ? Route::kGrant : Route::kStorage}, &target_, readers, flow, {});
      if (gate->model() != Model::kSqlStandard) continue;
      const std::size_t before = ways_.size();
      add({&home_, gate.get(), Route::kGrant}, nullptr, Audience(gate->people().may_become_admin() - readers.sure()),
          flow, {});
      for (Way& way : std::span(ways_).subspan(before)) way.terms.conditions = {"after SET ROLE admin"};
    }
  }

  void add_views() {
    const auto starts = target_.table != nullptr ? gates_.naming(*target_.table) : home_.graph->readers(*target_.view);
    for (const auto& gate : starts.empty() ? Owned() : Owned(home_.gates)) {
      climb_from({&home_, gate.get(), Route::kView}, target_, own_flow(*gate, target_), starts, {});
    }
  }

  void add_paths() {
    const catalog::Table& table = *target_.table;
    resolver::ColumnMatcher matcher;
    for (const Gates::PathReader& reader : gates_.reading_files_of(table)) {
      const auto source = [&](const resolver::Input& input,
                              std::optional<std::string_view> name) -> std::optional<Carried> {
        if (&input != reader.input) return std::nullopt;
        Carried carried;
        for (const std::string& column : matcher.columns_behind(*input.path, name, table)) carried[column];
        return carried;
      };
      const bool is_sure = reader.relation >= catalog::Overlap::kInside ||
                           (reader.relation == catalog::Overlap::kContains && reader.input->path->recursive);
      for (const auto& gate : reader.site->gates) {
        Terms terms{reader.site, gate.get(), Route::kUri};
        if (!is_sure || reader.input->path->scanned)
          terms.doubt = absl::StrCat(reader.input->path->uri, " may not reach the files of ", target_.str());
        climb(terms, Ascent(*gate, *reader.site->graph, {&reader.view, 1}, source, {}), {});
      }
    }
  }

  void add_shared_files(CrowdedPaths& crowded) {
    std::vector<catalog::TableOverlap> others;
    for (const TableFiles& files : files_of(*target_.table, *home_.estate)) {
      for (const catalog::TableOverlap& overlap : tables_on(files, crowded)) {
        if (overlap.table != target_.table) others.push_back(overlap);
      }
    }
    // A table may overlap by its directory and by partitions. The surest counts.
    std::ranges::stable_partition(others,
                                  [](const catalog::TableOverlap& each) { return sharing_doubt(each).empty(); });
    absl::flat_hash_set<const catalog::Table*> seen;
    for (const catalog::TableOverlap& overlap : others) {
      if (!seen.insert(overlap.table).second) continue;
      const Site& site = gates_.site_of(*overlap.catalog);
      const Object other = Object::of(*overlap.table);
      for (const auto& gate : site.gates) {
        const Terms terms{&site, gate.get(), Route::kSharedFiles, sharing_doubt(overlap)};
        const Flow flow = shared_flow(*gate, *overlap.table, *target_.table);
        add(terms, &other, gate->reads(other), flow, {other.str()});
        climb_from(terms, other, flow, gates_.naming(*overlap.table), {other.str()});
      }
    }
  }

  void add_openings(bool latent) {
    const catalog::Table& table = *target_.table;
    const Flow flow = bare_flow(table);
    for (const Site& site : gates_.sites()) {
      for (const auto& gate : site.gates) {
        // Whom this list has already, or has no need of.
        Crowd known;
        if (&site == &home_ && (latent || gate->model() == Model::kStorage)) known = entitled_readers(*gate, table);
        if (latent) known |= gate->services();
        std::map<std::string, Crowd> listed_by_cause;
        for (const TableFiles& files : files_or_none(table, *home_.estate)) {
          for (const Opening& opening : gate->openings(table, files, &site != &home_)) {
            const bool is_latent = opening.kind == Opening::Kind::kClaim || opening.kind == Opening::Kind::kControl;
            if (is_latent != latent || opening.voids_grants) continue;
            Crowd& listed = listed_by_cause[opening.cause];
            const Audience who = opening.who - Audience(known | listed);
            listed |= who.sure();
            std::vector<std::string> via = {opening.kind == Opening::Kind::kClaim ? "a new table, by " + opening.cause
                                                                                  : opening.cause};
            if (!opening.means.empty()) via.push_back(opening.means);
            add({&site, gate.get(), opening.mount.empty() ? Route::kStorage : Route::kMount}, nullptr, who, flow, via);
          }
        }
      }
    }
  }

 private:
  using Owned = std::span<const std::unique_ptr<Gate>>;

  struct Terms {
    const Site* site = nullptr;
    Gate* gate = nullptr;
    Route route = Route::kGrant;
    /// What makes the whole route uncertain.
    std::string doubt;
  };

  /// Where many tables share files, each would go through all the others, so those that nobody reads are left out once.
  std::vector<catalog::TableOverlap> tables_on(const TableFiles& files, CrowdedPaths& crowded) {
    constexpr std::size_t kCrowd = 16;
    // One spelling is a glob to one table and a name to another, so what it resolved to counts too.
    CrowdedPaths::key_type key{home_.estate, files.stored->uri};
    for (const auto& each : files.path.targets)
      absl::StrAppend(&key.second, each.is_pattern ? "\n*" : "\n=", each.location.str());
    if (const auto found = crowded.find(key); found != crowded.end()) return found->second;
    auto tables = home_.estate->tables_overlapping(files.path).value_or(std::vector<catalog::TableOverlap>());
    if (tables.size() < kCrowd) return tables;
    std::erase_if(tables, [&](const catalog::TableOverlap& overlap) {
      const auto has_readers = [&](const auto& gate) {
        return !(gate->reads(Object::of(*overlap.table)).possible() & shown(*gate)).empty();
      };
      return gates_.naming(*overlap.table).empty() &&
             std::ranges::none_of(gates_.site_of(*overlap.catalog).gates, has_readers);
    });
    return crowded[key] = std::move(tables);
  }

  void climb_from(const Terms& terms, const Object& start, const Flow& flow,
                  std::span<const resolver::Summary* const> starts, const std::vector<std::string>& last) {
    const auto source = [&](const resolver::Input& input,
                            std::optional<std::string_view> name) -> std::optional<Carried> {
      const bool is_start = start.table != nullptr ? input.table == start.table : input.view == start.view;
      return is_start ? std::optional(carried_in(flow, name)) : std::nullopt;
    };
    if (!starts.empty()) climb(terms, Ascent(*terms.gate, *terms.site->graph, starts, source, flow.filtered), last);
  }

  void climb(const Terms& terms, const Ascent& ascent, const std::vector<std::string>& last) {
    Crowd sure;
    Crowd possible;
    for (const Ascent::Step* step : ascent.steps()) {
      if (step->view == target_.view) continue;
      const Object entry = Object::of(*step->view);
      Audience readers = terms.gate->reads(entry);
      if (step->height >= limits::kMaxListedViewChain) readers -= Audience(sure | (possible - readers.sure()));
      sure |= readers.sure();
      possible |= readers.possible();
      if ((readers.possible() & shown(*terms.gate)).empty()) continue;
      std::vector<std::string> via;
      for (const Ascent::Step* lower = step; lower != nullptr; lower = lower->lower)
        via.push_back(Object::of(*lower->view).str());
      via.insert(via.end(), last.begin(), last.end());
      add(terms, &entry, readers, step->flow, via);
    }
  }

  [[nodiscard]] const Crowd& shown(const Gate& gate) const {
    return user_ ? gate.people().asked() : gate.people().listed();
  }

  /// `entry` is what they name, if its columns can be granted apart.
  void add(const Terms& terms, const Object* entry, const Audience& sure_of_route, const Flow& flow,
           const std::vector<std::string>& via) {
    Gate& gate = *terms.gate;
    const Audience readers = terms.doubt.empty() ? sure_of_route : sure_of_route.in_doubt(terms.doubt);
    std::vector<Crowd> parts = {readers.possible() & shown(gate)};
    if (parts[0].empty()) return;
    const auto split_by = [&parts](const Crowd& crowd) {
      for (std::size_t i = parts.size(); i-- > 0 && !crowd.empty();) {
        Crowd inside = parts[i] & crowd;
        if (inside.empty() || inside == parts[i]) continue;
        parts[i] -= crowd;
        parts.push_back(std::move(inside));
      }
    };
    split_by(readers.sure());
    split_by(flow.filtered);
    const bool by_column = entry != nullptr && !gate.guarded_columns(*entry).empty();
    std::vector<Crowd> may_select;
    for (const auto& [name, carried] : flow.outputs) {
      if (by_column) split_by(may_select.emplace_back(gate.selects_column(*entry, name, nullptr).possible()));
      for (const auto& [column, masked] : carried) split_by(masked);
    }

    for (const Crowd& part : parts) {
      const PersonId person = part.first();
      Way way{.terms = {.table = target_.str(),
                        .route = terms.route,
                        .via = via,
                        .filtered = flow.filtered.contains(person),
                        .verdict = readers.verdict(person),
                        .conditions = readers.conditions(part),
                        .model = gate.model(),
                        .estate = std::string(terms.site->estate->estate_name()),
                        .target_estate = std::string(home_.estate->estate_name())},
              .principals = user_ && shown(gate).size() == 1 ? std::vector<std::string_view>{*user_}
                                                             : gate.people().names_of(part)};
      Carried arriving;
      for (std::size_t i = 0; i < flow.outputs.size(); ++i) {
        if (!by_column || may_select[i].contains(person)) merge(arriving, flow.outputs[i].second);
      }
      for (const auto& [column, masked] : arriving) {
        way.terms.columns.push_back(column);
        if (masked.contains(person)) way.terms.masked.push_back(column);
      }
      ways_.push_back(std::move(way));
    }
  }

  Gates& gates_;
  const std::optional<std::string>& user_;
  Object target_;
  const Site& home_;
  std::vector<Way> ways_;
};

}  // namespace

ReaderIndex::ReaderIndex(const catalog::Warehouse& warehouse,
                         std::span<const std::unique_ptr<resolver::ViewGraph>> graphs, const AccessOptions& options)
    : gates_(warehouse, graphs, options), user_(options.user) {}

std::vector<Way> ReaderIndex::ways_to(const catalog::Table& table, const catalog::Estate& estate) {
  WayFinder finder(gates_, user_, Object::of(table), estate);
  finder.add_by_name();
  finder.add_views();
  finder.add_paths();
  finder.add_shared_files(crowded_);
  finder.add_openings(/*latent=*/false);
  return std::move(finder).take();
}

std::vector<Way> ReaderIndex::ways_to(const catalog::View& view, const catalog::Estate& estate) {
  WayFinder finder(gates_, user_, Object::of(gates_.site_of(estate).graph->summary(view)), estate);
  finder.add_by_name();
  finder.add_views();
  return std::move(finder).take();
}

std::vector<Way> ReaderIndex::latent_ways_to(const catalog::Table& table, const catalog::Estate& estate) {
  WayFinder finder(gates_, user_, Object::of(table), estate);
  finder.add_openings(/*latent=*/true);
  return std::move(finder).take();
}

const std::vector<std::string>& ReaderIndex::notes() {
  if (notes_) return *notes_;
  notes_ = table_gaps(gates_.warehouse());
  std::ranges::move(gates_.gaps(), std::back_inserter(*notes_));
  std::vector<std::string> opaque;
  for (const Site& site : gates_.sites()) {
    for (const resolver::Summary* view : site.views) {
      if (!view->code.empty() || !view->unknown_functions.empty()) opaque.push_back(Object::of(*view).str());
    }
  }
  if (!opaque.empty())
    notes_->push_back(absl::StrCat("what ", list_of(opaque, opaque.size()), " may read: it runs code"));
  if (const std::vector<std::string>& broken = gaps().broken; !broken.empty()) {
    notes_->push_back(
        absl::StrCat("what ", list_of(broken, broken.size()), " may read: the text names what no source defines"));
  }
  std::ranges::move(gap_lines(gaps(), Lines::kGrouped), std::back_inserter(*notes_));
  return *notes_;
}

bool ReaderIndex::is_complete() {
  const auto is_informed = [](const Site& site) {
    return !site.informed().empty() || (site.estate->tables().empty() && site.views.empty());
  };
  return gaps().is_complete() && std::ranges::all_of(gates_.sites(), is_informed);
}

const Coverage& ReaderIndex::gaps() {
  if (gaps_) return *gaps_;
  const Grants none((catalog::EstateFacts()));
  std::vector<ResolvedView> views;
  for (const Site& site : gates_.sites()) {
    const ViewGaps gaps(*site.estate);
    for (const resolver::Summary* view : site.views)
      views.push_back({*view, *site.graph, none, view->function, gaps.of(*view)});
  }
  gaps_ = gaps_of(gates_.warehouse(), views);
  return *gaps_;
}

}  // namespace viewshed::analyzer::access
