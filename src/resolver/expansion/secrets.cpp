#include "resolver/expansion/secrets.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "parser/parser.h"

namespace viewshed::resolver {
namespace {

/// A secret, and the token that it is the whole of, if that has no quotes.
struct QuerySecret {
  Secret secret;
  std::optional<parser::Lexeme::Kind> bare_token;
};

void add_part_in_token(const Secret& secret, const parser::Lexeme& token, std::string_view text, bool is_known,
                       std::vector<QuerySecret>& parts) {
  using enum parser::Lexeme::Kind;
  Secret part = secret;
  if (token.kind == kString || token.kind == kQuotedName) {
    const auto inside = static_cast<std::uint32_t>(text.find_first_of("'\"`$", token.span.begin) + 1);
    part.span = {std::max(secret.span.begin, inside), std::min(secret.span.end, token.span.end - 1)};
    if (part.span.begin < part.span.end) parts.push_back({std::move(part)});
  } else if (is_known && (token.kind == kName || token.kind == kNumber)) {
    part.span = token.span;
    if (parts.empty() || parts.back().secret.span != part.span) parts.push_back({std::move(part), token.kind});
  }
}

std::vector<QuerySecret> find_in_tokens(const Place& query, const Syntax& syntax, const KnownSecrets& known) {
  const std::string_view text = query.text();
  const std::vector<Secret> secrets = known.find(text);
  if (secrets.empty()) return {};
  const std::vector<parser::Lexeme> tokens = parser::lex(Place::whole("", std::string(text)), syntax);
  // After a quote that is not closed, tokens do not show what is a string.
  const bool is_unsure = std::ranges::count(tokens, parser::Lexeme::Kind::kInvalid, &parser::Lexeme::kind) > 0;
  std::vector<QuerySecret> parts;
  for (const Secret& secret : secrets) {
    auto token = std::ranges::partition_point(tokens, [&](const auto& t) { return t.span.end <= secret.span.begin; });
    const auto overlaps = [&] { return token != tokens.end() && token->span.begin < secret.span.end; };
    if (is_unsure || !overlaps() || secret.span.in(text) == kSecretMask) {
      parts.push_back({secret});
      continue;
    }
    const bool is_known = !known.find_values(secret.span.in(text)).empty();
    for (; overlaps(); ++token) add_part_in_token(secret, *token, text, is_known, parts);
  }
  return parts;
}

}  // namespace

std::vector<Secret> secrets_in_query(const Place& query, const Syntax& syntax, const KnownSecrets& known) {
  std::vector<Secret> secrets;
  for (QuerySecret& part : find_in_tokens(query, syntax, known)) secrets.push_back(std::move(part.secret));
  return secrets;
}

std::string masked_query(const Place& query, const Syntax& syntax, const KnownSecrets& known) {
  std::string masked;
  std::uint32_t copied = 0;
  for (const auto& [secret, bare_token] : find_in_tokens(query, syntax, known)) {
    masked += Span{copied, secret.span.begin}.in(query.text());
    if (!bare_token) {
      masked += kSecretMask;
    } else {
      const bool is_name = bare_token == parser::Lexeme::Kind::kName;
      masked += is_name ? quote_name(kSecretMask, syntax) : quote_string(kSecretMask, syntax);
    }
    copied = secret.span.end;
  }
  return absl::StrCat(masked, query.text().substr(copied));
}

std::optional<Problem> refusal_for_secret(const Summary& view, const KnownSecrets& known) {
  const auto in_path = [&known](const Input& input) { return input.path && known.occur_in(input.path->uri); };
  if (secrets_in_query(view.text, view.view->syntax, known).empty() && std::ranges::none_of(view.inputs, in_path))
    return std::nullopt;
  return Problem{ProblemCode::kUnsupported,
                 absl::StrCat(view.view->name.str(), " holds a secret, so its text is not handed out; ", kSecretAdvice),
                 view.view->place};
}

}  // namespace viewshed::resolver
