#include "sources/unread.h"

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <filesystem>

#include "sources/definitions.h"
#include "sources/engines.h"
#include "sources/kinds.h"

namespace viewshed::sources {
namespace {

constexpr std::string_view kOrSkip = ", or [[skip]] it in viewshed.toml";

/// `list` is separated by spaces.
bool is_listed(std::string_view word, std::string_view list) {
  return absl::c_linear_search(absl::StrSplit(list, ' '), word);
}

/// The first of `list`, which is separated by bars, that stands in `text`.
std::string_view first_found(std::string_view text, std::string_view list) {
  for (const std::string_view sign : absl::StrSplit(list, '|')) {
    if (absl::StrContains(text, sign)) return sign;
  }
  return {};
}

bool is_archive(std::string_view extension) {
  return is_listed(extension, ".gz .tgz .zip .tar .bz2 .xz .zst .7z .rar .lz4 .z .dbc .gpg .enc");
}

bool is_workbook(std::string_view extension) { return is_listed(extension, ".xlsx .xlsm .xlsb .xls .ods .numbers"); }

bool name_suggests_source(std::string_view path) {
  constexpr std::string_view kWords =
      "sql hql ddl ddls hiveql view views tables grant grants acl acls getfacl permission permissions privileges "
      "policies ranger glue metastore hms hive beeline mount mounts schema schemas databases partitions snapshot "
      "lakeformation ucx notebooks dbc warehouse catalog";
  // `hiveGrants2` is `hive grants`.
  std::string words;
  char last = ' ';
  for (const char c : std::filesystem::path(path).filename().string()) {
    const auto byte = static_cast<unsigned char>(c);
    if (absl::ascii_isupper(byte) && absl::ascii_islower(static_cast<unsigned char>(last))) words += ' ';
    words += absl::ascii_isalpha(byte) ? absl::ascii_tolower(byte) : ' ';
    last = c;
  }
  return absl::c_any_of(absl::StrSplit(words, ' ', absl::SkipEmpty()),
                        [&](std::string_view word) { return is_listed(word, kWords); });
}

/// Whether the extension is one under which a command's output is saved, and not that of a program or a document.
bool is_for_data(std::string_view extension) {
  return is_listed(extension,
                   " .json .jsonl .ndjson .csv .tsv .psv .csv2 .tsv2 .txt .out .log .yml .yaml .xml .dat .dump .export "
                   ".bak .old .orig .tmp .part .acl .ls");
}

/// A key or heading that only an export of tables, grants or mounts has.
std::string_view sign_of_export(const InputFile& file) {
  // A JSON Schema names the keys of exports without being one.
  if (!is_for_data(file.extension) || file.json.has("$schema") || file.json.has("$defs")) return {};
  return first_found(
      file.text.text(),
      "\"TableList\"|\"DatabaseList\"|\"StorageDescriptor\"|StorageDescriptor:|STORAGEDESCRIPTOR\t|"
      "ViewOriginalText|viewOriginalText|VIEW_ORIGINAL_TEXT|\"TableMetadata|PrincipalResourcePermissions|"
      "PRINCIPALRESOURCEPERMISSIONS|policyItems|\"mountPoint\"|MountInfo(|privilege_assignments|"
      "\"view_definition\"|\"view_text\"|# Detailed Table Information|"
      "viewshed-snapshot");
}

/// In lower case, and only its letters and digits.
std::string plain_name(std::string_view name) {
  std::string plain = absl::AsciiStrToLower(name);
  std::erase_if(plain, [](unsigned char c) { return !absl::ascii_isalnum(c); });
  return plain;
}

/// Whether these are the columns of a list of tables or grants.
bool are_inventory_columns(const std::vector<std::string>& columns) {
  const auto has = [&](std::string_view list) {
    return std::ranges::any_of(columns, [&](const std::string& column) { return is_listed(column, list); });
  };
  const bool names_table = has("table tablename tblname view viewname objectkey objectname") ||
                           (has("database databasename db dbname schema schemaname tableschema") && has("name"));
  const bool names_privilege = has("privilege privileges privilegetype tblpriv actiontype permission permissions");
  return has("viewtext viewdefinition vieworiginaltext viewexpandedtext") ||
         (names_table && (names_privilege || has("location storagelocation storagepath"))) ||
         (names_privilege && has("principal principalname grantee"));
}

/// Whether `json` is such a record, or a list of them, or holds such a list.
bool holds_inventory(const Value& json) {
  const auto is_record = [](const Value& value) {
    std::vector<std::string> keys;
    for (const Value& member : value.children) {
      if (!member.is_object()) keys.push_back(plain_name(member.key));
    }
    return value.is_object() && are_inventory_columns(keys);
  };
  const auto is_list = [&](const Value& value) {
    return value.is_array() && std::ranges::any_of(value.children, is_record);
  };
  return is_record(json) || is_list(json) || std::ranges::any_of(json.children, is_list);
}

bool is_inventory(const InputFile& file) {
  constexpr std::size_t kHeadBytes = 2048;
  if (!is_for_data(file.extension) || is_listed(file.extension, ".yml .yaml")) return false;
  if (!file.json.is_null()) return holds_inventory(file.json);
  return absl::c_any_of(absl::StrSplit(file.text.text().substr(0, kHeadBytes), '\n'), [](std::string_view line) {
    std::vector<std::string> columns = absl::StrSplit(line, absl::ByAnyChar(",;|\t"));
    std::ranges::transform(columns, columns.begin(), plain_name);
    return columns.size() > 1 && are_inventory_columns(columns);
  });
}

bool is_error_reply(const InputFile& file) {
  constexpr std::size_t kHeadBytes = 4096;
  if (file.json.is_object()) {
    const auto has = [&](std::string_view key) { return file.json.has(key); };
    const bool has_text = has("message") || has("error_description") || has("status") || has("code");
    return has("msgDesc") || has("RemoteException") || (has("__type") && has_text) ||
           ((has("error_code") || has("errorMessage") || has("error")) && file.json.children.size() <= 5 &&
            (has_text || has("errorMessage") || file.json["error"].has("code") || file.json["error"].has("message") ||
             name_suggests_source(file.text.source->name())));
  }
  if (!is_for_data(file.extension) || is_listed(file.extension, ".log .yml .yaml")) return false;
  const std::string_view head = absl::StripLeadingAsciiWhitespace(file.text.text().substr(0, kHeadBytes));
  const bool is_page = absl::StartsWithIgnoreCase(head, "<html") || absl::StartsWithIgnoreCase(head, "<!doctype html");
  return (is_page && is_listed(file.extension, ".json .jsonl .csv")) ||
         !first_found(absl::StrCat("\n", head),
                      "\nAn error occurred (|aws: [ERROR]|\naws: error:|\nUnable to locate credentials|"
                      "\nCould not connect to the endpoint|\nError: Error while|\nError: Could not open client|"
                      "\nFAILED: |\nls: |\ngetfacl: |\ncurl: (|<ErrorResponse|<Error><Code>")
              .empty();
}

std::string why_export_is_unread(const InputFile& file, bool is_hidden) {
  if (is_error_reply(file))
    return absl::StrCat("the file holds an error message instead of an export; export it again", kOrSkip);
  const bool is_export = !sign_of_export(file).empty() || is_inventory(file);
  if (is_export && (is_hidden || !may_be_source(file.extension)))
    return absl::StrCat("it looks like an export; name it as a source to have it read", kOrSkip);
  if (is_export) {
    return absl::StrCat(
        "it looks like a list of tables or grants, but is of no kind that viewshed reads; export it as "
        "docs/exports.md says",
        kOrSkip);
  }
  return {};
}

/// awswrangler's writers also make a table, if they are given its name.
std::string_view wrangler_write_to_table(std::string_view text) {
  constexpr std::size_t kCallBytes = 2048;
  for (const std::string_view call : {"s3.to_parquet(", "s3.to_csv(", "s3.to_json(", "s3.to_orc("}) {
    for (std::size_t at = text.find(call); at != std::string_view::npos; at = text.find(call, at + 1)) {
      std::string arguments;
      int depth = 1;
      for (const char c : text.substr(at + call.size(), kCallBytes)) {
        if (c == '(') ++depth;
        if (c == ')' && --depth == 0) break;
        if (!absl::ascii_isspace(static_cast<unsigned char>(c))) arguments += c;
      }
      if (!first_found(arguments, "table=|**").empty()) return call;
    }
  }
  return {};
}

/// The first definition that is not another engine's.
std::optional<std::uint32_t> own_definition(const Place& file) {
  constexpr std::uint32_t kStatementBytes = 2048;
  for (Span rest = file.span; rest.begin < rest.end;) {
    const std::optional<std::size_t> found = find_definition(file.at(rest).text());
    if (!found) break;
    const std::uint32_t begin = rest.begin + static_cast<std::uint32_t>(*found);
    if (other_engine_in(file.at({begin, begin + std::min(rest.end - begin, kStatementBytes)})).empty()) return begin;
    rest.begin = begin + 1;
  }
  return std::nullopt;
}

}  // namespace

bool is_opaque(std::string_view extension) {
  return is_archive(extension) || is_workbook(extension) ||
         is_listed(
             extension,
             ".png .jpg .jpeg .gif .ico .webp .bmp .pdf .mp3 .mp4 .mov .woff .woff2 .ttf .parquet .orc .avro .snappy "
             ".crc .jar .war .class .pyc .whl .egg .so .dll .exe .o .a .pkl .npy .h5 .pt .rds .rdata .docx .pptx");
}

std::string why_unread_by_name(std::string_view path) {
  const std::string extension = absl::AsciiStrToLower(std::filesystem::path(path).extension().string());
  if (!name_suggests_source(path)) return {};
  if (is_archive(extension)) return absl::StrCat("the archive's name suggests DDL or an export; unpack it", kOrSkip);
  if (is_workbook(extension)) return absl::StrCat("the workbook's name suggests an export; save it as CSV", kOrSkip);
  return {};
}

std::string why_infrastructure_is_unread(const InputFile& file) {
  if (is_listed(file.extension, ".md .rst .adoc .html .htm")) return {};
  std::string_view sign = first_found(
      file.text.text(),
      "\"aws_glue_catalog_table\"|\"aws_glue_catalog_database\"|\"aws_glue_partition\"|resource aws_glue_|"
      "aws_lakeformation_|awscc_lakeformation_|"
      "\"databricks_sql_table\"|\"databricks_table\"|\"databricks_grant|\"databricks_sql_permissions\"|"
      "\"databricks_mount\"|\"databricks_aws_s3_mount\"|\"databricks_azure_adls_gen|\"databricks_azure_blob_mount\"|"
      "\"databricks_external_location\"|\"ranger_policy\"|AWS::Glue::Table|AWS::Glue::Partition|AWS::Glue::Database|"
      "AWS::LakeFormation::|glue.CfnTable|glue.CfnPartition|glue.CatalogTable(|.S3Table(|lakeformation.Cfn|"
      "TableInput=|grant_permissions(|glue create-table|glue update-table|lakeformation grant-permissions|"
      "catalog.create_parquet_table(|catalog.create_csv_table(|catalog.create_json_table(|catalog.create_orc_table(|"
      "s3.store_parquet_metadata(|athena.create_ctas_table(|athena.to_iceberg(|.setCatalogInfo(|.grants.update(");
  if (sign.empty()) sign = wrangler_write_to_table(file.text.text());
  if (sign.empty()) return {};
  const std::size_t begin = sign.find_first_not_of("\".");
  return absl::StrCat("it defines tables or grants (", sign.substr(begin, sign.find_last_not_of("\"(=:_") + 1 - begin),
                      ") in a form that viewshed does not read; add an export of the deployed tables and grants "
                      "(docs/exports.md), and [[skip]] it in viewshed.toml");
}

std::optional<Problem> find_unread(const InputFile& file, bool is_hidden) {
  std::string reason = why_infrastructure_is_unread(file);
  if (reason.empty()) reason = why_export_is_unread(file, is_hidden);
  if (!reason.empty())
    return Problem{ProblemCode::kUnreadFile, std::move(reason), Place::whole(file.text.source->name(), "")};
  const std::optional<std::uint32_t> definition = own_definition(file.text);
  if (!definition) {
    const bool is_prose = is_listed(file.extension, ".md .rst .adoc .html .htm .txt .log .out");
    const std::optional<std::size_t> query = is_prose ? std::nullopt : find_path_query(file.text.text());
    if (!query) return std::nullopt;
    const auto at = static_cast<std::uint32_t>(file.text.span.begin + *query);
    return Problem{ProblemCode::kUnreadFile, std::string(kUnreadPathQuery), file.text.at({at, at + 1})};
  }
  const std::string_view rest = is_hidden ? "and hidden files are not read; name it as a source"
                                          : "in a form that viewshed does not read; move the SQL to a .sql file";
  return Problem{ProblemCode::kUnreadFile, absl::StrCat("it holds DDL or a grant, ", rest, kOrSkip),
                 file.text.at({*definition, *definition + 1})};
}

bool may_be_export(const InputFile& file) {
  const std::string_view text = file.text.text();
  const auto count = [&](char c) { return std::ranges::count(text, c); };
  const bool is_cut_off = count('{') + count('[') > count('}') + count(']');
  return is_cut_off || name_suggests_source(file.text.source->name()) || !sign_of_export(file).empty();
}

}  // namespace viewshed::sources
