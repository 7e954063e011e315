#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "viewshed/catalog.h"
#include "viewshed/viewshed.h"

/// What a query planner calls for each query. docs/embedding.md is the guide.
namespace [[gnu::visibility("default")]] viewshed {

/// A mask or a row filter that binds the user.
struct Obligation {
  enum class Kind : std::uint8_t { kMask, kRowFilter };
  Kind kind = Kind::kMask;
  /// The table or view that it is on, and, for a mask, the column.
  std::string table;
  std::string column;
  /// The SQL that stands in the column's place, or that rows must pass. Empty if it cannot be applied.
  std::string expression;
  /// The policy or function that it comes from.
  std::string policy;
};

/// All that a planner needs to know of one statement. Lists of names are sorted.
struct Analysis {
  std::optional<Id> id;
  /// Deny if it reads around an ACL or a mount, or the user may not run it. Unknown if that cannot be ruled out.
  Verdict verdict = Verdict::kUnknown;
  std::vector<std::string> reasons;
  /// With every view replaced by its definition. Empty if there is no expansion; `errors` then says why.
  /// It is meant to be run, so the statement's own text is not masked; a view that holds a secret is not expanded.
  std::string sql;
  std::vector<Column> columns;
  /// Base tables, views and paths, through every view.
  std::vector<std::string> reads;
  std::vector<std::string> views;
  std::vector<Lineage::Path> paths;
  std::vector<std::string> writes;
  /// In its own text and in the views that it reaches, gravest first. They have no `reached_by` or `exposed_to`.
  std::vector<Finding> findings;
  /// False if text did not parse or a name did not resolve. There may then be more reads than are listed.
  bool complete = false;
  std::vector<Error> errors;
  /// As in an `Expansion`.
  std::string plan;
  /// The user's masks and row filters. `sql` and `plan` have them in it already.
  std::vector<Obligation> obligations;
};

/// Over a warehouse, the engine takes the database, settings and mounts from that.
struct HostOptions {
  /// Of a question that names none.
  std::string database = "default";
  /// As from a site file, such as `fs.defaultFS`.
  std::vector<std::pair<std::string, std::string>> settings;
  /// The whole Databricks mount table, if there is one: each mount point with its source.
  std::optional<std::vector<std::pair<std::string, std::string>>> mounts;
};

struct EngineOptions {
  /// Nothing leaves `Analysis::sql` empty, for a host that expands views and applies the obligations itself.
  std::optional<ExpansionStyle> style = ExpansionStyle::kSubquery;
  /// Over a warehouse: how a question's user is checked. Without it, a question with a user is never allowed.
  std::optional<CheckOptions> check;
  /// About how much is remembered. Past it, the cache starts afresh.
  std::size_t cache_bytes = std::size_t{256} << 20U;
  /// The language of `Analysis::sql`, or a plan in its place.
  ExpansionLanguage to = ExpansionLanguage::kOwn;
};

/// Any number of threads may share an engine, and call any member at once. They start no thread, use little of the
/// caller's stack, and print nothing.
class Engine {
 public:
  explicit Engine(std::shared_ptr<Catalog> catalog, const HostOptions& host = {}, const EngineOptions& options = {});
  explicit Engine(std::shared_ptr<const Warehouse> warehouse, const EngineOptions& options = {});
  Engine(Engine&& other) noexcept;
  Engine& operator=(Engine&& other) noexcept;
  ~Engine();

  /// With no user, the verdict is about bypasses alone.
  [[nodiscard]] Analysis analyze(const Question& question) const noexcept;

  /// Call it once `db.name` has been created, changed or dropped; a bare name is a whole database. It forgets that
  /// object, the views that stand on it, and all that a host said about paths. No call that starts later sees the old
  /// object. Returns how many resolved views were forgotten.
  std::size_t invalidate(std::string_view name) noexcept;
  std::size_t invalidate_all() noexcept;

 private:
  class [[gnu::visibility("hidden")]] State;
  std::unique_ptr<State> state_;
};

/// For a terminal: the verdict, its reasons, the obligations and the SQL.
void write_text(std::ostream& out, const Analysis& analysis);
/// One line of JSON.
void write_json(std::ostream& out, const Analysis& analysis);

}  // namespace viewshed
