#include <iostream>
#include <set>

#include "inputs.h"
#include "viewshed/write.h"

namespace viewshed::cli {
namespace {

ExitCode run_expand(const Arguments& arguments) {
  const ExpansionStyle style = arguments.value("--style") == "cte" ? ExpansionStyle::kCte : ExpansionStyle::kSubquery;
  const ExpansionLanguage to =
      expansion_language_named(arguments.value("--to").value_or("")).value_or(ExpansionLanguage::kOwn);
  std::set<std::string> noted;
  const auto answer = [&](const Warehouse& warehouse, std::span<const Subject> batch, Output& output) {
    const SqlLayout layout{.in_script = arguments.has("--all") || arguments.has("--queries"),
                           .for_terminal = output.is_terminal()};
    bool complete = true;
    for (const Expansion& expansion : warehouse.expand(batch, style, to)) {
      complete &= expansion.errors.empty();
      if (arguments.format == "jsonl") {
        write_json(output.stream(), expansion);
        continue;
      }
      write_sql(output.stream(), expansion, layout);
      if (arguments.quiet) continue;
      const std::string name = expansion.id.value_or(Id{"query"}).text;
      for (const Error& error : expansion.errors) write_text(std::clog, error, "error", name);
      for (const std::string& note : expansion.notes) {
        if (noted.insert(note).second) std::clog << "note: " << note << '\n';
      }
    }
    return complete;
  };
  return answer_each_subject(arguments, answer);
}

}  // namespace

Command expand_command() {
  return {.name = "expand",
          .summary = "Replace views by their definitions",
          .operands = Operands::kOptionalSources,
          .formats = {"sql", "jsonl"},
          .flags = subject_flags({{.name = "--style",
                                   .help = "Write each view as a subquery (the default), or once as a CTE",
                                   .choices = {"subquery", "cte"}},
                                  {.name = "--to",
                                   .help = "Translate to Spark, Trino and Athena, standard SQL, or a Substrait plan",
                                   .choices = {"spark", "trino", "ansi", "substrait"}}}),
          .examples = {"ddl/ --query 'SELECT * FROM mart.report' --style cte", "ddl/ --view mart.report --to trino"},
          .run = run_expand};
}

}  // namespace viewshed::cli
