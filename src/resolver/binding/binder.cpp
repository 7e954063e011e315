#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "catalog/metric_view.h"
#include "resolver/binding/bound_text.h"
#include "resolver/binding/call_binder.h"
#include "resolver/binding/inputs.h"
#include "resolver/binding/uri_scan.h"
#include "resolver/binding/walk.h"
#include "resolver/constants.h"

namespace viewshed::resolver {
namespace {

/// The paths that a reader's option names. A list that cannot be read stands as one path, which lies nowhere known.
std::vector<std::string> paths_in_option(std::string_view key, std::string_view value) {
  if (absl::EqualsIgnoreCase(key, "hoodie.datasource.read.paths")) return absl::StrSplit(value, ',');
  if (absl::EqualsIgnoreCase(key, "paths")) {
    const auto list = nlohmann::json::parse(value, nullptr, /*allow_exceptions=*/false);
    if (list.is_array() && std::ranges::all_of(list, &nlohmann::json::is_string))
      return list.get<std::vector<std::string>>();
  } else if (!absl::EqualsIgnoreCase(key, "path")) {
    return {};
  }
  return {std::string(value)};
}

bool names_remote_rows(std::string_view option) {
  return absl::EqualsIgnoreCase(option, "dbtable") || absl::EqualsIgnoreCase(option, "query");
}

class Binder final : private Walker {
 public:
  Binder(BoundText& text, const catalog::Catalog& catalog)
      : text_(text), inputs_(text, catalog), calls_(text, catalog, inputs_) {
    text.catalog_aliases = catalog.aliases();
  }

  void bind_parsed() {
    if (text_.parsed.statement == nullptr) {
      text_.summary.problems.push_back(*text_.parsed.error);
      scan();
      return;
    }
    text_.relations.reserve(text_.parsed.table_refs.size());
    text_.calls.reserve(text_.parsed.calls.size());
    bind_statement(*text_.parsed.statement);
    if (text_.parsed.statement == nullptr) return;
    if (table_refs_ < text_.parsed.table_refs.size() || calls_seen_ < text_.parsed.calls.size()) {
      text_.summary.report(ProblemCode::kUnsupported, text_.parsed.statement->span,
                           "a table or function is used in a part of the statement that viewshed does not analyse; "
                           "review the statement by hand");
      scan();
    }
  }

  void scan() {
    for (ScannedUri& found : scan_for_uris(text_.summary.text)) {
      inputs_.add_path({.uri = std::move(found.uri), .scanned = true}, found.span);
    }
  }

  /// `options` are the AST's or the catalog's.
  template <typename Properties>
  void bind_data_source(std::string_view format, const Properties& options, Span span) {
    PathRead read{.format = std::string(format)};
    for (const auto& option : options) apply_option(read, option.key, option.value);
    for (const auto& option : options) {
      for (std::string& path : paths_in_option(option.key, option.value)) {
        read.uri = std::move(path);
        inputs_.add_path(read, span);
      }
    }
    if (text_.summary.inputs.empty()) {
      text_.summary.report(ProblemCode::kUnsupported, span,
                           absl::StrCat("cannot tell what the data source ", format, " reads, since it has no path"));
    } else if (std::ranges::any_of(options, [](const auto& option) { return names_remote_rows(option.key); })) {
      text_.summary.report(ProblemCode::kUnsupported, span,
                           absl::StrCat("cannot tell what the data source ", format, " reads from another system"));
    }
  }

 private:
  void bind_statement(const ast::Statement& statement) {
    const bool is_view = text_.summary.view != nullptr;
    if (is_view && !std::holds_alternative<ast::QueryStatement>(statement.node)) {
      text_.summary.report(ProblemCode::kSyntaxError, statement.span, "a view's text must be a query");
      text_.parsed.statement = nullptr;
      scan();
    } else if (const auto* insert = std::get_if<ast::Insert>(&statement.node)) {
      for (const ast::Insert::Target& target : insert->targets) {
        if (target.directory.present()) text_.written_paths.emplace_back(target.directory.value);
        if (!target.table.span.empty()) bind_target(target.table, !insert->is_flow);
        visit_query(*target.query);
      }
    } else if (const auto* modify = std::get_if<ast::Modify>(&statement.node)) {
      bind_modify(*modify);
    } else if (const auto* load = std::get_if<ast::LoadFiles>(&statement.node)) {
      bind_target(load->table, true);
      const bool is_bare_local = load->local && load->path.value.starts_with('/');
      inputs_.add_path({.uri = absl::StrCat(is_bare_local ? "file:" : "", load->path.value)}, load->path.span);
    } else if (const auto* view = std::get_if<ast::CreateView>(&statement.node);
               view != nullptr && view->body.span.empty()) {
      bind_target(view->name, false);
      bind_data_source(view->storage.provider.value, view->storage.options, statement.span);
    } else if (const ast::Query* query = query_of(statement)) {
      if (view != nullptr) bind_target(view->name, false);
      if (const auto* table = std::get_if<ast::CreateTable>(&statement.node)) bind_new_table(*table);
      if (const auto* alter = std::get_if<ast::Alter>(&statement.node)) bind_target(alter->name, false);
      visit_query(*query);
    } else if (view != nullptr) {
      text_.summary.report(ProblemCode::kUnsupported, view->body.span,
                           "a metric view is analysed only as part of a script; give it as a source");
    } else {
      text_.summary.report(ProblemCode::kUnsupported, statement.span,
                           "expected a query, INSERT, MERGE, UPDATE, DELETE or CREATE … AS");
    }
  }

  void bind_new_table(const ast::CreateTable& table) {
    bind_target(table.name, false);
    if (table.storage.location.present()) text_.written_paths.emplace_back(table.storage.location.value);
    for (const ast::Property& option : table.storage.options) {
      std::ranges::move(paths_in_option(option.key, option.value), std::back_inserter(text_.written_paths));
    }
  }

  void bind_modify(const ast::Modify& modify) {
    // No CTE hides the table that is changed.
    visit_relation(*modify.target);
    with_ctes(modify.ctes, false, [&] {
      if (modify.source != nullptr) visit_relation(*modify.source);
      visit_exprs(modify.conditions);
      for (const ast::Modify::Assignment& assignment : modify.assignments) visit_optional(assignment.value);
    });
    bind_target(std::get<ast::TableRef>(modify.target->node).name, false);
  }

  void bind_target(const ast::TableName& name, bool must_exist) {
    const std::vector<std::string> parts = constant_parts(name);
    if (parts.empty()) return;
    if (absl::StrContains(parts.back(), '/')) return text_.written_paths.push_back(parts.back());
    const catalog::RelationLookup found = inputs_.find(parts);
    const catalog::Table* table = found.table;
    text_.summary.targets.push_back(table != nullptr ? table->name : inputs_.name_meant_by(parts));
    text_.targets.emplace_back(&name, table);
    if (table != nullptr || !must_exist || inputs_.report_failure(found, parts, name.span)) return;
    text_.summary.report(ProblemCode::kUnknownTable, name.span,
                         absl::StrCat("table ", text_.summary.targets.back().str(), " does not exist"));
  }

  std::vector<std::string> constant_parts(const ast::TableName& name) {
    std::vector<std::string> parts = name_parts(name, text_.syntax);
    if (parts.empty()) {
      text_.summary.report(ProblemCode::kNotConstant, name.span,
                           "cannot tell which table this is, since IDENTIFIER is not given a constant name");
    }
    return parts;
  }

  /// A CTE is in scope after its own definition. Under RECURSIVE it also is inside it, and in Hive before it.
  void with_ctes(ast::List<ast::Cte> ctes, bool recursive, absl::FunctionRef<void()> bind_body) {
    const auto show = [&](const ast::Cte& cte) { visible_ctes_[absl::AsciiStrToLower(cte.name.text)].push_back(&cte); };
    const bool all_visible = !recursive && text_.syntax.dialect == Dialect::kHive;
    if (all_visible) std::ranges::for_each(ctes, show);
    for (const ast::Cte& cte : ctes) {
      if (!all_visible) show(cte);
      // The branches of a multi-insert share their CTEs.
      if (bound_ctes_.insert(&cte).second) {
        text_.ctes.push_back(&cte);
        if (!recursive) hidden_ctes_.insert(&cte);
        visit_query(*cte.query);
        hidden_ctes_.erase(&cte);
      }
    }
    bind_body();
    for (const ast::Cte& cte : ctes) visible_ctes_[absl::AsciiStrToLower(cte.name.text)].pop_back();
  }

  const ast::Cte* find_cte(std::string_view name) const {
    if (visible_ctes_.empty()) return nullptr;
    const auto entry = visible_ctes_.find(absl::AsciiStrToLower(name));
    if (entry == visible_ctes_.end()) return nullptr;
    const auto innermost = std::find_if(entry->second.rbegin(), entry->second.rend(),
                                        [&](const ast::Cte* cte) { return !hidden_ctes_.contains(cte); });
    return innermost == entry->second.rend() ? nullptr : *innermost;
  }

  void visit_query(const ast::Query& query) override {
    // The tree shares the FROM clause of a multi-insert, and the keys of a pipe's AGGREGATE.
    if (!bound_queries_.insert(&query).second) return;
    if (const auto* sets = std::get_if<ast::SetOperation>(&query.body); sets != nullptr && sets->by_name) {
      text_.stands_for = "a pipeline's flows";
    }
    with_ctes(query.ctes, query.recursive, [&] { visit_query_body(query); });
  }

  void visit_select(const ast::Select& select) override {
    if (select.transform != nullptr) {
      text_.summary.code.push_back({"TRANSFORM", std::string(select.transform->script), select.transform->span});
    }
    if (select.applies_changes) text_.stands_for = "a pipeline's flows";
    Walker::visit_select(select);
  }

  void visit_relation(const ast::Relation& relation) override {
    if (text_.relations.contains(&relation)) return;
    if (const auto* table = std::get_if<ast::TableRef>(&relation.node)) {
      ++table_refs_;
      const RelationBinding binding = bind_table(*table, relation.alias);
      text_.relations[&relation] = binding;
    } else if (const auto* function = std::get_if<ast::TableFunction>(&relation.node)) {
      ++calls_seen_;
      calls_.bind_table_function(relation, function->call);
    }
    Walker::visit_relation(relation);
  }

  /// `FROM STREAM t` parses as a table called `stream` with the alias `t`, which it is only if there is such a table.
  bool reads_stream(const ast::TableName& name, const ast::Alias& alias) const {
    const bool may_be_stream = name.parts.size() == 1 && !name.parts[0].quoted &&
                               absl::EqualsIgnoreCase(name.parts[0].text, "stream") && alias.name.present() &&
                               alias.span == alias.name.span;
    if (!may_be_stream || find_cte("stream") != nullptr) return false;
    const auto exists = [&](std::string_view table) { return may_exist(inputs_.find(std::array{std::string(table)})); };
    const bool has_source = exists(alias.name.text) || find_cte(alias.name.text) != nullptr;
    if (exists("stream")) return has_source && is_refreshed();
    return is_refreshed() || (has_source && text_.syntax.dialect == Dialect::kSpark);
  }

  /// Whether the text is, or makes, what a pipeline keeps up to date.
  bool is_refreshed() const {
    if (text_.summary.view != nullptr) return text_.summary.view->materialized;
    const auto* insert = std::get_if<ast::Insert>(&text_.parsed.statement->node);
    return insert != nullptr && insert->is_flow;
  }

  RelationBinding bind_table(const ast::TableRef& table, const ast::Alias& alias) {
    const std::vector<std::string> parts =
        reads_stream(table.name, alias) ? std::vector{std::string(alias.name.text)} : constant_parts(table.name);
    if (parts.empty()) return {};
    if (const ast::Cte* cte = parts.size() == 1 ? find_cte(parts[0]) : nullptr) {
      if (table.name.dynamic == nullptr || !may_exist(inputs_.find(parts))) return {.cte = cte};
      text_.summary.report(ProblemCode::kUnsupported, table.name.span,
                           absl::StrCat("IDENTIFIER may mean the CTE ", parts[0], ", as in Spark 4, or ",
                                        object_name(parts, text_).str(), ", as in Spark 3"));
    }
    const bool quoted = table.name.parts.empty() || table.name.parts.back().quoted;
    const RelationBinding binding = inputs_.add_named(parts, quoted, table.options, table.name.span);
    for (const ast::Property& option : table.options) {
      for (std::string& path : paths_in_option(option.key, option.value)) {
        if (option.is_constant) {
          inputs_.add_path({.uri = std::move(path), .has_options = true}, option.value_span);
        } else {
          text_.summary.report(ProblemCode::kNotConstant, option.value_span,
                               "cannot tell what this option reads, since it is not a constant string");
        }
      }
    }
    return binding;
  }

  void visit_expr(const ast::Expr& expr) override {
    if (const auto* call = expr.as<ast::Call>()) {
      ++calls_seen_;
      calls_.bind_call(*call, texts_of(call->name), span_of(call->name), expr.span);
    } else if (const auto* dynamic = expr.as<ast::DynamicName>(); dynamic != nullptr && dynamic->call != nullptr) {
      ++calls_seen_;
      const std::vector<std::string> name = name_parts({.dynamic = dynamic->text}, text_.syntax);
      if (name.empty()) {
        text_.summary.report(ProblemCode::kNotConstant, dynamic->text->span,
                             "cannot tell which function this is, since IDENTIFIER is not given a constant name");
      }
      calls_.bind_call(*dynamic->call, name, dynamic->text->span, expr.span);
    }
    Walker::visit_expr(expr);
  }

  BoundText& text_;
  InputList inputs_;
  CallBinder calls_;
  absl::flat_hash_map<std::string, std::vector<const ast::Cte*>> visible_ctes_;
  absl::flat_hash_set<const ast::Cte*> hidden_ctes_;
  absl::flat_hash_set<const ast::Cte*> bound_ctes_;
  absl::flat_hash_set<const ast::Query*> bound_queries_;
  std::size_t table_refs_ = 0;
  std::size_t calls_seen_ = 0;
};

const catalog::Function* function_defined_by(const catalog::View& view, const catalog::Catalog& catalog) {
  const catalog::Function* function = catalog.find_function(view.name);
  return function != nullptr && function->definition && &*function->definition == &view ? function : nullptr;
}

}  // namespace

const ast::Query* query_of(const ast::Statement& statement) {
  if (const auto* query = std::get_if<ast::QueryStatement>(&statement.node)) return query->query;
  if (const auto* table = std::get_if<ast::CreateTable>(&statement.node)) return table->query;
  if (const auto* view = std::get_if<ast::CreateView>(&statement.node)) return view->body.query;
  const auto* alter = std::get_if<ast::Alter>(&statement.node);
  const auto* change = alter != nullptr ? std::get_if<ast::Alter::SetQuery>(&alter->action) : nullptr;
  return change != nullptr ? change->body.query : nullptr;
}

BoundText bind(const catalog::View& view, const catalog::Catalog& catalog) {
  BoundText text{.summary = {.view = &view, .function = function_defined_by(view, catalog), .text = view.body},
                 .syntax = view.syntax,
                 .database = view.default_database.empty() ? view.name.database : view.default_database,
                 .current_catalog = view.default_catalog,
                 .as_run = &view};
  if (!view.body.source) text.summary.text = view.place;
  if (catalog::is_metric_view(view)) text.stands_for = "a metric view's YAML";
  Binder binder(text, catalog);
  if (!view.declined.empty()) {
    text.summary.problems.push_back({ProblemCode::kUnsupported, view.declined, view.place});
  }
  if (view.data_source) {
    const catalog::Property* path = catalog::find_property(view.data_source->options, "path");
    if (path != nullptr && path->place.source) text.summary.text = path->place;
    binder.bind_data_source(view.data_source->format, view.data_source->options, text.summary.text.span);
  } else if (view.body.source) {
    text.parsed = text.summary.function != nullptr ? parser::parse_query_or_expression(view.body, view.syntax)
                                                   : parser::parse_statement(view.body, view.syntax);
    if (text.parsed.statement != nullptr || view.declined.empty()) {
      binder.bind_parsed();
    } else {
      binder.scan();
    }
  } else if (view.declined.empty()) {
    text.summary.problems.push_back({ProblemCode::kUnsupported, "the view has no text", view.place});
  }
  return text;
}

BoundText bind(const Statement& statement, const catalog::Catalog& catalog) {
  BoundText text{.summary = {.text = statement.text},
                 .parsed = parser::parse_statement(statement.text, statement.syntax),
                 .syntax = statement.syntax,
                 .database = statement.database,
                 .current_catalog = statement.as_run != nullptr ? statement.as_run->default_catalog : "",
                 .as_run = statement.as_run};
  if (statement.unset_variable && text.parsed.error) {
    text.parsed.error = statement.unset_variable;
  } else if (statement.unset_variable) {
    text.summary.problems.push_back(*statement.unset_variable);
  }
  Binder(text, catalog).bind_parsed();
  return text;
}

}  // namespace viewshed::resolver
