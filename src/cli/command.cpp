#include "command.h"

#include <algorithm>

namespace viewshed::cli {

std::span<const Command> commands() {
  static const std::vector<Command> all = {
      audit_command(),        //
      fix_command(),          //
      who_command(),          //
      check_command(),        //
      analyze_command(),      //
      lineage_command(),      //
      expand_command(),       //
      parse_command(),        //
      lint_command(),         //
      plan_command(),         //
      snapshot_command(),     //
      diff_command(),         //
      rules_command(),        //
      completions_command(),  //
  };
  return all;
}

const RuleInfo* find_rule(std::string_view id) {
  const auto rule = std::ranges::find(every_rule(), id, &RuleInfo::id);
  return rule == every_rule().end() ? nullptr : &*rule;
}

std::vector<Flag> flags_of(const Command& command) {
  std::vector<Flag> flags = command.flags;
  const auto add = [&](Flag flag) { flags.push_back(std::move(flag)); };
  if (command.takes_log)
    add({.name = "--queries", .value = "FILE", .help = R"(A query log, as JSON Lines of {"sql","user"})"});
  if (!command.formats.empty()) {
    add({.name = "--format",
         .help = "The output format (default " + command.formats.front() + ")",
         .choices = command.formats});
  }
  const bool migrates = std::ranges::find(flags, "--target", &Flag::name) != flags.end();
  if (command.operands != Operands::kScripts && command.operands != Operands::kWord) {
    add({.name = "--include",
         .value = "PATTERN",
         .help = std::string(migrates ? "Move" : "From a metastore, read") + " only these: db or db.name, with * and ?",
         .repeatable = true});
    add({.name = "--exclude",
         .value = "PATTERN",
         .help = migrates ? "Do not migrate these databases, tables or views"
                          : "From a metastore, leave these out, unless a view names them",
         .repeatable = true});
  }
  add({.name = "--dialect",
       .help = "The SQL dialect. Given once, it applies to all sources; repeated, to the sources after it (default: "
               "detected per file, else hive)",
       .choices = {"hive", "spark", "trino", "drill"},
       .repeatable = true});
  add({.name = "--estate",
       .value = "NAME",
       .help = "Treat the sources that follow as a separate metastore or workspace, called NAME",
       .repeatable = true});
  add({.name = "--set",
       .value = "KEY=VALUE",
       .help = "Set a Hive, Spark or Hadoop setting, or a script variable",
       .repeatable = true});
  add({.name = "--database", .value = "NAME", .help = "The current database (default: default)"});
  add({.name = "--encoding", .value = "NAME", .help = "The encoding of files with no byte order mark (default UTF-8)"});
  add({.name = "--as-of",
       .value = "DATE",
       .help = "The date for evaluating Ranger's validity periods (default today)"});
  add({.name = "--threads", .value = "N", .help = "The number of threads (default 0: one per core)"});
  if (command.operands != Operands::kWord) {
    add({.name = "--config", .value = "FILE", .help = "The configuration (default: viewshed.toml, if it is here)"});
    add({.name = "--no-config", .help = "Read no configuration file"});
  }
  const bool writes_folder = command.name == "plan";
  add({.name = "--output",
       .value = writes_folder ? "DIR" : "FILE",
       .help = writes_folder ? "The plan's folder" : "Write the output to this file, atomically"});
  add({.name = "--quiet", .help = "Print only fatal errors to standard error"});
  return flags;
}

}  // namespace viewshed::cli
