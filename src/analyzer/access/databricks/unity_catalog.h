#pragma once

#include <absl/container/flat_hash_map.h>

#include "analyzer/access/databricks/unity_masks.h"
#include "analyzer/access/grant_index.h"

namespace viewshed::analyzer::access::databricks {

/// Unity Catalog's privileges. An object with no catalog in its name is taken to be in `Securable::Kind::kCatalog`.
class UnityCatalog final : public CatalogPolicy {
 public:
  /// `is_planned` says that the facts are a plan's, in which every grant is Unity Catalog's.
  UnityCatalog(const Context& context, bool is_planned);

  [[nodiscard]] bool has_grants() const override { return has_grants_; }
  Audience permits(Action action, const Object& object, Explanation* why) override;
  std::vector<Restriction> restrictions_on(const Object& object) override;
  std::vector<Treatment> treatments_of(const Object& object, PrincipalId reader) override {
    return masks_.treatments_of(object, reader);
  }
  Audience creators() override { return able_to_create("CREATE_TABLE"); }
  std::vector<AccessRule> rules_on(const Object& object) override;
  std::vector<Right> rights_to_read(const Object& object) override;
  [[nodiscard]] bool assumes_usage(const Object& /*object*/) override { return !assumed_.empty(); }
  [[nodiscard]] bool lacks_tags() const override { return masks_.lacks_tags(); }
  std::vector<std::string> gaps() override;

  /// Those who have the privilege on some schema, and may use that.
  Audience able_to_create(std::string_view privilege);
  /// The rights by which one may grant oneself privileges on the securable, as routes.
  std::vector<StorageRoute> controls_over(const catalog::Securable& on);
  /// Whether the workspace's bindings let a statement use the catalog, location or credential.
  [[nodiscard]] Audience bound(const catalog::Securable& on, bool writes, Explanation* why) const;
  /// Null if no source defines it.
  [[nodiscard]] const catalog::UnityObject* find(const catalog::Securable& id) const;

  /// Who has the privilege on the securable, by owning it or by a grant on it or above it.
  Audience has(std::string_view privilege, const catalog::Securable& on, Explanation* why);
  [[nodiscard]] Right right_to(std::string_view privilege, const catalog::Securable& on) const;
  /// `has`, with USE CATALOG and USE SCHEMA on what holds it.
  Audience may(std::string_view privilege, const catalog::Securable& on, Explanation* why);

  /// Its name is empty if no source gives one.
  [[nodiscard]] catalog::Principal owner_of(const catalog::Securable& on) const;
  [[nodiscard]] static catalog::Securable securable_of(const Object& object);

 private:
  using Kind = catalog::Securable::Kind;

  [[nodiscard]] static std::optional<catalog::Securable> parent_of(const catalog::Securable& on);
  Audience granted(std::string_view privilege, const catalog::Securable& on);
  Audience uses_parents(const catalog::Securable& on, Explanation* why);
  Audience manages(const catalog::Securable& on, Explanation* why);
  Audience sees(const catalog::Securable& on, Explanation* why);

  Audience by_privileges(Action action, const Object& object, Explanation* why);

  GrantIndex grants_;
  UnityMasks masks_;
  /// What all sources say of each.
  std::map<catalog::Securable, catalog::UnityObject> objects_;
  bool has_grants_ = false;
  /// USE CATALOG or USE SCHEMA, where no source grants it at all and everyone is taken to have it.
  std::vector<std::string_view> assumed_;
  /// On catalogs and schemas.
  absl::flat_hash_map<std::tuple<Kind, std::string, std::string_view>, Audience> inherited_;
};

/// A view runs as its owner, and so does a SQL function.
ViewSecurity::Execution execution_in(UnityCatalog& unity, const Principals& principals, const resolver::Summary& view);

}  // namespace viewshed::analyzer::access::databricks
