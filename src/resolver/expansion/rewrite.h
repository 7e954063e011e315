#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "resolver/binding/bound_text.h"
#include "resolver/columns/text_references.h"
#include "resolver/expansion/text_edits.h"

namespace viewshed::resolver {

/// Edits one view or statement so that it means the same under `target`, in any current database.
class Rewrite {
 public:
  /// `text` must have parsed, and the views that it names must be in `graph`.
  Rewrite(BoundText text, const ViewGraph& graph, const Syntax& target);

  [[nodiscard]] const BoundText& text() const { return text_; }
  [[nodiscard]] const Syntax& target() const { return target_; }
  [[nodiscard]] TextEdits& edits() { return edits_; }

  /// Whether the text may use `_metadata`, the column that describes files.
  [[nodiscard]] bool may_use_file_metadata();

  /// The names and file functions of its FROM clauses, in the order of the text.
  [[nodiscard]] std::vector<std::pair<const ast::Relation*, RelationBinding>> relations() const;
  /// Those that name one input.
  [[nodiscard]] std::span<const ast::Relation* const> relations_of(std::uint32_t input);

  /// Puts `replacement`, a name or a query in parentheses, in the place of a relation, whose columns stay reachable as
  /// they were. `column_names` renames them, unless the relation has a list of its own.
  void replace_relation(const ast::Relation& relation, Template replacement, bool is_query,
                        const std::string& column_names = {});

  /// Gives names three parts from here on, unless `catalog_of` is empty.
  void name_catalogs(std::function<std::string(const ObjectName&)> catalog_of) { catalog_of_ = std::move(catalog_of); }

  /// Qualifies the relations that were not replaced, and the functions, and converts the quoting. Call it last.
  void make_self_contained();

  /// A view's query, with its outputs picked and named as the view's columns.
  struct ViewQuery {
    Template query;
    /// `(a, b)`, if whoever uses the query must still rename its outputs.
    std::string column_names;
  };
  /// `range` is the query, with or without its WITH clause.
  ViewQuery view_query(Span range);

  /// The same with nothing left to rename.
  Template whole_view_query(Span range);

  /// Quoted only if it must be.
  [[nodiscard]] std::string spell(std::string_view name) const;
  [[nodiscard]] std::string spell(const ObjectName& name) const;
  [[nodiscard]] std::string spell_list(std::span<const std::string> names) const;

 private:
  void qualify(const ast::TableName& written, const ObjectName& name);
  void qualify_relation(const ast::Relation& relation, const RelationBinding& binding);
  void convert_quoting();
  std::string alias_for(const ast::Relation& relation);
  /// With its dot, in the edited text.
  [[nodiscard]] std::string qualifier_of(const TextReferences::Output& output) const;
  std::vector<std::string> name_outputs_uniquely();
  [[nodiscard]] Template select_from(const Template& query, const std::string& items,
                                     const std::string& column_names) const;

  BoundText text_;
  TextReferences references_;
  Syntax target_;
  std::function<std::string(const ObjectName&)> catalog_of_;
  TextEdits edits_;
  absl::flat_hash_map<const ast::Relation*, std::vector<TextReferences::Qualification>> qualifications_;
  absl::flat_hash_map<const ast::Relation*, std::vector<std::string>> frozen_;
  absl::flat_hash_map<std::uint32_t, std::vector<const ast::Relation*>> relations_by_input_;
  absl::flat_hash_map<std::string, std::size_t> alias_counts_;
  /// By stem, the last number that was tried after it.
  absl::flat_hash_map<std::string, std::size_t> alias_numbers_;
  absl::flat_hash_map<const ast::Relation*, std::string> given_aliases_;
  absl::flat_hash_set<const ast::Relation*> replaced_;
  std::vector<parser::Lexeme> lexemes_;
  std::optional<bool> may_use_file_metadata_;
};

/// The text of a template with no holes.
std::string text_of(const Template& text);

}  // namespace viewshed::resolver
