#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sources/embedded/shell_trace.h"
#include "sources/embedded/shell_variables.h"

namespace viewshed::sources::embedded {

/// Control flow is in `shell_trace.cpp`, words are expanded in `shell_expansion.cpp`, and what each program does with
/// its arguments is in `shell_calls.cpp`.
class ShellTracer {
 public:
  explicit ShellTracer(const Place& script);

  ShellTrace trace() &&;

 private:
  using Fields = std::vector<TracedText>;
  using Arguments = std::span<const TracedText>;

  /// Null where nobody in the script writes or reads them.
  struct Streams {
    const TracedText* input = nullptr;
    TracedText* output = nullptr;
    /// The branch in which `output` is read.
    std::size_t reading_branch = 0;
  };

  /// A call of a function.
  struct Frame {
    const Command* function = nullptr;
    /// Nothing if they are not known.
    std::optional<Fields> arguments;
    /// What its local variables hide.
    absl::btree_map<std::string, std::optional<Variable>> hidden;
  };

  /// False once the script has cost too much.
  bool spend(std::size_t bytes);
  void explain(const TracedText& text);
  void write(const TracedText& text, const Streams& streams);

  void follow_text(const TracedText& text, const Streams& streams);
  void follow(std::span<const Command> commands, const Streams& streams);
  void follow(const Command& command, const Streams& streams);
  void follow_redirected(const Command& command, Streams streams);
  void follow_body(const Command& command, const Streams& streams);
  void follow_pipeline(const Command& pipeline, Streams streams);
  void follow_branches(std::size_t count, absl::FunctionRef<void(std::size_t)> follow_branch);
  /// What follows may not run. `jumps` is the count of the kind of jump.
  void jump(std::size_t& jumps);
  [[nodiscard]] std::size_t count_jumps() const { return exits_ + returns_ + breaks_; }
  /// Follows a function or a loop, at whose end the jumps of that kind land.
  void follow_to_landing(std::size_t& jumps, absl::FunctionRef<void()> follow_inside);
  void follow_each(const Command& loop, const Streams& streams);
  void follow_loop(const Command& loop, const Streams& streams);
  void follow_function(const Command& function, std::optional<Fields> arguments, const Streams& streams);
  TracedText output_of(std::span<const Command> commands);

  /// How many texts the variables of `command` may hold.
  [[nodiscard]] std::size_t count_choices(const Command& command) const;
  Fields values_of(const WordPart& part);
  Fields values_of_variable(const WordPart& part);
  [[nodiscard]] Fields values_of_argument(const WordPart& part) const;
  TracedText expand(const Word& word);
  Fields expand_to_fields(std::span<const Word> words);
  TracedText contents_of(std::string_view path);
  void write_file(std::string_view path, const TracedText& text, bool appends);

  void call(const Command& command, const Streams& streams);
  /// False if `word` is no assignment.
  bool assign(const Word& word, bool is_local);
  void set_variable(std::string_view name, TracedText value);
  void declare(std::span<const Word> words, bool is_local);
  /// Each is false if `name` is none of its commands.
  bool call_printer(std::string_view name, Arguments arguments, const Streams& streams);
  bool call_builtin(std::string_view name, Arguments arguments, const Streams& streams);
  void call_printf(Arguments arguments, const Streams& streams);
  void call_read(Arguments arguments, const Streams& streams);
  void call_program(Arguments words, const Streams& streams);
  void call_client(const Invocation& invocation, const Streams& streams);
  void call_other_database(Arguments arguments, const Streams& streams);

  const Place& script_;
  ShellTrace trace_;
  ShellVariables variables_;
  /// Kept, since `functions_` points into them.
  std::deque<ShellProgram> programs_;
  absl::btree_map<std::string, const Command*> functions_;
  absl::flat_hash_set<const Command*> called_;
  std::vector<Frame> frames_;
  std::size_t budget_;
  int depth_ = 0;
  /// Of the command at hand.
  std::uint32_t origin_ = 0;
  /// Which of its texts a variable gives to the command at hand.
  std::size_t choice_ = 0;
  /// 0 where the script always runs. Commands with the same number run together or not at all.
  std::size_t branch_ = 0;
  std::size_t branches_ = 0;
  /// How often the script was seen to end early without failing.
  std::size_t exits_ = 0;
  /// The same for the functions and the loops that are being followed.
  std::size_t returns_ = 0;
  std::size_t breaks_ = 0;
  /// The files that the script did not write, by the origin of the command that reads them.
  absl::btree_map<std::uint32_t, std::vector<std::string>> files_read_;
};

}  // namespace viewshed::sources::embedded
