#include "sources/script/read_ahead.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/parallel.h"
#include "sources/script/words.h"

namespace viewshed::sources::script {
namespace {

/// `parallel_for` deals fewer items than 1,024 out one by one, so the two long tasks go to different threads.
constexpr std::size_t kMostStatementsPerBatch = 1000;

struct CutStatement {
  WrittenStatement statement;
  /// Where to go on if this statement changes the syntax.
  parser::StatementSplitter rest;
};
using StatementBatch = std::vector<CutStatement>;

StatementBatch cut_batch(parser::StatementSplitter& splitter, const Syntax& syntax, std::size_t count) {
  StatementBatch batch;
  batch.reserve(count);
  while (batch.size() < count) {
    std::optional<parser::StatementSplitter::Piece> piece = splitter.next(syntax);
    if (!piece) break;
    batch.push_back({{*std::move(piece)}, splitter});
  }
  return batch;
}

void parse_ahead(const Place& script, const Syntax& syntax, WrittenStatement& statement) {
  const Place text = script.at(statement.piece.span);
  if (!statement.piece.error && !is_about_rows(text.text()))
    statement.parsed = parser::parse_statement(text, syntax, parser::ViewBodies::kDefer);
}

}  // namespace

bool is_about_rows(std::string_view statement) {
  return is_one_of(first_word(statement),
                   {"select", "with", "from", "values", "insert", "update", "delete", "merge", "copy", "load"});
}

void for_each_statement(const Place& script, Syntax syntax, unsigned threads,
                        absl::FunctionRef<Syntax(WrittenStatement&)> run) {
  parser::StatementSplitter splitter(script);
  // Each round runs one batch, parses the next, and cuts the one after that.
  StatementBatch to_run;
  StatementBatch to_parse;
  // Batches start small, so that what a change of syntax throws away is never much more than what was used.
  for (std::size_t size = 1;; size = threads == 1 ? 1 : std::min(2 * size, kMostStatementsPerBatch)) {
    StatementBatch cut;
    Syntax next_syntax = syntax;
    std::size_t ran = 0;
    parallel_for(2 + to_parse.size(), threads, [&](std::size_t task) {
      if (task == 0) {
        while (ran < to_run.size() && next_syntax == syntax) next_syntax = run(to_run[ran++].statement);
      } else if (task == 1) {
        cut = cut_batch(splitter, syntax, size);
      } else {
        parse_ahead(script, syntax, to_parse[task - 2].statement);
      }
    });
    if (next_syntax != syntax) {
      syntax = next_syntax;
      splitter = to_run[ran - 1].rest;
      to_run.clear();
      to_parse.clear();
      size = 1;
    } else if (cut.empty() && to_parse.empty()) {
      return;
    } else {
      to_run = std::exchange(to_parse, std::move(cut));
    }
  }
}

}  // namespace viewshed::sources::script
