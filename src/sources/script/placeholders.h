#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/span.h"
#include "base/syntax.h"

/// The places in a statement that an engine, a template or a notebook fills in before the statement runs.
namespace viewshed::sources::script {

struct Placeholder {
  enum class Form : std::uint8_t {
    kEngine,     // ${x}
    kJinja,      // {{ x }}
    kDollar,     // $x
    kBraces,     // {x}
    kParameter,  // :x, getArgument('x')
  };
  /// What it stands for.
  enum class Role : std::uint8_t {
    kValue,
    /// A value where only a string may stand, such as that of a partition or a property.
    kText,
    /// A name, or any other part of the statement.
    kName,
    /// All or part of a path, or of a name that is given as a string.
    kPath,
  };

  Span span;
  Form form = Form::kEngine;
  Role role = Role::kName;
  /// The word, string or quoted name that holds it.
  Span token;
  /// It stands outside quotes.
  bool is_bare = false;
  /// It may as well be plain text, so it counts only if it has a value.
  bool is_doubtful = false;
};

/// The first innermost `${name}` at or after `from`.
std::optional<Span> find_reference(std::string_view text, std::size_t from);

/// What has the form of a placeholder, in order, wherever it stands. Only `span` and `form` are set.
std::vector<Placeholder> find_placeholder_forms(std::string_view text, Dialect dialect);

/// The placeholders of a statement, outside comments, in order.
std::vector<Placeholder> find_placeholders(std::string_view statement, const Syntax& syntax);

/// The variable that a placeholder of any form names: `params.db` for `{{ params['db'] }}`.
std::string variable_name(std::string_view placeholder);

}  // namespace viewshed::sources::script
