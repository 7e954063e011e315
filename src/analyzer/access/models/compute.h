#pragma once

#include <absl/container/flat_hash_map.h>

#include <span>
#include <string>
#include <vector>

#include "analyzer/access/evidence.h"
#include "analyzer/access/matching.h"

namespace viewshed::analyzer::access {

/// The clusters and SQL warehouses of a Databricks workspace, and the storage that each reaches.
class Fleet {
 public:
  struct Machine {
    std::string name;
    /// `cluster sandbox`.
    std::string title;
    catalog::Compute::TableAcls table_acls = catalog::Compute::TableAcls::kEnforced;
    std::string single_user;
    Place place;
    /// Null if no export shows them.
    const catalog::Compute* credentials = nullptr;
  };
  struct Reach {
    Verdict verdict = Verdict::kDeny;
    /// The credential; or, if it is not known to reach the path, what is missing.
    std::string how;
  };

  explicit Fleet(const Evidence& evidence);

  /// Without a list of clusters, one stands for those that were not exported, and is taken to enforce table ACLs.
  [[nodiscard]] std::span<const Machine> machines() const { return machines_; }

  /// Whether the machine has a credential for the path, as it is spelled.
  [[nodiscard]] Reach reach(const Machine& machine, const catalog::ResolvedPath& path) const;

  /// The same for the path's URI, without any mount.
  [[nodiscard]] Reach reach_by_uri(const Machine& machine, const catalog::ResolvedPath& path) const;

 private:
  [[nodiscard]] Reach reach_s3(const catalog::Compute& credentials, const catalog::ResolvedPath& path) const;
  [[nodiscard]] Reach reach_azure(const catalog::Compute& credentials, const catalog::ResolvedPath& path) const;
  [[nodiscard]] Reach reach_as(std::string_view identity, std::string title, const catalog::ResolvedPath& path) const;

  /// What one cloud identity may read.
  struct Readable {
    CloudPaths<const catalog::StorageAccess*> prefixes;
    /// Those with a wildcard in the bucket's name, as that name and the rest.
    std::vector<std::pair<std::string_view, std::string_view>> in_buckets;
  };

  [[nodiscard]] catalog::ResolvedPath resolve(std::string_view prefix) const;

  const catalog::AccessFacts& access_;
  const catalog::FileSystems& file_systems_;
  std::vector<Machine> machines_;
  absl::flat_hash_map<std::string, Readable> readable_;
};

}  // namespace viewshed::analyzer::access
