#include "parser/parser.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include "parser/athena_ddl.h"
#include "parser/commands.h"
#include "parser/recognizer/recognizer.h"
#include "parser/tokens/literals.h"
#include "parser/tokens/parentheses.h"
#include "parser/tokens/scanner.h"
#include "parser/tokens/tokenize.h"
#include "parser/tree/builder.h"

namespace viewshed::parser {
namespace {

/// Reserved by Hive, Spark in ANSI mode, Trino or Drill, or read as a function, beyond what our own grammar reserves.
constexpr std::string_view kReservedElsewhere =
    "all alter anti any application array authorization bigint binary boolean both cache cast char check collate"
    " collation column commit conf constraint create cross cube current current_catalog current_date current_path"
    " current_role current_schema current_time current_timestamp current_user cursor database date dayofweek deallocate"
    " decimal delete describe double drop end escape exchange execute exists extended external extract fetch filter"
    " float floor following foreign full function grant group grouping if import inner int integer interval into"
    " json_array json_exists json_object json_query json_table json_value lateral leading left less limit listagg local"
    " localtime localtimestamp macro map minus more natural none normalize numeric of offset only order out outer over"
    " overlaps partition percent pivot preceding precision prepare preserve primary procedure qualify range reads"
    " recursive reduce references regexp revoke right rlike rollback rollup row rows semi session_user set skip"
    " smallint some start sync tablesample time timestamp trailing transform trigger trim truncate uescape unbounded"
    " unique uniquejoin unknown unnest unpivot update user utc_tmestamp values varchar views window";

std::string_view whole_text(const Place& place) { return place.source ? place.source->text() : std::string_view(); }

enum class Entry : std::uint8_t { kStatement, kStatementWithoutViewBody, kFunctionBody };

Parsed parse(const Place& place, const Syntax& syntax, Entry entry) {
  constexpr std::size_t kFirstBlockBytes = 2048;
  // Reused, so that a warm thread allocates only the tree.
  thread_local ParseTree tree;
  const std::string_view text = whole_text(place);
  const auto arena = std::make_shared<Arena>(kFirstBlockBytes);
  try {
    if (entry != Entry::kFunctionBody) {
      if (const auto command = read_command(text, place.span, syntax, *arena)) {
        return {.statement = arena->make(*command), .arena = arena};
      }
    }
    tokenize(text, place.span, syntax, entry == Entry::kStatementWithoutViewBody, tree.tokens);
    Rule start = Rule::kWholeStatement;
    if (entry == Entry::kFunctionBody)
      start = is_query_from(tree.tokens, 0) ? Rule::kWholeQuery : Rule::kWholeExpression;
    recognize(tree, start, text);
    Builder builder(text, syntax, *arena);
    const ast::Statement* statement = builder.statement(Cursor(tree));
    return {.statement = statement,
            .table_refs = builder.table_refs(),
            .calls = builder.calls(),
            .external_functions = builder.external_functions(),
            .arena = arena};
  } catch (Refusal& refusal) {
    return {.error = Problem{refusal.code, std::move(refusal.message), place.at(refusal.span)}};
  }
}

Lexeme::Kind lexeme_kind(Tok kind) {
  switch (kind) {
    case Tok::kWord: return Lexeme::Kind::kName;
    case Tok::kQuoted: return Lexeme::Kind::kQuotedName;
    case Tok::kString: return Lexeme::Kind::kString;
    case Tok::kNumber: return Lexeme::Kind::kNumber;
    case Tok::kInvalid: return Lexeme::Kind::kInvalid;
    default: return kNames.has(kind) ? Lexeme::Kind::kKeyword : Lexeme::Kind::kSymbol;
  }
}

}  // namespace

Parsed parse_statement(const Place& text, const Syntax& syntax, ViewBodies bodies) {
  const Entry entry = bodies == ViewBodies::kDefer ? Entry::kStatementWithoutViewBody : Entry::kStatement;
  const Syntax own = syntax_of_statement(whole_text(text), text.span, syntax);
  Parsed parsed = parse(text, own, entry);
  if (!parsed.error || own == syntax) return parsed;
  // People do write Trino's quoted names in Hive's clauses.
  Parsed as_given = parse(text, syntax, entry);
  return as_given.error ? parsed : as_given;
}

Parsed parse_query_or_expression(const Place& text, const Syntax& syntax) {
  return parse(text, syntax, Entry::kFunctionBody);
}

std::vector<Lexeme> lex(const Place& text, const Syntax& syntax) {
  const std::string_view whole = whole_text(text);
  Scanner scanner(whole, text.span, syntax);
  std::vector<Lexeme> lexemes;
  std::string buffer;
  for (Token token = scanner.next_with_keyword(); token.kind != Tok::kEndOfText; token = scanner.next_with_keyword()) {
    Lexeme& lexeme = lexemes.emplace_back(Lexeme{lexeme_kind(token.kind), token.span});
    if (token.kind == Tok::kString) lexeme.value = string_value(token.span.in(whole), syntax, buffer);
    if (token.kind == Tok::kQuoted) lexeme.value = quoted_name_value(token.span.in(whole), buffer);
  }
  return lexemes;
}

std::vector<std::string> parse_name(std::string_view text, const Syntax& syntax) {
  Scanner scanner(text, Span::whole(text), syntax);
  std::vector<std::string> parts;
  std::string buffer;
  for (;;) {
    const Token part = scanner.next();
    if (part.kind != Tok::kWord && part.kind != Tok::kQuoted) return {};
    parts.emplace_back(part.kind == Tok::kWord ? part.span.in(text) : quoted_name_value(part.span.in(text), buffer));
    const Tok next = scanner.next().kind;
    if (next == Tok::kEndOfText) return parts;
    if (next != Tok::kDot) return {};
  }
}

bool is_plain_name(std::string_view name) {
  static const absl::flat_hash_set<std::string_view> reserved_elsewhere = absl::StrSplit(kReservedElsewhere, ' ');
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  return !name.empty() && absl::ascii_isalpha(name.front()) && std::ranges::all_of(name, is_plain) &&
         !kReserved.has(keyword_kind(name)) && !reserved_elsewhere.contains(absl::AsciiStrToLower(name));
}

}  // namespace viewshed::parser
