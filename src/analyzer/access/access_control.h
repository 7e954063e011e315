#pragma once

#include <absl/container/node_hash_map.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analyzer/access/models.h"
#include "analyzer/access/view_checks.h"

namespace viewshed::analyzer::access {

/// One access model, applied to one estate. Not for sharing between threads. The summaries of views that it is shown
/// must outlive it.
class AccessControl {
 public:
  /// `identities` are those on whose behalf questions will be asked.
  AccessControl(const ModelInfo& model, const Evidence& evidence, ControlOptions options,
                std::span<const Identity> identities = {});
  /// The parts that `assemble` makes of other evidence, for the principals of `today`.
  AccessControl(const AccessControl& today, const Evidence& evidence, Parts (*assemble)(const Context&));
  AccessControl(const AccessControl&) = delete;
  AccessControl& operator=(const AccessControl&) = delete;

  [[nodiscard]] const ModelInfo& info() const { return model_; }
  [[nodiscard]] const Evidence& evidence() const { return evidence_; }
  [[nodiscard]] const Principals& principals() const { return principals_; }
  [[nodiscard]] const Audience& everyone() const { return principals_.everyone(); }
  [[nodiscard]] CatalogPolicy& catalog() const { return *parts_.catalog; }
  [[nodiscard]] StoragePolicy& storage() const { return *parts_.storage; }

  Audience permits(Action action, const Object& object, Explanation* why = nullptr);
  /// Nothing beneath a view is checked.
  Audience selects(const Object& object, const Columns& columns, Explanation* why = nullptr);
  /// Who gets rows from selecting some column of the table or view.
  Audience reads(const Object& object);

  /// What is checked beneath the view, where a statement in that dialect names it.
  ViewChecks& checks_of(const resolver::Summary& view, Dialect statement = Dialect::kHive);

  /// Those for whom the object's own policy or text hides the column, or filters the rows.
  Audience masked(const Object& object, std::string_view column);
  Audience filtered(const Object& object);
  const std::vector<Restriction>& restrictions_on(const Object& object);

  /// Those for whom a policy may mask any column of the table, or filter its rows.
  PrincipalSet restricted_readers(const catalog::Table& table);
  /// Those who surely read these columns of the table by name, and are not restricted. No columns means all.
  PrincipalSet entitled_readers(const catalog::Table& table, std::span<const std::string> columns = {});

  /// The table is of this estate unless `is_foreign`.
  /// `visit` is told whether the route is one of `StoragePolicy::shared_routes_to`.
  void for_each_route(const catalog::Table& table, const TableFiles& files, bool is_foreign, bool wants_control,
                      absl::FunctionRef<void(const StorageRoute&, bool is_shared)> visit);

  [[nodiscard]] std::vector<std::string> assumptions() const;
  std::vector<std::string> gaps();

 private:
  [[nodiscard]] std::vector<Part*> parts() const;

  const ModelInfo& model_;
  Evidence evidence_;
  ControlOptions options_;
  Principals principals_;
  Parts parts_;
  ViewChecks checks_;
  std::optional<ViewChecks> checks_in_trino_;
  std::optional<Audience> creators_;
  /// A view is asked about once for each table beneath it.
  absl::node_hash_map<const resolver::Summary*, Audience> view_readers_;
  /// By table or summary.
  absl::node_hash_map<const void*, std::vector<Restriction>> restrictions_;
};

}  // namespace viewshed::analyzer::access
