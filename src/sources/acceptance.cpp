#include "sources/acceptance.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>
#include <fnmatch.h>

#include <filesystem>

namespace viewshed::sources {
namespace {

std::string from_root(const std::string& path) {
  std::error_code no_current_folder;
  return std::string(
      absl::StripSuffix(std::filesystem::absolute(path, no_current_folder).lexically_normal().string(), "/"));
}

}  // namespace

PathReasons::PathReasons(std::span<const catalog::AcceptedGap> patterns) {
  for (const auto& [pattern, reason] : patterns) {
    // One `*` already crosses folders, and `**/` may stand for none.
    const std::string whole = pattern.starts_with('*') ? pattern : from_root(pattern);
    patterns_.push_back({absl::StrReplaceAll(whole, {{"**/", "*/"}}), reason});
    patterns_.push_back({absl::StrReplaceAll(whole, {{"/**/", "/"}}), reason});
  }
}

const std::string* PathReasons::find(const std::string& path) const {
  if (patterns_.empty()) return nullptr;
  const std::string whole = from_root(path);
  for (const auto& [pattern, reason] : patterns_) {
    if (whole == pattern || whole.starts_with(pattern + "/") ||
        fnmatch(pattern.c_str(), whole.c_str(), FNM_LEADING_DIR | FNM_NOESCAPE) == 0) {
      return &reason;
    }
  }
  return nullptr;
}

void accept_errors(const PathReasons& files, catalog::LoadReport& report) {
  std::erase_if(report.errors, [&](const Problem& error) {
    const Place& place = error.place;
    const std::string* reason = place.source ? files.find(place.source->name()) : nullptr;
    if (reason == nullptr) return false;
    std::string subject = place.source->name();
    if (place.span.end != 0) {
      const LineColumn at = place.source->position(place.span.begin);
      absl::StrAppend(&subject, ":", at.line, ":", at.column);
    }
    report.accepted.push_back({std::move(subject), *reason});
    return true;
  });
}

void accept_views(const PathReasons& files, const catalog::EstateFacts& estate, catalog::LoadReport& report) {
  const auto accept = [&](const ObjectName& name, const Place& place) {
    const std::string* reason = place.source ? files.find(place.source->name()) : nullptr;
    if (reason != nullptr) report.acceptances.objects.push_back({name.str(), *reason});
  };
  for (const auto& [name, view] : estate.views) accept(view.name, view.place);
  for (const auto& [name, function] : estate.functions) accept(function.name, function.place);
}

}  // namespace viewshed::sources
