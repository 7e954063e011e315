#include "catalog/projection.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <span>
#include <string>
#include <utility>

#include "base/limits.h"
#include "base/wording.h"
#include "catalog/glob.h"

namespace viewshed::catalog {
namespace {

/// Athena's spelling comes first. The other is that of Trino's CREATE TABLE.
const Property* projection_property(const Table& table, std::string_view athena, std::string_view trino) {
  for (const std::string_view key : {athena, trino}) {
    if (const Property* found = find_property(table.properties, key)) return found;
    if (const Property* found = find_property(table.storage.options, key)) return found;
  }
  return nullptr;
}

/// Letters of a `DateTimeFormatter` pattern print digits, unless they name a month, a day or the like.
std::string glob_of_dates(std::string_view format) {
  std::string pattern;
  bool is_quoted = false;
  while (!format.empty()) {
    const char letter = format.front();
    const std::string_view run = format.substr(0, format.find_first_not_of(letter));
    format.remove_prefix(run.size());
    if (letter == '\'') {
      pattern.append(run.size() / 2, '\'');
      is_quoted ^= run.size() % 2 == 1;
    } else if (!is_quoted && (letter == '[' || letter == ']')) {
      return pattern + "*";
    } else if (is_quoted || !absl::ascii_isalpha(letter)) {
      pattern += glob::escape(run);
    } else {
      const bool is_number = absl::StrContains("yuYdDHhkKmsSw", letter) || (letter == 'M' && run.size() < 3);
      pattern += is_number ? "[0-9]*" : "*";
    }
  }
  return pattern;
}

/// A `${column}` of the template.
struct ProjectedColumn {
  /// Empty if `pattern` stands for them.
  std::vector<std::string> values;
  std::string pattern = "*";
};

class LocationTemplate {
 public:
  LocationTemplate(const Table& table, const Property& text) : table_(table), place_(text.place) {
    for (const Property& property : table.properties) settings_[absl::AsciiStrToLower(property.key)] = property.value;
    std::string_view rest = absl::StripAsciiWhitespace(text.value);
    const std::size_t most = std::min(kMaxProjectedPartitions, limits::kMaxGlobBytes / (text.value.size() + 1));
    for (std::size_t open = rest.find("${"); open != std::string_view::npos; open = rest.find("${")) {
      const std::size_t close = rest.find('}', open);
      if (close == std::string_view::npos) break;
      parts_.emplace_back(rest.substr(0, open), add_column(rest.substr(open + 2, close - open - 2), most));
      rest.remove_prefix(close + 1);
    }
    end_ = rest;
  }

  /// A `${name}` in it that is no column, and so was left for a deployment to fill in. Empty if there is none.
  [[nodiscard]] const std::string& placeholder() const { return placeholder_; }

  [[nodiscard]] std::vector<ProjectedPartitions> expand() const {
    std::vector<ProjectedPartitions> all;
    all.reserve(combinations_);
    for (std::size_t number = 0; number < combinations_; ++number) all.push_back(combination(number));
    return all;
  }

 private:
  [[nodiscard]] std::string_view setting(std::string_view column, std::string_view name) const {
    const auto found = settings_.find(absl::StrCat("projection.", column, ".", name));
    return found == settings_.end() ? std::string_view() : found->second;
  }

  std::size_t add_column(std::string_view written, std::size_t most_combinations) {
    const auto [entry, is_new] = positions_.try_emplace(absl::AsciiStrToLower(written), columns_.size());
    if (!is_new) return entry->second;
    const std::string& name = entry->first;
    const std::string type = absl::AsciiStrToLower(absl::StripAsciiWhitespace(setting(name, "type")));
    ProjectedColumn& column = columns_.emplace_back();
    const auto is_named = [&](const Field& field) { return absl::EqualsIgnoreCase(field.name, name); };
    if (type.empty() && placeholder_.empty() && std::ranges::none_of(table_.columns, is_named)) placeholder_ = written;
    if (type == "integer") {
      column.pattern = "[-0-9]*";
    } else if (type == "date" && !setting(name, "format").empty()) {
      column.pattern = glob_of_dates(setting(name, "format"));
    } else if (type == "enum") {
      column.values = absl::StrSplit(setting(name, "values"), ',', absl::SkipEmpty());
      if (combinations_ * column.values.size() > most_combinations) column.values.clear();
      combinations_ *= std::max<std::size_t>(column.values.size(), 1);
    }
    has_wildcard_ |= column.values.empty();
    return entry->second;
  }

  [[nodiscard]] std::string literal(std::string_view text) const {
    return has_wildcard_ ? glob::escape(text) : std::string(text);
  }

  [[nodiscard]] ProjectedPartitions combination(std::size_t number) const {
    std::vector<const std::string*> chosen;
    for (const ProjectedColumn& column : columns_) {
      chosen.push_back(column.values.empty() ? nullptr : &column.values[number % column.values.size()]);
      number /= std::max<std::size_t>(column.values.size(), 1);
    }
    Partition partition{.location = {.place = place_}};
    for (const auto& [before, column] : parts_) {
      absl::StrAppend(&partition.location.uri, literal(before),
                      chosen[column] == nullptr ? columns_[column].pattern : literal(*chosen[column]));
    }
    partition.location.uri += literal(end_);
    for (const Field& key :
         std::span(table_.columns).last(std::min(table_.partition_column_count, table_.columns.size()))) {
      const auto position = positions_.find(absl::AsciiStrToLower(key.name));
      const std::string* value = position == positions_.end() ? nullptr : chosen[position->second];
      partition.values.push_back(value == nullptr ? "*" : *value);
    }
    return {std::move(partition), has_wildcard_};
  }

  const Table& table_;
  Place place_;
  absl::flat_hash_map<std::string, std::string_view> settings_;
  std::vector<ProjectedColumn> columns_;
  absl::flat_hash_map<std::string, std::size_t> positions_;
  /// Each placeholder's column, with the text before it.
  std::vector<std::pair<std::string_view, std::size_t>> parts_;
  std::string_view end_;
  std::string placeholder_;
  std::size_t combinations_ = 1;
  bool has_wildcard_ = false;
};

const Property* template_of(const Table& table) {
  if (!projects_partitions(table)) return nullptr;
  const Property* text =
      projection_property(table, "storage.location.template", "partition_projection_location_template");
  return text == nullptr || absl::StripAsciiWhitespace(text->value).empty() ? nullptr : text;
}

}  // namespace

bool projects_partitions(const Table& table) {
  const Property* enabled = projection_property(table, "projection.enabled", "partition_projection_enabled");
  return enabled != nullptr && absl::EqualsIgnoreCase(absl::StripAsciiWhitespace(enabled->value), "true");
}

std::vector<ProjectedPartitions> projected_partitions(const Table& table) {
  const Property* text = template_of(table);
  if (text == nullptr) return {};
  const LocationTemplate locations(table, *text);
  return locations.placeholder().empty() ? locations.expand() : std::vector<ProjectedPartitions>();
}

std::optional<Problem> placeholder_in_projection(const Table& table) {
  const Property* text = template_of(table);
  if (text == nullptr) return std::nullopt;
  const std::string name = LocationTemplate(table, *text).placeholder();
  if (name.empty()) return std::nullopt;
  return Problem{ProblemCode::kUndefinedVariable, describe_unset(name), text->place};
}

}  // namespace viewshed::catalog
