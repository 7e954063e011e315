#include "api/masking.h"

#include <type_traits>

#include "base/secrets.h"

// Each function binds every member by name, so a member that is added to a result does not compile until it is masked.
namespace viewshed::api {

static void mask(Position& position);
static void mask(Id& id);
static void mask(Lineage::Path& path);
static void mask(Lineage::Use& use);
static void mask(Lineage::Column& column);
static void mask(Label& label);
static void mask(Hidden::Ignored& ignored);
static void mask(Coverage::Declined& declined);
static void mask(Coverage::Unread& unread);
static void mask(Coverage::Missing& missing);
static void mask(Coverage::Accepted& accepted);
static void mask(Coverage& coverage);
static void mask(Plan::Object& object);
static void mask(Plan::Fix& fix);
static void mask(Plan::Crossing& crossing);
static void mask(Plan::AccessChange& change);
static void mask(Plan::File& file);

template <typename Value>
  requires std::is_scalar_v<Value>
static void mask(Value& /*holds_no_text*/) {}

template <typename Item>
static void mask(std::vector<Item>& items) {
  for (Item& item : items) mask(item);
}

template <typename Value>
static void mask(std::optional<Value>& value) {
  if (value) mask(*value);
}

template <typename... Members>
static void mask_all(Members&... members) {
  (mask(members), ...);
}

void mask(std::string& text) {
  if (!text.empty()) text = mask_secrets(text);
}

void mask(Position& position) {
  auto& [file, line, column] = position;
  mask_all(file, line, column);
}

void mask(Id& id) {
  auto& [text, is_json] = id;
  mask_all(text, is_json);
}

void mask(Error& error) {
  auto& [code, message, position] = error;
  mask_all(code, message, position);
}

void mask(Lineage::Path& path) {
  auto& [uri, location] = path;
  mask_all(uri, location);
}

void mask(Lineage::Use& use) {
  auto& [estate, dataset, is_path, column, role] = use;
  mask_all(estate, dataset, is_path, column, role);
}

void mask(Lineage::Column& column) {
  auto& [name, type, sources, influences, uses] = column;
  mask_all(name, type, sources, influences, uses);
}

void mask(Lineage& lineage) {
  auto& [id, estate, reads, views, paths, unresolved, writes, columns, complete, errors, row_uses, is_view] = lineage;
  mask_all(id, estate, reads, views, paths, unresolved, writes, columns, complete, errors, row_uses, is_view);
}

void mask(Expansion& expansion) {
  auto& [id, estate, sql, errors] = expansion;
  mask_all(id, estate, sql, errors);
}

void mask(Parse& parse) {
  auto& [id, ok, errors] = parse;
  mask_all(id, ok, errors);
}

void mask(Label& label) {
  auto& [position, before, marked, after, message, end_column] = label;
  mask_all(position, before, marked, after, message, end_column);
}

void mask(Finding& finding) {
  auto& [rule, severity, confidence, object, estate, target, target_estate, uri, relation, mount, tables, tables_count,
         columns, reached_by, reached_by_count, exposed_to, exposed_to_count, message, position, notes, help, fix,
         would_lose, would_lose_count, fingerprint, labels, chain] = finding;
  mask_all(rule, severity, confidence, object, estate, target, target_estate, uri, relation, mount, tables,
           tables_count, columns, reached_by, reached_by_count, exposed_to, exposed_to_count, message, position, notes,
           help, fix, would_lose, would_lose_count, fingerprint, labels, chain);
}

void mask(Decision& decision) {
  auto& [id, verdict, reasons, visible] = decision;
  mask_all(id, verdict, reasons, visible);
}

void mask(Reader& reader) {
  auto& [table, principal, route, via, columns, masked, filtered, verdict, conditions, model, estate, target_estate] =
      reader;
  mask_all(table, principal, route, via, columns, masked, filtered, verdict, conditions, model, estate, target_estate);
}

void mask(Access& access) {
  auto& [terms, principals, principals_count] = access;
  mask_all(terms, principals, principals_count);
}

void mask(Coverage::Declined& declined) {
  auto& [object, estate, reason, position] = declined;
  mask_all(object, estate, reason, position);
}

void mask(Coverage& coverage) {
  auto& [tables, views, analyzed, declined, broken, skipped_files, skipped_statements, notes, warnings, unread, missing,
         accepted, assumptions] = coverage;
  mask_all(tables, views, analyzed, declined, broken, skipped_files, skipped_statements, notes, warnings, unread,
           missing, accepted, assumptions);
}

void mask(Coverage::Unread& unread) {
  auto& [file, reason] = unread;
  mask_all(file, reason);
}

void mask(Coverage::Missing& missing) {
  auto& [database, estate, tables, views_count] = missing;
  mask_all(database, estate, tables, views_count);
}

void mask(Coverage::Accepted& accepted) {
  auto& [object, estate, reason] = accepted;
  mask_all(object, estate, reason);
}

void mask(Hidden::Ignored& ignored) {
  auto& [finding, reason, expires] = ignored;
  mask_all(finding, reason, expires);
}

void mask(Hidden& hidden) {
  auto& [ignored, baseline, filtered] = hidden;
  mask_all(ignored, baseline, filtered);
}

void mask(Audit& audit) {
  auto& [findings, coverage, hidden, fixed] = audit;
  mask_all(findings, coverage, hidden, fixed);
}

void mask(Analysis& analysis) {
  // `sql` is to be run. Its views were seen to hold no secret, and the rest is the caller's own text.
  auto& [id, verdict, reasons, sql, columns, reads, views, paths, writes, findings, complete, errors] = analysis;
  mask_all(id, verdict, reasons, reads, views, paths, writes, findings, complete, errors);
  for (auto& [name, type] : columns) mask_all(name, type);
}

void mask(Plan::Object& object) {
  auto& [name, estate, kind, move_class, status, reason, blocker, root_cause, wave, owner, notes] = object;
  mask_all(name, estate, kind, move_class, status, reason, blocker, root_cause, wave, owner, notes);
}

void mask(Plan::Fix& fix) {
  auto& [rule, root_cause, estate, message, help, unblocks, in_plan] = fix;
  mask_all(rule, root_cause, estate, message, help, unblocks, in_plan);
}

void mask(Plan::Crossing& crossing) {
  auto& [view, reads, estate, view_is_planned] = crossing;
  mask_all(view, reads, estate, view_is_planned);
}

void mask(Plan::AccessChange& change) {
  auto& [principal, table, estate, gains, via, reason] = change;
  mask_all(principal, table, estate, gains, via, reason);
}

void mask(Plan::File& file) {
  auto& [path, text] = file;
  mask_all(path, text);
}

void mask(Plan& plan) {
  auto& [target, objects, fixes, prerequisites, crossings, access_changes, coverage, files] = plan;
  mask_all(target, objects, fixes, prerequisites, crossings, access_changes, coverage, files);
}

}  // namespace viewshed::api
