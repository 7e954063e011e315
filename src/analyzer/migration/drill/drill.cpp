#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>

#include "analyzer/migration/destination.h"
#include "analyzer/migration/json_file.h"
#include "analyzer/migration/translated_view.h"
#include "base/sorting.h"
#include "base/wording.h"
#include "resolver/binding/bound_text.h"

namespace viewshed::analyzer::migration {
namespace {

using TypeKind = catalog::Type::Kind;
using resolver::Difference;
using resolver::Language;

constexpr std::string_view kViewExtension = ".view.drill";

constexpr RuleInfo kUnsupportedType{
    .id = "drill-unsupported-type",
    .severity = Severity::kMedium,
    .summary = "A table or view has a column whose type Drill may not support.",
    .why =
        "Drill has no equivalent of an interval, a variant or a timestamp with a time zone. Its manual also lists "
        "arrays, maps, structs and unions as unsupported, but recent versions convert them. Those four are reported "
        "with medium confidence, and do not block the migration.",
    .remedy = "Try the column on your version of Drill, or leave it out or cast it in a view.",
    .bad = "CREATE TABLE doors (id INT, badges MAP<STRING, INT>) STORED AS PARQUET LOCATION 's3://lake/doors';",
    .good = "CREATE TABLE doors (id INT, badge VARCHAR(20)) STORED AS PARQUET LOCATION 's3://lake/doors';",
};

constexpr RuleInfo kUnsupportedConstruct{
    .id = "drill-unsupported-construct",
    .severity = Severity::kMedium,
    .summary = "A view's text has a construct that Drill cannot run.",
    .why =
        "Drill parses a Hive view's SQL with its own parser, without translating it. Constructs such as `LATERAL "
        "VIEW`, `TRANSFORM`, `DISTRIBUTE BY` and reads by path fail. The severity is low if `viewshed plan` can "
        "convert the construct. Examples are the type name `STRING`, a string in double quotes, and an unqualified "
        "table name from another database.",
    .remedy = "Use the Drill view that `viewshed plan` writes. If it writes none, rewrite that part in Drill's SQL.",
    .given = "CREATE TABLE gate_log (id INT, doors STRING) STORED AS PARQUET LOCATION 's3://lake/gate_log';",
    .bad = "CREATE VIEW doors AS SELECT door FROM gate_log LATERAL VIEW explode(split(doors, ',')) d AS door;",
    .good = "CREATE VIEW doors AS SELECT upper(doors) AS door FROM gate_log;",
};

bool is_complex(const catalog::Type& type) { return type.kind() >= TypeKind::kArray; }

bool drill_lacks(const catalog::Type& type) {
  if (is_complex(type)) return std::ranges::any_of(type.children(), drill_lacks, &catalog::Field::type);
  return type.kind() > TypeKind::kVoid && type_name(type, Language::kDrill).empty();
}

/// `add` makes the fault from its predicate.
template <typename Column>
void check_column_types(const std::vector<Column>& columns, absl::FunctionRef<Fault&(std::string)> add) {
  for (const bool is_certain : {true, false}) {
    std::vector<std::string> names;
    std::vector<std::string> described;
    for (const Column& column : columns) {
      if (is_certain ? !drill_lacks(column.type) : !is_complex(column.type) || drill_lacks(column.type)) continue;
      names.push_back(absl::AsciiStrToLower(column.name));
      described.push_back(absl::StrCat(column.name, " (", column.type.str(), ")"));
    }
    if (names.empty()) continue;
    Fault& fault = add(
        absl::StrCat("has ", list_of(described, described.size()),
                     is_certain ? ", which Drill does not support" : ", which older versions of Drill do not support"));
    std::ranges::sort(names);
    for (const std::string& name : names) fault.columns.push_back(absl::StrCat(fault.object, ".", name));
    fault.identity = is_certain ? "lacking" : "complex";
    fault.effect = is_certain ? Effect::kBlocks : Effect::kAdvice;
    if (!is_certain) fault.confidence = Confidence::kMedium;
    fault.help = is_certain ? "cast it to a type that Drill has" : "try it on your version of Drill";
  }
}

void check_table_types(const EstateTable& table, const Inventory& /*inventory*/, Faults& faults) {
  check_column_types(table.table.columns, [&](std::string predicate) -> Fault& {
    return faults.add(kUnsupportedType, table, std::move(predicate));
  });
}

void check_view_for_drill(const ResolvedView& view, const Inventory& inventory, Faults& faults) {
  const resolver::Summary& summary = view.summary;
  const catalog::View& definition = *summary.view;
  if (view.function != nullptr) return;
  check_column_types(summary.columns, [&](const std::string& predicate) -> Fault& {
    return faults.add(kUnsupportedType, view, predicate);
  });

  if (!summary.complete) return;
  const TranslatedView translated(view, inventory, Language::kDrill);
  const auto add = [&](const Difference& construct, Effect effect, std::string help) -> Fault& {
    const std::string how = construct.how.empty() ? "" : ": " + construct.how;
    Fault& fault = translated.add_fault(kUnsupportedConstruct, construct,
                                        absl::StrCat("uses ", construct.what, ", which Drill cannot run", how), faults);
    fault.effect = effect;
    fault.help = std::move(help);
    return fault;
  };
  const auto add_converted = [&](const Difference& construct) {
    add(construct, Effect::kMended, "use the plan's Drill view, which converts it").severity = Severity::kLow;
  };
  if (translated.replaces_paths())
    add({.what = std::string(resolver::kReadByPath)}, Effect::kMended,
        "use the plan's Drill view, which reads the table by name");
  for (const Difference& construct : translated.translation().differences) {
    if (construct.kind == Difference::Kind::kDeclined)
      add(construct, Effect::kBlocks, "rewrite that part in Drill's SQL");
    if (construct.kind == Difference::Kind::kSyntax) add_converted(construct);
  }
  const resolver::BoundText text = resolver::bind(definition, view.graph.catalog());
  // Hive stores a view with its names qualified; Spark stores the author's text, and the database apart.
  const auto bare = std::ranges::find_if(text.parsed.table_refs, [&](const ast::TableRef* table) {
    return table->name.parts.size() == 1 &&
           std::ranges::none_of(text.ctes,
                                [&](const ast::Cte* cte) {
                                  return absl::EqualsIgnoreCase(cte->name.text, table->name.parts[0].text);
                                }) &&
           !absl::StrContains(table->name.parts[0].text, '.');
  });
  if (definition.syntax.dialect != Dialect::kHive && definition.default_database != definition.name.database &&
      bare != text.parsed.table_refs.end()) {
    add_converted({.what = "a bare name from database " + definition.default_database, .span = (*bare)->name.span});
  }
}

std::string plugin_of(const Inventory& inventory) {
  return inventory.migration().catalog.empty() ? "dfs" : inventory.migration().catalog;
}

Json field_of(const resolver::OutputColumn& column) {
  const catalog::Type& type = column.type;
  const std::string spelled = type_name(type, Language::kDrill);
  const std::string name = spelled.substr(0, spelled.find('('));
  Json field = {{"name", absl::AsciiStrToLower(column.name)}, {"type", name.empty() ? "ANY" : name}};
  const bool has_length = (type.kind() == TypeKind::kChar || type.kind() == TypeKind::kVarchar) && type.precision() > 0;
  if (has_length || type.kind() == TypeKind::kDecimal) field["precision"] = type.precision();
  if (type.kind() == TypeKind::kDecimal) field["scale"] = type.scale();
  field["isNullable"] = true;
  return field;
}

/// Drill finds a view by its file's name, which it takes for a Hadoop glob.
bool can_name_a_file(std::string_view name) {
  const auto is_refused = [](char c) {
    return absl::ascii_iscntrl(static_cast<unsigned char>(c)) || absl::StrContains("/\\:*?[]{}", c);
  };
  return !name.starts_with('.') && name.size() + kViewExtension.size() <= kLongestFileName &&
         std::ranges::none_of(name, is_refused);
}

Move convert_for_drill(const ResolvedView& view, const Inventory& inventory, bool is_blocked) {
  if (view.function != nullptr) return {"by-hand", "Drill's functions are written in Java"};
  Move move{"convert", "it becomes a Drill view, in Drill's SQL"};
  if (is_blocked) return move;
  const catalog::View& definition = *view.summary.view;
  if (!can_name_a_file(definition.name.name)) {
    move.failure = "the view's name cannot be used as the name of a Drill view file";
    return move;
  }
  const auto name_of_input = [&inventory](const ObjectName& read, bool is_view) {
    std::vector<std::string> parts = absl::StrSplit(read.database, '.');
    if (parts.size() == 1)
      parts.insert(parts.begin(), is_view && inventory.moves(read) ? plugin_of(inventory) : "hive");
    parts.push_back(read.name);
    return parts;
  };
  const TranslatedView translated(view, inventory, Language::kDrill, name_of_input);
  if (move.failure = translated.failure(); !move.failure.empty()) return move;
  move.notes = translated.notes();
  Json fields = Json::array();
  for (const resolver::OutputColumn& column : view.summary.columns) fields.push_back(field_of(column));
  if (!view.summary.unknown_columns.empty() && !view.summary.schema_is_borrowed)
    fields = Json::array({field_of({"**"})});
  move.text = file_text({{"name", definition.name.name},
                         {"sql", translated.sql()},
                         {"fields", std::move(fields)},
                         {"workspaceSchemaPath", Json::array({plugin_of(inventory), definition.name.database})}});
  return move;
}

Move read_in_place(const EstateTable& table, const Inventory& /*inventory*/) {
  Move move{"read", "Drill's Hive plugin reads it where it is"};
  const catalog::Storage& storage = table.table.storage;
  if (storage.format == "delta" || (storage.is_data_source && storage.format != "parquet" && storage.format != "orc")) {
    move.notes.push_back(
        absl::StrCat("Spark stores ", storage.format, " tables in a form that Hive's readers may not support"));
  }
  if (is_transactional(table.table)) move.notes.emplace_back("an ACID table needs Drill 1.13 or later");
  return move;
}

void write_drill_views(const Schedule& schedule, Plan& plan) {
  std::vector<std::string> workspaces;
  for (const Step& step : schedule.steps) {
    if (step.text.empty()) continue;
    workspaces.push_back(step.name().database);
    plan.files.push_back(
        {absl::StrCat(file_name(step.name().database), "/", step.name().name, kViewExtension), step.text});
  }
  sort_unique(workspaces);
  plan.prerequisites.emplace_back("point a Hive storage plugin called hive at the metastore");
  if (workspaces.empty()) return;
  plan.prerequisites.push_back(
      absl::StrCat("give the file plugin ", plugin_of(schedule.inventory),
                   " a workspace over each folder of views: ", list_of(workspaces, workspaces.size(), 10)));
  plan.prerequisites.emplace_back(
      "set each view file's owner and mode: a Drill view runs as the file's owner, and anyone who can read the file "
      "can use the view");
}

constexpr std::array kDrillRules = {kUnsupportedType, kUnsupportedConstruct};
constexpr Checks kDrillChecks{
    .rules = kDrillRules, .check_table = check_table_types, .check_view = check_view_for_drill};
constexpr std::array kAllDrillChecks = {&kDrillChecks};

}  // namespace

constexpr Destination kDrill{
    .checks = kAllDrillChecks, .move_table = read_in_place, .move_view = convert_for_drill, .write = write_drill_views};

}  // namespace viewshed::analyzer::migration
