#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>

#include "analyzer/migration/moved_view.h"
#include "analyzer/migration/unity_catalog/constructs.h"
#include "analyzer/migration/unity_catalog/unity_catalog.h"
#include "base/limits.h"
#include "resolver/expansion/path_fix.h"
#include "resolver/expansion/rewrite.h"

namespace viewshed::analyzer::migration::unity_catalog {
namespace {

constexpr std::string_view kPayTable = "CREATE TABLE pay (id INT, salary INT) USING delta LOCATION 's3://lake/pay';";

constexpr RuleInfo kReadsPath{
    .id = "uc-view-reads-path",
    .severity = Severity::kHigh,
    .summary = "A view reads a path, and a view of Unity Catalog may read only tables and views.",
    .why =
        "This view is blocked, and so is every view that depends on it. If the path covers a whole table or whole "
        "partitions, the finding includes a fix, and the plan's view reads that table by name.",
    .remedy = "Read the table by name; if there is none, first create one on the path.",
    .given = kPayTable,
    .bad = "CREATE VIEW export AS SELECT id FROM delta.`s3://lake/pay`;",
    .good = "CREATE VIEW export AS SELECT id, 's3://lake/pay' AS origin FROM pay;",
};

constexpr RuleInfo kViewBlocked{
    .id = kViewBlockedId,
    .severity = Severity::kMedium,
    .summary = "A view depends on another view that cannot be migrated as written.",
    .why =
        "The finding names the underlying view that causes this. That view reads a path, uses a construct that Unity "
        "Catalog lacks, is broken, or could not be analysed.",
    .remedy = "Fix the view that the finding names. This view needs no change.",
    .given =
        "CREATE TABLE pay (id INT, salary INT) USING delta LOCATION 's3://lake/pay';\n"
        "CREATE VIEW staff AS SELECT count(*) AS people FROM export;",
    .bad = "CREATE VIEW export AS SELECT id FROM delta.`s3://lake/pay`;",
    .good = "CREATE VIEW export AS SELECT id FROM pay;",
};

constexpr RuleInfo kHiveqlConstruct{
    .id = "uc-hiveql-construct",
    .severity = Severity::kMedium,
    .summary = "A view uses a construct that works only in Hive or with the legacy metastore.",
    .why =
        "The view is blocked if it is materialized, or uses `TRANSFORM`, `reflect`, a function from a jar, a virtual "
        "column, a bucket sample or anything else that has no translation. The severity is low if `viewshed plan` can "
        "translate the construct. `is_member` tests workspace groups, so the plan replaces it with "
        "`is_account_group_member`.",
    .remedy = "Rewrite that part in Spark SQL. For `is_member`, make the group an account group.",
    .given = kPayTable,
    .bad = "CREATE VIEW masked AS SELECT id, if(is_member('hr'), salary, NULL) AS salary FROM pay;",
    .good = "CREATE VIEW masked AS SELECT id, if(is_account_group_member('hr'), salary, NULL) AS salary FROM pay;",
};

void check_path(const InputAndTable& read, bool gets_fix, const ResolvedView& view, Faults& faults) {
  const auto& [input, instead] = read;
  const resolver::PathRead& path = *input.path;
  const Place place = view.summary.text.at(input.span);
  Fault& fault = faults.add(kReadsPath, view, "reads the path " + path.uri, &place);
  fault.uri = path.uri;
  if (path.scanned) fault.confidence = Confidence::kLow;
  if (const catalog::Mount* mount = path.location.mount()) fault.mount = mount->mount_point;
  const catalog::TableOverlap* owner =
      instead != nullptr || !path.tables || path.tables->empty() ? instead : &path.tables->front();
  fault.effect = instead != nullptr ? Effect::kMended : Effect::kBlocks;
  if (owner == nullptr) {
    fault.help = "no table is stored at this path: create an external table on the path, and read that";
    return;
  }
  fault.target = owner->table->name.str();
  fault.target_estate = owner->catalog->estate_name();
  fault.help = absl::StrCat("read FROM ", fault.target, " instead",
                            instead != nullptr ? "" : ", by hand: its rows or columns may differ");
  if (instead != nullptr && gets_fix)
    fault.fix = resolver::read_table_instead(view.graph, view.summary, input, *instead).value_or("");
}

bool needs_translation(const ResolvedView& view) {
  return view.function == nullptr && view.summary.view->syntax.dialect != Dialect::kSpark;
}

void check_translation(const ResolvedView& view, const Inventory& inventory, std::span<const Construct> reported,
                       Faults& faults) {
  using Kind = resolver::Difference::Kind;
  const TranslatedView translated(view, inventory, resolver::Language::kSpark);
  const resolver::Translation& translation = translated.translation();
  for (const resolver::Difference& difference : translation.differences) {
    const auto is_same = [&](const Construct& construct) {
      return construct.name == difference.what ||
             (construct.span.begin < difference.span.end && difference.span.begin < construct.span.end);
    };
    if (difference.kind != Kind::kDeclined || difference.what == resolver::kReadByPath ||
        std::ranges::any_of(reported, is_same))
      continue;
    translated.add_refusal(kHiveqlConstruct, difference, faults);
  }
  if (!reported.empty() || translation.is_declined()) return;
  translated.add_changes_of_meaning(faults);
  if (const resolver::Difference* refused = translation.first(Kind::kSyntax)) {
    Fault& fault =
        translated.add_fault(kHiveqlConstruct, *refused,
                             absl::StrCat("uses ", refused->what, ", which Spark does not accept as written"), faults);
    fault.severity = Severity::kLow;
    fault.effect = Effect::kMended;
    fault.help = "create it from the plan, which translates it";
  }
}

void check_view_text(const ResolvedView& view, const Inventory& inventory, Faults& faults) {
  std::size_t replaced = 0;
  for (const InputAndTable& each : inputs_and_tables(view, inventory)) {
    if (each.instead != nullptr) ++replaced;
    if (each.input.path && each.input.path->location.volume.name.empty())
      check_path(each, replaced <= limits::kMaxPathsFixed, view, faults);
  }
  const auto add = [&](const Construct& construct, Effect effect) {
    const Place place = view.summary.text.at(construct.span);
    Fault& fault =
        faults.add(kHiveqlConstruct, view, "uses " + construct.name, construct.span.empty() ? nullptr : &place);
    fault.identity = construct.name;
    fault.effect = effect;
    fault.help = construct.help;
  };
  if (view.summary.view->materialized) {
    add({"CREATE MATERIALIZED VIEW", {}, "create it again as a materialized view of Databricks"}, Effect::kBlocks);
  }
  const resolver::BoundText text = resolver::bind(*view.summary.view, view.graph.catalog());
  if (text.parsed.statement == nullptr) return;
  const std::vector<Construct> foreign = foreign_constructs(text);
  for (const Construct& construct : foreign) add(construct, Effect::kBlocks);
  if (needs_translation(view) && view.summary.complete && inventory.moves(name_of(view.summary)))
    check_translation(view, inventory, foreign, faults);
  if (const std::vector<Span> calls = calls_of_is_member(text); !calls.empty()) {
    // It goes on working in a view that stays behind.
    const Effect effect = !inventory.moves(name_of(view.summary)) ? Effect::kAdvice
                          : view.function == nullptr              ? Effect::kMended
                                                                  : Effect::kBlocks;
    add({"is_member, which tests workspace groups", calls.front(),
         "call is_account_group_member, once its groups are account groups"},
        effect);
  }
}

void check_waiting_views(const Inventory& inventory, Faults& faults) {
  struct Root {
    const resolver::Summary* view = nullptr;
    std::string_view predicate;
    bool is_mended = false;
  };
  absl::flat_hash_map<const resolver::Summary*, Root> roots;
  const auto offer = [](Root& kept, const Root& root) {
    if (root.view != nullptr && (kept.view == nullptr || (kept.is_mended && !root.is_mended))) kept = root;
  };
  for (const Fault& fault : faults.all()) {
    const bool reads_path = fault.rule == kReadsPath.id;
    if (fault.in_view == nullptr || (!reads_path && fault.effect != Effect::kBlocks)) continue;
    offer(roots[fault.in_view], {fault.in_view, reads_path ? "reads a path" : "uses what Unity Catalog lacks",
                                 fault.effect == Effect::kMended});
  }
  for (const ResolvedView* view : inventory.views_in_order()) {
    const resolver::Summary& summary = view->summary;
    if (summary.status != resolver::Summary::Status::kAnalyzed) {
      offer(roots[&summary],
            {&summary, summary.status == resolver::Summary::Status::kBroken ? "is broken" : "could not be analysed"});
      continue;
    }
    Root beneath;
    const resolver::Input* through = nullptr;
    for (const resolver::Input& input : summary.inputs) {
      const auto root = roots.find(input.view);
      if (root == roots.end()) continue;
      offer(beneath, root->second);
      if (beneath.view == root->second.view) through = &input;
    }
    if (through == nullptr) continue;
    offer(roots[&summary], beneath);
    if (!is_stored(*view) || inventory.is_there_already(name_of(summary))) continue;
    const Place place = summary.text.at(through->span);
    const std::string root = name_of(*beneath.view).str();
    Fault& fault =
        faults.add(kViewBlocked, *view, absl::StrCat("depends on ", root, ", which ", beneath.predicate), &place);
    fault.target = root;
    fault.view = nullptr;  // The root cause's finding lists them all.
    fault.help = absl::StrCat("fix ", root, beneath.is_mended ? ", as the plan does" : "");
  }
}

/// The author's text, mended in places, if that is enough. Otherwise the whole translation.
MovedView in_spark(const ResolvedView& view, const Inventory& inventory, Move& move) {
  const auto catalog_for = [&](const ObjectName& object) {
    return std::string(inventory.moves(object) ? catalog_of(inventory) : kLegacyCatalog);
  };
  const auto name_for = [&](const ObjectName& object, bool) {
    std::vector<std::string> parts = absl::StrSplit(object.database, '.');
    if (parts.size() == 1) parts.insert(parts.begin(), catalog_for(object));
    parts.push_back(object.name);
    return parts;
  };
  std::vector<resolver::Translation::Edit> edits;
  if (needs_translation(view)) {
    const TranslatedView translated(view, inventory, resolver::Language::kSpark, name_for);
    move.notes = translated.notes();
    if (std::string failure = translated.failure(); !failure.empty()) return {.failure = std::move(failure)};
    const auto has_subquery = [](const resolver::Translation::Edit& edit) { return absl::StrContains(edit.sql, '\n'); };
    const auto& found = translated.translation().edits;
    if (!found || std::ranges::any_of(*found, has_subquery) || view.summary.view->syntax.dialect != Dialect::kHive)
      return {.query = translated.sql()};
    edits = *found;
  }
  const auto edit = [&](resolver::Rewrite& rewrite) {
    for (const Span call : calls_of_is_member(rewrite.text())) rewrite.edits().replace(call, "is_account_group_member");
    for (const auto& [span, sql] : edits) rewrite.edits().replace(span, sql);
  };
  return rewrite_view(view, inventory,
                      {.syntax = {.dialect = Dialect::kSpark, .ansi = view.summary.view->syntax.ansi},
                       .catalog_of = catalog_for,
                       .edit = edit,
                       .has_column_list = true});
}

/// What stands between a view's name and its AS.
std::string clauses_of(const resolver::Summary& view, std::string column_list) {
  const catalog::View& definition = *view.view;
  const auto quoted = [](std::string_view text) { return quote_string(text, kSparkSyntax); };
  if (!definition.column_comments.empty() && definition.column_comments.size() == view.columns.size()) {
    std::vector<std::string> columns;
    columns.reserve(view.columns.size());
    for (const std::string& remark : definition.column_comments) {
      columns.push_back(
          absl::StrCat(spell(view.columns[columns.size()].name), remark.empty() ? "" : " COMMENT " + quoted(remark)));
    }
    column_list = absl::StrCat(" (", absl::StrJoin(columns, ", "), ")");
  }
  std::string clauses = std::move(column_list);
  if (const catalog::Property* remark = catalog::find_property(definition.properties, "comment"))
    absl::StrAppend(&clauses, " COMMENT ", quoted(remark->value));
  const auto pair = [&](std::string* out, const catalog::Property& property) {
    absl::StrAppend(out, quoted(property.key), " = ", quoted(property.value));
  };
  const catalog::Properties properties = own_properties(definition);
  return properties.empty() ? clauses
                            : absl::StrCat(clauses, " TBLPROPERTIES (", absl::StrJoin(properties, ", ", pair), ")");
}

constexpr std::array kViewRules = {kReadsPath, kViewBlocked, kHiveqlConstruct, kChangesMeaning};

}  // namespace

Move move_view(const ResolvedView& view, const Inventory& inventory, bool is_blocked) {
  const std::string name = spell(catalog_of(inventory), name_of(view.summary));
  if (view.function != nullptr) {
    return {.move_class = "by-hand",
            .reason = "metadata does not hold all of a SQL function's declaration",
            .text = comment(absl::StrCat("By hand, before the next wave: CREATE FUNCTION ", name))};
  }
  Move move{.move_class = "recreate", .reason = "the view is recreated after the objects that it reads"};
  if (is_blocked) return move;
  const MovedView moved = in_spark(view, inventory, move);
  move.failure = moved.failure;
  move.text = absl::StrCat("CREATE OR REPLACE VIEW ", name, clauses_of(view.summary, moved.column_list), " AS\n",
                           moved.query, ";");
  return move;
}

constexpr Checks kViewChecks{
    .rules = kViewRules, .check_view = check_view_text, .check_warehouse = check_waiting_views};

}  // namespace viewshed::analyzer::migration::unity_catalog
