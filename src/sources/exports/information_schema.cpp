#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <map>

#include "sources/exports/access_exports.h"
#include "sources/exports/unity_records.h"

// The tables of Unity Catalog's `information_schema`, as CSV or JSON. Each is known by its columns.
namespace viewshed::sources {
namespace {

using catalog::Securable;

/// The first of these cells that is not empty. Versions differ in what they call a column.
const Value& first_cell(const Value& row, FieldNames names) {
  for (const std::string_view name : names) {
    if (!row[name].text_unless_null().empty()) return row[name];
  }
  return row[*names.begin()];
}

std::string text_in(const Value& row, FieldNames names) {
  return std::string(first_cell(row, names).text_unless_null());
}

/// The innermost object that the row names.
std::optional<Securable> securable_in_row(const Value& row) {
  const std::string catalog =
      text_in(row, {"catalog_name", "table_catalog", "volume_catalog", "routine_catalog", "specific_catalog"});
  const std::string schema =
      text_in(row, {"schema_name", "table_schema", "volume_schema", "routine_schema", "specific_schema"});
  const std::string table = text_in(row, {"table_name"});
  if (const std::string column = text_in(row, {"column_name"}); !column.empty())
    return unity_securable("COLUMN", {catalog, schema, table, column});
  if (!table.empty()) return unity_securable("TABLE", {catalog, schema, table});
  if (row.has("volume_name")) return unity_securable("VOLUME", {catalog, schema, text_in(row, {"volume_name"})});
  if (row.has_any({"routine_name", "specific_name"}))
    return unity_securable("FUNCTION", {catalog, schema, text_in(row, {"routine_name", "specific_name"})});
  if (!schema.empty()) return unity_securable("SCHEMA", {catalog, schema});
  for (const auto& [column, type] :
       {std::pair("external_location_name", "EXTERNAL_LOCATION"), std::pair("storage_credential_name", "CREDENTIAL"),
        std::pair("credential_name", "CREDENTIAL"), std::pair("catalog_name", "CATALOG"),
        std::pair("share_name", "SHARE")}) {
    if (const std::string name = text_in(row, {column}); !name.empty()) return unity_securable(type, {name});
  }
  return row.has_any({"metastore_id", "metastore_name"}) ? unity_securable("METASTORE", {}) : std::nullopt;
}

class InformationSchema {
 public:
  InformationSchema(const InputFile& file, Reading& reading) : file_(file), records_(file, reading) {}

  void read_privilege(const Value& row, Securable on) {
    const std::string above = text_in(row, {"inherited_from"});
    if (is_any_field(above, {"SCHEMA"})) on = {Securable::Kind::kDatabase, {on.object.database, ""}};
    if (is_any_field(above, {"CATALOG"}) && !on.object.catalog().empty())
      on = {Securable::Kind::kNamedCatalog, {std::string(on.object.catalog()), ""}};
    records_.add_grant(on, text_in(row, {"grantee", "recipient_name"}), row["privilege_type"].text,
                       file_.place_of(row));
  }

  void read_tag(const Value& row, Securable on) {
    records_.access().unity_tags.push_back(
        {std::move(on), row["tag_name"].text, text_in(row, {"tag_value"}), file_.place_of(row)});
  }

  void read_restriction(const Value& row, Securable on) {
    std::vector<std::string> name = parts_of_name(text_in(row, {"mask_name", "filter_name"}));
    if (name.size() == 1)
      name = {text_in(row, {"mask_catalog", "filter_catalog"}), text_in(row, {"mask_schema", "filter_schema"}),
              name[0]};
    std::vector<std::string> arguments =
        absl::StrSplit(text_in(row, {"using_columns", "target_columns"}), ',', absl::SkipWhitespace());
    records_.access().unity_restrictions.push_back({std::move(on),
                                                    unity_securable("FUNCTION", name).value_or(Securable()).object,
                                                    file_.place_of(row), std::move(arguments)});
  }

  void read_shared(const Value& row, Securable on) {
    records_.access().shared_objects.push_back({std::move(on), absl::AsciiStrToLower(row["share_name"].text),
                                                !text_in(row, {"partition_spec"}).empty(), file_.place_of(row)});
  }

  void read_relation(const Value& row, Securable on) {
    const std::string owner = text_in(row, {"table_owner"});
    const std::string format = text_in(row, {"data_source_format"});
    const bool is_materialized = is_any_field(row["is_materialized"].text, {"YES", "true"});
    const std::string_view view_type = is_materialized ? "MATERIALIZED_VIEW" : "VIEW";
    records_.add(UnityRecords::Relation{.name = std::move(on.object),
                                        .type = row.has("table_type") ? row["table_type"].text : view_type,
                                        .owner = owner,
                                        .format = format,
                                        .location = records_.path_in(row["storage_path"]),
                                        .query = row["view_definition"].text_unless_null(),
                                        .place = file_.place_of(row["table_name"])});
  }

  void read_field(const Value& row, Securable on) {
    if (is_self_description(on.object) || text_in(row, {"parameter_mode"}) == "OUT") return;
    Fields& fields = fields_[{on.kind, std::move(on.object)}];
    if (fields.by_position.empty()) fields.place = file_.place_of(row);
    fields.by_position[row["ordinal_position"].count()] = {
        text_in(row, {"column_name", "parameter_name"}),
        catalog::parse_hive_type(text_in(row, {"full_data_type", "data_type"}))};
  }

  void read_routine(const Value& row, Securable on) {
    records_.add(catalog::Function{.name = std::move(on.object),
                                   .returns = catalog::parse_hive_type(text_in(row, {"full_data_type"})),
                                   .owner = {.name = text_in(row, {"routine_owner"})},
                                   .place = file_.place_of(row["routine_name"])},
                 text_in(row, {"external_language", "routine_body"}), row["routine_definition"]);
  }

  void read_schema(const Value& row, Securable on) {  // NOLINT(performance-unnecessary-value-param)
    records_.add_schema(on.object.database, text_in(row, {"schema_owner"}), {}, file_.place_of(row["schema_name"]));
  }

  void read_object(const Value& row, Securable on) {
    if (on.kind == Securable::Kind::kCatalog) return;
    const bool is_location = on.kind == Securable::Kind::kExternalLocation;
    const std::string credential = text_in(row, {"credential"});
    const std::size_t arn = credential.find("arn:");
    const std::string role =
        arn == std::string::npos ? "" : credential.substr(arn, credential.find_first_of("\", )}", arn) - arn);
    records_.access().unity_objects.push_back(
        {.id = std::move(on),
         .owner = {.name = text_in(row, {"catalog_owner", "volume_owner", "external_location_owner",
                                         "storage_credential_owner", "share_owner", "metastore_owner"})},
         .location = records_.path_in(first_cell(row, {"storage_location", "url", "storage_root"})),
         .credential = is_location ? absl::AsciiStrToLower(text_in(row, {"storage_credential_name"})) : role,
         .is_managed = is_any_field(row["volume_type"].text, {"MANAGED"}),
         .is_read_only = is_any_field(row["read_only"].text, {"YES", "true"}),
         .place = file_.place_of(row)});
  }

  void finish() {
    for (auto& [owner, fields] : fields_) {
      std::vector<catalog::Field> list;
      list.reserve(fields.by_position.size());
      for (auto& [position, field] : fields.by_position) list.push_back(std::move(field));
      if (owner.first == Securable::Kind::kFunction) {
        records_.add(catalog::Function{.name = owner.second, .parameters = std::move(list), .place = fields.place});
      } else {
        records_.add(catalog::Table{.name = owner.second, .columns = std::move(list), .place = fields.place});
      }
    }
  }

 private:
  struct Fields {
    std::map<std::uint32_t, catalog::Field> by_position;
    Place place;
  };

  const InputFile& file_;
  UnityRecords records_;
  std::map<std::pair<Securable::Kind, ObjectName>, Fields> fields_;
};

struct SchemaTable {
  std::string_view column;
  std::string_view other_column;
  void (InformationSchema::*read)(const Value&, Securable);
  /// Other databases have these columns too, so the user must have said that the dialect is Spark.
  bool is_ambiguous = false;
};

/// The first that fits is taken.
constexpr auto kSchemaTables = std::to_array<SchemaTable>({
    {"privilege_type", "inherited_from", &InformationSchema::read_privilege},
    {"privilege_type", "recipient_name", &InformationSchema::read_privilege},
    {"tag_name", "catalog_name", &InformationSchema::read_tag},
    {"mask_name", "column_name", &InformationSchema::read_restriction},
    {"filter_name", "table_name", &InformationSchema::read_restriction},
    {"share_name", "schema_name", &InformationSchema::read_shared},
    {"table_type", "table_owner", &InformationSchema::read_relation},
    {"view_definition", "is_materialized", &InformationSchema::read_relation},
    {"view_definition", "sql_path", &InformationSchema::read_relation},
    {"column_name", "full_data_type", &InformationSchema::read_field},
    {"parameter_name", "full_data_type", &InformationSchema::read_field},
    {"routine_definition", "routine_owner", &InformationSchema::read_routine},
    {"schema_name", "schema_owner", &InformationSchema::read_schema},
    {"catalog_name", "catalog_owner", &InformationSchema::read_object},
    {"volume_name", "volume_type", &InformationSchema::read_object},
    {"external_location_name", "url", &InformationSchema::read_object},
    {"storage_credential_name", "storage_credential_owner", &InformationSchema::read_object},
    {"share_name", "share_owner", &InformationSchema::read_object},
    {"metastore_name", "metastore_owner", &InformationSchema::read_object},
    // As a query that picks its columns gives them.
    {"privilege_type", "grantee", &InformationSchema::read_privilege, true},
    {"table_catalog", "view_definition", &InformationSchema::read_relation, true},
    {"table_type", "storage_path", &InformationSchema::read_relation},
});

const SchemaTable* schema_table_of(const InputFile& file) {
  const auto fits = [&file](const SchemaTable& each) {
    return (!each.is_ambiguous || file.dialect == Dialect::kSpark) &&
           file.has_records({each.column, each.other_column});
  };
  const auto found = std::ranges::find_if(kSchemaTables, fits);
  return found == kSchemaTables.end() ? nullptr : &*found;
}

}  // namespace

bool is_information_schema(const InputFile& file) { return schema_table_of(file) != nullptr; }

void read_information_schema(const InputFile& file, Reading& reading) {
  InformationSchema schema(file, reading);
  const SchemaTable& by_header = *schema_table_of(file);
  read_records(file, {by_header.column, by_header.other_column}, reading, [&](const Value& row) {
    // JSON Lines may join the rows of several tables.
    const auto fits = [&row](const SchemaTable& each) { return row.has(each.column) && row.has(each.other_column); };
    const auto own = std::ranges::find_if(kSchemaTables, fits);
    const SchemaTable& table = own == kSchemaTables.end() ? by_header : *own;
    std::optional<Securable> on = securable_in_row(row);
    if (row.has_any({"connection_name", "provider_name"}) && !on) return row.ignore_all();
    if (!on || !row.has(table.column))
      return reject_record(row, file.text, "this row does not name its object", reading);
    reading.facts.access.given.unity_tags |= table.read == &InformationSchema::read_tag;
    (schema.*table.read)(row, *std::move(on));
    // The standard gives these tables dozens of columns that only describe.
    row.ignore_all();
  });
  schema.finish();
}

}  // namespace viewshed::sources
