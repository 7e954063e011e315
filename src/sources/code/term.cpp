#include "sources/code/term.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <utility>

#include "sources/code/code_limits.h"

namespace viewshed::sources::code {
namespace {

constexpr std::size_t kLongestTermName = 120;
constexpr std::size_t kMostChoices = 8;
constexpr std::size_t kBytesOfItem = 16;

std::string placeholder_name(std::string_view name) {
  std::string result(name.empty() ? "value" : name);
  const auto is_odd = [](char c) { return absl::ascii_isspace(c) || absl::StrContains("${}'\"`;", c); };
  std::ranges::replace_if(result, is_odd, '_');
  return result;
}

}  // namespace

Term Term::of(Text text) { return text.is_cut() ? unknown() : Term{.kind = Kind::kText, .text = std::move(text)}; }

Term Term::of(std::vector<Term> items, Kind kind) {
  int deepest = 0;
  std::size_t bytes = 0;
  for (const Term& item : items) {
    deepest = std::max(deepest, item.depth);
    bytes += item.bytes() + kBytesOfItem;
  }
  if (deepest >= limits::kMaxCodeNesting || items.size() > limits::kMaxCodeListItems ||
      bytes > limits::kMaxCodeStringBytes)
    return unknown();
  return {.kind = kind,
          .shared_items = std::make_shared<const std::vector<Term>>(std::move(items)),
          .shared_bytes = bytes,
          .depth = deepest + 1};
}

Term Term::either(const Term* a, const Term& b, std::string_view name) {
  Term result = b.keeps_name ? b : unknown(name);
  std::vector<Text> choices;
  for (const Term* each : {a, &b}) {
    if (each == nullptr) continue;
    if (!each->is(Kind::kText) && !each->choices) return result;
    for (const Text& text : each->choices ? std::span(*each->choices) : std::span(&each->text, 1)) {
      if (std::ranges::count(choices, text.view(), &Text::view) == 0) choices.push_back(text);
    }
  }
  if (choices.size() > kMostChoices) return result;
  for (const Text& text : choices) result.shared_bytes += text.view().size();
  result.choices = std::make_shared<const std::vector<Text>>(std::move(choices));
  return result;
}

bool Term::is_constant_text() const { return is(Kind::kText) && !absl::StrContains(text.view(), "${"); }

std::span<const Term> Term::items() const { return shared_items ? std::span(*shared_items) : std::span<const Term>(); }

const Term* Term::find(std::string_view key) const {
  if (!is(Kind::kMap)) return nullptr;
  const Term* found = nullptr;
  for (const Term& entry : items()) {
    if (entry.items()[0].text.view() == key) found = &entry.items()[1];
  }
  return found;
}

Term Term::member(std::string_view part) const {
  const bool stands_alone = name.empty() || name == "self" || name == "this" || name.size() > kLongestTermName;
  part = part.substr(0, kLongestTermName);
  return stands_alone ? unknown(part) : unknown(absl::StrCat(name, ".", part));
}

const Argument* Call::argument(std::size_t position, Words keywords) const {
  const auto named =
      std::ranges::find_if(arguments, [keywords](const Argument& each) { return is_any_of(each.keyword, keywords); });
  if (named != arguments.end()) return &*named;
  return position < arguments.size() && arguments[position].keyword.empty() ? &arguments[position] : nullptr;
}

bool Call::is_on(std::string_view suffix) const {
  if (!receiver) return false;
  std::string_view path = receiver->name;
  return absl::ConsumeSuffix(&path, suffix) && (path.empty() || path.ends_with('.'));
}

UserValues::UserValues(const InputFile& file) {
  for (const auto& [key, value] : file.settings) {
    values_.insert_or_assign(absl::StripPrefix(absl::StripPrefix(key, "hivevar:"), "var:"), value);
  }
}

Term UserValues::fill(Term term) const {
  if (!term.is(Term::Kind::kUnknown)) return term;
  const auto found = values_.find(placeholder_name(term.name));
  return found == values_.end() ? std::move(term) : Term::of(Text(found->second));
}

Text UserValues::text_of(const Term& term) const {
  Term filled = fill(term.is(Term::Kind::kText) || term.is(Term::Kind::kNumber) ? term : Term::unknown(term.name));
  if (!filled.is(Term::Kind::kUnknown)) return std::move(filled.text);
  return Text(absl::StrCat("${", placeholder_name(term.name), "}"));
}

std::string UserValues::string_of(const Argument* argument) const {
  if (argument == nullptr || is_any_of(argument->value.name, {"None", "null", "NULL"})) return {};
  const Text text = text_of(argument->value);
  std::string result;
  for (std::string_view rest = absl::StripAsciiWhitespace(text.view()); !rest.empty();) {
    const std::size_t size = std::max<std::size_t>(size_of_placeholder(rest), 1);
    const auto found = size > 1 ? values_.find(rest.substr(2, size - 3)) : values_.end();
    result += found == values_.end() ? rest.substr(0, size) : std::string_view(found->second);
    rest.remove_prefix(size);
  }
  return result;
}

}  // namespace viewshed::sources::code
