#include "catalog/stores.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <array>

namespace viewshed::catalog {
namespace {

using Authority = ResolvedPath::Authority;
using Target = ResolvedPath::Target;

constexpr std::array<std::string_view, 14> kCloudSchemes = {"s3",  "abfs", "adl", "gs",  "oss", "cos",   "cosn",
                                                            "obs", "oci",  "r2",  "bos", "tos", "swift", "swift2d"};

/// The blob and the dfs endpoint, public or private, serve the same account.
std::string azure_account(std::string_view host) {
  host = without_port(host);
  while (host.ends_with('.')) host.remove_suffix(1);
  if (host.find('.') == std::string_view::npos) return absl::StrCat(host, ".dfs.core.windows.net");
  return absl::StrReplaceAll(absl::StrReplaceAll(host, {{".privatelink.", "."}}), {{".blob.", ".dfs."}});
}

bool is_cluster_store(std::string_view store) { return is_hdfs_store(store) || is_viewfs_store(store); }

Overlap match_stores(const Target& a, const Target& b) {
  const std::string_view first = a.location.store;
  const std::string_view second = b.location.store;
  if (first == second) return Overlap::kSame;
  if (store_family(first) != store_family(second)) return Overlap::kDisjoint;
  if (first.empty() || second.empty()) return Overlap::kPossible;
  if (!is_cluster_store(first) || !is_cluster_store(second)) return Overlap::kDisjoint;
  if (a.authority == Authority::kNameservice && b.authority == Authority::kNameservice) return Overlap::kDisjoint;
  const bool any_port = a.authority == Authority::kAnyPort || b.authority == Authority::kAnyPort;
  return any_port && without_port(first) == without_port(second) ? Overlap::kSame : Overlap::kPossible;
}

}  // namespace

std::string_view without_port(std::string_view host) {
  const std::size_t colon = host.find_last_not_of("0123456789");
  return colon != std::string_view::npos && host[colon] == ':' ? host.substr(0, colon) : host;
}

std::string canonical_store(std::string_view scheme, std::string_view authority) {
  const std::size_t at = authority.rfind('@');
  std::string host = absl::AsciiStrToLower(at == std::string_view::npos ? authority : authority.substr(at + 1));
  // An empty port is no port.
  if (host.ends_with(':')) host.pop_back();
  if (scheme == "s3" || scheme == "s3a" || scheme == "s3n") {
    scheme = "s3";
    host = std::string(without_port(host));
  } else if (scheme == "abfs" || scheme == "abfss" || scheme == "wasb" || scheme == "wasbs") {
    scheme = "abfs";
    if (!host.empty()) host = azure_account(host);
    // What follows a colon is a key, never part of a container's name.
    const std::string_view container = authority.substr(0, std::min(at, authority.find(':')));
    if (at != std::string_view::npos) host = absl::StrCat(absl::AsciiStrToLower(container), "@", host);
  } else if (scheme == "adl") {
    host = std::string(without_port(host));
  } else if (scheme == "hdfs") {
    host = std::string(absl::StripSuffix(host, ":8020"));
  } else if (scheme == "webhdfs" || scheme == "swebhdfs") {
    scheme = "hdfs";
    host = std::string(without_port(host));
  } else if (scheme == "file" && host == "localhost") {
    host.clear();
  }
  if (host.empty()) return scheme.empty() ? std::string() : absl::StrCat(scheme, ":");
  return absl::StrCat(scheme, "://", host);
}

bool is_cloud_store(std::string_view store) {
  return std::ranges::find(kCloudSchemes, store.substr(0, store.find(':'))) != kCloudSchemes.end();
}

bool is_local_to_estate(std::string_view store) { return store.empty() || store.ends_with(':'); }

std::string_view store_family(std::string_view store) {
  // Any of these can be the default file system that a bare path was meant for.
  return is_cluster_store(store) || store == kDbfsStore || store == kLocalStore ? std::string_view() : store;
}

Overlap qualify(Overlap by_segments, const Target& a, const Target& b) {
  const Overlap stores = match_stores(a, b);
  if (by_segments == Overlap::kDisjoint || stores == Overlap::kDisjoint || (a.is_guess && b.is_guess)) {
    return Overlap::kDisjoint;
  }
  if (stores == Overlap::kPossible || a.is_guess || b.is_guess || a.is_pattern || b.is_pattern) {
    return Overlap::kPossible;
  }
  // A path above a mount point holds more than that mount's source, so it is never the same as, or inside, the other.
  if (a.is_beneath) return Overlap::kContains;
  return b.is_beneath && by_segments == Overlap::kSame ? Overlap::kInside : by_segments;
}

}  // namespace viewshed::catalog
