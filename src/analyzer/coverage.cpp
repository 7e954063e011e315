#include "analyzer/coverage.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <functional>
#include <map>

#include "analyzer/view_problems.h"
#include "base/sorting.h"
#include "base/wording.h"
#include "catalog/storage.h"

namespace viewshed::analyzer {
namespace {

using Status = resolver::Summary::Status;

/// Gathers objects by the reason why something about them is unknown, so that one reason is one note.
class Notes {
 public:
  void add(std::string_view what, std::string_view why, std::string object) {
    std::vector<std::string>& objects = objects_[{what, std::string(why)}];
    if (objects.empty() || objects.back() != object) objects.push_back(std::move(object));
  }

  void write_to(std::vector<std::string>& notes) const {
    constexpr std::size_t kReasonsShown = 100;
    std::size_t shown = 0;
    for (const auto& [gap, objects] : objects_) {
      if (++shown > kReasonsShown) {
        notes.push_back(absl::StrCat(count_of(objects_.size() - kReasonsShown, "more gap"),
                                     " like these, not listed. Close those above to see the rest"));
        return;
      }
      notes.push_back(absl::StrCat(gap.first, " ", list_of(objects, objects.size()), ": ", gap.second));
    }
  }

 private:
  std::map<std::pair<std::string_view, std::string>, std::vector<std::string>> objects_;
};

/// A program's temporary view, which stands among the tables only so that views may name it.
bool is_data_frame(const catalog::Table* table) { return table->storage.format == "dataframe"; }

void add_table_notes(const catalog::Estate& estate, Notes& notes) {
  constexpr std::string_view kWhat = "the files of";
  for (const catalog::Table* table : estate.tables()) {
    if (is_data_frame(table)) continue;
    const catalog::ResolvedPath& location = estate.location_of(*table);
    if (!catalog::has_files(table->storage)) {
      notes.add("the data of",
                "the data is in another system, such as a JDBC database, so other ways to read it are skipped. No "
                "export can supply them; review access in that system (docs/blind-spots.md)",
                table->name.str());
    } else if (table->location.uri.empty()) {
      notes.add(kWhat,
                "no location was given, so reads by path and shared files are skipped. Add DDL with a LOCATION, or a "
                "snapshot of the metastore (docs/snapshot.md)",
                table->name.str());
    } else if (absl::StrContainsIgnoreCase(table->storage.input_format, "SymlinkTextInputFormat")) {
      notes.add(kWhat,
                "a symlink table's directory holds only manifests that list the real data files. viewshed does not "
                "open manifests, so access to the data files is skipped. No export can supply them; read the manifests "
                "by hand (docs/blind-spots.md)",
                table->name.str());
    } else if (!location.unknown.empty()) {
      notes.add(kWhat,
                absl::StrCat(location.unknown,
                             ". The real location is unknown, so other ways to read the files may be missed. Correct "
                             "the location, or add the mounts, core-site.xml, volume, access point or --set variable "
                             "that it needs (docs/locations.md)"),
                table->name.str());
    }
  }
}

void add_code_notes(const ResolvedView& view, Notes& notes) {
  if (!view.summary.code.empty())
    notes.add("the code in",
              "metadata does not show what custom code reads, so only the reads in the SQL are checked. No export can "
              "supply this; review the code by hand (docs/blind-spots.md)",
              view.name());
  if (view.summary.status == Status::kDeclined) return;
  for (const std::string& function : view.summary.unknown_functions) {
    notes.add("the code in",
              absl::StrCat("no source defines the function ", function,
                           ", so anything that it reads is missed. Add its CREATE FUNCTION statement, or an export "
                           "that includes functions (docs/exports.md)"),
              view.name());
  }
}

Coverage::Declined gap_of(const ResolvedView& view, Excerpts& excerpts) {
  const resolver::Summary& summary = view.summary;
  const std::optional<Problem> path = summary.status == Status::kDeclined ? std::nullopt : unknown_path_in(summary);
  const Problem* problem = path ? &*path : main_problem(view);
  return {
      .object = view.name(),
      .estate = std::string(view.estate()),
      .reason =
          problem != nullptr
              ? excerpts.message_of(*problem)
              : "its SQL could not be analysed, so it may read more than is reported; review it by hand (docs/gaps.md)",
      .position = position_of(problem != nullptr ? problem->place : summary.view->place)};
}

/// Fills `declined`, `broken`, `missing`, `unknown_paths` and `accepted`.
void add_gaps_of_views(std::span<const ResolvedView> views, const catalog::Acceptances& acceptances, Excerpts& excerpts,
                       Coverage& coverage) {
  const AcceptedNames accepted_objects(acceptances.objects);
  std::map<std::pair<std::string, std::string>, Coverage::Missing> databases;
  for (const ResolvedView& view : views) {
    const ViewGap& gap = view.gap;
    if (!gap.is_declined && !gap.is_broken && !gap.has_unknown_path && gap.missing.empty()) continue;
    if (const std::string* reason = accepted_objects.reason_for(view.name())) {
      coverage.accepted.push_back({view.name(), std::string(view.estate()), *reason});
      continue;
    }
    if (gap.is_declined) coverage.declined.push_back(gap_of(view, excerpts));
    if (gap.has_unknown_path) coverage.unknown_paths.push_back(gap_of(view, excerpts));
    if (gap.is_broken) coverage.broken.push_back(view.name());
    absl::flat_hash_set<std::string_view> counted;
    for (const resolver::Input* input : gap.missing) {
      Coverage::Missing& missing = databases[{std::string(view.estate()), input->missing.database}];
      missing.tables.push_back(input->missing.str());
      if (counted.insert(input->missing.database).second) ++missing.views_count;
    }
  }
  std::ranges::sort(coverage.broken);

  const AcceptedNames accepted_databases(acceptances.databases);
  for (auto& [key, missing] : databases) {
    std::tie(missing.estate, missing.database) = key;
    if (const std::string* reason = accepted_databases.reason_for(missing.database)) {
      coverage.accepted.push_back({missing.database, missing.estate, *reason});
      continue;
    }
    sort_unique(missing.tables);
    coverage.missing.push_back(std::move(missing));
  }
}

/// A fault at one place of an export is declined there, and also leaves its file unread.
void add_gaps_of_sources(const catalog::LoadReport& report, Excerpts& excerpts, Coverage& coverage) {
  absl::flat_hash_set<std::string_view> unread;
  absl::flat_hash_set<std::pair<std::string, std::string>> said;
  for (const Problem& error : report.errors) {
    const Place& place = error.place;
    const bool is_unread =
        place.source && (error.code == ProblemCode::kUnreadFile || error.code == ProblemCode::kIncompleteExport);
    if (is_unread && unread.insert(place.source->name()).second) {
      coverage.unread.push_back({place.source->name(), excerpts.message_of(error)});
      if (error.code == ProblemCode::kUnreadFile && place.span.end == 0) continue;
    }
    Coverage::Declined gap{.object = place.source ? where(place) : "sources",
                           .reason = excerpts.message_of(error),
                           .position = position_of(place)};
    // A function's statement is replayed at each call.
    if (said.emplace(gap.object, gap.reason).second) coverage.declined.push_back(std::move(gap));
  }
  for (const auto& [subject, reason] : report.accepted)
    coverage.accepted.push_back({.object = subject, .reason = reason});
}

}  // namespace

Coverage coverage_of(const catalog::Warehouse& warehouse, std::span<const ResolvedView> views, Excerpts& excerpts) {
  const catalog::LoadReport& report = warehouse.report();
  Coverage coverage{.skipped_files = report.files_skipped,
                    .skipped_statements = report.statements_skipped,
                    .warnings = excerpts.errors_of(report.warnings),
                    .assumptions = report.assumptions};
  add_gaps_of_views(views, report.acceptances, excerpts, coverage);
  add_gaps_of_sources(report, excerpts, coverage);
  Notes notes;
  for (const ResolvedView& view : views) {
    if (view.function == nullptr && !view.gap.is_declined) ++coverage.analyzed;
    add_code_notes(view, notes);
  }
  for (const auto& estate : warehouse.estates()) {
    coverage.tables += static_cast<std::size_t>(std::ranges::count_if(estate->tables(), std::not_fn(is_data_frame)));
    coverage.views += estate->views().size();
    add_table_notes(*estate, notes);
  }
  notes.write_to(coverage.notes);
  return coverage;
}

std::vector<std::string> table_gaps(const catalog::Warehouse& warehouse) {
  Notes notes;
  for (const auto& estate : warehouse.estates()) add_table_notes(*estate, notes);
  std::vector<std::string> texts;
  notes.write_to(texts);
  return texts;
}

Coverage gaps_of(const catalog::Warehouse& warehouse, std::span<const ResolvedView> views) {
  Excerpts excerpts(warehouse.secrets());
  Coverage coverage;
  add_gaps_of_views(views, warehouse.report().acceptances, excerpts, coverage);
  add_gaps_of_sources(warehouse.report(), excerpts, coverage);
  return coverage;
}

}  // namespace viewshed::analyzer
