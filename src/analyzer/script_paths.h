#pragma once

#include <string>
#include <vector>

#include "analyzer/findings.h"
#include "catalog/warehouse.h"

/// Tables whose files notebooks, jobs and scripts reach by path, outside any view.
namespace viewshed::analyzer {

/// A rule of both `audit` and `lint`.
inline constexpr RuleInfo kPathUseRule{
    .id = "script-reads-table-by-path",
    .severity = Severity::kLow,
    .summary = "A notebook, a job or a script reads or writes a table's files by path.",
    .why =
        "Anyone who runs the code needs permissions on the storage, and the table's grants do not apply. The code also "
        "breaks when the table moves, so `lint` blocks the table's move to Unity Catalog. Each table is one finding, "
        "which lists the places in the code.",
    .remedy = "Read and write the table by its name.",
    .given = "CREATE TABLE hr.pay (salary INT) USING delta LOCATION 's3://lake/hr/pay';",
    .bad = "SELECT salary FROM delta.`s3://lake/hr/pay`;",
    .good = "SELECT salary FROM hr.pay;",
};

struct TableUsedByPath {
  struct Use {
    const catalog::PathUse* use = nullptr;
    catalog::Overlap relation = catalog::Overlap::kSame;
    /// Null unless the path is written through a mount.
    const catalog::Mount* mount = nullptr;
  };
  const catalog::Table* table = nullptr;
  const catalog::Estate* estate = nullptr;
  /// The closest first, then by place. Never empty.
  std::vector<Use> uses;

  /// Whether some path is the table's location, or lies in it.
  [[nodiscard]] bool is_certain() const { return uses.front().relation >= catalog::Overlap::kInside; }
  /// `is read by path in 2 places`.
  [[nodiscard]] std::string predicate() const;
  /// Sets the places, the relation, the confidence and the help.
  void write_to(Draft& draft) const;
};

/// By estate and name.
std::vector<TableUsedByPath> tables_used_by_path(const catalog::Warehouse& warehouse);

}  // namespace viewshed::analyzer
