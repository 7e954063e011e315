#include "sources/dbt/statements.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "base/names.h"
#include "base/wording.h"
#include "parser/parser.h"
#include "sources/code/notebook.h"
#include "sources/dbt/context.h"
#include "sources/dbt/layout.h"
#include "sources/dbt/paths.h"
#include "sources/dbt/storage.h"
#include "sources/merge.h"

namespace viewshed::sources::dbt {
namespace {

using jinja::Need;
using jinja::Rendering;

bool is_view(std::string_view materialization) {
  return materialization == "view" || materialization == "materialized_view" || materialization == "streaming_table";
}

/// A project may define materializations of its own, and their names tell no more than this.
bool is_table(std::string_view materialization) {
  const auto says = [materialization](std::string_view word) { return absl::StrContains(materialization, word); };
  return !is_view(materialization) && !says("view") && (says("table") || says("incremental") || says("insert"));
}

/// An external source is a table that dbt makes. Any other is only a name.
bool is_only_declared(const Resource& resource) {
  return resource.kind == Resource::Kind::kSource && resource.config.entry("external_location") == nullptr;
}

/// Writes one script for each resource.
class StatementWriter {
 public:
  StatementWriter(const Project& project, Reading& reading)
      : project_(project), syntax_{project.target.dialect}, reading_(reading), graph_{ResourceIndex(project)} {}

  void write_all() {
    const auto write_each = [this](const auto& is_due) {
      for (const Resource& resource : project_.resources) {
        if (resource.is_enabled() && !is_only_declared(resource) && is_due(resource)) write(resource);
      }
    };
    const auto is_late = [](const Resource& resource) {
      return resource.materialization() == "ephemeral" || absl::StrContains(resource.name, "-on-run-end-");
    };
    write_each([&](const Resource& resource) { return !is_late(resource); });
    write_each(is_late);
    report_unread_tables();
    report_macros();
    mark_partial_databases();
  }

 private:
  void write(const Resource& resource) {
    script_ = {.text = resource.place,
               .dialect = syntax_.dialect,
               .database = absl::AsciiStrToLower(project_.target.schema()),
               .pieces = std::vector<Place>(),
               .is_databricks = project_.target.is_databricks};
    if (resource.kind == Resource::Kind::kHook) {
      add_hook(resource.code, resource);
    } else if (resource.materialization() == "ephemeral") {
      if (!graph_.inlined.contains(&resource) && !resource.is_inlined) add_query(resource, sql_of_model(resource));
    } else {
      databases_.insert(object_name(resource).database);
      for (const Place& hook : resource.config.pre_hooks) add_hook(hook, resource);
      add_relation(resource);
      add_grants(resource);
      for (const Place& hook : resource.config.post_hooks) add_hook(hook, resource);
    }
    if (!script_.pieces->empty() || !script_.code_relations.empty()) reading_.scripts.push_back(std::move(script_));
  }

  [[nodiscard]] std::string name_of(const Resource& resource) const {
    return sql_of(resource.relation, project_.target);
  }

  [[nodiscard]] ObjectName object_name(const Resource& resource) const {
    const std::vector<std::string> parts = parts_of(resource.relation, project_.target);
    const bool is_in_metastore = parts.size() > 2 && names_metastore(parts.front(), syntax_.dialect);
    return ObjectName::of(absl::StrJoin(parts.begin() + (is_in_metastore ? 1 : 0), parts.end() - 1, "."), parts.back());
  }

  Rendering render(const Resource& resource, const Place& code, bool is_incremental = false) {
    return Context(project_, {.resource = &resource, .graph = &graph_, .is_incremental = is_incremental}).render(code);
  }

  Rendering sql_of_model(const Resource& model) {
    if (model.compiled) return trace_compiled(*model.compiled, model.code);
    Rendering sql = render(model, model.code);
    if (const Need* need = model.config.need(); need != nullptr && !sql.need) {
      sql.need = Need{need->reason, need->setting, model.place.span};
    }
    return sql;
  }

  void add_piece(std::string_view head, const Rendering& sql, const Place& code) {
    script_.pieces->push_back(lay_out(head, sql, code, syntax_));
  }

  void add_relation(const Resource& resource) {
    if (!resource.has_sql()) {
      if (resource.is_python) add_python(resource);
      if (const Need* need = resource.config.need()) leave_table_unread(resource, *need);
      return add_bare_table(resource);
    }
    const Rendering sql = sql_of_model(resource);
    const std::string materialization = resource.materialization();
    const Config::Entry* setting = resource.config.entry("materialized");
    if (is_table(materialization)) {
      add_table(resource, sql);
    } else if (setting != nullptr && !setting->value.is_known()) {
      const std::string unset(setting->value.unset_name());
      decline(resource, sql, describe({"its materialization is not known", unset}));
    } else if (!is_view(materialization)) {
      decline(resource, sql,
              absl::StrCat("viewshed does not know what the materialization ", materialization,
                           " creates; add the DDL or an export of the resulting table or view (docs/exports.md)"));
    } else if (sql.need) {
      decline(resource, sql, describe(*sql.need));
    } else {
      add_view(resource, sql, materialization == "view" ? "VIEW " : "MATERIALIZED VIEW ");
    }
    const bool is_declined_view = sql.need && !is_table(materialization);
    if (!is_declined_view && absl::StrContains(resource.code.text(), "is_incremental")) add_other_runs(resource);
  }

  void add_view(const Resource& model, const Rendering& sql, std::string_view kind) {
    const Place query = lay_out("", sql, model.code, syntax_);
    if (starts_with_definition(sql)) return script_.pieces->push_back(query);
    script_.bare_query = query;
    script_.pieces->push_back(
        placed(absl::StrCat("CREATE OR REPLACE ", kind, name_of(model), " AS ", query.text()), query));
  }

  /// Such a file is no model, wherever it lies.
  [[nodiscard]] bool starts_with_definition(const Rendering& sql) const {
    const Place text = Place::whole("", sql.text);
    const std::vector<parser::Lexeme> lexemes = parser::lex(text, syntax_);
    return !lexemes.empty() && may_define(text.at(lexemes.front().span).text());
  }

  void decline(const Resource& model, const Rendering& sql, const std::string& reason) {
    const ObjectName name = object_name(model);
    const Place place = sql.need && !model.compiled ? model.code.at(sql.need->span) : model.place;
    const bool is_new = reading_.facts.views
                            .try_emplace(name, catalog::View{.name = name,
                                                             .body = lay_out("", sql, model.code, syntax_),
                                                             .syntax = syntax_,
                                                             .default_database = script_.database,
                                                             .declined = reason,
                                                             .place = place})
                            .second;
    if (!is_new) reading_.add_error(absl::StrCat("a second model makes ", name.str(), ": ", reason), place);
  }

  /// Whether the SQL of a table is fit to be replayed. If not, its paths are noted, and it is a gap.
  bool check_query(const Resource& model, const Rendering& sql) {
    std::optional<Need> need = sql.need;
    if (const std::string unset = need ? "" : unset_in_path(Place::whole("", sql.text), syntax_); !unset.empty()) {
      need = Need{absl::StrCat("it reads a path that depends on ", unset, ", which has no value"), unset};
    }
    if (!need) return true;
    leave_table_unread(model, *need);
    std::ranges::move(paths_in(lay_out("", sql, model.code, syntax_)), std::back_inserter(reading_.facts.path_uses));
    return false;
  }

  void add_query(const Resource& model, const Rendering& sql) {
    if (check_query(model, sql)) add_piece("", sql, model.code);
  }

  void add_table(const Resource& model, const Rendering& sql) {
    // A snapshot has more columns than its query.
    const bool is_snapshot = model.kind == Resource::Kind::kSnapshot;
    if (is_snapshot) add_query(model, sql);
    if (is_snapshot || !check_query(model, sql)) return add_bare_table(model);
    if (starts_with_definition(sql)) return add_piece("", sql, model.code);
    const std::string clauses = sql_of(storage_of(model, project_), syntax_.dialect);
    add_piece(absl::StrCat("CREATE TABLE ", name_of(model), clauses, " AS"), sql, model.code);
    // Even if that does not parse, the views above the table are not broken.
    add_name(model, "");
  }

  /// A table that gives way to any other definition.
  void add_name(const Resource& resource, std::string format) {
    script_.code_relations.push_back({.pieces_before = script_.pieces->size(),
                                      .name = name_of(resource),
                                      .format = std::move(format),
                                      .place = resource.place});
  }

  void add_bare_table(const Resource& resource) {
    TableStorage storage = storage_of(resource, project_);
    if (const std::string unset(jinja::Datum::string(storage.location).unset_name()); !unset.empty()) {
      leave_table_unread(resource, {absl::StrCat("its location depends on ", unset, ", which has no value"), unset});
      storage.location.clear();
    }
    if (resource.columns.empty() && storage.location.empty()) return add_name(resource, storage.format);
    catalog::Table table{.name = object_name(resource),
                         .external = !storage.location.empty(),
                         .location = {storage.location, resource.place},
                         .storage = {.format = storage.format,
                                     .is_data_source = syntax_.dialect == Dialect::kSpark && !storage.format.empty()},
                         .place = resource.place,
                         .origin = catalog::Table::Origin::kScript};
    for (const std::string& column : resource.columns) table.columns.push_back({column});
    Merger(reading_.facts, reading_.report).add(std::move(table));
  }

  void leave_table_unread(const Resource& resource, const Need& need) {
    if (unread_tables_.empty() || unread_tables_.back().first != &resource)
      unread_tables_.emplace_back(&resource, need);
  }

  /// The first run and the later ones read different things, and a compiled text shows only one of them.
  void add_other_runs(const Resource& model) {
    if (!model.compiled) return add_query(model, render(model, model.code, true));
    for (const bool is_incremental : {false, true}) {
      for (catalog::PathUse& path :
           paths_in(lay_out("", render(model, model.code, is_incremental), model.code, syntax_))) {
        if (!absl::StrContains(*model.compiled, path.uri)) reading_.facts.path_uses.push_back(std::move(path));
      }
    }
    if (!hides_path(model)) return;
    reading_.add_error(absl::StrCat("the model ", model.name, " may read by path in a branch of is_incremental() that ",
                                    "its compiled SQL leaves out; review it, and accept this gap"),
                       model.place, ProblemCode::kNotConstant);
  }

  /// Whether a variable or macro makes a path that the compiled text lacks.
  bool hides_path(const Resource& model) {
    if (may_read_by_path(Place::whole("", *model.compiled))) return false;
    return std::ranges::any_of(std::array{false, true}, [&](bool is_incremental) {
      const Rendering sql = render(model, model.code, is_incremental);
      const Place text = Place::whole("", sql.text);
      return !unset_in_path(text, syntax_).empty() || (sql.need && project_.macros.reach_of(text).reads_by_path);
    });
  }

  void add_python(const Resource& model) {
    const InputFile file{.text = model.code,
                         .extension = ".py",
                         .dialect = Dialect::kSpark,
                         .database = script_.database,
                         .has_dialect = true};
    if (is_notebook_or_job(file)) return read_notebook_or_job(file, reading_);
    std::ranges::move(paths_in(model.code), std::back_inserter(reading_.facts.path_uses));
  }

  /// A view is not broken for lack of a declared source, even in a database where the project defines other things.
  void mark_partial_databases() {
    for (const Resource& resource : project_.resources) {
      const std::string database = object_name(resource).database;
      if ((!is_only_declared(resource) && !project_.is_one_model) || !databases_.contains(database)) continue;
      const catalog::Properties partly_given = {{std::string(catalog::kPartlyGiven), "true"}};
      reading_.facts.databases.try_emplace(
          database,
          catalog::Database{.name = database, .properties = partly_given, .place = resource.place, .assumed = true});
    }
  }

  void add_grants(const Resource& resource) {
    for (const auto& [privilege, holders] : resource.config.grants) {
      for (const Config::Entry& holder : holders) {
        script_.pieces->push_back(placed(absl::StrCat("GRANT ", privilege, " ON ", name_of(resource), " TO ",
                                                      sql_of_name(holder.value.text, project_.target)),
                                         holder.place));
      }
    }
    const Config::Entry* filters = resource.config.entry("lf_grants");
    if (filters == nullptr || filters->value.items().empty() || !reported_.insert("lf_grants").second) return;
    reading_.add_error(
        "lf_grants is not read; give the output of `aws lakeformation list-permissions`, and accept this gap",
        filters->place, ProblemCode::kUnsupported);
  }

  void add_hook(const Place& code, const Resource& owner) {
    hooks_.push_back(code);
    Rendering sql = render(owner, code);
    if (sql.need) {
      const Macros::Reach reach = project_.macros.reach_of(code);
      // `dbt compile` builds nothing, so it leaves these two empty.
      const bool needs_run = absl::StrContains(code.text(), "schemas") || absl::StrContains(code.text(), "results");
      if (owner.kind == Resource::Kind::kHook && owner.compiled && !reach.runs_statements && !needs_run) {
        sql = {.text = *owner.compiled};
      } else {
        return report_hook(code, reach, *sql.need);
      }
    }
    if (may_define(sql.text) || may_read_by_path(Place::whole("", sql.text))) add_piece("", sql, code);
  }

  void report_hook(const Place& code, const Macros::Reach& reach, const Need& need) {
    const bool is_harmless = !reach.defines && !reach.reads_by_path && reach.unknown_macro.empty();
    if (is_harmless || !reported_.insert(std::string(code.text())).second) return;
    std::string advice = "give what it runs as a script, and accept this gap";
    if (!reach.defines && !reach.reads_by_path)
      advice = absl::StrCat("run `dbt deps` for the macro ", reach.unknown_macro);
    if (!need.setting.empty()) advice = absl::StrCat("use --set ", need.setting, "=VALUE");
    reading_.add_error(
        absl::StrCat("this hook may define, grant or read something, and was not read: ", need.reason, "; ", advice),
        code, ProblemCode::kUnsupported);
  }

  /// `dbt run-operation` may run any macro, and dbt itself runs those that override its own. Hooks report theirs.
  void report_macros() {
    std::set<std::string> files;
    for (const Place& definition : project_.macros.definitions_apart_from(hooks_)) {
      if (!files.insert(definition.source->name()).second) continue;
      reading_.leave_unread(
          "a macro defines or grants something here, and was not read; give what it runs as a script, and accept this "
          "gap",
          definition);
    }
  }

  /// One gap for all that the same step would close.
  void report_unread_tables() {
    std::map<std::string, std::vector<const UnreadTable*>> by_setting;
    for (const UnreadTable& table : unread_tables_) by_setting[table.second.setting].push_back(&table);
    for (const auto& [setting, tables] : by_setting) {
      std::vector<std::string> names;
      names.reserve(tables.size());
      for (const UnreadTable* table : tables) names.push_back(object_name(*table->first).str());
      const auto& [first, need] = *tables.front();
      const std::string subject = names.size() == 1
                                      ? absl::StrCat("the table ", names.front(), " was not analysed: ")
                                      : absl::StrCat(count_of(names.size(), "table"), " were not analysed (",
                                                     list_of(names, names.size()), "). Of the first: ");
      reading_.add_error(absl::StrCat(subject, describe(need)), first->place, ProblemCode::kUnsupported);
    }
  }

  using UnreadTable = std::pair<const Resource*, Need>;

  const Project& project_;
  Syntax syntax_;
  Reading& reading_;
  Graph graph_;
  Script script_;
  /// Those that the project builds in.
  std::set<std::string> databases_;
  std::vector<UnreadTable> unread_tables_;
  std::vector<Place> hooks_;
  /// What has been reported, of the settings that many models share.
  std::set<std::string> reported_;
};

}  // namespace

void add_statements(const Project& project, Reading& reading) {
  StatementWriter(project, reading).write_all();
  reading.leaves_dialect_open = project.target.type.empty() && project.target.dialect == Dialect::kSpark;
}

}  // namespace viewshed::sources::dbt
