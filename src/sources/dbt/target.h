#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "sources/dbt/jinja/datum.h"
#include "sources/reader.h"

namespace viewshed::sources::dbt {

using Settings = std::map<std::string, std::string, std::less<>>;

/// The engine that a project runs on, and the names that it builds under: dbt's `target`.
struct Target {
  /// The adapter, in lower case. Empty if nothing states it.
  std::string type;
  Dialect dialect = Dialect::kSpark;
  bool is_databricks = false;
  bool has_catalogs = true;
  /// What a template may ask of `target`. It holds no credentials.
  std::map<std::string, jinja::Datum, std::less<>> fields;
  /// The schema where none is known.
  std::string default_schema;

  /// Empty unless it is known.
  [[nodiscard]] std::string text(std::string_view field) const;
  [[nodiscard]] std::string schema() const;
  [[nodiscard]] jinja::Datum datum() const;
};

/// Whether the adapter's engine is known to have no Hive metastore.
bool is_other_engine(std::string_view type);
bool is_target_field(std::string_view key);

/// The adapter whose settings or reads by path `text` holds, or nothing.
std::string_view adapter_shown_by(std::string_view text);
/// The adapter that a list of Python packages asks for: one that is read here, if there is any.
std::string_view adapter_required_by(std::string_view text);

/// `type` is what a profile or manifest states, and `likely_type` what other signs show. Either may be empty.
Target make_target(std::string_view type, std::string_view likely_type, const InputFile& file);
/// Lays `--set target.FIELD=…` over the fields.
void apply_settings(const Settings& settings, Target& target);
Settings settings_of(const InputFile& file);

}  // namespace viewshed::sources::dbt
