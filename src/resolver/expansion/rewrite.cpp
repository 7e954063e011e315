#include "resolver/expansion/rewrite.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "resolver/binding/inputs.h"
#include "resolver/constants.h"

namespace viewshed::resolver {
namespace {

Template literal(std::string text) { return {{{std::move(text)}}}; }

/// Hive has no `alias (a, b)`.
bool has_column_aliases(Dialect dialect) { return dialect != Dialect::kHive; }

}  // namespace

std::string text_of(const Template& text) {
  return absl::StrJoin(text.pieces, "", [](std::string* out, const Template::Piece& piece) { *out += piece.text; });
}

Rewrite::Rewrite(BoundText text, const ViewGraph& graph, const Syntax& target)
    : text_(std::move(text)), target_(target), edits_(text_.summary.text.source->text()) {
  graph.finish(text_, &references_);
  for (const TextReferences::Qualification& use : references_.qualifications)
    qualifications_[use.relation].push_back(use);
  for (const std::string& name : references_.relation_names) ++alias_counts_[name];
  if (references_.relies_on_frozen_columns)
    frozen_.insert(references_.frozen_relations.begin(), references_.frozen_relations.end());
}

bool Rewrite::may_use_file_metadata() {
  if (!may_use_file_metadata_)
    may_use_file_metadata_ = absl::StrContainsIgnoreCase(text_.summary.text.text(), "_metadata");
  return *may_use_file_metadata_;
}

std::vector<std::pair<const ast::Relation*, RelationBinding>> Rewrite::relations() const {
  std::vector<std::pair<const ast::Relation*, RelationBinding>> relations(text_.relations.begin(),
                                                                          text_.relations.end());
  std::ranges::sort(relations, {}, [](const auto& entry) { return entry.first->span; });
  return relations;
}

std::span<const ast::Relation* const> Rewrite::relations_of(std::uint32_t input) {
  if (relations_by_input_.empty()) {
    for (const auto& [relation, binding] : relations()) relations_by_input_[binding.input].push_back(relation);
  }
  return relations_by_input_[input];
}

std::string Rewrite::spell(std::string_view name) const {
  return parser::is_plain_name(name) ? std::string(name) : quote_name(name, target_);
}

std::string Rewrite::spell(const ObjectName& name) const {
  std::vector<std::string> parts = absl::StrSplit(name.database, '.');
  if (parts.size() == 1 && target_.dialect == Dialect::kDrill) parts.insert(parts.begin(), "hive");
  if (parts.size() == 1 && catalog_of_) parts.insert(parts.begin(), catalog_of_(name));
  parts.push_back(name.name);
  return absl::StrJoin(parts, ".", [this](std::string* out, const std::string& part) { *out += spell(part); });
}

std::string Rewrite::spell_list(std::span<const std::string> names) const {
  return absl::StrJoin(names, ", ", [this](std::string* out, const std::string& name) { *out += spell(name); });
}

void Rewrite::replace_relation(const ast::Relation& relation, Template replacement, bool is_query,
                               const std::string& column_names) {
  replaced_.insert(&relation);
  std::string names = relation.alias.columns.empty() ? column_names : "";
  if (const auto frozen = frozen_.find(&relation); frozen != frozen_.end()) {
    Template narrowed = literal(absl::StrCat("(SELECT ", spell_list(frozen->second), " FROM "));
    narrowed.append(replacement);
    narrowed.append(absl::StrCat(is_query ? " frozen" : "", column_names, ")"));
    replacement = std::move(narrowed);
    is_query = true;
    names.clear();
  }

  const auto* table = std::get_if<ast::TableRef>(&relation.node);
  const bool has_alias = relation.alias.name.present();
  Span span = table != nullptr ? table->name.span : relation.span;
  if (table == nullptr && has_alias) {
    span.end = span.begin + static_cast<std::uint32_t>(
                                absl::StripTrailingAsciiWhitespace(
                                    Span{span.begin, relation.alias.span.begin}.in(text_.summary.text.source->text()))
                                    .size());
  }
  edits_.replace(span, std::move(replacement));

  const bool is_table_query = table != nullptr && table->is_table_query;
  if (is_table_query && is_query) {
    if (lexemes_.empty()) lexemes_ = parser::lex(text_.summary.text, text_.syntax);
    const auto name = std::ranges::lower_bound(lexemes_, span.begin, {},
                                               [](const parser::Lexeme& lexeme) { return lexeme.span.begin; });
    if (name != lexemes_.begin() &&
        absl::EqualsIgnoreCase(std::prev(name)->span.in(text_.summary.text.source->text()), "table")) {
      edits_.replace(std::prev(name)->span, "SELECT * FROM");
    }
  }
  if (has_alias) {
    edits_.insert(relation.alias.name.span.end, names);
  } else if (is_query || (!is_table_query && qualifications_.contains(&relation))) {
    edits_.insert(std::max(span.end, relation.alias.span.begin), absl::StrCat(" ", alias_for(relation), names));
  }
}

/// `db.v.a` has to become `v.a`, which another relation called `v` would capture.
std::string Rewrite::alias_for(const ast::Relation& relation) {
  const auto* table = std::get_if<ast::TableRef>(&relation.node);
  const std::vector<std::string> parts =
      table != nullptr ? name_parts(table->name, text_.syntax) : std::vector<std::string>();
  const std::vector<TextReferences::Qualification>& uses = qualifications_[&relation];
  const bool is_path = parts.empty() || (absl::StrContains(parts.back(), '/') && uses.empty());
  const std::string written = is_path ? "files" : parts.back();
  std::string name = is_path || absl::StrContains(written, '/') ? written : written.substr(written.rfind('.') + 1);

  const bool names_database = std::ranges::any_of(uses, &TextReferences::Qualification::names_database);
  const std::size_t others = alias_counts_[absl::AsciiStrToLower(name)] - (is_path ? 0 : 1);
  if ((names_database || is_path) && others > 0) {
    const std::string stem = name;
    std::size_t& number = alias_numbers_.try_emplace(stem, 1).first->second;
    while (alias_counts_[absl::AsciiStrToLower(name)] > 0) name = absl::StrCat(stem, "_", ++number);
  }
  if (name != written || is_path) ++alias_counts_[absl::AsciiStrToLower(name)];
  std::string alias = spell(name);
  for (const TextReferences::Qualification& use : uses) {
    if (use.names_database || name != written) edits_.replace(use.span, alias);
  }
  return given_aliases_[&relation] = alias;
}

void Rewrite::make_self_contained() {
  for (const auto& [relation, binding] : relations()) {
    if (binding.input != Origin::kNoInput && !replaced_.contains(relation)) qualify_relation(*relation, binding);
  }
  const auto* modify = std::get_if<ast::Modify>(&text_.parsed.statement->node);
  for (std::size_t i = 0; i < text_.targets.size() && modify == nullptr; ++i) {
    const auto* view = std::get_if<ast::CreateView>(&text_.parsed.statement->node);
    if (view == nullptr || !view->temporary) qualify(*text_.targets[i].first, text_.summary.targets[i]);
  }
  for (const auto& [call, binding] : text_.calls) {
    if (binding.function == nullptr || binding.function->name.database == catalog::kTemporaryDatabase) continue;
    // `IDENTIFIER(…)` gives no name in an expression, and spans the name in a FROM clause.
    if (call->name.empty()) {
      edits_.replace(binding.name, quote_string(spell(binding.function->name), target_));
    } else if (binding.name.in(text_.summary.text.source->text()).ends_with(')')) {
      edits_.replace(binding.name, spell(binding.function->name));
    } else if (call->name.size() == 1 || catalog_of_) {
      qualify({.parts = call->name, .span = binding.name}, binding.function->name);
    }
  }
  if (text_.syntax != target_) convert_quoting();
}

void Rewrite::qualify_relation(const ast::Relation& relation, const RelationBinding& binding) {
  const auto* table = std::get_if<ast::TableRef>(&relation.node);
  const Input& input = text_.summary.inputs[binding.input];
  const catalog::View* view = text_.input_views[binding.input];
  if (binding.other_columns && input.table != nullptr) {
    if (table == nullptr) {
      edits_.replace(binding.name_argument, quote_string(spell(input.table->name), target_));
    } else if (table->name.parts.size() == 1) {
      // Trino's `"t$partitions"`.
      qualify(table->name, ObjectName::of(input.table->name.database, table->name.parts[0].text));
    }
  }
  if (table == nullptr || binding.other_columns) return;
  if (input.path) {
    if (table->name.parts.size() == 1 && text_.syntax.dialect == Dialect::kDrill)
      edits_.insert(table->name.span.begin, text_.database + ".");
    return;
  }
  const ObjectName& found = input.table != nullptr ? input.table->name : view != nullptr ? view->name : input.missing;
  // A link's target may be in another account, where its own name does not reach.
  const ObjectName name = binding.is_through_link ? object_name(name_parts(table->name, text_.syntax), text_) : found;
  const auto uses = qualifications_.find(&relation);
  const bool needs_alias = catalog_of_ && uses != qualifications_.end() &&
                           std::ranges::any_of(uses->second, &TextReferences::Qualification::names_database);
  if (frozen_.contains(&relation) || needs_alias) {
    replace_relation(relation, literal(spell(name)), false);
  } else {
    qualify(table->name, name);
  }
}

void Rewrite::qualify(const ast::TableName& written, const ObjectName& name) {
  const bool is_temporary = name.database == catalog::kTemporaryDatabase && name.database != text_.database;
  if (is_temporary && written.parts.size() == 1) return;
  const bool is_as_written = !written.parts.empty() && absl::EqualsIgnoreCase(written.parts.back().text, name.name) &&
                             text_.syntax.dialect == target_.dialect && text_.current_catalog.empty() && !catalog_of_;
  if (!is_as_written) {
    edits_.replace(written.span, spell(name));
  } else if (written.parts.size() == 1) {
    const std::string whole = spell(name);
    edits_.insert(written.span.begin, whole.substr(0, whole.size() - spell(name.name).size()));
  }
}

void Rewrite::convert_quoting() {
  using Kind = parser::Lexeme::Kind;
  const bool changes_dialect = text_.syntax.dialect != target_.dialect;
  // Spark takes every bare name of Hive's. A word that the text uses as a type or a keyword is the name of nothing.
  absl::flat_hash_set<std::string> names(references_.relation_names.begin(), references_.relation_names.end());
  for (const OutputColumn& column : text_.summary.columns) names.insert(absl::AsciiStrToLower(column.name));
  for (const Input& input : text_.summary.inputs) {
    for (const std::uint32_t column : input.used_columns) {
      if (column < input.known_columns)
        names.insert(absl::AsciiStrToLower(input.table != nullptr ? input.table->columns[column].name
                                                                  : input.view->columns[column].name));
    }
  }
  const auto needs_quotes = [&](Span span) {
    const std::string_view word = span.in(text_.summary.text.source->text());
    const bool is_called = text_.summary.text.source->text().substr(span.end).starts_with('(');
    return target_.dialect != Dialect::kSpark && !is_called && !parser::is_plain_name(word) &&
           names.contains(absl::AsciiStrToLower(word));
  };
  for (const parser::Lexeme& lexeme : parser::lex(text_.summary.text, text_.syntax)) {
    const std::string_view written = lexeme.span.in(text_.summary.text.source->text());
    if (lexeme.kind == Kind::kQuotedName) {
      edits_.replace(lexeme.span, quote_name(lexeme.value, target_));
    } else if (lexeme.kind == Kind::kName && changes_dialect && needs_quotes(lexeme.span)) {
      edits_.replace(lexeme.span, quote_name(written, target_));
    } else if (lexeme.kind == Kind::kString && absl::ascii_tolower(written[0]) != 'x') {
      edits_.replace(lexeme.span, quote_string(lexeme.value, target_));
    }
  }
  if (!changes_dialect) return;
  for (const TextReferences::Output& output : references_.generated_names) {
    edits_.insert(output.item->span.end, absl::StrCat(" AS ", spell(output.name)));
  }
  for (TextReferences::Output& output : references_.outputs) output.name_is_generated = false;
  references_.generated_names.clear();
}

std::string Rewrite::qualifier_of(const TextReferences::Output& output) const {
  if (output.qualifier.empty()) return "";
  if (const auto given = given_aliases_.find(output.relation); given != given_aliases_.end())
    return given->second + ".";
  const auto bound = text_.relations.find(output.relation);
  const auto uses = alias_counts_.find(absl::AsciiStrToLower(output.qualifier));
  const bool is_shared = uses != alias_counts_.end() && uses->second > 1;
  if (is_shared && bound != text_.relations.end() && bound->second.input != Origin::kNoInput &&
      !output.relation->alias.name.present()) {
    if (const catalog::Table* table = text_.summary.inputs[bound->second.input].table) return spell(table->name) + ".";
  }
  return spell(output.qualifier) + ".";
}

/// For a dialect that can only rename outputs by their names.
std::vector<std::string> Rewrite::name_outputs_uniquely() {
  const std::vector<TextReferences::Output>& outputs = references_.outputs;
  absl::flat_hash_set<std::string> written;
  for (const TextReferences::Output& output : outputs) written.insert(absl::AsciiStrToLower(output.name));
  absl::flat_hash_set<std::string> taken;
  std::vector<std::string> names;
  for (const TextReferences::Output& output : outputs) {
    std::string name = output.name;
    for (std::size_t n = names.size(); taken.contains(absl::AsciiStrToLower(name)) ||
                                       (name != output.name && written.contains(absl::AsciiStrToLower(name)));
         ++n) {
      name = absl::StrCat(output.name, "_", n);
    }
    taken.insert(absl::AsciiStrToLower(name));
    names.push_back(std::move(name));
  }

  for (std::size_t begin = 0, end = 0; begin < outputs.size(); begin = end) {
    const ast::SelectItem* item = outputs[begin].item;
    bool changes = false;
    for (; end < outputs.size() && outputs[end].item == item; ++end) {
      changes = changes || outputs[end].name_is_generated || names[end] != outputs[end].name;
    }
    if (item == nullptr || !changes) continue;
    if (item->value->as<ast::Star>() == nullptr && end == begin + 1) {
      edits_.replace({item->value->span.end, item->span.end}, absl::StrCat(" AS ", spell(names[begin])));
      continue;
    }
    std::vector<std::string> columns;
    for (std::size_t i = begin; i < end; ++i) {
      columns.push_back(absl::StrCat(qualifier_of(outputs[i]), spell(outputs[i].name), " AS ", spell(names[i])));
    }
    edits_.replace(item->span, absl::StrJoin(columns, ", "));
  }
  return names;
}

Rewrite::ViewQuery Rewrite::view_query(Span range) {
  const catalog::View& view = *text_.summary.view;
  const std::vector<std::size_t>& picks = references_.picks;
  std::vector<std::string> names;
  names.reserve(text_.summary.columns.size());
  for (const OutputColumn& column : text_.summary.columns) names.push_back(column.name);
  const bool by_position = has_column_aliases(target_.dialect);
  const auto name_list = [this](std::span<const std::string> list) {
    return absl::StrCat(" (", spell_list(list), ")");
  };
  const auto renamed = [&](std::span<const std::string> old_names) {
    std::vector<std::string> items;
    for (std::size_t i = 0; i < names.size(); ++i) {
      const std::string& old_name = old_names[picks.empty() ? i : picks[i]];
      items.push_back(old_name == names[i] ? spell(old_name) : absl::StrCat(spell(old_name), " AS ", spell(names[i])));
    }
    return absl::StrJoin(items, ", ");
  };

  if (picks.empty()) {
    // The outputs are not all known, so only what the view states can be applied.
    if (view.query_outputs.size() == names.size() && !names.empty())
      return {select_from(edits_.apply(range), renamed(view.query_outputs), "")};
    return {edits_.apply(range), view.columns.empty() ? "" : name_list(names)};
  }

  const std::vector<TextReferences::Output>& outputs = references_.outputs;
  const bool takes_all = picks.size() == outputs.size() && std::ranges::is_sorted(picks);
  if (by_position) {
    const auto is_kept = [](const TextReferences::Output& output, const std::string& name) {
      return !output.name_is_generated && output.name == name;
    };
    if (takes_all) return {edits_.apply(range), std::ranges::equal(outputs, names, is_kept) ? "" : name_list(names)};
    std::vector<std::string> positions;
    positions.reserve(outputs.size());
    for (std::size_t i = 0; i < outputs.size(); ++i) positions.push_back(absl::StrCat("c", i + 1));
    return {select_from(edits_.apply(range), renamed(positions), name_list(positions))};
  }
  const std::vector<std::string> unique = name_outputs_uniquely();
  if (takes_all && std::ranges::equal(unique, names, absl::EqualsIgnoreCase)) return {edits_.apply(range)};
  return {select_from(edits_.apply(range), renamed(unique), "")};
}

Template Rewrite::whole_view_query(Span range) {
  ViewQuery view = view_query(range);
  return view.column_names.empty() ? std::move(view.query) : select_from(view.query, "*", view.column_names);
}

Template Rewrite::select_from(const Template& query, const std::string& items, const std::string& column_names) const {
  Template result = literal(absl::StrCat("SELECT ", items, " FROM ("));
  result.append(query);
  result.append(absl::StrCat(") ", spell(text_.summary.view->name.name), column_names));
  return result;
}

}  // namespace viewshed::resolver
