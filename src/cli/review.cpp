#include "review.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <iostream>

#include "inputs.h"

namespace viewshed::cli {
namespace {

std::string today_in_utc() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, sizeof "YYYY-MM-DD"> text{};
  std::strftime(text.data(), text.size(), "%F", gmtime_r(&now, &parts));
  return text.data();
}

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

void write(Output& output, const Audit& audit, const Arguments& arguments, const Warehouse& warehouse,
           std::span<const RuleInfo> applied) {
  std::ostream& out = output.stream();
  if (arguments.format == "text") return write_text(out, audit, text_style(arguments, output));
  if (arguments.format == "json") return write_json(out, audit);
  if (arguments.format == "csv") return write_csv(out, audit);
  Background background = warehouse.background(audit, arguments.format == "html" && !arguments.has("--target"));
  background.rules = applied;
  background.target = arguments.value("--target").value_or("");
  if (arguments.format == "sarif") return write_sarif(out, audit, background, std::filesystem::current_path().string());
  background.name = arguments.value("--name").value_or("");
  warehouse.identify(background);
  write_html(out, audit, background);
}

/// A sheet has no place for what is not a finding.
void tell_what_is_left_out(const Audit& audit) {
  if (const std::string hidden = to_string(audit.hidden); !hidden.empty())
    std::clog << "Not listed: " << hidden << ".\n";
  for (const std::string& line : coverage_lines(audit.coverage)) std::clog << printable(line) << '\n';
  for (const Finding& finding : audit.fixed) std::clog << "Fixed: " << printable(finding.message) << '\n';
  std::clog.flush();
}

}  // namespace

std::vector<std::string> review_formats() { return {"text", "json", "sarif", "html", "csv"}; }

std::vector<Flag> gate_flags(std::vector<Flag> own) {
  const std::vector<std::string> levels = {"high", "medium", "low"};
  own.insert(own.end(), {{.name = "--fail-on",
                          .help = "The lowest severity that gives exit code 1 (default medium)",
                          .choices = {"high", "medium", "low", "never"}},
                         {.name = "--min-severity", .help = "Hide findings below this severity", .choices = levels},
                         {.name = "--min-confidence", .help = "Hide findings below this confidence", .choices = levels},
                         {.name = "--no-ignores", .help = "Show the findings that the configuration ignores"},
                         {.name = "--verbose", .help = "In text, give every finding in full"},
                         {.name = "--color",
                          .help = "When to use colour (default auto: on a terminal, unless NO_COLOR is set)",
                          .choices = {"auto", "always", "never"}}});
  return own;
}

std::vector<Flag> review_flags(std::vector<Flag> own) {
  own.insert(own.end(),
             {{.name = "--baseline", .value = "FILE", .help = "Hide the findings of this earlier JSON report"},
              {.name = "--no-baseline", .help = "Leave out the baseline that the configuration names"},
              {.name = "--name", .value = "TEXT", .help = "In HTML, the warehouse name shown on each printed page"}});
  return gate_flags(std::move(own));
}

Policy policy_of(const Arguments& arguments) {
  Policy policy = arguments.policy;
  policy.today = today_in_utc();
  if (arguments.has("--no-ignores")) policy.ignores.clear();
  if (const auto path = arguments.value("--baseline")) policy.baseline = value_of(read_baseline({.path = *path}));
  policy.min_severity = *severity_named(arguments.value("--min-severity").value_or("low"));
  policy.min_confidence = *confidence_named(arguments.value("--min-confidence").value_or("low"));
  return policy;
}

void tell_policy_warnings(const Arguments& arguments, const Coverage& coverage) {
  if (arguments.quiet) return;
  for (const Error& warning : coverage.warnings) {
    if (warning.code.ends_with("-ignore") || warning.code == "unused-label")
      write_text(std::clog, warning, "warning", "viewshed");
  }
  std::clog.flush();
}

TextStyle text_style(const Arguments& arguments, const Output& output) {
  const std::string when = arguments.value("--color").value_or("auto");
  const bool is_wanted = output.is_terminal() && environment("NO_COLOR").empty() && environment("TERM") != "dumb";
  return {.color = when == "always" || (when == "auto" && is_wanted), .verbose = arguments.has("--verbose")};
}

bool fails(const Arguments& arguments, std::span<const Finding> findings) {
  const std::optional<Severity> least = severity_named(arguments.value("--fail-on").value_or("medium"));
  return least && std::ranges::any_of(findings, [&](const Finding& finding) { return finding.severity >= *least; });
}

ExitCode review(const Arguments& arguments, const Examine& examine, std::span<const RuleInfo> applied) {
  const Policy policy = policy_of(arguments);
  const Warehouse& warehouse = load(arguments);
  Output output(arguments.output);
  const Audit audit = examine(warehouse, policy);
  tell_policy_warnings(arguments, audit.coverage);
  if (arguments.format == "csv" && !arguments.quiet) tell_what_is_left_out(audit);
  write(output, audit, arguments, warehouse, applied);
  output.commit();
  if (fails(arguments, audit.findings)) return ExitCode::kFindings;
  return exit_code(audit.coverage.is_complete());
}

}  // namespace viewshed::cli
