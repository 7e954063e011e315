#include "report/plan_sheets.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "base/wording.h"
#include "report/audit_text.h"
#include "report/csv.h"
#include "report/json.h"
#include "report/terminal.h"
#include "viewshed/write.h"

namespace viewshed {
namespace report {
namespace {

constexpr int kPlanVersion = 1;

// A row has every key, in the order of its sheet's columns. JSON leaves out the empty ones.

Json row_of(const Plan::Object& object) {
  return {{"object", object.object},
          {"kind", object.kind},
          {"class", object.move_class},
          {"status", to_string(object.status)},
          {"blocker", object.blocker},
          {"root_cause", object.root_cause},
          {"wave", object.wave ? Json(*object.wave) : Json()},
          {"owner", object.owner},
          {"reason", object.reason},
          {"notes", object.notes},
          {"estate", object.estate}};
}

Json row_of(const Plan::Fix& fix) {
  return {{"root_cause", fix.root_cause}, {"rule", fix.rule}, {"unblocks", fix.unblocks}, {"in_plan", fix.in_plan},
          {"message", fix.message},       {"help", fix.help}, {"estate", fix.estate}};
}

Json row_of(const Plan::Crossing& crossing) {
  return {{"view", crossing.view},
          {"reads", crossing.reads},
          {"view_is_planned", crossing.view_is_planned},
          {"estate", crossing.estate}};
}

Json row_of(const Plan::AccessChange& change) {
  return {{"principal", change.principal}, {"change", change.gains ? "gains" : "loses"},
          {"table", change.table},         {"via", change.via},
          {"reason", change.reason},       {"estate", change.estate}};
}

template <typename Row>
void write_rows(std::ostream& out, std::string_view key, const std::vector<Row>& rows) {
  out << ",\n \"" << key << "\":[";
  for (const Row& row : rows) {
    Json present = Json::object();
    const Json all = row_of(row);
    for (const auto& [name, value] : all.items()) {
      const bool is_empty = value.is_string() ? value.get_ref<const std::string&>().empty() : value.empty();
      if (!is_empty) present[name] = value;
    }
    out << (&row == rows.data() ? "\n  " : ",\n  ") << dump(present);
  }
  out << ']';
}

std::string cell_of(const Json& value) {
  if (value.is_array()) return absl::StrJoin(value.get<std::vector<std::string>>(), "; ");
  if (value.is_string()) return value.get<std::string>();
  return value.is_null() ? "" : value.dump();
}

template <typename Row>
std::string sheet_of(const std::vector<Row>& rows) {
  std::ostringstream out;
  std::vector<std::string> cells;
  const Json heading = row_of(Row());
  for (const auto& [name, value] : heading.items()) cells.push_back(name);
  write_csv_row(out, cells);
  for (const Row& row : rows) {
    std::ranges::transform(row_of(row), cells.begin(), cell_of);
    write_csv_row(out, cells);
  }
  return std::move(out).str();
}

}  // namespace

void add_sheets(Plan& plan) {
  std::ostringstream json;
  write_json(json, plan);
  plan.files.insert(plan.files.begin(), {{"plan.json", std::move(json).str()},
                                         {"plan.csv", sheet_of(plan.objects)},
                                         {"fixes.csv", sheet_of(plan.fixes)},
                                         {"crossings.csv", sheet_of(plan.crossings)},
                                         {"access-changes.csv", sheet_of(plan.access_changes)}});
}

}  // namespace report

std::string_view to_string(Target target) {
  switch (target) {
    case Target::kUnityCatalog: return "unity-catalog";
    case Target::kLakeFormation: return "lake-formation";
    case Target::kDirectRead: return "direct-read";
    case Target::kTrino: return "trino";
    case Target::kDrill: break;
  }
  return "drill";
}

std::optional<Target> target_named(std::string_view name) {
  const auto* found = std::ranges::find(kTargets, name, [](Target target) { return to_string(target); });
  return found == kTargets.end() ? std::nullopt : std::optional(*found);
}

std::string_view to_string(Plan::Status status) {
  switch (status) {
    case Plan::Status::kReady: return "ready";
    case Plan::Status::kMended: return "mended";
    case Plan::Status::kBlocked: break;
  }
  return "blocked";
}

void write_json(std::ostream& out, const Plan& plan) {
  out << R"({"version":)" << report::kPlanVersion << R"(,"target":")" << to_string(plan.target) << '"';
  out << ",\n \"prerequisites\":" << report::dump(plan.prerequisites);
  report::write_rows(out, "objects", plan.objects);
  report::write_rows(out, "fixes", plan.fixes);
  report::write_rows(out, "crossings", plan.crossings);
  report::write_rows(out, "access_changes", plan.access_changes);
  out << ",\n \"coverage\":" << report::dump(report::json_of(plan.coverage)) << "}\n";
}

void write_text(std::ostream& out, const Plan& plan) {
  std::map<std::string, std::map<std::string, std::size_t>> counts;
  for (const Plan::Object& object : plan.objects) {
    ++counts[object.kind][object.status == Plan::Status::kBlocked ? "blocked" : object.move_class];
  }
  out << "Plan for " << to_string(plan.target) << (counts.empty() ? ": nothing to move\n" : "\n");
  for (const auto& [kind, by_class] : counts) {
    std::size_t total = 0;
    for (const auto& [name, count] : by_class) total += count;
    const auto part = [](std::string* text, const auto& entry) {
      absl::StrAppend(text, entry.second, " ", entry.first);
    };
    out << "  " << count_of(total, kind) << ": " << absl::StrJoin(by_class, ", ", part) << '\n';
  }
  if (!plan.prerequisites.empty()) out << "\nBefore the first wave:\n";
  for (const std::string& text : plan.prerequisites) out << "  " << report::one_line(text) << '\n';
  if (!plan.fixes.empty()) out << "\nThe fixes that unblock the most views:\n";
  for (const Plan::Fix& fix : plan.fixes) {
    out << "  " << count_of(fix.unblocks, "view")
        << (fix.in_plan ? " (the plan makes this fix): " : " (to fix by hand): ") << report::one_line(fix.message)
        << '\n';
  }
  const auto gains =
      static_cast<std::size_t>(std::ranges::count(plan.access_changes, true, &Plan::AccessChange::gains));
  if (!plan.access_changes.empty()) {
    out << "\nAccess to tables changes: " << gains << " gained and " << plan.access_changes.size() - gains
        << " lost (access-changes.csv)\n";
  }
  if (!plan.crossings.empty())
    out << "\nReads between objects in the plan and objects outside it: " << plan.crossings.size()
        << " (crossings.csv)\n";
  out << '\n'
      << count_of(plan.objects.size(), "object") << ", "
      << std::ranges::count(plan.objects, Plan::Status::kBlocked, &Plan::Object::status) << " blocked";
  report::write_coverage(out, plan.coverage, {});
}

}  // namespace viewshed
