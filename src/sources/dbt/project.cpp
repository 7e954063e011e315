#include "sources/dbt/project.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "base/names.h"
#include "parser/parser.h"

namespace viewshed::sources::dbt {
namespace {

std::string_view unquoted(std::string_view name) {
  const bool is_quoted = name.size() > 2 && absl::StrContains("`\"", name.front()) && name.ends_with(name.front());
  return is_quoted ? name.substr(1, name.size() - 2) : name;
}

}  // namespace

std::string_view Resource::type() const {
  switch (kind) {
    case Kind::kModel: return "model";
    case Kind::kSeed: return "seed";
    case Kind::kSnapshot: return "snapshot";
    case Kind::kSource: return "source";
    case Kind::kHook: return "operation";
  }
  return {};
}

std::string Resource::materialization() const {
  if (kind != Kind::kModel || is_python) return "table";
  const std::string written = config.text("materialized");
  return written.empty() ? "view" : absl::AsciiStrToLower(written);
}

bool Resource::is_enabled() const {
  const jinja::Datum* enabled = config.find("enabled");
  return enabled == nullptr || !enabled->assumed_setting.empty() || !absl::EqualsIgnoreCase(enabled->text, "false");
}

ResourceIndex::ResourceIndex(const Project& project) : own_package_(project.name) {
  for (const Resource& resource : project.resources) {
    if (resource.kind == Resource::Kind::kHook) continue;
    if (resource.kind == Resource::Kind::kSource) {
      add(absl::StrCat(resource.source, "\n", resource.name), resource);
      continue;
    }
    for (const std::string& package : {std::string(), resource.package}) {
      add(absl::StrCat(package, "\n", resource.name, "\n", resource.version), resource);
      if (resource.is_latest_version) add(absl::StrCat(package, "\n", resource.name, "\nlatest"), resource);
    }
  }
}

void ResourceIndex::add(const std::string& key, const Resource& resource) {
  const auto rank = [this](const Resource& each) { return std::pair(each.is_enabled(), each.package == own_package_); };
  const Resource*& kept = resources_[key];
  if (kept == nullptr || rank(resource) > rank(*kept)) kept = &resource;
}

const Resource* ResourceIndex::find_ref(std::string_view package, std::string_view name,
                                        std::string_view version) const {
  const auto found = resources_.find(absl::StrCat(package, "\n", name, "\n", version.empty() ? "latest" : version));
  return found == resources_.end() ? nullptr : found->second;
}

const Resource* ResourceIndex::find_source(std::string_view source, std::string_view table) const {
  const auto found = resources_.find(absl::StrCat(source, "\n", table));
  return found == resources_.end() ? nullptr : found->second;
}

std::vector<std::string> parts_of(const Relation& relation, const Target& target) {
  std::vector<std::string> parts;
  if (absl::StrContains(relation.schema, "${")) {
    parts.push_back(relation.schema);
  } else {
    for (const std::string_view part : absl::StrSplit(relation.schema, '.')) parts.emplace_back(unquoted(part));
  }
  // A source with the schema `delta` and a path as its identifier reads files.
  const bool is_path = absl::StrContains(relation.name, '/');
  if (target.has_catalogs && !relation.catalog.empty() && parts.size() == 1 && !is_path) {
    parts.emplace(parts.begin(), unquoted(relation.catalog));
  }
  parts.emplace_back(unquoted(relation.name));
  return parts;
}

std::string sql_of_name(std::string_view name, const Target& target) {
  const bool is_open = absl::StrContains(name, "${") && name.find_first_of("/-@ ") == std::string_view::npos;
  return is_open || parser::is_plain_name(name) ? std::string(name) : quote_name(name, {target.dialect});
}

std::string sql_of(const Relation& relation, const Target& target) {
  return absl::StrJoin(parts_of(relation, target), ".",
                       [&target](std::string* out, const std::string& part) { *out += sql_of_name(part, target); });
}

}  // namespace viewshed::sources::dbt
