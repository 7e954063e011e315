#include "sources/dbt/folder.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "sources/dbt/config.h"
#include "sources/dbt/jinja/tokens.h"
#include "sources/formats/yaml.h"

namespace viewshed::sources {
namespace dbt {
namespace {

namespace fs = std::filesystem;
using Role = FileRole::Kind;

struct FolderSetting {
  Role role;
  std::string_view key;
  /// What versions before 1.0 called it.
  std::string_view old_key;
  std::array<std::string_view, 2> defaults;
};

/// The first that holds a file decides its role.
constexpr auto kFolderSettings = std::to_array<FolderSetting>({
    {Role::kOfPackage, "packages-install-path", "modules-path", {"dbt_packages", "dbt_modules"}},
    {Role::kOfPackage, "", "", {"dbt_internal_packages"}},
    {Role::kOutput, "target-path", "", {"target"}},
    {Role::kMacros, "macro-paths", "", {"macros"}},
    {Role::kSnapshot, "snapshot-paths", "", {"snapshots"}},
    {Role::kSeed, "seed-paths", "data-paths", {"seeds"}},
    {Role::kQuery, "test-paths", "", {"tests"}},
    {Role::kQuery, "analysis-paths", "", {"analyses", "analysis"}},
    {Role::kModel, "model-paths", "source-paths", {"models"}},
});

bool is_artifact(const fs::path& below) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"compiled", "run", "catalog.json", "graph.gpickle", "graph_summary.json", "index.html", "partial_parse.msgpack",
       "perf_info.json", "run_results.json", "semantic_manifest.json", "sources.json", "static_index.html"});
  return std::ranges::find(kNames, below.begin()->string()) != kNames.end();
}

Role role_in(Role folder, const fs::path& below) {
  if (folder == Role::kOfPackage) return folder;
  if (folder == Role::kOutput)
    return below == "manifest.json" ? Role::kManifest : (is_artifact(below) ? folder : Role::kNone);
  const std::string extension = absl::AsciiStrToLower(below.extension().string());
  if (extension == ".yml" || extension == ".yaml") return Role::kProperties;
  const bool fits = folder == Role::kSeed ? extension == ".csv"
                                          : extension == ".sql" || (folder == Role::kModel && extension == ".py");
  return fits ? folder : Role::kNone;
}

/// A project, and where it has its files.
struct Claim {
  DbtProject project;
  Folders folders;
};

/// The folders above a file, the outermost first.
std::vector<fs::path> folders_above(const std::string& path) {
  std::vector<fs::path> folders = {fs::path(path).parent_path()};
  while (folders.back().has_relative_path()) folders.push_back(folders.back().parent_path());
  std::ranges::reverse(folders);
  return folders;
}

class Claims {
 public:
  explicit Claims(OpenFile open) : open_(open) {}

  void add_project(const std::string& path) {
    Document document;
    read_document(path, open_, document);
    claims_.try_emplace(fs::path(path).parent_path(), Claim{{path}, Folders(path, document.root)});
  }

  /// A target folder that was kept without its project.
  void add_output(const std::string& manifest) {
    if (owner_of(manifest) != nullptr) return;
    const absl::StatusOr<InputFile> file = open_(manifest);
    if (!file.ok() || !absl::StrContains(file->text.text(), "dbt_schema_version")) return;
    const Value only_target{.children = {{.kind = Value::Kind::kString, .key = "target-path", .text = "."}}};
    outputs_.try_emplace(fs::path(manifest).parent_path(), Claim{{manifest}, Folders(manifest, only_target)});
  }

  bool take(const std::string& path) {
    Claim* claim = owner_of(path);
    if (claim == nullptr) return false;
    if (path != claim->project.path) claim->project.files.push_back(path);
    return true;
  }

  std::vector<DbtProject> projects(std::span<const std::string> other_files) && {
    std::vector<std::string> profiles;
    std::ranges::copy_if(other_files, std::back_inserter(profiles),
                         [](const std::string& path) { return fs::path(path).filename() == "profiles.yml"; });
    std::vector<DbtProject> found;
    for (auto* claims : {&claims_, &outputs_}) {
      for (auto& [root, claim] : *claims) {
        if (owner_of(claim.project.path) != &claim) continue;
        found.push_back({claim.project.path, std::move(claim.project.files), profiles});
      }
    }
    return found;
  }

 private:
  Claim* owner_of(const std::string& path) {
    Claim* owner = nullptr;
    for (const fs::path& folder : folders_above(path)) {
      if (const auto output = outputs_.find(folder); output != outputs_.end()) {
        const Role role = output->second.folders.role_of(path).kind;
        if (role == Role::kOutput || role == Role::kManifest) return &output->second;
      }
      const auto found = claims_.find(folder);
      if (found == claims_.end()) continue;
      const Role role = found->second.folders.role_of(path).kind;
      // A project that lies in another's packages or output is not one of the user's.
      if (role == Role::kOfPackage || role == Role::kOutput) return &found->second;
      if (path == found->second.project.path || is_read_by_dbt(path, role)) owner = &found->second;
    }
    return owner;
  }

  /// Plain SQL among the macros, tests or analyses is read as any script is.
  [[nodiscard]] bool is_read_by_dbt(const std::string& path, Role role) const {
    if (role != Role::kQuery && role != Role::kMacros && role != Role::kSnapshot) return role != Role::kNone;
    const absl::StatusOr<InputFile> file = open_(path);
    return file.ok() && jinja::has_tags(file->text.text());
  }

  OpenFile open_;
  /// Each by its folder.
  std::map<fs::path, Claim> claims_;
  std::map<fs::path, Claim> outputs_;
};

}  // namespace

std::optional<Problem> read_document(const std::string& path, OpenFile open, Document& document) {
  absl::StatusOr<InputFile> file = open(path);
  if (!file.ok()) {
    return Problem{ProblemCode::kUnreadFile, absl::StrCat("cannot be read: ", file.status().message()),
                   Place::whole(path, "")};
  }
  document.file = *std::move(file);
  return read_yaml(document.file.text, [&document](Value value) {
    if (document.root.is_null()) document.root = std::move(value);
  });
}

Folders::Folders(const std::string& project_path, const Value& project) : root_(fs::path(project_path).parent_path()) {
  for (const FolderSetting& setting : kFolderSettings) {
    const Value& stated = member(project, member(project, setting.key).is_null() ? setting.old_key : setting.key);
    std::vector<std::string> names = stated.is_array() ? stated.strings() : std::vector{stated.text};
    if (stated.is_null() || jinja::has_tags(stated.text))
      names.assign(setting.defaults.begin(), setting.defaults.end());
    for (const std::string& name : names) {
      if (name.empty()) continue;
      const fs::path folder = (fs::path(name) / "").lexically_normal().parent_path();
      const bool is_outside =
          folder.is_absolute() || (!folder.empty() && *folder.begin() == "..") || jinja::has_tags(name);
      if (is_outside && setting.role == Role::kModel) outside_.push_back(name);
      folders_.emplace_back(setting.role, folder.empty() ? "." : folder);
    }
  }
}

FileRole Folders::role_of(const std::string& path) const {
  const fs::path relative = root_.empty() ? fs::path(path) : fs::path(path).lexically_relative(root_);
  if (relative == kProjectFile || relative == "profiles.yml") return {};
  for (const auto& [folder_role, folder] : folders_) {
    fs::path below = folder == "." ? relative : relative.lexically_relative(folder);
    if (below.empty() || below == "." || *below.begin() == "..") continue;
    if (const Role role = role_in(folder_role, below); role != Role::kNone) return {role, std::move(below)};
  }
  return {};
}

}  // namespace dbt

std::vector<DbtProject> take_dbt_projects(std::vector<std::string>& files, OpenFile open) {
  dbt::Claims claims(open);
  const auto is_named = [](const std::string& path, std::string_view name) {
    return path.ends_with(name) && std::filesystem::path(path).filename() == name;
  };
  bool has_any = false;
  for (const std::string_view name : {dbt::kProjectFile, std::string_view("manifest.json")}) {
    for (const std::string& path : files) {
      if (!is_named(path, name)) continue;
      name == dbt::kProjectFile ? claims.add_project(path) : claims.add_output(path);
      has_any = true;
    }
  }
  if (!has_any) return {};
  std::erase_if(files, [&claims](const std::string& path) { return claims.take(path); });
  return std::move(claims).projects(files);
}

}  // namespace viewshed::sources
