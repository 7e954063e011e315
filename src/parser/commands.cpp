#include "parser/commands.h"

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <array>
#include <vector>

#include "parser/blocks.h"
#include "parser/boundaries.h"
#include "parser/refusal.h"
#include "parser/tokens/scanner.h"

namespace viewshed::parser {
namespace {

enum class Rest : std::uint8_t {
  kOptional,
  kRequired,
  /// Required, and free to hold a query, which defines nothing.
  kStatement,
  /// It may change the warehouse in a way that is not modelled.
  kUnsupported,
};

struct Command {
  std::string_view words;
  Rest rest;
  /// The command is harmless only if it has none of these words, which have a `|` between them.
  std::string_view unless;
};

using enum Rest;

// The first that matches counts. A statement that is neither here nor in the grammar is a syntax error, so those that
// are listed as unsupported are here only to be declined by their name.
// clang-format off
constexpr Command kCommands[] = {
    // They only look.
    {"SHOW", kStatement}, {"DESCRIBE", kStatement}, {"DESC", kStatement}, {"LIST", kRequired},
    {"EXPLAIN ANALYZE", kStatement, "create|alter|drop|grant|revoke|deny|call|execute"}, {"EXPLAIN", kStatement},
    {"REPL STATUS", kRequired},
    // Caches and statistics.
    {"CACHE SELECT", kStatement}, {"UNCACHE TABLE", kRequired}, {"CLEAR CACHE", kOptional}, {"ANALYZE", kRequired},
    {"COMPUTE STATS", kRequired}, {"COMPUTE INCREMENTAL STATS", kRequired}, {"DROP STATS", kRequired},
    {"DROP INCREMENTAL STATS", kRequired}, {"INVALIDATE METADATA", kOptional}, {"REFRESH", kRequired},
    {"RELOAD", kOptional},
    // The upkeep of a table's files, in their place.
    {"MSCK", kRequired}, {"REPAIR TABLE", kRequired}, {"FSCK REPAIR", kRequired}, {"TRUNCATE", kRequired},
    {"OPTIMIZE", kStatement}, {"VACUUM", kRequired}, {"REORG", kRequired}, {"RESTORE", kRequired},
    {"GENERATE", kRequired}, {"RUN COMPACTION", kRequired}, {"SCHEDULE COMPACTION", kRequired},
    {"CREATE INDEX", kRequired, "location"}, {"ALTER INDEX", kRequired}, {"DROP INDEX", kRequired},
    {"CREATE BLOOMFILTER INDEX", kRequired}, {"DROP BLOOMFILTER INDEX", kRequired},
    {"COMMENT ON", kRequired},
    // Sessions, transactions and workloads.
    {"PREPARE", kStatement, "create|alter|drop|grant|revoke|deny|call|execute"}, {"DEALLOCATE PREPARE", kRequired},
    {"EXECUTE IMMEDIATE", kUnsupported}, {"EXECUTE", kRequired},
    {"LOCK", kRequired}, {"UNLOCK", kRequired}, {"START TRANSACTION", kOptional}, {"BEGIN TRANSACTION", kOptional},
    {"COMMIT", kOptional}, {"ROLLBACK", kOptional}, {"ABORT", kRequired}, {"KILL QUERY", kRequired},
    {"QUIT", kOptional}, {"EXIT", kOptional}, {"COMPILE", kRequired}, {"SET ROLE", kRequired},
    {"SET TIME ZONE", kRequired}, {"SET SESSION AUTHORIZATION", kUnsupported}, {"SET SESSION", kRequired},
    {"ALTER SESSION", kRequired}, {"SET VAR", kStatement}, {"SET VARIABLE", kStatement}, {"DECLARE", kStatement, "handler"},
    {"DROP TEMPORARY VARIABLE", kRequired}, {"DROP TEMPORARY VAR", kRequired},
    {"CREATE WIDGET", kStatement}, {"REMOVE WIDGET", kRequired},
    {"CREATE RESOURCE PLAN", kRequired}, {"ALTER RESOURCE PLAN", kRequired}, {"DROP RESOURCE PLAN", kRequired},
    {"CREATE POOL", kRequired}, {"ALTER POOL", kRequired}, {"DROP POOL", kRequired},
    {"CREATE TRIGGER", kRequired}, {"ALTER TRIGGER", kRequired}, {"DROP TRIGGER", kRequired},
    // They make an empty container, or take away a way to data.
    {"CREATE RECIPIENT", kRequired}, {"ALTER RECIPIENT", kRequired, "rename"},
    {"DROP CONNECTION", kRequired},
    {"DROP PROVIDER", kRequired}, {"DROP PROCEDURE", kRequired},
    // They move or copy data, or define tables unseen.
    {"IMPORT", kUnsupported}, {"EXPORT TABLE", kUnsupported}, {"REPL LOAD", kUnsupported}, {"REPL DUMP", kUnsupported},
    {"SYNC", kUnsupported}, {"UNDROP", kUnsupported}, {"BEGIN", kUnsupported}, {"ALTER SYSTEM", kUnsupported},
};

/// Objects that give a way to data, or change who has one. CREATE, ALTER and DROP of each are declined by name.
constexpr std::string_view kUnmodelledObjects[] = {
    "CONNECTION", "CONNECTOR", "DATA SOURCE", "FOREIGN CATALOG", "GROUP", "PROCEDURE", "PROVIDER", "RECIPIENT", "REMOTE DATABASE",
    "SCHEDULED QUERY", "SERVER", "SERVICE CREDENTIAL", "USER",
};
// clang-format on

/// Those of Iceberg and Trino, in the schema `system`, that only tend a table's files in their place.
constexpr std::string_view kSystemProcedures =
    "ancestors_of|cherrypick_snapshot|compute_partition_stats|compute_table_stats|create_empty_partition|drop_stats|"
    "expire_snapshots|fast_forward|flush_metadata_cache|publish_changes|remove_orphan_files|rewrite_data_files|"
    "rewrite_manifests|rewrite_position_delete_files|rollback_to_snapshot|rollback_to_timestamp|set_current_snapshot|"
    "sync_partition_metadata|vacuum";

/// The same of Hudi, which needs no schema.
constexpr std::string_view kHudiProcedures =
    "archive_commits|create_savepoint|delete_savepoint|rollback_to_instant|rollback_to_savepoint|run_clean|"
    "run_clustering|run_compaction|show_archived_commits|show_clustering|show_commit_files|show_commit_partitions|"
    "show_commits|show_commits_metadata|show_compaction|show_fsview_all|show_fsview_latest|show_rollbacks|"
    "show_savepoints|show_table_properties";

/// Commands of `dfs`, of Beeline and of the shell that neither move data, nor grant, nor run SQL.
constexpr std::string_view kHarmlessFileCommands =
    "-cat|-checksum|-count|-df|-du|-dus|-find|-getfacl|-head|-help|-ls|-lsr|-mkdir|-rm|-rmdir|-rmr|-stat|-tail|-test|"
    "-text|-touch|-touchz";
constexpr std::string_view kHarmlessClientCommands =
    "brief|cat|clear|close|closeall|columns|connect|date|dbinfo|describe|echo|exit|help|history|hostname|list|ls|mkdir|"
    "outputformat|pwd|q|quit|reconnect|record|set|sleep|tables|verbose|whoami";

bool is_listed(std::string_view word, std::string_view choices) {
  return absl::c_any_of(absl::StrSplit(choices, '|', absl::SkipEmpty()),
                        [word](std::string_view choice) { return absl::EqualsIgnoreCase(word, choice); });
}

using FirstTokens = std::array<Token, 3>;

/// How many of the tokens spell `words`; 0 if they do not.
std::size_t match(std::string_view words, const FirstTokens& tokens, std::string_view text) {
  for (std::size_t count = 0;; ++count) {
    if (count == tokens.size()) return 0;
    const std::string_view word = tokens[count].span.in(text);
    if (word.empty() || !absl::StartsWithIgnoreCase(words, word)) return 0;
    if (words.size() == word.size()) return count + 1;
    if (words[word.size()] != ' ') return 0;
    words.remove_prefix(word.size() + 1);
  }
}

void expect_end(Scanner& scanner, std::string_view text) {
  Token token = scanner.next();
  while (token.kind == Tok::kSemicolon) token = scanner.next();
  if (token.kind != Tok::kEndOfText) {
    throw Refusal{absl::StrCat("expected the end of the statement, found ", describe(token, text)), token.span};
  }
}

/// Checks what can be checked without a grammar, and returns where the statement ends.
std::uint32_t read_rest(const Command& command, Span verb, Scanner& scanner, std::string_view text) {
  std::uint32_t end = verb.end;
  int depth = 0;
  Token token = scanner.next_with_keyword();
  for (; token.kind != Tok::kEndOfText && token.kind != Tok::kSemicolon; token = scanner.next_with_keyword()) {
    depth += (token.kind == Tok::kLeftParen ? 1 : 0) - (token.kind == Tok::kRightParen ? 1 : 0);
    if (depth < 0 || (token.kind == Tok::kInvalid && absl::StrContains("'\"`/", token.span.in(text)))) {
      throw Refusal{absl::StrCat("expected the end of the statement, found ", describe(token, text)), token.span};
    }
    if (token.kind == Tok::kSelect && command.rest != kStatement) {
      throw Refusal{absl::StrCat("a query is not supported in ", command.words), token.span, ProblemCode::kUnsupported};
    }
    if (!command.unless.empty() && is_listed(token.span.in(text), command.unless)) {
      throw Refusal::not_modelled(absl::StrCat(command.words, " with ", absl::AsciiStrToUpper(token.span.in(text))),
                                  token.span);
    }
    const bool may_define = command.words == "EXPLAIN" || (end == verb.end && command.words == "SHOW");
    if (!may_define && starts_with_definition(text.substr(token.span.begin))) {
      throw Refusal{"expected `;` before this statement", token.span};
    }
    end = token.span.end;
  }
  if (depth > 0) throw Refusal{"expected `)`, found the end of the statement", token.span};
  if (end == verb.end && command.rest != kOptional)
    throw Refusal{absl::StrCat("expected more after ", command.words), verb};
  expect_end(scanner, text);
  return end;
}

std::string_view without_backticks(std::string_view word) {
  const bool quoted = word.size() >= 2 && word.starts_with('`') && word.find('`', 1) == word.size() - 1;
  return quoted ? word.substr(1, word.size() - 2) : word;
}

bool is_one_word(std::string_view text) { return std::ranges::none_of(text, absl::ascii_isspace); }

decltype(ast::Statement::node) read_set(std::string_view text, Span rest, const Syntax& syntax, Arena& arena) {
  const std::size_t equals = rest.in(text).find('=');
  const std::string_view key = absl::StripAsciiWhitespace(rest.in(text).substr(0, equals));
  const bool assigns = equals != std::string_view::npos;
  if ((!is_one_word(key) && without_backticks(key) == key) || (assigns && key.empty())) {
    throw Refusal{"expected `key=value` after SET", rest};
  }
  if (!assigns) return ast::Inert{"SET"};
  std::string_view value = absl::StripLeadingAsciiWhitespace(rest.in(text).substr(equals + 1));
  const Span span{rest.end - static_cast<std::uint32_t>(value.size()), rest.end};
  if (syntax.dialect == Dialect::kSpark) value = without_backticks(value);
  if (absl::StrContains(value, "\\;")) value = arena.copy(absl::StrReplaceAll(value, {{"\\;", ";"}}));
  return ast::Set{without_backticks(key), value, span};
}

/// `verb` is `DFS` or `!`, which hand `rest` to another program.
void check_outside_command(std::string_view verb, std::string_view rest, Span span) {
  const std::vector<std::string_view> words = absl::StrSplit(rest, absl::ByAnyChar(" \t\r\n;"), absl::SkipEmpty());
  if (words.empty()) return;
  const bool is_shell = verb == "!" && words[0] == "sh" && words.size() > 1;
  const std::string_view program = words[is_shell ? 1 : 0];
  // A connection's address may hold any character.
  const bool runs_more =
      program != "connect" && (rest.find_first_of("|&`") != std::string_view::npos || absl::StrContains(rest, "$("));
  if (!runs_more && is_listed(program, verb == "!" ? kHarmlessClientCommands : kHarmlessFileCommands)) return;
  throw Refusal::not_modelled(verb == "!" ? "running this program" : "this dfs command", span);
}

ast::Statement read_raw(std::string_view text, const Token& first, Span range, const Syntax& syntax, Arena& arena) {
  const RawCommand command = cut_raw_command(text, {first.span.begin, range.end});
  Scanner after(text, {command.next, range.end}, syntax);
  expect_end(after, text);
  const std::string verb = absl::AsciiStrToUpper(first.span.in(text));
  const Span rest{first.span.end, command.span.end};
  if (verb == "SET") return {read_set(text, rest, syntax, arena), command.span};
  if (verb == "RESET") {
    const std::string_view key =
        absl::StripAsciiWhitespace(absl::StripPrefix(absl::StripAsciiWhitespace(rest.in(text)), "-d "));
    if (absl::StartsWithIgnoreCase(key, "session ")) return {ast::Inert{"RESET SESSION"}, command.span};
    if (!is_one_word(key)) throw Refusal{"expected one key after RESET", rest};
    return {ast::Set{.key = without_backticks(key)}, command.span};
  }
  if (verb == "SOURCE" || absl::StartsWith(command.span.in(text), "!run"))
    throw Refusal::not_modelled("running another script", command.span);
  if (rest.empty()) throw Refusal{absl::StrCat("expected more after ", verb), first.span};
  if (verb == "DFS" || verb == "!") check_outside_command(verb, rest.in(text), command.span);
  return {ast::Inert{arena.copy(verb)}, command.span};
}

ast::Statement read_listed(const Command& command, Span verb, Scanner& scanner, std::string_view text) {
  if (command.rest == kUnsupported) throw Refusal::not_modelled(command.words, verb);
  scanner.seek(verb.end);
  ast::Inert inert{command.words == "EXPLAIN ANALYZE" ? "EXPLAIN" : command.words};
  if (command.words == "PREPARE" || command.words == "EXECUTE") {
    const Token name = Scanner(scanner).next();
    const std::uint32_t quote = name.kind == Tok::kQuoted ? 1 : 0;
    inert.prepared = {Span{name.span.begin + quote, name.span.end - quote}.in(text), name.span, quote > 0};
  }
  return {inert, {verb.begin, read_rest(command, verb, scanner, text)}};
}

ast::Statement read_call(Span verb, Scanner& scanner, std::string_view text) {
  scanner.seek(verb.end);
  std::vector<std::string_view> name;
  Token part;
  do {
    part = scanner.next();
    if (part.kind != Tok::kWord && part.kind != Tok::kQuoted && part.kind != Tok::kQuestion) {
      throw Refusal::not_modelled("CALL", verb);
    }
    name.push_back(without_backticks(part.span.in(text)));
  } while (scanner.next().kind == Tok::kDot);
  const bool is_system = name.size() > 1 && absl::EqualsIgnoreCase(name[name.size() - 2], "system");
  if ((is_system && is_listed(name.back(), kSystemProcedures)) ||
      ((is_system || name.size() == 1) && is_listed(name.back(), kHudiProcedures))) {
    return read_listed({"CALL", kRequired}, verb, scanner, text);
  }
  throw Refusal::not_modelled(absl::StrCat("CALL of ", describe(part, text)), {verb.begin, part.span.end});
}

void refuse_unmodelled_object(const Token& verb, Scanner& scanner, std::string_view text) {
  if (verb.kind != Tok::kCreate && verb.kind != Tok::kAlter && verb.kind != Tok::kDrop) return;
  scanner.seek(verb.span.end);
  FirstTokens tokens{scanner.next_with_keyword()};
  while (tokens[0].kind == Tok::kOr || tokens[0].kind == Tok::kReplace) tokens[0] = scanner.next_with_keyword();
  tokens[1] = scanner.next();
  for (const std::string_view object : kUnmodelledObjects) {
    if (const std::size_t length = match(object, tokens, text); length > 0) {
      throw Refusal::not_modelled(absl::StrCat(absl::AsciiStrToUpper(verb.span.in(text)), " ", object),
                                  {verb.span.begin, tokens[length - 1].span.end});
    }
  }
}

std::optional<ast::Statement> read_plain_command(std::string_view text, Span range, const Syntax& syntax,
                                                 Arena& arena) {
  Scanner scanner(text, range, syntax);
  FirstTokens tokens{scanner.next_with_keyword()};
  const Token& first = tokens[0];
  const std::string_view rest = Span{first.span.begin, range.end}.in(text);
  if (starts_with_definition(rest)) return std::nullopt;
  if (first.kind == Tok::kBang || starts_with_raw_command(rest)) return read_raw(text, first, range, syntax, arena);
  tokens[1] = scanner.next_with_keyword();
  tokens[2] = scanner.next();
  if (match("CALL", tokens, text) > 0) return read_call(first.span, scanner, text);
  for (const Command& command : kCommands) {
    const std::size_t length = match(command.words, tokens, text);
    if (length > 0) return read_listed(command, {first.span.begin, tokens[length - 1].span.end}, scanner, text);
  }
  refuse_unmodelled_object(first, scanner, text);
  return std::nullopt;
}

/// Which of a block's statements run cannot be known, so it passes only if all are harmless.
ast::Statement read_block(std::string_view text, Span block, const Syntax& syntax, Arena& arena) {
  static constexpr TokenSet kAboutRows = {Tok::kSelect, Tok::kWith,   Tok::kValues, Tok::kFrom, Tok::kInsert,
                                          Tok::kUpdate, Tok::kDelete, Tok::kMerge,  Tok::kCopy};
  for (const Span statement : statements_in_block(text, block, syntax)) {
    const Token verb = Scanner(text, statement, syntax).next_with_keyword();
    if (kAboutRows.has(verb.kind)) {
      Scanner scanner(text, {verb.span.end, statement.end}, syntax);
      read_rest({"a block", kStatement}, verb.span, scanner, text);
      continue;
    }
    const std::optional<ast::Statement> command = read_plain_command(text, statement, syntax, arena);
    const auto* inert = command ? std::get_if<ast::Inert>(&command->node) : nullptr;
    if (inert == nullptr || inert->prepared.present()) {
      throw Refusal::not_modelled(absl::StrCat(describe(verb, text), " inside BEGIN … END"), verb.span);
    }
  }
  return {ast::Inert{"BEGIN"}, block};
}

}  // namespace

std::optional<ast::Statement> read_command(std::string_view text, Span range, const Syntax& syntax, Arena& arena) {
  Scanner scanner(text, range, syntax);
  const Token first = scanner.next_with_keyword();
  if (first.kind == Tok::kSelect || first.kind == Tok::kWith) return std::nullopt;
  const std::optional<std::uint32_t> end =
      first.kind == Tok::kCreate ? std::nullopt : end_of_block(text, range, syntax);
  if (!end) return read_plain_command(text, range, syntax, arena);
  scanner.seek(*end);
  expect_end(scanner, text);
  return read_block(text, {first.span.begin, *end}, syntax, arena);
}

}  // namespace viewshed::parser
