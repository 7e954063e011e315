#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "sources/exports/access_exports.h"
#include "sources/exports/records.h"

// Who is in which group, and what storage each cloud identity may read.
namespace viewshed::sources {
namespace {

constexpr FieldNames kGroupColumns = {"user", "group"};
constexpr FieldNames kAwsColumns = {"role_arn", "resource_path"};
constexpr FieldNames kAzureColumns = {"prefix", "client_id", "privilege"};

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

bool is_storage_access(const InputFile& file) {
  return file.has_records(kAwsColumns) || file.has_records(kAzureColumns);
}

void read_storage_access(const InputFile& file, Reading& reading) {
  reading.facts.is_databricks = true;
  const bool is_aws = file.has_records(kAwsColumns);
  read_records(file, is_aws ? kAwsColumns : kAzureColumns, reading, [&](const Value& row) {
    row.ignore({"principal", "type", "default_network_action", "directory_id"});
    const Value& type = row["resource_type"];
    const Value& privilege = row["privilege"];
    // The right to use the Glue catalog opens no files.
    const bool is_of_glue = same_field_name(type.text, "glue");
    const std::string_view identity = row[is_aws ? "role_arn" : "client_id"].text_unless_null();
    const std::string_view uri = row[is_aws ? "resource_path" : "prefix"].text_unless_null();
    if (!is_any_field(type.text_unless_null(), {"", "s3", "glue"})) {
      return mark_unknown("kind of resource", type.text, file.place_of(type), reading);
    }
    if (identity.empty() || (!is_of_glue && !absl::StrContains(uri, "://"))) {
      return reject_record(row, file.text, "this row lacks its identity, or its path as a URI", reading);
    }
    const bool is_known = is_of_glue ? same_field_name(privilege.text, "USAGE")
                                     : is_any_field(privilege.text_unless_null(), {"", "READ_FILES", "WRITE_FILES"});
    if (!is_known) mark_unknown("privilege", privilege.text, file.place_of(privilege), reading);
    if (!is_of_glue) reading.facts.access.storage_access.push_back({std::string(identity), std::string(uri)});
  });
}

bool is_groups(const InputFile& file) { return is_group_file(file.text.text()) || file.has_records(kGroupColumns); }

void read_groups(const InputFile& file, Reading& reading) {
  catalog::AccessFacts& access = reading.facts.access;
  access.given.groups = true;
  if (is_group_file(file.text.text())) return read_group_file(file, reading);
  read_records(file, kGroupColumns, reading, [&](const Value& row) {
    if (!row.has("group")) return reject_record(row, file.text, "this row has too few cells", reading);
    row.ignore({"id", "uid", "gid", "user_id", "group_id", "name", "display_name", "full_name", "email", "type",
                "member_type"});
    access.group_members.push_back({row["group"].text, row["user"].text});
  });
}

}  // namespace viewshed::sources
