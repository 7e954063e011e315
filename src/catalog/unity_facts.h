#pragma once

#include <string>
#include <vector>

#include "catalog/objects.h"

/// What Unity Catalog holds beside schemas, tables, views, functions and grants. Names are in lower case.
namespace viewshed::catalog {

/// The metastore, a catalog, a volume, an external location, a storage credential or a share.
struct UnityObject {
  Securable id;
  Principal owner;
  StoredPath location;
  /// For an external location, the name of its credential. For a credential, its role's ARN or its application's id.
  std::string credential;
  bool is_managed = false;
  bool is_read_only = false;
  /// Only the workspaces that it is bound to may use it.
  bool is_isolated = false;
  Place place;
};

/// A column mask or, with no column, a row filter.
struct UnityRestriction {
  Securable on;
  ObjectName function;
  Place place;
  /// What the function is given, after any masked column: names of columns and constants, in SQL.
  std::vector<std::string> arguments;
  /// A statement that may not run sets it, or drops it.
  bool is_unsure = false;
};

struct UnityTag {
  Securable on;
  std::string key;
  std::string value;
  Place place;
};

/// A mask or a row filter on each table at or beneath `on` whose tags pass its tests.
struct UnityPolicy {
  struct MatchedColumn {
    std::string alias;
    std::string test;
  };
  Securable on;
  std::string name;
  ObjectName function;
  std::vector<std::string> principals;
  std::vector<std::string> exceptions;
  /// In SQL, as each column's `test` is. Empty for every table.
  std::string when;
  std::vector<MatchedColumn> columns;
  /// The alias of the columns that it masks. Empty for a row filter.
  std::string masked;
  Place place;
  /// As in `UnityRestriction`, with aliases for the names.
  std::vector<std::string> arguments;
  bool is_unsure = false;
};

struct SharedObject {
  Securable on;
  std::string share;
  /// Only some partitions are shared.
  bool is_in_part = false;
  Place place;
};

/// All the workspaces that an isolated object is bound to.
struct WorkspaceBindings {
  Securable on;
  std::vector<std::string> workspaces;
  /// Those of them that may only read.
  std::vector<std::string> read_only;
};

/// The setting that holds the id of the workspace that statements run in.
inline constexpr std::string_view kWorkspaceSetting = "viewshed.databricks.workspace";

/// Whether the grant is one that only Unity Catalog has.
inline bool is_unity_grant(const Grant& grant) {
  return grant.on.kind >= Securable::Kind::kNamedCatalog || !grant.on.object.catalog().empty();
}

}  // namespace viewshed::catalog
