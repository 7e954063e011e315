#include "analyzer/access/ranger/treatments.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <array>

#include "analyzer/access/applied/policy_text.h"

namespace viewshed::analyzer::access::ranger {
namespace {

/// The kinds of mask in Ranger's definition of the Hive service.
constexpr auto kTransformers = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"MASK", "mask({col})"},
    {"MASK_SHOW_LAST_4", "mask_show_last_n({col}, 4, 'x', 'x', 'x', -1, '1')"},
    {"MASK_SHOW_FIRST_4", "mask_show_first_n({col}, 4, 'x', 'x', 'x', -1, '1')"},
    {"MASK_HASH", "mask_hash({col})"},
    {"MASK_DATE_SHOW_YEAR", "mask({col}, 'x', 'x', 'x', -1, '1', 1, 0, -1)"},
    {"MASK_NULL", "NULL"},
});

catalog::Type type_of_column(const Object& object, std::string_view column) {
  const auto type_in = [column](const auto& columns) {
    const auto found =
        std::ranges::find_if(columns, [column](const auto& each) { return absl::EqualsIgnoreCase(each.name, column); });
    return found == columns.end() ? catalog::Type() : found->type;
  };
  return object.table != nullptr ? type_in(object.table->columns) : type_in(object.view->columns);
}

void write_mask(const Policy::Item& item, const Object& object, Treatment& mask) {
  // A tag's policy says which service the kind is of.
  const std::string_view kind = absl::StripPrefix(item.effect, "hive:");
  const catalog::Type type = type_of_column(object, mask.column);
  std::string column = spelled(mask.column, {Dialect::kHive});
  std::string_view form = item.expression.empty() ? std::string_view("NULL") : item.expression;
  if (kind != "CUSTOM") {
    const auto* known = std::ranges::find_if(kTransformers, [kind](const auto& each) { return each.first == kind; });
    if (known == kTransformers.end()) {
      mask.obstacle = absl::StrCat(kind, " is not one of Ranger's own kinds of mask");
      return;
    }
    form = known->second;
    // The same text, in a type that other engines can mask.
    if (type.kind() == catalog::Type::Kind::kVarchar) column = absl::StrCat("CAST(", column, " AS string)");
  }
  mask.sql = absl::StrReplaceAll(form, {{"{col}", column}, {"{colType}", type.str()}});
}

}  // namespace

std::optional<Treatment> treatment_of(const PolicyEngine& engine, const Object& object, const Resource& resource,
                                      const std::string& column, PrincipalId reader) {
  const Policy::Type type = column.empty() ? Policy::Type::kRowFilter : Policy::Type::kMask;
  const Audience bound = engine.restricted(type, resource);
  if (bound.verdict(reader) == Verdict::kDeny) return std::nullopt;
  std::vector<PolicyEngine::Choice> choices = engine.restrictions(type, resource);
  std::erase_if(choices, [reader](const auto& choice) { return choice.who.verdict(reader) == Verdict::kDeny; });
  Treatment treatment{.column = column, .policy = choices.empty() ? "" : choices.front().policy->name};
  const auto differs = [&choices](const PolicyEngine::Choice& other) {
    const Policy::Item& first = *choices.front().item;
    return other.item->effect != first.effect || other.item->expression != first.expression;
  };
  if (bound.verdict(reader) == Verdict::kUnknown || choices.empty() || std::ranges::any_of(choices, differs)) {
    const std::vector<std::string> doubts = (choices.empty() ? bound : choices.front().who).conditions(reader);
    treatment.obstacle = doubts.empty() ? "the sources do not show whether it applies to this user" : doubts.front();
    return treatment;
  }
  if (column.empty()) {
    treatment.sql = choices.front().item->effect;
  } else {
    write_mask(*choices.front().item, object, treatment);
  }
  if (absl::StrContains(treatment.sql, "${") || absl::StrContains(treatment.sql, "{USER}"))
    treatment.obstacle = "it holds a macro, which Ranger fills in at each request";
  return treatment;
}

}  // namespace viewshed::analyzer::access::ranger
