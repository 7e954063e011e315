#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sources/dbt/project.h"

namespace viewshed::sources::dbt {

/// What the templates of one project share while their SQL is made.
struct Graph {
  const ResourceIndex index;
  /// The ephemeral models that others read, each as a subquery.
  absl::flat_hash_map<const Resource*, jinja::Host::Answer> inlined;
};

/// The names that dbt gives a template.
class Context final : public jinja::Host {
 public:
  struct Options {
    const Resource* resource = nullptr;
    /// Null while dbt would only be parsing: `ref` then names nothing.
    Graph* graph = nullptr;
    /// Takes what `config` is called with.
    Config* config = nullptr;
    bool is_incremental = false;
    /// For a call of a macro that names a relation: what the resource asks for. Only then is any macro expanded.
    std::string_view custom_name;
    bool expands_macros = false;
  };

  Context(const Project& project, Options options) : project_(project), options_(options) {}

  jinja::Rendering render(const Place& code);
  /// Renders each string within a setting.
  Config::Entry render_setting(const jinja::Datum& value, const Place& at);

  std::optional<jinja::Datum> variable(std::string_view name) override;
  Answer call(std::string_view name, const jinja::Arguments& arguments, Span at) override;
  const jinja::Node* macro(std::string_view name) override;

 private:
  Answer call_builtin(std::string_view name, const jinja::Arguments& arguments, Span at);
  Answer render_value(const jinja::Datum& value);
  Answer var(const std::string& name, const jinja::Datum* fallback);
  /// Whether the default of the call at `at` is all or part of a path.
  [[nodiscard]] bool is_in_path(const jinja::Datum& fallback, Span at) const;
  Answer ref(const jinja::Arguments& arguments);
  Answer source(const std::string& name, const std::string& table);
  Answer inline_model(const Resource& model);
  Answer configure(const jinja::Arguments& arguments, Span at);
  [[nodiscard]] Answer schema_name(std::string_view macro_name, const jinja::Datum& custom) const;
  [[nodiscard]] jinja::Datum datum_of_relation(const Relation& relation) const;

  const Project& project_;
  Options options_;
  jinja::Budget budget_;
  /// The template that `render` was called with.
  Place code_;
};

/// The need, with how to meet it.
std::string describe(const jinja::Need& need);

}  // namespace viewshed::sources::dbt
