#include <absl/container/flat_hash_set.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <map>
#include <set>

#include "analyzer/exposure/exposure.h"
#include "analyzer/rule.h"
#include "base/wording.h"
#include "resolver/graph_walk.h"

namespace viewshed::analyzer {
namespace {

constexpr RuleInfo kViewWidensAccessInfo{
    .id = "view-widens-access",
    .severity = Severity::kLow,
    .summary = "Someone can read a table through a view, but has no grant on the table.",
    .why =
        "This is often the purpose of a view. But revoking access to the table does not end access through the view. A "
        "view is not reported if the table's owner uses it to publish only some columns or rows. If one grant or "
        "policy covers more than ten such views, they are listed in one finding.",
    .remedy = "If it is not intended, revoke the grant on the view, or narrow the view.",
    .given =
        "SET user.name=hr@example.com;\n"
        "CREATE TABLE hr.pay (id INT, salary INT) USING parquet LOCATION 's3a://lake/hr/pay';\n"
        "GRANT USAGE ON SCHEMA hr TO `users`;",
    .bad =
        "CREATE VIEW hr.staff AS SELECT * FROM hr.pay;\n"
        "GRANT SELECT ON VIEW hr.staff TO `analysts`;",
    .good =
        "CREATE VIEW hr.staff AS SELECT id FROM hr.pay;\n"
        "GRANT SELECT ON VIEW hr.staff TO `analysts`;",
};

/// Whether the view leaves out, or changes, some of the input's columns or rows.
bool narrows(const resolver::Summary& view, const resolver::Input& input) {
  const auto index = static_cast<std::uint32_t>(&input - view.inputs.data());
  const auto filters = [](const resolver::Origin& origin) {
    return origin.column != resolver::Origin::kRows &&
           (origin.role == resolver::Role::kFilter || origin.role == resolver::Role::kGroupBy);
  };
  if (std::ranges::any_of(view.row_origins, filters)) return true;
  absl::flat_hash_set<std::uint32_t> passed;
  const auto add = [&](const resolver::Origins& origins) {
    for (const resolver::Origin& origin : origins) {
      if (origin.input == index && origin.role == resolver::Role::kIdentity) passed.insert(origin.column);
    }
  };
  for (const resolver::OutputColumn& column : view.columns) add(column.origins);
  add(view.unknown_columns);
  return !passed.contains(resolver::Origin::kAllColumns) &&
         (input.known_columns == 0 || passed.size() < input.known_columns);
}

/// Works out, under one model, who reads each view without a right to the tables beneath it.
class Widenings {
 public:
  explicit Widenings(access::AccessControl& control) : control_(control) {}

  /// Those to whom the view gives nothing new, or only what the tables' owner chose to publish.
  const access::PrincipalSet& unaffected_by(const resolver::Summary& root) {
    const auto enter = [this](const resolver::Summary& view) {
      const access::PrincipalSet& all = control_.everyone().sure();
      return !known_.contains(&view) && known_.try_emplace(&view, Rights{all, all}).second;
    };
    resolver::in_post_order(root, resolver::views_named_by, enter,
                            [this](const resolver::Summary& view) { known_.at(&view) = judge(view); });
    return known_.at(&root).intended;
  }

  /// The tables beneath the view that some of `readers` may not select.
  std::set<std::string> closed_tables(const resolver::Summary& root, const access::PrincipalSet& readers) {
    std::set<std::string> names;
    const auto next_of = [&](const resolver::Summary& view) {
      resolver::Views closed;
      for (const resolver::Input& input : view.inputs) {
        const catalog::Table* table = table_in(input);
        if (table != nullptr && !(readers - direct(view, input)).empty()) names.insert(table->name.str());
        if (input.view != nullptr && !(readers - known_.at(input.view).granted).empty()) closed.push_back(input.view);
      }
      return closed;
    };
    const resolver::NearestFirst walk(std::array{&root}, next_of);
    return names;
  }

 private:
  struct Rights {
    /// Those who may select every table beneath.
    access::PrincipalSet granted;
    access::PrincipalSet intended;
    /// It and all beneath it have one owner.
    bool has_one_owner = true;
  };

  /// Also the table whose privileges decide on a path.
  [[nodiscard]] const catalog::Table* table_in(const resolver::Input& input) const {
    return input.path ? access::governing_table(input.path->location, input.path->uri, control_.evidence().catalog)
                      : input.table;
  }

  access::PrincipalSet direct(const resolver::Summary& view, const resolver::Input& input) {
    const access::Columns used = input.path ? access::Columns::all() : access::columns_used(view, input);
    return control_.selects(access::Object::of(*table_in(input)), used).possible();
  }

  Rights judge(const resolver::Summary& view) {
    Rights rights{control_.everyone().sure(), control_.everyone().sure()};
    const std::string owner = access::Object::of(view).owner.name;
    for (const resolver::Input& input : view.inputs) {
      const catalog::Table* table = table_in(input);
      if (table == nullptr && input.view == nullptr) continue;
      const access::Object object = table != nullptr ? access::Object::of(*table) : access::Object::of(input);
      const bool has_same_owner = !owner.empty() && absl::EqualsIgnoreCase(owner, object.owner.name);
      Rights lower = input.view != nullptr ? known_.at(input.view) : Rights{direct(view, input)};
      if (table != nullptr) {
        lower.intended = lower.granted;
      } else if (!has_same_owner) {
        lower.intended = lower.granted | (lower.intended & control_.reads(object).possible());
      }
      const bool is_owners = has_same_owner && lower.has_one_owner;
      rights.has_one_owner &= is_owners;
      rights.granted &= lower.granted;
      if (!is_owners || !narrows(view, input)) rights.intended &= lower.intended;
    }
    return rights;
  }

  access::AccessControl& control_;
  absl::node_hash_map<const resolver::Summary*, Rights> known_;
};

struct WideView {
  const resolver::Summary* view = nullptr;
  access::Audience readers;
  access::Explanation grant;
};

void report_widening(const access::AccessDomain& domain, access::AccessControl& control, Widenings& widenings,
                     std::span<const WideView> views, bool has_labels, Findings& findings) {
  Gains gains;
  std::set<std::string> tables;
  std::vector<std::string> names;
  for (const WideView& wide : views) {
    gains.add(control, wide.readers, {});
    tables.merge(widenings.closed_tables(*wide.view, wide.readers.possible()));
    names.push_back(wide.view->view->name.str());
  }
  const WideView& first = views.front();
  const bool is_one = views.size() == 1;
  std::vector<std::string> closed(tables.begin(), tables.end());
  Draft& draft = findings.add(
      kViewWidensAccessInfo, is_one ? names[0] : first.grant.object, domain.estate->estate_name(),
      absl::StrCat(is_one ? "view " + names[0] : count_of(views.size(), "view"),
                   gains.is_sure() ? (is_one ? " lets " : " let ") : " may let ", gains.phrase(), " read ",
                   list_of(closed, closed.size(), 2), " with no grant on ", closed.size() == 1 ? "it" : "them"));
  if (closed.size() == 1) {
    draft.target = closed[0];
    draft.target_estate = domain.estate->estate_name();
  }
  draft.set_tables(std::move(closed));
  draft.marks.push_back({is_one ? first.view->view->place : first.grant.place, ""});
  if (!first.grant.reasons.empty()) draft.notes.push_back(first.grant.reasons[0]);
  if (!is_one) {
    constexpr std::size_t kViewsNamed = 100;
    draft.identity = control.principals().name_of(first.grant.principal);
    draft.reached_by_count = names.size();
    names.resize(std::min(names.size(), kViewsNamed));
    draft.reached_by = std::move(names);
  }
  gains.write_to(draft);
  draft.cause = is_one ? "view " + draft.object : "the grant on " + draft.object;
  for (const WideView& wide : views) {
    draft.entry_points.push_back({&control, wide.readers.possible(), nullptr, wide.view});
    draft.routes.push_back(wide.view);
    for (Draft::Exposed& data :
         has_labels ? data_shown_by(*wide.view, *domain.estate) : std::vector<Draft::Exposed>()) {
      if (tables.contains(data.table->name.str())) draft.data.push_back(std::move(data));
    }
  }
  if (!gains.is_sure()) draft.confidence = Confidence::kMedium;
  draft.help = "if this is not intended, revoke the grant on the view";
}

void check_widenings(const WarehouseFacts& facts, Findings& findings) {
  constexpr std::size_t kViewsReportedApart = 10;
  for (const access::AccessDomain& domain : facts.exposure->access().domains()) {
    for (access::AccessControl* control : domain.informed) {
      Widenings widenings(*control);
      const access::PrincipalSet counted = control->principals().listed() - control->storage().services();
      std::map<std::pair<std::string, std::uint32_t>, std::vector<WideView>> by_grant;
      for (const resolver::Summary* view : domain.views) {
        const access::Object object = access::Object::of(*view);
        WideView wide{view, control->reads(object) & access::Audience(counted - widenings.unaffected_by(*view))};
        if (wide.readers.possible().empty()) continue;
        wide.grant.principal = wide.readers.possible().first();
        control->selects(object, access::Columns::any(), &wide.grant);
        by_grant[{wide.grant.object.empty() ? object.str() : wide.grant.object, wide.grant.place.span.begin}].push_back(
            std::move(wide));
      }
      for (const auto& [grant, views] : by_grant) {
        const std::size_t together = views.size() > kViewsReportedApart ? views.size() : 1;
        for (std::size_t i = 0; i < views.size(); i += together) {
          report_widening(domain, *control, widenings, std::span(views).subspan(i, together),
                          !facts.exposure->labels().stated().empty(), findings);
        }
      }
    }
  }
}

}  // namespace

constexpr Rule kViewWidensAccess{.info = kViewWidensAccessInfo, .check_warehouse = check_widenings};

}  // namespace viewshed::analyzer
