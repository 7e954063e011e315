#include "resolver/path_schema.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <iterator>

namespace viewshed::resolver {
namespace {

using catalog::Field;
using catalog::Overlap;
using catalog::Table;
using catalog::TableOverlap;
using catalog::Type;

std::size_t data_column_count(const Table& table) {
  return table.columns.size() - std::min(table.columns.size(), table.partition_column_count);
}

std::string unescape_directory(std::string_view escaped) {
  std::string value;
  for (std::size_t i = 0; i < escaped.size(); ++i) {
    std::string byte;
    if (escaped[i] == '%' && i + 2 < escaped.size() && absl::HexStringToBytes(escaped.substr(i + 1, 2), &byte)) {
      value += byte;
      i += 2;
    } else {
      value += escaped[i];
    }
  }
  return value;
}

/// With no options Spark reads delimited files as strings named `_c0`, `_c1`…, cut at commas.
bool reads_numbered_fields(const PathRead& read, const Table& table) {
  return read.format == "csv" && !read.has_options && table.storage.format == "csv";
}

bool is_comma_separated(const Table& table) {
  return std::ranges::all_of(std::initializer_list<std::string_view>{"sep", "delimiter"}, [&](std::string_view key) {
    const catalog::Property* separator = catalog::find_property(table.storage.options, key);
    return separator == nullptr || separator->value == ",";
  });
}

std::vector<Field> schema_in(const PathRead& read, const TableOverlap& overlap) {
  const Table& table = *overlap.table;
  const std::size_t data_columns = data_column_count(table);
  std::vector<Field> fields(table.columns.begin(), table.columns.begin() + static_cast<std::ptrdiff_t>(data_columns));
  if (reads_numbered_fields(read, table) && !fields.empty()) {
    if (!is_comma_separated(table)) fields.resize(1);
    for (std::size_t i = 0; i < fields.size(); ++i) fields[i] = {absl::StrCat("_c", i), Type(Type::Kind::kString)};
  }
  // A partition's value is in its directory's name, so only those beneath the path become columns.
  const std::size_t settled = read.format == "delta" ? 0 : partition_values(overlap).size();
  for (std::size_t i = data_columns + settled; i < table.columns.size(); ++i) fields.push_back(table.columns[i]);
  return fields;
}

std::vector<std::string> all_columns(const Table& table) {
  if (table.columns.empty()) return {"*"};
  std::vector<std::string> names;
  names.reserve(table.columns.size());
  for (const Field& column : table.columns) names.push_back(absl::AsciiStrToLower(column.name));
  return names;
}

}  // namespace

bool reads_raw_content(const PathRead& read) {
  return read.format == "binaryfile" || read.format == "text" || read.format == "in_file";
}

std::vector<std::string> partition_values(const TableOverlap& overlap) {
  if (overlap.relation != Overlap::kSame && overlap.relation != Overlap::kInside) return {};
  if (overlap.partition != nullptr) return overlap.partition->values;
  const Table& table = *overlap.table;
  std::vector<std::string> values;
  for (const std::string& directory : overlap.below) {
    const std::size_t column = data_column_count(table) + values.size();
    if (column >= table.columns.size()) break;
    const std::string prefix = table.columns[column].name + "=";
    if (!absl::StartsWithIgnoreCase(directory, prefix)) break;
    values.push_back(unescape_directory(std::string_view(directory).substr(prefix.size())));
  }
  return values;
}

std::vector<Field> borrowed_schema(const PathRead& read) {
  if (read.format == "binaryfile") {
    return {{"path", Type(Type::Kind::kString)},
            {"modificationTime", Type(Type::Kind::kTimestamp)},
            {"length", Type(Type::Kind::kBigInt)},
            {"content", Type(Type::Kind::kBinary)}};
  }
  if (read.format == "text") return {{"value", Type(Type::Kind::kString)}};
  std::vector<Field> fields;
  if (!read.tables) return fields;

  const auto lies_in = [](const TableOverlap& overlap) { return overlap.relation >= Overlap::kInside; };
  const bool is_certain = std::ranges::any_of(*read.tables, lies_in);
  absl::flat_hash_set<std::string> names;
  for (const TableOverlap& overlap : *read.tables) {
    if (is_certain ? !lies_in(overlap) : overlap.relation != Overlap::kPossible) continue;
    for (Field& field : schema_in(read, overlap)) {
      if (names.insert(absl::AsciiStrToLower(field.name)).second) fields.push_back(std::move(field));
    }
  }
  return fields;
}

bool ColumnMatcher::has_column(const Table& table, std::string_view lower) {
  constexpr std::size_t kWideTable = 256;
  if (table.columns.size() < kWideTable) {
    return std::ranges::any_of(table.columns,
                               [lower](const Field& column) { return absl::EqualsIgnoreCase(column.name, lower); });
  }
  absl::flat_hash_set<std::string>& names = names_[&table];
  if (names.empty()) std::ranges::move(all_columns(table), std::inserter(names, names.end()));
  return names.contains(lower);
}

std::vector<std::string> ColumnMatcher::columns_behind(const PathRead& read, std::optional<std::string_view> name,
                                                       const Table& table) {
  if (!name) return all_columns(table);
  std::string lower = absl::AsciiStrToLower(*name);
  const bool holds_whole_rows = (read.format == "binaryfile" && lower == "content") ||
                                (read.format == "text" && lower == "value") ||
                                (read.format == "drill" && lower == "columns") || lower == "_rescued_data";
  if (holds_whole_rows) return all_columns(table);
  if (read.format == "binaryfile") return {};
  if (has_column(table, lower)) return {std::move(lower)};

  std::string_view digits = lower;
  if (std::size_t position = 0; absl::ConsumePrefix(&digits, "_c") && absl::SimpleAtoi(digits, &position)) {
    const bool is_aligned =
        table.storage.format == "csv" && is_comma_separated(table) && position < data_column_count(table);
    return is_aligned ? std::vector{absl::AsciiStrToLower(table.columns[position].name)} : all_columns(table);
  }
  if (table.columns.empty()) return {std::move(lower)};
  return {};
}

}  // namespace viewshed::resolver
