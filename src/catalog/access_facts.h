#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/objects.h"

/// What exports state about access, beside the grants of the metastore itself.
namespace viewshed::catalog {

struct GroupMember {
  /// Either is empty in a row that only declares the other.
  std::string group;
  /// A user, or another group.
  std::string member;
};

/// Where Databricks runs queries.
struct Compute {
  /// `kWarehouseSettings` holds the credentials that all SQL warehouses share.
  enum class Kind : std::uint8_t { kCluster, kWarehouse, kWarehouseSettings };
  enum class TableAcls : std::uint8_t { kUnstated, kEnforced, kIgnored };

  Kind kind = Kind::kCluster;
  std::string name;
  TableAcls table_acls = TableAcls::kUnstated;
  /// The one user or group that may attach, if it is dedicated.
  std::string single_user;
  std::string instance_profile;
  Properties settings;
  Place place;
};

struct InstanceProfile {
  std::string arn;
  std::string role_arn;
};

/// Storage that a cloud identity may read.
struct StorageAccess {
  /// The ARN of an instance profile or a role, or the client id of a service principal.
  std::string identity;
  std::string uri;
};

struct RangerPolicy {
  enum class Type : std::uint8_t { kAccess, kMask, kRowFilter };

  struct Level {
    /// `database`, `table`, `column`, `udf`, `url`, `path` or `tag`.
    std::string kind;
    std::vector<std::string> values;
    bool excludes = false;
    bool recursive = false;
  };
  struct Resource {
    std::vector<Level> levels;
  };
  struct Item {
    /// In lower case.
    std::vector<std::string> accesses;
    std::vector<Principal> principals;
    /// It holds only when something is true that no export shows.
    bool conditional = false;
    /// The mask's type, or the row filter. Empty if the item exempts.
    std::string effect;
  };

  std::string name;
  std::string service;
  Type type = Type::kAccess;
  bool overrides = false;
  /// It has conditions, a validity schedule or a zone.
  bool conditional = false;
  bool denies_all_else = false;
  /// Any of them may match.
  std::vector<Resource> resources;
  /// For masks and row filters: their items, of which the first that matches counts.
  std::vector<Item> allow;
  std::vector<Item> allow_exceptions;
  std::vector<Item> deny;
  std::vector<Item> deny_exceptions;
  Place place;
};

/// Lake Formation's name for everyone whom IAM admits.
inline constexpr std::string_view kIamAllowedPrincipals = "IAM_ALLOWED_PRINCIPALS";

struct LakePermission {
  /// `kFilteredTable` is a grant through a data filter; `kTagged` is one on whatever carries some LF-Tags.
  enum class On : std::uint8_t { kCatalog, kDatabase, kTable, kFilteredTable, kLocation, kTagged };

  /// An ARN, an account id or `kIamAllowedPrincipals`.
  std::string principal;
  On on = On::kCatalog;
  /// `name` is empty for a database, and for all the tables of one. `database` is empty too for all tables.
  ObjectName object;
  /// In lower case. No `columns` means all but `excluded_columns`.
  std::vector<std::string> columns;
  std::vector<std::string> excluded_columns;
  /// `s3://bucket/prefix`.
  std::string uri;
  /// In upper case. `ALL` is Super.
  std::vector<std::string> permissions;
  std::vector<std::string> grantable;
  Place place;
  /// Why it may not hold. Empty if it surely does.
  std::string doubt;
};

/// Storage that is registered with Lake Formation.
struct LakeLocation {
  /// `s3://bucket/prefix`.
  std::string uri;
  bool hybrid = false;
  bool federated = false;
  Place place;
};

struct LakeSettings {
  std::vector<std::string> admins;
  /// Whether `kIamAllowedPrincipals` is given permissions on new databases, and on new tables.
  bool opens_new_databases = false;
  bool opens_new_tables = false;
  Place place;
};

/// The owner, mode and ACL of a file or directory. Bits are 4 to read, 2 to write and 1 to traverse.
struct FilePermissions {
  struct Entry {
    Principal principal;
    unsigned bits = 0;
  };

  std::string owner;
  std::string group;
  unsigned owner_bits = 0;
  unsigned group_bits = 0;
  unsigned other_bits = 0;
  /// Bounds `group_bits` and `entries`.
  std::optional<unsigned> mask;
  std::vector<Entry> entries;
  /// `ls` says that there is an ACL, but shows only its mask.
  bool hides_acl = false;
};

struct ListedFile {
  /// `getfacl` does not say which it is.
  enum class Kind : std::uint8_t { kUnstated, kFile, kDirectory };

  /// As printed, with or without a scheme.
  std::string path;
  Kind kind = Kind::kUnstated;
  /// An index into its listing's `permissions`.
  std::uint32_t permissions = 0;
  std::uint32_t line = 0;
  /// From `ls` only: bytes, and the time of the last change as `yyyy-MM-dd HH:mm`, in minutes since 1970.
  std::uint64_t size = 0;
  std::uint32_t modified = 0;
};

/// The output of one `hdfs dfs -getfacl -R` or `-ls -R`. Its text is not kept, since it can be millions of lines.
struct FileListing {
  std::string source;
  /// Each distinct one once.
  std::vector<FilePermissions> permissions;
  std::vector<ListedFile> files;

  /// Something to point at in a report: the file's path, at its line.
  [[nodiscard]] Place place_of(const ListedFile& file) const;
};

/// A record of an export that was not understood whole. Verdicts on its principal and object are unknown.
struct MarkedRecord {
  /// The message of the load error that reports it. Once the user accepts that error, the mark counts for nothing.
  std::string gap;
  /// With no name, it may concern anybody.
  Principal principal;
  /// With no `name` it may concern a whole database, and with no `database` anything.
  ObjectName object;
};

struct AccessFacts {
  /// Which exports were given, even if they were empty. Each is taken to be complete.
  struct Given {
    bool groups = false;
    bool clusters = false;
    bool lake_permissions = false;
    bool lake_locations = false;
    /// Hive's SHOW GRANT, which names roles without their members.
    bool hive_grants = false;

    friend bool operator==(const Given&, const Given&) = default;
  };

  Given given;
  /// What Hive gives whoever makes a table or view in a script, less what was revoked. Other models give nothing.
  std::vector<Grant> creator_grants;
  std::vector<GroupMember> group_members;
  std::vector<Compute> compute;
  std::vector<InstanceProfile> instance_profiles;
  std::vector<StorageAccess> storage_access;
  /// Those that are enabled.
  std::vector<RangerPolicy> ranger_policies;
  std::vector<LakePermission> lake_permissions;
  std::vector<LakeLocation> lake_locations;
  std::vector<LakeSettings> lake_settings;
  std::vector<FileListing> listings;
  std::vector<MarkedRecord> marked_records;

  void append(AccessFacts other);
};

}  // namespace viewshed::catalog
