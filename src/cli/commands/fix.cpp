#include <iostream>

#include "inputs.h"
#include "review.h"

namespace viewshed::cli {
namespace {

ExitCode run_fix(const Arguments& arguments) {
  Policy policy = policy_of(arguments);
  if (!arguments.has("--min-severity")) policy.min_severity = Severity::kMedium;
  const Warehouse& warehouse = load(arguments);
  Output output(arguments.output);
  const Remedy remedy = warehouse.fix(policy);
  tell_policy_warnings(arguments, remedy.coverage);
  if (arguments.format == "sql") write_sql(output.stream(), remedy, {.for_terminal = output.is_terminal()});
  if (arguments.format == "json") write_json(output.stream(), remedy);
  output.commit();
  if (!arguments.output.empty() && !arguments.quiet) {
    std::clog << "Wrote " << printable(arguments.output) << ". Statements: " << remedy.statements.size()
              << ". Findings left for a change by hand: " << remedy.remaining.size() << ". Nothing was run.\n";
  }
  return fails(arguments, remedy.remaining) ? ExitCode::kFindings : exit_code(remedy.coverage.is_complete());
}

}  // namespace

Command fix_command() {
  std::vector<Flag> flags = review_flags({model_flag()});
  std::erase_if(flags, [](const Flag& flag) {
    return flag.name == "--verbose" || flag.name == "--color" || flag.name == "--name";
  });
  for (Flag& flag : flags) {
    if (flag.name == "--min-severity") flag.help = "Do not fix findings below this severity (default medium)";
  }
  return {.name = "fix",
          .summary = "Write SQL statements that fix the findings and the broken assertions",
          .formats = {"sql", "json"},
          .flags = std::move(flags),
          .examples = {"ddl/ mounts.json groups.csv --dialect spark -o fix.sql",
                       "warehouse.jsonl --queries log.jsonl -o fix.sql"},
          .run = run_fix,
          .takes_log = true};
}

}  // namespace viewshed::cli
