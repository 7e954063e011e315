#include <absl/strings/str_cat.h>

#include <algorithm>

#include "analyzer/rule.h"
#include "base/wording.h"

namespace viewshed::analyzer {
namespace {
namespace partition_outside_table {

constexpr RuleInfo kInfo{
    .id = "partition-outside-table",
    .severity = Severity::kLow,
    .summary = "A partition is stored outside its table's location.",
    .why =
        "Storage permissions are usually set on the table's directory, so they do not protect a partition that is "
        "stored elsewhere. The other rules still treat the partition's files as the table's. Each table is one "
        "finding, however many of its partitions are outside.",
    .remedy = "Move the files under the table's location, and set the partition's location to match.",
    .given =
        "CREATE TABLE sales.orders (id INT, dt STRING) USING parquet PARTITIONED BY (dt)\n"
        "  LOCATION 's3a://lake/sales/orders';",
    .bad = "ALTER TABLE sales.orders ADD PARTITION (dt = '2025-01-02') LOCATION 's3a://scratch/orders';",
    .good = "ALTER TABLE sales.orders ADD PARTITION (dt = '2025-01-02');",
};

/// `dt=2025-01-02/region=eu`.
std::string name_of(const catalog::Partition& partition, const catalog::Table& table) {
  const auto keys = std::span(table.columns).last(std::min(table.partition_column_count, table.columns.size()));
  std::string name;
  for (std::size_t i = 0; i < partition.values.size(); ++i) {
    absl::StrAppend(&name, i > 0 ? "/" : "", i < keys.size() ? keys[i].name + "=" : "", partition.values[i]);
  }
  return name;
}

void check(const catalog::Table& table, const catalog::Estate& estate, Findings& findings) {
  std::vector<catalog::StrayPartition> strays;
  std::ranges::copy_if(estate.partitions_outside(table), std::back_inserter(strays),
                       [](const catalog::StrayPartition& stray) { return !stray.partition->values.empty(); });
  if (strays.empty()) return;
  const catalog::StrayPartition& shown = *std::ranges::max_element(strays, {}, &catalog::StrayPartition::certain);
  const std::string partition = name_of(*shown.partition, table);
  const std::string name = table.name.str();

  const bool one = strays.size() == 1;
  const std::string_view verb = !shown.certain ? "may lie" : (one ? "lies" : "lie");
  Draft& draft = findings.add(kInfo, name, estate.estate_name(),
                              absl::StrCat(one ? "partition " + partition : count_of(strays.size(), "partition"),
                                           " of ", name, " ", verb, " outside the table's location"));
  draft.uri = shown.partition->location.uri;
  draft.marks.push_back({shown.partition->location.place, partition + " is stored here"});
  draft.marks.push_back({table.location.place, table.location.derived ? "stored by default at " + table.location.uri
                                                                      : "the table is stored here"});
  if (!shown.certain) {
    draft.confidence = Confidence::kLow;
    draft.notes.emplace_back(
        "the two paths are written differently, and the sources do not show whether they are the same location");
  }
  draft.help = "move the files under the table's location, or give them the same storage permissions as the table";
}

}  // namespace partition_outside_table
}  // namespace

constexpr Rule kPartitionOutsideTable{.info = partition_outside_table::kInfo,
                                      .check_table = partition_outside_table::check};

}  // namespace viewshed::analyzer
