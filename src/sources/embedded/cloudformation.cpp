#include "sources/embedded/cloudformation.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "base/limits.h"
#include "sources/embedded/words.h"

namespace viewshed::sources::embedded {
namespace {

/// What stands for the result of a function that is not worked out.
constexpr std::string_view kComputedText = "${computed}";

}  // namespace

Template::Template(const Place& file, const Value& document) : file_(file) {
  constexpr std::size_t kLongestName = 255;
  for (const Value& resource : document["Resources"].children) {
    if (resource["Type"].text != "AWS::Glue::Database") continue;
    const std::optional<std::string> name = text_of(resource["Properties"]["DatabaseInput"]["Name"]);
    if (name && name->size() <= kLongestName) databases_.emplace(resource.key, *name);
  }
}

std::string_view Template::tag_of(const Value& value) const {
  std::string_view text = file_.at(value.span).text();
  // A mapping's span starts with that of its first key.
  if (value.is_object()) return {};
  if (text.starts_with('&')) {
    text = absl::StripLeadingAsciiWhitespace(text.substr(std::min(text.find_first_of(" \t\r\n"), text.size())));
  }
  return absl::ConsumePrefix(&text, "!") ? leading_name(text) : "";
}

bool Template::is_call(const Value& value) const { return !tag_of(value).empty() || value.key.starts_with("Fn::"); }

std::optional<std::string> Template::text_of(const Value& value) const {
  std::string_view function = tag_of(value);
  const Value* arguments = &value;
  if (value.is_object() && value.children.size() == 1) {
    arguments = value.children.data();
    function = arguments->key;
    if (!absl::ConsumePrefix(&function, "Fn::") && function != "Ref") return std::nullopt;
  }
  if (function == "Ref" && arguments->children.empty()) return reference(arguments->text);
  if (function == "Sub") return substituted(*arguments);
  if (function == "Join") return joined(*arguments);
  if (is_one_of(function, {"GetAtt", "ImportValue", "FindInMap"})) return std::string(kComputedText);
  return value.kind == Value::Kind::kString ? std::optional(value.text) : std::nullopt;
}

std::string Template::reference(std::string_view name) const {
  const auto database = databases_.find(name);
  return database != databases_.end() ? database->second : absl::StrCat("${", name, "}");
}

std::optional<std::string> Template::substituted(const Value& arguments) const {
  const bool has_variables = arguments.is_array() && arguments.children.size() == 2;
  if (!has_variables && !arguments.children.empty()) return std::nullopt;
  absl::flat_hash_map<std::string_view, std::string> variables;
  if (has_variables) {
    for (const Value& variable : arguments.children[1].children) {
      if (std::optional<std::string> text = text_of(variable)) variables.emplace(variable.key, *std::move(text));
    }
  }
  std::string_view rest = has_variables ? arguments.children[0].text : arguments.text;
  const std::size_t most_bytes = rest.size() + limits::kMaxSettingBytes;
  std::string result;
  for (std::size_t open = rest.find("${"); open != std::string_view::npos; open = rest.find("${")) {
    const std::size_t close = rest.find('}', open);
    if (close == std::string_view::npos || result.size() > most_bytes) break;
    std::string_view name = rest.substr(open + 2, close - open - 2);
    absl::StrAppend(&result, rest.substr(0, open));
    if (absl::ConsumePrefix(&name, "!")) {
      absl::StrAppend(&result, "${", name, "}");
    } else {
      const auto variable = variables.find(name);
      result += variable != variables.end() ? variable->second : reference(name);
    }
    rest.remove_prefix(close + 1);
  }
  return absl::StrCat(result, rest);
}

std::optional<std::string> Template::joined(const Value& arguments) const {
  constexpr std::size_t kLongestSeparator = 64;
  if (arguments.children.size() != 2 || is_call(arguments.children[1]) || !arguments.children[1].is_array() ||
      arguments.children[0].text.size() > kLongestSeparator) {
    return std::nullopt;
  }
  std::string result;
  for (const Value& item : arguments.children[1].children) {
    if (&item != arguments.children[1].children.data()) result += arguments.children[0].text;
    result += text_of(item).value_or(std::string(kComputedText));
  }
  return result;
}

}  // namespace viewshed::sources::embedded
