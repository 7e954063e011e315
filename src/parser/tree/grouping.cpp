// GROUP BY, with its ROLLUP, CUBE and GROUPING SETS.

#include <absl/strings/match.h>

#include <vector>

#include "parser/tree/builder.h"

namespace viewshed::parser {
namespace {

using Grouping = ast::Select::Grouping;
using KeySet = std::vector<const ast::Expr*>;

/// Past this many keys in all, the sets are not spelled out.
constexpr std::size_t kMostKeysInSets = 1U << 14U;

Grouping grouping_of(const ast::Expr& key) {
  const auto* call = key.as<ast::Call>();
  if (call == nullptr || call->name.size() != 1 || call->filter != nullptr || call->over != nullptr ||
      !call->order_by.empty()) {
    return Grouping::kPlain;
  }
  if (absl::EqualsIgnoreCase(call->name[0].text, "rollup")) return Grouping::kRollup;
  return absl::EqualsIgnoreCase(call->name[0].text, "cube") ? Grouping::kCube : Grouping::kPlain;
}

const ast::Operation* as_row(const ast::Expr& key) {
  const auto* row = key.as<ast::Operation>();
  return row != nullptr && row->kind == ast::Operation::Kind::kRow ? row : nullptr;
}

bool is_single_key(const ast::Expr* key) { return as_row(*key) == nullptr && grouping_of(*key) == Grouping::kPlain; }

}  // namespace

/// The sets that a part of the clause stands for.
struct Builder::KeySets {
  std::vector<KeySet> sets;
  std::size_t size = 0;

  [[nodiscard]] bool is_whole() const { return size <= kMostKeysInSets; }

  void add(KeySet set) {
    size += set.size() + 1;
    if (is_whole()) sets.push_back(std::move(set));
  }

  void add(const KeySets& other) {
    for (const KeySet& set : other.sets) add(set);
    size = std::max(size, other.size);
  }

  /// Each of these sets joined with each of the other's.
  void multiply(const KeySets& other) {
    if (sets.size() == 1 && other.sets.size() == 1 && other.is_whole()) {
      sets[0].insert(sets[0].end(), other.sets[0].begin(), other.sets[0].end());
      return;
    }
    KeySets product{.size = is_whole() && other.is_whole() ? 0 : kMostKeysInSets + 1};
    for (const KeySet& left : sets) {
      for (std::size_t i = 0; i < other.sets.size() && product.is_whole(); ++i) {
        KeySet both = left;
        both.insert(both.end(), other.sets[i].begin(), other.sets[i].end());
        product.add(std::move(both));
      }
    }
    *this = std::move(product);
  }
};

void Builder::group_by(Cursor clause, ast::Select& into) {
  Growing<const ast::Expr*> keys(arena_);
  const bool has_suffix = clause.has(Tok::kWith);
  const Grouping suffix = clause.has(Tok::kCube) ? Grouping::kCube : Grouping::kRollup;
  bool is_plain = !clause.has(Tok::kDistinct);
  Grouping first = Grouping::kPlain;
  std::size_t parts = 0;
  KeySets sets{{{}}};
  for (Cursor list = clause.next_rule(); list.to_rule(); ++parts) {
    const Cursor part = list.enter();
    if (part.own_rule() != Rule::kExpression) {
      sets.multiply(grouping_sets(part, keys));
      into.grouping = Grouping::kSets;
      continue;
    }
    const ast::Expr* key = item_expression(part);
    if (grouping_of(*key) != Grouping::kPlain) {
      into.grouping = Grouping::kSets;
      if (std::ranges::all_of(key->as<ast::Call>()->arguments, is_single_key)) first = grouping_of(*key);
    }
    sets.multiply(sets_of_key(key, keys));
  }
  if (sets.sets.size() != 1) into.grouping = Grouping::kSets;
  if (parts == 1 && first != Grouping::kPlain) into.grouping = first;
  if (has_suffix) into.grouping = into.grouping == Grouping::kPlain ? suffix : Grouping::kOther;
  if (clause.to_rule()) {
    // In `GROUP BY a, b GROUPING SETS (…)`, the first list only names the keys.
    is_plain &= into.grouping == Grouping::kPlain;
    sets = grouping_sets(clause.enter(), keys);
    into.grouping = Grouping::kSets;
  }
  if (keys.empty()) into.grouping = Grouping::kSets;
  if (!is_plain || (into.grouping == Grouping::kSets && !sets.is_whole())) into.grouping = Grouping::kOther;

  into.group_by_all = keys.size() == 1 && is_word(*keys[0], "all");
  if (!into.group_by_all) into.group_by = keys.list();
  if (into.grouping != Grouping::kSets) return;
  Growing<ast::Exprs> kept(arena_);
  for (const KeySet& set : sets.sets) {
    Growing<const ast::Expr*> members(arena_);
    members.add_all(set);
    kept.add(members.list());
  }
  into.grouping_sets = kept.list();
}

Builder::KeySets Builder::grouping_sets(Cursor sets, Growing<const ast::Expr*>& keys) {
  KeySets all;
  for (Cursor list = sets.next_rule(); list.to_rule();) {
    const Cursor part = list.enter();
    all.add(part.own_rule() == Rule::kExpression ? sets_of_key(item_expression(part), keys)
                                                 : grouping_sets(part, keys));
  }
  return all;
}

Builder::KeySets Builder::sets_of_key(const ast::Expr* key, Growing<const ast::Expr*>& keys) {
  if (is_single_key(key)) return {{{keys.add(key)}}};
  KeySets product{{{}}};
  if (const ast::Operation* row = as_row(*key)) {
    for (const ast::Expr* inner : row->operands) product.multiply(sets_of_key(inner, keys));
    return product;
  }
  // It is no function. It was built last, or nearly so.
  const auto* call = key->as<ast::Call>();
  auto* const recorded =
      std::find(std::reverse_iterator(calls_.end()), std::reverse_iterator(calls_.begin()), call).base();
  std::copy(recorded, calls_.end(), recorded - 1);
  calls_.truncate(calls_.size() - 1);

  const bool is_cube = grouping_of(*key) == Grouping::kCube;
  KeySets prefixes = product;
  for (const ast::Expr* inner : call->arguments) {
    KeySets step = sets_of_key(inner, keys);
    if (is_cube) step.add(KeySet());
    product.multiply(step);
    if (!is_cube && prefixes.is_whole()) prefixes.add(product);
  }
  return is_cube ? product : prefixes;
}

}  // namespace viewshed::parser
