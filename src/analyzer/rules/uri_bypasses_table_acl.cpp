#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <tuple>

#include "analyzer/path_findings.h"
#include "analyzer/rule.h"
#include "base/limits.h"
#include "resolver/expansion/path_fix.h"
#include "resolver/lineage.h"

namespace viewshed::analyzer {
namespace {
namespace uri_bypasses_table_acl {

using catalog::Overlap;
using catalog::ResolvedPath;
using catalog::TableOverlap;

constexpr RuleInfo kInfo{
    .id = "uri-bypasses-table-acl",
    .severity = Severity::kHigh,
    .summary = "A view reads the files of a table or partition by path, instead of by the table's name.",
    .why =
        "Grants, masks and row filters apply only when a table is read by name. A read by path skips them. Anyone who "
        "may use the view, or a view built on it, gets the data. Before it compares paths, viewshed resolves mounts, "
        "volumes, the default file system and equivalent schemes such as `s3` and `s3a`. Reading a Unity Catalog table "
        "by its URI is not reported, because Unity Catalog still checks that table's privileges.",
    .remedy =
        "Read the table by name. If the path covers the whole table or whole partitions, the finding includes the "
        "corrected statement.",
    .given = "CREATE TABLE hr.pay (id INT, salary INT) USING parquet LOCATION 's3a://lake/hr/pay';",
    .bad = "CREATE VIEW mart.pay AS SELECT id, salary FROM parquet.`s3://lake/hr/pay`;",
    .good = "CREATE VIEW mart.pay AS SELECT id, salary FROM hr.pay;",
};

// Each try at a fix resolves the whole view again, and thousands of tables may share a path.
constexpr std::size_t kFixesTried = 3;

/// Where a path and a table's files meet.
struct Meeting {
  const catalog::StoredPath* stored = nullptr;
  Overlap overlap = Overlap::kDisjoint;
  ResolvedPath::Target read;
  ResolvedPath::Target files;
  bool is_partition = false;
};

Meeting meeting_at(const ResolvedPath& path, const catalog::StoredPath& stored, const catalog::Catalog& catalog) {
  Meeting meeting{&stored};
  if (stored.uri.empty()) return meeting;
  const ResolvedPath location = catalog.file_systems().resolve(stored.uri, catalog::FileSystems::Globs::kLiteral);
  for (const ResolvedPath::Target& read : path.targets) {
    for (const ResolvedPath::Target& files : location.targets) {
      const Overlap overlap = relate(read, files);
      if (overlap > meeting.overlap) meeting = {&stored, overlap, read, files};
    }
  }
  return meeting;
}

Meeting find_meeting(const ResolvedPath& path, const TableOverlap& overlap) {
  Meeting table = meeting_at(path, overlap.table->location, *overlap.catalog);
  if (overlap.partition == nullptr || table.overlap >= Overlap::kInside) return table;
  Meeting partition = meeting_at(path, overlap.partition->location, *overlap.catalog);
  partition.is_partition = !overlap.partition->values.empty();
  return partition.overlap > table.overlap ? partition : table;
}

bool plainly_overlap(std::string_view a, std::string_view b) {
  return a.starts_with(absl::StripSuffix(b, "/")) || b.starts_with(absl::StripSuffix(a, "/"));
}

/// Shows where the table is stored, and how two spellings that look unrelated came to meet.
void explain(Draft& draft, const Meeting& meeting) {
  const catalog::StoredPath& stored = *meeting.stored;
  const std::string owner = (meeting.is_partition ? "a partition of " : "") + draft.target;
  draft.marks.push_back({stored.place, stored.derived ? absl::StrCat("stored by default at ", stored.uri)
                                                      : absl::StrCat(owner, " is stored here")});

  const catalog::Mount* table_mount = meeting.files.mount;
  const catalog::Mount* path_mount = meeting.read.mount;
  if (path_mount != nullptr) draft.mount = path_mount->mount_point;
  if (table_mount != nullptr) draft.mount = table_mount->mount_point;
  if (plainly_overlap(draft.uri, stored.uri)) {
    if (!stored.place.source) draft.notes.push_back(absl::StrCat(owner, " is stored at ", stored.uri));
    return;
  }
  if (table_mount != nullptr) draft.notes.push_back(describe(*table_mount));
  if (path_mount != nullptr && path_mount != table_mount) draft.notes.push_back(describe(*path_mount));
  if (!draft.mount.empty() || meeting.overlap == Overlap::kDisjoint) return;
  if (meeting.read.location == meeting.files.location) {
    draft.notes.push_back("both paths resolve to " + meeting.files.location.str());
  } else {
    draft.notes.push_back(
        absl::StrCat("the two paths resolve to ", meeting.read.location.str(), " and ", meeting.files.location.str()));
  }
}

struct Fix {
  std::string table;
  std::string statement;
  const catalog::Table* reads = nullptr;
};

/// Only the best guarded tables are tried: a fix that read a more open copy would keep the exposure and hide it.
Fix find_fix(const ResolvedView& view, const resolver::Input& input) {
  std::vector<std::pair<std::size_t, const TableOverlap*>> candidates;
  for (const TableOverlap& overlap : *input.path->tables) {
    if (overlap.relation < Overlap::kInside || overlap.catalog != &view.graph.catalog()) continue;
    candidates.emplace_back(input.path->tables->size() > 1 ? view.access.openness(*overlap.table) : 0, &overlap);
  }
  std::ranges::stable_sort(candidates, {}, [](const auto& candidate) {
    return std::tuple(candidate.first, candidate.second->relation != Overlap::kSame, candidate.second->table->external);
  });
  for (std::size_t i = 0; i < std::min(candidates.size(), kFixesTried); ++i) {
    const auto& [readers, overlap] = candidates[i];
    if (readers > candidates.front().first) break;
    if (auto statement = resolver::read_table_instead(view.graph, view.summary, input, *overlap)) {
      return {overlap->table->name.str(), *std::move(statement), overlap->table};
    }
  }
  return {};
}

std::string help_for(const ResolvedView& view, const TableOverlap& overlap, const Fix& fix) {
  const std::string table = overlap.table->name.str();
  if (!fix.table.empty() && fix.table != table) {
    return absl::StrCat("read FROM ", fix.table, " instead: of the tables on these files, it has the fewest readers");
  }
  if (overlap.catalog != &view.graph.catalog()) return absl::StrCat("read ", table, " through its own catalog instead");
  if (overlap.relation >= Overlap::kInside) return absl::StrCat("read FROM ", table, " instead");
  return absl::StrCat("narrow the path, and read FROM ", table, " if the view needs that table's rows");
}

void check(const ResolvedView& view, Findings& findings) {
  std::vector<const resolver::Input*> bypasses;
  for (const resolver::Input& input : view.summary.inputs) {
    if (input.path && input.path->tables && !input.path->tables->empty()) bypasses.push_back(&input);
  }
  for (std::size_t i = 0; i < bypasses.size(); ++i) {
    const resolver::Input& input = *bypasses[i];
    const bool can_fix =
        i < limits::kMaxPathsFixed && view.function == nullptr && !view.is_query() && !input.path->scanned;
    const Fix fix = can_fix ? find_fix(view, input) : Fix();
    const catalog::Table* governing =
        access::governing_table(input.path->location, input.path->uri, view.graph.catalog());
    for (const TableOverlap& overlap : *input.path->tables) {
      if (overlap.table == governing) continue;
      const std::string table = overlap.table->name.str();
      const std::string_view estate = overlap.catalog->estate_name();
      const std::string title = estate == view.estate() || estate.empty() ? table : absl::StrCat(table, " in ", estate);
      Draft& draft = add_path_finding(findings, kInfo, view, input,
                                      absl::StrCat(verb_for(overlap.relation), " the files of ", title, " by URI"),
                                      "skips the policies on " + table);
      draft.target = table;
      draft.target_estate = estate;
      draft.columns = resolver::exposed_columns(view.summary, input, *overlap.table);
      draft.chain = {view.name(), "files of " + table};
      draft.help = help_for(view, overlap, fix);
      draft.fix = fix.statement;
      draft.fix_reads = fix.reads;
      draft.exposed = {overlap.table, overlap.catalog};
      draft.path = &input;
      draft.path_estate = &view.graph.catalog();
      explain(draft, find_meeting(input.path->location, overlap));
      set_overlap(draft, *input.path, overlap.relation, "the table's directory");
      if (draft.fix.empty()) continue;
      if (bypasses.size() > 1)
        draft.notes.emplace_back(
            "the view has other such reads, and the fix changes only this one; apply it, then audit again");
    }
  }
}

}  // namespace uri_bypasses_table_acl
}  // namespace

constexpr Rule kUriBypassesTableAcl{.info = uri_bypasses_table_acl::kInfo, .check_view = uri_bypasses_table_acl::check};

}  // namespace viewshed::analyzer
