#include "analyzer/access/warehouse_access.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "base/wording.h"
#include "resolver/binding/bound_text.h"
#include "resolver/graph_walk.h"

namespace viewshed::analyzer::access {
namespace {

std::vector<const resolver::Summary*> resolve_every_view(const catalog::Estate& estate, resolver::ViewGraph& graph) {
  std::vector<const catalog::View*> functions;
  for (const auto& [name, function] : estate.facts().functions) {
    if (function.definition) functions.push_back(&*function.definition);
  }
  std::ranges::sort(functions, {}, &catalog::View::name);
  std::vector<const catalog::View*> bodies(estate.views().begin(), estate.views().end());
  bodies.insert(bodies.end(), functions.begin(), functions.end());
  graph.add(bodies);
  std::vector<const resolver::Summary*> summaries;
  summaries.reserve(bodies.size());
  for (const catalog::View* body : bodies) summaries.push_back(&graph.summary(*body));
  return summaries;
}

bool has_log(const catalog::Table* table) {
  return table->storage.format == "delta" || table->storage.format == "iceberg" ||
         absl::StrContainsIgnoreCase(table->storage.handler, "iceberg") ||
         catalog::find_property(table->properties, "metadata_location") != nullptr;
}

}  // namespace

resolver::Summary AccessDomain::resolve(const resolver::Statement& statement) const {
  resolver::BoundText text = resolver::bind(statement, *estate);
  graph->finish(text);
  return std::move(text.summary);
}

WarehouseAccess::WarehouseAccess(const catalog::Warehouse& warehouse,
                                 std::span<const std::unique_ptr<resolver::ViewGraph>> graphs,
                                 const AccessOptions& options)
    : warehouse_(warehouse), domains_(graphs.size()) {
  std::vector<Identity> identities;
  if (options.user) identities.push_back({*options.user});
  for (std::size_t i = 0; i < graphs.size(); ++i) {
    const catalog::Estate& estate = *warehouse.estates()[i];
    AccessDomain& domain = domains_[i] = {&estate, graphs[i].get(), {}, resolve_every_view(estate, *graphs[i])};
    const bool is_chosen = options.estate == nullptr || options.estate == &estate;
    for (const ModelInfo* model : models_for(estate.facts(), is_chosen ? options.models : std::vector<Model>())) {
      auto& owner = model->layer == ModelInfo::Layer::kCloud ? domain.clouds : domain.controls;
      AccessControl* control =
          domain.all.emplace_back(owner
                                      .emplace_back(std::make_unique<AccessControl>(
                                          *model, Evidence{estate, estate.facts()},
                                          ControlOptions{.assume_usage = options.assume_usage}, identities))
                                      .get());
      if (model->layer == ModelInfo::Layer::kCatalog && control->catalog().has_grants())
        domain.informed.push_back(control);
    }

    for (const resolver::Summary* view : domain.views) {
      for (const resolver::Input& input : view->inputs) {
        if (input.table != nullptr) naming_[input.table].push_back(view);
        if (!input.path || !input.path->tables) continue;
        for (const catalog::TableOverlap& overlap : *input.path->tables) {
          by_path_[overlap.table].push_back({&domain, view, &input, &overlap});
        }
      }
    }
  }
}

const AccessDomain& WarehouseAccess::domain_of(const catalog::Catalog& estate) const {
  return *std::ranges::find_if(domains_, [&estate](const AccessDomain& domain) { return domain.estate == &estate; });
}

std::span<const resolver::Summary* const> WarehouseAccess::naming(const catalog::Table& table) const {
  const auto found = naming_.find(&table);
  return found == naming_.end() ? std::span<const resolver::Summary* const>() : found->second;
}

std::span<const WarehouseAccess::PathReader> WarehouseAccess::reading_files_of(const catalog::Table& table) const {
  const auto found = by_path_.find(&table);
  return found == by_path_.end() ? std::span<const PathReader>() : found->second;
}

const Audience& WarehouseAccess::through(AccessControl& control, const AccessDomain& domain,
                                         const resolver::Summary& root) {
  if (const auto known = through_.find(std::pair(&control, &root)); known != through_.end()) return known->second;
  const auto above = [&domain](const resolver::Summary& view) { return domain.above(view); };
  const auto enter = [&](const resolver::Summary& view) {
    const auto [entry, is_new] = through_.try_emplace({&control, &view});
    if (is_new) entry->second = control.reads(Object::of(view));
    return is_new;
  };
  resolver::in_post_order(root, above, enter, [&](const resolver::Summary& view) {
    Audience& all = through_.at(std::pair(&control, &view));
    for (const resolver::Summary* upper : domain.graph->readers(view)) {
      if (upper != &view) all |= through_.at(std::pair(&control, upper));
    }
  });
  return through_.at(std::pair(&control, &root));
}

Audience WarehouseAccess::through(AccessControl& control, const AccessDomain& domain, const catalog::Table& table) {
  Audience all = control.reads(Object::of(table));
  for (const resolver::Summary* view : naming(table)) all |= through(control, domain, *view);
  return all;
}

std::string WarehouseAccess::doubt_about(const std::string& user) const {
  std::vector<const Principals*> all;
  for (const AccessDomain& domain : domains_) {
    for (const AccessControl* control : domain.all) all.push_back(&control->principals());
  }
  return warning_about({user}, all);
}

std::vector<std::string> WarehouseAccess::gaps() const {
  std::vector<std::string> notes;
  for (const AccessDomain& domain : domains_) {
    if (domain.estate->tables().empty() && domain.views.empty()) continue;
    std::vector<std::string> own;
    if (domain.informed.empty()) {
      own.emplace_back(domain.clouds.empty()
                           ? "who may read each table and view: no grants were given, so findings cannot say who gains "
                             "access. Add GRANT statements or an export of the grants (docs/exports.md)"
                           : "who may query each table by name: no grants were given, so only direct access to storage "
                             "is checked. Add GRANT statements or an export of the grants (docs/exports.md)");
    }
    if (domain.all.empty()) {
      own.emplace_back(
          "who can read tables' files directly, or create a table over them: no storage permissions, policies or "
          "clusters were given, so these routes are skipped. Add a file listing, or an export of IAM, Azure roles, "
          "Ranger or clusters (docs/exports.md)");
    }
    for (AccessControl* control : domain.all) {
      std::ranges::move(control->gaps(), std::back_inserter(own));
      if (control->principals().lacks_memberships()) {
        own.emplace_back(
            "which users are in each group or role: no memberships were given, so the results name groups and roles "
            "instead of their users. Add the output of `getent group`, or a CSV with the columns user and group "
            "(docs/exports.md#access)");
      }
      std::vector<std::string> memberless;
      control->principals().memberless().for_each(
          [&](PrincipalId group) { memberless.push_back(control->principals().name_of(group)); });
      if (!memberless.empty()) {
        own.push_back(absl::StrCat("who is in ", list_of(memberless, memberless.size()),
                                   ": no members were given, so users who get access that way are not reported. Add an "
                                   "export of group or role members (docs/exports.md#access)"));
      }
    }
    absl::flat_hash_set<std::string_view> seen;
    const std::string_view estate = domain.estate->estate_name();
    for (const std::string& gap : own) {
      if (seen.insert(gap).second) notes.push_back(estate.empty() ? gap : absl::StrCat("in ", estate, ", ", gap));
    }
  }
  if (std::ranges::any_of(
          domains_, [](const AccessDomain& domain) { return std::ranges::any_of(domain.estate->tables(), has_log); })) {
    notes.emplace_back(
        "files that Delta and Iceberg logs point to, as in a shallow clone: viewshed does not read these logs, so it "
        "misses files outside a table's known directories. No export can supply them (docs/blind-spots.md)");
  }
  if (std::ranges::any_of(domains_, [](const AccessDomain& domain) { return !domain.estate->tables().empty(); })) {
    notes.emplace_back(
        "copies of tables made outside the given scripts and query log: a catalog does not record where rows came "
        "from, so readers of such copies are not reported. Add the scripts that make the copies, or a query log with "
        "--queries (docs/sensitive.md#a-query-log)");
  }
  return notes;
}

}  // namespace viewshed::analyzer::access
