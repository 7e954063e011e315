#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <array>

#include "analyzer/migration/moved_view.h"
#include "analyzer/migration/unity_catalog/unity_catalog.h"
#include "analyzer/path_findings.h"
#include "analyzer/script_paths.h"
#include "base/secrets.h"
#include "base/wording.h"
#include "catalog/storage.h"
#include "catalog/stores.h"

namespace viewshed::analyzer::migration::unity_catalog {
namespace {

constexpr std::string_view kLakeMount = "mountPoint,source\n/mnt/lake,s3a://lake/data";
constexpr std::string_view kSyncable = "CREATE TABLE pay (id INT) USING delta LOCATION 's3://lake/data/pay';";

constexpr RuleInfo kInDbfsRoot{
    .id = "uc-data-in-dbfs-root",
    .severity = Severity::kMedium,
    .summary = "A table is stored in the DBFS root, so its data must be copied.",
    .why =
        "Unity Catalog cannot govern the workspace's own storage. A Delta table is copied with `DEEP CLONE`. Any other "
        "table is copied with `CREATE TABLE AS`, and becomes a Delta table. A path such as `dbfs:/mnt_old` is not a "
        "mount, so it is in the DBFS root too.",
    .remedy = "Stop the jobs that write to the table, and run the copy statement that `viewshed plan` writes.",
    .mounts = kLakeMount,
    .bad = "CREATE TABLE pay (id INT) USING delta;",
    .good = kSyncable,
};

constexpr RuleInfo kOnMount{
    .id = "uc-location-on-mount",
    .severity = Severity::kMedium,
    .summary = "A table's location is a mount path.",
    .why =
        "Unity Catalog accepts only a cloud URI that is under an external location. The finding gives the URI to use. "
        "The table's move is blocked if no source says what the mount points to.",
    .remedy =
        "Create an external location over the storage that the mount points to. The plan creates the table there.",
    .mounts = kLakeMount,
    .bad = "CREATE TABLE pay (id INT) USING delta LOCATION '/mnt/lake/pay';",
    .good = kSyncable,
};

constexpr RuleInfo kUnsupportedStorage{
    .id = "uc-unsupported-storage",
    .severity = Severity::kHigh,
    .summary = "A table is in storage that Unity Catalog does not support.",
    .why =
        "Unity Catalog supports S3, `abfss`, Google Cloud Storage and R2. It does not support `wasb`, `wasbs`, `adl` "
        "or HDFS. For a mount, viewshed checks the storage that the mount points to.",
    .remedy =
        "Copy the files to supported storage, or run the plan's copy statement on a cluster that can access both the "
        "old and the new storage.",
    .bad = "CREATE TABLE pay (id INT) USING delta LOCATION 'wasbs://hr@lake.blob.core.windows.net/pay';",
    .good = "CREATE TABLE pay (id INT) USING delta LOCATION 'abfss://hr@lake.dfs.core.windows.net/pay';",
};

constexpr RuleInfo kHiveSerde{
    .id = "uc-hive-serde",
    .severity = Severity::kMedium,
    .summary = "A table is read through a Hive SerDe, so it cannot be synced.",
    .why =
        "`viewshed plan` recreates an external Parquet, ORC or Avro table over the same files. It copies any other "
        "table with `CREATE TABLE AS`. Two kinds of table are blocked: ACID tables, which Spark cannot read, and "
        "tables with a storage handler.",
    .remedy = "Run the plan's statement for the table.",
    .bad = "CREATE EXTERNAL TABLE pay (id INT) STORED AS PARQUET LOCATION 's3://lake/data/pay';",
    .good = "CREATE TABLE pay (id INT) USING parquet LOCATION 's3://lake/data/pay';",
};

constexpr RuleInfo kOverlapping{
    .id = "uc-overlapping-locations",
    .severity = Severity::kHigh,
    .summary = "Several tables use the same files, and Unity Catalog allows only one table per location.",
    .why =
        "One table keeps the files. That is the managed table if there is one, and otherwise the table with the fewest "
        "readers. Each other table is blocked, unless the plan already copies it or the table that keeps the files.",
    .remedy = "Replace the other tables with views of the table that keeps the files, or give each its own files.",
    .given = kSyncable,
    .bad = "CREATE TABLE pay_copy (id INT) USING delta LOCATION 's3a://lake/data/pay/';",
    .good = "CREATE TABLE payroll (id INT) USING delta LOCATION 's3://lake/data/payroll';",
};

constexpr RuleInfo kInvalidSchemaName{
    .id = "schema-name-invalid",
    .severity = Severity::kMedium,
    .summary = "Databricks does not accept a schema's name.",
    .why =
        "`hive_metastore` shows a schema only if its name consists of ASCII letters, digits and `_`. The name "
        "`information_schema` is reserved in every catalog. The schema and everything in it are blocked.",
    .remedy = "Move its objects to a schema with a plain name.",
    .bad = "CREATE SCHEMA `hr-2024` LOCATION 's3://lake/hr';",
    .good = "CREATE SCHEMA hr_2024 LOCATION 's3://lake/hr';",
};

/// Where a table's files are, to Unity Catalog.
enum class Ground : std::uint8_t { kNone, kDbfsRoot, kUnknownMount, kLocalDisk, kUnsupported, kCloud };

Ground ground_of(const EstateTable& sited) {
  const catalog::ResolvedPath& path = sited.location();
  if (path.targets.empty() || !catalog::has_files(sited.table.storage)) return Ground::kNone;
  const std::string_view store = sited.store();
  const std::vector<std::string>& segments = path.targets.front().location.segments;
  if (store.empty() || store == catalog::kDbfsStore) {
    const bool is_mounted = path.has_unknown_mount || (!segments.empty() && segments.front() == "mnt");
    return is_mounted ? Ground::kUnknownMount : Ground::kDbfsRoot;
  }
  if (store == catalog::kLocalStore) return Ground::kLocalDisk;
  const bool is_supported = store.starts_with("s3:") || store.starts_with("gs:") || store.starts_with("r2:") ||
                            spell_store(path).starts_with("abfss:");
  return is_supported ? Ground::kCloud : Ground::kUnsupported;
}

bool has_serde(const catalog::Table& table) {
  const catalog::Storage& storage = table.storage;
  return !storage.is_data_source && storage.format != "delta" && storage.format != "iceberg";
}

/// Whether Spark can declare the type.
bool can_spell(const catalog::Type& type) {
  return type.known() && type.kind() != catalog::Type::Kind::kUnion &&
         std::ranges::all_of(type.children(), can_spell, &catalog::Field::type);
}

/// Whether Spark's own reader of the format gives the rows that the SerDe does.
bool can_be_declared(const catalog::Table& table) {
  const std::string& format = table.storage.format;
  const bool reads_by_position = !setting_of(table, "parquet.column.index.access").empty() ||
                                 !setting_of(table, "orc.force.positional.evolution").empty();
  const bool has_formats_serde = table.storage.serde.empty() ||
                                 absl::StrContainsIgnoreCase(table.storage.serde, format + "serde") ||
                                 absl::StrContains(table.storage.serde, "ParquetHiveSerDe");
  return (format == "parquet" || format == "orc" || format == "avro") && has_formats_serde &&
         table.storage.handler.empty() && !is_transactional(table) && !reads_by_position && !table.columns.empty() &&
         std::ranges::all_of(table.columns, can_spell, &catalog::Field::type);
}

/// Unity Catalog finds partitions by listing directories named `key=value`, and not in the metastore.
bool is_found_by_listing(const catalog::Partition& partition) {
  const std::string_view uri = absl::StripSuffix(partition.location.uri, "/");
  return uri.empty() || absl::StrContains(uri.substr(uri.rfind('/') + 1), '=');
}

/// Why the table cannot be synced. Empty if it can.
std::string reason_to_copy(const EstateTable& sited) {
  const catalog::Table& table = sited.table;
  switch (ground_of(sited)) {
    case Ground::kNone:
      return catalog::has_files(table.storage) ? "no source gives its location" : "another system keeps its data";
    case Ground::kDbfsRoot: return "it lies in the DBFS root";
    case Ground::kLocalDisk: return "it lies on a local disk";
    case Ground::kUnsupported:
      return absl::StrCat("Unity Catalog does not support its storage, ", spell_store(sited.location()));
    case Ground::kUnknownMount:
    case Ground::kCloud: break;
  }
  constexpr auto kFormats = std::to_array<std::string_view>({"delta", "parquet", "csv", "json", "orc", "text", "avro"});
  if (has_serde(table) && !can_be_declared(table)) return "it is read through a Hive SerDe";
  if (std::ranges::find(kFormats, table.storage.format) == kFormats.end())
    return "SYNC does not support " + table.storage.format;
  if (!table.external) return "it is managed: after a sync, dropping the old table would delete the new one's files";
  if (!sited.estate.partitions_outside(table).empty())
    return "it has partitions outside its location, which a sync would lose";
  if (!std::ranges::all_of(table.partitions, is_found_by_listing))
    return "it has partitions in directories that are not named key=value, which a sync would lose";
  return {};
}

void check_ground(const EstateTable& sited, Faults& faults) {
  const catalog::StoredPath& stored = sited.table.location;
  const Ground ground = ground_of(sited);
  const auto add = [&](const RuleInfo& rule, std::string predicate, std::string cause) -> Fault& {
    Fault& fault = faults.add(rule, sited, std::move(predicate), &stored.place);
    fault.uri = stored.uri;
    fault.common_cause = std::move(cause);
    fault.effect = Effect::kMended;
    return fault;
  };
  const std::string_view copy = sited.table.storage.format == "delta" ? "DEEP CLONE" : "CREATE TABLE AS";
  if (ground == Ground::kDbfsRoot) {
    Fault& fault = add(kInDbfsRoot, "lies in the DBFS root", sited.table.name.database);
    fault.help = absl::StrCat("copy it with ", copy);
    if (!sited.store().empty()) return;
    fault.confidence = Confidence::kMedium;
    fault.notes.emplace_back(
        "its path has no scheme, and no source names a default file system, so Databricks' default, DBFS, is assumed");
  } else if (ground == Ground::kUnknownMount) {
    const std::vector<std::string>& segments = sited.location().targets.front().location.segments;
    const std::string point =
        "/" + absl::StrJoin(std::span(segments).first(std::min<std::size_t>(2, segments.size())), "/");
    Fault& fault = add(kOnMount, absl::StrCat("lies under ", point, ", a mount that no source defines"), point);
    fault.effect = Effect::kBlocks;
    fault.help = "give the workspace's mounts as a source";
  } else if (ground == Ground::kUnsupported) {
    const std::string store = spell_store(sited.location());
    add(kUnsupportedStorage, absl::StrCat("lies in ", store, ", which Unity Catalog does not support"), store).help =
        absl::StrCat("copy it to ", store.starts_with("wasb") || store.starts_with("adl:") ? "abfss://" : "cloud",
                     " storage, such as with ", copy);
  }
  const catalog::Mount* mount = sited.location().mount();
  if (mount == nullptr ||
      !(sited.location().scheme.empty() || sited.location().scheme == "dbfs" || sited.location().scheme == "file") ||
      !catalog::is_cloud_store(sited.store())) {
    return;
  }
  Fault& fault = add(kOnMount, "lies under the mount " + mount->mount_point, mount->mount_point);
  fault.mount = mount->mount_point;
  fault.notes.push_back(describe(*mount));
  fault.help = ground == Ground::kCloud
                   ? absl::StrCat("use ", spell_uri(sited.location()), ", under an external location")
                   : "copy it, since the mount's source is not supported either";
}

void check_serde(const EstateTable& sited, Faults& faults) {
  const catalog::Table& table = sited.table;
  if (!has_serde(table)) return;
  const bool is_acid = is_transactional(table);
  const bool has_handler = !table.storage.handler.empty();
  Fault& fault = faults.add(kHiveSerde, sited,
                            is_acid       ? "is a Hive ACID table, which Spark cannot read"
                            : has_handler ? "is read through the storage handler " + table.storage.handler
                                          : "is read through a Hive SerDe");
  fault.effect = is_acid || has_handler ? Effect::kBlocks : Effect::kMended;
  if (fault.effect == Effect::kMended) fault.common_cause = table.name.database;
  fault.help = fault.effect == Effect::kBlocks ? "in Hive, copy it to an external Parquet table"
               : reason_to_copy(sited).empty() ? "declare it again with USING, over the same files"
                                               : "copy it with CREATE TABLE AS";
}

void check_overlaps(const Inventory& inventory, Faults& faults) {
  for (const catalog::SharedLocation& shared : inventory.warehouse().shared_locations()) {
    using Member = catalog::SharedLocation::Member;
    std::vector<const Member*> members;
    std::vector<std::string> names;
    for (const Member& member : shared.members) {
      if (absl::StrContains(member.table->name.database, '.')) continue;
      members.push_back(&member);
      names.push_back(member.table->name.str());
    }
    if (members.size() < 2) continue;
    std::ranges::sort(members, [&](const Member* a, const Member* b) {
      return keeps_files_before({*a->table, *a->estate}, {*b->table, *b->estate}, inventory);
    });
    const auto is_synced = [](const Member* member) {
      return reason_to_copy({*member->table, *member->estate}).empty();
    };
    const auto first_synced = std::ranges::find_if(members, is_synced);
    const Member* keeper = first_synced != members.end() ? *first_synced : members.front();
    const std::string keeper_name = keeper->table->name.str();
    Draft all;
    all.set_tables(std::move(names));
    for (const Member* member : members) {
      // Tables side by side in a third one's directory do not overlap each other.
      const bool are_both_inside =
          member->relation == catalog::Overlap::kInside && keeper->relation == member->relation;
      if (member == keeper || (are_both_inside && is_synced(keeper))) continue;
      const bool is_certain =
          member->relation != catalog::Overlap::kPossible && keeper->relation != catalog::Overlap::kPossible;
      const catalog::StoredPath& stored =
          member->partition != nullptr ? member->partition->location : member->table->location;
      Fault& fault = faults.add(
          kOverlapping, {*member->table, *member->estate},
          absl::StrCat(is_certain ? "overlaps " : "may overlap ", keeper_name, " at ", shared.location.str()),
          &stored.place);
      // Whoever plans the keeper alone must hear of it too.
      if (!inventory.selects(fault.subject) && inventory.selects(keeper->table->name)) fault.subject = {};
      if (members.size() > 2) fault.common_cause = shared.location.str();
      fault.target = keeper_name;
      fault.target_estate = keeper->estate->estate_name();
      fault.uri = stored.uri;
      fault.tables = all.tables;
      fault.tables_count = all.tables_count;
      if (!is_certain) fault.confidence = Confidence::kMedium;
      fault.marks.push_back({keeper->table->location.place, keeper_name + " is stored here"});
      fault.effect = is_synced(member) ? Effect::kBlocks : Effect::kAdvice;
      fault.help = absl::StrCat("make it a view of ", keeper_name, ", or give it files of its own");
    }
  }
}

void check_schema_names(const Inventory& inventory, Faults& faults) {
  const auto is_plain = [](unsigned char c) { return absl::ascii_isalnum(c) || c == '_'; };
  for (const auto& estate : inventory.warehouse().estates()) {
    for (const std::string& name : inventory.databases_of(*estate)) {
      const bool is_taken = name == "information_schema";
      if (std::ranges::all_of(name, is_plain) && !is_taken) continue;
      Fault& fault =
          faults.add(kInvalidSchemaName, {name, ""}, name, estate->estate_name(),
                     absl::StrCat("schema ", name,
                                  is_taken ? " has a name that every catalog reserves"
                                           : " has characters other than ASCII letters, digits and _ in its name"));
      const auto database = estate->facts().databases.find(name);
      if (database != estate->facts().databases.end()) fault.marks.push_back({database->second.place});
      fault.effect = Effect::kBlocks;
      fault.help = "move its objects to a schema with a plain name";
    }
  }
}

/// After the move, such code is refused, or goes on using the old files.
void check_uses_by_path(const Inventory& inventory, Faults& faults) {
  for (const TableUsedByPath& used : tables_used_by_path(inventory.warehouse())) {
    if (absl::StrContains(used.table->name.database, '.')) continue;
    Fault& fault = faults.add(kPathUseRule, {*used.table, *used.estate}, used.predicate());
    used.write_to(fault);
    fault.effect = used.is_certain() ? Effect::kBlocks : Effect::kAdvice;
    if (used.is_certain()) fault.notes.emplace_back("this blocks the table's move until the code is changed");
  }
}

std::string partitioning_of(const catalog::Table& table) {
  if (table.partition_column_count == 0 || table.columns.size() <= table.partition_column_count) return {};
  const auto name = [](std::string* out, const catalog::Field& column) { *out += spell(column.name); };
  return absl::StrCat(" PARTITIONED BY (",
                      absl::StrJoin(std::span(table.columns).last(table.partition_column_count), ", ", name), ")");
}

/// Unlike Hive's spelling, this quotes the names of fields.
void append_type(std::string& sql, const catalog::Type& type) {
  using enum catalog::Type::Kind;
  if (type.kind() < kArray) {
    sql += type.kind() == kTimestampLocalZone ? "timestamp" : type.str();
    return;
  }
  sql += type.kind() == kArray ? "array<" : type.kind() == kMap ? "map<" : "struct<";
  for (const catalog::Field& child : type.children()) {
    if (&child != type.children().data()) sql += ',';
    if (type.kind() == kStruct) absl::StrAppend(&sql, spell(child.name), ":");
    append_type(sql, child.type);
  }
  sql += '>';
}

/// What SYNC would do, but at another spelling of the location.
std::string create_at(const std::string& name, const catalog::Table& table, const std::string& uri) {
  std::string sql = "CREATE TABLE IF NOT EXISTS " + name;
  const bool is_delta = table.storage.format == "delta";
  const bool states_columns =
      !is_delta && !table.columns.empty() && std::ranges::all_of(table.columns, can_spell, &catalog::Field::type);
  if (states_columns) {
    const auto column = [](std::string* out, const catalog::Field& field) {
      absl::StrAppend(out, spell(field.name), " ");
      append_type(*out, field.type);
    };
    absl::StrAppend(&sql, " (", absl::StrJoin(table.columns, ", ", column), ")");
  }
  absl::StrAppend(&sql, " USING ", table.storage.format);
  std::vector<std::string> options;
  for (const catalog::Property& option : table.storage.options) {
    if (is_delta || has_serde(table) || absl::EqualsIgnoreCase(option.key, "path") ||
        option.key == "serialization.format")
      continue;
    options.push_back(absl::StrCat(quote_string(option.key, kSparkSyntax), " = ",
                                   quote_string(mask_setting(option.key, option.value), kSparkSyntax)));
  }
  if (!options.empty()) absl::StrAppend(&sql, " OPTIONS (", absl::StrJoin(options, ", "), ")");

  absl::StrAppend(&sql, states_columns ? partitioning_of(table) : "", " LOCATION ", quote_string(uri, kSparkSyntax));
  const catalog::Property* remark = is_delta ? nullptr : catalog::find_property(table.properties, "comment");
  absl::StrAppend(&sql, remark == nullptr ? "" : " COMMENT " + quote_string(remark->value, kSparkSyntax), ";");
  return sql;
}

constexpr std::array kTableRules = {kInDbfsRoot,  kOnMount,           kUnsupportedStorage, kHiveSerde,
                                    kOverlapping, kInvalidSchemaName, kPathUseRule};

}  // namespace

std::string synced_uri(const EstateTable& table) {
  return ground_of(table) == Ground::kCloud && reason_to_copy(table).empty() ? spell_uri(table.location()) : "";
}

Move move_table(const EstateTable& sited, const Inventory& inventory) {
  const catalog::Table& table = sited.table;
  const std::string from = spell(kLegacyCatalog, table.name);
  const std::string to = spell(catalog_of(inventory), table.name);
  Move move{.reason = reason_to_copy(sited)};
  if (move.reason.empty()) {
    move.move_class = has_serde(table) ? "declare" : "sync";
    move.reason = absl::StrCat("it is an external ", table.storage.format, " table, so no data moves");
    move.text = sited.location().mount() != nullptr || has_serde(table)
                    ? create_at(to, table, spell_uri(sited.location()))
                    : absl::StrCat("SYNC TABLE ", to, " FROM ", from, ";");
  } else if (table.storage.format == "delta") {
    move.move_class = "clone";
    move.text = absl::StrCat("CREATE TABLE IF NOT EXISTS ", to, " DEEP CLONE ", from, ";");
  } else {
    move.move_class = "copy";
    move.text =
        absl::StrCat("CREATE TABLE IF NOT EXISTS ", to, partitioning_of(table), " AS SELECT * FROM ", from, ";");
    if (!catalog::has_files(table.storage))
      move.notes.emplace_back("the copy will not be updated when the data changes in the other system");
  }
  return move;
}

constexpr Checks kTableChecks{.rules = kTableRules,
                              .check_table =
                                  [](const EstateTable& table, const Inventory&, Faults& faults) {
                                    check_ground(table, faults);
                                    check_serde(table, faults);
                                  },
                              .check_warehouse =
                                  [](const Inventory& inventory, Faults& faults) {
                                    check_overlaps(inventory, faults);
                                    check_schema_names(inventory, faults);
                                    check_uses_by_path(inventory, faults);
                                  }};

}  // namespace viewshed::analyzer::migration::unity_catalog
