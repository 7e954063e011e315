#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "analyzer/migration/lake_formation/federation.h"
#include "base/wording.h"
#include "catalog/storage.h"
#include "catalog/stores.h"

namespace viewshed::analyzer::migration {
namespace {

constexpr std::string_view kOrdersInS3 =
    "CREATE SCHEMA sales LOCATION 's3://lake/sales';\n"
    "CREATE TABLE sales.orders (id INT, card STRING) USING parquet;";

constexpr RuleInfo kHiveVersion{
    .id = "lf-hive-version",
    .severity = Severity::kHigh,
    .summary = "The metastore is older than Hive 3, which federation needs.",
    .why =
        "viewshed asks a live metastore for its version. For other sources it uses the setting "
        "`hive.metastore.version` or `spark.sql.hive.metastore.version`. If neither is set, the report lists the "
        "version under Not checked.",
    .remedy = "Upgrade the metastore first.",
    .bad = "SET spark.sql.hive.metastore.version=2.3.9;",
    .good = "SET spark.sql.hive.metastore.version=3.1.3;",
};

constexpr RuleInfo kNotMapped{
    .id = "lf-database-not-mapped",
    .severity = Severity::kMedium,
    .summary = "A database is left out of the federation, or only part of it is chosen.",
    .why =
        "Federation maps each whole Hive database to a new Glue database. Three cases are reported. `--include` or "
        "`--exclude` selects only part of a database. A selected view reads a database that is left out. Or a Glue "
        "export has federated databases, and none of them maps to this one.",
    .remedy = "Federate the whole database. To keep a table private, grant no permissions on it.",
    .given = kOrdersInS3,
    .bad = "CREATE TABLE sales.returns (id INT) USING parquet;",
    .good = "CREATE TABLE sales.orders_2024 (id INT) USING parquet;",
    .include = "sales.orders*",
};

constexpr RuleInfo kViewPermissions{
    .id = "lf-view-permissions",
    .severity = Severity::kMedium,
    .summary = "A Hive view cannot be given permissions in Lake Formation.",
    .why =
        "The view's readers lose access to it. Granting them its tables instead would reveal the columns and rows that "
        "the view hid. The finding names the readers, and lists the views that depend on this one. The severity is low "
        "if the sources show no reader.",
    .remedy =
        "Use the plan's Athena view. If it masks or filters, give its readers column grants or a data filter on its "
        "tables.",
    .given = kOrdersInS3,
    .bad = "CREATE VIEW sales.safe AS SELECT id FROM sales.orders;\nGRANT SELECT ON VIEW sales.safe TO `analysts`;",
    .good = "GRANT SELECT (id) ON TABLE sales.orders TO `analysts`;",
};

constexpr RuleInfo kIamAllowed{
    .id = "lf-iam-allowed-principals",
    .severity = Severity::kHigh,
    .summary = "IAMAllowedPrincipals holds permissions, or would be given them on new tables.",
    .why =
        "A federated table may not grant permissions to IAMAllowedPrincipals. Such permissions come from a direct "
        "grant, or from `CreateTableDefaultPermissions` on a database or in the data lake's settings.",
    .remedy =
        "Give an explicit grant to each principal that now relies on IAM alone. Then revoke the permissions of "
        "IAMAllowedPrincipals. The databases that `viewshed plan` writes grant it nothing.",
    .given = kOrdersInS3,
    .bad = "GRANT ALL PRIVILEGES ON TABLE sales.orders TO `IAM_ALLOWED_PRINCIPALS`;",
    .good = "GRANT SELECT ON TABLE sales.orders TO `arn:aws:iam::111122223333:role/analyst`;",
};

constexpr RuleInfo kStalePermission{
    .id = "lf-stale-permission",
    .severity = Severity::kMedium,
    .summary = "A permission names a table or database that does not exist.",
    .why =
        "Lake Formation keeps a grant when its table is dropped from the metastore, and applies it to the next table "
        "of that name.",
    .remedy = "Revoke the permission. `viewshed plan` does not carry it over.",
    .given = kOrdersInS3,
    .bad = "GRANT SELECT ON TABLE sales.orders_old TO `analysts`;",
    .good = "GRANT SELECT ON TABLE sales.orders TO `analysts`;",
};

constexpr RuleInfo kNotS3{
    .id = "lf-location-not-s3",
    .severity = Severity::kHigh,
    .summary = "A table's location is not in S3, the only storage that Lake Formation governs.",
    .why =
        "Lake Formation uses the location exactly as the metastore stores it. A mount path is therefore reported even "
        "if the mount points to S3. The locations of partitions are checked too.",
    .remedy = "Move the files to S3, and set the location to their `s3://` URI.",
    .bad = "CREATE TABLE orders (id INT) USING parquet LOCATION 'hdfs://prod/data/orders';",
    .good = "CREATE TABLE orders (id INT) USING parquet LOCATION 's3a://lake/data/orders';",
};

constexpr RuleInfo kCreatesTable{
    .id = "lf-creates-table",
    .severity = Severity::kMedium,
    .summary = "A script creates a table in a federated database.",
    .why =
        "Tables cannot be created through a federated database. `CREATE TABLE AS` is always reported. A plain `CREATE "
        "TABLE` may only be part of a schema dump, so it is reported in just two cases: another source lists the "
        "database's tables without this one, or a source shows that the database is federated.",
    .remedy = "Run the script against the Hive metastore itself, or create the table in a native database.",
    .given = kOrdersInS3,
    .bad = "CREATE TABLE sales.big USING parquet AS SELECT id FROM sales.orders;",
    .good = "INSERT INTO sales.orders SELECT id + 1, card FROM sales.orders;",
};

bool is_in_s3(const catalog::ResolvedPath& path) {
  return path.scheme == "s3" || path.scheme == "s3a" || path.scheme == "s3n";
}

void check_s3(const EstateTable& sited, const Inventory& /*inventory*/, Faults& faults) {
  const catalog::Table& table = sited.table;
  const catalog::StoredPath* stored = &table.location;
  catalog::ResolvedPath path = sited.location();
  for (const catalog::StrayPartition& stray : sited.estate.partitions_outside(table)) {
    if (!is_in_s3(path)) break;
    stored = &stray.partition->location;
    path = sited.estate.file_systems().resolve(stored->uri, catalog::FileSystems::Globs::kLiteral);
  }
  const bool has_files = catalog::has_files(table.storage);
  if (has_files && (is_in_s3(path) || path.targets.empty())) return;
  const std::string store = has_files ? path.targets.front().location.store : "";
  const catalog::Mount* mount = has_files && store.starts_with("s3:") ? path.mount() : nullptr;
  const std::string where = !has_files         ? "another system"
                            : mount != nullptr ? "the mount " + mount->mount_point
                            : store.empty()    ? "the default file system"
                                               : store;
  Fault& fault = faults.add(
      kNotS3, sited,
      absl::StrCat(stored == &table.location ? "lies in " : "has a partition in ", where, ", not at an S3 URI"),
      &stored->place);
  fault.common_cause = mount != nullptr ? mount->mount_point : where;
  fault.uri = stored->uri;
  fault.effect = Effect::kBlocks;
  if (mount != nullptr) fault.mount = mount->mount_point;
  if (has_files && store.empty()) fault.confidence = Confidence::kMedium;
  fault.help =
      store.starts_with("s3:") ? "set its location to " + path.targets.front().location.str() : "move its data to S3";
}

/// Checks one estate against what any estate's exports say of Lake Formation.
class Federation {
 public:
  Federation(const Inventory& inventory, const catalog::Estate& estate, Faults& faults)
      : inventory_(inventory), estate_(estate), facts_(estate.facts()), faults_(faults) {
    for (const auto& each : inventory.warehouse().estates()) {
      for (const auto& [name, database] : each->facts().databases) {
        if (std::string source = federated_from(name, *each); !source.empty()) mapped_.insert(std::move(source));
      }
    }
  }

  void check() {
    check_version();
    check_mapping();
    check_views();
    check_iam_allowed_principals();
    check_stale_permissions();
    check_scripts();
  }

 private:
  Fault& add(const RuleInfo& rule, const ObjectName& object, std::string message, const Place& place,
             std::string help) {
    Fault& fault = faults_.add(rule, object, object.name.empty() ? object.database : object.str(), facts_.name,
                               std::move(message));
    if (place.source) fault.marks.push_back({place});
    fault.help = std::move(help);
    return fault;
  }

  [[nodiscard]] Place place_of(const std::string& database) const {
    const auto found = facts_.databases.find(database);
    return found == facts_.databases.end() ? Place() : found->second.place;
  }

  void check_version() {
    const catalog::Property* version = metastore_version(facts_);
    if (version == nullptr || version->value[0] >= '3' ||
        (version->value.size() > 1 && absl::ascii_isdigit(static_cast<unsigned char>(version->value[1]))))
      return;
    Fault& fault = add(kHiveVersion, {},
                       absl::StrCat("the metastore is Hive ", version->value, ", and federation needs 3 or later"),
                       version->place, "upgrade the metastore first");
    fault.object = version->key;
  }

  void check_mapping() {
    const std::vector<std::string> chosen = inventory_.databases_of(estate_);
    std::map<std::string, std::vector<std::string>> left_out;
    for (const catalog::Table* table : estate_.tables()) {
      if (!inventory_.selects(table->name)) left_out[table->name.database].push_back(table->name.str());
    }
    for (const std::string& name : chosen) {
      if (const auto rest = left_out.find(name); rest != left_out.end()) {
        add(kNotMapped, {name, ""},
            absl::StrCat("only part of database ", name, " is selected, but federation would also include ",
                         list_of(rest->second, rest->second.size())),
            place_of(name), "choose the whole database; the plan grants nothing on the rest")
            .set_tables(rest->second);
      } else if (!mapped_.empty() && !mapped_.contains(name) && federated_from(name, estate_).empty()) {
        add(kNotMapped, {name, ""}, absl::StrCat("no federated database is mapped to database ", name), place_of(name),
            "create one with the plan's input, or leave it out with --exclude")
            .effect = Effect::kMended;
      }
    }
    std::map<std::string, std::set<std::string>> readers;
    for (const ResolvedView& view : inventory_.views()) {
      if (&estate_of(view) != &estate_ || !inventory_.moves(name_of(view.summary))) continue;
      for (const resolver::Input& input : view.summary.inputs) {
        if (input.table == nullptr && input.view == nullptr) continue;
        const std::string& database = (input.table != nullptr ? input.table->name : name_of(*input.view)).database;
        if (!inventory_.selects({database, ""}) && !mapped_.contains(database)) readers[database].insert(view.name());
      }
    }
    for (const auto& [name, views] : readers) {
      const std::vector<std::string> names(views.begin(), views.end());
      add(kNotMapped, {},
          absl::StrCat("database ", name, " is left out, but is read by ", list_of(names, names.size())),
          place_of(name), "federate it too")
          .object = name;
    }
  }

  void check_views() {
    for (const ResolvedView& view : inventory_.views()) {
      if (&estate_of(view) != &estate_ || view.function != nullptr || !is_stored(view) ||
          !inventory_.moves(name_of(view.summary)))
        continue;
      std::set<std::string> granted;
      for (const access::AccessRule& rule : view.access.rules_on(access::Object::of(view.summary))) {
        if (rule.kind <= access::AccessRule::Kind::kColumnGrant) granted.insert(rule.principal);
      }
      const std::vector<std::string> names(granted.begin(), granted.end());
      constexpr std::size_t kNamed = 20;
      Fault& fault = faults_.add(
          kViewPermissions, view,
          absl::StrCat("cannot be given permissions in Lake Formation", names.empty() ? "" : ", but is now granted to ",
                       list_of(names, names.size(), kNamed)));
      if (names.empty()) fault.severity = Severity::kLow;
      fault.effect = Effect::kMended;
      fault.help =
          "use the plan's Athena view, and give its readers column grants or a data filter on its tables; a grant on "
          "the whole tables would show them more than the view does";
    }
  }

  void check_iam_allowed_principals() {
    const auto held = [this](const ObjectName& object, const Place& place) {
      Fault& fault = add(kIamAllowed, object, "", place,
                         "give each reader an explicit grant, then revoke the permissions of IAMAllowedPrincipals");
      if (fault.object.empty()) fault.object = "catalog";
      fault.message = absl::StrCat("IAMAllowedPrincipals holds permissions on ", fault.object,
                                   ", which a federated table may not have");
    };
    for (const catalog::LakePermission& permission : facts_.access.lake_permissions) {
      if (permission.principal == catalog::kIamAllowedPrincipals) held(permission.object, permission.place);
    }
    for (const catalog::Grant& grant : facts_.grants) {
      if (is_iam_allowed_principals(grant.principal) && !grant.denied) held(grant.on.object, grant.place);
    }
    for (const auto& [name, database] : facts_.databases) {
      const catalog::Property* defaults = catalog::find_property(database.properties, catalog::kDefaultGrantees);
      if (defaults == nullptr || !absl::StrContains(defaults->value, catalog::kIamAllowedPrincipals)) continue;
      add(kIamAllowed, {name, ""},
          absl::StrCat("CreateTableDefaultPermissions of database ", name,
                       " gives its new tables to IAMAllowedPrincipals"),
          defaults->place, "create the federated database with that list empty, as the plan does")
          .identity = catalog::kDefaultGrantees;
    }
    for (const catalog::LakeSettings& settings : facts_.access.lake_settings) {
      if (!settings.opens_new_tables && !settings.opens_new_databases) continue;
      add(kIamAllowed, {},
          absl::StrCat("the data lake's ",
                       settings.opens_new_tables ? "CreateTableDefaultPermissions gives new tables"
                                                 : "CreateDatabaseDefaultPermissions gives new databases",
                       " to IAMAllowedPrincipals"),
          settings.place, "empty that list, or give each federated database an empty one, as the plan does")
          .object = "DataLakeSettings";
    }
  }

  void check_stale_permissions() {
    std::set<std::string> databases;
    std::set<std::string> with_tables;
    for (const auto& each : inventory_.warehouse().estates()) {
      for (const auto& [name, database] : each->facts().databases) databases.insert(name);
      for (const catalog::Table* table : each->tables()) with_tables.insert(table->name.database);
      for (const catalog::View* view : each->views()) with_tables.insert(view->name.database);
    }
    const auto exists = [&](const ObjectName& object) {
      if (object.name.empty()) return databases.contains(object.database) || with_tables.contains(object.database);
      return std::ranges::any_of(inventory_.warehouse().estates(), [&](const auto& each) {
        const catalog::RelationLookup found = each->find_relation(object);
        return found.table != nullptr || found.view != nullptr;
      });
    };
    const auto check = [&](const ObjectName& object, const std::string& principal, const Place& place) {
      if (object.database.empty() || absl::StrContains(object.database, '.') || exists(object)) return;
      const std::string source = federated_from(object.database, estate_);
      if (!source.empty() && exists({source, object.name})) return;
      Fault& fault = add(kStalePermission, object, "", place, "revoke it");
      fault.message = absl::StrCat(principal, " holds permissions on ", fault.object,
                                   ", which does not exist; they would cover a new one of that name");
      fault.identity = principal;
      if (with_tables.contains(object.database) || with_tables.contains(source)) return;
      fault.confidence = Confidence::kMedium;
      fault.notes.push_back(absl::StrCat("no source holds any table of ", object.database,
                                         ", so it may only be missing from the sources"));
    };
    for (const catalog::LakePermission& permission : facts_.access.lake_permissions)
      check(permission.object, permission.principal, permission.place);
    for (const catalog::Grant& grant : facts_.grants) {
      if (grant.on.kind != catalog::Securable::Kind::kFunction && !grant.denied)
        check(grant.on.object, grant.principal.name, grant.place);
    }
  }

  void check_scripts() {
    using Origin = catalog::Table::Origin;
    std::set<std::string_view> listed;
    for (const catalog::Table* table : estate_.tables()) {
      if (table->origin == Origin::kCatalog) listed.insert(table->name.database);
    }
    for (const catalog::Table* table : estate_.tables()) {
      const std::string& database = table->name.database;
      const bool is_federated = !federated_from(database, estate_).empty();
      if (table->origin == Origin::kCatalog || !inventory_.moves(table->name) ||
          (table->origin == Origin::kScript && !is_federated && !listed.contains(database))) {
        continue;
      }
      Fault& fault = faults_.add(
          kCreatesTable, {*table, estate_},
          absl::StrCat("is created by a script, which cannot do so through the federated database ", database));
      fault.common_cause = database;
      fault.inherited_from_tables.clear();
      if (!is_federated) fault.confidence = Confidence::kMedium;
      fault.help = "run the script against the Hive metastore itself, or create the table in a native database";
    }
  }

  const Inventory& inventory_;
  const catalog::Estate& estate_;
  const catalog::EstateFacts& facts_;
  Faults& faults_;
  /// The metastore's databases that some Glue export federates.
  std::set<std::string> mapped_;
};

constexpr std::array kFederationRules = {kHiveVersion,     kNotMapped, kViewPermissions, kIamAllowed,
                                         kStalePermission, kNotS3,     kCreatesTable};

}  // namespace

const catalog::Property* metastore_version(const catalog::EstateFacts& facts) {
  std::vector<const catalog::Properties*> places = {&facts.settings, &facts.script_settings};
  for (const catalog::Compute& compute : facts.access.compute) places.push_back(&compute.settings);
  for (const std::string_view key :
       {catalog::kMetastoreVersion, std::string_view("spark.sql.hive.metastore.version")}) {
    for (const catalog::Properties* settings : places) {
      const auto found = std::find_if(settings->rbegin(), settings->rend(), [&](const catalog::Property& setting) {
        return absl::EqualsIgnoreCase(setting.key, key) &&
               absl::ascii_isdigit(static_cast<unsigned char>(setting.value[0]));
      });
      if (found != settings->rend()) return &*found;
    }
  }
  return nullptr;
}

std::string federated_from(const std::string& database, const catalog::Estate& estate) {
  const auto found = estate.facts().databases.find(database);
  if (found == estate.facts().databases.end()) return {};
  const catalog::Property* source = catalog::find_property(found->second.properties, catalog::kFederatedFrom);
  return source == nullptr ? "" : absl::AsciiStrToLower(source->value);
}

bool is_iam_allowed_principals(const catalog::Principal& principal) {
  return absl::EqualsIgnoreCase(principal.name, catalog::kIamAllowedPrincipals) ||
         absl::EqualsIgnoreCase(principal.name, "IAMAllowedPrincipals");
}

constexpr Checks kFederationChecks{.rules = kFederationRules,
                                   .check_table = check_s3,
                                   .check_warehouse = [](const Inventory& inventory, Faults& faults) {
                                     for (const auto& estate : inventory.warehouse().estates())
                                       Federation(inventory, *estate, faults).check();
                                   }};

}  // namespace viewshed::analyzer::migration
