#include <algorithm>

#include "analyzer/access/databricks/databricks.h"
#include "analyzer/access/databricks/unity_files.h"

// A workspace has two systems. The catalog in an object's name says which one guards it.
namespace viewshed::analyzer::access::databricks {
namespace {

bool is_in_unity(const ObjectName& name) { return !name.catalog().empty(); }

class Catalogs final : public CatalogPolicy {
 public:
  Catalogs(const Context& context, std::shared_ptr<const ComputeAccess> compute)
      : CatalogPolicy(context), acls_(context, std::move(compute)), unity_(context, /*is_planned=*/false) {}

  TableAcls& acls() { return acls_; }
  UnityCatalog& unity() { return unity_; }

  [[nodiscard]] bool has_grants() const override { return acls_.has_grants() || unity_.has_grants(); }
  Audience permits(Action action, const Object& object, Explanation* why) override {
    return guard_of(object).permits(action, object, why);
  }
  std::vector<Restriction> restrictions_on(const Object& object) override {
    return guard_of(object).restrictions_on(object);
  }
  std::vector<Treatment> treatments_of(const Object& object, PrincipalId reader) override {
    return guard_of(object).treatments_of(object, reader);
  }
  PrincipalSet denied(const Object& object) override { return guard_of(object).denied(object); }
  /// ANY FILE serves only those who create tables in the metastore.
  Audience creators() override { return acls_.creators(); }
  std::vector<AccessRule> rules_on(const Object& object) override { return guard_of(object).rules_on(object); }
  std::vector<Right> rights_to_read(const Object& object) override { return guard_of(object).rights_to_read(object); }
  [[nodiscard]] bool assumes_usage(const Object& object) override { return guard_of(object).assumes_usage(object); }
  [[nodiscard]] bool assumes_about(const Object& object) const override { return !is_in_unity(object.name); }
  [[nodiscard]] bool lacks_tags() const override { return unity_.lacks_tags(); }

  [[nodiscard]] std::vector<std::string> assumptions() const override {
    return unity_.has_grants() && !acls_.has_grants() ? std::vector<std::string>() : acls_.assumptions();
  }

  std::vector<std::string> gaps() override {
    std::vector<std::string> gaps = acls_.gaps();
    const auto is_legacy = [](const auto& entry) { return !is_in_unity(entry.first); };
    if (unity_.has_grants() && !acls_.has_grants() && std::ranges::any_of(facts().tables, is_legacy))
      gaps.emplace_back(
          "who may read the tables of hive_metastore: its grants were not given, so the readers of these tables are "
          "unknown. Add the output of SHOW GRANTS (docs/exports.md#databricks)");
    std::ranges::move(unity_.gaps(), std::back_inserter(gaps));
    return gaps;
  }

 private:
  CatalogPolicy& guard_of(const Object& object) {
    return is_in_unity(object.name) ? static_cast<CatalogPolicy&>(unity_) : acls_;
  }

  TableAcls acls_;
  UnityCatalog unity_;
};

/// A view of Unity Catalog runs as its owner. Beneath one of the metastore, the reader is checked wherever the owner
/// changes, and on all that is in Unity Catalog.
class WorkspaceViews final : public ViewSecurity {
 public:
  WorkspaceViews(const Context& context, Catalogs& catalogs) : ViewSecurity(context), catalogs_(catalogs) {}

  Execution execution_of(const resolver::Summary& view) override {
    return is_in_unity(Object::of(view).name) ? execution_in(catalogs_.unity(), principals(), view) : Execution();
  }
  std::optional<Audience> exemption(const resolver::Summary& view, const Object& input, Explanation* why) override {
    return is_in_unity(Object::of(view).name) || is_in_unity(input.name) ? std::nullopt
                                                                         : catalogs_.acls().chained(view, input, why);
  }

 private:
  Catalogs& catalogs_;
};

}  // namespace

Parts assemble(const Context& context) {
  const auto compute = std::make_shared<const ComputeAccess>(context);
  auto catalogs = std::make_unique<Catalogs>(context, compute);
  Parts parts{.storage = std::make_unique<UnityFiles>(context, compute, catalogs->acls(), catalogs->unity()),
              .views = std::make_unique<WorkspaceViews>(context, *catalogs)};
  parts.catalog = std::move(catalogs);
  return parts;
}

}  // namespace viewshed::analyzer::access::databricks
