#include "parser/athena_ddl.h"

#include "parser/tokens/scanner.h"

namespace viewshed::parser {

Syntax syntax_of_statement(std::string_view text, Span range, const Syntax& syntax) {
  using enum Tok;
  static constexpr TokenSet kHiveObjects = {kTable, kDatabase, kSchema};
  static constexpr TokenSet kOnlyInHive = {kTblproperties, kDbproperties, kSerdeproperties};
  static constexpr TokenSet kEndsSearch = {kEndOfText, kSemicolon, kSelect, kCreate, kAlter, kInvalid};
  constexpr Syntax kHiveSyntax{Dialect::kHive};
  if (syntax.dialect != Dialect::kTrino) return syntax;
  Scanner scanner(text, range, syntax);
  const Tok verb = scanner.next_with_keyword().kind;
  if (verb != kCreate && verb != kAlter) return syntax;
  Tok previous = scanner.next_with_keyword().kind;
  if (previous == kExternal) return kHiveSyntax;
  if (!kHiveObjects.has(previous)) return syntax;
  for (Tok word = scanner.next_with_keyword().kind; !kEndsSearch.has(word); word = scanner.next_with_keyword().kind) {
    const bool has_hive_string = (previous == kLocation || previous == kComment) && word == kQuoted;
    if (kOnlyInHive.has(word) || has_hive_string || (previous == kPartition && word == kLeftParen)) return kHiveSyntax;
    previous = word;
  }
  return syntax;
}

}  // namespace viewshed::parser
