#include "resolver/expansion/expansion.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "base/limits.h"
#include "resolver/expansion/portability.h"
#include "resolver/expansion/rewrite.h"
#include "resolver/expansion/secrets.h"
#include "resolver/lineage.h"
#include "resolver/typing/typing.h"

namespace viewshed::resolver {
namespace {

bool is_view(const Input& input) { return input.view != nullptr && input.view->function == nullptr; }

/// The views beneath `root`, each after those that it reads.
std::vector<const Summary*> views_beneath(const Summary& root) {
  std::vector<const Summary*> order;
  absl::flat_hash_set<const Summary*> seen;
  std::vector<std::pair<const Summary*, std::size_t>> path = {{&root, 0}};
  while (!path.empty()) {
    auto& [view, next] = path.back();
    if (next == view->inputs.size()) {
      if (path.size() > 1) order.push_back(view);
      path.pop_back();
    } else if (const Input& input = view->inputs[next++]; is_view(input) && seen.insert(input.view).second) {
      path.emplace_back(input.view, 0);
    }
  }
  return order;
}

/// The part of a query after its WITH clause.
Span after_with(const ast::Query& query, std::string_view text) {
  const std::string_view rest = Span{query.with.end, query.span.end}.in(text);
  return {query.span.end - static_cast<std::uint32_t>(absl::StripLeadingAsciiWhitespace(rest).size()), query.span.end};
}

/// Where a statement's outermost CTEs are, and where its WITH would go.
std::pair<ast::List<ast::Cte>, std::uint32_t> outer_with(const ast::Statement& statement, Dialect dialect) {
  if (const auto* modify = std::get_if<ast::Modify>(&statement.node)) return {modify->ctes, statement.span.begin};
  if (const auto* insert = std::get_if<ast::Insert>(&statement.node)) {
    const ast::Query& query = *insert->targets[0].query;
    const bool is_before_insert = dialect == Dialect::kHive || insert->targets.size() > 1;
    return {query.ctes, is_before_insert ? statement.span.begin : query.span.begin};
  }
  const ast::Query* query = query_of(statement);
  return query != nullptr ? std::pair(query->ctes, query->span.begin)
                          : std::pair(ast::List<ast::Cte>(), statement.span.begin);
}

bool has_same_inputs_and_columns(const Summary& a, const Summary& b) {
  const auto same_input = [](const Input& x, const Input& y) {
    return x.table == y.table && x.view == y.view &&
           (x.path && y.path ? x.path->uri == y.path->uri : !x.path && !y.path);
  };
  return b.problems.empty() && std::ranges::is_permutation(a.inputs, b.inputs, same_input) &&
         std::ranges::equal(a.columns, b.columns, absl::EqualsIgnoreCase, &OutputColumn::name, &OutputColumn::name);
}

class Expander {
 public:
  Expander(ViewGraph& graph, ExpansionStyle style, const Syntax& target)
      : graph_(graph), style_(style), target_(target) {}

  Expansion expand(const catalog::View& view) {
    const Summary& summary = graph_.resolve(view);
    if (!summary.complete) return {.problems = trace_relations(summary).problems};
    if (holds_secret(summary)) return {.problems = std::move(problems_)};
    if (view.data_source) return checked(summary, data_source_query(view));
    Rewrite root(bind(view, graph_.catalog()), graph_, target_);
    if (!is_a_query(view, root) || !rewrite_views_for(root)) return {.problems = std::move(problems_)};
    const ast::Query& query = *query_of(*root.text().parsed.statement);
    if (!query.recursive || definitions_.pieces.empty()) {
      const Template body =
          root.whole_view_query(hoists_ctes() || !definitions_.pieces.empty() ? hoist_ctes(root, query) : query.span);
      Template whole;
      if (!definitions_.pieces.empty()) whole.append("WITH ");
      whole.append(definitions_);
      if (!definitions_.pieces.empty()) whole.append("\n");
      whole.append(body);
      return checked(summary, whole);
    }
    add_definitions_to(root);
    return checked(summary, root.whole_view_query(query.span));
  }

  Expansion expand(const Statement& statement) {
    BoundText text = graph_.prepare(statement);
    if (text.parsed.statement == nullptr) return {.problems = std::move(text.summary.problems)};
    Rewrite root(std::move(text), graph_, target_);
    const Summary& summary = root.text().summary;
    if (!summary.complete) return {.problems = trace_relations(summary).problems};
    if (!rewrite_views_for(root)) return {.problems = std::move(problems_)};
    add_definitions_to(root);
    return checked(summary, root.edits().apply(root.text().parsed.statement->span));
  }

  /// Expands a query that takes every column of each view, and keeps the parts.
  std::optional<ExpandedViews> expand_views(const Rewrite& statement) {
    ExpandedViews result{.style = style_};
    std::string probe;
    for (const Input& input : statement.text().summary.inputs) {
      if (!is_view(input)) continue;
      const std::string name = statement.spell(input.view->view->name);
      result.views[input.view->view].query.stand_in = "SELECT * FROM " + name;
      absl::StrAppend(&probe, probe.empty() ? "SELECT * FROM " : ", ", name, " v", result.views.size());
    }
    if (probe.empty()) return result;
    if (expand(Statement{Place::whole("expansion", std::move(probe)), target_}).sql.empty()) return std::nullopt;

    std::vector<std::string> stand_ins;
    for (auto& [view, kept] : result.views) {
      const auto inlined = inlined_.find(view);
      if (inlined == inlined_.end()) return std::nullopt;
      kept.column_names = inlined->second.text.column_names;
      kept.cte_name = inlined->second.cte_name;
      if (style_ == ExpansionStyle::kSubquery) kept.query.sql = fill(inlined->second.text.query);
      if (style_ == ExpansionStyle::kCte) stand_ins.push_back(kept.cte_name + " AS (" + kept.query.stand_in + ")");
      result.bytes += kept.query.sql.size();
    }
    if (stand_ins.empty()) stand_ins.push_back(fresh_cte_name("hoisted") + " AS (SELECT 1)");
    result.definitions = {fill(definitions_), absl::StrJoin(stand_ins, ", ")};
    result.bytes += result.definitions.sql.size();
    for (const auto& [name, number] : cte_names_) result.cte_names.insert(name);
    return result;
  }

  std::optional<Expansion> expand_over(const ExpandedViews& expanded, Rewrite& root) {
    static const catalog::View definitions_hole;
    for (const ast::Cte* cte : root.text().ctes) {
      if (expanded.cte_names.contains(absl::AsciiStrToLower(cte->name.text))) return std::nullopt;
    }
    for (const auto& [view, kept] : expanded.views) inlined_[view] = {{{}, kept.column_names}, kept.cte_name};
    if (!expanded.definitions.sql.empty()) definitions_.append(definitions_hole);
    replace_views(root);
    if (!problems_.empty()) return std::nullopt;
    root.make_self_contained();
    add_definitions_to(root);

    const Summary& original = root.text().summary;
    const Span span = root.text().parsed.statement->span;
    ExpandedViews::Text whole;
    whole.sql.reserve(span.size() + expanded.bytes + kRoomForEdits);
    whole.stand_in.reserve(span.size() + kRoomForEdits);
    for (const Template::Piece& piece : root.edits().apply(span).pieces) {
      whole.sql += piece.text;
      whole.stand_in += piece.text;
      if (piece.view == nullptr) continue;
      const auto& filling =
          piece.view == &definitions_hole ? expanded.definitions : expanded.views.at(piece.view).query;
      whole.sql += filling.sql;
      whole.stand_in += filling.stand_in;
      if (whole.sql.size() > limits::kMaxExpansionBytes) return std::nullopt;
    }
    if (whole.stand_in != span.in(original.text.source->text())) {
      const Summary again = graph_.resolve(Statement{Place::whole("expansion", std::move(whole.stand_in)), target_});
      if (!has_same_inputs_and_columns(original, again)) return std::nullopt;
    }
    return Expansion{std::move(whole.sql)};
  }

 private:
  static constexpr std::size_t kRoomForEdits = 256;

  struct Inlined {
    Rewrite::ViewQuery text;
    std::string cte_name;
    /// With the holes filled; stops growing past the limit.
    std::size_t bytes = 0;
  };

  bool is_a_query(const catalog::View& view, const Rewrite& rewrite) {
    const std::string_view other = rewrite.text().stands_for;
    if (other.empty()) return true;
    problems_.push_back({ProblemCode::kUnsupported,
                         absl::StrCat(view.name.str(), " is defined by ", other, ", not by a query"), view.place});
    return false;
  }

  bool holds_secret(const Summary& view) {
    const std::optional<Problem> refusal = refusal_for_secret(view, graph_.catalog().secrets());
    if (refusal) problems_.push_back(*refusal);
    return refusal.has_value();
  }

  bool rewrite_views_for(Rewrite& root) {
    for (const ast::Cte* cte : root.text().ctes) cte_names_.try_emplace(absl::AsciiStrToLower(cte->name.text), 1);
    for (const Summary* view : views_beneath(root.text().summary)) {
      if (!holds_secret(*view)) rewrite_view(*view->view, root);
      if (!problems_.empty()) return false;
    }
    replace_views(root);
    root.make_self_contained();
    return true;
  }

  void rewrite_view(const catalog::View& view, const Rewrite& root) {
    Inlined inlined;
    if (view.data_source) {
      inlined.text.query = data_source_query(view);
    } else {
      Rewrite rewrite(bind(view, graph_.catalog()), graph_, target_);
      if (!is_a_query(view, rewrite)) return;
      if (std::optional<Problem> difference = find_dialect_difference(rewrite.text(), target_.dialect)) {
        problems_.push_back(std::move(*difference));
        return;
      }
      mixes_dialects_ = mixes_dialects_ || view.syntax.dialect != target_.dialect || view.syntax.ansi != target_.ansi;
      rename_clashing_ctes(rewrite);
      replace_views(rewrite);
      rewrite.make_self_contained();
      const ast::Query& query = *query_of(*rewrite.text().parsed.statement);
      inlined.text = rewrite.view_query(hoists_ctes() ? hoist_ctes(rewrite, query) : query.span);
    }
    inlined.bytes = size_of(inlined.text.query);
    if (style_ == ExpansionStyle::kCte) {
      inlined.cte_name = root.spell(fresh_cte_name(absl::StrCat(view.name.database, "__", view.name.name)));
      start_definition();
      definitions_.append(absl::StrCat(inlined.cte_name, inlined.text.column_names, " AS ("));
      definitions_.append(inlined.text.query);
      definitions_.append(")");
    }
    inlined_.emplace(&view, std::move(inlined));
  }

  /// Hive allows WITH only at the top of a statement, where a view's CTEs, having unique names, mean the same.
  [[nodiscard]] bool hoists_ctes() const { return target_.dialect == Dialect::kHive; }

  /// Moves the query's CTEs to the top, and returns what remains of it.
  Span hoist_ctes(Rewrite& rewrite, const ast::Query& query) {
    if (query.ctes.empty() || query.recursive) return query.span;
    start_definition();
    definitions_.append(rewrite.edits().apply({query.ctes.front().span.begin, query.with.end}));
    return after_with(query, rewrite.text().summary.text.source->text());
  }

  void start_definition() {
    if (!definitions_.pieces.empty()) definitions_.append(",\n");
  }

  void add_definitions_to(Rewrite& root) {
    if (definitions_.pieces.empty()) return;
    const auto [ctes, start] = outer_with(*root.text().parsed.statement, target_.dialect);
    Template text;
    if (ctes.empty()) text.append("WITH ");
    text.append(definitions_);
    text.append(ctes.empty() ? "\n" : ",\n");
    const std::uint32_t offset = ctes.empty() ? start : ctes.front().span.begin;
    root.edits().replace({offset, offset}, std::move(text));
  }

  /// Spark refuses a nested CTE with the name of an outer one, and hoisted CTEs share one scope.
  void rename_clashing_ctes(Rewrite& rewrite) {
    absl::flat_hash_map<const ast::Cte*, std::string> renamed;
    for (const ast::Cte* cte : rewrite.text().ctes) {
      const std::string name = fresh_cte_name(std::string(cte->name.text));
      if (name == cte->name.text) continue;
      rewrite.edits().replace(cte->name.span, renamed[cte] = rewrite.spell(name));
    }
    for (const auto& [relation, binding] : rewrite.relations()) {
      const auto name = renamed.find(binding.cte);
      if (name != renamed.end()) rewrite.replace_relation(*relation, {{{name->second}}}, false);
    }
  }

  std::string fresh_cte_name(std::string stem) {
    std::ranges::replace(stem, '.', '_');
    const std::string key = absl::AsciiStrToLower(stem);
    std::string name = stem;
    while (!cte_names_.try_emplace(absl::AsciiStrToLower(name), 1).second)
      name = absl::StrCat(stem, "_", ++cte_names_[key]);
    return name;
  }

  void replace_views(Rewrite& rewrite) {
    for (const auto& [relation, binding] : rewrite.relations()) {
      if (binding.input == Origin::kNoInput || !is_view(rewrite.text().summary.inputs[binding.input])) continue;
      const catalog::View& view = *rewrite.text().input_views[binding.input];
      if (binding.other_columns) {
        problems_.push_back({ProblemCode::kUnsupported,
                             absl::StrCat("the changes of ", view.name.str(), " are not the rows of its query"),
                             rewrite.text().summary.text.at(relation->span)});
      }
      const Inlined& inlined = inlined_.at(&view);
      if (style_ == ExpansionStyle::kCte) {
        rewrite.replace_relation(*relation, {{{inlined.cte_name}}}, false);
      } else {
        rewrite.replace_relation(*relation, {{{"(", &view}, {")"}}}, true, inlined.text.column_names);
      }
    }
  }

  Template data_source_query(const catalog::View& view) {
    const catalog::View::DataSource& source = *view.data_source;
    const catalog::Property* path = catalog::find_property(source.options, "path");
    if (path == nullptr || source.options.size() > 1) {
      problems_.push_back({ProblemCode::kUnsupported,
                           absl::StrCat(view.name.str(), " gives its data source options, which a query cannot"),
                           view.place});
      return {};
    }
    const std::string format =
        absl::StrContains(source.format, '.') ? quote_name(source.format, target_) : source.format;
    return {{{absl::StrCat("SELECT * FROM ", format, ".", quote_name(path->value, target_))}}};
  }

  [[nodiscard]] std::size_t size_of(const Template& text) const {
    std::size_t bytes = 0;
    for (const Template::Piece& piece : text.pieces) {
      bytes += piece.text.size() + (piece.view != nullptr ? inlined_.at(piece.view).bytes : 0);
    }
    return std::min(bytes, limits::kMaxExpansionBytes + 1);
  }

  [[nodiscard]] std::string fill(const Template& text) const {
    std::string sql;
    std::vector<std::span<const Template::Piece>> pending = {text.pieces};
    while (!pending.empty()) {
      if (pending.back().empty()) {
        pending.pop_back();
        continue;
      }
      const Template::Piece& piece = pending.back().front();
      pending.back() = pending.back().subspan(1);
      sql += piece.text;
      if (piece.view != nullptr) pending.emplace_back(inlined_.at(piece.view).text.query.pieces);
    }
    return sql;
  }

  Expansion checked(const Summary& original, const Template& text) {
    if (!problems_.empty()) return {.problems = std::move(problems_)};
    const std::string_view advice =
        style_ == ExpansionStyle::kSubquery ? "; use --style cte, which states each view once" : "";
    const auto refuse = [&](ProblemCode code, const std::string& message) {
      const Place& place = original.view != nullptr ? original.view->place : original.text;
      return Expansion{
          .problems = {{code, absl::StrCat(message, code == ProblemCode::kLimitExceeded ? advice : ""), place}}};
    };
    if (size_of(text) > limits::kMaxExpansionBytes) {
      return refuse(ProblemCode::kLimitExceeded,
                    absl::StrCat("the expansion passes the limit of ", limits::kMaxExpansionBytes >> 20U, " MiB"));
    }
    const Statement result{Place::whole("expansion", fill(text)), target_};
    const Summary summary = graph_.resolve(result);
    if (!summary.problems.empty() && summary.problems[0].code == ProblemCode::kLimitExceeded) {
      return refuse(ProblemCode::kLimitExceeded,
                    absl::StrCat("the expansion is past a limit: ", summary.problems[0].message));
    }
    if (const std::string difference = compare(original, summary); !difference.empty()) {
      return refuse(mixes_dialects_ ? ProblemCode::kDialectMismatch : ProblemCode::kUnsupported,
                    absl::StrCat(mixes_dialects_ ? "its views are in different dialects, and " : "",
                                 "the expansion would not mean the same: ", difference));
    }
    return {std::string(result.text.text())};
  }

  [[nodiscard]] std::string compare(const Summary& original, const Summary& expansion) const {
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
    for (std::size_t i = 0; i < original.columns.size(); ++i) {
      const OutputColumn& column = original.columns[i];
      const catalog::Type type = read_type(column.type, target_);
      const catalog::Type& new_type = expansion.columns[i].type;
      if (!absl::EqualsIgnoreCase(column.name, expansion.columns[i].name))
        return absl::StrCat("column ", column.name, " changes its name");
      if (mixes_dialects_ && type.known() && new_type.known() && type != new_type) {
        return absl::StrCat("column ", column.name, " becomes ", new_type.str(), ", not ", type.str());
      }
    }
    return {};
  }

  ViewGraph& graph_;
  ExpansionStyle style_;
  Syntax target_;
  absl::flat_hash_map<const catalog::View*, Inlined> inlined_;
  /// For each CTE name in use, the last number tried after it.
  absl::flat_hash_map<std::string, std::size_t> cte_names_;
  /// The CTEs that go at the top of the result.
  Template definitions_;
  std::vector<Problem> problems_;
  bool mixes_dialects_ = false;
};

}  // namespace

Expansion expand(ViewGraph& graph, const catalog::View& view, ExpansionStyle style) {
  // The result has the dialect's usual quoting, so that it needs no setting to be read.
  return Expander(graph, style, {.dialect = view.syntax.dialect, .ansi = view.syntax.ansi}).expand(view);
}

Expansion expand(ViewGraph& graph, const Statement& statement, ExpansionStyle style) {
  return Expander(graph, style, statement.syntax).expand(statement);
}

std::optional<ExpandedViews> expand_views(ViewGraph& graph, const Rewrite& statement, ExpansionStyle style) {
  return Expander(graph, style, statement.text().syntax).expand_views(statement);
}

std::optional<Expansion> expand_over(const ExpandedViews& views, ViewGraph& graph, Rewrite& statement) {
  return Expander(graph, views.style, statement.text().syntax).expand_over(views, statement);
}

}  // namespace viewshed::resolver
