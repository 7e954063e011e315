#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <set>

#include "analyzer/access/hadoop/hadoop.h"
#include "analyzer/access/ranger/hdfs_plugin.h"
#include "analyzer/access/ranger/ranger.h"
#include "analyzer/access/ranger/treatments.h"
#include "base/wording.h"

// The requests that Ranger's Hive plugin makes for each statement.
namespace viewshed::analyzer::access::ranger {
namespace {

constexpr std::string_view kNoPolicies = "no source gives Ranger's Hive policies";

void for_each_principal(const catalog::EstateFacts& facts, absl::FunctionRef<void(const catalog::Principal&)> visit) {
  for (const Policy& policy : facts.access.ranger_policies) {
    for (const auto* items : {&policy.allow, &policy.allow_exceptions, &policy.deny, &policy.deny_exceptions}) {
      for (const Policy::Item& item : *items) std::ranges::for_each(item.principals, visit);
    }
  }
}

Resource resource_of(const Object& object, std::string_view column = {}) {
  if (object.function != nullptr) return {.database = object.name.database, .udf = object.name.name};
  return {.database = object.name.database,
          .table = object.name.name,
          .column = column == kOtherColumns ? kUnnamed : column,
          .owner = object.owner.name};
}

class HivePlugin final : public hadoop::HiveAuthorizer {
 public:
  HivePlugin(const Context& context, std::shared_ptr<const PolicyEngine> engine)
      : HiveAuthorizer(context), engine_(std::move(engine)) {
    for_each_principal(facts(),
                       [this](const catalog::Principal& principal) { names_owners_ |= principal.name == "{OWNER}"; });
  }

  [[nodiscard]] bool has_grants() const override {
    return !repository().policies().empty() || !repository().tag_policies().empty();
  }
  [[nodiscard]] bool lacks_tags() const override { return repository().lacks_tags(); }

  Audience permits(Action action, const Object& object, Explanation* why) override {
    switch (action) {
      case Action::kSelect: return selects(object, Columns::all(), why);
      case Action::kDescribe:
        if (object.is_database() ||
            setting_of(facts(), "xasecure.hive.describetable.showcolumns.authorization.option") == "show-all") {
          return enters(object, why);
        }
        [[fallthrough]];
      case Action::kShowDetails:
      case Action::kShowCreate: return allows("select", resource_of(object), why);
      case Action::kRepublish: return selects(object, Columns::all(), why);
      case Action::kLend:
        return everyone().in_doubt(
            "under Ranger, Trino may require a view's owner to have more than select before others can read the view");
      case Action::kUpdate: return updates_columns(object, why);
      case Action::kInsert:
      case Action::kDelete:
      case Action::kTruncate: return changes("update", object, why);
      case Action::kAlter: return changes("alter", object, why);
      case Action::kDrop: return allows("drop", resource_of(object), why);
      case Action::kCreateTable:
      case Action::kCreateView: return creates(object.name.database, object.name.name, why);
      case Action::kSee:
      case Action::kList:
      case Action::kUse: return enters(object, why);
      case Action::kRunCode: return may_run(object.name.name, "", why);
      case Action::kFollowLink:
      case Action::kConnect: break;
    }
    return everyone();
  }

  std::vector<std::string> guarded_columns(const Object& object) override {
    if (object.function != nullptr) return {};
    return columns_among(object, repository().columns_named(Policy::Type::kAccess, resource_of(object)));
  }

  Audience selects(const Object& object, const Columns& columns, Explanation* why) override {
    // Hive asks about the functions that a query calls from version 3 on.
    if (object.function != nullptr && estate().hive_version().starts_with('2')) return everyone();
    if (object.function != nullptr || columns.counts_rows()) return allows("select", resource_of(object), why);
    const std::vector<std::string> guarded = guarded_columns(object);
    if (guarded.empty()) return allows("select", resource_of(object, kOtherColumns), why);
    return selects_each(columns, guarded, why, [&](std::string_view column, Explanation* asked) {
      return allows("select", resource_of(object, column), asked);
    });
  }

  std::vector<Restriction> restrictions_on(const Object& object) override {
    std::vector<Restriction> found;
    if (object.function != nullptr) return found;
    const auto add = [&](Policy::Type type, const std::string& column) {
      const Resource resource = resource_of(object, column);
      Audience bound = engine_->restricted(type, resource);
      if (bound.possible().empty()) return;
      Audience in_clear;
      for (const PolicyEngine::Choice& choice : engine_->restrictions(type, resource)) {
        if (type == Policy::Type::kMask && !is_known_to_hide(*choice.item, repository())) in_clear |= choice.who;
      }
      found.push_back({column, bound - in_clear});
      if (!in_clear.possible().empty()) found.push_back({column, std::move(in_clear), false});
    };
    add(Policy::Type::kRowFilter, "");
    for (const std::string& column :
         columns_among(object, repository().columns_named(Policy::Type::kMask, resource_of(object)))) {
      add(Policy::Type::kMask, column);
    }
    return found;
  }

  std::vector<Treatment> treatments_of(const Object& object, PrincipalId reader) override {
    std::vector<Treatment> found;
    const Resource table = resource_of(object);
    std::vector<std::string> columns = columns_among(object, repository().columns_named(Policy::Type::kMask, table));
    columns.emplace_back();
    for (const std::string& column : columns) {
      if (auto treatment = treatment_of(*engine_, object, resource_of(object, column), column, reader))
        found.push_back(*std::move(treatment));
    }
    for (const Policy* policy : lacks_tags() ? repository().tag_policies() : std::span<const Policy* const>()) {
      if (policy->type == Policy::Type::kAccess ||
          engine_->restricted(policy->type, table, true).verdict(reader) == Verdict::kDeny)
        continue;
      found.push_back({.column = std::string(policy->type == Policy::Type::kMask ? kOtherColumns : ""),
                       .policy = policy->name,
                       .obstacle = "it depends on tags, and no export says which objects have them"});
    }
    return found;
  }

  PrincipalSet denied(const Object& object) override {
    return engine_->rule(resource_of(object, kOtherColumns), "select", nullptr).denied.sure();
  }

  /// Tries a table of each name that a policy spells, and one of no such name, in each database.
  Audience creators() override {
    std::set<std::pair<std::string, std::string>> names;
    const auto may_create = [this](const Policy::Item& item) { return engine_->gives(item, "create"); };
    for (const Policy* policy : repository().policies()) {
      if (std::ranges::none_of(policy->allow, may_create)) continue;
      for (const Policy::Resource& resource : policy->resources) {
        const Policy::Level* databases = level_of(resource, "database");
        const Policy::Level* tables = level_of(resource, "table");
        if (databases == nullptr || tables == nullptr || tables->values.empty()) continue;
        for (const std::string& database : databases->values) {
          names.emplace(absl::AsciiStrToLower(database), absl::AsciiStrToLower(tables->values.front()));
        }
      }
    }
    for (const auto& [name, database] : facts().databases) names.emplace(name, kUnnamed);
    Audience audience;
    for (const auto& [database, table] : has_grants() ? names : decltype(names)())
      audience |= creates(database, table, nullptr);
    return audience;
  }

  std::vector<AccessRule> rules_on(const Object& object) override {
    std::vector<AccessRule> rules;
    const Resource table = resource_of(object);
    for (const std::string_view zone : repository().zones_of(table, true).names) {
      for (const Policy::Type type : {Policy::Type::kAccess, Policy::Type::kMask, Policy::Type::kRowFilter}) {
        for (const Applicable& each : repository().applicable(type, table, zone, true)) {
          if (!each.is_by_tag || !lacks_tags()) add_rules(each, rules);
        }
      }
    }
    return rules;
  }

  [[nodiscard]] std::vector<std::string> assumptions() const override {
    std::vector<std::string> all = HiveAuthorizer::assumptions();
    std::ranges::move(repository().assumptions(), std::back_inserter(all));
    return all;
  }

  std::vector<std::string> gaps() override {
    std::vector<std::string> gaps = HiveAuthorizer::gaps();
    if (!has_grants())
      gaps.push_back(absl::StrCat("who may select each table: ", kNoPolicies,
                                  ", so the readers are unknown. Add Ranger's policy export (docs/exports.md#access)"));
    const auto lacks_owner = [](const auto& entry) { return entry.second.owner.name.empty(); };
    const auto count =
        std::ranges::count_if(facts().tables, lacks_owner) + std::ranges::count_if(facts().views, lacks_owner);
    if (count > 0 && names_owners_) {
      gaps.push_back(absl::StrCat("what Ranger's {OWNER} policies allow on ", count_of(count, "object"),
                                  ": their owners were not given, so these policies are assumed to allow nothing "
                                  "there. Add a snapshot of the metastore, which includes owners (docs/snapshot.md)"));
    }
    std::ranges::move(repository().gaps(), std::back_inserter(gaps));
    return gaps;
  }

 private:
  [[nodiscard]] const Repository& repository() const { return engine_->repository(); }

  /// The object's columns, if any are `named`. Of a schema that is not known: those, and one for all others.
  static std::vector<std::string> columns_among(const Object& object, std::set<std::string> named) {
    if (named.empty()) return {};
    if (std::vector<std::string> columns = object.columns(); !columns.empty()) return columns;
    named.emplace(kOtherColumns);
    return {named.begin(), named.end()};
  }

  void add_rules(const Applicable& applicable, std::vector<AccessRule>& rules) const {
    using Kind = AccessRule::Kind;
    const Policy& policy = *applicable.policy;
    const auto add = [&](Kind kind, std::span<const Policy::Item> items) {
      for (const Policy::Item& item : items) {
        if (policy.type == Policy::Type::kAccess ? !engine_->gives(item, "select") : item.effect.empty()) continue;
        for (const catalog::Principal& principal : item.principals) {
          rules.push_back({kind, principal.name, "Ranger policy " + policy.name, policy.place});
        }
      }
    };
    add(policy.type == Policy::Type::kMask                  ? Kind::kMask
        : policy.type == Policy::Type::kRowFilter           ? Kind::kRowFilter
        : applicable.match.kind == Match::Kind::kDescendant ? Kind::kColumnGrant
                                                            : Kind::kGrant,
        policy.allow);
    add(Kind::kDeny, policy.deny);
  }

  Audience allows(std::string_view access, const Resource& resource, Explanation* why) const {
    if (!has_grants()) return everyone().in_doubt(kNoPolicies);
    const PolicyEngine::Ruling ruling = engine_->rule(resource, access, why);
    if (leaves_out(why, ruling.allowed) && !ruling.denied.sure().contains(why->principal)) {
      why->add(
          absl::StrCat("no Ranger policy allows ", name_of(*why), " ", access, " on ", resource.str(),
                       resource.table.empty() || !resource.column.empty() || access == "create" ? "" : " as a whole"));
      if (names_owners_ && !resource.table.empty() && resource.owner.empty()) {
        why->add("assumes that this user is not the {OWNER}, whom no source names");
      }
    }
    return ruling.allowed;
  }

  /// The owner of what does not exist yet is that of its database.
  Audience creates(const std::string& database, std::string_view table, Explanation* why) const {
    return allows("create",
                  {.database = database, .table = table, .owner = Object::database(database, facts()).owner.name}, why);
  }

  /// Whoever is kept from some rows or values may not change the table. The plugin asks this with no owner.
  Audience unrestricted(const Object& object, Explanation* why) const {
    constexpr std::string_view kSetting = "xasecure.hive.block.update.if.rowfilter.columnmask.specified";
    if (object.is_database() || switch_of(facts(), kSetting) == false) return everyone();
    const Resource table{.database = object.name.database, .table = object.name.name};
    const Audience bound =
        engine_->restricted(Policy::Type::kRowFilter, table) | engine_->restricted(Policy::Type::kMask, table, true);
    if (concerns(why, bound))
      why->add(
          absl::StrCat("Ranger refuses changes to ", object.str(), " by a user with a mask or a row filter on it"));
    return everyone() - bound;
  }

  Audience unless_restricted(const Audience& allowed, const Object& object, Explanation* why) const {
    if (concerns(why, allowed) && leaves_out(why, unrestricted(object, nullptr))) why->reasons.clear();
    return allowed & unrestricted(object, concerns(why, allowed) ? why : nullptr);
  }

  Audience changes(std::string_view access, const Object& object, Explanation* why) const {
    return unless_restricted(allows(access, resource_of(object), why), object, why);
  }

  /// An UPDATE asks for the columns that it sets.
  Audience updates_columns(const Object& object, Explanation* why) {
    Audience allowed = allows("update", resource_of(object, kOtherColumns), why);
    for (const std::string& column : guarded_columns(object)) {
      allowed = Audience::either(allowed, allows("update", resource_of(object, column), nullptr),
                                 "it depends on which columns are set");
    }
    return unless_restricted(allowed, object, why);
  }

  /// With any right on the object, or on anything in it.
  Audience enters(const Object& object, Explanation* why) const {
    if (!has_grants()) return everyone().in_doubt(kNoPolicies);
    Audience audience = engine_->allows_any(resource_of(object));
    if (why != nullptr) {
      why->add(absl::StrCat(concerns(why, audience) ? "a" : "no", " Ranger policy gives ", name_of(*why), " a right ",
                            object.is_database() ? "in the database " : "on ", object.str()));
    }
    return audience;
  }

  std::shared_ptr<const PolicyEngine> engine_;
  bool names_owners_ = false;
};

}  // namespace

bool is_authorizer(const catalog::EstateFacts& facts) { return hadoop::authorizer_is(facts, "Ranger"); }

bool guards_hive(const catalog::EstateFacts& facts) {
  const auto is_for_files = [](const Policy& policy) { return belongs_to(policy, Service::kHdfs); };
  return is_authorizer(facts) || !std::ranges::all_of(facts.access.ranger_policies, is_for_files);
}

bool guards_files(const catalog::EstateFacts& facts) {
  return std::ranges::any_of(facts.access.ranger_policies,
                             [](const Policy& policy) { return belongs_to(policy, Service::kHdfs); });
}

void enrol(const catalog::EstateFacts& facts, Roster& roster) {
  const auto add = [&roster](const catalog::Principal& principal) {
    if (!principal.name.starts_with('{')) roster.add(principal);
  };
  for_each_principal(facts, add);
  for (const Service service : {Service::kHive, Service::kHdfs})
    std::ranges::for_each(superusers_in(facts, service), add);
  for (const catalog::RangerService& service : facts.access.ranger_services)
    std::ranges::for_each(service.superusers, add);
}

void free_admin_role(const catalog::EstateFacts& facts, Roster& roster) {
  for_each_principal(facts, [&roster](const catalog::Principal& principal) {
    if (principal.kind == catalog::Principal::Kind::kRole && absl::AsciiStrToLower(principal.name) == "admin")
      roster.admin_role.clear();
  });
}

Parts assemble(const Context& context) {
  const auto engine = std::make_shared<const PolicyEngine>(context, Service::kHive);
  std::unique_ptr<Hdfs> files = make_hdfs_with_urls(context, engine);
  Parts parts{.catalog = std::make_unique<HivePlugin>(context, engine)};
  hadoop::add_view_security(context, *files, parts);
  parts.storage = std::move(files);
  return parts;
}

}  // namespace viewshed::analyzer::access::ranger
