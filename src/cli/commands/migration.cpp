#include <algorithm>
#include <iostream>

#include "folder.h"
#include "inputs.h"
#include "review.h"

// `lint` and `plan`, which take a migration in the same words.
namespace viewshed::cli {
namespace {

Flag target_flag() {
  Flag flag{.name = "--target", .help = "The system to migrate to", .required = true};
  for (const Target target : kTargets) flag.choices.emplace_back(to_string(target));
  return flag;
}

/// Takes `--include` and `--exclude` out of the arguments: what crosses their border shows only if all is loaded.
Migration take_migration(Arguments& arguments) {
  return {.target = *target_named(*arguments.value("--target")),
          .include = std::exchange(arguments.options.include, {}),
          .exclude = std::exchange(arguments.options.exclude, {}),
          .catalog = arguments.value("--catalog").value_or(""),
          .connection = arguments.value("--connection").value_or("")};
}

ExitCode run_lint(const Arguments& given) {
  Arguments arguments = given;
  const Migration migration = take_migration(arguments);
  const auto lint = [&](const Warehouse& warehouse, const Policy& policy) {
    return value_of(warehouse.lint(migration, policy));
  };
  return review(arguments, lint, rules(migration.target));
}

ExitCode run_plan(const Arguments& given) {
  if (given.output.empty()) throw UsageError("give the plan's folder with -o DIR");
  Arguments arguments = given;
  const Migration migration = take_migration(arguments);
  const Plan plan = value_of(load(arguments).plan(migration));
  write_folder(arguments.output, plan.files);
  Output summary("");
  write_text(summary.stream(), plan);
  summary.stream() << "\nWrote " << plan.files.size() << " files to " << printable(arguments.output)
                   << "; start with plan.csv. Nothing was run.\n";
  summary.commit();
  const bool is_blocked = std::ranges::count(plan.objects, Plan::Status::kBlocked, &Plan::Object::status) > 0;
  if (is_blocked && arguments.value("--fail-on") == "blocked") return ExitCode::kFindings;
  return exit_code(plan.coverage.is_complete());
}

}  // namespace

Command lint_command() {
  return {.name = "lint",
          .summary = "Find what blocks a migration",
          .formats = review_formats(),
          .flags = review_flags({target_flag()}),
          .examples = {"ddl/ mounts.json --dialect spark --target unity-catalog",
                       "thrift://metastore:9083 --target lake-formation --include sales --format html -o lint.html"},
          .run = run_lint};
}

Command plan_command() {
  return {
      .name = "plan",
      .summary = "Write a migration plan and its scripts to a folder",
      .flags = {target_flag(),
                {.name = "--catalog",
                 .value = "NAME",
                 .help =
                     "The catalog (main in Unity Catalog), the AWS account id, or Drill's file plugin (default dfs)"},
                {.name = "--fail-on",
                 .help = "With blocked, give exit code 1 if anything is blocked (default never)",
                 .choices = {"blocked", "never"}},
                {.name = "--connection",
                 .value = "NAME",
                 .help = "Glue's connection to the metastore (default hive_metastore)"}},
      .examples = {"ddl/ mounts.json --dialect spark --target unity-catalog --catalog prod -o plan",
                   "thrift://metastore:9083 --target drill --include sales -o views"},
      .run = run_plan};
}

}  // namespace viewshed::cli
