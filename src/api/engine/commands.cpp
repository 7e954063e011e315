#include "api/engine/commands.h"

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "analyzer/findings.h"
#include "analyzer/rule.h"
#include "analyzer/verdict.h"
#include "resolver/binding/inputs.h"
#include "resolver/constants.h"

namespace viewshed::engine {
namespace {
namespace commands {

using catalog::Overlap;

constexpr std::string_view kHarmlessVerbs =
    "SHOW|DESCRIBE|DESC|SET|SET TIME ZONE|REFRESH|UNCACHE TABLE|CLEAR CACHE|ANALYZE|MSCK|REPAIR TABLE|COMMENT ON|"
    "START TRANSACTION|BEGIN TRANSACTION|COMMIT|ROLLBACK";
constexpr std::string_view kFormats = "avro|binaryfile|csv|delta|hive|hudi|iceberg|json|orc|parquet|text|xml";
constexpr std::string_view kQueryWords = "select|values|with|query|identifier";

bool is_among(std::string_view word, std::string_view list) {
  return absl::c_any_of(absl::StrSplit(list, '|'),
                        [word](std::string_view each) { return absl::EqualsIgnoreCase(each, word); });
}

/// The parser keeps no tree of SHOW, DESCRIBE and their like, so whatever could be a path or a query counts as one.
bool may_name_files(const resolver::Statement& statement, std::string_view verb) {
  using Kind = parser::Lexeme::Kind;
  const bool takes_text = verb == "SHOW" || verb == "COMMENT ON" || verb == "SET TIME ZONE";
  std::string_view previous;
  int depth = 0;
  const std::vector<parser::Lexeme> lexemes = parser::lex(statement.text, statement.syntax);
  for (const parser::Lexeme& lexeme : lexemes) {
    const std::string_view spelling = statement.text.at(lexeme.span).text();
    depth += static_cast<int>(spelling == "(") - static_cast<int>(spelling == ")");
    if (lexeme.kind == Kind::kString && depth == 0 && !takes_text) return true;
    if (lexeme.kind == Kind::kString && verb == "SHOW" && depth == 0 && lexeme.value.find('/') != std::string::npos)
      return true;
    if (lexeme.kind == Kind::kQuotedName && lexeme.value.find_first_of("/:") != std::string::npos) return true;
    if (is_among(spelling, kQueryWords) || (depth > 0 && is_among(spelling, "from|table"))) return true;
    if (spelling == "(" && !is_among(previous, "partition|tblproperties") && verb != "SHOW") return true;
    if (spelling == "." && is_among(previous, kFormats)) return true;
    previous = lexeme.kind == Kind::kQuotedName ? std::string_view(lexeme.value) : spelling;
  }
  return false;
}

/// These change where later paths point, or who checks them.
bool is_guarded_setting(std::string_view written) {
  const std::string key = absl::AsciiStrToLower(written);
  return absl::c_any_of(absl::StrSplit(key, absl::ByAnyChar(".:")), [](std::string_view part) {
    return is_among(part, "fs|dfs|warehouse|metastore|catalog|security|acl|hooks|extensions|viewshed");
  });
}

bool is_harmless(const ast::Statement& parsed, const resolver::Statement& statement) {
  if (const auto* set = std::get_if<ast::Set>(&parsed.node)) return !is_guarded_setting(set->key);
  if (const auto* inert = std::get_if<ast::Inert>(&parsed.node))
    return is_among(inert->verb, kHarmlessVerbs) && !may_name_files(statement, inert->verb);
  return std::holds_alternative<ast::Use>(parsed.node);
}

/// Where a statement says that a table's files lie.
struct Placement {
  const ast::TableName* table = nullptr;
  std::vector<std::pair<std::string_view, Span>> locations;
  /// The table can reach nothing but these locations, or its default one.
  bool is_whole = true;

  void add(const ast::StringValue& location) {
    if (location.present()) locations.emplace_back(location.value, location.span);
  }

  void add(const ast::Properties& properties) {
    for (const ast::Property& property : properties) {
      if (absl::EndsWithIgnoreCase(property.key, "path") || absl::EndsWithIgnoreCase(property.key, "location")) {
        locations.emplace_back(property.value, property.value_span);
      } else if (absl::StrContains(property.value, '/') || absl::StrContainsIgnoreCase(property.key, "path")) {
        is_whole = false;
      }
      is_whole = is_whole && property.is_constant;
    }
  }

  void add(const ast::Storage& storage) {
    add(storage.location);
    add(storage.options);
    const bool is_known_format = !storage.provider.present() || is_among(storage.provider.value, kFormats);
    is_whole = is_whole && is_known_format && !storage.handler.present() && !storage.input_format.present();
  }
};

std::optional<Placement> placement_in(const ast::Statement& parsed) {
  if (const auto* table = std::get_if<ast::CreateTable>(&parsed.node)) {
    Placement placement{.table = &table->name, .is_whole = table->query == nullptr && table->like == nullptr};
    placement.add(table->storage);
    placement.add(table->properties);
    return placement;
  }
  const auto* alter = std::get_if<ast::Alter>(&parsed.node);
  if (alter == nullptr || alter->kind != ast::ObjectKind::kTable) return std::nullopt;
  Placement placement{.table = &alter->name};
  if (const auto* set = std::get_if<ast::Alter::SetStorage>(&alter->action)) {
    placement.add(set->storage);
  } else if (const auto* tagging = std::get_if<ast::Alter::SetProperties>(&alter->action)) {
    placement.add(tagging->properties);
  } else if (const auto* add = std::get_if<ast::Alter::AddPartitions>(&alter->action)) {
    for (const ast::PartitionSpec& partition : add->partitions) placement.add(partition.location);
  } else {
    return std::nullopt;
  }
  return placement;
}

Relation relation_of(Overlap overlap) {
  if (overlap == Overlap::kSame) return Relation::kSame;
  if (overlap == Overlap::kInside) return Relation::kInside;
  return overlap == Overlap::kContains ? Relation::kContains : Relation::kPossible;
}

/// Holds `decision` for each location that is, or may be, where another table's files lie.
std::vector<Finding> tables_beneath(const Placement& placement, const ObjectName& name, const Place& text,
                                    const Lookups& lookups, Decision& decision) {
  analyzer::Findings findings;
  for (const auto& [uri, span] : placement.locations) {
    // The location of a data source may be a glob.
    const catalog::ResolvedPath path = lookups.file_systems().resolve(uri, catalog::FileSystems::Globs::kExpand);
    const auto overlaps = lookups.tables_overlapping(path);
    const bool is_pattern = std::ranges::any_of(path.targets, &catalog::ResolvedPath::Target::is_pattern);
    if (!overlaps || !path.unknown.empty() || is_pattern)
      analyzer::hold(decision, Verdict::kUnknown, absl::StrCat("cannot tell whose files lie at ", mask_secrets(uri)));
    if (!overlaps) continue;
    const auto estate_of = [&](const catalog::TableOverlap& overlap) {
      return overlap.catalog != nullptr ? overlap.catalog->estate_name() : lookups.estate_name();
    };
    const auto is_own = [&](const catalog::TableOverlap& overlap) {
      return overlap.table->name == name && estate_of(overlap) == lookups.estate_name();
    };
    // Files that are the table's already are opened to nobody new.
    if (std::ranges::any_of(*overlaps,
                            [&](const auto& each) { return is_own(each) && each.relation >= Overlap::kInside; }))
      continue;
    for (const catalog::TableOverlap& overlap : *overlaps) {
      if (is_own(overlap)) continue;
      const bool is_sure = overlap.relation != Overlap::kPossible;
      const std::string other = overlap.table->name.str();
      analyzer::Draft& draft = findings.add(
          analyzer::kTablesShareFiles.info, name.str(), lookups.estate_name(),
          absl::StrCat("table ", name.str(), is_sure ? " lies" : " may lie", " over the files of ", other));
      draft.target = other;
      draft.target_estate = estate_of(overlap);
      draft.uri = uri;
      draft.relation = relation_of(overlap.relation);
      draft.confidence = is_sure ? Confidence::kHigh : Confidence::kLow;
      draft.marks.push_back({text.at(span), "skips the policies on " + other});
      draft.help = absl::StrCat("make it a view of ", other, ", or give it a directory of its own");
      analyzer::hold(decision, is_sure ? Verdict::kDeny : Verdict::kUnknown, draft.message);
    }
  }
  analyzer::Excerpts excerpts(lookups.secrets());
  return std::move(findings).finish({}, excerpts);
}

}  // namespace commands
}  // namespace

void judge_command(const resolver::Statement& statement, const Lookups& lookups, bool may_allow, Analysis& analysis) {
  const resolver::BoundText text = resolver::bind(statement, lookups);
  if (text.parsed.statement == nullptr) return;
  Decision decision{.verdict = Verdict::kAllow};
  if (const auto placement = commands::placement_in(*text.parsed.statement)) {
    const std::vector<std::string> parts = resolver::name_parts(*placement->table, text.syntax);
    if (parts.empty() || parts.back().find_first_of("/:") != std::string::npos) return;
    const ObjectName name = resolver::object_name(parts, text);
    std::ranges::move(commands::tables_beneath(*placement, name, statement.text, lookups, decision),
                      std::back_inserter(analysis.findings));
    std::ranges::stable_sort(analysis.findings, std::greater(), &Finding::severity);
    may_allow = may_allow && placement->is_whole;
  } else if (!commands::is_harmless(*text.parsed.statement, statement)) {
    return;
  }
  if (may_allow && !statement.unset_variable && text.parsed.calls.empty() && text.parsed.table_refs.empty()) {
    // All that stood against it was that it is no query.
    analysis.errors.clear();
    analysis.complete = true;
  } else {
    for (std::string& reason : analysis.reasons) analyzer::hold(decision, analysis.verdict, std::move(reason));
    decision.verdict = std::min(decision.verdict, analysis.verdict);
  }
  analysis.verdict = decision.verdict;
  analysis.reasons = std::move(decision.reasons);
}

}  // namespace viewshed::engine
