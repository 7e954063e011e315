#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/wording.h"
#include "sources/dbt/config.h"
#include "sources/dbt/macros.h"
#include "sources/dbt/target.h"

namespace viewshed::sources::dbt {

struct Relation {
  /// dbt calls it `database`. Empty for the engine's default.
  std::string catalog;
  std::string schema;
  std::string name;
};

/// Something that dbt builds, reads or runs.
struct Resource {
  enum class Kind : std::uint8_t { kModel, kSeed, kSnapshot, kSource, kHook };

  Kind kind = Kind::kModel;
  std::string package;
  std::string name;
  /// Those between the folder of its kind and its file.
  std::vector<std::string> folders;
  /// The source that a source's table belongs to.
  std::string source;
  std::string version;
  bool is_latest_version = true;
  Relation relation;
  Config config;
  /// Where it is defined.
  Place place;
  /// Its template, if it has one.
  Place code;
  bool is_python = false;
  /// From a manifest.
  std::optional<std::string> compiled;
  /// Whether `code` is only a copy of `compiled`.
  bool has_only_compiled = false;
  /// Whether the compiled SQL of another resource holds it.
  bool is_inlined = false;
  /// A seed's.
  std::vector<std::string> columns;

  /// dbt's word for `kind`.
  [[nodiscard]] std::string_view type() const;
  /// As dbt spells it. Seeds, snapshots and external sources are tables.
  [[nodiscard]] std::string materialization() const;
  [[nodiscard]] bool is_enabled() const;
  [[nodiscard]] bool has_sql() const { return code.source && !is_python && kind != Kind::kHook; }
};

struct Project {
  std::string name;
  /// Its `dbt_project.yml`, manifest or lone model.
  Place place;
  Target target;
  /// What the user set. It stands for `--vars` and for the environment.
  Settings settings;
  /// A dict. Nothing if `dbt_project.yml` exists but was not given, so that a variable's default may not be its value.
  std::optional<jinja::Datum> variables;
  bool has_packages = false;
  /// A model that was met without the rest of its project.
  bool is_one_model = false;
  Macros macros;
  std::vector<Resource> resources;
};

/// Finds what `ref` and `source` name. The project's resources must stay where they are.
class ResourceIndex {
 public:
  explicit ResourceIndex(const Project& project);

  /// `package` and `version` may be empty. Null if there is none.
  [[nodiscard]] const Resource* find_ref(std::string_view package, std::string_view name,
                                         std::string_view version) const;
  [[nodiscard]] const Resource* find_source(std::string_view source, std::string_view table) const;

 private:
  void add(const std::string& key, const Resource& resource);

  std::string_view own_package_;
  absl::flat_hash_map<std::string, const Resource*> resources_;
};

/// The relation's parts as its engine takes them, without quotes.
std::vector<std::string> parts_of(const Relation& relation, const Target& target);
std::string sql_of(const Relation& relation, const Target& target);
/// Quoted only where it must be.
std::string sql_of_name(std::string_view name, const Target& target);

}  // namespace viewshed::sources::dbt
