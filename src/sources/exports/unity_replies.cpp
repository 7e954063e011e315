#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "sources/exports/access_exports.h"
#include "sources/exports/unity_records.h"

// Unity Catalog as its REST API, its CLI and its SDKs print it.
namespace viewshed::sources {
namespace {

using SecurableKind = catalog::Securable::Kind;

constexpr FieldNames kUnityBookkeeping = {"browse_only",
                                          "catalog_type",
                                          "comment",
                                          "created_at",
                                          "created_by",
                                          "custom_max_retention_hours",
                                          "effective_predictive_optimization_flag",
                                          "enable_predictive_optimization",
                                          "encryption_details",
                                          "full_name",
                                          "id",
                                          "metastore_id",
                                          "securable_kind",
                                          "securable_type",
                                          "updated_at",
                                          "updated_by"};
constexpr FieldNames kUnityLists = {
    "catalogs", "schemas",  "tables",          "volumes",   "functions", "external_locations", "storage_credentials",
    "shares",   "policies", "tag_assignments", "recipients"};

class UnityReplies {
 public:
  UnityReplies(const InputFile& file, Reading& reading) : file_(file), reading_(reading), records_(file, reading) {}

  void read_catalog(const Value& value) {
    value.ignore({"connection_name", "managed_encryption_settings", "options", "properties", "provider_name",
                  "provisioning_info", "share_name", "storage_location"});
    if (!names_metastore(value["name"].text, Dialect::kSpark))
      return add(value, SecurableKind::kNamedCatalog, {.location = records_.path_in(value["storage_root"])});
    value.ignore_all();
  }

  void read_metastore(const Value& value) {
    if (value.has("workspace_id")) {
      reading_.facts.settings.push_back(
          {std::string(catalog::kWorkspaceSetting), value["workspace_id"].text, file_.place_of(value["workspace_id"])});
    } else {
      add(value, SecurableKind::kMetastore, {.location = records_.path_in(value["storage_root"])});
    }
    value.ignore_all();
  }

  void read_schema(const Value& value) {
    value.ignore({"properties", "schema_id", "secret_storage", "storage_location"});
    records_.add_schema(schema_key(value["catalog_name"].text, value["name"].text), value["owner"].text,
                        records_.path_in(value["storage_root"]), file_.place_of(value["name"]));
  }

  void read_table(const Value& value) {
    value.ignore({"access_point", "data_access_configuration_id", "deleted_at", "delta_runtime_properties_kvpairs",
                  "generation", "pipeline_id", "schema_id", "catalog_id", "securable_kind_manifest", "sql_path",
                  "storage_credential_name", "table_constraints", "table_id", "view_dependencies"});
    UnityRecords::Relation relation{name_of(value),
                                    value["table_type"].text,
                                    value["owner"].text,
                                    value["data_source_format"].text,
                                    records_.path_in(value["storage_location"]),
                                    value["view_definition"].text};
    relation.place = file_.place_of(value["name"]);
    for (const Value& column : value["columns"].items()) {
      relation.columns.push_back(field_of(column));
      add_restriction(column["mask"], relation.name, column["name"].text);
    }
    add_restriction(value["row_filter"], relation.name, "");
    for (const Value& each : value["properties"].entries())
      relation.properties.push_back({each.key, each.text, file_.place_of(each)});
    records_.add(std::move(relation));
  }

  void read_volume(const Value& value) {
    value.ignore({"access_point", "volume_id", "resource_name"});
    add(value, SecurableKind::kVolume,
        {.location = records_.path_in(value["storage_location"]),
         .is_managed = value["volume_type"].text == "MANAGED"});
  }

  void read_function(const Value& value) {
    value.ignore({"data_type", "external_name", "function_id", "is_deterministic", "is_null_call", "parameter_style",
                  "properties", "routine_dependencies", "security_type", "specific_name", "sql_data_access",
                  "sql_path"});
    catalog::Function function{.name = name_of(value),
                               .returns = catalog::parse_hive_type(value["full_data_type"].text),
                               .owner = {.name = value["owner"].text},
                               .place = file_.place_of(value["name"])};
    for (const Value& each : value["input_params"]["parameters"].items()) function.parameters.push_back(field_of(each));
    std::vector<catalog::Field> returned;
    for (const Value& each : value["return_params"]["parameters"].items()) returned.push_back(field_of(each));
    if (!returned.empty()) function.returns = catalog::Type::structure(std::move(returned));
    const std::string& language = value["external_language"].text;
    const std::string& kind = value["routine_body"].text;
    records_.add(std::move(function), language.empty() ? kind : language, value["routine_definition"]);
  }

  void read_location(const Value& value) {
    value.ignore({"credential_id", "effective_enable_file_events", "effective_file_event_queue", "enable_file_events",
                  "fallback", "file_event_queue", "access_point"});
    add(value, SecurableKind::kExternalLocation,
        {.location = records_.path_in(value["url"]),
         .credential = absl::AsciiStrToLower(value["credential_name"].text)});
  }

  void read_credential(const Value& value) {
    const std::string& role = value["aws_iam_role"]["role_arn"].text;
    const std::string& application = value["azure_service_principal"]["application_id"].text;
    value.ignore({"aws_iam_role", "azure_managed_identity", "azure_service_principal", "cloudflare_api_token",
                  "databricks_gcp_service_account", "used_for_managed_storage", "purpose"});
    add(value, SecurableKind::kStorageCredential, {.credential = role.empty() ? application : role});
  }

  void read_share(const Value& value) {
    value.ignore({"storage_location", "storage_root"});
    for (const Value& object : value["objects"].items()) {
      const std::string type = object.has("data_object_type") ? object["data_object_type"].text : "TABLE";
      if (const auto on = securable_in(object, type, object["name"].text)) {
        records_.access().shared_objects.push_back({*on, absl::AsciiStrToLower(value["name"].text),
                                                    !object["partitions"].children.empty(),
                                                    file_.place_of(object["name"])});
      }
      object.ignore_all();
    }
    add(value, SecurableKind::kShare, {});
  }

  void read_grants(const Value& value) {
    const std::optional<catalog::Securable> on = subject_of(value);
    for (const Value& assignment : on ? value["privilege_assignments"].items() : std::span<const Value>()) {
      for (const Value& held : assignment["privileges"].items()) {
        // Only effective privileges are objects.
        const auto above = held.is_object() ? unity_securable(held["inherited_from_type"].text,
                                                              parts_of_name(held["inherited_from_name"].text))
                                            : std::nullopt;
        records_.add_grant(above.value_or(*on), assignment["principal"].text,
                           held.is_object() ? held["privilege"].text : held.text, file_.place_of(held));
      }
      assignment.ignore({"principal", "principal_id"});
    }
  }

  void read_bindings(const Value& value) {
    const std::optional<catalog::Securable> on = subject_of(value);
    if (!on) return;
    catalog::WorkspaceBindings& bindings = records_.access().workspace_bindings.emplace_back(*on);
    for (const Value& binding : value["bindings"].items()) {
      bindings.workspaces.push_back(binding["workspace_id"].text);
      if (binding["binding_type"].text.ends_with("READ_ONLY")) bindings.read_only.push_back(bindings.workspaces.back());
    }
  }

  void read_tag(const Value& value) {
    value.ignore({"source_type", "update_time"});
    records_.access().given.unity_tags = true;
    if (const auto on =
            securable_in(value, absl::StripSuffix(value["entity_type"].text, "s"), value["entity_name"].text))
      records_.access().unity_tags.push_back(
          {*on, value["tag_key"].text, value["tag_value"].text, file_.place_of(value)});
  }

  void read_policy(const Value& value) {
    const Value& mask = value["column_mask"];
    const Value& options = mask.is_null() ? value["row_filter"] : mask;
    if (holds_no_data(value["for_securable_type"].text)) return value.ignore_all();
    if (options.is_null()) {
      mark_unknown("type of policy", value["policy_type"].text, file_.place_of(value), reading_);
      return value.ignore_all();
    }
    value.ignore({"governed_tags", "policy_type"});
    const auto on = securable_in(value, value["on_securable_type"].text, value["on_securable_fullname"].text);
    if (!on) return;
    catalog::UnityPolicy policy{*on,
                                absl::AsciiStrToLower(value["name"].text),
                                function_in(options),
                                value["to_principals"].strings(),
                                value["except_principals"].strings(),
                                value["when_condition"].text};
    for (const Value& column : value["match_columns"].items())
      policy.columns.push_back({absl::AsciiStrToLower(column["alias"].text), column["condition"].text});
    policy.masked = absl::AsciiStrToLower(options["on_column"].text);
    policy.place = file_.place_of(value["name"]);
    policy.arguments = arguments_in(options, {}, {"using"});
    records_.access().unity_policies.push_back(std::move(policy));
  }

  // Its grants name it.
  // NOLINTNEXTLINE(readability-convert-member-functions-to-static)
  void read_recipient(const Value& value) { value.ignore_all(); }

 private:
  static ObjectName name_of(const Value& value) {
    return ObjectName::of(schema_key(value["catalog_name"].text, value["schema_name"].text), value["name"].text);
  }

  static catalog::Field field_of(const Value& value) {
    value.ignore({"comment", "nullable", "parameter_default", "parameter_mode", "parameter_type", "partition_index",
                  "position", "type_interval_type", "type_json", "type_name", "type_precision", "type_scale"});
    return {value["name"].text, catalog::parse_hive_type(value["type_text"].text)};
  }

  static ObjectName function_in(const Value& value) {
    return unity_securable("FUNCTION", parts_of_name(value["function_name"].text))
        .value_or(catalog::Securable())
        .object;
  }

  void add(const Value& value, SecurableKind kind, catalog::UnityObject object) {
    object.id = {kind, kind == SecurableKind::kVolume ? name_of(value) : ObjectName::of(value["name"].text, "")};
    if (kind == SecurableKind::kMetastore) object.id.object = {};
    object.owner.name = value["owner"].text;
    object.is_read_only = value["read_only"].is_true();
    object.is_isolated = value["isolation_mode"].text.ends_with("ISOLATED");
    object.place = file_.place_of(value["name"]);
    records_.access().unity_objects.push_back(std::move(object));
  }

  void add_restriction(const Value& value, const ObjectName& table, std::string_view column) {
    if (value.is_null()) return;
    records_.access().unity_restrictions.push_back(
        {{SecurableKind::kTable, table, absl::AsciiStrToLower(column)},
         function_in(value),
         file_.place_of(value),
         arguments_in(value, {"using_column_names", "input_column_names"}, {"using_arguments", "input_arguments"})});
  }

  /// A list of arguments has constants too, so it counts before one of names.
  static std::vector<std::string> arguments_in(const Value& call, FieldNames of_names, FieldNames of_arguments) {
    const auto quoted = [](std::string_view name) { return quote_name(name, {Dialect::kSpark}); };
    std::vector<std::string> names;
    std::vector<std::string> arguments;
    for (const std::string_view key : of_names) {
      for (const std::string& name : call[key].strings()) names.push_back(quoted(name));
    }
    for (const std::string_view key : of_arguments) {
      for (const Value& each : call[key].items()) {
        const std::string name = each["column"].text + each["alias"].text;
        const std::string& constant = each["constant"].text;
        // Such an argument stays empty, so the policy is known to bind but cannot be applied.
        each["function_arg_expression"].ignore_all();
        // A bare word would be taken for a column.
        const bool is_literal = constant.starts_with('\'') || std::ranges::all_of(constant, absl::ascii_isdigit);
        arguments.push_back(!name.empty() ? quoted(name) : (is_literal ? constant : ""));
      }
    }
    return arguments.empty() ? names : arguments;
  }

  std::optional<catalog::Securable> securable_in(const Value& record, std::string_view type, std::string_view name) {
    std::optional<catalog::Securable> on = unity_securable(type, parts_of_name(name));
    if (!on && !holds_no_data(type))
      mark_unknown("securable", absl::StrCat(type, " ", name), file_.place_of(record), reading_);
    if (!on) record.ignore_all();
    return on;
  }

  /// The API's reply does not say what it is about.
  std::optional<catalog::Securable> subject_of(const Value& value) {
    if (value.has("securable_type")) return securable_in(value, value["securable_type"].text, value["full_name"].text);
    reject_record(value, file_.text, "this reply does not name its object; add the keys securable_type and full_name",
                  reading_);
    return std::nullopt;
  }

  const InputFile& file_;
  Reading& reading_;
  UnityRecords records_;
};

using ReadReply = void (UnityReplies::*)(const Value&);

/// Null for what is no object of Unity Catalog.
ReadReply reader_of(const Value& value) {
  const auto has = [&value](FieldNames keys) {
    return std::ranges::all_of(keys, [&value](std::string_view key) { return value.has(key); });
  };
  const bool is_about = has({"securable_type", "full_name"}) && !value.has("name");
  const auto is_binding = [](const Value& each) { return each.has("workspace_id"); };
  if (std::ranges::any_of(value["bindings"].children, is_binding) || (is_about && value.has("bindings")))
    return &UnityReplies::read_bindings;
  if (is_about || value.has("privilege_assignments")) return &UnityReplies::read_grants;
  if (has({"entity_type", "entity_name", "tag_key"})) return &UnityReplies::read_tag;
  if (has({"policy_type", "on_securable_fullname"})) return &UnityReplies::read_policy;
  if (has({"workspace_id", "metastore_id"}) || has({"metastore_id", "privilege_model_version"}) ||
      has({"global_metastore_id", "owner"}))
    return &UnityReplies::read_metastore;
  if (!value.has("name")) return nullptr;
  if (has({"catalog_name", "schema_name"})) {
    if (value.has("table_type")) return &UnityReplies::read_table;
    if (value.has("volume_type")) return &UnityReplies::read_volume;
    return value.has("routine_body") ? &UnityReplies::read_function : nullptr;
  }
  if (value.has("catalog_name")) return &UnityReplies::read_schema;
  if (has({"url", "credential_name"})) return &UnityReplies::read_location;
  if (value.has_any({"aws_iam_role", "azure_managed_identity", "azure_service_principal", "cloudflare_api_token",
                     "databricks_gcp_service_account"}))
    return &UnityReplies::read_credential;
  if (value.has("authentication_type") && value.has("owner")) return &UnityReplies::read_recipient;
  if (value.has_any({"catalog_type", "isolation_mode"}) || has({"metastore_id", "owner"}))
    return &UnityReplies::read_catalog;
  const auto is_shared = [](const Value& each) { return each.has("data_object_type"); };
  const bool is_share =
      std::ranges::any_of(value["objects"].children, is_shared) || has({"owner", "created_at", "created_by"});
  return is_share ? &UnityReplies::read_share : nullptr;
}

bool is_unity_page(const Value& value) {
  const auto is_object = [](const Value& each) { return reader_of(each) != nullptr; };
  const auto lists_objects = [&](const Value& member) {
    return is_any_field(member.key, kUnityLists) && std::ranges::any_of(member.children, is_object);
  };
  return is_object(value) ||
         (value.is_object() && (std::ranges::any_of(value.children, lists_objects) || value.has("tag_assignments")));
}

}  // namespace

bool is_unity_reply(const InputFile& file) {
  return file.json.is_array() ? std::ranges::any_of(file.json.children, is_unity_page) : is_unity_page(file.json);
}

void read_unity_reply(const InputFile& file, Reading& reading) {
  UnityReplies replies(file, reading);
  const auto read = [&](const Value& value) {
    const ReadReply reader = reader_of(value);
    if (reader == nullptr) return reject_record(value, file.text, "this is no object of Unity Catalog", reading);
    (replies.*reader)(value);
    value.ignore(kUnityBookkeeping);
  };
  read_pages(file, reading, [&](const Value& page) {
    if (reader_of(page) != nullptr) return read(page);
    reading.facts.access.given.unity_tags |= page.has("tag_assignments");
    for (const std::string_view list : kUnityLists) std::ranges::for_each(page[list].items(), read);
  });
}

}  // namespace viewshed::sources
