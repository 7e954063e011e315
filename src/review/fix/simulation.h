#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "analyzer/audit.h"
#include "review/fix/change.h"

namespace viewshed::review {

/// What is to be fixed. All must outlive the fix.
struct Task {
  const catalog::Warehouse& warehouse;
  std::span<const std::unique_ptr<resolver::ViewGraph>> graphs;
  const analyzer::Brief& brief;
  const Policy& policy;
  std::span<const RuleInfo> rules;
  unsigned threads = 0;
};

/// The warehouse after some changes, audited. Needs a deep stack.
class Simulation {
 public:
  /// A finding that the policy shows.
  struct Target {
    analyzer::Draft draft;
    /// Every place at which those who gain by it come in.
    std::vector<analyzer::access::EntryPoint> entry_points;
  };

  Simulation(const Task& task, std::span<const Change> changes);

  [[nodiscard]] const Audit& audit() const { return audit_; }
  /// In the order of the audit's findings.
  [[nodiscard]] std::span<const Target> targets() const { return targets_; }
  [[nodiscard]] analyzer::Exposure& exposure() { return auditor_.exposure(); }
  [[nodiscard]] const catalog::Warehouse& warehouse() { return exposure().access().warehouse(); }

  /// Who reads the table or view by its name, of those who are listed.
  const analyzer::access::PrincipalSet& readers_of(analyzer::access::AccessControl& control,
                                                   const analyzer::access::Object& object);

  /// That of the same estate and model as `other`, which is of another simulation. Null if there is none.
  analyzer::access::AccessControl* control_like(const analyzer::access::AccessControl& other);

  /// Each finding, and each person who gains by it, in a form that compares across simulations.
  [[nodiscard]] absl::flat_hash_set<std::string> faults() const;

 private:
  /// Null where there are no changes.
  std::unique_ptr<const catalog::Warehouse> changed_;
  std::vector<std::unique_ptr<resolver::ViewGraph>> graphs_;
  analyzer::Auditor auditor_;
  Audit audit_;
  std::vector<Target> targets_;
  absl::node_hash_map<std::pair<const void*, const void*>, analyzer::access::PrincipalSet> readers_;
};

/// Whether the table or view bears a label, or is what a broken assertion protects.
bool is_sensitive(const analyzer::access::Object& object, analyzer::Exposure& exposure);

/// The same in every simulation for one cause, though its tables change.
std::string lasting_name_of(const Finding& finding);

/// The tables and views of the estate that lie in a securable, or are it.
std::vector<analyzer::access::Object> objects_under(const catalog::Securable& on,
                                                    const analyzer::access::AccessDomain& domain);

/// A table, or the summary of a view.
inline const void* address_of(const analyzer::access::Object& object) {
  return object.table != nullptr ? static_cast<const void*>(object.table) : object.view;
}

}  // namespace viewshed::review
