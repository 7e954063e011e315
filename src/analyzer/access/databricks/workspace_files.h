#pragma once

#include <absl/container/node_hash_map.h>

#include <memory>

#include "analyzer/access/databricks/table_acls.h"

namespace viewshed::analyzer::access::databricks {

/// Paths in a workspace: ANY FILE, mounts, the DBFS root, and the credentials of compute.
class WorkspaceFiles final : public StoragePolicy {
 public:
  WorkspaceFiles(const Context& context, std::shared_ptr<const ComputeAccess> compute, TableAcls& acls);

  Audience permits(const PathRequest& request, Explanation* why) override;
  std::vector<StorageRoute> routes_to(const Target& target) override;
  std::span<const StorageRoute* const> shared_routes_to(const Target& target) override;
  std::string credential_for(const resolver::PathRead& read, const resolver::Summary& view) override;
  bool closes_mounts() override;
  std::vector<std::string> gaps() override;

 private:
  using Resource = ComputeAccess::ComputeResource;
  using Reach = ComputeAccess::Reach;

  /// What compute does with all the tables that each credential reaches alike.
  struct ComputeRoutes {
    /// One for each resource that gets there and enforces no ACL.
    std::vector<StorageRoute> open;
    std::vector<const StorageRoute*> listed;
    /// Those who may use compute that enforces the ACLs and has a credential, and the surest such credential.
    Audience served;
    Reach best;
  };

  [[nodiscard]] Reach reach_of(const Resource& resource, const resolver::PathRead& read) const;
  [[nodiscard]] std::string mount_over(const Target& target) const;
  [[nodiscard]] Reach reach_of(const Resource& resource, const Target& target, const std::string& mount) const;
  [[nodiscard]] static StorageRoute open_compute(const Resource& resource, const Reach& reach,
                                                 const std::string& mount);
  const ComputeRoutes& compute_routes(const Target& target, const std::string& mount);

  std::shared_ptr<const ComputeAccess> compute_;
  TableAcls& acls_;
  Audience cluster_makers_;
  /// One resource for each set of credentials, and for each resource the index of its own among those.
  std::vector<const Resource*> distinct_;
  std::vector<std::size_t> credentials_of_;
  /// By the mount, and by how each of `distinct_` reaches the files.
  absl::node_hash_map<std::string, ComputeRoutes> compute_routes_;
};

}  // namespace viewshed::analyzer::access::databricks
