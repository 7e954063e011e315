#include "analyzer/path_findings.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

namespace viewshed::analyzer {
namespace {

using catalog::Overlap;
using Target = catalog::ResolvedPath::Target;

void doubt(Draft& draft, Confidence at_most, std::string why) {
  draft.confidence = std::min(draft.confidence, at_most);
  draft.notes.push_back(std::move(why));
}

void doubt_possible_overlap(Draft& draft, const catalog::ResolvedPath& path, std::string_view owner) {
  if (std::ranges::any_of(path.targets, &Target::is_guess)) {
    doubt(draft, Confidence::kLow,
          absl::StrCat("the path matches ", owner, " only if viewshed guessed correctly what it means"));
  } else if (std::ranges::any_of(path.targets, &Target::is_pattern)) {
    doubt(draft, Confidence::kMedium,
          absl::StrCat("the glob can match ", owner, "; viewshed does not list storage, so it cannot confirm a match"));
  } else {
    doubt(draft, Confidence::kLow,
          "the two paths are written differently, and the sources do not show whether they are the same location");
  }
}

}  // namespace

Draft& add_path_finding(Findings& findings, const RuleInfo& rule, const ResolvedView& view,
                        const resolver::Input& input, std::string_view predicate, std::string label) {
  const resolver::PathRead& path = *input.path;
  Draft& draft = findings.add(rule, view, predicate);
  draft.uri = path.uri;
  draft.marks.push_back({view.summary.text.at(input.span), std::move(label)});
  if (path.scanned) doubt(draft, Confidence::kLow, "the view's SQL did not parse, so this path may not be read at all");
  if (!path.location.unknown.empty()) draft.notes.push_back("the path may name other files: " + path.location.unknown);
  return draft;
}

void set_overlap(Draft& draft, const resolver::PathRead& path, Overlap overlap, std::string_view owner) {
  switch (overlap) {
    case Overlap::kSame: draft.relation = Relation::kSame; break;
    case Overlap::kInside: draft.relation = Relation::kInside; break;
    case Overlap::kContains:
      draft.relation = Relation::kContains;
      if (path.recursive) break;
      doubt(draft, Confidence::kMedium,
            absl::StrCat("the path is a parent directory of ", owner, ", and not every engine reads subdirectories"));
      break;
    case Overlap::kPossible:
      draft.relation = Relation::kPossible;
      doubt_possible_overlap(draft, path.location, owner);
      break;
    case Overlap::kDisjoint: break;
  }
}

std::string_view verb_for(Overlap overlap) { return overlap == Overlap::kPossible ? "may read" : "reads"; }

std::string describe(const catalog::Mount& mount) {
  const std::string text = absl::StrCat(mount.mount_point, " is a mount of ", mask_secrets(mount.source));
  return mount.place.source ? absl::StrCat(text, " (", where(mount.place), ")") : text;
}

}  // namespace viewshed::analyzer
