#include "resolver/substrait/plan.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>

#include "resolver/expansion/secrets.h"
#include "resolver/graph_walk.h"
#include "resolver/lineage.h"
#include "resolver/substrait/printer.h"

namespace viewshed::resolver::substrait {
namespace {

/// The release of Substrait whose definitions the plan follows.
constexpr std::string_view kVersion = R"("version":{"minorNumber":106,"producer":"viewshed"})";

class Planner {
 public:
  Planner(const ViewGraph& graph, const KnownSecrets* known) : graph_(graph), known_(known) {}

  /// `summary` is that of `root`, which is bound and no more.
  Plan run(const Summary& summary, BoundText root) && {
    if (!summary.complete) return {.problems = trace_relations(summary).problems};
    Views beneath = lowest_first(std::array{&summary});
    beneath.pop_back();
    // It goes on after a refusal, so that each view that is declined for its own text is listed.
    for (const Summary* each : beneath) {
      if (each->function != nullptr) continue;
      BoundText text = bind(*each->view, graph_.catalog());
      if (std::optional<Printed> printed = print(*each, text)) views_[each->view] = std::move(printed->rel);
    }
    if (const std::optional<Printed> printed = print(summary, root); printed && plan_.problems.empty()) {
      plan_.json = absl::StrCat("{", kVersion, ",", extensions_.json(), R"(,"relations":[{"root":{"input":)",
                                printed->rel.json, R"(,"names":)", printed->names, "}}]}");
    }
    if (plan_.json.empty()) plan_.notes.clear();
    return std::move(plan_);
  }

 private:
  struct Printed {
    Rel rel;
    std::string names;
  };

  bool holds_secret(const Summary& summary) {
    const KnownSecrets& stored = graph_.catalog().secrets();
    std::optional<Problem> refusal = summary.view != nullptr ? refusal_for_secret(summary, stored) : std::nullopt;
    // A plan has the names of columns that the text may not name.
    const auto is_secret = [&](const auto& column) { return !stored.find_values(column.name).empty(); };
    const auto in_column = [&](const Input& input) {
      return input.table != nullptr && std::ranges::any_of(input.table->columns, is_secret);
    };
    if (!refusal && ((known_ != nullptr && known_->occur_in(summary.text.text())) ||
                     std::ranges::any_of(summary.inputs, in_column) ||
                     (summary.view != nullptr && std::ranges::any_of(summary.columns, is_secret)))) {
      refusal = {ProblemCode::kUnsupported,
                 absl::StrCat("the query holds a secret, so its plan is not handed out; ", kSecretAdvice)};
    }
    if (refusal) plan_.problems.push_back(*refusal);
    return refusal.has_value();
  }

  static void check_is_a_query(const BoundText& text, const Builder& builder) {
    if (text.parsed.statement == nullptr) builder.decline("a data source");
    if (!text.stands_for.empty()) builder.decline(text.stands_for);
    if (!std::holds_alternative<ast::QueryStatement>(text.parsed.statement->node))
      builder.decline("a statement other than a query");
    if (text.syntax.dialect != Dialect::kHive && text.syntax.dialect != Dialect::kSpark)
      builder.decline("the SQL of Trino or Drill", "only Hive's and Spark's have rules");
  }

  std::optional<Printed> print(const Summary& summary, BoundText& text) {
    const auto is_missing = [this](const Input& input) {
      return input.view != nullptr && input.view->function == nullptr && !views_.contains(input.view->view);
    };
    if (holds_secret(summary) || std::ranges::any_of(summary.inputs, is_missing)) return std::nullopt;
    Builder builder(text.syntax, graph_.catalog().hive_version(), extensions_);
    try {
      if (text.parsed.statement != nullptr) builder.span = text.parsed.statement->span;
      check_is_a_query(text, builder);
      tree::Tree tree;
      graph_.finish(text, nullptr, &tree);
      Printed printed{Printer(text, tree, views_, builder, held_bytes_).print()};
      std::vector<Field> columns;
      for (const tree::Output& output : tree.outputs) {
        const bool is_folded = text.syntax.dialect == Dialect::kHive;
        columns.push_back({is_folded ? absl::AsciiStrToLower(output.name) : std::string(output.name), output.type});
      }
      printed.names = builder.names_json(columns);
      if (std::string note = builder.note(); !note.empty()) plan_.notes = {std::move(note)};
      return printed;
    } catch (const Declined& declined) {
      const catalog::View* view = summary.view;
      plan_.problems.push_back(
          {declined.code, absl::StrCat(view != nullptr ? view->name.str() : "the query", " ", declined.message),
           view != nullptr && view->data_source ? view->place : text.summary.text.at(declined.span)});
      return std::nullopt;
    }
  }

  const ViewGraph& graph_;
  const KnownSecrets* known_;
  Extensions extensions_;
  PrintedViews views_;
  std::size_t held_bytes_ = 0;
  Plan plan_;
};

}  // namespace

Plan plan(ViewGraph& graph, const catalog::View& view, const KnownSecrets* known) {
  const Summary& summary = graph.resolve(view);
  return Planner(graph, known).run(summary, bind(view, graph.catalog()));
}

Plan plan(ViewGraph& graph, const Statement& statement, const KnownSecrets* known) {
  const Summary summary = graph.resolve(statement);
  return Planner(graph, known).run(summary, graph.prepare(statement));
}

}  // namespace viewshed::resolver::substrait
