#pragma once

#include <absl/functional/function_ref.h>

#include <optional>

#include "parser/parser.h"

namespace viewshed::sources::script {

/// A statement of a script, as it is written.
struct WrittenStatement {
  parser::StatementSplitter::Piece piece;
  /// With the body of a view deferred. Nothing if it was not parsed ahead.
  std::optional<parser::Parsed> parsed;
};

/// Whether it only reads or writes rows, and can at most add a partition.
bool is_about_rows(std::string_view statement);

/// Calls `run` for each statement in turn, though not always on the caller's thread. `run` returns the syntax of the
/// next statement. Meanwhile, other threads cut and parse those that follow, expecting the syntax to stay as it is.
void for_each_statement(const Place& script, Syntax syntax, unsigned threads,
                        absl::FunctionRef<Syntax(WrittenStatement&)> run);

}  // namespace viewshed::sources::script
