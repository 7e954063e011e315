#include "resolver/expansion/comparison.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "resolver/lineage.h"
#include "resolver/translation/casts.h"

namespace viewshed::resolver {

bool has_same_inputs_and_columns(const Summary& a, const Summary& b) {
  const auto same_input = [](const Input& x, const Input& y) {
    return x.table == y.table && x.view == y.view &&
           (x.path && y.path ? x.path->uri == y.path->uri : !x.path && !y.path);
  };
  return b.problems.empty() && std::ranges::is_permutation(a.inputs, b.inputs, same_input) &&
         std::ranges::equal(a.columns, b.columns, absl::EqualsIgnoreCase, &OutputColumn::name, &OutputColumn::name);
}

std::string difference_of(const Summary& original, const Summary& expansion, const std::optional<Syntax>& typed_by) {
  if (!expansion.problems.empty()) return expansion.problems[0].message;
  if (std::ranges::any_of(expansion.inputs, is_view)) return "it still names a view";
  const Lineage before = trace_relations(original);
  const Lineage after = trace_relations(expansion);
  if (before.reads != after.reads ||
      !std::ranges::equal(before.paths, after.paths, {}, &PathRead::uri, &PathRead::uri)) {
    return "it reads other tables or files";
  }
  if (!original.unknown_columns.empty() || !expansion.unknown_columns.empty()) return {};
  if (original.columns.size() != expansion.columns.size()) return "it has another number of columns";
  absl::flat_hash_set<std::string> names;
  for (std::size_t i = 0; i < original.columns.size(); ++i) {
    const OutputColumn& column = original.columns[i];
    // A translation numbers a name that is repeated.
    const bool is_repeated = !names.insert(absl::AsciiStrToLower(column.name)).second;
    if (!is_repeated && !absl::EqualsIgnoreCase(column.name, expansion.columns[i].name))
      return absl::StrCat("column ", column.name, " changes its name");
    if (!typed_by) continue;
    const catalog::Type type = read_type(column.type, *typed_by);
    const catalog::Type& new_type = expansion.columns[i].type;
    if (type.known() && new_type.known() && !translation::is_alike(type, new_type)) {
      return absl::StrCat("column ", column.name, " becomes ", new_type.str(), ", not ", type.str());
    }
  }
  return {};
}

std::optional<Problem> difference_in_hive(const catalog::View& view, const ViewGraph& graph) {
  constexpr Syntax kHive{.dialect = Dialect::kHive};
  const auto differs = [&](std::string_view what) {
    return Problem{ProblemCode::kDialectMismatch,
                   absl::StrCat(view.name.str(), " is in the ", to_string(view.syntax.dialect), " dialect, and ", what,
                                " may not mean the same in hive"),
                   view.place};
  };
  Rewrite rewrite(bind(view, graph.catalog()), graph, kHive);
  if (std::ranges::any_of(rewrite.text().summary.inputs, [](const Input& input) { return input.path != nullptr; }))
    return differs(kReadByPath);
  rewrite.make_self_contained();
  const std::string sql = text_of(rewrite.edits().apply(query_of(*rewrite.text().parsed.statement)->span));
  BoundText as_hive = bind(Statement{Place::whole("expansion", sql), kHive}, graph.catalog());
  if (!as_hive.summary.problems.empty()) return differs("its text");
  // If Hive's meaning needs no change in the view's own dialect, the two agree.
  const Translation back = translate(as_hive, graph, {language_of(view.syntax.dialect)});
  const bool is_lenient = view.syntax.dialect == Dialect::kSpark && !view.syntax.ansi;
  for (const Difference& difference : back.differences) {
    if (difference.kind != Difference::Kind::kStrictness || !is_lenient) return differs(difference.what);
  }
  return std::nullopt;
}

}  // namespace viewshed::resolver
