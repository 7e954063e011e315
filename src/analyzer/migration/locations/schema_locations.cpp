#include <absl/container/flat_hash_set.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>
#include <deque>
#include <map>

#include "analyzer/migration/destination.h"
#include "analyzer/migration/locations/listed_files.h"
#include "base/wording.h"
#include "catalog/stores.h"

// Dropping a legacy schema deletes every file under its location, whoever's it is.
namespace viewshed::analyzer::migration {
namespace {

using catalog::Overlap;

constexpr std::string_view kHrSchema = "CREATE SCHEMA hr LOCATION 's3://lake/hr';";

constexpr RuleInfo kShared{
    .id = "schema-location-shared",
    .severity = Severity::kHigh,
    .summary = "Schemas share a location, so dropping one deletes the files of the others.",
    .why =
        "Dropping a Hive metastore schema deletes everything under its location. The finding lists the tables whose "
        "files would be deleted.",
    .remedy = "Give each schema a directory of its own, and move its tables there before any schema is dropped.",
    .given = kHrSchema,
    .bad = "CREATE SCHEMA payroll LOCATION 's3a://lake/hr/';",
    .good = "CREATE SCHEMA payroll LOCATION 's3://lake/hr_payroll';",
};

constexpr RuleInfo kNested{
    .id = "schema-location-nested",
    .severity = Severity::kHigh,
    .summary =
        "A schema is stored inside another schema's location, so dropping the outer schema deletes the inner one's "
        "files.",
    .why =
        "The finding names the inner schema, the nearest outer schema, and the tables whose files would be deleted. A "
        "schema at its default location, under the location of the `default` schema, is not reported.",
    .remedy = "Move the inner schema out before the outer one is dropped.",
    .given = kHrSchema,
    .bad = "CREATE SCHEMA payroll LOCATION 's3://lake/hr/payroll';",
    .good = "CREATE SCHEMA payroll LOCATION 's3://lake/payroll';",
};

constexpr RuleInfo kExternalInside{
    .id = "external-table-in-schema-location",
    .severity = Severity::kMedium,
    .summary = "An external table is stored in a schema's location, so dropping the schema deletes the table's files.",
    .why =
        "Dropping an external table keeps its files, but dropping the schema deletes them. That also breaks any table "
        "that was synced to another catalog and still reads those files. The table's own schema is reported too, "
        "unless it has a separate managed location, as in Hive 4.",
    .remedy = "Move the files out of the schema's location, or never drop the schema.",
    .given = kHrSchema,
    .bad = "CREATE TABLE hr.pay (id INT) USING parquet LOCATION 's3://lake/hr/pay';",
    .good = "CREATE TABLE hr.pay (id INT) USING parquet LOCATION 's3://lake/external/pay';",
};

constexpr RuleInfo kOverlapsExternal{
    .id = "schema-overlaps-external-table",
    .severity = Severity::kHigh,
    .summary = "A schema's location overlaps the files of an external table.",
    .why =
        "The schema's location is the table's directory, is inside that directory, or contains an external table of "
        "another schema. Dropping the schema deletes files that the table reads.",
    .remedy = "Give the schema a directory that no external table uses.",
    .given = "CREATE TABLE logs (line STRING) USING text LOCATION 's3://lake/logs';",
    .bad = "CREATE SCHEMA archive LOCATION 's3://lake/logs/archive';",
    .good = "CREATE SCHEMA archive LOCATION 's3://lake/archive';",
};

constexpr RuleInfo kHoldsData{
    .id = "schema-location-holds-data",
    .severity = Severity::kHigh,
    .summary = "A schema's location contains data that does not belong to the schema.",
    .why =
        "Dropping the schema deletes that data too. viewshed looks for tables and partitions of other schemas in the "
        "location. If a file listing is given, it also looks for files that belong to no table.",
    .remedy = "Move the data out, or give the schema an empty directory.",
    .given =
        "CREATE TABLE orders (id INT, dt STRING) USING parquet PARTITIONED BY (dt) LOCATION 's3://lake/orders';\n"
        "ALTER TABLE orders ADD PARTITION (dt = '2024') LOCATION 's3://lake/old/orders_2024';",
    .bad = "CREATE SCHEMA archive LOCATION 's3://lake/old';",
    .good = "CREATE SCHEMA archive LOCATION 's3://lake/archive';",
};

struct Schema {
  const catalog::Database* database;
  const catalog::Estate* estate;

  [[nodiscard]] bool owns(const catalog::TableOverlap& overlap) const {
    return overlap.catalog == estate && overlap.table->name.database == database->name;
  }
};

/// One directory, with the schemas that have it as their location.
struct AccessDomain {
  catalog::ResolvedPath path;
  std::vector<Schema> schemas;
  /// Files that a listing shows here, and that belong to no table.
  std::vector<std::string> strangers;
  std::size_t stranger_count = 0;

  [[nodiscard]] const catalog::Location& location() const { return path.targets.front().location; }
};

class SchemaSites {
 public:
  explicit SchemaSites(const catalog::Warehouse& warehouse) {
    for (const auto& estate : warehouse.estates()) {
      for (const auto& [name, database] : estate->facts().databases) {
        if (database.assumed || absl::StrContains(name, '.')) continue;
        add({&database, estate.get()}, database.location.uri);
        add({&database, estate.get()}, database.managed_location.uri);
      }
    }
  }

  [[nodiscard]] std::deque<AccessDomain>& all() { return domains_; }

  /// The nearest site that `path`, written in `estate`, is or may be in. With `strictly`, not the path itself.
  [[nodiscard]] AccessDomain* around(const catalog::ResolvedPath& path, const catalog::Catalog& estate,
                                     bool strictly) const {
    if (path.targets.empty()) return nullptr;
    Key key = key_of(path.targets.front().location);
    if (strictly && key.second.empty()) return nullptr;
    if (strictly) key.second.pop_back();
    for (;; key.second.pop_back()) {
      if (const auto found = by_path_.find(key); found != by_path_.end()) {
        for (AccessDomain* domain : found->second) {
          if (is_in_reach(*domain, estate) && catalog::relate(path, domain->path) != Overlap::kDisjoint) return domain;
        }
      }
      if (key.second.empty()) return nullptr;
    }
  }

 private:
  using Key = std::pair<std::string, std::vector<std::string>>;

  static Key key_of(const catalog::Location& location) {
    return {std::string(catalog::store_family(location.store)), location.segments};
  }

  static bool is_in_reach(const AccessDomain& domain, const catalog::Catalog& estate) {
    return !catalog::is_local_to_estate(domain.location().store) || domain.schemas.front().estate == &estate;
  }

  void add(Schema schema, std::string_view uri) {
    catalog::ResolvedPath path = schema.estate->file_systems().resolve(uri, catalog::FileSystems::Globs::kLiteral);
    if (path.targets.empty()) return;
    std::vector<AccessDomain*>& candidates = by_path_[key_of(path.targets.front().location)];
    for (AccessDomain* domain : candidates) {
      if (domain->location() != path.targets.front().location || !is_in_reach(*domain, *schema.estate)) continue;
      if (domain->schemas.back().database != schema.database) domain->schemas.push_back(schema);
      return;
    }
    candidates.push_back(&domains_.emplace_back(AccessDomain{std::move(path), {schema}}));
  }

  std::deque<AccessDomain> domains_;
  std::map<Key, std::vector<AccessDomain*>> by_path_;
};

/// Hive 4, and Cloudera's Hive 3, keep managed tables elsewhere and put external ones under the database by design.
bool has_place_for_external_tables(const Schema& schema) {
  return !schema.database->managed_location.uri.empty() ||
         absl::StrContains(schema.database->location.uri, "/tablespace/external/") ||
         catalog::find_property(schema.estate->facts().settings, "hive.metastore.warehouse.external.dir") != nullptr ||
         catalog::find_property(schema.estate->facts().script_settings, "hive.metastore.warehouse.external.dir") !=
             nullptr;
}

/// Says whose files would go.
void name_victims(Fault& fault, std::span<const catalog::TableOverlap> victims, std::string_view dropped) {
  std::vector<std::string> names;
  for (const catalog::TableOverlap& victim : victims) names.push_back(victim.table->name.str());
  fault.set_tables(std::move(names));
  if (victims.empty()) return;
  absl::StrAppend(&fault.message, ": dropping ", dropped, " deletes files of ",
                  list_of(fault.tables, fault.tables_count));
  if (std::ranges::all_of(victims, [](const auto& victim) { return victim.relation == Overlap::kPossible; })) {
    fault.confidence = Confidence::kMedium;
  }
}

class SchemaLocations {
 public:
  SchemaLocations(const Inventory& inventory, Faults& faults)
      : inventory_(inventory), domains_(inventory.warehouse()), faults_(faults) {}

  void check() {
    find_strangers();
    for (const AccessDomain& domain : domains_.all()) {
      const std::vector<catalog::TableOverlap> tables =
          domain.schemas.front().estate->tables_overlapping(domain.path).value_or(std::vector<catalog::TableOverlap>());
      check_shared(domain, tables);
      check_nested(domain, tables);
      check_contents(domain, tables);
    }
  }

 private:
  /// The first that is selected, so that `--include` does not hide a site's finding.
  [[nodiscard]] const Schema& speaker_of(const AccessDomain& domain) const {
    const auto selected = std::ranges::find_if(
        domain.schemas, [&](const Schema& each) { return inventory_.selects({each.database->name, ""}); });
    return selected == domain.schemas.end() ? domain.schemas.front() : *selected;
  }

  Fault& add(const RuleInfo& rule, const AccessDomain& domain, std::string_view predicate) {
    const Schema& schema = speaker_of(domain);
    Fault& fault = faults_.add(rule, *schema.database, *schema.estate, predicate);
    fault.uri = domain.location().str();
    return fault;
  }

  void find_strangers() {
    constexpr std::size_t kShown = 3;
    for_each_listed_file(inventory_.warehouse(), [&](const Listed& listed) {
      AccessDomain* domain = domains_.around(listed.path, listed.estate, false);
      if (domain == nullptr || listed.path.targets.front().location.segments == domain->location().segments) return;
      const auto owners = listed.estate.tables_overlapping(listed.path);
      if (!owners || !owners->empty() || !strangers_.insert(listed.file.path).second) return;
      if (++domain->stranger_count <= kShown) domain->strangers.push_back(listed.file.path);
    });
  }

  void check_shared(const AccessDomain& domain, std::span<const catalog::TableOverlap> tables) {
    if (domain.schemas.size() < 2) return;
    const Schema& speaker = speaker_of(domain);
    std::vector<const Schema*> others;
    std::vector<std::string> names;
    for (const Schema& schema : domain.schemas) {
      if (&schema == &speaker) continue;
      others.push_back(&schema);
      names.push_back(schema.database->name);
    }
    Fault& fault = add(kShared, domain, "shares its location with " + list_of(names, names.size()));
    fault.target = names.front();
    fault.target_estate = others.front()->estate->estate_name();
    fault.relation = Relation::kSame;
    fault.marks.push_back({others.front()->database->location.place, names.front() + " is stored here too"});
    name_victims(fault, tables, "any of them");
    fault.help = "give each schema a directory of its own before any is dropped";
  }

  void check_nested(const AccessDomain& domain, std::span<const catalog::TableOverlap> tables) {
    const Schema& inner = speaker_of(domain);
    const AccessDomain* outer = domains_.around(domain.path, *inner.estate, true);
    if (outer == nullptr) return;
    const bool is_in_default_place = domain.location().segments.size() == outer->location().segments.size() + 1 &&
                                     absl::EndsWithIgnoreCase(domain.location().segments.back(), ".db");
    const auto parent = std::ranges::find_if(outer->schemas, [&](const Schema& schema) {
      return schema.database != inner.database && !(is_in_default_place && schema.database->name == "default");
    });
    if (parent == outer->schemas.end()) return;
    const std::string& name = parent->database->name;
    Fault& fault = add(kNested, domain, "lies inside the location of " + name);
    if (!inventory_.selects(fault.subject)) fault.subject = {name, ""};
    fault.target = name;
    fault.target_estate = parent->estate->estate_name();
    const bool is_certain = catalog::relate(domain.path, outer->path) != Overlap::kPossible;
    fault.relation = is_certain ? Relation::kInside : Relation::kPossible;
    if (!is_certain) fault.confidence = Confidence::kMedium;
    fault.marks.push_back({parent->database->location.place, name + " is stored here"});
    name_victims(fault, tables, name);
    fault.help = absl::StrCat("move ", inner.database->name, " out before ", name, " is dropped");
  }

  /// A table is held against its nearest site only: one further out is reported as nested.
  [[nodiscard]] bool is_nearest(const AccessDomain& domain, const catalog::TableOverlap& overlap) const {
    const auto& estate = dynamic_cast<const catalog::Estate&>(*overlap.catalog);
    const AccessDomain* nearest = domains_.around(
        overlap.partition == nullptr
            ? estate.location_of(*overlap.table)
            : estate.file_systems().resolve(overlap.partition->location.uri, catalog::FileSystems::Globs::kLiteral),
        estate, false);
    return nearest == nullptr || nearest->location().segments.size() <= domain.location().segments.size();
  }

  void check_contents(const AccessDomain& domain, std::span<const catalog::TableOverlap> tables) {
    std::vector<catalog::TableOverlap> foreign;
    std::vector<catalog::TableOverlap> external;
    for (const catalog::TableOverlap& overlap : tables) {
      const auto owner = std::ranges::find_if(domain.schemas, [&](const Schema& each) { return each.owns(overlap); });
      const bool is_own = owner != domain.schemas.end();
      if (overlap.relation == Overlap::kInside) {
        (overlap.table->external ? external : foreign).push_back(overlap);
      } else if (is_nearest(domain, overlap) && !is_in_its_default_place(domain, overlap)) {
        if (!is_own) foreign.push_back(overlap);
        if (!overlap.table->external) continue;
        if (!is_own || overlap.relation == Overlap::kSame) external.push_back(overlap);
        if (!is_own || !has_place_for_external_tables(*owner))
          report_external(domain, overlap, is_own ? *owner : speaker_of(domain));
      }
    }
    const std::string& name = speaker_of(domain).database->name;
    if (!external.empty()) {
      Fault& fault = add(kOverlapsExternal, domain, "overlaps an external table");
      fault.target = external.front().table->name.str();
      fault.target_estate = external.front().catalog->estate_name();
      fault.marks.push_back({external.front().table->location.place, fault.target + " is stored here"});
      name_victims(fault, external, name);
      fault.help = absl::StrCat("give ", name, " a directory that no external table uses");
    }
    if (foreign.empty() && domain.stranger_count == 0) return;
    Fault& fault = add(kHoldsData, domain, "has other data in its location");
    name_victims(fault, foreign, name);
    if (domain.stranger_count > 0) {
      fault.notes.push_back("the file listing shows files there that belong to no table: " +
                            list_of(domain.strangers, domain.stranger_count));
    }
    fault.help = absl::StrCat("move that data out before ", name, " is dropped");
  }

  /// Under `default`, in the directory of its own database, whose location no source states.
  static bool is_in_its_default_place(const AccessDomain& domain, const catalog::TableOverlap& overlap) {
    const auto& targets = dynamic_cast<const catalog::Estate&>(*overlap.catalog).location_of(*overlap.table).targets;
    const std::size_t depth = domain.location().segments.size();
    return domain.schemas.size() == 1 && domain.schemas.front().database->name == "default" && !targets.empty() &&
           targets.front().location.segments.size() > depth &&
           targets.front().location.segments[depth] == overlap.table->name.database + ".db";
  }

  void report_external(const AccessDomain& domain, const catalog::TableOverlap& overlap, const Schema& schema) {
    const catalog::StoredPath& stored =
        overlap.partition != nullptr ? overlap.partition->location : overlap.table->location;
    const std::string& name = schema.database->name;
    Fault& fault =
        faults_.add(kExternalInside, {*overlap.table, dynamic_cast<const catalog::Estate&>(*overlap.catalog)},
                    absl::StrCat("is external, yet dropping schema ", name, " deletes its files"), &stored.place);
    if (!inventory_.selects(fault.subject)) fault.subject = {name, ""};
    fault.common_cause = fault.target = name;
    fault.target_estate = schema.estate->estate_name();
    fault.uri = stored.uri;
    fault.relation = overlap.relation == Overlap::kSame       ? Relation::kSame
                     : overlap.relation == Overlap::kPossible ? Relation::kPossible
                                                              : Relation::kInside;
    if (overlap.relation == Overlap::kPossible) fault.confidence = Confidence::kMedium;
    fault.marks.push_back(
        {schema.database->location.place, absl::StrCat(name, " is stored at ", domain.location().str())});
    fault.help = absl::StrCat("move the files out of ", domain.location().str(), ", or never drop ", name);
  }

  const Inventory& inventory_;
  SchemaSites domains_;
  Faults& faults_;
  absl::flat_hash_set<std::string_view> strangers_;
};

constexpr std::array kSchemaLocationRules = {kShared, kNested, kExternalInside, kOverlapsExternal, kHoldsData};

}  // namespace

constexpr Checks kSchemaLocationChecks{
    .rules = kSchemaLocationRules,
    .check_warehouse = [](const Inventory& inventory, Faults& faults) { SchemaLocations(inventory, faults).check(); }};

}  // namespace viewshed::analyzer::migration
