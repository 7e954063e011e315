#include "analyzer/coverage.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <map>

#include "analyzer/view_problems.h"
#include "base/wording.h"
#include "catalog/storage.h"

namespace viewshed::analyzer {
namespace {

using Status = resolver::Summary::Status;

/// Gathers objects by the reason why something about them is unknown, so that one reason is one note.
class Gaps {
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
        notes.push_back(absl::StrCat(count_of(objects_.size() - kReasonsShown, "more gap"), " like these"));
        return;
      }
      notes.push_back(absl::StrCat(gap.first, " ", list_of(objects, objects.size()), ": ", gap.second));
    }
  }

 private:
  std::map<std::pair<std::string_view, std::string>, std::vector<std::string>> objects_;
};

void add_table_gaps(const catalog::Estate& estate, Gaps& gaps) {
  constexpr std::string_view kWhat = "the files of";
  for (const catalog::Table* table : estate.tables()) {
    const catalog::ResolvedPath& location = estate.location_of(*table);
    if (!catalog::has_files(table->storage)) {
      gaps.add("the data of", "another system keeps it, not a file system", table->name.str());
    } else if (table->location.uri.empty()) {
      gaps.add(kWhat, "no source gives a location", table->name.str());
    } else if (absl::StrContainsIgnoreCase(table->storage.input_format, "SymlinkTextInputFormat")) {
      gaps.add(kWhat, "its files only list other files", table->name.str());
    } else if (!location.unknown.empty()) {
      gaps.add(kWhat, location.unknown, table->name.str());
    }
  }
}

void add_view_gaps(const ResolvedView& view, Gaps& gaps) {
  constexpr std::string_view kWhat = "the paths in";
  for (const resolver::Input& input : view.summary.inputs) {
    if (!input.path) continue;
    if (!input.path->location.unknown.empty()) {
      gaps.add(kWhat, input.path->location.unknown, view.name());
    } else if (!input.path->tables) {
      gaps.add(kWhat, "some tables could lie anywhere", view.name());
    }
  }
  if (!view.summary.code.empty()) gaps.add("the code in", "metadata does not show what it reads", view.name());
  if (view.summary.status == Status::kDeclined) return;
  for (const std::string& function : view.summary.unknown_functions) {
    gaps.add("the code in", absl::StrCat("no source defines the function ", function), view.name());
  }
}

Coverage::Declined declined(const ResolvedView& view, Excerpts& excerpts) {
  const Problem* problem = main_problem(view.summary);
  return {.object = view.name(),
          .estate = std::string(view.estate()),
          .reason = problem != nullptr ? excerpts.message_of(*problem) : "its text could not be analysed",
          .position = position_of(problem != nullptr ? problem->place : view.summary.view->place)};
}

}  // namespace

Coverage coverage_of(const catalog::Warehouse& warehouse, std::span<const ResolvedView> views, Excerpts& excerpts) {
  const catalog::LoadReport& report = warehouse.report();
  Coverage coverage{.skipped_files = report.files_skipped,
                    .skipped_statements = report.statements_skipped,
                    .warnings = excerpts.errors_of(report.warnings)};
  Gaps gaps;
  for (const ResolvedView& view : views) {
    const Status status = view.summary.status;
    if (view.function == nullptr && status != Status::kDeclined) ++coverage.analyzed;
    if (status == Status::kDeclined) coverage.declined.push_back(declined(view, excerpts));
    if (status == Status::kBroken) coverage.broken.push_back(view.name());
    add_view_gaps(view, gaps);
  }
  std::ranges::sort(coverage.broken);
  for (const Problem& error : report.errors) {
    coverage.declined.push_back({.object = error.place.source ? where(error.place) : "sources",
                                 .reason = excerpts.message_of(error),
                                 .position = position_of(error.place)});
  }

  for (const auto& estate : warehouse.estates()) {
    coverage.tables += estate->tables().size();
    coverage.views += estate->views().size();
    add_table_gaps(*estate, gaps);
  }
  gaps.write_to(coverage.notes);
  return coverage;
}

std::vector<std::string> table_gaps(const catalog::Warehouse& warehouse) {
  Gaps gaps;
  for (const auto& estate : warehouse.estates()) add_table_gaps(*estate, gaps);
  std::vector<std::string> notes;
  gaps.write_to(notes);
  return notes;
}

}  // namespace viewshed::analyzer
