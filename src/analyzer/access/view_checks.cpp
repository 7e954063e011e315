#include "analyzer/access/view_checks.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include <tuple>

#include "analyzer/access/access_control.h"
#include "resolver/graph_walk.h"

namespace viewshed::analyzer::access {

using resolver::Input;
using resolver::Summary;

// A temporary view is only a way to write the reader's own query.
ViewChecks::Execution ViewChecks::execution_of(const Summary& view) {
  return view.view->temporary ? Execution() : security_.execution_of(view);
}

// What Trino's view names, Trino runs.
ViewChecks& ViewChecks::checks_of(const Summary& lower) {
  return security_.needs_grant_option() ? *this : control_.checks_of(lower);
}

Audience ViewChecks::passes(const Summary& view, const Object& object, const Columns& columns, bool lends,
                            Explanation* why) {
  if (!view.view->temporary) {
    if (std::optional<Audience> spared = security_.exemption(view, object, why)) return *std::move(spared);
  }
  if (!lends) return control_.selects(object, columns, why);
  const Audience selecting = control_.selects(object, columns);
  const Audience lending = control_.permits(Action::kLend, object);
  if (why != nullptr) {
    selecting.verdict(why->principal) < lending.verdict(why->principal) ? control_.selects(object, columns, why)
                                                                        : control_.permits(Action::kLend, object, why);
  }
  return selecting & lending;
}

Audience ViewChecks::passes(const Summary& view, const Execution& execution, const Input& input, bool lends,
                            Explanation* why) {
  if (input.path)
    return control_.storage().permits({.path = *input.path, .view = view.view->temporary ? nullptr : &view}, why);
  if (execution.kind == Execution::Kind::kUnchecked) return control_.everyone();
  if (input.table == nullptr && input.view == nullptr) {
    return control_.everyone().in_doubt(
        absl::StrCat(view.view->name.str(), " names ", input.missing.str(), ", which no source defines"));
  }
  return passes(view, Object::of(input), columns_used(view, input), lends, why);
}

Audience ViewChecks::follows_links(const Summary& view, const Execution& execution, Explanation* why) {
  Audience audience = control_.everyone();
  if (execution.kind == Execution::Kind::kUnchecked) return audience;
  for (const ObjectName& link : view.links) audience &= control_.permits(Action::kFollowLink, {.name = link}, why);
  return audience;
}

Audience ViewChecks::as_definer(const Execution& execution, const Audience& inside) const {
  const Verdict verdict = inside.verdict(execution.definer);
  if (verdict != Verdict::kUnknown) return verdict == Verdict::kAllow ? control_.everyone() : Audience();
  const std::vector<std::string> conditions = inside.conditions(execution.definer);
  return control_.everyone().in_doubt(absl::StrCat(
      execution.description, ", and ", conditions.empty() ? "no source gives that user's groups" : conditions[0]));
}

ViewChecks::Passing ViewChecks::for_readers(const Execution& execution, Passing inside) const {
  if (execution.kind == Execution::Kind::kUnknown) {
    const Audience unknown = control_.everyone().in_doubt(execution.description);
    return {unknown, unknown};
  }
  if (execution.kind == Execution::Kind::kDefiner) {
    inside = {as_definer(execution, inside.own), as_definer(execution, inside.lent)};
    if (security_.needs_grant_option()) {
      const Principals& principals = control_.principals();
      inside.own = inside.lent | (inside.own & principals.user(principals.name_of(execution.definer)));
    }
  }
  if (execution.doubt.empty()) return inside;
  const Audience perhaps = control_.everyone().in_doubt(execution.doubt);
  return {inside.own | perhaps, inside.lent | perhaps};
}

ViewChecks::Passing ViewChecks::judge(const Summary& view) {
  const Execution execution = execution_of(view);
  const auto passing_all = [&](bool lends) {
    Audience audience = follows_links(view, execution, nullptr);
    for (const Input& input : view.inputs) {
      audience &= passes(view, execution, input, lends, nullptr);
      if (input.view == nullptr) continue;
      if (ViewChecks& other = checks_of(*input.view); &other != this) {
        audience &= other.beneath(*input.view).own;
      } else if (const std::optional<Passing>& lower = judged_.at(input.view)) {
        audience &= lends ? lower->lent : lower->own;
      } else {
        audience = audience.in_doubt(view.view->name.str() + " is part of a cycle");
      }
    }
    const bool hides_reads = view.status == Summary::Status::kDeclined && execution.kind != Execution::Kind::kUnchecked;
    return hides_reads ? audience.in_doubt(view.view->name.str() + " was not analysed, and may read more") : audience;
  };
  return for_readers(execution, {passing_all(false), security_.needs_grant_option() ? passing_all(true) : Audience()});
}

const ViewChecks::Passing& ViewChecks::beneath(const Summary& root) {
  const auto enter = [&](const Summary& view) {
    return (&view == &root || &checks_of(view) == this) && judged_.try_emplace(&view).second;
  };
  resolver::in_post_order(root, resolver::views_named_by, enter, [this](const Summary& view) {
    Passing passing = judge(view);
    judged_.at(&view) = std::move(passing);
  });
  return *judged_.at(&root);
}

Audience ViewChecks::passing(const Summary& view) { return security_.may_start(view, nullptr) & beneath(view).own; }

std::vector<std::string> ViewChecks::explain(const Summary& root, PrincipalId principal, Verdict verdict) {
  constexpr std::size_t kReasonsGiven = 20;
  Explanation hops{principal};
  std::vector<std::string> reasons;
  if (security_.may_start(root, &hops).verdict(principal) == verdict) reasons = std::move(hops.reasons);
  // Each view with its checks, the identity in force, and whether that one lends its rights.
  using Visit = std::tuple<const Summary*, ViewChecks*, PrincipalId, bool>;
  std::vector<Visit> pending = {{&root, this, principal, false}};
  absl::flat_hash_set<Visit> seen(pending.begin(), pending.end());
  for (std::size_t i = 0; i < pending.size() && reasons.size() < kReasonsGiven; ++i) {
    auto [view, checks, reader, lends] = pending[i];
    const Passing& passed = checks->beneath(*view);
    const Execution execution = checks->execution_of(*view);
    if ((lends ? passed.lent : passed.own).verdict(reader) != verdict || execution.kind == Execution::Kind::kUnknown)
      continue;
    const std::string name = view->view->name.str();
    if (execution.kind == Execution::Kind::kDefiner) {
      const Principals& principals = control_.principals();
      lends |=
          checks->security_.needs_grant_option() && principals.name_of(reader) != principals.name_of(execution.definer);
      reader = execution.definer;
      reasons.push_back(execution.description);
    } else if (i == 0 && execution.kind == Execution::Kind::kUnchecked && verdict == Verdict::kAllow) {
      reasons.push_back("no privilege is checked on the objects read by " + name);
    }
    const auto tell = [&](const Explanation& why) {
      for (const std::string& reason : why.reasons) reasons.push_back(absl::StrCat("beneath ", name, ": ", reason));
    };
    if (Explanation why{reader}; checks->follows_links(*view, execution, &why).verdict(reader) == verdict) tell(why);
    for (const Input& input : view->inputs) {
      if (Explanation why{reader}; checks->passes(*view, execution, input, lends, &why).verdict(reader) == verdict)
        tell(why);
      if (input.view == nullptr) continue;
      const Visit lower(input.view, &checks->checks_of(*input.view), reader, lends);
      if (seen.insert(lower).second) pending.push_back(lower);
    }
  }
  return reasons;
}

Audience ViewChecks::would_pass(const Summary& view, const catalog::Table& table) {
  const Execution execution = execution_of(view);
  if (execution.kind == Execution::Kind::kUnchecked) return control_.everyone();
  const auto passing_table = [&](bool lends) {
    return passes(view, Object::of(table), Columns::all(), lends, nullptr);
  };
  return for_readers(execution,
                     {passing_table(false), security_.needs_grant_option() ? passing_table(true) : Audience()})
      .own;
}

PrincipalSet ViewChecks::bound_through(const Summary& view, const PrincipalSet& bound) {
  if (bound.empty()) return bound;
  const Execution execution = execution_of(view);
  if (execution.kind == Execution::Kind::kUnknown) return {};
  if (!execution.restricts_definer) return bound;
  return bound.contains(execution.definer) ? control_.everyone().sure() : PrincipalSet();
}

}  // namespace viewshed::analyzer::access
