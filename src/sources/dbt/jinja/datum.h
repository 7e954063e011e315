#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// The part of Jinja that works on constants. Whatever else a template needs is reported, never guessed.
namespace viewshed::sources::jinja {

/// A value of a template. In a string, what has no value yet stands as `${name}`.
struct Datum {
  enum class Kind : std::uint8_t {
    kNone,
    kBoolean,
    kInteger,
    /// Only ever printed.
    kDecimal,
    kString,
    kList,
    kTuple,
    kDict,
    /// It prints as `text`, and has `items` as its attributes.
    kObject,
    /// A name that no variable has. Only the host can call it.
    kFunction,
    /// It could not be worked out.
    kUnknown,
  };

  Kind kind = Kind::kNone;
  /// A scalar as it prints, or a function's name.
  std::string text;
  std::int64_t number = 0;
  std::shared_ptr<const std::vector<Datum>> members;
  /// Levels of collections in it.
  int depth = 0;
  /// Its name in the dict or call that holds it.
  std::string key;
  /// The setting that was left at its default to get this value, if any. Another run may well give another.
  std::string assumed_setting;

  [[nodiscard]] static Datum boolean(bool value);
  [[nodiscard]] static Datum integer(std::int64_t value);
  [[nodiscard]] static Datum string(std::string value);
  [[nodiscard]] static Datum collection(Kind kind, std::vector<Datum> items);
  [[nodiscard]] static Datum unknown() { return {.kind = Kind::kUnknown}; }

  [[nodiscard]] Datum named(std::string name) const;
  [[nodiscard]] std::span<const Datum> items() const;
  /// The last item of that key, or null.
  [[nodiscard]] const Datum* find(std::string_view name) const;

  [[nodiscard]] bool is(Kind other) const { return kind == other; }
  [[nodiscard]] bool is_sequence() const { return is(Kind::kList) || is(Kind::kTuple); }
  /// The name of the first `${name}` in it, or nothing.
  [[nodiscard]] std::string_view unset_name() const;
  /// Whether its kind and, for a scalar, its value are certain.
  [[nodiscard]] bool is_known() const;

  /// Each of these is nothing where the answer is not certain.
  [[nodiscard]] std::optional<bool> truth() const;
  [[nodiscard]] std::optional<bool> equals(const Datum& other) const;
  [[nodiscard]] std::optional<std::string> printed() const;
};

struct Arguments {
  std::vector<Datum> positional;
  std::vector<Datum> named;

  /// Null if it was not given.
  [[nodiscard]] const Datum* find(std::size_t position, std::string_view name = {}) const;
  [[nodiscard]] std::size_t size() const { return positional.size() + named.size(); }
};

}  // namespace viewshed::sources::jinja
