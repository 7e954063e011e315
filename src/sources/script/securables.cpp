#include "sources/script/securables.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <utility>

namespace viewshed::sources::script {
namespace {

using SecurableKind = catalog::Securable::Kind;

std::vector<std::string> principal_names(ast::List<ast::Principal> principals, const Step& step) {
  std::vector<std::string> names;
  for (const ast::Principal& principal : principals) names.push_back(step.principal(principal).name);
  return names;
}

/// A function's bare name is one of the session's current schema.
ObjectName function_named(const ast::TableName& name, const Step& step) { return step.object_name(step.parts(name)); }

/// The items of the `ON (…)` or `USING COLUMNS (…)` that ends a clause.
std::vector<std::string> arguments_of(const Place& clause, const Step& step) {
  const std::vector<parser::Lexeme> tokens = parser::lex(clause, step.context->syntax);
  const auto is = [&](std::size_t at, std::string_view word) {
    return absl::EqualsIgnoreCase(clause.at(tokens[at].span).text(), word);
  };
  std::vector<std::string> arguments;
  std::size_t end = tokens.size();
  if (end > 0 && is(end - 1, ";")) --end;
  if (end == 0 || !is(end - 1, ")")) return {};
  --end;
  for (std::size_t at = end, depth = 0; at-- > 2;) {
    if (depth == 0 && (is(at, ",") || is(at, "("))) {
      if (at + 1 < end)
        arguments.emplace(arguments.begin(), clause.at({tokens[at + 1].span.begin, tokens[end - 1].span.end}).text());
      end = at;
      if (is(at, ",")) continue;
      if (is(at - 1, "on") || (is(at - 1, "columns") && is(at - 2, "using"))) return arguments;
      break;
    }
    if (is(at, ")")) ++depth;
    if (is(at, "(")) --depth;
  }
  return {};
}

/// What a step that may not run would drop stays, though it no longer hides anything for certain.
template <typename Restriction>
void drop_restrictions(std::vector<Restriction>& all, const Step& step, const auto& is_dropped) {
  if (!step.may_not_run) std::erase_if(all, is_dropped);
  for (Restriction& each : all) each.is_unsure |= is_dropped(each);
}

}  // namespace

Securables::Securables(catalog::EstateFacts& estate, Grants& grants) : estate_(estate), grants_(grants) {
  catalog::AccessFacts& access = estate.access;
  for (catalog::UnityObject& each : std::exchange(access.unity_objects, {}))
    entry_of(each.id).definitions.push_back(std::move(each));
  const auto take = [this](auto& facts, auto list) {
    for (auto& each : std::exchange(facts, {})) (entry_of(each.on).*list).push_back(std::move(each));
  };
  take(access.unity_restrictions, &Entry::restrictions);
  take(access.unity_tags, &Entry::tags);
  take(access.unity_policies, &Entry::policies);
  take(access.shared_objects, &Entry::shares);
}

void Securables::define(const catalog::Securable& id, const ast::Securing& statement, const Step& step) {
  std::vector<catalog::UnityObject>& definitions = entry_of(id).definitions;
  const bool creates = statement.verb == ast::Securing::Verb::kCreate;
  if (definitions.empty()) {
    definitions.push_back({.id = id,
                           .owner = creates ? step.context->owner() : catalog::Principal(),
                           .is_managed = creates && id.kind == SecurableKind::kVolume && !statement.location.present(),
                           .place = step.text.at(statement.name.span)});
  } else if (statement.if_not_exists) {
    return;
  }
  for (catalog::UnityObject& object : definitions) {
    if (statement.location.present()) object.location = step.path(statement.location.value, statement.location.span);
    if (statement.credential.present()) object.credential = absl::AsciiStrToLower(statement.credential.text);
    if (statement.owner.name.present()) object.owner = step.principal(statement.owner);
  }
}

void Securables::share(const std::string& name, const ast::Securing::Shared& shared, const Step& step) {
  const std::optional<catalog::Securable> on = securable_named(shared.on, shared.name, step);
  if (!on || (shared.is_removed && step.may_not_run)) return;
  std::vector<catalog::SharedObject>& shares = entry_of(*on).shares;
  const bool was_shared = std::erase_if(shares, [&name](const auto& each) { return each.share == name; }) > 0;
  if (shared.is_removed && !was_shared && shared.name.parts.size() < 3 && on->kind != SecurableKind::kDatabase) {
    step.error(ProblemCode::kUnsupported,
               "this may be the alias of something in the share, and aliases are not followed; name it in full",
               shared.name.span);
  }
  if (!shared.is_removed) shares.push_back({*on, name, shared.is_in_part, step.text});
}

void Securables::apply(const ast::Securing& statement, const Step& step) {
  const std::optional<catalog::Securable> id = securable_named(statement.on, statement.name, step);
  if (!id || id->kind == SecurableKind::kCatalog) return;
  if (statement.verb == ast::Securing::Verb::kDrop) {
    if (!step.may_not_run) move(id->kind, id->object, std::nullopt);
    return;
  }
  protect(*id, step);
  if (statement.shared != nullptr) share(id->object.database, *statement.shared, step);
  if (statement.verb == ast::Securing::Verb::kCreate || statement.location.present() ||
      statement.credential.present() || statement.owner.name.present()) {
    define(*id, statement, step);
  }
  if (statement.new_name == nullptr) return;
  if (const auto renamed = securable_named(statement.on, *statement.new_name, step)) {
    const bool stays = id->kind == SecurableKind::kVolume && statement.new_name->parts.size() == 1;
    move(id->kind, id->object, stays ? ObjectName{id->object.database, renamed->object.name} : renamed->object);
  }
}

void Securables::apply(const ast::Policy& statement, const Step& step) {
  const std::optional<catalog::Securable> on = securable_named(statement.on, statement.object, step);
  if (!on) return;
  const std::string name = absl::AsciiStrToLower(statement.name.text);
  std::vector<catalog::UnityPolicy>& policies = entry_of(*on).policies;
  drop_restrictions(policies, step, [&name](const catalog::UnityPolicy& each) { return each.name == name; });
  if (statement.function.parts.empty()) return;
  catalog::UnityPolicy& policy = policies.emplace_back(
      catalog::UnityPolicy{.on = *on,
                           .name = name,
                           .function = function_named(statement.function, step),
                           .principals = principal_names(statement.principals, step),
                           .exceptions = principal_names(statement.exceptions, step),
                           .when = statement.when.empty() ? "" : std::string(step.text.at(statement.when).text()),
                           .masked = statement.is_mask ? absl::AsciiStrToLower(statement.masked.text) : "",
                           .place = step.text.at(statement.name.span),
                           .arguments = arguments_of(step.text, step),
                           .is_unsure = step.may_not_run});
  for (const ast::Policy::MatchedColumn& column : statement.columns)
    policy.columns.push_back({absl::AsciiStrToLower(column.alias.text), std::string(step.text.at(column.test).text())});
}

void Securables::protect(const catalog::Securable& on, const Step& step) {
  using Kind = ast::Protection::Kind;
  for (const ast::Protection& change : step.parsed.statement->protections) {
    Entry& entry = entry_of(on);
    const catalog::Securable part{on.kind, on.object, absl::AsciiStrToLower(change.column.text)};
    const Place place = step.text.at(change.span);
    if (change.kind == Kind::kFunction || change.kind == Kind::kNoFunction) {
      drop_restrictions(entry.restrictions, step, [&part](const auto& each) { return each.on.column == part.column; });
      if (change.kind == Kind::kFunction)
        entry.restrictions.push_back(
            {part, function_named(change.function, step), place, arguments_of(place, step), step.may_not_run});
    }
    for (const ast::Property& tag : change.tags) {
      estate_.access.given.unity_tags = true;
      std::erase_if(entry.tags, [&](const auto& each) { return each.on.column == part.column && each.key == tag.key; });
      if (change.kind == Kind::kTags) entry.tags.push_back({part, std::string(tag.key), std::string(tag.value), place});
    }
  }
}

void Securables::move(SecurableKind kind, const ObjectName& from, const std::optional<ObjectName>& to) {
  grants_.move(kind, from, to);
  if (kind == SecurableKind::kShare) {
    for (auto& [key, entry] : entries_) {
      for (catalog::SharedObject& each : entry.shares) {
        if (each.share == from.database) each.share = to ? to->database : "";
      }
      std::erase_if(entry.shares, [](const catalog::SharedObject& each) { return each.share.empty(); });
    }
  }
  if (auto node = entries_.extract({kind, from}); node && to) entries_[{kind, *to}] = std::move(node.mapped());
}

void Securables::move_column(const ObjectName& table, std::string_view from, std::string_view to) {
  const auto entry = entries_.find({SecurableKind::kTable, table});
  if (entry == entries_.end()) return;
  const auto move_in = [&](auto& list) {
    const auto is_on_it = [from](const auto& each) { return absl::EqualsIgnoreCase(each.on.column, from); };
    if (to.empty()) std::erase_if(list, is_on_it);
    for (auto& each : list) {
      if (is_on_it(each)) each.on.column = absl::AsciiStrToLower(to);
    }
  };
  move_in(entry->second.restrictions);
  move_in(entry->second.tags);
  constexpr Syntax kSpark{Dialect::kSpark};
  for (catalog::UnityRestriction& each : entry->second.restrictions) {
    for (std::string& argument : each.arguments) {
      const std::vector<std::string> name = parser::parse_name(argument, kSpark);
      if (name.size() == 1 && absl::EqualsIgnoreCase(name[0], from)) argument = quote_name(to, kSpark);
    }
  }
}

void Securables::keep_columns(const ObjectName& table, std::span<const catalog::Field> columns) {
  const auto entry = entries_.find({SecurableKind::kTable, table});
  if (entry == entries_.end()) return;
  const auto is_on_another = [columns](const auto& each) {
    const auto is_it = [&each](const catalog::Field& column) {
      return absl::EqualsIgnoreCase(column.name, each.on.column);
    };
    return !each.on.column.empty() && std::ranges::none_of(columns, is_it);
  };
  std::erase_if(entry->second.restrictions, is_on_another);
  std::erase_if(entry->second.tags, is_on_another);
}

void Securables::finish() {
  catalog::AccessFacts& access = estate_.access;
  for (auto& [key, entry] : entries_) {
    for (catalog::UnityObject& each : entry.definitions) {
      each.id.object = key.second;
      access.unity_objects.push_back(std::move(each));
    }
    const auto give = [&name = key.second](auto& list, auto& facts) {
      for (auto& each : list) facts.emplace_back(std::move(each)).on.object = name;
    };
    give(entry.restrictions, access.unity_restrictions);
    give(entry.tags, access.unity_tags);
    give(entry.policies, access.unity_policies);
    give(entry.shares, access.shared_objects);
  }
}

}  // namespace viewshed::sources::script
