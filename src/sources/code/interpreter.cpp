#include "sources/code/interpreter.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "sources/code/code_limits.h"
#include "sources/code/included.h"
#include "sources/files.h"

namespace viewshed::sources::code {
namespace {

/// Copying so many bytes counts as one step.
constexpr std::size_t kBytesPerStep = 8;
constexpr std::size_t kStepsOfShortValue = 32;

/// What it takes to go through all of a value.
std::size_t size_in_steps(const Term& value) { return value.bytes() / kBytesPerStep; }

constexpr std::string_view kShellAdvice =
    "a definition or a grant stands in a shell command or a magic that is not read; move it to a %sql cell";

bool holds_query(const Text& text) {
  return std::ranges::any_of(Words{"select ", "select\n", "select\r", "select\t", "select*", "select("},
                             [&text](std::string_view word) { return absl::StrContainsIgnoreCase(text.view(), word); });
}

/// The statement of a line such as `%sql --no-index SELECT 1`. Empty if it only connects.
std::string_view statement_of_magic(std::string_view rest) {
  for (rest = absl::StripLeadingAsciiWhitespace(rest); !rest.empty(); rest = absl::StripLeadingAsciiWhitespace(rest)) {
    const std::string_view word = rest.substr(0, rest.find_first_of(" \t"));
    if (word.starts_with('-')) return {};
    if (!absl::StrContains(word, "://") && word != "<<" && !rest.substr(word.size()).starts_with(" <<")) break;
    rest.remove_prefix(word.size());
  }
  return rest;
}

}  // namespace

Interpreter::Interpreter(const InputFile& file, Recorder& recorder)
    : file_(file),
      recorder_(recorder),
      user_(file),
      most_steps_(limits::kMaxCodeSteps + (limits::kCodeStepsPerByte * file.text.text().size())) {}

void Interpreter::run(Notebook notebook) {
  running_.insert(normal_path(file_.text.source->name()));
  run_cells(std::move(notebook));
  follow_uncalled_functions();
}

void Interpreter::run_cells(Notebook notebook) {
  const Cell* outer_cell = cell_;
  Scope* outer_scope = scope_;
  for (Cell& each : notebook.cells) {
    cell_ = &cells_.emplace_back(std::move(each));
    scope_ = &globals_[cell_->language];
    recorder_.enter(*cell_);
    run_cell(*cell_);
  }
  cell_ = outer_cell;
  scope_ = outer_scope;
}

void Interpreter::run_cell(const Cell& cell) {
  if (cell.language == Language::kProse) return;
  if (cell.language == Language::kSql) return recorder_.run_cell(cell.code);
  if (cell.language == Language::kOther) return recorder_.pass_over(cell.code, kShellAdvice);
  Lexed lexed = tokenize(cell.code.text(), cell.language);
  if (!lexed.damage.empty()) {
    const Place damage = recorder_.origins().place_of(lexed.damage);
    const LineColumn at = damage.source->position(damage.span.begin);
    recorder_.pass_over(cell.code, absl::StrCat("this definition may be misread, since the ", lexed.damage, " at ",
                                                at.line, ":", at.column, " has no partner; mend the code"));
  }
  const Tokens tokens = keep(std::move(lexed.tokens));
  bool is_shared = false;
  for (const Token& token : tokens) {
    if (token.kind != Token::Kind::kName) continue;
    ++mentions_[token.text];
    is_shared = is_any_of(token.text, {"global", "nonlocal"}) || (is_shared && !token.starts_statement);
    if (is_shared && is_python()) shared_names_.insert(token.text);
  }
  run_block(tokens);
  if (cell.holds_parameters) forget_assigned_in(tokens);
}

void Interpreter::run_magic(std::string_view line) {
  const std::string_view name = line.substr(0, line.find_first_of(" \t\r\n"));
  const std::string_view rest = absl::StripLeadingAsciiWhitespace(line.substr(name.size()));
  if (name == "%run") return include_notebook(rest, line);
  if (!is_any_of(name, {"%sql", "%sparksql"}))
    return recorder_.pass_over(recorder_.origins().place_of(line), kShellAdvice);
  if (recorder_.engines().is_unrelated()) return;
  Text sql;
  const std::string_view statement = statement_of_magic(rest);
  if (statement.empty()) return recorder_.pass_over(recorder_.origins().place_of(line), kShellAdvice);
  for (const char& byte : statement) {
    if (byte != '\\' || &byte == &statement.back() || !absl::ascii_isspace((&byte)[1])) sql.append(byte, &byte);
  }
  recorder_.run_in_spark(sql, name);
}

void Interpreter::include_notebook(std::string_view path, std::string_view code) {
  const std::optional<InputFile> file =
      is_tired() ? std::nullopt : open_included(file_, cell_->code.source->name(), path);
  if (!file) {
    recorder_.add_gap("the notebook that %run names here is not among the sources; add it, or correct the path",
                      code.substr(0, code.find_first_of(" \t\r\n")));
    return forget_globals();
  }
  const std::string name = normal_path(file->text.source->name());
  if (depth_ >= limits::kMaxCodeNesting || !running_.insert(name).second) return;
  steps_ += file->text.text().size();
  const bool was_included = std::exchange(recorder_.context().is_included, true);
  ++depth_;
  run_cells(is_jupyter(*file) ? split_jupyter(*file) : split_source_file(*file));
  --depth_;
  recorder_.context().is_included = was_included;
  running_.erase(name);
}

Tokens Interpreter::keep(std::vector<Token> tokens) { return token_lists_.emplace_back(std::move(tokens)); }

void Interpreter::descend(Tokens tokens, absl::FunctionRef<void()> work) {
  if (tokens.empty()) return;
  if (depth_ >= limits::kMaxCodeNesting) {
    if (std::exchange(was_too_deep_, true)) return;
    return recorder_.add_gap(absl::StrCat("the code is nested more than ", limits::kMaxCodeNesting,
                                          " deep here, and is not read further down; flatten it"),
                             tokens[0].text.substr(0, 1));
  }
  ++depth_;
  work();
  --depth_;
}

void Interpreter::run_uncertain(absl::FunctionRef<void()> work) {
  const std::size_t mark = assigned_.size();
  const bool was_conditional = std::exchange(recorder_.context().is_conditional, true);
  ++uncertainty_;
  work();
  --uncertainty_;
  recorder_.context().is_conditional = was_conditional;
  std::vector<Assignment> firsts;
  absl::flat_hash_set<std::pair<Scope*, std::string_view>> met;
  for (Assignment& each : std::span(assigned_).subspan(mark)) {
    if (!met.emplace(each.scope, each.name).second) continue;
    Term& value = each.scope->variables[each.name].value;
    if (value.is(Term::Kind::kFunction)) value.function->has_unseen_calls = true;
    const Term* old = each.old_value ? &*each.old_value : nullptr;
    const std::size_t first_read = recorder_.count_reads();
    steps_ += recorder_.read_again(value.reads) + (old != nullptr ? recorder_.read_again(old->reads) : 0);
    value = is_tired() ? Term::unknown(each.name) : Term::either(old, value, each.name);
    value.reads = recorder_.reads_since(first_read);
    note_if_query(value.name, Term::unknown(each.name));
    steps_ += size_in_steps(value);
    if (uncertainty_ > each.scope->uncertainty) firsts.push_back(std::move(each));
  }
  assigned_.resize(mark);
  std::ranges::move(firsts, std::back_inserter(assigned_));
}

void Interpreter::run_in_scope(Scope* parent, absl::FunctionRef<void()> work) {
  Scope* outer = std::exchange(scope_, &scopes_.emplace_back(parent, uncertainty_));
  work();
  scope_ = outer;
}

Scope* Interpreter::owner_of(std::string_view name) const {
  Scope* scope = scope_;
  while (scope != nullptr && !scope->variables.contains(name)) scope = scope->parent;
  return scope;
}

Term Interpreter::look_up(std::string_view name) {
  const Scope* scope = owner_of(name);
  if (scope == nullptr || shared_names_.contains(name)) return Term::unknown(name);
  const Term& value = scope->variables.at(name).value;
  const std::size_t steps = size_in_steps(value);
  if (is_tired() && steps > kStepsOfShortValue) return Term::unknown(name);
  steps_ += steps + recorder_.read_again(value.reads);
  return value;
}

void Interpreter::bind(Scope* scope, std::string_view name, Term value) {
  note_if_query(name, value);
  if (!value.keeps_name) value.name = name;
  const auto [variable, is_new] = scope->variables.try_emplace(name);
  Term old = std::exchange(variable->second, {std::move(value), !is_new}).value;
  if (uncertainty_ > scope->uncertainty)
    assigned_.push_back({scope, name, is_new ? std::nullopt : std::optional(std::move(old))});
}

void Interpreter::forget(std::string_view name) {
  if (Scope* scope = owner_of(name)) bind(scope, name, {});
}

void Interpreter::forget_globals() {
  for (auto& [language, scope] : globals_) {
    steps_ += scope.variables.size();
    for (auto& [name, variable] : scope.variables) {
      Term& value = variable.value;
      if (!value.is(Term::Kind::kFunction) && !value.keeps_name)
        value = {.name = std::string(name), .reads = value.reads};
    }
  }
}

bool Interpreter::may_hold_query(const Term& value) const {
  if (value.is(Term::Kind::kText)) return holds_query(value.text);
  if (value.choices && std::ranges::any_of(*value.choices, holds_query)) return true;
  if (value.is(Term::Kind::kUnknown)) return recorder_.is_query_variable(value.name);
  return std::ranges::any_of(value.items(), [this](const Term& item) { return may_hold_query(item); });
}

void Interpreter::note_if_query(std::string_view name, const Term& value) {
  if (!name.empty() && !recorder_.is_query_variable(name) && may_hold_query(value)) recorder_.add_query_variable(name);
}

void Interpreter::note_return() {
  ++returns_.count;
  recorder_.context().follows_return = true;
}

void Interpreter::define(std::string_view name, Tokens parameters, Tokens body) {
  Function function{.name = name, .body = body, .cell = cell_, .scope = scope_};
  function.is_included = cell_->code.source->name() != file_.text.source->name();
  for (const Tokens parameter : split_at_commas(parameters)) {
    const auto named = std::ranges::find(parameter, Token::Kind::kName, &Token::kind);
    if (named == parameter.end()) continue;
    const Tokens value = after(parameter, find_word(parameter, {"="}));
    // `*rest` takes no argument by its name or position.
    const bool is_rest = named != parameter.begin();
    if (is_rest) function.parameters.emplace_back();
    function.parameters.push_back({named->text, value.empty() ? std::nullopt : std::optional(evaluate(value))});
  }
  Function* kept = &functions_.emplace_back(std::move(function));
  if (scope_->parent != nullptr) methods_[name] = kept;
  bind(scope_, name, {.kind = Term::Kind::kFunction, .function = kept});
}

Term Interpreter::follow(Function& function, const Call* call) {
  if (call != nullptr && (function.is_running || is_tired() || depth_ > limits::kMaxCodeNesting / 2)) {
    function.has_unseen_calls = true;
    return Term::unknown(function.name);
  }
  function.was_followed = function.is_running = true;
  const Cell* outer_cell = std::exchange(cell_, function.cell);
  Returns outer_returns = std::exchange(returns_, {.uncertainty = uncertainty_, .function = function.name});
  const bool followed_return = recorder_.context().follows_return;
  const std::size_t first_read = recorder_.count_reads();
  const bool was_quiet = std::exchange(is_quiet_, false);
  Term result;
  run_in_scope(function.scope, [&] {
    std::size_t position = 0;
    bool is_open = call == nullptr;
    for (const auto& [name, default_value] : function.parameters) {
      is_open |= name.empty();
      const bool is_own = is_any_of(name, {"self", "cls"});
      const Argument* given = is_open || is_own ? nullptr : call->argument(position++, {name});
      const bool has_default = !is_open && !call->has_unknown_arguments && default_value;
      Term value = given != nullptr ? given->value : (has_default ? *default_value : Term());
      // The caller's name for a value is the one that its user knows.
      value.keeps_name |= value.is(Term::Kind::kUnknown) && !value.name.empty() && !value.choices;
      bind(scope_, name, std::move(value));
    }
    result = run_block(function.body);
    if (is_python() || returns_.count > 0) result = is_python() && returns_.count == 1 ? returns_.value : Term();
  });
  if (const std::optional<CodeRelation> dataset = std::exchange(function.dataset, std::nullopt)) {
    recorder_.add_view_of_reads(*dataset, recorder_.reads_since(first_read), function.name);
  }
  recorder_.context().follows_return = followed_return;
  is_quiet_ = was_quiet;
  returns_ = std::move(outer_returns);
  cell_ = outer_cell;
  function.is_running = false;
  if (result.name.empty()) result.name = function.name;
  return result;
}

void Interpreter::follow_uncalled_functions() {
  // Such a function may be called at any time, so only what never changes is known in it.
  absl::flat_hash_set<const Scope*> settled;
  const auto settle = [&settled](Scope* scope) {
    for (; scope != nullptr && settled.insert(scope).second; scope = scope->parent) {
      for (auto& [name, variable] : scope->variables) {
        if (variable.is_reassigned && !variable.value.is(Term::Kind::kFunction)) variable.value = Term::unknown(name);
      }
    }
  };
  // Those that the file never names come first, since they may call the others with known arguments.
  absl::flat_hash_set<const Token*> followed;
  for (const bool takes_all : {false, true}) {
    // NOLINTNEXTLINE(modernize-loop-convert): following a function can define more.
    for (std::size_t i = 0; i < functions_.size(); ++i) {
      Function& function = functions_[i];
      if (function.is_included || (function.was_followed && !function.has_unseen_calls)) continue;
      if (!takes_all && mentions_[function.name] > 1) continue;
      // One body may make many datasets, each from other files.
      if (followed.insert(function.body.data()).second || (function.dataset && !is_tired())) {
        settle(function.scope);
        run_uncertain([&] { follow(function, nullptr); });
      }
    }
  }
}

}  // namespace viewshed::sources::code
