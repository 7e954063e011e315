#include <absl/strings/numbers.h>

#include <algorithm>

#include "resolver/columns/column_resolver.h"
#include "resolver/constants.h"

namespace viewshed::resolver {
namespace {

std::optional<std::size_t> ordinal(const ast::Expr& key) {
  const auto* literal = key.as<ast::Literal>();
  std::size_t position = 0;
  if (literal == nullptr || literal->kind != ast::Literal::Kind::kNumber ||
      !absl::SimpleAtoi(literal->value, &position)) {
    return std::nullopt;
  }
  return position;
}

}  // namespace

ColumnResolver::QueryRows ColumnResolver::resolve_select(const ast::Select& select, Span span, const Scope* outer) {
  QueryRows rows{.windows = select.windows};
  if (select.from != nullptr) rows.from = resolve_relation(*select.from, outer, outer);
  Rows& output = rows.output;
  output.reserve(select.items.size());
  Relation::Select node{&select, rows.from.relation, resolve_optional(select.where, {&rows.from, outer})};

  Scope scope{&rows.from, outer, &output, Scope::Aliases::kLateral, select.windows, select.group_by};
  for (const ast::SelectItem& item : select.items) {
    const std::size_t first = output.columns().size();
    const std::size_t aggregates = aggregates_seen_;
    resolve_item(item, scope, rows, node);
    if (select.group_by_all && aggregates_seen_ == aggregates) {
      for (const Column& key : output.columns().subspan(first))
        node.group_by.push_back(use(key.id, key.type, item.span));
    }
  }

  scope.aliases = Scope::Aliases::kAfterFrom;
  scope.group_by = {};
  for (const ast::Expr* key : select.group_by) node.group_by.push_back(resolve_key(*key, scope));
  scope.aliases = Scope::Aliases::kBeforeFrom;
  node.having = resolve_optional(select.having, scope);
  node.qualify = resolve_optional(select.qualify, scope);
  add_query(output, std::move(node), span);
  if (select.applies_changes) add_opaque(output, "a feed of changes", span);
  if (select.transform != nullptr) {
    output = transform(*select.transform, output);
    rows.items.clear();
  }
  return rows;
}

void ColumnResolver::resolve_item(const ast::SelectItem& item, const Scope& scope, QueryRows& rows,
                                  Relation::Select& node) {
  const ast::Expr& value = *item.value;
  const auto add_all = [&](Rows more) {
    if (references_ != nullptr) {
      for (const Column& column : more.columns()) {
        const Qualifier owner = column.qualifier != nullptr ? *column.qualifier : Qualifier();
        rows.items.push_back({.name = std::string(column.name),
                              .item = &item,
                              .qualifier = std::string(owner.name),
                              .relation = owner.relation});
      }
    }
    rows.output.append(std::move(more));
  };
  if (const auto* star = value.as<ast::Star>()) {
    Rows all = expand_star(*star, value.span, scope);
    const auto is_field = [](ast::Names name) { return name.size() > 1; };
    if (!star->except.empty() && (all.is_open() || std::ranges::any_of(star->except, is_field)))
      node.unmodelled = "* EXCEPT";
    return add_all(std::move(all));
  }
  if (std::optional<Rows> matched = expand_regex(value, scope)) {
    node.has_pattern = true;
    if (matched->is_open()) node.unmodelled = "a pattern over columns that are not known";
    return add_all(std::move(*matched));
  }
  if (const auto* call = value.as<ast::Call>()) {
    const Builtin* builtin = binding_of(*call).builtin;
    if (item.aliases.size() > 1 || (builtin != nullptr && is_generator(*builtin))) {
      Rows generated = generate(*call, value.span, item.aliases.size(), scope);
      node.generators.push_back(generated.relation);
      rename(generated, item.aliases);
      return add_all(std::move(generated));
    }
  }

  std::uint64_t identity = 0;
  const auto* plain = value.as<ast::ColumnRef>();
  const Expr* resolved = plain != nullptr ? resolve_name(plain->parts, scope, &identity) : resolve(value, scope);
  Column column = computed_column(item.aliases.empty() ? implicit_name(value) : item.aliases[0].text, resolved);
  if (identity != 0 && item.aliases.empty()) column.identity = identity;
  const bool is_generated = column.name.empty() && item.aliases.empty();
  if (is_generated) {
    const auto qualifiers = [&scope, this](const ast::ColumnRef& name) { return qualifier_length(name.parts, scope); };
    column.name = name_kept_by_cast(value, scope, rows.output);
    if (column.name.empty())
      column.name = keep(generated_name(value, rows.output.columns().size(), whole_text(), syntax_, qualifiers));
  }
  if (references_ != nullptr) {
    rows.items.push_back({std::string(column.name), &item, is_generated});
    if (is_generated) references_->generated_names.push_back(rows.items.back());
  }
  rows.output.add(std::move(column));
}

std::string_view ColumnResolver::implicit_name(const ast::Expr& value) {
  if (const auto* column = value.as<ast::ColumnRef>()) return column->parts.back().text;
  if (const auto* dynamic = value.as<ast::DynamicName>(); dynamic != nullptr && dynamic->call == nullptr) {
    std::vector<std::string> parts = name_parts({.dynamic = dynamic->text}, syntax_);
    if (!parts.empty()) return keep(std::move(parts.back()));
  }
  return {};
}

std::string_view ColumnResolver::name_kept_by_cast(const ast::Expr& value, const Scope& scope,
                                                   const Rows& output) const {
  const auto* cast = value.as<ast::Cast>();
  const auto* name = cast != nullptr ? cast->value->as<ast::ColumnRef>() : nullptr;
  if (name == nullptr || syntax_.dialect != Dialect::kHive || !scope.group_by.empty()) return {};
  // Hive goes by the planner's name for the column, which is the author's only straight from one table.
  const std::span<const Column> columns = scope.from->columns();
  const Rows::Matches matches = scope.from->named(name->parts.back().text);
  if (matches.empty() || columns.front().qualifier != columns.back().qualifier || matches[0]->qualifier == nullptr) {
    return {};
  }
  const auto bound = text_.relations.find(matches[0]->qualifier->relation);
  const bool is_table = bound != text_.relations.end() && bound->second.input < summary_.inputs.size() &&
                        summary_.inputs[bound->second.input].table != nullptr;
  return is_table && output.named(matches[0]->name).empty() ? matches[0]->name : std::string_view();
}

const tree::Expr* ColumnResolver::resolve_key(const ast::Expr& key, const Scope& scope) {
  const std::optional<std::size_t> position = ordinal(key);
  const Rows& output = *scope.outputs;
  if (position && output.is_open())
    return use_any(output.ids(), "a position among columns that are not known", key.span);
  if (!position || *position < 1 || *position > output.columns().size()) return resolve(key, scope);
  const Column& column = output.columns()[*position - 1];
  return add_expr({Expr::Column{column.id}, column.type, key.span, {}, &key});
}

Rows ColumnResolver::transform(const ast::Transform& script, const Rows& input) {
  // A script may put any input into any output.
  const tree::ColumnId source = merged(input.ids(), Role::kTransformation);
  const Type text(Type::Kind::kString);
  Rows rows;
  rows.relation = input.relation;
  for (const ast::ColumnDefinition& output : script.outputs) {
    Type type = output.type != nullptr ? read_type(declared_type(*output.type, syntax_), syntax_) : text;
    rows.add(new_column(output.name.text, std::move(type), source));
  }
  if (script.outputs.empty()) {
    rows.add(new_column("key", text, source));
    rows.add(new_column("value", text, source));
  }
  add_opaque(rows, "TRANSFORM", script.span, {{use(source, {}, script.span)}});
  return rows;
}

}  // namespace viewshed::resolver
