#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/problem.h"
#include "base/source_text.h"
#include "base/syntax.h"
#include "parser/ast_statement.h"

/// Text to syntax trees. Every function is safe to call from any thread.
namespace viewshed::parser {

/// A statement's tree, or why there is none. The tree points into the parsed text, which must outlive it.
struct Parsed {
  const ast::Statement* statement = nullptr;
  std::optional<Problem> error;
  /// Every `TableRef` in the tree, once each, in the order of the text. The resolver checks that it met them all.
  ast::List<const ast::TableRef*> table_refs;
  /// Every `Call` in the tree, once each, table functions included.
  ast::List<const ast::Call*> calls;
  /// Those that the statement declares. They are in scope in all of it.
  ast::List<ast::ExternalFunction> external_functions;
  /// Owns the nodes.
  std::shared_ptr<const void> arena;
};

enum class ViewBodies : std::uint8_t {
  kParse,
  /// Leaves the query of CREATE VIEW and ALTER VIEW unread, however broken, so that it is parsed only when resolved.
  kDefer,
};

/// Parses one statement, which may end in `;`.
Parsed parse_statement(const Place& text, const Syntax& syntax, ViewBodies bodies = ViewBodies::kParse);

/// Parses one query, or one expression as if `SELECT` stood before it, into a `QueryStatement`: a SQL function's body.
Parsed parse_query_or_expression(const Place& text, const Syntax& syntax);

/// Cuts a script into statements. The syntax is given for each, since SET may change it on the way.
class StatementSplitter {
 public:
  struct Piece {
    /// From the first token to the last, without the `;`.
    Span span;
    /// An unclosed quote or comment. The piece then ends where the next statement seems to start.
    std::optional<Problem> error;
  };

  explicit StatementSplitter(Place script) : script_(std::move(script)), offset_(script_.span.begin) {}

  /// Nothing at the end of the script.
  std::optional<Piece> next(const Syntax& syntax);

 private:
  Place script_;
  std::uint32_t offset_;
  /// The bytes that stray quotes have caused to be read twice. Once they are too many, no read goes past `horizon_`.
  std::size_t rescanned_ = 0;
  std::uint32_t horizon_ = 0;
};

/// A token, for callers that edit or scan text. Comments and white space lie between tokens.
struct Lexeme {
  enum class Kind : std::uint8_t { kKeyword, kName, kQuotedName, kString, kNumber, kSymbol, kInvalid };
  Kind kind = Kind::kInvalid;
  Span span;
  /// A string or quoted name, without its quotes and escapes.
  std::string value;
};

/// Never fails: what is no token, an unclosed quote included, is one `kInvalid` character.
std::vector<Lexeme> lex(const Place& text, const Syntax& syntax);

/// Splits the text of a name, such as ``db.`a b` `` in `IDENTIFIER('…')`. Empty if it is no name.
std::vector<std::string> parse_name(std::string_view text, const Syntax& syntax);

/// Whether `name` can stand unquoted as a table, column or alias in every dialect.
bool is_plain_name(std::string_view name);

}  // namespace viewshed::parser
