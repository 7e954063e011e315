#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "parser/ast_query.h"

namespace viewshed::resolver {

/// Where a text depends on its surroundings: what must be edited for it to mean the same somewhere else.
struct TextReferences {
  /// The `t` of `t.a`, or the `db.t` of `db.t.*`.
  struct Qualification {
    Span span;
    const ast::Relation* relation = nullptr;
    bool names_database = false;
  };
  /// An output of the outermost query.
  struct Output {
    std::string name;
    /// Null unless a select item gives it.
    const ast::SelectItem* item = nullptr;
    bool name_is_generated = false;
    /// For a column of a `*`: its table's alias, if it has one.
    std::string qualifier;
    const ast::Relation* relation = nullptr;
  };

  std::vector<Qualification> qualifications;
  /// The columns that each relation had when the view was made and still has, where it has changed.
  std::vector<std::pair<const ast::Relation*, std::vector<std::string>>> frozen_relations;
  /// The text has a `*`, a NATURAL join or a name that those changes would give another meaning.
  bool relies_on_frozen_columns = false;
  /// Every select item, at any depth, that the dialect names.
  std::vector<Output> generated_names;
  /// Before a view's column list is applied.
  std::vector<Output> outputs;
  /// For each of a view's columns, which of `outputs` it is. Empty if the outputs are not all known.
  std::vector<std::size_t> picks;
  /// The name of every FROM item, in lower case, with repeats.
  std::vector<std::string> relation_names;
};

}  // namespace viewshed::resolver
