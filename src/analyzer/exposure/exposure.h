#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "analyzer/access/readers.h"
#include "analyzer/exposure/gains.h"
#include "analyzer/exposure/query_log.h"
#include "analyzer/sensitive/assertions.h"

namespace viewshed::analyzer {

/// What an audit is told, beside the warehouse.
struct Brief {
  /// None means those that each estate has evidence for.
  std::vector<Model> models;
  std::vector<DataLabel> labels;
  std::vector<Assertion> assertions;
  std::optional<std::vector<access::LoggedQuery>> log;
  /// About the lines of the log that could not be read.
  std::vector<Error> log_errors;

  [[nodiscard]] access::AccessOptions access_options() const {
    return {.models = models, .log = log ? std::span(*log) : std::span<const access::LoggedQuery>()};
  }
};

/// One cause that opens tables' files to people whom their grants leave out.
struct OpenFiles {
  const access::AccessDomain* domain = nullptr;
  /// As it opens the first table. Its `who` is empty.
  access::StorageRoute first;
  /// The first that it opens, as many as a finding names; then only those with a label or a logged use. A thousand
  /// clusters may each open every table.
  std::vector<std::pair<const catalog::Table*, const catalog::Estate*>> tables;
  std::size_t tables_count = 0;
  const catalog::Table* last_table = nullptr;
  /// The deepest directory that holds them all.
  std::optional<catalog::Location> directory;
  std::set<std::string> means;
  Gains gains;
};

/// Joins findings with the access models: who gains what from each. Not for sharing between threads.
class Exposure {
 public:
  /// `brief` must outlive it.
  Exposure(const catalog::Warehouse& warehouse, std::span<const std::unique_ptr<resolver::ViewGraph>> graphs,
           const Brief& brief);

  [[nodiscard]] access::WarehouseAccess& access() { return access_; }
  [[nodiscard]] access::ReaderIndex& readers() { return readers_; }
  [[nodiscard]] const Labels& labels() const { return labels_; }
  [[nodiscard]] std::span<const Judgement> judgements() const { return judgements_; }
  /// Null if none was given.
  [[nodiscard]] const QueryLog* log() const { return log_ ? &*log_ : nullptr; }

  /// Visits each table, view or cause at which those who gain by the finding come in, nearest first, for as long as
  /// `visit` returns true. At most `most` views are looked at above each of its own.
  void visit_entry_points(const Draft& draft, std::size_t most,
                          absl::FunctionRef<bool(const access::EntryPoint&)> visit);

  /// Those of the model's people to whom the table, whose estate is `home`, is open anyway.
  access::PrincipalSet entitled_to(access::AccessControl& control, const catalog::Table& table,
                                   const catalog::Catalog& home, std::span<const std::string> columns = {});

  /// For a finding about a view's read by path: who gains, through which views, with what, and who a fix shuts out.
  void add_to_path_finding(Draft& draft);

  /// Who reads `open`, or a view above it, and thereby gets what `guarded` keeps from them.
  void add_sharing(const catalog::SharedLocation::Member& open, const catalog::SharedLocation::Member& guarded,
                   Gains& gains);

  /// One of `gainers`, the fewest views that take them to the table, and the table.
  std::vector<std::string> shortest_chain(access::AccessControl& control, const catalog::Estate& estate,
                                          const catalog::Table& table, const access::PrincipalSet& gainers);

  /// Whether some model has grants, and under each the same people read both tables, and some do.
  bool same_readers(const catalog::Estate& estate, const catalog::Table& a, const catalog::Table& b);

  /// The estate's models that have grants.
  std::span<access::AccessControl* const> guards_of(const catalog::Estate& estate) {
    return access_.domain_of(estate).informed;
  }

  /// In the order of their estates and causes.
  std::vector<const OpenFiles*> open_files(access::StorageRoute::Kind kind);

  /// Who reads tables through the mount point, or through `dbfs:/`.
  Gains gains_by_mount(const catalog::Estate& workspace, const std::string& mount);

  /// Whether the exports show that all compute enforces table ACLs, and that only admins hold ANY FILE.
  bool mounts_are_closed(const catalog::Estate& workspace);

 private:
  /// How the principals of a cloud are known to a catalog.
  struct Namesakes {
    absl::flat_hash_map<access::PrincipalId, access::PrincipalSet> by_theirs;
    /// Those who have there only what everyone has.
    access::PrincipalSet unnamed;
    absl::flat_hash_map<access::PrincipalSet, access::PrincipalSet> by_readers;
  };
  struct RouteInUse {
    bool is_known = false;
    /// Those who gain by it unless they are entitled, and those of them who have not gained any table yet.
    access::PrincipalSet gainers;
    access::PrincipalSet uncounted;
    OpenFiles* open = nullptr;
  };

  /// Those of the cloud's principals who, under the same name, may read the table anyway.
  access::PrincipalSet entitled_in_cloud(access::AccessControl& cloud, const catalog::Table& table,
                                         const access::AccessDomain& home);
  /// Those who get only part of each of two tables of the model's estate, and no more from `open` than from `guarded`.
  access::PrincipalSet held_back_alike(access::AccessControl& control, const access::AccessDomain& domain,
                                       const catalog::Table& open, const catalog::Table& guarded);
  [[nodiscard]] bool is_labelled_or_used(const catalog::Table& table) const;
  void find_storage_routes();
  void add_storage_routes(const access::AccessDomain& domain, access::AccessControl& control,
                          const catalog::Table& table, const access::AccessDomain& home);
  void tell_routes(Draft& draft, access::AccessControl& control, const access::AccessDomain& domain,
                   access::PrincipalSet remaining);

  access::ReaderIndex readers_;
  access::WarehouseAccess& access_;
  Labels labels_;
  std::vector<Judgement> judgements_;
  std::optional<QueryLog> log_;
  bool has_storage_routes_ = false;
  std::map<std::pair<const access::AccessControl*, const access::AccessControl*>, Namesakes> namesakes_;
  absl::flat_hash_map<const access::StorageRoute*, RouteInUse> shared_routes_;
  std::map<std::tuple<const access::AccessDomain*, access::StorageRoute::Kind, std::string>, OpenFiles> open_files_;
  std::map<std::pair<const catalog::Estate*, std::string>, Gains> by_mount_;
};

/// A finding for the cause, with its tables and who gains.
Draft& add_open_files_finding(Findings& findings, const RuleInfo& rule, const OpenFiles& open,
                              std::string_view message);

/// The base columns whose values a view of the estate returns raw.
std::vector<Draft::Exposed> data_shown_by(const resolver::Summary& view, const catalog::Catalog& estate);

/// `hr.pay`, `hr.pay, hr.staff and 9 more`.
std::string tables_of(const OpenFiles& open);

}  // namespace viewshed::analyzer
