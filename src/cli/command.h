#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "viewshed/viewshed.h"

/// A command is one file of `commands/` that returns a `Command`. Parsing, help and completions all follow from that.
namespace viewshed::cli {

inline constexpr int kMaxThreads = 1024;

enum class ExitCode : std::uint8_t {
  kSuccess = 0,
  /// A finding at or above `--fail-on`, or access denied.
  kFindings = 1,
  /// Bad usage, a source that cannot be read, or output that cannot be written.
  kFailure = 2,
  /// Something was declined, is broken or is unknown.
  kIncomplete = 3,
};

/// Shown with a pointer to the command's help.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Flag {
  /// With its dashes.
  std::string name;
  /// What help calls the value, such as `FILE`. Empty for a switch, unless there are `choices`.
  std::string value;
  std::string help;
  std::vector<std::string> choices;
  bool required = false;
  bool repeatable = false;

  [[nodiscard]] bool is_switch() const { return value.empty() && choices.empty(); }
};

/// What a command takes besides flags.
enum class Operands : std::uint8_t {
  kSources,
  kOptionalSources,
  /// Sources after `--old`, and sources after `--new`.
  kTwoStates,
  kScripts,
  kWord,
};

struct Arguments {
  std::vector<Source> sources;
  /// Those after `--old`.
  std::vector<Source> old_sources;
  Options options;
  /// The severities and ignores of the configuration file.
  Policy policy;
  /// The operand of a command that takes `Operands::kWord`.
  std::optional<std::string> word;
  /// One of the command's formats.
  std::string format;
  /// Those in force where `--view`, `--table`, `--query` or `--queries` stood.
  Dialect subject_dialect = Dialect::kHive;
  std::string subject_estate;
  /// Empty for standard output.
  std::string output;
  bool quiet = false;
  /// The values of each flag that was given, on the command line or in the configuration file.
  std::map<std::string, std::vector<std::string>, std::less<>> flags;
  /// Keeps what the command loads, so that a process that is about to end need not free it.
  std::list<Warehouse>* loaded = nullptr;

  [[nodiscard]] bool has(std::string_view flag) const { return flags.contains(flag); }

  [[nodiscard]] std::vector<std::string> values(std::string_view flag) const {
    const auto found = flags.find(flag);
    return found == flags.end() ? std::vector<std::string>() : found->second;
  }

  [[nodiscard]] std::optional<std::string> value(std::string_view flag) const {
    return has(flag) ? std::optional(values(flag).back()) : std::nullopt;
  }
};

struct Command {
  std::string name;
  std::string summary;
  Operands operands = Operands::kSources;
  /// For `Operands::kWord`: its name and meaning.
  Flag word;
  /// The first is the default; with `--queries`, `jsonl` is, if it is one.
  std::vector<std::string> formats;
  /// Besides those that every command takes.
  std::vector<Flag> flags;
  /// What follows `viewshed NAME` in each example of the help.
  std::vector<std::string> examples;
  /// What stops it is thrown, with a message for the user.
  ExitCode (*run)(const Arguments& arguments) = nullptr;
  /// It has `--queries`, for `Options::query_log`.
  bool takes_log = false;
};

Command audit_command();
Command fix_command();
Command check_command();
Command analyze_command();
Command who_command();
Command lineage_command();
Command expand_command();
Command parse_command();
Command lint_command();
Command plan_command();
Command snapshot_command();
Command diff_command();
Command rules_command();
Command completions_command();

/// In the order of the help.
std::span<const Command> commands();

/// Among the rules of every command. Null if there is none.
const RuleInfo* find_rule(std::string_view id);

/// The command's own flags, then those that it shares.
std::vector<Flag> flags_of(const Command& command);

}  // namespace viewshed::cli
