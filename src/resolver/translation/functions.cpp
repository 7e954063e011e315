#include "resolver/translation/functions.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "resolver/translation/casts.h"
#include "resolver/translation/dates.h"
#include "resolver/typing/signatures.h"

namespace viewshed::resolver::translation {
namespace {

using RulesByName = absl::flat_hash_map<std::string_view, std::vector<const Rule*>>;

const RulesByName& rules_by_name() {
  static const RulesByName index = [] {
    RulesByName all;
    for (const std::span<const Rule> rules :
         {number_rules(), text_rules(), date_rules(), collection_rules(), aggregate_rules()}) {
      for (const Rule& rule : rules) {
        for (const std::string_view name : absl::StrSplit(rule.names, ' ')) all[name].push_back(&rule);
      }
    }
    return all;
  }();
  return index;
}

/// One letter for each of `count` arguments. Nothing if the rule takes another number.
std::optional<std::string> letters_for(std::string_view arguments, std::size_t count) {
  const bool repeats = absl::ConsumeSuffix(&arguments, "+");
  std::string letters = absl::StrReplaceAll(arguments, {{"|", ""}});
  if (count < std::min(arguments.find('|'), arguments.size()) || (count > letters.size() && !repeats))
    return std::nullopt;
  letters.resize(count, letters.empty() ? '.' : letters.back());
  return letters;
}

bool takes(char letter, const Sql& argument) {
  const Type& type = argument.type;
  if (is_void(type) && !absl::StrContains("cCkpzfmAM", letter)) return true;
  switch (letter) {
    case '.': return true;
    case '=': return type.known();
    case 'o':
    case 's': return type.known() && !is_nested(type);
    case 't': return is_text(type);
    case 'y': return type.kind() == Kind::kBinary;
    case 'b': return type.kind() == Kind::kBoolean;
    case 'i': return is_integral(type) && type.kind() != Kind::kBigInt;
    case 'l': return is_integral(type);
    case 'f': return is_floating(type);
    case 'm': return is_decimal(type);
    case 'n': return is_numeric(type);
    case 'd': return is_numeric(type) || is_text(type);
    case 'A': return type.kind() == Kind::kArray;
    case 'M': return type.kind() == Kind::kMap;
    case 'Z': return type.kind() == Kind::kTimestamp;
    case 'c': return argument.string_value().has_value();
    case 'C': return !argument.string_value().value_or("").empty();
    case 'k': return argument.integer_value().has_value();
    case 'p': return argument.integer_value().value_or(0) > 0;
    case 'z': return argument.integer_value().value_or(-1) >= 0;
    default: return is_text(type) || type.kind() == Kind::kDate || type.kind() == Kind::kTimestamp;
  }
}

Sql prepared(Writer& writer, char letter, const Sql& argument) {
  const auto typed_if_null = [&](Kind kind) {
    return is_void(argument.type) ? convert(writer, argument, Type(kind)) : argument;
  };
  switch (letter) {
    case 's':
    case 't': return convert(writer, argument, Type(Kind::kString));
    case 'd': {
      // Spark's functions make this cast themselves. The others have one for each type of number.
      const bool is_implied = writer.to_spark() && is_numeric(argument.type);
      return is_implied ? argument : convert(writer, argument, Type(Kind::kDouble));
    }
    case 'D': return as_date(writer, argument);
    case 'T': return as_timestamp(writer, argument);
    case 'H': return as_time_of_day(writer, argument);
    case 'y': return typed_if_null(Kind::kBinary);
    case 'b': return typed_if_null(Kind::kBoolean);
    case 'Z': return typed_if_null(Kind::kTimestamp);
    case 'i':
    case 'l':
    case 'n': return typed_if_null(Kind::kInt);
    default: return argument;
  }
}

Sql follow(Writer& writer, const Rule& rule, std::string_view letters, std::string_view name, Sqls& arguments,
           const Type& type) {
  for (std::size_t i = 0; i < arguments.size(); ++i) arguments[i] = prepared(writer, letters[i], arguments[i]);
  if ((!type.known() || (is_nested(type) && writer.to_standard())) && absl::StrContains(letters, '='))
    return writer.decline_for(arguments);
  if (const std::size_t first = letters.find('='); first != std::string_view::npos)
    unify(writer, std::span(arguments).subspan(first), type);
  if (std::ranges::any_of(arguments, &Sql::is_declined)) return writer.decline_for(arguments);
  if (type.kind() == Kind::kChar && !absl::StrContains(letters, '=') && !absl::StrContains(letters, 'o') &&
      !absl::StrContains(letters, '.')) {
    return writer.decline("the engines pad a char differently");
  }
  if (rule.write != nullptr && !writer.pick(rule.forms).starts_with('-')) return rule.write(writer, arguments, type);
  const std::string spelled = writer.to_standard() ? absl::AsciiStrToUpper(name) : std::string(name);
  const std::string form = absl::StrReplaceAll(writer.pick(rule.forms), {{"$N", spelled}});
  return writer.write({form, form, form}, arguments, type, absl::StrCat(spelled, "($!$*)$@"));
}

bool is_left_to_drill(std::string_view name) {
  static constexpr std::array kNested = {"array",        "map",     "struct",     "named_struct",
                                         "create_union", "reflect", "java_method"};
  const Builtin* in_hive = find_builtin(name, Dialect::kHive);
  return find_builtin(name, Dialect::kDrill) != nullptr ||
         (in_hive != nullptr && in_hive->role == Builtin::Role::kScalar &&
          std::ranges::find(kNested, name) == kNested.end());
}

/// Whether the rule gives SQL for these arguments. What the trial meets is not kept.
bool succeeds(Writer trial, const Rule& rule, std::string_view letters, std::string_view name, Sqls arguments,
              const Type& type) {
  return !follow(trial, rule, letters, name, arguments, type).is_declined;
}

}  // namespace

Sql write_function(Writer& writer, std::string_view name, Sqls arguments, const Type& type) {
  if (std::ranges::any_of(arguments, &Sql::is_declined)) return writer.decline_for(arguments);
  const bool may_borrow = writer.language() == Language::kDrill && is_left_to_drill(name);
  const auto rules = rules_by_name().find(name);
  bool is_of_other_version = false;
  for (const Rule* rule : rules != rules_by_name().end() ? std::span(rules->second) : std::span<const Rule* const>()) {
    const std::optional<std::string> letters = letters_for(rule->arguments, arguments.size());
    if (!letters || !std::ranges::equal(*letters, arguments, takes)) continue;
    if (!writer.is_from(rule->from)) {
      is_of_other_version |= (rule->from & kFromHive) != 0 && writer.is_from(kFromHive);
      continue;
    }
    if (may_borrow && !succeeds(writer, *rule, *letters, name, arguments, type)) break;
    return follow(writer, *rule, *letters, name, arguments, type);
  }
  if (may_borrow) {
    writer.differs(Difference::Kind::kBorrowed);
    return writer.fill(absl::StrCat(name, "($!$*)$@"), arguments, type);
  }
  if (is_of_other_version) return writer.decline_for_version();
  return rules != rules_by_name().end() ? writer.decline_for(arguments) : writer.decline();
}

}  // namespace viewshed::resolver::translation

namespace viewshed::resolver {

std::vector<std::string> translated_functions(Dialect dialect, Language language) {
  translation::Writer writer({.dialect = dialect}, "", language);
  const auto has_form = [&](const translation::Rule* rule) {
    return writer.is_from(rule->from) && !writer.pick(rule->forms).starts_with('-');
  };
  std::vector<std::string> names;
  for (const auto& [name, rules] : translation::rules_by_name()) {
    if (find_builtin(name, dialect) != nullptr && std::ranges::any_of(rules, has_form)) names.emplace_back(name);
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace viewshed::resolver
