#include "sources/formats/value.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>

#include <algorithm>

namespace viewshed::sources {
namespace {

const Value* find_member(const Value& object, std::string_view name) {
  const auto found =
      std::ranges::find_if(object.children, [name](const Value& member) { return same_field_name(member.key, name); });
  return found == object.children.end() ? nullptr : &*found;
}

void note_use(const Value& value, Value::Use use) {
  // One null stands for all that is absent, on every thread.
  if (!value.is_null()) value.use = std::max(value.use, use);
}

std::span<const Value> take_children(const Value& value, Value::Kind kind) {
  if (value.kind != kind) {
    note_use(value, Value::Use::kMisread);
    return {};
  }
  for (const Value& child : value.children) note_use(child, Value::Use::kTaken);
  return value.children;
}

}  // namespace

bool same_field_name(std::string_view a, std::string_view b) {
  const auto next_letter = [](std::string_view& name) {
    while (name.starts_with('_') || name.starts_with(' ') || name.starts_with('-')) name.remove_prefix(1);
    if (name.empty()) return '\0';
    const char letter = absl::ascii_tolower(static_cast<unsigned char>(name.front()));
    name.remove_prefix(1);
    return letter;
  };
  for (char letter = next_letter(a); letter == next_letter(b); letter = next_letter(a)) {
    if (letter == '\0') return true;
  }
  return false;
}

bool is_any_field(std::string_view name, FieldNames names) {
  return std::ranges::any_of(names, [name](std::string_view known) { return same_field_name(name, known); });
}

const Value& Value::operator[](std::string_view name) const {
  static const Value absent;
  if (!is_object()) note_use(*this, Use::kMisread);
  const Value* member = is_object() ? find_member(*this, name) : nullptr;
  if (member == nullptr) return absent;
  note_use(*member, Use::kTaken);
  return *member;
}

std::span<const Value> Value::items() const { return take_children(*this, Kind::kArray); }

std::span<const Value> Value::entries() const { return take_children(*this, Kind::kObject); }

void Value::ignore(FieldNames names) const {
  for (const Value& member : children) {
    if (is_any_field(member.key, names)) member.ignore_all();
  }
}

void Value::ignore_all() const { note_use(*this, Use::kIgnored); }

void Value::forget_uses() const {
  if (!is_null()) use = Use::kUnused;
  for (const Value& child : children) child.forget_uses();
}

bool Value::has_any(FieldNames names) const {
  return std::ranges::any_of(names, [this](std::string_view name) { return has(name); });
}

bool Value::has(std::string_view name) const { return is_object() && find_member(*this, name) != nullptr; }

bool Value::is_true() const {
  if (absl::EqualsIgnoreCase(text, "true") || text == "1") return true;
  if (!is_any_field(text_unless_null(), {"false", "0", ""})) note_use(*this, Use::kMisread);
  return false;
}

std::string_view Value::text_unless_null() const {
  return text == "null" || text == "NULL" ? std::string_view() : text;
}

std::uint32_t Value::count() const {
  std::uint32_t number = 0;
  return absl::SimpleAtoi(text, &number) ? number : 0;
}

std::vector<std::string> Value::strings() const {
  std::vector<std::string> texts;
  texts.reserve(children.size());
  for (const Value& child : is_object() ? std::span(children) : items()) texts.push_back(child.text);
  return texts;
}

}  // namespace viewshed::sources
