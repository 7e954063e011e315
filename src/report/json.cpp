#include "report/json.h"

#include <algorithm>
#include <array>
#include <ostream>

#include "viewshed/engine.h"
#include "viewshed/write.h"

namespace viewshed::report {
namespace {

void add_position(Json& object, const Position& position) {
  set_if_any(object, "file", position.file);
  if (position.line == 0) return;
  object["line"] = position.line;
  object["column"] = position.column;
}

}  // namespace

std::string dump(const Json& json) { return json.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace); }

Json json_of(const Position& position) {
  Json json = Json::object();
  add_position(json, position);
  return json;
}

Json json_of(const Error& error) {
  Json json = {{"code", error.code}, {"message", error.message}};
  add_position(json, error.position);
  return json;
}

Json json_of(const Lineage::Path& path) {
  Json json = {{"uri", path.uri}};
  set_if_any(json, "location", path.location);
  return json;
}

Json json_of(const Coverage::Declined& declined) {
  Json json = {{"object", declined.object}};
  set_if_any(json, "estate", declined.estate);
  json["reason"] = declined.reason;
  set_if_any(json, "position", json_of(declined.position));
  return json;
}

Json json_of(const Access& access) {
  Json json = {{"table", access.terms.table}, {"principals", access.principals}};
  json.update(json_of(access.terms));
  json.erase("principal");
  set_if_any(json, "because", access.because);
  return json;
}

Json json_of(const Diff::Break& view) {
  return json_of(Coverage::Declined{view.object, view.estate, view.reason, view.position});
}

Json json_of(const Admission& admission) {
  Json json = {{"principal", admission.principal}};
  if (admission.count > 0) json["count"] = admission.count;
  set_if_any(json, "by", admission.by);
  return json;
}

Json json_of(const AssertionResult& result) { return {{"name", result.name}, {"status", to_string(result.status)}}; }

Json json_of(const Finding& finding) {
  Json json = {
      {"rule", finding.rule}, {"severity", to_string(finding.severity)}, {"confidence", to_string(finding.confidence)}};
  set_if_any(json, "object", finding.object);
  set_if_any(json, "estate", finding.estate);
  set_if_any(json, "target", finding.target);
  set_if_any(json, "target_estate", finding.target_estate);
  set_if_any(json, "uri", finding.uri);
  if (finding.relation) json["relation"] = to_string(*finding.relation);
  set_if_any(json, "mount", finding.mount);
  if (finding.tables_count > 0) {
    json["tables"] = finding.tables;
    json["tables_count"] = finding.tables_count;
  }
  set_if_any(json, "columns", finding.columns);
  set_if_any(json, "labels", finding.data_labels);
  if (finding.reached_by_count) {
    json["reached_by"] = finding.reached_by;
    json["reached_by_count"] = *finding.reached_by_count;
  }
  if (finding.exposed_to_count) {
    json["exposed_to"] = finding.exposed_to;
    json["exposed_to_count"] = *finding.exposed_to_count;
    if (!finding.exposed_to.empty()) set_if_any(json, "chain", finding.chain);
  }
  set_if_any(json, "exposed_to_digest", finding.exposed_to_digest);
  if (finding.everyone) json["everyone"] = true;
  set_if_any(json, "admitted", array_of(finding.admitted));
  if (finding.uses) json.update({{"used_by", finding.used_by}, {"uses", *finding.uses}});
  json["message"] = finding.message;
  set_if_any(json, "position", json_of(finding.position));
  set_if_any(json, "notes", finding.notes);
  set_if_any(json, "help", finding.help);
  set_if_any(json, "fix", finding.fix);
  if (finding.would_lose_count) {
    json["would_lose"] = finding.would_lose;
    json["would_lose_count"] = *finding.would_lose_count;
  }
  set_if_any(json, "kept_by", finding.kept_by);
  set_if_any(json, "because", finding.because);
  set_if_any(json, "cause", finding.cause);
  json["fingerprint"] = finding.fingerprint;
  return json;
}

Json json_of(const Coverage& coverage) {
  Json json = {{"tables", coverage.tables},
               {"views", coverage.views},
               {"analyzed", coverage.analyzed},
               {"declined", array_of(coverage.declined)},
               {"complete", coverage.is_complete()}};
  set_if_any(json, "broken", coverage.broken);
  for (const auto& [file, reason] : coverage.unread) json["unread"].push_back({{"file", file}, {"reason", reason}});
  for (const auto& [database, estate, tables, views_count] : coverage.missing) {
    Json missing = {{"database", database}, {"tables", tables}, {"views_count", views_count}};
    set_if_any(missing, "estate", estate);
    json["missing"].push_back(std::move(missing));
  }
  set_if_any(json, "unknown_paths", array_of(coverage.unknown_paths));
  set_if_any(json, "undecided", array_of(coverage.undecided));
  for (const auto& [object, estate, reason] : coverage.accepted) {
    json["accepted"].push_back(json_of(Coverage::Declined{object, estate, reason}));
  }
  set_if_any(json, "assumptions", coverage.assumptions);
  set_if_any(json, "skipped_files", coverage.skipped_files);
  if (coverage.skipped_statements > 0) json["skipped_statements"] = coverage.skipped_statements;
  set_if_any(json, "notes", coverage.notes);
  set_if_any(json, "warnings", array_of(coverage.warnings));
  return json;
}

Json json_of(const Hidden::Ignored& ignored) {
  Json json = {{"reason", ignored.reason}};
  set_if_any(json, "expires", ignored.expires);
  json["finding"] = json_of(ignored.finding);
  return json;
}

Json json_of(const Hidden& hidden) {
  Json json = Json::object();
  if (hidden.baseline > 0) json["baseline"] = hidden.baseline;
  if (hidden.filtered > 0) json["filtered"] = hidden.filtered;
  if (!hidden.ignored.empty()) json["ignored"] = hidden.ignored.size();
  return json;
}

}  // namespace viewshed::report

namespace viewshed {
namespace {

using report::array_of;
using report::dump;
using report::Json;
using report::json_of;
using report::set_if_any;
using report::write_array;

constexpr int kAuditFormatVersion = 1;

/// The keys that every answer starts with.
Json answer_to(const std::optional<Id>& id, const std::string& estate = {}) {
  Json json = Json::object();
  if (id) {
    const bool is_value = id->is_json && Json::accept(id->text);
    json["id"] = is_value ? Json::parse(id->text) : Json(id->text);
  }
  set_if_any(json, "estate", estate);
  return json;
}

/// The keys that end a report.
void write_scope(std::ostream& out, const Hidden& hidden, const Coverage& coverage) {
  if (!hidden.ignored.empty()) write_array(out, "ignored", hidden.ignored);
  if (const Json counts = json_of(hidden); !counts.empty()) out << ",\n" << R"( "hidden":)" << dump(counts);
  out << ",\n" << R"( "coverage":)" << dump(json_of(coverage)) << "}\n";
}

}  // namespace

void write_json(std::ostream& out, const Audit& audit) {
  out << R"({"version":)" << kAuditFormatVersion;
  write_array(out, "findings", audit.findings);
  if (!audit.fixed.empty()) write_array(out, "fixed", audit.fixed);
  if (!audit.assertions.empty()) write_array(out, "assertions", audit.assertions);
  write_scope(out, audit.hidden, audit.coverage);
}

void write_json(std::ostream& out, const Diff& diff) {
  out << R"({"version":)" << kAuditFormatVersion;
  write_array(out, "new", diff.added);
  write_array(out, "widened", diff.widened);
  write_array(out, "fixed", diff.fixed);
  write_array(out, "breaks", diff.breaks);
  write_array(out, "gains", diff.gains);
  write_array(out, "losses", diff.losses);
  write_scope(out, diff.hidden, diff.coverage);
}

namespace {

/// Nearly all of a lineage is plain names. Making each a value of the library's would cost a fifth of a run.
void append_json(std::string& json, const std::string& text) {
  static constexpr std::array<bool, 256> kIsPlain = [] {
    std::array<bool, 256> table{};
    for (unsigned char c = ' '; c <= '~'; ++c) table[c] = c != '"' && c != '\\';
    return table;
  }();
  if (std::ranges::all_of(text, [](char c) { return kIsPlain[static_cast<unsigned char>(c)]; })) {
    json.push_back('"');
    json.append(text).push_back('"');
  } else {
    json += dump(text);
  }
}

void append_json(std::string& json, const std::vector<std::string>& texts) {
  json.push_back('[');
  for (const std::string& text : texts) {
    if (&text != texts.data()) json.push_back(',');
    append_json(json, text);
  }
  json.push_back(']');
}

void append_json(std::string& json, const Lineage::Column& column) {
  append_json(json += R"({"name":)", column.name);
  append_json(json += R"(,"type":)", column.type);
  append_json(json += R"(,"sources":)", column.sources);
  append_json(json += R"(,"influences":)", column.influences);
  json.push_back('}');
}

}  // namespace

void write_json(std::ostream& out, const Lineage& lineage) {
  Json json = answer_to(lineage.id, lineage.estate);
  json["reads"] = lineage.reads;
  json["views"] = lineage.views;
  json["paths"] = array_of(lineage.paths);
  set_if_any(json, "unresolved", lineage.unresolved);
  set_if_any(json, "writes", lineage.writes);
  std::string text = dump(json);
  text.pop_back();
  text += R"(,"columns":[)";
  for (const Lineage::Column& column : lineage.columns) {
    if (&column != lineage.columns.data()) text.push_back(',');
    append_json(text, column);
  }
  out << text << R"(],"complete":)" << (lineage.complete ? "true" : "false") << R"(,"errors":)"
      << dump(array_of(lineage.errors)) << "}\n";
}

namespace {

/// A plan is JSON already, and all in ASCII.
std::string dump_with_plan(const Json& answer, const std::string& plan) {
  std::string text = dump(answer);
  if (!plan.empty()) text.insert(text.size() - 1, R"(,"plan":)" + plan);
  return text;
}

}  // namespace

void write_json(std::ostream& out, const Expansion& expansion) {
  Json json = answer_to(expansion.id, expansion.estate);
  set_if_any(json, "sql", expansion.sql);
  json["errors"] = array_of(expansion.errors);
  if (!expansion.notes.empty()) json["notes"] = expansion.notes;
  out << dump_with_plan(json, expansion.plan) << '\n';
}

void write_json(std::ostream& out, const Decision& decision) {
  Json json = answer_to(decision.id);
  json["verdict"] = to_string(decision.verdict);
  json["reasons"] = decision.reasons;
  if (decision.visible) json["visible"] = *decision.visible;
  report::set_if_any(json, "warnings", decision.warnings);
  out << dump(json) << '\n';
}

void write_json(std::ostream& out, const Analysis& analysis) {
  Json json = answer_to(analysis.id);
  json["verdict"] = to_string(analysis.verdict);
  json["reasons"] = analysis.reasons;
  set_if_any(json, "sql", analysis.sql);
  Json& columns = json["columns"] = Json::array();
  for (const Column& column : analysis.columns) columns.push_back({{"name", column.name}, {"type", column.type}});
  json["reads"] = analysis.reads;
  json["views"] = analysis.views;
  json["paths"] = array_of(analysis.paths);
  set_if_any(json, "writes", analysis.writes);
  Json& obligations = json["obligations"] = Json::array();
  for (const Obligation& obligation : analysis.obligations) {
    Json each = {{"kind", obligation.kind == Obligation::Kind::kMask ? "mask" : "row-filter"},
                 {"table", obligation.table}};
    set_if_any(each, "column", obligation.column);
    set_if_any(each, "expression", obligation.expression);
    set_if_any(each, "policy", obligation.policy);
    obligations.push_back(std::move(each));
  }
  json["findings"] = array_of(analysis.findings);
  json["complete"] = analysis.complete;
  json["errors"] = array_of(analysis.errors);
  out << dump_with_plan(json, analysis.plan) << '\n';
}

void write_json(std::ostream& out, const Parse& parse) {
  Json json = answer_to(parse.id);
  json["ok"] = parse.ok;
  json["errors"] = array_of(parse.errors);
  out << dump(json) << '\n';
}

}  // namespace viewshed
