#include "analyzer/access/aws/lake_formation.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <set>

#include "analyzer/access/aws/aws.h"
#include "base/wording.h"
#include "catalog/resource_links.h"

namespace viewshed::analyzer::access::aws {
namespace {

using On = catalog::LakePermission::On;

constexpr std::string_view kAnyPermission = "any permission";

/// For a permission or a data filter.
bool covers(const auto& chooser, std::string_view column) {
  if (column.empty()) return true;
  return chooser.columns.empty() ? std::ranges::count(chooser.excluded_columns, column) == 0
                                 : std::ranges::count(chooser.columns, column) > 0;
}

bool has_all_columns(const auto& chooser) { return chooser.columns.empty() && chooser.excluded_columns.empty(); }

/// What the ARNs of a federated group's members start with. Empty for any other principal.
std::string_view members_start_of(std::string_view arn) {
  if (absl::StrContains(arn, ":iam::") && !absl::StrContains(arn, ":saml-provider/")) return {};
  const std::size_t group = arn.rfind(":group/");
  return group == std::string_view::npos ? std::string_view() : arn.substr(0, group + 1);
}

}  // namespace

LakeFormation::LakeFormation(const Context& context) : CatalogPolicy(context), tags_(context.evidence.facts.access) {
  const catalog::AccessFacts& access = facts().access;
  std::set<std::string_view> catalogs;
  for (const Permission& permission : access.lake_permissions) {
    if (permission.on == On::kLocation || permission.on == On::kCatalog) continue;
    if (!permission.catalog.empty()) catalogs.insert(permission.catalog);
    if (permission.on == On::kTagged) {
      on_tags_.push_back(&permission);
    } else {
      (permission.on == On::kDatabase ? on_databases_ : on_tables_)[permission.object].push_back(&permission);
    }
  }
  has_several_catalogs_ = catalogs.size() > 1;
  for (const Permission& opt_in : access.lake_opt_ins) {
    (opt_in.on == On::kDatabase ? opt_ins_on_databases_ : opt_ins_on_tables_)[opt_in.object].push_back(&opt_in);
  }
  for (const catalog::LakeDataFilter& filter : access.lake_filters) filters_[{filter.table, filter.name}] = &filter;
  for (const catalog::LakeLocation& location : access.lake_locations) registered_.add(resolve(location.uri), &location);
  for (const catalog::LakeSettings& settings : access.lake_settings) {
    for (const std::string& admin : settings.admins) admins_ |= principals().user(admin);
  }
}

bool LakeFormation::gives(const Permission& permission, std::string_view wanted) {
  return std::ranges::any_of(permission.permissions, [wanted](const std::string& given) {
    return given == wanted || given == "ALL" || wanted == kAnyPermission;
  });
}

const catalog::LakeLocation* LakeFormation::registration_of(const catalog::ResolvedPath& path) const {
  const CloudPaths<const catalog::LakeLocation*>::Entry* nearest = nullptr;
  for (const auto* entry : registered_.near(path)) {
    if (relate(path, entry->path) < catalog::Overlap::kInside) continue;
    if (nearest == nullptr || relate(entry->path, nearest->path) == catalog::Overlap::kInside) nearest = entry;
  }
  return nearest != nullptr ? nearest->item : nullptr;
}

const Audience& LakeFormation::acting_as(const std::string& principal) {
  const auto [entry, is_new] = holders_.try_emplace(principal);
  Audience& holders = entry->second;
  if (!is_new) return holders;
  holders = principals().members({.name = principal});
  const bool is_account = absl::ascii_isdigit(principal.front());
  const bool is_organization = absl::StrContains(principal, ":organizations::");
  const std::string_view group = members_start_of(principal);
  if (!is_account && !is_organization && group.empty()) return holders;
  // An account is its id, or `id:IAMPrincipals`.
  const std::string account = principal.substr(0, principal.find(':'));
  Audience inside;
  Audience unplaced;
  for (const std::string& name : principals().users()) {
    const bool fits = is_account
                          ? account_of(name) == account
                          : (is_organization ? account_of(name) != account_of(principal) : name.starts_with(group));
    if (fits && name.starts_with("arn:")) inside |= principals().user(name);
    if (!name.starts_with("arn:") && !absl::ascii_isdigit(name.front())) unplaced |= principals().user(name);
  }
  holders |= unplaced.in_doubt("the principal's full ARN is needed to tell whether it is in " + principal);
  if (principal.ends_with(":IAMPrincipals")) return holders |= inside;
  return holders |= inside.in_doubt(is_account ? "the account " + principal + " may pass its permission on"
                                               : "no export says who is in " + principal);
}

Audience LakeFormation::holders_of(const Permission& permission) {
  const Audience& holders = acting_as(permission.principal);
  return permission.doubt.empty() ? holders : holders.in_doubt(permission.doubt);
}

std::string_view LakeFormation::catalog_of(const Object& object) const {
  const catalog::Properties* properties = nullptr;
  if (object.table != nullptr) {
    properties = &object.table->properties;
  } else if (object.view != nullptr) {
    properties = &object.view->view->properties;
  } else if (const auto link = facts().tables.find(object.name); link != facts().tables.end()) {
    properties = &link->second.properties;
  } else if (const auto database = facts().databases.find(object.name.database); database != facts().databases.end()) {
    properties = &database->second.properties;
  }
  const catalog::Property* id =
      properties != nullptr ? catalog::find_property(*properties, catalog::kGlueCatalog) : nullptr;
  return id != nullptr ? std::string_view(id->value) : std::string_view();
}

const catalog::LakeDataFilter* LakeFormation::filter_of(const Permission& permission) const {
  const auto found = filters_.find(std::pair(permission.object, std::string_view(permission.reference)));
  return found == filters_.end() ? nullptr : found->second;
}

std::vector<const LakeFormation::Permission*> LakeFormation::named_in(const Index& tables, const Index& databases,
                                                                      const Object& object) {
  std::vector<const Permission*> found;
  const auto add = [&found](const Index& index, const ObjectName& name) {
    if (const auto entry = index.find(name); entry != index.end())
      found.insert(found.end(), entry->second.begin(), entry->second.end());
  };
  add(object.is_database() ? databases : tables, object.name);
  if (object.is_database()) return found;
  add(tables, {object.name.database, ""});
  add(tables, {});
  return found;
}

Audience LakeFormation::holders_on(const Permission& permission, std::string_view wanted, const Object& object,
                                   std::string_view column) {
  const std::string_view own = catalog_of(object);
  const bool is_placed = !own.empty() && !permission.catalog.empty();
  if ((is_placed && own != permission.catalog) || !covers(permission, column)) return {};
  Audience holders = holders_of(permission);
  // An id with a colon is that of a catalog beside the account's own.
  if (own.empty() && (has_several_catalogs_ || permission.catalog.find(':') != std::string::npos))
    holders = holders.in_doubt("no source says which catalog holds " + object.str());
  if (permission.on == On::kFilteredTable && wanted == "SELECT") {
    const catalog::LakeDataFilter* filter = filter_of(permission);
    if (filter == nullptr) return holders.in_doubt("a data filter may leave out columns, and no export shows which");
    return covers(*filter, column) ? holders : Audience();
  }
  if (permission.on != On::kTagged) return holders;
  Verdict picked = tags_.picks(permission, object.name, column);
  // SELECT also reaches a column whose own tags fit.
  for (const std::string& each : column.empty() && (wanted == "SELECT" || wanted == kAnyPermission)
                                     ? tags_.tagged_columns(object.name)
                                     : std::span<const std::string>()) {
    picked = std::max(picked, tags_.picks(permission, object.name, each));
  }
  if (picked != Verdict::kUnknown) return picked == Verdict::kAllow ? holders : Audience();
  return holders.in_doubt("a permission is granted by LF-Tags, and no export says which tables have those tags");
}

std::vector<LakeFormation::Held> LakeFormation::giving(std::string_view wanted, const Object& object,
                                                       std::string_view column) {
  std::vector<const Permission*> permissions = named_in(on_tables_, on_databases_, object);
  permissions.insert(permissions.end(), on_tags_.begin(), on_tags_.end());
  std::vector<Held> found;
  for (const Permission* permission : permissions) {
    if (!gives(*permission, wanted)) continue;
    if (Audience who = holders_on(*permission, wanted, object, column); !who.possible().empty())
      found.push_back({permission, std::move(who)});
  }
  return found;
}

bool LakeFormation::is_whole(const Permission& permission, const Object& table) const {
  if (permission.on == On::kFilteredTable) {
    const catalog::LakeDataFilter* filter = filter_of(permission);
    return filter != nullptr && filter->rows.empty() && has_all_columns(*filter);
  }
  const auto is_picked = [&](const std::string& column) {
    return tags_.picks(permission, table.name, column) == Verdict::kAllow;
  };
  return has_all_columns(permission) &&
         (permission.on != On::kTagged ||
          (is_picked("") && std::ranges::all_of(tags_.tagged_columns(table.name), is_picked)));
}

// They get only what Lake Formation grants them, though IAMAllowedPrincipals holds the object.
Audience LakeFormation::opted_in(const Object& object) {
  const catalog::LakeLocation* location = nullptr;
  if (object.table != nullptr && !object.table->location.uri.empty())
    location = registration_of(resolve(object.table->location.uri));
  Audience opted;
  if (facts().access.given.lake_opt_ins) {
    for (const Permission* opt_in : named_in(opt_ins_on_tables_, opt_ins_on_databases_, object))
      opted |= holders_on(*opt_in, "", object, "");
  } else if (location != nullptr && location->hybrid) {
    for (const Held& held : giving(kAnyPermission, object)) {
      if (!is_iam_only(*held.permission))
        opted |= held.who.in_doubt("the location is in hybrid mode, and no export says who is opted in");
    }
  }
  return opted;
}

void LakeFormation::explain(const Permission& permission, std::string_view title, Explanation& why) {
  std::string text = absl::StrCat(absl::StrJoin(permission.permissions, ", "), " on ", title);
  if (!permission.columns.empty()) absl::StrAppend(&text, " (", absl::StrJoin(permission.columns, ", "), ")");
  if (!permission.excluded_columns.empty())
    absl::StrAppend(&text, " except ", absl::StrJoin(permission.excluded_columns, ", "));
  if (permission.on == On::kTagged) absl::StrAppend(&text, ", by its LF-Tags,");
  why.add(absl::StrCat(text, " is granted to ", permission.principal), permission.place, title);
}

Audience LakeFormation::holds(std::string_view wanted, const Object& object, std::string_view column,
                              Explanation* why) {
  if (!has_grants()) return everyone().in_doubt("no source gives Lake Formation's list-permissions");
  // Glue's Owner is free text, and list-permissions shows what a creator holds.
  Audience audience = object.owner.name.starts_with("arn:")
                          ? principals()
                                .user(object.owner.name)
                                .in_doubt(absl::StrCat(object.owner.name, " may have created ", object.str()))
                          : Audience();
  for (auto& [permission, who] : giving(wanted, object, column)) {
    if (is_iam_only(*permission)) who -= opted_in(object);
    const bool is_on_all = permission->object.name.empty() && !object.is_database() && permission->on != On::kTagged;
    if (concerns(why, who)) explain(*permission, is_on_all ? object.name.database + ".*" : object.str(), *why);
    audience |= who;
  }
  if (leaves_out(why, audience)) {
    why->add(absl::StrCat("no permission gives ", name_of(*why), " ", wanted, " on ", object.str(),
                          column.empty() ? "" : ".", column));
    if (admins_.sure().contains(why->principal)) why->add("a data lake administrator may grant itself any permission");
  }
  return audience;
}

Audience LakeFormation::permits(Action action, const Object& object, Explanation* why) {
  switch (action) {
    case Action::kLend:
    case Action::kRepublish:
    case Action::kSelect: return selects(object, Columns::all(), why);
    case Action::kSee:
      if (object.is_database()) break;
      [[fallthrough]];
    case Action::kDescribe:
    case Action::kShowDetails:
    case Action::kShowCreate:
    case Action::kFollowLink:
      if (why != nullptr && admins_.sure().contains(why->principal)) {
        why->add("a data lake administrator may describe anything");
        why = nullptr;
      }
      return holds(kAnyPermission, object, {}, why) | admins_;
    case Action::kInsert:
    case Action::kUpdate: return holds("INSERT", object, {}, why);
    case Action::kTruncate:
    case Action::kDelete: return holds("DELETE", object, {}, why);
    case Action::kAlter: return holds("ALTER", object, {}, why);
    case Action::kDrop: return holds("DROP", object, {}, why);
    case Action::kCreateTable:
    case Action::kCreateView: return holds("CREATE_TABLE", Object::database(object.name.database, facts()), {}, why);
    case Action::kList:
    case Action::kUse:
    case Action::kRunCode:
    case Action::kConnect: break;
  }
  return everyone();
}

std::vector<std::string> LakeFormation::guarded_columns(const Object& object) {
  const std::span<const std::string> tagged =
      on_tags_.empty() ? std::span<const std::string>() : tags_.tagged_columns(object.name);
  std::set<std::string> named(tagged.begin(), tagged.end());
  const auto add = [&named](const auto& chooser) {
    named.insert(chooser.columns.begin(), chooser.columns.end());
    named.insert(chooser.excluded_columns.begin(), chooser.excluded_columns.end());
  };
  for (const Permission* permission : named_in(on_tables_, on_databases_, object)) {
    add(*permission);
    if (const catalog::LakeDataFilter* filter = filter_of(*permission)) add(*filter);
  }
  if (named.empty()) return {};
  if (std::vector<std::string> columns = object.columns(); !columns.empty()) return columns;
  named.emplace(kOtherColumns);
  return {named.begin(), named.end()};
}

Audience LakeFormation::selects(const Object& object, const Columns& columns, Explanation* why) {
  if (object.function != nullptr) return everyone();
  const std::vector<std::string> guarded = guarded_columns(object);
  if (guarded.empty()) return holds("SELECT", object, {}, why);
  return selects_each(columns, guarded, why, [&](std::string_view column, Explanation* asked) {
    return holds("SELECT", object, column, asked);
  });
}

std::vector<Restriction> LakeFormation::restrictions_on(const Object& object) {
  Audience some_rows;
  Audience all_rows;
  Audience all_rows_in_part;
  for (auto& [permission, who] : giving("SELECT", object)) {
    if (is_iam_only(*permission)) who -= opted_in(object);
    const catalog::LakeDataFilter* filter = filter_of(*permission);
    if (permission->on == On::kFilteredTable && (filter == nullptr || !filter->rows.empty())) {
      some_rows |= filter == nullptr ? holders_of(*permission) : who;
    } else {
      (is_whole(*permission, object) ? all_rows : all_rows_in_part) |= who;
    }
  }
  const Audience perhaps_all = all_rows_in_part.in_doubt("another permission gives every row of some columns");
  Restriction filter{"", some_rows - all_rows - perhaps_all};
  if (filter.bound.possible().empty()) return {};
  return {std::move(filter)};
}

// A reader gets the rows that any of their permissions gives.
std::vector<Treatment> LakeFormation::treatments_of(const Object& object, PrincipalId reader) {
  const auto rows_with = [&](const std::string& column) {
    Treatment rows{.dialect = Dialect::kTrino};
    std::set<std::string> names;
    std::set<std::string> conditions;
    for (auto& [permission, who] : giving("SELECT", object, column)) {
      if (is_iam_only(*permission)) who -= opted_in(object);
      const Verdict verdict = who.verdict(reader);
      if (verdict == Verdict::kDeny) continue;
      const bool is_filtered = permission->on == On::kFilteredTable;
      const catalog::LakeDataFilter* filter = is_filtered ? filter_of(*permission) : nullptr;
      if (is_filtered) names.insert(permission->reference);
      if (verdict == Verdict::kUnknown) {
        const std::vector<std::string> doubts = who.conditions(reader);
        rows.obstacle = doubts.empty() ? "the sources do not show which permissions this user holds" : doubts.front();
      } else if (filter == nullptr || filter->rows.empty()) {
        return Treatment();
      } else {
        conditions.insert(filter->rows);
      }
    }
    rows.policy = absl::StrJoin(names, ", ");
    rows.sql = absl::StrJoin(conditions, ") OR (");
    if (conditions.size() > 1) rows.sql = absl::StrCat("(", rows.sql, ")");
    return rows;
  };
  const Treatment rows = rows_with("");
  std::vector<Treatment> found;
  if (!rows.policy.empty()) found.push_back(rows);
  for (const std::string& column : guarded_columns(object)) {
    Treatment cells = rows_with(column);
    if (cells.policy.empty() || (cells.sql == rows.sql && cells.obstacle == rows.obstacle)) continue;
    cells.column = column;
    cells.obstacle = "the user may see different rows in this column than in the other columns";
    found.push_back(std::move(cells));
  }
  return found;
}

Audience LakeFormation::creators() {
  Audience audience;
  for (const Permission& permission : facts().access.lake_permissions) {
    if ((permission.on == On::kDatabase && gives(permission, "CREATE_TABLE")) ||
        (permission.on == On::kCatalog && gives(permission, "CREATE_DATABASE"))) {
      audience |= holders_of(permission);
    } else if (permission.on == On::kTagged && permission.tagged_kind != "TABLE" && gives(permission, "CREATE_TABLE")) {
      audience |=
          holders_of(permission).in_doubt("a permission is granted by LF-Tags, and some database may have those tags");
    }
  }
  if (on_tags_.empty()) return audience;
  for (const auto& [name, database] : facts().databases) {
    const Object object = Object::database(name, facts());
    for (const Held& held : giving("CREATE_TABLE", object)) audience |= held.who;
  }
  return audience;
}

std::vector<AccessRule> LakeFormation::rules_on(const Object& object) {
  using Kind = AccessRule::Kind;
  std::vector<AccessRule> rules;
  for (const auto& [permission, who] : giving("SELECT", object)) {
    if (permission->on == On::kTagged && lacks_tags()) continue;
    const Kind kind = is_whole(*permission, object)
                          ? Kind::kGrant
                          : (permission->on == On::kFilteredTable ? Kind::kRowFilter : Kind::kColumnGrant);
    rules.push_back({kind, permission->principal, "Lake Formation", permission->place});
  }
  return rules;
}

std::vector<std::string> LakeFormation::gaps() {
  std::vector<std::string> gaps;
  if (lacks_tags())
    gaps.emplace_back(
        "permissions granted by LF-Tags: the tags of tables and databases were not given, so access through these "
        "permissions counts as unknown. Add the output of `aws lakeformation search-tables-by-lf-tags` and "
        "`search-databases-by-lf-tags` (docs/exports.md#aws)");
  std::vector<std::string> gone;
  for (const auto& [name, permissions] : on_tables_) {
    if (!name.name.empty() && !facts().tables.contains(name) && !facts().views.contains(name))
      gone.push_back(name.str());
  }
  std::ranges::sort(gone);
  if (!gone.empty()) {
    gaps.push_back(absl::StrCat(
        "the permissions on ", list_of(gone, gone.size()),
        ": no source defines such a table, so these permissions are skipped. They may apply to a future table of the "
        "same name. If the table exists, add the output of `aws glue get-tables` (docs/exports.md#aws-glue)"));
  }
  return gaps;
}

}  // namespace viewshed::analyzer::access::aws
