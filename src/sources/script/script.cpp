#include "sources/script/script.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <utility>

#include "base/parallel.h"
#include "parser/boundaries.h"
#include "parser/parser.h"
#include "sources/script/replay.h"

namespace viewshed::sources {
namespace {

/// How much of an INSERT is searched for its PARTITION clause.
constexpr std::uint32_t kInsertHeadBytes = 2048;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [word](std::string_view known) { return absl::EqualsIgnoreCase(word, known); });
}

bool mentions(std::string_view text, std::initializer_list<std::string_view> words) {
  const std::string lower = absl::AsciiStrToLower(text);
  return std::ranges::any_of(words, [&lower](std::string_view word) { return absl::StrContains(lower, word); });
}

std::string_view first_word(std::string_view text) {
  text = absl::StripLeadingAsciiWhitespace(text);
  return {text.begin(), std::ranges::find_if_not(text, absl::ascii_isalpha)};
}

/// Whether it only reads or writes rows, and can at most add a partition.
bool is_about_rows(std::string_view verb) {
  return is_one_of(verb, {"select", "with", "from", "values", "insert", "update", "delete", "merge", "copy", "load"});
}

/// Whether a missing `;` may have joined a definition or a grant to the statement.
bool may_hide_definition(const Place& statement, const Syntax& syntax) {
  if (!mentions(statement.text(), {"create", "alter", "grant", "revoke", "deny"})) return false;
  return std::ranges::any_of(parser::lex(statement, syntax), [&statement](const parser::Lexeme& lexeme) {
    return is_one_of(statement.at(lexeme.span).text(), {"create", "alter", "grant", "revoke", "deny"});
  });
}

/// An INSERT up to the end of its PARTITION clause, with a short query in place of its rows. Nothing if it has none.
std::optional<Place> partition_head(const Place& insert, const Syntax& syntax) {
  const Span span = insert.span;
  const Place window = insert.at({span.begin, span.begin + std::min(span.size(), kInsertHeadBytes)});
  if (!mentions(window.text(), {"partition"})) return std::nullopt;
  bool in_clause = false;
  for (const parser::Lexeme& lexeme : parser::lex(window, syntax)) {
    const std::string_view word = insert.at(lexeme.span).text();
    if (is_one_of(word, {"select", "values"})) break;
    in_clause |= is_one_of(word, {"partition"});
    if (!in_clause || word != ")") continue;
    std::string head = absl::StrCat(insert.at({span.begin, lexeme.span.end}).text(), " SELECT 1");
    const Span whole = Span::whole(head);
    const LineColumn start = insert.source->position(span.begin);
    return Place{std::make_shared<const SourceText>(insert.source->name(), std::move(head), start), whole};
  }
  return std::nullopt;
}

/// The part of a statement about rows that is worth parsing, if any.
std::optional<Place> partition_writer(const Place& statement, std::string_view verb, const Syntax& syntax) {
  if (is_one_of(verb, {"insert"})) return partition_head(statement, syntax);
  const bool may_write =
      is_one_of(verb, {"load"}) || (is_one_of(verb, {"with", "from"}) && mentions(statement.text(), {"insert"}));
  return may_write && mentions(statement.text(), {"partition"}) ? std::optional(statement) : std::nullopt;
}

void replay_statement(const Place& written, std::optional<Problem> damage, script::Replay& replay,
                      catalog::LoadReport& report) {
  auto [text, unset] = replay.session().substitute(written);
  script::Step step{replay.session().context(), std::move(text), std::move(unset), {}, &report};
  if (damage) {
    step.unset.clear();
    return replay.refuse(step, *std::move(damage));
  }
  const std::string_view verb = first_word(step.text.text());
  if (is_about_rows(verb) && !may_hide_definition(step.text, step.syntax())) {
    if (std::optional<Place> writer = partition_writer(step.text, verb, step.syntax())) {
      if (absl::StrContains(writer->text(), "${")) writer.reset();
      if (writer) step.parsed = parser::parse_statement(*writer, step.syntax());
      if (writer && !step.parsed.error) {
        step.text = *std::move(writer);
        step.unset.clear();
        return replay.apply(step);
      }
    }
    ++report.statements_skipped;
    return;
  }
  step.parsed = parser::parse_statement(step.text, step.syntax(), parser::ViewBodies::kDefer);
  step.parsed.error ? replay.refuse(step, *step.parsed.error) : replay.apply(step);
}

}  // namespace

void replay_scripts(std::span<const Script> scripts, catalog::EstateFacts& estate, catalog::LoadReport& report) {
  if (scripts.empty()) return;
  run_on_deep_stack([&] {
    script::Replay replay(estate, report);
    for (const Script& script : scripts) {
      replay.session().start(script);
      for (const Place& text : script.pieces.value_or(std::vector{script.text})) {
        parser::StatementSplitter splitter(text);
        while (auto piece = splitter.next(replay.session().context()->syntax)) {
          replay_statement(text.at(piece->span), std::move(piece->error), replay, report);
        }
      }
    }
    replay.finish();
  });
}

}  // namespace viewshed::sources
