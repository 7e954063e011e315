#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <utility>

#include "sources/exports/access_exports.h"

// Who is in which group, and which identity each kind of Databricks compute acts as.
namespace viewshed::sources {
namespace {

using catalog::Compute;

constexpr FieldNames kGroupColumns = {"user", "group"};
constexpr FieldNames kAwsColumns = {"role_arn", "resource_path"};
constexpr FieldNames kAzureColumns = {"prefix", "client_id", "privilege"};

bool is_cluster(const Value& value) { return value.has("cluster_id") || value.has("cluster_name"); }
bool is_warehouse(const Value& value) { return value.has("name") && value.has("warehouse_type"); }
bool is_warehouse_settings(const Value& value) {
  return value.has("security_policy") || value.has("data_access_config");
}
bool is_profile(const Value& value) { return value.has("instance_profile_arn") && !is_warehouse_settings(value); }

bool is_compute_reply(const Value& value) {
  return value["clusters"].is_array() || value["warehouses"].is_array() || value["instance_profiles"].is_array() ||
         is_cluster(value) || is_warehouse(value) || is_warehouse_settings(value) || is_profile(value);
}

Compute::TableAcls table_acls_of(const Value& cluster) {
  using enum Compute::TableAcls;
  const std::string written = absl::AsciiStrToUpper(cluster["data_security_mode"].text);
  const std::string_view mode = absl::StripPrefix(written, "DATA_SECURITY_MODE_");
  if (mode.empty()) return cluster["spark_conf"]["spark.databricks.acl.dfAclsEnabled"].is_true() ? kEnforced : kIgnored;
  if (mode == "USER_ISOLATION" || mode == "STANDARD" || mode == "LEGACY_TABLE_ACL") return kEnforced;
  const bool ignores =
      mode == "NONE" || mode == "DEDICATED" || mode == "LEGACY_PASSTHROUGH" || absl::StrContains(mode, "SINGLE_USER");
  return ignores ? kIgnored : kUnstated;
}

class ComputeReader {
 public:
  ComputeReader(const InputFile& file, Reading& reading) : file_(file), reading_(reading) {}

  void read(const Value& page) {
    facts().given.clusters |= page["clusters"].is_array() || is_cluster(page);
    for (const Value& cluster : page["clusters"].children) read_cluster(cluster);
    for (const Value& warehouse : page["warehouses"].children) read_warehouse(warehouse);
    for (const Value& profile : page["instance_profiles"].children) read_profile(profile);
    if (is_cluster(page)) {
      read_cluster(page);
    } else if (is_warehouse(page)) {
      read_warehouse(page);
    } else if (is_warehouse_settings(page)) {
      read_warehouse_settings(page);
    } else if (is_profile(page)) {
      read_profile(page);
    }
  }

 private:
  catalog::AccessFacts& facts() { return reading_.facts.access; }

  void read_cluster(const Value& value) {
    const Value& name = value[value["cluster_name"].text.empty() ? "cluster_id" : "cluster_name"];
    if (name.text.empty()) return reading_.add_error("this cluster has neither name nor id", file_.place_of(value));
    Compute cluster{.name = name.text,
                    .table_acls = table_acls_of(value),
                    .instance_profile = value["aws_attributes"]["instance_profile_arn"].text,
                    .place = file_.place_of(name)};
    // The name can linger after the mode is changed.
    if (!absl::EqualsIgnoreCase(value["data_security_mode"].text, "NONE") &&
        cluster.table_acls != Compute::TableAcls::kEnforced) {
      cluster.single_user = value["single_user_name"].text;
    }
    for (const Value& setting : value["spark_conf"].children) {
      cluster.settings.push_back({setting.key, setting.text, file_.place_of(setting)});
    }
    for (const Value& variable : value["spark_env_vars"].children) {
      cluster.settings.push_back({variable.key, variable.text, file_.place_of(variable)});
    }
    facts().compute.push_back(std::move(cluster));
  }

  void read_warehouse(const Value& value) {
    const Value& name = value[value["name"].text.empty() ? "id" : "name"];
    facts().compute.push_back({.kind = Compute::Kind::kWarehouse,
                               .name = name.text,
                               .table_acls = Compute::TableAcls::kEnforced,
                               .place = file_.place_of(name)});
  }

  void read_warehouse_settings(const Value& value) {
    Compute shared{.kind = Compute::Kind::kWarehouseSettings,
                   .table_acls = Compute::TableAcls::kEnforced,
                   .instance_profile = value["instance_profile_arn"].text,
                   .place = file_.place_of(value)};
    for (const Value& setting : value["data_access_config"].children) {
      shared.settings.push_back({setting["key"].text, setting["value"].text, file_.place_of(setting["value"])});
    }
    facts().compute.push_back(std::move(shared));
  }

  void read_profile(const Value& value) {
    facts().instance_profiles.push_back({value["instance_profile_arn"].text, value["iam_role_arn"].text});
  }

  const InputFile& file_;
  Reading& reading_;
};

/// The fields of `name:password:id:members`, or none.
std::vector<std::string_view> group_fields(std::string_view line) {
  std::vector<std::string_view> fields = absl::StrSplit(line, ':');
  const bool fits = fields.size() == 4 && !fields[0].empty() && !absl::StrContains(fields[1], ' ') &&
                    !fields[2].empty() && std::ranges::all_of(fields[2], absl::ascii_isdigit);
  if (!fits) fields.clear();
  return fields;
}

bool is_comment(std::string_view line) { return line.empty() || line.starts_with('#'); }

bool is_group_file(std::string_view text) {
  for (const std::string_view written : absl::StrSplit(text, absl::ByAnyChar("\r\n"))) {
    const std::string_view line = absl::StripAsciiWhitespace(written);
    if (!is_comment(line)) return !group_fields(line).empty();
  }
  return false;
}

void read_group_file(const InputFile& file, Reading& reading) {
  std::vector<catalog::GroupMember>& members = reading.facts.access.group_members;
  for_each_line(file, [&](std::string_view written, Span span) {
    const std::string_view line = absl::StripAsciiWhitespace(written);
    if (is_comment(line)) return;
    const std::vector<std::string_view> fields = group_fields(line);
    if (fields.empty()) return reading.add_error("expected group:password:id:members", file.text.at(span));
    for (const std::string_view member : absl::StrSplit(fields[3], ',')) {
      members.push_back({std::string(fields[0]), std::string(absl::StripAsciiWhitespace(member))});
    }
  });
}

}  // namespace

bool is_compute(const InputFile& file) {
  return file.json.is_array() ? std::ranges::any_of(file.json.children, is_compute_reply) : is_compute_reply(file.json);
}

void read_compute(const InputFile& file, Reading& reading) {
  reading.facts.is_databricks = true;
  ComputeReader reader(file, reading);
  for_each_page(file, reading, [&reader](const Value& page) { reader.read(page); });
}

bool is_storage_access(const InputFile& file) {
  return file.has_records(kAwsColumns) || file.has_records(kAzureColumns);
}

void read_storage_access(const InputFile& file, Reading& reading) {
  reading.facts.is_databricks = true;
  const bool is_aws = file.has_records(kAwsColumns);
  file.for_each_record(is_aws ? kAwsColumns : kAzureColumns, reading.report.errors, [&](const Value& row) {
    const std::string_view identity = row[is_aws ? "role_arn" : "client_id"].text_unless_null();
    const std::string_view uri = row[is_aws ? "resource_path" : "prefix"].text_unless_null();
    if (identity.empty() || !absl::StrContains(uri, "://")) {
      return reading.add_error("this row lacks its identity, or its path as a URI", file.place_of(row));
    }
    reading.facts.access.storage_access.push_back({std::string(identity), std::string(uri)});
  });
}

bool is_groups(const InputFile& file) { return is_group_file(file.text.text()) || file.has_records(kGroupColumns); }

void read_groups(const InputFile& file, Reading& reading) {
  catalog::AccessFacts& access = reading.facts.access;
  access.given.groups = true;
  if (is_group_file(file.text.text())) return read_group_file(file, reading);
  file.for_each_record(kGroupColumns, reading.report.errors, [&](const Value& row) {
    if (!row.has("group")) return reading.add_error("this row has too few cells", file.place_of(row));
    access.group_members.push_back({row["group"].text, row["user"].text});
  });
}

}  // namespace viewshed::sources
