#include "api/masking.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <type_traits>

#include "base/problem.h"
#include "base/secrets/scan.h"

// Each function binds every member by name, so a member that is added to a result does not compile until it is masked.
namespace viewshed::api {

static void mask(Position& position, const KnownSecrets& known);
static void mask(Id& id, const KnownSecrets& known);
static void mask(Lineage::Path& path, const KnownSecrets& known);
static void mask(Lineage::Use& use, const KnownSecrets& known);
static void mask(Lineage::Column& column, const KnownSecrets& known);
static void mask(Label& label, const KnownSecrets& known);
static void mask(Admission& admission, const KnownSecrets& known);
static void mask(AssertionResult& result, const KnownSecrets& known);
static void mask(Remedy::Closed& closed, const KnownSecrets& known);
static void mask(Remedy::Loss& loss, const KnownSecrets& known);
static void mask(Remedy::Statement& statement, const KnownSecrets& known);
static void mask(Hidden::Ignored& ignored, const KnownSecrets& known);
static void mask(Coverage::Declined& declined, const KnownSecrets& known);
static void mask(Coverage::Unread& unread, const KnownSecrets& known);
static void mask(Coverage::Missing& missing, const KnownSecrets& known);
static void mask(Coverage::Accepted& accepted, const KnownSecrets& known);
static void mask(Coverage& coverage, const KnownSecrets& known);
static void mask(Diff::Break& view, const KnownSecrets& known);
static void mask(Plan::Object& object, const KnownSecrets& known);
static void mask(Plan::Fix& fix, const KnownSecrets& known);
static void mask(Plan::Crossing& crossing, const KnownSecrets& known);
static void mask(Plan::AccessChange& change, const KnownSecrets& known);
static void mask(Plan::File& file, const KnownSecrets& known);

template <typename Value>
  requires std::is_scalar_v<Value>
static void mask(Value& /*holds_no_text*/, const KnownSecrets& /*known*/) {}

template <typename Item>
static void mask(std::vector<Item>& items, const KnownSecrets& known) {
  for (Item& item : items) mask(item, known);
}

template <typename Value>
static void mask(std::optional<Value>& value, const KnownSecrets& known) {
  if (value) mask(*value, known);
}

template <typename... Members>
static void mask_all(const KnownSecrets& known, Members&... members) {
  (mask(members, known), ...);
}

void mask(std::string& text, const KnownSecrets& known) {
  if (const std::vector<Secret> found = known.find(text); !found.empty()) text = with_masks(text, found);
}

/// What a query reads must show, even if the query compares a password with a table's name.
static void mask_names(std::vector<std::string>& names, const KnownSecrets& known) {
  for (std::string& name : names) {
    if (!std::ranges::all_of(name, secrets::in_word)) mask(name, known);
  }
}

void mask(Position& position, const KnownSecrets& known) {
  auto& [file, line, column] = position;
  mask_all(known, file, line, column);
}

void mask(Id& id, const KnownSecrets& known) {
  auto& [text, is_json] = id;
  mask_all(known, text, is_json);
}

void mask(Error& error, const KnownSecrets& known) {
  auto& [code, message, position] = error;
  mask_all(known, code, message, position);
}

void mask(Lineage::Path& path, const KnownSecrets& known) {
  auto& [uri, location] = path;
  mask_all(known, uri, location);
}

void mask(Lineage::Use& use, const KnownSecrets& known) {
  auto& [estate, dataset, is_path, column, role] = use;
  mask_all(known, estate, dataset, is_path, column, role);
}

void mask(Lineage::Column& column, const KnownSecrets& known) {
  auto& [name, type, sources, influences, uses] = column;
  mask_all(known, name, type, sources, influences, uses);
}

void mask(Lineage& lineage, const KnownSecrets& known) {
  auto& [id, estate, reads, views, paths, unresolved, writes, columns, complete, errors, row_uses, is_view] = lineage;
  mask_all(known, id, estate, paths, unresolved, columns, complete, errors, row_uses, is_view);
  for (auto* names : {&reads, &views, &writes}) mask_names(*names, known);
}

void mask(Expansion& expansion, const KnownSecrets& known) {
  // The texts of `plan` were searched before it was made.
  auto& [id, estate, sql, errors, notes, plan] = expansion;
  if (known.occur_in(sql)) {
    sql.clear();
    errors.push_back({std::string(to_string(ProblemCode::kUnsupported)),
                      absl::StrCat("the query holds a secret, so its text is not handed out; ", kSecretAdvice)});
  }
  mask_all(known, id, estate, errors);
}

void mask(Parse& parse, const KnownSecrets& known) {
  auto& [id, ok, errors] = parse;
  mask_all(known, id, ok, errors);
}

void mask(Label& label, const KnownSecrets& known) {
  auto& [position, before, marked, after, message, end_column] = label;
  mask_all(known, position, message, end_column);
  // These were read as part of their whole text. On their own they could seem to hold other secrets.
  for (std::string* piece : {&before, &marked, &after}) *piece = with_masks(*piece, known.find_values(*piece));
}

void mask(Admission& admission, const KnownSecrets& known) {
  auto& [principal, count, by] = admission;
  mask_all(known, principal, count, by);
}

void mask(AssertionResult& result, const KnownSecrets& known) {
  auto& [name, status] = result;
  mask_all(known, name, status);
}

void mask(Remedy::Closed& closed, const KnownSecrets& known) {
  auto& [rule, object, message, fingerprint, in_part] = closed;
  mask_all(known, rule, object, message, fingerprint, in_part);
}

void mask(Remedy::Loss& loss, const KnownSecrets& known) {
  auto& [rightful, principals, principals_count, objects, objects_count, used_by, uses] = loss;
  mask_all(known, rightful, principals, principals_count, objects, objects_count, used_by, uses);
}

void mask(Remedy::Statement& statement, const KnownSecrets& known) {
  auto& [sql, estate, closes, losses, notes] = statement;
  mask_all(known, sql, estate, closes, losses, notes);
}

void mask(Remedy& remedy, const KnownSecrets& known) {
  auto& [statements, remaining, minimal, coverage] = remedy;
  mask_all(known, statements, remaining, minimal, coverage);
}

void mask(Finding& finding, const KnownSecrets& known) {
  auto& [rule, severity, confidence, object, estate, target, target_estate, uri, relation, mount, tables, tables_count,
         columns, reached_by, reached_by_count, exposed_to, exposed_to_count, message, position, notes, help, fix,
         would_lose, would_lose_count, fingerprint, labels, chain, cause, data_labels, everyone, admitted,
         exposed_to_digest, kept_by, used_by, uses, because, was_ignored] = finding;
  if (known.occur_in(fix)) {
    fix.clear();
    notes.push_back(absl::StrCat("no fix is shown, since it would hold a secret; ", kSecretAdvice));
  }
  mask_all(known, rule, severity, confidence, object, estate, target, target_estate, uri, relation, mount, tables,
           tables_count, columns, reached_by, reached_by_count, exposed_to, exposed_to_count, message, position, notes,
           help, would_lose, would_lose_count, fingerprint, labels, chain, cause, data_labels, everyone, admitted,
           exposed_to_digest, kept_by, used_by, uses, because, was_ignored);
}

void mask(Decision& decision, const KnownSecrets& known) {
  auto& [id, verdict, reasons, visible, warnings] = decision;
  mask_all(known, id, verdict, reasons, visible, warnings);
}

void mask(Reader& reader, const KnownSecrets& known) {
  auto& [table, principal, route, via, columns, masked, filtered, verdict, conditions, model, estate, target_estate,
         partition, labels] = reader;
  mask_all(known, table, principal, route, via, columns, masked, filtered, verdict, conditions, model, estate,
           target_estate, partition, labels);
}

void mask(Access& access, const KnownSecrets& known) {
  auto& [terms, principals, principals_count, because] = access;
  mask_all(known, terms, principals, principals_count, because);
}

void mask(Coverage::Declined& declined, const KnownSecrets& known) {
  auto& [object, estate, reason, position] = declined;
  mask_all(known, object, estate, reason, position);
}

void mask(Coverage& coverage, const KnownSecrets& known) {
  auto& [tables, views, analyzed, declined, broken, skipped_files, skipped_statements, notes, warnings, unread, missing,
         unknown_paths, accepted, assumptions, undecided] = coverage;
  mask_all(known, tables, views, analyzed, declined, broken, skipped_files, skipped_statements, notes, warnings, unread,
           missing, unknown_paths, accepted, assumptions, undecided);
}

void mask(Coverage::Unread& unread, const KnownSecrets& known) {
  auto& [file, reason] = unread;
  mask_all(known, file, reason);
}

void mask(Coverage::Missing& missing, const KnownSecrets& known) {
  auto& [database, estate, tables, views_count] = missing;
  mask_all(known, database, estate, tables, views_count);
}

void mask(Coverage::Accepted& accepted, const KnownSecrets& known) {
  auto& [object, estate, reason] = accepted;
  mask_all(known, object, estate, reason);
}

void mask(Hidden::Ignored& ignored, const KnownSecrets& known) {
  auto& [finding, reason, expires] = ignored;
  mask_all(known, finding, reason, expires);
}

void mask(Hidden& hidden, const KnownSecrets& known) {
  auto& [ignored, baseline, filtered] = hidden;
  mask_all(known, ignored, baseline, filtered);
}

void mask(Audit& audit, const KnownSecrets& known) {
  auto& [findings, coverage, hidden, fixed, assertions] = audit;
  mask_all(known, findings, coverage, hidden, fixed, assertions);
}

void mask(Diff::Break& view, const KnownSecrets& known) {
  auto& [object, estate, reason, position] = view;
  mask_all(known, object, estate, reason, position);
}

void mask(Diff& diff, const KnownSecrets& known) {
  auto& [added, widened, fixed, breaks, gains, losses, hidden, coverage] = diff;
  mask_all(known, added, widened, fixed, breaks, gains, losses, hidden, coverage);
}

void mask(Graph& graph, const KnownSecrets& known) {
  for (Graph::Node& node : graph.nodes) mask_all(known, node.name, node.estate, node.location);
}

void mask(Analysis& analysis, const KnownSecrets& known) {
  // `sql` is to be run. Its views were seen to hold no secret, and the rest is the caller's own text.
  auto& [id, verdict, reasons, sql, columns, reads, views, paths, writes, findings, complete, errors, plan,
         obligations] = analysis;
  mask_all(known, id, verdict, reasons, paths, findings, complete, errors);
  for (auto* names : {&reads, &views, &writes}) mask_names(*names, known);
  for (auto& [name, type] : columns) mask_all(known, name, type);
  for (auto& [kind, table, column, expression, policy] : obligations)
    mask_all(known, table, column, expression, policy);
}

void mask(Plan::Object& object, const KnownSecrets& known) {
  auto& [name, estate, kind, move_class, status, reason, blocker, root_cause, wave, owner, notes] = object;
  mask_all(known, name, estate, kind, move_class, status, reason, blocker, root_cause, wave, owner, notes);
}

void mask(Plan::Fix& fix, const KnownSecrets& known) {
  auto& [rule, root_cause, estate, message, help, unblocks, in_plan] = fix;
  mask_all(known, rule, root_cause, estate, message, help, unblocks, in_plan);
}

void mask(Plan::Crossing& crossing, const KnownSecrets& known) {
  auto& [view, reads, estate, view_is_planned] = crossing;
  mask_all(known, view, reads, estate, view_is_planned);
}

void mask(Plan::AccessChange& change, const KnownSecrets& known) {
  auto& [principal, table, estate, gains, via, reason] = change;
  mask_all(known, principal, table, estate, gains, via, reason);
}

void mask(Plan::File& file, const KnownSecrets& known) {
  auto& [path, text] = file;
  mask_all(known, path, text);
}

void mask(Plan& plan, const KnownSecrets& known) {
  auto& [target, objects, fixes, prerequisites, crossings, access_changes, coverage, files] = plan;
  mask_all(known, target, objects, fixes, prerequisites, crossings, access_changes, coverage, files);
}

}  // namespace viewshed::api
