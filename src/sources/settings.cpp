#include "sources/settings.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <optional>

#include "base/limits.h"
#include "catalog/file_systems.h"

namespace viewshed::sources {
namespace {

using catalog::Properties;
using catalog::Property;

class References {
 public:
  void add(const Properties& settings) {
    for (const Property& setting : settings) {
      // As in Hadoop, a reference to the setting itself stays as it is written.
      if (absl::StrContains(setting.value, absl::StrCat("${", setting.key, "}"))) {
        values_.erase(setting.key);
      } else {
        values_[setting.key] = setting.value;
      }
    }
  }

  /// Nothing if references go round in a circle, or past the limits.
  [[nodiscard]] std::optional<std::string> expand(std::string_view text) const {
    std::string expanded;
    std::size_t budget = limits::kMaxSettingBytes + text.size();
    if (!append(text, 0, budget, expanded)) return std::nullopt;
    return expanded;
  }

 private:
  bool append(std::string_view text, int depth, std::size_t& budget, std::string& expanded) const {
    if (depth > limits::kMaxSiteFileDepth || text.size() > budget) return false;
    budget -= text.size();
    for (std::size_t close = text.find('}'); close != std::string_view::npos; close = text.find('}')) {
      const std::size_t open = text.rfind("${", close);
      const auto value =
          open == std::string_view::npos ? values_.end() : values_.find(text.substr(open + 2, close - open - 2));
      expanded += text.substr(0, value == values_.end() ? close + 1 : open);
      if (value != values_.end() && !append(value->second, depth + 1, budget, expanded)) return false;
      text.remove_prefix(close + 1);
    }
    expanded += text;
    return true;
  }

  absl::flat_hash_map<std::string, std::string> values_;
};

bool places_files(std::string_view key) {
  return catalog::is_default_file_system(key) || key.starts_with("fs.viewfs.mounttable.") ||
         (absl::StrContains(key, ".warehouse.") && key.ends_with(".dir"));
}

void add_site_settings(std::span<const SiteSetting> site_settings, Properties& settings) {
  absl::flat_hash_set<std::string_view> finals;
  // Files may come from different clusters, so each keeps its own default file system.
  struct Default {
    std::size_t index;
    bool is_final;
  };
  absl::flat_hash_map<const SourceText*, Default> defaults;
  for (const auto& [setting, is_final] : site_settings) {
    if (catalog::is_default_file_system(setting.key)) {
      const auto [own, is_first] = defaults.try_emplace(setting.place.source.get(), Default{settings.size(), false});
      if (is_first) settings.emplace_back();
      if (!own->second.is_final) settings[own->second.index] = setting;
      own->second.is_final |= is_final;
    } else if (!finals.contains(setting.key)) {
      settings.push_back(setting);
      if (is_final) finals.insert(setting.key);
    }
  }
}

}  // namespace

Properties settle_settings(Properties settled, std::span<const SiteSetting> site_settings,
                           std::span<const std::pair<std::string, std::string>> overrides,
                           catalog::LoadReport& report) {
  Properties settings;
  add_site_settings(site_settings, settings);
  for (const auto& [key, value] : overrides) {
    if (catalog::is_default_file_system(key)) {
      const auto is_default = [](const Property& setting) { return catalog::is_default_file_system(setting.key); };
      std::erase_if(settled, is_default);
      std::erase_if(settings, is_default);
    }
    settings.push_back({key, value, {}});
  }
  References references;
  references.add(settled);
  references.add(settings);
  for (Property& setting : settings) {
    std::optional<std::string> value = references.expand(setting.value);
    if (!value) {
      report.errors.push_back(
          {ProblemCode::kLimitExceeded,
           absl::StrCat("the references in ", setting.key, " form a circle, or go more than ",
                        limits::kMaxSiteFileDepth, " deep or past ", limits::kMaxSettingBytes >> 20U, " MiB"),
           setting.place});
      continue;
    }
    setting.value = std::move(*value);
    if (places_files(setting.key) && absl::StrContains(setting.value, "${")) {
      report.warnings.push_back(
          {ProblemCode::kUndefinedVariable,
           absl::StrCat(setting.key, " refers to a setting that no source gives; add it with --set"), setting.place});
    }
  }
  std::ranges::move(settings, std::back_inserter(settled));
  return settled;
}

}  // namespace viewshed::sources
