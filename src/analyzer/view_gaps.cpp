#include "analyzer/view_gaps.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <fnmatch.h>

#include <algorithm>

namespace viewshed::analyzer {
namespace {

/// Whether the name holds a placeholder with no value.
bool is_open(std::string_view name) { return name.find_first_of("${") != std::string_view::npos; }

/// With `*` from the first placeholder to the end of the last.
std::string pattern_of(std::string_view name) {
  if (!is_open(name)) return std::string(name);
  const std::size_t end = name.rfind('}');
  const std::string_view rest = end == std::string_view::npos ? "" : name.substr(end + 1);
  return absl::StrCat(name.substr(0, name.find_first_of("${")), "*", is_open(rest) ? "" : rest);
}

bool fits(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), FNM_NOESCAPE) == 0;
}

}  // namespace

std::string_view how_to_place(const resolver::PathRead& path) {
  if (path.location.unknown.empty() || path.location.has_unknown_mount) {
    return "add the output of dbutils.fs.mounts(), or core-site.xml, as a source (docs/locations.md)";
  }
  if (!path.location.volume.name.empty())
    return "add the volume's definition as a source (docs/exports.md#unity-catalog)";
  if (path.location.unknown.ends_with("access point"))
    return "add the output of `aws s3control list-access-points` as a source (docs/exports.md#aws)";
  if (path.format == "drill") return "add Drill's storage plugins as a source (docs/exports.md#drill)";
  const bool has_variable = path.uri.find_first_of("${") != std::string::npos;
  return has_variable ? "give the placeholder's value with --set NAME=VALUE" : "write the path in full";
}

std::string why_unknown(const resolver::PathRead& path) {
  const std::string& cause = path.location.unknown;
  if (cause.empty() && path.tables) return "";
  return absl::StrCat(
      cause.empty() ? "some tables are under a mount that no source defines, and the path may point to their files"
                    : cause,
      ". viewshed cannot tell which table's files are read; ", how_to_place(path));
}

std::optional<Problem> unknown_path_in(const resolver::Summary& view) {
  if (view.view == nullptr) return std::nullopt;
  for (const resolver::Input& input : view.inputs) {
    std::string why = input.path ? why_unknown(*input.path) : "";
    if (!why.empty()) return Problem{ProblemCode::kUnknownLocation, std::move(why), view.text.at(input.span)};
  }
  return std::nullopt;
}

ViewGaps::ViewGaps(const catalog::Estate& estate) {
  const auto add = [this](const ObjectName& name) {
    databases_.insert(name.database);
    if (is_open(name.name)) {
      open_names_.insert({pattern_of(name.database), pattern_of(name.name)});
    } else if (is_open(name.database)) {
      open_databases_[name.name].push_back(pattern_of(name.database));
    }
  };
  for (const catalog::Table* table : estate.tables()) add(table->name);
  for (const catalog::View* view : estate.views()) add(view->name);
  for (const auto& [name, database] : estate.facts().databases) {
    if (!database.assumed) {
      databases_.insert(database.name);
    } else if (catalog::find_property(database.properties, catalog::kPartlyGiven) != nullptr) {
      databases_.erase(database.name);
    }
  }
}

bool ViewGaps::may_exist(const ObjectName& name) const {
  const auto fits_database = [&](const std::string& pattern) { return fits(pattern, name.database); };
  const auto fits_name = [&](const ObjectName& open) {
    return fits_database(open.database) && fits(open.name, name.name);
  };
  const auto databases = open_databases_.find(name.name);
  return !databases_.contains(name.database) || std::ranges::any_of(open_names_, fits_name) ||
         (databases != open_databases_.end() && std::ranges::any_of(databases->second, fits_database));
}

ViewGap ViewGaps::of(const resolver::Summary& view) const {
  using Status = resolver::Summary::Status;
  ViewGap gap;
  for (const resolver::Input& input : view.inputs) {
    // The names in a declined text may hold placeholders.
    if (view.status == Status::kDeclined) break;
    if (!input.missing.name.empty() && may_exist(input.missing)) gap.missing.push_back(&input);
  }
  // Each missing name is one problem.
  gap.is_broken = view.status == Status::kBroken && view.problems.size() > gap.missing.size();
  gap.is_declined = view.status == Status::kDeclined;
  gap.has_unknown_path = !gap.is_declined && unknown_path_in(view);
  return gap;
}

AcceptedNames::AcceptedNames(const std::vector<catalog::AcceptedGap>& patterns) {
  for (const catalog::AcceptedGap& each : patterns) {
    plain_.try_emplace(absl::AsciiStrToLower(each.subject), &each.reason);
    if (each.subject.find_first_of("*?[") != std::string::npos) patterns_.push_back(&each);
  }
}

const std::string* AcceptedNames::reason_for(const std::string& name) const {
  if (const auto found = plain_.find(absl::AsciiStrToLower(name)); found != plain_.end()) return found->second;
  const auto found = std::ranges::find_if(patterns_, [&](const catalog::AcceptedGap* each) {
    return fnmatch(each->subject.c_str(), name.c_str(), FNM_CASEFOLD | FNM_NOESCAPE) == 0;
  });
  return found == patterns_.end() ? nullptr : &(*found)->reason;
}

}  // namespace viewshed::analyzer
