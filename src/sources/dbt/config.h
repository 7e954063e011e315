#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sources/dbt/jinja/render.h"
#include "sources/formats/value.h"

namespace viewshed::sources::dbt {

/// The member of exactly that name, or null: dbt's names differ by case and by `_`. The last of two counts.
const Value& member(const Value& object, std::string_view name);

/// A value of the YAML or JSON in `file`. Its strings are not rendered.
jinja::Datum datum_of(const Value& value, const Place& file);

/// `text`, as if it stood at `at`.
Place placed(std::string text, const Place& at);

/// The settings of one resource that bear on its name, its files or its readers.
struct Config {
  struct Entry {
    jinja::Datum value;
    Place place;
    /// Why `value` is not known.
    std::optional<jinja::Need> need;
  };

  std::map<std::string, Entry, std::less<>> entries;
  /// By privilege, each a list of principals.
  std::map<std::string, std::vector<Entry>> grants;
  /// Templates, which dbt renders when it builds the resource.
  std::vector<Place> pre_hooks;
  std::vector<Place> post_hooks;

  /// Whether `set` keeps the key.
  [[nodiscard]] static bool matters(std::string_view key);
  [[nodiscard]] static bool is_hook(std::string_view key);

  /// Lays a more specific setting over the others, as dbt does.
  void set(std::string_view key, Entry entry);
  /// Null if it is not set.
  [[nodiscard]] const Entry* entry(std::string_view key) const;
  /// Null if it is not set, or not known.
  [[nodiscard]] const jinja::Datum* find(std::string_view key) const;
  /// Empty unless it is a scalar.
  [[nodiscard]] std::string text(std::string_view key) const;
  /// The first that a setting other than `enabled` has, or null.
  [[nodiscard]] const jinja::Need* need() const;
};

/// The templates in a hook's setting: a string, a dict with `sql`, or a list of these.
std::vector<Place> hooks_in(const jinja::Datum& setting, const Place& at);

}  // namespace viewshed::sources::dbt
