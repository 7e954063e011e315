#include "analyzer/access/gates.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "analyzer/access/post_order.h"
#include "base/wording.h"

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

std::vector<Gate*> Gates::Site::informed() const {
  std::vector<Gate*> found;
  for (const auto& gate : gates) {
    if (gate->has_grants()) found.push_back(gate.get());
  }
  return found;
}

Gates::Gates(const catalog::Warehouse& warehouse, std::span<const std::unique_ptr<resolver::ViewGraph>> graphs,
             const AccessOptions& options)
    : warehouse_(warehouse), sites_(graphs.size()) {
  std::vector<Asker> askers;
  if (options.user) askers.push_back({*options.user});
  for (std::size_t i = 0; i < graphs.size(); ++i) {
    const catalog::Estate& estate = *warehouse.estates()[i];
    Site& site = sites_[i] = {&estate, graphs[i].get(), {}, resolve_every_view(estate, *graphs[i])};
    const bool is_chosen = options.estate == nullptr || options.estate == &estate;
    std::vector<Model> models = is_chosen && !options.models.empty() ? options.models : evident_models(estate.facts());
    std::ranges::sort(models);
    models.erase(std::ranges::unique(models).begin(), models.end());
    const Evidence evidence{estate, estate.facts(),
                            is_chosen && options.grants ? *options.grants : estate.facts().grants};
    for (const Model model : models) {
      site.gates.push_back(Gate::make(model, evidence, {.askers = askers, .assume_usage = options.assume_usage}));
    }

    for (const resolver::Summary* view : site.views) {
      for (const resolver::Input& input : view->inputs) {
        if (input.table != nullptr) naming_[input.table].push_back(view);
        if (!input.path || !input.path->tables) continue;
        for (const catalog::TableOverlap& overlap : *input.path->tables) {
          by_path_[overlap.table].push_back({&site, view, &input, overlap.relation});
        }
      }
    }
  }
}

const Gates::Site& Gates::site_of(const catalog::Catalog& estate) const {
  return *std::ranges::find_if(sites_, [&estate](const Site& site) { return site.estate == &estate; });
}

std::span<const resolver::Summary* const> Gates::naming(const catalog::Table& table) const {
  const auto found = naming_.find(&table);
  return found == naming_.end() ? std::span<const resolver::Summary* const>() : found->second;
}

std::span<const Gates::PathReader> Gates::reading_files_of(const catalog::Table& table) const {
  const auto found = by_path_.find(&table);
  return found == by_path_.end() ? std::span<const PathReader>() : found->second;
}

const Audience& Gates::through(Gate& gate, const Site& site, const resolver::Summary& root) {
  const auto above = [&site](const resolver::Summary& view) {
    const std::span<const resolver::Summary* const> readers = site.graph->readers(view);
    return Views(readers.begin(), readers.end());
  };
  const auto enter = [&](const resolver::Summary& view) {
    const auto [entry, is_new] = through_.try_emplace({&gate, &view});
    if (is_new) entry->second = gate.reads(Object::of(view));
    return is_new;
  };
  in_post_order(root, above, enter, [&](const resolver::Summary& view) {
    Audience& all = through_.at(std::pair(&gate, &view));
    for (const resolver::Summary* upper : site.graph->readers(view)) {
      if (upper != &view) all |= through_.at(std::pair(&gate, upper));
    }
  });
  return through_.at(std::pair(&gate, &root));
}

Audience Gates::through(Gate& gate, const Site& site, const catalog::Table& table) {
  Audience all = gate.reads(Object::of(table));
  for (const resolver::Summary* view : naming(table)) all |= through(gate, site, *view);
  return all;
}

std::vector<std::string> Gates::gaps() const {
  std::vector<std::string> notes;
  for (const Site& site : sites_) {
    if (site.estate->tables().empty() && site.views.empty()) continue;
    std::vector<std::string> own;
    if (site.informed().empty()) own.emplace_back("who may read each table and view: no source holds grants");
    if (site.gates.empty()) {
      own.emplace_back("who can open or claim tables' files: no source gives storage permissions, policies or compute");
    }
    for (const auto& gate : site.gates) {
      std::ranges::move(gate->gaps(), std::back_inserter(own));
      if (gate->people().lacks_memberships()) {
        own.emplace_back("which users are in each group or role: no source says, so answers are per group");
      }
      std::vector<std::string> memberless;
      gate->people().memberless().for_each(
          [&](PersonId group) { memberless.push_back(gate->people().name_of(group)); });
      if (!memberless.empty()) {
        own.push_back(absl::StrCat("who is in ", list_of(memberless, memberless.size()), ": no source lists a member"));
      }
    }
    absl::flat_hash_set<std::string_view> seen;
    const std::string_view estate = site.estate->estate_name();
    for (const std::string& gap : own) {
      if (seen.insert(gap).second) notes.push_back(estate.empty() ? gap : absl::StrCat("in ", estate, ", ", gap));
    }
  }
  if (std::ranges::any_of(sites_,
                          [](const Site& site) { return std::ranges::any_of(site.estate->tables(), has_log); })) {
    notes.emplace_back("where Delta and Iceberg logs point, as in a shallow clone: logs are data, and are not read");
  }
  if (std::ranges::any_of(sites_, [](const Site& site) { return !site.estate->tables().empty(); })) {
    notes.emplace_back(
        "copies of tables, as by CREATE TABLE AS or INSERT: a catalog does not show where rows came from");
  }
  return notes;
}

Crowd restricted_readers(Gate& gate, const catalog::Table& table) {
  const Object object = Object::of(table);
  Crowd restricted = gate.filtered(object).possible();
  for (const std::string& column : gate.masked_columns(object)) restricted |= gate.masked(object, column).possible();
  return restricted;
}

Crowd entitled_readers(Gate& gate, const catalog::Table& table, std::span<const std::string> columns) {
  const bool wants_all = columns.empty() || std::ranges::count(columns, kOtherColumns) > 0;
  const auto wanted = wants_all ? std::nullopt : std::optional(std::vector(columns.begin(), columns.end()));
  return gate.selects(Object::of(table), wanted).sure() - restricted_readers(gate, table);
}

}  // namespace viewshed::analyzer::access
