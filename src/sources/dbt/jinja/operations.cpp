#include "sources/dbt/jinja/operations.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <utility>

#include "base/limits.h"

namespace viewshed::sources::jinja {
namespace {

using enum Datum::Kind;
using Result = std::optional<Datum>;

/// No sum or product of two such numbers overflows.
constexpr std::int64_t kLargestOperand = std::int64_t{1} << 31U;

bool is_small_integer(const Datum& datum) {
  return datum.is(kInteger) && datum.number > -kLargestOperand && datum.number < kLargestOperand;
}

bool is_known_string(const Datum* datum) { return datum != nullptr && datum->is(kString) && datum->is_known(); }

/// Its bytes are then its characters.
bool is_ascii_string(const Datum& datum) {
  return is_known_string(&datum) && std::ranges::all_of(datum.text, absl::ascii_isascii);
}

Result as_boolean(std::optional<bool> value) { return value ? Result(Datum::boolean(*value)) : std::nullopt; }

Result arithmetic(std::string_view symbol, std::int64_t left, std::int64_t right) {
  if (symbol == "+") return Datum::integer(left + right);
  if (symbol == "-") return Datum::integer(left - right);
  if (symbol == "*") return Datum::integer(left * right);
  if (symbol == "<") return Datum::boolean(left < right);
  if (symbol == "<=") return Datum::boolean(left <= right);
  if (symbol == ">") return Datum::boolean(left > right);
  if (symbol == ">=") return Datum::boolean(left >= right);
  if (left < 0 || right <= 0) return std::nullopt;
  if (symbol == "//") return Datum::integer(left / right);
  return symbol == "%" ? Result(Datum::integer(left % right)) : std::nullopt;
}

std::optional<bool> is_member(const Datum& member, const Datum& whole) {
  if (whole.is_sequence()) {
    for (const Datum& item : whole.items()) {
      if (const std::optional<bool> is_same = item.equals(member); is_same.value_or(true)) return is_same;
    }
    return false;
  }
  if (!is_known_string(&member)) return std::nullopt;
  if (whole.is(kDict)) return whole.find(member.text) != nullptr;
  return is_known_string(&whole) ? std::optional(absl::StrContains(whole.text, member.text)) : std::nullopt;
}

Result joined(std::span<const Datum> items, std::string_view separator) {
  std::string text;
  for (const Datum& item : items) {
    const std::optional<std::string> printed = item.members && !item.is(kObject) ? std::nullopt : item.printed();
    if (!printed || text.size() > limits::kMaxSettingBytes) return std::nullopt;
    absl::StrAppend(&text, &item == items.data() ? "" : separator, *printed);
  }
  return Datum::string(std::move(text));
}

/// Python's `format`, with bare `{}` only.
Result formatted(std::string_view pattern, std::span<const Datum> values) {
  const std::vector<std::string_view> parts = absl::StrSplit(pattern, "{}");
  if (parts.size() != values.size() + 1) return std::nullopt;
  std::vector<Datum> pieces;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].find_first_of("{}") != std::string_view::npos) return std::nullopt;
    pieces.push_back(Datum::string(std::string(parts[i])));
    if (i < values.size()) pieces.push_back(values[i]);
  }
  return joined(pieces, "");
}

Result string_filter(std::string_view name, const Datum& value) {
  if (name == "trim" || name == "strip") return Datum::string(std::string(absl::StripAsciiWhitespace(value.text)));
  if (!is_ascii_string(value)) return std::nullopt;
  if (name == "lower") return Datum::string(absl::AsciiStrToLower(value.text));
  if (name == "upper") return Datum::string(absl::AsciiStrToUpper(value.text));
  if (name == "length") return Datum::integer(std::ssize(value.text));
  std::int64_t number = 0;
  return name == "int" && absl::SimpleAtoi(value.text, &number) ? Result(Datum::integer(number)) : std::nullopt;
}

Result string_method(std::string_view name, const std::string& text, const Arguments& arguments) {
  if (name == "format") return formatted(text, arguments.positional);
  const Datum* first = arguments.find(0);
  if (name == "join" && first != nullptr && first->is_sequence()) return joined(first->items(), text);
  if (!is_known_string(first) || first->text.empty()) return std::nullopt;
  if (const Datum* second = arguments.find(1); name == "replace" && arguments.size() == 2 && is_known_string(second)) {
    if (text.size() * second->text.size() > limits::kMaxExpansionBytes) return std::nullopt;
    return Datum::string(absl::StrReplaceAll(text, {{first->text, second->text}}));
  }
  if (arguments.size() != 1) return std::nullopt;
  if (name == "startswith") return Datum::boolean(text.starts_with(first->text));
  if (name == "endswith") return Datum::boolean(text.ends_with(first->text));
  if (name != "split") return std::nullopt;
  std::vector<Datum> parts;
  for (const std::string_view part : absl::StrSplit(text, first->text)) {
    if (parts.size() == limits::kMaxColumns) return std::nullopt;
    parts.push_back(Datum::string(std::string(part)));
  }
  return Datum::collection(kList, std::move(parts));
}

Result sequence_filter(std::string_view name, const Datum& value, const Arguments& arguments) {
  const Datum* first = arguments.find(0);
  if (name == "join" && arguments.size() == 1 && is_known_string(first)) return joined(value.items(), first->text);
  if (arguments.size() > 0) return std::nullopt;
  if (name == "join") return joined(value.items(), "");
  if (name == "length" || name == "count") return Datum::integer(std::ssize(value.items()));
  if (name == "list") return Datum::collection(kList, {value.items().begin(), value.items().end()});
  if (name == "first" || name == "last") return item_of(value, Datum::integer(name == "first" ? 0 : -1));
  return std::nullopt;
}

Result dict_method(std::string_view name, const Datum& dict, const Arguments& arguments) {
  if (const Datum* key = arguments.find(0); name == "get" && is_known_string(key)) {
    const Datum* found = dict.find(key->text);
    if (found == nullptr) found = arguments.find(1);
    return found != nullptr ? *found : Datum();
  }
  if (name == "length") return Datum::integer(std::ssize(dict.items()));
  if (name != "keys" && name != "values" && name != "items") return std::nullopt;
  std::vector<Datum> items;
  for (const Datum& item : dict.items()) {
    const Datum key = Datum::string(item.key);
    items.push_back(name == "items" ? Datum::collection(kTuple, {key, item}) : (name == "keys" ? key : item));
  }
  return Datum::collection(kList, std::move(items));
}

/// An end of a slice, which counts from the back if it is negative.
std::optional<std::int64_t> slice_end(const Datum& given, std::int64_t absent, std::int64_t size) {
  if (given.is(kNone)) return absent;
  if (!is_small_integer(given)) return std::nullopt;
  return std::clamp<std::int64_t>(given.number < 0 ? given.number + size : given.number, 0, size);
}

}  // namespace

Result apply_operator(std::string_view symbol, const Datum& left, const Datum& right) {
  if (symbol == "in") return as_boolean(is_member(left, right));
  if (symbol == "==" || symbol == "!=") {
    const std::optional<bool> is_same = left.equals(right);
    return is_same ? Result(Datum::boolean(*is_same == (symbol == "=="))) : std::nullopt;
  }
  if (is_small_integer(left) && is_small_integer(right) && symbol != "~") {
    return arithmetic(symbol, left.number, right.number);
  }
  if (symbol == "~" || (symbol == "+" && left.is(kString) && right.is(kString))) {
    return joined(std::vector{left, right}, "");
  }
  if (symbol != "+" || !left.is_sequence() || left.kind != right.kind) return std::nullopt;
  std::vector<Datum> items(left.items().begin(), left.items().end());
  items.insert(items.end(), right.items().begin(), right.items().end());
  return Datum::collection(left.kind, std::move(items));
}

Result apply_filter(std::string_view name, const Datum& value, const Arguments& arguments) {
  if (value.is(kUnknown) || value.is(kFunction)) return std::nullopt;
  // dbt's own filters change a value only once it has been printed.
  if (name == "as_bool" || name == "as_number" || name == "as_native" || name == "as_text" || name == "safe")
    return value;
  if ((name == "default" && arguments.size() == 1) || (name == "int" && value.is(kInteger))) return value;
  if (name == "int" && value.is(kString) && value.text == absl::StrCat("${", value.unset_name(), "}")) return value;
  if (name == "string" || (name == "render" && value.is(kObject))) return joined(std::span(&value, 1), "");
  if (value.is_sequence()) return sequence_filter(name, value, arguments);
  if (value.is(kDict)) return dict_method(name, value, arguments);
  if (!value.is(kString)) return std::nullopt;
  if (arguments.size() == 0) return string_filter(name, value);
  return value.is_known() && arguments.named.empty() ? string_method(name, value.text, arguments) : std::nullopt;
}

Result apply_test(std::string_view name, const Datum& value) {
  if (!value.is_known()) return std::nullopt;
  if (name == "defined" || name == "undefined") return Datum::boolean(name == "defined");
  if (name == "none") return Datum::boolean(value.is(kNone));
  if (name == "string") return Datum::boolean(value.is(kString));
  if (name == "mapping") return Datum::boolean(value.is(kDict));
  if (name != "true" && name != "false") return std::nullopt;
  return Datum::boolean(value.is(kBoolean) && (value.number != 0) == (name == "true"));
}

Result item_of(const Datum& object, const Datum& key) {
  if (object.is(kFunction) && is_known_string(&key)) {
    return Datum{.kind = kFunction, .text = absl::StrCat(object.text, ".", key.text)};
  }
  if (!object.is_sequence()) {
    const Datum* found = is_known_string(&key) ? object.find(key.text) : nullptr;
    return found != nullptr ? Result(*found) : std::nullopt;
  }
  if (!is_small_integer(key)) return std::nullopt;
  const std::int64_t index = key.number < 0 ? key.number + std::ssize(object.items()) : key.number;
  if (index < 0 || index >= std::ssize(object.items())) return std::nullopt;
  return object.items()[static_cast<std::size_t>(index)];
}

Result slice_of(const Datum& object, const Datum& from, const Datum& to) {
  if (!object.is_sequence() && !is_ascii_string(object)) return std::nullopt;
  const std::int64_t size = object.is_sequence() ? std::ssize(object.items()) : std::ssize(object.text);
  const std::optional<std::int64_t> begin = slice_end(from, 0, size);
  const std::optional<std::int64_t> end = slice_end(to, size, size);
  if (!begin || !end) return std::nullopt;
  const auto first = static_cast<std::size_t>(*begin);
  const auto count = static_cast<std::size_t>(std::max(*begin, *end) - *begin);
  if (!object.is_sequence()) return Datum::string(object.text.substr(first, count));
  const std::span<const Datum> items = object.items().subspan(first, count);
  return Datum::collection(object.kind, {items.begin(), items.end()});
}

Result range_of(const Arguments& arguments) {
  const std::vector<Datum>& given = arguments.positional;
  if (given.empty() || given.size() > 3 || !std::ranges::all_of(given, is_small_integer)) return std::nullopt;
  const std::int64_t end = given[given.size() == 1 ? 0 : 1].number;
  const std::int64_t step = given.size() == 3 ? given[2].number : 1;
  if (step == 0) return std::nullopt;
  std::vector<Datum> items;
  for (std::int64_t i = given.size() == 1 ? 0 : given[0].number; step > 0 ? i < end : i > end; i += step) {
    if (items.size() == limits::kMaxColumns) return std::nullopt;
    items.push_back(Datum::integer(i));
  }
  return Datum::collection(kList, std::move(items));
}

}  // namespace viewshed::sources::jinja
