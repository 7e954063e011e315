#pragma once

#include <absl/container/node_hash_map.h>
#include <absl/status/statusor.h>

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "sources/metastore/thrift/client.h"

namespace viewshed::sources::metastore {

/// Reads single objects from a metastore, for as long as it lives: an outage fails only the calls that meet it.
/// Threads may share it. An answer of nothing means that the object does not exist.
class LazyReader {
 public:
  struct Tables {
    absl::node_hash_map<ObjectName, catalog::Table> by_name;
    /// The first thing that the metastore refused. Empty if nothing.
    std::string gap;
  };

  explicit LazyReader(Settings settings) : settings_(std::move(settings)) {}
  LazyReader(const LazyReader&) = delete;
  LazyReader& operator=(const LazyReader&) = delete;
  ~LazyReader();

  /// Whether the metastore answers, and has the catalog that was named.
  absl::Status check();

  absl::StatusOr<std::optional<StoredTable>> table(const ObjectName& name);
  absl::StatusOr<std::optional<catalog::Function>> function(const ObjectName& name);

  /// These two leave out views, start no thread and need a deep stack.
  absl::StatusOr<Tables> all_tables();
  absl::StatusOr<std::optional<catalog::Table>> table_with_partitions(const ObjectName& name);

 private:
  std::shared_ptr<Client> client();

  Settings settings_;
  std::mutex mutex_;
  std::shared_ptr<Client> client_;
};

}  // namespace viewshed::sources::metastore
