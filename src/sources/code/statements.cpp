#include <algorithm>
#include <utility>

#include "sources/code/interpreter.h"
#include "sources/code/spark_api.h"
#include "sources/code/strings.h"

namespace viewshed::sources::code {
namespace {

bool is_name(const Token& token) { return token.kind == Token::Kind::kName; }

/// The index of the colon if `line` starts a block of Python, or else its size.
std::size_t find_block_colon(Tokens line) {
  const bool is_compound = starts_with_word(line, {"if", "elif", "else", "for", "while", "try", "except", "finally",
                                                   "with", "def", "class", "async"}) ||
                           (starts_with_word(line, {"match", "case"}) && line.back().text == ":");
  return is_compound ? find_word(line, {":"}) : line.size();
}

bool is_docstring(Tokens statement) {
  return std::ranges::all_of(statement, [](const Token& token) { return token.kind == Token::Kind::kString; });
}

Tokens without_braces(Tokens body) {
  return starts_with_word(body, {"{"}) && body[0].extent == body.size() ? take_brackets(body) : body;
}

bool may_leave_early(Tokens body) {
  return std::ranges::any_of(body, [](const Token& token) { return is_any_of(token.text, {"break", "continue"}); });
}

/// `from module import *`, unless the module is a library, which sets none of the code's own variables.
bool imports_unknown_names(Tokens statement) {
  return statement.size() > 2 && statement.back().text == "*" &&
         !is_any_of(
             statement[1].text,
             {"pyspark", "delta",     "dlt",       "databricks",  "awsglue",  "graphframes", "mlflow",   "numpy",
              "pandas",  "scipy",     "sklearn",   "matplotlib",  "pylab",    "typing",      "datetime", "dateutil",
              "time",    "math",      "decimal",   "os",          "sys",      "re",          "json",     "string",
              "random",  "functools", "itertools", "collections", "operator", "pathlib",     "airflow"});
}

}  // namespace

bool is_mutator(std::string_view name) {
  return is_any_of(name, {"append", "extend", "insert", "remove", "pop", "popitem", "clear", "update", "setdefault",
                          "sort", "reverse", "add"});
}

std::size_t find_assignment(Tokens tokens) {
  return find_word(tokens, {"=", "+=", "-=", "*=", "/=", "%=", "|=", "&=", "<-"});
}

Term Interpreter::run_block(Tokens tokens) {
  Term last;
  descend(tokens, [&] {
    if (is_python()) return run_python_block(tokens);
    for (Tokens rest = tokens; !rest.empty();) last = run_scala_statement(take_statement(rest));
  });
  return last;
}

void Interpreter::run_python_block(Tokens tokens) {
  std::vector<Tokens> decorators;
  Branches branches = Branches::kUncertain;
  while (!tokens.empty()) {
    const Tokens start = tokens;
    const Tokens line = take_statement(tokens);
    const std::size_t colon = find_block_colon(line);
    if (line[0].text == "@") {
      decorators.push_back(line.subspan(1));
    } else if (colon < line.size()) {
      while (!tokens.empty() && tokens[0].indent > line[0].indent) take_statement(tokens);
      const Tokens whole = start.first(start.size() - tokens.size());
      steps_ += whole.size();
      if (starts_with_word(line, {"if", "elif", "else"})) {
        run_branch(line.first(colon), after(whole, colon), branches);
      } else {
        run_python_compound(line.first(colon), after(whole, colon), std::exchange(decorators, {}));
        // Loops and `try` have an `else` too.
        branches = Branches::kUncertain;
      }
    } else if (!is_docstring(line)) {
      run_simple_statement(line);
    }
  }
}

void Interpreter::run_python_compound(Tokens head, Tokens body, std::span<const Tokens> decorators) {
  if (head.size() > 1 && head[0].text == "async") head = head.subspan(1);
  const std::string_view word = head[0].text;
  Tokens rest = head.subspan(1);
  if (word == "def" && rest.size() > 1) {
    const std::string_view name = rest[0].text;
    std::optional<CodeRelation> dataset;
    for (Tokens decorator : decorators) {
      if (decorator.size() < 3 || decorator[1].text != "." || !is_name(decorator[2])) continue;
      const Term module = Term::unknown(decorator[0].text);
      decorator = decorator.subspan(2);
      if (auto made = apply_decorator(take_call(decorator, module), name, user_, recorder_)) dataset = std::move(made);
    }
    rest = rest.subspan(find_word(rest, {"("}));
    define(name, rest.empty() ? rest : take_brackets(rest), body);
    functions_.back().dataset = std::move(dataset);
  } else if (word == "class") {
    run_in_scope(scope_, [&] { run_block(body); });
  } else if (word == "for") {
    const std::size_t in = find_word(rest, {"in"});
    run_loop(rest.first(in), evaluate(after(rest, in)), body);
  } else if (word == "while") {
    forget_assigned_in(body);
    evaluate(rest);
    run_uncertain([&] { run_block(body); });
  } else {
    evaluate(rest);
    if (word == "case") declare_unknown(rest);
    if (is_any_of(word, {"try", "finally", "with"})) {
      run_block(body);
    } else {
      run_uncertain([&] { run_block(body); });
    }
  }
}

void Interpreter::run_branch(Tokens head, Tokens body, Branches& branches) {
  if (head[0].text == "if") branches = Branches::kNoneTaken;
  if (branches == Branches::kOneTaken) return;
  const Tokens condition = head.subspan(1);
  const std::optional<bool> holds = condition.empty() ? true : decide(condition);
  if (holds == false) return;
  if (holds && branches == Branches::kNoneTaken) {
    branches = Branches::kOneTaken;
    run_block(body);
    return;
  }
  branches = Branches::kUncertain;
  const bool is_main = source_of(condition).starts_with("__name__ ==");
  if (!is_main) evaluate(condition);
  is_main ? static_cast<void>(run_block(body)) : run_uncertain([&] { run_block(body); });
}

std::optional<bool> Interpreter::decide(Tokens condition) {
  const bool is_negated = has_word(condition, {"not"});
  if (starts_with_word(condition, {"not"})) condition = condition.subspan(1);
  // A constant at the top of a file is a switch that its user flips, so only what a call passed in decides.
  const Scope* owner = condition.empty() ? nullptr : owner_of(condition[0].text);
  if (owner == nullptr || owner->parent == nullptr || owner->variables.at(condition[0].text).is_reassigned)
    return std::nullopt;
  const Term value = look_up(condition[0].text);
  const bool is_keyword = value.is(Term::Kind::kUnknown) && is_any_of(value.name, {"True", "False", "None"});
  if (!is_keyword && !value.is(Term::Kind::kText)) return std::nullopt;
  if (condition.size() == 1) return is_keyword ? std::optional((value.name == "True") != is_negated) : std::nullopt;
  const bool is_comparison = is_any_of(condition[1].text, {"is", "=="}) &&
                             condition.size() == (condition.size() > 2 && condition[2].text == "not" ? 4 : 3);
  if (!is_comparison || !is_any_of(condition.back().text, {"True", "False", "None"})) return std::nullopt;
  return (is_keyword && value.name == condition.back().text) != is_negated;
}

bool Interpreter::run_scala_loop(Tokens statement) {
  Tokens target;
  Tokens values;
  Tokens body;
  const std::size_t size = statement.size();
  if (size > 2 && statement[0].text == "for" && statement[1].text == "(") {
    body = statement.subspan(1);
    const Tokens head = take_brackets(body);
    if (head.size() < 3 || head[1].text != "<-" || has_word(head.subspan(2), {"<-", "if"})) return false;
    target = head.first(1);
    values = head.subspan(2);
  } else if (const std::size_t each = find_word(statement, {"foreach"});
             each > 1 && each + 1 < size && each + 1 + statement[each + 1].extent == size &&
             statement[each + 1].kind == Token::Kind::kOpen) {
    body = statement.subspan(each + 1);
    const Tokens lambda = take_brackets(body);
    if (lambda.size() < 3 || lambda[1].text != "=>" || has_word(statement, {"=", "if", "def", "=>"})) return false;
    target = lambda.first(1);
    values = statement.first(each - 1);
    body = lambda.subspan(2);
  } else {
    return false;
  }
  const Term list = evaluate(values);
  run_in_scope(scope_, [&] { run_loop(target, list, without_braces(body)); });
  return true;
}

void Interpreter::run_loop(Tokens target, const Term& values, Tokens body) {
  const auto run_with = [&](const Term& value) {
    assign(target, value, true);
    run_block(body);
  };
  const bool is_certain = !may_leave_early(body);
  if (!is_certain) forget_assigned_in(body);
  std::span<const Term> rest = values.items();
  for (; !rest.empty() && !is_tired(); rest = rest.subspan(1)) {
    const Term& value = values.is(Term::Kind::kMap) ? rest[0].items()[0] : rest[0];
    is_certain ? run_with(value) : run_uncertain([&] { run_with(value); });
  }
  if (rest.empty() && !values.items().empty()) return;
  forget_assigned_in(body);
  run_uncertain([&] { run_with({}); });
}

Term Interpreter::run_simple_statement(Tokens statement) {
  if (starts_with_word(statement, {"import", "from", "del"})) {
    if (!is_python()) return {};
    if (imports_unknown_names(statement)) forget_globals();
    declare_unknown(statement);
  } else if (starts_with_word(statement, {"raise", "assert", "throw"})) {
    evaluate_quietly(statement.subspan(1), true);
    // Under a condition it is a check, which a run that succeeds gets past.
    recorder_.context().follows_exit |= uncertainty_ == 0 && statement[0].text != "assert";
  } else if (starts_with_word(statement, {"return"})) {
    Term value = evaluate(statement.subspan(1));
    note_if_query(returns_.function, value);
    returns_.value = uncertainty_ == returns_.uncertainty ? std::move(value) : Term();
    note_return();
  } else if (const std::size_t sign = find_assignment(statement); sign < statement.size()) {
    run_assignment(statement, sign, is_python());
  } else {
    return evaluate(statement);
  }
  return {};
}

Term Interpreter::run_scala_statement(Tokens statement) {
  if (run_scala_loop(statement)) return {};
  const std::size_t keyword =
      find_word(statement, {"val", "var", "def", "if", "for", "while", "case", "=>", "=", "<-"});
  if (keyword == statement.size() || is_any_of(statement[keyword].text, {"=", "<-"}))
    return run_simple_statement(statement);
  const Tokens rest = after(statement, keyword);
  const std::size_t sign = find_word(rest, {"="});
  if (is_any_of(statement[keyword].text, {"val", "var"})) {
    if (sign < rest.size()) run_assignment(rest, sign, true);
  } else if (statement[keyword].text == "def" && !rest.empty()) {
    Tokens head = rest.first(sign < rest.size() ? sign : find_word(rest, {"{"}));
    const Tokens body = without_braces(sign < rest.size() ? after(rest, sign) : rest.subspan(head.size()));
    head = head.subspan(find_word(head, {"("}));
    define(rest[0].text, head.empty() ? head : take_brackets(head), body);
  } else {
    // What stands before an arrow names parameters of the whole block.
    if (const std::size_t arrow = find_word(statement, {"=>"}); arrow < statement.size() && scope_->parent != nullptr) {
      declare_unknown(statement.first(arrow));
    }
    forget_assigned_in(statement);
    run_uncertain([&] { evaluate(statement); });
  }
  return {};
}

void Interpreter::run_assignment(Tokens statement, std::size_t sign, bool declares) {
  const std::string_view operation = statement[sign].text;
  if (!is_any_of(operation, {"=", "<-"})) {
    const Tokens target = statement.first(sign);
    const Term old = evaluate(target);
    const Term added = evaluate(after(statement, sign));
    Term value = operation == "+=" ? add_terms(old, added, user_) : Term();
    note(value);
    return assign(target, value, declares);
  }
  std::vector<Tokens> targets;
  do {
    targets.push_back(statement.first(sign));
    statement = after(statement, sign);
    sign = find_word(statement, {"=", "lambda"});
  } while (is_python() && sign < statement.size() && statement[sign].text == "=");
  const Term value = evaluate(statement);
  for (const Tokens target : targets) assign(target, value, declares);
}

void Interpreter::assign(Tokens target, const Term& value, bool declares) {
  if (target.size() > 1 && target[1].text == ":") target = target.first(target[0].extent);
  if (target.empty()) return;
  if (target.size() == 1 && is_name(target[0])) {
    Scope* owner = declares ? nullptr : owner_of(target[0].text);
    // The user may know a widget's value by the name of its variable.
    const bool is_set = value.keeps_name && !user_.fill(value).is(Term::Kind::kText) &&
                        user_.fill(Term::unknown(target[0].text)).is(Term::Kind::kText);
    return bind(owner != nullptr ? owner : scope_, target[0].text, is_set ? Term() : value);
  }
  const bool is_bracketed = target[0].kind == Token::Kind::kOpen && target[0].extent == target.size();
  if (!is_bracketed && !has_word(target, {","})) {
    // A part of a value changes. Attributes are never known, so an object stays as it is.
    if (target.size() > 1 && target[0].text == "*") declare_unknown(target);
    if (target.size() > 1 && target[1].text != ".") forget(target[0].text);
    return;
  }
  const std::vector<Tokens> parts = split_at_commas(is_bracketed ? take_brackets(target) : target);
  const bool fits = value.is(Term::Kind::kList) && value.items().size() == parts.size();
  for (std::size_t i = 0; i < parts.size(); ++i) {
    descend(parts[i], [&] { assign(parts[i], fits ? value.items()[i] : Term(), declares); });
  }
}

void Interpreter::declare_unknown(Tokens names) {
  for (const Token& token : names) {
    if (is_name(token)) bind(scope_, token.text, {});
  }
}

void Interpreter::forget_assigned_in(Tokens tokens) {
  steps_ += tokens.size();
  std::size_t start = 0;
  // In Python a sign within brackets gives a keyword argument. In Scala and R, brackets can hold blocks.
  for (std::size_t at = 0; at < tokens.size(); at += is_python() ? tokens[at].extent : 1) {
    if (tokens[at].starts_statement) start = at;
    if (at > 1 && tokens[at - 1].text == "." && is_mutator(tokens[at].text)) forget(tokens[at - 2].text);
    if (at == 0 || tokens[at].kind != Token::Kind::kSymbol || find_assignment(tokens.subspan(at, 1)) > 0) continue;
    if (!is_python()) {
      const bool is_new = at > 1 && tokens[at].text == "=" && is_any_of(tokens[at - 2].text, {"val", "var", "(", ","});
      start = is_new && !cell_->holds_parameters ? at : at - 1;
    }
    for (; start < at; start += tokens[start].extent) forget(tokens[start].text);
  }
}

}  // namespace viewshed::sources::code
