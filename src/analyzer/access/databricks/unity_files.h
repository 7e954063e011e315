#pragma once

#include <memory>
#include <optional>

#include "analyzer/access/databricks/unity_catalog.h"
#include "analyzer/access/databricks/workspace_files.h"

namespace viewshed::analyzer::access::databricks {

/// The paths that Unity Catalog governs: those of its tables, its volumes and its external locations. It leaves the
/// others to the workspace.
class UnityFiles final : public StoragePolicy {
 public:
  UnityFiles(const Context& context, std::shared_ptr<const ComputeAccess> compute, TableAcls& acls,
             UnityCatalog& unity);

  Audience permits(const PathRequest& request, Explanation* why) override;
  std::vector<StorageRoute> routes_to(const Target& target) override;
  std::span<const StorageRoute* const> shared_routes_to(const Target& target) override {
    return workspace_.shared_routes_to(target);
  }
  std::string credential_for(const resolver::PathRead& read, const resolver::Summary& view) override;
  bool closes_mounts() override { return workspace_.closes_mounts(); }
  std::vector<std::string> gaps() override;

 private:
  /// The volume, or else the external location, that holds all of the path.
  [[nodiscard]] std::optional<catalog::Securable> holder_of(const catalog::ResolvedPath& path) const;
  Audience on_table(const catalog::Table& table, const PathRequest& request, Explanation* why);
  Audience in_holder(const catalog::Securable& holder, const PathRequest& request, Explanation* why);
  /// Those of `audience` for whom the location's credential opens the files.
  [[nodiscard]] Audience with_credential(const catalog::UnityObject& location, const catalog::ResolvedPath& path,
                                         const Audience& audience) const;
  void add_routes(const catalog::UnityObject& holder, const Target& target, std::vector<StorageRoute>& found);

  std::shared_ptr<const ComputeAccess> compute_;
  TableAcls& acls_;
  UnityCatalog& unity_;
  WorkspaceFiles workspace_;
  /// Volumes and external locations.
  CloudPaths<const catalog::UnityObject*> holders_;
  std::optional<Audience> table_makers_;
  std::optional<Audience> volume_makers_;
};

}  // namespace viewshed::analyzer::access::databricks
