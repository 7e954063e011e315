#pragma once

#include <absl/container/node_hash_map.h>

#include <optional>
#include <string>
#include <vector>

#include "analyzer/access/parts.h"

namespace viewshed::analyzer::access {

class AccessControl;

/// Applies one `ViewSecurity` to all that lies beneath a view. Each view is judged once.
class ViewChecks {
 public:
  ViewChecks(AccessControl& control, ViewSecurity& security) : control_(control), security_(security) {}

  /// Who passes all that is checked beneath the view, at any depth.
  Audience passing(const resolver::Summary& view);

  /// What that rests on for one principal: the reasons of the checks that have `verdict`.
  std::vector<std::string> explain(const resolver::Summary& root, PrincipalId principal, Verdict verdict);

  /// Who could use the view, as far as this one input goes, if it named `table`.
  Audience would_pass(const resolver::Summary& view, const catalog::Table& table);

  /// The view's readers whom a mask or row filter beneath it binds, given those whom it binds on its own object.
  PrincipalSet bound_through(const resolver::Summary& view, const PrincipalSet& bound);

  using Execution = ViewSecurity::Execution;
  Execution execution_of(const resolver::Summary& view);

  /// The checks that apply to a view that one of these names.
  ViewChecks& checks_of(const resolver::Summary& lower);

 private:
  struct Passing {
    /// Those who pass for themselves, and those who pass for the readers of a view that runs as them.
    Audience own;
    Audience lent;
  };

  Audience passes(const resolver::Summary& view, const Object& object, const Columns& columns, bool lends,
                  Explanation* why);
  Audience passes(const resolver::Summary& view, const Execution& execution, const resolver::Input& input, bool lends,
                  Explanation* why);
  Audience follows_links(const resolver::Summary& view, const Execution& execution, Explanation* why);
  [[nodiscard]] Audience as_definer(const Execution& execution, const Audience& inside) const;
  [[nodiscard]] Passing for_readers(const Execution& execution, Passing inside) const;
  Passing judge(const resolver::Summary& view);
  const Passing& beneath(const resolver::Summary& root);

  AccessControl& control_;
  ViewSecurity& security_;
  /// Nothing while a view waits for those beneath it.
  absl::node_hash_map<const resolver::Summary*, std::optional<Passing>> judged_;
};

}  // namespace viewshed::analyzer::access
