#pragma once

#include <absl/status/statusor.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sources/metastore/decoder.h"
#include "sources/metastore/thrift/settings.h"

namespace viewshed::sources::metastore {

class ConnectionPool;

/// A grant, and the values of the partition that it is on, whose names only the table knows.
struct StoredGrant {
  catalog::Grant grant;
  std::vector<std::string> partition_values;
};

/// The read-only calls to one catalog of a metastore, alike for Hive 2, 3 and 4. Safe to call from many threads, which
/// must block SIGPIPE. Statuses say what to do next:
/// - permission denied: the server said no to this call, for whatever reason, and may answer others;
/// - unimplemented: it has no such call;
/// - resource exhausted: the reply to a call for many names is too large, so ask for fewer;
/// - unavailable: it has been given up on, after every retry. See `failure`.
///
/// A call for many names silently leaves out those that are missing, and keeps no order.
class Client {
 public:
  explicit Client(Settings settings);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  /// Unimplemented before Hive 3. Ask this first: such a server answers a name with a catalog as if it were empty.
  absl::StatusOr<std::vector<std::string>> catalogs();

  absl::StatusOr<std::vector<std::string>> database_names();
  absl::StatusOr<StoredDatabase> database(const std::string& name);

  absl::StatusOr<std::vector<std::string>> table_names(const std::string& database);
  absl::StatusOr<std::vector<StoredTable>> tables(const std::string& database, std::span<const std::string> names);
  /// As the table's SerDe gives them, without its partition columns.
  absl::StatusOr<std::vector<StoredColumn>> serde_columns(const ObjectName& table);

  absl::StatusOr<std::vector<std::string>> partition_names(const ObjectName& table);
  absl::StatusOr<std::vector<StoredPartition>> partitions(const ObjectName& table, std::span<const std::string> names);

  absl::StatusOr<std::vector<catalog::Function>> functions(std::span<const std::string> databases);
  /// Nothing if there is none.
  absl::StatusOr<std::optional<catalog::Function>> function(const ObjectName& name);
  absl::StatusOr<std::vector<std::string>> role_names();
  absl::StatusOr<std::vector<catalog::RoleMembership>> role_members(const std::string& role);
  absl::StatusOr<std::vector<StoredGrant>> grants();

  /// Why the metastore was given up on, after which every call fails at once. OK until then.
  [[nodiscard]] absl::Status failure() const;

 private:
  /// The catalog that calls name, or empty if there is only one. A server with several reads a name that has none in
  /// its own `metastore.catalog.default`, which need not be `hive`.
  const std::string& stated_catalog();
  /// How a call with no field for the catalog names a database.
  std::string in_catalog(const std::string& database);
  void settle_catalog(const absl::StatusOr<std::vector<std::string>>& catalogs);

  Settings settings_;
  std::unique_ptr<ConnectionPool> pool_;
  std::once_flag catalog_settled_;
  std::string stated_catalog_;
  std::atomic<bool> takes_table_requests_ = true;
};

}  // namespace viewshed::sources::metastore
