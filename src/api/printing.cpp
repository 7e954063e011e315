#include "api/printing.h"

#include "resolver/expansion/expansion.h"
#include "resolver/substrait/plan.h"

namespace viewshed::api {
namespace {

template <typename Text>
Printed print_text(resolver::ViewGraph& graph, const Text& text, ExpansionStyle style, ExpansionLanguage to,
                   const KnownSecrets* known) {
  std::optional<resolver::Language> language;
  switch (to) {
    case ExpansionLanguage::kOwn: break;
    case ExpansionLanguage::kAnsi: language = resolver::Language::kAnsi; break;
    case ExpansionLanguage::kSpark: language = resolver::Language::kSpark; break;
    case ExpansionLanguage::kTrino: language = resolver::Language::kTrino; break;
    case ExpansionLanguage::kSubstrait: {
      auto [plan, problems, notes] = resolver::substrait::plan(graph, text, known);
      return {.plan = std::move(plan), .problems = std::move(problems), .notes = std::move(notes)};
    }
  }
  const auto how = style == ExpansionStyle::kCte ? resolver::ExpansionStyle::kCte : resolver::ExpansionStyle::kSubquery;
  auto [sql, problems, notes] = resolver::expand(graph, text, how, language);
  return {.sql = std::move(sql), .problems = std::move(problems), .notes = std::move(notes)};
}

}  // namespace

Printed print(resolver::ViewGraph& graph, const catalog::View& view, ExpansionStyle style, ExpansionLanguage to,
              const KnownSecrets* known) {
  return print_text(graph, view, style, to, known);
}

Printed print(resolver::ViewGraph& graph, const resolver::Statement& statement, ExpansionStyle style,
              ExpansionLanguage to, const KnownSecrets* known) {
  return print_text(graph, statement, style, to, known);
}

}  // namespace viewshed::api
