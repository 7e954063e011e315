#include "resolver/lineage.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <optional>
#include <tuple>

#include "base/sorting.h"
#include "resolver/path_schema.h"

namespace viewshed::resolver {
namespace {

/// Nothing for all columns.
std::optional<std::string_view> assumed_name(const Input& input, std::uint32_t column) {
  if (column == Origin::kAllColumns) return std::nullopt;
  return input.assumed_columns[column - input.known_columns].name;
}

/// Follows origins down through views to the columns of base tables, with a list of work instead of recursion.
class ColumnTracer {
 public:
  /// Without `keep_roles`, a source is `kIdentity` and an influence `kFilter`, so that no view is walked more than
  /// twice.
  explicit ColumnTracer(bool keep_roles) : keep_roles_(keep_roles) {}

  std::vector<Use> trace(const Summary& summary, const Origins& origins) {
    found_.clear();
    seen_.clear();
    push(summary, origins, {});
    while (!pending_.empty()) {
      const Step step = pending_.back();
      pending_.pop_back();
      follow(step);
    }
    return std::move(found_);
  }

 private:
  struct Step {
    const Input* input = nullptr;
    std::uint32_t column = 0;
    /// Narrows `kAllColumns` to one name.
    std::optional<std::string_view> name;
    Role role = Role::kIdentity;
    bool is_hidden = false;
  };

  /// A column that is joined on is a join key, however it was computed.
  [[nodiscard]] Role role_beneath(Role outer, Role inner) const {
    const Role role = is_source(outer) ? std::max(outer, inner) : outer;
    if (keep_roles_) return role;
    return is_source(role) ? Role::kIdentity : Role::kFilter;
  }

  void push(const Summary& summary, const Origins& origins, const Step& outer,
            std::optional<std::string_view> name = {}) {
    for (const Origin& origin : origins) {
      if (origin.input >= summary.inputs.size()) continue;
      const bool narrows = origin.column == Origin::kAllColumns && origin.role == Role::kIdentity;
      const Step step{&summary.inputs[origin.input], origin.column, narrows ? name : std::nullopt,
                      role_beneath(outer.role, origin.role), keep_roles_ && (outer.is_hidden || origin.is_hidden)};
      const bool is_new =
          step.input->view == nullptr ||
          seen_
              .emplace(step.input->view, step.column < step.input->known_columns ? step.column : Origin::kRows,
                       key_name(step), step.column == Origin::kRows ? Role::kFilter : step.role, step.is_hidden)
              .second;
      if (is_new) pending_.push_back(step);
    }
  }

  static std::optional<std::string_view> name_of(const Step& step) {
    return step.name ? step.name : assumed_name(*step.input, step.column);
  }

  static std::string_view key_name(const Step& step) {
    if (step.column < step.input->known_columns || step.column == Origin::kRows) return {};
    return name_of(step).value_or("*");
  }

  void follow(const Step& step) {
    const Input& input = *step.input;
    if (input.view != nullptr) return follow_view(step, *input.view);
    if (input.table != nullptr) return follow_table(step, *input.table);
    if (!input.path) {
      if (keep_roles_) add({.missing = &input.missing}, name_of(step).value_or("*"), step);
      return;
    }
    if (!input.path->tables || input.path->tables->empty()) {
      return add({.path = &*input.path}, name_of(step).value_or("*"), step);
    }
    for (const catalog::TableOverlap& overlap : *input.path->tables) {
      for (const std::string& column : matcher_.columns_behind(*input.path, name_of(step), *overlap.table)) {
        add({overlap.table, overlap.catalog}, column, step);
      }
    }
  }

  void follow_table(const Step& step, const catalog::Table& table) {
    const std::string_view column =
        step.column < step.input->known_columns ? table.columns[step.column].name : name_of(step).value_or("*");
    add({.table = &table}, column, step);
  }

  void add(Use use, std::string_view column, const Step& step) {
    use.column = column;
    use.role = step.role;
    use.is_hidden = step.is_hidden;
    found_.push_back(std::move(use));
  }

  void follow_view(const Step& step, const Summary& view) {
    if (step.column == Origin::kRows) return push_rows(view);
    if (step.column < step.input->known_columns) return push(view, view.columns[step.column].origins, step);
    const std::optional<std::string_view> name = name_of(step);
    // Only a view of the same cycle can have known columns that were not counted.
    for (const OutputColumn& column : std::span(view.columns).subspan(step.input->known_columns)) {
      if (!name || absl::EqualsIgnoreCase(column.name, *name)) push(view, column.origins, step);
    }
    push(view, view.unknown_columns, step, name);
  }

  /// A view's rows keep the roles that they have in it.
  void push_rows(const Summary& view) {
    Origins origins = view.row_origins;
    for (Origin& origin : origins) {
      if (is_source(origin.role)) origin.role = Role::kFilter;
    }
    push(view, origins, {});
  }

  bool keep_roles_;
  ColumnMatcher matcher_;
  std::vector<Step> pending_;
  absl::flat_hash_set<std::tuple<const Summary*, std::uint32_t, std::string_view, Role, bool>> seen_;
  std::vector<Use> found_;
};

struct BaseColumns {
  std::vector<std::string> sources;
  std::vector<std::string> influences;
};

BaseColumns names_of(const std::vector<Use>& uses) {
  BaseColumns names;
  for (const Use& use : uses) {
    if (use.table == nullptr) continue;
    std::string name = absl::StrCat(use.table->name.database, ".", use.table->name.name, ".", use.column);
    absl::AsciiStrToLower(&name);
    (is_source(use.role) ? names.sources : names.influences).push_back(std::move(name));
  }
  sort_unique(names.sources);
  sort_unique(names.influences);
  return names;
}

/// Both lists are sorted. Most columns have far fewer sources than influences.
void drop_sources(const std::vector<std::string>& sources, std::vector<std::string>& influences) {
  auto rest = influences.begin();
  for (const std::string& source : sources) {
    rest = std::lower_bound(rest, influences.end(), source);
    if (rest != influences.end() && *rest == source) (rest++)->clear();
  }
  std::erase_if(influences, [](const std::string& name) { return name.empty(); });
}

}  // namespace

Lineage trace_relations(const Summary& root) {
  Lineage lineage{.complete = root.complete};
  absl::flat_hash_set<const Summary*> seen = {&root};
  std::vector<const Summary*> order = {&root};
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (Problem problem : order[i]->problems) {
      if (i > 0) problem.message = absl::StrCat("in ", order[i]->view->name.str(), ": ", problem.message);
      lineage.problems.push_back(std::move(problem));
    }
    for (const Input& input : order[i]->inputs) {
      if (input.table != nullptr) {
        lineage.reads.push_back(input.table->name);
      } else if (input.path) {
        lineage.paths.push_back(&*input.path);
      } else if (input.view == nullptr) {
        lineage.unresolved.push_back(input.missing);
      } else {
        if (input.view->function == nullptr) lineage.views.push_back(input.view->view->name);
        if (seen.insert(input.view).second) order.push_back(input.view);
      }
    }
  }
  sort_unique(lineage.reads);
  sort_unique(lineage.views);
  sort_unique(lineage.unresolved);
  // One string can mean two places: `t@v1` is a version to Delta, and a directory to Parquet.
  const auto key = [](const PathRead* read) { return std::tie(read->uri, read->has_selector, read->location.unknown); };
  std::ranges::stable_sort(lineage.paths, {}, key);
  lineage.paths.erase(std::ranges::unique(lineage.paths, {}, key).begin(), lineage.paths.end());
  return lineage;
}

Lineage trace(const Summary& summary) {
  Lineage lineage = trace_relations(summary);
  ColumnTracer tracer(/*keep_roles=*/false);
  const std::vector<std::string> row_influences = names_of(tracer.trace(summary, summary.row_origins)).influences;
  const auto add_column = [&](std::string name, catalog::Type type, const Origins& origins) {
    BaseColumns found = names_of(tracer.trace(summary, origins));
    std::vector<std::string> influences;
    influences.reserve(found.influences.size() + row_influences.size());
    std::ranges::set_union(found.influences, row_influences, std::back_inserter(influences));
    drop_sources(found.sources, influences);
    lineage.columns.push_back({std::move(name), std::move(type), std::move(found.sources), std::move(influences)});
  };
  for (const OutputColumn& column : summary.columns) add_column(column.name, column.type, column.origins);
  const auto is_traceable = [](const Origin& origin) { return origin.input != Origin::kNoInput; };
  if (!summary.schema_is_borrowed && std::ranges::any_of(summary.unknown_columns, is_traceable)) {
    add_column("*", {}, summary.unknown_columns);
  }
  return lineage;
}

Uses trace_uses(const Summary& summary) {
  ColumnTracer tracer(/*keep_roles=*/true);
  Uses uses{.rows = tracer.trace(summary, summary.row_origins)};
  for (const OutputColumn& column : summary.columns) uses.columns.push_back(tracer.trace(summary, column.origins));
  uses.columns.push_back(tracer.trace(summary, summary.unknown_columns));
  return uses;
}

std::vector<std::string> exposed_columns(const Summary& summary, const Input& path_input, const catalog::Table& table,
                                         bool only_raw) {
  const auto index = static_cast<std::uint32_t>(&path_input - summary.inputs.data());
  std::vector<std::uint32_t> shown;
  const auto add = [&](const Origins& origins) {
    for (const Origin& origin : origins) {
      if (origin.input == index && is_source(origin.role) && !(only_raw && origin.is_hidden))
        shown.push_back(origin.column);
    }
  };
  for (const OutputColumn& column : summary.columns) add(column.origins);
  // A borrowed schema is that of the tables which the path lies in, not of those that it contains.
  const bool is_borrowed_from_table =
      summary.schema_is_borrowed && !table.columns.empty() &&
      std::ranges::none_of(*path_input.path->tables, [&](const catalog::TableOverlap& overlap) {
        return overlap.table == &table && overlap.relation == catalog::Overlap::kContains;
      });
  if (!is_borrowed_from_table) add(summary.unknown_columns);
  sort_unique(shown);

  ColumnMatcher matcher;
  std::vector<std::string> names;
  for (const std::uint32_t column : shown) {
    std::ranges::move(matcher.columns_behind(*path_input.path, assumed_name(path_input, column), table),
                      std::back_inserter(names));
  }
  sort_unique(names);
  return names;
}

}  // namespace viewshed::resolver
