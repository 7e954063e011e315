#pragma once

#include <absl/container/node_hash_map.h>

#include "analyzer/access/aws/lake_tags.h"
#include "analyzer/access/matching.h"
#include "analyzer/access/parts.h"

namespace viewshed::analyzer::access::aws {

/// Lake Formation's permissions on databases, tables and columns.
class LakeFormation final : public CatalogPolicy {
 public:
  using Permission = catalog::LakePermission;

  /// A permission that bears on an object, with those who hold it there.
  struct Held {
    const Permission* permission = nullptr;
    Audience who;
  };

  explicit LakeFormation(const Context& context);

  [[nodiscard]] bool has_grants() const override { return facts().access.given.lake_permissions; }
  [[nodiscard]] bool lacks_tags() const override { return !on_tags_.empty() && !facts().access.given.lake_tags; }
  Audience permits(Action action, const Object& object, Explanation* why) override;
  std::vector<std::string> guarded_columns(const Object& object) override;
  Audience selects(const Object& object, const Columns& columns, Explanation* why) override;
  std::vector<Restriction> restrictions_on(const Object& object) override;
  std::vector<Treatment> treatments_of(const Object& object, PrincipalId reader) override;
  Audience creators() override;
  std::vector<AccessRule> rules_on(const Object& object) override;
  [[nodiscard]] std::vector<std::string> assumptions() const override { return {"IAM must also allow the request"}; }
  std::vector<std::string> gaps() override;

  [[nodiscard]] const Audience& admins() const { return admins_; }
  /// Null unless the path lies in storage that is registered.
  [[nodiscard]] const catalog::LakeLocation* registration_of(const catalog::ResolvedPath& path) const;
  Audience holders_of(const Permission& permission);

  /// Those that give `wanted` on the object, or on its column. With no column, on some part of it.
  std::vector<Held> giving(std::string_view wanted, const Object& object, std::string_view column = {});
  /// Whether the permission covers every column and row.
  [[nodiscard]] bool is_whole(const Permission& permission, const Object& table) const;

  [[nodiscard]] static bool gives(const Permission& permission, std::string_view wanted);
  [[nodiscard]] static bool is_iam_only(const Permission& permission) {
    return permission.principal == catalog::kIamAllowedPrincipals;
  }
  static void explain(const Permission& permission, std::string_view title, Explanation& why);

 private:
  using Index = absl::flat_hash_map<ObjectName, std::vector<const Permission*>>;

  const Audience& acting_as(const std::string& principal);
  [[nodiscard]] std::string_view catalog_of(const Object& object) const;
  [[nodiscard]] const catalog::LakeDataFilter* filter_of(const Permission& permission) const;
  [[nodiscard]] static std::vector<const Permission*> named_in(const Index& tables, const Index& databases,
                                                               const Object& object);
  Audience holders_on(const Permission& permission, std::string_view wanted, const Object& object,
                      std::string_view column);
  Audience opted_in(const Object& object);
  Audience holds(std::string_view wanted, const Object& object, std::string_view column, Explanation* why);

  LakeTags tags_;
  /// Permissions on all the tables of a database are under its name alone.
  Index on_tables_;
  Index on_databases_;
  Index opt_ins_on_tables_;
  Index opt_ins_on_databases_;
  std::vector<const Permission*> on_tags_;
  absl::flat_hash_map<std::pair<ObjectName, std::string_view>, const catalog::LakeDataFilter*> filters_;
  CloudPaths<const catalog::LakeLocation*> registered_;
  absl::node_hash_map<std::string, Audience> holders_;
  Audience admins_;
  bool has_several_catalogs_ = false;
};

}  // namespace viewshed::analyzer::access::aws
