#include "sources/script/script.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <utility>

#include "base/parallel.h"
#include "parser/parser.h"
#include "resolver/constants.h"
#include "sources/script/jinja_blocks.h"
#include "sources/script/path_uses.h"
#include "sources/script/read_ahead.h"
#include "sources/script/replay.h"
#include "sources/script/title.h"
#include "sources/script/views.h"
#include "sources/script/words.h"

namespace viewshed::sources {
namespace script {
namespace {

/// How much of an INSERT is searched for its PARTITION clause.
constexpr std::uint32_t kInsertHeadBytes = 2048;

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

/// Whether a statement that parsed may itself read or write by path, as the definition of a view does not.
bool may_use_paths(const Step& step) {
  const auto is_path = [&step](const ast::TableName& name) {
    return name.parts.size() == 2 && names_path(resolver::name_parts(name, step.syntax()));
  };
  const auto& node = step.parsed.statement->node;
  if (defines_view(step)) return false;
  if (const auto* table = std::get_if<ast::CreateTable>(&node)) {
    return table->query != nullptr || table->like != nullptr || is_path(table->name);
  }
  if (const auto* alter = std::get_if<ast::Alter>(&node)) return is_path(alter->name);
  return !std::holds_alternative<ast::CreateFunction>(node) && !std::holds_alternative<ast::Grant>(node) &&
         !std::holds_alternative<ast::Set>(node) && !std::holds_alternative<ast::Securing>(node);
}

class Runner {
 public:
  Runner(catalog::EstateFacts& estate, catalog::LoadReport& report, unsigned threads)
      : estate_(estate), report_(report), replay_(estate, report), threads_(threads) {}

  void run(const Script& script) {
    replay_.session().start(script);
    const std::vector<Place> pieces = script.pieces.value_or(std::vector{script.text});
    auto relation = script.code_relations.begin();
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      for (; relation != script.code_relations.end() && relation->pieces_before <= i; ++relation)
        replay_.add(*relation);
      run_piece(script.pieces ? pieces[i] : without_title(pieces[i], syntax()),
                std::ranges::binary_search(script.conditional_pieces, i));
    }
    for (; relation != script.code_relations.end(); ++relation) replay_.add(*relation);
  }

  void finish() { replay_.finish(); }

 private:
  [[nodiscard]] Syntax syntax() { return replay_.session().context()->syntax; }

  void run_piece(const Place& written, bool is_conditional) {
    const JinjaBlocks blocks(written, report_.errors);
    for_each_statement(blocks.text(), syntax(), threads_, [&](WrittenStatement& statement) {
      auto& [span, error] = statement.piece;
      auto [text, unset, values] = replay_.session().fill_in(blocks.text().at(span));
      if (text.source != blocks.text().source || text.span != span) statement.parsed.reset();
      for (Placeholder& placeholder : unset) {
        if (placeholder.is_bare && placeholder.role == Placeholder::Role::kValue &&
            replay_.session().context()->script->may_be_query(variable_name(text.at(placeholder.span).text()))) {
          placeholder.role = Placeholder::Role::kName;
        }
      }
      const bool is_templated = blocks.affect(span);
      Step step{.context = replay_.session().context(),
                .text = std::move(text),
                .unset = std::move(unset),
                .report = &report_,
                .outside_values = std::move(values),
                .may_not_run = is_conditional || is_templated,
                .is_templated = is_templated};
      if (error) {
        step.unset.clear();
        replay_.refuse(step, *std::move(error));
      } else {
        run_statement(step, std::move(statement.parsed));
      }
      return syntax();
    });
  }

  void run_statement(Step& step, std::optional<parser::Parsed> parsed) {
    if (is_about_rows(step.text.text()) && !may_hide_definition(step.text, step.syntax())) {
      add_path_uses(step.text, step.syntax(), estate_.path_uses);
      replay_.copies().add_statement(step);
      if (!add_written_partition(step)) ++report_.statements_skipped;
      return;
    }
    step.parsed =
        parsed ? *std::move(parsed) : parser::parse_statement(step.text, step.syntax(), parser::ViewBodies::kDefer);
    if (step.parsed.error) return replay_.refuse(step, *step.parsed.error);
    if (may_use_paths(step)) add_path_uses(step.text, step.syntax(), estate_.path_uses);
    if (is_about_rows(step.text.text()) && !defines_view(step)) replay_.copies().add_statement(step);
    replay_.copies().add_other(step);
    replay_.apply(step);
  }

  /// False if the statement names no partition for certain.
  bool add_written_partition(const Step& step) {
    if (step.is_templated) return false;
    std::optional<Place> writer = partition_writer(step.text, first_word(step.text.text()), step.syntax());
    if (!writer || !find_placeholders(writer->text(), step.syntax()).empty()) return false;
    const Step head{step.context, *writer, {}, parser::parse_statement(*writer, step.syntax()), &report_};
    if (!head.parsed.error) replay_.apply(head);
    return !head.parsed.error;
  }

  catalog::EstateFacts& estate_;
  catalog::LoadReport& report_;
  Replay replay_;
  unsigned threads_;
};

}  // namespace
}  // namespace script

void replay_scripts(std::span<const Script> scripts, catalog::EstateFacts& estate, catalog::LoadReport& report,
                    unsigned threads) {
  if (scripts.empty()) return;
  run_on_deep_stack([&] {
    script::Runner runner(estate, report, threads);
    // The session has seen the estate as it was, so a Hive script beside a notebook stays a Hive script.
    estate.is_databricks |= std::ranges::any_of(scripts, &Script::is_databricks);
    for (const Script& script : scripts) runner.run(script);
    runner.finish();
  });
}

}  // namespace viewshed::sources
