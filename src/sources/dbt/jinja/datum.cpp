#include "sources/dbt/jinja/datum.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/limits.h"

namespace viewshed::sources::jinja {
namespace {

const Datum* last_with_key(std::span<const Datum> items, std::string_view key) {
  for (const Datum& item : items | std::views::reverse) {
    if (item.key == key) return &item;
  }
  return nullptr;
}

/// As Python prints it, for the items that need no escapes.
std::optional<std::string> printed_sequence(const Datum& sequence) {
  std::string text;
  for (const Datum& item : sequence.items()) {
    const std::optional<std::string> printed = item.members ? std::nullopt : item.printed();
    if (!printed || printed->find_first_of("'\\\n\r\t") != std::string::npos) return std::nullopt;
    const std::string_view quote = item.is(Datum::Kind::kString) ? "'" : "";
    absl::StrAppend(&text, text.empty() ? "" : ", ", quote, *printed, quote);
  }
  if (sequence.is(Datum::Kind::kList)) return absl::StrCat("[", text, "]");
  return absl::StrCat("(", text, sequence.items().size() == 1 ? ",)" : ")");
}

}  // namespace

Datum Datum::boolean(bool value) {
  return {.kind = Kind::kBoolean, .text = value ? "True" : "False", .number = value ? 1 : 0};
}

Datum Datum::integer(std::int64_t value) {
  return {.kind = Kind::kInteger, .text = absl::StrCat(value), .number = value};
}

Datum Datum::string(std::string value) { return {.kind = Kind::kString, .text = std::move(value)}; }

Datum Datum::collection(Kind kind, std::vector<Datum> items) {
  int depth = 1;
  for (const Datum& item : items) depth = std::max(depth, item.depth + 1);
  if (depth > limits::kMaxNesting) return unknown();
  return {.kind = kind, .members = std::make_shared<const std::vector<Datum>>(std::move(items)), .depth = depth};
}

Datum Datum::named(std::string name) const {
  Datum copy = *this;
  copy.key = std::move(name);
  return copy;
}

std::span<const Datum> Datum::items() const { return members ? std::span(*members) : std::span<const Datum>(); }

const Datum* Datum::find(std::string_view name) const { return last_with_key(items(), name); }

std::string_view Datum::unset_name() const {
  const std::size_t open = text.find("${");
  const std::size_t close = open == std::string::npos ? open : text.find('}', open);
  return close == std::string::npos ? std::string_view() : std::string_view(text).substr(open + 2, close - open - 2);
}

bool Datum::is_known() const { return !is(Kind::kUnknown) && !is(Kind::kFunction) && unset_name().empty(); }

std::optional<bool> Datum::truth() const {
  if (!is_known() || is(Kind::kDecimal)) return std::nullopt;
  if (is(Kind::kString) || is(Kind::kObject)) return !text.empty();
  return number != 0 || !items().empty();
}

std::optional<bool> Datum::equals(const Datum& other) const {
  const auto is_comparable = [](const Datum& datum) { return datum.is_known() && !datum.is(Kind::kDecimal); };
  const auto is_number = [](const Datum& datum) { return datum.is(Kind::kBoolean) || datum.is(Kind::kInteger); };
  if (!is_comparable(*this) || !is_comparable(other)) return std::nullopt;
  if (is_number(*this) && is_number(other)) return number == other.number;
  if (kind != other.kind || items().size() != other.items().size()) return false;
  return items().empty() ? std::optional(text == other.text) : std::nullopt;
}

std::optional<std::string> Datum::printed() const {
  if (is(Kind::kNone)) return "None";
  if (is_sequence()) return printed_sequence(*this);
  if (is(Kind::kDict) || is(Kind::kFunction) || is(Kind::kUnknown)) return std::nullopt;
  return text;
}

const Datum* Arguments::find(std::size_t position, std::string_view name) const {
  return position < positional.size() ? &positional[position] : last_with_key(named, name);
}

}  // namespace viewshed::sources::jinja
