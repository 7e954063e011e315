#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <vector>

#include "catalog/warehouse.h"

namespace viewshed::analyzer::migration {

/// One thing that the metastore's engines enforce on a table or view.
struct Guard {
  enum class Kind : std::uint8_t { kGrant, kColumnGrant, kDeny, kMask, kRowFilter };
  Kind kind = Kind::kGrant;
  std::string principal;
  /// Such as `SELECT on database hr`, or `Ranger policy card mask`.
  std::string source;
  Place place;

  [[nodiscard]] std::string str() const;
};

/// The grants, Ranger policies and Lake Formation permissions on reading, by table, at face value.
class Guards {
 public:
  explicit Guards(const catalog::Estate& estate);

  [[nodiscard]] std::vector<Guard> on(const ObjectName& relation) const;

 private:
  /// An empty name is a whole database, and an empty database the catalog.
  absl::flat_hash_map<ObjectName, std::vector<Guard>> guards_;
  /// The policies that may cover a name. An empty part stands for any.
  absl::flat_hash_map<ObjectName, std::vector<const catalog::RangerPolicy*>> policies_;
};

}  // namespace viewshed::analyzer::migration
