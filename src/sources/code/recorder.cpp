#include "sources/code/recorder.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/wording.h"
#include "parser/boundaries.h"
#include "parser/parser.h"
#include "sources/code/tokens.h"
#include "sources/definitions.h"
#include "sources/engines.h"
#include "sources/script/path_uses.h"
#include "sources/script/step.h"
#include "sources/script/words.h"

namespace viewshed::sources::code {
namespace {

/// The same size, with blanks for each comment of SQL that starts a word.
std::string without_comments(std::string_view sql) {
  std::string text(sql);
  for (std::size_t at = 0; at < sql.size(); ++at) {
    const std::string_view rest = sql.substr(at);
    const bool is_line = rest.starts_with("--");
    if ((!is_line && !rest.starts_with("/*")) || (at > 0 && !absl::ascii_isspace(sql[at - 1]))) continue;
    const std::size_t end = is_line ? rest.find('\n') : rest.find("*/");
    // It may be an option of a command, or a glob.
    if (end == std::string_view::npos) break;
    const std::size_t size = is_line ? end : end + 2;
    text.replace(at, size, size, ' ');
    at += size - 1;
  }
  return text;
}

/// Where `sql` first has a definition at the start of a statement, and not within a sentence.
std::optional<std::size_t> find_defining_statement(std::string_view sql) {
  const std::string plain = without_comments(sql);
  const std::string_view text = plain;
  const std::string_view start = absl::StripAsciiWhitespace(text);
  // The rest may be added later, and nobody writes prose in capitals.
  if (start.starts_with("CREATE ") && parser::starts_with_definition(start) &&
      (text.ends_with(' ') || start.ends_with('}'))) {
    return static_cast<std::size_t>(start.data() - text.data());
  }
  constexpr int kMostSentences = 8;
  std::size_t from = 0;
  for (int i = 0; i < kMostSentences; ++i) {
    const std::optional<std::size_t> found = find_definition(text.substr(from));
    if (!found) break;
    const std::size_t at = from + *found;
    const std::size_t before = text.substr(0, at).find_last_not_of(" \t\u00A0");
    if (before == std::string_view::npos || absl::StrContains("\r\n;\"'|", text[before])) return at;
    from = at + 1;
  }
  return std::nullopt;
}

bool changes_session(std::string_view sql) {
  sql = absl::StripLeadingAsciiWhitespace(sql);
  const std::string verb =
      absl::AsciiStrToLower(std::string_view(sql.begin(), std::ranges::find_if_not(sql, absl::ascii_isalpha)));
  return is_any_of(verb, {"use", "set", "reset"});
}

bool may_change_catalog(std::string_view sql) {
  const std::string lower = absl::AsciiStrToLower(sql);
  const std::vector<std::string_view> words = absl::StrSplit(lower, absl::ByAnyChar(" \t\r\n;"));
  return std::ranges::any_of(words, [](std::string_view word) { return word == "use" || word == "catalog"; });
}

/// Old notebooks put the keys of a bucket before its name.
std::string without_credentials(std::string uri) {
  const std::size_t authority = uri.find("://");
  const std::size_t keys_end = uri.rfind('@');
  if (!uri.starts_with("s3") || authority == std::string::npos || keys_end == std::string::npos) return uri;
  const bool has_keys = uri.find(':', authority + 3) < std::min(keys_end, uri.find('/', authority + 3));
  return has_keys ? uri.erase(authority + 3, keys_end - authority - 2) : uri;
}

/// The `name` of the first `${name}`. Empty if there is none.
std::string_view first_placeholder(std::string_view text) {
  text.remove_prefix(std::min(text.find("${"), text.size()));
  const std::size_t size = size_of_placeholder(text);
  return size == 0 ? std::string_view() : text.substr(2, size - 3);
}

}  // namespace

Recorder::Recorder(const InputFile& file, const Notebook& notebook, Reading& reading)
    : file_(file),
      kind_(notebook.kind),
      reading_(reading),
      engines_(engines_of(notebook, file)),
      script_{.text = file.text, .database = file.database} {}

void Recorder::add_piece(Place sql) {
  if (context_.is_included && !changes_session(sql.text())) return;
  if (!current_catalog_.empty() && may_change_catalog(sql.text())) current_catalog_.clear();
  if (context_.is_conditional || context_.follows_return || context_.follows_exit) {
    script_.conditional_pieces.push_back(pieces_.size());
  }
  defines_ = defines_ || find_defining_statement(sql.text());
  pieces_.push_back(std::move(sql));
}

void Recorder::run_cell(const Place& sql) {
  if (engines_.is_unrelated() || absl::StripAsciiWhitespace(sql.text()).empty()) return;
  runs_in_spark_ = true;
  if (!context_.is_included) return add_piece(sql);
  parser::StatementSplitter splitter(sql);
  while (const auto statement = splitter.next({.dialect = Dialect::kSpark})) add_piece(sql.at(statement->span));
}

void Recorder::run_in_spark(const Text& sql, std::string_view code) {
  const std::string_view statement = absl::StripAsciiWhitespace(sql.view());
  if (statement.empty()) return;
  if (size_of_placeholder(statement) == 0) {
    runs_in_spark_ = true;
    if (!context_.is_included) dismiss(sql);
    statements_run_.emplace(sql.view());
    Place piece = origins_.lay_out(sql, code);
    std::vector<catalog::PathUse> uses;
    if (find_path_query(statement)) script::add_path_uses(piece, {Dialect::kSpark}, uses);
    for (const catalog::PathUse& use : uses) add_read(use);
    return add_piece(std::move(piece));
  }
  if (unknown_statement_ || context_.is_included) return;
  unknown_statement_ = {ProblemCode::kUnreadFile,
                        absl::StrCat("the statement that this call runs is not known; give it with --set ",
                                     first_placeholder(statement), "=…, or write it as a string here"),
                        origins_.excerpt_of(code)};
}

void Recorder::run_one_in_spark(std::span<const Text> choices, std::string_view code) {
  const bool was_conditional = std::exchange(context_.is_conditional, true);
  for (const Text& sql : choices) {
    // A variable is often used for one statement after another, and its old value then seems a choice.
    statements_run_.contains(sql.view()) ? dismiss(sql) : run_in_spark(sql, code);
  }
  context_.is_conditional = was_conditional;
}

void Recorder::run_in_client(const Text& sql, std::string_view database, std::string_view code) {
  if (engines_.has_only_other_clients()) return dismiss(sql);
  if (context_.is_included) return;
  const std::string_view statement = absl::StripAsciiWhitespace(sql.view());
  const bool is_whole =
      !statement.starts_with("${") && (find_defining_statement(statement) || find_path_query(statement));
  if (!is_whole && !parser::starts_with_definition(statement) && !changes_session(statement)) return;
  if (!is_whole && !engines_.warehouse) return;
  dismiss(sql);
  if (!database.empty()) use_database(database, code);
  add_piece(origins_.lay_out(sql, code));
  if (!database.empty()) use_database(file_.database, code);
}

void Recorder::use_database(std::string_view database, std::string_view code) {
  add_piece(origins_.lay_out(Text(absl::StrCat("USE ", database)), code));
}

void Recorder::use_catalog(std::string_view catalog, std::string_view code) {
  use_database(absl::StrCat("CATALOG ", catalog), code);
  if (!context_.is_conditional) current_catalog_ = catalog;
}

void Recorder::set(std::string_view key, std::string_view value, std::string_view code) {
  if (value.empty() || absl::StrContains(value, absl::StrCat("${", key, "}")) || absl::StrContains(value, ';')) return;
  settings_.emplace_back(pieces_.size(), key);
  add_piece(origins_.lay_out(Text(absl::StrCat("SET ", key, "=", value)), code));
}

void Recorder::add_relation(CodeRelation relation, std::string_view code) {
  if (context_.is_included || relation.name.empty()) return;
  runs_in_spark_ = true;
  relation.pieces_before = pieces_.size();
  relation.place = origins_.excerpt_of(code);
  script_.code_relations.push_back(std::move(relation));
}

void Recorder::add_read(const catalog::PathUse& use) {
  // Other connectors take the name of a table or a topic there.
  const bool names_files = script::is_file_format(use.format) && use.format != "iceberg";
  const bool may_be_files = names_files || is_any_of(use.format, {"", "cloudfiles"}) || absl::StrContains(use.uri, '/');
  if (use.writes || use.uri.empty() || !may_be_files) return;
  std::string relation =
      names_files ? absl::StrCat(use.format, ".`", absl::StrReplaceAll(use.uri, {{"`", "``"}}), "`")
                  : absl::StrCat("read_files('", absl::StrReplaceAll(use.uri, {{"\\", "\\\\"}, {"'", "\\'"}}), "')");
  reads_.push_back(std::make_shared<const std::set<std::string>>(std::set{std::move(relation)}));
}

std::size_t Recorder::read_again(const Reads& reads) {
  if (!reads) return 0;
  reads_.push_back(reads);
  return reads->size();
}

Reads Recorder::reads_since(std::size_t first) {
  if (first >= reads_.size()) return nullptr;
  if (first + 1 < reads_.size()) {
    std::set<std::string> all;
    for (const Reads& each : std::span(reads_).subspan(first)) all.insert(each->begin(), each->end());
    // Joined, so that the expressions around this one need not join them again.
    reads_.resize(first);
    reads_.push_back(std::make_shared<const std::set<std::string>>(std::move(all)));
  }
  return reads_.back();
}

void Recorder::add_view_of_reads(const CodeRelation& relation, const Reads& reads, std::string_view code) {
  std::vector<std::string> parts = script::split_name(relation.name);
  if (!reads || parts.empty()) return;
  std::string_view kind = "MATERIALIZED";
  if (relation.temporary) {
    kind = parts.size() > 1 ? "GLOBAL TEMPORARY" : "TEMPORARY";
    parts.erase(parts.begin(), parts.end() - 1);
  }
  runs_in_spark_ = true;
  const Text sql(absl::StrCat("CREATE OR REPLACE ", kind, " VIEW `", absl::StrJoin(parts, "`.`"),
                              "$reads` AS SELECT * FROM ", absl::StrJoin(*reads, " UNION ALL BY NAME SELECT * FROM ")));
  add_piece(origins_.lay_out(sql, code));
}

void Recorder::add_path_use(catalog::PathUse use, std::string_view code) {
  add_read(use);
  if (context_.is_included || use.uri.empty() || use.uri.starts_with("${")) return;
  if (!seen_.emplace(code.data(), absl::StrCat(use.writes, use.uri)).second) return;
  use.place = origins_.excerpt_of(code);
  reading_.facts.path_uses.push_back(std::move(use));
}

void Recorder::add_mount(std::string point, std::string source, std::string_view code) {
  source = without_credentials(std::move(source));
  point = std::string(absl::StripPrefix(point, "dbfs:"));
  const std::string both = absl::StrCat(source, " ", point);
  if (context_.is_included || source.empty() || !seen_.emplace(code.data(), both).second) return;
  reading_.facts.is_databricks = true;
  // Paths under a mount that is left out stay unknown, which is a gap wherever it matters.
  if (absl::StrContains(source, "${")) unknown_mounts_.emplace(absl::StripSuffix(point, "/"));
  if (absl::StrContains(both, "${") || !point.starts_with('/')) {
    if (!seen_.emplace(code.data(), "").second || first_placeholder(both).empty()) return;
    reading_.report.warnings.push_back(
        {ProblemCode::kUndefinedVariable,
         absl::StrCat("this mount is left out, since it is not constant; give --set ", first_placeholder(both), "=…"),
         origins_.excerpt_of(code)});
    return;
  }
  reading_.facts.mounts.push_back({std::move(point), std::move(source), origins_.excerpt_of(code)});
}

void Recorder::note_string(const Text& text) {
  if (context_.is_included) return;
  const std::optional<std::size_t> definition = find_defining_statement(text.view());
  const std::optional<std::size_t> at = definition ? definition : find_path_query(text.view());
  const char* word = at ? text.origin(*at) : nullptr;
  if (word == nullptr) return;
  if (!definition) path_queries_.insert(word);
  Place place = origins_.place_of({word, 1});
  if (place.source->name() == file_.text.source->name()) definitions_.emplace(word, std::move(place));
}

void Recorder::dismiss(const Text& text) {
  const std::string_view bytes = text.view();
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    if (absl::ascii_isalpha(bytes[at]) && (at == 0 || !absl::ascii_isalpha(bytes[at - 1]))) {
      accounted_for_.insert(text.origin(at));
    }
  }
}

void Recorder::pass_over(const Place& code, std::string_view reason) {
  if (context_.is_included || engines_.is_unrelated()) return;
  if (const std::optional<std::size_t> at = find_definition(code.text())) {
    add_gap(std::string(reason), code.text().substr(*at, 1));
  }
}

void Recorder::add_gap(std::string reason, std::string_view code) {
  if (context_.is_included || !seen_.emplace(code.data(), reason).second) return;
  reading_.leave_unread(std::move(reason), origins_.excerpt_of(code));
}

void Recorder::drop_unused_settings() {
  absl::flat_hash_set<std::string> used;
  for (const Place& piece : pieces_) {
    const std::string_view sql = piece.text();
    for (std::size_t at = sql.find("${"); at != std::string_view::npos; at = sql.find("${", at + 1)) {
      used.emplace(first_placeholder(sql.substr(at)));
    }
  }
  // They may hold secrets, and say nothing of the warehouse.
  for (const auto& [index, key] : settings_) {
    if (!used.contains(key) && !key.ends_with(".warehouse.dir"))
      pieces_[index] = Place::whole(file_.text.source->name(), "");
  }
}

void Recorder::report_strings() {
  std::erase_if(definitions_, [this](const auto& entry) { return accounted_for_.contains(entry.first); });
  if (engines_.is_unrelated()) return;
  if (definitions_.empty()) {
    if (unknown_statement_ && defines_) reading_.report.errors.push_back(*unknown_statement_);
    return;
  }
  if (!engines_.spark && !engines_.warehouse && !other_engine_in(file_.text).empty()) return;
  const auto order = [](const auto& entry) {
    const LineColumn at = entry.second.source->position(entry.second.span.begin);
    return std::tuple(at.line, at.column);
  };
  const std::size_t more = definitions_.size() - 1;
  const auto& [word, place] = *std::ranges::min_element(definitions_, {}, order);
  reading_.leave_unread(
      absl::StrCat("a string holds ", path_queries_.contains(word) ? "a read by path" : "a definition or a grant",
                   ", but viewshed found no call that runs it and so did not analyse it",
                   more > 0 ? absl::StrCat(" (the same goes for ", count_of(more, "more string"), ")") : "",
                   "; give it to spark.sql directly, move it to a .sql file, or [[skip]] the file in viewshed.toml"),
      origins_.excerpt_of(place.text()));
}

void Recorder::finish() && {
  report_strings();
  drop_unused_settings();
  std::erase_if(reading_.facts.mounts, [this](const catalog::Mount& mount) {
    return unknown_mounts_.contains(absl::StripSuffix(mount.mount_point, "/"));
  });
  const bool is_databricks = kind_ == Notebook::Kind::kDatabricks;
  catalog::LoadReport& report = reading_.report;
  if (std::ranges::all_of(pieces_, &Span::empty, &Place::span) && script_.code_relations.empty()) {
    const bool says_nothing = reading_.facts.mounts.empty() && reading_.facts.path_uses.empty() &&
                              report.errors.empty() && report.warnings.empty();
    if (says_nothing) report.files_skipped.push_back(file_.text.source->name());
    reading_.facts.is_databricks |= is_databricks && !says_nothing;
    return;
  }
  const bool is_assumed =
      is_databricks ? !file_.has_dialect || file_.dialect != Dialect::kSpark : !file_.has_dialect && runs_in_spark_;
  if (is_assumed) {
    report.assumptions.emplace_back(is_databricks ? "Read as Databricks notebooks, in Spark SQL"
                                                  : "Read as notebooks or Spark jobs, in Spark SQL");
  }
  reading_.facts.is_databricks |= is_databricks;
  reading_.leaves_dialect_open = !file_.has_dialect && !is_assumed;
  script_.dialect = is_assumed ? Dialect::kSpark : file_.dialect;
  script_.is_databricks = reading_.facts.is_databricks;
  script_.pieces = std::move(pieces_);
  script_.is_job = true;
  reading_.scripts.push_back(std::move(script_));
}

}  // namespace viewshed::sources::code
