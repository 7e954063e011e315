#include "sources/embedded/shell.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <set>

#include "sources/code/included.h"
#include "sources/definitions.h"
#include "sources/embedded/runs.h"
#include "sources/embedded/shell_trace.h"
#include "sources/embedded/words.h"
#include "sources/engines.h"

namespace viewshed::sources {
namespace embedded {
namespace {

bool is_shell(const InputFile& file) {
  if (is_one_of(file.extension, {".sh", ".bash", ".ksh", ".zsh"})) return true;
  const std::string_view text = file.text.text();
  if (!text.starts_with("#!")) return false;
  const std::vector<std::string_view> words =
      absl::StrSplit(text.substr(0, text.find_first_of("\r\n")), absl::ByAnyChar(" \t\r"));
  return std::ranges::any_of(words, [](std::string_view word) { return program_named(word) == Program::kShell; });
}

/// For a script that only keeps SQL in variables, for another script to run.
std::string_view other_engine_in_strings(std::string_view script) {
  if (mentions_client(script)) return {};
  return other_engine_in(Place::whole("", absl::StrReplaceAll(script, {{"\"", " "}})));
}

SourceRun run_of(const Place& source, const FileRun& call, const InputFile& file) {
  SourceRun run{.path = source.source->name()};
  for (const auto& [key, value] : call.settings) {
    const std::string_view name = absl::StripPrefix(key, "hivevar:");
    const bool is_set = std::ranges::any_of(
        file.settings, [name](const auto& setting) { return absl::StripPrefix(setting.first, "hivevar:") == name; });
    if (!is_set && !absl::StrContains(value, "${") && absl::StrContains(source.text(), absl::StrCat(name, "}"))) {
      run.settings.emplace_back(key, value);
    }
  }
  return run;
}

void add_files_run(const ShellTrace& trace, const Place& text, const InputFile& file, Reading& reading) {
  std::set<std::uint32_t> reported;
  for (const FileRun& call : trace.files_run) {
    // The folder that the script runs in is not known, so a path counts by its end.
    std::string_view path = call.path;
    path.remove_prefix(std::min(path.find_first_not_of("./"), path.size()));
    if (path.empty() || mentions(path.substr(path.rfind('/') + 1), {"${", "*", "?"})) continue;
    if (const auto source = code::open_included(file, text.source->name(), absl::StrCat("\"", path, "\""))) {
      reading.source_runs.push_back(run_of(source->text, call, file));
    } else if (reported.insert(call.origin).second) {
      reading.leave_unread("the file that this command runs is not among the sources; add it, or correct the path",
                           text_at(text, call.origin, " "));
    }
  }
}

}  // namespace

void read_commands(const Place& text, const InputFile& file, Reading& reading) {
  const ShellTrace trace = trace_shell(text);
  const std::size_t errors = reading.report.errors.size();
  add_runs(trace.runs, text, file, reading);
  add_files_run(trace, text, file, reading);
  std::optional<std::size_t> unread = find_definition(trace.unexplained);
  if (!unread) unread = find_path_query(trace.unexplained);
  if (trace.fault && (unread || !trace.runs.empty())) {
    const std::uint32_t origin = trace.fault->origin;
    return reading.leave_unread(absl::StrCat("the rest of the script was not read: ", trace.fault->message),
                                text_at(text, origin, " "));
  }
  const auto is_about_file = [](const Problem& error) { return error.code == ProblemCode::kUnreadFile; };
  if (!unread || std::ranges::any_of(std::span(reading.report.errors).subspan(errors), is_about_file)) return;
  if (const std::string_view engine = trace.runs.empty() ? other_engine_in_strings(text.text()) : ""; !engine.empty()) {
    return skip_as_other_engine(engine, reading);
  }
  const auto begin = static_cast<std::uint32_t>(text.span.begin + *unread);
  reading.leave_unread(
      "this statement was not read, since it is not seen to reach a client such as hive or beeline; move it to a "
      ".sql file, or [[skip]] the file in viewshed.toml",
      text_at(text, begin, " "));
}

void skip_as_other_engine(std::string_view engine, Reading& reading) {
  std::vector<std::string>& assumptions = reading.report.assumptions;
  std::string assumption = absl::StrCat("Skipped as SQL for ", engine);
  if (std::ranges::count(assumptions, assumption) == 0) assumptions.push_back(std::move(assumption));
}

void skip_if_empty(const InputFile& file, Reading& reading) {
  if (reading.scripts.empty() && reading.report.errors.empty()) {
    reading.report.files_skipped.push_back(file.text.source->name());
  }
}

}  // namespace embedded

bool is_shell_with_sql(const InputFile& file) {
  const std::string_view text = file.text.text();
  return embedded::is_shell(file) &&
         (embedded::mentions_client(text) || find_definition(text) || find_path_query(text));
}

void read_shell(const InputFile& file, Reading& reading) {
  embedded::read_commands(file.text, file, reading);
  embedded::skip_if_empty(file, reading);
}

}  // namespace viewshed::sources
