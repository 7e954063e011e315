#include <absl/strings/str_cat.h>

#include "analyzer/path_findings.h"
#include "analyzer/rule.h"

namespace viewshed::analyzer {
namespace {
namespace uri_bypasses_mount {

constexpr RuleInfo kInfo{
    .id = "uri-bypasses-mount",
    .severity = Severity::kMedium,
    .summary = "A view reads mounted storage by its cloud URI instead of through the mount.",
    .why =
        "Databricks chooses the credential by how a path is written. A cloud URI never uses the mount's credential. "
        "The view therefore works on any cluster that has its own access to the storage, even after the mount is "
        "changed or removed.",
    .remedy = "Make the view read a table over those files, and remove the cluster's direct access to the storage.",
    .mounts = "mountPoint,source\n/mnt/surveys,s3a://lake/surveys",
    .bad = "CREATE VIEW mart.survey AS SELECT * FROM json.`s3a://lake/surveys/2024`;",
    .good =
        "CREATE TABLE hr.survey (answer STRING) USING json LOCATION '/mnt/surveys/2024';\n"
        "CREATE VIEW mart.survey AS SELECT * FROM hr.survey;",
};

void check(const ResolvedView& view, Findings& findings) {
  for (const resolver::Input& input : view.summary.inputs) {
    if (!input.path || !input.path->location.is_cloud_uri) continue;
    const auto overlaps = view.graph.catalog().file_systems().mounts_overlapping(input.path->location);
    if (overlaps.empty()) continue;
    // The URI is the one cause, however many mounts cover it.
    const catalog::MountOverlap& closest = overlaps.front();
    const std::string& mount_point = closest.mount->mount_point;
    Draft& draft = add_path_finding(
        findings, kInfo, view, input,
        absl::StrCat(verb_for(closest.relation), " storage of the mount ", mount_point, " by cloud URI"),
        "does not use the mount's credentials");
    draft.mount = mount_point;
    draft.path = &input;
    draft.path_estate = &view.graph.catalog();
    draft.notes.push_back(describe(*closest.mount));
    draft.help = "make the view read a table over these files, and remove the cluster's direct access to the storage";
    set_overlap(draft, *input.path, closest.relation, "the mount's source");
  }
}

}  // namespace uri_bypasses_mount
}  // namespace

constexpr Rule kUriBypassesMount{.info = uri_bypasses_mount::kInfo, .check_view = uri_bypasses_mount::check};

}  // namespace viewshed::analyzer
