#include "resolver/binding/suffixes.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/strip.h>

#include <algorithm>

namespace viewshed::resolver {
namespace {

constexpr std::string_view kMetadataTables[] = {
    "all_data_files",       "all_delete_files", "all_entries",      "all_files", "all_manifests", "changes",
    "data_files",           "delete_files",     "entries",          "files",     "history",       "manifests",
    "metadata_log_entries", "partitions",       "position_deletes", "refs",      "snapshots"};

bool is_number(std::string_view text) { return !text.empty() && std::ranges::all_of(text, absl::ascii_isdigit); }

bool is_metadata_table(std::string_view name) {
  return std::ranges::any_of(kMetadataTables,
                             [name](std::string_view known) { return absl::EqualsIgnoreCase(name, known); });
}

bool picks_version(std::string_view written) {
  const std::string lower = absl::AsciiStrToLower(written);
  std::string_view name = lower;
  if (absl::ConsumePrefix(&name, "snapshot_id_") || absl::ConsumePrefix(&name, "at_timestamp_")) return is_number(name);
  return name.starts_with("branch_") || name.starts_with("tag_");
}

}  // namespace

std::vector<SuffixedName> tables_behind(std::span<const std::string> parts, Dialect dialect) {
  std::vector<SuffixedName> names;
  const auto add = [&](std::size_t dropped, bool is_version) {
    const auto kept = parts.first(parts.size() - dropped);
    names.push_back({{kept.begin(), kept.end()}, is_version});
  };
  const std::string& last = parts.back();
  if (parts.size() > 2 && (picks_version(last) || is_metadata_table(last))) add(1, picks_version(last));
  // A metadata table has versions too.
  if (parts.size() > 3 && picks_version(last) && is_metadata_table(parts[parts.size() - 2])) add(2, false);
  if (dialect != Dialect::kTrino) return names;

  // Each of Trino's connectors has its own words after `$`. Presto also takes a snapshot's number: `t@12$files`.
  const std::string_view table = std::string_view(last).substr(0, last.rfind('$'));
  if (table.size() < last.size()) {
    add(0, absl::EndsWithIgnoreCase(last, "$data"));
    names.back().table.back() = table;
  }
  if (const std::size_t at = table.rfind('@'); at != std::string_view::npos && is_number(table.substr(at + 1))) {
    add(0, table.size() == last.size());
    names.back().table.back() = table.substr(0, at);
  }
  return names;
}

std::string_view without_selector(std::string_view path, std::string_view format) {
  if (format == "iceberg") return path.ends_with('#') ? path : path.substr(0, path.rfind('#'));
  const std::size_t at = path.rfind('@');
  if (format != "delta" || at == std::string_view::npos) return path;
  std::string_view version = path.substr(at + 1);
  if (!absl::ConsumePrefix(&version, "v")) absl::ConsumePrefix(&version, "V");
  return is_number(version) ? path.substr(0, at) : path;
}

}  // namespace viewshed::resolver
