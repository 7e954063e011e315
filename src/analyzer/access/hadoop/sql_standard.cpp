#include <absl/strings/str_cat.h>

#include <algorithm>

#include "analyzer/access/grant_index.h"
#include "analyzer/access/hadoop/hadoop.h"
#include "base/wording.h"

// Hive's SQL-standard authorization, which Trino's Hive connector has too.
namespace viewshed::analyzer::access::hadoop {
namespace {

Audience admins_of(const Context& context) {
  return context.principals.members({catalog::Principal::Kind::kRole, "admin"});
}

class SqlStandard final : public HiveAuthorizer {
 public:
  explicit SqlStandard(const Context& context) : HiveAuthorizer(context), admins_(admins_of(context)) {
    grants_.add(facts().grants);
    grants_.add(facts().access.creator_grants);
  }

  [[nodiscard]] bool has_grants() const override {
    return !facts().grants.empty() || !facts().access.creator_grants.empty() ||
           (!facts().roles.empty() && !facts().access.given.hive_grants);
  }

  Audience permits(Action action, const Object& object, Explanation* why) override {
    if (action == Action::kRunCode) return may_run(object.name.name, "reflect,reflect2,java_method", why);
    // Only an admin creates a function, and anybody calls it.
    if (object.function != nullptr && (action == Action::kSelect || action == Action::kLend)) return everyone();
    if (why != nullptr && admins_.sure().contains(why->principal)) {
      why->add("the role admin may do anything");
      why = nullptr;
    }
    return admins_ | without_admins(action, object, why);
  }

  // In `default`.
  Audience creators() override { return everyone(); }

  std::vector<AccessRule> rules_on(const Object& object) override {
    std::vector<AccessRule> rules;
    // What this model ignores, Hive's legacy mode may enforce.
    for (const catalog::Grant* grant : grants_.on_and_above(object.name)) {
      if (!is_from_creation(*grant)) add_rule(*grant, rules);
    }
    return rules;
  }

  std::vector<Right> rights_to_read(const Object& object) override {
    Right right{.regardless = admins_.possible()};
    for (const catalog::Grant* grant : grants_.on(GrantIndex::Kind::kTable, object.name.database, object.name.name)) {
      if (counts(*grant) && (grant->privilege == "SELECT" || grant->privilege == "ALL")) right.grants.push_back(grant);
    }
    return {std::move(right)};
  }

  std::vector<std::string> gaps() override {
    std::vector<std::string> gaps = HiveAuthorizer::gaps();
    const auto is_legacy = [](const catalog::Grant& grant) {
      return !counts(grant) && grant.principal.name != "admin";
    };
    if (const auto count = std::ranges::count_if(facts().grants, is_legacy); count > 0) {
      gaps.push_back(absl::StrCat(
          count_of(count, "grant"), " on a database, column or partition, or to a group: ",
          "SQL-standard authorization ignores such grants, so viewshed skips them. They count in Hive's legacy "
          "authorization mode, which viewshed cannot check with any export (docs/models.md#sql-standard)"));
    }
    return gaps;
  }

 private:
  [[nodiscard]] bool is_from_creation(const catalog::Grant& grant) const {
    const std::vector<catalog::Grant>& made = facts().access.creator_grants;
    return !made.empty() && std::less_equal()(&made.front(), &grant) && std::less_equal()(&grant, &made.back());
  }

  static bool counts(const catalog::Grant& grant) {
    return grant.on.kind == GrantIndex::Kind::kTable && grant.on.column.empty() && grant.on.partition.empty() &&
           !grant.denied && grant.principal.kind != catalog::Principal::Kind::kGroup;
  }

  Audience holds(std::string_view privilege, bool with_option, const Object& object, Explanation* why) {
    Audience audience;
    for (const catalog::Grant* grant : grants_.on(GrantIndex::Kind::kTable, object.name.database, object.name.name)) {
      if (!counts(*grant) || (grant->privilege != privilege && grant->privilege != "ALL")) continue;
      if (with_option && !grant->grant_option) continue;
      principals().add_members(grant->principal, audience);
      if (why != nullptr && principals().members(grant->principal).possible().contains(why->principal)) {
        why->add(describe(*grant), grant->place, object.str());
      }
    }
    if (!has_grants()) return everyone().in_doubt("no source gives the grants");
    if (why != nullptr && !audience.possible().contains(why->principal)) {
      const std::string& name = principals().name_of(why->principal);
      why->add(absl::StrCat("no grant gives ", name, " ", privilege, with_option ? " with grant option" : "", " on ",
                            object.str()));
      if (principals().may_become_admin().contains(why->principal))
        why->add(name + " may do anything after SET ROLE admin");
    }
    return audience;
  }

  Audience owns(const Object& object, Explanation* why) {
    if (object.is_database() && object.name.database == "default") {
      if (why != nullptr) why->add("everyone counts as an owner of the database default");
      return everyone();
    }
    if (object.owner.name.empty()) return everyone().in_doubt("no source gives the owner of " + object.str());
    if (why != nullptr) {
      const bool is_role = object.owner.kind == catalog::Principal::Kind::kRole;
      why->add(absl::StrCat(object.str(), " is owned by ", is_role ? "role " : "", object.owner.name));
    }
    return principals().members(object.owner);
  }

  Audience without_admins(Action action, const Object& object, Explanation* why) {
    switch (action) {
      case Action::kSelect:
      case Action::kShowDetails:
      case Action::kDescribe: return object.is_database() ? everyone() : holds("SELECT", false, object, why);
      case Action::kShowCreate:
      case Action::kLend:
      case Action::kRepublish: return holds("SELECT", true, object, why);
      case Action::kInsert: return holds("INSERT", false, object, why);
      case Action::kUpdate: return holds("UPDATE", false, object, why);
      case Action::kDelete: return holds("DELETE", false, object, why);
      case Action::kTruncate:
      case Action::kAlter:
      case Action::kDrop: return owns(object, why);
      case Action::kCreateTable:
      case Action::kCreateView: return owns(Object::database(object.name.database, facts()), why);
      case Action::kFollowLink:
      case Action::kRunCode:
      case Action::kConnect:
      case Action::kSee:
      case Action::kList:
      case Action::kUse: break;
    }
    return everyone();
  }

  GrantIndex grants_;
  /// Those who have set the role.
  Audience admins_;
};

}  // namespace

bool has_sql_grants(const catalog::EstateFacts& facts) {
  return has_own_grants(facts) || (authorizer_is(facts, "SQLStd") && !facts.access.creator_grants.empty());
}

bool has_sql_authorizer(const catalog::EstateFacts& facts) {
  return authorizer_is(facts, "SQLStd") || grants_state_kinds(facts);
}

Parts assemble_sql_standard(const Context& context, std::unique_ptr<Hdfs> files) {
  files->exempt(admins_of(context));
  Parts parts{.catalog = std::make_unique<SqlStandard>(context)};
  add_view_security(context, *files, parts);
  parts.storage = std::move(files);
  return parts;
}

}  // namespace viewshed::analyzer::access::hadoop
