#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sources/code/recorder.h"
#include "sources/code/term.h"
#include "sources/code/tokens.h"

namespace viewshed::sources::code {

struct Scope {
  struct Variable {
    Term value;
    bool is_reassigned = false;
  };
  Scope* parent = nullptr;
  /// The number of uncertain blocks around it. Only those within it make its variables uncertain.
  std::size_t uncertainty = 0;
  absl::flat_hash_map<std::string_view, Variable> variables;
};

/// A function that the code defines.
struct Function {
  struct Parameter {
    std::string_view name;
    std::optional<Term> default_value;
  };
  std::string_view name;
  std::vector<Parameter> parameters;
  Tokens body;
  const Cell* cell = nullptr;
  Scope* scope = nullptr;
  bool is_included = false;
  bool is_running = false;
  bool was_followed = false;
  /// It may also be called with arguments that were not seen.
  bool has_unseen_calls = false;
  /// What a pipeline makes of its result, until it is followed.
  std::optional<CodeRelation> dataset;
};

/// Follows code from top to bottom, and tells the recorder what it would do. A variable has a value only where that is
/// certain. Every branch is taken, and every function is followed at least once.
class Interpreter {
 public:
  Interpreter(const InputFile& file, Recorder& recorder);

  void run(Notebook notebook);

 private:
  /// What a function has returned so far.
  struct Returns {
    Term value;
    std::size_t count = 0;
    /// The number of uncertain blocks around the call.
    std::size_t uncertainty = 0;
    std::string_view function;
  };

  struct Assignment {
    Scope* scope = nullptr;
    std::string_view name;
    std::optional<Term> old_value;
  };

  /// How the branches of an `if` have gone so far.
  enum class Branches : std::uint8_t { kNoneTaken, kOneTaken, kUncertain };

  // interpreter.cpp: cells, variables and functions.
  void run_cells(Notebook notebook);
  void run_cell(const Cell& cell);
  void run_magic(std::string_view line);
  void include_notebook(std::string_view path, std::string_view code);
  Tokens keep(std::vector<Token> tokens);
  /// Runs `work` unless the nesting limit is reached.
  void descend(Tokens tokens, absl::FunctionRef<void()> work);
  /// Runs code that may not run, or run again. What it assigns is not known afterwards.
  void run_uncertain(absl::FunctionRef<void()> work);
  void run_in_scope(Scope* parent, absl::FunctionRef<void()> work);
  [[nodiscard]] bool is_tired() const { return steps_ > most_steps_; }
  [[nodiscard]] bool is_python() const { return cell_->language == Language::kPython; }
  [[nodiscard]] Scope* owner_of(std::string_view name) const;
  Term look_up(std::string_view name);
  void bind(Scope* scope, std::string_view name, Term value);
  void forget(std::string_view name);
  /// After code that is not seen, and may have assigned anything.
  void forget_globals();
  [[nodiscard]] bool may_hold_query(const Term& value) const;
  /// If `value` may hold a query, a placeholder called `name` may stand for more than a value.
  void note_if_query(std::string_view name, const Term& value);
  void note_return();
  void define(std::string_view name, Tokens parameters, Tokens body);
  Term follow(Function& function, const Call* call);
  void follow_uncalled_functions();

  // statements.cpp
  /// Gives the value of the last statement.
  Term run_block(Tokens tokens);
  Term run_simple_statement(Tokens statement);
  Term run_scala_statement(Tokens statement);
  void run_python_block(Tokens tokens);
  void run_python_compound(Tokens head, Tokens body, std::span<const Tokens> decorators);
  void run_branch(Tokens head, Tokens body, Branches& branches);
  std::optional<bool> decide(Tokens condition);
  bool run_scala_loop(Tokens statement);
  void run_loop(Tokens target, const Term& values, Tokens body);
  void run_assignment(Tokens statement, std::size_t sign, bool declares);
  void assign(Tokens target, const Term& value, bool declares);
  void declare_unknown(Tokens names);
  void forget_assigned_in(Tokens tokens);

  // expressions.cpp
  Term evaluate(Tokens tokens);
  Term evaluate_quietly(Tokens tokens, bool is_quiet);
  Term evaluate_operators(Tokens tokens);
  void declare_parameters(Tokens tokens);
  Term take_operand(Tokens& tokens);
  Term take_primary(Tokens& tokens);
  Term take_strings(Tokens& tokens);
  Term take_member(Tokens& tokens, Term receiver);
  Term evaluate_brackets(std::string_view opener, Tokens inside);
  Term evaluate_map(Tokens inside);
  Term evaluate_choice(Tokens tokens);
  Term evaluate_comprehension(Tokens tokens);
  Text evaluate_field(std::string_view code);
  Term index(const Term& whole, Tokens key);
  Call take_call(Tokens& tokens, std::optional<Term> receiver);
  void add_argument(Tokens tokens, bool is_quiet, Call& call);
  Term run_call(const Call& call);
  void change_collection(std::string_view name, const Call& call);
  void note(const Term& value);

  const InputFile& file_;
  Recorder& recorder_;
  UserValues user_;
  /// Tokens, functions and scopes point into these.
  std::deque<Cell> cells_;
  std::deque<std::vector<Token>> token_lists_;
  std::deque<Scope> scopes_;
  std::deque<Function> functions_;

  std::map<Language, Scope> globals_;
  absl::flat_hash_map<std::string_view, Function*> methods_;
  absl::flat_hash_map<std::string_view, std::size_t> mentions_;
  /// Names that some function declares `global`, and so may change at any time.
  absl::flat_hash_set<std::string_view> shared_names_;
  /// The notebooks that are being run, by path.
  std::set<std::string> running_;

  const Cell* cell_ = nullptr;
  Scope* scope_ = nullptr;
  Returns returns_;
  /// What was assigned within the uncertain blocks that are open.
  std::vector<Assignment> assigned_;
  std::size_t uncertainty_ = 0;
  /// Strings are only shown or compared here.
  bool is_quiet_ = false;
  int depth_ = 0;
  bool was_too_deep_ = false;
  std::size_t steps_ = 0;
  std::size_t most_steps_;
};

/// Whether `name` is a method that changes its list or map.
bool is_mutator(std::string_view name);

/// The index of the first sign of an assignment outside brackets, or else the size.
std::size_t find_assignment(Tokens tokens);

}  // namespace viewshed::sources::code
