#pragma once

#include <absl/container/flat_hash_map.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/access/gate.h"
#include "analyzer/access/matching.h"

namespace viewshed::analyzer::access {

/// Ranger's policy engine, for its Hive and HDFS services.
class Policies {
 public:
  using Policy = catalog::RangerPolicy;

  /// What is asked for. Levels that do not apply are empty.
  struct Resource {
    std::string_view database;
    std::string_view table;
    std::string_view column;
    std::string_view url;
    std::string_view path;
    /// For `{OWNER}`.
    const catalog::Principal* owner = nullptr;
  };
  /// Where neither holds, no policy speaks.
  struct Ruling {
    Audience allowed;
    Audience denied;
  };

  struct Sample {
    std::string path;
    /// The value has a wildcard above, so no such path need exist.
    bool is_guess = false;
  };

  /// Stands for a column, table or file that no policy names.
  static constexpr std::string_view kUnnamed = "\x01";

  Policies(const Evidence& evidence, const People& people);

  [[nodiscard]] bool has_hive_policies() const { return has_hive_policies_; }
  [[nodiscard]] bool has_file_policies() const { return !by_path_.empty(); }
  /// Whether a resource's name holds `{USER}`.
  [[nodiscard]] bool has_user_resources() const { return has_user_resources_; }

  Ruling rule(const Resource& resource, std::string_view access, Why* why) const;

  /// Those whom each access policy allows, before any deny.
  [[nodiscard]] std::vector<std::pair<const Policy*, Audience>> allowances(const Resource& resource,
                                                                           std::string_view access) const;

  /// Those whom a mask or row filter binds.
  [[nodiscard]] Audience restricted(Policy::Type type, const Resource& resource) const;

  /// The column names and patterns in the table's policies of that type. For access policies, without `*`.
  [[nodiscard]] std::vector<std::string> columns_named(Policy::Type type, const Resource& table) const;

  /// One path for each policy value that singles out something beneath the directory, and one that no value names.
  [[nodiscard]] std::vector<Sample> paths_beneath(const std::string& directory) const;

 private:
  /// The policies that may match, in the order of their names.
  [[nodiscard]] std::vector<const Policy*> candidates(const Resource& resource) const;
  /// For whom the policy's resources match.
  [[nodiscard]] Audience applies(const Policy& policy, const Resource& asked) const;
  [[nodiscard]] Audience matches(const Policy::Level& level, std::string_view value) const;
  [[nodiscard]] Audience named_in(const Policy::Item& item, const Resource& resource) const;
  [[nodiscard]] Audience named_in(std::span<const Policy::Item> items, const Resource& resource,
                                  std::string_view access) const;
  [[nodiscard]] Ruling rule(const Policy& policy, const Resource& resource, std::string_view access) const;
  void index(const Policy& policy, const Policy::Resource& resource);

  const People& people_;
  bool has_hive_policies_ = false;
  bool has_user_resources_ = false;
  /// By `database.table`; or by the table alone, where the database starts with a wildcard.
  PrefixIndex<const Policy*> by_name_;
  PrefixIndex<const Policy*> by_table_;
  PrefixIndex<const Policy*> by_path_;
  PrefixIndex<const Policy*> by_url_;
  std::vector<const Policy*> by_tag_;
  PrefixIndex<std::string_view> paths_;
  /// The values of each level that has several.
  absl::flat_hash_map<const Policy::Level*, PrefixIndex<std::string_view>> values_;
  /// Values with `{USER}` are tried for every user, once for each name.
  mutable absl::flat_hash_map<std::pair<const Policy::Level*, std::string>, Audience> by_user_;
};

}  // namespace viewshed::analyzer::access
