#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <utility>

#include "sources/code/code_limits.h"
#include "sources/code/strings.h"

namespace viewshed::sources::code {
namespace {

constexpr std::string_view kWhiteSpace = " \t\r\n";

std::vector<Term> positional_values(const Call& call, std::size_t from = 0) {
  std::vector<Term> values;
  for (std::size_t i = from; i < call.arguments.size(); ++i) {
    if (call.arguments[i].keyword.empty()) values.push_back(call.arguments[i].value);
  }
  return values;
}

/// Nothing if the argument is given and is not constant.
std::optional<std::string_view> constant_or(const Argument* argument, std::string_view otherwise) {
  if (argument == nullptr) return otherwise;
  return argument->value.is(Term::Kind::kText) ? std::optional(argument->value.text.view()) : std::nullopt;
}

Term joined(std::span<const Term> parts, std::optional<std::string_view> separator, const UserValues& user) {
  if (!separator) return Term::unknown();
  Text text;
  for (const Term& part : parts) {
    if (&part != parts.data()) text.append(Text(*separator));
    text.append(user.text_of(part));
  }
  return Term::of(std::move(text));
}

Term joined_path(std::span<const Term> parts, const UserValues& user) {
  Text text;
  for (const Term& part : parts) {
    const Text next = user.text_of(part);
    if (next.view().starts_with('/')) text = {};
    if (!text.view().empty() && !text.view().ends_with('/')) text.append(Text("/"));
    text.append(next);
  }
  return Term::of(std::move(text));
}

Term stripped(const Text& text, const Call& call) {
  const std::optional<std::string_view> unwanted = constant_or(call.argument(0), kWhiteSpace);
  if (!unwanted) return Term::unknown();
  const std::string_view whole = text.view();
  const std::size_t begin = call.name == "rstrip" ? 0 : std::min(whole.find_first_not_of(*unwanted), whole.size());
  const std::size_t end = call.name == "lstrip" ? whole.size() : whole.find_last_not_of(*unwanted) + 1;
  return Term::of(text.part(begin, std::max(begin, end) - begin));
}

Term without_margin(const Text& text, const Call& call) {
  // A character is no term, so its code is read.
  const std::string_view given = call.arguments.empty() ? "'|'" : call.arguments[0].code;
  if (given.size() != 3) return Term::unknown();
  Text result;
  for (std::size_t begin = 0; begin < text.view().size();) {
    const std::string_view line = text.view().substr(begin, text.view().substr(begin).find('\n'));
    const std::size_t first = line.find_first_not_of(" \t");
    const std::size_t margin = first != std::string_view::npos && line[first] == given[1] ? first + 1 : 0;
    result.append(text, begin + margin, line.size() + 1 - margin);
    begin += line.size() + 1;
  }
  return Term::of(std::move(result));
}

Term in_case(const Text& text, char (*convert)(unsigned char)) {
  Text result;
  std::size_t placeholder_end = 0;
  for (std::size_t at = 0; at < text.view().size(); ++at) {
    placeholder_end = std::max(placeholder_end, at + size_of_placeholder(text.view().substr(at)));
    const char byte = text.view()[at];
    result.append(at < placeholder_end ? byte : convert(static_cast<unsigned char>(byte)), text.origin(at));
  }
  return Term::of(std::move(result));
}

Term replaced(const Text& text, const Call& call, const UserValues& user) {
  const std::string_view old = constant_or(call.argument(0), "").value_or("");
  const bool is_pattern = call.name == "replaceAll" && old.find_first_of("\\^$.|?*+([{") != std::string_view::npos;
  if (call.arguments.size() != 2 || old.empty() || is_pattern) return Term::unknown();
  const Text replacement = inserted(user.text_of(call.arguments[1].value));
  Text result;
  for (std::size_t at = 0; at < text.view().size() && !result.is_cut();) {
    const std::string_view rest = text.view().substr(at);
    const bool is_match = rest.starts_with(old);
    const std::size_t size = is_match ? old.size() : std::max<std::size_t>(size_of_placeholder(rest), 1);
    is_match ? result.append(replacement) : result.append(text, at, size);
    at += size;
  }
  return Term::of(std::move(result));
}

Term split_text(const Term& whole, const Call& call, Language language) {
  const std::string_view separator = constant_or(call.argument(0), "").value_or("");
  // A placeholder may hold any separator, but hardly that of statements. Scala's separator is a pattern.
  const bool is_plain = whole.is_constant_text() && language == Language::kPython && !separator.empty();
  if (call.arguments.size() != 1 || !(is_plain || separator == ";")) return Term::unknown();
  std::vector<Term> parts;
  for (const std::string_view part : absl::StrSplit(whole.text.view(), separator)) {
    if (parts.size() > limits::kMaxCodeListItems) break;
    parts.push_back(
        Term::of(whole.text.part(static_cast<std::size_t>(part.data() - whole.text.view().data()), part.size())));
  }
  return Term::of(std::move(parts));
}

std::optional<Term> call_on_text(const Term& receiver, const Call& call, Language language, const UserValues& user) {
  const Text& text = receiver.text;
  const std::string_view name = call.name;
  if (is_any_of(name, {"strip", "lstrip", "rstrip", "trim"})) return stripped(text, call);
  if (is_any_of(name, {"lower", "toLowerCase"})) return in_case(text, absl::ascii_tolower);
  if (is_any_of(name, {"upper", "toUpperCase"})) return in_case(text, absl::ascii_toupper);
  if (is_any_of(name, {"replace", "replaceAll"})) return replaced(text, call, user);
  if (is_any_of(name, {"toString", "stripIndent"})) return receiver;
  if (is_any_of(name, {"substitute", "safe_substitute"})) return format_with_dollars(text, call, user);
  if (name == "stripMargin") return without_margin(text, call);
  if (name == "split") return split_text(receiver, call, language);
  if (name == "format") {
    return language == Language::kPython ? format_with_braces(text, call, user)
                                         : format_with_percent(text, Term::of(positional_values(call)), user);
  }
  if (name == "join" && call.arguments.size() == 1 && call.arguments[0].value.is(Term::Kind::kList)) {
    return joined(call.arguments[0].value.items(), text.view(), user);
  }
  return std::nullopt;
}

std::optional<Term> call_on_collection(const Term& receiver, const Call& call, const UserValues& user) {
  if (receiver.is(Term::Kind::kList)) {
    if (call.name != "mkString" || call.arguments.size() > 1) return std::nullopt;
    return joined(receiver.items(), constant_or(call.argument(0), ""), user);
  }
  if (call.name == "get" && !call.arguments.empty()) {
    const Term* found = receiver.find(user.string_of(call.argument(0)));
    return found != nullptr ? std::optional(*found) : std::nullopt;
  }
  if (!is_any_of(call.name, {"items", "keys", "values"})) return std::nullopt;
  std::vector<Term> items;
  for (const Term& entry : receiver.items()) {
    items.push_back(call.name == "items" ? entry : entry.items()[call.name == "keys" ? 0 : 1]);
  }
  return Term::of(std::move(items));
}

/// The value of a widget, a setting or an environment variable. Its default says nothing of a real run.
std::optional<Term> outside_value(const Call& call) {
  const bool is_lookup = is_any_of(call.name, {"getArgument", "getenv", "dbutils.widgets.get", "Sys.getenv"}) ||
                         (call.name == "get" && (call.is_on("widgets") || call.is_on("conf") || call.is_on("environ")));
  const Argument* key = call.argument(0, {"name", "key"});
  if (!is_lookup || key == nullptr || !key->value.is_constant_text()) return std::nullopt;
  return Term{.name = std::string(key->value.text.view()), .keeps_name = true};
}

std::optional<Term> call_function(const Call& call, const UserValues& user) {
  const std::string_view name = call.name;
  if (call.arguments.empty() || call.has_unknown_arguments) return std::nullopt;
  const Term& first = call.arguments[0].value;
  if (is_any_of(name, {"dedent", "cleandoc", "Template", "text", "str", "list", "tuple"}) &&
      call.arguments.size() == 1 && !call.is_on("widgets")) {
    return first.is(Term::Kind::kNumber) ? Term::of(first.text) : first;
  }
  if (name == "join" && call.is_on("path")) return joined_path(positional_values(call), user);
  if (name == "sprintf" || (name == "format" && call.is_on("String"))) {
    if (!first.is(Term::Kind::kText)) return std::nullopt;
    return format_with_percent(first.text, Term::of(positional_values(call, 1)), user);
  }
  if (call.receiver) return std::nullopt;
  if (is_any_of(name, {"Seq", "List", "Array", "Vector"})) return Term::of(positional_values(call));
  if (!is_any_of(name, {"paste", "paste0", "file.path"})) return std::nullopt;
  const std::string_view usual = name == "paste" ? " " : (name == "paste0" ? "" : "/");
  return joined(positional_values(call), constant_or(call.keyword({"sep"}), usual), user);
}

}  // namespace

std::optional<Term> call_builtin(const Call& call, Language language, const UserValues& user) {
  if (std::optional<Term> value = outside_value(call)) return value;
  if (!call.receiver) return call_function(call, user);
  if (call.receiver->is(Term::Kind::kList) || call.receiver->is(Term::Kind::kMap)) {
    return call_on_collection(*call.receiver, call, user);
  }
  const Term receiver = user.fill(*call.receiver);
  if (receiver.is(Term::Kind::kText)) return call_on_text(receiver, call, language, user);
  // The user sets the value from which the result is made, and the method is then applied to it.
  const bool is_tidied = is_any_of(call.name, {"strip", "lstrip", "rstrip", "trim", "lower", "upper", "toLowerCase",
                                               "toUpperCase", "toString", "replace"});
  return is_tidied ? receiver : call_function(call, user);
}

}  // namespace viewshed::sources::code
