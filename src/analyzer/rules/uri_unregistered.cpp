#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <array>

#include "analyzer/path_findings.h"
#include "analyzer/rule.h"
#include "analyzer/view_gaps.h"
#include "base/wording.h"

namespace viewshed::analyzer {
namespace {
namespace uri_unregistered {

constexpr RuleInfo kInfo{
    .id = "uri-unregistered",
    .severity = Severity::kLow,
    .summary = "A view reads files by path, and the files belong to no table.",
    .why =
        "No table ACL protects these files, and the catalog does not show who else uses them. Sometimes the path "
        "cannot be compared with every table, for example when the list of mounts is missing. The finding then says "
        "so, and has low confidence.",
    .remedy = "Create a table over the files, grant access to it, and read it by name.",
    .bad = "CREATE VIEW mart.leads AS SELECT * FROM csv.`s3a://lake/landing/leads`;",
    .good =
        "CREATE TABLE sales.leads (email STRING) USING csv LOCATION 's3a://lake/landing/leads';\n"
        "CREATE VIEW mart.leads AS SELECT * FROM sales.leads;",
};

void add_unclaimed(const ResolvedView& view, const resolver::Input& input, Findings& findings) {
  Draft& draft = add_path_finding(findings, kInfo, view, input, "reads files that belong to no table",
                                  "no table ACL protects these files");
  if (const catalog::Mount* mount = input.path->location.mount()) draft.mount = mount->mount_point;
  draft.help = "create a table over the files, and read it by name";
  const auto* estate = dynamic_cast<const catalog::Estate*>(&view.graph.catalog());
  if (estate == nullptr || estate->tables_lacking_partitions().empty()) return;
  const auto tables = estate->tables_lacking_partitions();
  draft.confidence = Confidence::kMedium;
  draft.notes.push_back(absl::StrCat("no source lists the partitions of ",
                                     list_of(std::array{tables.front()->name.str()}, tables.size()),
                                     ", so one of those partitions could be stored at this path"));
}

void add_unknown(const ResolvedView& view, const resolver::Input& input, Findings& findings) {
  Draft& draft = add_path_finding(findings, kInfo, view, input, "reads files that may or may not belong to a table",
                                  "may be a table's files");
  draft.confidence = Confidence::kLow;
  if (input.path->location.unknown.empty()) {
    draft.notes.emplace_back(
        "some tables are under a mount that no source defines, so their files could be at this path");
  }
  draft.help = how_to_place(*input.path);
}

void check(const ResolvedView& view, Findings& findings) {
  for (const resolver::Input& input : view.summary.inputs) {
    if (!input.path || (input.path->tables && !input.path->tables->empty())) continue;
    // A volume's own privileges govern its files.
    if (!input.path->location.volume.name.empty() && input.path->location.unknown.empty()) continue;
    // `view-not-analyzed` names the unset variable already.
    if (view.summary.status == resolver::Summary::Status::kDeclined && absl::StrContains(input.path->uri, "${"))
      continue;
    if (input.path->tables && input.path->location.unknown.empty()) {
      // In text that did not parse, a string such as '/home' is seldom a path.
      if (!input.path->scanned || !input.path->uri.starts_with('/')) add_unclaimed(view, input, findings);
    } else {
      add_unknown(view, input, findings);
    }
  }
}

}  // namespace uri_unregistered
}  // namespace

constexpr Rule kUriUnregistered{.info = uri_unregistered::kInfo, .check_view = uri_unregistered::check};

}  // namespace viewshed::analyzer
