#include "analyzer/sensitive/assertions.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "analyzer/view_gaps.h"
#include "base/wording.h"

namespace viewshed::analyzer {
namespace {

using access::AccessControl;
using access::Audience;
using access::PrincipalId;
using access::Principals;
using access::PrincipalSet;

constexpr std::string_view kNoMembers =
    "the members of groups and roles were not given, so the assertion cannot be checked for each user. Add an export "
    "of the members (docs/exports.md#access)";

/// Those whom an assertion is about, as each model numbers them.
class Subjects {
 public:
  Subjects(const Assertion& assertion, const access::WarehouseAccess& access, std::set<std::string>& doubts) {
    std::vector<AccessControl*> controls;
    for (const access::AccessDomain& domain : access.domains())
      controls.insert(controls.end(), domain.all.begin(), domain.all.end());
    const bool is_all_but = assertion.principals.empty();
    std::vector<Audience> named(controls.size());
    for (const std::string& name : is_all_but ? assertion.everyone_but : assertion.principals) {
      if (add_named(name, controls, is_all_but, named) || is_all_but || controls.empty()) continue;
      ClosestName closest(name);
      for (const AccessControl* control : controls) control->principals().suggest(closest);
      doubts.insert(absl::StrCat("no source names ", name, closest.suggestion()));
    }
    for (std::size_t i = 0; i < controls.size(); ++i)
      subjects_[controls[i]] = is_all_but ? all_but(*controls[i], named[i]) : std::move(named[i]);
  }

  [[nodiscard]] const Audience& under(const AccessControl* control) const { return subjects_.at(control); }

 private:
  static Audience members_of(const Principals& principals, const std::string& name) {
    Audience members = principals.members({.name = name});
    if (!members.possible().empty()) return members;
    // A short name.
    const Principals::Match match = principals.identify({name});
    if (match.as_listed != Principals::kAnyone) members = principals.user(principals.name_of(match.as_listed));
    return members;
  }

  /// A cloud knows the members of a catalog's group, if at all, by their own names. Returns whether any model knows it.
  static bool add_named(const std::string& name, std::span<AccessControl* const> controls, bool is_exception,
                        std::vector<Audience>& named) {
    std::set<std::string> people;
    std::vector<std::size_t> strangers;
    for (std::size_t i = 0; i < controls.size(); ++i) {
      const Principals& principals = controls[i]->principals();
      const Audience members = members_of(principals, name);
      if (members.possible().empty()) strangers.push_back(i);
      // A group with no known member is judged by what a member would get.
      const PrincipalSet listed = members.sure() & principals.listed();
      named[i] |= is_exception || principals.lacks_memberships() || listed.empty()
                      ? Audience(is_exception ? members.sure() : listed, members.possible())
                      : Audience(listed);
      if (controls.size() == 1 || listed.contains(Principals::kAnyone)) continue;
      for (const std::string_view member : principals.names_of(listed)) people.emplace(member);
    }
    for (const std::size_t i : strangers) {
      const Principals& principals = controls[i]->principals();
      for (const std::string& person : people) named[i] |= principals.user(person);
      if (is_exception) continue;
      named[i].insert(Principals::kAnyone);
      PrincipalSet in_any_group;
      if (controls[i]->info().layer == access::ModelInfo::Layer::kCatalog)
        in_any_group.insert(principals.identify({name}).in_full);
      named[i] |= Audience({}, in_any_group);
    }
    return strangers.size() < controls.size();
  }

  static Audience all_but(AccessControl& control, const Audience& excepted) {
    const Principals& principals = control.principals();
    const PrincipalSet others = principals.everyone().sure() - excepted.sure() - control.storage().services();
    PrincipalSet sure = others & principals.listed();
    if (!principals.lacks_memberships()) return Audience(sure);
    PrincipalSet may_be_excepted;
    for (const std::string& user : principals.users()) {
      const Principals::Match match = principals.identify({user});
      if (excepted.possible().contains(match.in_full)) may_be_excepted.insert(match.as_listed);
    }
    return {sure - may_be_excepted, others};
  }

  absl::flat_hash_map<const AccessControl*, Audience> subjects_;
};

/// The views of which it is not known all that they read, less those that the user accepted.
std::vector<const resolver::Summary*> unclear_views(const access::AccessDomain& domain,
                                                    const catalog::Acceptances& acceptances) {
  const ViewGaps gaps(*domain.estate);
  const AcceptedNames objects(acceptances.objects);
  const AcceptedNames databases(acceptances.databases);
  const auto is_open = [&](const resolver::Input* input) {
    return databases.reason_for(input->missing.database) == nullptr;
  };
  std::vector<const resolver::Summary*> views;
  for (const resolver::Summary* view : domain.views) {
    const ViewGap gap = gaps.of(*view);
    if ((gap.is_declined || gap.has_unknown_path || std::ranges::any_of(gap.missing, is_open)) &&
        objects.reason_for(access::Object::of(*view).str()) == nullptr)
      views.push_back(view);
  }
  return views;
}

/// A view's owner may need the use of the table's schema too.
bool rests_on_assumed_usage(const Data& data, const access::RouteReaders& route) {
  if (!route.entry_point.is_by_name()) return false;
  auto& policy = route.entry_point.control->catalog();
  return policy.assumes_usage(route.entry_point.object()) ||
         (route.terms.route == Route::kView && data.table != nullptr &&
          policy.assumes_usage(access::Object::of(*data.table)));
}

class Judge {
 public:
  Judge(std::span<const Assertion> assertions, access::ReaderIndex& index, const Labels& labels)
      : index_(index), judgements_(assertions.size()) {
    for (std::size_t i = 0; i < assertions.size(); ++i) {
      judgements_[i].assertion = &assertions[i];
      subjects_.emplace_back(assertions[i], index.access(), judgements_[i].doubts);
      for (const std::string& pattern : assertions[i].never_read) add_targets(i, pattern, labels);
    }
  }

  std::vector<Judgement> run() && {
    constexpr auto kNumbered = access::ReaderIndex::People::kNumbered;
    for (const auto& [name, targets] : targets_) {
      const Data& data = targets.front().second;
      const std::vector<access::RouteReaders> routes =
          data.table != nullptr ? index_.routes_to(*data.table, *data.estate, kNumbered)
                                : index_.routes_to(*data.view->view, *data.estate, kNumbered);
      data.table != nullptr ? add_lost_copies(targets) : add_copies_of_view(targets);
      for (const auto& [assertion, target] : targets) {
        for (const access::RouteReaders& route : routes) weigh(assertion, target, route);
        if (index_.access().domain_of(*data.estate).informed.empty())
          judgements_[assertion].doubts.insert(
              "no grants were given, so the readers are unknown. Add an export of the grants (docs/exports.md)");
      }
    }
    for (const access::AccessDomain& domain : index_.access().domains()) add_unclear_views(domain);
    for (Judgement& judgement : judgements_) finish(judgement);
    return std::move(judgements_);
  }

 private:
  /// Each assertion about one table or view, with the columns that it names.
  using Targets = std::vector<std::pair<std::size_t, Data>>;

  void add_lost_copies(const Targets& targets) {
    const catalog::Table& table = *targets.front().second.table;
    const std::vector<std::string> all = {std::string(access::kOtherColumns)};
    for (const access::Copy& lost : index_.copies().lost_from(table)) {
      std::vector<std::string> raw;
      for (const auto& [column, is_raw] : access::columns_copied(table, lost, all, {})) {
        if (is_raw) raw.push_back(column);
      }
      for (const auto& [assertion, data] : targets) {
        if (data.among(raw).empty()) continue;
        judgements_[assertion].doubts.insert(
            absl::StrCat("values of ", table.name.str(), " were written to ", lost.via.front(),
                         ", which no source defines as a table, so its readers are unknown. Add its definition, or "
                         "accept it in viewshed.toml (docs/gaps.md)"));
      }
    }
  }

  /// Which of a view's columns a copy holds is not traced.
  void add_copies_of_view(const Targets& targets) {
    const Data& view = targets.front().second;
    for (const access::Copy& copy : index_.copies().of(*view.view->view, *view.estate)) {
      for (const access::RouteReaders& route :
           index_.routes_to(*copy.table, *copy.estate, access::ReaderIndex::People::kNumbered)) {
        for (const auto& [assertion, data] : targets) {
          if (!route.entry_point.people.meets(subjects_[assertion].under(route.entry_point.control).possible()))
            continue;
          judgements_[assertion].doubts.insert(absl::StrCat("the asserted principals may read ", copy.table->name.str(),
                                                            ", which was filled from ", view.name().str(),
                                                            ". Copies of a view's columns are not followed; in the "
                                                            "assertion, name the table columns that the view reads"));
        }
      }
    }
  }

  void add_targets(std::size_t assertion, const std::string& pattern, const Labels& labels) {
    const std::string lower = absl::AsciiStrToLower(absl::StripAsciiWhitespace(pattern));
    std::vector<Data> named;
    if (std::string_view label = lower; !absl::ConsumePrefix(&label, "label:")) {
      named = data_named(pattern, index_.access());
    } else if (const auto found = labels.stated().find(std::string(absl::StripAsciiWhitespace(label)));
               found != labels.stated().end()) {
      named = found->second;
    }
    for (const auto& [label, doubt] : labels.doubts()) {
      if (lower.starts_with("label:") && absl::StripAsciiWhitespace(lower.substr(lower.find(':') + 1)) == label)
        judgements_[assertion].doubts.insert(doubt);
    }
    if (named.empty())
      judgements_[assertion].doubts.insert(pattern +
                                           " matches no table or column, so nothing was checked for it. Correct the "
                                           "pattern, or add the source that defines the table");
    for (Data& data : named)
      targets_[{data.estate->estate_name(), data.name()}].emplace_back(assertion, std::move(data));
  }

  void weigh(std::size_t assertion, const Data& data, const access::RouteReaders& route) {
    const AccessControl& control = *route.entry_point.control;
    const Audience& subjects = subjects_[assertion].under(&control);
    if (!route.entry_point.people.meets(subjects.possible())) return;
    std::vector<std::string> columns = data.among(route.raw_columns());
    // Of a schema that is not known, a column that is masked is named beside the `*`.
    std::erase_if(columns,
                  [&](const std::string& column) { return std::ranges::binary_search(route.terms.masked, column); });
    if (columns.empty()) return;
    Judgement& judgement = judgements_[assertion];
    PrincipalSet sure = route.entry_point.people & subjects.sure() & control.principals().listed();
    if (rests_on_assumed_usage(data, route)) {
      judgement.doubts.insert(
          "the given grants include no USAGE or USE SCHEMA, so the export may be partial and readers may be missed. "
          "Add the grants on schemas (docs/exports.md)");
    } else if (!sure.empty() && route.terms.verdict == Verdict::kAllow) {
      access::RouteReaders& breach = judgement.breaches.emplace_back(data, route).route;
      breach.entry_point.people = std::move(sure);
      breach.terms.columns = std::move(columns);
    } else if (sure.empty()) {
      judgement.doubts.emplace(kNoMembers);
    } else {
      const std::string& through = route.terms.via.empty() ? route.terms.table : route.terms.via.front();
      judgement.doubts.insert(absl::StrCat(
          control.principals().name_of(sure.first()), " may read the data through ", through,
          route.terms.conditions.empty() ? "" : ", but it is not certain: " + route.terms.conditions.front()));
    }
  }

  void add_unclear_views(const access::AccessDomain& domain) {
    for (const resolver::Summary* view : unclear_views(domain, index_.access().warehouse().report().acceptances)) {
      for (const auto& control : domain.controls) {
        const PrincipalSet& readers = index_.access().through(*control, domain, *view).possible();
        for (std::size_t i = 0; i < judgements_.size(); ++i) {
          if (!readers.meets(subjects_[i].under(control.get()).possible())) continue;
          judgements_[i].doubts.insert(absl::StrCat("the asserted principals may use ", access::Object::of(*view).str(),
                                                    ", and some of what it reads is unknown. Fix that view's gap, or "
                                                    "accept it in viewshed.toml (docs/gaps.md)"));
        }
      }
    }
  }

  void finish(Judgement& judgement) {
    if (const std::size_t errors = index_.access().warehouse().report().errors.size(); errors > 0) {
      judgement.doubts.insert(absl::StrCat(
          "the sources have ", count_of(errors, "gap"),
          ", which could hide a way to read the data. Fix each, or accept it in viewshed.toml (docs/gaps.md)"));
    }
    for (const access::Copies::Unfollowed& copy : index_.copies().unfollowed()) {
      judgement.doubts.insert(absl::StrCat(
          "data copied at ", copy.object, " was not followed (", copy.reason,
          "), so its readers are unknown. Correct the statement, or accept it in viewshed.toml (docs/gaps.md)"));
    }
    std::ranges::stable_sort(judgement.breaches, {}, [](const Judgement::Breach& breach) {
      return std::tuple(!breach.route.terms.conditions.empty(), breach.route.terms.via.size(),
                        breach.route.terms.route);
    });
  }

  access::ReaderIndex& index_;
  std::vector<Judgement> judgements_;
  std::vector<Subjects> subjects_;
  /// By estate and name, so that the routes to a table are found once.
  std::map<std::pair<std::string_view, ObjectName>, Targets> targets_;
};

}  // namespace

std::vector<Judgement> judge(std::span<const Assertion> assertions, access::ReaderIndex& index, const Labels& labels) {
  return assertions.empty() ? std::vector<Judgement>() : Judge(assertions, index, labels).run();
}

}  // namespace viewshed::analyzer
