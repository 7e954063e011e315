#include "analyzer/access/databricks/unity_masks.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "analyzer/access/databricks/dynamic_views.h"
#include "parser/parser.h"
#include "resolver/binding/bound_text.h"
#include "resolver/constants.h"

namespace viewshed::analyzer::access::databricks {
namespace {

using SecurableKind = catalog::Securable::Kind;

constexpr std::string_view kMayNotBeSet = "it is set or dropped by a statement that may not run";

/// A mask may be given other columns, in their stored form. Whoever it spares may get one of those.
void doubt_masks_of_arguments(std::span<const std::string> arguments, const Audience& spared,
                              std::vector<Restriction>& masks) {
  for (const std::string& argument : arguments) {
    const std::vector<std::string> name = parser::parse_name(argument, {Dialect::kSpark});
    for (Restriction& mask : masks) {
      if (name.size() == 1 && absl::EqualsIgnoreCase(name[0], mask.column))
        mask.bound -=
            spared.in_doubt(absl::StrCat("another column's mask is given ", mask.column, ", and may return it"));
    }
  }
}

Verdict tag_call_holds(const ast::Call& call, std::span<const catalog::UnityTag* const> tags) {
  const std::string name =
      call.name.empty() ? "" : absl::StrReplaceAll(absl::AsciiStrToLower(call.name.back().text), {{"_", ""}});
  std::vector<std::string> texts;
  for (const ast::Expr* argument : call.arguments) {
    if (std::optional<std::string> text = resolver::constant_text(*argument)) texts.push_back(*std::move(text));
  }
  const std::size_t wanted = name == "hastag" ? 1 : (name == "hastagvalue" ? 2 : 0);
  if (wanted == 0 || texts.size() != wanted || call.arguments.size() != wanted) return Verdict::kUnknown;
  // The nearest tag of a key hides those above it.
  const auto tag = std::ranges::find(tags, texts[0], &catalog::UnityTag::key);
  return tag != tags.end() && (wanted == 1 || (*tag)->value == texts[1]) ? Verdict::kAllow : Verdict::kDeny;
}

Verdict tag_test_holds(const ast::Expr& test, std::span<const catalog::UnityTag* const> tags) {
  if (const auto* call = test.as<ast::Call>()) return tag_call_holds(*call, tags);
  if (const auto* literal = test.as<ast::Literal>();
      literal != nullptr && literal->kind == ast::Literal::Kind::kBoolean)
    return absl::EqualsIgnoreCase(literal->value, "true") ? Verdict::kAllow : Verdict::kDeny;
  if (const auto* negation = test.as<ast::Operation>();
      negation != nullptr && negation->kind == ast::Operation::Kind::kNot) {
    const Verdict inner = tag_test_holds(*negation->operands[0], tags);
    return inner == Verdict::kUnknown ? inner : (inner == Verdict::kAllow ? Verdict::kDeny : Verdict::kAllow);
  }
  const auto* chain = test.as<ast::Chain>();
  if (chain == nullptr || (chain->operators[0] != ast::BinaryOp::kAnd && chain->operators[0] != ast::BinaryOp::kOr))
    return Verdict::kUnknown;
  const bool needs_all = chain->operators[0] == ast::BinaryOp::kAnd;
  Verdict verdict = needs_all ? Verdict::kAllow : Verdict::kDeny;
  for (const ast::Expr* operand : chain->operands) {
    const Verdict one = tag_test_holds(*operand, tags);
    verdict = needs_all ? std::min(verdict, one) : std::max(verdict, one);
  }
  return verdict;
}

}  // namespace

UnityMasks::UnityMasks(const Context& context) : facts_(context.evidence.facts), principals_(context.principals) {
  const catalog::AccessFacts& access = facts_.access;
  for (const catalog::UnityRestriction& each : access.unity_restrictions) set_[each.on.object].push_back(&each);
  for (const catalog::UnityPolicy& each : access.unity_policies)
    policies_[{each.on.kind, each.on.object}].push_back(&each);
  for (const catalog::UnityTag& each : access.unity_tags) tags_[{each.on.kind, each.on.object}].push_back(&each);
}

const Restriction& UnityMasks::by_function(const ObjectName& function, bool is_mask) {
  const auto [entry, is_new] = functions_.try_emplace({function, is_mask});
  if (!is_new) return entry->second;
  const auto defined = facts_.functions.find(function);
  return entry->second = restriction_by(defined == facts_.functions.end() ? nullptr : &defined->second,
                                        is_mask ? "*" : "", principals_);
}

Verdict UnityMasks::passes(const std::string& test, const Tags& tags) {
  if (test.empty()) return Verdict::kAllow;
  if (!facts_.access.given.unity_tags) return Verdict::kUnknown;
  const auto [entry, is_new] = tested_.try_emplace({test, tags}, Verdict::kUnknown);
  if (!is_new) return entry->second;
  const Place text{std::make_shared<const SourceText>("", test), Span::whole(test)};
  const parser::Parsed parsed = parser::parse_query_or_expression(text, {Dialect::kSpark});
  const ast::Query* query = parsed.statement != nullptr ? resolver::query_of(*parsed.statement) : nullptr;
  const auto* select = query != nullptr ? std::get_if<ast::Select>(&query->body) : nullptr;
  if (select != nullptr && select->items.size() == 1) entry->second = tag_test_holds(*select->items[0].value, tags);
  return entry->second;
}

// A table has the tags of its schema and its catalog too. A column has only its own.
void UnityMasks::match(const catalog::UnityPolicy& policy, const Object& object, const Tags& tags,
                       std::vector<Hit>& hits) {
  const auto tags_of = [&tags](std::string_view column) {
    Tags own;
    std::ranges::copy_if(tags, std::back_inserter(own), [column](const auto* tag) { return tag->on.column == column; });
    return own;
  };
  Verdict applies = passes(policy.when, tags_of(""));
  std::vector<std::string> columns = object.columns();
  for (const catalog::UnityTag* tag : columns.empty() ? std::span(tags) : std::span<const catalog::UnityTag* const>()) {
    if (!tag->on.column.empty()) columns.push_back(tag->on.column);
  }
  // With no schema and no tags, any column may match.
  if (columns.empty() && lacks_tags()) columns.emplace_back(kOtherColumns);
  std::vector<std::pair<std::string, Verdict>> hit;
  std::multimap<std::string, std::string> aliases;
  if (policy.masked.empty()) hit.emplace_back("", Verdict::kAllow);
  for (const catalog::UnityPolicy::MatchedColumn& wanted : policy.columns) {
    Verdict any = Verdict::kDeny;
    for (const std::string& column : applies == Verdict::kDeny ? std::span<const std::string>() : columns) {
      const Verdict matches = passes(wanted.test, tags_of(column));
      any = std::max(any, matches);
      if (matches != Verdict::kDeny) aliases.emplace(wanted.alias, column);
      if (matches != Verdict::kDeny && !policy.masked.empty() && wanted.alias == policy.masked)
        hit.emplace_back(column, matches);
    }
    applies = std::min(applies, any);
  }
  if (applies == Verdict::kDeny) return;
  Audience named;
  for (const std::string& name : policy.principals) principals_.add_members({.name = name}, named);
  for (const std::string& name : policy.exceptions) named -= principals_.members({.name = name});
  if (policy.is_unsure) named = named.in_doubt(kMayNotBeSet);
  const std::string doubt = absl::StrCat("the policy ", policy.name,
                                         " depends on tags, and the sources do not show whether its condition is met");
  for (auto& [column, matches] : hit) {
    const bool is_sure = std::min(applies, matches) == Verdict::kAllow;
    hits.push_back({&policy, std::move(column), is_sure ? named : named.in_doubt(doubt), aliases});
  }
}

std::vector<Restriction> UnityMasks::on(const Object& object) {
  std::vector<Restriction> found;
  std::vector<std::pair<std::vector<std::string>, Audience>> given_and_spared;
  const auto add = [&](const ObjectName& function, const std::string& column, const Audience& named,
                       std::vector<std::string> arguments) {
    const Restriction& own = by_function(function, !column.empty());
    found.push_back({column, own.bound & named, own.hides});
    if (!column.empty()) given_and_spared.emplace_back(std::move(arguments), own.hides ? named - own.bound : named);
  };
  const Audience& everyone = principals_.everyone();
  if (const auto set = set_.find(object.name); set != set_.end()) {
    for (const catalog::UnityRestriction* each : set->second)
      add(each->function, each->on.column, each->is_unsure ? everyone.in_doubt(kMayNotBeSet) : everyone,
          each->arguments);
  }
  for (const Hit& hit : hits_on(object)) {
    std::vector<std::string> arguments;
    for (const auto& [alias, column] : hit.aliases) {
      const auto is_it = [&name = alias](const std::string& each) { return absl::StrContainsIgnoreCase(each, name); };
      if (column != hit.column && std::ranges::any_of(hit.policy->arguments, is_it))
        arguments.push_back(quote_name(column, {Dialect::kSpark}));
    }
    add(hit.policy->function, hit.column, hit.named, std::move(arguments));
  }
  for (const auto& [arguments, spared] : given_and_spared) doubt_masks_of_arguments(arguments, spared, found);
  return found;
}

Treatment UnityMasks::call_of(const ObjectName& function, const std::string& column,
                              std::vector<std::string> arguments) const {
  if (!column.empty()) arguments.insert(arguments.begin(), quote_name(column, {Dialect::kSpark}));
  Treatment treatment{.column = column, .policy = function.str(), .arguments = std::move(arguments)};
  if (const auto defined = facts_.functions.find(function); defined != facts_.functions.end()) {
    treatment.function = &defined->second;
  } else {
    treatment.obstacle = "no source defines the function " + function.str();
  }
  return treatment;
}

// A function that is set on the table runs for everybody, and itself tells whom it spares.
std::vector<Treatment> UnityMasks::treatments_of(const Object& object, PrincipalId reader) {
  std::vector<Treatment> found;
  if (const auto set = set_.find(object.name); set != set_.end()) {
    for (const catalog::UnityRestriction* each : set->second) {
      found.push_back(call_of(each->function, each->on.column, each->arguments));
      if (each->is_unsure) found.back().obstacle = kMayNotBeSet;
    }
  }
  for (const Hit& hit : hits_on(object)) {
    const Verdict verdict = hit.named.verdict(reader);
    if (verdict == Verdict::kDeny) continue;
    std::vector<std::string> arguments = hit.policy->arguments;
    std::string obstacle;
    for (std::string& argument : arguments) {
      const std::vector<std::string> name = parser::parse_name(argument, {Dialect::kSpark});
      const std::string alias = name.size() == 1 ? absl::AsciiStrToLower(name[0]) : "";
      if (alias.empty() || !hit.aliases.contains(alias)) continue;
      if (hit.aliases.count(alias) > 1) obstacle = "several columns match its alias " + alias;
      argument = quote_name(hit.aliases.find(alias)->second, {Dialect::kSpark});
    }
    if (verdict == Verdict::kUnknown) {
      const std::vector<std::string> doubts = hit.named.conditions(reader);
      obstacle = doubts.empty() ? "no source gives the groups of this user" : doubts.front();
    }
    Treatment& added = found.emplace_back(call_of(hit.policy->function, hit.column, std::move(arguments)));
    added.policy = hit.policy->name;
    if (!obstacle.empty()) added.obstacle = std::move(obstacle);
  }
  return found;
}

std::vector<UnityMasks::Hit> UnityMasks::hits_on(const Object& object) {
  std::vector<Hit> found;
  // A policy holds for no plain view.
  if (policies_.empty() || (object.view != nullptr && !object.view->view->materialized)) return found;
  const std::array<Key, 4> scopes = {
      Key{SecurableKind::kTable, object.name}, Key{SecurableKind::kDatabase, {object.name.database, ""}},
      Key{SecurableKind::kNamedCatalog, {std::string(object.name.catalog()), ""}}, Key{SecurableKind::kMetastore, {}}};
  Tags tags;
  for (const Key& scope : scopes) {
    if (const auto own = tags_.find(scope); own != tags_.end())
      tags.insert(tags.end(), own->second.begin(), own->second.end());
  }
  for (const Key& scope : scopes) {
    const auto own = policies_.find(scope);
    if (own == policies_.end()) continue;
    for (const catalog::UnityPolicy* policy : own->second) match(*policy, object, tags, found);
  }
  return found;
}

}  // namespace viewshed::analyzer::access::databricks
