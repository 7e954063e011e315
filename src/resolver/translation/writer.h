#pragma once

#include <absl/container/flat_hash_set.h>

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "resolver/translation/translation.h"
#include "resolver/tree/tree.h"
#include "resolver/typing/kinds.h"
#include "resolver/typing/typing.h"

namespace viewshed::resolver::translation {

/// From the loosest. `kUnknown` is put in parentheses beside any operator.
enum class Precedence : std::uint8_t { kUnknown, kOr, kAnd, kNot, kComparison, kConcat, kSum, kProduct, kAtom };

/// An expression in the target's SQL. It has there the type that stands for `type`, which is the source's.
struct Sql {
  std::string text;
  Type type;
  Precedence precedence = Precedence::kAtom;
  /// Set while it is a constant as the author wrote it.
  const tree::Expr* constant = nullptr;
  /// It is a bare column, which Hive converts a constant for.
  bool is_column = false;
  bool is_never_null = false;
  bool has_aggregate = false;
  bool has_subquery = false;
  /// It has been declined, so what is made of it need not be.
  bool is_declined = false;
  /// How deeply the lambdas in it are nested.
  int lambdas = 0;

  [[nodiscard]] std::optional<std::string> string_value() const;
  [[nodiscard]] std::optional<std::int64_t> integer_value() const;
  /// In parentheses if it binds less tightly than `least`.
  [[nodiscard]] std::string operand(Precedence least) const;
  /// Takes on what it holds of aggregates, subqueries and the like.
  void include(const Sql& part);
};
using Sqls = std::vector<Sql>;

/// A set of the engines that a text may be written for.
using Engines = unsigned;
inline constexpr Engines kHive2 = 1U << 0U;
inline constexpr Engines kHive3 = 1U << 1U;
inline constexpr Engines kHive4 = 1U << 2U;
inline constexpr Engines kLenientSpark = 1U << 3U;
inline constexpr Engines kStrictSpark = 1U << 4U;
inline constexpr Engines kFromTrino = 1U << 5U;
inline constexpr Engines kFromDrill = 1U << 6U;
inline constexpr Engines kFromHive = kHive2 | kHive3 | kHive4;
inline constexpr Engines kFromSpark = kLenientSpark | kStrictSpark;
inline constexpr Engines kHiveOrSpark = kFromHive | kFromSpark;
inline constexpr Engines kNotDrill = kHiveOrSpark | kFromTrino;
inline constexpr Engines kAnyEngine = kNotDrill | kFromDrill;

/// How one thing is written in each language.
///
/// `$1` to `$9` are the arguments, `$*` all of them, and `$T` the result's type. In an aggregate, `$!` is any DISTINCT
/// and `$@` any FILTER and window. A form may start with a mark:
///   `=` alone   It stays as the author wrote it.
///   `~`         The author's text gives the same values, but is refused or has another type.
///   `?`         The author's text gives the same values, but can fail in Spark's ANSI mode.
///   `-`         It is declined. The rest says how the engines differ.
struct Forms {
  std::string_view spark = "-";
  std::string_view trino = "-";
  std::string_view ansi = "-";
};

/// What all the parts of one translation share: the two engines, and the differences that were met.
class Writer {
 public:
  Writer(const Syntax& source, std::string_view hive_version, Language language);

  [[nodiscard]] const Syntax& source() const { return source_; }
  [[nodiscard]] Language language() const { return language_; }
  [[nodiscard]] bool to_spark() const { return language_ == Language::kSpark; }
  [[nodiscard]] bool to_trino() const { return language_ == Language::kTrino; }
  [[nodiscard]] bool to_standard() const { return !to_spark() && !to_trino(); }

  /// Whether the text is for one of these engines. Notes it if the version of Hive decides.
  bool is_from(Engines engines);

  /// What is being translated, and where it stands.
  struct Subject {
    std::string what;
    Span span;
    /// What stands in an aggregate's `$!` and `$@`.
    std::string distinct;
    std::string clauses;
    bool has_window = false;
    /// The target would take the author's text, whatever it then means.
    bool would_run = true;
  };
  Subject subject;

  void differs(Difference::Kind kind, std::string what, Span span, std::string how = {});
  void differs(Difference::Kind kind) { differs(kind, subject.what, subject.span); }
  Sql decline(std::string what, Span span, std::string how = {});
  Sql decline(std::string how = {}) { return decline(subject.what, subject.span, std::move(how)); }
  /// Declines the subject for these arguments, unless one of them was declined already.
  Sql decline_for(std::span<const Sql> arguments, std::string how = {});
  /// Declines what only Hive 2.3 has been compared on.
  Sql decline_for_version();

  [[nodiscard]] std::string_view pick(const Forms& forms) const;
  /// Fills in the target's form, and notes how the subject differs. `as_written` is the form that `=` stands for.
  Sql write(const Forms& forms, std::span<const Sql> arguments, Type type, std::string_view as_written = {});
  Sql write(const Forms& forms, std::initializer_list<Sql> arguments, Type type, std::string_view as_written = {}) {
    return write(forms, std::span(arguments), std::move(type), as_written);
  }
  /// Fills in a form that has no mark.
  Sql fill(std::string_view form, std::span<const Sql> arguments, Type type);
  Sql fill(std::string_view form, std::initializer_list<Sql> arguments, Type type) {
    return fill(form, std::span(arguments), std::move(type));
  }

  [[nodiscard]] Sql string(std::string_view value) const;
  [[nodiscard]] static Sql number(std::int64_t value);
  /// The target's own cast, which must mean what is wanted.
  Sql plain_cast(const Sql& value, const Type& type) { return fill("CAST($1 AS $T)", {value}, type); }

  /// Counts every difference that was met, repeats too.
  [[nodiscard]] std::size_t differences_met() const { return met_; }
  [[nodiscard]] bool has_declined() const { return has_declined_; }
  void finish(Translation& translation);

 private:
  std::optional<Sql> bind_repeated(std::string_view form, std::span<const Sql> arguments, const Type& type);

  Syntax source_;
  Language language_;
  Engines engine_ = 0;
  bool is_version_stated_ = false;
  bool depends_on_version_ = false;
  bool has_declined_ = false;
  std::vector<Difference> differences_;
  absl::flat_hash_set<std::pair<Difference::Kind, std::string>> listed_;
  std::size_t met_ = 0;
};

/// Sets a writer's subject until the end of the scope.
class About {
 public:
  About(Writer& writer, std::string what, Span span, bool would_run = true)
      : writer_(writer),
        outer_(std::exchange(writer.subject, {.what = std::move(what), .span = span, .would_run = would_run})) {}
  About(const About&) = delete;
  About& operator=(const About&) = delete;
  ~About() { writer_.subject = std::move(outer_); }

 private:
  Writer& writer_;
  Writer::Subject outer_;
};

/// `items` with a separator between, as one part of an expression.
Sql joined(std::span<const Sql> items, std::string_view separator = ", ");

}  // namespace viewshed::resolver::translation
