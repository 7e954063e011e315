#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <utility>

#include "sources/exports/access_exports.h"
#include "sources/exports/records.h"

namespace viewshed::sources {
namespace {

using catalog::LakePermission;
using On = LakePermission::On;

constexpr FieldNames kLakePermissions = {"ALL",
                                         "ALTER",
                                         "ASSOCIATE",
                                         "CREATE_CATALOG",
                                         "CREATE_DATABASE",
                                         "CREATE_LF_TAG",
                                         "CREATE_LF_TAG_EXPRESSION",
                                         "CREATE_TABLE",
                                         "DATA_LOCATION_ACCESS",
                                         "DELETE",
                                         "DESCRIBE",
                                         "DROP",
                                         "EXECUTE",
                                         "GRANT_WITH_LF_TAG_EXPRESSION",
                                         "INSERT",
                                         "SELECT",
                                         "SUPER_USER"};
constexpr FieldNames kLakeResourceKinds = {"AnyResource",  "Catalog",         "Database",        "DataCellsFilter",
                                           "DataLocation", "LFTag",           "LFTagExpression", "LFTagPolicy",
                                           "Table",        "TableWithColumns"};

/// `arn:aws:s3:::bucket/prefix` as a URI. Any other ARN stays as it is.
std::string uri_of(std::string_view arn) {
  constexpr std::string_view kS3 = ":s3:::";
  const std::size_t service = arn.find(kS3);
  if (service == std::string_view::npos) return std::string(arn);
  if (arn.ends_with("/*")) arn.remove_suffix(2);
  return absl::StrCat("s3://", arn.substr(service + kS3.size()));
}

std::vector<std::string> folded(const Value& list, void (*fold)(std::string*)) {
  std::vector<std::string> words = list.strings();
  for (std::string& word : words) fold(&word);
  std::ranges::sort(words);
  return words;
}

const Value& principal_in(const Value& holder) { return holder["DataLakePrincipalIdentifier"]; }

void read_table(const Value& table, LakePermission& permission) {
  const std::string& name = table[permission.on == On::kFilteredTable ? "TableName" : "Name"].text;
  const bool is_wildcard = table["TableWildcard"].is_object() || name == "ALL_TABLES";
  permission.object = ObjectName::of(table["DatabaseName"].text, is_wildcard ? "" : name);
  permission.columns = folded(table["ColumnNames"], absl::AsciiStrToLower);
  permission.excluded_columns = folded(table["ColumnWildcard"]["ExcludedColumnNames"], absl::AsciiStrToLower);
  // The name of a data filter.
  table.ignore({"Name"});
}

/// Returns whether a resource of a known kind is named in full.
bool read_resource(const Value& named, LakePermission& permission) {
  const auto is = [&named](FieldNames kinds) { return is_any_field(named.key, kinds); };
  named.ignore({"CatalogId", "TableCatalogId"});
  if (is({"Table", "TableWithColumns", "DataCellsFilter"})) {
    permission.on = is({"DataCellsFilter"}) ? On::kFilteredTable : On::kTable;
    read_table(named, permission);
    return !permission.object.database.empty();
  }
  if (is({"Database"})) {
    permission.on = On::kDatabase;
    permission.object = ObjectName::of(named["Name"].text, "");
    return !permission.object.database.empty();
  }
  if (is({"DataLocation"})) {
    permission.on = On::kLocation;
    permission.uri = uri_of(named["ResourceArn"].text);
    return !permission.uri.empty();
  }
  if (is({"AnyResource"})) {
    permission.on = On::kTable;
    return is_any_field(named["ResourceType"].text, {"TABLE", "ALL"});
  }
  if (is({"Catalog"})) {
    named.ignore({"Id"});
  } else {
    permission.on = On::kTagged;
    named.ignore({"TagKey", "TagValues", "ResourceType", "Expression", "ExpressionName", "Name"});
  }
  return true;
}

void check_permissions(const Value& list, const InputFile& file, Reading& reading, const RecordScope& scope) {
  for (const Value& word : list.items()) {
    if (std::ranges::count(kLakePermissions, absl::AsciiStrToUpper(word.text)) > 0) continue;
    mark_unknown("permission", word.text, file.place_of(word), reading, scope);
  }
}

RecordScope scope_of(const LakePermission& permission) {
  // An account stands for many principals.
  if (!permission.principal.starts_with("arn:")) return {.object = permission.object};
  return {{catalog::Principal::Kind::kUser, permission.principal}, permission.object};
}

void add_permission(LakePermission permission, Reading& reading) {
  std::vector<LakePermission>& permissions = reading.facts.access.lake_permissions;
  if (permission.on == On::kCatalog && std::ranges::count(permission.permissions, "SUPER_USER") > 0) {
    permissions.push_back({.principal = permission.principal,
                           .on = On::kTable,
                           .permissions = {"ALL"},
                           .place = permission.place,
                           .doubt = "SUPER_USER is on one catalog, which may not be the one that holds the table"});
  }
  permissions.push_back(std::move(permission));
}

void read_permission(const InputFile& file, const Value& entry, Reading& reading) {
  entry.ignore({"AdditionalDetails", "LastUpdated", "LastUpdatedBy"});
  const Value& principal = principal_in(entry["Principal"]);
  const Value& resource = entry["Resource"];
  const auto named = std::ranges::find_if(resource.children, &Value::is_object);
  if (principal.text.empty() || named == resource.children.end()) {
    return reject_record(entry, file.text, "this permission lacks its principal or its resource", reading);
  }
  LakePermission permission{.principal = principal.text,
                            .permissions = folded(entry["Permissions"], absl::AsciiStrToUpper),
                            .grantable = folded(entry["PermissionsWithGrantOption"], absl::AsciiStrToUpper),
                            .place = file.place_of(principal)};
  if (!entry["Condition"]["Expression"].text.empty()) {
    permission.doubt = "a permission has a condition, and no export shows who meets it";
  }
  if (is_any_field(named->key, {"UserDefinedFunction", "RLSPolicy"})) {
    // A permission on one of these is none on a table.
    named->ignore_all();
  } else if (!is_any_field(named->key, kLakeResourceKinds)) {
    mark_unknown("kind of resource", named->key, file.place_of(principal), reading);
    return entry.ignore_all();
  } else if (read_resource(resource[named->key], permission)) {
    add_permission(permission, reading);
  } else {
    return reject_record(entry, file.text, "this permission does not name its resource in full", reading);
  }
  // A second resource could be any object.
  mark_unused(resource, file.text, reading);
  const RecordScope scope = named->use == Value::Use::kIgnored ? RecordScope() : scope_of(permission);
  check_permissions(entry["Permissions"], file, reading, scope);
  check_permissions(entry["PermissionsWithGrantOption"], file, reading, scope);
  mark_unused(entry, file.text, reading, scope);
}

void read_location(const InputFile& file, const Value& entry, Reading& reading) {
  const Value& arn = entry["ResourceArn"];
  if (arn.text.empty()) return reject_record(entry, file.text, "this resource has no ResourceArn", reading);
  entry.ignore(
      {"RoleArn", "LastModified", "WithPrivilegedAccess", "VerificationStatus", "ExpectedResourceOwnerAccount"});
  reading.facts.access.lake_locations.push_back({.uri = uri_of(arn.text),
                                                 .hybrid = entry["HybridAccessEnabled"].is_true(),
                                                 .federated = entry["WithFederation"].is_true(),
                                                 .place = file.place_of(arn)});
}

catalog::LakeSettings settings_of(const InputFile& file, const Value& value, Reading& reading) {
  // These say which engines and sessions may act on a permission. None gives one that reads rows.
  value.ignore({"ReadOnlyAdmins", "Parameters", "TrustedResourceOwners", "AllowExternalDataFiltering",
                "AllowFullTableExternalDataAccess", "ExternalDataFilteringAllowList", "AuthorizedSessionTagValueList",
                "IdpSettings"});
  const auto opens = [&](std::string_view key) {
    bool is_open = false;
    for (const Value& entry : value[key].items()) {
      check_permissions(entry["Permissions"], file, reading, {});
      is_open |= principal_in(entry["Principal"]).text == catalog::kIamAllowedPrincipals &&
                 !entry["Permissions"].children.empty();
    }
    return is_open;
  };
  catalog::LakeSettings settings{.opens_new_databases = opens("CreateDatabaseDefaultPermissions"),
                                 .opens_new_tables = opens("CreateTableDefaultPermissions"),
                                 .place = file.place_of(value)};
  for (const Value& admin : value["DataLakeAdmins"].items()) settings.admins.push_back(principal_in(admin).text);
  return settings;
}

bool is_permission(const Value& value) { return !principal_in(value["Principal"]).is_null() && value.has("Resource"); }

bool is_reply(const Value& value) {
  return value.has("PrincipalResourcePermissions") || value.has("ResourceInfoList") || value.has("DataLakeSettings") ||
         is_permission(value);
}

}  // namespace

bool is_lake_formation(const InputFile& file) {
  return file.json.is_array() ? std::ranges::any_of(file.json.children, is_reply) : is_reply(file.json);
}

void read_lake_formation(const InputFile& file, Reading& reading) {
  catalog::AccessFacts& access = reading.facts.access;
  read_pages(file, reading, [&](const Value& page) {
    const Value& permissions = page["PrincipalResourcePermissions"];
    access.given.lake_permissions |= permissions.is_array() || is_permission(page);
    access.given.lake_locations |= page["ResourceInfoList"].is_array();
    if (is_permission(page)) read_permission(file, page, reading);
    for (const Value& entry : permissions.items()) read_permission(file, entry, reading);
    for (const Value& entry : page["ResourceInfoList"].items()) read_location(file, entry, reading);
    if (const Value& settings = page["DataLakeSettings"]; !settings.is_null()) {
      access.lake_settings.push_back(settings_of(file, settings, reading));
    }
  });
}

}  // namespace viewshed::sources
