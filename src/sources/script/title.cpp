#include "sources/script/title.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>

#include "base/spelling.h"
#include "parser/boundaries.h"
#include "parser/parser.h"
#include "sources/script/words.h"

namespace viewshed::sources::script {
namespace {

constexpr std::size_t kMostTitleLines = 20;
constexpr std::size_t kMostTitleLineBytes = 400;

bool holds_definition(std::string_view line) {
  for (std::size_t i = 1; i < line.size(); ++i) {
    if (!is_word_character(line[i - 1]) && parser::starts_with_definition(line.substr(i))) return true;
  }
  return false;
}

bool may_be_sql(std::string_view line) {
  const std::string verb = absl::AsciiStrToLower(first_word(line));
  const auto is_misspelt = [&verb](std::string_view known) { return edit_distance(verb, known) == 1; };
  return line.size() > kMostTitleLineBytes || line.find_first_of(";`{$") != std::string_view::npos ||
         line.starts_with('%') || line.ends_with('(') || absl::EndsWithIgnoreCase(line, " as") ||
         mentions(line, {" select ", " location '", "/*"}) || holds_definition(line) ||
         std::ranges::any_of(WordList{"create", "alter", "grant", "revoke"}, is_misspelt);
}

bool is_title(const Place& line, const Syntax& syntax) {
  const std::string_view text = line.text();
  if (may_be_sql(text)) return false;
  const std::optional<Problem> error = parser::parse_statement(line, syntax).error;
  if (!error || error->code != ProblemCode::kSyntaxError) return false;
  const Span fault = error->place.span;
  if (fault.empty() || fault.begin >= line.span.end) return false;
  // Commands without a grammar blame their first word for what is missing.
  if (fault.begin == line.span.begin) return !error->message.starts_with("expected more");
  // "Create the tables for sales" starts with a verb, but is written as a sentence.
  const auto is_plain = [](char c) { return absl::ascii_isalpha(c) || absl::StrContains(" :-", c); };
  return absl::ascii_isupper(text[0]) && std::ranges::all_of(text, is_plain) &&
         std::ranges::none_of(first_word(text).substr(1), absl::ascii_isupper) && !mentions(text, {" as ", " on "});
}

}  // namespace

Place without_title(const Place& script, const Syntax& syntax) {
  const std::string_view text = script.source->text();
  std::uint32_t start = script.span.begin;
  std::size_t title_lines = 0;
  for (std::uint32_t at = start; title_lines <= kMostTitleLines;) {
    const std::string_view rest = absl::StripLeadingAsciiWhitespace(Span{at, script.span.end}.in(text));
    if (rest.empty()) break;
    const std::string_view line = absl::StripTrailingAsciiWhitespace(rest.substr(0, rest.find_first_of("\r\n")));
    const std::uint32_t begin = script.span.end - static_cast<std::uint32_t>(rest.size());
    at = begin + static_cast<std::uint32_t>(line.size());
    if (line.starts_with("--") || line.starts_with('#')) continue;
    if (!is_title(script.at({begin, at}), syntax)) {
      // What follows must be a statement of its own, or the title was the head of one.
      const bool is_statement =
          line.starts_with("/*") ||
          is_one_of(first_word(line), {"create", "alter", "drop", "use", "set", "grant", "revoke", "deny", "add",
                                       "select", "with", "insert", "show", "msck", "truncate", "declare"});
      return is_statement ? script.at({start, script.span.end}) : script;
    }
    start = at;
    ++title_lines;
  }
  return script;
}

}  // namespace viewshed::sources::script
