#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <ostream>
#include <set>

#include "base/wording.h"
#include "report/csv.h"
#include "report/json.h"
#include "report/terminal.h"
#include "viewshed/write.h"

// Decisions and lists of readers, in every format.
namespace viewshed {
namespace {

/// `mart.headcount -> mart.pay_export`. A long chain keeps its ends.
std::string via_text(const std::vector<std::string>& via) {
  constexpr std::size_t kEnd = 3;
  if (via.size() <= (2 * kEnd) + 1) return absl::StrJoin(via, " -> ");
  return absl::StrCat(absl::StrJoin(std::span(via).first(kEnd), " -> "), " -> (", via.size() - (2 * kEnd), " more) -> ",
                      absl::StrJoin(std::span(via).last(kEnd), " -> "));
}

std::string columns_text(const Reader& reader) {
  constexpr std::size_t kColumnsShown = 12;
  std::vector<std::string> names;
  names.reserve(reader.columns.size());
  for (const std::string& column : reader.columns) {
    names.push_back(std::ranges::binary_search(reader.masked, column) ? column + " (masked)" : column);
  }
  return absl::StrCat(names.empty() ? "no column's values" : list_of(names, names.size(), kColumnsShown),
                      reader.filtered ? "; some rows" : "", reader.partition.empty() ? "" : "; only ",
                      reader.partition);
}

void write_reader_lines(std::ostream& out, const std::vector<Reader>& readers, bool of_user, bool names_models,
                        bool names_tables) {
  const auto subject_of = [=](const Reader& reader) {
    const std::string& estate = of_user ? reader.target_estate : reader.estate;
    const bool is_foreign = reader.estate != reader.target_estate;
    return report::one_line(absl::StrCat(of_user ? reader.table : reader.principal, is_foreign ? " in " : "",
                                         is_foreign ? estate : "", names_tables ? ", of " + reader.table : ""));
  };
  std::string last;
  for (const Reader& reader : readers) {
    if (std::string subject = subject_of(reader); subject != last) out << (last = std::move(subject)) << '\n';
    const std::string_view route = to_string(reader.route);
    const std::string_view model = to_string(reader.model);
    const std::string way = absl::StrCat(route, names_models && model != route ? absl::StrCat(" (", model, ")") : "",
                                         reader.via.empty() ? "" : " via ", via_text(reader.via));
    out << "  " << (reader.verdict == Verdict::kUnknown ? "perhaps " : "") << report::one_line(way) << ": "
        << report::one_line(columns_text(reader)) << '\n';
    for (const std::string& condition : reader.conditions) out << "    " << report::one_line(condition) << '\n';
  }
}

}  // namespace

report::Json report::json_of(const Reader& reader) {
  Json json = {{"principal", reader.principal},
               {"route", to_string(reader.route)},
               {"via", reader.via},
               {"columns", reader.columns},
               {"table", reader.table},
               {"verdict", to_string(reader.verdict)}};
  set_if_any(json, "masked", reader.masked);
  if (reader.filtered) json["filtered"] = true;
  set_if_any(json, "partition", reader.partition);
  set_if_any(json, "labels", reader.labels);
  set_if_any(json, "conditions", reader.conditions);
  json["model"] = to_string(reader.model);
  set_if_any(json, "estate", reader.estate);
  set_if_any(json, "target_estate", reader.target_estate);
  return json;
}

void write_text(std::ostream& out, const Decision& decision) {
  if (decision.id) out << report::one_line(decision.id->text) << ": ";
  out << to_string(decision.verdict) << '\n';
  for (const std::string& reason : decision.reasons) out << "  " << report::one_line(reason) << '\n';
  for (const std::string& warning : decision.warnings) out << "  warning: " << report::one_line(warning) << '\n';
  if (!decision.visible) return;
  out << "  lists: "
      << (decision.visible->empty() ? "nothing" : report::one_line(absl::StrJoin(*decision.visible, ", "))) << '\n';
}

void write_text(std::ostream& out, const Readers& readers) {
  const bool of_user = !readers.user.empty();
  const std::string asked = readers.label.empty() ? readers.table + readers.column : "The label " + readers.label;
  const auto is_other = [&asked](const Reader& reader) {
    return !absl::StartsWithIgnoreCase(asked + ".", reader.table + ".");
  };
  const bool names_tables =
      !of_user && (std::ranges::any_of(readers.readers, is_other) || std::ranges::any_of(readers.latent, is_other));
  std::set<std::pair<std::string_view, std::string_view>> subjects;
  std::set<Model> models;
  for (const Reader& reader : readers.readers) {
    subjects.emplace(of_user ? reader.target_estate : reader.estate, of_user ? reader.table : reader.principal);
    models.insert(reader.model);
  }
  write_reader_lines(out, readers.readers, of_user, models.size() > 1, names_tables);
  if (!readers.latent.empty()) {
    out << (readers.readers.empty() ? "" : "\n")
        << (of_user ? "Could gain access to:\n" : "Could give themselves access:\n");
    write_reader_lines(out, readers.latent, of_user, models.size() > 1, names_tables);
  }
  out << (readers.readers.empty() && readers.latent.empty() ? "" : "\n")
      << report::one_line(of_user ? absl::StrCat(readers.user, " reads ", count_of(subjects.size(), "table"),
                                                 asked.empty() ? "" : " of those asked about")
                                  : absl::StrCat(asked, " has ", count_of(subjects.size(), "reader")))
      << (readers.complete ? ".\n" : ", as far as the sources show.\n");
  for (const std::string& warning : readers.warnings) out << "warning: " << report::one_line(warning) << '\n';
  if (!readers.notes.empty()) out << "Not checked:\n";
  for (const std::string& note : readers.notes) out << "  " << report::one_line(note) << '\n';
}

void write_json(std::ostream& out, const Readers& readers) {
  report::Json asked;
  for (const auto& [key, value] : {std::pair("table", &readers.table),
                                   {"column", &readers.column},
                                   {"label", &readers.label},
                                   {"user", &readers.user}})
    report::set_if_any(asked, key, *value);
  if (asked.is_null()) asked["table"] = "";
  out << absl::StripSuffix(report::dump(asked), "}");
  report::write_array(out, "readers", readers.readers);
  if (!readers.latent.empty()) report::write_array(out, "latent", readers.latent);
  if (!readers.notes.empty()) out << ",\n \"notes\":" << report::dump(readers.notes);
  if (!readers.warnings.empty()) out << ",\n \"warnings\":" << report::dump(readers.warnings);
  out << ",\n \"complete\":" << report::dump(readers.complete) << "}\n";
}

void write_csv(std::ostream& out, const Readers& readers) {
  report::write_csv_row(out, {"table", "principal", "route", "via", "columns", "masked", "filtered", "verdict",
                              "conditions", "latent", "model", "estate", "target_estate", "partition", "labels"});
  for (const std::vector<Reader>* list : {&readers.readers, &readers.latent}) {
    for (const Reader& reader : *list) {
      report::write_csv_row(
          out,
          {reader.table, reader.principal, std::string(to_string(reader.route)), absl::StrJoin(reader.via, " -> "),
           absl::StrJoin(reader.columns, ", "), absl::StrJoin(reader.masked, ", "), reader.filtered ? "true" : "false",
           std::string(to_string(reader.verdict)), absl::StrJoin(reader.conditions, "; "),
           list == &readers.latent ? "true" : "false", std::string(to_string(reader.model)), reader.estate,
           reader.target_estate, reader.partition, absl::StrJoin(reader.labels, ", ")});
    }
  }
}

}  // namespace viewshed
