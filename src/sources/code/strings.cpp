#include "sources/code/strings.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <string>

namespace viewshed::sources::code {
namespace {

std::string_view leading_name(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, [](char c) { return absl::ascii_isalnum(c) || c == '_'; })};
}

/// Takes the escape at the start of `rest`.
void take_escape(std::string_view& rest, std::size_t margin, Text& text) {
  if (absl::ConsumePrefix(&rest, "\\\r\n") || absl::ConsumePrefix(&rest, "\\\n") ||
      absl::ConsumePrefix(&rest, "\\\r")) {
    rest.remove_prefix(std::min({margin, rest.find_first_not_of(' '), rest.size()}));
    return;
  }
  std::size_t size = 2;
  if (rest.starts_with("\\x")) size = 4;
  if (rest.starts_with("\\u")) size = 6;
  if (rest.starts_with("\\U")) size = 10;
  while (size < 4 && size < rest.size() && absl::ascii_isdigit(rest[1]) && absl::ascii_isdigit(rest[size])) ++size;
  std::string bytes;
  if (rest.starts_with("\\?") || !absl::CUnescape(rest.substr(0, size), &bytes)) {
    bytes = "\\";
    size = 1;
  }
  for (const char byte : bytes) text.append(byte, &rest.front());
  rest.remove_prefix(std::min(size, rest.size()));
}

/// Takes `{code}`, `${code}` or `$name` from the start of `rest`, and gives the code. Empty if none stands there.
std::string_view take_field(std::string_view& rest, bool with_dollar) {
  std::string_view field = rest;
  if (with_dollar && !absl::ConsumePrefix(&field, "$")) return {};
  const std::size_t braced = field.starts_with('{') ? size_of_field(field) : 0;
  const std::string_view name = with_dollar ? leading_name(field) : std::string_view();
  if (braced <= 2 && name.empty()) return {};
  rest = field.substr(braced + name.size());
  return braced > 0 ? field.substr(1, braced - 2) : name;
}

/// What a field of `str.format` names: `0`, `db`, `config[db]`, `args.db`.
Term field_value(std::string_view field, std::size_t& next, const Call& call) {
  const std::string_view name = leading_name(field);
  std::size_t position = call.arguments.size();
  if (name.empty()) position = next++;
  if (std::size_t number = 0; absl::SimpleAtoi(name, &number)) position = number;
  const Argument* argument = name.empty() ? call.argument(position) : call.argument(position, {name});
  if (argument == nullptr) return Term::unknown(position < call.arguments.size() ? "" : name);
  const std::string_view rest = field.substr(name.size());
  if (is_any_of(rest, {"", "!s", ":s", ":d"})) return argument->value;
  const std::string_view part = leading_name(rest.substr(1));
  const Term* found = rest.size() == part.size() + 2 ? argument->value.find(part) : nullptr;
  return found != nullptr ? *found : argument->value.member(part);
}

}  // namespace

Text inserted(const Text& value) {
  // A single word counts as written where it is put in, and a clause or a statement where it was assigned.
  return std::ranges::any_of(value.view(), absl::ascii_isspace) ? value : Text(value.view());
}

Term add_terms(const Term& a, const Term& b, const UserValues& user) {
  if (a.is(Term::Kind::kList) && b.is(Term::Kind::kList)) {
    std::vector<Term> items(a.items().begin(), a.items().end());
    items.insert(items.end(), b.items().begin(), b.items().end());
    return Term::of(std::move(items));
  }
  if (!a.is(Term::Kind::kText) && !b.is(Term::Kind::kText)) return Term::unknown();
  Text text = user.text_of(a);
  text.append(user.text_of(b));
  return Term::of(std::move(text));
}

Text read_literal(std::string_view token, const Cell& cell, absl::FunctionRef<Text(std::string_view)> evaluate) {
  const bool is_scala = cell.language == Language::kScala;
  const std::string prefix = absl::AsciiStrToLower(leading_name(token));
  std::string_view rest = token.substr(prefix.size());
  const bool is_triple = rest.starts_with(std::string(3, rest[0]));
  const std::string_view quote = rest.substr(0, is_triple ? 3 : 1);
  rest = absl::StripSuffix(rest.substr(quote.size()), quote);
  const bool is_raw = absl::StrContains(prefix, 'r') || (is_scala && is_triple && prefix.empty());
  const bool has_fields = is_scala ? !prefix.empty() : absl::StrContains(prefix, 'f');
  const Words doubled = {"{{", "}}"};

  Text text;
  while (!rest.empty()) {
    if (has_fields && (is_scala ? rest.starts_with("$$") : is_any_of(rest.substr(0, 2), doubled))) {
      rest.remove_prefix(1);
    } else if (const std::string_view code = has_fields ? take_field(rest, is_scala) : ""; !code.empty()) {
      text.append(inserted(evaluate(code)));
      if (is_scala && prefix == "f" && !absl::ConsumePrefix(&rest, "%s")) absl::ConsumePrefix(&rest, "%d");
      continue;
    } else if (rest[0] == '\\' && !is_raw) {
      take_escape(rest, cell.margin, text);
      continue;
    }
    text.append_code(rest.substr(0, 1));
    rest.remove_prefix(1);
  }
  return text;
}

Term format_with_percent(const Text& pattern, const Term& values, const UserValues& user) {
  const std::span<const Term> list = values.is(Term::Kind::kList) ? values.items() : std::span(&values, 1);
  const std::string_view whole = pattern.view();
  Text text;
  std::size_t next = 0;
  for (std::size_t at = 0; at < whole.size() && !text.is_cut(); ++at) {
    if (whole[at] != '%' || at + 1 == whole.size() || whole[at + 1] == '%') {
      text.append(pattern, at, 1);
      if (whole[at] == '%') ++at;
      continue;
    }
    Term value;
    if (whole[++at] == '(') {
      const std::string_view key = leading_name(whole.substr(at + 1));
      const Term* found = values.find(key);
      value = found != nullptr ? *found : Term::unknown(key);
      at += key.size() + 2;
    } else if (next < list.size()) {
      value = list[next++];
    }
    const std::size_t letter = whole.find_first_not_of("0123456789.-+#$", at);
    if (letter == std::string_view::npos) return Term::unknown();
    const bool is_plain = letter == at && absl::StrContains("sdi", whole[letter]);
    text.append(inserted(user.text_of(is_plain ? value : value.member("formatted"))));
    at = letter;
  }
  return Term::of(std::move(text));
}

Term format_with_braces(const Text& pattern, const Call& call, const UserValues& user) {
  Text text;
  std::size_t next = 0;
  for (std::string_view rest = pattern.view(); !rest.empty() && !text.is_cut();) {
    const std::size_t at = pattern.view().size() - rest.size();
    // A placeholder of an earlier step has no origin, and is no field.
    std::size_t kept = pattern.origin(at) == nullptr ? size_of_placeholder(rest) : 0;
    if (const std::size_t size = rest[0] == '{' && !rest.starts_with("{{") ? size_of_field(rest) : 0; size > 0) {
      text.append(inserted(user.text_of(field_value(rest.substr(1, size - 2), next, call))));
      rest.remove_prefix(size);
      continue;
    }
    kept = std::max<std::size_t>(kept, 1);
    text.append(pattern, at, kept);
    rest.remove_prefix(rest.starts_with("{{") || rest.starts_with("}}") ? 2 : kept);
  }
  return Term::of(std::move(text));
}

Term format_with_dollars(const Text& pattern, const Call& call, const UserValues& user) {
  Text text;
  for (std::string_view rest = pattern.view(); !rest.empty() && !text.is_cut();) {
    if (const std::string_view name = take_field(rest, true); !name.empty()) {
      const Argument* argument = call.keyword({name});
      const Term* value = call.argument(0) != nullptr ? call.arguments[0].value.find(name) : nullptr;
      if (argument != nullptr) value = &argument->value;
      text.append(inserted(user.text_of(value != nullptr ? *value : Term::unknown(name))));
    } else {
      text.append(pattern, pattern.view().size() - rest.size(), 1);
      rest.remove_prefix(rest.starts_with("$$") ? 2 : 1);
    }
  }
  return Term::of(std::move(text));
}

}  // namespace viewshed::sources::code
