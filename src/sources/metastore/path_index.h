#pragma once

#include <absl/status/statusor.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "catalog/warehouse.h"
#include "sources/metastore/lazy_reader.h"

namespace viewshed::sources::metastore {

/// Where the tables of a live metastore lie. It is read when it is first needed in each period, on the thread that
/// needs it, so no answer is older than a period. Threads may share it.
class PathIndex {
 public:
  struct Contents {
    /// One estate, of tables alone.
    std::shared_ptr<const catalog::Warehouse> tables;
    /// What the metastore refused, and so may lie anywhere. Empty if nothing.
    std::string gap;
  };

  /// `reader` must outlive this.
  PathIndex(LazyReader& reader, std::chrono::milliseconds period);
  PathIndex(const PathIndex&) = delete;
  PathIndex& operator=(const PathIndex&) = delete;
  ~PathIndex();

  /// The number of the present period. What was learned in an earlier one is not to be used.
  [[nodiscard]] std::int64_t period() const;

  /// Has that table, or else all, read again before the next answer. Never waits for the metastore.
  void forget(const std::optional<ObjectName>& table);

  /// With locations resolved by the settings and mounts of `host`. Needs a deep stack.
  absl::StatusOr<Contents> contents(const catalog::EstateFacts& host);

 private:
  absl::Status refresh(std::int64_t asked_in);
  absl::Status read_all();
  absl::Status read_one(const ObjectName& name);

  LazyReader& reader_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::duration length_;

  std::mutex forgotten_mutex_;
  bool all_forgotten_ = false;
  std::set<ObjectName> forgotten_;

  std::atomic<std::uint64_t> failures_ = 0;
  /// Guards all below, and is held while the metastore is read.
  std::mutex mutex_;
  absl::Status last_failure_;
  /// The period in which the last whole reading began.
  std::optional<std::int64_t> read_in_;
  LazyReader::Tables read_;
  /// By the settings and mounts that they were built with.
  std::map<std::string, std::shared_ptr<const catalog::Warehouse>> built_;
};

}  // namespace viewshed::sources::metastore
