#include "analyzer/access/access_control.h"

#include <algorithm>

namespace viewshed::analyzer::access {
namespace {

Roster roster_of(const ModelInfo& model, const catalog::EstateFacts& facts) {
  Roster roster{.naming = model.naming};
  model.enrol(facts, roster);
  return roster;
}

}  // namespace

AccessControl::AccessControl(const ModelInfo& model, const Evidence& evidence, ControlOptions options,
                             std::span<const Identity> identities)
    : model_(model),
      evidence_(evidence),
      options_(std::move(options)),
      principals_(roster_of(model, evidence.facts), identities),
      parts_(model.assemble({evidence, principals_, options_})),
      checks_(*this, *parts_.views) {
  if (parts_.views_in_trino) checks_in_trino_.emplace(*this, *parts_.views_in_trino);
}

AccessControl::AccessControl(const AccessControl& today, const Evidence& evidence, Parts (*assemble)(const Context&))
    : model_(today.model_),
      evidence_(evidence),
      principals_(today.principals_),
      parts_(assemble({evidence, principals_, options_})),
      checks_(*this, *parts_.views) {}

Audience AccessControl::permits(Action action, const Object& object, Explanation* why) {
  if (object.view != nullptr) {
    if (std::optional<Audience> own = parts_.views->permits(action, *object.view, why)) return *std::move(own);
  }
  return catalog().permits(action, object, why);
}

Audience AccessControl::selects(const Object& object, const Columns& columns, Explanation* why) {
  if (object.view != nullptr) {
    if (object.view->view->temporary) return everyone();
    if (std::optional<Audience> own = parts_.views->permits(Action::kSelect, *object.view, why)) return *std::move(own);
  }
  return catalog().selects(object, columns, why);
}

Audience AccessControl::reads(const Object& object) {
  if (object.view == nullptr) return selects(object, Columns::any());
  if (const auto known = view_readers_.find(object.view); known != view_readers_.end()) return known->second;
  Audience audience = selects(object, Columns::any());
  if (!audience.possible().empty()) audience &= checks_of(*object.view).passing(*object.view);
  return view_readers_[object.view] = std::move(audience);
}

ViewChecks& AccessControl::checks_of(const resolver::Summary& view, Dialect statement) {
  const bool is_in_trino = statement == Dialect::kTrino || view.view->syntax.dialect == Dialect::kTrino ||
                           view.view->security != catalog::View::Security::kUnstated;
  return checks_in_trino_ && is_in_trino ? *checks_in_trino_ : checks_;
}

const std::vector<Restriction>& AccessControl::restrictions_on(const Object& object) {
  const void* key = object.table != nullptr ? static_cast<const void*>(object.table) : object.view;
  const auto [entry, is_new] = restrictions_.try_emplace(key);
  if (is_new && key != nullptr) entry->second = catalog().restrictions_on(object);
  return entry->second;
}

Audience AccessControl::masked(const Object& object, std::string_view column) {
  Audience bound;
  for (const Restriction& each : restrictions_on(object)) {
    if (each.column != column) continue;
    bound |= each.hides ? each.bound : each.bound.in_doubt("the mask is not known to hide the value");
  }
  return bound;
}

Audience AccessControl::filtered(const Object& object) { return masked(object, ""); }

PrincipalSet AccessControl::restricted_readers(const catalog::Table& table) {
  PrincipalSet restricted;
  for (const Restriction& each : restrictions_on(Object::of(table))) restricted |= each.bound.possible();
  return restricted;
}

PrincipalSet AccessControl::entitled_readers(const catalog::Table& table, std::span<const std::string> columns) {
  const bool wants_all = columns.empty() || std::ranges::count(columns, kOtherColumns) > 0;
  const Columns wanted = wants_all ? Columns::all() : Columns::named({columns.begin(), columns.end()});
  return selects(Object::of(table), wanted).sure() - restricted_readers(table);
}

void AccessControl::for_each_route(const catalog::Table& table, const TableFiles& files, bool is_foreign,
                                   bool wants_control, absl::FunctionRef<void(const StorageRoute&, bool)> visit) {
  const auto creators = [this]() -> const Audience& {
    if (!creators_) creators_ = catalog().creators();
    return *creators_;
  };
  const StoragePolicy::Target target{table, files, is_foreign, creators, wants_control};
  for (const StorageRoute& route : storage().routes_to(target)) visit(route, false);
  for (const StorageRoute* route : storage().shared_routes_to(target)) visit(*route, true);
}

std::vector<Part*> AccessControl::parts() const {
  std::vector<Part*> all = {parts_.catalog.get(), parts_.storage.get(), parts_.views.get(),
                            parts_.views_in_trino.get()};
  std::erase(all, nullptr);
  return all;
}

std::vector<std::string> AccessControl::assumptions() const {
  std::vector<std::string> all;
  for (const Part* part : parts()) std::ranges::move(part->assumptions(), std::back_inserter(all));
  return all;
}

std::vector<std::string> AccessControl::gaps() {
  std::vector<std::string> all;
  for (Part* part : parts()) std::ranges::move(part->gaps(), std::back_inserter(all));
  return all;
}

}  // namespace viewshed::analyzer::access
