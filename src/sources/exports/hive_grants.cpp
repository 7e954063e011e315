#include "sources/exports/hive_grants.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "sources/exports/records.h"

namespace viewshed::sources {
namespace {

using catalog::Principal;
using catalog::Securable;

constexpr FieldNames kGrantColumns = {"database", "table", "principal_name", "principal_type", "privilege"};
constexpr FieldNames kMemberColumns = {"principal_name", "principal_type", "grant_option"};
constexpr FieldNames kRoleColumns = {"role", "grant_option"};
/// Those of SQL-standard and of legacy authorization.
constexpr FieldNames kHivePrivileges = {"ALL",    "ALTER",         "ALTER_DATA", "ALTER_METADATA", "CREATE",
                                        "DELETE", "DROP",          "INDEX",      "INSERT",         "LOCK",
                                        "SELECT", "SHOW_DATABASE", "UPDATE"};
constexpr FieldNames kGrantHistory = {"grantor", "grantor_type", "grant_time"};

std::optional<Principal> principal_of(std::string_view type, std::string_view name) {
  if (name.empty()) return std::nullopt;
  if (absl::EqualsIgnoreCase(type, "user")) return Principal{Principal::Kind::kUser, std::string(name)};
  if (absl::EqualsIgnoreCase(type, "group")) return Principal{Principal::Kind::kGroup, std::string(name)};
  if (absl::EqualsIgnoreCase(type, "role")) return Principal{Principal::Kind::kRole, absl::AsciiStrToLower(name)};
  return std::nullopt;
}

/// Empty for all that the level holds. Hive puts a partition's values, and a column, in brackets.
std::string_view level(const Value& cell) {
  const std::string_view text = absl::StripSuffix(absl::StripPrefix(cell.text_unless_null(), "["), "]");
  return text == "*" ? std::string_view() : text;
}

void read_grant(const Value& row, const Place& place, Reading& reading) {
  const std::optional<Principal> principal = principal_of(row["principal_type"].text, row["principal_name"].text);
  Securable on{.object = ObjectName::of(level(row["database"]), level(row["table"])),
               .partition = absl::StrReplaceAll(level(row["partition"]), {{", ", "/"}})};
  if (!principal || row["privilege"].text.empty()) {
    return reject_record(row, place, "this grant lacks its principal, the principal's type or its privilege", reading);
  }
  if (absl::StrContains(on.object.str(), '*') || (on.object.database.empty() && !on.object.name.empty())) {
    return reject_record(row, place, "this grant is on a pattern, as Ranger's are; give Ranger's own export instead",
                         reading);
  }
  if (!on.object.database.empty()) {
    on.kind = on.object.name.empty() ? Securable::Kind::kDatabase : Securable::Kind::kTable;
  }
  const RecordScope scope{*principal, on.object};
  const std::string privilege = absl::AsciiStrToUpper(row["privilege"].text);
  if (std::ranges::count(kHivePrivileges, privilege) == 0) mark_unknown("privilege", privilege, place, reading, scope);
  for (const std::string_view column : absl::StrSplit(level(row["column"]), ',')) {
    on.column = absl::AsciiStrToLower(absl::StripAsciiWhitespace(column));
    reading.facts.grants.push_back({.on = on,
                                    .principal = *principal,
                                    .privilege = privilege,
                                    .grant_option = row["grant_option"].is_true(),
                                    .grantor = std::string(row["grantor"].text_unless_null()),
                                    .place = place});
  }
  row.ignore(kGrantHistory);
  mark_unused(row, place, reading, scope);
  reading.facts.access.given.hive_grants = true;
  if (principal->kind == Principal::Kind::kRole) reading.facts.roles.insert(principal->name);
}

void add_member(std::string_view role, const std::optional<Principal>& member, const Value& row, const Place& place,
                Reading& reading) {
  if (role.empty() || !member) {
    return reject_record(row, place, "this row lacks its role, its principal or the principal's type", reading);
  }
  const std::string name = absl::AsciiStrToLower(role);
  reading.facts.roles.insert(name);
  // Everyone is in `public`, and a metastore lists no members for it.
  const bool is_admin = row["grant_option"].is_true();
  if (name != "public") reading.facts.role_members.push_back({name, *member, is_admin});
  row.ignore(kGrantHistory);
  mark_unused(row, place, reading);
}

void read_role_names(std::string_view result, Reading& reading) {
  const std::vector<std::string_view> words = absl::StrSplit(result, absl::ByAnyChar("\n|\" "), absl::SkipEmpty());
  for (std::size_t i = 1; i < words.size(); ++i) reading.facts.roles.insert(absl::AsciiStrToLower(words[i]));
}

}  // namespace

bool is_hive_grants_header(std::string_view line) {
  if (!absl::StrContainsIgnoreCase(line, "principal") && !absl::StrContainsIgnoreCase(line, "grantor")) return false;
  // A view may select columns of these names, but not without a space between them or around the line.
  if (absl::StrContains(line, ", ") || line.starts_with(' ') || line.ends_with(',')) return false;
  return has_csv_header(line, kGrantColumns) || has_csv_header(line, kMemberColumns) ||
         has_csv_header(line, kRoleColumns);
}

void read_hive_grants(const Place& result, std::string_view command, Reading& reading) {
  std::vector<Problem>& errors = reading.report.errors;
  const std::string_view header = result.text().substr(0, result.text().find('\n'));
  const std::vector<std::string_view> words = absl::StrSplit(command, absl::ByAnyChar(" \t`;"), absl::SkipEmpty());
  const auto asks = [&words](std::string_view what, std::size_t length) {
    return words.size() == length && absl::EqualsIgnoreCase(words[1], what);
  };
  const bool lists_members = has_csv_header(header, kMemberColumns);
  if (has_csv_header(header, kGrantColumns)) {
    read_csv(result, kGrantColumns, errors, [&](const Value& row) { read_grant(row, result.at(row.span), reading); });
  } else if (!lists_members && !has_csv_header(header, kRoleColumns)) {
    read_role_names(result.text(), reading);
  } else if (lists_members && asks("principals", 3)) {
    read_csv(result, kMemberColumns, errors, [&](const Value& row) {
      const auto member = principal_of(row["principal_type"].text, row["principal_name"].text);
      add_member(words[2], member, row, result.at(row.span), reading);
    });
  } else if (!lists_members && asks("role", 5)) {
    read_csv(result, kRoleColumns, errors, [&](const Value& row) {
      add_member(row["role"].text, principal_of(words[3], words[4]), row, result.at(row.span), reading);
    });
  } else {
    reading.add_error(
        "only the command says whose roles or members these are; export without --silent=true, so that it is printed",
        result.at(Span::whole(header)), ProblemCode::kIncompleteExport);
  }
}

}  // namespace viewshed::sources
