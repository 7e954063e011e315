#include "resolver/expansion/ansi.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "resolver/expansion/ansi/converter.h"
#include "resolver/expansion/rewrite.h"

namespace viewshed::resolver {
namespace {

std::vector<Problem> refusals(std::vector<Problem> constructs, std::string_view subject) {
  for (Problem& construct : constructs) {
    construct.message = absl::StrCat(subject, " uses ", construct.message, ", which has no plain equal in ANSI SQL");
  }
  return constructs;
}

/// What is declined in the texts of `root` and of the views beneath it, where their authors can find it.
std::vector<Problem> refusals_beneath(const ViewGraph& graph, const Summary& root) {
  std::vector<Problem> problems;
  std::vector<const Summary*> pending = {&root};
  absl::flat_hash_set<const Summary*> seen;
  for (std::size_t i = 0; i < pending.size(); ++i) {
    const Summary& summary = *pending[i];
    if (summary.view != nullptr) {
      std::ranges::move(
          refusals(review_as_ansi(graph, *summary.view, AnsiFlavor::kCalcite).declined, summary.view->name.str()),
          std::back_inserter(problems));
    }
    for (const Input& input : summary.inputs) {
      if (input.view != nullptr && input.view->function == nullptr && seen.insert(input.view).second) {
        pending.push_back(input.view);
      }
    }
  }
  return problems;
}

std::string difference_after_conversion(const Summary& before, const Summary& after) {
  if (!after.problems.empty()) return after.problems[0].message;
  const auto same_input = [](const Input& a, const Input& b) { return a.table == b.table && a.view == b.view; };
  if (!std::ranges::equal(before.inputs, after.inputs, same_input)) return "it reads other tables";
  const auto same_name = [](const OutputColumn& a, const OutputColumn& b) {
    return absl::EqualsIgnoreCase(a.name, b.name);
  };
  return std::ranges::equal(before.columns, after.columns, same_name) ? "" : "it has other columns";
}

}  // namespace

AnsiReview review_as_ansi(const ViewGraph& graph, const catalog::View& view, AnsiFlavor flavor) {
  if (view.data_source) return {.declined = {{ProblemCode::kUnsupported, "a data source", view.place}}};
  BoundText text = bind(view, graph.catalog());
  if (!text.stands_for.empty())
    return {.declined = {{ProblemCode::kUnsupported, std::string(text.stands_for), view.place}}};
  return AnsiConverter(std::move(text), graph, flavor).review();
}

Expansion convert_to_ansi(const ViewGraph& graph, const Statement& query, AnsiFlavor flavor,
                          const ViewNamer& name_view) {
  BoundText text = bind(query, graph.catalog());
  if (text.parsed.statement == nullptr) return {.problems = std::move(text.summary.problems)};
  const AnsiConverter converter(std::move(text), graph, flavor);
  if (!converter.review().declined.empty()) return {.problems = refusals(converter.review().declined, "the query")};

  // Trino's SQL is the standard's in all that the conversion writes.
  const Statement result{Place::whole("conversion", converter.sql({})),
                         {.dialect = flavor == AnsiFlavor::kDrill ? Dialect::kDrill : Dialect::kTrino}};
  BoundText after = bind(result, graph.catalog());
  if (after.summary.problems.empty()) graph.finish(after);
  const std::string difference = difference_after_conversion(converter.summary(), after.summary);
  if (!difference.empty()) {
    return {.problems = {{ProblemCode::kUnsupported, "it would not mean the same in ANSI SQL: " + difference}}};
  }
  return {name_view ? converter.sql(name_view) : std::string(result.text.text())};
}

Expansion expand_to_ansi(ViewGraph& graph, const catalog::View& view, ExpansionStyle style) {
  Expansion expansion = expand(graph, view, style);
  if (expansion.sql.empty()) return expansion;
  const Syntax syntax{.dialect = view.syntax.dialect, .ansi = view.syntax.ansi};
  expansion =
      convert_to_ansi(graph, {Place::whole("expansion", std::move(expansion.sql)), syntax}, AnsiFlavor::kCalcite);
  if (!expansion.sql.empty()) return expansion;
  if (auto problems = refusals_beneath(graph, graph.summary(view)); !problems.empty()) return {"", std::move(problems)};
  for (Problem& problem : expansion.problems) problem.place = view.place;
  return expansion;
}

Expansion expand_to_ansi(ViewGraph& graph, const Statement& statement, ExpansionStyle style) {
  Expansion expansion = expand(graph, statement, style);
  if (expansion.sql.empty()) return expansion;
  expansion = convert_to_ansi(graph, {Place::whole("expansion", std::move(expansion.sql)), statement.syntax},
                              AnsiFlavor::kCalcite);
  if (!expansion.sql.empty()) return expansion;
  const AnsiConverter own(graph.prepare(statement), graph, AnsiFlavor::kCalcite);
  std::vector<Problem> problems = refusals(own.review().declined, "the query");
  std::ranges::move(refusals_beneath(graph, own.summary()), std::back_inserter(problems));
  if (!problems.empty()) return {"", std::move(problems)};
  for (Problem& problem : expansion.problems) problem.place = statement.text;
  return expansion;
}

}  // namespace viewshed::resolver
