#include "sources/script/session.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "catalog/file_systems.h"
#include "parser/parser.h"

namespace viewshed::sources::script {
namespace {

/// Takes the prefix of a variable, as opposed to a setting, off `key`.
bool consume_variable_prefix(std::string_view& key) {
  return absl::ConsumePrefix(&key, "hivevar:") || absl::ConsumePrefix(&key, "var:");
}

/// The first innermost `${name}` at or after `from`.
std::optional<Span> find_reference(std::string_view text, std::size_t from) {
  for (std::size_t open = text.find("${", from); open != std::string_view::npos; open = text.find("${", open + 1)) {
    const std::size_t close = text.find_first_of("}$ \t\r\n", open + 2);
    if (close != std::string_view::npos && text[close] == '}' && close > open + 2) {
      return Span{static_cast<std::uint32_t>(open), static_cast<std::uint32_t>(close + 1)};
    }
  }
  return std::nullopt;
}

std::vector<Span> references_outside_comments(const Place& statement, const Syntax& syntax) {
  std::vector<Span> references;
  const std::string_view text = statement.text();
  std::optional<Span> reference = find_reference(text, 0);
  if (!reference) return references;
  const std::vector<parser::Lexeme> lexemes = parser::lex(statement, syntax);
  auto lexeme = lexemes.begin();
  for (; reference; reference = find_reference(text, reference->end)) {
    const Span span{statement.span.begin + reference->begin, statement.span.begin + reference->end};
    while (lexeme != lexemes.end() && lexeme->span.end <= span.begin) ++lexeme;
    if (lexeme != lexemes.end() && lexeme->span.begin <= span.begin) references.push_back(span);
  }
  return references;
}

template <typename Values>
const std::string* find_value(const Values& values, std::string_view key) {
  const auto found = values.find(key);
  return found == values.end() ? nullptr : &found->second;
}

}  // namespace

std::string Context::in_catalog(std::string_view name) const {
  return absl::AsciiStrToLower(catalog.empty() ? std::string(name) : absl::StrCat(catalog, ".", name));
}

catalog::Principal Context::owner() const {
  if (user.empty()) return {};
  return {catalog::Principal::Kind::kUser, user};
}

std::string_view plain_key(std::string_view key) {
  for (const std::string_view prefix : {"hiveconf:", "metaconf:", "sparkconf:", "spark:", "spark.hadoop."}) {
    absl::ConsumePrefix(&key, prefix);
  }
  return key;
}

std::string without_quotes(std::string_view value) {
  value = absl::StripAsciiWhitespace(value);
  const bool quoted = value.size() >= 2 && absl::StrContains("'\"", value.front()) && value.ends_with(value.front());
  return std::string(quoted ? value.substr(1, value.size() - 2) : value);
}

bool is_location_setting(std::string_view key) {
  key = plain_key(key);
  return key.ends_with(".warehouse.dir") || key.ends_with(".warehouse.external.dir") ||
         catalog::is_default_file_system(key);
}

Session::Session(const catalog::EstateFacts& estate) : is_databricks_(estate.is_databricks) {
  for (const catalog::Property& property : estate.settings) {
    std::string_view key = property.key;
    Values& values = consume_variable_prefix(key) ? variables_ : initial_;
    values.insert_or_assign(plain_key(key), property.value);
  }
}

void Session::start(const Script& script) {
  update({.script = &script, .syntax = {script.dialect}, .database = absl::AsciiStrToLower(script.database)});
}

void Session::use(std::string catalog, std::string database) {
  Context context = *context_;
  context.catalog = std::move(catalog);
  context.database = std::move(database);
  context.database_is_chosen = true;
  context_ = std::make_shared<const Context>(std::move(context));
}

void Session::set(std::string_view key, std::string_view value) {
  // Spark keeps variables and settings in one table.
  const bool is_variable = consume_variable_prefix(key);
  const bool is_spark = context_->syntax.dialect == Dialect::kSpark;
  if (is_variable || (is_spark && variables_.contains(key))) variables_.insert_or_assign(key, value);
  if (!is_variable) settings_.insert_or_assign(plain_key(key), value);
  update(*context_);
}

void Session::reset(std::string_view key) {
  if (key.empty()) {
    settings_.clear();
  } else if (consume_variable_prefix(key)) {
    variables_.erase(key);
  } else {
    settings_.erase(plain_key(key));
  }
  update(*context_);
}

std::string Session::setting(std::initializer_list<std::string_view> keys) const {
  for (const Values* values : {&settings_, &initial_}) {
    for (const std::string_view key : keys) {
      if (const std::string* found = find_value(*values, key)) return without_quotes(*found);
    }
  }
  return {};
}

void Session::update(Context context) {
  const auto is = [this](std::string_view key, std::string_view value) {
    return absl::EqualsIgnoreCase(setting({key}), value);
  };
  const Dialect dialect = context.syntax.dialect;
  if (dialect == Dialect::kSpark) {
    context.syntax.ansi = is("spark.sql.ansi.enabled", "true") || is("ansi_mode", "true") || is("ANSI_MODE", "true");
    context.syntax.double_quoted_identifiers = is("spark.sql.ansi.doubleQuotedIdentifiers", "true");
    context.syntax.raw_strings = is("spark.sql.parser.escapedStringLiterals", "true");
  }
  substitutes_ =
      !context.script->is_printed &&
      !is(dialect == Dialect::kSpark ? "spark.sql.variable.substitute" : "hive.variable.substitute", "false");
  context.user = setting({"user.name"});
  context.is_databricks = is_databricks_ || context.script->is_databricks;
  context.hive_warehouse = setting({"hive.metastore.warehouse.dir", "metastore.warehouse.dir"});
  context.hive_external_warehouse =
      setting({"hive.metastore.warehouse.external.dir", "metastore.warehouse.external.dir"});
  context.spark_warehouse = setting({"spark.sql.warehouse.dir"});
  const bool sets_file_system = settings_.contains("fs.defaultFS") || settings_.contains("fs.default.name");
  context.default_file_system = sets_file_system ? setting({"fs.defaultFS", "fs.default.name"}) : "";
  context_ = std::make_shared<const Context>(std::move(context));
}

const std::string* Session::variable(std::string_view reference) const {
  const bool is_spark = context_->syntax.dialect == Dialect::kSpark;
  const bool names_variable = consume_variable_prefix(reference);
  const std::string_view key = plain_key(reference);
  const bool names_setting = key.size() != reference.size();
  const std::string* value = is_spark || !names_setting ? find_value(variables_, key) : nullptr;
  if (value == nullptr && (is_spark || !names_variable)) value = find_value(settings_, key);
  return value != nullptr ? value : find_value(initial_, key);
}

std::optional<std::string> Session::substitute_once(std::string_view text, std::size_t most_bytes) const {
  std::string result;
  std::size_t copied = 0;
  for (auto reference = find_reference(text, 0); reference; reference = find_reference(text, reference->end)) {
    const std::string* value = variable(reference->in(text).substr(2, reference->size() - 3));
    if (value == nullptr || *value == reference->in(text)) continue;
    absl::StrAppend(&result, text.substr(copied, reference->begin - copied), *value);
    copied = reference->end;
    if (result.size() + (text.size() - copied) > most_bytes) return std::nullopt;
  }
  if (copied == 0) return std::nullopt;
  result += text.substr(copied);
  return result;
}

Substituted Session::substitute(const Place& statement) const {
  if (!substitutes_ || !absl::StrContains(statement.text(), "${")) return {statement};
  // Past either limit the references stay, and count as unset.
  const std::size_t most_bytes = statement.span.size() + limits::kMaxSettingBytes;
  std::optional<std::string> text;
  for (int depth = 0; depth < limits::kMaxSiteFileDepth; ++depth) {
    std::optional<std::string> next = substitute_once(text ? *text : statement.text(), most_bytes);
    if (!next) break;
    text = std::move(next);
  }
  Place result = statement;
  if (text) {
    const SourceText& source = *statement.source;
    result.span = Span::whole(*text);
    result.source =
        std::make_shared<const SourceText>(source.name(), *std::move(text), source.position(statement.span.begin));
  }
  return {result, references_outside_comments(result, context_->syntax)};
}

}  // namespace viewshed::sources::script
