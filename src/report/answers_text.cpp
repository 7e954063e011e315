#include <absl/strings/match.h>

#include <ostream>

#include "report/terminal.h"
#include "viewshed/write.h"

namespace viewshed {
namespace {

using report::one_line;

std::string_view name_of(const std::optional<Id>& id) { return id ? std::string_view(id->text) : "query"; }

bool may_end_in_comment(std::string_view sql) { return absl::StrContains(sql.substr(sql.rfind('\n') + 1), "--"); }

}  // namespace

void write_text(std::ostream& out, const Error& error, std::string_view level, std::string_view subject) {
  Position position = error.position;
  if (position.file.empty()) position.file = subject;
  out << report::to_string(position) << ": " << level << ": " << one_line(error.message) << " [" << error.code << "]\n";
}

void write_text(std::ostream& out, const Parse& parse) {
  if (parse.ok) out << one_line(name_of(parse.id)) << ": ok\n";
  for (const Error& error : parse.errors) write_text(out, error, "error", name_of(parse.id));
}

void write_sql(std::ostream& out, const Expansion& expansion, SqlLayout layout) {
  const bool is_expanded = !expansion.sql.empty() || !expansion.plan.empty();
  if (layout.in_script) out << "-- " << one_line(name_of(expansion.id)) << (is_expanded ? "\n" : ": not expanded\n");
  if (!expansion.plan.empty()) out << expansion.plan << '\n';
  if (expansion.sql.empty()) return;
  if (layout.for_terminal) {
    out << report::lines(expansion.sql);
  } else {
    out << expansion.sql;
  }
  if (layout.in_script) out << (may_end_in_comment(expansion.sql) ? "\n;" : ";");
  out << '\n';
}

}  // namespace viewshed
