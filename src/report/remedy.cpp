#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <ostream>

#include "base/coverage_lines.h"
#include "base/wording.h"
#include "report/json.h"
#include "report/terminal.h"
#include "viewshed/write.h"

// The statements of `fix`, as a script and as JSON.
namespace viewshed {
namespace {

constexpr std::size_t kLosersNamed = 5;
constexpr std::size_t kClosedListed = 10;

/// A comment never ends in a backslash, which would carry it on over the next line, and holds no variable.
void write_comment(std::ostream& out, std::string_view text) {
  out << "-- " << absl::StrReplaceAll(report::one_line(text), {{"${", "$ {"}}) << (text.ends_with(':') ? "\n" : ".\n");
}

std::string loss_text(const Remedy::Loss& loss) {
  std::string text = absl::StrCat(
      loss.rightful ? "Also takes from " : "Takes from ", list_of(loss.principals, loss.principals_count, kLosersNamed),
      loss.rightful ? " their legitimate access to " : " their access to ",
      loss.objects.empty() ? "files by path" : list_of(loss.objects, loss.objects_count, kLosersNamed));
  if (!loss.uses) return text;
  if (*loss.uses == 0) return text + ". No logged query used it";
  return absl::StrCat(text, ". It was in use: ", *loss.uses, *loss.uses == 1 ? " query" : " queries", " by ",
                      list_of(loss.used_by, loss.used_by.size(), kLosersNamed));
}

void write_statement(std::ostream& out, const Remedy::Statement& statement, SqlLayout layout) {
  out << '\n';
  if (!statement.estate.empty()) write_comment(out, "Run this in " + statement.estate);
  for (const Remedy::Closed& closed :
       std::span(statement.closes).first(std::min(statement.closes.size(), kClosedListed)))
    write_comment(out, absl::StrCat(closed.in_part ? "Narrows " : "Closes ", closed.rule, ": ", closed.message));
  if (statement.closes.size() > kClosedListed)
    write_comment(out, "And " + count_of(statement.closes.size() - kClosedListed, "more finding"));
  for (const Remedy::Loss& loss : statement.losses) write_comment(out, loss_text(loss));
  if (statement.losses.empty()) write_comment(out, "The sources show nobody who loses access");
  for (const std::string& note : statement.notes) write_comment(out, "Warning: " + note);
  // A view's text may end in a comment.
  const bool ends_in_comment = statement.sql.find("--", statement.sql.rfind('\n') + 1) != std::string::npos;
  out << (layout.for_terminal ? report::lines(statement.sql) : statement.sql) << (ends_in_comment ? "\n;\n" : ";\n");
}

}  // namespace

report::Json report::json_of(const Remedy::Statement& statement) {
  Json json = {{"sql", statement.sql}};
  set_if_any(json, "estate", statement.estate);
  Json& closes = json["closes"] = Json::array();
  for (const auto& [rule, object, message, fingerprint, in_part] : statement.closes) {
    closes.push_back(
        {{"rule", rule}, {"object", object}, {"message", message}, {"fingerprint", fingerprint}, {"in_part", in_part}});
  }
  Json& losses = json["losses"] = Json::array();
  for (const Remedy::Loss& loss : statement.losses) {
    losses.push_back({{"rightful", loss.rightful},
                      {"principals", loss.principals},
                      {"principals_count", loss.principals_count},
                      {"objects", loss.objects},
                      {"objects_count", loss.objects_count}});
    if (loss.uses) losses.back().update({{"used_by", loss.used_by}, {"uses", *loss.uses}});
  }
  set_if_any(json, "notes", statement.notes);
  return json;
}

void write_sql(std::ostream& out, const Remedy& remedy, SqlLayout layout) {
  write_comment(out, absl::StrCat("viewshed fix: ", count_of(remedy.statements.size(), "statement"),
                                  ", to review before anyone runs them"));
  if (!remedy.statements.empty()) {
    write_comment(out,
                  "To find what each statement fixes and who loses access, viewshed analysed the warehouse again with "
                  "all of them applied");
    write_comment(out,
                  remedy.minimal
                      ? "Every statement is needed"
                      : "The warehouse is too large to test each statement separately, so some may be unnecessary");
  }
  for (const Remedy::Statement& statement : remedy.statements) write_statement(out, statement, layout);
  if (!remedy.remaining.empty())
    write_comment(out << '\n', "These findings remain, because each needs a change by hand or outside SQL:");
  for (const Finding& finding : remedy.remaining) {
    const std::string_view help = finding.rule == "assertion-broken" ? "" : std::string_view(finding.help);
    write_comment(out, absl::StrCat("  ", to_string(finding.severity), " ", finding.rule, ": ", finding.message,
                                    help.empty() ? "" : "; ", help));
  }
  const std::vector<std::string> gaps = gap_lines(remedy.coverage, Lines::kGrouped);
  if (!gaps.empty()) write_comment(out << '\n', "Not checked:");
  for (const std::string& gap : gaps) write_comment(out, "  " + gap);
}

void write_json(std::ostream& out, const Remedy& remedy) {
  out << R"({"version":1,"minimal":)" << report::dump(remedy.minimal);
  report::write_array(out, "statements", remedy.statements);
  report::write_array(out, "remaining", remedy.remaining);
  out << ",\n" << R"( "coverage":)" << report::dump(report::json_of(remedy.coverage)) << "}\n";
}

}  // namespace viewshed
