#include <memory>

#include "inputs.h"
#include "viewshed/engine.h"

namespace viewshed::cli {
namespace {

std::vector<Question> questions_to_analyze(const Arguments& arguments) {
  if (arguments.has("--queries")) return logged_questions(arguments);
  return {{.user = arguments.value("--user").value_or(""),
           .role = arguments.value("--role").value_or(""),
           .query = {.sql = *arguments.value("--query"),
                     .dialect = arguments.subject_dialect,
                     .estate = arguments.subject_estate}}};
}

EngineOptions engine_options_of(const Arguments& arguments) {
  EngineOptions options{
      .style = arguments.value("--style") == "cte" ? ExpansionStyle::kCte : ExpansionStyle::kSubquery,
      .to = expansion_language_named(arguments.value("--to").value_or("")).value_or(ExpansionLanguage::kOwn)};
  const std::vector<Model>& models = arguments.options.models;
  if (models.size() == 1) {
    options.check = CheckOptions{.model = models[0], .compute = arguments.value("--compute").value_or("")};
  } else if (arguments.has("--user") || arguments.has("--compute")) {
    throw UsageError("give one --model");
  }
  return options;
}

ExitCode run_analyze(const Arguments& arguments) {
  const bool is_log = arguments.has("--queries");
  if (is_log == arguments.has("--query") || (is_log && (arguments.has("--user") || arguments.has("--role"))))
    throw UsageError("give either --query, with any --user, or --queries");
  if (arguments.value("--user") == "") throw UsageError("--user needs a name");
  const EngineOptions options = engine_options_of(arguments);
  const std::vector<Question> questions = questions_to_analyze(arguments);
  // The arguments own the warehouse.
  const Engine engine(std::shared_ptr<const Warehouse>(&load(arguments), [](const Warehouse* /*kept*/) {}), options);
  Output output(arguments.output);
  bool denies = false;
  bool complete = true;
  for (const Question& question : questions) {
    const Analysis analysis = engine.analyze(question);
    denies |= analysis.verdict == Verdict::kDeny;
    complete &= analysis.verdict != Verdict::kUnknown && analysis.errors.empty();
    arguments.format == "jsonl" ? write_json(output.stream(), analysis) : write_text(output.stream(), analysis);
  }
  output.commit();
  return denies ? ExitCode::kFindings : exit_code(complete);
}

}  // namespace

Command analyze_command() {
  Flag model = model_flag("The access model that checks the user");
  model.repeatable = false;
  return {
      .name = "analyze",
      .summary = "Decide whether a query is allowed, and print its SQL with the user's masks and row filters applied",
      .formats = {"text", "jsonl"},
      .flags = {model,
                {.name = "--user", .value = "NAME", .help = "Whose rights, masks and row filters apply"},
                {.name = "--query", .value = "SQL", .help = "One statement"},
                {.name = "--role", .value = "NAME", .help = "The active role, as set by SET ROLE"},
                {.name = "--queries",
                 .value = "FILE",
                 .help = R"(JSON Lines of {"user","query"}; makes jsonl the default format)"},
                {.name = "--compute", .value = "NAME", .help = "With --model databricks, the cluster or warehouse"},
                {.name = "--style",
                 .help = "Write each view as a subquery (the default), or once as a CTE",
                 .choices = {"subquery", "cte"}},
                {.name = "--to",
                 .help = "Translate, as expand does",
                 .choices = {"spark", "trino", "ansi", "substrait"}}},
      .examples = {"ddl/ ranger.json --model ranger --user dana --query 'SELECT * FROM crm.customers'"},
      .run = run_analyze};
}

}  // namespace viewshed::cli
