#include <absl/strings/str_cat.h>

#include "analyzer/rule.h"
#include "analyzer/script_paths.h"

namespace viewshed::analyzer {
namespace {
namespace script_reads_table_by_path {

void check(const WarehouseFacts& facts, Findings& findings) {
  for (const TableUsedByPath& used : tables_used_by_path(facts.warehouse)) {
    const std::string name = used.table->name.str();
    used.write_to(findings.add(kPathUseRule, name, used.estate->estate_name(),
                               absl::StrCat("table ", name, " ", used.predicate())));
  }
}

}  // namespace script_reads_table_by_path
}  // namespace

constexpr Rule kScriptReadsTableByPath{.info = kPathUseRule, .check_warehouse = script_reads_table_by_path::check};

}  // namespace viewshed::analyzer
