#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/time/civil_time.h>

#include <cstdint>
#include <exception>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "resolver/translation/writer.h"

namespace viewshed::resolver::substrait {

using translation::Engines;
using translation::kFromHive;
using translation::kFromSpark;
using translation::kHive2;
using translation::kHive3;
using translation::kHive4;
using translation::kStrictSpark;

/// Ends the printing of one text.
struct Declined : std::exception {
  Declined(ProblemCode problem, std::string text, Span place) : code(problem), message(std::move(text)), span(place) {}
  [[nodiscard]] const char* what() const noexcept override { return message.c_str(); }

  ProblemCode code;
  /// Follows the name of the view.
  std::string message;
  Span span;
};

/// An expression of the plan. It has there the type that stands for `type`, which is the source's.
struct Value {
  std::string json;
  Type type;
  /// Set for a literal that is not NULL: a string, a number in plain digits, or a date.
  std::optional<std::string> literal;
  /// Set while it is a constant as the author wrote it.
  const ast::Expr* written = nullptr;
  /// It is a bare column, which Hive converts a constant for.
  bool is_column = false;

  [[nodiscard]] std::optional<std::int64_t> integer() const;
  [[nodiscard]] std::optional<std::string> text() const { return is_text(type) ? literal : std::nullopt; }
};
using Values = std::vector<Value>;

/// One of Substrait's standard functions.
struct Function {
  /// Its file, as in `functions_arithmetic`, without the first word.
  std::string_view family;
  /// With no `:`, the types of the arguments are added.
  std::string_view name;
  /// One option and its value, if any.
  std::string_view option;
  std::string_view choice;
  /// An argument that is an enumeration, before the others.
  std::string_view selector;
  bool is_never_null = false;
};

/// The functions that a plan declares, which all of its views share.
class Extensions {
 public:
  std::size_t anchor_of(std::string_view family, std::string signature);
  /// The members `extensionUrns` and `extensions`.
  [[nodiscard]] std::string json() const;

 private:
  std::vector<std::pair<std::string_view, std::string>> functions_;
};

/// Makes the expressions of one text.
class Builder {
 public:
  Builder(const Syntax& source, std::string_view hive_version, Extensions& extensions)
      : rules_(source, hive_version, Language::kAnsi), extensions_(extensions) {}

  [[nodiscard]] const Syntax& source() const { return rules_.source(); }
  bool is_from(Engines engines) { return rules_.is_from(engines); }
  /// What the source converts two values to before it compares them. Unknown where that is not known.
  Type comparison_type(const Type& a, const Type& b);
  /// Says which Hive's meaning was taken, if its versions differ on the text.
  std::string note();

  /// What is being printed.
  Span span;
  [[noreturn]] void decline(std::string_view what, std::string_view how = {}) const;
  [[noreturn]] void decline_for(std::string_view what, std::span<const Value> arguments) const;
  /// Refuses what is too large, or too deep for a reader of JSON.
  [[nodiscard]] std::string bounded(std::string json, std::size_t most_bytes) const;

  [[nodiscard]] std::string quoted(std::string_view text) const;
  [[nodiscard]] std::string type_json(const Type& type, bool is_never_null = false) const;
  /// The names of the columns, each followed by those of the fields within it.
  [[nodiscard]] std::string names_json(std::span<const Field> columns) const;

  [[nodiscard]] Value null(const Type& type) const;
  [[nodiscard]] Value string(std::string_view text) const;
  [[nodiscard]] static Value boolean(bool value);
  /// `digits` must fit the type. A floating-point number may have an exponent, or be `NaN` or `Infinity`.
  [[nodiscard]] Value number(std::string_view digits, const Type& type) const;
  [[nodiscard]] Value number(std::int64_t value, const Type& type = Type(Kind::kInt)) const;
  [[nodiscard]] static Value date(absl::CivilDay day);
  /// `steps_out` counts the subqueries that lie between it and its row.
  [[nodiscard]] static Value field(std::size_t position, Type type, std::size_t steps_out = 0);
  [[nodiscard]] Value expression(std::string json, Type type) const;

  /// The members that scalar, aggregate and window functions have in common.
  std::string invocation(const Function& function, std::span<const Value> arguments, const Type& type);
  Value call(const Function& function, const Values& arguments, const Type& type);
  /// `equal`, `lt` and the like, of two values of one type.
  Value compare(std::string_view name, const Value& a, const Value& b);
  Value is_null(const Value& value, bool negated = false);
  /// `name` is `and` or `or`.
  Value connect(std::string_view name, const Values& conditions);
  Value negated_if(bool negated, const Value& condition);
  /// `branches` has each condition and its result, and then any result for the other rows.
  [[nodiscard]] Value choose(const Values& branches) const;
  /// `result`, or NULL if any of `arguments` is.
  Value unless_null(const Values& arguments, const Value& result);

  enum class OnFailure : std::uint8_t { kFail, kNull };
  /// The engine's own cast, which must mean what is wanted.
  [[nodiscard]] Value plain_cast(const Value& value, const Type& type, OnFailure failure = OnFailure::kFail) const;

 private:
  [[nodiscard]] std::string_view short_name(const Type& type) const;

  /// Asked only for what the source means.
  translation::Writer rules_;
  Extensions& extensions_;
};

/// The expressions as a JSON array.
std::string array_of(std::span<const Value> values);

}  // namespace viewshed::resolver::substrait
