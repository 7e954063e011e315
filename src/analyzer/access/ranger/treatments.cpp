#include "analyzer/access/ranger/treatments.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <array>
#include <set>

#include "analyzer/access/applied/policy_text.h"
#include "analyzer/access/masking.h"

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

/// The SQL of a mask, with `{col}` for the column; or why it is not known.
struct MaskForm {
  std::string_view sql;
  std::string obstacle;
  /// It is one of `kTransformers`.
  bool is_usual = false;
};

MaskForm form_of(const Policy::Item& item, const Repository& repository) {
  // A tag's policy says which service the kind is of.
  const std::string_view kind = absl::StripPrefix(item.effect, "hive:");
  if (kind == "CUSTOM") return {item.expression.empty() ? std::string_view("NULL") : item.expression};
  const auto* usual = std::ranges::find_if(kTransformers, [kind](const auto& each) { return each.first == kind; });
  std::set<std::string_view> forms;
  for (const catalog::RangerService* service : repository.services()) {
    for (const auto& [name, transformer] : service->mask_kinds) {
      // The plugin does not look this one up.
      if (name == kind && kind != "MASK_NULL") forms.insert(transformer);
    }
  }
  if (forms.empty() && usual != kTransformers.end()) forms.insert(usual->second);
  if (forms.size() > 1) return {.obstacle = absl::StrCat("the sources define the mask ", kind, " in several ways")};
  if (forms.empty() || forms.begin()->empty())
    return {.obstacle = absl::StrCat("no source gives the SQL of the mask ", kind, "; add the plugin's policy cache")};
  return {.sql = *forms.begin(), .is_usual = usual != kTransformers.end() && usual->second == *forms.begin()};
}

void write_mask(MaskForm form, const Object& object, Treatment& mask) {
  const catalog::Type type = type_of_column(object, mask.column);
  std::string column = spelled(mask.column, {Dialect::kHive});
  // The same text, in a type that other engines can mask.
  if (form.is_usual && type.kind() == catalog::Type::Kind::kVarchar)
    column = absl::StrCat("CAST(", column, " AS string)");
  mask.obstacle = std::move(form.obstacle);
  mask.sql = absl::StrReplaceAll(form.sql, {{"{col}", column}, {"{colType}", type.str()}});
}

}  // namespace

bool is_known_to_hide(const Policy::Item& mask, const Repository& repository) {
  const MaskForm form = form_of(mask, repository);
  return form.is_usual ||
         (form.obstacle.empty() &&
          hides_columns(absl::StrReplaceAll(form.sql, {{"{col}", "col"}, {"{colType}", "string"}}), Dialect::kHive));
}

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
    write_mask(form_of(*choices.front().item, engine.repository()), object, treatment);
  }
  if (absl::StrContains(treatment.sql, "${") || absl::StrContains(treatment.sql, "{USER}"))
    treatment.obstacle = "it holds a macro, which Ranger fills in at each request";
  return treatment;
}

}  // namespace viewshed::analyzer::access::ranger
