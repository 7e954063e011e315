#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "resolver/translation/arithmetic.h"
#include "resolver/translation/casts.h"
#include "resolver/translation/operators.h"
#include "resolver/translation/translator.h"

namespace viewshed::resolver::translation {
namespace {

using JoinKind = ast::Join::Kind;

std::string_view words_of(JoinKind kind) {
  switch (kind) {
    case JoinKind::kInner: return "JOIN";
    case JoinKind::kCross: return "CROSS JOIN";
    case JoinKind::kLeft: return "LEFT JOIN";
    case JoinKind::kRight: return "RIGHT JOIN";
    case JoinKind::kFull: return "FULL JOIN";
    case JoinKind::kSemi: return "LEFT SEMI JOIN";
    case JoinKind::kAnti: break;
  }
  return "LEFT ANTI JOIN";
}

}  // namespace

std::string Translator::new_alias(std::string_view wanted) {
  const std::string stem = wanted.empty() ? "subquery" : std::string(wanted);
  std::string alias = stem;
  const auto is_taken = [&](const Block& block) { return block.aliases.contains(absl::AsciiStrToLower(alias)); };
  for (std::size_t number = std::max<std::size_t>(blocks_.back().aliases.size(), 1) + 1;
       std::ranges::any_of(blocks_, is_taken); ++number) {
    alias = absl::StrCat(stem, "_", number);
  }
  has_own_names_ |= alias != wanted;
  blocks_.back().aliases.insert(absl::AsciiStrToLower(alias));
  return alias;
}

void Translator::reach(const tree::Outputs& outputs, std::span<const std::string> names, const std::string& alias) {
  // A column that is returned twice is reached by its first name.
  for (std::size_t i = std::min(outputs.size(), names.size()); i-- > 0;)
    reaches_[outputs[i].id] = {alias, names[i], blocks_.size() - 1};
}

std::string Translator::write_from(const Relation& relation) {
  const auto* named = relation.as<Relation::Alias>();
  const Relation::Alias alias = named != nullptr ? *named : Relation::Alias{&relation};
  const Relation& input = *alias.input;
  if (!alias.columns.empty() && writer_.is_from(kFromHive) && input.as<Relation::Generate>() == nullptr) {
    differs_in_shape(Difference::Kind::kSyntax, "a list of names after an alias", relation.span);
  }
  if (const auto* scan = input.as<Relation::Scan>()) return write_scan(input, *scan, alias.name);
  if (const auto* scan = input.as<Relation::CteScan>()) return write_cte_scan(input, *scan->cte, alias.name);
  if (const auto* joins = input.as<Relation::Joins>()) {
    has_own_names_ |= named != nullptr;
    return write_joins(*joins);
  }
  if (input.as<Relation::Alias>() != nullptr) {
    has_own_names_ = true;
    return write_from(input);
  }
  if (input.as<Relation::Generate>() != nullptr) {
    has_own_names_ = blocks_.back().qualifies = true;
    return absl::StrCat("(VALUES (0)) AS ", spell(new_alias("one_row")), " (one)",
                        write_generator(input, alias, false));
  }
  if (const auto* opaque = input.as<Relation::Opaque>(); opaque != nullptr && opaque->what != "TRANSFORM") {
    return decline_relation(std::string(opaque->what), input.span);
  }
  if (alias.is_lateral) return decline_relation("a lateral subquery", relation.span);
  return write_derived(input, alias);
}

std::string Translator::write_scan(const Relation& relation, const Relation::Scan& scan, std::string_view alias) {
  const Input& input = text_.summary.inputs[scan.input];
  const catalog::View* view = text_.input_views[scan.input];
  if (input.path) return decline_relation(std::string(kReadByPath), relation.span);
  const ObjectName& name = view != nullptr ? view->name : input.table != nullptr ? input.table->name : input.missing;
  const std::string qualifier = new_alias(alias.empty() ? std::string_view(name.name) : alias);
  for (std::uint32_t i = 0; i < scan.count; ++i) {
    const std::string& column = view != nullptr ? input.view->columns[i].name : input.table->columns[i].name;
    const bool is_padded = view == nullptr && input.table->columns[i].type.kind() == Kind::kChar &&
                           writer_.is_from(kFromSpark) && writer_.to_trino();
    reaches_[scan.first + i] = {qualifier, column, blocks_.size() - 1,
                                is_padded ? "-the engines pad a char differently" : ""};
  }
  if (scan.has_rest) reaches_[scan.first + scan.count] = {qualifier, "", blocks_.size() - 1};

  std::vector<std::string> parts = absl::StrSplit(name.database, '.');
  if (target_.language == Language::kDrill && parts.size() == 1) parts.insert(parts.begin(), "hive");
  parts.push_back(name.name);
  if (target_.name_relation) {
    parts = target_.name_relation(name, view != nullptr);
  } else if (view != nullptr && target_.view_cte) {
    parts = {target_.view_cte(*view)};
  } else if (view != nullptr) {
    holes_.push_back(view);
    // No name or string has a NUL.
    const std::string mark(1, '\0');
    return absl::StrCat(enclosed(absl::StrCat(mark, holes_.size() - 1, mark)), " AS ", spell(qualifier));
  }
  const std::string spelled =
      absl::StrJoin(parts, ".", [this](std::string* out, const std::string& part) { *out += spell(part); });
  return absl::EqualsIgnoreCase(parts.back(), qualifier) ? spelled : absl::StrCat(spelled, " AS ", spell(qualifier));
}

std::string Translator::write_cte_scan(const Relation& relation, const tree::Cte& cte, std::string_view alias) {
  const auto defined = ctes_.find(&cte);
  if (defined == ctes_.end()) return decline_relation("a recursive CTE", relation.span);
  const Query definition = defined->second;
  const std::string qualifier = new_alias(alias.empty() ? cte.written->name.text : alias);
  reach(relation.outputs, definition.names, qualifier);
  return qualifier == definition.text ? spell(qualifier)
                                      : absl::StrCat(spell(definition.text), " AS ", spell(qualifier));
}

std::string Translator::write_derived(const Relation& query, const Relation::Alias& alias) {
  Shape shape;
  for (const ast::Name& column : alias.columns) shape.names.emplace_back(column.text);
  // The subquery cannot see the items beside it, so their names are free in it.
  Block around = std::exchange(blocks_.back(), Block());
  const auto* values = query.as<Relation::Values>();
  Query inner = values != nullptr ? write_values(query, *values) : write_query(query, shape);
  blocks_.back() = std::move(around);
  if (values != nullptr && !shape.names.empty()) inner.names = names_for(query.outputs, shape);
  const std::string qualifier = new_alias(alias.name);
  reach(query.outputs, inner.names, qualifier);
  return absl::StrCat(enclosed(inner.text), " AS ", spell(qualifier),
                      values != nullptr ? absl::StrCat(" (", spell_all(inner.names), ")") : "");
}

std::string Translator::write_joins(const Relation::Joins& joins) {
  std::string text = write_from(*joins.first);
  const auto keeps_right = [](const Relation::Joins::Step& step) {
    return step.join != nullptr && (step.join->kind == JoinKind::kRight || step.join->kind == JoinKind::kFull);
  };
  const auto is_join = [](const Relation::Joins::Step& step) { return step.join != nullptr; };
  const auto last_outer = std::find_if(joins.steps.rbegin(), joins.steps.rend(), keeps_right).base();
  const auto last_join = std::find_if(joins.steps.rbegin(), joins.steps.rend(), is_join).base();
  bool follows_comma = false;
  for (auto step = joins.steps.begin(); step != joins.steps.end(); ++step) {
    const auto* alias = step->right->as<Relation::Alias>();
    const bool generates = alias != nullptr && alias->input->as<Relation::Generate>() != nullptr;
    const bool is_plain =
        step->join == nullptr || (step->on == nullptr && step->keys.empty() && step->join->kind <= JoinKind::kCross);
    if (generates && is_plain) {
      text += write_generator(*alias->input, *alias, step >= last_join && step->join == nullptr && joins_depth_ == 0);
      continue;
    }
    if (generates) return decline_relation("a generator with a join condition", step->right->span);
    // Hive takes a comma for one more join. The others join what follows it first.
    if (follows_comma && !step->join->is_comma) {
      if (keeps_right(*step) && !writer_.is_from(kFromHive))
        return decline_relation("an outer join after a comma", step->right->span);
      differs_in_shape(keeps_right(*step) ? Difference::Kind::kMeaning : Difference::Kind::kSpelling,
                       "a join after a comma", step->right->span);
    }
    follows_comma |= step->join->is_comma;
    text += write_join(*step, step >= last_outer && joins_depth_ == 0);
  }
  return text;
}

Sql Translator::write_join_condition(const Relation::Joins::Step& step) {
  if (step.on != nullptr) return write_condition(*step.on);
  Sql all{"TRUE", Type(Kind::kBoolean)};
  for (const auto& [left, right, merged] : step.keys) {
    const About about(writer_, "a key of USING", step.right->span);
    Sqls sides = {write(*left), write(*right)};
    const Sql equal = write_binary(writer_, ast::BinaryOp::kEqual, sides[0], sides[1]);
    all = left == step.keys[0].left ? Sql(equal) : infix(std::move(all), "AND", equal, Precedence::kAnd, equal.type);
    if (step.join->kind != JoinKind::kFull || equal.is_declined) continue;
    unify(writer_, sides, merged.type);
    computed_[merged.id] = writer_.fill("coalesce($*)", sides, merged.type);
  }
  return all;
}

std::string Translator::write_join(const Relation::Joins::Step& step, bool may_filter_later) {
  const ast::Join& join = *step.join;
  const Span span = step.right->span;
  const auto* named = step.right->as<Relation::Alias>();
  const bool is_nested_join = (named != nullptr ? named->input : step.right)->as<Relation::Joins>() != nullptr;
  joins_depth_ += is_nested_join ? 1 : 0;
  std::string right = write_from(*step.right);
  joins_depth_ -= is_nested_join ? 1 : 0;
  if (is_nested_join) right = enclosed(right);
  const bool has_condition = step.on != nullptr || !step.keys.empty();
  if (!step.keys.empty() && (!writer_.to_spark() || join.natural))
    differs_in_shape(Difference::Kind::kSpelling, "USING or NATURAL", span);
  if (!has_condition && join.kind <= JoinKind::kCross) {
    if (join.kind == JoinKind::kInner && !writer_.to_spark())
      differs_in_shape(Difference::Kind::kSyntax, "JOIN with no condition", span);
    return "\nCROSS JOIN " + right;
  }
  if (join.kind == JoinKind::kCross && (!writer_.to_spark() || join.is_comma))
    differs_in_shape(Difference::Kind::kSyntax, "CROSS JOIN with a condition", span);
  const Sql condition = write_join_condition(step);
  const std::string_view words = words_of(join.kind == JoinKind::kCross ? JoinKind::kInner : join.kind);
  if (join.kind == JoinKind::kAnti && writer_.is_from(kFromHive))
    differs_in_shape(Difference::Kind::kSyntax, std::string(words), span);
  if (join.kind < JoinKind::kSemi || writer_.to_spark())
    return absl::StrCat("\n", words, " ", right, " ON ", condition.text);
  if (!may_filter_later) return decline_relation(absl::StrCat(words, " before an outer join"), span);
  differs_in_shape(Difference::Kind::kSyntax, std::string(words), span);
  const std::string matches = enclosed(absl::StrCat("SELECT 1\nFROM ", right, "\nWHERE ", condition.text));
  blocks_.back().conditions.push_back({absl::StrCat(join.kind == JoinKind::kAnti ? "NOT EXISTS " : "EXISTS ", matches),
                                       condition.type, Precedence::kNot});
  return "";
}

}  // namespace viewshed::resolver::translation
