#include <algorithm>

#include "inputs.h"
#include "viewshed/write.h"

namespace viewshed::cli {
namespace {

std::vector<Question> questions_of(const Arguments& arguments) {
  if (arguments.has("--queries")) return logged_questions(arguments);
  return {{.user = *arguments.value("--user"),
           .role = arguments.value("--role").value_or(""),
           .query = {.sql = *arguments.value("--query"),
                     .dialect = arguments.subject_dialect,
                     .estate = arguments.subject_estate}}};
}

ExitCode run_check(const Arguments& arguments) {
  const bool asks_one = arguments.has("--user") || arguments.has("--query") || arguments.has("--role");
  const bool is_whole = !arguments.value("--user").value_or("").empty() && arguments.has("--query");
  if (asks_one == arguments.has("--queries") || (asks_one && !is_whole)) {
    throw UsageError("give either --user and --query, or --queries");
  }
  if (arguments.options.models.size() != 1) throw UsageError("give one --model");
  const std::vector<Question> questions = questions_of(arguments);
  const Warehouse& warehouse = load(arguments);
  const std::vector<Decision> decisions =
      value_of(warehouse.check(questions, {.model = arguments.options.models[0],
                                           .filter_listings = arguments.has("--filter-listings"),
                                           .compute = arguments.value("--compute").value_or("")}));
  Output output(arguments.output);
  for (const Decision& decision : decisions) {
    arguments.format == "jsonl" ? write_json(output.stream(), decision) : write_text(output.stream(), decision);
  }
  output.commit();
  if (std::ranges::count(decisions, Verdict::kDeny, &Decision::verdict) > 0) return ExitCode::kFindings;
  return exit_code(warehouse.errors().empty() &&
                   std::ranges::count(decisions, Verdict::kUnknown, &Decision::verdict) == 0);
}

}  // namespace

Command check_command() {
  Flag model = model_flag("The access model that decides");
  model.repeatable = false;
  return {.name = "check",
          .summary = "Decide whether a user may run a statement, and say why",
          .formats = {"text", "jsonl"},
          .flags = {model,
                    {.name = "--user", .value = "NAME", .help = "A user; or a group or role"},
                    {.name = "--query", .value = "SQL", .help = "One statement"},
                    {.name = "--role", .value = "NAME", .help = "The active role, as set by SET ROLE"},
                    {.name = "--queries",
                     .value = "FILE",
                     .help = R"(JSON Lines of {"user","query"}; makes jsonl the default format)"},
                    {.name = "--compute", .value = "NAME", .help = "With --model databricks, the cluster or warehouse"},
                    {.name = "--filter-listings",
                     .help = "With --model storage, list only readable tables, and all views"}},
          .examples = {"ddl/ --model sql-standard --user amy --query 'SELECT * FROM hr.pay'",
                       "ddl/ acls.txt group --model storage --queries questions.jsonl"},
          .run = run_check};
}

}  // namespace viewshed::cli
