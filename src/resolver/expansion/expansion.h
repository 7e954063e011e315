#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "resolver/translation/translation.h"
#include "resolver/view_graph.h"

namespace viewshed::resolver {

enum class ExpansionStyle : std::uint8_t {
  /// Each mention of a view becomes a subquery. May grow exponentially, and is refused past a limit.
  kSubquery,
  /// Each view becomes one common table expression.
  kCte,
};

/// SQL that names no view and means the same in any current database; or, with `sql` empty, why there is none.
struct Expansion {
  std::string sql;
  std::vector<Problem> problems;
  std::vector<std::string> notes;
};

/// The result is in the language `to`, or else in the subject's own dialect. A text in that dialect is edited, and any
/// other is translated. Unless it is standard SQL, the result is parsed and resolved again before it is returned.
Expansion expand(ViewGraph& graph, const catalog::View& view, ExpansionStyle style, std::optional<Language> to = {});
Expansion expand(ViewGraph& graph, const Statement& statement, ExpansionStyle style, std::optional<Language> to = {});

class Rewrite;

/// The views that a statement names, expanded and checked, for any statement of its syntax that names the same ones.
struct ExpandedViews {
  struct Text {
    std::string sql;
    /// What takes its place when a statement is checked: something short, with the same columns.
    std::string stand_in;
  };
  struct View {
    Text query;
    std::string column_names;
    std::string cte_name;
  };

  ExpansionStyle style = ExpansionStyle::kSubquery;
  absl::flat_hash_map<const catalog::View*, View> views;
  /// The CTEs that go at the top.
  Text definitions;
  /// Of all CTEs in the texts, in lower case.
  absl::flat_hash_set<std::string> cte_names;
  std::size_t bytes = 0;
};

/// Nothing if they cannot be expanded apart from `statement`, which must have no problem.
std::optional<ExpandedViews> expand_views(ViewGraph& graph, const Rewrite& statement, ExpansionStyle style);

/// The same as `expand`, in a time that does not depend on the views, but for copying them: only the statement's own
/// edited text is checked. Nothing if it takes `expand` to tell. Uses up the edits of `statement`.
std::optional<Expansion> expand_over(const ExpandedViews& views, ViewGraph& graph, Rewrite& statement);

}  // namespace viewshed::resolver
