#include <absl/strings/numbers.h>

#include <algorithm>
#include <utility>

#include "sources/code/interpreter.h"
#include "sources/code/spark_api.h"
#include "sources/code/strings.h"

namespace viewshed::sources::code {
namespace {

bool is_operator(const Token& token) {
  return token.kind == Token::Kind::kSymbol ||
         is_any_of(token.text, {"if", "else", "for", "in", "is", "not", "and", "or", "lambda", "as", "await", "yield",
                                "new", "while", "try", "catch", "finally", "case", "match"});
}

bool is_own_object(const Term& term) { return is_any_of(term.name, {"self", "this", "cls"}); }

/// `config.get("db")` is called `config.db`, and Scala's `args(0)` is `args.0`.
Term unknown_result(const Call& call) {
  const Argument* key = call.argument(call.is_on("secrets") ? 1 : 0, {"key"});
  if (call.receiver && call.name == "get" && key != nullptr && key->value.is_constant_text()) {
    return call.receiver->member(key->value.text.view());
  }
  const Term result = call.receiver.value_or(Term()).member(call.name);
  return key != nullptr && key->value.is(Term::Kind::kNumber) ? result.member(key->value.text.view()) : result;
}

/// What is asked of a DataFrame, and passes on none of its rows.
bool has_no_rows(const Term& value) {
  const std::string_view name = value.name;
  return is_any_of(name.substr(name.rfind('.') + 1), {"schema", "columns", "dtypes"});
}

bool ends_program(const Call& call) {
  return is_any_of(call.name, {"exit", "_exit", "quit", "SystemExit", "dbutils.notebook.exit"}) &&
         (call.name != "quit" || !call.receiver);
}

/// Python's `exec`, unless it is given a namespace of its own.
bool runs_unseen_code(const Call& call) {
  return !call.receiver && is_any_of(call.name, {"exec", "execfile"}) &&
         (call.arguments.size() < 2 || call.arguments[1].code.starts_with("globals"));
}

bool is_simple_comprehension(Tokens tokens) {
  const Tokens rest = after(tokens, find_word(tokens, {"for"}));
  return has_word(rest, {"in"}) && !has_word(rest, {"for"});
}

/// The last operand before `end`.
Tokens last_operand(Tokens tokens, std::size_t end) {
  std::size_t last = 0;
  for (std::size_t at = 0; at < end; at += tokens[at].extent) last = at;
  return tokens.subspan(last, end - last);
}

}  // namespace

void Interpreter::note(const Term& value) {
  if (!value.is(Term::Kind::kText)) return;
  steps_ += value.text.view().size();
  if (!is_quiet_) recorder_.note_string(value.text);
}

Term Interpreter::evaluate_quietly(Tokens tokens, bool is_quiet) {
  const bool was_quiet = std::exchange(is_quiet_, is_quiet);
  Term value = evaluate(tokens);
  is_quiet_ = was_quiet;
  return value;
}

Term Interpreter::evaluate(Tokens tokens) {
  Term value;
  const std::size_t first_read = recorder_.count_reads();
  descend(tokens, [&] {
    const std::vector<Tokens> parts = split_at_commas(tokens);
    if (parts.size() != 1 || parts[0].size() != tokens.size()) {
      value = evaluate_brackets("[", tokens);
    } else if (is_python() && is_simple_comprehension(tokens)) {
      value = evaluate_comprehension(tokens);
    } else if (is_python() && has_word(tokens, {"else"}) && !has_word(tokens, {"for", "lambda", ":="})) {
      value = evaluate_choice(tokens);
    } else if (has_word(tokens, {"for", "lambda", "=>", "function", "if", "and", "or", "while"})) {
      run_in_scope(scope_, [&] {
        declare_parameters(tokens);
        run_uncertain([&] { evaluate_operators(tokens); });
      });
    } else {
      const bool was_quiet = std::exchange(is_quiet_, is_quiet_ || has_word(tokens, {"in", "==", "!="}));
      value = evaluate_operators(tokens);
      is_quiet_ = was_quiet;
    }
    // These bind names that outlive the expression.
    for (std::size_t at = 0; at + 1 < tokens.size(); at += tokens[at].extent) {
      if (tokens[at].text == "as" && is_python()) declare_unknown(tokens.subspan(at + 1, tokens[at + 1].extent));
      if (tokens[at + 1].text == ":=") forget(tokens[at].text);
    }
  });
  if (has_no_rows(value)) {
    recorder_.drop_reads_since(first_read);
  } else if (!value.is(Term::Kind::kText)) {
    value.reads = recorder_.reads_since(first_read);
  }
  return value;
}

Term Interpreter::evaluate_choice(Tokens tokens) {
  const std::size_t otherwise = find_word(tokens, {"else"});
  const std::size_t condition = find_word(tokens.first(otherwise), {"if"});
  evaluate(after(tokens.first(otherwise), condition));
  Term a;
  Term b;
  run_uncertain([&] { a = evaluate(tokens.first(condition)); });
  run_uncertain([&] { b = evaluate(after(tokens, otherwise)); });
  const std::string_view name = may_hold_query(a) || may_hold_query(b) ? "subquery" : "";
  if (!name.empty()) recorder_.add_query_variable(name);
  return Term::either(&a, b, name);
}

Term Interpreter::evaluate_comprehension(Tokens tokens) {
  const Tokens item = tokens.first(find_word(tokens, {"for"}));
  const Tokens clause = after(tokens, item.size());
  const Tokens target = clause.first(find_word(clause, {"in"}));
  const Tokens rest = after(clause, target.size());
  const Tokens filter = after(rest, find_word(rest, {"if"}));
  const Term values = evaluate(rest.first(find_word(rest, {"if"})));
  bool is_known = values.is(Term::Kind::kList) && !values.items().empty() && !is_tired();
  std::vector<Term> items;
  const auto run_with = [&](const Term& value) {
    assign(target, value, true);
    // Only a filter of blank strings is decided.
    const Term kept = evaluate(filter);
    if (kept.is(Term::Kind::kText) && kept.text.view().empty()) return;
    is_known &= filter.empty() || kept.is(Term::Kind::kText);
    items.push_back(evaluate(item));
  };
  const auto run_each = [&] {
    std::span<const Term> left = is_known ? values.items() : std::span<const Term>();
    for (; !left.empty() && !is_tired(); left = left.subspan(1)) run_with(left[0]);
    if (left.empty() && !items.empty()) return;
    is_known = false;
    run_with({});
  };
  run_uncertain([&] { run_in_scope(scope_, run_each); });
  return is_known ? Term::of(std::move(items)) : Term();
}

void Interpreter::declare_parameters(Tokens tokens) {
  if (const std::size_t arrow = find_word(tokens, {"=>"}); arrow < tokens.size()) {
    declare_unknown(has_word(tokens, {":"}) ? tokens.first(arrow) : last_operand(tokens, arrow));
  }
  for (Tokens rest = tokens; !rest.empty();) {
    rest = after(rest, find_word(rest, {"for", "lambda", "function"}));
    if (rest.empty()) return;
    const Tokens head = rest.first(is_python() ? find_word(rest, {"in", ":"}) : rest[0].extent);
    declare_unknown(head);
    rest = rest.subspan(head.size());
  }
}

Term Interpreter::evaluate_operators(Tokens tokens) {
  std::vector<Term> sum;
  bool is_sum = true;
  std::string_view operation = "+";
  while (!tokens.empty()) {
    if (is_operator(tokens[0])) {
      is_sum &= operation.empty();
      operation = tokens[0].text;
      tokens = tokens.subspan(1);
      continue;
    }
    Term operand = take_operand(tokens);
    if (operation == "%" && !sum.empty() && sum.back().is(Term::Kind::kText)) {
      sum.back() = format_with_percent(sum.back().text, operand, user_);
      note(sum.back());
    } else {
      is_sum &= operation == "+";
      sum.push_back(std::move(operand));
    }
    operation = {};
  }
  if (!is_sum || !operation.empty() || sum.empty()) return {};
  if (sum.size() == 1) return std::move(sum[0]);
  // With a string among them, all are joined as strings.
  if (std::ranges::count(sum, Term::Kind::kText, &Term::kind) == 0) {
    for (const Term& next : std::span(sum).subspan(1)) sum[0] = add_terms(user_.fill(sum[0]), user_.fill(next), user_);
    return std::move(sum[0]);
  }
  Text text;
  for (const Term& part : sum) text.append(user_.text_of(part));
  Term value = Term::of(std::move(text));
  note(value);
  return value;
}

Term Interpreter::take_operand(Tokens& tokens) {
  const Tokens start = tokens;
  const std::size_t first_read = recorder_.count_reads();
  Term value = take_primary(tokens);
  while (!tokens.empty()) {
    ++steps_;
    if (tokens.size() > 1 && tokens[0].text == "." && tokens[1].kind == Token::Kind::kName) {
      const bool is_variable = tokens.data() == start.data() + 1 && start[0].kind == Token::Kind::kName;
      tokens = tokens.subspan(1);
      if (is_variable && is_mutator(tokens[0].text) && value.shared_items) {
        change_collection(start[0].text, take_call(tokens, std::exchange(value, {})));
      } else {
        if (tokens[0].text.ends_with("GlobalTempView")) value.reads = recorder_.reads_since(first_read);
        value = take_member(tokens, std::move(value));
      }
    } else if (tokens[0].text == "[" || tokens[0].text == "(") {
      value = index(value, take_brackets(tokens));
    } else {
      break;
    }
  }
  return value;
}

Term Interpreter::take_primary(Tokens& tokens) {
  ++steps_;
  const Token& first = tokens[0];
  if (first.kind == Token::Kind::kString) return take_strings(tokens);
  // In Scala and R it may stand within an expression.
  if (first.text == "return") note_return();
  if (first.kind == Token::Kind::kOpen) return evaluate_brackets(first.text, take_brackets(tokens));
  Term value = first.kind == Token::Kind::kName ? look_up(first.text) : Term();
  const bool is_called = first.kind == Token::Kind::kName && starts_with_word(after(tokens, 0), {"("});
  const bool is_scala = cell_->language == Language::kScala;
  if (value.is(Term::Kind::kFunction) && (is_called || (is_scala && value.function->parameters.empty()))) {
    const Call call = take_call(tokens, std::nullopt);
    return follow(*value.function, &call);
  }
  if (is_called && !value.shared_items) return run_call(take_call(tokens, std::nullopt));
  tokens = tokens.subspan(1);
  if (value.is(Term::Kind::kFunction)) value.function->has_unseen_calls = true;
  if (first.kind == Token::Kind::kMagic) run_magic(first.text);
  if (std::uint64_t number = 0; first.kind == Token::Kind::kNumber && absl::SimpleAtoi(first.text, &number)) {
    return {.kind = Term::Kind::kNumber, .text = Text(first.text)};
  }
  return value;
}

Term Interpreter::take_strings(Tokens& tokens) {
  Text text;
  do {
    text.append(read_literal(tokens[0].text, *cell_, [this](std::string_view code) { return evaluate_field(code); }));
    tokens = tokens.subspan(1);
  } while (is_python() && !tokens.empty() && tokens[0].kind == Token::Kind::kString);
  steps_ += text.view().size();
  if (!is_quiet_) recorder_.note_string(text);
  return Term::of(std::move(text));
}

Text Interpreter::evaluate_field(std::string_view code) {
  const Tokens tokens = keep(tokenize(code, cell_->language).tokens);
  const std::size_t end = is_python() ? find_word(tokens, {":", "!", "="}) : tokens.size();
  const Term value = evaluate(tokens.first(end));
  const bool is_plain = is_any_of(source_of(tokens.subspan(end)), {"", "!s", ":s", ":d"});
  return user_.text_of(is_plain ? value : value.member("formatted"));
}

Term Interpreter::take_member(Tokens& tokens, Term receiver) {
  const std::string_view name = tokens[0].text;
  // Scala leaves out empty brackets.
  const bool may_be_call =
      !is_python() && (!receiver.is(Term::Kind::kUnknown) || name.starts_with("to") || name == "trim");
  if (starts_with_word(after(tokens, 0), {"("}) || (may_be_call && !spark_attribute(name))) {
    return run_call(take_call(tokens, std::move(receiver)));
  }
  tokens = tokens.subspan(1);
  const auto method = is_own_object(receiver) ? methods_.find(name) : methods_.end();
  if (method != methods_.end()) method->second->has_unseen_calls = true;
  return spark_attribute(name).value_or(receiver.member(name));
}

Term Interpreter::evaluate_brackets(std::string_view opener, Tokens inside) {
  if (opener == "{" && !is_python()) {
    // It may be the body of a loop.
    forget_assigned_in(inside);
    run_uncertain([&] { run_in_scope(scope_, [&] { run_block(inside); }); });
    return {};
  }
  if (opener == "{") return evaluate_map(inside);
  const std::vector<Tokens> parts = split_at_commas(inside);
  const bool is_one = parts.size() == 1 && parts[0].size() == inside.size();
  if (is_one && (opener == "(" || has_word(inside, {"for"}))) return evaluate(inside);
  std::vector<Term> items;
  items.reserve(parts.size());
  for (const Tokens part : parts) items.push_back(evaluate(part));
  return has_word(inside, {"*"}) ? Term() : Term::of(std::move(items));
}

Term Interpreter::evaluate_map(Tokens inside) {
  if (has_word(inside, {"for"})) {
    evaluate(inside);
    return {};
  }
  std::vector<Term> entries;
  bool is_known = true;
  for (const Tokens part : split_at_commas(inside)) {
    const std::size_t colon = find_word(part, {":"});
    Term key = evaluate(part.first(colon));
    is_known &= colon < part.size() && (key.is_constant_text() || key.is(Term::Kind::kNumber));
    entries.push_back(Term::of(std::vector{std::move(key), evaluate(after(part, colon))}));
    is_known &= entries.back().is(Term::Kind::kList);
  }
  return is_known ? Term::of(std::move(entries), Term::Kind::kMap) : Term();
}

Term Interpreter::index(const Term& whole, Tokens key) {
  const Term value = evaluate(key);
  const bool is_constant = value.is_constant_text() || value.is(Term::Kind::kNumber);
  if (!is_constant) return whole.member(value.name.empty() ? "item" : value.name);
  const Term* found = whole.find(value.text.view());
  if (std::size_t at = 0;
      whole.is(Term::Kind::kList) && absl::SimpleAtoi(value.text.view(), &at) && at < whole.items().size()) {
    found = &whole.items()[at];
  }
  if (found != nullptr && !is_tired()) {
    steps_ += found->text.view().size();
    return *found;
  }
  if (whole.name == "os.environ") return {.name = std::string(value.text.view()), .keeps_name = true};
  return whole.member(value.text.view());
}

Call Interpreter::take_call(Tokens& tokens, std::optional<Term> receiver) {
  const Tokens start = tokens;
  Call call{.receiver = std::move(receiver), .name = tokens[0].text};
  tokens = tokens.subspan(1);
  if (starts_with_word(tokens, {"("})) {
    const bool is_quiet = only_shows_arguments(call);
    for (const Tokens part : split_at_commas(take_brackets(tokens))) add_argument(part, is_quiet, call);
  }
  call.code = source_of(start.first(start.size() - tokens.size()));
  return call;
}

void Interpreter::add_argument(Tokens tokens, bool is_quiet, Call& call) {
  const std::string_view code = source_of(tokens);
  if (tokens.size() > 2 && tokens[0].kind == Token::Kind::kName && tokens[1].text == "=") {
    is_quiet |= is_any_of(tokens[0].text, {"help", "description", "doc", "doc_md", "comment", "match"});
    call.arguments.push_back({std::string(tokens[0].text), evaluate_quietly(tokens.subspan(2), is_quiet), code});
  } else if (starts_with_word(tokens, {"*", "**"})) {
    const Term spread = evaluate_quietly(tokens.subspan(1), is_quiet);
    call.has_unknown_arguments |= !spread.shared_items;
    for (const Term& item : spread.items()) {
      const bool is_entry = spread.is(Term::Kind::kMap);
      call.arguments.push_back(
          {is_entry ? std::string(item.items()[0].text.view()) : "", is_entry ? item.items()[1] : item, code});
    }
  } else {
    Term value = evaluate_quietly(tokens, is_quiet);
    // After `*unknown`, positions are not known.
    if (!call.has_unknown_arguments) call.arguments.push_back({"", std::move(value), code});
  }
}

Term Interpreter::run_call(const Call& call) {
  const auto method = call.receiver ? methods_.find(call.name) : methods_.end();
  if (method != methods_.end() && is_own_object(*call.receiver)) return follow(*method->second, &call);
  recorder_.context().follows_exit |= ends_program(call);
  if (is_python() && runs_unseen_code(call)) forget_globals();
  if (std::optional<Term> result = call_spark(call, cell_->language, user_, recorder_)) return *std::move(result);
  if (std::optional<Term> result = call_builtin(call, cell_->language, user_)) {
    note(*result);
    return *std::move(result);
  }
  if (method != methods_.end()) method->second->has_unseen_calls = true;
  return unknown_result(call);
}

void Interpreter::change_collection(std::string_view name, const Call& call) {
  Scope* owner = owner_of(name);
  if (owner == nullptr) return;
  const Term list = look_up(name);
  const Argument* added = call.argument(0);
  if (added == nullptr || !list.is(Term::Kind::kList) || !is_any_of(call.name, {"append", "extend"}))
    return forget(name);
  const Term more = call.name == "append" ? Term::of(std::vector{added->value}) : added->value;
  bind(owner, name, more.is(Term::Kind::kList) ? add_terms(list, more, user_) : Term());
}

}  // namespace viewshed::sources::code
