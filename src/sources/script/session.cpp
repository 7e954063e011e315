#include "sources/script/session.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <array>
#include <utility>

#include "catalog/aliases.h"
#include "catalog/file_systems.h"

namespace viewshed::sources::script {
namespace {

/// Takes the prefix of a variable, as opposed to a setting, off `key`.
bool consume_variable_prefix(std::string_view& key) {
  return absl::ConsumePrefix(&key, "hivevar:") || absl::ConsumePrefix(&key, "var:");
}

std::string_view bare_key(std::string_view key) {
  consume_variable_prefix(key);
  return plain_key(key);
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

bool Context::is_metastore(std::string_view catalog_name) const {
  return catalog::is_metastore(catalog_name, syntax.dialect, catalog_aliases);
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
    Values& values = consume_variable_prefix(key) ? initial_variables_ : initial_;
    values.insert_or_assign(plain_key(key), property.value);
  }
  variables_ = initial_variables_;
}

void Session::start(const Script& script) {
  of_source_.clear();
  set_by_script_.clear();
  for (const auto& [key, value] : script.settings) of_source_.insert_or_assign(bare_key(key), value);
  update({.script = &script, .syntax = {script.dialect}, .database = absl::AsciiStrToLower(script.database)});
}

void Session::use(std::string catalog, std::string database, UnknownUse unknown) {
  Context context = *context_;
  context.unknown = std::move(unknown);
  context.catalog = std::move(catalog);
  context.database = std::move(database);
  context.database_is_chosen = true;
  context_ = std::make_shared<const Context>(std::move(context));
}

void Session::set(std::string_view key, std::string_view value) {
  of_source_.erase(bare_key(key));
  set_by_script_.emplace(bare_key(key));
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
  for (const Values* values : {&of_source_, &settings_, &initial_}) {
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
  context.catalog_aliases =
      catalog::aliases_in({{std::string(catalog::kAliasesSetting), setting({catalog::kAliasesSetting})}});
  context.user = setting({"user.name"});
  context.is_databricks = is_databricks_ || context.script->is_databricks;
  context.hive_warehouse = setting({"hive.metastore.warehouse.dir", "metastore.warehouse.dir"});
  context.hive_external_warehouse =
      setting({"hive.metastore.warehouse.external.dir", "metastore.warehouse.external.dir"});
  context.spark_warehouse = setting({"spark.sql.warehouse.dir"});
  const bool sets_file_system = std::ranges::any_of(std::array{&of_source_, &settings_}, [](const Values* values) {
    return values->contains("fs.defaultFS") || values->contains("fs.default.name");
  });
  context.default_file_system = sets_file_system ? setting({"fs.defaultFS", "fs.default.name"}) : "";
  context_ = std::make_shared<const Context>(std::move(context));
}

const std::string* Session::variable(std::string_view reference) const {
  if (const std::string* value = find_value(of_source_, bare_key(reference))) return value;
  const bool is_spark = context_->syntax.dialect == Dialect::kSpark;
  const bool names_variable = consume_variable_prefix(reference);
  const std::string_view key = plain_key(reference);
  const bool names_setting = key.size() != reference.size();
  const std::string* value = is_spark || !names_setting ? find_value(variables_, key) : nullptr;
  if (value == nullptr && (is_spark || !names_variable)) value = find_value(settings_, key);
  return value != nullptr ? value : find_value(initial_, key);
}

Substituted Session::substitute(const Place& statement) const {
  if (!substitutes_) return {statement};
  return substitute_references(statement, context_->syntax, [this](std::string_view name) { return variable(name); });
}

Substituted Session::fill_in(const Place& statement) const {
  if (!substitutes_) return {statement};
  // No engine reads the other forms, so SET does not reach them.
  const auto find_given = [this](std::string_view name) -> const std::string* {
    for (const Values* values : {&of_source_, &initial_variables_, &initial_}) {
      if (const std::string* value = find_value(*values, name)) return value;
    }
    return nullptr;
  };
  Substituted result = substitute_placeholders(
      statement, context_->syntax, [this](std::string_view name) { return variable(name); }, find_given);
  std::erase_if(result.values, [this](const auto& used) {
    const std::string_view key = bare_key(used.first);
    return set_by_script_.contains(key) || (of_source_.contains(key) && context_->script->folder.empty());
  });
  return result;
}

}  // namespace viewshed::sources::script
