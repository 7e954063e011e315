#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "resolver/binding/bound_text.h"
#include "resolver/expansion/text_edits.h"

/// Writes one view or query in another engine's SQL, so that it gives the same rows. Only what has a rule is written.
namespace viewshed::resolver {

enum class Language : std::uint8_t {
  kSpark,
  /// Also Athena's.
  kTrino,
  /// Standard SQL, as Apache Calcite reads it.
  kAnsi,
  /// The same with names in backticks, tables under the plugin `hive`, and the scalar functions of that plugin.
  kDrill,
};

/// `Spark`, `ANSI SQL`.
std::string_view to_string(Language language);

/// The language of a dialect other than Hive's.
Language language_of(Dialect dialect);

/// How the language's text is read here.
Syntax syntax_of(Language language);

/// Something in the author's text that the target does not take as the source does.
struct Difference {
  enum class Kind : std::uint8_t {
    /// The target's parser refuses it.
    kSyntax,
    /// The target refuses it, or gives it another type.
    kSpelling,
    /// Spark fails on some values, but only in ANSI mode.
    kStrictness,
    /// It runs, and gives other values.
    kMeaning,
    /// The target has no equal.
    kDeclined,
    /// It is left to Drill's Hive plugin.
    kBorrowed,
  };
  Kind kind = Kind::kSpelling;
  /// Such as `LATERAL VIEW` or `the function hash`.
  std::string what;
  /// How the engines differ. May be empty.
  std::string how;
  Span span;
};

inline constexpr std::string_view kReadByPath = "a read by path";

struct TranslationTarget {
  Language language = Language::kSpark;
  /// The parts of the name by which the result reads a table, or a view. If this is not set, a table keeps its name
  /// and a view leaves a hole.
  std::function<std::vector<std::string>(const ObjectName& name, bool is_view)> name_relation;
  /// The CTE that stands for a view, in the place of a hole.
  std::function<std::string(const catalog::View&)> view_cte;
  /// Gives each of the text's own CTEs a name that no other has.
  std::function<std::string(std::string_view)> fresh_cte_name;
};

struct Translation {
  /// A replacement for one expression of the author's text.
  struct Edit {
    Span span;
    std::string sql;
  };

  /// The outermost CTEs, with no WITH before them, and the query that follows.
  Template definitions;
  Template query;
  /// Each is listed once, where it first stands. If one is declined, there is no SQL.
  std::vector<Difference> differences;
  /// Set if these alone make the author's text mean the same, once its names and quotes are the target's. Only for a
  /// target with `name_relation`.
  std::optional<std::vector<Edit>> edits;
  /// Says which Hive's meaning was taken, if its versions differ on the text.
  std::string note;

  [[nodiscard]] const Difference* first(Difference::Kind kind) const;
  [[nodiscard]] bool is_declined() const { return first(Difference::Kind::kDeclined) != nullptr; }
  [[nodiscard]] Template whole() const;
};

/// `text` must have parsed and be bound, and the views that it names must be in `graph`. It is resolved here.
Translation translate(BoundText& text, const ViewGraph& graph, const TranslationTarget& target);

/// `uses X, which has no equal in Trino`, and how the engines differ.
std::string describe_refusal(const Difference& declined, Language language);

/// The type as a cast names it. Empty if the language has none like it.
std::string type_name(const catalog::Type& type, Language language);

/// Quoted only if the language needs it.
std::string spell_name(std::string_view name, Language language);
std::string spell_string(std::string_view value, Language language);

/// The functions of a dialect that have a rule for the language, in lower case and in order.
std::vector<std::string> translated_functions(Dialect dialect, Language language);

}  // namespace viewshed::resolver
