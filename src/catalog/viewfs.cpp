#include "catalog/viewfs.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "catalog/stores.h"

namespace viewshed::catalog {
namespace {

bool follows_mount_table(std::string_view file_system_class) {
  return file_system_class.ends_with(".ViewFileSystemOverloadScheme") ||
         file_system_class.ends_with(".ViewDistributedFileSystem");
}

}  // namespace

void Viewfs::read(const HadoopSettings& settings, absl::FunctionRef<Target(const HadoopPath&)> locate) {
  for (const auto& [name, setting] : settings) {
    std::string_view key = name;
    const std::string_view value = absl::StripAsciiWhitespace(setting->value);
    if (value.empty()) continue;
    if (key == "fs.viewfs.mounttable.path") {
      keeps_tables_in_a_file_ = true;
    } else if (key == "fs.viewfs.mounttable.default.name.key") {
      default_table_ = canonical_store("viewfs", value);
    } else if (key == "fs.viewfs.ignore.port.in.mount.table.name") {
      ignores_ports_ = !absl::EqualsIgnoreCase(value, "false");
    } else if (absl::ConsumePrefix(&key, "fs.viewfs.mounttable.")) {
      add_links(key, *setting, locate);
    } else if (absl::ConsumePrefix(&key, "fs.") && absl::ConsumeSuffix(&key, ".impl") && follows_mount_table(value)) {
      overloaded_schemes_.emplace(key);
    }
  }
  overloaded_schemes_.erase("viewfs");
}

void Viewfs::add_links(std::string_view key, const Property& setting,
                       absl::FunctionRef<Target(const HadoopPath&)> locate) {
  // A table's name may hold `.link`, and so may a path; only the path holds a slash.
  const std::size_t slash = std::min(key.find('/'), key.size());
  const std::size_t link = key.substr(0, slash).rfind(".link");
  if (link == std::string_view::npos) return;
  const std::string& table = *tables_.insert(canonical_store("viewfs", key.substr(0, link))).first;
  const std::string_view kind = key.substr(link);
  if (kind.starts_with(".linkRegex")) {
    opaque_tables_.insert(table);
    return;
  }
  Location mount_point{table, {}};
  append_segments(key.substr(slash), mount_point.segments);
  const bool has_list = kind.starts_with(".linkMerge.") || kind.starts_with(".linkNfly.");
  for (std::string_view source : absl::StrSplit(setting.value, has_list ? ',' : '\0', absl::SkipWhitespace())) {
    source = absl::StripAsciiWhitespace(source);
    links_.add({mount_point.str(), std::string(source), setting.place}, mount_point, locate(HadoopPath::parse(source)));
  }
}

std::string Viewfs::table_over(std::string_view scheme, std::string_view authority) const {
  if (!overloaded_schemes_.contains(scheme)) return {};
  std::string table = authority.empty()
                          ? default_table_
                          : canonical_store("viewfs", ignores_ports_ ? without_port(authority) : authority);
  // An authority with no links is the plain file system.
  const bool may_have_links = tables_.contains(table) || (keeps_tables_in_a_file_ && tables_.empty());
  return may_have_links ? table : std::string();
}

std::optional<std::string> Viewfs::follow(const std::string& table, const Target& path,
                                          std::vector<Target>& targets) const {
  Target in_table = path;
  in_table.location.store = table;
  const std::size_t first = targets.size();
  links_.follow(in_table, targets);
  if (targets[first].mount == nullptr) targets[first] = path;

  if (opaque_tables_.contains(table)) {
    return absl::StrCat(table, " has links by regular expression, which are not followed");
  }
  if (targets.back().mount != nullptr) return std::nullopt;
  if (is_viewfs_store(path.location.store))
    return absl::StrCat("no site file gives a link of ", table, " for the path");
  // Under another scheme, a path that no link covers is still that place to a client without the table.
  if (tables_.contains(table)) return std::nullopt;
  return "the path follows the mount table in the file that fs.viewfs.mounttable.path names; add that file";
}

}  // namespace viewshed::catalog
