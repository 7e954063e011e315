#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <utility>

#include "sources/embedded/shell_parser.h"
#include "sources/embedded/words.h"

namespace viewshed::sources::embedded {
namespace {

constexpr std::string_view kSpecialParameters = "0123456789@*#?$!-";

bool ends_assignment(const Word& parts) {
  return parts.size() == 1 && !parts[0].is_quoted && parts[0].text.text().ends_with('=');
}

}  // namespace

Word ShellParser::word() {
  Word parts;
  const bool had_fault = program_.fault.has_value();
  while (!at_end()) {
    if (rest().starts_with('(') && ends_assignment(parts)) {
      parts.push_back(array());
    } else if (!at_word()) {
      break;
    } else if (take("\\")) {
      if (!take("\n") && !at_end()) add_text(parts, rest()[0], true);
    } else if (take("'")) {
      add_single_quoted(parts, false);
    } else if (take("$'")) {
      add_single_quoted(parts, true);
    } else if (take("\"") || take("$\"")) {
      add_double_quoted(parts, '"');
    } else if (take("<(") || take(">(")) {
      parts.push_back({.kind = WordPart::Kind::kOutputFile, .origin = origin()});
      parts.back().commands = list_in_parentheses();
    } else if (!add_expansion(parts, false)) {
      add_text(parts, rest()[0], false);
    }
  }
  // The start of a string must not pass for all of it.
  if (program_.fault && !had_fault) parts.clear();
  return parts;
}

/// Adds `byte` in the place of the next one.
void ShellParser::add_text(Word& parts, char byte, bool is_quoted) {
  if (parts.empty() || parts.back().kind != WordPart::Kind::kText || parts.back().is_quoted != is_quoted) {
    parts.push_back({.is_quoted = is_quoted, .origin = origin()});
  }
  parts.back().text.push_back(byte, origin());
  ++at_;
}

void ShellParser::add_single_quoted(Word& parts, bool has_escapes) {
  const std::uint32_t open = source_.origin(at_ - 1);
  parts.push_back({.is_quoted = true, .origin = open});
  while (!take("'")) {
    if (at_end()) return fail("this quote is never closed", open);
    char byte = rest()[0];
    if (has_escapes && byte == '\\' && rest().size() > 1 && absl::StrContains("nt\\'\"", rest()[1])) {
      ++at_;
      byte = rest()[0] == 'n' ? '\n' : rest()[0] == 't' ? '\t' : rest()[0];
    }
    add_text(parts, byte, true);
  }
}

void ShellParser::add_double_quoted(Word& parts, char close) {
  const std::uint32_t open = source_.origin(at_ - 1);
  if (rest().starts_with(close)) parts.push_back({.is_quoted = true, .origin = open});
  while (!at_end()) {
    if (close != 0 && take({&close, 1})) return;
    if (take("\\\n") || add_expansion(parts, true)) continue;
    if (close == '}' && take("\"")) {
      add_double_quoted(parts, '"');
      continue;
    }
    const std::string_view next = rest();
    if (next.size() > 1 && next[0] == '\\' && (absl::StrContains("$`\\", next[1]) || next[1] == close)) ++at_;
    add_text(parts, rest()[0], true);
  }
  if (close != 0) fail(close == '"' ? "this quote is never closed" : "this brace is never closed", open);
}

bool ShellParser::add_expansion(Word& parts, bool is_quoted) {
  const std::string_view next = rest();
  const bool is_special = next.size() > 1 && absl::StrContains(kSpecialParameters, next[1]);
  const bool is_dollar = next.size() > 1 && next[0] == '$' &&
                         (is_special || absl::ascii_isalpha(next[1]) || absl::StrContains("_{(", next[1]));
  if (!is_dollar && !next.starts_with('`')) return false;
  if (!descend()) return true;
  const std::uint32_t start = origin();
  ++at_;
  WordPart part;
  if (!is_dollar) {
    part = backquoted();
  } else if (rest().starts_with("((")) {
    skip_parentheses();
    part = {.kind = WordPart::Kind::kComputed, .name = "number"};
  } else if (take("(")) {
    part = {.kind = WordPart::Kind::kOutput, .commands = list_in_parentheses()};
  } else if (take("{")) {
    part = braced_variable();
  } else {
    part = {.kind = WordPart::Kind::kVariable,
            .name = std::string(is_special ? next.substr(1, 1) : leading_name(rest()))};
    at_ += part.name.size();
  }
  part.is_quoted = is_quoted;
  part.origin = start;
  parts.push_back(std::move(part));
  --depth_;
  return true;
}

WordPart ShellParser::braced_variable() {
  const bool is_derived = take("#") || take("!");
  WordPart part{.kind = WordPart::Kind::kVariable, .name = std::string(leading_name(rest()))};
  if (rest().starts_with('@') || rest().starts_with('*')) part.name = "@";
  at_ += part.name.size();
  part.takes_all_items = take("[@]") || take("[*]");
  const bool has_fallback = take(":-") || take(":=") || take("-") || take("=");
  const bool is_plain = rest().starts_with('}') || rest().starts_with(":?") || rest().starts_with('?');
  add_double_quoted(part.fallback, '}');
  if (!has_fallback) part.fallback.clear();
  if (is_derived || (!has_fallback && !is_plain)) {
    // Not the variable's own name, or a value that the user gives to it would be taken unchanged.
    return {.kind = WordPart::Kind::kComputed,
            .name = absl::StrCat("from_", part.name == "@" ? "arguments" : part.name)};
  }
  return part;
}

WordPart ShellParser::backquoted() {
  const std::uint32_t open = source_.origin(at_ - 1);
  TracedText inside;
  for (; !take("`"); ++at_) {
    if (at_end()) {
      fail("this backquote is never closed", open);
      return {};
    }
    if (rest().size() > 1 && rest()[0] == '\\' && absl::StrContains("$`\\", rest()[1])) ++at_;
    inside.push_back(rest()[0], origin());
  }
  return {.kind = WordPart::Kind::kOutput, .commands = parse_shell(inside, depth_).commands};
}

WordPart ShellParser::array() {
  WordPart part{.kind = WordPart::Kind::kArray, .origin = origin(), .commands = std::vector<Command>(1)};
  if (!descend()) return part;
  take("(");
  for (skip_lines(); at_word(); skip_lines()) part.commands[0].words.push_back(word());
  take(")");
  --depth_;
  return part;
}

void ShellParser::skip_parentheses() {
  const std::uint32_t start = origin();
  for (std::size_t open = 0; !at_end();) {
    const char byte = source_.text()[at_++];
    if (byte == '(') ++open;
    if (byte == ')' && --open == 0) return;
  }
  fail("this parenthesis is never closed", start);
}

}  // namespace viewshed::sources::embedded
