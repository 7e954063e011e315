#include "parser/tokens/tokenize.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "parser/tokens/call_options.h"
#include "parser/tokens/extensions.h"
#include "parser/tokens/roles.h"
#include "parser/tokens/scanner.h"

namespace viewshed::parser {
namespace {

using enum Tok;

constexpr TokenSet kBeforeView = {kCreate,      kAlter,     kOr,           kReplace,   kRefresh, kGlobal,
                                  kTemp,        kLive,      kMaterialized, kTemporary, kPrivate, kStreaming,
                                  kIncremental, kProtected, kMulti,        kDialect};

/// Reads up to the AS of a view. Returns false, having read less, if the statement is no view or has no AS.
bool read_view_head(Scanner& scanner, Tokens& tokens) {
  do {
    tokens.push_back(scanner.next_with_keyword());
  } while (kBeforeView.has(tokens.back().kind));
  const Tok verb = tokens.front().kind;
  if (tokens.back().kind != kView || (verb != kCreate && verb != kAlter)) return false;
  for (int depth = 0;;) {
    const Tok previous = tokens.back().kind;
    const Tok kind = tokens.emplace_back(scanner.next_with_keyword()).kind;
    depth += (kind == kLeftParen ? 1 : 0) - (kind == kRightParen ? 1 : 0);
    if (kind == kEndOfText || (depth == 0 && (kind == kSelect || (kind == kWith && verb == kAlter)))) return false;
    if (kind == kAs && depth == 0 && previous != kStored && previous != kDefined && previous != kDot) return true;
  }
}

/// Whether the last line shows, without a scan, that no space, comment or `;` ends the text.
bool ends_in_token(std::string_view text) {
  if (text.empty() || !absl::ascii_isgraph(text.back()) || text.back() == ';' || text.back() == '/') return false;
  const std::size_t last_line = text.rfind('\n') + 1;
  // A backslash may carry a comment over from the line before.
  return !absl::StrContains(text.substr(last_line), "--") && !text.substr(0, last_line).ends_with("\\\n");
}

/// Reads to the end of `range`.
void read_deferred_body(Scanner& scanner, std::string_view text, Span range, Tokens& tokens) {
  Token token = scanner.next();
  Token body{.kind = kDeferredBody, .spelled = kDeferredBody, .span = {token.span.begin, token.span.begin}};
  if (token.kind != kEndOfText && ends_in_token(range.in(text))) {
    body.span.end = range.end;
  } else {
    for (; token.kind != kEndOfText; token = scanner.next()) {
      if (token.kind != kSemicolon) body.span.end = token.span.end;
    }
  }
  if (!body.span.empty()) tokens.push_back(body);
  tokens.push_back({.kind = kEndOfText, .spelled = kEndOfText, .span = {range.end, range.end}});
}

}  // namespace

void tokenize(std::string_view text, Span range, const Syntax& syntax, bool defer_view_body, Tokens& tokens) {
  tokens.clear();
  Scanner scanner(text, range, syntax);
  if (defer_view_body && read_view_head(scanner, tokens)) read_deferred_body(scanner, text, range, tokens);
  if (tokens.empty() || tokens.back().kind != kEndOfText) scanner.read_rest(tokens);
  // An error at the end points just past the last token, not past the comments and blank lines that follow.
  if (tokens.size() > 1) tokens.back().span = {tokens[tokens.size() - 2].span.end, tokens[tokens.size() - 2].span.end};
  if (syntax.dialect == Dialect::kTrino) simplify_call_options(tokens, text);
  if (syntax.dialect == Dialect::kHive) drop_bare_hints(tokens, text);
  mark_extensions(tokens);
  assign_roles(tokens, text, syntax.dialect);
}

}  // namespace viewshed::parser
