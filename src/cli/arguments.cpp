#include "arguments.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <filesystem>
#include <iostream>
#include <map>

#include "config.h"
#include "inputs.h"
#include "output.h"
#include "viewshed/write.h"

namespace viewshed::cli {
namespace {

constexpr const char* kExitCodes = R"(
Exit codes:
  0  nothing below applies
  1  a finding at or above --fail-on, or access denied
  2  bad usage, a source that cannot be read, or output that cannot be written
  3  an object or statement is broken or was not analysed, or an answer is unknown)";

std::string example_line(const Command& command, const std::string& example) {
  return "  viewshed " + command.name + " " + example + "\n";
}

CLI::Option* declare(CLI::App& app, const Flag& flag) {
  const bool has_short_name = flag.name == "--output" || flag.name == "--quiet";
  const std::string names = has_short_name ? flag.name.substr(1, 2) + "," + flag.name : flag.name;
  if (flag.is_switch()) return app.add_flag(names)->description(flag.help);
  // The configuration file may give what is required, so that is checked later.
  CLI::Option* option = app.add_option(names)->description(flag.help + (flag.required ? " (required)" : ""));
  option->type_name(flag.choices.empty() ? flag.value : CLI::detail::join(flag.choices, "|"));
  if (flag.repeatable) option->take_all();
  if (!flag.choices.empty()) option->transform(CLI::IsMember(flag.choices, CLI::ignore_case).description(""));
  if (flag.name == "--threads") option->check(CLI::Range(0, kMaxThreads).description(""));
  return option;
}

void declare_operands(CLI::App& app, const Command& command) {
  const auto add_many = [&](const char* name, const char* help) {
    return app.add_option(name)->description(help)->expected(1, -1)->allow_extra_args();
  };
  if (command.operands == Operands::kWord) {
    CLI::Option* word = app.add_option(command.word.name)->description(command.word.help);
    if (!command.word.choices.empty()) word->check(CLI::IsMember(command.word.choices))->required();
  } else if (command.operands == Operands::kScripts) {
    add_many("FILE", "Scripts, or - for standard input");
  } else {
    add_many("SOURCE", "thrift://host:port; scripts, exports and site files; folders of them; or - for standard input");
  }
}

void declare(CLI::App& program) {
  program.set_version_flag("--version", "viewshed " + std::string(version()));
  program.require_subcommand(0, 1);
  program.get_formatter()->enable_footer_formatting(false);
  std::string first_examples = "Examples:\n";
  for (const Command& command : commands()) {
    CLI::App& app = *program.add_subcommand(command.name, command.summary);
    declare_operands(app, command);
    for (const Flag& flag : flags_of(command)) declare(app, flag);
    std::string examples = "Examples:\n";
    for (const std::string& example : command.examples) examples += example_line(command, example);
    app.footer(examples + kExitCodes);
    first_examples += example_line(command, command.examples.at(0));
  }
  program.footer(first_examples + kExitCodes);
}

/// `--dialect` and `--estate` apply by position.
void place_sources(const CLI::App& app, Arguments& arguments) {
  Source current;
  if (arguments.values("--dialect").size() == 1) current.dialect = dialect_named(*arguments.value("--dialect"));
  std::map<std::string, std::size_t> seen;
  std::optional<Dialect> subject_dialect;
  std::optional<std::string> subject_estate;
  std::vector<Source>* side = &arguments.sources;
  std::optional<std::string> estate_of_both_sides;
  for (const CLI::Option* option : app.parse_order()) {
    const std::string name = option->get_name();
    const std::size_t index = seen[name]++;
    if (name == "--dialect") {
      current.dialect = dialect_named(option->results().at(index));
    } else if (name == "--estate") {
      current.estate = option->results().at(index);
    } else if (name == "--old" || name == "--new") {
      if (!estate_of_both_sides && !side->empty()) throw UsageError("each SOURCE must follow --old or --new");
      std::vector<Source>* next = name == "--old" ? &arguments.old_sources : &arguments.sources;
      if (!estate_of_both_sides) estate_of_both_sides = current.estate;
      if (std::exchange(side, next) != next) current.estate = *estate_of_both_sides;
      // A switch has a value of its own only if it is written as --old=SOURCE.
      current.path = option->results().at(index);
      if (current.path != "true") side->push_back(current);
    } else if (name == "SOURCE" || name == "FILE") {
      current.path = option->results().at(index);
      side->push_back(current);
    } else if (name == "--view" || name == "--table" || name == "--column" || name == "--query" ||
               name == "--queries") {
      if (seen.contains("--dialect")) subject_dialect = current.dialect;
      if (seen.contains("--estate")) subject_estate = current.estate;
    }
  }
  arguments.subject_dialect = subject_dialect.value_or(current.dialect.value_or(Dialect::kHive));
  arguments.subject_estate = subject_estate.value_or(current.estate);
}

Options options_of(const Arguments& arguments) {
  Options options;
  options.database = arguments.value("--database").value_or(options.database);
  if (options.database.empty()) throw UsageError("--database takes a name");
  for (const std::string& setting : arguments.values("--set")) {
    const std::size_t equals = setting.find('=');
    if (equals == 0 || equals == std::string::npos) throw UsageError("--set takes KEY=VALUE");
    options.settings.emplace_back(setting.substr(0, equals), setting.substr(equals + 1));
  }
  CLI::detail::lexical_cast(arguments.value("--threads").value_or("0"), options.threads);
  for (const std::string& name : arguments.values("--model")) options.models.push_back(*model_named(name));
  options.include = arguments.values("--include");
  options.exclude = arguments.values("--exclude");
  options.encoding = arguments.value("--encoding").value_or("");
  options.as_of = arguments.value("--as-of").value_or("");
  return options;
}

void check_inputs(const Arguments& arguments) {
  std::vector<std::string> inputs = arguments.values("--queries");
  for (const char* flag : {"--baseline", "--config"})
    std::ranges::move(arguments.values(flag), std::back_inserter(inputs));
  for (const Source& source : arguments.sources) inputs.push_back(source.path);
  for (const Source& source : arguments.old_sources) inputs.push_back(source.path);
  if (std::ranges::count(inputs, "-") > 1) throw UsageError("standard input (-) can be read only once");
  for (const std::string& input : inputs) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(input, ignored) &&
        std::filesystem::equivalent(input, arguments.output, ignored)) {
      throw std::runtime_error("-o would overwrite the input " + arguments.output);
    }
  }
}

void check_required(const Command& command, const Arguments& arguments) {
  for (const Flag& flag : command.flags) {
    if (flag.required && !arguments.has(flag.name)) {
      throw UsageError(flag.name + " is required" +
                       (flag.choices.empty() ? "" : ": " + CLI::detail::join(flag.choices, ", ")));
    }
  }
  if (command.operands == Operands::kSources && arguments.sources.empty()) {
    throw UsageError("a SOURCE is required, here or in viewshed.toml");
  }
  if (command.operands == Operands::kTwoStates && (arguments.sources.empty() || arguments.old_sources.empty())) {
    throw UsageError("give a SOURCE after --old, and one after --new");
  }
}

Arguments arguments_of(const Command& command, const CLI::App& app, std::list<Warehouse>& loaded) {
  Arguments arguments{.loaded = &loaded};
  for (const CLI::Option* option : app.get_options()) {
    if (!option->empty()) arguments.flags[option->get_name()] = option->results();
  }
  if (command.operands == Operands::kWord) arguments.word = arguments.value(command.word.name);
  const Config config = command.operands == Operands::kWord ? Config() : find_config(arguments);
  take_options(config, command, arguments);
  place_sources(app, arguments);
  if (arguments.sources.empty() && command.operands != Operands::kScripts) take_sources(config, arguments);
  check_required(command, arguments);
  arguments.options = options_of(arguments);
  arguments.options.skips = config.skips;
  arguments.options.acceptances = config.acceptances;
  arguments.options.labels = config.labels;
  arguments.options.assertions = config.assertions;
  arguments.policy = config.policy;
  if (!command.formats.empty()) {
    const bool is_batch = arguments.has("--queries") && std::ranges::count(command.formats, "jsonl") > 0;
    arguments.format = arguments.value("--format").value_or(is_batch ? "jsonl" : command.formats[0]);
  }
  arguments.output = arguments.value("--output").value_or("");
  if (arguments.output == "-") arguments.output.clear();
  arguments.quiet = arguments.has("--quiet");
  check_inputs(arguments);
  if (command.takes_log && arguments.has("--queries")) arguments.options.query_log = logged_questions(arguments);
  return arguments;
}

ExitCode refuse(const CLI::App& program, const std::exception& error) {
  const std::vector<CLI::App*> used = program.get_subcommands();
  std::cerr << "viewshed: " << printable(error.what()) << "\nSee 'viewshed "
            << (used.empty() ? "" : used.front()->get_name() + " ") << "--help'.\n";
  return ExitCode::kFailure;
}

}  // namespace

ExitCode run_command_line(int argc, const char* const* argv, std::list<Warehouse>& loaded) {
  CLI::App program("Finds what Hive and Spark views really read, and the paths by which they skip access controls.",
                   "viewshed");
  declare(program);
  try {
    program.parse(argc, argv);
    for (const Command& command : commands()) {
      const CLI::App& app = *program.get_subcommand(command.name);
      if (app.parsed()) return command.run(arguments_of(command, app, loaded));
    }
    std::cerr << program.help();
    return ExitCode::kFailure;
  } catch (const CLI::Success& request) {
    program.exit(request);
    Output("").commit();
    return ExitCode::kSuccess;
  } catch (const CLI::ExtrasError&) {
    const std::string word = program.remaining(/*recurse=*/true).at(0);
    const bool is_command = program.get_subcommands().empty() && !word.starts_with('-');
    if (is_command && word == "collect")
      return refuse(program,
                    UsageError("collect comes with the Python package; install viewshed[aws] or viewshed[databricks]"));
    return refuse(program, UsageError((is_command ? "there is no command " : "did not expect ") + word));
  } catch (const CLI::ParseError& error) {
    return refuse(program, error);
  } catch (const UsageError& error) {
    return refuse(program, error);
  }
}

}  // namespace viewshed::cli
