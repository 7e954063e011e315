#include "analyzer/migration/translated_view.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "analyzer/migration/moved_view.h"
#include "base/wording.h"
#include "resolver/expansion/rewrite.h"

namespace viewshed::analyzer::migration {
namespace {

std::vector<std::string> name_at_home(const ObjectName& name, bool /*is_view*/) {
  std::vector<std::string> parts = absl::StrSplit(name.database, '.');
  parts.push_back(name.name);
  return parts;
}

}  // namespace

TranslatedView::TranslatedView(const ResolvedView& view, const Inventory& inventory, resolver::Language language,
                               const Namer& namer)
    : view_(view), inventory_(inventory), language_(language) {
  const catalog::View& definition = *view.summary.view;
  const Syntax own{.dialect = definition.syntax.dialect, .ansi = definition.syntax.ansi};
  const bool reads_path =
      std::ranges::any_of(view.summary.inputs, [](const resolver::Input& input) { return input.path != nullptr; });
  const std::string by_name = reads_path ? rewrite_view(view, inventory, {.syntax = own}).query : "";
  replaces_paths_ = !by_name.empty();
  resolver::BoundText text =
      replaces_paths_ ? resolver::bind(resolver::Statement{Place::whole("plan", by_name), own}, view.graph.catalog())
                      : resolver::bind(definition, view.graph.catalog());
  if (text.parsed.statement == nullptr) {
    translation_.differences.push_back({resolver::Difference::Kind::kDeclined, "a data source"});
    return;
  }
  translation_ = resolver::translate(text, view.graph, {language, namer ? namer : name_at_home});
}

std::string TranslatedView::sql() const { return resolver::text_of(translation_.whole()); }

std::string TranslatedView::failure() const {
  if (const resolver::Difference* declined = translation_.first(resolver::Difference::Kind::kDeclined))
    return "it " + describe_refusal(*declined, language_);
  // No grammar here is Calcite's, which Drill has.
  if (language_ == resolver::Language::kDrill) return {};
  // The destination's catalog is not here to resolve against, so the text is checked with the metastore's names.
  return difference_in(TranslatedView(view_, inventory_, language_).sql(), view_, syntax_of(language_));
}

std::vector<std::string> TranslatedView::notes() const {
  std::vector<std::string> notes;
  if (!translation_.note.empty()) notes.push_back(translation_.note);
  for (const resolver::Difference& difference : translation_.differences) {
    if (difference.kind != resolver::Difference::Kind::kBorrowed) continue;
    notes.push_back(
        absl::StrCat("compare the results of ", difference.what, ", which is left to Drill or its Hive plugin"));
  }
  return notes;
}

Fault& TranslatedView::add_fault(const RuleInfo& rule, const resolver::Difference& difference,
                                 std::string_view predicate, Faults& faults) const {
  const bool has_place = !replaces_paths_ && !difference.span.empty();
  const Place place = has_place ? view_.summary.text.at(difference.span) : Place();
  Fault& fault = faults.add(rule, view_, predicate, has_place ? &place : nullptr);
  fault.identity = difference.what;
  return fault;
}

void TranslatedView::add_refusal(const RuleInfo& rule, const resolver::Difference& declined, Faults& faults) const {
  Fault& fault = add_fault(rule, declined, describe_refusal(declined, language_), faults);
  fault.effect = Effect::kBlocks;
  fault.help = absl::StrCat("rewrite that part for ", to_string(language_), " by hand, and compare the rows");
}

void TranslatedView::add_changes_of_meaning(Faults& faults) const {
  const resolver::Difference* first = translation_.first(resolver::Difference::Kind::kMeaning);
  if (first == nullptr || translation_.is_declined()) return;
  std::vector<std::string> constructs;
  for (const resolver::Difference& difference : translation_.differences) {
    if (difference.kind == resolver::Difference::Kind::kMeaning) constructs.push_back(difference.what);
  }
  Fault& fault = add_fault(kChangesMeaning, *first,
                           absl::StrCat("would return different rows in ", to_string(language_), ", because of ",
                                        list_of(constructs, constructs.size())),
                           faults);
  fault.identity.clear();
  fault.effect = inventory_.moves(name_of(view_.summary)) ? Effect::kMended : Effect::kAdvice;
  fault.help = "create it from the plan, whose SQL returns the same rows";
}

}  // namespace viewshed::analyzer::migration
