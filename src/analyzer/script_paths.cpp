#include "analyzer/script_paths.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "analyzer/access/object.h"
#include "analyzer/path_findings.h"
#include "analyzer/relation.h"
#include "base/wording.h"

namespace viewshed::analyzer {
namespace {

constexpr std::size_t kUsesShown = 5;
constexpr std::size_t kUsesListed = 20;

using UsesByTable = absl::flat_hash_map<const catalog::Table*, std::vector<TableUsedByPath::Use>>;

void note_path_use(const catalog::PathUse& use, const catalog::Estate& estate, UsesByTable& uses) {
  // Of a path with a variable, the folder before it is known.
  const std::size_t variable = use.uri.find("${");
  const bool is_whole = variable == std::string::npos;
  const std::string_view known =
      std::string_view(use.uri).substr(0, is_whole ? variable : use.uri.rfind('/', variable) + 1);
  if (known.empty()) return;
  const catalog::ResolvedPath path = estate.file_systems().resolve(
      known, use.writes ? catalog::FileSystems::Globs::kLiteral : catalog::FileSystems::Globs::kExpand);
  const bool is_glob = std::ranges::any_of(path.targets, &catalog::ResolvedPath::Target::is_pattern) &&
                       std::ranges::none_of(path.targets, &catalog::ResolvedPath::Target::is_guess);
  const catalog::Table* governing = access::governing_table(path, use.uri, estate);
  for (const catalog::TableOverlap& overlap :
       estate.tables_overlapping(path).value_or(std::vector<catalog::TableOverlap>())) {
    if (overlap.table == governing) continue;
    const bool is_near = is_whole && (overlap.relation == catalog::Overlap::kContains || is_glob);
    if (overlap.relation < catalog::Overlap::kInside && !is_near) continue;
    uses[overlap.table].push_back({&use, is_whole ? overlap.relation : catalog::Overlap::kInside, path.mount()});
  }
}

void put_in_order(std::vector<TableUsedByPath::Use>& uses) {
  const auto order = [](const TableUsedByPath::Use& each) {
    const Position at = position_of(each.use->place);
    return std::tuple(each.relation < catalog::Overlap::kInside, at.file, at.line, at.column, each.use->writes);
  };
  std::ranges::stable_sort(uses, {}, order);
  // A loop passes one place many times.
  uses.erase(std::ranges::unique(uses, {}, order).begin(), uses.end());
}

}  // namespace

std::string TableUsedByPath::predicate() const {
  const auto writes = [](const Use& each) { return each.use->writes; };
  const std::string_view verb =
      std::ranges::all_of(uses, writes) ? "written" : (std::ranges::any_of(uses, writes) ? "read and written" : "read");
  return absl::StrCat(is_certain() ? "is " : "may be ", verb, " by path in ", count_of(uses.size(), "place"));
}

void TableUsedByPath::write_to(Draft& draft) const {
  const Use& first = uses.front();
  draft.relation = relation_of(first.relation);
  draft.marks.clear();
  std::vector<std::string> further;
  for (const Use& each : uses) {
    if (draft.marks.size() < kUsesShown) {
      draft.marks.push_back(
          {each.use->place, absl::StrCat(each.use->writes ? "writes " : "reads ", mask_secrets(each.use->uri))});
    } else if (further.size() < kUsesListed) {
      further.push_back(where(each.use->place));
    }
  }
  if (!further.empty()) draft.notes.push_back("also at " + list_of(further, uses.size() - kUsesShown, kUsesListed));
  if (first.mount != nullptr) {
    draft.mount = first.mount->mount_point;
    draft.notes.push_back(describe(*first.mount));
  }
  if (!is_certain()) {
    draft.confidence = Confidence::kMedium;
    draft.notes.emplace_back(
        "the path is a parent directory of the table, or a glob; viewshed does not list storage, so it cannot confirm "
        "which files are used");
  }
  const std::string name = table->name.str();
  draft.help = absl::StrCat("use the table's name, as in spark.table(\"", name, "\") or saveAsTable(\"", name, "\")");
}

std::vector<TableUsedByPath> tables_used_by_path(const catalog::Warehouse& warehouse) {
  UsesByTable uses;
  for (const auto& estate : warehouse.estates()) {
    for (const catalog::PathUse& use : estate->facts().path_uses) note_path_use(use, *estate, uses);
  }
  std::vector<TableUsedByPath> tables;
  for (const auto& estate : warehouse.estates()) {
    for (const catalog::Table* table : estate->tables()) {
      auto found = uses.extract(table);
      if (!found) continue;
      put_in_order(found.mapped());
      tables.push_back({table, estate.get(), std::move(found.mapped())});
    }
  }
  return tables;
}

}  // namespace viewshed::analyzer
