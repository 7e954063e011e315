#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "analyzer/access/warehouse_access.h"

namespace viewshed::analyzer {

/// Which logged queries reached each table and view. Needs a deep stack.
class QueryLog {
 public:
  enum class Mention : std::uint8_t {
    /// The query's own text names it.
    kNamed,
    /// By name, at any depth.
    kBeneath,
    /// The query's own text reads the table's files.
    kByPath,
  };
  /// Indexes into the log. May have repeats.
  using Queries = std::vector<std::uint32_t>;
  struct Usage {
    /// The first 100, sorted.
    std::vector<std::string> users;
    std::size_t count = 0;
  };

  /// `log` must outlive it.
  QueryLog(const access::WarehouseAccess& access, std::span<const access::LoggedQuery> log);

  /// `object` is a table, or the summary of a view. If `by` is set, only the users that it accepts count.
  void add_queries(Mention mention, const void* object, Queries& queries,
                   const std::function<bool(const std::string&)>& by = {}) const;
  [[nodiscard]] Usage usage_in(Queries queries) const;

  /// How many queries may read more than is known.
  [[nodiscard]] std::size_t unclear() const { return unclear_; }

 private:
  std::span<const access::LoggedQuery> log_;
  absl::flat_hash_map<std::pair<Mention, const void*>, Queries> queries_;
  std::size_t unclear_ = 0;
};

}  // namespace viewshed::analyzer
