#include "resolver/binding/call_binder.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "base/words.h"
#include "resolver/binding/uri_scan.h"
#include "resolver/constants.h"
#include "resolver/typing/typing.h"

namespace viewshed::resolver {
namespace {

bool calls_java(std::string_view name) {
  return is_one_of(name, {"reflect", "reflect2", "java_method", "try_reflect"});
}

/// Hive runs the query that their first argument holds.
bool runs_query(std::string_view name) { return is_one_of(name, {"get_splits", "get_llap_splits"}); }

bool reads_files(std::string_view name) {
  return is_one_of(name,
                   {"read_files", "cloud_files", "read_statestore", "read_state_metadata", "table_changes_by_path"});
}

/// Their first argument is a string: a table's name or, for most of them, its path.
bool reads_changes(std::string_view name) {
  return is_one_of(name, {"table_changes", "hudi_table_changes", "hudi_table_changes_by_path", "hudi_query",
                          "hudi_query_timeline", "hudi_filesystem_view", "hudi_metadata", "hudi_vector_search"});
}

/// Trino's `system.table_changes(schema, table, …)`, for Iceberg and Delta.
bool is_trino_changes(std::span<const std::string> name, const BoundText& text) {
  const std::size_t size = name.size();
  return text.syntax.dialect == Dialect::kTrino && (size == 2 || size == 3) && is_one_of(name[size - 2], {"system"}) &&
         is_one_of(name.back(), {"table_changes"});
}

bool reads_other_system(std::string_view name) {
  return is_one_of(name, {"read_kafka", "read_kinesis", "read_pubsub", "read_pulsar", "remote_query", "event_log",
                          "vector_search", "cloud_files_state"});
}

/// A second name for one of Hive's own harmless functions runs nothing that the engine did not ship.
bool runs_unseen_code(const catalog::Function& function) {
  const std::string& name = function.implementation;
  const bool is_hive_builtin = function.resources.empty() && name.starts_with("org.apache.hadoop.hive.ql.udf.") &&
                               !absl::StrContains(name, "Reflect") && !absl::StrContains(name, "InFile") &&
                               !absl::StrContains(name, "GetSplits");
  return !name.empty() && !is_hive_builtin;
}

/// In lower case, if it may be that of a built-in function; else empty.
std::string builtin_name(std::span<const std::string> name) {
  const bool may_be_builtin = name.size() == 1 || (name.size() > 1 && is_one_of(name[name.size() - 2], {"builtin"}));
  return may_be_builtin ? absl::AsciiStrToLower(name.back()) : "";
}

const ast::Expr* argument_of(const ast::Call& call, std::size_t position, std::string_view keyword) {
  for (const ast::Expr* candidate : call.arguments) {
    const auto* named = candidate->as<ast::Named>();
    if (named != nullptr && absl::EqualsIgnoreCase(named->name.text, keyword)) return named->value;
  }
  return position < call.arguments.size() ? call.arguments[position] : nullptr;
}

std::string cannot_tell_about(std::string_view table_function) {
  return absl::StrCat("cannot tell what the table function ", table_function, " reads");
}

/// Scripts often mix dialects, so another engine's function is a better guess than none.
const Builtin* find_any_builtin(std::string_view name, Dialect dialect) {
  for (const Dialect candidate : {dialect, Dialect::kSpark, Dialect::kHive, Dialect::kTrino}) {
    if (const Builtin* builtin = find_builtin(name, candidate)) return builtin;
  }
  return nullptr;
}

}  // namespace

std::vector<std::string> texts_of(ast::Names names) {
  std::vector<std::string> texts;
  texts.reserve(names.size());
  for (const ast::Name& name : names) texts.emplace_back(name.text);
  return texts;
}

Span span_of(ast::Names names) {
  return names.empty() ? Span() : Span{names.front().span.begin, names.back().span.end};
}

CallBinding CallBinder::bind_users_function(std::span<const std::string> name, Span span) {
  const ObjectName permanent = object_name(name, text_);
  const catalog::Function* temporary =
      name.size() == 1 && permanent.database != catalog::kTemporaryDatabase
          ? catalog_.find_function(ObjectName::of(catalog::kTemporaryDatabase, name[0]))
          : nullptr;
  CallBinding binding;
  // The temporary one is meant, unless it is only in a database called `session`. That cannot be told, so both count.
  for (const catalog::Function* function : {catalog_.find_function(permanent), temporary}) {
    if (function == nullptr) continue;
    binding = {.function = function};
    if (function->definition) binding.input = inputs_.add_view(*function->definition, span);
    if (runs_unseen_code(*function)) {
      text_.summary.code.push_back({function->name.str(), function->implementation, span});
    }
  }
  return binding;
}

void CallBinder::bind_call(const ast::Call& call, std::span<const std::string> name, Span name_span, Span span) {
  if (name.empty() || text_.calls.contains(&call)) return;
  for (const ast::ExternalFunction& external : text_.parsed.external_functions) {
    if (name.size() != 1 || !absl::EqualsIgnoreCase(name[0], external.name.text)) continue;
    text_.summary.code.push_back({absl::AsciiStrToLower(name[0]), std::string(external.implementation), span});
    text_.calls.emplace(&call, CallBinding{.name = name_span, .external = &external});
    return;
  }
  CallBinding binding = bind_users_function(name, span);
  binding.name = name_span;
  const std::string builtin = builtin_name(name);
  binding.builtin = binding.function != nullptr ? find_builtin(builtin, text_.syntax.dialect)
                                                : find_any_builtin(builtin, text_.syntax.dialect);
  // An older engine lacks the built-in of the same name, so what each of the two runs and reads counts.
  if (binding.builtin != nullptr) binding.function = nullptr;
  if (binding.function == nullptr) note_builtin(call, name, span, binding);
  text_.calls.emplace(&call, binding);
}

void CallBinder::note_builtin(const ast::Call& call, std::span<const std::string> name, Span span,
                              CallBinding& binding) {
  const std::string builtin = builtin_name(name);
  if (calls_java(builtin)) {
    const std::string target = call.arguments.empty() ? "" : constant_text(*call.arguments[0]).value_or("");
    text_.summary.code.push_back({builtin, target, span});
  } else if (runs_query(builtin)) {
    text_.summary.report(ProblemCode::kUnsupported, span,
                         absl::StrCat("cannot tell what ", name.back(), " reads, since it runs a query of its own"));
  } else if (builtin == "in_file") {
    if (std::optional<std::string> path = constant_argument(call, 1, "", span)) {
      binding.input = inputs_.add_path({.uri = std::move(*path), .format = "in_file"}, span);
    }
  } else if (reads_files(builtin) || reads_changes(builtin) || reads_other_system(builtin)) {
    text_.summary.report(ProblemCode::kUnsupported, span, cannot_tell_about(builtin));
  } else if (binding.builtin == nullptr) {
    text_.summary.unknown_functions.push_back(absl::AsciiStrToLower(absl::StrJoin(name, ".")));
  }
}

void CallBinder::bind_table_function(const ast::Relation& relation, const ast::Call& call) {
  const std::vector<std::string> name = texts_of(call.name);
  const Span span{relation.span.begin, relation.alias.name.present() ? relation.alias.span.begin : relation.span.end};
  const std::string builtin = builtin_name(name);
  if (reads_files(builtin) || reads_changes(builtin)) {
    text_.relations[&relation] = reads_files(builtin) ? RelationBinding{.input = read_files(call, builtin, span)}
                                                      : read_changes(call, builtin, span);
    // Not every engine has these built in.
    bind_users_function(name, span);
  } else if (is_trino_changes(name, text_)) {
    text_.relations[&relation] = read_trino_changes(call, span);
  } else if (name.size() > 1 && (text_.syntax.dialect == Dialect::kDrill || absl::StrContains(name.back(), '/'))) {
    // Drill passes a reader's options by calling the file.
    text_.relations[&relation] = inputs_.add_named(name, true, {}, span_of(call.name));
  } else {
    bind_call(call, name, span_of(call.name), span);
    const CallBinding& binding = text_.calls[&call];
    if ((binding.builtin == nullptr && binding.function == nullptr) || reads_other_system(builtin)) {
      text_.summary.report(
          ProblemCode::kUnsupported, span,
          cannot_tell_about(builtin.empty() ? absl::AsciiStrToLower(absl::StrJoin(name, ".")) : builtin));
      for (ScannedUri& found : scan_for_uris(text_.summary.text.at(span))) {
        inputs_.add_path({.uri = std::move(found.uri), .scanned = true}, found.span);
      }
    }
  }
}

std::uint32_t CallBinder::read_files(const ast::Call& call, const std::string& function, Span span) {
  std::optional<std::string> path = constant_argument(call, 0, "path", span);
  if (!path) return Origin::kNoInput;
  PathRead read{.uri = std::move(*path), .format = function, .recursive = true};
  for (const ast::Expr* argument : call.arguments) {
    const auto* option = argument->as<ast::Named>();
    if (option == nullptr || is_one_of(option->name.text, {"recursiveFileLookup"})) continue;
    const std::string value = constant_text(*option->value).value_or("");
    if (!is_one_of(option->name.text, {"format"})) {
      apply_option(read, option->name.text, value);
    } else if (is_one_of(value, {"binaryFile", "text"})) {
      read.format = value;
    } else {
      read.given_format = absl::AsciiStrToLower(value);
    }
  }
  return inputs_.add_path(std::move(read), span);
}

RelationBinding CallBinder::read_changes(const ast::Call& call, std::string_view function, Span span) {
  const std::optional<std::string> table = constant_argument(call, 0, "table_str", span);
  if (!table) return {};
  std::vector<std::string> parts = parser::parse_name(*table, text_.syntax);
  if (parts.empty()) parts = {function.starts_with("hudi_") ? "hudi" : "delta", *table};
  return {.input = inputs_.add_named(parts, false, {}, span).input,
          .other_columns = true,
          .name_argument = argument_of(call, 0, "table_str")->span};
}

RelationBinding CallBinder::read_trino_changes(const ast::Call& call, Span span) {
  const std::optional<std::string> schema = constant_argument(call, 0, "schema_name", span);
  const std::optional<std::string> table = constant_argument(call, 1, "table_name", span);
  if (!schema || !table) return {};
  std::vector<std::string> parts = texts_of(call.name.first(call.name.size() - 2));
  parts.insert(parts.end(), {*schema, *table});
  return {.input = inputs_.add_named(parts, false, {}, span).input, .other_columns = true};
}

std::optional<std::string> CallBinder::constant_argument(const ast::Call& call, std::size_t position,
                                                         std::string_view keyword, Span span) {
  const ast::Expr* argument = argument_of(call, position, keyword);
  std::optional<std::string> value = argument != nullptr ? constant_text(*argument) : std::nullopt;
  if (!value) {
    text_.summary.report(ProblemCode::kNotConstant, argument != nullptr ? argument->span : span,
                         "cannot tell what this function reads, since its source is not a constant string");
  }
  return value;
}

}  // namespace viewshed::resolver
