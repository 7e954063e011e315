#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "viewshed/viewshed.h"

/// How an `Engine` asks its host what exists.
namespace [[gnu::visibility("default")]] viewshed {

enum class LookupStatus : std::uint8_t {
  kFound,
  /// It does not exist. Remembered until it is invalidated.
  kNotFound,
  /// This catalog has no way to tell. Never taken for "no".
  kUnknown,
  /// It could not tell this time. Reported, and asked again by the next call.
  kFailed,
};

template <typename Value>
struct Lookup {
  LookupStatus status = LookupStatus::kUnknown;
  Value value{};
  /// Why it failed.
  std::string failure;

  static Lookup found(Value value) { return {LookupStatus::kFound, std::move(value), {}}; }
  static Lookup not_found() { return {LookupStatus::kNotFound, {}, {}}; }
  static Lookup unknown() { return {}; }
  static Lookup failed(std::string why) { return {LookupStatus::kFailed, {}, std::move(why)}; }
};

/// The engine passes both parts in lower case.
struct Name {
  std::string database;
  std::string name;
};

struct Column {
  std::string name;
  /// As Hive spells it, such as `decimal(10,2)` or `array<string>`; or `unknown`.
  std::string type;
};

/// A table or a view, much as a metastore holds it. Leave out what you do not have.
struct CatalogObject {
  struct Partition {
    std::vector<std::string> values;
    std::string location;
  };

  /// A view's may be left empty, and are then those of its query.
  std::vector<Column> columns;
  std::vector<Column> partition_columns;

  /// Of a table.
  std::string location;
  /// Only those that lie outside `location` matter.
  std::vector<Partition> partitions;

  /// Makes it a view. Of Hive's two texts, give the expanded one; for a Trino view, the original.
  std::optional<std::string> view_text;
  /// If unset, it is told from `parameters`, and is otherwise Hive's.
  std::optional<Dialect> view_dialect;
  /// Where the text's bare names are looked up. If empty, it is told from `parameters`, or is the view's own.
  std::string view_database;

  /// Spark and Trino keep a table's true schema and path in these, and the engine reads them there.
  std::map<std::string, std::string> parameters;
  std::string serde;
  std::map<std::string, std::string> serde_parameters;
  std::string input_format;
};

/// A function that is not built in.
struct CatalogFunction {
  /// Its class, and the jars that hold it.
  std::string implementation;
  std::vector<std::string> resources;
  /// You vouch that it reads nothing but its arguments. Otherwise the verdict on a query that calls it is unknown.
  bool is_trusted = false;
};

/// Implement `find`, and whichever of the others you can answer.
///
/// Members are called only when a query needs them: on the thread and the stack of the `analyze` call, so from many
/// threads at once, and with no lock of the engine's held. An exception counts as a failed look-up.
class Catalog {
 public:
  virtual ~Catalog() = default;

  virtual Lookup<CatalogObject> find(const Name& name) = 0;

  /// Also asked about the names of built-in functions, which older engines may lack.
  virtual Lookup<CatalogFunction> find_function(const Name& /*name*/) { return Lookup<CatalogFunction>::not_found(); }

  /// The tables that may have files in, at or above `location`, which is in canonical form and may be a glob. The
  /// engine compares the locations itself, so too many is harmless: if you cannot compare spellings such as `s3a://`
  /// and `s3://`, return every table. One too few hides a bypass.
  virtual Lookup<std::vector<Name>> tables_near(std::string_view /*location*/) { return {}; }

  /// Asked of each table and view that a query reaches, when it has a user. `directly` says that the query names it
  /// itself, not only through a view. The answer is never cached.
  virtual Verdict may_read(std::string_view /*user*/, const Name& /*name*/, bool /*directly*/) {
    return Verdict::kUnknown;
  }
};

/// A live metastore, from which each object is read when it is first needed. `uri` and `settings` are as for a source.
/// Fails if it cannot be reached. It answers about paths from an index that it refreshes, and "unknown" about users.
[[nodiscard]] Result<std::shared_ptr<Catalog>> connect_to_metastore(
    std::string_view uri, const std::vector<std::pair<std::string, std::string>>& settings = {});

}  // namespace viewshed
