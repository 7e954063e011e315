#include "analyzer/migration/direct_read/readability.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <boost/nowide/utf/utf.hpp>
#include <iterator>
#include <map>
#include <nlohmann/json.hpp>

#include "base/secrets.h"
#include "base/wording.h"
#include "catalog/storage.h"

namespace viewshed::analyzer::migration {
namespace {

using Pair = std::pair<std::string_view, std::string_view>;

constexpr std::string_view kOpenCsv = "org.apache.hadoop.hive.serde2.OpenCSVSerde";

constexpr auto kFormatsBySerde = std::to_array<Pair>({
    {"org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe", "text"},
    {kOpenCsv, "text"},
    {"org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe", "parquet"},
    {"parquet.hive.serde.ParquetHiveSerDe", "parquet"},
    {"org.apache.hadoop.hive.ql.io.orc.OrcSerde", "orc"},
    {"org.apache.hadoop.hive.serde2.avro.AvroSerDe", "avro"},
    {"org.apache.hadoop.hive.serde2.JsonSerDe", "json"},
    {"org.apache.hive.hcatalog.data.JsonSerDe", "json"},
    {"org.openx.data.jsonserde.JsonSerDe", "json"},
});

constexpr auto kFormatsByName = std::to_array<Pair>({
    {"parquet", "parquet"},
    {"parquetfile", "parquet"},
    {"orc", "orc"},
    {"orcfile", "orc"},
    {"avro", "avro"},
    {"avrofile", "avro"},
    {"json", "json"},
    {"jsonfile", "json"},
    {"textfile", "text"},
    {"csv", "text"},
    {"text", "text"},
});

std::string_view look_up(std::span<const Pair> table, std::string_view key) {
  const auto found = std::ranges::find(table, key, &Pair::first);
  return found == table.end() ? std::string_view() : found->second;
}

std::span<const catalog::Field> columns_in_files(const catalog::Table& table) {
  return std::span(table.columns)
      .first(table.columns.size() - std::min(table.partition_column_count, table.columns.size()));
}

/// Hive reads a delimiter that is a small number as that byte, and any other as the low byte of its first character.
/// The result is the character of that number, since JSON cannot hold a byte.
std::string delimiter_of(std::string_view written, char otherwise) {
  namespace utf = boost::nowide::utf;
  if (written.empty()) return {otherwise};
  int code = 0;
  if (!absl::SimpleAtoi(written, &code) || code < -128 || code > 127) {
    const char* next = written.data();
    const utf::code_point first = utf::utf_traits<char>::decode(next, next + written.size());
    code = utf::is_valid_codepoint(first) ? static_cast<int>(first) : static_cast<unsigned char>(written.front());
  }
  std::string character;
  utf::utf_traits<char>::encode(static_cast<unsigned char>(code), std::back_inserter(character));
  return character;
}

bool is_stock_input_format(std::string_view name) {
  constexpr auto kStock =
      std::to_array<std::string_view>({"TextInputFormat", "MapredParquetInputFormat", "DeprecatedParquetInputFormat",
                                       "OrcInputFormat", "AvroContainerInputFormat"});
  return std::ranges::count(kStock, name.substr(name.rfind('.') + 1)) > 0;
}

int count_in(const catalog::Table& table, std::string_view key) {
  int count = 0;
  return absl::SimpleAtoi(setting_of(table, key), &count) ? count : 0;
}

std::string reason_to_decline(const EstateTable& sited) {
  const catalog::Table& table = sited.table;
  const catalog::Storage& storage = table.storage;
  for (const std::string_view format : {"Delta", "Iceberg", "Hudi", "Paimon"}) {
    if (absl::StrContainsIgnoreCase(storage.format, format) || absl::StrContainsIgnoreCase(storage.handler, format) ||
        absl::EqualsIgnoreCase(setting_of(table, "table_type"), format)) {
      return absl::StrCat("is in ", format, " format, whose directory also holds removed rows");
    }
  }
  if (!storage.handler.empty()) return "is read through the storage handler " + storage.handler;
  if (is_transactional(table)) return "is an ACID table, whose base and delta files must be merged";
  if (!catalog::has_files(storage)) return absl::StrCat("has no files, because it is read through ", storage.format);
  if (table.location.uri.empty()) return "has no location in any source";
  if (absl::StrContains(storage.input_format, "Symlink"))
    return "is a symlink table, whose files only list the real data files";
  const bool has_unknown_format = look_up(kFormatsByName, storage.format).empty();
  if (has_unknown_format && !storage.format.empty())
    return absl::StrCat("is stored as ", storage.format, ", which is not read directly");
  if (!storage.serde.empty() && look_up(kFormatsBySerde, storage.serde).empty())
    return "has the unknown SerDe " + storage.serde;
  if (!storage.input_format.empty() && (has_unknown_format || !is_stock_input_format(storage.input_format)))
    return "has the unknown input format " + storage.input_format;
  return has_unknown_format && storage.serde.empty() ? "has a SerDe that no source names" : "";
}

std::vector<std::string> needs_of_text(const catalog::Table& table, bool is_delimited) {
  std::vector<std::string> needs;
  if (table.storage.serde == kOpenCsv) needs.emplace_back("OpenCSV's quote and escape characters");
  if (is_delimited && !setting_of(table, "escape.delim").empty()) needs.emplace_back("an escape character");
  if (delimiter_of(setting_of(table, "line.delim"), '\n') != "\n")
    needs.emplace_back("a line delimiter other than newline");
  if (const int lines = count_in(table, "skip.header.line.count"); lines > 1)
    needs.push_back(absl::StrCat(lines, " header lines"));
  if (const int lines = count_in(table, "skip.footer.line.count"); lines > 0) {
    needs.push_back(count_of(static_cast<std::size_t>(lines), "footer line"));
  }
  const std::span<const catalog::Field> columns = columns_in_files(table);
  const auto complex = std::ranges::find_if(
      columns, [](const auto& column) { return column.type.kind() >= catalog::Type::Kind::kArray; });
  if (is_delimited && complex != columns.end()) {
    needs.push_back(absl::StrCat("the complex column ", complex->name, " (", complex->type.str(), ") in text"));
  }
  return needs;
}

void add_capitalized(std::span<const catalog::Field> fields, const std::string& parent,
                     std::vector<std::string>& names) {
  for (const catalog::Field& field : fields) {
    const std::string name = absl::StrCat(parent, parent.empty() || field.name.empty() ? "" : ".", field.name);
    if (absl::AsciiStrToLower(field.name) != field.name) names.push_back(name);
    add_capitalized(field.type.children(), name, names);
  }
}

}  // namespace

Readability readability_of(const EstateTable& sited) {
  if (std::string reason = reason_to_decline(sited); !reason.empty())
    return {Readability::Kind::kDeclined, "", std::move(reason)};
  const catalog::Storage& storage = sited.table.storage;
  const std::string format(storage.serde.empty() ? look_up(kFormatsByName, storage.format)
                                                 : look_up(kFormatsBySerde, storage.serde));
  if (!storage.is_data_source && (format == "text" || format == "json")) {
    const std::vector<std::string> needs = needs_of_text(sited.table, format == "text");
    if (!needs.empty())
      return {Readability::Kind::kNeedsSerde, format, "has " + list_of(needs, needs.size(), needs.size())};
  }
  return {Readability::Kind::kReadable, format, absl::StrCat("is plain ", format)};
}

std::vector<std::pair<std::string, std::string>> effective_settings(const catalog::Table& table,
                                                                    std::string_view format) {
  std::map<std::string, std::string> settings;
  for (const catalog::Property& option : table.storage.options)
    settings[option.key] = mask_setting(option.key, option.value);
  settings.erase("path");
  const auto fill = [&](const std::string& key, std::string_view otherwise) {
    const catalog::Property* own = catalog::find_property(table.properties, key);
    if (own == nullptr) own = catalog::find_property(table.storage.options, key);
    if (own != nullptr) settings.erase(own->key);
    settings[key] = own != nullptr ? own->value : otherwise;
  };
  const auto delimit = [&](const std::string& key, std::string_view older_key, char otherwise) {
    const std::string_view written = setting_of(table, key);
    settings[key] = delimiter_of(written.empty() ? setting_of(table, older_key) : written, otherwise);
  };
  if (table.storage.format == "csv") {
    const std::string_view delimiter = setting_of(table, "delimiter");
    fill("sep", delimiter.empty() ? "," : delimiter);
    for (const auto& [key, value] :
         {Pair{"quote", "\""}, {"escape", "\\"}, {"header", "false"}, {"nullValue", ""}, {"encoding", "UTF-8"}}) {
      fill(std::string(key), value);
    }
  } else if (table.storage.serde == kOpenCsv) {
    for (const auto& [key, value] : {Pair{"separatorChar", ","}, {"quoteChar", "\""}, {"escapeChar", "\\"}})
      fill(std::string(key), value);
  } else if (format == "text" && !table.storage.is_data_source) {
    delimit("field.delim", "serialization.format", '\1');
    // Before Hive 3 the key was misspelt.
    delimit("collection.delim", "colelction.delim", '\2');
    delimit("mapkey.delim", "", '\3');
    fill("serialization.null.format", "\\N");
    fill("serialization.encoding", "UTF-8");
    if (!setting_of(table, "escape.delim").empty()) delimit("escape.delim", "", '\\');
  }
  if (!table.storage.is_data_source && (format == "text" || format == "json")) {
    delimit("line.delim", "", '\n');
    fill("skip.header.line.count", "0");
    fill("skip.footer.line.count", "0");
  }
  for (const std::string key :
       {"avro.schema.url", "avro.schema.literal", "parquet.column.index.access", "orc.force.positional.evolution"}) {
    if (!setting_of(table, key).empty()) fill(key, "");
  }
  settings.erase("serialization.format");
  settings.erase("colelction.delim");
  return {settings.begin(), settings.end()};
}

std::vector<std::string> names_with_capitals(const catalog::Table& table) {
  std::vector<std::string> names;
  add_capitalized(columns_in_files(table), "", names);
  // The columns that an Avro schema gives are in lower case already.
  const auto avro =
      nlohmann::json::parse(setting_of(table, "avro.schema.literal"), nullptr, /*allow_exceptions=*/false);
  if (!avro.contains("fields")) return names;
  for (const nlohmann::json& field : avro["fields"]) {
    if (!field.contains("name") || !field["name"].is_string()) continue;
    const std::string name = field["name"];
    if (absl::AsciiStrToLower(name) != name) names.push_back(name);
  }
  return names;
}

}  // namespace viewshed::analyzer::migration
