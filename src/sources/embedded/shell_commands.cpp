#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "sources/embedded/shell_parser.h"
#include "sources/embedded/words.h"

namespace viewshed::sources::embedded {
namespace {

constexpr std::string_view kWordEnds = " \t\n;&|()<>";

Command sequence(std::vector<Command> commands) { return {Command::Kind::kSequence, std::move(commands)}; }

Command parent_of(Command child, Command::Kind kind) {
  Command parent{.kind = kind, .origin = child.origin};
  parent.children.push_back(std::move(child));
  return parent;
}

Command perhaps(Command command) {
  Command branches = parent_of(std::move(command), Command::Kind::kBranches);
  branches.children.push_back(sequence({}));
  return branches;
}

Word word_of(TracedText text) {
  Word word(1);
  word[0].text = std::move(text);
  return word;
}

std::string_view first_text(const Command& command) {
  return command.words.empty() || command.words[0].empty() ? "" : command.words[0][0].text.text();
}

/// Other commands before `&&` are expected to succeed.
bool is_question(const Command& command) {
  const Command& last = command.kind == Command::Kind::kPipeline ? command.children.back() : command;
  return is_one_of(first_text(last), {"[", "test", "let", "grep", "egrep"});
}

}  // namespace

ShellProgram parse_shell(const TracedText& text, int depth) { return ShellParser(text, depth).parse(); }

ShellProgram ShellParser::parse() && {
  while (!at_end()) {
    std::ranges::move(list(), std::back_inserter(program_.commands));
    at_ = std::min(end_, at_ + std::max<std::size_t>(keyword().size(), 1));
  }
  return std::move(program_);
}

bool ShellParser::at_word() const {
  return !at_end() &&
         (!absl::StrContains(kWordEnds, rest()[0]) || rest().starts_with("<(") || rest().starts_with(">("));
}

std::string_view ShellParser::keyword() const {
  constexpr std::size_t kLongerThanAny = 12;
  const std::string_view start = rest().substr(0, kLongerThanAny);
  return start.substr(0, start.find_first_of(kWordEnds));
}

bool ShellParser::at_closer() const {
  const std::string_view word = keyword();
  return at_end() || rest().starts_with(')') || rest().starts_with(";;") || rest().starts_with(";&") ||
         (is_one_of(word, {"then", "elif", "else", "fi", "do", "done", "esac", "}"}) && !absl::ascii_isupper(word[0]));
}

bool ShellParser::take(std::string_view symbol) {
  if (!rest().starts_with(symbol)) return false;
  at_ += symbol.size();
  return true;
}

bool ShellParser::take_keyword(std::string_view word) {
  skip_blanks();
  return keyword() == word && take(word);
}

void ShellParser::skip_blanks() {
  while (take(" ") || take("\t") || take("\\\n")) {
  }
  if (!rest().starts_with('#')) return;
  const auto begin = static_cast<std::uint32_t>(at_);
  at_ += std::min(rest().find('\n'), rest().size());
  program_.comments.push_back({begin, static_cast<std::uint32_t>(at_)});
}

void ShellParser::skip_lines() {
  for (skip_blanks(); take("\n"); skip_blanks()) read_here_documents();
}

void ShellParser::fail(std::string message, std::uint32_t where) {
  if (!program_.fault) program_.fault = {std::move(message), where};
  at_ = end_;
}

bool ShellParser::descend() {
  if (depth_ >= limits::kMaxNesting) {
    fail(absl::StrCat("the script is nested more than ", limits::kMaxNesting, " deep"), origin());
    return false;
  }
  ++depth_;
  return true;
}

std::vector<Command> ShellParser::list() {
  std::vector<Command> commands;
  for (skip_lines(); !at_closer(); skip_lines()) {
    const std::size_t before = at_;
    if (!take(";") && !take("&")) add_chain(commands);
    if (at_ == before) ++at_;
  }
  return commands;
}

std::vector<Command> ShellParser::list_in_parentheses() {
  const std::uint32_t open = origin();
  std::vector<Command> commands;
  for (;;) {
    std::ranges::move(list(), std::back_inserter(commands));
    if (take(")")) return commands;
    if (at_end()) break;
    at_ += std::max<std::size_t>(keyword().size(), 1);
  }
  fail("this parenthesis is never closed", open);
  return {};
}

void ShellParser::add_chain(std::vector<Command>& commands) {
  for (bool may_not_run = false;; skip_lines()) {
    Command next = pipeline();
    const bool asks = is_question(next);
    commands.push_back(may_not_run ? perhaps(std::move(next)) : std::move(next));
    skip_blanks();
    if (take("||")) {
      may_not_run = true;
    } else if (take("&&")) {
      may_not_run |= asks;
    } else {
      return;
    }
  }
}

Command ShellParser::pipeline() {
  Command stages = parent_of(command(), Command::Kind::kPipeline);
  for (skip_blanks(); !rest().starts_with("||") && (take("|&") || take("|")); skip_blanks()) {
    skip_lines();
    stages.children.push_back(command());
  }
  if (stages.children.size() == 1) return std::move(stages.children[0]);
  return stages;
}

Command ShellParser::command() {
  if (!descend()) return {};
  while (take_keyword("!") || take_keyword("time")) {
  }
  const std::uint32_t start = origin();
  Command result = compound_or_simple();
  result.origin = start;
  while (add_redirection(result)) {
  }
  --depth_;
  return result;
}

Command ShellParser::compound_or_simple() {
  if (take_keyword("if")) return conditional();
  if (take_keyword("case")) return case_branches();
  if (take_keyword("for") || take_keyword("select")) return for_loop();
  if (take_keyword("while") || take_keyword("until")) return loop();
  if (take_keyword("[[")) return test();
  if (rest().starts_with("((")) return arithmetic();
  if (take("(")) return {Command::Kind::kSubshell, list_in_parentheses()};
  if (take_keyword("function")) {
    skip_blanks();
    const Word name = word();
    return function(name.empty() ? "" : std::string(name[0].text.text()));
  }
  if (!take_keyword("{")) return simple();
  Command group = sequence(list());
  take_keyword("}");
  return group;
}

Command ShellParser::conditional() {
  Command whole = sequence(list());
  Command branches{.kind = Command::Kind::kBranches, .origin = origin()};
  take_keyword("then");
  branches.children.push_back(sequence(list()));
  while (take_keyword("elif")) {
    Command branch = sequence(list());
    take_keyword("then");
    branch.children.push_back(sequence(list()));
    branches.children.push_back(std::move(branch));
  }
  branches.children.push_back(sequence(take_keyword("else") ? list() : std::vector<Command>()));
  take_keyword("fi");
  whole.children.push_back(std::move(branches));
  return whole;
}

Command ShellParser::case_branches() {
  skip_blanks();
  word();
  skip_lines();
  take_keyword("in");
  Command branches{Command::Kind::kBranches};
  bool has_default = false;
  for (skip_lines(); !at_end() && !take_keyword("esac"); skip_lines()) {
    take("(");
    has_default |= keyword() == "*";
    while (!at_end() && !take(")")) {
      if (rest().starts_with('(')) {
        skip_parentheses();
      } else if (at_word()) {
        word();
      } else {
        ++at_;
      }
    }
    branches.children.push_back(sequence(list()));
    if (!take(";;&") && !take(";;")) take(";&");
  }
  if (!has_default) branches.children.push_back(sequence({}));
  return branches;
}

Command ShellParser::for_loop() {
  skip_blanks();
  if (rest().starts_with("((")) return loop();
  Command each{.kind = Command::Kind::kFor, .name = std::string(leading_name(rest()))};
  at_ += each.name.size();
  skip_lines();
  if (take_keyword("in")) {
    for (skip_blanks(); at_word(); skip_blanks()) each.words.push_back(word());
  } else {
    each.words.emplace_back(1);
    each.words[0][0] = {.kind = WordPart::Kind::kVariable, .is_quoted = true, .origin = origin(), .name = "@"};
  }
  each.children = loop().children;
  return each;
}

Command ShellParser::loop() {
  Command repeated{Command::Kind::kLoop, list()};
  if (!take_keyword("do")) return repeated;
  repeated.children.push_back(sequence(list()));
  take_keyword("done");
  return repeated;
}

Command ShellParser::function(std::string name) {
  skip_blanks();
  if (take("(")) {
    skip_blanks();
    take(")");
  }
  skip_lines();
  Command definition = parent_of(command(), Command::Kind::kFunction);
  definition.name = std::move(name);
  return definition;
}

/// Within `[[ … ]]`, `&&`, `<` and parentheses are no operators of the shell.
Command ShellParser::test() {
  Command question;
  question.words.push_back(word_of(TracedText::made("test", origin())));
  while (!take_keyword("]]") && !at_end()) {
    if (at_word()) {
      question.words.push_back(word());
    } else {
      ++at_;
    }
  }
  return question;
}

Command ShellParser::arithmetic() {
  const std::size_t begin = at_;
  Command let;
  let.words.push_back(word_of(TracedText::made("let", origin())));
  skip_parentheses();
  let.words.push_back(word_of(source_.slice(begin, at_)));
  return let;
}

Command ShellParser::simple() {
  Command call;
  for (;;) {
    if (add_redirection(call)) continue;
    if (!at_word()) break;
    call.words.push_back(word());
  }
  if (call.words.size() == 1 && (rest().starts_with("()") || rest().starts_with("( )"))) {
    return function(std::string(first_text(call)));
  }
  return call;
}

bool ShellParser::add_redirection(Command& target) {
  using enum Redirection::Kind;
  skip_blanks();
  const std::size_t before = at_;
  const bool names_stream = !at_end() && (absl::ascii_isdigit(rest()[0]) || rest().starts_with("&>"));
  const bool is_standard = !names_stream || absl::StrContains("01&", rest()[0]);
  if (names_stream) ++at_;
  const std::string_view start = rest().substr(0, 3);
  const std::string_view symbol = start.substr(0, start.find_first_not_of("<>"));
  if (symbol.empty() || at_word()) {
    at_ = before;
    return false;
  }
  at_ += symbol.size();
  const bool copies_stream = take("&");
  if (!copies_stream && !take("|") && symbol == "<<") take("-");
  skip_blanks();
  const std::size_t word_begin = at_;
  Redirection redirection{kFromText, std::make_shared<Word>(word())};
  if (symbol == "<<") {
    std::string delimiter(source_.text().substr(word_begin, at_ - word_begin));
    const bool is_literal = std::erase_if(delimiter, [](char byte) { return absl::StrContains("'\"\\", byte); }) > 0;
    redirection.word->clear();
    waiting_.push_back({std::move(delimiter), is_literal, redirection.word});
  } else if (symbol != "<<<") {
    redirection.kind = symbol[0] == '<' ? kFromFile : symbol == ">>" ? kToEndOfFile : kToFile;
  }
  if (is_standard && !copies_stream) target.redirections.push_back(std::move(redirection));
  return true;
}

void ShellParser::read_here_documents() {
  for (const HereDocument& document : std::exchange(waiting_, {})) {
    const std::size_t begin = at_;
    std::size_t body_end = end_;
    while (!at_end() && body_end == end_) {
      const std::string_view line = rest().substr(0, rest().find('\n'));
      // Only tabs may precede it, but no SQL has such a line: the author meant the end.
      if (absl::StripAsciiWhitespace(line) == document.delimiter) body_end = at_;
      at_ = std::min(end_, at_ + line.size() + 1);
    }
    if (document.is_literal) {
      *document.body = word_of(source_.slice(begin, body_end));
      continue;
    }
    const std::size_t after = std::exchange(at_, begin);
    const std::size_t outer_end = std::exchange(end_, body_end);
    add_double_quoted(*document.body, 0);
    end_ = outer_end;
    at_ = program_.fault ? end_ : after;
  }
}

}  // namespace viewshed::sources::embedded
