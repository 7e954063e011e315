#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analyzer/access/parts.h"

namespace viewshed::analyzer::access {

inline constexpr unsigned kReadBit = 4;
inline constexpr unsigned kWriteBit = 2;
inline constexpr unsigned kTraverseBit = 1;

enum class FileUse : std::uint8_t {
  /// The node alone.
  kInspect,
  kChange,
  /// Every file beneath it, as a query does.
  kScan,
  /// At least one file beneath it.
  kPeek,
  /// To read and write all beneath it, or the nearest parent that exists.
  kClaim,
};

/// HDFS owners, modes and ACLs, as the listings of an estate show them. What is not listed is unknown.
class FileModes {
 public:
  using Target = catalog::ResolvedPath::Target;

  FileModes(const Evidence& evidence, const Principals& principals);

  /// With the traversal of every directory above.
  Audience allows(FileUse use, const Target& path, Explanation* why);

  [[nodiscard]] bool lists(const Target& path) const;
  /// `kUnstated` unless a listing shows which it is.
  [[nodiscard]] catalog::ListedFile::Kind kind_of(const Target& path) const;
  /// Empty if the path is not listed.
  [[nodiscard]] std::string owner_of(const Target& path) const;
  /// The listed path that differs from this one at most in the case of its last segment, or else this one.
  [[nodiscard]] Target in_any_case(Target path) const;
  [[nodiscard]] const PrincipalSet& superusers() const { return superusers_; }

  /// Splits `who`, who may all read the directory, by the entry that lets them.
  std::vector<StorageRoute> by_entry(const Target& path, Audience who);

 private:
  using NodeId = std::uint32_t;
  struct Node {
    std::string name;
    NodeId parent = 0;
    std::vector<NodeId> children;
    /// Null for a directory that is only implied by what lies beneath it.
    const catalog::FilePermissions* permissions = nullptr;
    const catalog::FileListing* listing = nullptr;
    const catalog::ListedFile* file = nullptr;
    catalog::ListedFile::Kind kind = catalog::ListedFile::Kind::kUnstated;
  };
  struct Descent {
    /// From the root down, as far as they exist.
    std::vector<NodeId> nodes;
    bool arrives = false;
    /// The listing is of a file system that may be another one.
    bool is_guess = false;
  };

  void add(const catalog::FileListing& listing, const catalog::ListedFile& file, const Target& path);
  [[nodiscard]] Descent descend(const Target& path) const;
  [[nodiscard]] std::string path_of(NodeId node) const;
  [[nodiscard]] bool is_directory(NodeId id, bool is_start) const;

  [[nodiscard]] Audience by_permissions(const catalog::FilePermissions& permissions, unsigned bits) const;
  Audience at_node(NodeId id, unsigned bits, Explanation* why);
  Audience in_tree(FileUse use, NodeId id, bool is_start, Explanation* why);

  const Principals& principals_;
  PrincipalSet superusers_;
  /// The first is the parent of each file system's root.
  std::vector<Node> nodes_{1};
  absl::flat_hash_map<std::pair<NodeId, std::string>, NodeId> children_;
  /// A path of each root.
  std::vector<std::pair<Target, NodeId>> roots_;
};

}  // namespace viewshed::analyzer::access
