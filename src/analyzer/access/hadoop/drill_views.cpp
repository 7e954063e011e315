#include <absl/strings/str_cat.h>

#include <algorithm>

#include "analyzer/access/hadoop/hadoop_gate.h"
#include "analyzer/access/post_order.h"

// Drill's own views are files. Whoever may read one runs it as the file's owner.
namespace viewshed::analyzer::access {

std::optional<HadoopGate::Target> HadoopGate::file_of(const resolver::Summary& view) const {
  const ObjectName& name = view.view->name;
  if (view.view->syntax.dialect != Dialect::kDrill || view.view->temporary) return std::nullopt;
  const catalog::FileSystems& file_systems = evidence().catalog.file_systems();
  const std::string file = name.name + ".view.drill";
  if (const std::optional<std::string> uri = file_systems.drill_path(name.database, file)) {
    const catalog::ResolvedPath path = file_systems.resolve(*uri, catalog::FileSystems::Globs::kLiteral);
    if (!path.targets.empty()) return modes_.in_any_case(path.targets[0]);
  }
  // `plugin.workspace`, of a plugin that was not exported: a file that no listing has.
  if (name.database.find('.') == std::string::npos) return std::nullopt;
  return Target{.location = {"drill:", {name.database, file}}};
}

std::string HadoopGate::owner_of_file(const resolver::Summary& view) const {
  const std::optional<Target> file = file_of(view);
  const std::string owner = file ? modes_.owner_of(*file) : "";
  return owner.empty() && file ? view.view->owner.name : owner;
}

std::optional<Gate::Runner> HadoopGate::runner_of(const resolver::Summary& view) {
  if (!is_drill_file(view)) return std::nullopt;
  const std::string name = view.view->name.str();
  if (impersonates_ == false) return Runner{.description = name + " runs as Drill's own user, whom no source names"};
  const std::string owner = owner_of_file(view);
  if (owner.empty()) return Runner{.description = absl::StrCat("no listing gives the owner of the file of ", name)};
  return Runner{
      people().identify({owner}).in_full,
      absl::StrCat(name, " runs as its owner, ", owner, impersonates_ ? "" : ", if Drill's impersonation is on")};
}

// Views that each name many have more chains than can be held, so only those that can still decide are kept.
std::set<HadoopGate::Owners> HadoopGate::chains_of(const resolver::Summary& view) const {
  const std::string owner = owner_of_file(view);
  std::set<Owners> chains = {owner.empty() ? Owners() : Owners{owner}};
  // The chains that are one owner too long let through only those who are in all of them.
  std::set<Owners> full;
  Owners in_all;
  for (const resolver::Summary* lower : views_beneath(view)) {
    for (Owners owners : chains_.at(lower)) {
      if (!owner.empty()) owners.insert(owner);
      if (owners.size() > max_hops_ + 1) return {std::move(owners)};
      if (owners.size() <= max_hops_) {
        chains.insert(std::move(owners));
        continue;
      }
      if (full.empty()) in_all = owners;
      const auto is_lacking = [&owners](const std::string& name) { return !owners.contains(name); };
      if (std::erase_if(in_all, is_lacking) > 0 || full.empty()) full.insert(std::move(owners));
      if (in_all.empty()) return full;
    }
  }
  chains.merge(full);
  return chains;
}

const std::set<HadoopGate::Owners>& HadoopGate::chains_from(const resolver::Summary& root) {
  const auto enter = [this](const resolver::Summary& view) { return chains_.try_emplace(&view).second; };
  in_post_order(root, views_beneath, enter,
                [this](const resolver::Summary& view) { chains_.at(&view) = chains_of(view); });
  return chains_.at(&root);
}

Audience HadoopGate::within_hops(const resolver::Summary& view, Why* why) {
  Audience audience = everyone();
  if (!is_drill_file(view) || impersonates_ == false) return audience;
  for (const Owners& owners : chains_from(view)) {
    if (owners.size() <= max_hops_) continue;
    // The one who asks takes up no hop.
    Audience spared;
    for (const std::string& owner : owners.size() == max_hops_ + 1 ? owners : Owners()) spared |= people().user(owner);
    audience &= spared;
  }
  if (why != nullptr && !audience.possible().contains(why->person)) {
    why->add(absl::StrCat("the views beneath ", view.view->name.str(), " have more than ", max_hops_,
                          " other owners, which is max_chained_user_hops"));
  }
  return audience;
}

}  // namespace viewshed::analyzer::access
