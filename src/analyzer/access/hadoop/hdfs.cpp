#include "analyzer/access/hadoop/hdfs.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "analyzer/access/hadoop/hadoop.h"
#include "base/wording.h"
#include "catalog/glob.h"
#include "catalog/stores.h"

namespace viewshed::analyzer::access {
namespace {

/// The directory above a glob's first wildcard.
Hdfs::Node literal_part(Hdfs::Node path) {
  std::vector<std::string>& segments = path.location.segments;
  segments.erase(std::ranges::find_if_not(segments, catalog::glob::is_literal), segments.end());
  for (std::string& segment : segments) segment = catalog::glob::literal_prefix(segment);
  path.is_pattern = false;
  return path;
}

}  // namespace

Hdfs::Hdfs(const Context& context) : StoragePolicy(context), modes_(context.evidence, context.principals) {
  const std::string_view checks =
      setting_of(facts(), "dfs.permissions.enabled") ? "dfs.permissions.enabled" : "dfs.permissions";
  if (switch_of(facts(), checks) == false) unguarded_by_ = checks;
}

// A path with no scheme, where no default file system is known, is taken to be on it.
bool Hdfs::is_on_hdfs(const Node& path) {
  return path.location.store.empty() || catalog::is_hdfs_store(path.location.store);
}

Audience Hdfs::on_node(FileUse use, const Node& path, Explanation* why) {
  if (is_unguarded(path)) {
    if (why != nullptr) why->add(absl::StrCat(unguarded_by_, " is false, so HDFS checks nothing"));
    return everyone();
  }
  if (path.is_pattern) {
    const Node above = literal_part(path);
    return on_node(use, above, nullptr) |
           on_node(FileUse::kPeek, above, why)
               .in_doubt("the path is a glob, and only some of the files under it are readable");
  }
  return decide(use, path, why);
}

Audience Hdfs::on_files(FileUse use, const catalog::ResolvedPath& path, Explanation* why) {
  if (path.targets.empty()) return everyone().in_doubt("no source gives the location");
  if (!path.unknown.empty() && !modes_.lists(path.targets[0])) return everyone().in_doubt(path.unknown);
  Audience audience = everyone();
  for (const Node& target : path.targets) {
    if (!target.is_guess || &target == path.targets.data()) audience &= on_node(use, target, why);
  }
  return audience;
}

std::optional<Hdfs::Node> Hdfs::drill_file_of(const resolver::Summary& view) const {
  const ObjectName& name = view.view->name;
  if (view.view->syntax.dialect != Dialect::kDrill || view.view->temporary) return std::nullopt;
  const catalog::FileSystems& file_systems = estate().file_systems();
  const std::string file = name.name + ".view.drill";
  if (const std::optional<std::string> uri = file_systems.drill_path(name.database, file)) {
    const catalog::ResolvedPath path = file_systems.resolve(*uri, catalog::FileSystems::Globs::kLiteral);
    if (!path.targets.empty()) return modes_.in_any_case(path.targets[0]);
  }
  // `plugin.workspace`, of a plugin that was not exported: a file that no listing has.
  if (name.database.find('.') == std::string::npos) return std::nullopt;
  return Node{.location = {"drill:", {name.database, file}}};
}

std::string Hdfs::drill_owner_of(const resolver::Summary& view) const {
  const std::optional<Node> file = drill_file_of(view);
  const std::string owner = file ? modes_.owner_of(*file) : "";
  return owner.empty() && file ? view.view->owner.name : owner;
}

Audience Hdfs::permits(const PathRequest& request, Explanation* why) {
  if (request.use != PathRequest::Use::kRead) return on_files(FileUse::kClaim, request.path.location, why) | exempt_;
  if (request.view != nullptr && !opens_as_reader_ && !drill_file_of(*request.view)) return everyone();
  return on_files(FileUse::kScan, request.path.location, why);
}

void Hdfs::add_reading(const Node& path, std::vector<StorageRoute>& found) {
  Audience rest = on_node(FileUse::kPeek, path, nullptr);
  std::ranges::move(routes_by_policy(path, rest), std::back_inserter(found));
  if (!modes_.lists(path)) return;
  const Audience owner = principals().user(modes_.owner_of(path)) - rest;
  std::ranges::move(modes_.by_entry(path, std::move(rest)), std::back_inserter(found));
  if (owner.possible().empty() || ignores_modes_of(path)) return;
  found.push_back({.kind = StorageRoute::Kind::kControl, .cause = "owning the directory", .who = owner});
}

void Hdfs::add_claim(const Target& target, std::vector<StorageRoute>& found) {
  const catalog::ResolvedPath& path = target.files.path;
  if (!modes_.lists(path.targets[0]) || target.creators().possible().empty()) return;
  const Audience who = (target.creators() & on_files(FileUse::kClaim, path, nullptr)) - Audience(services());
  const PrincipalSet listed = who.possible() & principals().listed();
  if (listed.empty()) return;
  Explanation why{listed.first()};
  on_files(FileUse::kClaim, path, &why);
  found.push_back({.kind = StorageRoute::Kind::kClaim,
                   .cause = "read and write permission on the directory",
                   .place = why.place,
                   .who = who});
}

std::vector<StorageRoute> Hdfs::routes_to(const Target& target) {
  std::vector<StorageRoute> found;
  if (target.files.path.targets.empty()) return found;
  const Node& written = target.files.path.targets[0];
  const Node path = written.is_pattern ? literal_part(written) : written;
  if (target.is_foreign && catalog::is_local_to_estate(path.location.store)) return found;
  if (is_unguarded(path) && (!target.is_foreign || modes_.lists(path))) {
    const catalog::Property* setting = catalog::find_property(facts().settings, unguarded_by_);
    return {{.cause = absl::StrCat(unguarded_by_, "=false"),
             .object = std::string(unguarded_by_),
             .place = setting != nullptr ? setting->place : Place(),
             .who = everyone()}};
  }
  if (modes_.lists(path) || (!target.is_foreign && has_policies_for(path))) add_reading(path, found);
  add_claim(target, found);
  return found;
}

PrincipalSet Hdfs::services() const {
  PrincipalSet services = modes_.superusers();
  for (const std::string& name : hadoop::service_users(facts())) {
    services |= principals().user(name).sure();
    if (!facts().access.given.groups) services |= principals().group(name).sure();
  }
  return services;
}

std::string Hdfs::credential_for(const resolver::PathRead& /*read*/, const resolver::Summary& view) {
  if (drill_file_of(view)) {
    const std::string owner = drill_owner_of(view);
    return absl::StrCat("Drill, which opens the files as the view's owner", owner.empty() ? "" : ", ", owner);
  }
  return "an engine that reads by path, such as Spark, running as someone who may open the files";
}

std::vector<std::string> Hdfs::gaps() {
  const auto is_unlisted = [this](const TableFiles& files) {
    const Node& path = files.path.targets[0];
    return !modes_.lists(path) && !is_unguarded(path) && !ignores_modes_of(path);
  };
  std::vector<std::string> unlisted;
  for (const catalog::Table* table : tables_of(estate())) {
    if (std::ranges::any_of(files_of(*table, estate()), is_unlisted)) unlisted.push_back(table->name.str());
  }
  if (unlisted.empty()) return {};
  return {absl::StrCat(
      "who can read, or create a table over, the files of ", list_of(unlisted, unlisted.size()),
      ": their file permissions were not given, so direct access to them counts as unknown. For HDFS, add the output "
      "of `hdfs dfs -getfacl -R /`; for cloud storage, add the cloud's permissions (docs/exports.md)")};
}

}  // namespace viewshed::analyzer::access
