#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <map>
#include <set>

#include "analyzer/access/hadoop/hadoop_gate.h"
#include "analyzer/access/models/models.h"
#include "base/wording.h"

// Ranger's Hive plugin. No access is checked beneath a view, but masks and row filters still apply there.
namespace viewshed::analyzer::access {
namespace {

class RangerGate final : public HadoopGate {
 public:
  RangerGate(const Evidence& evidence, const GateOptions& options) : HadoopGate(Model::kRanger, evidence, options) {
    for (const std::string& name : list_setting_of(evidence.facts, "ranger.plugin.hive.super.users")) {
      superusers_ |= people().user(name);
    }
    for (const std::string& name : list_setting_of(evidence.facts, "ranger.plugin.hive.super.groups")) {
      superusers_ |= people().group(name);
    }
    for (const catalog::RangerPolicy& policy : evidence.facts.access.ranger_policies) {
      for (const catalog::RangerPolicy::Item& item : policy.allow) {
        names_owners_ |= std::ranges::count(item.principals, "{OWNER}", &catalog::Principal::name) > 0;
      }
    }
  }

  [[nodiscard]] bool has_grants() const override { return policies().has_hive_policies(); }

  std::vector<std::string> guarded_columns(const Object& object) override {
    if (object.function != nullptr || (object.view != nullptr && is_drill_file(*object.view))) return {};
    std::vector<std::string> named =
        policies().columns_named(catalog::RangerPolicy::Type::kAccess, resource_of(object));
    if (named.empty()) return {};
    if (std::vector<std::string> columns = object.columns(); !columns.empty()) return columns;
    named.emplace_back(kOtherColumns);
    std::ranges::sort(named);
    named.erase(std::ranges::unique(named).begin(), named.end());
    return named;
  }

  Audience selects_column(const Object& object, std::string_view column, Why* why) override {
    return allows("select", resource_of(object, column == kOtherColumns ? Policies::kUnnamed : column), why);
  }

  Audience masked(const Object& object, std::string_view column) override {
    return policies().restricted(catalog::RangerPolicy::Type::kMask, resource_of(object, column));
  }

  std::vector<std::string> masked_columns(const Object& table) override {
    const std::vector<std::string> named =
        policies().columns_named(catalog::RangerPolicy::Type::kMask, resource_of(table));
    const std::vector<std::string> columns = named.empty() ? named : table.columns();
    return columns.empty() ? named : columns;
  }

  Audience filtered(const Object& object) override {
    return policies().restricted(catalog::RangerPolicy::Type::kRowFilter, resource_of(object));
  }

  Crowd denied(const Object& object) override {
    return policies().rule(resource_of(object), "select", nullptr).denied.sure();
  }

  Audience may_run_code(const resolver::CodeCall& call, Why* why) override { return refuse_code(call, "", why); }

  Audience may_locate(std::string_view written, const catalog::ResolvedPath& path, Why* why) override {
    std::vector<std::string> schemes =
        list_setting_of(evidence().facts, "ranger.plugin.hive.urlauth.filesystem.schemes");
    if (schemes.empty()) schemes = {"hdfs:", "file:", "viewfs:"};
    const bool is_mounted = path.mount() != nullptr && written.starts_with("s3");
    if (!is_mounted && (path.scheme.empty() || std::ranges::count(schemes, path.scheme + ":") > 0)) {
      return HadoopGate::may_locate(written, path, why);
    }
    const Audience reads = allows("read", {.url = written}, why);
    return reads & allows("write", {.url = written}, why);
  }

  std::vector<std::string> gaps() override {
    std::vector<std::string> gaps = HadoopGate::gaps();
    const catalog::EstateFacts& facts = evidence().facts;
    if (!has_grants()) gaps.emplace_back("who may select each table: no source gives Ranger's Hive policies");
    const auto lacks_owner = [](const auto& entry) { return entry.second.owner.name.empty(); };
    if (const auto count =
            std::ranges::count_if(facts.tables, lacks_owner) + std::ranges::count_if(facts.views, lacks_owner);
        count > 0 && names_owners_) {
      gaps.push_back(
          absl::StrCat("what {OWNER} gives on ", count_of(count, "object"), ": no source names their owners"));
    }
    std::set<std::pair<bool, std::string>> services;
    bool masks_by_tag = false;
    for (const catalog::RangerPolicy& policy : facts.access.ranger_policies) {
      const bool is_tag = !policy.resources.empty() && std::ranges::count(policy.resources[0].levels, "tag",
                                                                          &catalog::RangerPolicy::Level::kind) > 0;
      masks_by_tag |= is_tag && policy.type != catalog::RangerPolicy::Type::kAccess;
      if (!is_tag) services.emplace(guards_files(policy), policy.service);
    }
    if (masks_by_tag) gaps.emplace_back("masks that go by a tag: no export says what carries it");
    if (std::ranges::adjacent_find(services, {}, [](const auto& service) { return service.first; }) != services.end()) {
      gaps.emplace_back(
          "which cluster each Ranger service guards: all are applied, so give each cluster its own --estate");
    }
    return gaps;
  }

 private:
  static Policies::Resource resource_of(const Object& object, std::string_view column = {}) {
    return {.database = object.name.database, .table = object.name.name, .column = column, .owner = &object.owner};
  }

  Audience allows(std::string_view access, const Policies::Resource& resource, Why* why) {
    if (!has_grants()) return everyone().in_doubt("no source gives Ranger's Hive policies");
    if (why != nullptr && superusers_.sure().contains(why->person)) {
      why->add(people().name_of(why->person) + " is a superuser of Ranger's Hive plugin");
      why = nullptr;
    }
    const Policies::Ruling ruling = policies().rule(resource, access, why);
    if (why != nullptr && !ruling.allowed.possible().contains(why->person) &&
        !ruling.denied.sure().contains(why->person)) {
      const bool names_column = !resource.column.empty() && resource.column != Policies::kUnnamed;
      why->add(absl::StrCat("no Ranger policy allows ", people().name_of(why->person), " ", access, " on ",
                            resource.url, resource.database, resource.table.empty() ? "" : ".", resource.table,
                            names_column ? "." : "", names_column ? resource.column : ""));
      if (names_owners_ && !resource.table.empty() && resource.owner != nullptr && resource.owner->name.empty()) {
        why->add("assumes that this user is not the {OWNER}, whom no source names");
      }
    }
    return ruling.allowed | superusers_;
  }

  /// With any right on any column.
  Audience sees(const Object& object) {
    Audience audience = selects(object, std::vector<std::string>());
    for (const std::string_view access : {"update", "create", "drop", "alter"}) {
      audience |= allows(access, resource_of(object), nullptr);
    }
    return audience;
  }

  /// With any right on the database, or on anything in it.
  Audience enters(const Object& database, Why* why) {
    Audience audience = sees(database);
    std::map<ObjectName, const catalog::Principal*> owners;
    const auto add_from = [&](const auto& objects) {
      for (const auto& [name, object] : objects) {
        if (name.database == database.name.database) owners.emplace(name, &object.owner);
      }
    };
    add_from(evidence().facts.tables);
    add_from(evidence().facts.views);
    for (const auto& [name, owner] : owners) audience |= sees({.name = name, .owner = *owner});
    if (why != nullptr) {
      why->add(absl::StrCat(audience.possible().contains(why->person) ? "a" : "no", " Ranger policy gives ",
                            people().name_of(why->person), " a right in the database ", database.str()));
    }
    return audience;
  }

  Audience permits_in_hive(Action action, const Object& object, Why* why) override {
    switch (action) {
      case Action::kSelect: return allows("select", resource_of(object), why);
      case Action::kDescribe:
        return object.is_database() ? enters(object, why) : selects(object, std::vector<std::string>(), why);
      case Action::kShowCreate:
      case Action::kRepublish: return selects(object, std::nullopt, why);
      case Action::kSee: return sees(object);
      case Action::kInsert:
      case Action::kUpdate:
      case Action::kDelete: return allows("update", resource_of(object), why);
      case Action::kAlter: return allows("alter", resource_of(object), why);
      case Action::kDrop: return allows("drop", resource_of(object), why);
      case Action::kCreateTable:
      case Action::kCreateView:
        return allows("create", {.database = object.name.database, .table = object.name.name}, why);
      case Action::kList:
      case Action::kUse: return enters(object, why);
    }
    return {};
  }

  /// Tries a table of each name that a policy spells, and one of no such name, in each database.
  Audience creators() override {
    if (!has_grants()) return {};
    std::set<std::pair<std::string, std::string>> names;
    for (const auto& [name, database] : evidence().facts.databases) names.emplace(name, Policies::kUnnamed);
    for (const catalog::RangerPolicy& policy : evidence().facts.access.ranger_policies) {
      const auto creates = [](const catalog::RangerPolicy::Item& item) {
        return std::ranges::any_of(item.accesses, [](std::string_view access) {
          return access == "create" || access == "_create" || access == "all" || access == "_all";
        });
      };
      if (std::ranges::none_of(policy.allow, creates)) continue;
      for (const catalog::RangerPolicy::Resource& resource : policy.resources) {
        const auto values_of = [&resource](std::string_view kind) {
          const auto level = std::ranges::find(resource.levels, kind, &catalog::RangerPolicy::Level::kind);
          return level == resource.levels.end() ? std::vector<std::string>() : level->values;
        };
        const std::vector<std::string> tables = values_of("table");
        for (const std::string& database : values_of("database")) {
          names.emplace(absl::AsciiStrToLower(database), tables.empty() ? "*" : absl::AsciiStrToLower(tables[0]));
        }
      }
    }
    Audience audience;
    for (const auto& [database, table] : names)
      audience |= allows("create", {.database = database, .table = table}, nullptr);
    return audience;
  }

  Audience superusers_;
  bool names_owners_ = false;
};

}  // namespace

std::unique_ptr<Gate> ranger_gate(const Evidence& evidence, const GateOptions& options) {
  return std::make_unique<RangerGate>(evidence, options);
}

}  // namespace viewshed::analyzer::access
