#include "analyzer/migration/waves.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>

namespace viewshed::analyzer::migration {

std::string comment(std::string_view text) {
  // Spark carries a comment past a line that ends in a backslash, and some clients split on any semicolon.
  return absl::StrCat("-- ", absl::StrReplaceAll(text, {{"\n", " "}, {"\r", " "}, {"\\", "/"}, {";", ","}}));
}

std::string& start_wave(std::size_t wave, std::string_view what, const Schedule& schedule, Plan& plan) {
  const std::size_t last = (schedule.steps.empty() ? 0 : schedule.steps.back().wave) + 1;
  const std::string number = std::to_string(wave);
  const std::string zeros(std::max<std::size_t>(2, std::to_string(last).size()) - number.size(), '0');
  return plan.files.emplace_back(absl::StrCat("wave-", zeros, number, "-", what, ".sql")).text;
}

void write_steps(const Schedule& schedule, Plan& plan) {
  std::string* sql = nullptr;
  std::size_t wave = 0;
  for (const Step& step : schedule.steps) {
    if (step.text.empty()) continue;
    if (std::exchange(wave, step.wave) != step.wave || sql == nullptr)
      sql = &start_wave(wave, step.table != nullptr ? "tables" : "views", schedule, plan);
    absl::StrAppend(sql, step.table == nullptr && !sql->empty() ? "\n" : "", step.text, "\n");
  }
}

catalog::Properties own_properties(const catalog::View& view) {
  constexpr std::array kKeys = {"comment",   "owner",
                                "location",  "provider",
                                "external",  "bucketing_version",
                                "createdby", "transient_lastddltime"};
  constexpr std::array kPrefixes = {"view.", "spark.", "option.", "last_modified_", "presto_", "trino_", "viewshed."};
  catalog::Properties own = view.properties;
  std::erase_if(own, [&](const catalog::Property& property) {
    const std::string key = absl::AsciiStrToLower(property.key);
    return std::ranges::find(kKeys, key) != kKeys.end() ||
           std::ranges::any_of(kPrefixes, [&](const char* prefix) { return key.starts_with(prefix); });
  });
  return own;
}

}  // namespace viewshed::analyzer::migration
