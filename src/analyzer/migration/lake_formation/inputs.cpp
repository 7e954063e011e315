#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "analyzer/access/aws/aws.h"
#include "analyzer/migration/access_changes.h"
#include "analyzer/migration/json_file.h"
#include "analyzer/migration/lake_formation/federation.h"
#include "analyzer/migration/trino/trino_view.h"
#include "base/wording.h"

// The inputs of `aws glue create-database` and `aws lakeformation grant-permissions`.
namespace viewshed::analyzer::migration {
namespace {

using Securable = catalog::Securable;

/// Nothing can be created in a federated database.
std::string database_for_views(std::string_view database) { return absl::StrCat(database, "_views"); }

Move offer_in_athena(const ResolvedView& view, const Inventory& inventory, bool is_blocked) {
  const Counterparts& counterparts = inventory.counterparts_of(estate_of(view));
  const auto name_for = [&](const ObjectName& name, bool is_view) {
    std::vector<std::string> parts = absl::StrSplit(name.database, '.');
    if (parts.size() == 1)
      parts[0] =
          is_view && inventory.moves(name) ? database_for_views(name.database) : counterparts.of(name.database).name;
    parts.push_back(name.name);
    return parts;
  };
  Move move = is_blocked ? Move() : move_to_trino(view, inventory, name_for, true);
  move.move_class = "replace";
  move.reason = absl::StrCat(
      "Lake Formation cannot grant permissions on a Hive view, so the plan recreates it as an Athena view in ",
      database_for_views(name_of(view.summary).database));
  return move;
}

class FederationWriter {
 public:
  FederationWriter(const Schedule& schedule, Plan& plan)
      : schedule_(schedule), migration_(schedule.inventory.migration()), facts_(schedule.estate.facts()), plan_(plan) {}

  void write() {
    for (const std::string& database : schedule_.databases) create(database);
    for (const Step& step : schedule_.steps) {
      if (step.table == nullptr) continue;
      tables_[step.name().database].insert(step.name().name);
      grant(step.table->owner, {Securable::Kind::kTable, step.name()});
    }
    for (const catalog::Table* table : schedule_.estate.tables()) ++table_counts_[table->name.database];
    for (const catalog::Grant& each : facts_.grants) {
      if (moves_to_lake_formation(each)) grant(each.principal, each.on);
    }
    for (const auto& [key, columns] : grants_) write_grant(key.first, key.second, columns);
    add_prerequisites();
    write_athena_views();
    add_access_changes(schedule_, {planned_permissions(), access::aws::assemble_lake_formation}, plan_);
  }

 private:
  /// Under the principals' old names. What is blocked today is taken to follow.
  [[nodiscard]] catalog::EstateFacts planned_permissions() const {
    catalog::EstateFacts planned{.access = {.given = {.lake_permissions = true}}};
    const auto add = [&planned](const catalog::Principal& principal, const Securable& on) {
      if (principal.name.empty()) return;
      catalog::LakePermission permission{principal.name, catalog::LakePermission::On::kTable, on.object};
      permission.permissions = {"SELECT"};
      if (!on.column.empty()) permission.columns = {on.column};
      planned.access.lake_permissions.push_back(std::move(permission));
    };
    for (const catalog::Table* table : schedule_.estate.tables()) add(table->owner, {.object = table->name});
    for (const catalog::Grant& each : facts_.grants) {
      if (moves_to_lake_formation(each)) add(each.principal, each.on);
    }
    return planned;
  }

  [[nodiscard]] std::string account() const { return migration_.catalog.empty() ? "ACCOUNT_ID" : migration_.catalog; }
  [[nodiscard]] std::string connection() const {
    return migration_.connection.empty() ? "hive_metastore" : migration_.connection;
  }

  [[nodiscard]] Json start_input() const {
    return migration_.catalog.empty() ? Json::object() : Json{{"CatalogId", migration_.catalog}};
  }

  void create(const std::string& database) {
    const Counterpart counterpart = counterparts_.of(database);
    if (counterpart.exists) return;
    Json input = start_input();
    input["DatabaseInput"] = {{"Name", counterpart.name},
                              {"FederatedDatabase", {{"Identifier", database}, {"ConnectionName", connection()}}},
                              {"CreateTableDefaultPermissions", Json::array()}};
    plan_.files.push_back({absl::StrCat("create-database/", file_name(database), ".json"), file_text(input)});
  }

  [[nodiscard]] std::string identifier_of(const catalog::Principal& principal) const {
    if (principal.name.starts_with("arn:")) return principal.name;
    if (everyone_.is(principal)) return account() + ":IAMPrincipals";
    return absl::StrCat("arn:aws:iam::", account(),
                        principal.kind == catalog::Principal::Kind::kUser ? ":user/" : ":role/", principal.name);
  }

  void grant(const catalog::Principal& principal, const Securable& on) {
    if (principal.name.empty()) return;
    const auto give = [&](const ObjectName& object) { grants_[{object, identifier_of(principal)}].insert(on.column); };
    const auto give_database = [&](const std::string& database, const std::set<std::string>& tables) {
      // All tables at once would include those that are blocked or were not chosen.
      if (tables.size() == table_counts_[database]) return give({database, ""});
      for (const std::string& table : tables) give({database, table});
    };
    if (on.kind == Securable::Kind::kCatalog) {
      for (const auto& [database, tables] : tables_) give_database(database, tables);
    } else if (const auto planned = tables_.find(on.object.database); planned != tables_.end()) {
      if (on.kind == Securable::Kind::kDatabase) give_database(planned->first, planned->second);
      if (planned->second.contains(on.object.name)) give(on.object);
    }
  }

  /// An empty name is every table, and an empty column every column.
  void write_grant(const ObjectName& object, const std::string& principal, const std::set<std::string>& columns) {
    Json table = {{"DatabaseName", counterparts_.of(object.database).name}};
    if (object.name.empty()) {
      table["TableWildcard"] = Json::object();
    } else {
      table["Name"] = object.name;
    }
    const bool is_whole = columns.contains("");
    if (!is_whole) table["ColumnNames"] = columns;
    Json input = start_input();
    input["Principal"] = {{"DataLakePrincipalIdentifier", principal}};
    input["Resource"] = {{is_whole ? "Table" : "TableWithColumns", std::move(table)}};
    input["Permissions"] = Json::array({"SELECT"});
    plan_.files.push_back(
        {absl::StrCat("grant-permissions/", file_name(object.database), object.name.empty() ? "" : ".",
                      file_name(object.name), "-", ++numbers_[object], ".json"),
         file_text(input)});
  }

  void write_athena_views() {
    std::set<std::string> databases;
    for (const Step& step : schedule_.steps) {
      if (step.view != nullptr) databases.insert(database_for_views(step.name().database));
    }
    if (databases.empty()) return;
    std::string& sql = start_wave(0, "databases", schedule_, plan_);
    for (const std::string& name : databases)
      absl::StrAppend(&sql, "CREATE DATABASE IF NOT EXISTS ", quote_name(name, {.dialect = Dialect::kHive}), ";\n");
    write_steps(schedule_, plan_);
    plan_.prerequisites.emplace_back(
        "before you publish an Athena view, check that its readers may read its tables: the view runs with their "
        "permissions");
  }

  void add_prerequisites() {
    std::vector<std::string>& list = plan_.prerequisites;
    const catalog::Property* version = metastore_version(facts_);
    if (version == nullptr || version->value < "3") list.emplace_back("check that the metastore is Hive 3 or later");
    list.push_back(absl::StrCat("deploy Glue's connector to the metastore, as the connection ", connection(),
                                ", and keep it running"));
    std::map<std::string_view, std::size_t> buckets;
    for (const Step& step : schedule_.steps) {
      if (step.table != nullptr) ++buckets[EstateTable{*step.table, schedule_.estate}.store()];
    }
    buckets.erase("");
    for (const auto& [bucket, tables] : buckets) {
      list.push_back(
          absl::StrCat("register the locations of ", count_of(tables, "table"), " in ", bucket, ", with federation"));
    }
    if (!grants_.empty()) {
      list.push_back(absl::StrCat(
          "check the principals in grant-permissions: each is assumed to be an IAM role or user of the same name",
          migration_.catalog.empty() ? ", and ACCOUNT_ID stands for the account until --catalog gives it" : ""));
    }
    for (const std::string_view policies : policies_left_behind(facts_)) {
      list.push_back(absl::StrCat("write ", policies,
                                  " as grants and data filters by hand: the plan does not convert them, and Lake "
                                  "Formation has no denies or masks"));
    }
  }

  const Schedule& schedule_;
  const Migration& migration_;
  const catalog::EstateFacts& facts_;
  Plan& plan_;
  const Counterparts& counterparts_ = schedule_.inventory.counterparts_of(schedule_.estate);
  Everyone everyone_{facts_};
  /// By database: those that are planned, and how many there are.
  std::map<std::string, std::set<std::string>> tables_;
  std::map<std::string, std::size_t> table_counts_;
  /// By object and principal: the columns.
  std::map<std::pair<ObjectName, std::string>, std::set<std::string>> grants_;
  std::map<ObjectName, std::size_t> numbers_;
};

std::vector<Move> federate_databases(std::span<const std::string> names, const catalog::Estate& estate,
                                     const Inventory& inventory) {
  const Counterparts& counterparts = inventory.counterparts_of(estate);
  std::vector<Move> moves;
  for (const std::string& name : names) {
    const Counterpart counterpart = counterparts.of(name);
    moves.push_back(
        {"federate", absl::StrCat(counterpart.exists ? "it is already mapped to " : "it is mapped to the new database ",
                                  counterpart.name)});
  }
  return moves;
}

constexpr std::array kLakeChecks = {&kFederationChecks, &kTrinoViewChecks};

}  // namespace

bool moves_to_lake_formation(const catalog::Grant& grant) {
  const bool reads = grant.privilege == "SELECT" || grant.privilege == "ALL" ||
                     (grant.privilege == "OWN" && grant.on.kind == Securable::Kind::kTable);
  return reads && !grant.denied && grant.on.kind <= Securable::Kind::kTable && grant.on.partition.empty() &&
         !is_iam_allowed_principals(grant.principal);
}

constexpr Destination kLakeFormation{
    .checks = kLakeChecks,
    .move_databases = federate_databases,
    .move_table = [](const EstateTable&,
                     const Inventory&) { return Move{"federate", "it is federated together with its database"}; },
    .move_view = offer_in_athena,
    .write = [](const Schedule& schedule, Plan& plan) { FederationWriter(schedule, plan).write(); }};

}  // namespace viewshed::analyzer::migration
