#include "analyzer/migration/trino/trino_view.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <array>

#include "analyzer/migration/moved_view.h"
#include "resolver/expansion/rewrite.h"

namespace viewshed::analyzer::migration {
namespace {

using resolver::Language;

constexpr RuleInfo kUnsupportedConstruct{
    .id = "trino-unsupported-construct",
    .severity = Severity::kMedium,
    .summary = "A view uses a construct that has no equivalent in Trino or Athena.",
    .why =
        "`viewshed plan` translates a view only if the translation returns the same rows. Constructs such as "
        "`TRANSFORM` and functions from jars have no translation. The finding says how the engines differ.",
    .remedy = "Rewrite that part in Trino's SQL, and compare the rows.",
    .given = "CREATE TABLE pay (id INT, name STRING) STORED AS PARQUET LOCATION 's3://lake/pay';",
    .bad = "CREATE VIEW names AS SELECT xpath_string(name, 'first') AS name FROM pay;",
    .good = "CREATE VIEW names AS SELECT get_json_object(name, '$.first') AS name FROM pay;",
};

bool is_trinos(const ResolvedView& view) { return view.summary.view->syntax.dialect == Dialect::kTrino; }

void check_view_for_trino(const ResolvedView& view, const Inventory& inventory, Faults& faults) {
  if (!view.summary.complete || is_trinos(view) || !inventory.moves(name_of(view.summary))) return;
  if (view.function != nullptr || view.summary.view->materialized) {
    Fault& fault =
        faults.add(kUnsupportedConstruct, view, view.function != nullptr ? "is a SQL function" : "is materialized");
    fault.effect = Effect::kBlocks;
    fault.help = "create it in Trino by hand";
    return;
  }
  const TranslatedView translated(view, inventory, Language::kTrino);
  for (const resolver::Difference& difference : translated.translation().differences) {
    if (difference.kind == resolver::Difference::Kind::kDeclined)
      translated.add_refusal(kUnsupportedConstruct, difference, faults);
  }
  // A text that Trino cannot parse returns no rows at all.
  if (translated.translation().first(resolver::Difference::Kind::kSyntax) == nullptr)
    translated.add_changes_of_meaning(faults);
}

std::string spelled(const std::vector<std::string>& parts) {
  return absl::StrJoin(parts, ".",
                       [](std::string* out, const std::string& part) { *out += spell_name(part, Language::kTrino); });
}

/// The author's text with the destination's names, if nothing else has to change.
std::string authors_query(const ResolvedView& view, const Namer& namer) {
  resolver::Rewrite rewrite(resolver::bind(*view.summary.view, view.graph.catalog()), view.graph,
                            syntax_of(Language::kTrino));
  for (const auto& [relation, binding] : rewrite.relations()) {
    if (binding.input == resolver::Origin::kNoInput || binding.other_columns) continue;
    const resolver::Input& input = rewrite.text().summary.inputs[binding.input];
    if (input.table == nullptr && input.view == nullptr) continue;
    const std::string name =
        spelled(namer(input.table != nullptr ? input.table->name : name_of(*input.view), input.table == nullptr));
    rewrite.replace_relation(*relation, {{{name}}}, false);
  }
  rewrite.make_self_contained();
  return resolver::text_of(rewrite.whole_view_query(resolver::query_of(*rewrite.text().parsed.statement)->span));
}

constexpr std::array kTrinoViewRules = {kUnsupportedConstruct, kChangesMeaning};

}  // namespace

constexpr Checks kTrinoViewChecks{.rules = kTrinoViewRules, .check_view = check_view_for_trino};

Move move_to_trino(const ResolvedView& view, const Inventory& inventory, const Namer& namer, bool is_for_athena) {
  const catalog::View& definition = *view.summary.view;
  Move move;
  std::string query;
  if (!is_trinos(view)) {
    const TranslatedView translated(view, inventory, Language::kTrino, namer);
    if (move.failure = translated.failure(); !move.failure.empty()) return move;
    move.notes = translated.notes();
    const resolver::Translation& translation = translated.translation();
    const bool means_the_same = translation.differences.empty() && translation.edits && !translated.replaces_paths();
    if (!means_the_same) query = translated.sql();
  }
  if (query.empty()) query = authors_query(view, namer);

  const std::string name = spelled(namer(definition.name, true));
  std::string after;
  for (const catalog::Property& property : own_properties(definition)) {
    absl::StrAppend(&move.text, comment(absl::StrCat("Property ", property.key, ": ", property.value)), "\n");
    move.notes.push_back(
        absl::StrCat("Trino's views have no properties, so ", property.key, " is only a comment in the script"));
  }
  for (std::size_t i = 0; i < std::min(definition.column_comments.size(), view.summary.columns.size()); ++i) {
    const std::string& remark = definition.column_comments[i];
    const std::string column = spell_name(view.summary.columns[i].name, Language::kTrino);
    if (remark.empty()) continue;
    if (is_for_athena) {
      absl::StrAppend(&move.text, comment(absl::StrCat("Column ", column, ": ", remark)), "\n");
    } else {
      absl::StrAppend(&after, "\nCOMMENT ON COLUMN ", name, ".", column, " IS ", spell_string(remark, Language::kTrino),
                      ";");
    }
  }
  const catalog::Property* remark = catalog::find_property(definition.properties, "comment");
  if (remark != nullptr && is_for_athena) absl::StrAppend(&move.text, comment(remark->value), "\n");
  absl::StrAppend(&move.text, "CREATE OR REPLACE VIEW ", name,
                  remark == nullptr || is_for_athena ? "" : " COMMENT " + spell_string(remark->value, Language::kTrino),
                  " AS\n", query, ";", after);
  return move;
}

}  // namespace viewshed::analyzer::migration
