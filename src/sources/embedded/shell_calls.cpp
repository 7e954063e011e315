#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <utility>

#include "sources/embedded/shell_tracer.h"
#include "sources/embedded/words.h"

namespace viewshed::sources::embedded {
namespace {

TracedText joined(std::span<const TracedText> words) {
  TracedText text;
  for (const TracedText& word : words) {
    if (&word != words.data()) text.push_back(' ', text.origin(text.size()));
    text.append(word);
  }
  return text;
}

/// As `echo -e` and `printf` read it.
TracedText unescaped(const TracedText& text) {
  if (!absl::StrContains(text.text(), '\\')) return text;
  TracedText result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view pair = text.text().substr(i, 2);
    const char byte = pair == "\\n" ? '\n' : pair == "\\t" ? '\t' : pair[0];
    result.push_back(byte, text.origin(i));
    if (byte != pair[0] || pair == "\\\\") ++i;
  }
  return result;
}

TracedText echoed(std::span<const TracedText> arguments, std::uint32_t origin) {
  std::string options;
  for (; !arguments.empty() && is_one_of(arguments[0].text(), {"-e", "-n", "-en", "-ne"});
       arguments = arguments.subspan(1)) {
    options += arguments[0].text();
  }
  TracedText line = absl::StrContains(options, 'e') ? unescaped(joined(arguments)) : joined(arguments);
  if (!absl::StrContains(options, 'n')) line.push_back('\n', origin);
  return line;
}

/// Fills in `format` once, and takes the values that it used off `values`.
TracedText formatted(const TracedText& format, std::span<const TracedText>& values) {
  TracedText result;
  const std::string_view text = format.text();
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%' || text.substr(i, 2) == "%%") {
      result.push_back(text[i], format.origin(i));
      if (text[i] == '%') ++i;
      continue;
    }
    const std::size_t letter = std::min(text.find_first_not_of("0123456789.-+", i + 1), text.size());
    if (!values.empty()) {
      const bool is_padded = letter > i + 1;
      result.append(is_padded ? TracedText::placeholder("printf", format.origin(i), TracedText::Unknown::kUnnamed)
                              : values[0]);
      values = values.subspan(1);
    }
    i = letter;
  }
  return result;
}

/// The name of the placeholder for what a program prints.
std::string_view output_name(std::string_view program) {
  const std::string_view name = leading_name(program.substr(program.rfind('/') + 1));
  return name.empty() ? "output" : name;
}

bool prints_nothing(std::string_view name) {
  return is_one_of(name, {"[", "test", "true", "false", "cd", "set", "sleep", "rm", "mkdir", "trap", "wait", "kinit"});
}

/// Such a file sets up a login, and none of the script's own variables.
bool is_profile(std::string_view path) { return mentions(path, {"profile", "bashrc", "bin/activate"}); }

}  // namespace

void ShellTracer::call(const Command& command, const Streams& streams) {
  std::span<const Word> words = command.words;
  // `$(< file)`
  if (words.empty() && streams.input != nullptr) write(*streams.input, streams);
  if (!words.empty() && words[0].size() == 1) {
    const std::string_view name = words[0][0].text.text();
    if (is_one_of(name, {"export", "readonly"})) return declare(words.subspan(1), false);
    if (is_one_of(name, {"local", "declare", "typeset"})) return declare(words.subspan(1), !frames_.empty());
  }
  variables_.open_layer();
  while (!words.empty() && assign(words[0], false)) words = words.subspan(1);
  // Assignments before a command are only for that command.
  for (auto& [name, variable] : variables_.close_layer()) {
    if (words.empty()) variables_.set(name, std::move(variable));
  }
  const Fields fields = expand_to_fields(words);
  if (fields.empty() || budget_ == 0) return;
  const std::string_view name = fields[0].text();
  const Arguments arguments = Arguments(fields).subspan(1);
  if (const auto function = functions_.find(name);
      function != functions_.end() && (frames_.empty() || frames_.back().function != function->second)) {
    follow_function(*function->second, Fields(arguments.begin(), arguments.end()), streams);
  } else if (!call_printer(name.substr(name.rfind('/') + 1), arguments, streams) &&
             !call_builtin(name, arguments, streams)) {
    call_program(fields, streams);
  }
}

bool ShellTracer::assign(const Word& word, bool is_local) {
  if (word.empty() || word[0].is_quoted) return false;
  const std::string_view start = word[0].text.text();
  const std::string name(leading_name(start));
  const std::string_view symbol = start.substr(name.size());
  const bool appends = symbol.starts_with("+=");
  if (name.empty() || (!symbol.starts_with('=') && !appends && !symbol.starts_with('['))) return false;
  const Variable* found = variables_.find(name);
  const std::optional<Variable> before =
      found != nullptr && (appends || is_local) ? std::optional(*found) : std::nullopt;
  spend(before ? before->bytes() : 0);
  if (is_local) frames_.back().hidden.try_emplace(name, before);
  Variable variable = appends && before ? *before : Variable();
  if (word.back().kind == WordPart::Kind::kArray) {
    variable.is_array = true;
    std::ranges::move(values_of(word.back()), std::back_inserter(variable.texts));
    variables_.set(name, std::move(variable));
    return true;
  }
  TracedText value = word[0].text.slice(name.size() + (appends ? 2 : 1));
  value.append(expand({word.begin() + 1, word.end()}));
  if (symbol.starts_with('[')) {
    variables_.forget(name, origin_);
  } else if (variable.texts.empty()) {
    set_variable(name, std::move(value));
  } else if (spend(variable.texts.size() * value.size())) {
    for (TracedText& text : variable.texts) text.append(value);
    variables_.set(name, std::move(variable));
  }
  return true;
}

void ShellTracer::set_variable(std::string_view name, TracedText value) {
  if (value.unknown() == TracedText::Unknown::kUnnamed) return variables_.forget(name, origin_);
  if (value.unknown() == TracedText::Unknown::kFile) value = TracedText::placeholder(name, origin_, value.unknown());
  variables_.set(name, {{std::move(value)}});
}

void ShellTracer::declare(std::span<const Word> words, bool is_local) {
  for (const Word& word : words) {
    if (assign(word, is_local)) continue;
    const TracedText text = expand(word);
    const std::string name(leading_name(text.text()));
    if (name.size() < text.size() && text.text()[name.size()] == '=') {
      set_variable(name, text.slice(name.size() + 1));
    } else if (is_local && !name.empty()) {
      const Variable* before = variables_.find(name);
      spend(before != nullptr ? before->bytes() : 0);
      frames_.back().hidden.try_emplace(name, before != nullptr ? std::optional(*before) : std::nullopt);
      variables_.set(name, {Fields(1)});
    }
  }
}

bool ShellTracer::call_printer(std::string_view name, Arguments arguments, const Streams& streams) {
  const TracedText unknown = TracedText::placeholder("input", origin_, TracedText::Unknown::kUnnamed);
  const TracedText& input = streams.input != nullptr ? *streams.input : unknown;
  if (name == "echo") {
    write(echoed(arguments, origin_), streams);
  } else if (name == "printf") {
    call_printf(arguments, streams);
  } else if (name == "cat" && !arguments.empty()) {
    for (const TracedText& path : arguments) write(path.text() == "-" ? input : contents_of(path.text()), streams);
  } else if (name == "cat" || name == "envsubst") {
    write(input, streams);
  } else if (name == "tee") {
    const bool appends = !arguments.empty() && arguments[0].text() == "-a";
    for (const TracedText& path : arguments.subspan(appends ? 1 : 0)) write_file(path.text(), input, appends);
    write(input, streams);
  } else {
    return false;
  }
  return true;
}

void ShellTracer::call_printf(Arguments arguments, const Streams& streams) {
  std::string_view variable;
  if (arguments.size() > 1 && arguments[0].text() == "-v") {
    variable = arguments[1].text();
    arguments = arguments.subspan(2);
  }
  if (arguments.empty()) return;
  const TracedText format = unescaped(arguments[0]);
  Arguments values = arguments.subspan(1);
  TracedText text;
  for (std::size_t left = values.size() + 1; values.size() < left && spend(format.size());) {
    left = values.size();
    text.append(formatted(format, values));
    if (values.empty()) break;
  }
  variable.empty() ? write(text, streams) : set_variable(variable, std::move(text));
}

bool ShellTracer::call_builtin(std::string_view name, Arguments arguments, const Streams& streams) {
  if (name == "eval") {
    follow_text(joined(arguments), streams);
  } else if (name == "read") {
    call_read(arguments, streams);
  } else if (is_one_of(name, {"let", "unset", "getopts", "mapfile", "readarray"})) {
    const TracedText text = joined(arguments);
    for (const std::string_view word : absl::StrSplit(text.text(), absl::ByAnyChar(" ()+-*/%=<>;,!"))) {
      if (variables_.find(word) != nullptr) variables_.forget(word, origin_);
    }
  } else if (name == "." || name == "source") {
    if (!arguments.empty() && !is_profile(arguments[0].text())) {
      spend(variables_.forget_settings(origin_) * (sizeof(Variable) + variables_.depth()));
    }
  } else if (name == "shift") {
    if (frames_.empty() || !frames_.back().arguments) return true;
    Fields& left = *frames_.back().arguments;
    std::uint32_t count = 1;
    if (!arguments.empty() && !absl::SimpleAtoi(arguments[0].text(), &count)) count = 1;
    if (spend(left.size()) && count <= left.size()) left.erase(left.begin(), left.begin() + count);
  } else if (name == "exit") {
    // A failure in a branch is a check, which a run that succeeds gets past.
    int status = 0;
    const bool fails = !arguments.empty() && absl::SimpleAtoi(arguments[0].text(), &status) && status != 0;
    if (!fails || branch_ == 0) jump(exits_);
  } else if (is_one_of(name, {"return", "break", "continue"})) {
    jump(name == "return" ? returns_ : breaks_);
  } else if (name == ":") {
    // Text given to it is a comment.
    explain(joined(arguments));
    if (streams.input != nullptr) explain(*streams.input);
  } else {
    return prints_nothing(name);
  }
  return true;
}

void ShellTracer::call_read(Arguments arguments, const Streams& streams) {
  // With an empty delimiter it reads all of its input.
  const auto delimiter = std::ranges::adjacent_find(arguments, [](const TracedText& option, const TracedText& value) {
    return option.text().starts_with('-') && option.text().ends_with('d') && value.empty();
  });
  if (delimiter != arguments.end() && streams.input != nullptr && !arguments.back().empty()) {
    if (spend(streams.input->size())) set_variable(arguments.back().text(), *streams.input);
    return;
  }
  for (const TracedText& name : arguments) variables_.forget(leading_name(name.text()), origin_);
}

void ShellTracer::call_program(Arguments words, const Streams& streams) {
  const Invocation invocation = find_invocation(words);
  switch (invocation.program) {
    case Program::kHive:
    case Program::kSpark:
    case Program::kImpala:
    case Program::kTrino:
    case Program::kAthena: call_client(invocation, streams); break;
    case Program::kOtherDatabase: call_other_database(invocation.arguments, streams); break;
    case Program::kShell:
    case Program::kSwitchUser:
    case Program::kSsh:
      variables_.open_layer();
      if (const Arguments command = command_arguments(invocation); !command.empty()) {
        follow_text(joined(command), {streams.input});
      } else if (streams.input != nullptr && streams.input->unknown() == TracedText::Unknown::kNo) {
        follow_text(*streams.input, {});
      }
      variables_.close_subshell();
      break;
    case Program::kOther:
      // What is searched for is not run.
      if (words[0].text().ends_with("grep")) explain(joined(words));
      break;
  }
  write(TracedText::placeholder(output_name(words[0].text()), origin_, TracedText::Unknown::kUnnamed), streams);
}

void ShellTracer::call_client(const Invocation& invocation, const Streams& streams) {
  ClientCall client = read_client_options(invocation);
  if (client.goes_to_other_database) return call_other_database(invocation.arguments, streams);
  if (client.statements.empty() && client.files.empty()) client.files.emplace_back("-");
  for (const std::string& path : client.files) {
    if (path != "-" && path != "/dev/stdin") {
      client.statements.push_back(contents_of(path));
    } else if (streams.input != nullptr) {
      client.statements.push_back(*streams.input);
    }
  }
  SqlRun run{.session = std::move(client.session), .origin = origin_, .may_not_run = branch_ != 0};
  for (const TracedText& statement : client.statements) {
    // Another file is a source of its own.
    if (statement.unknown() == TracedText::Unknown::kFile) {
      for (std::string& path : std::exchange(files_read_[statement.origin()], {})) {
        trace_.files_run.insert({statement.origin(), std::move(path), run.session.settings});
      }
      continue;
    }
    if (!spend(statement.size())) continue;
    explain(statement);
    if (!run.sql.empty()) run.sql.append(TracedText::made("\n;\n", origin_));
    run.sql.append(statement);
  }
  if (!run.sql.empty()) trace_.runs.push_back(std::move(run));
}

void ShellTracer::call_other_database(Arguments arguments, const Streams& streams) {
  for (const TracedText& argument : arguments) {
    explain(argument);
    explain(contents_of(argument.text().substr(argument.text().find('=') + 1)));
  }
  if (streams.input != nullptr && spend(streams.input->size())) explain(*streams.input);
}

}  // namespace viewshed::sources::embedded
