#include "resolver/translation/writer.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <array>

#include "base/limits.h"
#include "resolver/constants.h"
#include "resolver/typing/literals.h"

namespace viewshed::resolver::translation {
namespace {

/// Calls `visit` with the position of each character of a form that is outside its strings.
void outside_strings(std::string_view form, absl::FunctionRef<void(std::size_t)> visit) {
  bool in_string = false;
  for (std::size_t i = 0; i < form.size(); ++i) {
    in_string ^= form[i] == '\'';
    if (!in_string && form[i] != '\'') visit(i);
  }
}

/// Whether any expression may stand between the two with no parentheses.
bool is_delimited(std::string_view before, std::string_view after) {
  before = absl::StripTrailingAsciiWhitespace(before);
  after = absl::StripLeadingAsciiWhitespace(after);
  static constexpr std::array kOpeners = {"(", ",", "[", "->", "$!", " WHEN", " THEN", " ELSE", " FROM", " FOR"};
  static constexpr std::array kClosers = {")", ",", "]", "AS ", "THEN ", "ELSE ", "END", "WHEN ", "FROM ", "FOR "};
  return (before.empty() || std::ranges::any_of(kOpeners, [&](const char* word) { return before.ends_with(word); })) &&
         (after.empty() || std::ranges::any_of(kClosers, [&](const char* word) { return after.starts_with(word); }));
}

/// A form is one operand unless it has a space outside its brackets and its CASEs.
Precedence precedence_of(std::string_view form) {
  int depth = 0;
  bool has_operator = form.starts_with('-') || form.starts_with('~');
  outside_strings(form, [&](std::size_t i) {
    const std::string_view rest = form.substr(i);
    if (rest[0] == '(' || rest[0] == '[' || rest.starts_with("CASE ")) ++depth;
    has_operator |= depth == 0 && rest[0] == ' ';
    if (rest[0] == ')' || rest[0] == ']' || rest.starts_with(" END")) --depth;
  });
  return has_operator ? Precedence::kUnknown : Precedence::kAtom;
}

Engines engine_of(const Syntax& source, std::string_view hive_version) {
  switch (source.dialect) {
    case Dialect::kSpark: return source.ansi ? kStrictSpark : kLenientSpark;
    case Dialect::kTrino: return kFromTrino;
    case Dialect::kDrill: return kFromDrill;
    case Dialect::kHive: break;
  }
  const std::string_view major = hive_version.substr(0, hive_version.find('.'));
  if (major == "3" || major == "4") return major == "3" ? kHive3 : kHive4;
  // An older metastore often serves a newer engine.
  return kHive2;
}

}  // namespace

std::optional<std::string> Sql::string_value() const {
  return constant != nullptr && is_text(type) ? constant_text(*constant->written) : std::nullopt;
}

std::optional<std::int64_t> Sql::integer_value() const {
  return constant != nullptr ? constant_integer({constant->type, constant->written}) : std::nullopt;
}

std::string Sql::operand(Precedence least) const { return precedence < least ? absl::StrCat("(", text, ")") : text; }

void Sql::include(const Sql& part) {
  has_aggregate |= part.has_aggregate;
  has_subquery |= part.has_subquery;
  is_declined |= part.is_declined;
  lambdas = std::max(lambdas, part.lambdas);
}

Sql joined(std::span<const Sql> items, std::string_view separator) {
  Sql all;
  for (const Sql& item : items) {
    absl::StrAppend(&all.text, &item == items.data() ? "" : separator,
                    separator == ", " ? item.text : item.operand(Precedence::kAtom));
    all.include(item);
  }
  return all;
}

Writer::Writer(const Syntax& source, std::string_view hive_version, Language language)
    : source_(source),
      language_(language),
      engine_(engine_of(source, hive_version)),
      is_version_stated_(!hive_version.empty()) {}

bool Writer::is_from(Engines engines) {
  const Engines versions = engines & kFromHive;
  depends_on_version_ |= (engine_ & kFromHive) != 0 && versions != 0 && versions != kFromHive;
  return (engine_ & engines) != 0;
}

void Writer::differs(Difference::Kind kind, std::string what, Span span, std::string how) {
  ++met_;
  if (listed_.emplace(kind, what).second) differences_.push_back({kind, std::move(what), std::move(how), span});
}

Sql Writer::decline(std::string what, Span span, std::string how) {
  differs(Difference::Kind::kDeclined, std::move(what), span, std::move(how));
  has_declined_ = true;
  return {.text = "NULL", .is_declined = true};
}

Sql Writer::decline_for(std::span<const Sql> arguments, std::string how) {
  if (std::ranges::any_of(arguments, &Sql::is_declined)) return {.text = "NULL", .is_declined = true};
  if (std::ranges::any_of(arguments, [](const Sql& argument) { return !argument.type.known(); })) {
    if (has_declined_) return {.text = "NULL", .is_declined = true};
    return decline(subject.what + " on a value of unknown type", subject.span,
                   "what it does depends on the type; give a source that has the table's columns");
  }
  std::string types;
  for (const Sql& argument : arguments.first(std::min<std::size_t>(arguments.size(), 4))) {
    absl::StrAppend(&types, types.empty() ? "" : ", ", argument.type.str());
  }
  return decline(absl::StrCat(subject.what, " on (", types, ")"), subject.span, std::move(how));
}

Sql Writer::decline_for_version() {
  return decline("Hive's versions differ on it, and only the meaning of 2.3 is known");
}

std::string_view Writer::pick(const Forms& forms) const {
  if (to_spark()) return forms.spark;
  return to_trino() ? forms.trino : forms.ansi;
}

Sql Writer::write(const Forms& forms, std::span<const Sql> arguments, Type type, std::string_view as_written) {
  using enum Difference::Kind;
  std::string_view form = pick(forms);
  if (std::ranges::any_of(arguments, &Sql::is_declined)) return decline_for(arguments);
  if (absl::ConsumePrefix(&form, "-")) return decline(std::string(form));
  if (form == "=") return fill(as_written, arguments, std::move(type));
  if (absl::ConsumePrefix(&form, "?")) {
    differs(kStrictness);
  } else {
    differs(absl::ConsumePrefix(&form, "~") || !subject.would_run ? kSpelling : kMeaning);
  }
  return fill(form, arguments, std::move(type));
}

/// Names a long argument that the form repeats, since nested calls would otherwise multiply its text.
std::optional<Sql> Writer::bind_repeated(std::string_view form, std::span<const Sql> arguments, const Type& type) {
  constexpr std::size_t kLongestRepeated = 100;
  if (to_standard() || absl::StrContains(form, "$@") || absl::StrContains(form, "$*") || form.size() < 5)
    return std::nullopt;
  std::vector<int> uses(arguments.size());
  outside_strings(form, [&](std::size_t i) {
    if (form[i] == '$' && absl::ascii_isdigit(form[i + 1])) ++uses.at(form[i + 1] - '1');
  });
  // Nothing but constants can stay inside a lambda, which may hold no aggregate and no key of a group.
  Sqls inner(arguments.begin(), arguments.end());
  Sqls bound;
  bool is_worth_it = false;
  const int depth = joined(arguments).lambdas + 1;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Sql& argument = arguments[i];
    const bool is_constant =
        argument.constant != nullptr || (argument.text.starts_with('\'') && argument.precedence == Precedence::kAtom);
    if (uses[i] == 0 || is_constant) continue;
    if (argument.has_subquery || is_void(argument.type) || bound.size() == 2) return std::nullopt;
    is_worth_it |= uses[i] > 1 && argument.text.size() > kLongestRepeated;
    inner[i] = {.text = absl::StrCat(bound.empty() ? "_a" : "_b", depth), .type = argument.type, .lambdas = depth};
    bound.push_back(argument);
  }
  if (!is_worth_it) return std::nullopt;
  const std::string names =
      bound.size() == 1 ? absl::StrCat("_a", depth) : absl::StrCat("(_a", depth, ", _b", depth, ")");
  Sql body = fill(form, inner, type);
  const auto array_of = [&](const Sql& item) {
    return absl::StrCat(to_spark() ? "array(" : "ARRAY[", item.text, to_spark() ? ")" : "]");
  };
  body.text = absl::StrCat(bound.size() == 1 ? "transform(" : absl::StrCat("zip_with(", array_of(bound[0]), ", "),
                           array_of(bound.back()), ", ", names, " -> ", body.text, to_spark() ? ")[0]" : ")[1]");
  body.precedence = Precedence::kAtom;
  for (const Sql& each : bound) body.include(each);
  return body;
}

Sql Writer::fill(std::string_view form, std::span<const Sql> arguments, Type type) {
  if (std::optional<Sql> bound = bind_repeated(form, arguments, type)) return *std::move(bound);
  Sql result{.type = std::move(type), .precedence = form == "$1" ? arguments[0].precedence : precedence_of(form)};
  std::size_t copied = 0;
  outside_strings(form, [&](std::size_t i) {
    if (form[i] != '$') return;
    absl::StrAppend(&result.text, form.substr(copied, i - copied));
    copied = i + 2;
    switch (const char mark = form[i + 1]) {
      case '*': result.text += joined(arguments).text; break;
      case '!': result.text += subject.distinct; break;
      case '@': result.text += subject.clauses; break;
      case 'T': {
        const std::string name = type_name(result.type, language_);
        if (name.empty()) result.include(decline("the type " + result.type.str(), subject.span));
        result.text += name;
        break;
      }
      default: {
        const Sql& argument = arguments[static_cast<std::size_t>(mark - '1')];
        result.text +=
            is_delimited(form.substr(0, i), form.substr(copied)) ? argument.text : argument.operand(Precedence::kAtom);
      }
    }
  });
  absl::StrAppend(&result.text, form.substr(copied));
  for (const Sql& argument : arguments) result.include(argument);
  result.is_never_null = (form == "CAST($1 AS $T)" || form == "-$1") && arguments[0].is_never_null;
  if (result.text.size() <= limits::kMaxTranslatedExpressionBytes) return result;
  return decline(
      "an expression that is too long", subject.span,
      absl::StrCat("written out, it passes the limit of ", limits::kMaxTranslatedExpressionBytes >> 20U, " MiB"));
}

Sql Writer::string(std::string_view value) const {
  return {.text = spell_string(value, language_), .type = Type(Kind::kString), .is_never_null = true};
}

Sql Writer::number(std::int64_t value) {
  return {.text = absl::StrCat(value),
          .type = Type(std::in_range<std::int32_t>(value) ? Kind::kInt : Kind::kBigInt),
          .is_never_null = true};
}

void Writer::finish(Translation& translation) {
  std::ranges::stable_sort(differences_, {}, [](const Difference& each) { return each.span.begin; });
  translation.differences = std::move(differences_);
  if (!depends_on_version_) return;
  const std::string_view version = engine_ == kHive2 ? "2.3" : engine_ == kHive3 ? "3" : "4";
  translation.note =
      absl::StrCat("Hive's versions differ on some of this SQL; the translation has the meaning of Hive ", version,
                   is_version_stated_ ? "" : " (--set viewshed.hive.version=3 or 4 names another)");
}

}  // namespace viewshed::resolver::translation
