#include "sources/script/partitions.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <compare>
#include <utility>

#include "sources/script/default_locations.h"

namespace viewshed::sources::script {
namespace {

using Key = ast::PartitionSpec::Key;

bool is_fixed(const Key* key) { return key != nullptr && key->value && key->is_equality; }

/// Whether `value` passes a key such as `dt < '2020'`. Only a value written without quotes compares as a number.
bool passes(std::string_view value, const Key& key, const Step& step) {
  if (!key.value) return true;
  if (key.is_equality) return value == *key.value;
  const std::string_view rest =
      absl::StripLeadingAsciiWhitespace(step.text.at({key.column.span.end, step.text.span.end}).text());
  const std::string_view op = rest.substr(0, rest.find_first_not_of("<>=!"));
  const std::string_view operand = absl::StripLeadingAsciiWhitespace(rest.substr(op.size()));
  double left = 0;
  double right = 0;
  const bool numeric = !operand.starts_with('\'') && !operand.starts_with('"') && absl::SimpleAtod(value, &left) &&
                       absl::SimpleAtod(*key.value, &right);
  const std::partial_ordering order = numeric ? left <=> right : std::partial_ordering(value <=> *key.value);
  if (op == "!=") return order != 0;
  return absl::StrContains(op, order < 0 ? '<' : order > 0 ? '>' : '=');
}

}  // namespace

Partitions::Partitions(catalog::Table& table, std::vector<std::string> keys) : table_(table), keys_(std::move(keys)) {
  for (std::size_t i = 0; i < table.partitions.size(); ++i) positions_.emplace(table.partitions[i].values, i);
}

std::optional<Partitions::Keys> Partitions::arrange(ast::List<Key> keys) {
  if (!table_.columns.empty()) {
    keys_.clear();
    for (const catalog::Field& column : std::span(table_.columns).last(table_.partition_column_count)) {
      keys_.push_back(column.name);
    }
  } else if (keys_.empty()) {
    for (const Key& key : keys) keys_.emplace_back(key.column.text);
  }
  Keys arranged(keys_.size());
  for (const Key& key : keys) {
    const auto found =
        std::ranges::find_if(keys_, [&](auto& name) { return absl::EqualsIgnoreCase(name, key.column.text); });
    if (found == keys_.end()) return std::nullopt;
    arranged[static_cast<std::size_t>(found - keys_.begin())] = &key;
  }
  return arranged;
}

std::optional<Partitions::Values> Partitions::values_of(ast::List<Key> keys) {
  const std::optional<Keys> arranged = arrange(keys);
  if (!arranged || arranged->empty() || !std::ranges::all_of(*arranged, is_fixed)) return std::nullopt;
  Values values;
  for (const Key* key : *arranged) values.emplace_back(*key->value);
  return values;
}

void Partitions::report_mismatch(const ast::PartitionSpec& spec, const Step& step) const {
  // A placeholder may stand for the keys, and is a gap of its own.
  if (step.unknown_in(spec.span)) return;
  step.error(ProblemCode::kInvalidInput,
             absl::StrCat("this partition does not fit ", table_.name.str(), ", which is ",
                          keys_.empty() ? "not partitioned" : "partitioned by ", absl::StrJoin(keys_, ", ")),
             spec.span);
}

std::optional<Partitions::Values> Partitions::required_values(const ast::PartitionSpec& spec, const Step& step) {
  std::optional<Values> values = values_of(spec.keys);
  if (!values) report_mismatch(spec, step);
  return values;
}

std::vector<Partitions::Values> Partitions::matching(const ast::PartitionSpec& spec, const Step& step) {
  std::vector<Values> matches;
  const std::optional<Keys> arranged = arrange(spec.keys);
  if (!arranged) {
    report_mismatch(spec, step);
    return matches;
  }
  Values prefix;
  for (const Key* key : *arranged) {
    if (!is_fixed(key)) break;
    prefix.emplace_back(*key->value);
  }
  for (auto entry = positions_.lower_bound(prefix); entry != positions_.end(); ++entry) {
    const Values& values = entry->first;
    if (values.size() != arranged->size()) continue;
    if (!std::equal(prefix.begin(), prefix.end(), values.begin())) break;
    const auto holds = [&](const Key& key) {
      const auto column = std::ranges::find_if(*arranged, [&](const Key* known) {
        return known != nullptr && absl::EqualsIgnoreCase(known->column.text, key.column.text);
      });
      return passes(values[static_cast<std::size_t>(column - arranged->begin())], key, step);
    };
    if (std::ranges::all_of(spec.keys, holds)) matches.push_back(values);
  }
  return matches;
}

catalog::StoredPath Partitions::location_from(const ast::StringValue& written, const Step& step) const {
  catalog::StoredPath path = step.path(written.value, written.span);
  path.derived = is_relative(path.uri);
  path.uri = path.derived ? child_path(table_.location.uri, path.uri) : qualified(path.uri, *step.context);
  return path;
}

catalog::Partition& Partitions::at(const Values& values) {
  const auto [position, is_new] = positions_.try_emplace(values, table_.partitions.size());
  if (!is_new) return table_.partitions[position->second];
  std::string uri = table_.location.uri;
  for (std::size_t i = 0; i < values.size() && i < keys_.size(); ++i) {
    // Only Spark's own tables keep the case of a partition column.
    const std::string key = table_.storage.is_data_source ? keys_[i] : absl::AsciiStrToLower(keys_[i]);
    uri = child_path(uri, partition_segment(key, values[i]));
  }
  return table_.partitions.emplace_back(values, catalog::StoredPath{std::move(uri), table_.place, true});
}

void Partitions::remove(const Values& values) {
  const auto entry = positions_.find(values);
  if (entry == positions_.end()) return;
  const std::size_t position = entry->second;
  positions_.erase(entry);
  if (position + 1 != table_.partitions.size()) {
    table_.partitions[position] = std::move(table_.partitions.back());
    positions_[table_.partitions[position].values] = position;
  }
  table_.partitions.pop_back();
}

bool Partitions::is_open_but_inside(const ast::PartitionSpec& spec, const ast::StringValue& location,
                                    const Step& step) const {
  if (!location.present()) return step.unset_in(spec.span).has_value();
  if (!step.unset_in(location.span)) return false;
  const std::string start(location.value.substr(0, location.value.find("${")));
  const std::string directory = child_path(table_.location.uri, "");
  return (is_relative(start) && absl::StrContains(start, '=')) ||
         (!directory.empty() && qualified(start, *step.context).starts_with(directory));
}

void Partitions::add(const ast::PartitionSpec& spec, const Step& step) {
  const std::optional<Values> values = required_values(spec, step);
  if (!values || is_open_but_inside(spec, spec.location, step)) return;
  catalog::Partition& partition = at(*values);
  if (!spec.location.present()) return;
  catalog::StoredPath location = location_from(spec.location, step);
  if (partition.location.derived || partition.location.uri.empty()) {
    partition.location = std::move(location);
  } else if (child_path(partition.location.uri, "") != child_path(location.uri, "")) {
    step.error(ProblemCode::kConflictingDefinition,
               absl::StrCat("this partition of ", table_.name.str(), " already has another location, which is kept"),
               spec.location.span);
  }
}

bool Partitions::add_written(ast::List<Key> keys) {
  const std::optional<Values> values = values_of(keys);
  if (values) at(*values);
  return values.has_value();
}

void Partitions::set_location(const ast::PartitionSpec& spec, const ast::StringValue& location, const Step& step) {
  if (is_open_but_inside(spec, location, step)) return;
  // A partition that no statement added may have come from a dynamic INSERT or from MSCK.
  if (const std::optional<Values> values = required_values(spec, step)) {
    at(*values).location = location_from(location, step);
  }
}

void Partitions::rename(const ast::PartitionSpec& from, const ast::PartitionSpec& to, const Step& step) {
  const std::optional<Values> old_values = required_values(from, step);
  const std::optional<Values> new_values = old_values ? required_values(to, step) : std::nullopt;
  if (!new_values) return;
  catalog::StoredPath location = at(*old_values).location;
  remove(*old_values);
  catalog::Partition& renamed = at(*new_values);
  if (table_.external) renamed.location = std::move(location);
}

void Partitions::drop(const ast::PartitionSpec& spec, const Step& step) {
  // What an unset variable would match is not known, and keeping a partition hides nothing.
  if (step.unset_in(spec.span)) return;
  for (const Values& values : matching(spec, step)) remove(values);
}

void Partitions::take(Partitions& source, const ast::PartitionSpec& spec, const Step& step) {
  if (!arrange(spec.keys)) return report_mismatch(spec, step);
  for (const Values& values : source.matching(spec, step)) {
    source.remove(values);
    at(values);
  }
}

}  // namespace viewshed::sources::script
