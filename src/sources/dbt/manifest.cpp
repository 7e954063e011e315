#include "sources/dbt/manifest.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/wording.h"
#include "parser/parser.h"
#include "sources/dbt/context.h"
#include "sources/dbt/paths.h"

namespace viewshed::sources::dbt {
namespace {

using ResourceKind = Resource::Kind;

/// Versions before 1.3 say `sql` for `code`.
const Value& code_of(const Value& node, std::string_view prefix) {
  const Value& code = member(node, absl::StrCat(prefix, "_code"));
  return code.is_null() ? member(node, absl::StrCat(prefix, "_sql")) : code;
}

std::optional<ResourceKind> kind_of(const Value& node) {
  const std::string& stated = member(node, "resource_type").text;
  const std::string type = stated.empty() ? node.key.substr(0, node.key.find('.')) : stated;
  if (type == "model") return ResourceKind::kModel;
  if (type == "seed") return ResourceKind::kSeed;
  if (type == "snapshot") return ResourceKind::kSnapshot;
  if (type == "source") return ResourceKind::kSource;
  return type == "operation" ? std::optional(ResourceKind::kHook) : std::nullopt;
}

/// What builds nothing and sends no statement that defines or grants.
bool is_harmless_node(const Value& node) {
  const std::string& type = member(node, "resource_type").text;
  return type == "test" || type == "unit_test" || type == "analysis" || type == "sql_operation" || type == "rpc";
}

Relation relation_of(const Value& node) {
  const std::string& written = member(node, "relation_name").text;
  std::vector<std::string> parts =
      parser::parse_name(written, {absl::StrContains(written, '"') ? Dialect::kTrino : Dialect::kSpark});
  if (parts.size() == 2) parts.emplace(parts.begin());
  if (parts.size() == 3) return {parts[0], parts[1], parts[2]};
  Relation relation{member(node, "database").text, member(node, "schema").text};
  for (const std::string_view key : {"alias", "identifier", "name"}) {
    if (relation.name.empty()) relation.name = member(node, key).text;
  }
  return relation;
}

class ManifestReader {
 public:
  explicit ManifestReader(const InputFile& file) : file_(file) {
    const std::filesystem::path folder = std::filesystem::path(file.text.source->name()).parent_path();
    if (folder.filename() == "target") root_ = folder.parent_path();
  }

  Project read() {
    const Value& metadata = member(file_.json, "metadata");
    Project project{
        .name = member(metadata, "project_name").text, .place = file_.text.at({}), .settings = settings_of(file_)};
    const auto chosen = project.settings.find("target.type");
    project.target = make_target(
        chosen != project.settings.end() ? chosen->second : member(metadata, "adapter_type").text, "", file_);
    for (const Value& node : member(file_.json, "nodes").children) note_inlined(node);
    for (const Value& node : member(file_.json, "nodes").children) add(node, project);
    for (const Value& node : member(file_.json, "sources").children) add(node, project);
    for (const Value& versions : member(file_.json, "disabled").children) {
      for (const Value& node : versions.children) add(node, project, false);
    }
    if (project.name.empty() && !project.resources.empty()) project.name = project.resources.front().package;
    for (const Value& macro : member(file_.json, "macros").children) {
      const Value& sql = member(macro, "macro_sql");
      project.macros.add(member(macro, "name").text, placed(sql.text, file_.place_of(sql)),
                         member(macro, "package_name").text == project.name);
    }
    find_target(project);
    return project;
  }

 private:
  void note_inlined(const Value& node) {
    if (is_harmless_node(node) || code_of(node, "compiled").is_null()) return;
    for (const Value& cte : member(node, "extra_ctes").children) inlined_.insert(member(cte, "id").text);
    for (const Value& read : member(member(node, "depends_on"), "nodes").children) inlined_.insert(read.text);
  }

  /// A manifest does not state its target, but a model with no schema of its own is built there.
  static void find_target(Project& project) {
    const auto plain = std::ranges::find_if(project.resources, [](const Resource& resource) {
      return resource.kind == ResourceKind::kModel && resource.config.text("schema").empty();
    });
    if (plain != project.resources.end() && !plain->relation.schema.empty()) {
      project.target.fields["schema"] = jinja::Datum::string(plain->relation.schema);
      if (!plain->relation.catalog.empty())
        project.target.fields["database"] = jinja::Datum::string(plain->relation.catalog);
    }
    apply_settings(project.settings, project.target);
  }

  void add(const Value& node, Project& project, bool is_enabled = true) const {
    const bool is_unknown = !kind_of(node);
    if (is_unknown && (is_harmless_node(node) || !is_enabled)) return;
    Resource resource{.kind = kind_of(node).value_or(ResourceKind::kModel),
                      .package = member(node, "package_name").text,
                      .name = member(node, "name").text,
                      .source = member(node, "source_name").text,
                      .version = member(node, "version").text,
                      .is_latest_version = member(node, "version").text == member(node, "latest_version").text,
                      .relation = relation_of(node),
                      .place = file_.place_of(member(node, "name").is_null() ? node : member(node, "name")),
                      .is_python = member(node, "language").text == "python",
                      .is_inlined = inlined_.contains(node.key)};
    if (resource.relation.name.empty()) resource.relation.name = node.key.substr(node.key.rfind('.') + 1);
    if (resource.relation.schema.empty()) resource.relation.schema = file_.database;
    for (const Value& setting : member(node, "config").children) set(setting.key, setting, resource);
    set("external_location", member(member(node, "external"), "location"), resource);
    set("file_format", member(member(node, "external"), "using"), resource);
    if (is_unknown) set("materialized", member(node, "resource_type"), resource);
    if (!is_enabled) resource.config.set("enabled", {jinja::Datum::boolean(false), resource.place});
    if (resource.kind != ResourceKind::kSource && resource.kind != ResourceKind::kSeed) add_code(node, resource);
    project.resources.push_back(std::move(resource));
  }

  void set(std::string_view key, const Value& value, Resource& resource) const {
    if (value.is_null() || !Config::matters(key)) return;
    resource.config.set(key, {datum_of(value, file_.text), file_.place_of(value)});
  }

  void add_code(const Value& node, Resource& resource) const {
    if (const Value& compiled = code_of(node, "compiled"); !compiled.is_null()) resource.compiled = compiled.text;
    const Value& raw = code_of(node, "raw");
    const std::string& path = member(node, "original_file_path").text;
    const bool has_file = resource.kind == ResourceKind::kModel && !path.empty();
    std::string text = raw.is_null() ? resource.compiled.value_or("") : raw.text;
    if (raw.is_null() && resource.kind == ResourceKind::kSnapshot && !resource.compiled) return;
    resource.code = has_file
                        ? Place::whole((root_ / absl::StrReplaceAll(path, {{"\\", "/"}})).string(), std::move(text))
                        : placed(std::move(text), file_.place_of(raw.is_null() ? node : raw));
    resource.place = resource.code.at(resource.code.source->line_at(0));
    resource.has_only_compiled = raw.is_null();
  }

  const InputFile& file_;
  /// The project's folder, if the manifest lies where dbt puts it.
  std::filesystem::path root_;
  absl::flat_hash_set<std::string> inlined_;
};

bool is_same_text(const Place& a, const Place& b) {
  const auto plain = [](const Place& place) {
    return absl::StrReplaceAll(absl::StripAsciiWhitespace(place.text()), {{"\r", ""}});
  };
  return plain(a) == plain(b);
}

bool is_constant(const jinja::Datum& value) { return value.is_known() && value.assumed_setting.empty(); }

/// Whether the files set something, whatever the target, that the manifest lacks.
bool has_newer_settings(const Resource& written, const Resource& recorded) {
  for (const std::string_view key : {"enabled", "materialized", "location_root", "external_location"}) {
    const jinja::Datum* value = written.config.find(key);
    const std::string known =
        key == "enabled" ? jinja::Datum::boolean(recorded.is_enabled()).text : recorded.config.text(key);
    if (value != nullptr && is_constant(*value) && !absl::EqualsIgnoreCase(written.config.text(key), known))
      return true;
  }
  for (const auto& [privilege, holders] : written.config.grants) {
    absl::flat_hash_set<std::string_view> known;
    if (const auto found = recorded.config.grants.find(privilege); found != recorded.config.grants.end()) {
      for (const Config::Entry& holder : found->second) known.insert(holder.value.text);
    }
    const auto is_new = [&known](const Config::Entry& holder) {
      return is_constant(holder.value) && !known.contains(holder.value.text);
    };
    if (std::ranges::any_of(holders, is_new)) return true;
  }
  return written.config.pre_hooks.size() + written.config.post_hooks.size() >
         recorded.config.pre_hooks.size() + recorded.config.post_hooks.size();
}

bool is_stale(const Resource& written, const Resource& recorded) {
  const bool can_compare = written.code.source && recorded.code.source && !recorded.has_only_compiled;
  return (can_compare && !is_same_text(written.code, recorded.code)) || has_newer_settings(written, recorded);
}

/// Whether a variable or a source now gives the model a path that it was not compiled with.
bool reads_newer_path(const Resource& model, const Project& project, Graph& graph) {
  if (!model.compiled || !model.has_sql() || absl::StrContains(model.code.text(), "is_incremental")) return false;
  const jinja::Rendering sql = Context(project, {.resource = &model, .graph = &graph}).render(model.code);
  if (sql.need || !sql.value.assumed_setting.empty()) return false;
  return std::ranges::any_of(paths_in(Place::whole("", sql.text)), [&model](const catalog::PathUse& path) {
    return !absl::StrContains(path.uri, "${") && !absl::StrContains(*model.compiled, path.uri);
  });
}

std::string key_of(const Resource& resource) {
  return absl::StrCat(static_cast<int>(resource.kind), "\n", resource.source, "\n", resource.name, "\n",
                      resource.version);
}

/// Returns the names of the resources that differ.
std::vector<std::string> adopt_resources(Project& manifest, Project& project) {
  absl::flat_hash_map<std::string, std::vector<Resource*>> recorded;
  for (Resource& resource : manifest.resources) {
    if (resource.package == project.name || resource.package.empty()) recorded[key_of(resource)].push_back(&resource);
  }
  std::vector<std::string> stale;
  absl::flat_hash_set<const Resource*> matched;
  for (Resource& written : project.resources) {
    std::vector<Resource*>& candidates = recorded[key_of(written)];
    const auto same = std::ranges::find_if(candidates, [&](const Resource* each) { return !is_stale(written, *each); });
    if (!candidates.empty()) written.relation = (same != candidates.end() ? *same : candidates.front())->relation;
    matched.insert(candidates.begin(), candidates.end());
    if (same != candidates.end()) {
      written.config = (*same)->config;
      written.compiled = (*same)->compiled;
      written.is_inlined = (*same)->is_inlined;
    } else if (written.is_enabled()) {
      stale.push_back(written.name);
    }
  }
  for (Resource& resource : manifest.resources) {
    if (matched.contains(&resource) || !resource.is_enabled()) continue;
    if (resource.package == project.name && resource.kind == ResourceKind::kModel) stale.push_back(resource.name);
    project.resources.push_back(std::move(resource));
  }
  return stale;
}

}  // namespace

bool is_manifest(const Value& json) {
  const Value& metadata = member(json, "metadata");
  if (absl::StrContains(member(metadata, "dbt_schema_version").text, "/manifest/")) return true;
  const Value& nodes = member(json, "nodes");
  return nodes.is_object() && std::ranges::any_of(nodes.children, [](const Value& node) {
           return member(node, "resource_type").text == "model" || node.key.starts_with("model.");
         });
}

Project read_manifest(const InputFile& file) { return ManifestReader(file).read(); }

void adopt_manifest(Project manifest, Project& project, Reading& reading) {
  std::vector<std::string> stale = adopt_resources(manifest, project);
  for (const std::string& name : manifest.macros.own_names()) {
    const Place* written = project.macros.own_text(name);
    if (written != nullptr && !is_same_text(*written, *manifest.macros.own_text(name)))
      stale.push_back("the macro " + name);
  }
  project.macros.add_missing(std::move(manifest.macros));
  Graph graph{ResourceIndex(project)};
  for (const Resource& resource : project.resources) {
    if (reads_newer_path(resource, project, graph)) stale.push_back(resource.name);
  }
  if (stale.empty()) return;
  reading.leave_unread(absl::StrCat("the manifest is out of date for ", list_of(stale, stale.size()),
                                    "; run `dbt compile` again, or remove it"),
                       manifest.place);
}

void check_compiled(const Project& manifest, Reading& reading) {
  std::vector<std::string> names;
  for (const Resource& resource : manifest.resources) {
    if (resource.kind == ResourceKind::kModel && resource.has_sql() && resource.is_enabled() && !resource.compiled) {
      names.push_back(resource.name);
    }
  }
  if (names.empty()) return;
  reading.leave_unread(
      absl::StrCat("the manifest has no compiled SQL for ", list_of(names, names.size()), "; ", kCompileAdvice),
      manifest.place);
}

}  // namespace viewshed::sources::dbt
