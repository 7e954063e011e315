#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/syntax.h"
#include "catalog/warehouse_builder.h"
#include "sources/script/script.h"
#include "sources/script/substitution.h"

namespace viewshed::sources::script {

/// Why a USE left the current catalog or database unknown. That is a gap only once a definition depends on it.
struct UnknownUse {
  std::optional<Problem> catalog;
  std::optional<Problem> database;
};

/// What gives a statement its meaning besides its own text.
struct Context {
  const Script* script = nullptr;
  Syntax syntax;
  /// Empty for the metastore.
  std::string catalog;
  std::string database;
  /// Whether a USE chose the database.
  bool database_is_chosen = false;
  UnknownUse unknown;
  /// Further catalogs that are this metastore, in lower case.
  std::vector<std::string> catalog_aliases;
  std::string user;
  bool is_databricks = false;
  /// Each of these is empty unless it is set.
  std::string hive_warehouse;
  std::string hive_external_warehouse;
  std::string spark_warehouse;
  /// Only if a script set it: `FileSystems` applies the one of the site files.
  std::string default_file_system;

  /// The key of a database of the current catalog: `s`, or `main.s` outside the metastore.
  [[nodiscard]] std::string in_catalog(std::string_view name) const;
  [[nodiscard]] bool is_metastore(std::string_view catalog_name) const;
  [[nodiscard]] catalog::Principal owner() const;
};

/// The state of the one client that runs all scripts: settings, variables and the current database.
class Session {
 public:
  explicit Session(const catalog::EstateFacts& estate);

  void start(const Script& script);
  void use(std::string catalog, std::string database, UnknownUse unknown);
  void set(std::string_view key, std::string_view value);
  /// An empty key resets every setting.
  void reset(std::string_view key);

  /// Immutable, so a statement that has to wait can keep it.
  [[nodiscard]] const std::shared_ptr<const Context>& context() const { return context_; }

  /// For a query as an engine receives it, where only `${name}` is a variable.
  [[nodiscard]] Substituted substitute(const Place& statement) const;
  /// For a statement of a script, which may hold any form of placeholder. `values` lists only the variables that
  /// could have another value in another file.
  [[nodiscard]] Substituted fill_in(const Place& statement) const;

 private:
  using Values = absl::flat_hash_map<std::string, std::string>;

  [[nodiscard]] std::string setting(std::initializer_list<std::string_view> keys) const;
  [[nodiscard]] const std::string* variable(std::string_view reference) const;
  void update(Context context);

  /// From site files and the command line.
  Values initial_;
  Values initial_variables_;
  /// Those of the current script's source, which stand above all others until the script sets them itself.
  Values of_source_;
  Values settings_;
  Values variables_;
  absl::flat_hash_set<std::string> set_by_script_;
  bool is_databricks_ = false;
  bool substitutes_ = true;
  std::shared_ptr<const Context> context_;
};

/// SET keeps the quotes around a value, but no path, user or flag is meant to have them.
std::string without_quotes(std::string_view value);

/// Whether the setting decides where files lie.
bool is_location_setting(std::string_view key);

/// The key without a prefix that only says how it is passed, such as `hiveconf:` or `spark.hadoop.`.
std::string_view plain_key(std::string_view key);

}  // namespace viewshed::sources::script
