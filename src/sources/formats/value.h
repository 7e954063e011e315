#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/span.h"

namespace viewshed::sources {

using FieldNames = std::initializer_list<std::string_view>;

/// A JSON value, a CSV row or a cell, with its place in the file. What is absent reads as null, and so as empty.
///
/// It notes which of its parts a reader has taken, so that `exports/records.h` can report the others. `operator[]`,
/// `items`, `entries` and `strings` take parts; `has` and `children` only look.
struct Value {
  enum class Kind : std::uint8_t { kNull, kBoolean, kNumber, kString, kArray, kObject };
  /// `kIgnored` covers all that the value holds. `kMisread` is a value that was taken for something that it is not.
  enum class Use : std::uint8_t { kUnused, kTaken, kMisread, kIgnored };

  Kind kind = Kind::kNull;
  /// Its name in the object that holds it.
  std::string key;
  /// A string, or a number or boolean as written.
  std::string text;
  std::vector<Value> children;
  /// A string's span leaves out its quotes.
  Span span;
  mutable Use use = Use::kUnused;

  /// The member `name`, compared as `same_field_name` does.
  [[nodiscard]] const Value& operator[](std::string_view name) const;
  /// The items of an array.
  [[nodiscard]] std::span<const Value> items() const;
  /// The members of an object whose keys are data, such as properties.
  [[nodiscard]] std::span<const Value> entries() const;

  /// Declares that these members change no answer, whatever they hold.
  void ignore(FieldNames names) const;
  /// The same for the whole value.
  void ignore_all() const;
  void forget_uses() const;

  [[nodiscard]] bool is_null() const { return kind == Kind::kNull; }
  [[nodiscard]] bool is_array() const { return kind == Kind::kArray; }
  [[nodiscard]] bool is_object() const { return kind == Kind::kObject; }
  [[nodiscard]] bool is_true() const;
  [[nodiscard]] bool has(std::string_view name) const;
  [[nodiscard]] bool has_any(FieldNames names) const;

  /// Empty for the word `null`, which is how some tools write NULL in a CSV file.
  [[nodiscard]] std::string_view text_unless_null() const;

  /// 0 unless it is a whole number that fits.
  [[nodiscard]] std::uint32_t count() const;
  [[nodiscard]] std::vector<std::string> strings() const;
};

/// Ignores case, spaces, `_` and `-`, so that `mountPoint`, `mount_point` and `Mount Point` are one name.
bool same_field_name(std::string_view a, std::string_view b);
bool is_any_field(std::string_view name, FieldNames names);

}  // namespace viewshed::sources
