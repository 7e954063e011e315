#include "sources/embedded/shell_trace.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "base/parallel.h"
#include "sources/embedded/shell_tracer.h"
#include "sources/embedded/words.h"

namespace viewshed::sources::embedded {
namespace {

/// What following one command costs, counted as bytes of text.
constexpr std::size_t kCommandCost = 256;

/// Whether an item of a `for` loop stands for items that only the shell knows: a variable, a glob or a range.
bool stands_for_many(const TracedText& item) {
  if (item.unknown() != TracedText::Unknown::kNo) return true;
  return !starts_like_sql(item.text()) &&
         (mentions(item.text(), {"*", "?"}) || (mentions(item.text(), {"{"}) && mentions(item.text(), {"..", ","})));
}

}  // namespace

ShellTrace trace_shell(const Place& script) {
  ShellTrace trace;
  run_on_deep_stack([&] { trace = ShellTracer(script).trace(); });
  return trace;
}

ShellTracer::ShellTracer(const Place& script)
    : script_(script),
      trace_{.unexplained = std::string(script.text())},
      budget_(limits::kMaxExpansionBytes + std::size_t{16} * script.span.size()) {}

ShellTrace ShellTracer::trace() && {
  follow_text(TracedText::of(script_), {});
  // Another script may call them.
  std::vector<const Command*> functions;
  for (const auto& [name, function] : functions_) functions.push_back(function);
  std::ranges::stable_sort(functions, std::greater(), &Command::origin);
  for (const Command* function : functions) {
    if (called_.contains(function)) continue;
    branch_ = ++branches_;
    variables_.open_layer();
    follow_function(*function, std::nullopt, {});
    variables_.close_subshell();
  }
  return std::move(trace_);
}

bool ShellTracer::spend(std::size_t bytes) {
  budget_ -= std::min(budget_, bytes);
  if (budget_ == 0 && !trace_.fault) {
    trace_.fault = {
        absl::StrCat("its loops and variables stand for more than ", limits::kMaxExpansionBytes >> 20U, " MiB of text"),
        origin_};
  }
  return budget_ > 0;
}

void ShellTracer::explain(const TracedText& text) {
  for (const std::uint32_t origin : text.origins()) {
    if (origin < script_.span.begin || origin >= script_.span.end) continue;
    trace_.unexplained[origin - script_.span.begin] = ' ';
  }
}

void ShellTracer::write(const TracedText& text, const Streams& streams) {
  if (streams.output == nullptr || text.empty() || !spend(text.size())) return;
  // The reader gets the output of one branch. All of them together are still SQL, but no other value.
  if (branch_ == streams.reading_branch || starts_like_sql(text.text()) || text.unknown() != TracedText::Unknown::kNo) {
    streams.output->append(text);
  } else if (streams.output->unknown() == TracedText::Unknown::kNo) {
    streams.output->append(TracedText::placeholder("output", origin_, TracedText::Unknown::kUnnamed));
  }
}

void ShellTracer::follow_text(const TracedText& text, const Streams& streams) {
  if (!spend(programs_.empty() ? 0 : text.size() * sizeof(WordPart))) return;
  const ShellProgram& program = programs_.emplace_back(parse_shell(text, depth_));
  for (const Span comment : program.comments) explain(text.slice(comment.begin, comment.end));
  if (programs_.size() == 1) trace_.fault = program.fault;
  follow(program.commands, streams);
}

void ShellTracer::follow(std::span<const Command> commands, const Streams& streams) {
  for (const Command& command : commands) follow(command, streams);
}

void ShellTracer::follow(const Command& command, const Streams& streams) {
  if (!spend(kCommandCost)) return;
  if (depth_ >= limits::kMaxNesting) {
    trace_.fault = {absl::StrCat("the script is nested more than ", limits::kMaxNesting, " deep"), origin_};
    return;
  }
  ++depth_;
  const std::uint32_t outer_origin = std::exchange(origin_, std::max(command.origin, script_.span.begin));
  const std::size_t outer_choice = choice_;
  follow_branches(count_choices(command), [&](std::size_t choice) {
    choice_ = choice;
    follow_redirected(command, streams);
  });
  choice_ = outer_choice;
  origin_ = outer_origin;
  --depth_;
}

void ShellTracer::follow_redirected(const Command& command, Streams streams) {
  using enum Redirection::Kind;
  TracedText input;
  TracedText output;
  TracedText path;
  bool appends = false;
  for (const Redirection& redirection : command.redirections) {
    TracedText word = expand(*redirection.word);
    if (redirection.kind == kFromText || redirection.kind == kFromFile) {
      input = redirection.kind == kFromText ? std::move(word) : contents_of(word.text());
      streams.input = &input;
    } else {
      path = std::move(word);
      appends = redirection.kind == kToEndOfFile;
      streams.output = &output;
      streams.reading_branch = branch_;
    }
  }
  follow_body(command, streams);
  if (!path.empty() && !path.text().starts_with("/dev/")) write_file(path.text(), output, appends);
}

void ShellTracer::follow_body(const Command& command, const Streams& streams) {
  switch (command.kind) {
    case Command::Kind::kSimple: return call(command, streams);
    case Command::Kind::kSequence: return follow(command.children, streams);
    case Command::Kind::kSubshell:
      variables_.open_layer();
      follow(command.children, streams);
      return variables_.close_subshell();
    case Command::Kind::kPipeline: return follow_pipeline(command, streams);
    case Command::Kind::kBranches:
      return follow_branches(command.children.size(), [&](std::size_t i) { follow(command.children[i], streams); });
    case Command::Kind::kFor: return follow_to_landing(breaks_, [&] { follow_each(command, streams); });
    case Command::Kind::kLoop: return follow_to_landing(breaks_, [&] { follow_loop(command, streams); });
    case Command::Kind::kFunction: functions_.insert_or_assign(command.name, &command); return;
  }
}

void ShellTracer::follow_pipeline(const Command& pipeline, Streams streams) {
  TracedText passed;
  for (const Command& stage : pipeline.children) {
    TracedText output;
    variables_.open_layer();
    follow(stage, &stage == &pipeline.children.back() ? streams : Streams{streams.input, &output, branch_});
    variables_.close_subshell();
    passed = std::move(output);
    streams.input = &passed;
  }
}

void ShellTracer::follow_branches(std::size_t count, absl::FunctionRef<void(std::size_t)> follow_branch) {
  if (count == 1) return follow_branch(0);
  const std::size_t outer = branch_;
  const std::size_t jumps = count_jumps();
  std::vector<ShellVariables::Layer> changes;
  for (std::size_t i = 0; i < count && spend(kCommandCost); ++i) {
    branch_ = ++branches_;
    variables_.open_layer();
    follow_branch(i);
    changes.push_back(variables_.close_layer());
  }
  spend(variables_.merge(changes, origin_));
  branch_ = jumps == count_jumps() ? outer : ++branches_;
}

void ShellTracer::jump(std::size_t& jumps) {
  ++jumps;
  branch_ = ++branches_;
}

void ShellTracer::follow_to_landing(std::size_t& jumps, absl::FunctionRef<void()> follow_inside) {
  const std::size_t outer = branch_;
  const std::size_t own = jumps;
  const std::size_t all = count_jumps();
  follow_inside();
  jumps = own;
  if (all == count_jumps()) branch_ = outer;
}

void ShellTracer::follow_each(const Command& loop, const Streams& streams) {
  for (TracedText& item : expand_to_fields(loop.words)) {
    if (!spend(kCommandCost)) return;
    if (stands_for_many(item)) {
      variables_.forget(loop.name, origin_);
      follow_loop(loop, streams);
    } else {
      variables_.set(loop.name, {{std::move(item)}});
      follow(loop.children, streams);
    }
  }
}

/// A first round only finds out which variables change from one round to the next.
void ShellTracer::follow_loop(const Command& loop, const Streams& streams) {
  const std::size_t runs = trace_.runs.size();
  follow_branches(2, [&](std::size_t rounds) {
    if (rounds > 0) follow(loop.children, {streams.input});
  });
  trace_.runs.resize(runs);
  follow_branches(2, [&](std::size_t rounds) {
    if (rounds > 0) follow(loop.children, streams);
  });
}

void ShellTracer::follow_function(const Command& function, std::optional<Fields> arguments, const Streams& streams) {
  spend(frames_.size());
  // A function that calls itself, as one that retries does, is followed once.
  if (std::ranges::find(frames_, &function, &Frame::function) != frames_.end()) return;
  called_.insert(&function);
  frames_.push_back({&function, std::move(arguments)});
  follow_to_landing(returns_, [&] { follow(function.children, streams); });
  for (auto& [name, before] : frames_.back().hidden) {
    before ? variables_.set(name, *std::move(before)) : variables_.forget(name, origin_);
  }
  frames_.pop_back();
}

TracedText ShellTracer::output_of(std::span<const Command> commands) {
  TracedText output;
  variables_.open_layer();
  follow(commands, {nullptr, &output, branch_});
  variables_.close_subshell();
  output.drop_final_line_breaks();
  return output;
}

}  // namespace viewshed::sources::embedded
