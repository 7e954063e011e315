#include <algorithm>
#include <ostream>

#include "report/terminal.h"
#include "viewshed/engine.h"

namespace viewshed {

void write_text(std::ostream& out, const Analysis& analysis) {
  if (analysis.id) out << report::one_line(analysis.id->text) << ": ";
  out << to_string(analysis.verdict) << '\n';
  for (const std::string& reason : analysis.reasons) out << "  " << report::one_line(reason) << '\n';
  for (const Error& error : analysis.errors) {
    if (std::ranges::count(analysis.reasons, error.message) == 0)
      out << "  error: " << report::one_line(error.message) << '\n';
  }
  for (const auto& [kind, table, column, expression, policy] : analysis.obligations) {
    out << (kind == Obligation::Kind::kMask ? "mask on " : "row filter on ") << report::one_line(table);
    if (!column.empty()) out << '.' << report::one_line(column);
    if (!policy.empty()) out << " (" << report::one_line(policy) << ')';
    out << ": " << (expression.empty() ? "not applied" : report::lines(expression, "  ")) << '\n';
  }
  const std::string& result = analysis.sql.empty() ? analysis.plan : analysis.sql;
  if (!result.empty()) out << '\n' << report::lines(result) << '\n';
}

}  // namespace viewshed
