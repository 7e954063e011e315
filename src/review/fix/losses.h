#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <vector>

#include "review/fix/simulation.h"

namespace viewshed::review {

/// Who loses what between the warehouse as it is and a later simulation.
class Losses {
 public:
  /// `original` has no changes, and must outlive this.
  explicit Losses(Simulation& original) : original_(original) { expect(original); }

  /// Takes note that the people at the simulation's openings are meant to lose them.
  void expect(Simulation& simulation);

  /// Of what is lost in `last`, the part that the change bears on and that no earlier call gave. `last` must be the
  /// same in each call.
  std::vector<Remedy::Loss> by(const Change& change, Simulation& last);

 private:
  using Control = analyzer::access::AccessControl;
  using People = analyzer::access::PrincipalSet;
  /// A model of `original_`, and an object's name or a grant's securable.
  using Key = std::pair<const Control*, std::string>;
  struct Tally;

  void add_objects(const Change& change, Control& control, Simulation& last, std::span<Tally> tallies);
  void add_files(const Change& change, Control& control, std::span<Tally> tallies);

  Simulation& original_;
  absl::flat_hash_map<Key, People> expected_;
  absl::flat_hash_map<Key, People> told_;
  /// For each of the original's principals, its number in the last simulation.
  absl::node_hash_map<const Control*, std::vector<analyzer::access::PrincipalId>> numbers_;
};

}  // namespace viewshed::review
