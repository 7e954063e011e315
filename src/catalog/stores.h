#pragma once

#include <string>
#include <string_view>

#include "catalog/location.h"

/// The `store` of a `Location`: how it is spelled, and when two may be one.
namespace viewshed::catalog {

inline constexpr std::string_view kDbfsStore = "dbfs:";
inline constexpr std::string_view kLocalStore = "file:";

std::string_view without_port(std::string_view host);

/// The store that a lower-case scheme and an authority name, before any alias from configuration.
std::string canonical_store(std::string_view scheme, std::string_view authority);

bool is_cloud_store(std::string_view store);
inline bool is_hdfs_store(std::string_view store) { return store.starts_with("hdfs:"); }
inline bool is_viewfs_store(std::string_view store) { return store.starts_with("viewfs:"); }

/// Whether each estate may have a store of its own by this name, as each workspace has a DBFS root.
bool is_local_to_estate(std::string_view store);

/// Equal for any two stores that may be one.
std::string_view store_family(std::string_view store);

/// How `a` lies to `b`, given how their segments lie: what their stores and their certainty leave of that.
Overlap qualify(Overlap by_segments, const ResolvedPath::Target& a, const ResolvedPath::Target& b);

/// How a path of `a` segments lies to one of `b`, where the shorter is a prefix of the longer.
constexpr Overlap overlap_by_depth(std::size_t a, std::size_t b) {
  if (a == b) return Overlap::kSame;
  return a > b ? Overlap::kInside : Overlap::kContains;
}

}  // namespace viewshed::catalog
