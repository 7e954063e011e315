#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "sources/dbt/dbt.h"

namespace viewshed::sources::dbt {

inline constexpr std::string_view kProjectFile = "dbt_project.yml";

/// A YAML file and its first document.
struct Document {
  InputFile file;
  Value root;
};

/// Fails with the place and reason.
std::optional<Problem> read_document(const std::string& path, OpenFile open, Document& document);

/// What dbt makes of a file, by where it lies.
struct FileRole {
  enum class Kind : std::uint8_t {
    /// dbt does not read it.
    kNone,
    kModel,
    kSeed,
    kSnapshot,
    kMacros,
    /// YAML that describes models, seeds, snapshots and sources.
    kProperties,
    /// A test or an analysis, which builds nothing.
    kQuery,
    /// What dbt writes, a manifest apart.
    kOutput,
    kManifest,
    kOfPackage,
  };

  Kind kind = Kind::kNone;
  /// Its path below the folder that gives it the role.
  std::filesystem::path below;
};

/// The folders that a `dbt_project.yml` names.
class Folders {
 public:
  Folders(const std::string& project_path, const Value& project);

  [[nodiscard]] FileRole role_of(const std::string& path) const;
  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  /// The folders of models that lie outside the project's own.
  [[nodiscard]] const std::vector<std::string>& outside() const { return outside_; }

 private:
  std::filesystem::path root_;
  std::vector<std::pair<FileRole::Kind, std::filesystem::path>> folders_;
  std::vector<std::string> outside_;
};

}  // namespace viewshed::sources::dbt
