#include "analyzer/sensitive/labels.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "analyzer/sensitive/tags.h"
#include "resolver/lineage.h"

namespace viewshed::analyzer {
namespace {

/// A label of the configuration that goes by a tag or a property.
struct TagRule {
  std::string label;
  /// Empty for any value that is not negative.
  std::string value;
};

/// One entry for each table, by estate and name.
std::vector<Data> merged_by_table(std::vector<Data> all) {
  std::ranges::stable_sort(all, {}, [](const Data& data) { return std::tie(data.estate->facts().name, data.name()); });
  std::vector<Data> merged;
  for (Data& data : all) {
    if (merged.empty() || merged.back().table != data.table) {
      merged.push_back(std::move(data));
      continue;
    }
    std::vector<std::string> columns;
    if (!merged.back().columns.empty() && !data.columns.empty())
      std::ranges::set_union(merged.back().columns, data.columns, std::back_inserter(columns));
    merged.back().columns = std::move(columns);
  }
  return merged;
}

}  // namespace

Labels::Labels(access::ReaderIndex& index, std::span<const DataLabel> configured) {
  const access::WarehouseAccess& access = index.access();
  absl::flat_hash_map<std::string, std::vector<TagRule>> rules;
  for (const auto& [name, patterns, position] : configured) {
    const std::string label = absl::AsciiStrToLower(name);
    rules[label].push_back({label});
    for (const std::string& pattern : patterns) {
      const std::string lower = absl::AsciiStrToLower(absl::StripAsciiWhitespace(pattern));
      if (std::string_view tag = lower; absl::ConsumePrefix(&tag, "tag:")) {
        const std::pair<std::string_view, std::string_view> parts = absl::StrSplit(tag, absl::MaxSplits('=', 1));
        rules[absl::StripAsciiWhitespace(parts.first)].push_back(
            {label, std::string(absl::StripAsciiWhitespace(parts.second))});
        continue;
      }
      const std::vector<Data> named = data_named(pattern, access);
      for (const Data& data : named) add(label, data, access);
      if (named.empty()) {
        warnings_.push_back(
            {"unused-label", absl::StrCat(pattern, ", of the label ", name, ", matches no table or column"), position});
        doubts_.emplace(label, warnings_.back().message + "; correct it, or add its source");
      }
    }
  }
  const auto labels_of = [&rules](std::string_view key, std::string_view value) {
    std::vector<std::string> labels = plain_labels_of(key, value);
    const auto found = rules.find(key);
    for (const TagRule& rule : found != rules.end() ? std::span(found->second) : std::span<TagRule>()) {
      if (rule.value.empty() ? !is_negative(value) : rule.value == value) labels.push_back(rule.label);
    }
    return labels;
  };
  for (const access::AccessDomain& domain : access.domains())
    for_each_tagged(domain, access, labels_of,
                    [&](const std::string& label, const Data& data) { add(label, data, access); });

  std::vector<const catalog::Table*> tables;
  for (auto& [label, all] : stated_) {
    for (const Data& data : all = merged_by_table(std::move(all))) {
      if (!labels_.contains(data.table)) tables.push_back(data.table);
      for (const std::string& column : data.columns.empty() ? std::vector{std::string()} : data.columns)
        labels_[data.table][column].insert(label);
    }
  }
  for (const catalog::Table* table : tables) pass_to_copies(*table, index.copies());
}

void Labels::add(const std::string& label, const Data& data, const access::WarehouseAccess& access) {
  if (data.table != nullptr) return stated_[label].push_back(data);
  views_.insert(data.view);
  const resolver::Uses uses = resolver::trace_uses(*data.view);
  for (std::size_t i = 0; i < uses.columns.size(); ++i) {
    const std::string name = i < data.view->columns.size() ? absl::AsciiStrToLower(data.view->columns[i].name) : "";
    if (!data.columns.empty() && !std::ranges::binary_search(data.columns, name)) continue;
    for (const resolver::Use& use : uses.columns[i]) {
      if (!is_source(use.role) || use.is_hidden) continue;
      if (use.table == nullptr) {
        doubts_.emplace(label, absl::StrCat(data.name().str(), " has the label ", label,
                                            ", but its data comes from no known table, so other ways to read that data "
                                            "are skipped. Define a table over that data"));
        continue;
      }
      Data base{use.catalog != nullptr ? access.domain_of(*use.catalog).estate : data.estate, use.table};
      if (use.column != access::kOtherColumns) base.columns = {absl::AsciiStrToLower(use.column)};
      stated_[label].push_back(std::move(base));
    }
  }
}

void Labels::pass_to_copies(const catalog::Table& table, const access::Copies& copies) {
  for (const access::Copy& copy : copies.of(table)) {
    for (const auto& [from, to, is_hidden] : copy.links) {
      if (is_hidden) continue;
      const ByColumn passed = to == access::kOtherColumns ? labels_.at(&table) : ByColumn{{to, of(table, {&from, 1})}};
      for (const auto& [column, labels] : passed) {
        if (!labels.empty()) labels_[copy.table][column].insert(labels.begin(), labels.end());
      }
    }
  }
}

std::set<std::string> Labels::of(const catalog::Table& table, std::span<const std::string> columns) const {
  std::set<std::string> found;
  const auto known = labels_.find(&table);
  if (known == labels_.end() || columns.empty()) return found;
  const bool wants_all = std::ranges::count(columns, access::kOtherColumns) > 0;
  for (const auto& [column, labels] : known->second) {
    if (wants_all || column.empty() || std::ranges::count(columns, column) > 0)
      found.insert(labels.begin(), labels.end());
  }
  return found;
}

}  // namespace viewshed::analyzer
