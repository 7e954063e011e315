#include "fuzz/laws.h"

#include <ANTLRInputStream.h>
#include <SqlLexer.h>
#include <absl/strings/str_cat.h>
#include <support/Utf8.h>

#include <algorithm>
#include <array>
#include <sstream>
#include <stdexcept>

#include "base/secrets.h"
#include "catalog/file_systems.h"
#include "fuzz/scripted_metastore.h"
#include "parser/parser.h"
#include "parser/tokens/scanner.h"
#include "parser/tokens/tokenize.h"
#include "sources/definitions.h"
#include "viewshed/viewshed.h"
#include "viewshed/write.h"

namespace viewshed::test {
namespace {

constexpr Syntax kSyntaxes[] = {
    {Dialect::kHive}, {Dialect::kSpark}, {Dialect::kSpark, true, true}, {Dialect::kTrino}, {Dialect::kDrill}};

constexpr std::string_view kWarehouse = R"(
  CREATE TABLE src (key STRING, value STRING) LOCATION 's3://lake/src';
  CREATE TABLE t (a INT, b STRING, c ARRAY<INT>, d STRUCT<e: INT>) PARTITIONED BY (ds STRING) LOCATION 's3://lake/t';
  CREATE VIEW t1 (a, b) AS SELECT a + 1, b FROM t -- the end
  ;
  CREATE VIEW t2 AS WITH src AS (SELECT * FROM t1) SELECT x.a, y.value AS c FROM src x, default.src y;
  CREATE VIEW srcpart AS SELECT * FROM parquet.`s3://lake/src`;
)";

Warehouse load(std::string name, std::string_view text, Dialect dialect) {
  return Warehouse::load({{std::move(name), std::string(text), dialect}}, {.threads = 1}).value.value();
}

/// Compares up to the first quote or comment that is never closed, after which the two recover differently.
std::string lexers_agree(std::string_view text) {
  // The generated lexer takes only valid UTF-8, and drops a byte order mark.
  if (!antlrcpp::Utf8::strictDecode(text) || text.starts_with("\uFEFF")) return {};
  for (const Syntax& syntax : kSyntaxes) {
    antlr4::ANTLRInputStream input(text);
    grammar::SqlLexer reference(&input);
    reference.spark = syntax.dialect == Dialect::kSpark;
    reference.backslash_escapes = parser::has_backslash_escapes(syntax);
    reference.double_quotes_name = syntax.double_quotes_name();
    parser::Scanner scanner(text, Span::whole(text), syntax);
    for (;;) {
      const parser::Token token = scanner.next_with_keyword();
      const std::string_view written = token.span.in(text);
      if (token.kind == parser::Tok::kInvalid && written.find_first_of("'\"`/") == 0) break;
      const auto specified = reference.nextToken();
      if (token.kind == parser::Tok::kEndOfText && specified->getType() == antlr4::Token::EOF) break;
      if (static_cast<std::size_t>(token.kind) != specified->getType() || written != specified->getText()) {
        return absl::StrCat(to_string(syntax.dialect), ": the scanner gives ", written, ", not ", specified->getText());
      }
    }
  }
  return {};
}

/// A final comment makes the tokenizer scan the body, which it may otherwise skip.
bool a_deferred_body_ends_at_its_last_token(std::string_view body, const Syntax& syntax) {
  const auto end_of = [&](std::string_view ending) {
    const std::string text = absl::StrCat("CREATE VIEW v AS ", body, ending);
    parser::Tokens tokens;
    parser::tokenize(text, Span::whole(text), syntax, true, tokens);
    return tokens.back().span.end;
  };
  return end_of("") == end_of(" --");
}

std::string a_tree_or_an_error(std::string_view text) {
  const Place place = Place::whole("input", std::string(text));
  for (const Syntax& syntax : kSyntaxes) {
    const parser::Parsed parsed = parser::parse_statement(place, syntax);
    if ((parsed.statement == nullptr) != parsed.error.has_value()) return "neither a tree nor an error, or both";
    if (parsed.error && parsed.error->place.span.end > text.size()) return "the error lies outside the text";
    if (!a_deferred_body_ends_at_its_last_token(text, syntax)) return "as a view's body, it ends in the wrong place";
  }
  return {};
}

std::string no_view_is_passed_over(std::string_view script) {
  for (const Dialect dialect : {Dialect::kHive, Dialect::kSpark}) {
    const Warehouse warehouse = load("input.sql", absl::StrCat(kWarehouse, script), dialect);
    const Audit audit = warehouse.audit();
    std::ostringstream out;
    write_text(out, audit);
    const std::vector<ViewName> views = warehouse.views();
    for (const Lineage& lineage : warehouse.lineage(std::vector<Subject>(views.begin(), views.end()))) {
      if (!lineage.complete && lineage.errors.empty() && warehouse.errors().empty())
        return lineage.id->text + " is incomplete for no reason";
    }
    if (audit.coverage.analyzed < audit.coverage.views && audit.findings.empty()) return "a view was passed over";
  }
  return {};
}

std::string a_plan_has_every_view(std::string_view script) {
  const Dialect dialect = script.size() % 2 == 0 ? Dialect::kHive : Dialect::kSpark;
  const Warehouse warehouse = load("input.sql", absl::StrCat(kWarehouse, script), dialect);
  const std::vector<ViewName> views = warehouse.views();
  for (const Target target : kTargets) {
    const Plan plan = warehouse.plan({.target = target}).value.value();
    for (const ViewName& view : views) {
      if (view.database == "session" || view.database == "global_temp") continue;
      const std::string name = mask_secrets(absl::StrCat(view.database, ".", view.name));
      if (std::ranges::find(plan.objects, name, &Plan::Object::object) == plan.objects.end()) {
        return absl::StrCat(to_string(target), " leaves out ", name);
      }
    }
  }
  const std::vector<Subject> subjects(views.begin(), views.end());
  for (const ExpansionLanguage to : {ExpansionLanguage::kAnsi, ExpansionLanguage::kSpark, ExpansionLanguage::kTrino}) {
    for (const Expansion& translated : warehouse.expand(subjects, ExpansionStyle::kCte, to)) {
      if (translated.sql.empty() && translated.errors.empty()) return "no translation, and no reason";
    }
  }
  const Result<Readers> readers = warehouse.who("src");
  return readers.value || !readers.error.empty() ? "" : "no readers, and no reason";
}

std::string an_expansion_reads_the_same(std::string_view sql) {
  static const std::array warehouses = {std::pair(Dialect::kHive, load("hive.sql", kWarehouse, Dialect::kHive)),
                                        std::pair(Dialect::kSpark, load("spark.sql", kWarehouse, Dialect::kSpark))};
  for (const auto& [dialect, warehouse] : warehouses) {
    const std::array<Subject, 1> query = {Query{.sql = std::string(sql), .dialect = dialect}};
    const Lineage before = warehouse.lineage(query).front();
    for (const ExpansionStyle style : {ExpansionStyle::kSubquery, ExpansionStyle::kCte}) {
      const Expansion expansion = warehouse.expand(query, style).front();
      if (expansion.sql.empty() && expansion.errors.empty()) return "no expansion, and no reason";
      if (expansion.sql.empty() || expansion.sql.find(kSecretMask) != std::string::npos) continue;
      const std::array<Subject, 1> expanded = {Query{.sql = expansion.sql, .dialect = dialect}};
      const Lineage after = warehouse.lineage(expanded).front();
      if (!after.complete || !after.views.empty() || after.reads != before.reads ||
          !std::ranges::equal(after.paths, before.paths, {}, &Lineage::Path::uri, &Lineage::Path::uri)) {
        return "this reads something else: " + expansion.sql;
      }
    }
  }
  return {};
}

std::string canonical_locations_are_stable(std::string_view path) {
  using Globs = catalog::FileSystems::Globs;
  const catalog::FileSystems file_systems;
  const auto is_written = [](const auto& target) { return !target.is_guess; };
  if (std::ranges::count_if(file_systems.resolve(path, Globs::kExpand).targets, is_written) > 10'000)
    return "a glob passed its limit";
  const catalog::ResolvedPath once = file_systems.resolve(path, Globs::kLiteral);
  if (!once.unknown.empty()) return {};
  for (const auto& target : once.targets) {
    const std::string canonical = target.location.str();
    if (target.is_guess || canonical.find(kSecretMask) != std::string::npos) continue;
    const catalog::ResolvedPath twice = file_systems.resolve(canonical, Globs::kLiteral);
    if (std::ranges::none_of(twice.targets, [&](const auto& again) { return again.location.str() == canonical; })) {
      return canonical + " changes when it is read again";
    }
  }
  return {};
}

std::string survives_a_snapshot(const Result<Warehouse>& read, std::string_view text) {
  if (!read.value) return read.error.empty() ? "refused for no reason" : "";
  std::ostringstream snapshot;
  read.value->snapshot(snapshot);
  const Result<Warehouse> again = Warehouse::load({{"snapshot.jsonl", snapshot.str()}}, {.threads = 1});
  if (!again.value && !antlrcpp::Utf8::strictDecode(text) && again.error.ends_with("as UTF-8")) return {};
  if (!again.value) return "its snapshot is refused: " + again.error;
  return again.value->audit().coverage.views == read.value->audit().coverage.views ? ""
                                                                                   : "its snapshot has other views";
}

/// A file's shape picks its reader, so this reaches each one that the fuzzer has a sample for.
std::string a_file_survives_a_snapshot(std::string_view text) {
  const Source file{"input.txt", std::string(text)};
  const auto is_silent = [](const auto& result) { return !result.value && result.error.empty(); };
  if (is_silent(read_baseline(file)) || is_silent(read_queries(file)) || is_silent(read_questions(file))) {
    return "refused for no reason";
  }
  return survives_a_snapshot(Warehouse::load({file}, {.threads = 1}), text);
}

/// Whatever a file of this name holds, its gaps point into it, and its snapshot has the same views and is as complete.
std::string gaps_hold(const std::string& name, std::string_view text) {
  const Result<Warehouse> read = Warehouse::load({{name, std::string(text)}}, {.threads = 1});
  if (std::string breach = survives_a_snapshot(read, text); !breach.empty() || !read.value) return breach;
  const Coverage coverage = read.value->audit().coverage;
  if (!read.value->errors().empty() && coverage.is_complete()) return "an error leaves the audit complete";
  for (const Error& error : read.value->errors()) {
    // A manifest's errors point into the files of its models.
    const bool is_placed = name == "manifest.json" ? !error.position.file.empty() : error.position.file == name;
    if (!is_placed) return "an error names another file: " + error.message;
  }
  std::ostringstream snapshot;
  read.value->snapshot(snapshot);
  const Result<Warehouse> again = Warehouse::load({{"snapshot.jsonl", snapshot.str()}}, {.threads = 1});
  return again.value && again.value->audit().coverage.is_complete() && !coverage.is_complete()
             ? "its snapshot loses a gap"
             : "";
}

/// No text hides a definition that stands after it, and none makes the search point outside it.
std::string a_definition_is_found(std::string_view text) {
  if (sources::find_definition(text).value_or(0) > text.size()) return "a definition lies past the end";
  const std::string longer = absl::StrCat(text, "\n\nCREATE VIEW v AS SELECT 1");
  return sources::find_definition(longer) ? "" : "the definition after it is not found";
}

std::string a_metastore_survives_a_snapshot(std::string_view script) {
  const ScriptedMetastore server(script);
  const Options options{.settings = {{"viewshed.metastore.connections", "1"},
                                     {"hive.metastore.failure.retries", "0"},
                                     {"hive.metastore.client.socket.timeout", "5s"},
                                     {"hive.thrift.client.max.message.size", "10mb"}},
                        .threads = 1};
  return survives_a_snapshot(Warehouse::load({{server.uri()}}, options), script);
}

}  // namespace

std::span<const Law> laws() {
  static constexpr auto kLaws = std::to_array<Law>({
      {"lexer", lexers_agree},
      {"parser", a_tree_or_an_error},
      {"resolver", no_view_is_passed_over},
      {"expansion", an_expansion_reads_the_same},
      {"plans", a_plan_has_every_view},
      {"locations", canonical_locations_are_stable},
      {"readers", a_file_survives_a_snapshot},
      {"script", [](std::string_view text) { return gaps_hold("input.sql", text); }},
      {"notebook", [](std::string_view text) { return gaps_hold("notebook.sql", text); }},
      {"python", [](std::string_view text) { return gaps_hold("input.py", text); }},
      {"scala", [](std::string_view text) { return gaps_hold("input.scala", text); }},
      {"ipynb", [](std::string_view text) { return gaps_hold("input.ipynb", text); }},
      {"shell", [](std::string_view text) { return gaps_hold("input.sh", text); }},
      {"yaml", [](std::string_view text) { return gaps_hold("input.yml", text); }},
      {"dbt-model", [](std::string_view text) { return gaps_hold("model.sql", text); }},
      {"dbt-manifest", [](std::string_view text) { return gaps_hold("manifest.json", text); }},
      {"definitions", a_definition_is_found},
      {"metastore", a_metastore_survives_a_snapshot},
  });
  return kLaws;
}

const Law& law(std::string_view name) {
  const auto found = std::ranges::find(laws(), name, &Law::name);
  if (found == laws().end()) throw std::invalid_argument(absl::StrCat("there is no law called ", name));
  return *found;
}

}  // namespace viewshed::test
