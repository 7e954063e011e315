#pragma once

#include <string_view>
#include <variant>
#include <vector>

#include "catalog/warehouse_builder.h"
#include "sources/script/script.h"

namespace viewshed::sources::script {

/// A definition that a statement replaced or dropped, though nothing says that the statement runs after it.
struct LostDefinition {
  /// A view, the body of a SQL function, or a table.
  std::variant<catalog::View, catalog::Table> object;
  /// The statement.
  Place taken_by;
  bool is_function = false;
  /// Whether anybody held a privilege on the view itself.
  bool was_granted = false;
};

/// Whether `first` is known to run before `second`: they are one file, the user named them in this order, or they are
/// migrations whose names give their order.
bool are_in_known_order(const Script& first, const Script& second);

/// Adds an error for each definition that would have had a finding which the finished `estate` does not give.
void report_lost_findings(const std::vector<LostDefinition>& lost, const catalog::EstateFacts& estate,
                          std::vector<Problem>& errors);

}  // namespace viewshed::sources::script
