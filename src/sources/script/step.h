#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "catalog/warehouse_builder.h"
#include "parser/parser.h"
#include "sources/script/session.h"

namespace viewshed::sources::script {

/// One statement with all that gives it meaning, so that it can also be applied later. Turns its nodes into facts.
struct Step {
  std::shared_ptr<const Context> context;
  Place text;
  /// Its placeholders that have no value, in order.
  std::vector<Placeholder> unset;
  parser::Parsed parsed;
  catalog::LoadReport* report = nullptr;
  /// The variables in it whose values came from outside its script, with those values.
  std::vector<std::pair<std::string, std::string>> outside_values;
  /// It stands under a condition, so it takes nothing away for certain.
  bool may_not_run = false;
  /// It holds a Jinja tag, or lies in a Jinja block.
  bool is_templated = false;

  [[nodiscard]] const Syntax& syntax() const { return context->syntax; }
  [[nodiscard]] Dialect dialect() const { return context->syntax.dialect; }

  void error(ProblemCode code, std::string message, Span span) const;
  void warn(ProblemCode code, std::string message, Span span) const;

  /// The same statement, with its errors going to `other`.
  [[nodiscard]] Step reporting_to(catalog::LoadReport& other) const;

  [[nodiscard]] std::optional<Span> unset_in(Span span) const;
  /// The first that stands for more than a value: a name, a path, or any other part of the statement.
  [[nodiscard]] std::optional<Span> unknown_in(Span span) const;
  /// The unset placeholder that is the likely cause of a syntax error: it stands there, or right before.
  [[nodiscard]] std::optional<Span> cause_of(Span fault) const;
  /// Says which variable is missing, and how to give it.
  [[nodiscard]] std::string describe_unset(Span reference) const;
  /// Whether `span` holds no unset variable. One that it holds is reported.
  bool check_variables(Span span) const;
  /// Reports the unset placeholders in `span` that stand for a name or for another part of the statement.
  void check_names(Span span) const;

  /// The parts of a name, with ``d.t`` in one pair of backticks split. Never empty: a name that is no constant is
  /// reported, and stands as it is written, so that what the object reads is still checked.
  [[nodiscard]] std::vector<std::string> parts(const ast::TableName& name) const;
  /// These two report a USE that left unknown what the name lacks.
  [[nodiscard]] std::string database_name(std::span<const std::string> parts) const;
  [[nodiscard]] ObjectName object_name(std::span<const std::string> parts) const;

  /// As written. Unknown, and reported, if it holds an unset variable.
  [[nodiscard]] catalog::StoredPath path(std::string_view uri, Span span) const;
  [[nodiscard]] catalog::Properties properties(ast::Properties properties) const;
  /// Unknown for null.
  [[nodiscard]] catalog::Type type(const ast::Type* type) const;
  [[nodiscard]] std::vector<catalog::Field> fields(ast::List<ast::ColumnDefinition> columns) const;
  [[nodiscard]] catalog::Principal principal(const ast::Principal& principal) const;
};

/// Applies an ALTER that sets or unsets properties. False for any other.
bool change_properties(catalog::Properties& properties, const ast::Alter& statement, const Step& step);

/// Divides the text of a name at its dots, and drops its quotes. Dots inside a placeholder divide nothing.
std::vector<std::string> split_name(std::string_view text);

/// Whether the name is files, as ``delta.`/mnt/t` `` is, and so no object of the metastore.
bool names_path(std::span<const std::string> parts);

}  // namespace viewshed::sources::script
