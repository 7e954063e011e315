#include "analyzer/access/copy_statement.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>

#include "parser/parser.h"

namespace viewshed::analyzer::access {
namespace {

bool is_harmless_verb(std::string_view verb) {
  constexpr auto kHarmless = std::to_array<std::string_view>(
      {"select",  "with",  "from",   "values", "table",    "show",   "describe", "desc",    "explain", "use",
       "reset",   "grant", "revoke", "deny",   "drop",     "delete", "truncate", "analyze", "refresh", "cache",
       "uncache", "clear", "msck",   "repair", "optimize", "vacuum", "comment",  "commit",  "rollback"});
  return std::ranges::count(kHarmless, verb) > 0;
}

}  // namespace

CopyStatement read_copy_statement(const resolver::Statement& statement) {
  const parser::Parsed parsed = parser::parse_statement(statement.text, statement.syntax);
  if (parsed.statement == nullptr) return {};
  CopyStatement found;
  const auto add_name = [&found](const ast::TableName& name) {
    if (!name.parts.empty() && absl::StrContains(name.parts.back().text, '/'))
      found.paths.emplace_back(name.parts.back().text);
  };
  const auto& node = parsed.statement->node;
  if (const auto* insert = std::get_if<ast::Insert>(&node)) {
    for (const ast::Insert::Target& target : insert->targets) {
      add_name(target.table);
      if (target.table.parts.empty() && target.table.dynamic == nullptr)
        found.paths.emplace_back(target.directory.value);
    }
  } else if (const auto* modify = std::get_if<ast::Modify>(&node)) {
    add_name(std::get<ast::TableRef>(modify->target->node).name);
  } else if (const auto* load = std::get_if<ast::LoadFiles>(&node)) {
    add_name(load->table);
  } else if (const auto* table = std::get_if<ast::CreateTable>(&node)) {
    add_name(table->name);
    if (table->is_clone) {
      found.cloned = absl::StrCat("CREATE TABLE ", statement.text.at(table->name.span).text(), " AS SELECT * FROM ",
                                  statement.text.at(table->like->span).text());
    }
  } else if (const auto* alter = std::get_if<ast::Alter>(&node)) {
    found.is_opaque = std::holds_alternative<ast::Alter::ExchangePartition>(alter->action);
  } else if (const auto* inert = std::get_if<ast::Inert>(&node)) {
    found.is_opaque = !is_harmless_verb(absl::AsciiStrToLower(inert->verb));
  }
  return found;
}

bool may_write_rows(const resolver::Statement& statement) {
  constexpr auto kVerbs =
      std::to_array<std::string_view>({"insert", "merge", "update", "create", "replace", "copy", "load", "unload"});
  const std::vector<std::string> words =
      absl::StrSplit(absl::AsciiStrToLower(statement.text.text()), absl::ByAnyChar(" \t\r\n;()/*"));
  if (std::ranges::find_first_of(words, kVerbs) != words.end()) return true;
  for (const parser::Lexeme& lexeme : parser::lex(statement.text, statement.syntax)) {
    const std::string word = absl::AsciiStrToLower(statement.text.at(lexeme.span).text());
    if (word == "(") continue;
    // These two can also take rows from a table: EXCHANGE PARTITION, and SET VARIABLE.
    if (word == "alter" || word == "set") return std::ranges::count(words, word == "set" ? "from" : "exchange") > 0;
    return !is_harmless_verb(word);
  }
  return false;
}

}  // namespace viewshed::analyzer::access
