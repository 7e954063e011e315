#include "analyzer/access/hadoop/hive_views.h"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "resolver/graph_walk.h"

namespace viewshed::analyzer::access {

HiveViews::HiveViews(const Context& context, Hdfs& files, Execution::Kind usual)
    : ViewSecurity(context),
      files_(files),
      usual_(usual),
      impersonates_(switch_of(facts(), "drill.exec.impersonation.enabled")) {
  const auto hops = setting_of(facts(), "drill.exec.impersonation.max_chained_user_hops");
  if (std::size_t number = 0; hops && absl::SimpleAtoi(*hops, &number)) max_hops_ = number;
}

HiveViews::Execution HiveViews::execution_of(const resolver::Summary& view) {
  using enum Execution::Kind;
  if (!files_.drill_file_of(view)) {
    // Hive 4 marks a view whose inputs were not authorized when it was made.
    const catalog::Property* authorized = catalog::find_property(view.view->properties, "Authorized");
    const bool is_checked =
        view.function != nullptr || (authorized != nullptr && absl::EqualsIgnoreCase(authorized->value, "false"));
    return {is_checked ? kInvoker : usual_};
  }
  const std::string name = view.view->name.str();
  const std::string owner = files_.drill_owner_of(view);
  if (impersonates_ == false)
    return {.kind = kUnknown, .description = name + " runs as Drill's own user, whom no source names"};
  if (owner.empty()) return {.kind = kUnknown, .description = "no listing gives the owner of the file of " + name};
  return {kDefiner, principals().identify({owner}).in_full,
          absl::StrCat(name, " runs as its owner, ", owner, impersonates_ ? "" : ", if Drill's impersonation is on")};
}

std::optional<Audience> HiveViews::permits(Action action, const resolver::Summary& view, Explanation* why) {
  const std::optional<Hdfs::Node> file = files_.drill_file_of(view);
  if (!file) return std::nullopt;
  if (impersonates_ == false)
    return everyone().in_doubt("Drill's impersonation is off, so it opens every file as its own user");
  const bool changes = action == Action::kAlter || action == Action::kDrop;
  return files_.on_node(changes ? FileUse::kChange : FileUse::kInspect, *file, why);
}

// Views that each name many have more chains than can be held, so only those that can still decide are kept.
std::set<HiveViews::Owners> HiveViews::chains_of(const resolver::Summary& view) const {
  const std::string owner = files_.drill_owner_of(view);
  std::set<Owners> chains = {owner.empty() ? Owners() : Owners{owner}};
  // The chains that are one owner too long let through only those who are in all of them.
  std::set<Owners> full;
  Owners in_all;
  for (const resolver::Summary* lower : resolver::views_named_by(view)) {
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

const std::set<HiveViews::Owners>& HiveViews::chains_from(const resolver::Summary& root) {
  const auto enter = [this](const resolver::Summary& view) { return chains_.try_emplace(&view).second; };
  resolver::in_post_order(root, resolver::views_named_by, enter,
                          [this](const resolver::Summary& view) { chains_.at(&view) = chains_of(view); });
  return chains_.at(&root);
}

Audience HiveViews::may_start(const resolver::Summary& view, Explanation* why) {
  Audience audience = everyone();
  if (!files_.drill_file_of(view) || impersonates_ == false) return audience;
  for (const Owners& owners : chains_from(view)) {
    if (owners.size() <= max_hops_) continue;
    // The one who asks takes up no hop.
    Audience spared;
    for (const std::string& owner : owners.size() == max_hops_ + 1 ? owners : Owners())
      spared |= principals().user(owner);
    audience &= spared;
  }
  if (why != nullptr && !audience.possible().contains(why->principal)) {
    why->add(absl::StrCat("the views that ", view.view->name.str(), " depends on have more than ", max_hops_,
                          " other owners, which exceeds Drill's max_chained_user_hops"));
  }
  return audience;
}

}  // namespace viewshed::analyzer::access
